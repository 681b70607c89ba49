//! Runs LLVM's passes so that their time grows in step with the function, however large that is.
//!
//! | Pass | Would take time in the square of | So |
//! | --- | --- | --- |
//! | `instcombine` | the phis of a block, as it compares each with every other | It sees most of them as loads. |
//! | `instcombine` | the tests or extracts of one value, as it looks at all for each | Likewise for their operand. |
//! | any on loops | the loops, as each preheader that it adds moves the dominator tree below it down | We add those first. |
//! | `simplifycfg` | the edges into a block, as it hashes them all for each empty block that it skips | We skip those first. |
//! | `sccp` | a struct's size, as it tracks each member of each copy | It is left to the other folders. |
//!
//! The loads are values again as soon as `instcombine` has run, so no other pass sees them. A function of any usual size
//! is left as it is.

use lunargoo_gla::{Block, Cfg, Opcode, Pass, Value};

use super::{Session, mem2reg};

/// How many phis of a block, or looks at a value, `instcombine` is shown.
const MAX_SHOWN: usize = 256;
/// With fewer blocks, no value has many looks that `early-cse` cannot share, and there are few loops.
const MANY_BLOCKS: usize = 256;
const MANY_MEMBERS: usize = 128;
const MAX_TRACKED_MEMBERS: usize = 1 << 16;

pub(super) fn run_llvm(s: &Session, passes: &[Pass]) {
    let mut functions = s.shader.functions();
    let has_wide_struct = || s.shader.structs().iter().any(|fields| fields.members.len() > MANY_MEMBERS);
    let has_wide_struct = passes.contains(&Pass::Sccp) && has_wide_struct();
    let has_crowd = |block: Block| block.instructions().take_while(|i| i.is_phi()).nth(MAX_SHOWN).is_some();
    let is_oversized = |function: &mut Value| {
        has_wide_struct || function.blocks().enumerate().any(|(index, block)| index >= MANY_BLOCKS || has_crowd(block))
    };
    for function in functions.extract_if(.., is_oversized) {
        passes.iter().for_each(|&pass| run_alone(s, function, pass));
    }
    Pass::run_all(passes, &functions);
}

fn run_alone(s: &Session, function: Value, pass: Pass) {
    let mut has_slots = false;
    match pass {
        Pass::InstCombine => has_slots = hide_phis(s, function) | hide_busy_values(s, function),
        Pass::DeleteLoops | Pass::Unroll => add_preheaders(s, function),
        Pass::SimplifyCfg => skip_empty_blocks(s, function),
        Pass::Sccp if tracked_members(s, function) > MAX_TRACKED_MEMBERS => return,
        _ => {}
    }
    Pass::run_all(&[pass], &[function]);
    if has_slots {
        mem2reg::run(s, function);
    }
}

fn slot_for<'c>(s: &Session<'c>, value: Value<'c>) -> Value<'c> {
    let entry = value.block().function().entry().expect("it has a body");
    s.b.move_before(entry.start());
    s.b.alloca(value.ty())
}

fn hide_phis(s: &Session, function: Value) -> bool {
    let mut has_hidden = false;
    for block in function.blocks() {
        let (mut phis, start) = (block.phis(), block.start());
        // Counters and flags are those of which it has most to say.
        phis.sort_by_cached_key(|phi| phi.ty().int_bits().is_none());
        for phi in phis.into_iter().skip(MAX_SHOWN) {
            let (slot, name) = (slot_for(s, phi), phi.name());
            for (value, from) in phi.incoming() {
                s.b.move_before(from.terminator());
                s.b.store_volatile(slot, value);
            }
            s.b.move_before(start);
            phi.replace_uses_with(s.b.load_volatile(slot));
            phi.erase();
            slot.set_name(&name);
            has_hidden = true;
        }
    }
    has_hidden
}

fn hide_busy_values(s: &Session, function: Value) -> bool {
    let mut has_hidden = false;
    for value in function.instructions() {
        let is_look = |user: &Value| matches!(user.opcode(), Some(Opcode::ICmp | Opcode::ExtractElement));
        let looks: Vec<Value> = value.users().filter(is_look).skip(MAX_SHOWN).collect();
        if looks.is_empty() {
            continue;
        }
        let slot = slot_for(s, value);
        s.b.move_before(if value.is_phi() { value.block().start() } else { value.next().expect("it ends no block") });
        s.b.store_volatile(slot, value);
        for look in looks {
            s.b.move_before(look);
            let index = u32::from(look.operand(0) != value);
            if look.operand(index) == value {
                look.set_operand(index, s.b.load_volatile(slot));
            }
        }
        has_hidden = true;
    }
    has_hidden
}

/// On each edge that leads from a branch into a loop, if no other leads there.
fn add_preheaders(s: &Session, function: Value) {
    let cfg = Cfg::new(function);
    for (entry, header) in cfg.loops.iter().filter_map(|of| Some((cfg.entry_of(of)?, cfg.blocks[of.header]))) {
        let successors = entry.successors();
        if let Some(index) = successors.iter().position(|&to| to == header).filter(|_| successors.len() > 1) {
            let preheader = Block::append_to(function, "");
            preheader.move_after(entry);
            s.b.move_before(entry.terminator());
            s.b.move_to_end(preheader);
            s.b.jump(header);
            preheader.take_edges_of(entry);
            entry.set_successor(index, preheader);
        }
    }
}

/// Those that stand between a branch and a block with many ways in, as a `break` does. They are left unreachable.
fn skip_empty_blocks(s: &Session, function: Value) {
    let cfg = Cfg::new(function);
    for merge in cfg.nodes().filter(|&node| cfg.predecessors[node].len() > MAX_SHOWN && !cfg.is_header(node)) {
        for &node in &cfg.predecessors[merge] {
            let (&[from], &[_]) = (&cfg.predecessors[node][..], &cfg.successors[node][..]) else { continue };
            if cfg.successors[from].len() != 2 {
                continue;
            }
            let (from, empty, merge) = (cfg.blocks[from], cfg.blocks[node], cfg.blocks[merge]);
            let (jump, sides) = (empty.terminator(), from.successors());
            if jump.previous().is_none() && !sides.contains(&merge) {
                from.set_successor(usize::from(sides[1] == empty), merge);
                from.take_edges_of(empty);
                s.b.move_before(jump);
                s.b.unreachable();
                jump.erase();
            }
        }
    }
}

fn tracked_members(s: &Session, function: Value) -> usize {
    let mut counts = rustc_hash::FxHashMap::default();
    let members = |value: Value| match s.shader.glsl_type(value.ty()) {
        Some(lunargoo_lang::Type::Struct(fields)) => fields.members.len(),
        _ => 0,
    };
    function.instructions().into_iter().map(|i| *counts.entry(i.ty()).or_insert_with(|| members(i))).sum()
}
