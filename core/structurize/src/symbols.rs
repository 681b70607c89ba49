//! What all functions refer to: globals, constant tables and one another.

use lunargoo_gla::{Shader, Value, ValueId};
use lunargoo_lang::{Precision, Qualifiers, Storage, Type, Variable};
use lunargoo_tree::{Expr, Global};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Symbols {
    pub globals: Vec<Global>,
    pub roots: FxHashMap<ValueId, usize>,
    pub functions: FxHashMap<ValueId, usize>,
    /// The source's constants, which lend their names to equal tables.
    pub named_constants: Vec<Global>,
    /// The first of those with each value. LLVM keeps one copy of each constant.
    first_named: FxHashMap<(ValueId, Type), usize>,
    tables: FxHashMap<(ValueId, Type, Option<Precision>), usize>,
    /// How many operands each struct or array constant is, once that has been asked.
    mentions: Option<FxHashMap<ValueId, usize>>,
}

impl Symbols {
    pub fn new(shader: &Shader, functions: &[Value]) -> Self {
        let functions = functions.iter().map(|function| function.id()).zip(0..).collect();
        let mut symbols = Self { functions, ..Self::default() };
        for (root, variable) in shader.globals() {
            let initializer = shader.initializer(root, &variable.ty);
            let global = Global { variable: Variable::clone(&variable), initializer };
            if variable.storage == Storage::Const {
                if let Some(value) = root.initializer() {
                    symbols
                        .first_named
                        .entry((value.id(), variable.ty.clone()))
                        .or_insert(symbols.named_constants.len());
                }
                symbols.named_constants.push(global);
            } else {
                symbols.roots.insert(root.id(), symbols.globals.len());
                symbols.globals.push(global);
            }
        }
        symbols
    }

    /// The specialisation constant `name`, or the value that it was fixed to.
    pub fn length(&self, name: &str) -> Expr {
        let is_it = |global: &Global| global.variable.name == name && global.variable.storage == Storage::Specialised;
        match self.globals.iter().position(is_it) {
            Some(index) => Expr::global(index, &self.globals[index].variable),
            None => Expr::index(self.default_length(name)),
        }
    }

    /// A derived constant has no default, and glslang takes it for 1.
    pub fn default_length(&self, name: &str) -> u32 {
        let specialised = self.globals.iter().filter(|global| global.variable.storage == Storage::Specialised);
        let mut all = specialised.chain(&self.named_constants);
        let found = all.find(|global| global.variable.name == name && global.variable.ty.is_scalar());
        found.and_then(|global| global.initializer.as_ref()).map_or(1, |default| default.scalars[0].int() as u32)
    }

    /// The global that holds a constant.
    pub fn table(&mut self, shader: &Shader, constant: Value, ty: &Type, precision: Option<Precision>) -> usize {
        *self.tables.entry((constant.id(), ty.clone(), precision)).or_insert_with(|| {
            let named = self.first_named.get(&(constant.id(), ty.clone()));
            let name = named.map_or("table", |&index| &self.named_constants[index].variable.name);
            let variable = Variable::new(name, ty.clone(), Storage::Const, Qualifiers::of_precision(precision));
            self.globals.push(Global { variable, initializer: shader.constant(constant, ty) });
            self.globals.len() - 1
        })
    }

    /// Whether a struct or array constant is an operand more than once.
    pub fn is_repeated(&mut self, shader: &Shader, constant: Value) -> bool {
        let mentions = self.mentions.get_or_insert_with(|| {
            let mut mentions = FxHashMap::default();
            let operands = shader.instructions().flat_map(Value::operands);
            for operand in operands.filter(|operand| operand.ty().is_struct_or_array() && operand.is_constant()) {
                *mentions.entry(operand.id()).or_default() += 1;
            }
            mentions
        });
        mentions.get(&constant.id()).is_some_and(|&count| count > 1)
    }
}
