//! Once the position's y is negated, each fragment lands in the opposite row. This has it compute what it did before.
//!
//! Both APIs count `gl_FragCoord`, derivatives and places within a pixel from the first row of memory, so those are
//! always mirrored. They count winding and `gl_PointCoord` from opposite ends, so between them the flip itself puts
//! those right. Within one API the winding is left to the application, which has to reverse it for culling anyway.
//!
//! Needs: subpass inputs that are not yet fetches, since those read the row that is really drawn.

use lunargoo_lang::{
    BuiltIn, Constant, LayoutName, Literal, Needs, Op, Qualifiers, Remap, Result, Site, Stage, Storage, Target, Type,
    Variable,
};
use lunargoo_tree::{Expr, Kind, Tree};

use crate::edit::{arithmetic, construct, float, negated, swizzle};
use crate::{Transform, names};

const HEIGHT: &str = "gla_FramebufferHeight";

pub const FLIP_FRAGMENTS: Transform =
    Transform::checked("flip-fragments", reverses_rows, |stage| flip(stage.tree, &mut stage.needs));

/// The APIs of the other languages show OpenGL's picture upright with no flip, and so hold its rows in reverse. To them,
/// a shader for Vulkan with no flip is one whose viewport has a negative height, which changes no fragment's code.
fn reverses_rows(target: &Target) -> bool {
    if target.is_glsl() { target.flips_y } else { !target.flips_y && !target.is_from_vulkan() }
}

fn flip(tree: &mut Tree, needs: &mut Needs<'_>) -> Result<()> {
    if tree.header.stage != Stage::Fragment {
        return Ok(());
    }
    check(tree)?;
    for index in 0..tree.globals.len() {
        match tree.globals[index].variable.built_in() {
            Some(BuiltIn::FragCoord) => flip_coordinate(tree, index, needs),
            Some(BuiltIn::SamplePosition) => mirror(tree, index, &float(1.0)),
            Some(BuiltIn::PointCoord) if !needs.target.changes_api() => mirror(tree, index, &float(1.0)),
            _ => {}
        }
    }
    tree.rewrite_expressions(&mut |expr| match expr.op() {
        Some(Op::DFdy | Op::DFdyFine | Op::DFdyCoarse) => *expr = negated(expr.clone()),
        Some(Op::InterpolateAtOffset) => expr.operands[1] = upside_down(expr.operands[1].clone()),
        _ => {}
    });
    Ok(())
}

fn check(tree: &Tree) -> Result<()> {
    let mut refusal = None;
    tree.walk_expressions(&mut |expr| {
        let reason = match expr.op() {
            // Its index may or may not have been chosen to match the invocation's own.
            Some(Op::SubgroupQuadBroadcast) => "tells the rows of a quad apart",
            Some(Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset)
                if is_screen_place(tree, &expr.operands[0]) =>
            {
                "is given a built-in coordinate"
            }
            _ => return,
        };
        let name = expr.op().map_or("", |op| op.info().name);
        refusal.get_or_insert(Site::Code(expr.position.0).error(format!("`{name}` {reason}, so y cannot be flipped")));
    });
    refusal.map_or(Ok(()), Err)
}

fn is_screen_place(tree: &Tree, expr: &Expr) -> bool {
    let Kind::Global(global) = expr.root().kind else { return false };
    let built_in = tree.globals[global].variable.built_in();
    matches!(built_in, Some(BuiltIn::FragCoord | BuiltIn::SamplePosition | BuiltIn::PointCoord))
}

fn flip_coordinate(tree: &mut Tree, global: usize, needs: &mut Needs<'_>) {
    let variable = &mut tree.globals[global].variable;
    // OpenGL counted these from the last row, which is now the first.
    if !tree.header.is_vulkan && variable.qualifiers.remove(LayoutName::OriginUpperLeft) {
        variable.is_redeclared = !variable.qualifiers.layout.is_empty();
        return;
    }
    let has_integer_centres = variable.qualifiers.states(LayoutName::PixelCenterInteger);
    let qualifiers = Qualifiers::of_precision(variable.qualifiers.precision);
    if !reads_y(tree, global) {
        return;
    }
    let (name, from) = (names::unused(tree, HEIGHT, needs), BuiltIn::FragCoord.name());
    needs.warn(from, format!("`{from}.y` is flipped, so the application must set `{name}` to the height in pixels"));
    let height = tree.add_global(Variable::new(&name, Type::FLOAT, Storage::Uniform, qualifiers));
    needs.remaps.push(Remap::FramebufferHeight { name });
    mirror(tree, global, &if has_integer_centres { arithmetic(Op::Subtract, height, float(1.0)) } else { height });
}

/// The lanes that `expr` takes from the vector, if it is a swizzle of it or a constant index into it.
fn lanes_of(expr: &Expr, global: usize) -> Option<Vec<u32>> {
    expr.operands.first().filter(|whole| whole.kind == Kind::Global(global))?;
    if let Kind::Swizzle(lanes) = &expr.kind { Some(lanes.clone()) } else { expr.known_index().map(|lane| vec![lane]) }
}

fn reads_y(tree: &Tree, global: usize) -> bool {
    let mut mentions = 0;
    tree.walk_expressions(&mut |expr| {
        mentions += i32::from(expr.kind == Kind::Global(global));
        mentions -= i32::from(lanes_of(expr, global).is_some_and(|lanes| !lanes.contains(&1)));
    });
    mentions > 0
}

/// Makes the code see `end - y` for the y of an input.
fn mirror(tree: &mut Tree, global: usize, end: &Expr) {
    fn visit(expr: &mut Expr, global: usize, mirrored: &impl Fn(&[u32]) -> Expr) {
        let all = (expr.kind == Kind::Global(global)).then(|| (0..expr.ty.lanes()).collect());
        match all.or_else(|| lanes_of(expr, global)) {
            Some(lanes) => *expr = mirrored(&lanes),
            None => expr.operands.iter_mut().for_each(|operand| visit(operand, global, mirrored)),
        }
    }
    let input = tree.global(global);
    let mirrored = |lanes: &[u32]| {
        let part = |run: &[u32]| match swizzle(input.clone(), run) {
            y if run == [1] => arithmetic(Op::Subtract, end.clone(), y),
            others => others,
        };
        let mut parts = Vec::from_iter(lanes.chunk_by(|&a, &b| a != 1 && b != 1).map(part));
        if parts.len() == 1 { parts.remove(0) } else { construct(input.ty.with_lanes(lanes.len() as u32), parts) }
    };
    for statement in tree.functions.iter_mut().flat_map(|function| &mut function.body) {
        statement.rewrite_roots(&mut |root| visit(root, global, &mirrored));
    }
}

fn upside_down(offset: Expr) -> Expr {
    let pair = |lanes: [f64; 2]| Expr::constant(Constant::new(offset.ty.clone(), lanes.map(Literal::Float)));
    match &offset.kind {
        Kind::Constant(known) => pair([known.scalars[0].float(), 0.0 - known.scalars[1].float()]),
        _ => arithmetic(Op::Multiply, offset.clone(), pair([1.0, -1.0])),
    }
}
