//! A shader's text, however it was saved, or its SPIR-V, and its stage.

use std::sync::Arc;

use lunargoo_frontend_spirv as spirv;

use crate::Stage;

/// One compilation unit of GLSL, or one SPIR-V module.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) name: String,
    pub(crate) stage: Stage,
    pub(crate) text: String,
    pub(crate) module: Option<Module>,
}

#[derive(Clone, Debug)]
pub(crate) struct Module {
    pub bytes: Arc<[u8]>,
    /// If it was chosen when the source was made.
    pub entry: Option<String>,
    /// Whether it has several entry points, and stands for them all.
    pub is_whole: bool,
}

impl Source {
    /// `name` is for messages, and starts the names in C host code. `text` is UTF-8, or UTF-16 with a byte order mark,
    /// with any kind of line end. Comments may hold any bytes.
    ///
    /// It may also be a SPIR-V module. Its entry point is then the one of this stage, or the one that
    /// [`Options::entry`](crate::Options::entry) names.
    pub fn new(name: impl Into<String>, stage: Stage, text: impl AsRef<[u8]>) -> Self {
        let bytes = text.as_ref();
        let module = Self::is_spirv(bytes).then(|| Module { bytes: bytes.into(), entry: None, is_whole: false });
        Self { name: name.into(), stage, text: if module.is_some() { String::new() } else { decode(bytes) }, module }
    }

    /// Whether `bytes` start with the magic number of SPIR-V, in either byte order.
    pub fn is_spirv(bytes: &[u8]) -> bool {
        spirv::is_module(bytes)
    }

    /// The name that it has in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The bytes of the module, or of the decoded text.
    pub fn bytes(&self) -> &[u8] {
        self.module.as_ref().map_or(self.text.as_bytes(), |module| &module.bytes)
    }

    /// Its size in bytes: that of the module, or of the decoded text.
    pub fn size(&self) -> usize {
        self.bytes().len()
    }

    /// The stage that it belongs to.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// The text as it was decoded, with `\n` for every line end. It is empty for a SPIR-V module.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// UTF-8, unless a byte order mark says UTF-16, with `\n` for every line end. A byte that is neither becomes U+FFFD,
/// which does no harm in a comment.
pub fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    // The terminator of a C string, or DOS's end of file.
    let text = text.trim_end_matches(['\0', '\u{1A}']);
    // With no early exit it is vectorised, and several times as fast as `contains`.
    let has_returns = text.bytes().fold(false, |found, byte| found | (byte == b'\r'));
    if has_returns { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_the_same_however_it_was_saved() {
        let clean = "// caf\u{E9}\nvoid main() {}\n";
        let utf16: Vec<u8> =
            "\u{FEFF}// caf\u{E9}\r\nvoid main() {}\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in
            [&utf16[..], b"// caf\xC3\xA9\rvoid main() {}\r", b"\xEF\xBB\xBF// caf\xC3\xA9\nvoid main() {}\n\0"]
        {
            assert_eq!(decode(saved), clean);
        }
        assert_eq!(decode(b"// caf\xE9\nvoid main() {}\n"), clean.replace('\u{E9}', "\u{FFFD}"));
    }

    #[test]
    fn the_stage_comes_from_the_suffix() {
        assert_eq!(Stage::from_path("a.b/water.FRAG.glsl"), Some(Stage::Fragment));
        assert_eq!(Stage::from_path("sky.vsh"), Some(Stage::Vertex));
        assert_eq!(Stage::from_path("common.glsl"), None);
    }
}
