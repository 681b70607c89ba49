//! Names for the values that the source did not name. The first rule that applies gives one:
//!
//! | The value | Example | Name |
//! | --- | --- | --- |
//! | loads something | `light.radius`, `texture(albedo, uv)` | `radius`, `albedoTexel` |
//! | is copied to something | `fog = value;` | `fog`, made unique |
//! | is one operation on something | `floor(uv)`, `depth < 0.5` | `uvFloor`, `depthBelow` |
//! | helps to compute something | `fog = value * value;` | `fogPart` |
//! | is computed from something | `a * b + c` | `aSum` |

use lunargoo_lang::{Glsl, Op, Type};
use lunargoo_tree::{Expr, Function, Kind, Stmt, Tree};

/// A name from the source, and what was done to it. Only the stem is handed on, so that names do not grow.
#[derive(Clone)]
struct Hint {
    stem: String,
    ending: String,
}

/// For each local. `None` where no rule applies.
pub fn suggest(tree: &Tree, function: &Function) -> Vec<Option<String>> {
    let mut flows = Vec::new();
    for statement in &function.body {
        statement.walk(&mut |statement| match statement {
            Stmt::Declare(local, Some(value)) => flows.push((Expr::local(*local, &function.locals[*local]), value)),
            Stmt::Assign(target, value) => flows.push((target.clone(), value)),
            _ => {}
        });
    }
    let hints = function.locals.iter().map(|local| local.name.as_deref().and_then(Hint::of)).collect();
    let mut namer = Namer { tree, hints };
    for (target, value) in &flows {
        namer.offer(target, |namer| namer.loaded(value));
    }
    for (target, value) in flows.iter().rev() {
        namer.offer(value, |namer| namer.place(target));
    }
    for (target, value) in &flows {
        namer.offer(target, |namer| namer.loaded(value).or_else(|| namer.one_operation(value)));
    }
    for (target, value) in flows.iter().rev() {
        // What goes into a look-up is no part of its sampler.
        let Some(fed) = namer.place(target).filter(|fed| matches!(&*fed.ending, "" | "Part" | "Test")) else {
            continue;
        };
        value.walk(&mut |part| namer.offer(part, |_| Some(fed.with(if part.ty.is_bool() { "Test" } else { "Part" }))));
    }
    for (target, value) in &flows {
        namer.offer(target, |namer| Some(namer.first_named(value)?.with(&ending(value))));
    }
    namer.hints.into_iter().map(|hint| hint.map(Hint::spelled)).collect()
}

impl Hint {
    fn of(name: &str) -> Option<Self> {
        // A specialised size is the constant `gl_WorkGroupSize.x`.
        let name = name.split('.').next()?;
        let stem = match name.strip_prefix("gl_") {
            // What is left of `gl_in` is a keyword.
            Some(rest) => rest.strip_prefix(char::is_uppercase).map(|tail| rest[..1].to_lowercase() + tail)?,
            None => name.to_owned(),
        };
        (!stem.is_empty()).then_some(Self { stem, ending: String::new() })
    }

    /// A local is no uniform or sampler, so it drops the marks of those. A bare stem keeps them, or it could be a keyword.
    fn spelled(self) -> String {
        if self.ending.is_empty() {
            return self.stem;
        }
        let is_word = |rest: &&str| rest.starts_with(|c: char| c.is_ascii_alphabetic()) && !rest.starts_with("gl_");
        let stem = self.stem.strip_suffix("Sampler").filter(|rest| rest.len() > 2).unwrap_or(&self.stem);
        match ["u_", "v_", "a_", "_"].iter().find_map(|mark| stem.strip_prefix(mark).filter(is_word)) {
            Some(rest) => rest[..1].to_lowercase() + &rest[1..] + &self.ending,
            None => format!("{stem}{}", self.ending),
        }
    }

    fn with(&self, ending: &str) -> Self {
        Self { stem: self.stem.clone(), ending: ending.to_owned() }
    }
}

struct Namer<'a> {
    tree: &'a Tree,
    hints: Vec<Option<Hint>>,
}

impl Namer<'_> {
    /// Does nothing unless `variable` is a local that has no name yet.
    fn offer(&mut self, variable: &Expr, hint: impl FnOnce(&Self) -> Option<Hint>) {
        if let Kind::Local(local) = variable.kind
            && self.hints[local].is_none()
        {
            self.hints[local] = hint(self);
        }
    }

    /// Of a variable or a part of one, perhaps converted.
    fn place(&self, expr: &Expr) -> Option<Hint> {
        match (&expr.kind, &expr.operands[..]) {
            (Kind::Local(local), _) => self.hints[*local].clone(),
            (Kind::Global(global), _) => Hint::of(&self.tree.globals[*global].variable.name),
            (Kind::Member(index), [Expr { ty: Type::Struct(fields), .. }]) => {
                Hint::of(&fields.members[*index as usize].name)
            }
            (Kind::Index | Kind::Swizzle(_), [whole, ..]) | (Kind::Construct, [whole]) => self.place(whole),
            _ => None,
        }
    }

    fn loaded(&self, value: &Expr) -> Option<Hint> {
        match (&value.kind, &value.operands[..]) {
            (Kind::Op(..), [handle, ..]) if handle.ty.contains_opaque() => {
                Some(self.place(handle)?.with(&ending(value)))
            }
            (Kind::Swizzle(lanes), [whole]) => {
                let letters: String = lanes.iter().map(|&lane| ['X', 'Y', 'Z', 'W'][lane as usize]).collect();
                let Some(place) = self.place(whole) else { return self.loaded(whole) };
                Some(place.with(&letters))
            }
            (Kind::Index, [whole, _]) => {
                let part = if whole.ty.is_matrix() { "Column" } else { "Item" };
                Some(self.place(whole)?.with(part))
            }
            (Kind::Construct, [from]) => self.loaded(from),
            _ => self.place(value),
        }
    }

    fn one_operation(&self, value: &Expr) -> Option<Hint> {
        if let Kind::Call(function) = value.kind {
            return Some(Hint::of(&self.tree.functions[function].signature.name)?.with("Result"));
        }
        let mut varying = value.operands.iter().filter(|operand| !matches!(operand.kind, Kind::Constant(_)));
        let (subject, is_alone) = (varying.next()?, varying.next().is_none());
        // A sum of two variables is no more the one than the other.
        let is_about_it = is_alone || !matches!(value.op()?.info().glsl, Glsl::Infix(_) | Glsl::Special);
        Some(self.place(subject).filter(|_| is_about_it)?.with(&ending(value)))
    }

    fn first_named(&self, value: &Expr) -> Option<Hint> {
        self.place(value).or_else(|| value.operands.iter().find_map(|operand| self.first_named(operand)))
    }
}

/// A word for what the outermost operation gives.
fn ending(value: &Expr) -> String {
    let Kind::Op(op, name) = &value.kind else {
        return if value.ty.is_matrix() { "Matrix" } else { "Value" }.into();
    };
    let is_look_up = ["tex", "shadow", "imageLoad", "subpassLoad"].iter().any(|start| name.starts_with(start));
    let word = match op {
        _ if is_look_up && name.contains("Size") => "Size",
        _ if is_look_up && !name.contains("Query") && !name.contains("Samples") => "Texel",
        Op::Add => "Sum",
        Op::Subtract => "Difference",
        Op::Multiply => "Scaled",
        Op::Divide => "Ratio",
        Op::Remainder => "Remainder",
        Op::Negate | Op::Not => "Negated",
        Op::Less | Op::LessEqual => "Below",
        Op::Greater | Op::GreaterEqual => "Above",
        Op::Equal | Op::Same => "Matches",
        Op::NotEqual | Op::Different => "Differs",
        Op::Select => "Choice",
        Op::Normalize => "Unit",
        _ if op.info().glsl == Glsl::Call => return name[..1].to_uppercase() + &name[1..],
        _ if value.ty.is_bool() => "Test",
        _ if value.ty.is_integer() => "Bits",
        _ => "Product",
    };
    word.into()
}
