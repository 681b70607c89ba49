//! GLSL text in a form that the texts of several settings can be joined in.

mod condition;
mod merge;
mod outline;

pub use condition::Condition;
pub use merge::merge;
pub use outline::Item;

/// In the order in which the parts are printed.
#[derive(Default, PartialEq)]
pub struct Listing {
    /// `#version`, and our own comment.
    opening: String,
    pub stops: Vec<Item>,
    comments: Vec<Item>,
    extensions: Vec<Item>,
    pragmas: Vec<Item>,
    code: Vec<Item>,
    /// Those that the host looks for, each on a line of its own at every level.
    constants: Vec<Item>,
}

/// What a stage's output repeats for the host. Each is whole lines, with no line end after the last.
#[derive(Default)]
pub struct Notes {
    pub comments: Vec<String>,
    pub pragmas: Vec<String>,
}

impl Notes {
    /// The comments, for another language. Blocks nest in WGSL, and a backslash or `??/` can join lines in the others.
    pub fn as_line_comments(&self) -> String {
        const LINE_ENDS: [char; 7] = ['\n', '\r', '\x0b', '\x0c', '\u{85}', '\u{2028}', '\u{2029}'];
        let lines = self.comments.iter().flat_map(|comment| comment.split(LINE_ENDS));
        let comment = |line: &str| {
            let line = line.replace('\0', " ");
            let start = if line.starts_with("//") { "" } else { "// " };
            let end = if line.trim_end().ends_with('\\') || line.trim_end().ends_with("??/") { " //" } else { "" };
            format!("{start}{}{end}\n", line.trim_end())
        };
        lines.map(comment).collect()
    }
}

fn items(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Item> {
    lines.into_iter().map(|line| Item::Lines(format!("{}\n", line.as_ref()))).collect()
}

impl Listing {
    /// `text` is the GLSL back end's.
    pub fn of_printed(text: &str, notes: &Notes, constants: &[String]) -> Self {
        let mut lines = text.split_inclusive('\n').peekable();
        let opening =
            std::iter::from_fn(|| lines.next_if(|it| it.starts_with("#version") || it.starts_with("// LunarGOO")));
        let opening = opening.collect();
        let extensions = std::iter::from_fn(|| lines.next_if(|line| line.starts_with("#extension")));
        Self {
            opening,
            stops: Vec::new(),
            comments: items(&notes.comments),
            extensions: items(extensions.map(str::trim_end)),
            pragmas: items(&notes.pragmas),
            code: outline::read(&mut lines),
            constants: items(constants),
        }
    }

    /// `lines` are the preprocessor's, in which directives stay where they were.
    pub fn of_preprocessed(lines: &[String], comments: &[String]) -> Self {
        let (version, code) = lines.split_at(lines.first().is_some_and(|line| line.starts_with("#version")).into());
        let opening = version.iter().flat_map(|line| [line, "\n"]).collect();
        Self { opening, comments: items(comments), code: items(code), ..Self::default() }
    }

    pub fn turns_on(&self, extension: &str) -> bool {
        outline::print(&self.extensions).contains(&format!("#extension {extension} "))
    }

    /// This where `condition` holds, and else `other`. `None` if their versions differ.
    pub fn merge(self, condition: &Condition, other: Self) -> Option<Self> {
        (self.opening == other.opening).then(|| Self {
            opening: self.opening,
            stops: merge(condition, self.stops, other.stops),
            comments: merge(condition, self.comments, other.comments),
            extensions: merge(condition, self.extensions, other.extensions),
            pragmas: merge(condition, self.pragmas, other.pragmas),
            code: merge(condition, self.code, other.code),
            constants: merge(condition, self.constants, other.constants),
        })
    }

    /// The minifier is given only the code, since it takes no text but the printer's.
    pub fn print(&self, is_minified: bool) -> String {
        let [stops, comments, extensions, pragmas, mut code, constants] =
            [&self.stops, &self.comments, &self.extensions, &self.pragmas, &self.code, &self.constants]
                .map(|items| outline::print(items));
        if is_minified {
            code = lunargoo_backend_glsl::minify(&code);
        }
        let gap = if is_minified || constants.is_empty() { "" } else { "\n" };
        [&self.opening, &stops, &comments, &extensions, &pragmas, &code, gap, &constants].concat()
    }
}
