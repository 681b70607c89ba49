//! The interface, and the other global variables.

use lunargoo_gla::{Cache, Shader, Value, cached};
use lunargoo_lang::{
    BuiltIn, Constant, Diagnostic, Keyword, Layout, LayoutName, Precision, Qualifiers, Result, Span, Storage, Type,
    Usage, Variable,
};

use super::qualifiers;
use super::types::Types;
use crate::ast::{Base, Program, Symbol};

pub struct Globals<'a> {
    shader: &'a Shader,
    program: &'a Program,
    types: &'a Types<'a>,
    /// By name and storage, since glslang may hold several symbols for one built-in. A block goes
    /// by its own name, since units may give it different instance names.
    roots: Cache<(String, Storage), Value<'a>>,
    /// The variable for each type of buffer reference.
    pub referents: Vec<Value<'a>>,
}

fn storage_of(symbol: &Symbol) -> Option<Storage> {
    match symbol.qualifiers.storage.as_str() {
        "global" => Some(Storage::Private),
        "inout" | "specialised" => None,
        word => word.parse().ok(),
    }
}

/// `= {}` and `spirv_decorate`, where they would be lost.
fn check_extras(symbol: &Symbol, span: Span) -> Result<()> {
    let is_decorated = symbol.qualifiers.layout.iter().any(|entry| entry.name.decoration().is_some());
    let what = match symbol.qualifiers.storage.as_str() {
        _ if is_decorated && symbol.name.starts_with("gl_") => "`spirv_decorate` on a name with `gl_`",
        "const" | "const (read only)" | "uniform" if is_zeroed(symbol) => "`= {}` on a constant or a uniform",
        _ => return Ok(()),
    };
    Err(Diagnostic::error(span, format!("`{}`: {what} is not supported", symbol.name)).at_token(&symbol.name))
}

/// Whether its initialiser is `{}`.
pub fn is_zeroed(symbol: &Symbol) -> bool {
    symbol.qualifiers.keywords.iter().any(|word| word.parse() == Ok(Keyword::Zeroed))
}

impl<'a> Globals<'a> {
    /// Declares all but the built-ins that the shader leaves as they are, which wait for their first use.
    pub fn declare(shader: &'a Shader, program: &'a Program, types: &'a Types<'a>) -> Result<Self> {
        let mut globals = Self { shader, program, types, roots: Cache::default(), referents: Vec::new() };
        types.declare_specialised()?;
        globals.referents = (0..program.referents.len()).map(|index| globals.referent(index)).collect::<Result<_>>()?;
        for symbol in &program.symbols {
            let span = if symbol.span.line == 0 { Span { line: 1, ..symbol.span } } else { symbol.span };
            check_extras(symbol, span)?;
            let Some(storage) = storage_of(symbol) else {
                let storage = symbol.qualifiers.storage.as_str();
                if !matches!(
                    storage,
                    "temp" | "const (read only)" | "in parameter" | "out parameter" | "inout" | "specialised"
                ) {
                    let message = format!("`{}`: the storage `{storage}` is not supported", symbol.name);
                    return Err(Diagnostic::error(span, message).at_token(&symbol.name));
                }
                continue;
            };
            let is_marked = |qualifiers: &crate::ast::Qualifiers| {
                qualifiers.keywords.iter().any(|word| word == "invariant" || word == "precise")
            };
            if let Some(block) = globals.built_in_block(symbol) {
                for (index, member) in (0..).zip(&block.members) {
                    if is_marked(&member.qualifiers) || globals.is_redeclared_alone(symbol, member) {
                        globals.member_root(symbol, index, span)?;
                    }
                }
            }
            let is_wanted = match storage {
                Storage::Const => !program.types[symbol.ty].dimensions.is_empty() && !symbol.name.starts_with("gl_"),
                _ if symbol.name.starts_with("gl_") || globals.built_in_block(symbol).is_some() => {
                    symbol.is_redeclared || is_marked(&symbol.qualifiers)
                }
                _ => true,
            };
            if is_wanted {
                // A declaration has no line of its own, but its name leads to one.
                let name = globals.block_name(symbol).unwrap_or(&symbol.name);
                globals
                    .root(symbol, symbol.span)
                    .map_err(|error| if error.span.line == 0 { error.at_token(name) } else { error })?;
            }
        }
        Ok(globals)
    }

    fn referent(&self, index: usize) -> Result<Value<'a>> {
        let (program, span) = (self.program, Span { line: 1, ..Span::default() });
        let mut qualifiers = qualifiers::convert(&program.referents[index].qualifiers, None, span)?;
        let block = self.types.get_declared(program.referents[index].ty, &qualifiers, span)?;
        qualifiers::drop_defaults(&mut qualifiers, false);
        // `coherent` on a reference holds for what it leads to. A value cannot carry it, so the block does.
        let members = program.structs.iter().flat_map(|fields| &fields.members).map(|m| (m.ty, &m.qualifiers));
        let holders = program.symbols.iter().map(|symbol| (symbol.ty, &symbol.qualifiers)).chain(members);
        for (_, written) in holders.filter(|(ty, _)| self.types.referent(*ty) == Some(index)) {
            let keywords = written.keywords.iter().filter_map(|word| word.parse().ok());
            for keyword in keywords.filter(|keyword| (Keyword::Coherent..=Keyword::Volatile).contains(keyword)) {
                if keyword == Keyword::Volatile || !qualifiers.is_volatile() {
                    qualifiers.add(keyword);
                }
            }
        }
        Ok(self.add(Variable::new("", Type::Array(block.into(), 0), Storage::Buffer, qualifiers), None))
    }

    pub fn is_global(symbol: &Symbol) -> bool {
        storage_of(symbol).is_some_and(|storage| storage != Storage::Const)
    }

    /// `gl_PerVertex` with no instance name. Its members are variables of their own, as they are in
    /// the versions that have no blocks.
    pub fn built_in_block(&self, symbol: &Symbol) -> Option<&'a crate::ast::Struct> {
        let Base::Struct(fields) = self.program.types[symbol.ty].base else { return None };
        Some(&self.program.structs[fields]).filter(|block| symbol.name.is_empty() && block.name.starts_with("gl_"))
    }

    /// glslang applies `out float gl_ClipDistance[4];` to the member, and only the change shows it.
    fn is_redeclared_alone(&self, block: &Symbol, member: &crate::ast::Member) -> bool {
        let is_sized = self.program.types[member.ty].dimensions.first().is_some_and(|&length| length > 0);
        let has_interpolation = member.qualifiers.keywords.iter().any(|word| word == "flat" || word == "noperspective")
            || self.program.written.has(&member.name, "smooth");
        !block.is_redeclared
            && (has_interpolation
                || (is_sized && matches!(member.name.as_str(), "gl_ClipDistance" | "gl_CullDistance" | "gl_TexCoord")))
    }

    pub fn member_root(&self, block: &Symbol, index: u32, span: Span) -> Result<Value<'a>> {
        let member = &self.built_in_block(block).expect("the caller checked").members[index as usize];
        let storage = storage_of(block).expect("a block is global");
        cached(&self.roots, (member.name.clone(), storage), || {
            let mut qualifiers =
                qualifiers::convert(&member.qualifiers, self.types.declared_precision(member.ty), span)?;
            qualifiers.layout.clear();
            qualifiers.keywords.retain(|&keyword| keyword != Keyword::Smooth);
            if self.program.written.has(&member.name, "smooth") {
                qualifiers.add(Keyword::Smooth);
            }
            let variable = Variable::new(&member.name, self.types.get(member.ty, span)?, storage, qualifiers);
            Ok(self.add(Variable { is_redeclared: self.is_redeclared_alone(block, member), ..variable }, None))
        })
    }

    fn add(&self, mut variable: Variable, initializer: Option<&Constant>) -> Value<'a> {
        if let Some(target) = self.types.target.filter(|target| target.is_es() && variable.is_built_in()) {
            let highest = variable.built_in().map_or(Precision::High, |known| known.precision(target));
            variable.qualifiers.precision = variable.qualifiers.precision.map(|own| own.min(highest));
        }
        self.shader.add_global(&variable, initializer)
    }

    fn block_name(&self, symbol: &Symbol) -> Option<&'a str> {
        let Base::Struct(fields) = self.program.types[symbol.ty].base else { return None };
        Some(&self.program.structs[fields]).filter(|fields| fields.is_block).map(|block| block.name.as_str())
    }

    pub fn root(&self, symbol: &Symbol, span: Span) -> Result<Value<'a>> {
        let storage = storage_of(symbol).expect("the caller checked");
        let key = self.block_name(symbol).map_or_else(|| symbol.name.clone(), |name| format!("{{{name}}}"));
        cached(&self.roots, (key, storage), || {
            let variable = self.variable(symbol, storage, span)?;
            let initializer =
                (!symbol.value.is_empty()).then(|| crate::ast::constant(variable.ty.clone(), &symbol.value));
            Ok(self.add(variable, initializer.as_ref()))
        })
    }

    /// A built-in input that the source need not name.
    pub fn input(&self, built_in: BuiltIn, ty: Type) -> Value<'a> {
        let qualifiers = Qualifiers::of_precision(self.shader.header.ceiling);
        let new = || self.add(Variable::new(built_in.name(), ty, Storage::In, qualifiers), None);
        *self.roots.borrow_mut().entry((built_in.name().into(), Storage::In)).or_insert_with(new)
    }

    /// From the variable's own layout, or else from the last default before it.
    fn bindless_layout(&self, symbol: &Symbol, ty: &Type) -> Option<Layout> {
        let name = if ty.has_usage(Usage::Storage) { LayoutName::BindlessImage } else { LayoutName::BindlessSampler };
        (ty.handle().is_some() && self.program.written.has(&symbol.name, name.word())).then(|| Layout::word(name))
    }

    fn variable(&self, symbol: &Symbol, storage: Storage, span: Span) -> Result<Variable> {
        let was_declared = |word: &str| self.program.written.has(&symbol.name, word);
        let mut qualifiers = qualifiers::convert(&symbol.qualifiers, self.types.declared_precision(symbol.ty), span)?;
        if qualifiers.states(LayoutName::BufferReference) {
            let message = format!("`{}`: an instance of a `buffer_reference` block is not supported", symbol.name);
            return Err(Diagnostic::error(span, message).at_token(&symbol.name));
        }
        let ty = self.types.get_declared(symbol.ty, &qualifiers, span)?;
        qualifiers.layout.extend(self.bindless_layout(symbol, &ty));
        let captures = matches!(ty.innermost(), Type::Struct(block) if block.members.iter().any(|m| m.qualifiers.states(LayoutName::XfbOffset)));
        qualifiers::drop_defaults(&mut qualifiers, captures);
        // Any other variable is cleared by code.
        qualifiers.keywords.retain(|&keyword| keyword != Keyword::Zeroed || storage == Storage::Shared);
        // glslang calls everything smooth that is nothing else.
        qualifiers.keywords.retain(|&keyword| keyword != Keyword::Smooth || was_declared("smooth"));
        let written_on_it = self.program.layouts.iter().filter(|found| found.on == symbol.name);
        qualifiers.layout.extend(written_on_it.flat_map(|found| found.layout.clone()));
        qualifiers.layout.extend(was_declared("noncoherent").then(|| Layout::word(LayoutName::Noncoherent)));
        // A later symbol for the same built-in may be the one that was marked.
        let others = if symbol.name.starts_with("gl_") { &self.program.symbols[..] } else { &[] };
        for twin in others.iter().filter(|twin| twin.name == symbol.name) {
            let marks = twin.qualifiers.keywords.iter().filter_map(|word| word.parse().ok());
            marks
                .filter(|mark| matches!(mark, Keyword::Invariant | Keyword::Precise))
                .for_each(|mark| qualifiers.add(mark));
        }
        let is_fetched = storage == Storage::Out && was_declared("inout");
        let storage = if is_fetched { Storage::InOut } else { storage };
        Ok(Variable { is_redeclared: symbol.is_redeclared, ..Variable::new(&symbol.name, ty, storage, qualifiers) })
    }
}
