//! Everything before the first function.

use lunargoo_core::interface::{Keyword, Layout, Qualifiers, Stage, Storage, Variable};
use lunargoo_core::structure::Global;
use lunargoo_core::target::feature;
use lunargoo_core::types::{Precision, Struct, Type};

use crate::Printer;

fn layout(entries: &[Layout]) -> Option<String> {
    (!entries.is_empty())
        .then(|| format!("layout({})", entries.iter().map(Layout::to_string).collect::<Vec<_>>().join(", ")))
}

impl Printer<'_> {
    pub(crate) fn header(&mut self) {
        let header = &self.program.header;
        if header.states_version {
            self.line(&format!("#version {}", header.version));
        }
        self.line("// LunarGOO output");
        for extension in &header.extensions {
            self.line(&format!("#extension {} : {}", extension.name, extension.behaviour));
        }
        if header.invariant_all {
            self.line("#pragma STDGL invariant(all)");
        }
        let mut lines = self.defaults.statements.clone();
        // With no version it may also be given to a desktop driver, which knows no precision.
        if !header.states_version && (self.defaults.has_exceptions || !lines.is_empty()) {
            lines.insert(0, "#ifdef GL_ES".into());
            if self.defaults.has_exceptions {
                lines.push("#else".into());
                lines.extend(Precision::ALL.map(|precision| format!("#define {precision}")));
            }
            lines.push("#endif".into());
        }
        lines.iter().for_each(|line| self.line(line));
        for declared in &header.layouts {
            self.line(&format!("{} {};", layout(&declared.layout).unwrap_or_default(), <&str>::from(declared.storage)));
        }
    }

    pub(crate) fn declarations(&mut self) {
        for fields in self.names.declared_structs.clone() {
            self.gap();
            self.body(&format!("struct {}", self.names.of_type(&Type::Struct(fields.clone()))), &fields, "");
        }
        self.gap();
        let globals: Vec<(&Global, String)> = self
            .program
            .globals
            .iter()
            .zip(&self.names.globals)
            .filter_map(|(g, name)| Some((g, name.clone()?)))
            .collect();
        for (global, name) in
            globals.iter().filter(|(global, _)| !global.variable.is_built_in() || global.variable.is_redeclared)
        {
            self.global(global, name);
        }
        // After any redeclaration of the block that they are in.
        for variable in globals.iter().map(|(global, _)| &global.variable).filter(|variable| variable.is_built_in()) {
            for keyword in
                [Keyword::Invariant, Keyword::Precise].into_iter().filter(|&keyword| variable.qualifiers.has(keyword))
            {
                self.line(&format!("{} {};", <&str>::from(keyword), variable.name));
            }
        }
    }

    fn global(&mut self, Global { variable, initializer }: &Global, name: &str) {
        let mut qualifiers = variable.qualifiers.clone();
        qualifiers
            .keywords
            .retain(|keyword| !variable.is_built_in() || !matches!(keyword, Keyword::Invariant | Keyword::Precise));
        let mut ty = variable.ty.clone();
        if let (Type::Array(_, length), true) = (&mut ty, variable.is_per_vertex(self.program.header.stage)) {
            *length = 0;
        }
        let storage = self.storage(variable);
        match variable.block() {
            Some(block) => {
                let instance = if name.is_empty() { String::new() } else { format!(" {name}{}", ty.dimensions()) };
                self.body(
                    &format!("{}{}", self.qualifiers(&qualifiers, storage, &ty), self.names.of_type(&ty)),
                    block,
                    &instance,
                );
            }
            None => {
                let value =
                    initializer.as_ref().map(|value| format!(" = {}", self.constant(value).text)).unwrap_or_default();
                self.line(&format!("{}{value};", self.declaration(&qualifiers, storage, &ty, name)));
            }
        }
    }

    fn storage(&self, variable: &Variable) -> &'static str {
        match variable.storage {
            Storage::Private | Storage::Local => "",
            Storage::In if !self.target.has(feature::IN_AND_OUT) && self.program.header.stage == Stage::Vertex => {
                "attribute"
            }
            Storage::In | Storage::Out if !self.target.has(feature::IN_AND_OUT) => "varying",
            storage => storage.into(),
        }
    }

    fn body(&mut self, start: &str, fields: &Struct, end: &str) {
        self.line(&format!("{start} {{"));
        self.depth += 1;
        for (index, member) in fields.members.iter().enumerate() {
            self.line(&format!(
                "{};",
                self.declaration(&member.qualifiers, "", &member.ty, self.names.of_member(fields, index))
            ));
        }
        self.depth -= 1;
        self.line(&format!("}}{end};"));
    }

    /// Each with a space after it.
    pub(crate) fn qualifiers(&self, qualifiers: &Qualifiers, storage: &str, ty: &Type) -> String {
        let layout = layout(&qualifiers.layout);
        let words = layout
            .as_deref()
            .into_iter()
            .chain(qualifiers.keywords.iter().map(|&keyword| keyword.into()))
            .chain([storage]);
        let words = words.chain(self.defaults.qualifier(ty, qualifiers.precision).map(Into::into));
        words.filter(|word| !word.is_empty()).flat_map(|word| [word, " "]).collect()
    }

    pub(crate) fn declaration(&self, qualifiers: &Qualifiers, storage: &str, ty: &Type, name: &str) -> String {
        format!("{}{} {name}{}", self.qualifiers(qualifiers, storage, ty), self.names.of_type(ty), ty.dimensions())
    }
}
