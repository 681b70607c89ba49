//! Inputs as the parameters of the entry point, and outputs as its result.
//!
//! Each location is one scalar or vector. A matrix, an array or a struct takes several, and variables with a
//! `component` share one.
//!
//! Direct3D links stages by the order and the sizes of what they declare. So between HLSL's stages each location has
//! four lanes, none is left out below the last, and the position is always there. Stages then agree though compiled apart.

use std::collections::BTreeMap;
use std::rc::Rc;

use lunargoo_lang::{
    BuiltIn, Keyword, Language, LayoutName, Qualifiers, Result, Scalar, Stage, Storage, Type, Variable, layout,
};
use naga::{
    Binding, Expression, FunctionArgument, FunctionResult, Handle, Interpolation, Sampling, StructMember, TypeInner,
};

use crate::Writer;
use crate::globals::lower_first;
use crate::values::{Home, Value};

/// Direct3D has the most: 32 registers, of which one is the position.
const LOCATIONS: u32 = 32;
pub const CLIP_LOCATIONS: [u32; 2] = [LOCATIONS, LOCATIONS + 1];
const POSITION: Type = Type::Vector(Scalar::Float, 4);

/// A scalar or a vector in a variable.
#[derive(Clone)]
struct Leaf {
    global: usize,
    /// The parts that lead to it.
    path: Vec<u32>,
    ty: Type,
    component: u32,
}

/// A location, or a built-in.
#[derive(Clone)]
struct Varying {
    name: String,
    ty: Type,
    binding: Binding,
    leaves: Vec<Leaf>,
}

#[derive(Clone)]
pub struct Outputs {
    ty: Handle<naga::Type>,
    members: Rc<[Varying]>,
}

/// By location, and by the source of blending.
type Locations = BTreeMap<(u32, u32), Varying>;

fn at_location(location: u32, interpolation: Option<Interpolation>, sampling: Option<Sampling>) -> Binding {
    Binding::Location { location, interpolation, sampling, blend_src: None, per_primitive: false }
}

/// naga cannot write them in HLSL, so each four pass for a location until the text is there.
fn clip_distances(whole: &Leaf) -> Vec<Varying> {
    let leaf = |index: u32| Leaf { path: vec![index], ty: Type::FLOAT, component: index % 4, ..whole.clone() };
    let leaves: Vec<Leaf> = (0..whole.ty.part_count()).map(leaf).collect();
    let varying = |(location, leaves): (u32, &[Leaf])| Varying {
        name: "clipDistances".into(),
        ty: Type::FLOAT.with_lanes(leaves.len() as u32),
        binding: at_location(location, Some(Interpolation::Perspective), None),
        leaves: leaves.to_vec(),
    };
    CLIP_LOCATIONS.into_iter().zip(leaves.chunks(4)).map(varying).collect()
}

impl Writer<'_> {
    fn is_between_stages(&self, storage: Storage) -> bool {
        matches!((self.stage(), storage), (Stage::Vertex, Storage::Out) | (Stage::Fragment, Storage::In))
    }

    /// The locations in order, and then the built-ins.
    fn varyings(&mut self, storage: Storage) -> Result<Vec<Varying>> {
        let (tree, mut locations, mut built_ins) = (self.tree, Locations::new(), Vec::<Varying>::new());
        for ((global, variable), is_used) in tree.variables().enumerate().zip(tree.used_globals()) {
            // Merely declaring it makes a shader run for each sample.
            let is_needed = is_used || variable.qualifiers.has(Keyword::Sample);
            // The next stage, or a target, may expect an output that is never written.
            if variable.storage != storage || !(is_needed || (storage == Storage::Out && !variable.is_built_in())) {
                continue;
            }
            self.is_at(variable.visible_name());
            let whole = Leaf { global, path: Vec::new(), ty: variable.ty.clone(), component: 0 };
            if variable.is(BuiltIn::ClipDistance) && storage == Storage::Out && self.language == Language::Hlsl {
                built_ins.extend(clip_distances(&whole));
            } else if variable.is_built_in() {
                let (built_in, ty) = self.built_in(variable)?;
                let binding = Binding::BuiltIn(built_in);
                match built_ins.iter_mut().find(|known| known.binding == binding) {
                    Some(known) => known.leaves.push(whole),
                    None => built_ins.push(Varying { name: variable.name.clone(), ty, binding, leaves: vec![whole] }),
                }
            } else {
                let name =
                    if variable.name.is_empty() { lower_first(variable.visible_name()) } else { variable.name.clone() };
                self.locate(whole, name, &variable.qualifiers, &mut 0, &mut locations)?;
            }
        }
        let is_for_direct3d = self.language == Language::Hlsl && self.is_between_stages(storage);
        let has_position =
            built_ins.iter().any(|own| matches!(own.binding, Binding::BuiltIn(naga::BuiltIn::Position { .. })));
        if !has_position && (is_for_direct3d || (self.stage(), storage) == (Stage::Vertex, Storage::Out)) {
            let binding = Binding::BuiltIn(naga::BuiltIn::Position { invariant: false });
            built_ins.push(Varying { name: "position".into(), ty: POSITION, binding, leaves: Vec::new() });
        }
        for location in 0..locations.keys().last().filter(|_| is_for_direct3d).map_or(0, |last| last.0 + 1) {
            let binding = at_location(location, Some(Interpolation::Flat), None);
            let gap = || Varying { name: "unused".into(), ty: POSITION, binding, leaves: Vec::new() };
            let own = locations.entry((location, 0)).or_insert_with(gap);
            own.ty = own.ty.with_lanes(4);
        }
        // WebGPU and Metal refuse an output with fewer lanes than its target, and no target has three.
        if (self.stage(), storage) == (Stage::Fragment, Storage::Out) {
            locations.values_mut().for_each(|own| own.ty = own.ty.with_lanes(4));
        }
        if locations.keys().any(|key| key.1 == 1) {
            self.is_at(LayoutName::Index.word());
            self.blend_from_two_sources(&mut locations)?;
        }
        Ok(locations.into_values().chain(built_ins).collect())
    }

    fn blend_from_two_sources(&self, locations: &mut Locations) -> Result<()> {
        if !locations.keys().eq(&[(0, 0), (0, 1)]) || locations[&(0, 0)].ty.scalar() != locations[&(0, 1)].ty.scalar() {
            return self.lacks("blending from two sources but with just two like outputs, at location 0");
        }
        for (&(_, index), own) in locations {
            if let Binding::Location { blend_src, .. } = &mut own.binding {
                *blend_src = Some(index);
            }
        }
        Ok(())
    }

    /// `own` has the keywords of all that it is a part of, and `next` is the location that it gets if it states none.
    fn locate(&self, part: Leaf, name: String, own: &Qualifiers, next: &mut u32, all: &mut Locations) -> Result<()> {
        *next = own.number(LayoutName::Location).unwrap_or(*next);
        let &Type::Vector(scalar, lanes) = &part.ty else {
            if layout::locations(&part.ty) > LOCATIONS {
                return self.lacks(&format!("room for the {} locations of `{name}`", layout::locations(&part.ty)));
            }
            for index in 0..part.ty.part_count() {
                let mut inner = own.clone();
                inner.remove(LayoutName::Location);
                let mut suffix = index.to_string();
                if let Type::Struct(fields) = &part.ty {
                    let member = &fields.members[index as usize];
                    member.qualifiers.keywords.iter().for_each(|&keyword| inner.add(keyword));
                    inner.layout.clone_from(&member.qualifiers.layout);
                    suffix.clone_from(&member.name);
                }
                let leaf = Leaf { path: [&part.path[..], &[index]].concat(), ty: part.ty.part(index), ..part.clone() };
                self.locate(leaf, format!("{name}_{suffix}"), &inner, next, all)?;
            }
            return Ok(());
        };
        self.scalar(scalar)?;
        if *next >= LOCATIONS {
            return self.lacks(&format!("location {next}, which `{name}` needs"));
        }
        let component = own.number(LayoutName::Component).unwrap_or(0);
        let binding = self.location(*next, scalar, own, self.tree.globals[part.global].variable.storage)?;
        let new = Varying { name: name.clone(), ty: part.ty.clone(), binding, leaves: Vec::new() };
        let varying = all.entry((*next, own.number(LayoutName::Index).unwrap_or(0))).or_insert(new);
        if varying.ty.scalar() != Some(scalar) {
            return self.cannot_write(&format!("`{name}`, which shares a location with another kind of number,"));
        }
        varying.ty = varying.ty.with_lanes(varying.ty.lanes().max(component + lanes));
        varying.leaves.push(Leaf { component, ..part });
        *next += 1;
        Ok(())
    }

    fn location(&self, location: u32, scalar: Scalar, own: &Qualifiers, storage: Storage) -> Result<Binding> {
        let unknown = [Keyword::ExplicitInterpolation, Keyword::PerVertex, Keyword::PerVertexNv, Keyword::PerPrimitive];
        if let Some(keyword) = unknown.into_iter().find(|&keyword| own.has(keyword)) {
            return self.cannot_write(&format!("`{}`", <&str>::from(keyword)));
        }
        let samplings = [(Keyword::Sample, Sampling::Sample), (Keyword::Centroid, Sampling::Centroid)];
        let sampling = samplings.into_iter().find(|row| own.has(row.0)).map(|row| row.1);
        Ok(match () {
            () if !self.is_between_stages(storage) => at_location(location, None, None),
            () if own.has(Keyword::Flat) || !scalar.is_float() => {
                at_location(location, Some(Interpolation::Flat), None)
            }
            () if own.has(Keyword::NoPerspective) => at_location(location, Some(Interpolation::Linear), sampling),
            () => at_location(location, Some(Interpolation::Perspective), sampling),
        })
    }

    /// `precise` on it, or on a step towards it, asks that two shaders agree, and this is the nearest that can be said.
    fn has_invariant_position(&self, position: &Variable) -> bool {
        self.tree.header.invariant_all
            || position.qualifiers.has(Keyword::Invariant)
            || self.tree.variables().any(|variable| variable.qualifiers.has(Keyword::Precise))
            || self.tree.functions.iter().flat_map(|function| &function.locals).any(|local| local.is_precise)
    }

    /// With the type that naga wants it to have.
    fn built_in(&mut self, variable: &Variable) -> Result<(naga::BuiltIn, Type)> {
        use BuiltIn::*;
        use naga::BuiltIn as Naga;
        let (language, is_output) = (self.language, variable.storage == Storage::Out);
        let built_in = match variable.built_in() {
            Some(Position) => Naga::Position { invariant: self.has_invariant_position(variable) },
            Some(FragCoord) => Naga::Position { invariant: false },
            Some(PointSize) => Naga::PointSize,
            Some(PointCoord) if language == Language::Msl => Naga::PointCoord,
            Some(ClipDistance) if is_output => Naga::ClipDistances,
            Some(VertexIndex) => Naga::VertexIndex,
            Some(InstanceIndex) => Naga::InstanceIndex,
            Some(BaseVertex | BaseVertexArb) => Naga::BaseVertex,
            Some(BaseInstance | BaseInstanceArb) => Naga::BaseInstance,
            Some(ViewIndex) if language != Language::Wgsl => Naga::ViewIndex,
            Some(PrimitiveId) => Naga::PrimitiveIndex,
            Some(FrontFacing) => Naga::FrontFacing,
            Some(SampleId) => Naga::SampleIndex,
            Some(SampleMask | SampleMaskIn) => return Ok((Naga::SampleMask, Type::UINT)),
            Some(FragDepth) => Naga::FragDepth,
            Some(NumWorkGroups) => Naga::NumWorkGroups,
            Some(WorkGroupId) => Naga::WorkGroupId,
            Some(LocalInvocationId) => Naga::LocalInvocationId,
            Some(GlobalInvocationId) => Naga::GlobalInvocationId,
            Some(LocalInvocationIndex) => Naga::LocalInvocationIndex,
            Some(own @ (SubgroupSize | SubgroupInvocationId | NumSubgroups | SubgroupId)) => {
                self.subgroup_built_in(own)?
            }
            Some(PointCoord | ViewIndex) => return self.lacks(&format!("`{}`", variable.name)),
            _ => return self.cannot_write(&format!("`{}`", variable.visible_name())),
        };
        Ok((built_in, variable.ty.with_sign(false)))
    }

    pub fn receive_inputs(&mut self) -> Result<()> {
        let mut leaves: BTreeMap<(usize, Vec<u32>), Value> = BTreeMap::new();
        for Varying { name, ty, binding, leaves: own } in self.varyings(Storage::In)? {
            let is_built_in = matches!(binding, Binding::BuiltIn(_));
            let argument = FunctionArgument { name: Some(name), ty: self.ty(&ty)?, binding: Some(binding) };
            let given = Value { handle: self.parameter(argument), ty };
            for Leaf { global, path, ty, component } in own {
                let mut value = self.swizzle(&given, component..component + ty.lanes());
                if is_built_in {
                    value = self.convert(&value, ty.scalar().expect("a built-in is made of numbers"))?;
                    value = self.compose(&ty, &[value])?;
                }
                leaves.insert((global, path), value);
            }
        }
        let mut globals: Vec<usize> = leaves.keys().map(|key| key.0).collect();
        globals.dedup();
        for global in globals {
            let whole = self.tree.global(global);
            let value = self.assemble(&whole.ty, (global, Vec::new()), &leaves)?;
            if self.globals[global].is_some() {
                let place = self.place(&whole)?;
                self.store(&place, &value)?;
                continue;
            }
            let name = self.own_name(&self.tree.globals[global].variable.name);
            self.name(&value, name.unwrap_or("input".into()));
            self.globals[global] = Some(Home::Value(value));
        }
        Ok(())
    }

    fn assemble(
        &mut self,
        ty: &Type,
        key: (usize, Vec<u32>),
        leaves: &BTreeMap<(usize, Vec<u32>), Value>,
    ) -> Result<Value> {
        if let Some(leaf) = leaves.get(&key) {
            return Ok(leaf.clone());
        }
        let part = |index| self.assemble(&ty.part(index), (key.0, [&key.1[..], &[index]].concat()), leaves);
        let parts = (0..ty.part_count()).map(part).collect::<Result<Vec<_>>>()?;
        self.compose(ty, &parts)
    }

    pub fn declare_outputs(&mut self) -> Result<()> {
        let outputs = self.varyings(Storage::Out)?;
        if outputs.is_empty() {
            return Ok(());
        }
        let (used, mut members, mut end) = (self.tree.used_globals(), Vec::new(), 0);
        for Varying { name, ty, binding, leaves } in &outputs {
            members.push(StructMember {
                name: Some(name.clone()),
                ty: self.ty(ty)?,
                binding: Some(binding.clone()),
                offset: end,
            });
            end += (4 * ty.size() as u32).next_multiple_of(16);
            for &Leaf { global, .. } in leaves {
                let variable = &self.tree.globals[global].variable;
                if used[global] && self.globals[global].is_none() {
                    self.globals[global] =
                        Some(Home::Place(self.variable(self.own_name(&variable.name), &variable.ty)?));
                }
            }
        }
        let ty = self.add_type(Some("Outputs".into()), TypeInner::Struct { members, span: end });
        self.body.function.result = Some(FunctionResult { ty, binding: None });
        self.outputs = Some(Outputs { ty, members: outputs.into() });
        Ok(())
    }

    pub fn gather_outputs(&mut self, outputs: &Outputs) -> Result<Handle<Expression>> {
        let components = outputs.members.iter().map(|own| Ok(self.output(own)?.handle)).collect::<Result<_>>()?;
        Ok(self.add(Expression::Compose { ty: outputs.ty, components }))
    }

    /// What the shader never writes is 0, but for a fourth lane that it does not declare, which is 1.
    fn output(&mut self, varying: &Varying) -> Result<Value> {
        let mut leaves: Vec<&Leaf> = varying.leaves.iter().filter(|leaf| self.globals[leaf.global].is_some()).collect();
        if leaves.is_empty() {
            return self.zero(&varying.ty);
        }
        leaves.sort_by_key(|leaf| leaf.component);
        let (mut parts, mut lanes, lane) = (Vec::new(), 0, varying.ty.with_lanes(1));
        for leaf in leaves {
            let mut place = leaf.path.iter().fold(self.tree.global(leaf.global), |whole, &index| whole.part(index));
            // Of the words of a sample mask, there is only ever one.
            if varying.ty.is_scalar() && place.ty.is_aggregate() {
                place = place.part(0);
            }
            if leaf.component < lanes {
                return self.cannot_write(&format!("`{}`, which shares its place with another output,", varying.name));
            }
            (lanes..leaf.component).try_for_each(|_| self.zero(&lane).map(|zero| parts.push(zero)))?;
            let value = self.expression(&place)?;
            lanes = leaf.component + value.ty.lanes();
            parts.push(self.convert(&value, lane.scalar().expect("it is made of numbers"))?);
        }
        for missing in lanes..varying.ty.lanes() {
            parts.push(self.number(&lane, f64::from(missing == 3))?);
        }
        self.compose(&varying.ty, &parts)
    }
}
