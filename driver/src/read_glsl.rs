//! GLSL sources to Top IR.

use lunargoo_frontend_glslang::{self as frontend, Input, Parsed};

use crate::unit::{self, Stages, Unit};
use crate::{Diagnostic, Emit, Error, Options, Source, Stage};

pub fn read<'s>(stages: &Stages<'s>, options: &Options) -> Result<Vec<Unit<'s>>, Error> {
    let parsed = stages.iter().zip(parse(stages, options));
    unit::gather(parsed.map(|((&stage, sources), parsed)| lower(stage, sources, parsed, options)))
}

fn lower<'s>(stage: Stage, sources: &[&'s Source], parsed: Parsed, options: &Options) -> Result<Unit<'s>, Error> {
    let Parsed { program, mut diagnostics } = parsed;
    if let Some(program) = program {
        match frontend::lower_for(&program, stage.inner(), crate::apis::named_target(options, false)) {
            Ok(shader) => {
                let tree = || serde_json::to_string_pretty(&program).expect("the tree is plain data") + "\n";
                let forms = Vec::from_iter(options.emit.contains(&Emit::Ast).then(|| (Emit::Ast, tree())));
                return Ok(Unit { warnings: diagnostics, forms, ..Unit::new(stage, sources, shader, options) });
            }
            Err(error) => diagnostics.push(error),
        }
    }
    Err(Error { diagnostics: diagnostics.into_iter().map(|diagnostic| Diagnostic::new(diagnostic, sources)).collect() })
}

fn parse(stages: &Stages<'_>, options: &Options) -> Vec<Parsed> {
    let parse_as = |default_version: u16| -> Vec<Parsed> {
        let parse = |(stage, units): (&Stage, &Vec<&Source>)| {
            let units: Vec<&str> = units.iter().map(|unit| unit.text()).collect();
            frontend::parse_within(
                &Input { stage: stage.inner(), units: &units, preamble: options.preamble(), default_version },
                &options.limits,
            )
        };
        stages.iter().map(parse).collect()
    };
    // How far it got: the first stage with an error, and the place of that.
    let progress = |parsed: &[Parsed]| {
        let failed = parsed.iter().enumerate().find(|(_, stage)| stage.program.is_none());
        failed.map(|(index, stage)| (index, stage.diagnostics.last().map(|error| (error.span.file, error.span.line))))
    };
    let as_es = parse_as(100);
    let Some(es_progress) = progress(&as_es) else { return as_es };
    let as_desktop = parse_as(110);
    // If it is valid as neither, the later error is more likely the one that its author would see.
    if progress(&as_desktop).is_none_or(|reached| reached > es_progress) { as_desktop } else { as_es }
}
