//! The macros that belong to the device: which of them there are, and which the shader asks about.

use lunargoo_core::diagnostic::Span;
use rustc_hash::FxHashSet;

use super::lexer::Lexer;
use super::{Author, Preprocessor};
use crate::tokens::{DeviceTest, Token, Word};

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
    /// The first of each macro.
    pub tests: Vec<DeviceTest>,
    pub has_found_vulkan: bool,
    tested: FxHashSet<Word>,
    /// Those that the user has defined or undefined.
    chosen: FxHashSet<Word>,
    required: FxHashSet<Word>,
    /// The last directive that was found to guard only precision statements.
    last_guard: Option<Span>,
}

impl Preprocessor<'_> {
    /// `definitions` has a line `#define NAME NUMBER` for each.
    pub(super) fn predefine(&mut self, definitions: &str) {
        for definition in definitions.lines().filter_map(|line| line.strip_prefix("#define ")) {
            let (name, value) = definition.split_once(' ').expect("each has a value");
            let name = self.words.add(name);
            self.define_number(name, value.trim_end());
        }
        if self.version.number == 100 {
            let name = self.words.add("GL_EXT_draw_buffers");
            self.define_number(name, "1");
        }
        let name = self.words.add("GL_EXT_shader_framebuffer_fetch");
        self.define_number(name, "1");
    }

    /// A shader that requires an extension compiles only where its macro is defined, also on the lines before.
    pub(super) fn define_required_extensions(&mut self, mut lexer: Lexer) {
        let mut depth = 0_usize;
        loop {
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
            self.define_number(extension, "1");
        }
    }

    /// For each `#define` and `#undef`.
    pub(super) fn note_choice(&mut self, name: Token) {
        self.device.chosen.extend((self.author == Author::User).then_some(name.word));
    }

    pub(super) fn ask_if_defined(&mut self, name: Token) -> bool {
        self.note_test(name);
        self.macros.has(name.word) || matches!(self.text(name), "__LINE__" | "__FILE__" | "__VERSION__")
    }

    /// For each name in the expression of a directive.
    pub(super) fn note_test(&mut self, name: Token) {
        self.device.has_found_vulkan |= self.text(name) == "VULKAN" && self.macros.has(name.word);
        let Device { tested, chosen, required, .. } = &self.device;
        let is_open = match self.text(name) {
            text if !text.starts_with("GL_") => false,
            _ if [tested, chosen, required].iter().any(|known| known.contains(&name.word)) => false,
            "GL_core_profile" | "GL_compatibility_profile" | "GL_es_profile" => false,
            "GL_ES" if self.version.span.is_some() => false,
            "GL_ES" if self.device.last_guard == self.directive_span => false,
            "GL_ES" if guards_only_precision(self.current.lexer.clone()) => {
                self.device.last_guard = self.directive_span;
                false
            }
            _ => true,
        };
        if is_open {
            self.device.tested.insert(name.word);
            self.device.tests.push(DeviceTest { name, was_defined: self.macros.has(name.word) });
        }
    }
}

/// Whether only precision statements come before the next `#endif`. The output keeps those for ES alone.
fn guards_only_precision(mut lexer: Lexer) -> bool {
    while lexer.next_line() {
        match lexer.next_in_line().map(|first| lexer.spelling(&first)) {
            None | Some("precision") => {}
            Some(first) => return first == "#" && lexer.takes("endif"),
        }
    }
    false
}
