//! Variables, the paths into them, and stores.

use lunargoo_gla::{Access, AccessKind, Memory, Value};
use lunargoo_lang::{BuiltIn, Keyword, Stage, Storage, Type};
use lunargoo_tree::{Kind, Local};

use super::{DagBuilder, Form, Id, Node, Region};

impl<'c> DagBuilder<'c> {
    pub(super) fn index(&mut self, value: Value) -> Id {
        self.get(value, &self.type_of(value))
    }

    fn invocation_id(&mut self) -> Id {
        let global = self.symbols.globals.iter().position(|global| global.variable.is(BuiltIn::InvocationId));
        let kind = Kind::Global(global.expect("the source indexed with it"));
        self.add(Form::Place(kind), Type::INT, self.shader.header.ceiling, Vec::new())
    }

    pub(super) fn place(&mut self, access: &Access<'c>) -> Id {
        let (variable, precision) = (&access.variable, access.variable.qualifiers.precision);
        let kind = match self.symbols.roots.get(&access.root.id()) {
            Some(&global) => Kind::Global(global),
            None => Kind::Local(*self.memory.entry(access.root).or_insert_with(|| {
                let name = Some(variable.name.clone()).filter(|name| !name.is_empty());
                let local = Local::new(name, variable.ty.clone(), precision);
                let is_precise = variable.qualifiers.has(Keyword::Precise);
                self.dag.locals.push(Local { is_memory: true, is_precise, ..local });
                self.dag.locals.len() - 1
            })),
        };
        let mut root = self.add(Form::Place(kind), variable.ty.clone(), precision, Vec::new());
        let mut path = &access.path[..];
        // An invocation writes only its own vertex, and must say so, even where LLVM knows its number.
        if self.shader.behaviour(access.call).writes
            && self.shader.header.stage == Stage::TessellationControl
            && variable.is_per_vertex(self.shader.header.stage)
            && !path.is_empty()
        {
            let index = self.invocation_id();
            root = self.add(Form::Place(Kind::Index), variable.ty.part(0), precision, vec![root, index]);
            path = &path[1..];
        }
        path.iter().fold(root, |whole, &index| match index.as_int() {
            Some(index) => self.part(whole, index as u32),
            None => {
                let (Node { ty, precision, .. }, index) = (self.dag.nodes[whole].clone(), self.index(index));
                self.add(Form::Place(Kind::Index), ty.part(0), precision, vec![whole, index])
            }
        })
    }

    pub(super) fn store(&mut self, mut place: Id, value: Value, mask: u32) -> Id {
        let Node { ty, precision, .. } = self.dag.nodes[place].clone();
        let value = if mask == 0 {
            self.get_at(value, &ty, precision)
        } else {
            let lanes: Vec<u32> = (0..ty.lanes()).filter(|lane| mask >> lane & 1 == 1).collect();
            let ty = ty.with_lanes(lanes.len() as u32);
            place = self.add(Form::Place(Kind::Swizzle(lanes.clone())), ty.clone(), precision, vec![place]);
            self.lanes(value, &lanes, &ty)
        };
        self.add(Form::Store, Type::Void, None, vec![place, value])
    }
}

pub(super) fn region_of(access: &Access) -> Region {
    match access.variable.storage {
        _ if access.memory == Memory::Volatile || access.kind == AccessKind::Other => Region::Everything,
        Storage::Buffer => Region::Buffers,
        _ => Region::Variable(access.root.id()),
    }
}
