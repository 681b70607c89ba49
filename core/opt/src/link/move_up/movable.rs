//! The values of a fragment shader that the vertex shader could compute in its place.

use lunargoo_gla::{Access, Cfg, Opcode, Value};
use lunargoo_lang::{Effects, Keyword, Op, Precision, Scalar, Type, feature};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Pair, uniforms};
use crate::analysis::Term;
use crate::analysis::fragile::{Need, Needs};
use crate::analysis::precision::Precisions;
use crate::link::interfaces::{Boundary, End};

/// A value that is made from varyings.
#[derive(Clone)]
pub struct Carried {
    /// How all of those are interpolated, as the output and the input say it.
    pub keywords: [Vec<Keyword>; 2],
    /// A bit for each of them.
    pub varyings: u64,
    /// The highest on the way to it.
    pub precision: Option<Precision>,
    /// The most that any step on the way needs.
    need: Need,
}

impl Carried {
    pub fn is_flat(&self) -> bool {
        self.keywords[1].contains(&Keyword::Flat)
    }
}

#[derive(Clone)]
enum Kind {
    /// The same for a whole draw. Finite uniforms give a finite value, unless it has poles.
    Fixed {
        has_poles: bool,
    },
    Carried(Carried),
}

pub struct Movable<'s> {
    /// Each comes after its operands.
    pub values: Vec<Value<'s>>,
    /// The vertex shader's variable for each of the fragment shader's. A uniform may have none yet.
    pub roots: FxHashMap<Value<'s>, Option<Value<'s>>>,
    pub precisions: Precisions,
    kinds: FxHashMap<Value<'s>, Kind>,
    results: FxHashSet<Value<'s>>,
    moves_fragile: bool,
}

pub fn only_moves_lanes(value: Value) -> bool {
    match value.opcode() {
        Some(Opcode::ExtractElement) => value.operand(1).is_constant(),
        Some(Opcode::InsertElement) => value.operand(2).is_constant(),
        opcode => opcode == Some(Opcode::ShuffleVector),
    }
}

/// What any stage can compute with, and needs no declaration.
fn is_plain(ty: &Type) -> bool {
    matches!(ty, Type::Vector(..) | Type::Matrix { .. }) && ty.scalar().is_some_and(|own| matches!(own.bits(), 1 | 32))
}

impl<'s> Movable<'s> {
    pub fn find(pair: &Pair<'s>, boundary: &Boundary<'s>, needs: &Needs) -> Self {
        let fragment = pair.fragment;
        // The rasteriser may clamp or replace what a built-in carries.
        let own = boundary.varyings.iter().filter(|varying| !varying.output.variable.is_built_in());
        let ends = own.filter_map(|varying| Some([&varying.output, varying.input.as_ref()?]));
        let ends: Vec<[&End; 2]> = ends.take(u64::BITS as usize).collect();
        let mut movable = Self {
            values: Vec::new(),
            roots: uniforms::shared(pair),
            precisions: Precisions::infer(fragment, fragment.main()),
            kinds: FxHashMap::default(),
            results: FxHashSet::default(),
            moves_fragile: pair.settings.moves_fragile,
        };
        movable.roots.extend(ends.iter().map(|[output, input]| (input.root, Some(output.root))));
        for value in Cfg::new(fragment.main()).instructions() {
            let is_held = fragment.glsl_type(value.ty()).is_some_and(|ty| is_plain(&ty));
            let kind = match fragment.access(value) {
                _ if !is_held => None,
                Some(access) => movable.of_load(&access, &ends),
                None => movable.of_operation(pair, value),
            };
            let Some(mut kind) = kind else { continue };
            if let Kind::Carried(carried) = &mut kind {
                let own = movable.precisions.of(value);
                carried.precision = if carried.is_flat() { own } else { carried.precision.max(own) };
                carried.need = carried.need.max(needs.of(value));
                let is_floats = matches!(fragment.glsl_type(value.ty()), Some(Type::Vector(Scalar::Float, _)));
                let computes = fragment.op(value).is_some_and(|op| !matches!(op, Op::Load | Op::At));
                if is_floats && computes && movable.keeps_the_picture(carried, needs.of(value)) {
                    movable.results.insert(value);
                }
            }
            movable.values.push(value);
            movable.kinds.insert(value, kind);
        }
        movable
    }

    pub fn carried(&self, value: Value<'s>) -> Option<&Carried> {
        if let Some(Kind::Carried(carried)) = self.kinds.get(&value) { Some(carried) } else { None }
    }

    /// Whether a new varying may stand for it.
    pub fn may_send(&self, value: Value<'s>) -> bool {
        self.results.contains(&value)
    }

    /// The result is rounded at the vertices, where it may be far larger than at the pixel. Only a colour can bear
    /// that, as for any output. At 16 bits a large factor could also overflow there.
    fn keeps_the_picture(&self, carried: &Carried, need: Need) -> bool {
        let is_half = carried.precision.is_some_and(|own| own < Precision::High);
        match () {
            () if self.moves_fragile => carried.need < Need::Stepped,
            // Nothing is interpolated, but a driver may fuse or regroup it with the work that made the varying.
            () if carried.is_flat() => carried.need < Need::Fragile,
            () => need == Need::Tolerant && carried.need <= if is_half { Need::Tolerant } else { Need::Magnified },
        }
    }

    fn of_load(&self, access: &Access<'s>, ends: &[[&End<'s>; 2]]) -> Option<Kind> {
        let path = access.constant_path().filter(|_| access.is_load() && self.roots.contains_key(&access.root))?;
        let Some(index) = ends.iter().position(|[_, input]| input.root == access.root) else {
            return Some(Kind::Fixed { has_poles: false });
        };
        let keywords = ends[index].map(|end| keywords_along(end, &path));
        let is_known =
            |keyword: &Keyword| matches!(keyword, Keyword::Flat | Keyword::NoPerspective | Keyword::Centroid);
        let carried = Carried { keywords, varyings: 1 << index, precision: None, need: Need::Tolerant };
        carried.keywords.iter().flatten().all(is_known).then_some(Kind::Carried(carried))
    }

    fn of_operation(&self, pair: &Pair<'s>, value: Value<'s>) -> Option<Kind> {
        let moves_column = matches!(value.opcode(), Some(Opcode::ExtractValue | Opcode::InsertValue));
        let term = match only_moves_lanes(value) || moves_column {
            true => None,
            false => Some(Term::of(pair.fragment, value).filter(|term| can_run(pair, term))?),
        };
        let (mut joined, mut has_poles) =
            (None::<Carried>, term.as_ref().is_some_and(|term| may_have_pole(pair, term)));
        for operand in value.operands() {
            if operand.is_constant() {
                let ty = pair.fragment.glsl_type(operand.ty()).filter(|ty| is_plain(ty) || only_moves_lanes(value))?;
                has_poles |= !pair.fragment.constant(operand, &ty)?.floats().iter().all(|number| number.is_finite());
                continue;
            }
            match (self.kinds.get(&operand)?, &mut joined) {
                (Kind::Fixed { has_poles: own }, _) => has_poles |= own,
                (Kind::Carried(own), None) => joined = Some(own.clone()),
                (Kind::Carried(own), Some(all)) if own.keywords == all.keywords => {
                    all.varyings |= own.varyings;
                    (all.precision, all.need) = (all.precision.max(own.precision), all.need.max(own.need));
                }
                _ => return None,
            }
        }
        let Some(carried) = joined else { return Some(Kind::Fixed { has_poles }) };
        // Interpolation makes NaN of infinity, which a clamp would have turned into a number.
        let commutes = term.is_none_or(|term| self.is_affine(&term)) && (self.moves_fragile || !has_poles);
        (carried.is_flat() || commutes).then_some(Kind::Carried(carried))
    }

    fn is_affine(&self, term: &Term<'s>) -> bool {
        use Op::*;
        let varies: Vec<bool> = term.operands.iter().map(|operand| self.carried(operand.value).is_some()).collect();
        match term.op {
            At | Negate | Add | Subtract | Transpose | Radians | Degrees => true,
            Multiply | MatrixProduct | Dot | Cross | Fma => !(varies[0] && varies[1]),
            Divide | Reflect => !varies[1],
            Mix => !(varies[2] && (varies[0] || varies[1])),
            Select => !varies[0],
            _ => false,
        }
    }
}

fn keywords_along(end: &End, path: &[u32]) -> Vec<Keyword> {
    let (mut qualifiers, mut ty) = (end.variable.qualifiers.clone(), end.variable.ty.clone());
    for &index in path {
        if let Type::Struct(fields) = &ty {
            fields.members[index as usize].qualifiers.keywords.iter().for_each(|&keyword| qualifiers.add(keyword));
        }
        ty = ty.part(index);
    }
    qualifiers.keywords.into_iter().filter(|&keyword| keyword != Keyword::Smooth).collect()
}

fn can_run(Pair { target, .. }: &Pair, term: &Term) -> bool {
    let mut types = term.operands.iter().map(|operand| &operand.ty).chain([&term.ty]);
    let has_integers = target.has(feature::FULL_INTEGERS) || term.op == Op::At;
    term.op.info().effects == Effects::Pure
        && !term.is_exact
        && !matches!(term.op, Op::Precise | Op::NonUniform | Op::Index)
        && target.has_op(term.op)
        && types.all(|ty| is_plain(ty) && (has_integers || !ty.is_integer()))
}

fn may_have_pole(pair: &Pair, term: &Term) -> bool {
    use Op::*;
    match term.op {
        Divide => {
            let divisor = pair.fragment.constant(term.operands[1].value, &term.operands[1].ty);
            divisor.is_none_or(|divisor| divisor.floats().contains(&0.0))
        }
        At | Negate | Add | Subtract | Multiply | MatrixProduct | Dot | Cross | Fma | Mix | Select | Transpose
        | Reflect | Radians | Degrees | Abs | Min | Max | Clamp | Floor | Fract | Sin | Cos | Length | Convert => false,
        _ => term.ty.is_float(),
    }
}
