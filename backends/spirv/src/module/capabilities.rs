//! Declares the capabilities and extensions that the instructions need, by SPIR-V's grammar.

use std::collections::BTreeSet;

use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::Decoration::{CounterBuffer, UserSemantic, UserTypeGOOGLE};
use rspirv::spirv::{BuiltIn, Capability, Op, Word};
use rustc_hash::FxHashMap;

use super::statement;

/// `needed` and `named` are those that the grammar cannot tell. Gives all that are in force, the implied ones too.
pub fn declare(
    sections: &mut dr::Module,
    mut needed: Vec<Capability>,
    named: &[String],
    minor_version: u8,
) -> BTreeSet<Capability> {
    needed.extend(of_numbers(sections));
    let (mut choices, mut extensions) = (Vec::new(), BTreeSet::from_iter(named.iter().map(String::as_str)));
    for instruction in sections.all_inst_iter() {
        if let Some(&Operand::Decoration(own @ (UserSemantic | UserTypeGOOGLE | CounterBuffer))) =
            instruction.operands.get(1)
        {
            // Of the two extensions that bring the instruction, this is the one that compilers of HLSL ask for.
            extensions.extend((minor_version < 4).then_some("SPV_GOOGLE_hlsl_functionality1"));
            extensions.extend((own == UserTypeGOOGLE).then_some("SPV_GOOGLE_user_type"));
            continue;
        }
        let of_operands = instruction.operands.iter().filter(|operand| can_need_something(operand, minor_version));
        let needs = of_operands.map(|operand| (operand.required_capabilities(), operand.required_extensions()));
        let own = (instruction.class.capabilities.to_vec(), instruction.class.extensions.to_vec());
        for (mut any_of, names) in needs.chain([own]) {
            // The grammar lists NVIDIA's mesh shaders before the standard ones.
            any_of.retain(|capability| !matches!(capability, Capability::Kernel | Capability::MeshShadingNV));
            match any_of[..] {
                [] | [Capability::Shader] => extensions.extend(most_standard(names)),
                [only] if !needed.contains(&only) => needed.push(only),
                [_] => {}
                _ => choices.push(any_of),
            }
        }
    }
    let mut in_force: BTreeSet<Capability> = needed.iter().flat_map(|&capability| with_implied(capability)).collect();
    for any_of in choices {
        if !any_of.iter().any(|capability| in_force.contains(capability)) {
            needed.push(any_of[0]);
            in_force.extend(with_implied(any_of[0]));
        }
    }

    let implied: BTreeSet<Capability> = needed.iter().flat_map(|&own| with_implied(own).into_iter().skip(1)).collect();
    // Old drivers look for `Shader` by name. None of them has these.
    let has_own_stages = [Capability::MeshShadingEXT, Capability::RayTracingKHR, Capability::RayTracingNV]
        .iter()
        .any(|own| in_force.contains(own));
    let stated =
        in_force.iter().filter(|own| !implied.contains(own) || (**own == Capability::Shader && !has_own_stages));
    sections.capabilities = stated.map(|&own| statement(Op::Capability, vec![Operand::Capability(own)])).collect();
    extensions.extend(in_force.iter().filter_map(|&own| most_standard(Operand::Capability(own).required_extensions())));
    let sets = sections.ext_inst_imports.iter().map(|import| import.operands[0].unwrap_literal_string());
    extensions.extend(sets.filter_map(|set| match set {
        _ if set.starts_with("NonSemantic.") => Some("SPV_KHR_non_semantic_info"),
        _ => set.starts_with("SPV_").then_some(set),
    }));
    let extension = |name: &str| statement(Op::Extension, vec![Operand::LiteralString(name.to_owned())]);
    sections.extensions = extensions.into_iter().map(extension).collect();
    in_force
}

fn can_need_something(operand: &Operand, minor_version: u8) -> bool {
    match operand {
        // These count only where code uses them, since `gl_PerVertex` always has them.
        Operand::BuiltIn(built_in) => !matches!(built_in, BuiltIn::ClipDistance | BuiltIn::CullDistance),
        // Its extension is part of SPIR-V 1.3.
        Operand::StorageClass(rspirv::spirv::StorageClass::StorageBuffer) => minor_version < 3,
        Operand::IdRef(_) | Operand::LiteralBit32(_) => false,
        _ => true,
    }
}

/// It comes first.
fn with_implied(capability: Capability) -> Vec<Capability> {
    let implied = Operand::Capability(capability).required_capabilities();
    [capability].into_iter().chain(implied.into_iter().flat_map(with_implied)).collect()
}

fn most_standard(extensions: Vec<&str>) -> Option<&str> {
    extensions.into_iter().min_by_key(|name| (!name.starts_with("SPV_KHR"), !name.starts_with("SPV_EXT")))
}

/// For numbers of other than 32 bits. Narrow ones need none if they are only loaded, converted and stored.
fn of_numbers(sections: &dr::Module) -> Vec<Capability> {
    let is_transfer = |instruction: &Instruction| {
        matches!(instruction.class.opcode, Op::Load | Op::Store | Op::FConvert | Op::SConvert | Op::UConvert)
    };
    let mut narrow: FxHashMap<Word, Capability> = FxHashMap::default();
    let mut needed = Vec::new();
    for instruction in sections.all_inst_iter() {
        let first = instruction.operands.first();
        let capability = match (instruction.class.opcode, first) {
            (Op::TypeInt, Some(Operand::LiteralBit32(8))) => Some(Capability::Int8),
            (Op::TypeInt, Some(Operand::LiteralBit32(16))) => Some(Capability::Int16),
            // With an encoding it is a bfloat, whose capability the grammar has.
            (Op::TypeFloat, Some(Operand::LiteralBit32(16))) if instruction.operands.len() == 1 => {
                Some(Capability::Float16)
            }
            (op @ (Op::TypeInt | Op::TypeFloat), Some(Operand::LiteralBit32(64))) => {
                needed.push(if op == Op::TypeInt { Capability::Int64 } else { Capability::Float64 });
                None
            }
            (Op::TypeVector, Some(Operand::IdRef(scalar))) => narrow.get(scalar).copied(),
            _ => instruction.result_type.and_then(|ty| narrow.get(&ty).copied()),
        };
        if instruction.result_type.is_some() && !is_transfer(instruction) {
            let operands = instruction.operands.iter().filter_map(|operand| narrow.get(&operand.id_ref_any()?));
            needed.extend(operands.copied().chain(capability));
        }
        narrow.extend(instruction.result_id.zip(capability));
    }
    needed.sort_unstable();
    needed.dedup();
    needed
}
