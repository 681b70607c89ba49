//! Everything before the first function.

use lunargoo_lang::{
    Api, GPU_SHADER4, Keyword, Layout, LayoutName, Mode, Precision, Qualifiers, Stage, Storage, Struct, SubroutineRole,
    Type, Variable, constant_macro, feature,
};
use lunargoo_tree::Global;

use crate::Printer;

/// A built-in takes these in statements of their own.
const STATED_APART: [Keyword; 2] = [Keyword::Invariant, Keyword::Precise];

/// With the decorations among them before it.
fn layout(entries: &[Layout]) -> Option<String> {
    let plain: Vec<String> =
        entries.iter().filter(|entry| entry.name.decoration().is_none()).map(Layout::to_string).collect();
    let plain = (!plain.is_empty()).then(|| format!("layout({})", plain.join(", ")));
    entries.iter().filter_map(crate::intrinsics::decoration).chain(plain).reduce(|all, next| all + " " + &next)
}

impl Printer<'_> {
    pub(crate) fn header(&mut self) {
        let header = &self.tree.header;
        if header.states_version {
            self.line(&format!("#version {}", header.version));
        }
        self.line("// LunarGOO output");
        for extension in &header.extensions {
            self.line(&format!("#extension {} : {}", extension.name, extension.behaviour));
        }
        self.allow_lines();
        if header.invariant_all {
            self.line("#pragma STDGL invariant(all)");
        }
        for pragma in &header.pragmas {
            self.line(&format!("#pragma {pragma}"));
        }
        if header.modes.contains(&Mode::VulkanMemoryModel) {
            self.line(&format!("#pragma {}", <&str>::from(Mode::VulkanMemoryModel)));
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
        let declared = self.names.declared_globals(self.tree).map(|(global, name)| (global, name.to_owned()));
        // Types may name specialisation constants and the blocks of references, so those come first.
        let (constants, variables): (Vec<_>, Vec<_>) =
            declared.partition(|(global, _)| global.variable.storage == Storage::Specialised);
        self.gap();
        self.list_files();
        constants.iter().for_each(|(global, name)| self.global(global, name));
        let (referents, variables): (Vec<_>, Vec<_>) =
            variables.into_iter().partition(|(global, _)| global.variable.is_referenced());
        for (global, _) in &referents {
            self.line(&format!("layout(buffer_reference) buffer {};", self.names.of_type(&global.variable.ty)));
        }
        for fields in self.names.declared_structs.clone() {
            self.gap();
            self.body(&format!("struct {}", self.names.of_type(&Type::Struct(fields.clone()))), &fields, "");
        }
        self.gap();
        referents.iter().chain(&variables).for_each(|(global, name)| self.global(global, name));
        // After any redeclaration of the block that they are in.
        let named = self.tree.globals.iter().zip(self.names.globals.clone()).filter(|(_, name)| name.is_some());
        for variable in named.map(|(global, _)| &global.variable).filter(|variable| variable.is_built_in()) {
            for keyword in STATED_APART.into_iter().filter(|&keyword| variable.qualifiers.has(keyword)) {
                self.line(&format!("{} {};", <&str>::from(keyword), variable.name));
            }
        }
    }

    pub(crate) fn link_checks(&mut self) {
        if !self.tree.link_checks.is_empty() && !self.style.is_compact {
            self.gap();
            self.line("// Unused. Stages that give one name to two descriptors fail to link on these.");
        }
        for check in &self.tree.link_checks {
            self.line(&format!("{};", self.declaration(&check.qualifiers, "uniform", &check.ty, &check.name)));
        }
    }

    fn global(&mut self, Global { variable, initializer }: &Global, name: &str) {
        if self.subroutine(SubroutineRole::Uniform, name).is_some() {
            return;
        }
        let mut qualifiers = variable.qualifiers.clone();
        qualifiers.keywords.retain(|keyword| !variable.is_built_in() || !STATED_APART.contains(keyword));
        let is_zeroed = qualifiers.keywords.pop_if(|last| *last == Keyword::Zeroed).is_some();
        let mut ty = variable.ty.clone();
        if variable.is_per_vertex(self.tree.header.stage) {
            ty = Type::Array(ty.part(0).into(), 0);
        }
        let storage = self.storage(variable);
        if let Some(id) = qualifiers.number(LayoutName::ConstantId).filter(|_| self.target.api == Api::OpenGl) {
            qualifiers.layout.clear();
            let default = initializer.as_ref().expect("a constant with an id has a default");
            let macro_name = constant_macro(id);
            self.line(&format!("#ifndef {macro_name}"));
            self.line(&format!("#define {macro_name} {}", self.constant(default).text));
            self.line("#endif");
            return self.line(&format!("{} = {ty}({macro_name});", self.declaration(&qualifiers, storage, &ty, name)));
        }
        match variable.block() {
            Some(block) => {
                let instance = if name.is_empty() { String::new() } else { format!(" {name}{}", self.dimensions(&ty)) };
                self.body(
                    &format!("{}{}", self.qualifiers(&qualifiers, storage, &ty), self.names.of_type(&ty)),
                    block,
                    &instance,
                );
            }
            None => {
                let formula = variable.formula.as_ref().map(|formula| self.text_of(&self.tree.formula(formula)));
                let value = formula.or_else(|| initializer.as_ref().map(|value| self.constant(value).text));
                let value =
                    value.or(is_zeroed.then(|| "{}".into())).map(|value| format!(" = {value}")).unwrap_or_default();
                self.line(&[&self.declaration(&qualifiers, storage, &ty, name), &value, ";"].concat());
            }
        }
    }

    fn storage(&self, variable: &Variable) -> &'static str {
        let is_colour = variable.storage == Storage::Out && self.tree.header.stage == Stage::Fragment;
        let has_gpu_shader4 = self.tree.header.extensions.iter().any(|extension| extension.name == GPU_SHADER4);
        // Any other extension that brings these to an old version brings `in` and `out` with them.
        let needs_in_or_out = is_colour
            || !variable.qualifiers.layout.is_empty()
            || variable.block().is_some()
            || !matches!(self.tree.header.stage, Stage::Vertex | Stage::Fragment);
        let is_old = !self.target.has(feature::IN_AND_OUT);
        match variable.storage {
            Storage::Out if is_old && is_colour && has_gpu_shader4 => "varying out",
            Storage::In | Storage::Out if needs_in_or_out => variable.storage.into(),
            Storage::Private | Storage::Local => "",
            Storage::Specialised => "const",
            Storage::In if is_old && self.tree.header.stage == Stage::Vertex => "attribute",
            Storage::In | Storage::Out if is_old => "varying",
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
        [&self.qualifiers(qualifiers, storage, ty), &self.names.of_type(ty), " ", name, &self.dimensions(ty)].concat()
    }

    pub(crate) fn dimensions(&self, ty: &Type) -> String {
        match ty {
            Type::SpecialisedArray(element, length) => {
                format!(
                    "[{}]{}",
                    self.text_of(&self.tree.global(self.tree.specialised(length))),
                    self.dimensions(element)
                )
            }
            Type::Array(element, 0) => format!("[]{}", self.dimensions(element)),
            Type::Array(element, length) => format!("[{length}]{}", self.dimensions(element)),
            _ => String::new(),
        }
    }
}
