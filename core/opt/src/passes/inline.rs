//! Chooses the functions to inline, and has LLVM do it. A function survives where copies of it
//! would only bloat the text.
//!
//! Guarantees: no function that is left keeps a handle in a variable, unless it is bindless. No look-up loses
//! the precision of the parameter that it names.

use lunargoo_gla::{Attribute, Cfg, Loop, Opcode, Shader, Value};
use lunargoo_lang::{Diagnostic, Result, Storage};
use rustc_hash::FxHashMap;

use super::{Level, Optimisation, Session};
use crate::analysis::can_always_run;
use crate::analysis::cost::{self, Prices};
use crate::analysis::precision::Precisions;
use crate::analysis::rate::{Rate, Rates};

/// A body this small is no longer than a call.
const TINY: u32 = 3;
/// How much the copies of one function may add.
const GROWTH: u32 = 60;
/// How much more text it is worth to take one instruction out of a loop, and how much in all.
const SIZE_PER_INSTRUCTION: f32 = 64.0;
const MAX_EARNED_GROWTH: u32 = 1000;
/// Once it is inlined, each early `return` nests the rest of a function in an `if`, and drivers limit nesting.
const MAX_RETURNS: usize = 64;
/// How much the functions that the target cannot have may grow by. It doubles with each level of a tree of calls.
const MAX_FORCED_GROWTH: u32 = 100_000;

pub(super) fn run(s: &Session) -> Result<()> {
    let shader = s.shader;
    super::specialise_handles::specialise(&s.b, &s.target)?;
    let growth = if s.settings.level == Level::Size { 0 } else { GROWTH };
    let mut inlined_sizes: FxHashMap<Value, u32> = FxHashMap::default();
    let order = shader.functions_in_call_order();
    let mut written_size = 0_u32;
    for &function in order.iter().filter(|&&function| function != shader.main()) {
        let (instructions, signature) = (function.instructions(), shader.signature_of(function));
        let size_of = |&i: &Value| {
            i.called().and_then(|f| inlined_sizes.get(&f).copied()).unwrap_or_else(|| cost::size(shader, i))
        };
        let size = instructions.iter().map(size_of).fold(0, u32::saturating_add);
        written_size = instructions.iter().map(|&i| cost::size(shader, i)).fold(written_size, u32::saturating_add);
        let further_copies = function.users().count().saturating_sub(1) as u32;
        let returns = instructions.iter().filter(|i| i.is(Opcode::Return)).map(|i| i.block().entries()).sum::<usize>();
        let added = size.saturating_mul(further_copies);
        let is_short = size <= TINY || added <= growth;
        let pays = returns <= MAX_RETURNS && (is_short || (growth > 0 && is_worth_its_text(s, function, added)));
        let holds_handle =
            instructions.iter().any(|&i| shader.variable(i).is_some_and(|local| local.ty.contains_opaque()));
        // Desktop GLSL 1.10 cannot hand an array back through a parameter either.
        let handed_back = if s.target.array_out_parameters { &signature.result } else { &signature.returned_type() };
        let takes_split_handle = signature.parameters.iter().any(|parameter| s.target.cannot_pass(&parameter.ty));
        let must_go = holds_handle || takes_split_handle || (handed_back.contains_array() && !s.target.array_values);
        let refuse = |call: Value, reason: &str| {
            let name = &signature.name;
            let message = format!("the target needs `{name}` inlined, but {reason}");
            Err(Diagnostic::error(call.span(), message).at_token(name))
        };
        match (call_that_raises_a_handle(shader, function), function.users().next()) {
            (Some(call), _) if must_go => {
                return refuse(call, "a sampler would then lose the precision of its parameter; give both the same");
            }
            (_, Some(call)) if must_go && size.saturating_sub(written_size) > MAX_FORCED_GROWTH => {
                return refuse(call, &format!("that would add more than the limit of {MAX_FORCED_GROWTH} operations"));
            }
            (None, _) if must_go || (pays && s.settings.wants(Optimisation::Inline)) => {
                inlined_sizes.insert(function, size);
            }
            _ => {}
        }
    }
    shader.inline(&Vec::from_iter(order.into_iter().filter(|function| inlined_sizes.contains_key(function))));
    Ok(())
}

/// Drivers inline every call, but few move work out of a loop. So a function earns more text by the work that would leave
/// the loops that call it: what it computes from uniforms, and from arguments that those loops do not change.
fn is_worth_its_text<'c>(s: &Session<'c>, function: Value<'c>, added: u32) -> bool {
    if added > MAX_EARNED_GROWTH {
        return false;
    }
    let body = Cfg::new(function).instructions();
    let hoisted = |call: Value<'c>| {
        let cfg = Cfg::new(call.block().function());
        let of = &cfg.loops[cfg.loop_of[cfg.node_of(call)?]?];
        let arguments = function.arguments().into_iter().zip(call.operands());
        let fixed =
            Vec::from_iter(arguments.filter(|pair| is_invariant(s.shader, &cfg, of, pair.1, 0)).map(|pair| pair.0));
        let rates = Rates::within(s.shader, &body, &fixed);
        Some(body.iter().copied().filter(move |&i| rates.of(i) <= Rate::Draw))
    };
    let hoisted: Vec<Value> = function.users().filter_map(hoisted).flatten().collect();
    let prices = Prices::within(s.shader, &[], &[]);
    s.wins(|model| prices.of(model, hoisted.iter().copied()) / model.plain * SIZE_PER_INSTRUCTION - added as f32)
}

fn is_invariant(shader: &Shader, cfg: &Cfg, of: &Loop, value: Value, depth: u32) -> bool {
    const MAX_DEPTH: u32 = 4;
    let has_invariant_operands = || value.operands().all(|x| is_invariant(shader, cfg, of, x, depth + 1));
    !cfg.is_defined_in(value, of) || (depth < MAX_DEPTH && can_always_run(shader, value) && has_invariant_operands())
}

/// A call that passes a handle for a parameter of higher precision. A look-up has the precision of the handle that it
/// names, and nothing but a call can give a handle another.
fn call_that_raises_a_handle<'c>(shader: &Shader, function: Value<'c>) -> Option<Value<'c>> {
    let signature = shader.signature(function)?;
    let mut handles = (0..).zip(signature.inputs()).filter(|(_, input)| input.ty.contains_opaque());
    handles.find_map(|(index, parameter)| {
        let wanted = parameter.qualifiers.precision?;
        function.users().find(|call| {
            let given = Precisions::infer(shader, call.block().function()).of(call.operand(index));
            given.is_some_and(|given| given < wanted)
        })
    })
}

/// Tells LLVM which of the surviving functions only compute, so that it can share and drop their calls.
pub(super) fn describe_effects(s: &Session) {
    let shader = s.shader;
    for function in shader.functions_in_call_order().into_iter().filter(|&function| function != shader.main()) {
        let is_local = |i: Value| {
            i.called().is_none()
                || shader
                    .access(i)
                    .is_some_and(|a| a.variable.storage == Storage::Local && (a.is_load() || a.is_store()))
        };
        let behaviours: Vec<_> =
            function.instructions().into_iter().filter(|&i| !is_local(i)).map(|i| shader.behaviour(i)).collect();
        if behaviours.iter().all(|behaviour| !behaviour.reads && !behaviour.writes) {
            function.add_attribute(Attribute::NO_MEMORY);
            function.add_attribute(Attribute::Named("willreturn"));
        }
        if behaviours.iter().all(|behaviour| !behaviour.is_convergent) {
            function.remove_attribute(Attribute::Named("convergent"));
        }
    }
}
