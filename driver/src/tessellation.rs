//! SPIR-V lets either tessellation stage describe the patch, and HLSL does it in the first. In GLSL each part of the
//! description has one stage, so it moves there. A module that is written keeps it where it was.

use lunargoo_lang::{Diagnostic, Language, Layout, LayoutName, Result, Span, StageLayout, Storage};

use crate::unit::{self, Unit};
use crate::{Emit, Error, Options, Stage};

const DOMAINS: &[LayoutName] = &[LayoutName::Triangles, LayoutName::Quads, LayoutName::Isolines];
const SPACINGS: &[LayoutName] =
    &[LayoutName::EqualSpacing, LayoutName::FractionalEvenSpacing, LayoutName::FractionalOddSpacing];
/// Lines and points have no winding.
const WINDINGS: &[LayoutName] = &[LayoutName::Cw, LayoutName::Ccw, LayoutName::Isolines, LayoutName::PointMode];

pub fn describe_for_glsl(units: &mut [Unit<'_>], options: &Options) -> std::result::Result<(), Error> {
    // With no forms, a back end of the user's is given GLSL's terms.
    if options.language() != Language::Glsl || (!options.emit.is_empty() && !options.emit.contains(&Emit::Glsl)) {
        return Ok(());
    }
    let given = |stage: Stage| units.iter().find(|unit| unit.stage == stage).map(for_other_stage);
    let (from_control, from_evaluation) = (given(Stage::TessellationControl), given(Stage::TessellationEvaluation));
    let described = unit::each(units, |unit| {
        let from_other = match unit.stage {
            Stage::TessellationControl => &from_evaluation,
            Stage::TessellationEvaluation => &from_control,
            _ => return Ok(()),
        };
        match from_other {
            Some(entries) => entries.iter().for_each(|entry| adopt(unit, entry)),
            None => leave_out(unit)?,
        }
        if from_other.is_none() && unit.target.source_module.is_some() { check_complete(unit) } else { Ok(()) }
    });
    described.map(drop)
}

fn for_other_stage(unit: &Unit<'_>) -> Vec<(Storage, Layout)> {
    unit.target.source_module.iter().flat_map(|module| module.for_other_stage.clone()).collect()
}

fn states_any(unit: &Unit<'_>, names: &[LayoutName]) -> bool {
    unit.shader.header.layouts.iter().flat_map(|declared| &declared.layout).any(|entry| names.contains(&entry.name))
}

/// It takes the place of the stage's own choice, which some compilers of HLSL fill in with a default.
fn adopt(unit: &mut Unit<'_>, (storage, entry): &(Storage, Layout)) {
    let choices = [DOMAINS, SPACINGS, &WINDINGS[..2]].into_iter().find(|names| names.contains(&entry.name));
    let is_replaced = |own: &Layout| own.name == entry.name || choices.is_some_and(|names| names.contains(&own.name));
    let layouts = &mut unit.shader.header.layouts;
    match layouts.iter_mut().find(|declared| declared.storage == *storage) {
        Some(declared) => {
            declared.layout.retain(|own| !is_replaced(own));
            declared.layout.push(*entry);
        }
        None => layouts.push(StageLayout { storage: *storage, layout: vec![*entry] }),
    }
}

/// The other stage is refused if it lacks any of these, but it cannot tell that it lacks `point_mode`.
fn leave_out(unit: &mut Unit<'_>) -> Result<()> {
    let entries: Vec<String> = for_other_stage(unit).iter().map(|(_, entry)| entry.to_string()).collect();
    let message = format!("GLSL can state `{}` only in the other tessellation stage", entries.join(", "));
    if for_other_stage(unit).iter().any(|(_, entry)| entry.name == LayoutName::PointMode) {
        return Err(give_both(&message));
    }
    if !entries.is_empty() {
        unit.warnings.push(Diagnostic::warning(Span::default(), format!("{message}, so it is left out here")));
    }
    Ok(())
}

/// GLSL would fill in defaults.
fn check_complete(unit: &Unit<'_>) -> Result<()> {
    let needed: &[(&str, &[LayoutName])] = match unit.stage {
        Stage::TessellationControl => &[("size", &[LayoutName::Vertices])],
        _ => &[("domain", DOMAINS), ("spacing", SPACINGS), ("winding", WINDINGS)],
    };
    match needed.iter().find(|(_, names)| !states_any(unit, names)) {
        Some((what, _)) => Err(give_both(&format!("the patch's {what} is stated in the other tessellation stage"))),
        None => Ok(()),
    }
}

fn give_both(reason: &str) -> Diagnostic {
    Diagnostic::error(Span::default(), format!("{reason}, so give both stages in one call"))
}
