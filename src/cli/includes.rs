//! The files that a shader may include, found without compiling it.
//!
//! Conditions and errors are not looked at, on purpose: a file that only another setting of the macros includes, or
//! that lies past a mistake, is a source all the same.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use lunargoo::{Options, Source};

use super::input::Reader;
use super::settings::Settings;

const LONGEST_PATH: usize = 4096;

/// At every depth, and with the limits and the preludes. The names of `source` and of the folders are relative to `base`.
pub fn named_by(source: Source, settings: &Settings, base: &Path) -> Vec<PathBuf> {
    Search::new(settings, base).add(source)
}

/// As [`named_by`] for many shaders with the same folders, limits and preludes. It follows what they share only once.
pub struct Search {
    reader: Reader,
    options: Options,
    base: PathBuf,
    waiting: Vec<Source>,
    /// Each name that has been looked for, whether in angle brackets, and from which folder.
    asked: HashSet<(String, bool, Option<PathBuf>)>,
    /// Each file that has been found, by its real folder and its name there.
    seen: HashSet<(Option<PathBuf>, Option<OsString>)>,
}

impl Search {
    pub fn new(settings: &Settings, base: &Path) -> Self {
        let reader = Reader::default();
        let options = reader.options_under(base, settings);
        let (base, waiting) = (base.to_owned(), options.preludes().to_vec());
        Self { reader, options, base, waiting, asked: HashSet::new(), seen: HashSet::new() }
    }

    /// Those that earlier shaders named may be left out.
    pub fn add(&mut self, source: Source) -> Vec<PathBuf> {
        self.waiting.push(source);
        while let Some(source) = self.waiting.pop() {
            for (name, is_system) in names(&source.text().replace("\\\n", "")) {
                if !self.asked.insert((name.to_owned(), is_system, Path::new(source.name()).parent().map(Into::into))) {
                    continue;
                }
                let Ok(found) = self.options.find_include(name, source.name(), is_system, source.stage()) else {
                    continue;
                };
                // Links to folders can give one file endless names. What it includes depends on its real folder.
                let path = self.base.join(found.name());
                let folder = path.parent().and_then(|folder| Path::new(".").join(folder).canonicalize().ok());
                if self.seen.insert((folder, path.file_name().map(ToOwned::to_owned))) {
                    self.waiting.push(found);
                }
            }
        }
        self.reader.finish().into_keys().collect()
    }
}

/// Each name that follows the word `include`, and whether it is in angle brackets.
fn names(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let comment_ends: Vec<usize> = text.match_indices("*/").map(|(at, _)| at + 2).collect();
    let mut starts = HashSet::new();
    text.match_indices("include").filter_map(move |(at, word)| {
        let mut at = at + word.len();
        let rest = loop {
            // Many words in one comment would each skip all that comes after it.
            starts.insert(at).then_some(())?;
            let rest = text[at..].trim_start_matches([' ', '\t', '\x0B', '\x0C']);
            if !rest.starts_with("/*") {
                break rest;
            }
            let least_end = text.len() - rest.len() + "/**/".len();
            at = *comment_ends.get(comment_ends.partition_point(|&end| end < least_end))?;
        };
        let is_system = rest.starts_with('<');
        let rest = rest.strip_prefix(['<', '"'])?;
        let close = if is_system { b'>' } else { b'"' };
        let length = rest.bytes().take(LONGEST_PATH).position(|byte| byte == close)?;
        Some((&rest[..length], is_system))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_however_the_line_is_spaced() {
        let text = "#include\"a.h\"\n # include /*/ \"no\" \n */ /**/\t<b/c.h>\n// included: \"no\"\n#include \"open";
        assert_eq!(names(text).collect::<Vec<_>>(), [("a.h", false), ("b/c.h", true)]);
    }
}
