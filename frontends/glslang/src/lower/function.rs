//! Functions: their signatures, their local variables, and their prologues and epilogues.

use lunargoo_gla::{Block, Builder, Cache, Operand, Shader, Value};
use lunargoo_lang::{Direction, Keyword, Parameter, Qualifiers, Result, Signature, Span, Storage, Type, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::globals::{Globals, is_zeroed};
use super::places::{Base, Place};
use super::types::Types;
use super::unset::{self, Unset};
use super::{qualifiers, rays};
use crate::ast::{self, Kind, Node, Program};

/// What the lowering of every function needs.
pub struct Unit<'a> {
    pub shader: &'a Shader,
    pub program: &'a Program,
    pub types: &'a Types<'a>,
    pub globals: &'a Globals<'a>,
    /// By mangled name.
    pub functions: FxHashMap<&'a str, (Value<'a>, Signature)>,
    called_in_loops: FxHashSet<&'a str>,
    /// By symbol: the variable that each parameter which is a ray query stands for, and the global of each local one.
    pub bound_queries: FxHashMap<usize, usize>,
    pub ray_queries: Cache<usize, Value<'a>>,
    /// By table and type.
    pub tables: Cache<(usize, usize), Value<'a>>,
}

/// Where `break` and `continue` lead.
#[derive(Clone, Copy, Default)]
pub struct Exits<'c> {
    pub on_break: Option<Block<'c>>,
    pub on_continue: Option<Block<'c>>,
}

/// The lowering of one function.
pub struct Lowering<'a> {
    pub unit: &'a Unit<'a>,
    pub b: Builder<'a>,
    pub function: Value<'a>,
    pub locals: FxHashMap<usize, Place<'a>>,
    /// The symbols that it assigns to, and whether ever at an index found at run time.
    written: FxHashMap<usize, bool>,
    pub unset: Unset,
    pub is_called_in_loop: bool,
    pub result: Option<Place<'a>>,
    pub epilogue: Block<'a>,
    pub exits: Exits<'a>,
    /// False after a jump, until the next block.
    pub is_reachable: bool,
}

fn function_of(node: &Node) -> &ast::Function {
    if let Kind::Function(function) = &node.kind { function } else { unreachable!("the caller checked") }
}

impl<'a> Unit<'a> {
    pub fn new(
        shader: &'a Shader,
        program: &'a Program,
        types: &'a Types<'a>,
        globals: &'a Globals<'a>,
        nodes: &[&'a Node],
    ) -> Result<Self> {
        let called_in_loops = unset::called_in_loops(nodes);
        let mut unit = Self {
            shader,
            program,
            types,
            globals,
            functions: FxHashMap::default(),
            called_in_loops,
            bound_queries: rays::bind_parameters(program)?,
            ray_queries: Cache::default(),
            tables: Cache::default(),
        };
        for node in nodes {
            let signature = unit.signature(node)?;
            let value = if function_of(node).name == "main(" { shader.main() } else { shader.add_function(&signature) };
            unit.functions.insert(&function_of(node).name, (value, signature));
        }
        Ok(unit)
    }

    /// Those that its signature has.
    fn parameters(&self, function: &ast::Function) -> Vec<usize> {
        function.parameters.iter().copied().filter(|symbol| !self.bound_queries.contains_key(symbol)).collect()
    }

    /// Those for the parameters of the signature.
    pub fn arguments<'n>(&self, all: &'n [Node]) -> impl Iterator<Item = &'n Node> + use<'a, 'n> {
        let program = self.program;
        all.iter().filter(move |argument| !rays::is_ray_query(program, argument.ty))
    }

    fn signature(&self, node: &Node) -> Result<Signature> {
        let parameter = |&symbol: &usize| {
            let symbol = &self.program.symbols[symbol];
            let direction = match symbol.qualifiers.storage.as_str() {
                "out parameter" => Direction::Out,
                "inout" => Direction::InOut,
                _ => Direction::In,
            };
            let qualifiers = qualifiers::convert(&symbol.qualifiers, self.types.precision(symbol.ty), node.span)?;
            let ty = self.types.get(symbol.ty, node.span)?;
            Ok(Parameter { name: symbol.name.clone(), ty, direction, qualifiers })
        };
        let function = function_of(node);
        Ok(Signature {
            name: function.name.split('(').next().unwrap_or_default().to_owned(),
            result: self.types.get(node.ty, node.span)?,
            precision: self.types.precision(node.ty),
            parameters: self.parameters(function).iter().map(parameter).collect::<Result<_>>()?,
        })
    }

    /// `initialisers` are those of the globals, which run at the start of `main`.
    pub fn define(&'a self, node: &Node, initialisers: &[&Node]) -> Result<()> {
        let source = function_of(node);
        let (function, signature) = &self.functions[source.name.as_str()];
        let is_main = *function == self.shader.main();
        let entry = Block::append_to(*function, "entry");
        let mut f = Lowering {
            unit: self,
            b: Builder::new(self.shader),
            function: *function,
            locals: FxHashMap::default(),
            written: self.written_symbols(node),
            unset: Unset::find(node, self.program),
            is_called_in_loop: self.called_in_loops.contains(source.name.as_str()),
            result: None,
            epilogue: Block::append_to(*function, if is_main { "stage-epilogue" } else { "epilogue" }),
            exits: Exits::default(),
            is_reachable: true,
        };
        f.b.move_to_end(entry);
        f.locate(node.span);
        f.take_parameters(source, signature);
        let symbols = if is_main { &self.program.symbols[..] } else { &[] };
        for symbol in symbols.iter().filter(|it| it.qualifiers.storage == "global" && is_zeroed(it)) {
            f.zero(&f.global(self.globals.root(symbol, symbol.span)?), symbol.span)?;
        }
        let initialisers = if is_main { initialisers } else { &[] };
        initialisers.iter().copied().chain(source.body.as_deref()).try_for_each(|statement| f.statement(statement))?;
        f.jump(f.epilogue);
        f.leave(source, signature);
        Ok(())
    }

    fn written_symbols(&self, function: &Node) -> FxHashMap<usize, bool> {
        let mut written = FxHashMap::default();
        let mut note = |target: &Node| {
            if let Some((symbol, varies)) = target.root_symbol() {
                *written.entry(symbol).or_default() |= varies;
            }
        };
        function.walk(&mut |node| match &node.kind {
            Kind::Assign { target, .. } | Kind::Step { target, .. } => note(target),
            Kind::BuiltIn { arguments, is_output, .. } => {
                arguments.iter().zip(is_output).filter(|(_, out)| **out).for_each(|(argument, _)| note(argument))
            }
            Kind::Call(name, arguments) => {
                let given = self.arguments(arguments).zip(&self.functions[name.as_str()].1.parameters);
                given
                    .filter(|(_, parameter)| parameter.direction != Direction::In)
                    .for_each(|(argument, _)| note(argument));
            }
            _ => {}
        });
        // Only memory has an address.
        function.walk(&mut |node| {
            if let Some((symbol, _)) = Lowering::pointed_at(self.program, node).and_then(Node::root_symbol) {
                written.insert(symbol, true);
            }
        });
        written
    }
}

impl<'c> Lowering<'c> {
    pub fn locate(&self, span: Span) {
        if span.line > 0 {
            self.b.set_span(span);
        }
    }

    pub fn new_block(&self, name: &str) -> Block<'c> {
        Block::append_to(self.function, name)
    }

    pub fn jump(&mut self, to: Block) {
        if std::mem::take(&mut self.is_reachable) {
            self.b.jump(to);
        }
    }

    /// Goes on in `block`, once everything that leads there from above has been built.
    pub fn enter(&mut self, block: Block) {
        block.move_after(self.b.block());
        self.b.move_to_end(block);
        self.is_reachable = block.entries() > 0;
        if !self.is_reachable {
            self.b.unreachable();
        }
    }

    /// `is_indexed` says whether it is written at an index found at run time.
    pub fn new_variable(&self, name: &str, ty: &Type, qualifiers: &Qualifiers, is_indexed: bool) -> Place<'c> {
        let base = if ty.is_aggregate() || is_indexed || ty.cooperative().is_some() {
            let qualifiers = Qualifiers::of_precision(qualifiers.precision);
            Base::Memory(self.b.add_local(self.function, &Variable::new(name, ty.clone(), Storage::Local, qualifiers)))
        } else {
            Base::Slot(self.b.add_slot(self.function, name, ty))
        };
        Place {
            name: name.to_owned(),
            is_precise: qualifiers.has(Keyword::Precise),
            ..Place::whole(base, ty.clone(), qualifiers.precision)
        }
    }

    pub fn local(&mut self, index: usize, span: Span) -> Result<Place<'c>> {
        if rays::is_ray_query(self.unit.program, self.unit.program.symbols[index].ty) {
            return self.ray_query(index, span);
        }
        if !self.locals.contains_key(&index) {
            let symbol = &self.unit.program.symbols[index];
            let qualifiers = qualifiers::convert(&symbol.qualifiers, self.unit.types.precision(symbol.ty), span)?;
            let (ty, is_indexed) = (self.unit.types.get(symbol.ty, span)?, self.written.get(&index) == Some(&true));
            self.locals.insert(index, self.new_variable(&symbol.name, &ty, &qualifiers, is_indexed));
        }
        Ok(self.locals[&index].clone())
    }

    fn take_parameters(&mut self, source: &ast::Function, signature: &Signature) {
        let mut arguments = self.function.arguments().into_iter();
        for (symbol, parameter) in self.unit.parameters(source).into_iter().zip(&signature.parameters) {
            let Parameter { name, ty, direction, qualifiers } = parameter;
            let given = if *direction == Direction::Out { None } else { arguments.next() };
            let place = match (given, self.written.get(&symbol)) {
                (Some(value), None) if *direction == Direction::In && !qualifiers.has(Keyword::Precise) => {
                    Place::whole(Base::Value(value), ty.clone(), qualifiers.precision)
                }
                (_, is_indexed) => {
                    let place = self.new_variable(name, ty, qualifiers, is_indexed == Some(&true));
                    given.into_iter().for_each(|value| {
                        _ = self.write(&place, Operand { value, ty: ty.clone(), precision: qualifiers.precision })
                    });
                    place
                }
            };
            self.locals.insert(symbol, place);
        }
        if signature.result != Type::Void {
            let mut qualifiers = Qualifiers::of_precision(signature.precision);
            qualifiers.keywords.extend(source.is_precise.then_some(Keyword::Precise));
            self.result = Some(self.new_variable("result", &signature.result, &qualifiers, false));
        }
    }

    fn leave(&mut self, source: &ast::Function, signature: &Signature) {
        self.enter(self.epilogue);
        if self.function == self.unit.shader.main() {
            let exit = self.new_block("stage-exit");
            self.jump(exit);
            self.enter(exit);
        }
        if !self.is_reachable {
            return;
        }
        let copied = self.unit.parameters(source).into_iter().zip(&signature.parameters);
        let copied = copied.filter(|(_, parameter)| parameter.direction != Direction::In);
        let places = self.result.iter().chain(copied.map(|(symbol, _)| &self.locals[&symbol]));
        let values: Vec<Value> = places.map(|place| self.read(place).value).collect();
        self.b.return_all(&signature.returned_type(), values);
    }
}
