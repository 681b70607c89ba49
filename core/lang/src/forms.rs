//! Valid GLSL that some drivers get wrong. `docs/drivers.md` repeats the table for users, and a test holds it to that.

use strum::{EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Form {
    ArrayConstructors,
    ContinueInSwitch,
    DoWhile,
    FallThrough,
    NestedSwitch,
    OneTripLoops,
    RowMajorSwizzles,
    Switch,
}

pub struct FormInfo {
    /// Who gets it wrong, and how.
    pub driver: &'static str,
    /// It stays out of GLSL for OpenGL unless the source has it, so the front end must look for it.
    pub is_guarded: bool,
}

impl Form {
    pub fn info(self) -> FormInfo {
        let (is_guarded, driver) = match self {
            Self::ArrayConstructors => (true, "Some Mali drivers refuse it, for want of a default precision."),
            Self::ContinueInSwitch => (true, "Direct3D's FXC, behind ANGLE on Windows, refuses it."),
            Self::DoWhile => (true, "ANGLE rewrites it for Apple's OpenGL, and WebGL 1 lacks it."),
            Self::FallThrough => (false, "FXC refuses it, so a layer above it must copy the cases."),
            Self::NestedSwitch => (true, "Some Android drivers get it wrong."),
            Self::OneTripLoops => (false, "Adreno 3xx may crash on it, and other Android drivers draw wrongly."),
            Self::RowMajorSwizzles => (true, "Some PowerVR drivers refuse it."),
            Self::Switch => (false, "FXC miscompiles one whose labels all share a body."),
        };
        FormInfo { driver, is_guarded }
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::iter().map(Into::into)
    }
}

/// A set of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Forms(u16);

impl Forms {
    pub fn has(self, form: Form) -> bool {
        self.0 >> form as u16 & 1 == 1
    }

    pub fn add(&mut self, form: Form) {
        self.0 |= 1 << form as u16;
    }

    pub fn iter(self) -> impl Iterator<Item = Form> {
        Form::iter().filter(move |&form| self.has(form))
    }
}

impl FromIterator<Form> for Forms {
    fn from_iter<I: IntoIterator<Item = Form>>(forms: I) -> Self {
        let mut all = Self::default();
        forms.into_iter().for_each(|form| all.add(form));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_every_row() {
        let manual = include_str!("../../../docs/drivers.md");
        for form in Form::iter() {
            let (name, FormInfo { driver, is_guarded }) = (<&str>::from(form), form.info());
            let row = manual.lines().find(|line| line.starts_with(&format!("| `{name}` |"))).unwrap_or_default();
            assert!(row.contains(driver) && row.contains(if is_guarded { "| yes |" } else { "| no |" }), "{name}");
        }
    }
}
