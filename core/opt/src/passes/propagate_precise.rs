//! Spreads `precise` and `invariant` backwards from their variables, through calls, memory and
//! control flow, and turns the float arithmetic that they reach into opaque `gla.exact.*` calls.
//!
//! A position or a depth counts as `invariant`, since a depth pre-pass relies on it being spelled alike in two shaders.
//!
//! Needs: SSA form, and no arithmetic rewritten yet.
//! Guarantees: wherever `precise` crosses something that a driver would not follow, a `gla.precise`
//! marks the value again.

use lunargoo_gla::{Access, Callee, Cfg, Memory, Native, Opcode, Shader, Value, reachable};
use lunargoo_lang::{BuiltIn, Effects, Keyword, Op, Qualifiers, Storage, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Session;

pub(super) fn run(s: &Session) {
    let shader = s.shader;
    let instructions: Vec<Value> = shader.instructions().collect();
    let roots = |keyword: Keyword| -> Vec<Value> {
        let is_marker = |i: Value| keyword == Keyword::Precise && shader.is_call_of(i, Op::Precise);
        let is_store = |i: Value| shader.access(i).is_some_and(|access| stores_to(s, &access, keyword));
        instructions.iter().copied().filter(|&i| is_marker(i) || is_store(i)).collect()
    };
    let mut spread = Spread::new(shader);
    spread.from(roots(Keyword::Precise));
    let mut crossings = std::mem::take(&mut spread.crossings);
    let computed = computed_from_floats(shader, &spread.reached);
    spread.from(roots(Keyword::Invariant));

    while let Some((user, index)) = crossings.pop() {
        let value = user.operand(index);
        match shader.glsl_type(value.ty()).filter(|_| computed.contains(&value)) {
            // No variable can hold all that a function gives back.
            Some(Type::Tuple(_)) => crossings
                .extend(value.is(Opcode::InsertValue).then_some([(value, 0), (value, 1)]).into_iter().flatten()),
            Some(ty) => {
                s.b.move_before(user);
                user.set_operand(index, s.b.precise(value, &ty));
            }
            None => {}
        }
    }
    s.rewrite(instructions.into_iter().filter(|i| spread.reached.contains(i)), |i| {
        let (callee, operands) = arithmetic(shader, i)?;
        Some(s.b.call_op(&Callee { is_exact: true, ..callee }, &operands))
    });
}

/// The values from which a driver, following plain uses, would reach float arithmetic that is not marked yet.
fn computed_from_floats<'c>(shader: &Shader, reached: &FxHashSet<Value<'c>>) -> FxHashSet<Value<'c>> {
    let computes = |&value: &Value| value.is_instruction() && arithmetic(shader, value).is_some();
    let passes_it_on = |&user: &Value| !shader.is_call_of(user, Op::Precise) && shader.called_function(user).is_none();
    let arithmetic = reached.iter().copied().filter(computes).collect();
    reachable(arithmetic, |value, next| next.extend(value.users().filter(passes_it_on)))
}

fn stores_to(s: &Session, access: &Access, keyword: Keyword) -> bool {
    let variable = &access.variable;
    let is_implied = |name: &str| {
        let is_invariant = s.shader.header.invariant_all
            || (BuiltIn::named(name).is_some_and(BuiltIn::is_position) && s.settings.has_invariant_positions());
        keyword == Keyword::Invariant && variable.storage == Storage::Out && is_invariant
    };
    let has_it = |name: &str, qualifiers: &Qualifiers| qualifiers.has(keyword) || is_implied(name);
    let member_has_it = |(ty, index): (&Type, &Value)| match (ty, index.as_int()) {
        (Type::Struct(fields), Some(index)) => {
            let member = &fields.members[index as usize];
            has_it(&member.name, &member.qualifiers)
        }
        _ => false,
    };
    access.is_store()
        && (has_it(&variable.name, &variable.qualifiers)
            || access.indexed_types().iter().zip(&access.path).any(member_has_it))
}

fn arithmetic<'c>(shader: &Shader, instruction: Value<'c>) -> Option<(Callee, Vec<Value<'c>>)> {
    if let Some(callee) = shader.callee(instruction) {
        let computes =
            callee.op.info().effects == Effects::Pure && !matches!(callee.op, Op::At | Op::Precise | Op::Index);
        return (computes && callee.inputs().any(Type::is_float))
            .then(|| (Callee::clone(&callee), instruction.operands().collect()));
    }
    let Native { op, operands, .. } =
        Native::of(instruction).filter(|native| instruction.ty().is_float() && native.op != Op::Select)?;
    let ty = shader.glsl_type(instruction.ty())?;
    Some((Callee::new(op, ty.clone(), vec![ty; operands.len()]), operands.to_vec()))
}

struct Spread<'s> {
    shader: &'s Shader,
    graphs: FxHashMap<Value<'s>, Graph<'s>>,
    /// The function of each argument, and its place there.
    owners: FxHashMap<Value<'s>, (Value<'s>, u32)>,
    /// Those whose calls have been followed.
    called: FxHashSet<Value<'s>>,
    reached: FxHashSet<Value<'s>>,
    /// Operands that were reached other than along a plain use.
    crossings: Vec<(Value<'s>, u32)>,
}

impl<'s> Spread<'s> {
    fn new(shader: &'s Shader) -> Self {
        let arguments = |function: Value<'s>| function.arguments().into_iter().zip((0..).map(move |at| (function, at)));
        let owners = shader.functions().into_iter().flat_map(arguments).collect();
        let (graphs, called, reached, crossings) = Default::default();
        Self { shader, graphs, owners, called, reached, crossings }
    }

    fn from(&mut self, mut pending: Vec<Value<'s>>) {
        let shader = self.shader;
        while let Some(value) = pending.pop() {
            if value.is_constant() || !self.reached.insert(value) {
                continue;
            }
            let mut crossed: Vec<(Value, u32)> = Vec::new();
            if value.is_global() || value.is(Opcode::Alloca) {
                let stores = shader.accesses(value).into_iter().filter(|a| a.is_store());
                crossed.extend(stores.map(|store| (store.call, 1)));
                pending.extend(crossed.iter().map(|&(store, _)| store));
            } else if !value.is_instruction() {
                let (function, index) = self.owners[&value];
                crossed.extend(function.users().map(|call| (call, index)));
            } else if let Some(function) = shader.called_function(value) {
                crossed.extend(function.returns().filter(|end| end.operand_count() == 1).map(|end| (end, 0)));
            } else {
                let access = shader.access(value);
                let follows_variable = access.as_ref().is_none_or(|a| a.is_load() && a.memory != Memory::Constant);
                pending.extend(value.operands().skip(usize::from(!follows_variable)));
                let decided = match shader.op(value) {
                    Some(Op::Store) => self.with_calls_that_run_it(value),
                    _ => value.is_phi().then_some(value).into_iter().collect(),
                };
                let branches = decided.into_iter().flat_map(|instruction| self.deciding_branches(instruction));
                crossed.extend(branches.map(|branch| (branch, 0)));
            }
            pending.extend(crossed.iter().map(|&(user, index)| user.operand(index)));
            self.crossings.extend(crossed);
        }
    }

    /// Calls that were given before are left out.
    fn with_calls_that_run_it(&mut self, instruction: Value<'s>) -> Vec<Value<'s>> {
        let (mut found, mut next) = (vec![instruction], 0);
        while let Some(function) = found.get(next).map(|found| found.block().function()) {
            if self.called.insert(function) {
                found.extend(function.users());
            }
            next += 1;
        }
        found
    }

    /// The branches that may decide which value a phi takes, or whether a store or a call runs.
    fn deciding_branches(&mut self, instruction: Value<'s>) -> Vec<Value<'s>> {
        let function = instruction.block().function();
        let graph = self.graphs.entry(function).or_insert_with(|| Graph::new(function));
        let Some(node) = graph.cfg.node_of(instruction) else { return Vec::new() };
        let region = if instruction.is_phi() { graph.blocks_before_merge(node) } else { graph.blocks_from_entry(node) };
        let ends = region.into_iter().map(|from| graph.cfg.blocks[from].terminator());
        ends.filter(|end| end.operand_count() == 1).collect()
    }
}

/// It leaves out the blocks that it has given before, so that many stores and phis cost one walk.
struct Graph<'c> {
    cfg: Cfg<'c>,
    returns: Vec<usize>,
    merges: FxHashSet<usize>,
    upstream: FxHashSet<usize>,
}

impl Graph<'_> {
    fn new(function: Value) -> Self {
        let cfg = Cfg::new(function);
        let returns = cfg.nodes().filter(|&end| cfg.blocks[end].terminator().is(Opcode::Return)).collect();
        Self { cfg, returns, merges: FxHashSet::default(), upstream: FxHashSet::default() }
    }

    fn blocks_before_merge(&mut self, merge: usize) -> Vec<usize> {
        match self.merges.insert(merge) {
            true => walk_back(&self.cfg, merge, self.cfg.dominator[merge], &mut FxHashSet::default()),
            false => Vec::new(),
        }
    }

    fn blocks_from_entry(&mut self, node: usize) -> Vec<usize> {
        let cfg = &self.cfg;
        let runs_once = cfg.loop_of[node].is_none() && self.returns.iter().all(|&end| cfg.dominates(node, end));
        if runs_once { Vec::new() } else { walk_back(cfg, node, 0, &mut self.upstream) }
    }
}

/// The blocks on the paths from `top` to `node` that are not yet in `seen`, in order.
fn walk_back(cfg: &Cfg, node: usize, top: usize, seen: &mut FxHashSet<usize>) -> Vec<usize> {
    let (mut region, mut pending) = (Vec::new(), cfg.predecessors[node].clone());
    while let Some(from) = pending.pop() {
        if seen.insert(from) {
            region.push(from);
            pending.extend(cfg.predecessors[from].iter().filter(|_| from != top));
        }
    }
    region.sort_unstable();
    region
}
