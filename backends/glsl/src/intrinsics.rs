//! The declarations of `GL_EXT_spirv_intrinsics`.

use std::collections::BTreeSet;

use lunargoo_lang::intrinsics::{Argument, Intrinsics, NumberedMode};
use lunargoo_lang::{Diagnostic, Layout, Qualifiers, Result, Span};
use lunargoo_tree::Kind;

use crate::Printer;
use crate::constants::quoted;

/// glslang keeps one declaration of each mode, and GLSL cannot name a type in one.
pub fn check(intrinsics: &Intrinsics) -> Result<()> {
    let mut seen = BTreeSet::new();
    let why = match intrinsics.modes.iter().find(|mode| mode.is_fast_math_default() || !seen.insert(mode.number)) {
        Some(mode) if mode.is_fast_math_default() => "the flags of `SPV_KHR_float_controls2`",
        Some(_) => "one float control for several widths",
        None => return Ok(()),
    };
    Err(Diagnostic::error(Span::default(), format!("GLSL has no form for {why}; write SPIR-V instead")))
}

fn list(numbers: impl IntoIterator<Item = u32>) -> String {
    let literal = |number: u32| if i32::try_from(number).is_ok() { number.to_string() } else { format!("{number}u") };
    numbers.into_iter().map(literal).collect::<Vec<_>>().join(", ")
}

/// The qualifier for an entry that is a decoration.
pub fn decoration(entry: &Layout) -> Option<String> {
    let numbers = std::iter::once(entry.name.decoration()?).chain(entry.value.map(|value| value as u32));
    Some(format!("spirv_decorate({})", list(numbers)))
}

impl Printer<'_> {
    /// The first of them names all capabilities and extensions.
    pub(crate) fn intrinsics(&mut self) {
        let Intrinsics { extensions, capabilities, modes, .. } = &self.tree.header.intrinsics;
        let extensions = extensions.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
        let lists = [("extensions", extensions), ("capabilities", list(capabilities.iter().copied()))];
        let lists = lists.iter().filter(|(_, items)| !items.is_empty());
        let mut required: String = lists.flat_map(|(name, items)| [name, " = [", items, "], "]).collect();
        self.gap();
        for NumberedMode { number, operands } in modes {
            let numbers = list(std::iter::once(number).chain(operands).copied());
            self.line(&format!("spirv_execution_mode({}{numbers});", std::mem::take(&mut required)));
        }
        for (instruction, prototype) in self.prototypes() {
            self.line(&format!("spirv_instruction({}{instruction})", std::mem::take(&mut required)));
            self.line(&prototype);
        }
        if !required.is_empty() {
            self.line(&format!("spirv_instruction({required}id = 0)"));
            self.line(&format!("void {}();", self.names.requirements));
        }
    }

    /// Those that are called, each after what names its instruction.
    fn prototypes(&self) -> BTreeSet<(String, String)> {
        let (intrinsics, mut found) = (&self.tree.header.intrinsics, BTreeSet::new());
        if intrinsics.functions.is_empty() {
            return found;
        }
        // The instruction is the same at any precision, and ES has no default for some types.
        let highest = Qualifiers::of_precision(self.tree.header.ceiling);
        let spelled = |ty: &lunargoo_lang::Type| {
            let precision = if ty.takes_precision() { self.qualifiers(&highest, "", ty) } else { String::new() };
            precision + &self.constructor(ty)
        };
        self.tree.walk_expressions(&mut |call| {
            let Kind::Op(_, name) = &call.kind else { return };
            let Some(function) = intrinsics.function(name) else { return };
            let parameters = call.operands.iter().zip(&function.arguments).map(|(argument, &how)| match how {
                Argument::Value => spelled(&argument.ty),
                _ => format!("{} {}", <&str>::from(how), spelled(&argument.ty)),
            });
            let parameters = parameters.collect::<Vec<_>>().join(", ");
            let set =
                if function.set.is_empty() { String::new() } else { format!("set = {}, ", quoted(&function.set)) };
            found.insert((
                format!("{set}id = {}", function.opcode),
                format!("{} {name}({parameters});", spelled(&call.ty)),
            ));
        });
        found
    }
}
