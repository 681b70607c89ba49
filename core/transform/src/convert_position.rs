//! Converts the position for the clip space of another API, in the last stage before the rasteriser.
//!
//! ```text
//! gl_Position.y = -gl_Position.y;                          --flip-y
//! gl_Position.z = (gl_Position.z + gl_Position.w) * 0.5;   --clip-depth zero-to-one
//! gl_Position.z = gl_Position.z * 2.0 - gl_Position.w;     --clip-depth minus-one-to-one
//! ```
//!
//! Guarantees: every shader gets these very statements, never merged with its own, so positions that were `invariant`
//! stay so. The shader's own code never sees the result.

use lunargoo_lang::{
    BuiltIn, ClipDepth, Keyword, Layout, LayoutName, Op, Qualifiers, Site, Stage, StageLayout, Storage, Target, Type,
    Variable,
};
use lunargoo_tree::{Expr, Kind, Stmt, Tree};

use crate::edit::{arithmetic, before_outputs_leave, float, negated, replace_global, swizzle};
use crate::{Lowering, Transform};

pub const CONVERT_POSITION: Transform =
    Transform::of_program("convert-position", |target| target.flips_y || target.clip_depth.is_some(), convert);

fn convert(stages: &mut [Lowering<'_>]) {
    let given = Vec::from_iter(stages.iter().map(|stage| stage.tree.header.stage).filter(|&own| own < Stage::Fragment));
    for Lowering { tree, needs, error, .. } in stages {
        let (stage, target, name) = (tree.header.stage, needs.target, BuiltIn::Position.name());
        if stage == Stage::Mesh {
            let message = "--flip-y and --clip-depth cannot convert the positions of a mesh shader";
            *error = Some(Site::Declaration(name).error(message.into()));
            continue;
        }
        // With the same options, a vertex shader that is compiled apart takes itself for the last stage.
        if given.iter().min() == Some(&stage) && reads_earlier_position(tree) {
            let message = format!(
                "this stage reads the `{name}` of one that is compiled apart, which may have converted it already; give \
                 all stages in one call"
            );
            *error = Some(Site::Declaration(BuiltIn::In.name()).error(message));
            continue;
        }
        if stage == Stage::TessellationEvaluation && target.flips_y && target.changes_api() {
            reverse_tessellation(tree);
        }
        let is_last = given.iter().max() == Some(&stage) && stage != Stage::TessellationControl;
        let position = tree.variables().position(|variable| variable.is(BuiltIn::Position));
        let Some(position) = position.filter(|&global| is_last && tree.used_globals()[global]) else { continue };
        finish(tree, position, target);
        if target.flips_y && !target.changes_api() && target.is_glsl() {
            let message = "the API stays the same, so flipping y reverses the winding, and the application must take \
                           the other face for the front";
            needs.warn(name, message.into());
        }
    }
}

fn reads_earlier_position(tree: &Tree) -> bool {
    let mut found = false;
    tree.walk_expressions(&mut |expr| {
        if let (Kind::Member(member), [Expr { ty: Type::Struct(block), .. }]) = (&expr.kind, &expr.operands[..])
            && let Kind::Global(global) = expr.root().kind
        {
            found |= tree.globals[global].variable.is(BuiltIn::In)
                && block.members[*member as usize].built_in() == Some(BuiltIn::Position);
        }
    });
    found
}

fn finish(tree: &mut Tree, global: usize, target: &Target) {
    let (position, mut statements) = (tree.global(global), Vec::new());
    // Outputs are undefined once a vertex is emitted, but drivers keep them, and shaders rely on that.
    if tree.header.stage == Stage::Geometry {
        let mut qualifiers = Qualifiers::of_precision(position.precision);
        qualifiers
            .keywords
            .extend(Some(Keyword::Precise).filter(|&it| tree.globals[global].variable.qualifiers.has(it)));
        let own = tree.add_global(Variable::new("position", position.ty.clone(), Storage::Private, qualifiers));
        replace_global(tree, global, &own);
        statements.push(Stmt::Assign(position.clone(), own));
    }
    let [y, z, w] = [1, 2, 3].map(|lane| swizzle(position.clone(), &[lane]));
    statements.extend(target.flips_y.then(|| Stmt::Assign(y.clone(), negated(y))));
    // Each product is exact, so a driver that fuses it gets the same.
    statements.extend(target.clip_depth.map(|range| {
        let depth = match range == ClipDepth::ZeroToOne {
            true => arithmetic(Op::Multiply, arithmetic(Op::Add, z.clone(), w), float(0.5)),
            false => arithmetic(Op::Subtract, arithmetic(Op::Multiply, z.clone(), float(2.0)), w),
        };
        Stmt::Assign(z, depth)
    }));
    before_outputs_leave(tree, &statements);
}

/// Vulkan turns the tessellation domain upside down as well as the framebuffer. Once the flip has undone the second,
/// the first would leave these triangles, and no others, facing the other way.
fn reverse_tessellation(tree: &mut Tree) {
    let layouts = &mut tree.header.layouts;
    let states =
        |name: LayoutName| layouts.iter().flat_map(|declared| &declared.layout).any(|entry| entry.name == name);
    let order = if states(LayoutName::Cw) { LayoutName::Ccw } else { LayoutName::Cw };
    if states(LayoutName::Isolines) || states(LayoutName::PointMode) {
        return;
    }
    for declared in &mut *layouts {
        declared.layout.retain(|entry| !matches!(entry.name, LayoutName::Cw | LayoutName::Ccw));
    }
    match layouts.iter_mut().find(|declared| declared.storage == Storage::In) {
        Some(declared) => declared.layout.push(Layout::word(order)),
        None => layouts.push(StageLayout { storage: Storage::In, layout: vec![Layout::word(order)] }),
    }
    layouts.retain(|declared| !declared.layout.is_empty());
}
