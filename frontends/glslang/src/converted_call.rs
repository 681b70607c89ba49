//! glslang writes `f(v[i])`, where an `out` argument needs converting, as `(f(t), v[i] = t)`. That reads `i` after the
//! call, and GLSL reads it before.

use lunargoo_lang::{Diagnostic, Result};

use crate::ast::{Kind, Node, Program};

pub(crate) struct ConvertedCall<'n> {
    pub call: &'n Node,
    pub name: &'n str,
    pub arguments: &'n [Node],
    /// For each stand-in, the argument that the shader wrote, and the value that it is given.
    pub copies: Vec<(&'n Node, &'n Node)>,
}

impl<'n> ConvertedCall<'n> {
    pub fn of(comma: &'n Node, program: &Program) -> Option<Self> {
        let Kind::Comma(parts) = &comma.kind else { return None };
        let call = if let Kind::Assign { value, .. } = &parts[0].kind { value } else { &parts[0] };
        let Kind::Call(name, arguments) = &call.kind else { return None };
        let stand_ins = arguments.iter().filter(|argument| is_stand_in(argument, program)).count();
        let copy = |part: &'n Node| match &part.kind {
            Kind::Assign { operator: None, target, value } => Some((&**target, &**value)),
            _ => None,
        };
        let copies: Vec<(&Node, &Node)> = parts[1..].iter().filter_map(copy).collect();
        // A comma that the shader wrote has a place of its own, whatever its variables are called.
        let is_glslangs = comma.span == call.span && stand_ins > 0 && stand_ins == copies.len();
        is_glslangs.then_some(Self { call, name, arguments, copies })
    }
}

pub(crate) fn is_stand_in(argument: &Node, program: &Program) -> bool {
    matches!(argument.kind, Kind::Symbol(index) if program.symbols[index].name == "tempArg")
}

/// Refuses a shader whose calls glslang's own SPIR-V would not keep as they are.
pub fn check_calls_for_spirv(program: &Program) -> Result<()> {
    if !program.written.subroutines.is_empty() {
        return Err(Diagnostic::error(
            program.written.subroutine_span,
            "subroutines cannot go through SPIR-V; leave out -V",
        ));
    }
    let is_indexed = |&(target, _): &(&Node, &Node)| target.root_symbol().is_some_and(|(_, varies)| varies);
    let mut found = None;
    for root in &program.root {
        root.walk(&mut |node| {
            if ConvertedCall::of(node, program).is_some_and(|call| call.copies.iter().any(is_indexed)) {
                found.get_or_insert(node.span);
            }
        });
    }
    let message = "an `out` argument with a run-time index and another type cannot go through SPIR-V; leave out -V";
    found.map_or(Ok(()), |span| Err(Diagnostic::error(span, message)))
}
