//! Built-in variables that the target lacks, or knows by another name.

use std::rc::Rc;

use super::needs::{Needs, Site};
use super::{Remap, names};
use crate::diagnostic::Result;
use crate::interface::{Keyword, Layout, Qualifiers, Stage, Storage, Variable};
use crate::structure::{Expr, Global, Kind, Program, Stmt};
use crate::target::{Api, Since, feature, language};
use crate::types::{Precision, Scalar, Type};

/// Stands for `gl_` in the names of what was fixed-function state.
pub(super) const PREFIX: &str = "gla_";
const ES_DRAW_BUFFERS: u32 = 4;
/// OpenGL promises this many lights, texture coordinates and draw buffers.
const FIXED_FUNCTION_UNITS: u32 = 8;

pub(super) fn rewrite(program: &mut Program, needs: &mut Needs<'_>) -> Result<()> {
    let (target, stage) = (needs.target, program.header.stage);
    let mut layouts = program.header.layouts.iter().flat_map(|declared| &declared.layout);
    let tests_early = layouts.any(|entry| entry.name == "early_fragment_tests");
    for (index, is_used) in program.used_globals().into_iter().enumerate() {
        let reach = constant_reach(program, index);
        let variable = &mut program.globals[index].variable;
        let name = variable.name.clone();
        match name.as_str() {
            _ if !is_used || !name.starts_with("gl_") => {}
            // After early tests it has no effect, and ES forbids writing it.
            "gl_FragDepth" if tests_early && target.version.is_es() => {
                let qualifiers = Qualifiers::of_precision(variable.qualifiers.precision);
                *variable = Variable::new("depth", variable.ty.clone(), Storage::Private, qualifiers);
            }
            "gl_FragDepth" | "gl_FragDepthEXT" => {
                variable.name = if target.version.number == 100 { "gl_FragDepthEXT" } else { "gl_FragDepth" }.into()
            }
            // It is only a hint, and the desktop has no use for it.
            _ if name.starts_with("gl_BoundingBox") && !target.version.is_es() => {
                *variable = Variable::new("boundingBox", variable.ty.clone(), Storage::Private, Qualifiers::default());
            }
            _ if name.starts_with("gl_BoundingBox") && target.version.number == 320 => {
                variable.name = "gl_BoundingBox".into()
            }
            _ if name.starts_with("gl_BoundingBox") && target.has_android_pack() => {
                variable.name = "gl_BoundingBoxEXT".into()
            }
            "gl_LastFragData" if target.has(feature::IN_AND_OUT) => {
                return Err(needs.refuse("`gl_LastFragData`", Site::Declaration(&name)));
            }
            "gl_FragColor" | "gl_FragData" if target.has(feature::IN_AND_OUT) && !target.has_fixed_function() => {
                let length =
                    reach.unwrap_or(if target.version.is_es() { ES_DRAW_BUFFERS } else { FIXED_FUNCTION_UNITS });
                let variable = make_ordinary(program, index, &name, length, needs);
                let is_placed = target.has(language::layout("location", Storage::Out, &Type::Void, stage));
                variable
                    .qualifiers
                    .layout
                    .extend(is_placed.then(|| Layout { name: "location".into(), value: Some(0) }));
                if target.version.is_es() && reach.is_none() {
                    index_through_copy(program, index, needs);
                }
            }
            "gl_FragData" if reach != Some(1) => {
                needs.require(feature::DRAW_BUFFERS, "more than one colour output", Site::Declaration(&name))?;
                if target.version.is_es() && reach.is_none() {
                    variable.ty = Type::Array(Rc::new(variable.ty.part(0)), ES_DRAW_BUFFERS);
                    index_through_copy(program, index, needs);
                }
            }
            "gl_ClipVertex" if !target.has_fixed_function() => {
                return Err(needs.refuse("`gl_ClipVertex`", Site::Declaration(&name)));
            }
            _ if (language::is_fixed_function(&name) && !target.has_fixed_function())
                || (matches!(name.as_str(), "gl_DepthRange" | "gl_NumSamples") && target.api != Api::OpenGl) =>
            {
                // What a vertex shader writes as the front colour, a fragment shader reads as the colour.
                let linked = if stage == Stage::Fragment && name.ends_with("Color") && variable.storage == Storage::In {
                    name.replace("gl_", "gl_Front")
                } else {
                    name.clone()
                };
                let variable =
                    make_ordinary(program, index, &linked, reach.unwrap_or(0).max(FIXED_FUNCTION_UNITS), needs);
                needs.warn(
                    &name,
                    format!("the target has no `{name}`, so the output declares `{}` in its place", variable.name),
                );
            }
            _ => {}
        }
    }
    if stage == Stage::Fragment && !target.has(feature::IN_AND_OUT) {
        outputs_to_built_ins(program, needs)?;
    }
    Ok(())
}

/// ES indexes an array of outputs only by constants, so the shader works on an array of its own.
fn index_through_copy(program: &mut Program, global: usize, needs: &mut Needs<'_>) {
    let message =
        format!("`gl_FragData` has an index that is not constant, so it is taken to have {ES_DRAW_BUFFERS} elements");
    needs.warn("gl_FragData", message);
    let output = program.add_global(program.globals[global].variable.clone());
    let variable = &mut program.globals[global].variable;
    *variable = Variable::new(
        "colours",
        variable.ty.clone(),
        Storage::Private,
        Qualifiers::of_precision(variable.qualifiers.precision),
    );
    let own = program.global(global);
    program.write_through((0..own.ty.part_count()).map(|index| (output.part(index), own.part(index))).collect());
}

fn make_ordinary<'p>(
    program: &'p mut Program,
    global: usize,
    name: &str,
    array_length: u32,
    needs: &mut Needs<'_>,
) -> &'p mut Variable {
    let name = names::unused(program, &name.replacen("gl_", PREFIX, 1), needs);
    let variable = &mut program.globals[global].variable;
    let from = std::mem::replace(&mut variable.name, name.clone());
    needs.remaps.push(Remap::Variable { name, from });
    variable.is_redeclared = false;
    variable.qualifiers.keywords.retain(|&keyword| keyword != Keyword::Smooth);
    if let Type::Array(_, length) = &mut variable.ty {
        *length = array_length;
    }
    variable
}

/// One more than the highest index into a global, if they are all constant.
fn constant_reach(program: &Program, global: usize) -> Option<u32> {
    let mut reach = Some(1);
    let variable = &program.globals[global].variable;
    if matches!(variable.ty, Type::Array(..)) && (variable.is_built_in() || variable.storage == Storage::Out) {
        // Each mention must be matched by an index, or the array is used as a whole.
        let mut whole_uses = 0;
        program.walk_expressions(&mut |expr| {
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
fn outputs_to_built_ins(program: &mut Program, needs: &mut Needs<'_>) -> Result<()> {
    let is_output = |global: &Global| {
        matches!(global.variable.storage, Storage::Out | Storage::InOut) && !global.variable.is_built_in()
    };
    let outputs: Vec<(usize, Variable)> = program
        .globals
        .iter()
        .enumerate()
        .filter(|(_, g)| is_output(g))
        .map(|(index, g)| (index, g.variable.clone()))
        .collect();
    let (mut locations, mut next, mut end) = (vec![None; program.globals.len()], 0, 0);
    let used = program.used_globals();
    for (index, variable) in &outputs {
        let site = Site::Declaration(&variable.name);
        if variable.ty.scalar() != Some(Scalar::Float)
            || variable.storage == Storage::InOut
            || variable.qualifiers.layout("index").is_some()
        {
            needs.require(Since::both(330, 300), &format!("the output `{}`", variable.name), site)?;
        }
        let location = variable
            .qualifiers
            .layout("location")
            .and_then(|entry| entry.value)
            .map_or(next, |location| location as u32);
        let declared = if variable.ty.is_aggregate() { variable.ty.part_count() } else { 1 };
        next = next.max(location + declared);
        locations[*index] =
            used[*index].then(|| location..location + constant_reach(program, *index).unwrap_or(declared));
        end = end.max(locations[*index].as_ref().map_or(0, |written| written.end));
        program.globals[*index].variable.storage = Storage::Private;
    }
    let Some((_, first)) = outputs.first() else { return Ok(()) };
    if end > 1 {
        needs.require(feature::DRAW_BUFFERS, "more than one colour output", Site::Declaration(&first.name))?;
    }
    let colour = Type::Vector(Scalar::Float, 4);
    let (name, ty) =
        if end > 1 { ("gl_FragData", Type::Array(Rc::new(colour), end)) } else { ("gl_FragColor", colour) };
    let qualifiers = Qualifiers::of_precision(program.header.ceiling.and(Some(Precision::Medium)));
    let built_in = program.add_global(Variable::new(name, ty, Storage::Out, qualifiers));

    // The shader works on its own variables, which keep their precision, and copies them out as it leaves.
    let mut copies = Vec::new();
    for (index, variable) in &outputs {
        let own = program.global(*index);
        let elements: Vec<Expr> = if variable.ty.is_aggregate() {
            (0..variable.ty.part_count()).map(|element| own.part(element)).collect()
        } else {
            vec![own]
        };
        for (location, value) in locations[*index].clone().unwrap_or_default().zip(elements) {
            let whole = if end > 1 { built_in.part(location) } else { built_in.clone() };
            let lanes = Expr {
                kind: Kind::Swizzle((0..value.ty.lanes()).collect()),
                ty: value.ty.clone(),
                precision: whole.precision,
                operands: vec![whole.clone()],
            };
            copies.push((if value.ty == whole.ty { whole } else { lanes }, value));
        }
    }
    program.write_through(copies);
    Ok(())
}

impl Program {
    /// Makes `target` end up with what `own` holds: by standing in for it if nothing reads it, and
    /// else by a copy wherever `main` ends.
    fn write_through(&mut self, copies: Vec<(Expr, Expr)>) {
        for (target, own) in copies {
            let (mut mentions, mut writes) = (0, 0);
            self.walk_expressions(&mut |expr| mentions += usize::from(expr.kind == own.root().kind));
            for statement in self.functions.iter().flat_map(|function| &function.body) {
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
            self.walk_expressions(&mut |expr| exact += usize::from(is_own(expr)));
            if mentions == writes && mentions == exact {
                self.rewrite_expressions(&mut |expr| {
                    if is_own(expr) {
                        expr.clone_from(&target);
                    }
                });
            } else if let Some(main) = self.functions.last_mut().filter(|_| mentions > 0) {
                let copy = Stmt::Assign(target, own);
                before_each_return(&mut main.body, &copy);
                main.body.push(copy);
            }
        }
    }
}

fn before_each_return(list: &mut Vec<Stmt>, copy: &Stmt) {
    list.iter_mut().flat_map(|statement| statement.lists_mut()).for_each(|inner| before_each_return(inner, copy));
    if list.last() == Some(&Stmt::Return(None)) {
        list.insert(list.len() - 1, copy.clone());
    }
}
