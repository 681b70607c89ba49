//! Gives a function one copy for each set of variables whose handles it is passed, where the target declares those
//! in another way and each use must name its variable. Inlining would do too, but its result grows with the number
//! of paths through the calls.
//!
//! ```text
//! vec4 f(Map m, vec2 p) { return texture(m.image, p); }      vec4 f(int m, vec2 p) { return texture(maps[m].image, p); }
//! f(maps[i], p)                                              f(i, p)
//! ```
//!
//! Guarantees: such a parameter is left only where some call's argument is not part of a uniform.

use lunargoo_gla::{Builder, Opcode, Shader, Typed, Value};
use lunargoo_lang::{
    Capabilities, Diagnostic, Direction, Op, Parameter, Qualifiers, Result, Signature, Storage, Type, Variable,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::retarget::non_uniform::is_non_uniform;

/// In all copies but the first of each function. Calls that permute their handles can ask for any number.
const MAX_COPIED_INSTRUCTIONS: usize = 100_000;

/// The part of a uniform that an argument is.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Origin<'c> {
    root: Value<'c>,
    path: Vec<Step>,
    is_non_uniform: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Constant(u32),
    /// It becomes a parameter.
    Index {
        is_non_uniform: bool,
    },
}

/// For each input of a function: `None` if it stays as it is.
type Origins<'c> = Vec<Option<Origin<'c>>>;

pub(crate) fn specialise<'c>(b: &Builder<'c>, target: &Capabilities) -> Result<()> {
    let shader = b.shader;
    let is_bound = |parameter: &Parameter| parameter.direction == Direction::In && target.cannot_pass(&parameter.ty);

    if !shader.functions().into_iter().any(|function| shader.signature_of(function).parameters.iter().any(is_bound)) {
        return Ok(());
    }
    let originals = shader.functions_in_call_order();
    let mut copies: FxHashMap<(Value, Origins), Value> = FxHashMap::default();
    let (mut copied, mut copied_instructions) = (FxHashSet::default(), 0);
    let (mut pending, mut seen) = (vec![shader.main()], FxHashSet::default());
    while let Some(caller) = pending.pop() {
        for call in caller.instructions() {
            let Some(mut function) = shader.called_function(call) else { continue };
            let signature = shader.signature_of(function);
            let (is_copied, mut arguments) = (signature.parameters.iter().any(is_bound), Vec::new());
            let origin = |(parameter, argument): (&Parameter, Value<'c>)| {
                if is_bound(parameter) {
                    return trace(b, argument, &mut arguments).map(Some);
                }
                // The target may need a look-up in each element, and that must name the array too.
                let mut indices = Vec::new();
                let is_handle = is_copied && !target.non_uniform_handles && parameter.ty.contains_opaque();
                let element = is_handle.then(|| trace(b, argument, &mut indices)).flatten();
                let chosen = element.filter(|_| !indices.is_empty());
                arguments.extend(if chosen.is_some() { indices } else { vec![argument] });
                Some(chosen)
            };
            let origins: Option<Origins> = signature.inputs().zip(call.operands()).map(origin).collect();
            if let Some(origins) = origins.filter(|origins| origins.iter().any(Option::is_some)) {
                for (origin, parameter) in origins.iter().zip(signature.inputs()) {
                    origin.iter().try_for_each(|origin| keep_precision(shader, call, origin, parameter))?;
                }
                let key = (function, origins);
                if !copies.contains_key(&key) && !copied.insert(function) {
                    copied_instructions += function.instructions().len();
                }
                if copied_instructions > MAX_COPIED_INSTRUCTIONS {
                    return Err(too_many_copies(call, &signature));
                }
                function = *copies.entry(key).or_insert_with_key(|(function, origins)| copy(b, *function, origins));
                b.move_before(call);
                call.replace_with(b.call(function, &arguments));
            }
            pending.extend(seen.insert(function).then_some(function));
        }
    }
    for function in originals.into_iter().rev().filter(|&function| function != shader.main()) {
        if !function.is_used() {
            shader.delete(function);
        }
    }
    Ok(())
}

fn too_many_copies(call: Value, signature: &Signature) -> Diagnostic {
    let message = format!(
        "the target needs a copy of `{}` for each set of textures that it is given, and such copies are past the \
         limit of {MAX_COPIED_INSTRUCTIONS} instructions",
        signature.name
    );
    Diagnostic::error(call.span(), message).at_token(&signature.name)
}

/// Adds to `indices` those of the path that are not constant.
fn trace<'c>(b: &Builder<'c>, value: Value<'c>, indices: &mut Vec<Value<'c>>) -> Option<Origin<'c>> {
    let shader = b.shader;
    let (mut origin, steps) = if let Some(load) = shader.access(value) {
        let is_uniform = load.is_load() && load.variable.storage == Storage::Uniform;
        (is_uniform.then(|| Origin { root: load.root, path: Vec::new(), is_non_uniform: false })?, load.path)
    } else if value.is(Opcode::ExtractValue) {
        (trace(b, value.operand(0), indices)?, value.indices().into_iter().map(|index| b.index(index)).collect())
    } else {
        match shader.op(value)? {
            Op::Index => (trace(b, value.operand(0), indices)?, vec![value.operand(1)]),
            Op::NonUniform => (Origin { is_non_uniform: true, ..trace(b, value.operand(0), indices)? }, Vec::new()),
            _ => return None,
        }
    };
    for index in steps {
        origin.path.push(match index.as_int() {
            Some(constant) => Step::Constant(constant as u32),
            None if index.ty() == b.index(0).ty() => {
                indices.push(index);
                let has_marks = shader.calls_any(|callee| callee.op == Op::NonUniform);
                Step::Index { is_non_uniform: has_marks && is_non_uniform(shader, index) }
            }
            None => return None,
        });
    }
    Some(origin)
}

fn copy<'c>(b: &Builder<'c>, function: Value, origins: &Origins) -> Value<'c> {
    let shader = b.shader;
    let signature = shader.signature_of(function);
    let (mut parameters, mut of_inputs) = (Vec::new(), origins.iter());
    for parameter in &signature.parameters {
        let origin = (parameter.direction != Direction::Out).then(|| of_inputs.next()?.as_ref()).flatten();
        let Some(origin) = origin else {
            parameters.push(parameter.clone());
            continue;
        };
        let qualifiers = Qualifiers::of_precision(shader.header.ceiling);
        let index = Parameter { ty: Type::INT, qualifiers, ..parameter.clone() };
        parameters.extend(origin.path.iter().filter(|step| matches!(step, Step::Index { .. })).map(|_| index.clone()));
    }
    let (old, new) =
        (function.duplicate(), shader.add_function(&Signature { parameters, ..Signature::clone(&signature) }));
    new.take_body_of(old);
    let mut arguments = new.arguments().into_iter();
    let mut next_argument = || arguments.next().expect("each has a parameter");
    for ((given, origin), parameter) in old.arguments().into_iter().zip(origins).zip(signature.inputs()) {
        let Some(origin) = origin else {
            given.replace_uses_with(next_argument());
            continue;
        };
        let index_of = |step: &Step| match *step {
            Step::Constant(index) => (b.index(index), false),
            Step::Index { is_non_uniform } => (next_argument(), is_non_uniform),
        };
        let path: Vec<(Value, bool)> = origin.path.iter().map(index_of).collect();
        // A load for each use has that use's line.
        while let Some(user) = given.users().next() {
            b.move_before(if user.is_phi() { new.entry().expect("it has a body").start() } else { user });
            let handle = load(b, origin, &path, &parameter.ty);
            (0..user.operand_count())
                .filter(|&at| user.operand(at) == given)
                .for_each(|at| user.set_operand(at, handle));
        }
    }
    shader.delete(old);
    new
}

/// Each index of `path` comes with whether it is non-uniform.
fn load<'c>(b: &Builder<'c>, origin: &Origin, path: &[(Value<'c>, bool)], ty: &Type) -> Value<'c> {
    let marked = |value: Value<'c>, ty: &Type, is_non_uniform: bool| {
        if is_non_uniform { b.opaque_op(Op::NonUniform, ty, &[Typed::new(value, ty.clone())]) } else { value }
    };
    let path: Vec<Value> = path.iter().map(|&(index, is_marked)| marked(index, &Type::INT, is_marked)).collect();
    marked(b.load(origin.root, &path, ty), ty, origin.is_non_uniform)
}

/// A look-up has the precision of the handle that it names, which is about to be the variable.
fn keep_precision(shader: &Shader, call: Value, origin: &Origin, parameter: &Parameter) -> Result<()> {
    let mut variable = Variable::clone(&shader.variable(origin.root).expect("it was loaded"));
    let index = |step: &Step| if let Step::Constant(index) = *step { index } else { 0 };
    let whole = (variable.qualifiers.precision, variable.ty.clone());
    let (own, _) = origin.path.iter().map(index).fold(whole, |(of, ty), at| (ty.part_precision(at, of), ty.part(at)));
    if own.is_none() || own >= parameter.qualifiers.precision {
        return Ok(());
    }
    if let Type::Struct(_) = variable.ty.innermost() {
        let message = format!(
            "the target cannot pass a member of `{}` for `{}`, which has a higher precision; give both the same",
            variable.name, parameter.name
        );
        return Err(Diagnostic::error(call.span(), message));
    }
    variable.qualifiers.precision = parameter.qualifiers.precision;
    shader.describe_variable(origin.root, &variable);
    Ok(())
}
