//! Writes into a shader what the compiler is told beside it: macros, preludes, and the files that it includes.

use lunargoo_driver::{Options, Source};

use super::Editor;

/// A driver would refuse these, and has no need of them once the files are in place.
const INCLUDE_EXTENSIONS: [&str; 3] =
    ["GL_GOOGLE_include_directive", "GL_GOOGLE_cpp_style_line_directive", "GL_ARB_shading_language_include"];

/// Past this, files that include each other over and over are given up on.
const MAX_BYTES: usize = 1 << 24;

pub fn for_driver(source: &Source, options: &Options) -> String {
    let mut includes = Includes { options, open: Vec::new(), seen: Vec::new(), bytes: 0 };
    let preludes: Vec<String> = options.preludes().iter().map(|prelude| includes.expanded(prelude)).collect();
    let text = includes.expanded(source);
    if options.preamble().is_empty() && preludes.is_empty() {
        return text;
    }
    let (own_version, code) = split_version(&text);
    let (versions, preludes): (Vec<_>, Vec<_>) = preludes.iter().map(|prelude| split_version(prelude)).unzip();
    let version = [own_version].into_iter().chain(versions).find(|line| !line.is_empty()).unwrap_or_default();
    let added: String = preludes.iter().flat_map(|prelude| [prelude, "\n"]).collect();
    with_reserved_macros_renamed(&format!("{version}\n{}{added}{code}", options.preamble()), options.preamble())
}

/// After the `#version` line, if it has one.
fn split_version(text: &str) -> (&str, &str) {
    let editor = Editor::new(text);
    let version = editor.directives.first().filter(|directive| directive.word(0) == "version");
    text.split_at(version.map_or(0, |directive| directive.range.end))
}

/// A driver lets no shader define or undefine a macro of its own, so the shader gets another in its place.
fn with_reserved_macros_renamed(text: &str, preamble: &str) -> String {
    let given = Editor::new(preamble).directives.into_iter().map(|directive| directive.word(1));
    let reserved: Vec<&str> = given.filter(|name| name.starts_with("GL_") || name.starts_with("__")).collect();
    let mut editor = Editor::new(text);
    let directives = editor.directives.iter().filter(|directive| directive.word(0) != "extension");
    let tokens = directives.flat_map(|directive| &directive.tokens).chain(&editor.code);
    let places: Vec<usize> = tokens.filter(|token| reserved.contains(&token.text)).map(|token| token.start).collect();
    places.into_iter().for_each(|place| editor.insert(place, "lgv"));
    editor.finish()
}

struct Includes<'o> {
    options: &'o Options,
    /// The files that are being expanded.
    open: Vec<String>,
    seen: Vec<String>,
    bytes: usize,
}

impl Includes<'_> {
    /// What cannot be included becomes an `#error`, which counts only if the driver's preprocessor gets there.
    fn expanded(&mut self, source: &Source) -> String {
        let (mut editor, name) = (Editor::new(source.text()), source.name().to_owned());
        let number = self.seen.iter().position(|seen| *seen == name).unwrap_or(self.seen.len());
        self.seen.extend((number == self.seen.len()).then(|| name.clone()));
        self.open.push(name);
        self.bytes += source.text().len();
        for directive in std::mem::take(&mut editor.directives) {
            let line = &source.text()[directive.range.clone()];
            let new = match (directive.word(0), directive.word(1)) {
                ("include", opening @ ("\"" | "<")) => {
                    let name = line.split(['"', '<', '>']).nth(1).unwrap_or_default();
                    match self.options.find_include(name, source.name(), opening == "<", source.stage()) {
                        // It has a guard, or the compiler has refused it.
                        Ok(file) if self.open.iter().any(|open| open == file.name()) => String::new(),
                        Ok(file) if self.bytes < MAX_BYTES => self.expanded(&file) + "\n",
                        Ok(_) => "#error the included files are too long".to_owned(),
                        Err(message) => format!("#error {message}"),
                    }
                }
                ("pragma", "once") if self.open.len() > 1 => {
                    editor.append("#endif");
                    format!("#ifndef lgv_once_{number}\n#define lgv_once_{number}")
                }
                ("extension", name) if INCLUDE_EXTENSIONS.contains(&name) => String::new(),
                ("line", number) if directive.word(2) == "\"" => format!("#line {number}"),
                _ => continue,
            };
            editor.replace(directive.range, new);
        }
        self.open.pop();
        editor.finish()
    }
}
