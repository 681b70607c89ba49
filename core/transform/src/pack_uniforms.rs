//! Packs the loose uniforms into one array of `vec4`, at the offsets of `std140`, so that one call sets them all.
//!
//! ```text
//! lights[i].colour       gla_Uniforms[i * 2 + 5].xyz
//! count                  int(gla_Uniforms[0].y)
//! ```
//!
//! An integer or a `bool` is held as the float of its value. Its bits would be a subnormal number or a NaN, which a
//! driver need not keep, and old targets could not read them.
//!
//! Guarantees: an index is made of the source's indices and constants, so WebGL 1 takes it if it took those.

use std::collections::BTreeSet;
use std::rc::Rc;

use lunargoo_lang::{
    Member, Needs, Op, Packed, PackedDimension, PackedMember, Packing, Precision, Qualifiers, Remap, Result, Rules,
    Scalar, Site, Span, Storage, Struct, Type, UniformForm, Variable, feature,
};
use lunargoo_tree::{Expr, Kind, Stmt, Tree};
use rustc_hash::FxHashMap;

use crate::edit::{construct, converted, product, retire, sum, swizzle};
use crate::{Lowering, Transform, loose_uniforms};

const VEC4: Type = Type::Vector(Scalar::Float, 4);
const VECTOR_BYTES: u32 = 16;
const LANE_BYTES: u32 = 4;
/// Few devices have more. It also bounds the code that copies an array.
const MAX_VECTORS: u32 = 4096;

pub const PACK_UNIFORMS: Transform = Transform::of_program(
    "pack-uniforms",
    |target| target.uniforms == Some(UniformForm::Vec4Array),
    |stages| {
        // A fragment shader of ES 1.00 may lack the precision of the vertex shader's array, and the room for it.
        let is_apart = stages.iter().any(|stage| stage.needs.target.version.number == 100);
        let together = if is_apart { 1 } else { stages.len() };
        stages.chunks_mut(together).for_each(pack);
    },
);

fn std140() -> Rules {
    Rules::new(Packing::Std140)
}

fn pack(stages: &mut [Lowering<'_>]) {
    let all = Struct { key: String::new(), is_block: false, members: loose_uniforms::of_program(stages) };
    let has_small_integers = stages[0].needs.target.version.number == 100;
    let precision = all.members.iter().map(|member| precision_for(member, has_small_integers)).max();
    let (name, all) = (loose_uniforms::free_holder_name(stages), Rc::new(all));
    for stage in stages.iter_mut().filter(|stage| stage.error.is_none()) {
        stage.error = declare(stage.tree, &name, &all, precision, &mut stage.needs).err();
    }
}

/// That of a float which holds every value of `member`. In ES 1.00 an integer is no wider than the float of its precision.
fn precision_for(member: &Member, has_small_integers: bool) -> Precision {
    let own = member.qualifiers.precision.unwrap_or(Precision::High);
    match member.ty.innermost() {
        Type::Struct(fields) => fields
            .members
            .iter()
            .map(|inner| precision_for(inner, has_small_integers))
            .fold(Precision::Medium, Ord::max),
        ty if ty.is_bool() => Precision::Medium,
        ty if ty.is_integer() && own == Precision::Medium && !has_small_integers => Precision::High,
        _ => own.max(Precision::Medium),
    }
}

fn declare(
    tree: &mut Tree,
    name: &str,
    all: &Rc<Struct>,
    precision: Option<Precision>,
    needs: &mut Needs<'_>,
) -> Result<()> {
    let own = loose_uniforms::of_stage(tree);
    let Some((_, first)) = own.first() else { return Ok(()) };
    let length = (std140().size(&Type::Struct(Rc::clone(all))) / VECTOR_BYTES).max(1);
    if length > MAX_VECTORS {
        let message = format!("the uniforms take more than the {MAX_VECTORS} vectors that their array may have");
        return Err(Site::Declaration(&first.name).error(message));
    }
    let (mut offsets, used) = (FxHashMap::default(), tree.used_globals());
    for (shared, placed) in all.members.iter().zip(std140().members(all)) {
        let Some((global, member)) = own.iter().find(|(_, member)| member.name == shared.name) else { continue };
        check(member, used[*global], needs)?;
        let initializer = tree.globals[*global].initializer.take();
        if let Some(value) = &initializer {
            let own = &member.name;
            needs.warn(own, format!("`{name}` has no initialiser, so the application must set `{own}` to {value}"));
        }
        needs.remaps.push(Remap::PackedUniform {
            name: member.name.clone(),
            uniform: name.into(),
            place: described(&shared.ty, placed.offset),
            initial_value: initializer.map(|value| value.floats()),
        });
        offsets.insert(*global, placed.offset);
    }
    let qualifiers = Qualifiers::of_precision(tree.header.ceiling.and(precision));
    let array = tree.add_global(Variable::new(name, Type::Array(Rc::new(VEC4), length), Storage::Uniform, qualifiers));
    let mut packer = Packer { array, offsets, copied: BTreeSet::new(), narrowest_index: None };
    for statement in tree.functions.iter_mut().flat_map(|function| &mut function.body) {
        statement.rewrite_roots(&mut |root| packer.rewrite(root));
    }
    packer.check_indices(needs)?;
    let mut copies = Vec::new();
    for (global, member) in own {
        if packer.copied.contains(&global) {
            packer.copy(&tree.global(global), &mut copies);
            tree.globals[global].variable = Variable::new(&member.name, member.ty, Storage::Private, member.qualifiers);
        } else {
            retire(tree, global);
        }
    }
    tree.functions.last_mut().expect("there is a `main`").body.splice(..0, copies);
    Ok(())
}

fn check(member: &Member, is_used: bool, needs: &mut Needs<'_>) -> Result<()> {
    let name = &member.name;
    let is_unfit = |ty: &Type| match ty {
        Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => !matches!(scalar.bits(), 1 | 32),
        _ => !matches!(ty, Type::Array(..) | Type::Struct(_)),
    };
    if member.ty.contains(&is_unfit) {
        let message = format!("an array of `vec4` cannot hold `{name}`, which is not a fixed number of 32-bit values");
        return Err(Site::Declaration(needs.source_name(name)).error(message));
    }
    if is_used && has_wide_integers(member) && needs.target.has(feature::FULL_INTEGERS) {
        needs.warn(name, format!("the integers of `{name}` are passed as floats, which are exact only up to 2^24"));
    }
    Ok(())
}

fn has_wide_integers(member: &Member) -> bool {
    match member.ty.innermost() {
        Type::Struct(fields) => fields.members.iter().any(has_wide_integers),
        ty => ty.is_integer() && member.qualifiers.precision.is_none_or(|own| own == Precision::High),
    }
}

fn described(ty: &Type, offset: u32) -> Packed {
    let arrays = std::iter::successors(Some(ty), |ty| ty.element()).filter(|ty| ty.element().is_some());
    let array =
        arrays.map(|ty| PackedDimension { length: ty.part_count(), stride: std140().array_stride(&ty.part(0)) });
    let (name, members) = match ty.innermost() {
        Type::Struct(fields) => {
            let members = fields.members.iter().zip(std140().members(fields)).map(|(member, placed)| PackedMember {
                name: member.name.clone(),
                place: described(&member.ty, placed.offset),
            });
            (fields.name().to_owned(), members.collect())
        }
        other => (other.to_string(), Vec::new()),
    };
    Packed { r#type: name, offset, array: array.collect(), members }
}

/// Where a part of a uniform starts.
#[derive(Clone)]
struct Place {
    bytes: u32,
    /// Further whole vectors, known only at run time.
    vectors: Expr,
}

impl Place {
    fn of_part(&self, whole: &Type, index: u32) -> Self {
        let offset = match whole {
            Type::Struct(fields) => std140().members(fields)[index as usize].offset,
            _ => std140().array_stride(&whole.part(0)).saturating_mul(index),
        };
        Self { bytes: self.bytes.saturating_add(offset), vectors: self.vectors.clone() }
    }

    fn lane(&self) -> u32 {
        self.bytes % VECTOR_BYTES / LANE_BYTES
    }
}

struct Packer {
    array: Expr,
    /// In bytes, by the uniform's place among the globals.
    offsets: FxHashMap<usize, u32>,
    /// Those in which the code takes an array whole. Not every target can construct one, so `main` fills a copy.
    copied: BTreeSet<usize>,
    narrowest_index: Option<(Precision, Span)>,
}

impl Packer {
    fn rewrite(&mut self, expr: &mut Expr) {
        let packed = match expr.root().kind {
            Kind::Global(global) if self.offsets.contains_key(&global) => global,
            _ => return expr.operands.iter_mut().for_each(|operand| self.rewrite(operand)),
        };
        self.rewrite_indices(expr);
        if expr.ty.contains_array() {
            self.copied.insert(packed);
        } else {
            *expr = self.read(expr);
        }
    }

    fn rewrite_indices(&mut self, path: &mut Expr) {
        if let [_, index] = &mut path.operands[..] {
            self.rewrite(index);
            let precision = index.precision.filter(|_| index.as_index().is_none());
            if let Some(own) = precision.filter(|&own| self.narrowest_index.is_none_or(|known| own < known.0)) {
                self.narrowest_index = Some((own, path.position.0));
            }
        }
        path.operands.iter_mut().take(1).for_each(|whole| self.rewrite_indices(whole));
    }

    /// An index is scaled at its own precision.
    fn check_indices(&self, needs: &Needs<'_>) -> Result<()> {
        let (version, length) = (needs.target.version, self.array.ty.part_count());
        match self.narrowest_index.filter(|_| version.is_es()) {
            Some((own @ Precision::Low, span)) if length > 256 => Err((own, span)),
            Some((own @ Precision::Medium, span)) if length > 1024 && version.number == 100 => Err((own, span)),
            _ => Ok(()),
        }
        .map_err(|(own, span)| {
            Site::Code(span).error(format!("a `{own}` index cannot reach all {length} vectors of the uniforms"))
        })
    }

    fn read(&self, path: &Expr) -> Expr {
        let Some(whole) = path.operands.first().filter(|whole| matches!(whole.ty, Type::Vector(..))) else {
            return self.load(&self.place(path), &path.ty);
        };
        if whole.operands.first().is_some_and(|outer| matches!(outer.ty, Type::Vector(..))) {
            let mut part = path.clone();
            part.operands[0] = self.read(whole);
            return part;
        }
        let (place, scalar) = (self.place(whole), path.ty.scalar().expect("it is a part of a vector"));
        match (&path.kind, path.known_index()) {
            (Kind::Swizzle(lanes), _) => self.lanes(&place, lanes.iter().copied(), scalar),
            (_, Some(lane)) => self.lanes(&place, [lane.min(whole.ty.lanes() - 1)], scalar),
            // WebGL 1 takes a free index only directly after the name of a uniform.
            _ => {
                let (index, last) = (converted(path.operands[1].clone(), Scalar::Int), whole.ty.lanes() - 1);
                (0..last).rev().fold(self.lanes(&place, [last], scalar), |otherwise, lane| {
                    let test = Expr::logical(Op::Equal, vec![index.clone(), Expr::index(lane)]);
                    let sides = vec![
                        Expr { precision: index.precision, ..test },
                        self.lanes(&place, [lane], scalar),
                        otherwise,
                    ];
                    Expr::new(Kind::op(Op::Select), path.ty.clone(), self.array.precision, sides)
                })
            }
        }
    }

    /// Of a uniform, or of a member, an element or a column in it.
    fn place(&self, path: &Expr) -> Place {
        if let Kind::Global(global) = path.kind {
            return Place { bytes: self.offsets[&global], vectors: Expr::index(0) };
        }
        let (whole, outer) = (&path.operands[0].ty, self.place(&path.operands[0]));
        match path.known_index() {
            // One that is out of range may stand in code that never runs, and must not make the text invalid.
            Some(index) => outer.of_part(whole, index.min(whole.part_count().saturating_sub(1))),
            None => {
                let (index, stride) = (path.operands[1].clone(), std140().array_stride(&path.ty) / VECTOR_BYTES);
                Place { vectors: sum(outer.vectors, if stride == 1 { index } else { product(index, stride) }), ..outer }
            }
        }
    }

    fn load(&self, place: &Place, ty: &Type) -> Expr {
        let parts = (0..ty.part_count()).map(|index| self.load(&place.of_part(ty, index), &ty.part(index)));
        match *ty {
            Type::Vector(scalar, lanes) => self.lanes(place, 0..lanes, scalar),
            Type::Matrix { .. } => construct(ty.clone(), parts.collect()),
            _ => Expr::new(Kind::Construct, ty.clone(), None, parts.collect()),
        }
    }

    fn vector(&self, place: &Place) -> Expr {
        self.array.element(sum(place.vectors.clone(), Expr::index(place.bytes / VECTOR_BYTES)))
    }

    fn lanes(&self, place: &Place, lanes: impl IntoIterator<Item = u32>, scalar: Scalar) -> Expr {
        let (vector, lanes) = (self.vector(place), Vec::from_iter(lanes.into_iter().map(|lane| place.lane() + lane)));
        converted(if lanes == [0, 1, 2, 3] { vector } else { swizzle(vector, &lanes) }, scalar)
    }

    fn copy(&self, path: &Expr, into: &mut Vec<Stmt>) {
        if path.ty.contains_array() {
            (0..path.ty.part_count()).for_each(|index| self.copy(&path.part(index), into));
        } else {
            into.push(Stmt::Assign(path.clone(), self.read(path)));
        }
    }
}
