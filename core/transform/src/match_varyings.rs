//! An input and an output that only their location matches get one name, where the target cannot say that location.

use lunargoo_lang::{LayoutName, Storage, Target, Variable, language};

use super::{Lowering, names};
use crate::Transform;

fn location(variable: &Variable, storage: Storage) -> Option<u32> {
    variable
        .qualifiers
        .number(LayoutName::Location)
        .filter(|_| variable.storage == storage && variable.block().is_none())
}

pub const MATCH_VARYINGS: Transform = Transform::of_program("match-varyings", Target::is_named, name_alike);

fn name_alike(stages: &mut [Lowering<'_>]) {
    for index in 1..stages.len() {
        let ([.., producer], [consumer, ..]) = stages.split_at_mut(index) else { continue };
        for input in 0..consumer.tree.globals.len() {
            let (read, stage) = (&consumer.tree.globals[input].variable, consumer.tree.header.stage);
            let is_lost =
                !consumer.needs.target.has(language::layout(LayoutName::Location, Storage::In, &read.ty, stage));
            let Some(place) = location(read, Storage::In).filter(|_| is_lost) else { continue };
            let mut outputs = producer.tree.globals.iter().map(|global| &global.variable);
            let Some(output) = outputs.position(|written| location(written, Storage::Out) == Some(place)) else {
                continue;
            };
            // The output keeps its name if it can, since transform feedback finds it by that.
            let mut name = producer.tree.globals[output].variable.name.clone();
            if name != read.name && names::unused_instance(consumer.tree, &name) != name {
                name = format!("gla_{}{place}", <&str>::from(stage));
            }
            for (Lowering { tree, needs, .. }, global) in [(&mut *producer, output), (&mut *consumer, input)] {
                let old = std::mem::replace(&mut tree.globals[global].variable.name, name.clone());
                if old != name {
                    needs.record_rename(&old, &name);
                }
            }
        }
    }
}
