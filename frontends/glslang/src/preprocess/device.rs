//! The macros that belong to the device or the application: which of them there are, and which are left open.

use lunargoo_lang::{Result, Span};
use rustc_hash::FxHashSet;

use super::Preprocessor;
use super::lexer::Lexer;
use crate::setting::Question;
use crate::tokens::{DialectTest, Token, Word};

/// glslang lacks these, and the bridge declares what they bring. Like glslang's own, they are taken to be there for a
/// shader that enables them. Any other is not, since the shader's fallback is all that could be parsed.
const SUPPLIED_EXTENSIONS: [&str; 4] = [
    "GL_ANGLE_multi_draw",
    "GL_EXT_shader_framebuffer_fetch_non_coherent",
    "GL_ARM_shader_framebuffer_fetch",
    "GL_ARM_shader_framebuffer_fetch_depth_stencil",
];

#[derive(Default)]
pub struct Device {
    /// The first.
    pub dialect_test: Option<DialectTest>,
    pub has_found_vulkan: bool,
    /// Those that the application defines at run time.
    kept: FxHashSet<Word>,
    /// Those that the user or the shader has defined or undefined.
    chosen: FxHashSet<Word>,
    required: FxHashSet<Word>,
    /// The last directive that was found to guard only precision statements.
    last_guard: Option<Span>,
}

impl Preprocessor<'_> {
    /// `definitions` has a line `#define NAME NUMBER` for each.
    pub(super) fn predefine(&mut self, definitions: &str) {
        let lines = definitions.lines().filter_map(|line| line.strip_prefix("#define "));
        let given = lines.map(|line| line.trim_ascii_end().rsplit_once(' ').expect("each has a value"));
        let draw_buffers = (self.version.number == 100).then_some(("GL_EXT_draw_buffers", "1"));
        let mut ones = Vec::new();
        for (name, value) in given.chain(draw_buffers).chain([("GL_EXT_shader_framebuffer_fetch", "1")]) {
            let name = self.words.add(name);
            if value == "1" { ones.push(name) } else { self.define_number(&[name], value) }
        }
        self.define_number(&ones, "1");
    }

    pub(super) fn keep_macros(&mut self) {
        self.device.kept.extend(self.rules.host.kept_macros.iter().map(|name| self.words.add(name)));
    }

    /// A shader that requires an extension compiles only where its macro is defined, also on the lines before.
    pub(super) fn define_required_extensions(&mut self, mut lexer: Lexer) {
        let Some(last) = lexer.last_offset_of("require") else { return };
        let mut depth = 0_usize;
        while lexer.offset() < last {
            let name = lexer.takes("#").then(|| lexer.next_in_line()).flatten();
            match name.as_ref().map(|name| lexer.spelling(name)) {
                Some("if" | "ifdef" | "ifndef") => depth += 1,
                Some("endif") => depth = depth.saturating_sub(1),
                Some("extension") if depth == 0 => {
                    if let Some(name) = lexer.next_in_line().filter(|_| lexer.takes(":") && lexer.takes("require")) {
                        let name = self.words.add(lexer.spelling(&name));
                        self.provide(name, true);
                    }
                }
                _ => {}
            }
            if !lexer.next_line() {
                break;
            }
        }
    }

    /// For a line `#extension name : behaviour`.
    pub(super) fn define_extension(&mut self, name: Token, behaviour: Token) {
        match self.text(behaviour) {
            "require" => self.provide(name.word, true),
            "enable" | "warn" if SUPPLIED_EXTENSIONS.contains(&self.text(name)) => self.provide(name.word, false),
            _ => {}
        }
    }

    fn provide(&mut self, extension: Word, is_required: bool) {
        self.device.required.extend(is_required.then_some(extension));
        if !self.device.chosen.contains(&extension) && self.words.spelling(extension).starts_with("GL_") {
            self.define_number(&[extension], "1");
        }
    }

    /// For each `#define` and `#undef`.
    pub(super) fn note_choice(&mut self, name: Token) {
        self.device.chosen.insert(name.word);
    }

    pub(super) fn is_kept(&self, name: Token) -> bool {
        self.device.kept.contains(&name.word)
    }

    /// Whether it is not known until the shader is loaded.
    pub(super) fn is_open(&self, name: Token) -> bool {
        let is_of_device = match self.text(name) {
            "GL_ES" | "GL_core_profile" | "GL_compatibility_profile" | "GL_es_profile" => false,
            // Later versions always have it.
            "GL_FRAGMENT_PRECISION_HIGH" => self.version.number < 130,
            text => text.starts_with("GL_"),
        };
        (is_of_device || self.is_kept(name))
            && !self.device.chosen.contains(&name.word)
            && !self.device.required.contains(&name.word)
    }

    pub(super) fn ask_if_defined(&mut self, name: Token) -> bool {
        let is_defined =
            self.macros.has(name.word) || matches!(self.text(name), "__LINE__" | "__FILE__" | "__VERSION__");
        if !self.is_open(name) {
            self.note_test(name);
            return is_defined;
        }
        let holds = self.ask(Question::Defined(self.text(name).to_owned()), is_defined, name);
        if holds && self.text(name).starts_with("GL_") {
            self.define_number(&[name.word], "1");
        }
        holds
    }

    /// For each name that is no macro. In the output, the application's definition would replace a kept one.
    pub(super) fn check_use(&self, name: Token) -> Result<()> {
        if self.is_kept(name) && (self.is_open(name) || !self.macros.is_in_directive) {
            return Err(self.error(name, "only `#if` can read a macro that is kept; give it a value with -D"));
        }
        Ok(())
    }

    /// For each name in the expression of a directive that is not open.
    pub(super) fn note_test(&mut self, name: Token) {
        self.device.has_found_vulkan |= self.text(name) == "VULKAN" && self.macros.has(name.word);
        let Device { dialect_test, chosen, last_guard, .. } = &self.device;
        let is_first = self.text(name) == "GL_ES" && self.version.span.is_none() && dialect_test.is_none();
        if !is_first || chosen.contains(&name.word) || *last_guard == self.directive_span {
            return;
        }
        if guards_only_precision(self.current.lexer.clone()) {
            self.device.last_guard = self.directive_span;
        } else {
            self.device.dialect_test = Some(DialectTest { name, was_defined: self.macros.has(name.word) });
        }
    }
}

/// Whether only precision statements, and choices among them, come before its `#endif`. The output keeps those for ES
/// alone.
fn guards_only_precision(mut lexer: Lexer) -> bool {
    let mut depth = 0_usize;
    while lexer.next_line() {
        match lexer.next_in_line().map(|first| lexer.spelling(&first)) {
            None | Some("precision") => {}
            Some("#") => match lexer.next_in_line().map(|name| lexer.spelling(&name)) {
                Some("endif") if depth == 0 => return true,
                Some("endif") => depth -= 1,
                Some("ifdef" | "ifndef" | "if") if depth == 0 => depth += 1,
                Some("elif" | "else") if depth > 0 => {}
                _ => return false,
            },
            Some(_) => return false,
        }
    }
    false
}
