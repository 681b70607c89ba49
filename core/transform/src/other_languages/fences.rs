//! WGSL and Metal order memory only where a whole work group waits. So each `barrier` takes on the kinds of memory that
//! the shader's fences name, and a fence that stands beside one goes. Any other that orders something is refused.
//! HLSL keeps its fences.
//!
//! Guarantees: what is left is `controlBarrier` and `memoryBarrier` with all their operands, for memory that the shader has.

use lunargoo_lang::ops::spirv::{BUFFER_MEMORY, COUNTER_MEMORY, Form, IMAGE_MEMORY, SHARED_MEMORY};
use lunargoo_lang::{Keyword, Language, Needs, Op, Resource, Result, Site, Storage, Type, Variable};
use lunargoo_tree::{Expr, Kind, Stmt, Tree};

use crate::Transform;

/// As `GL_KHR_memory_scope_semantics` numbers them.
const WORK_GROUP_SCOPE: u32 = 2;
const ACQUIRE_RELEASE: u32 = 8;
const SHARED: u32 = SHARED_MEMORY.bits();

pub const JOIN_FENCES: Transform =
    Transform::checked("join-fences", super::applies, |stage| join(stage.tree, &mut stage.needs));

#[derive(Clone, Copy)]
struct Sync {
    waits: bool,
    memory: u32,
    /// It orders memory for other work groups too.
    is_wide: bool,
}

fn sync_of(call: &Expr) -> Option<Sync> {
    let (op, stated) = (call.op()?, |at: usize| call.operands.get(at).and_then(Expr::as_index));
    let (waits, scope, memory) = match (op, op.info().spirv.form) {
        (Op::Barrier, _) => (true, WORK_GROUP_SCOPE, SHARED),
        (Op::ControlBarrier, _) if stated(0)? == WORK_GROUP_SCOPE => (true, stated(1)?, stated(2)?),
        (Op::MemoryBarrier, _) if !call.operands.is_empty() => (false, stated(0)?, stated(1)?),
        (_, Form::Fence(scope, memory)) => (false, scope as u32, memory.bits()),
        _ => return None,
    };
    // Counters have become buffers.
    let buffers = if memory & COUNTER_MEMORY.bits() == 0 { 0 } else { BUFFER_MEMORY.bits() };
    Some(Sync { waits, memory: memory | buffers, is_wide: !matches!(scope, WORK_GROUP_SCOPE | 3) })
}

fn sync_in(statement: &Stmt) -> Option<Sync> {
    if let Stmt::Evaluate(call) = statement { sync_of(call) } else { None }
}

/// The kind of memory that it is, if invocations can write it.
fn memory_of(variable: &Variable) -> u32 {
    match Resource::of(variable) {
        _ if variable.qualifiers.has(Keyword::ReadOnly) => 0,
        Some(Resource::Buffer) => BUFFER_MEMORY.bits(),
        Some(Resource::Image) => IMAGE_MEMORY.bits(),
        _ if variable.storage == Storage::Shared => SHARED,
        _ => 0,
    }
}

fn is_coherent(variable: &Variable) -> bool {
    let members = variable.block().into_iter().flat_map(|block| &block.members).map(|member| &member.qualifiers);
    variable.storage == Storage::Shared || members.chain([&variable.qualifiers]).any(|own| own.is_volatile())
}

struct Joiner {
    language: Language,
    /// Of each global.
    memory: Vec<u32>,
    /// The kinds that the shader has, and those through which invocations can see each other's writes.
    present: u32,
    coherent: u32,
    /// What each barrier is to order.
    named: u32,
}

fn join(tree: &mut Tree, needs: &mut Needs<'_>) -> Result<()> {
    let used = || tree.variables().zip(tree.used_globals()).filter(|pair| pair.1).map(|pair| pair.0);
    let present = used().fold(0, |all, own| all | memory_of(own));
    let coherent = used().filter(|own| is_coherent(own)).fold(0, |all, own| all | memory_of(own));
    let (language, mut named, mut wide) = (needs.target.language, 0, None);
    tree.walk_expressions(&mut |expr| {
        let Some(sync) = sync_of(expr) else { return };
        named |= sync.memory & present;
        wide = wide.or(expr.op().filter(|_| sync.is_wide && sync.memory & coherent & !SHARED != 0));
    });
    let joiner = Joiner { language, memory: tree.variables().map(memory_of).collect(), present, coherent, named };
    let main = tree.functions.len() - 1;
    for (index, function) in tree.functions.iter_mut().enumerate() {
        joiner.list(&mut function.body, index == main)?;
    }
    if let Some(name) = wide.filter(|_| language != Language::Hlsl).map(|op| op.info().name) {
        needs.warn(name, format!("in {} `{name}` orders memory only within a work group", language.title()));
    }
    Ok(())
}

impl Joiner {
    /// `is_covered` says that after the list, nothing touches memory before a barrier or the shader's end.
    fn list(&self, list: &mut Vec<Stmt>, mut is_covered: bool) -> Result<()> {
        let mut has_waited = false;
        let follows_barrier = |statement: &Stmt| {
            has_waited = sync_in(statement).is_some_and(|sync| sync.waits || has_waited);
            has_waited
        };
        let after_barrier: Vec<bool> = list.iter().map(follows_barrier).collect();
        for (mut statement, is_after_barrier) in std::mem::take(list).into_iter().zip(after_barrier).rev() {
            match (sync_in(&statement), &statement) {
                (Some(sync), _) if sync.waits => {
                    let operands = [WORK_GROUP_SCOPE, WORK_GROUP_SCOPE, self.named | SHARED, ACQUIRE_RELEASE];
                    list.push(restated(&statement, Op::ControlBarrier, &operands));
                    is_covered = true;
                }
                (Some(_), _) if is_covered || is_after_barrier => {}
                (Some(Sync { memory, .. }), _) if self.language == Language::Hlsl => {
                    let operands = [WORK_GROUP_SCOPE, memory & self.present, ACQUIRE_RELEASE];
                    list.extend((operands[1] != 0).then(|| restated(&statement, Op::MemoryBarrier, &operands)));
                }
                (Some(sync), Stmt::Evaluate(call)) if sync.memory & self.coherent != 0 => {
                    let (name, language) = (call.op().map_or("", |op| op.info().name), self.language.title());
                    let message =
                        format!("{language} orders memory only at a `barrier`, and this `{name}` is beside none");
                    return Err(Site::Code(call.position.0).error(message));
                }
                (Some(_), _) => {}
                (None, _) => {
                    let goes_on = matches!(statement, Stmt::If(..));
                    let touches = self.touches_memory(&statement);
                    statement.lists_mut().into_iter().try_for_each(|inner| self.list(inner, is_covered && goes_on))?;
                    is_covered &= !touches;
                    list.push(statement);
                }
            }
        }
        list.reverse();
        Ok(())
    }

    /// Or may lead to code that does.
    fn touches_memory(&self, statement: &Stmt) -> bool {
        let mut touches = false;
        statement.walk(&mut |inner| touches |= matches!(inner, Stmt::Break | Stmt::Continue | Stmt::Return(_)));
        statement.walk_expressions(&mut |expr| match expr.kind {
            Kind::Global(global) => touches |= self.memory[global] != 0,
            Kind::Call(_) => touches = true,
            _ => {}
        });
        touches
    }
}

fn restated(statement: &Stmt, op: Op, operands: &[u32]) -> Stmt {
    let call = Expr::new(Kind::op(op), Type::Void, None, operands.iter().copied().map(Expr::index).collect());
    Stmt::Evaluate(Expr { position: statement.expressions().next().expect("it is a call").position, ..call })
}
