//! Steps that say the same choice in another way.

use lunargoo_gla::{AccessKind, Block, Memory, Opcode, Typed, Value};
use lunargoo_lang::{Effects, Op, Type};
use serde::{Deserialize, Serialize};

use super::Transformation;
use crate::dice::Dice;
use crate::edit::Edit;
use crate::names::{Name, Point};
use crate::probe::Probe;
use crate::slots::Form;
use crate::subject::Subject;

fn is_branch(instruction: Value) -> bool {
    instruction.is(Opcode::Br) && instruction.operand_count() == 1
}

/// Ends a block with a jump to its second half. Makes `jump`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct SplitBlock {
    pub at: Point,
}

impl<'c> Transformation<'c> for SplitBlock {
    type Site = Value<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        dice.point(subject).map(|(at, _)| Self { at })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Value<'c>> {
        subject.cut(&self.at)
    }

    fn apply(&self, next: Value<'c>, edit: &mut Edit<'_, 'c>) {
        let head = next.block();
        next.split_block("split");
        edit.name("jump", head.terminator());
    }
}

/// `if (c) A else B` becomes `if (c == false) B else A`. The printer would undo a plain `!c`.
///
/// Makes `test` and `opposite`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct SwapBranches {
    pub choice: Name,
    probe: Probe,
}

impl<'c> Transformation<'c> for SwapBranches {
    type Site = Value<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        dice.probed(subject, is_branch).map(|(choice, probe)| Self { choice, probe })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Value<'c>> {
        let branch = subject.names.instruction(&self.choice).filter(|&i| is_branch(i))?;
        self.probe.reaches(subject, branch)?;
        (!subject.survey(branch).is_fixed(branch)).then_some(branch)
    }

    fn apply(&self, branch: Value<'c>, edit: &mut Edit<'_, 'c>) {
        let (b, block) = (edit.before(branch), branch.block());
        let (test, sides) = (Typed::new(branch.operand(0), Type::BOOL), block.successors());
        let opposite = b.compare(Op::Equal, &test, &test.with(edit.never(&b, &self.probe)));
        branch.set_operand(0, edit.name("opposite", opposite));
        block.set_successor(0, sides[1]);
        block.set_successor(1, sides[0]);
    }
}

/// `if (c) x = a;` becomes `x = c ? a : x;`, for sides that only compute and assign to the shader's own variables.
///
/// Makes `select1` and so on. The choice's name passes to the jump that replaces it.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct BranchToSelect {
    pub choice: Name,
}

/// A branch whose sides have at most one block each.
pub struct Diamond<'c> {
    branch: Value<'c>,
    /// With the value of the condition that leads there.
    sides: Vec<(Block<'c>, bool)>,
}

/// Whether it may run when its side is not taken, once assignments choose between the old value and the new.
fn is_harmless(subject: &Subject, instruction: Value) -> bool {
    let shader = subject.shader;
    let is_vector = |value: Value| matches!(shader.glsl_type(value.ty()), Some(Type::Vector(..)));
    if let Some(access) = shader.access(instruction) {
        let is_own = !access.variable.storage.is_interface();
        return access.constant_path().is_some()
            && match access.kind {
                AccessKind::Load => is_own || access.memory == Memory::Constant,
                AccessKind::Store { value, mask } => is_own && mask == 0 && is_vector(value),
                AccessKind::Other => false,
            };
    }
    match shader.op(instruction) {
        // Another side may be what keeps the index in range.
        Some(op) => op.info().effects == Effects::Pure && op != Op::Index,
        None if instruction.is(Opcode::Store) => is_vector(instruction.operand(0)),
        None => instruction.called().is_none(),
    }
}

impl<'c> Transformation<'c> for BranchToSelect {
    type Site = Diamond<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        dice.instruction(subject, is_branch).map(|(choice, _)| Self { choice })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Diamond<'c>> {
        let branch = subject.names.instruction(&self.choice).filter(|&i| is_branch(i))?;
        let survey = subject.survey(branch);
        let merge = survey.rejoin(branch.block())?;
        let sides = branch.block().successors().into_iter().zip([true, false]);
        let sides: Vec<(Block, bool)> = sides.filter(|side| side.0 != merge).collect();
        let code: Vec<Value> = sides.iter().flat_map(|side| side.0.instructions()).collect();
        let fits = sides.iter().all(|(side, _)| side.entries() == 1 && side.successors() == [merge])
            && code.iter().all(|&i| is_harmless(subject, i) && !survey.is_fixed(i))
            && code.iter().any(|&i| subject.is_assignment(i));
        (fits && !survey.is_fixed(branch)).then_some(Diamond { branch, sides })
    }

    fn apply(&self, Diamond { branch, sides }: Diamond<'c>, edit: &mut Edit<'_, 'c>) {
        let (shader, test, mut count) = (edit.shader, branch.operand(0), 0);
        for &(side, is_taken_on_true) in &sides {
            for store in side.instructions().filter(|&i| edit.is_assignment(i)).collect::<Vec<_>>() {
                let b = edit.before(store);
                let (operand, old, form) = match shader.access(store) {
                    Some(access) => {
                        (1, b.load_part(&access, &[]), Form::new(shader, access.ty().clone(), access.precision()))
                    }
                    None => {
                        let form = Form::of_slot(shader, store.operand(1));
                        (0, form.read(&b, store.operand(1)), form)
                    }
                };
                let new = store.operand(operand);
                let chosen = if is_taken_on_true { b.select(test, new, old) } else { b.select(test, old, new) };
                count += 1;
                edit.name(&format!("select{count}"), chosen);
                store.set_operand(operand, form.cast_down(&b, chosen));
            }
        }
        if let [(first, _), (second, _)] = sides[..] {
            first.set_successor(0, second);
        }
        edit.end_with(branch.block(), "jump", |_, b| b.jump(sides[0].0));
    }
}

/// `c ? a : b` becomes an `if` that assigns to a variable.
///
/// Makes the assignments `then` and `else`. The choice's name passes to the branch.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct SelectToBranch {
    pub choice: Name,
}

fn is_select(instruction: Value) -> bool {
    instruction.is(Opcode::Select) && !instruction.operand(0).ty().is_vector()
}

impl<'c> Transformation<'c> for SelectToBranch {
    type Site = (Value<'c>, Form);

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        dice.instruction(subject, is_select).map(|(choice, _)| Self { choice })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Self::Site> {
        let select = subject.names.instruction(&self.choice).filter(|&i| is_select(i))?;
        let survey = subject.survey(select);
        let form = Form::of(subject.shader, &survey.precisions, select);
        let fits = survey.can_cut_before(select) && !survey.is_fixed(select) && matches!(form.ty, Type::Vector(..));
        fits.then_some((select, form))
    }

    fn apply(&self, (select, form): Self::Site, edit: &mut Edit<'_, 'c>) {
        let (head, merge) = (select.block(), select.split_block("join"));
        let b = edit.before(select);
        let slot = b.add_slot(head.function(), &edit.identifier("chosen"), &form.ty);
        let chosen = form.read(&b, slot);
        let [then, otherwise] = [("then", 1), ("else", 2)].map(|(role, operand)| {
            let side = Block::append_to(head.function(), role);
            b.move_to_end(side);
            b.store_slot(slot, select.operand(operand));
            b.jump(merge);
            edit.name(role, side.start());
            side
        });
        let jump = head.terminator();
        edit.before(jump).branch(select.operand(0), then, otherwise);
        jump.erase();
        edit.subject.names.pass_on(select, Some(head.terminator()));
        select.replace_with(chosen);
    }
}
