//! `lunargoo FILE...`

use std::path::Path;

use lunargoo::{Compiler, Emit, Output, Source};

use super::arguments::Translate;
use super::{Status, UsageError, files, render, say};

pub fn run(arguments: &Translate) -> Result<Status, UsageError> {
    let options = arguments.compile.options()?;
    let sources: Vec<Source> =
        arguments.files.iter().map(|path| files::read(path, arguments.compile.stage)).collect::<Result<_, _>>()?;
    if arguments.output.is_some() && sources.iter().any(|source| source.stage() != sources[0].stage()) {
        return Err(UsageError("-o takes one stage; use --out-dir for several".into()));
    }
    let translation = match Compiler::new(options.clone()).compile(&sources) {
        Ok(translation) => translation,
        Err(error) => {
            error.diagnostics().iter().for_each(|diagnostic| say(&render(diagnostic)));
            return Ok(Status::of(&error));
        }
    };
    translation.warnings.iter().filter(|_| !arguments.compile.no_warnings).for_each(|warning| say(&render(warning)));

    let (mut staged, mut written) = (Vec::new(), Vec::new());
    for output in &translation.stages {
        let (input, _) = arguments
            .files
            .iter()
            .zip(&sources)
            .find(|(_, source)| source.stage() == output.stage())
            .expect("each stage had a source");
        let name = if input == Path::new("-") {
            format!("stdin.{}", output.stage().suffix()).into()
        } else {
            input.file_name().unwrap_or_default().to_owned()
        };
        match arguments.output.clone().or(arguments.out_dir.as_ref().map(|folder| folder.join(name))) {
            Some(path) if written.contains(&path) => {
                return Err(files::failure("write", &path, &"two stages would have this name"));
            }
            Some(path) if path != Path::new("-") => {
                staged.push(files::stage(&path, joined(output, &options.emit))?);
                written.push(path);
            }
            _ => files::print(joined(output, &options.emit))?,
        }
    }
    staged.into_iter().try_for_each(files::Staged::commit)?;
    Ok(Status::Done)
}

/// The forms one after another. All but the last get a heading.
pub fn joined(output: &Output, forms: &[Emit]) -> Vec<u8> {
    let section = |(index, &form): (usize, &Emit)| {
        let text = output.text(form).unwrap_or_default();
        match form {
            _ if index + 1 == forms.len() => text.to_owned(),
            Emit::Top => format!("Top IR:\n{text}\n"),
            Emit::Bottom => format!("Bottom IR:\n{text}\n"),
            _ => format!("AST:\n{text}\n"),
        }
    };
    let module = output.spirv().unwrap_or_default().iter().flat_map(|word| word.to_le_bytes());
    forms.iter().enumerate().map(section).flat_map(String::into_bytes).chain(module).collect()
}
