//! An input and an output that only their location matches get one name, where the target cannot say that location.

use super::edit::layout_value;
use super::{Adapted, names};
use crate::interface::{Storage, Variable};
use crate::target::language;

fn location(variable: &Variable, storage: Storage) -> Option<u32> {
    layout_value(&variable.qualifiers, "location").filter(|_| variable.storage == storage && variable.block().is_none())
}

pub(super) fn name_alike(stages: &mut [Adapted<'_>]) {
    for index in 1..stages.len() {
        let ([.., producer], [consumer, ..]) = stages.split_at_mut(index) else { continue };
        for input in 0..consumer.program.globals.len() {
            let (read, stage) = (&consumer.program.globals[input].variable, consumer.program.header.stage);
            let is_lost = !consumer.needs.target.has(language::layout("location", Storage::In, &read.ty, stage));
            let Some(place) = location(read, Storage::In).filter(|_| is_lost) else { continue };
            let mut outputs = producer.program.globals.iter().map(|global| &global.variable);
            let Some(output) = outputs.position(|written| location(written, Storage::Out) == Some(place)) else {
                continue;
            };
            // The output keeps its name if it can, since transform feedback finds it by that.
            let mut name = producer.program.globals[output].variable.name.clone();
            if name != read.name && names::unused_instance(consumer.program, &name) != name {
                name = format!("gla_{}{place}", <&str>::from(stage));
            }
            for (Adapted { program, needs, .. }, global) in [(&mut *producer, output), (&mut *consumer, input)] {
                let old = std::mem::replace(&mut program.globals[global].variable.name, name.clone());
                if old != name {
                    needs.record_rename(&old, &name);
                }
            }
        }
    }
}
