//! Expands the operations that the target lacks, and checks that it has all that is left.

mod appendix_a;
mod choices;
pub(crate) mod non_uniform;
mod sizes;
mod textures;

use lunargoo_gla::{Builder, Callee, Cfg, Native, Opcode, Shader, Typed, Value};
use lunargoo_lang::{
    Glsl, Needs, Op, Precision, PrecisionRule, Resource, Result, Since, Site, Span, Target, Type, feature,
};
use rustc_hash::FxHashSet;
pub use sizes::fix_sizes;

use crate::analysis::precision::Precisions;
use crate::expand::Request;

/// Where the target has it for these operands.
fn since(callee: &Callee) -> Since {
    let has_integers = callee.inputs().any(Type::is_integer);
    match callee.op {
        Op::Abs | Op::Sign | Op::Min | Op::Max | Op::Clamp if has_integers => feature::FULL_INTEGERS,
        Op::Same | Op::Different if callee.inputs().any(Type::contains_array) => feature::ARRAY_VALUES,
        Op::ImageAtomicExchange if callee.result.is_float() => feature::FLOAT_IMAGE_EXCHANGE,
        Op::SubpassLoad => Op::TexelFetch.info().since,
        // It is left out.
        Op::DebugPrintf => Since::ALWAYS,
        op => op.info().since,
    }
}

/// In the tree.
fn becomes_loop(callee: &Callee, target: &Target) -> bool {
    matches!(callee.op, Op::Same | Op::Different)
        && callee.inputs().any(|ty| ty.contains_array() && target.capabilities().loops_over(ty))
}

pub(crate) fn rewrite(b: &Builder, target: &Target) -> Result<()> {
    let shader = b.shader;
    let is_lacking = |callee: &Callee| {
        !(target.has(since(callee)) || becomes_loop(callee, target))
            || (callee.op == Op::FixedTransform && !target.has_fixed_function())
    };
    let mut expanded = Vec::new();
    for function in shader.functions() {
        // An expansion may use operations that need expanding in their turn.
        let rounds = std::iter::repeat_with(|| expand(b, function, &is_lacking));
        expanded.extend(rounds.take_while(|round| !round.is_empty()).flatten());
        choices::replace_indices(b, target, function);
        textures::choose_sampler_by_select(b, target, function);
        non_uniform::remove(shader, target, function)?;
        textures::respell(b, target, function);
    }
    check(shader, &mut Needs::new(target)).map_err(|mut error| {
        if let Some((_, name)) = expanded.iter().find(|(span, _)| *span == error.span) {
            error.message = format!("{name} cannot be expanded: {}", error.message);
        }
        error
    })
}

/// Expands each call that `is_lacking` picks, once. Returns the place and the name of each.
pub(crate) fn expand(b: &Builder, function: Value, is_lacking: &dyn Fn(&Callee) -> bool) -> Vec<(Span, String)> {
    let (shader, cfg) = (b.shader, Cfg::new(function));
    let precisions = Precisions::infer(shader, function);
    let work: Vec<(Value, Option<Precision>)> =
        cfg.instructions().into_iter().map(|call| (call, precisions.of(call))).collect();
    let mut expanded = Vec::new();
    for (call, precision) in work.into_iter().filter(|(call, _)| call.is_used()) {
        let Some(callee) = shader.callee(call).filter(|callee| is_lacking(callee)) else { continue };
        b.move_before(call);
        // A function whose declaration fixes its precision works at highp inside. So does one whose steps need more range
        // than its result, such as a shift by 31.
        let is_fixed = matches!(callee.op.info().precision, PrecisionRule::Fixed(_))
            || (matches!(callee.op, Op::BitfieldExtract | Op::BitfieldInsert) && precision != Some(Precision::High));
        let inside = shader.header.ceiling.and(is_fixed.then_some(Precision::High));
        let held = |(value, ty): (_, &Type)| Typed::new(b.at(value, ty, inside), ty.clone());
        let operands: Vec<Typed> = call.operands().zip(callee.inputs()).map(held).collect();
        let expansion = Request { b, result: &callee.returned_type(), operands: &operands }.expand(callee.op);
        if let Some(value) = expansion {
            expanded.push((call.span(), describe(callee.op, &callee.name)));
            call.replace_with(b.at(value, &callee.returned_type(), precision.filter(|_| is_fixed)));
        }
    }
    expanded
}

/// Notes in `needs` what the code asks of the target.
pub fn check(shader: &Shader, needs: &mut Needs) -> Result<()> {
    if !needs.target.is_named() {
        return Ok(());
    }
    let stage = shader.header.stage;
    let first_line = Site::Code(Span { line: 1, ..Span::default() });
    needs.require(stage.since(), &format!("a `{}` shader", <&str>::from(stage)), first_line)?;
    let (mut callees, mut types) = (FxHashSet::default(), FxHashSet::default());
    for function in shader.functions_in_call_order() {
        for instruction in function.instructions() {
            let site = Site::Code(instruction.span());
            let is_dead = !instruction.is_used() && !shader.behaviour(instruction).writes;
            match (shader.callee(instruction), Native::of(instruction)) {
                _ if is_dead || instruction.ty().is_pointer() => {}
                (Some(callee), _) => check_call(shader, instruction, &callee, &mut callees, needs)?,
                (_, Some(native)) if !needs.take(native.op.info().since) => {
                    needs.require(native.op.info().since, &describe(native.op, ""), site)?
                }
                _ => {}
            }
            if !is_dead
                && types.insert(instruction.ty())
                && let Some(ty) = shader.glsl_type(instruction.ty()).filter(|ty| !ty.is_integer())
            {
                needs.require_type(&ty, site)?;
            }
        }
        if needs.target.version.number == 100 {
            appendix_a::warn_of_indices(shader, function, &mut needs.warnings);
        }
        let signature = shader.signature_of(function);
        let mut types = signature.parameters.iter().map(|parameter| &parameter.ty).chain([&signature.result]);
        types.try_for_each(|ty| needs.require_type(ty, Site::Declaration(&signature.name)))?;
    }
    Ok(())
}

fn describe(op: Op, spelling: &str) -> String {
    match op.info().glsl {
        Glsl::Infix(symbol) | Glsl::Prefix(symbol) => {
            format!("the operator `{symbol}`")
        }
        _ => format!("`{spelling}`"),
    }
}

/// Whether it is lanes of a vertex input that will come as floats. They are small, so their sign does not matter.
fn is_converted_input(shader: &Shader, value: Value, target: &Target) -> bool {
    let moves_lanes =
        value.is(Opcode::ExtractElement) || (value.is(Opcode::ShuffleVector) && value.operand(1).is_undefined());
    match shader.access(value) {
        Some(access) => target.converts_input(&access.variable, shader.header.stage),
        None => {
            (moves_lanes || shader.is_call_of(value, Op::At)) && is_converted_input(shader, value.operand(0), target)
        }
    }
}

fn check_callee(shader: &Shader, callee: &Callee, site: Site<'_>, needs: &mut Needs<'_>) -> Result<()> {
    callee
        .parameters
        .iter()
        .map(|(_, ty)| ty)
        .chain([&callee.result])
        .try_for_each(|ty| needs.require_type(ty, site))?;
    let what = describe(callee.op, &callee.name);
    match callee.op {
        _ if becomes_loop(callee, needs.target) => {}
        Op::Unknown if shader.header.intrinsics.function(&callee.name).is_some() => {
            needs.require(feature::SPIRV_INTRINSICS, "a SPIR-V intrinsic", site)?
        }
        Op::Unknown => needs.require_unknown(&callee.name, shader.header.version, site)?,
        _ => needs.require(textures::since(callee, shader.header.stage).unwrap_or(since(callee)), &what, site)?,
    }
    Ok(())
}

/// `checked` has the functions that earlier calls were of.
fn check_call<'c>(
    shader: &Shader,
    call: Value<'c>,
    callee: &Callee,
    checked: &mut FxHashSet<Option<Value<'c>>>,
    needs: &mut Needs<'_>,
) -> Result<()> {
    let site = Site::Code(call.span());
    let converted = if matches!(callee.op, Op::Convert | Op::At) { call.operand(0) } else { call };
    if is_converted_input(shader, converted, needs.target)
        && callee.result.scalar().is_some_and(|scalar| scalar.bits() <= 32)
    {
        return Ok(());
    }
    if checked.insert(call.called()) {
        check_callee(shader, callee, site, needs)?;
    }
    let is_shadow = callee.inputs().next().and_then(Type::image).is_some_and(|image| image.is_shadow);
    if callee.op == Op::TextureGatherOffset && !call.operand(2 + u32::from(is_shadow)).is_constant() {
        needs.require(feature::DYNAMIC_HANDLES, "an offset that is not constant", site)?;
    }
    let Some(access) = shader.access(call) else { return Ok(()) };
    let variable = &access.variable;
    let is_indexed_at_run_time =
        matches!(variable.ty, Type::Array(..)) && access.path.first().is_some_and(|index| !index.is_constant());
    // The tree has a choice between the elements of any other.
    let is_handle = match Resource::of(variable) {
        Some(Resource::UniformBlock) => false,
        Some(Resource::Image) if needs.target.version.is_es() => false,
        _ => variable.ty.contains_opaque(),
    };
    if is_indexed_at_run_time && Resource::of(variable) == Some(Resource::UniformBlock) {
        needs.take(feature::DYNAMIC_HANDLES);
    }
    if is_indexed_at_run_time && is_handle && !textures::allows_loop_index(needs.target) {
        let what = format!("an index into `{}` that is not constant", variable.name);
        needs.require(feature::DYNAMIC_HANDLES, &what, site)?;
    }
    Ok(())
}
