//! The device's limits, which a shader sees as the `gl_Max*` constants.

use std::sync::LazyLock;

use crate::bridge;

static DEFAULTS: LazyLock<Limits> = LazyLock::new(|| Limits(bridge::default_limits()));

/// Those that the user gave, as pairs of a name and a number in glslang's `.conf` format.
#[derive(Clone, Debug, Default)]
pub struct Limits(String);

impl Limits {
    /// A mistake comes back with its line.
    pub fn parse(text: &str) -> Result<Self, (u32, String)> {
        let mut words =
            (1..).zip(text.lines()).flat_map(|(line, text)| text.split_whitespace().map(move |word| (line, word)));
        let mut checked = String::new();
        while let Some((line, name)) = words.next() {
            let name = name.trim_start_matches('\u{FEFF}');
            DEFAULTS.given(name).ok_or_else(|| (line, format!("there is no limit `{name}`")))?;
            // glslang sizes built-in arrays by some of them, and cannot declare an empty one.
            let is_size = [
                "MaxLights",
                "MaxClipPlanes",
                "MaxTextureUnits",
                "MaxTextureCoords",
                "MaxDrawBuffers",
                "MaxPatchVertices",
            ]
            .contains(&name);
            let value =
                words.next().and_then(|(_, value)| value.parse::<i32>().ok()).filter(|&value| !is_size || value > 0);
            checked += &format!(
                "{name} {}\n",
                value.ok_or_else(|| (
                    line,
                    format!("`{name}` needs a whole number{}", if is_size { " above 0" } else { "" })
                ))?
            );
        }
        Ok(Self(checked))
    }

    pub(crate) fn text(&self) -> &str {
        &self.0
    }

    pub(crate) fn given(&self, name: &str) -> Option<&str> {
        self.0.lines().filter_map(|line| line.split_once(' ')).rfind(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// What a constant such as `gl_MaxDrawBuffers` is taken to be, unless the user gave it.
    pub(crate) fn assumed(&self, constant: &str) -> Option<String> {
        let name = constant.strip_prefix("gl_")?;
        let parts = if name.starts_with("MaxComputeWorkGroup") && !name.ends_with("Invocations") {
            ["X", "Y", "Z"].map(|axis| format!("{name}{axis}")).to_vec()
        } else {
            vec![name.to_owned()]
        };
        let values: Vec<&str> =
            parts.iter().map(|part| self.given(part).or(DEFAULTS.given(part))).collect::<Option<_>>()?;
        parts.iter().any(|part| self.given(part).is_none()).then(|| values.join(", "))
    }
}
