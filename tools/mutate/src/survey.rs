//! What steps need to know about a function, worked out once for each state of it.

use lunargoo_gla::{Access, Block, Cfg, Graph, Opcode, Shader, Value, reachable};
use lunargoo_lang::{Op, Stage, Storage, Type, feature};
use lunargoo_opt::analysis::precision::Precisions;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Survey<'c> {
    pub cfg: Cfg<'c>,
    pub precisions: Precisions,
    /// What the language wants as it was written, such as the index of a sampler array.
    fixed: FxHashSet<Value<'c>>,
    /// The values that cannot go through a slot.
    unstorable: Vec<Value<'c>>,
    /// The instructions before which control flow may be added.
    cuts: FxHashSet<Value<'c>>,
    /// The immediate post-dominator of each node. Paths that end in `discard` do not count.
    rejoins: Vec<Option<usize>>,
}

impl<'c> Survey<'c> {
    pub fn new(shader: &Shader, function: Value) -> Self {
        let cfg = Cfg::new(function);
        let order = cfg.instructions();
        let rigid = if shader.header.version.has(feature::GENERAL_LOOPS) { Vec::new() } else { loop_control(&cfg) };
        let indices = order.iter().filter_map(|&i| shader.access(i)).flat_map(|access| fixed_indices(shader, &access));
        let lanes = order.iter().filter(|&&i| shader.is_call_of(i, Op::Index));
        let lanes = lanes.filter(|i| indices_are_limited(shader) || holds_handle(shader, i.operand(0)));
        let fixed = with_operands(indices.chain(lanes.map(|i| i.operand(1))).chain(rigid.iter().copied()).collect());

        let is_unstorable = |&value: &Value| {
            let is_number = || matches!(shader.glsl_type(value.ty()), Some(Type::Vector(..) | Type::Matrix { .. }));
            let is_specialised = || shader.access(value).is_some_and(|a| a.variable.storage == Storage::Specialised);
            value.is_used() && !value.ty().is_pointer() && (fixed.contains(&value) || !is_number() || is_specialised())
        };
        let mut unstorable: Vec<Value> = order.iter().copied().filter(is_unstorable).collect();
        unstorable.retain(|&value| !shader.is_marker(value));

        let mut cuts = where_none_is_live(&order, &unstorable);
        let barred = cfg.blocks[0].instructions().chain(order.iter().copied().filter(|&i| shader.is_marker(i)));
        barred.for_each(|instruction| _ = cuts.remove(&instruction));
        for instruction in rigid {
            std::iter::successors(Some(instruction), |i| i.next()).for_each(|later| _ = cuts.remove(&later));
        }
        unstorable.extend(order.iter().filter(|&&i| i.is_used() && shader.is_marker(i)));
        let (precisions, rejoins) = (Precisions::infer(shader, function), post_dominators(&cfg));
        Self { cfg, precisions, fixed, unstorable, cuts, rejoins }
    }

    pub fn is_fixed(&self, value: Value) -> bool {
        self.fixed.contains(&value)
    }

    pub fn can_cut_before(&self, instruction: Value) -> bool {
        self.cuts.contains(&instruction)
    }

    pub fn node(&self, instruction: Value) -> usize {
        self.cfg.node_of(instruction).expect("no step leaves a block unreachable")
    }

    /// Where all paths from a block meet again.
    pub fn rejoin(&self, block: Block) -> Option<Block<'c>> {
        self.rejoins[self.cfg.node(block)?].map(|node| self.cfg.blocks[node])
    }

    /// Whether a new edge from just before `from` leaves each value that cannot be stored above all its users.
    pub fn can_jump(&self, from: Value, to: Block) -> bool {
        let (cfg, origin) = (&self.cfg, self.node(from));
        self.unstorable.iter().all(|&value| {
            let home = self.node(value);
            if if home == origin { is_before(value, from) } else { cfg.dominates(home, origin) } {
                return true;
            }
            let far: Vec<usize> = value.users().map(|user| self.node(user)).filter(|&node| node != home).collect();
            let (mut seen, mut pending) = (FxHashSet::from_iter([home]), Vec::from_iter(cfg.node(to)));
            while let Some(node) = pending.pop().filter(|_| !far.is_empty()) {
                if seen.insert(node) {
                    pending.extend(&cfg.successors[node]);
                }
            }
            !far.iter().any(|node| seen.contains(node))
        })
    }
}

/// For two instructions of one block.
pub fn is_before(first: Value, second: Value) -> bool {
    std::iter::successors(first.next(), |i| i.next()).any(|later| later == second)
}

/// Appendix A of ES 1.00 allows only indices made of constants and loop indices.
fn indices_are_limited(shader: &Shader) -> bool {
    !shader.header.version.has(feature::GENERAL_LOOPS)
}

fn holds_handle(shader: &Shader, value: Value) -> bool {
    shader.glsl_type(value.ty()).is_some_and(|ty| ty.contains_opaque())
}

/// Handles and blocks take only some kinds of index, and a control shader writes only at `gl_InvocationID`.
fn fixed_indices<'c>(shader: &Shader, access: &Access<'c>) -> Vec<Value<'c>> {
    let variable = &access.variable;
    let is_own_vertex = shader.header.stage == Stage::TessellationControl && variable.storage == Storage::Out;
    let picks_block = variable.block().is_some() && variable.ty.element().is_some();
    let count = match indices_are_limited(shader) || access.ty().contains_opaque() {
        true => access.path.len(),
        false => usize::from(is_own_vertex || picks_block),
    };
    access.path.iter().copied().take(count).collect()
}

/// The test of each loop, and the start and step of its index, which Appendix A wants in the loop's header.
fn loop_control<'c>(cfg: &Cfg<'c>) -> Vec<Value<'c>> {
    let mut found = Vec::new();
    for of in cfg.loops.iter().filter(|of| cfg.successors[of.header].iter().any(|&to| !of.contains(to))) {
        let header = cfg.blocks[of.header];
        found.extend(header.instructions());
        for slot in header.instructions().filter(|i| i.is(Opcode::Load)).map(|load| load.operand(0)) {
            let is_at_an_edge =
                |&store: &Value| cfg.node_of(store).is_some_and(|node| cfg.predecessors[of.header].contains(&node));
            found.extend(slot.users().filter(|user| user.is(Opcode::Store)).filter(is_at_an_edge));
        }
    }
    found
}

/// Those instructions, and all from which they are computed without going through a variable.
fn with_operands(mut pending: Vec<Value<'_>>) -> FxHashSet<Value<'_>> {
    pending.retain(|value| value.is_instruction());
    reachable(pending, |value, next| next.extend(value.operands().filter(|operand| operand.is_instruction())))
}

/// In reverse postorder, a value can be live only between its definition and its last use. A loop that it lives
/// through does not count, since no edge that is added there leads round the definition.
fn where_none_is_live<'c>(order: &[Value<'c>], values: &[Value]) -> FxHashSet<Value<'c>> {
    let places: FxHashMap<Value, usize> = order.iter().copied().zip(0..).collect();
    let last_use = |value: Value| value.users().filter_map(|user| places.get(&user).copied()).max();
    let ends: FxHashMap<Value, usize> = values.iter().filter_map(|&value| Some((value, last_use(value)?))).collect();
    let (mut free, mut busy_until) = (FxHashSet::default(), 0);
    for (place, &instruction) in order.iter().enumerate() {
        if place > busy_until {
            free.insert(instruction);
        }
        busy_until = busy_until.max(ends.get(&instruction).copied().unwrap_or(0));
    }
    free
}

fn post_dominators(cfg: &Cfg) -> Vec<Option<usize>> {
    let returns = cfg.nodes().filter(|&node| cfg.blocks[node].terminator().is(Opcode::Return));
    // Node 0 stands for the caller, and the others move up by one.
    let mut reversed = vec![returns.map(|node| node + 1).collect::<Vec<_>>()];
    reversed.extend(cfg.predecessors.iter().map(|from| from.iter().map(|node| node + 1).collect()));
    let (graph, old) = Graph::new(&reversed);
    let mut found = vec![None; cfg.blocks.len()];
    for node in graph.nodes().skip(1) {
        found[old[node] - 1] = old[graph.dominator[node]].checked_sub(1);
    }
    found
}
