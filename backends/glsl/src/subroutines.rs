//! Spells subroutines. The program has each type as a function, whose last parameter is the uniform that chooses.

use lunargoo_lang::{Subroutine, SubroutineRole as Role};
use lunargoo_tree::Kind;

use crate::Printer;

impl<'a> Printer<'a> {
    pub(crate) fn subroutine(&self, role: Role, name: &str) -> Option<&'a Subroutine> {
        self.tree.header.subroutines.iter().find(|known| known.role == role && known.name == name)
    }

    pub(crate) fn is_subroutine_type(&self, function: usize) -> bool {
        self.subroutine(Role::Type, &self.names.functions[function]).is_some()
    }

    /// They come after the structs, and before all functions.
    pub(crate) fn subroutine_types_and_uniforms(&mut self) {
        for function in 0..self.tree.functions.len() {
            self.function = function;
            let count = self.tree.functions[function].signature.parameters.len();
            if self.is_subroutine_type(function) {
                self.line(&format!("subroutine {};", self.function_head(count - 1)));
            } else if self.is_called_by_name(function) {
                self.line(&format!("{};", self.function_head(count)));
            }
        }
        for variable in self.tree.variables() {
            if let Some(Subroutine { name, types, number, .. }) = self.subroutine(Role::Uniform, &variable.name) {
                let (layout, dimensions) = (layout("location", *number), self.dimensions(&variable.ty));
                self.line(&format!("{layout}subroutine uniform {} {name}{dimensions};", types[0]));
            }
        }
    }

    /// The functions to print. A driver numbers subroutines in the order of their definitions, so they keep the source's.
    pub(crate) fn definitions(&self) -> Vec<usize> {
        let (declared, main) = (&self.tree.header.subroutines, self.tree.functions.len() - 1);
        let mut order: Vec<usize> = (0..main).filter(|&function| !self.is_subroutine_type(function)).collect();
        order.sort_by_key(|&function| declared.iter().position(|known| known.name == self.names.functions[function]));
        order.push(main);
        order
    }

    /// Each of its types calls it once. Any other call may come before its definition.
    fn is_called_by_name(&self, function: usize) -> bool {
        let Some(known) = self.subroutine(Role::Function, &self.names.functions[function]) else { return false };
        let mut calls = 0;
        self.tree
            .walk_expressions(&mut |expr| calls += usize::from(matches!(expr.kind, Kind::Call(it) if it == function)));
        calls > known.types.len()
    }

    /// What stands before the definition of the function that is being printed.
    pub(crate) fn subroutine_qualifiers(&self) -> String {
        let known = self.subroutine(Role::Function, &self.names.functions[self.function]);
        known
            .map(|it| format!("{}subroutine({}) ", layout("index", it.number), it.types.join(", ")))
            .unwrap_or_default()
    }
}

fn layout(name: &str, number: Option<i64>) -> String {
    number.map(|number| format!("layout({name} = {number}) ")).unwrap_or_default()
}
