//! Built-in variables that the target lacks, or knows by another name.

use std::rc::Rc;

use lunargoo_lang::{
    Api, BuiltIn, Constant, Keyword, Layout, LayoutName, Literal, Needs, Op, Precision, Qualifiers, Remap, Result,
    Scalar, Since, Site, Stage, Storage, Target, Type, Variable, built_in, feature, language,
};
use lunargoo_tree::{Expr, Global, Kind, Stmt, Tree};

use super::edit::{before_outputs_leave, finish_output, replace_global, retype};
use super::names;
use crate::Transform;

const ES_DRAW_BUFFERS: u32 = 4;
/// OpenGL promises this many lights, texture coordinates and draw buffers.
const FIXED_FUNCTION_UNITS: u32 = 8;

pub const REPLACE_BUILT_INS: Transform =
    Transform::checked("replace-built-ins", Target::is_named, |stage| rewrite(stage.tree, &mut stage.needs));

fn rewrite(tree: &mut Tree, needs: &mut Needs<'_>) -> Result<()> {
    let (target, stage) = (needs.target, tree.header.stage);
    let mut layouts = tree.header.layouts.iter().flat_map(|declared| &declared.layout);
    let tests_early = layouts.any(|entry| entry.name == LayoutName::EarlyFragmentTests);
    let broadcasts = broadcasts(tree);
    for (index, is_used) in tree.used_globals().into_iter().enumerate() {
        let reach = constant_reach(tree, index);
        let variable = &mut tree.globals[index].variable;
        let (name, known) = (variable.name.clone(), variable.built_in());
        let is_bounding_box =
            matches!(known, Some(BuiltIn::BoundingBox | BuiltIn::BoundingBoxExt | BuiltIn::BoundingBoxOes));
        let refusal = |needs: &Needs<'_>| Err(needs.refuse(&format!("`{name}`"), Site::Declaration(&name)));
        match known {
            _ if !is_used || !built_in::is_reserved(&name) => {}
            // After early tests it has no effect, and ES forbids writing it.
            Some(BuiltIn::FragDepth) if tests_early && target.version.is_es() => {
                let qualifiers = Qualifiers::of_precision(variable.qualifiers.precision);
                *variable = Variable::new("depth", variable.ty.clone(), Storage::Private, qualifiers);
            }
            Some(BuiltIn::FragDepth | BuiltIn::FragDepthExt) => {
                variable.name =
                    if target.version.number == 100 { BuiltIn::FragDepthExt } else { BuiltIn::FragDepth }.name().into()
            }
            // It is only a hint, and the desktop has no use for it.
            _ if is_bounding_box && !target.version.is_es() => {
                *variable = Variable::new("boundingBox", variable.ty.clone(), Storage::Private, Qualifiers::default());
            }
            _ if is_bounding_box && target.version.number == 320 => variable.name = BuiltIn::BoundingBox.name().into(),
            _ if is_bounding_box && target.has_android_pack() => variable.name = BuiltIn::BoundingBoxExt.name().into(),
            Some(BuiltIn::LastFragData) if target.has(feature::IN_AND_OUT) => return refusal(needs),
            Some(BuiltIn::FragColor | BuiltIn::FragData)
                if target.has(feature::IN_AND_OUT) && !target.has_fixed_function() =>
            {
                let length =
                    reach.unwrap_or(if target.version.is_es() { ES_DRAW_BUFFERS } else { FIXED_FUNCTION_UNITS });
                let variable = make_ordinary(tree, index, &name, length, needs);
                let is_placed = target.has(language::layout(LayoutName::Location, Storage::Out, &Type::Void, stage));
                variable.qualifiers.layout.extend(is_placed.then(|| Layout::number(LayoutName::Location, 0)));
                if target.version.is_es() && reach.is_none() {
                    index_through_copy(tree, index, needs);
                }
                if known == Some(BuiltIn::FragColor) && broadcasts {
                    broadcast(tree, index, is_placed, needs);
                }
            }
            Some(BuiltIn::FragColor) if broadcasts && tree.header.version.is_es() => {
                _ = needs.take(feature::DRAW_BUFFERS)
            }
            Some(BuiltIn::SecondaryFragColorExt | BuiltIn::SecondaryFragDataExt) if target.version.number != 100 => {
                let since = language::layout(LayoutName::Index, Storage::Out, &Type::Void, stage);
                needs.require(since, "a second source for blending", Site::Declaration(&name))?;
                let place = [Layout::number(LayoutName::Location, 0), Layout::number(LayoutName::Index, 1)];
                make_ordinary(tree, index, name.trim_end_matches("EXT"), 1, needs).qualifiers.layout.extend(place);
            }
            Some(BuiltIn::FragData) if reach != Some(1) => {
                needs.require(feature::DRAW_BUFFERS, "more than one colour output", Site::Declaration(&name))?;
                if target.version.is_es() && reach.is_none() {
                    let colour = Rc::new(variable.ty.part(0));
                    retype(tree, index, Type::Array(colour, ES_DRAW_BUFFERS));
                    index_through_copy(tree, index, needs);
                }
            }
            _ if (built_in::is_fixed_function(&name) && !target.has_fixed_function())
                || (matches!(known, Some(BuiltIn::DepthRange | BuiltIn::NumSamples)) && target.api != Api::OpenGl) =>
            {
                // What a vertex shader writes as the front colour, a fragment shader reads as the colour.
                let linked = match (known, stage) {
                    (Some(BuiltIn::Color), Stage::Fragment) => BuiltIn::FrontColor.name(),
                    (Some(BuiltIn::SecondaryColor), Stage::Fragment) => BuiltIn::FrontSecondaryColor.name(),
                    _ => &name,
                };
                let variable = make_ordinary(tree, index, linked, reach.unwrap_or(0).max(FIXED_FUNCTION_UNITS), needs);
                needs.warn(
                    &name,
                    format!("the target has no `{name}`, so the output declares `{}` in its place", variable.name),
                );
                if let Some(
                    BuiltIn::FrontColor
                    | BuiltIn::BackColor
                    | BuiltIn::FrontSecondaryColor
                    | BuiltIn::BackSecondaryColor,
                ) = known
                {
                    finish_output(tree, index, clamped);
                }
            }
            _ => {}
        }
    }
    if stage == Stage::Fragment && !target.has(feature::IN_AND_OUT) {
        outputs_to_built_ins(tree, needs)?;
    }
    Ok(())
}

/// As OpenGL does to a vertex's colours before it interpolates them, unless the application turns that off.
fn clamped(colour: Expr) -> Expr {
    let [low, high] = [0.0, 1.0].map(|end| Expr::constant(Constant::splat(Type::FLOAT, Literal::Float(end))));
    Expr::new(Kind::op(Op::Clamp), colour.ty.clone(), colour.precision, vec![colour, low, high])
}

/// Whether the one built-in colour goes to every draw buffer. Blending from two sources allows only one buffer.
fn broadcasts(tree: &Tree) -> bool {
    let has = |name: &str| tree.header.extensions.iter().any(|extension| extension.name == name);
    let has_second = tree.globals.iter().any(|global| global.variable.is(BuiltIn::SecondaryFragColorExt));
    (!tree.header.version.is_es() || has("GL_EXT_draw_buffers") || has("GL_NV_draw_buffers")) && !has_second
}

/// Copies the colour to the other draw buffers. With no locations, only one array is sure to lie in order.
fn broadcast(tree: &mut Tree, global: usize, is_placed: bool, needs: &mut Needs<'_>) {
    let count =
        if needs.target.version.is_es() || needs.target.is_vulkan() { ES_DRAW_BUFFERS } else { FIXED_FUNCTION_UNITS };
    let (mut colour, mut variable) = (tree.global(global), tree.globals[global].variable.clone());
    variable.ty = Type::Array(Rc::new(colour.ty.clone()), count - u32::from(is_placed));
    let copies = if is_placed {
        variable.name = names::unused(tree, &format!("{}Copies", variable.name), needs);
        variable.qualifiers.set(LayoutName::Location, 1);
        needs.remaps.push(Remap::Variable { name: variable.name.clone(), from: BuiltIn::FragColor.name().into() });
        tree.add_global(variable)
    } else {
        tree.globals[global].variable = variable;
        colour = tree.global(global).part(0);
        replace_global(tree, global, &colour);
        tree.global(global)
    };
    let copy = |index: u32| Stmt::Assign(copies.part(index), colour.clone());
    before_outputs_leave(tree, &Vec::from_iter((u32::from(!is_placed)..copies.ty.part_count()).map(copy)));
}

/// ES indexes an array of outputs only by constants, so the shader works on an array of its own.
fn index_through_copy(tree: &mut Tree, global: usize, needs: &mut Needs<'_>) {
    let name = BuiltIn::FragData.name();
    let message =
        format!("`{name}` has an index that is not constant, so it is taken to have {ES_DRAW_BUFFERS} elements");
    needs.warn(name, message);
    let output = tree.add_global(tree.globals[global].variable.clone());
    let variable = &mut tree.globals[global].variable;
    *variable = Variable::new(
        "colours",
        variable.ty.clone(),
        Storage::Private,
        Qualifiers::of_precision(variable.qualifiers.precision),
    );
    let own = tree.global(global);
    write_through(tree, (0..own.ty.part_count()).map(|index| (output.part(index), own.part(index))).collect());
}

fn make_ordinary<'p>(
    tree: &'p mut Tree,
    global: usize,
    name: &str,
    array_length: u32,
    needs: &mut Needs<'_>,
) -> &'p mut Variable {
    let name = names::unused(tree, &built_in::stand_in(name), needs);
    let variable = &mut tree.globals[global].variable;
    let from = std::mem::replace(&mut variable.name, name.clone());
    needs.remaps.push(Remap::Variable { name, from });
    variable.is_redeclared = false;
    variable.qualifiers.keywords.retain(|&keyword| keyword != Keyword::Smooth);
    if let Type::Array(element, _) = variable.ty.clone() {
        retype(tree, global, Type::Array(element, array_length));
    }
    &mut tree.globals[global].variable
}

/// One more than the highest index into a global, if they are all constant.
fn constant_reach(tree: &Tree, global: usize) -> Option<u32> {
    let mut reach = Some(1);
    let variable = &tree.globals[global].variable;
    if matches!(variable.ty, Type::Array(..)) && (variable.is_built_in() || variable.storage == Storage::Out) {
        // Each mention must be matched by an index, or the array is used as a whole.
        let mut whole_uses = 0;
        tree.walk_expressions(&mut |expr| {
            whole_uses += i32::from(expr.kind == Kind::Global(global));
            if expr.kind == Kind::Index && expr.operands[0].kind == Kind::Global(global) {
                whole_uses -= 1;
                reach = reach.zip(expr.operands[1].as_index()).map(|(reach, index)| reach.max(index + 1));
            }
        });
        reach = reach.filter(|_| whole_uses == 0);
    }
    reach
}

/// `out vec4 colour` becomes `gl_FragColor`, or an element of `gl_FragData`.
fn outputs_to_built_ins(tree: &mut Tree, needs: &mut Needs<'_>) -> Result<()> {
    let is_output = |global: &Global| {
        matches!(global.variable.storage, Storage::Out | Storage::InOut) && !global.variable.is_built_in()
    };
    let outputs: Vec<(usize, Variable)> = tree
        .globals
        .iter()
        .enumerate()
        .filter(|(_, g)| is_output(g))
        .map(|(index, g)| (index, g.variable.clone()))
        .collect();
    let (mut locations, mut next, mut end) = (vec![None; tree.globals.len()], 0, 0);
    let used = tree.used_globals();
    for (index, variable) in &outputs {
        let site = Site::Declaration(&variable.name);
        if variable.ty.scalar() != Some(Scalar::Float)
            || variable.storage == Storage::InOut
            || variable.qualifiers.states(LayoutName::Index)
        {
            needs.require(Since::both(330, 300), &format!("the output `{}`", variable.name), site)?;
        }
        let location = variable
            .qualifiers
            .layout(LayoutName::Location)
            .and_then(|entry| entry.value)
            .map_or(next, |location| location as u32);
        let declared = if variable.ty.is_aggregate() { variable.ty.part_count() } else { 1 };
        next = next.max(location + declared);
        locations[*index] = used[*index].then(|| location..location + constant_reach(tree, *index).unwrap_or(declared));
        end = end.max(locations[*index].as_ref().map_or(0, |written| written.end));
        tree.globals[*index].variable.storage = Storage::Private;
    }
    let Some((_, first)) = outputs.first() else { return Ok(()) };
    if end > 1 {
        needs.require(feature::DRAW_BUFFERS, "more than one colour output", Site::Declaration(&first.name))?;
    }
    let colour = Type::Vector(Scalar::Float, 4);
    let (output, ty) =
        if end > 1 { (BuiltIn::FragData, Type::Array(Rc::new(colour), end)) } else { (BuiltIn::FragColor, colour) };
    let qualifiers = Qualifiers::of_precision(tree.header.ceiling.and(Some(Precision::Medium)));
    let built_in = tree.add_global(Variable::new(output.name(), ty, Storage::Out, qualifiers));

    // The shader works on its own variables, which keep their precision, and copies them out as it leaves.
    let mut copies = Vec::new();
    for (index, variable) in &outputs {
        let own = tree.global(*index);
        let elements: Vec<Expr> = if variable.ty.is_aggregate() {
            (0..variable.ty.part_count()).map(|element| own.part(element)).collect()
        } else {
            vec![own]
        };
        for (location, value) in locations[*index].clone().unwrap_or_default().zip(elements) {
            let whole = if end > 1 { built_in.part(location) } else { built_in.clone() };
            let lanes = Expr::new(
                Kind::Swizzle((0..value.ty.lanes()).collect()),
                value.ty.clone(),
                whole.precision,
                vec![whole.clone()],
            );
            copies.push((if value.ty == whole.ty { whole } else { lanes }, value));
        }
    }
    write_through(tree, copies);
    Ok(())
}

/// Makes `target` end up with what `own` holds: by standing in for it if nothing reads it, and
/// else by a copy wherever `main` ends.
fn write_through(tree: &mut Tree, copies: Vec<(Expr, Expr)>) {
    for (target, own) in copies {
        let (mut mentions, mut writes) = (0, 0);
        tree.walk_expressions(&mut |expr| mentions += usize::from(expr.kind == own.root().kind));
        for statement in tree.functions.iter().flat_map(|function| &function.body) {
            statement.walk(&mut |s| {
                writes += usize::from(matches!(s, Stmt::Assign(to, _) if to.root().kind == own.root().kind))
            });
        }
        let mut exact = 0;
        let is_own = |expr: &Expr| {
            expr.kind == own.kind
                && expr.root().kind == own.root().kind
                && expr.operands.get(1).map(Expr::as_index) == own.operands.get(1).map(Expr::as_index)
        };
        tree.walk_expressions(&mut |expr| exact += usize::from(is_own(expr)));
        if mentions == writes && mentions == exact {
            tree.rewrite_expressions(&mut |expr| {
                if is_own(expr) {
                    expr.clone_from(&target);
                }
            });
        } else if mentions > 0 {
            before_outputs_leave(tree, &[Stmt::Assign(target, own)]);
        }
    }
}
