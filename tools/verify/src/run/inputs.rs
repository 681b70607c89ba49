//! Says what the inputs were where a difference shows.

use lunargoo_gl::Numeric;
use lunargoo_lang::{Scalar, Storage};

use super::{Item, Subject, numeric, passes, varyings};
use crate::interface::Role;
use crate::trial::{Stream, Trial};

/// More would bury the one that matters.
const MAX_SHOWN: usize = 12;

/// Those of the pixel or vertex `index`, where it has its own, and the uniforms that are no arrays.
pub fn inputs_at(original: Subject<'_>, trial: Trial, item: Item, index: usize) -> Option<String> {
    let shown = |name: &str, ty, element| shown_input(name, ty, trial.stream(name, ty, original.hints), element);
    let (program, mut all) = (original.program, Vec::new());
    let vertex = match item {
        Item::Pixel => passes::draws_tiles(program, trial).then(|| passes::tile_of(index)),
        Item::Vertex => program.is_plain().then(|| index % usize::from(super::neighbours::VERTICES)),
        _ => None,
    };
    if let Some(vertex) = vertex {
        let inputs = varyings::of(program.first(), Storage::In).ok()?.into_iter();
        all.extend(
            inputs.map(|input| shown(&input.shared_name(original.interface, Role::Input), input.numeric, vertex)),
        );
    }
    for (path, entry) in original.interface.entries(Role::Resource) {
        let is_free = entry.lengths.is_empty() && original.fixed.elements(path).is_none();
        all.extend(numeric(&entry.ty).filter(|_| is_free).map(|ty| shown(path, ty, 0)));
    }
    listed(all)
}

pub fn shown_input(name: &str, ty: Numeric, stream: Stream<'_>, element: usize) -> String {
    let number = |component| match (ty.scalar, stream.number(element, component)) {
        (Scalar::Float, number) => format!("{:?}", number as f32),
        (_, number) => number.to_string(),
    };
    let numbers = (0..ty.components()).map(number).collect::<Vec<_>>().join(", ");
    if ty.components() == 1 { format!("{name} = {numbers}") } else { format!("{name} = ({numbers})") }
}

pub fn listed(mut all: Vec<String>) -> Option<String> {
    if all.len() > MAX_SHOWN {
        all.splice(MAX_SHOWN.., ["...".to_owned()]);
    }
    (!all.is_empty()).then(|| all.join(", "))
}
