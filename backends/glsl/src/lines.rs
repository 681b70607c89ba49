//! `#line`, so that a driver's errors and a debugger point at the source.

use lunargoo_tree::Stmt;

use crate::Printer;

/// It lets `#line` name a file. Only a compiler for Vulkan is sure to know it.
const NAMES_FILES: &str = "GL_GOOGLE_cpp_style_line_directive";

impl Printer<'_> {
    pub(crate) fn states_lines(&self) -> bool {
        !self.tree.files.is_empty()
    }

    pub(crate) fn allow_lines(&mut self) {
        if self.states_lines() && self.tree.header.is_vulkan {
            self.line(&format!("#extension {NAMES_FILES} : require"));
        }
    }

    /// OpenGL knows files by number.
    pub(crate) fn list_files(&mut self) {
        for (number, file) in self.tree.files.iter().enumerate().filter(|_| !self.tree.header.is_vulkan) {
            self.line(&format!("// Source string {number} is \"{}\".", quotable(&file.name)));
        }
    }

    /// Each statement gets one, since an `#if` may later come between any two.
    pub(crate) fn locate(&mut self, statement: &Stmt) {
        let span = statement.position().0;
        let Some(file) = self.tree.files.get(span.file as usize).filter(|_| span.line > 0) else { return };
        let header = &self.tree.header;
        // Before 3.30 the number is that of the directive's own line.
        let line = span.line - u32::from(!header.version.is_es() && header.version.number < 330);
        let file = if header.is_vulkan { format!("\"{}\"", quotable(&file.name)) } else { span.file.to_string() };
        self.text += &format!("#line {line} {file}\n");
    }
}

/// GLSL's strings have no escapes, and its compilers need take only ASCII.
fn quotable(name: &str) -> String {
    let safe = |c: char| match c {
        '\\' => '/',
        _ if c == '"' || !(c == ' ' || c.is_ascii_graphic()) => '_',
        _ => c,
    };
    name.chars().map(safe).collect()
}
