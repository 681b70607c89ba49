//! An index that is chosen at run time, into blocks or images that the target indexes only by constants, becomes a
//! choice between all the elements.
//!
//! ```text
//! b[i].v = x;      if (i == 0) b[0].v = x; else b[1].v = x;
//! ```

use lunargoo_lang::{Image, Needs, Op, Resource, Result, Scalar, Site, Span, Target, Type, Usage, feature};
use lunargoo_tree::{Expr, Kind, Loop, Stmt, Tree};

use crate::Transform;
use crate::edit::converted;

pub const CONSTANT_INDICES: Transform =
    Transform::checked("constant-indices", Target::is_named, |stage| rewrite(stage.tree, &mut stage.needs));

/// Of one statement. Each further index in it multiplies them.
const MAX_COPIES: u32 = 256;

fn rewrite(tree: &mut Tree, needs: &mut Needs<'_>) -> Result<()> {
    let target = needs.target;
    let is_fixed = |kind: Resource| match kind {
        Resource::Buffer | Resource::Image => target.version.is_es(),
        Resource::UniformBlock => target.has(feature::UNIFORM_BLOCKS) && !target.has(feature::DYNAMIC_HANDLES),
        Resource::Texture => false,
    };
    let fixed: Vec<bool> =
        tree.globals.iter().map(|global| Resource::of(&global.variable).is_some_and(is_fixed)).collect();
    // The middle end sees only to arrays of samplers that are variables, and not to members or parameters.
    let picks = |element: &Expr, is_wanted: fn(Image) -> bool| {
        element.ty.contains(&|ty| ty.image().is_some_and(is_wanted)) && element.operands[1].known_index().is_none()
    };
    let chooses_samplers = target.has(feature::IN_AND_OUT) && !target.has(feature::DYNAMIC_HANDLES);
    choose_elements(tree, needs, &|element| {
        let is_resource =
            element.ty.handle().is_some() || matches!(element.ty.innermost(), Type::Struct(fields) if fields.is_block);
        (is_resource && matches!(element.root().kind, Kind::Global(global) if fixed[global]))
            || (chooses_samplers && picks(element, Image::has_sampler))
            || (target.version.is_es() && picks(element, |image| image.usage == Usage::Storage))
    })?;
    tree.walk_expressions(&mut |expr| {
        if expr.kind == Kind::Index && target.has(feature::IN_AND_OUT) && picks(expr, Image::has_sampler) {
            needs.take(feature::DYNAMIC_HANDLES);
        }
    });
    Ok(())
}

/// `is_fixed` is asked of each element whose index is not constant.
pub(super) fn choose_elements(tree: &mut Tree, needs: &Needs<'_>, is_fixed: &dyn Fn(&Expr) -> bool) -> Result<()> {
    for function in &mut tree.functions {
        Arrays(is_fixed).list(&mut function.body, 1).map_err(|span| {
            needs.refuse(
                "a statement with so many indices into blocks or images that are not constant",
                Site::Code(span),
            )
        })?;
    }
    Ok(())
}

/// Whether the index of an element must be constant.
struct Arrays<'a>(&'a dyn Fn(&Expr) -> bool);

/// The place of a statement that would need too many copies.
type Copied<T> = std::result::Result<T, Span>;

impl Arrays<'_> {
    /// An element with such an index, and none within that index.
    fn find(&self, expr: &Expr) -> Option<Expr> {
        let is_it = expr.kind == Kind::Index && expr.operands[1].as_index().is_none() && self.0(expr);
        expr.operands.iter().find_map(|operand| self.find(operand)).or_else(|| is_it.then(|| expr.clone()))
    }

    fn list(&self, list: &mut Vec<Stmt>, copies: u32) -> Copied<()> {
        for mut statement in std::mem::take(list) {
            match &mut statement {
                // Its start and its step must stay single assignments.
                Stmt::Loop(Loop { start, step, body, .. }) => {
                    let roots = start.iter_mut().chain(step).flat_map(|own| own.expressions_mut().next_back());
                    roots.into_iter().try_for_each(|root| self.value(root, 1))?;
                    self.list(body, 1)?;
                }
                other => other.lists_mut().into_iter().try_for_each(|inner| self.list(inner, 1))?,
            }
            let element = statement.expressions().find_map(|root| self.find(root));
            if let (Some(_), Stmt::Declare(local, value)) = (&element, &mut statement) {
                let value = value.take().expect("the element is in it");
                let variable = Expr::new(Kind::Local(*local), value.ty.clone(), value.precision, Vec::new());
                list.push(std::mem::replace(&mut statement, Stmt::Assign(variable, value)));
            }
            let (Some(element), Stmt::Assign(..) | Stmt::Evaluate(_) | Stmt::Return(_)) = (element, &statement) else {
                statement.expressions_mut().try_for_each(|root| self.value(root, copies))?;
                list.push(statement);
                continue;
            };
            let arm = |index: u32, copies: u32| {
                let mut arm = vec![statement.clone()];
                arm[0].rewrite_roots(&mut |root| fix(root, &element, index));
                self.list(&mut arm, copies).map(|()| arm)
            };
            list.extend(choose(&element, copies, arm, |test, then, otherwise| {
                vec![Stmt::If(test, then, otherwise, None)]
            })?);
        }
        Ok(())
    }

    /// `?:` evaluates only the side that it takes.
    fn value(&self, root: &mut Expr, copies: u32) -> Copied<()> {
        let Some(element) = self.find(root) else { return Ok(()) };
        let arm = |index: u32, copies: u32| {
            let mut arm = root.clone();
            fix(&mut arm, &element, index);
            self.value(&mut arm, copies).map(|()| arm)
        };
        let select = |test, then: Expr, otherwise| {
            Expr::new(Kind::op(Op::Select), then.ty.clone(), then.precision, vec![test, then, otherwise])
        };
        *root = choose(&element, copies, arm, select)?;
        Ok(())
    }
}

fn fix(expr: &mut Expr, element: &Expr, index: u32) {
    if expr == element {
        expr.operands[1] = Expr::index(index);
    }
    expr.operands.iter_mut().for_each(|operand| fix(operand, element, index));
}

/// The last element also serves an index that is out of range.
fn choose<T>(
    element: &Expr,
    copies: u32,
    arm: impl Fn(u32, u32) -> Copied<T>,
    either: impl Fn(Expr, T, T) -> T,
) -> Copied<T> {
    let (length, index) =
        (element.operands[0].ty.part_count().max(1), converted(element.operands[1].clone(), Scalar::Int));
    let copies = Some(copies.saturating_mul(length)).filter(|&all| all <= MAX_COPIES).ok_or(element.position.0)?;
    (0..length - 1).rev().try_fold(arm(length - 1, copies)?, |otherwise, at| {
        let test =
            Expr { precision: index.precision, ..Expr::logical(Op::Equal, vec![index.clone(), Expr::index(at)]) };
        Ok(either(test, arm(at, copies)?, otherwise))
    })
}
