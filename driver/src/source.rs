//! A shader's text, however it was saved, or its SPIR-V, and its stage.

use std::path::Path;

use lunargoo_core::interface;
use lunargoo_frontend_spirv::{self as spirv, Choice};

use crate::{Diagnostic, Error};

/// A stage of the pipeline. They are ordered as the pipeline runs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Stage {
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Fragment,
    Compute,
}

impl Stage {
    /// The stage for a suffix such as `frag` or `vs`, in either case.
    pub fn from_suffix(suffix: &str) -> Option<Self> {
        Some(match suffix.to_ascii_lowercase().as_str() {
            "vert" | "vs" | "vsh" => Self::Vertex,
            "tesc" => Self::TessellationControl,
            "tese" => Self::TessellationEvaluation,
            "geom" => Self::Geometry,
            "frag" | "fs" | "fsh" => Self::Fragment,
            "comp" => Self::Compute,
            _ => return None,
        })
    }

    /// The stage for a name such as `water.frag` or `water.frag.glsl`.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let suffix = path.as_ref().extension()?.to_str()?;
        if suffix.eq_ignore_ascii_case("glsl") {
            Self::from_path(path.as_ref().file_stem()?)
        } else {
            Self::from_suffix(suffix)
        }
    }

    /// Its usual suffix, such as `frag`.
    pub fn suffix(self) -> &'static str {
        self.inner().into()
    }

    fn from_inner(stage: interface::Stage) -> Self {
        Self::from_suffix(stage.into()).expect("a stage is named by its suffix")
    }

    pub(crate) fn inner(self) -> interface::Stage {
        match self {
            Self::Vertex => interface::Stage::Vertex,
            Self::TessellationControl => interface::Stage::TessellationControl,
            Self::TessellationEvaluation => interface::Stage::TessellationEvaluation,
            Self::Geometry => interface::Stage::Geometry,
            Self::Fragment => interface::Stage::Fragment,
            Self::Compute => interface::Stage::Compute,
        }
    }
}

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
    pub bytes: Vec<u8>,
    /// If it was chosen when the source was made.
    pub entry: Option<String>,
}

impl Source {
    /// `name` is only for messages. `text` is UTF-8, or UTF-16 with a byte order mark, with any kind of line end.
    /// Comments may hold any bytes.
    ///
    /// It may also be a SPIR-V module. Its entry point is then the one of this stage, or the one that
    /// [`Options::entry`](crate::Options::entry) names.
    pub fn new(name: impl Into<String>, stage: Stage, text: impl AsRef<[u8]>) -> Self {
        let bytes = text.as_ref();
        let module = Self::is_spirv(bytes).then(|| Module { bytes: bytes.to_vec(), entry: None });
        Self { name: name.into(), stage, text: if module.is_some() { String::new() } else { decode(bytes) }, module }
    }

    /// A SPIR-V module, whose stage is that of its entry point. `entry` names one where there are several.
    ///
    /// The error says where the module is damaged, or lists its entry points.
    pub fn spirv(name: impl Into<String>, bytes: impl AsRef<[u8]>, entry: Option<&str>) -> Result<Self, Error> {
        let (bytes, unread) = (bytes.as_ref(), Self::new(name, Stage::Vertex, ""));
        match spirv::entry_point(bytes, Choice { name: entry, stage: None }) {
            Ok((entry, stage)) => {
                let module = Some(Module { bytes: bytes.to_vec(), entry: Some(entry) });
                Ok(Self { stage: Stage::from_inner(stage), module, ..unread })
            }
            Err(error) => Err(Error { diagnostics: vec![Diagnostic::new(error, &[&unread])] }),
        }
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
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }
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
