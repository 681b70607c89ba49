//! `lunargoo completions` and `lunargoo man`, both made from the same description as `--help`.

use std::path::Path;

use clap::CommandFactory;
use clap_mangen::Man;

use super::arguments::Arguments;
use super::{Status, UsageError, files};

pub fn completions(shell: clap_complete::Shell) -> Result<Status, UsageError> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "lunargoo", &mut script);
    files::print(script).map(|()| Status::Done)
}

pub fn man(folder: Option<&Path>) -> Result<Status, UsageError> {
    let mut top = Arguments::command().disable_help_subcommand(true);
    top.build();
    let page = |command: &clap::Command| {
        let (man, mut text) = (Man::new(command.clone()), Vec::new());
        man.render(&mut text).expect("memory can be written");
        // The examples are laid out by hand, so roff must not fill their lines.
        let text = String::from_utf8_lossy(&text).replace(".SH EXTRA\nExamples:\n", ".SH EXAMPLES\n.nf\n");
        (man.get_filename(), text)
    };
    match folder {
        None => files::print(page(&top).1)?,
        Some(folder) => {
            let mut pages = [&top].into_iter().chain(top.get_subcommands()).map(page);
            pages.try_for_each(|(name, text)| files::write(&folder.join(name), text))?;
        }
    }
    Ok(Status::Done)
}
