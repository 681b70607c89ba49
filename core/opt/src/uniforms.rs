//! Turns a uniform, or a part of one, into a constant. It works on Top IR.

use lunargoo_gla::{Access, Builder, IntPredicate, Opcode, Shader, Value, specialisation};
use lunargoo_lang::{Constant, Diagnostic, Literal, Result, Scalar, Span, Storage, Type, Variable};

/// `name` is as the application writes it, such as `lights[0].colour`. `value` lists the scalars, with
/// commas. It may also name a specialisation constant. False if the shader has nothing of that name.
pub fn fix(shader: &Shader, name: &str, value: &str) -> Result<bool> {
    let words: Vec<&str> = name.split(['.', '[', ']']).map(str::trim).filter(|word| !word.is_empty()).collect();
    let refuse = |reason: String| {
        Diagnostic::error(Span::default(), format!("`{name}` cannot be set to `{value}`: {reason}")).at_token(words[0])
    };
    let is_fixable = |variable: &Variable| matches!(variable.storage, Storage::Uniform | Storage::Specialised);
    let mut globals = shader.globals().into_iter().filter(|(_, variable)| is_fixable(variable));
    let Some((root, variable, (path, ty))) =
        globals.find_map(|(root, variable)| find(&variable, &words).map(|found| (root, variable, found)))
    else {
        return Ok(false);
    };
    let constant = parse(&ty, value).map_err(refuse)?;
    if variable.storage == Storage::Specialised {
        return specialisation::fix(shader, name, &constant);
    }
    let holds_handle = |load: &Access| load.ty().contains_opaque() && may_reach(load, &path);
    if shader.accesses(root).iter().any(holds_handle) {
        return Err(refuse("it is passed on in a struct that also holds a sampler".into()));
    }
    let b = Builder::new(shader);
    // Each is read afresh, since one load may be an index of another.
    for load in shader.accesses(root).iter().filter_map(|load| shader.access(load.call)) {
        replace(&b, &load, &path, &constant);
    }
    if path.is_empty() && variable.block().is_none() && !root.is_used() {
        shader.delete(root);
    }
    Ok(true)
}

/// The path that `words` take into `variable`, and the type at its end.
fn find(variable: &Variable, words: &[&str]) -> Option<(Vec<u32>, Type)> {
    let first = *words.first()?;
    let rest = match variable.block() {
        _ if first == variable.name => &words[1..],
        Some(block) if first == block.name() => &words[1..],
        Some(_) if variable.name.is_empty() => words,
        _ => return None,
    };
    rest.iter().try_fold((Vec::new(), variable.ty.clone()), |(path, ty), word| {
        let index = match &ty {
            Type::Struct(fields) => fields.members.iter().position(|member| member.name == *word)? as u32,
            Type::Array(..) => word.parse().ok().filter(|&index| index < ty.part_count())?,
            _ => return None,
        };
        Some(([path, vec![index]].concat(), ty.part(index)))
    })
}

fn scalars_of(ty: &Type, into: &mut Vec<Scalar>) {
    match ty.scalar() {
        Some(scalar) => into.extend((0..ty.size()).map(|_| scalar)),
        None => (0..ty.part_count()).for_each(|index| scalars_of(&ty.part(index), into)),
    }
}

fn parse(ty: &Type, text: &str) -> std::result::Result<Constant, String> {
    if ty.contains(&|part| part.scalar().is_none() && part.part_count() == 0) {
        return Err("it does not hold only numbers".into());
    }
    let mut words: Vec<&str> = text.split(',').map(str::trim).collect();
    if let (&[only], Type::Vector(_, lanes)) = (&words[..], ty) {
        words = vec![only; *lanes as usize];
    }
    if words.len() as u64 != ty.size() {
        return Err(format!("it takes {} number{}", ty.size(), if ty.size() == 1 { "" } else { "s" }));
    }
    let mut scalars = Vec::new();
    scalars_of(ty, &mut scalars);
    let literal = |(word, scalar): (&str, Scalar)| {
        literal(word, scalar).ok_or_else(|| format!("`{word}` is no {}", Type::Vector(scalar, 1)))
    };
    let literals = words.into_iter().zip(scalars).map(literal);
    Ok(Constant::new(ty.clone(), literals.collect::<std::result::Result<Vec<_>, _>>()?))
}

fn literal(word: &str, scalar: Scalar) -> Option<Literal> {
    if scalar == Scalar::Bool {
        return matches!(word, "false" | "0" | "true" | "1").then(|| Literal::Bool(matches!(word, "true" | "1")));
    }
    if scalar.is_float() {
        let value = Literal::Float(word.trim_end_matches(['f', 'F']).parse().ok()?);
        return value.to(scalar).float().is_finite().then_some(value);
    }
    let digits = word.trim_end_matches(['u', 'U']);
    let value =
        digits.strip_prefix("0x").map_or_else(|| digits.parse().ok(), |hex| i128::from_str_radix(hex, 16).ok())?;
    Some(Literal::Int(value)).filter(|&value| value.to(scalar) == value)
}

fn may_reach(load: &Access, path: &[u32]) -> bool {
    load.is_load()
        && load.path.iter().zip(path).all(|(index, &own)| index.as_int().is_none_or(|index| index == u64::from(own)))
}

/// A load that may or may not reach the part, as `lights[i].kind` may, chooses at run time.
fn replace(b: &Builder, load: &Access, path: &[u32], constant: &Constant) {
    if !may_reach(load, path) {
        return;
    }
    let shared = load.path.iter().zip(path);
    b.move_before(load.call);
    let value = b.constant(constant.clone());
    let fixed: Value = match path.get(load.path.len()..).filter(|rest| !rest.is_empty()) {
        Some(rest) => b.update_path(b.copy(load.call), rest, &|_| value.value),
        None => b.index_path(value, &load.path[path.len()..]),
    };
    let tests = shared
        .filter(|(index, _)| !index.is_constant())
        .map(|(&index, &own)| b.int_compare(IntPredicate::EQ, index, index.ty().int(own.into())));
    let chosen = match tests.reduce(|all, test| b.binary(Opcode::And, all, test)) {
        Some(is_reached) => b.select(is_reached, fixed, b.copy(load.call)),
        None => fixed,
    };
    load.call.replace_with(b.at(chosen, load.ty(), load.precision()));
}
