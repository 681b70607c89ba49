//! One stage of a program, and its functions.

use std::collections::BTreeMap;
use std::rc::Rc;

use lunargoo_lang::{Constant, Header, LayoutName, Op, Remap, Signature, Storage, Struct, Variable};

use crate::expr::{Expr, Kind, Local};
use crate::stmt::Stmt;

#[derive(Clone)]
pub struct Tree {
    pub header: Header,
    /// Each comes after those that it contains. Some may be unused.
    pub structs: Vec<Rc<Struct>>,
    pub globals: Vec<Global>,
    /// Each comes after those that it calls, so `main` is last.
    pub functions: Vec<Function>,
    /// Names of the interface, of structs and of members that are to be printed otherwise.
    pub renames: BTreeMap<String, String>,
    /// What was chosen to fit the interface to another API.
    pub remaps: Vec<Remap>,
    /// Names that the printer must give to nothing, since the text around its own has them.
    pub reserved_names: Vec<String>,
    /// Uniforms that nothing uses, which are declared only so that a wrong pair of stages does not link.
    pub link_checks: Vec<Variable>,
    /// What positions refer to, if the output is to keep them. Otherwise none.
    pub files: Vec<File>,
}

#[derive(Clone)]
pub struct File {
    pub name: String,
    /// Empty if it is not known.
    pub text: Rc<str>,
}

impl Tree {
    pub fn new(header: Header) -> Self {
        let (structs, globals, functions, renames, remaps, reserved_names, link_checks, files) = Default::default();
        Self { header, structs, globals, functions, renames, remaps, reserved_names, link_checks, files }
    }

    pub fn global(&self, index: usize) -> Expr {
        Expr::global(index, &self.globals[index].variable)
    }

    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.globals.iter().map(|global| &global.variable)
    }

    pub fn variables_mut(&mut self) -> impl Iterator<Item = &mut Variable> {
        self.globals.iter_mut().map(|global| &mut global.variable)
    }

    pub fn add_global(&mut self, variable: Variable) -> Expr {
        self.globals.push(Global { variable, initializer: None });
        self.global(self.globals.len() - 1)
    }

    /// An unused variable of the shader's own is not printed. Redeclared built-ins and payloads stay.
    pub fn drop_unused_interface(&mut self) {
        let used = self.used_globals();
        for (Global { variable, .. }, is_used) in self.globals.iter_mut().zip(used) {
            // Types may name the last two.
            if !is_used
                && !variable.is_built_in()
                && !variable.is_referenced()
                && !variable.storage.is_payload()
                && variable.storage != Storage::Specialised
            {
                variable.storage = Storage::Private;
            }
        }
        self.drop_unused_constants(|global| !global.variable.is_built_in());
    }

    pub fn has_hints(&self) -> bool {
        let mut found = false;
        for statement in self.functions.iter().flat_map(|function| &function.body) {
            statement.walk(&mut |inner| found |= inner.hint().is_some());
        }
        found
    }

    /// Whether any code names each.
    pub fn used_globals(&self) -> Vec<bool> {
        let mut used = vec![false; self.globals.len()];
        self.walk_expressions(&mut |expr| {
            if let Kind::Global(index) = expr.kind {
                used[index] = true;
            } else if let Some(payload) = self.payload_of(expr) {
                used[payload] = true;
            }
        });
        used
    }

    /// The global that a trace, a call of a callable shader or a launch of mesh shaders hands on.
    pub fn payload_of(&self, call: &Expr) -> Option<usize> {
        match call.op()? {
            Op::EmitMeshTasks => self.variables().position(|variable| variable.storage == Storage::TaskPayload),
            op @ (Op::TraceRay | Op::ExecuteCallable) => {
                let location = call.operands.last()?.as_index()?;
                self.variables().position(|variable| {
                    variable.storage.passed_by() == Some(op)
                        && variable.qualifiers.number(LayoutName::Location) == Some(location)
                })
            }
            _ => None,
        }
    }

    /// Calls `rewrite` on every expression of every function, operands first.
    pub fn rewrite_expressions(&mut self, rewrite: &mut impl FnMut(&mut Expr)) {
        fn visit(expr: &mut Expr, rewrite: &mut impl FnMut(&mut Expr)) {
            expr.operands.iter_mut().for_each(|operand| visit(operand, rewrite));
            rewrite(expr);
        }
        for statement in self.functions.iter_mut().flat_map(|function| &mut function.body) {
            statement.rewrite_roots(&mut |root| visit(root, rewrite));
        }
    }
    /// Calls `visit` on every expression of every function.
    pub fn walk_expressions<'p>(&'p self, visit: &mut impl FnMut(&'p Expr)) {
        self.functions
            .iter()
            .flat_map(|function| &function.body)
            .for_each(|statement| statement.walk_expressions(visit));
    }
}

#[derive(Clone, Debug)]
pub struct Global {
    pub variable: Variable,
    pub initializer: Option<Constant>,
}

#[derive(Clone)]
pub struct Function {
    pub signature: Signature,
    /// The parameters come first. Some of the others may be unused, and then are not declared.
    pub locals: Vec<Local>,
    pub body: Vec<Stmt>,
}
