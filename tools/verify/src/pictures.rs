//! What the two sides drew in one trial, and where they differ.

use serde::{Deserialize, Serialize};

use crate::compare::{Departure, Expectations};
use crate::run::{CLEAR, Channel, DEPTH, Item, Run, SIDE};

/// The pixels along each side that one of the target's is shown as.
const ZOOM: usize = 8;

/// The pixels of a target in RGBA, with the bottom row first.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Picture(Vec<[u8; 4]>);

impl Picture {
    /// For a target whose top row came first.
    pub(crate) fn upside_down(self) -> Self {
        Self(self.0.chunks(SIDE.into()).rev().flatten().copied().collect())
    }

    pub fn to_png(&self) -> Vec<u8> {
        let (side, mut bytes) = (u32::from(SIDE) * ZOOM as u32, Vec::new());
        let rows = self.0.chunks(SIDE.into()).rev().flat_map(|row| [row; ZOOM]);
        let pixels: Vec<u8> = rows.flatten().flat_map(|&pixel| [pixel; ZOOM]).flatten().collect();
        let mut encoder = png::Encoder::new(&mut bytes, side, side);
        encoder.set_color(png::ColorType::Rgba);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels));
        written.expect("the pixels fit the size, and memory takes any write");
        bytes
    }
}

/// Of the output and the trial at fault, or else of the first colour in the first trial.
pub fn of(expected: &Expectations<'_>, new: &Run, fault: Option<&Departure>) -> Option<[Picture; 3]> {
    let all = expected.0.iter().flat_map(|(&name, trials)| trials.iter().map(move |one| (name, one)));
    let (name, one) = all.filter(|(_, one)| one.channel.item == Item::Pixel).min_by_key(|(name, one)| {
        let is_at_fault = fault.is_some_and(|fault| fault.output == *name && fault.trial == one.trial);
        (!is_at_fault, *name == DEPTH || one.channel.before.is_none())
    })?;
    let (old, new) = (one.channel, new.trials.get(&one.trial)?.get(name)?);
    let (least, most) = extent(old);
    Some(shaded(old, new, |index| {
        let error = (old.get(index) - new.get(index)).abs();
        let is_over = error > one.tolerance(index)? || error.is_nan();
        Some(if is_over { [128 + ((error / (most - least)).min(1.0) * 127.0) as u8, 0, 0] } else { [0; 3] })
    }))
}

/// `share` gives the error of each value that counts, over what it is allowed. Up to 1 it is grey.
pub fn of_errors(old: &Channel, new: &Channel, share: impl Fn(usize) -> Option<f64>) -> [Picture; 3] {
    shaded(old, new, |index| {
        share(index).map(|share| if share > 1.0 { [255, 0, 0] } else { [(share * 192.0) as u8; 3] })
    })
}

/// Random inputs give colours of any size, so both sides are scaled alike to fit.
fn extent(channel: &Channel) -> (f64, f64) {
    let values =
        (0..channel.len()).map(|index| channel.get(index)).filter(|value| value.is_finite() && *value != CLEAR);
    values.fold((0.0, 1.0), |(least, most), value| (value.min(least), value.max(most)))
}

/// In the difference, a pixel has the reddest `shade` of its components, and is blue if none has one.
fn shaded(old: &Channel, new: &Channel, shade: impl Fn(usize) -> Option<[u8; 3]>) -> [Picture; 3] {
    let pixels = || (0..old.len() / old.width).map(|pixel| pixel * old.width..(pixel + 1) * old.width);
    let (least, most) = extent(old);
    let drawn = |channel: &Channel| {
        let pixel = |components: std::ops::Range<usize>| {
            let lane = |lane: usize| components.clone().nth(if old.width == 1 { 0 } else { lane });
            let byte = |index: usize| ((channel.get(index) - least) / (most - least) * 255.0).round() as u8;
            let [red, green, blue] = [0, 1, 2].map(|at| lane(at).map_or(0, byte));
            if channel.get(components.start) == CLEAR { [0; 4] } else { [red, green, blue, 255] }
        };
        Picture(pixels().map(pixel).collect())
    };
    let difference = |components: std::ops::Range<usize>| {
        let [red, green, blue] = components.filter_map(&shade).max().unwrap_or([0, 0, 96]);
        [red, green, blue, 255]
    };
    [drawn(old), drawn(new), Picture(pixels().map(difference).collect())]
}
