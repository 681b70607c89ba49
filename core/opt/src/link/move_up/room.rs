//! How many more varyings every device of the target has room for.

use lunargoo_lang::{BuiltIn, LayoutName, Storage, Variable, layout};

use super::Pair;

/// A place for each further vector: its location, where the program states all of those.
pub fn free_places(Pair { vertex, fragment, target, .. }: &Pair) -> Vec<Option<u32>> {
    let limit: u32 = if target.version.number < 130 { 8 } else { 15 };
    let outputs = vertex.globals_of(Storage::Out);
    let (built_in, own): (Vec<_>, Vec<_>) = outputs.partition(|(_, variable)| variable.is_built_in());
    // WebGL counts `gl_FragCoord` and its kin too.
    let read = fragment.globals_of(Storage::In).filter(|(_, variable)| variable.is_built_in());
    let takes_room = |variable: &Variable| !variable.is(BuiltIn::Position) && !variable.is(BuiltIn::PointSize);
    let passed = built_in.into_iter().chain(read).filter(|(root, variable)| root.is_used() && takes_room(variable));
    let taken = passed.chain(own.clone()).map(|(_, variable)| layout::locations(&variable.ty));
    let free = limit.saturating_sub(taken.fold(0, u32::saturating_add)) as usize;

    let span = |variable: &Variable| {
        let first = variable.qualifiers.number(LayoutName::Location)?;
        Some(first..first.saturating_add(layout::locations(&variable.ty)))
    };
    let members = own.iter().filter_map(|(_, variable)| variable.block()).flat_map(|block| &block.members);
    if members.into_iter().any(|member| member.qualifiers.states(LayoutName::Location)) {
        return Vec::new();
    }
    match own.iter().map(|(_, variable)| span(variable)).collect::<Option<Vec<_>>>() {
        Some(spans) => {
            (0..limit).filter(|at| !spans.iter().any(|span| span.contains(at))).take(free).map(Some).collect()
        }
        None => vec![None; free],
    }
}
