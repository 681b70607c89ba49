//! Nests blocks into `if`, loops and `switch`.
//!
//! A jump is nothing at all if its target comes next, or else a `break`, a `continue`, or a copy of
//! a short `return` or end of a trip. Any other jump sets a flag, leaves the loops and switches that it is in, and
//! skips what stands between. Nothing convergent is copied, and no one-trip loop stands in for a jump.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use lunargoo_gla::Graph;
use lunargoo_lang::{BranchHint, Capabilities, Form, Op};
use lunargoo_tree::{Case, Expr, Kind, Local, Loop, Stmt, ends_in_jump};
use rustc_hash::FxHashMap;

use super::blocks::{Block, Choice};
use super::regions::{self, Regions};
use super::{idioms, loop_exits};

/// A copied jump may bring this many operators and operands with it.
const MAX_COPIED: usize = 12;
/// Each early exit nests the rest in one more `if`. Past this many it is a `return`, a `continue` or a `break`, since
/// drivers limit nesting.
const MAX_NESTED_EXITS: usize = 24;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    Block(usize),
    /// The next trip of the loop with this header.
    NextTrip(usize),
    /// The end of the function.
    #[default]
    End,
}

/// Where each exit from a statement leads.
#[derive(Clone, Copy, Default)]
struct Frame {
    next: Label,
    on_break: Option<Label>,
    on_continue: Option<Label>,
    /// How many loops and switches are around it.
    depth: usize,
    /// Whether the innermost of those is a switch.
    is_in_switch: bool,
    /// Whether any of them is.
    is_under_switch: bool,
    /// How many `if`s lead to it.
    branches: usize,
    /// How many of those are outside the innermost loop or switch.
    outer_branches: usize,
}

/// Statements, and the flagged jumps that are still on their way when control leaves them.
#[derive(Default)]
struct Code {
    /// What follows an `if` is nested first, so a long list grows at its front.
    statements: VecDeque<Stmt>,
    falling: BTreeSet<Label>,
    breaking: BTreeSet<Label>,
}

impl Code {
    fn of(statements: Vec<Stmt>) -> Self {
        Self { statements: statements.into(), ..Self::default() }
    }

    fn conditional(condition: Expr, [then, otherwise]: [Self; 2], hint: Option<BranchHint>) -> Self {
        let is_turned = otherwise.statements.len() < then.statements.len();
        let (mut code, [short, long]) =
            (Self::default(), if is_turned { [otherwise, then] } else { [then, otherwise] });
        let short = code.absorb(short);
        // All the rest of a function may follow an early exit, so that is not moved.
        if ends_in_jump(&short) {
            let condition = if is_turned { condition.negated() } else { condition };
            code.statements.push_back(Stmt::If(condition, short, Vec::new(), hint));
            code.append(long);
        } else {
            let long = code.absorb(long);
            let [then, otherwise] = if is_turned { [long, short] } else { [short, long] };
            code.statements = idioms::conditional(condition, then, otherwise, hint).into();
        }
        code
    }

    /// Takes over the other's jumps, and gives back its statements.
    fn absorb(&mut self, other: Self) -> Vec<Stmt> {
        self.falling.extend(other.falling);
        self.breaking.extend(other.breaking);
        other.statements.into()
    }

    fn append(&mut self, mut other: Self) {
        if other.statements.len() > self.statements.len() {
            self.statements.drain(..).rev().for_each(|statement| other.statements.push_front(statement));
            std::mem::swap(&mut self.statements, &mut other.statements);
        }
        let statements = self.absorb(other);
        self.statements.extend(statements);
    }
}

/// Also returns the blocks whose `switch` came out in a form that the target avoids.
pub(super) fn nest(blocks: Vec<Block>, target: &Capabilities, locals: &mut Vec<Local>) -> (Vec<Stmt>, Vec<usize>) {
    let (graph, order) = Graph::new(&blocks.iter().map(|block| block.successors.clone()).collect::<Vec<_>>());
    let mut renumbered = vec![0; blocks.len()];
    order.iter().enumerate().for_each(|(new, &old)| renumbered[old] = new);
    let mut unordered: Vec<Option<Block>> = blocks.into_iter().map(Some).collect();
    let mut blocks: Vec<Block> = order.iter().filter_map(|&old| unordered[old].take()).collect();
    blocks.iter_mut().for_each(|block| block.merges = block.merges.map(|old| renumbered[old]));

    let mut regions = regions::find(&graph, &blocks, target);
    let mut steps = BTreeMap::new();
    for of in &graph.loops {
        // A merge block that only steps counters is what `continue` leads to in a `for` loop.
        let &[latch] = &of.latches[..] else { continue };
        let Block { statements, choice, .. } = &blocks[latch];
        let most = if target.general_loops { 4 } else { 1 };
        let only_steps = matches!(choice, Choice::None)
            && statements.len() <= most
            && statements.iter().all(|s| idioms::is_step(s, statements.len() > 1));
        if only_steps && latch != of.header && !regions.is_inline[latch] {
            steps.insert(latch, of.header);
        }
    }
    for list in regions.merge_blocks.iter_mut().chain(&mut regions.after_loop) {
        list.retain(|node| !steps.contains_key(node));
    }
    let (flags, depths, reached, misfits) = Default::default();
    let mut nester = Nester { graph: &graph, blocks, regions, target, steps, locals, flags, depths, reached, misfits };

    let body = nester.block(0, Frame::default()).statements.into();
    (body, nester.misfits.into_iter().map(|node| order[node]).collect())
}

struct Nester<'a> {
    graph: &'a Graph,
    blocks: Vec<Block>,
    regions: Regions,
    target: &'a Capabilities,
    /// The latches that are printed as the step of a loop, with its header.
    steps: BTreeMap<usize, usize>,
    locals: &'a mut Vec<Local>,
    flags: BTreeMap<Label, Expr>,
    /// The depth of the frame in which each label stands.
    depths: BTreeMap<Label, usize>,
    reached: BTreeSet<Label>,
    misfits: Vec<usize>,
}

impl Nester<'_> {
    /// A block, and all that it dominates.
    fn block(&mut self, node: usize, frame: Frame) -> Code {
        if !self.graph.is_header(node) {
            return self.block_itself(node, frame);
        }
        let after = std::mem::take(&mut self.regions.after_loop[node]);
        self.sequence(&after, frame, |this, frame| this.whole_loop(node, frame))
    }

    fn block_itself(&mut self, node: usize, frame: Frame) -> Code {
        let mut merge_blocks = std::mem::take(&mut self.regions.merge_blocks[node]);
        let mut code = Code::of(std::mem::take(&mut self.blocks[node].statements));
        let successors = &self.graph.successors[node];
        let rest = match std::mem::take(&mut self.blocks[node].choice) {
            Choice::None if successors.is_empty() => return code,
            Choice::None => self.sequence(&merge_blocks, frame, |this, frame| this.edge(node, successors[0], frame)),
            Choice::Branch(condition) => self.sequence(&merge_blocks, frame, |this, frame| {
                let inside = Frame { branches: frame.branches + 1, ..frame };
                let sides = [0, 1].map(|side| this.edge(node, successors[side], inside));
                Code::conditional(condition, sides, this.blocks[node].branch_hint)
            }),
            Choice::Switch(selector, values) => {
                let places: FxHashMap<usize, usize> = successors.iter().copied().zip(0..).collect();
                let order = self.order_of_cases(node, &places, &mut merge_blocks);
                let case = |&to: &usize| {
                    let index = places[&to];
                    let values = if index == 0 { Vec::new() } else { values[index].clone() };
                    Case { values, is_default: index == 0, body: Vec::new() }
                };
                let cases = order.iter().map(|(to, _)| case(to)).zip(order.iter().copied()).collect();
                self.sequence(&merge_blocks, frame, |this, frame| this.switch(node, selector, cases, frame))
            }
        };
        code.append(rest);
        code
    }

    /// `first`, and then blocks that are reached by jumping forwards.
    fn sequence(&mut self, followers: &[usize], frame: Frame, first: impl FnOnce(&mut Self, Frame) -> Code) -> Code {
        let labels: Vec<Label> = followers.iter().map(|&node| Label::Block(node)).collect();
        self.depths.extend(labels.iter().map(|&label| (label, frame.depth)));
        let before = |index: usize| Frame { next: labels.get(index).copied().unwrap_or(frame.next), ..frame };
        let mut code = first(self, before(0));
        for (index, &node) in followers.iter().enumerate() {
            code.falling.remove(&labels[index]);
            if !self.reached.contains(&labels[index]) {
                continue;
            }
            let skips = code.falling.iter().map(|label| self.flags[label].clone());
            let skips = skips.reduce(|a, b| Expr::logical(Op::Or, vec![a, b]));
            let mut follower = self.block(node, before(index + 1));
            if let Some(skips) = skips {
                follower.statements =
                    idioms::conditional(skips.negated(), follower.statements.into(), Vec::new(), None).into();
            }
            code.append(follower);
        }
        self.clear_flags(&labels, &mut code.statements);
        code
    }

    fn clear_flags(&self, labels: &[Label], statements: &mut VecDeque<Stmt>) {
        let flags = labels.iter().rev().filter_map(|label| self.flags.get(label));
        flags.for_each(|flag| statements.push_front(idioms::set(flag, false)));
    }

    fn whole_loop(&mut self, header: usize, frame: Frame) -> Code {
        let (again, depth) = (Label::NextTrip(header), frame.depth + 1);
        self.depths.insert(again, depth);
        let step = self.take_step(header).into_iter().collect();
        let (on_break, on_continue) = (Some(frame.next), Some(again));
        let inside = Frame {
            next: again,
            on_break,
            on_continue,
            depth,
            is_in_switch: false,
            outer_branches: frame.branches,
            ..frame
        };
        let body = self.block_itself(header, inside);
        let mut statements: Vec<Stmt> = body.statements.into();
        let needs_for = !self.target.general_loops && self.blocks[header].is_counted_loop;
        let (before, after) =
            needs_for.then(|| loop_exits::move_out(&mut statements, self.locals)).flatten().unwrap_or_default();
        // The loop's test stays first, where `for` can take it.
        let start = usize::from(idioms::leaves_if(statements.first()).is_some());
        statements.splice(start..start, self.flags.get(&again).map(|flag| idioms::set(flag, false)));
        let latch = self.graph.loop_headed_by(header).map(|of| of.latches[0]);
        let latch = latch.filter(|latch| self.steps.get(latch) == Some(&header));
        let step = latch.map_or(step, |latch| std::mem::take(&mut self.blocks[latch].statements));
        let whole = Stmt::Loop(Loop {
            step,
            body: statements,
            position: self.blocks[header].position,
            hint: self.blocks[header].hint,
            ..Loop::default()
        });
        self.resume(before.into_iter().chain([whole]).chain(after).collect(), body.breaking, frame)
    }

    /// The step that ends a counted loop's only latch, however deep that will be nested.
    fn take_step(&mut self, header: usize) -> Option<Stmt> {
        let &[latch] = &self.graph.loop_headed_by(header)?.latches[..] else { return None };
        let is_wanted = self.blocks[header].is_counted_loop && !self.steps.contains_key(&latch);
        let Block { statements, choice: Choice::None, .. } = &mut self.blocks[latch] else { return None };
        statements.pop_if(|last| is_wanted && idioms::is_step(last, true))
    }

    /// The successors of a switch, each with whether it is a merge block that the one before falls into.
    /// Those are taken out of `merge_blocks`. The last merge block is where the switch ends. `places` has the index
    /// of each successor.
    fn order_of_cases(
        &self,
        node: usize,
        places: &FxHashMap<usize, usize>,
        merge_blocks: &mut Vec<usize>,
    ) -> Vec<(usize, bool)> {
        let (graph, successors) = (self.graph, &self.graph.successors[node]);
        let own = successors.iter().copied().filter(|to| merge_blocks.binary_search(to).is_err());
        let mut chains: Vec<Vec<usize>> = own.map(|to| vec![to]).collect();
        // The chains that can go on, by their last cases.
        let mut open: FxHashMap<usize, usize> = chains.iter().map(|chain| chain[0]).zip(0..).collect();
        open.retain(|&case, _| case > node && self.regions.is_inline[case]);
        let last = merge_blocks.last().copied();
        merge_blocks.retain(|&merge| {
            let mut others = graph.predecessors[merge].iter().copied().filter(|&from| from != node && from < merge);
            let above = |&from: &usize| (from > node).then_some(graph.dominator[from]);
            let is_case = Some(merge) != last && places.contains_key(&merge);
            let mut dominators = std::iter::successors(others.next().filter(|_| is_case), above);
            let case = dominators.find(|&from| graph.dominator[from] == node);
            let case = case.filter(|&case| others.all(|from| graph.dominates(case, from)));
            let Some(chain) = case.and_then(|case| open.remove(&case)) else { return true };
            chains[chain].push(merge);
            open.insert(merge, chain);
            false
        });
        chains.extend(successors.iter().filter(|to| merge_blocks.binary_search(to).is_ok()).map(|&to| vec![to]));
        chains.sort_by_cached_key(|chain| (chain.contains(&successors[0]), places[&chain[0]]));
        chains.into_iter().flat_map(|chain| chain.into_iter().enumerate().map(|(index, to)| (to, index > 0))).collect()
    }

    fn switch(&mut self, node: usize, selector: Expr, mut cases: Vec<(Case, (usize, bool))>, frame: Frame) -> Code {
        let is_misfit = (frame.is_under_switch && self.target.avoids(Form::NestedSwitch))
            || (cases.iter().any(|(_, (_, is_fallen_into))| *is_fallen_into) && self.target.avoids(Form::FallThrough));
        self.misfits.extend(is_misfit.then_some(node));
        // Mesa miscompiles a `continue` that leaves two switches.
        let may_continue = !self.target.avoids(Form::ContinueInSwitch);
        let on_continue = frame.on_continue.filter(|_| may_continue && !frame.is_in_switch);
        let inside = Frame {
            on_break: Some(frame.next),
            on_continue,
            depth: frame.depth + 1,
            is_in_switch: true,
            outer_branches: frame.branches,
            is_under_switch: !is_misfit || frame.is_under_switch,
            ..frame
        };
        let mut breaking = BTreeSet::new();
        for index in 0..cases.len() {
            let falls_into = cases.get(index + 1).filter(|next| next.1.1).map(|next| Label::Block(next.1.0));
            self.depths.extend(falls_into.map(|label| (label, inside.depth)));
            let inside = Frame { next: falls_into.unwrap_or(frame.next), ..inside };
            let (case, (to, is_fallen_into)) = &mut cases[index];
            let mut code = if *is_fallen_into { self.block(*to, inside) } else { self.edge(node, *to, inside) };
            self.clear_flags(falls_into.as_slice(), &mut code.statements);
            breaking.extend(code.breaking);
            case.body = code.statements.into();
            if falls_into.is_none() && !ends_in_jump(&case.body) {
                case.body.push(Stmt::Break);
            }
        }
        let cases = cases.into_iter().map(|case| case.0).collect();
        // With no `continue`, the flag guards the rest of the trip, as an `if` of the source did.
        self.resume(
            vec![Stmt::Switch(selector, cases, self.blocks[node].branch_hint)],
            breaking,
            Frame { on_continue, ..frame },
        )
    }

    /// A loop or a switch, and then the next leg of each flagged jump that broke out of it.
    fn resume(&mut self, construct: Vec<Stmt>, broke_out: BTreeSet<Label>, frame: Frame) -> Code {
        let mut code = Code::of(construct);
        for label in broke_out {
            let leg = code.absorb(self.plain_jump(label, frame).unwrap_or_else(|| self.flagged_leg(label, frame)));
            if !leg.is_empty() {
                code.statements.push_back(Stmt::If(self.flags[&label].clone(), leg, Vec::new(), None));
            }
        }
        code
    }

    fn edge(&mut self, from: usize, to: usize, frame: Frame) -> Code {
        let label = match self.steps.get(&to) {
            Some(&header) => Label::NextTrip(header),
            None if to <= from => Label::NextTrip(to),
            None if self.regions.is_inline[to] => return self.block(to, frame),
            None => Label::Block(to),
        };
        if frame.branches > MAX_NESTED_EXITS && label == Label::Block(to) {
            // Unoptimised code reaches its `return` by way of an empty block.
            let end = match self.graph.successors[to][..] {
                [next] if next > to && self.blocks[to].statements.is_empty() => next,
                _ => to,
            };
            if self.is_short_return(end) {
                return Code::of(self.blocks[end].statements.clone());
            }
        }
        if let Some(code) = self.plain_jump(label, frame) {
            self.reached.insert(label);
            return code;
        }
        if label == Label::Block(to) && self.is_short_return(to) && !self.stores(to) {
            return Code::of(self.blocks[to].statements.clone());
        }
        if let Some(jump) = self.short_end_of_trip(to, frame).filter(|_| label == Label::Block(to)) {
            let mut code = Code::of(self.blocks[to].statements.clone());
            code.append(jump);
            return code;
        }
        self.reached.insert(label);
        let name = if label == Label::Block(to) { "skip" } else { "again" };
        let flag = self.flags.entry(label).or_insert_with(|| idioms::new_flag(name, self.locals));
        let mut code = Code::of(vec![idioms::set(flag, true)]);
        code.append(self.flagged_leg(label, frame));
        code
    }

    fn plain_jump(&self, label: Label, frame: Frame) -> Option<Code> {
        let is_deep = frame.branches - frame.outer_branches > MAX_NESTED_EXITS;
        Some(Code::of(match Some(label) {
            _ if label == frame.next && !is_deep => Vec::new(),
            label if label == frame.on_break => vec![Stmt::Break],
            label if label == frame.on_continue => vec![Stmt::Continue],
            _ if label == frame.next => Vec::new(),
            _ => return None,
        }))
    }

    fn flagged_leg(&self, label: Label, frame: Frame) -> Code {
        if self.depths[&label] < frame.depth {
            Code { breaking: BTreeSet::from([label]), ..Code::of(vec![Stmt::Break]) }
        } else {
            Code { falling: BTreeSet::from([label]), ..Code::default() }
        }
    }

    /// The `continue` that a copy of this block would end in, if it only moves a few values for the next trip.
    fn short_end_of_trip(&self, node: usize, frame: Frame) -> Option<Code> {
        let &[header] = &self.graph.successors[node][..] else { return None };
        let mut only_moves = true;
        for statement in &self.blocks[node].statements {
            statement.walk_expressions(&mut |expr| only_moves &= !matches!(expr.kind, Kind::Op(..) | Kind::Call(_)));
        }
        // A counted loop has its step in one place.
        let can_be_copied = header < node
            && only_moves
            && !self.blocks[header].is_counted_loop
            && self.is_short(node)
            && !self.stores(node);
        self.plain_jump(Label::NextTrip(header), frame).filter(|_| can_be_copied)
    }

    fn is_short_return(&self, node: usize) -> bool {
        self.graph.successors[node].is_empty() && ends_in_jump(&self.blocks[node].statements) && self.is_short(node)
    }

    fn is_short(&self, node: usize) -> bool {
        let block = &self.blocks[node];
        let mut size = 0;
        block.statements.iter().for_each(|statement| statement.walk_expressions(&mut |_| size += 1));
        !block.is_convergent && size <= MAX_COPIED
    }

    /// Where it can be helped, an output is stored in no more places than the source stored it.
    fn stores(&self, node: usize) -> bool {
        let is_store = |s: &Stmt| matches!(s, Stmt::Assign(to, _) if matches!(to.root().kind, Kind::Global(_)));
        self.blocks[node].statements.iter().any(is_store)
    }
}
