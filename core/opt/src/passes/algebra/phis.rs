//! Moves an operation on a phi back into the ways that chose its value.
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

/// A phi with one use, and the branch at which its ways part.
pub struct Ways<'r, 's> {
    r: &'r Rewriter<'s>,
    phi: Value<'s>,
    fork: usize,
}

impl<'r, 's> Ways<'r, 's> {
    pub fn of(r: &'r Rewriter<'s>, phi: Value<'s>, user: Value) -> Option<Self> {
        let cfg = &r.cfg;
        let join = (phi.is_phi() && phi.has_one_use()).then(|| cfg.node(phi.block()))??;
        let fork = cfg.dominator[join];
        // An `if` with no `else` does that way's work before it.
        let is_own = |from: usize| cfg.successors[from].len() == 1 || (from == fork && phi.operand_count() == 2);
        // Nothing may come before a loop's test, or the loop is no longer a `for`.
        let is_plain = |node: usize| cfg.loop_of[node] == cfg.loop_of[join] && cfg.loop_headed_by(node).is_none();
        let are_own = cfg.predecessors[join].iter().all(|&from| is_own(from) && is_plain(from));
        (are_own && is_plain(join) && is_plain(fork) && r.is_in_same_loop(phi, user)).then_some(Self { r, phi, fork })
    }

    pub fn fork(&self) -> Block<'s> {
        self.r.cfg.blocks[self.fork]
    }

    /// `value` at the end of `block`, which is the fork or a way. What comes too late is copied, if `may_copy` it.
    /// That is also told whether something else keeps the original alive.
    pub fn early(
        &self,
        value: Value<'s>,
        block: Block,
        may_copy: impl Fn(Value<'s>, bool) -> bool,
    ) -> Option<Value<'s>> {
        let r = self.r;
        let is_early = |i: Value| r.cfg.node(i.block()).is_some_and(|node| r.cfg.dominates(node, self.fork));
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
            let copy = r.b.copy(old);
            copy.set_name(&old.name());
            (0..).zip(old.operands()).for_each(|(index, operand)| copy.set_operand(index, copy_of(&copies, operand)));
            copies.push(copy);
        }
        Some(copy_of(&copies, value))
    }

    /// A phi of what `build` makes of each way's value, in that way.
    pub fn map(&self, like: &Term, build: impl Fn(Value<'s>) -> Value<'s>) -> Value<'s> {
        let b = self.r.b;
        b.move_before(self.phi);
        let result = b.phi(like.value.ty());
        for (way, from) in self.phi.incoming() {
            b.move_before(from.terminator());
            result.add_incoming(build(way), from);
        }
        b.move_before(like.value);
        result
    }
}

/// Where one of two ways gives 0, a sum with it or a product is only needed in the other.
pub fn zero_on_one_way<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let shader = r.s.shader;
    let sides = if term.op == Op::Subtract { 1 } else { 2 };
    term.either_way().into_iter().take(sides).find_map(|(other, choice)| {
        let phi = shader.without_precision(choice.value);
        let is_next = phi.is_phi() && phi.operand_count() == 2 && phi.block() == term.value.block();
        if !is_next || !choice.value.has_one_use() || choice.ty != term.ty || other.ty != term.ty {
            return None;
        }
        let is_zero = |way: Value<'c>| r.number(&choice.with(way)) == Some(0.0);
        let (busy, block) = phi.incoming().find(|way| !is_zero(way.0)).filter(|_| phi.operands().any(is_zero))?;
        let ways = Ways::of(r, phi, term.value).filter(|ways| ways.fork() != block)?;
        let is_product = |x: &Typed<'c>| r.only(Op::Multiply, x).is_some();
        // The sum was free as part of a multiply-add, and must stay so.
        if term.op != Op::Multiply && is_product(other) && !is_product(&choice.with(busy)) {
            return None;
        }
        let early = match term.op {
            Op::Multiply => ways.early(other.value, block, |i, is_kept| !is_kept || cost::work(shader, i) == 0),
            // Copies before the fork take the place of their originals.
            _ => ways.early(other.value, ways.fork(), |_, _| true),
        }?;
        let precision = shader.header.ceiling.and(Some(r.precision()));
        let result = ways.map(term, |way| match term.op {
            _ if way == busy => {
                let [early, way] = [early, way].map(|x| other.with(r.b.at(x, &term.ty, precision)));
                r.apply(term.op, &[&early, &way]).value
            }
            Op::Multiply => way,
            _ => early,
        });
        r.b.name(result, &lunargoo_gla::source_name(term.value).unwrap_or_default());
        Some(r.pin(result, &term.ty))
    })
}
