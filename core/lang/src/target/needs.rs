//! What the output asks of the target.

use crate::target::{ABSORBED_IN_SPIRV, ANDROID_PACK, IN_ANDROID_PACK};
use crate::{
    Api, Diagnostic, Extension, Handle, ONLY_IN_VULKAN, Remap, Result, Since, Span, Target, Type, Version, language,
};

pub struct Needs<'t> {
    pub target: &'t Target,
    used: Vec<&'static str>,
    pub warnings: Vec<Diagnostic>,
    pub remaps: Vec<Remap>,
}

/// Where a feature is used. A declaration has no line in the IR, and is found again by its name.
#[derive(Clone, Copy)]
pub enum Site<'a> {
    Code(Span),
    Declaration(&'a str),
}

impl Site<'_> {
    pub fn error(self, message: String) -> Diagnostic {
        match self {
            Self::Code(span) => Diagnostic::error(span, message),
            Self::Declaration(name) => Diagnostic::error(Span::default(), message).at_token(name),
        }
    }
}

impl<'t> Needs<'t> {
    pub fn new(target: &'t Target) -> Self {
        Self { target, used: Vec::new(), warnings: Vec::new(), remaps: Vec::new() }
    }

    /// Whether the target has it, in which case any extension that brings it is turned on.
    pub fn take(&mut self, since: Since) -> bool {
        let extension = self.target.extension_for(since).filter(|_| !self.target.version.has(since));
        self.used.extend(extension.filter(|name| !self.used.contains(name)));
        self.target.has(since)
    }

    pub fn turn_on(&mut self, extension: &'static str) {
        self.used.push(extension);
    }

    pub fn require(&mut self, since: Since, what: &str, site: Site<'_>) -> Result<()> {
        if self.take(since) {
            return Ok(());
        }
        let usable = since.extensions.iter().find(|name| self.target.could_use(name));
        let hint =
            usable.map(|name| format!("; on a device that has it, `--extension {name}` would do")).unwrap_or_default();
        Err(site.error(format!("{what} needs {}, but the target is {}{hint}", lowest_targets(since), self.target)))
    }

    /// With all that is in it.
    pub fn require_type(&mut self, ty: &Type, site: Site<'_>) -> Result<()> {
        match ty {
            Type::Array(element, _) => self.require_type(element, site),
            Type::Struct(fields) if fields.is_built_in() => Ok(()),
            Type::Struct(_) | Type::Tuple(_) => {
                (0..ty.part_count()).try_for_each(|index| self.require_type(&ty.part(index), site))
            }
            &Type::Opaque(Handle::Image(image)) => {
                let written = Type::Opaque(Handle::Image(self.target.stand_in(image).unwrap_or(image)));
                self.require(language::of_type(&written), &describe(ty), site)
            }
            _ => self.require(language::of_type(ty), &describe(ty), site),
        }
    }

    pub fn refuse(&self, what: &str, site: Site<'_>) -> Diagnostic {
        site.error(format!("{what} cannot be translated for the target {}", self.target))
    }

    /// Something with no entry in our tables is safe only in a later version of the same API.
    pub fn require_unknown(&self, name: &str, source: Version, site: Site<'_>) -> Result<()> {
        let version = self.target.version;
        let may_be_vulkans = self.target.leaves_vulkan() && !name.ends_with("ARB");
        if version.is_es() == source.is_es() && version.number >= source.number && !may_be_vulkans {
            Ok(())
        } else {
            Err(self.refuse(&format!("`{name}`"), site))
        }
    }

    pub fn warn(&mut self, name: &str, message: String) {
        self.warnings.push(Diagnostic::warning(Span::default(), message).at_token(self.source_name(name)));
    }

    /// A name of ours is not in the source, but what it was made from is.
    pub fn source_name<'n>(&'n self, name: &'n str) -> &'n str {
        let from = self.remaps.iter().find_map(|remap| match remap {
            Remap::Variable { name: own, from }
            | Remap::PushConstant { name: own, from, .. }
            | Remap::CombinedSampler { name: own, texture: from, .. }
                if own == name =>
            {
                from.rsplit('.').next()
            }
            _ => None,
        });
        from.unwrap_or(name)
    }

    /// A variable that is already on record keeps its entries, under the new name.
    pub fn record_rename(&mut self, from: &str, to: &str) {
        if self.remaps.iter_mut().all(|remap| remap.name_mut() != from) {
            self.remaps.push(Remap::Variable { name: from.into(), from: from.into() });
        }
        self.remaps.iter_mut().map(Remap::name_mut).filter(|name| *name == from).for_each(|name| *name = to.into());
    }

    pub fn extensions(&self) -> Vec<Extension> {
        let mut all = self.target.carried_extensions().to_vec();
        for &name in &self.used {
            let name =
                if self.target.has_android_pack() && IN_ANDROID_PACK.contains(&name) { ANDROID_PACK } else { name };
            if all.iter().all(|known| known.name != name) {
                // glslang does not know the first, and wants the second even where core has the function.
                let behaviour = if matches!(name, "GL_EXT_draw_buffers" | "GL_ARB_shader_texture_lod") {
                    "enable"
                } else {
                    "require"
                };
                all.push(Extension { name: name.to_owned(), behaviour: behaviour.into() });
            }
        }
        all.retain(|extension| self.target.api == Api::OpenGl || !ABSORBED_IN_SPIRV.contains(&extension.name.as_str()));
        all.sort_by_key(|extension| extension.name != ANDROID_PACK);
        all
    }
}

fn lowest_targets(since: Since) -> String {
    let in_pack = since.extensions.iter().any(|name| IN_ANDROID_PACK.contains(name));
    let es = match since.es {
        Some(320) | None if in_pack => Some("310es-aep".to_owned()),
        Some(100) => Some("100".to_owned()),
        es => es.map(|number| format!("{number}es")),
    };
    let targets: Vec<String> = es.into_iter().chain(since.desktop.map(|number| number.to_string())).collect();
    match (&targets[..], since.extensions.first()) {
        ([], Some(extension)) if ONLY_IN_VULKAN.contains(extension) => "the target vulkan".to_owned(),
        ([], Some(extension)) => format!("a target with {extension}"),
        ([], None) => "the shader's own version".to_owned(),
        _ => format!("the target {}", targets.join(" or ")),
    }
}

fn describe(ty: &Type) -> String {
    if let Type::Reference(_) = ty { "a buffer reference".into() } else { format!("the type `{ty}`") }
}
