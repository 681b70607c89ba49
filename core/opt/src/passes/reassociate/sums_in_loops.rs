//! Takes a factor that no trip changes out of the sum that a loop gathers.
//!
//! ```text
//! for (...) sum += tint * weight(i);          for (...) total += weight(i);
//!                                             sum += tint * total;
//! ```
//!
//! A vector that only ever gains scalars becomes a scalar in the same way.

use lunargoo_gla::{Block, Loop, Typed, Value};
use lunargoo_lang::{Op, Type};
use rustc_hash::FxHashMap;

use super::form::{Factor, Product};
use super::tree::{Freedom, Reader, Tree};
use crate::analysis::{can_always_run, trips};
use crate::passes::rewriter::Rewriter;
use crate::passes::{Optimisation, Session};

const MAX_MEMBERS: usize = 32;

pub(in crate::passes) fn run(s: &Session, function: Value) -> bool {
    let has_float_phi = function.blocks().flat_map(Block::phis).any(|phi| phi.ty().is_float());
    if !s.settings.allows_unsafe(Optimisation::LoopSums) || !has_float_phi {
        return false;
    }
    let r = Rewriter::new(s, function);
    // One sum for each nest at a time, since the sums of an inner loop may be part of it.
    let mut done: Vec<&Loop> = Vec::new();
    let mut loops: Vec<&Loop> = r.cfg.loops.iter().collect();
    loops.sort_by_key(|of| of.header);
    for of in loops {
        let is_in_done = done.iter().any(|outer| outer.contains(of.header));
        let sums = r.cfg.blocks[of.header].phis().into_iter().filter(|phi| phi.ty().is_float() && !is_in_done);
        if sums.filter_map(|phi| Sum::find(&r, of, phi)?.rewrite()).count() > 0 {
            done.push(of);
        }
    }
    r.finish()
}

/// The values that hold the running sum, and those that hold what is added to it.
struct Sum<'r> {
    r: &'r Rewriter<'r>,
    of: &'r Loop,
    entry: Block<'r>,
    header: Value<'r>,
    ty: Type,
    /// The phis and additions that it passes through, and the phis that choose a term.
    members: Vec<Value<'r>>,
    /// Each with the member that takes it.
    terms: Vec<(Value<'r>, Value<'r>, Tree<'r>)>,
}

impl<'r> Sum<'r> {
    fn find(r: &'r Rewriter<'r>, of: &'r Loop, header: Value<'r>) -> Option<Self> {
        let (entry, ty) = (r.cfg.entry_of(of)?, r.s.shader.glsl_type(header.ty())?);
        r.visit(header);
        if !r.may_reassociate(&Typed::new(header, ty.clone()), Optimisation::LoopSums) || !header.is_used() {
            return None;
        }
        let mut sum = Self { r, of, entry, header, ty, members: vec![header], terms: Vec::new() };
        let mut next = 0;
        while let Some(&member) = sum.members.get(next) {
            for user in member.users().filter(|&user| r.cfg.is_defined_in(user, of)) {
                let adds = r.term(user).is_some_and(|term| {
                    term.op == Op::Add || (term.op == Op::Subtract && term.operands[0].value == member)
                });
                if !(adds || user.is_phi()) || sum.members.len() > MAX_MEMBERS {
                    return None;
                }
                if !sum.members.contains(&user) {
                    sum.members.push(user);
                }
            }
            next += 1;
        }
        for member in sum.members.clone() {
            let others: Vec<Value> =
                member.operands().filter(|operand| !sum.members[..next].contains(operand)).collect();
            match others[..] {
                [_] if member == header => {}
                [] if member.is_phi() => {}
                [term] if !member.is_phi() => sum.add_term(member, term),
                _ => return None,
            }
        }
        Some(sum).filter(|sum| {
            !sum.terms.is_empty() && !sum.members.contains(&header.incoming_from(entry).unwrap_or(header))
        })
    }

    fn add_term(&mut self, taker: Value<'r>, term: Value<'r>) {
        let r = self.r;
        let is_own_choice = term.is_phi()
            && term.has_one_use()
            && r.cfg.is_defined_in(term, self.of)
            && r.cfg.node_of(term).is_some_and(|node| !r.cfg.is_header(node));
        if is_own_choice && self.members.len() < MAX_MEMBERS {
            self.members.push(term);
            term.operands().for_each(|chosen| self.add_term(term, chosen));
        } else if term != term.ty().zero() {
            let tree = Reader::new(r, taker, Freedom::Quotients).read(&Typed::new(term, self.ty.clone()));
            self.terms.push((taker, term, tree));
        }
    }

    /// Whether `value` can be computed before the loop.
    fn is_fixed(&self, value: Value, depth: u32) -> bool {
        !self.r.cfg.is_defined_in(value, self.of)
            || (depth < 8
                && can_always_run(self.r.s.shader, value)
                && value.operands().all(|operand| self.is_fixed(operand, depth + 1)))
    }

    fn lift(&self, value: Value) {
        if self.r.cfg.is_defined_in(value, self.of) {
            value.operands().for_each(|operand| self.lift(operand));
            self.r.b.take(value);
        }
    }

    /// A factor that is NaN or infinite must not reach a sum to which nothing was added.
    fn always_adds(&self) -> bool {
        let cfg = &self.r.cfg;
        let takes_term = |sum: Value| !sum.is_phi() && self.terms.iter().any(|(taker, ..)| *taker == sum);
        self.of.latches.iter().all(|&latch| self.header.incoming_from(cfg.blocks[latch]).is_some_and(takes_term))
            && cfg.exits(self.of).len() == 1
            && trips::bound(self.r.s.shader, cfg, self.of, 1024).is_some_and(|bound| bound.trips > 0)
    }

    /// Takes from `products` what they all have, and gives it.
    fn take_common(&self, products: &mut [Product<'r>]) -> Product<'r> {
        let mut common = Product::number(vec![1.0]);
        if products.iter().all(|product| product.constant == products[0].constant) {
            common.constant = products[0].constant.clone();
            products.iter_mut().for_each(|product| product.constant = vec![1.0]);
        }
        let first = products[0].clone();
        for (factor, is_below) in first.above.iter().map(|f| (f, false)).chain(first.below.iter().map(|f| (f, true))) {
            let Factor::Leaf(leaf) = factor else { continue };
            let side = |product: &Product| {
                if is_below { product.below.contains(factor) } else { product.above.contains(factor) }
            };
            let is_safe = || (!is_below && self.r.ranges().of(leaf.value).is_ordinary()) || self.always_adds();
            if products.iter().all(side) && self.is_fixed(leaf.value, 0) && is_safe() {
                for product in products.iter_mut() {
                    let list = if is_below { &mut product.below } else { &mut product.above };
                    list.remove(list.iter().position(|other| other == factor).expect("it was just found"));
                }
                if is_below { &mut common.below } else { &mut common.above }.push(factor.clone());
            }
        }
        common
    }

    fn rewrite(self) -> Option<()> {
        let r = self.r;
        let mut products: Vec<Product> = self.terms.iter().map(|(.., tree)| Product::of(tree)).collect();
        let common = self.take_common(&mut products);
        let rests: Vec<Tree> = products.iter().map(Product::tree).collect();
        let lanes = rests.iter().map(Tree::lanes).max()?;
        let level = r.cfg.depth(self.of.header);
        let added = |tree: &Tree, lanes: u32| {
            let is_fused = tree.can_fuse() && tree.lanes() == lanes;
            tree.cost() + if is_fused { 0 } else { u64::from(lanes) << (2 * level.min(8)) }
        };
        let scale = common.tree();
        let before: u64 = self.terms.iter().map(|(.., tree)| added(tree, self.ty.lanes())).sum();
        let afterwards = (scale.cost() + u64::from(self.ty.lanes())) << (2 * (level - 1).min(8));
        let after = rests.iter().map(|tree| added(tree, lanes)).sum::<u64>() + afterwards;
        let is_held = |tree: &Tree| !tree.any_constant(&|constant| !r.can_hold(&self.ty, constant));
        if after >= before || !is_held(&scale) || !rests.iter().all(is_held) {
            return None;
        }
        let results = self.uses_after_loop()?;

        r.b.move_before(self.entry.terminator());
        for factor in common.above.iter().chain(&common.below) {
            if let Factor::Leaf(leaf) = factor {
                self.lift(leaf.value);
            }
        }
        let new = self.rebuild(&rests, &self.ty.with_lanes(lanes));
        let start = Typed::new(self.header.incoming_from(self.entry)?, self.ty.clone());
        // A phi must have one value for all the edges from one block.
        let mut built: FxHashMap<(Value, Value), Value> = FxHashMap::default();
        for (user, index, place) in results {
            let result = built.entry((user.operand(index), place)).or_insert_with(|| {
                r.b.move_before(place);
                let ty = self.ty.with_lanes(lanes);
                let total = Typed::new(r.cast_down(new[&user.operand(index)], &ty), ty);
                r.apply(Op::Add, &[&start, &r.times(&total, &scale.build(r, &self.ty))]).value
            });
            user.set_operand(index, *result);
        }
        self.members.iter().for_each(|&member| r.replace(member, member.ty().poison()));
        Some(())
    }

    /// The user, its operand, and where that operand can be computed.
    fn uses_after_loop(&self) -> Option<Vec<(Value<'r>, u32, Value<'r>)>> {
        let mut uses = Vec::new();
        for user in self.members.iter().flat_map(|member| member.users()).filter(|user| !self.members.contains(user)) {
            for (index, _) in (0..).zip(user.operands()).filter(|(_, operand)| self.members.contains(operand)) {
                let place = user.place_of_operand(index);
                if self.r.cfg.is_defined_in(place, self.of) || !self.r.is_in_same_loop(place, self.entry.terminator()) {
                    return None;
                }
                if !uses.contains(&(user, index, place)) {
                    uses.push((user, index, place));
                }
            }
        }
        Some(uses)
    }

    /// The same members, which start from zero and add `rests`.
    fn rebuild(&self, rests: &[Tree<'r>], ty: &Type) -> FxHashMap<Value<'r>, Value<'r>> {
        let (r, zero) = (self.r, self.r.literal(ty, 0.0).value);
        let mut new: FxHashMap<Value, Value> = FxHashMap::default();
        let rest = |taker: Value, term: Value| {
            let at = self.terms.iter().position(|known| (known.0, known.1) == (taker, term));
            at.map_or(zero, |at| r.spread(&rests[at].build(r, ty), ty))
        };
        for &member in r.instructions.iter().filter(|i| self.members.contains(i)) {
            r.b.move_before(member);
            let operand = |value: Value| new.get(&value).copied().unwrap_or_else(|| rest(member, value));
            let built = match member.opcode() {
                Some(opcode) if !member.is_phi() => {
                    r.b.binary(opcode, operand(member.operand(0)), operand(member.operand(1)))
                }
                _ => r.b.phi(zero.ty()),
            };
            r.b.name_after(built, member);
            new.insert(member, built);
        }
        for phi in self.members.iter().copied().filter(|member| member.is_phi()) {
            r.b.fill_phi(new[&phi], phi, |value| new.get(&value).copied().unwrap_or_else(|| rest(phi, value)));
        }
        new
    }
}
