//! Moves the test of each conditional `discard` as early as it may go, with what it is computed from.
//!
//! ```text
//! a = texture(s, p);               a = texture(s, p);
//! for (...) { lighting }     =>    if (a.w < 0.5) discard;
//! if (a.w < 0.5) discard;          for (...) { lighting }
//! ```
//!
//! Guarantees: it passes no convergent call, no write that another invocation could see, and no other exit.

use lunargoo_gla::{Block, Cfg, Memory, Opcode, Shader, Value};
use lunargoo_lang::Op;
use rustc_hash::FxHashSet;

use crate::passes::Session;

pub(super) fn hoist(s: &Session, function: Value) -> bool {
    if !function.blocks().any(|block| only_kills(s.shader, block).is_some()) {
        return false;
    }
    make_room_before_loops(s, function);
    for test in Cfg::new(function).instructions().into_iter().filter(|&end| is_test(end)) {
        let sides = test.block().successors();
        if let Some((side, kill)) = (0..2).find_map(|side| Some((side, only_kills(s.shader, sides[side])?))) {
            move_up(s, test, side, kill);
        }
    }
    function.remove_unreachable_blocks();
    true
}

fn is_test(end: Value) -> bool {
    end.is(Opcode::Br) && matches!(end.block().successors()[..], [first, second] if first != second)
}

/// A loop that one side of a branch leads straight into has no block before it that a test could go to.
fn make_room_before_loops(s: &Session, function: Value) {
    let (b, cfg) = (&s.b, Cfg::new(function));
    for of in &cfg.loops {
        let Some(entry) = cfg.entry_of(of).filter(|entry| is_test(entry.terminator())) else { continue };
        let (header, room, test) = (cfg.blocks[of.header], Block::append_to(function, "before"), entry.terminator());
        let sides: Vec<Block> = entry.successors().into_iter().map(|to| if to == header { room } else { to }).collect();
        b.move_before(test);
        b.branch(test.operand(0), sides[0], sides[1]);
        test.erase();
        b.move_to_end(room);
        b.jump(header);
        room.take_edges_of(entry);
    }
}

/// The `discard` of a block that does nothing else that matters.
fn only_kills<'c>(shader: &Shader, block: Block<'c>) -> Option<Value<'c>> {
    let first = block.instructions().find(|&i| i.is_phi() || !may_be_skipped(shader, i))?;
    matches!(shader.op(first), Some(Op::Discard | Op::Terminate)).then_some(first)
}

/// Whether nobody can tell if an invocation that is about to be discarded has run it.
fn may_be_skipped(shader: &Shader, instruction: Value) -> bool {
    let behaviour = shader.behaviour(instruction);
    let is_private = shader.access(instruction).is_some_and(|access| access.memory == Memory::Private);
    !behaviour.is_convergent && (!behaviour.writes || is_private) && !instruction.is(Opcode::Return)
}

fn may_move(shader: &Shader, instruction: Value) -> bool {
    shader.behaviour(instruction) == Default::default() && !shader.is_marker(instruction) && !instruction.is_phi()
}

/// Walks back from a test, through the blocks that every path to it runs as often as it does.
struct Walk<'a> {
    shader: &'a Shader,
    cfg: Cfg<'a>,
    /// What the test needs, and what of that it has passed, last first.
    needed: FxHashSet<Value<'a>>,
    carried: Vec<Value<'a>>,
    /// The earliest instruction that it may stand before, with how many of `carried` go along.
    best: Option<(Value<'a>, usize)>,
}

impl<'c> Walk<'c> {
    /// False if something in the block stopped it.
    fn through(&mut self, block: Block<'c>, test: Value) -> bool {
        let instructions: Vec<Value> = block.instructions().filter(|&i| i != test).collect();
        for &i in instructions.iter().rev() {
            if self.needed.contains(&i) && may_move(self.shader, i) {
                self.needed.extend(i.operands());
                self.carried.push(i);
            } else if self.needed.contains(&i) || !may_be_skipped(self.shader, i) || self.stays_first(i) {
                return false;
            } else if !i.is_phi() && !self.shader.is_call_of(i, Op::Merge) {
                self.best = Some((i, self.carried.len()));
            }
        }
        true
    }

    /// What opens a function, a loop or its body.
    fn stays_first(&self, instruction: Value) -> bool {
        instruction.is(Opcode::Alloca) || matches!(self.shader.op(instruction), Some(Op::Loop | Op::Body))
    }

    /// The nearest dominator in the same loop, if all paths from there lead here, and may be skipped.
    fn block_before(&self, node: usize) -> Option<usize> {
        let cfg = &self.cfg;
        if node == 0 || cfg.is_header(node) {
            return None;
        }
        let mut dominators = std::iter::successors(Some(cfg.dominator[node]), |&n| (n != 0).then(|| cfg.dominator[n]));
        let start = dominators.find(|&n| cfg.loop_of[n] == cfg.loop_of[node])?;
        let (mut pending, mut seen) = (cfg.successors[start].clone(), FxHashSet::from_iter([node]));
        while let Some(between) = pending.pop() {
            if !seen.insert(between) {
                continue;
            }
            let is_passable = |i: Value| may_be_skipped(self.shader, i) && !self.needed.contains(&i);
            let stays = between > start && cfg.dominates(start, between) && !cfg.successors[between].is_empty();
            if !stays || !cfg.blocks[between].instructions().all(is_passable) {
                return None;
            }
            pending.extend(&cfg.successors[between]);
        }
        Some(start)
    }
}

/// `side` is the successor of `test` that leads to `kill`.
fn move_up(s: &Session, test: Value, side: usize, kill: Value) {
    let (b, condition, function) = (&s.b, test.operand(0), test.block().function());
    let needed = FxHashSet::from_iter([condition]);
    let mut walk = Walk { shader: s.shader, cfg: Cfg::new(function), needed, carried: Vec::new(), best: None };
    let mut node = walk.cfg.node_of(test);
    while let Some(here) = node.filter(|&here| walk.through(walk.cfg.blocks[here], test)) {
        node = walk.block_before(here);
    }
    let Some((place, count)) = walk.best else { return };

    b.move_before(place);
    walk.carried[..count].iter().rev().for_each(|&i| b.take(i));

    let (before, onward) = (place.block(), test.block().successors()[1 - side]);
    let (killing, after) = (Block::append_to(function, "discard"), place.split_block("kept"));
    before.terminator().erase();
    b.move_to_end(before);
    let (if_true, if_false) = if side == 0 { (killing, after) } else { (after, killing) };
    b.branch(condition, if_true, if_false);
    b.move_to_end(killing);
    b.copy(kill);
    b.unreachable();
    b.move_before(test);
    b.jump(onward);
    test.erase();
}
