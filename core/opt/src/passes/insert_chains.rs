//! Cuts long chains of writes to the lanes of one vector.
//!
//! LLVM and our own passes find a lane by following such a chain back. For a lane that is seldom written, as `w` is
//! in `v.x += v.w; v.y += v.w; ...`, that would take time in the square of the chain's length.

use lunargoo_gla::{Opcode, Value, trace_lane};
use rustc_hash::FxHashMap;

use super::Session;

const MAX_LINKS: u32 = 64;

pub(super) fn cut(s: &Session, function: Value) -> bool {
    let mut lengths: FxHashMap<Value, u32> = FxHashMap::default();
    let mut links = function.instructions();
    links.retain(|i| matches!(i.opcode(), Some(Opcode::InsertElement | Opcode::ShuffleVector)));
    s.rewrite(links, |link| {
        let length = 1 + link.operands().filter_map(|operand| lengths.get(&operand).copied()).max().unwrap_or(0);
        if length < MAX_LINKS {
            lengths.insert(link, length);
            return None;
        }
        let sources = (0..link.ty().lanes()).filter_map(|lane| Some((lane, trace_lane(link, lane)?)));
        Some(sources.fold(link.ty().poison(), |whole, (lane, (source, from))| {
            s.b.insert(whole, lane, s.b.extract(source, from))
        }))
    })
}
