//! Moves an operation on a phi back into its predecessors.
//!
//! ```text
//! if (c) x = a * b; else x = 0.0;          y = base;
//! y = base + x;                            if (c) y += a * b;
//! ```

use lunargoo_gla::{Block, Typed, Value};
use lunargoo_lang::Op;

use super::Rewriter;
use crate::analysis::{Term, can_always_run, cost};

/// Keeps the search for what an operand is made of short.
const MAX_COPIED: usize = 24;

/// A phi with one use, and the branch at which its arms part.
pub struct Arms<'r, 's> {
    r: &'r Rewriter<'s>,
    phi: Value<'s>,
    fork: usize,
}

impl<'r, 's> Arms<'r, 's> {
    pub fn of(r: &'r Rewriter<'s>, phi: Value<'s>, user: Value) -> Option<Self> {
        let cfg = &r.cfg;
        let merge = (phi.is_phi() && phi.has_one_use()).then(|| cfg.node_of(phi))??;
        let fork = cfg.dominator[merge];
        // An `if` with no `else` does that arm's work before it.
        let is_own = |from: usize| cfg.successors[from].len() == 1 || (from == fork && phi.operand_count() == 2);
        // Nothing may come before a loop's test, or the loop is no longer a `for`.
        let is_plain = |node: usize| cfg.loop_of[node] == cfg.loop_of[merge] && !cfg.is_header(node);
        let are_own = cfg.predecessors[merge].iter().all(|&from| is_own(from) && is_plain(from));
        (are_own && is_plain(merge) && is_plain(fork) && r.is_in_same_loop(phi, user)).then_some(Self { r, phi, fork })
    }

    pub fn fork(&self) -> Block<'s> {
        self.r.cfg.blocks[self.fork]
    }

    /// `value` at the end of `block`, which is the fork or a predecessor. What comes too late is copied, if
    /// `may_copy` it. That is also told whether something else keeps the original alive.
    pub fn early(
        &self,
        value: Value<'s>,
        block: Block,
        may_copy: impl Fn(Value<'s>, bool) -> bool,
    ) -> Option<Value<'s>> {
        let r = self.r;
        let is_early = |i: Value| r.cfg.node_of(i).is_some_and(|node| r.cfg.dominates(node, self.fork));
        let (mut late, mut pending) = (Vec::new(), vec![(value, false, false)]);
        while let Some((value, is_user_kept, has_operands)) = pending.pop() {
            if !value.is_instruction() || is_early(value) || late.contains(&value) {
                continue;
            }
            let is_kept = is_user_kept || !value.has_one_use();
            if !can_always_run(r.s.shader, value)
                || !may_copy(value, is_kept)
                || late.len() + pending.len() >= MAX_COPIED
            {
                return None;
            } else if has_operands {
                late.push(value);
            } else {
                pending.push((value, is_user_kept, true));
                pending.extend(value.operands().map(|operand| (operand, is_kept, false)));
            }
        }
        r.b.move_before(block.terminator());
        let mut copies: Vec<Value> = Vec::new();
        let copy_of =
            |copies: &[Value<'s>], old: Value<'s>| late.iter().position(|&i| i == old).map_or(old, |at| copies[at]);
        for &old in &late {
            let copy = r.b.copy_with(old, old.operands().map(|operand| copy_of(&copies, operand)));
            copy.set_name(&old.name());
            copies.push(copy);
        }
        Some(copy_of(&copies, value))
    }

    /// A phi of what `build` makes of each incoming value, in its predecessor.
    pub fn map(&self, like: &Term, build: impl Fn(Value<'s>) -> Value<'s>) -> Value<'s> {
        let b = self.r.b;
        b.move_before(self.phi);
        let result = b.phi(like.value.ty());
        for (incoming, from) in self.phi.incoming() {
            b.move_before(from.terminator());
            result.add_incoming(build(incoming), from);
        }
        b.move_before(like.value);
        result
    }
}

/// Where one of two arms gives 0, a sum with it or a product is only needed in the other.
pub fn zero_in_one_arm<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let shader = r.s.shader;
    let sides = if term.op == Op::Subtract { 1 } else { 2 };
    term.both_orders().into_iter().take(sides).find_map(|(other, choice)| {
        let phi = shader.without_precision(choice.value);
        let is_next = phi.is_phi() && phi.operand_count() == 2 && phi.block() == term.value.block();
        if !is_next || !choice.value.has_one_use() || choice.ty != term.ty || other.ty != term.ty {
            return None;
        }
        let is_zero = |incoming: Value<'c>| r.number(&choice.with(incoming)) == Some(0.0);
        let (busy, block) =
            phi.incoming().find(|incoming| !is_zero(incoming.0)).filter(|_| phi.operands().any(is_zero))?;
        // One number for all lanes is one choice, which would become one for each lane.
        if term.ty.lanes() > 1 && r.repeated_lane(&choice.with(shader.without_precision(busy))).is_some() {
            return None;
        }
        let arms = Arms::of(r, phi, term.value).filter(|arms| arms.fork() != block)?;
        let is_product = |x: &Typed<'c>| r.only(Op::Multiply, x).is_some();
        // The sum was free as part of a multiply-add, and must stay so.
        if term.op != Op::Multiply && is_product(other) && !is_product(&choice.with(busy)) {
            return None;
        }
        let early = match term.op {
            Op::Multiply => arms.early(other.value, block, |i, is_kept| !is_kept || cost::work(shader, i) == 0),
            // Copies before the fork take the place of their originals.
            _ => arms.early(other.value, arms.fork(), |_, _| true),
        }?;
        let precision = shader.header.ceiling.and(Some(r.precision()));
        let result = arms.map(term, |incoming| match term.op {
            _ if incoming == busy => {
                let [early, incoming] = [early, incoming].map(|x| other.with(r.b.at(x, &term.ty, precision)));
                r.apply(term.op, &[&early, &incoming]).value
            }
            Op::Multiply => incoming,
            _ => early,
        });
        r.b.name_after(result, term.value);
        Some(r.cast_down(result, &term.ty))
    })
}
