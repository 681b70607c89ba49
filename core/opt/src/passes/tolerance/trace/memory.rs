//! Where numbers come from, and where colours go.

use lunargoo_gla::{Access, AccessKind, Value};
use lunargoo_lang::{BuiltIn, Keyword, Op, Precision, Storage, Type};

use super::{Lanes, Tracer, is_plain_float};
use crate::analysis::Term;
use crate::passes::tolerance::graph::{HIGH, Id, LOW, Site, Use};
use crate::passes::tolerance::inputs::Part;
use crate::passes::tolerance::interval::Interval;
use crate::passes::tolerance::step::Step;
use crate::passes::tolerance::verdict::Outcome;

impl<'c> Tracer<'c> {
    /// `None` for what is not followed.
    pub(super) fn access(&mut self, access: &Access<'c>) -> Option<Lanes> {
        let site = if access.precision().is_some_and(|precision| precision < Precision::High) { LOW } else { HIGH };
        match (access.kind, access.variable.storage) {
            (AccessKind::Load, Storage::In | Storage::Uniform) => {
                self.type_of(access.call)?;
                let mut path = Vec::new();
                for &index in &access.path {
                    let lanes = self.lanes(index);
                    path.push(lanes.first().and_then(|&id| self.known(id)).map(|index| index as u32));
                }
                let part = path.iter().fold(Part::whole(&access.variable), |whole, &index| whole.part(index));
                Some(self.read(access, &part, path, if is_plain_float(&part.ty) { site } else { HIGH }))
            }
            (AccessKind::Store { value, mask }, storage) => {
                let mut lanes = self.lanes(value);
                let mut places = 0..;
                lanes.retain(|_| places.next().is_some_and(|place: u32| mask == 0 || mask >> place & 1 == 1));
                let pin = self.pin_of(access, storage);
                for lane in lanes {
                    let node = if pin.is_none() { self.graph.convert(lane, site) } else { lane };
                    self.graph.uses.push(Use { node, site, pin });
                }
                Some(Vec::new())
            }
            _ => None,
        }
    }

    /// Why what is stored must not change. `None` for a colour.
    fn pin_of(&self, store: &Access, storage: Storage) -> Option<Outcome> {
        let is_exact = [Keyword::Precise, Keyword::Invariant].iter().any(|&word| store.variable.qualifiers.has(word));
        match storage {
            Storage::Out if store.variable.built_in().is_some_and(BuiltIn::is_position) => Some(Outcome::Fragile),
            Storage::Out if is_exact || self.shader.header.invariant_all => Some(Outcome::Precise),
            Storage::Out if !store.ty().is_float() => Some(Outcome::Fragile),
            Storage::Out if self.shader.accesses(store.root).iter().all(Access::is_store) => None,
            Storage::Buffer | Storage::Shared => Some(Outcome::Fragile),
            _ => Some(Outcome::NotFollowed),
        }
    }

    fn read(&mut self, load: &Access<'c>, part: &Part, path: Vec<Option<u32>>, site: Site) -> Lanes {
        if part.ty.part_count() > 0 {
            let read_part =
                |index: u32| self.read(load, &part.part(Some(index)), [&path[..], &[Some(index)]].concat(), site);
            return (0..part.ty.part_count()).flat_map(read_part).collect();
        }
        let key: Option<(Value, Vec<u32>)> = path.iter().copied().collect::<Option<_>>().map(|path| (load.root, path));
        if let Some(&known) = key.as_ref().and_then(|key| self.inputs.get(key)) {
            return vec![known];
        }
        // A lane that is not known may be the last.
        let range = part.range(self.ranges, path.last().copied().flatten().unwrap_or(3));
        let wants = if part.takes_range() && !range.is_bounded() { self.want(part.name()) } else { 0 };
        let is_varying = load.variable.storage == Storage::In;
        let id = self.graph.input(range, site, !is_varying, wants);
        self.graph.nodes[id].read_with = (is_varying && !load.variable.qualifiers.has(Keyword::Flat)).then_some(id);
        self.inputs.extend(key.map(|key| (key, id)));
        vec![id; part.ty.size() as usize]
    }

    /// Names past the 64th go unreported.
    fn want(&mut self, name: &str) -> u64 {
        let index = self.wanted.iter().position(|wanted| wanted == name).unwrap_or(self.wanted.len());
        if index == self.wanted.len() && index < 64 {
            self.wanted.push(name.to_owned());
        }
        1_u64.checked_shl(index as u32).unwrap_or(0)
    }

    /// A sampler's node has the range of its texels. Each look-up is taken to owe nothing to any other.
    pub(super) fn look_up(&mut self, term: &Term<'c>, x: &[Lanes]) -> Option<Lanes> {
        let gives_texels = matches!(term.ty, Type::Vector(..)) && is_plain_float(&term.ty);
        if !gives_texels
            || matches!(term.op, Op::TextureQueryLod | Op::Unknown)
            || self.shader.behaviour(term.value).writes
        {
            return None;
        }
        let sampler = self.graph.nodes[x[0][0]];
        let is_shadow = term.operands[0].ty.image().is_some_and(|image| image.is_shadow);
        let range = match sampler.step {
            _ if is_shadow => Interval::UNIT,
            Step::Input(range) => range,
            _ => return None,
        };
        self.graph.pin(&x[1..].concat(), HIGH, Outcome::Fragile);
        let (site, first) = (self.fixed_site(term.value), self.graph.nodes.len());
        let texel = |_| -> Id {
            let id = self.graph.input(range, site, false, sampler.wants);
            self.graph.nodes[id].read_with = Some(first);
            id
        };
        Some((0..term.ty.lanes()).map(texel).collect())
    }
}
