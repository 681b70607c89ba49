//! Fits each declaration to the target: its type, its qualifiers and its layout.

use std::rc::Rc;

use lunargoo_lang::{
    BuiltIn, Effects, Keyword, Layout, LayoutName, Needs, Op, Qualifiers, Remap, Result, Since, Site, Stage, Storage,
    Struct, Target, Type, Usage, Variable, Version, built_in, feature, language,
};
use lunargoo_tree::{Global, Kind, Tree};

use super::edit::in_arrays_of;
use crate::Transform;

pub const ADAPT_DECLARATIONS: Transform =
    Transform::checked("adapt-declarations", Target::is_named, |stage| adapt(stage.tree, &mut stage.needs));

fn adapt(tree: &mut Tree, needs: &mut Needs<'_>) -> Result<()> {
    let (stage, source) = (tree.header.stage, tree.header.version);
    for declared in &mut tree.header.layouts {
        declared.layout.retain(|entry| (entry.name, entry.value) != (LayoutName::Invocations, Some(1)));
        for entry in &declared.layout {
            needs.require(
                language::layout(entry.name, declared.storage, &Type::Void, stage),
                &format!("`{}`", entry.name),
                Site::Declaration(entry.name.word()),
            )?;
        }
    }
    tree.header.layouts.retain(|declared| !declared.layout.is_empty());
    if tree.header.intrinsics != Default::default() {
        let what = if tree.header.intrinsics.controls_floats() { "a float control" } else { "a SPIR-V intrinsic" };
        needs.require(feature::SPIRV_INTRINSICS, what, Site::Declaration(feature::SPIRV_INTRINSICS.extensions[0]))?;
    }
    // Only stages that feed another may have it from ES 3.00 on.
    tree.header.invariant_all &= needs.target.has(language::keyword(Keyword::Invariant))
        && !(stage == Stage::Fragment && needs.target.has(feature::IN_AND_OUT));
    check_built_in_members(tree, needs)?;
    place_colour_outputs(tree, needs);
    let used = tree.used_globals();
    for (index, is_used) in used.into_iter().enumerate() {
        let mut global = tree.globals[index].clone();
        let adapted = match global.variable.storage {
            // The output is read back, and gets the number instead if the target lacks the name.
            _ if global.variable.is_limit() => Ok(()),
            _ if global.variable.is_built_in() => adapt_built_in(&mut global.variable, is_used, stage, source, needs),
            Storage::Private | Storage::Const if !is_used => Ok(()),
            _ => adapt_variable(&mut global, tree, needs)
                .and_then(|()| state_image_access(tree, index, &mut global.variable, needs)),
        };
        match adapted {
            Err(error) if is_used => return Err(error),
            Err(error) => {
                let name = global.variable.visible_name().to_owned();
                needs.warn(&name, format!("`{name}` is never used, and is left out: {error}"));
                global.variable = Variable::new(&name, Type::BOOL, Storage::Private, Qualifiers::default());
                global.initializer = None;
            }
            Ok(()) => {}
        }
        tree.globals[index] = global;
    }
    let is_precise = tree.functions.iter().flat_map(|function| &function.locals).any(|local| local.is_precise);
    if is_precise && !needs.take(feature::PRECISE) {
        needs.warn(
            "precise",
            "the target has no `precise`: the arithmetic is kept as written, but a driver may regroup it".into(),
        );
        tree.functions.iter_mut().flat_map(|function| &mut function.locals).for_each(|local| local.is_precise = false);
    }
    for parameter in tree.functions.iter_mut().flat_map(|function| &mut function.signature.parameters) {
        parameter.qualifiers.keywords.retain(|&keyword| keyword != Keyword::Precise || needs.take(feature::PRECISE));
    }
    Ok(())
}

fn since(built_in: &str, stage: Stage) -> Option<Since> {
    BuiltIn::named(built_in)?.since(stage)
}

fn require_built_in(name: &str, stage: Stage, source: Version, needs: &mut Needs<'_>) -> Result<()> {
    let site = Site::Declaration(name);
    match since(name, stage) {
        Some(since) => needs.require(since, &format!("`{name}`"), site),
        None if built_in::is_fixed_function(name) && needs.target.has_fixed_function() => Ok(()),
        None if built_in::is_fixed_function(name) => Err(needs.refuse(&format!("`{name}`"), site)),
        None => needs.require_unknown(name, source, site),
    }
}

/// Those of `gl_in` and `gl_out`.
fn check_built_in_members(tree: &Tree, needs: &mut Needs<'_>) -> Result<()> {
    let mut names = Vec::new();
    tree.walk_expressions(&mut |expr| {
        if let (Kind::Member(index), Some(Type::Struct(block))) =
            (&expr.kind, expr.operands.first().map(|whole| &whole.ty))
        {
            names.extend(Some(&block.members[*index as usize].name).filter(|name| built_in::is_reserved(name)));
        }
    });
    names.into_iter().try_for_each(|name| require_built_in(name, tree.header.stage, tree.header.version, needs))
}

fn adapt_built_in(
    variable: &mut Variable,
    is_used: bool,
    stage: Stage,
    source: Version,
    needs: &mut Needs<'_>,
) -> Result<()> {
    let (target, name) = (needs.target, variable.name.clone());
    if let Some(block) = variable.block() {
        let members_fit = block.members.iter().all(|member| {
            since(&member.name, stage).map_or(target.has_fixed_function(), |since| target.version.has(since))
        });
        let can_redeclare = target.has(Since::both(410, 320).or(&["GL_ARB_separate_shader_objects"]))
            && target.version.has(feature::IO_BLOCKS)
            && members_fit
            && target.version.is_es() == source.is_es();
        let captures = block.members.iter().any(|member| !member.qualifiers.layout.is_empty());
        if captures
            && variable.is_redeclared
            && !(can_redeclare
                && target.has(language::layout(LayoutName::XfbOffset, variable.storage, &Type::Void, stage)))
        {
            return Err(
                needs.refuse(&format!("transform feedback from `{}`", block.name()), Site::Declaration(block.name()))
            );
        }
        variable.is_redeclared &= can_redeclare;
        return Ok(());
    }
    use BuiltIn::{FragColor, FragCoord, FragData, FragDepth, FragDepthExt};
    let is_declared_by_use =
        matches!(variable.built_in(), Some(FragColor | FragCoord | FragData | FragDepth | FragDepthExt));
    if is_used {
        require_built_in(&name, stage, source, needs)?;
    } else if since(&name, stage).is_none_or(|since| !target.version.has(since)) || is_declared_by_use {
        *variable = Variable::new("unused", Type::BOOL, Storage::Private, Qualifiers::default());
        return Ok(());
    }
    adapt_qualifiers(&mut variable.qualifiers, &name, variable.storage, &variable.ty, stage, needs)?;
    let says_something = matches!(variable.ty, Type::Array(..))
        || !variable.qualifiers.layout.is_empty()
        || variable.qualifiers.keywords.iter().any(|&k| k > Keyword::Invariant);
    variable.is_redeclared &= says_something;
    Ok(())
}

fn adapt_variable(Global { variable, initializer }: &mut Global, tree: &Tree, needs: &mut Needs<'_>) -> Result<()> {
    let (target, storage, stage, source) = (needs.target, variable.storage, tree.header.stage, tree.header.version);
    let source_name = variable.visible_name().to_owned();
    let (name, site) =
        (tree.renames.get(&source_name).unwrap_or(&source_name).clone(), Site::Declaration(&source_name));
    needs.require_type(&variable.ty, site)?;
    let (is_attribute, is_varying) =
        (storage == Storage::In && stage == Stage::Vertex, matches!(storage, Storage::In | Storage::Out));
    let has_integers = variable.ty.contains(&Type::is_integer);
    let is_array_of_arrays_of_blocks = variable.block().is_some()
        && variable.ty.dimensions().matches('[').count() > 1 + usize::from(variable.is_per_vertex(stage));
    let is_interpolated = matches!((stage, storage), (Stage::Vertex, Storage::Out) | (Stage::Fragment, Storage::In));
    let nests_aggregates = variable.block().is_none()
        && variable.ty.is_aggregate()
        && (0..variable.ty.part_count()).any(|index| variable.ty.part(index).is_aggregate());
    let rules = [
        (storage == Storage::Buffer, feature::BUFFER_BLOCKS, "a buffer block"),
        (storage == Storage::Shared && variable.block().is_some(), feature::SHARED_BLOCKS, "a `shared` block"),
        (storage == Storage::InOut, feature::FRAMEBUFFER_FETCH, "an `inout` variable"),
        (is_varying && has_integers, feature::FULL_INTEGERS, "an input or output of integers"),
        (
            is_array_of_arrays_of_blocks,
            Since::desktop(430).or(feature::ARRAYS_OF_ARRAYS.extensions),
            "an array of arrays of blocks",
        ),
        (is_attribute && variable.ty.is_aggregate(), Since::desktop(150), "an array as a vertex input"),
        (
            is_varying && matches!(variable.ty.innermost(), Type::Struct(_)),
            feature::STRUCT_VARYINGS,
            "a struct as an input or output",
        ),
        (
            is_interpolated && nests_aggregates,
            Since::desktop(150),
            "an array or struct within another, as an input or output,",
        ),
    ];
    rules.into_iter().filter(|rule| rule.0).try_for_each(|(_, since, what)| needs.require(since, what, site))?;

    if let Some(value) =
        initializer.take_if(|_| storage == Storage::Uniform && !target.has(feature::UNIFORM_INITIALISERS))
    {
        needs.warn(
            &name,
            format!("the target has no initialisers of uniforms, so the application must set `{name}` to {value}"),
        );
    }
    let is_bound_by_shader = storage == Storage::Buffer || variable.ty.has_usage(Usage::Storage);
    if is_bound_by_shader
        && target.version.is_es()
        && !source.is_es()
        && !variable.qualifiers.states(LayoutName::Binding)
    {
        needs.warn(&name, format!("`{name}` has no `binding`, and in ES the application cannot change it from 0"));
    }
    // Before 1.50 and in ES, integers must be `flat` on both sides.
    if has_integers
        && storage == Storage::Out
        && stage == Stage::Vertex
        && variable.block().is_none()
        && !target.has(Since::both(150, 310))
    {
        variable.qualifiers.add(Keyword::Flat);
    }
    // WebGL 2 has only std140, which is one of the layouts that `packed` allows.
    if target.version.is_es() && target.version.number == 300 && variable.qualifiers.remove(LayoutName::Packed) {
        variable.qualifiers.layout.insert(0, Layout::word(LayoutName::Std140));
        needs.remaps.push(Remap::BlockLayout { name: source_name.clone(), layout: LayoutName::Std140.word() });
    }
    adapt_qualifiers(&mut variable.qualifiers, &name, storage, &variable.ty, stage, needs)?;
    if let Some(block) = variable.block() {
        let mut members = block.members.clone();
        for member in &mut members {
            let on = if member.qualifiers.states(LayoutName::Location) { &variable.ty } else { &member.ty };
            adapt_qualifiers(&mut member.qualifiers, &member.name, storage, on, stage, needs)?;
        }
        variable.ty = in_arrays_of(
            &variable.ty,
            &Type::Struct(Rc::new(Struct { key: block.key.clone(), is_block: true, members })),
        );
    }
    Ok(())
}

fn adapt_qualifiers(
    qualifiers: &mut Qualifiers,
    name: &str,
    storage: Storage,
    ty: &Type,
    stage: Stage,
    needs: &mut Needs<'_>,
) -> Result<()> {
    let site = Site::Declaration(name);
    for keyword in std::mem::take(&mut qualifiers.keywords) {
        let (word, since): (&str, _) = (keyword.into(), language::keyword(keyword));
        match keyword {
            // The stage that writes it decides, and later versions let no other say it.
            Keyword::Invariant if storage == Storage::In && (needs.target.has(feature::INVARIANT_ON_ONE_SIDE) || built_in::is_reserved(name)) => {}
            _ if needs.take(since) => qualifiers.add(keyword),
            Keyword::Smooth => {}
            Keyword::Precise | Keyword::Invariant => needs.warn(name, format!("the target has no `{word}`: the arithmetic of `{name}` is kept as written, but a driver may regroup it")),
            _ => needs.require(since, &format!("`{word}`"), site)?,
        }
    }
    for entry in std::mem::take(&mut qualifiers.layout) {
        let since = language::layout(entry.name, storage, ty, stage);
        match entry.name {
            _ if needs.take(since) => qualifiers.layout.push(entry),
            hint if (LayoutName::DepthAny..=LayoutName::DepthUnchanged).contains(&hint) => {}
            LayoutName::Location | LayoutName::Binding => needs.warn(
                name,
                format!("the target cannot say `{entry}`, so the application must find or set it for `{name}`"),
            ),
            _ => needs.require(since, &format!("`layout({})`", entry.name), site)?,
        }
    }
    Ok(())
}

/// ES wants a location on each of several outputs, where the desktop lets the application give them.
fn place_colour_outputs(tree: &mut Tree, needs: &mut Needs<'_>) {
    let is_output = |variable: &&mut Variable| variable.storage == Storage::Out && !variable.is_built_in();
    let mut outputs: Vec<&mut Variable> =
        tree.globals.iter_mut().map(|global| &mut global.variable).filter(is_output).collect();
    if tree.header.stage != Stage::Fragment || !needs.target.version.is_es() || outputs.len() < 2 {
        return;
    }
    let size = |variable: &Variable| i64::from(if variable.ty.is_aggregate() { variable.ty.part_count() } else { 1 });
    let mut next = outputs
        .iter()
        .filter_map(|variable| Some(variable.qualifiers.layout(LayoutName::Location)?.value? + size(variable)))
        .max()
        .unwrap_or(0);
    for variable in outputs.iter_mut().filter(|variable| !variable.qualifiers.states(LayoutName::Location)) {
        needs.warn(
            &variable.name,
            format!("the target needs a location for each output, so `{}` gets {next}", variable.name),
        );
        variable.qualifiers.layout.push(Layout::number(LayoutName::Location, next));
        next += size(variable);
    }
}

/// In ES an image has a format, and is read or written but not both, unless it has one 32-bit lane.
fn state_image_access(tree: &Tree, global: usize, variable: &mut Variable, needs: &Needs<'_>) -> Result<()> {
    if !variable.ty.has_usage(Usage::Storage) || !needs.target.version.is_es() || tree.header.version.is_es() {
        return Ok(());
    }
    let (qualifiers, site) = (&mut variable.qualifiers, Site::Declaration(&variable.name));
    let Some(format) = qualifiers.layout.iter().find(|entry| entry.value.is_none()) else {
        return Err(needs.refuse("an image with no format", site));
    };
    if format.name.word().starts_with("r32") || qualifiers.has(Keyword::ReadOnly) || qualifiers.has(Keyword::WriteOnly)
    {
        return Ok(());
    }
    let (mut is_read, mut is_written) = (false, false);
    tree.walk_expressions(&mut |expr| {
        if expr.kind != Kind::Index && expr.operands.iter().any(|operand| operand.root().kind == Kind::Global(global)) {
            let is_query = expr.op().is_some_and(|op| op.info().effects == Effects::Fetch);
            is_read |= !is_query && expr.op() != Some(Op::ImageStore);
            is_written |= !is_query && expr.op() != Some(Op::ImageLoad);
        }
    });
    if is_read && is_written {
        return Err(needs.refuse(&format!("an `{}` image that is both read and written", format.name), site));
    }
    qualifiers.add(if is_written { Keyword::WriteOnly } else { Keyword::ReadOnly });
    Ok(())
}
