//! Any bytes must be refused, or else go all the way to GLSL or SPIR-V with no fault.

#![no_main]

use fastrand::Rng;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use lunargoo_driver::{Compiler, Emit, ErrorKind, Level, Options, Source};

const HEADER_WORDS: usize = 5;

fn translate(bytes: &[u8]) {
    let result = Source::whole_module("", bytes).and_then(|source| {
        let mut options = Options::default();
        // The generator's number, which means nothing to the reader, lets the fuzzer choose the options.
        options.level = if bytes[8] & 1 == 0 { Level::None } else { Level::Speed };
        options.emit = vec![if bytes[8] & 2 == 0 { Emit::Glsl } else { Emit::Spirv }];
        options.debug_lines = bytes[8] & 4 != 0;
        Compiler::new(options).compile(&[source])
    });
    if let Err(error) = result {
        assert_ne!(error.kind(), ErrorKind::Fault, "{error}");
    }
}

fuzz_target!(|bytes: &[u8]| translate(bytes));

/// The header, and then each instruction. `None` unless they fill the module exactly.
fn split(bytes: &[u8]) -> Option<Vec<Vec<u32>>> {
    let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let (header, mut rest) = words.split_at_checked(HEADER_WORDS)?;
    let mut parts = vec![header.to_vec()];
    while let Some(first) = rest.first() {
        let (instruction, after) = rest.split_at_checked((first >> 16).max(1) as usize)?;
        parts.push(instruction.to_vec());
        rest = after;
    }
    (parts.len() > 1).then_some(parts)
}

/// Changes that keep the instructions whole, and so get past the first checks.
fn change(parts: &mut Vec<Vec<u32>>, random: &mut Rng) {
    let (here, there) = (random.usize(1..parts.len()), random.usize(1..parts.len()));
    let (other, bound) = (parts[there].clone(), parts[0][3].max(1));
    let namesake =
        random.choice(parts[1..].iter().filter(|part| part[0] == parts[here][0]).collect::<Vec<_>>()).cloned();
    let own = &mut parts[here];
    let word = random.usize(..own.len()).max(1).min(own.len() - 1);
    match random.u8(..12) {
        0 | 1 => own[word] = namesake.map_or(0, |namesake| namesake[word.min(namesake.len() - 1)]),
        2 => own[word] = random.u32(..bound),
        3 => own[word] = own[word].wrapping_add_signed(random.i32(-4..=4)),
        4 => own[word] = [0, 1, 2, 3, 4, 8, 16, 64, 1 << 16, 1 << 31, u32::MAX][random.usize(..11)],
        5 => own[0] = other[0],
        6 => own[0] = own[0].wrapping_add_signed(random.i32(-8..=8)),
        7 => own.push(random.u32(..bound)),
        8 if own.len() > 1 => _ = own.pop(),
        9 => parts.swap(here, there),
        10 if parts.len() > 2 => _ = parts.remove(here),
        _ => parts[0][2] ^= 1 << random.u8(..3),
    }
}

fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = Rng::with_seed(seed.into());
    let Some(mut parts) = split(&bytes[..size]).filter(|_| random.u8(..8) > 0) else {
        return fuzzer_mutate(bytes, size, most);
    };
    change(&mut parts, &mut random);
    parts[1..].iter_mut().for_each(|part| part[0] = (part.len() as u32) << 16 | part[0] & 0xFFFF);
    let changed: Vec<u8> = parts.concat().into_iter().flat_map(u32::to_le_bytes).take(most).collect();
    bytes[..changed.len()].copy_from_slice(&changed);
    changed.len()
});
