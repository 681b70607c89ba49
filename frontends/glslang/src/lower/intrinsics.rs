//! `GL_EXT_spirv_intrinsics`: instructions and execution modes by their numbers.

use lunargoo_gla::{Callee, Operand};
use lunargoo_lang::intrinsics::{Argument, Intrinsic, Intrinsics};
use lunargoo_lang::{Diagnostic, Op, Result, Span, Type};
use rustc_hash::FxHashSet;

use super::function::Lowering;
use super::places::Base;
use crate::ast::{self, Kind, Node, Program};

/// With a function for each instruction, way to pass its arguments and type of result. glslang forgets their names.
pub fn declare(program: &Program) -> Intrinsics {
    let mut all = program.intrinsics.clone();
    let members = program.structs.iter().flat_map(|fields| fields.members.iter().map(|member| &member.name));
    let names = program.symbols.iter().map(|symbol| &symbol.name).chain(program.structs.iter().map(|it| &it.name));
    let mut taken: FxHashSet<String> = FxHashSet::default();
    if !program.instructions.is_empty() {
        taken.extend(names.chain(members).cloned());
    }
    for ast::Instruction { set, opcode, arguments } in &program.instructions {
        let mut function =
            Intrinsic { name: String::new(), set: set.clone(), opcode: *opcode, arguments: arguments.clone() };
        let stem = function.natural_name();
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
        function.name = names.find(|name| taken.insert(name.clone())).expect("numbers do not run out");
        all.functions.push(function);
    }
    all
}

pub fn check_modes(program: &Program) -> Result<()> {
    let refuse = |token: &str, message: String| Err(Diagnostic::error(Span::default(), message).at_token(token));
    if let Some(word) = program.unsupported.first() {
        return refuse(word, format!("`{word}` is supported only with numbers that are known at once"));
    }
    match program.intrinsics.modes.iter().find(|mode| !mode.can_be_opaque()) {
        Some(mode) => refuse(
            "spirv_execution_mode",
            format!("the execution mode {} cannot be given by its number, or not with these operands", mode.number),
        ),
        None => Ok(()),
    }
}

impl<'c> Lowering<'c> {
    /// The argument of an intrinsic that must be in memory.
    pub fn pointed_at<'n>(program: &Program, call: &'n Node) -> Option<&'n Node> {
        let Kind::Intrinsic(index, arguments) = &call.kind else { return None };
        arguments.get(program.instructions[*index].arguments.iter().position(|&how| how == Argument::Pointer)?)
    }

    pub fn intrinsic(&mut self, node: &Node, index: usize, arguments: &[Node]) -> Result<Operand<'c>> {
        let (header, result) = (&self.unit.shader.header, self.type_of(node)?);
        let function = &header.intrinsics.functions[index];
        let refuse = |why: &str| Err(Diagnostic::error(node.span, format!("`spirv_instruction`: {why}")));
        if !function.can_be_opaque() {
            return refuse(&format!("the opcode {} declares something or ends a block", function.opcode));
        }
        if result.contains_opaque() {
            return refuse("a result that is a handle is not supported");
        }
        let (mut pointer, mut values) = (None, Vec::new());
        for (argument, how) in arguments.iter().zip(&function.arguments) {
            let place = self.argument(argument)?;
            if *how == Argument::Pointer {
                let (Base::Memory(root), None, None) = (place.base, &place.lanes, &pointer) else {
                    return refuse(
                        "only one argument can be `spirv_by_reference`, and it is a variable with no swizzle",
                    );
                };
                pointer = Some((root, place));
                continue;
            }
            if place.ty.is_ray_query() || place.ty.as_string().is_some() {
                return refuse("a string or a ray query as a value is not supported");
            }
            let value = self.read(&place);
            let is_word = value.ty.is_scalar() && value.ty.scalar().is_some_and(|it| matches!(it.bits(), 1 | 32));
            if *how == Argument::Literal && !(is_word && value.value.is_constant()) {
                return refuse("a `spirv_literal` is a plain constant: a bool, or a number of 32 bits");
            }
            values.push(value);
        }
        self.locate(node.span);
        let types = values.iter().filter(|_| pointer.is_none()).map(|value| value.ty.clone());
        let callee = Callee { name: function.name.as_str().into(), ..Callee::new(Op::Unknown, result.clone(), types) };
        let value = match &pointer {
            Some((root, place)) => self.b.call_on_place(callee, *root, &place.path, &place.ty, &values),
            None => self.b.call_op(&callee, &Operand::values(&values)),
        };
        Ok(if result == Type::Void { self.nothing() } else { Operand::new(value, result, header.ceiling) })
    }
}
