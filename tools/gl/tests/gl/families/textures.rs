//! Every texture function of ES, with each kind of sampler that it takes.

use lunargoo_gl::{Format, Shape, Usage};
use lunargoo_lang::{Op, Scalar, Type};

use super::columns::{Column, Columns, as_colour};
use super::random_texture;
use crate::harness::check_all;

struct Sampler {
    shape: Shape,
    format: Format,
}

impl Sampler {
    fn is_shadow(&self) -> bool {
        self.format == Format::DEPTH
    }

    fn is_cube(&self) -> bool {
        matches!(self.shape, Shape::Cube | Shape::CubeArray)
    }

    fn is_array(&self) -> bool {
        matches!(self.shape, Shape::FlatArray | Shape::CubeArray)
    }

    /// Those of a gradient or an offset.
    fn dimensions(&self) -> usize {
        match self.shape {
            Shape::Buffer => 1,
            Shape::Volume | Shape::Cube | Shape::CubeArray => 3,
            _ => 2,
        }
    }

    fn name(&self) -> String {
        let shadow = if self.is_shadow() { "Shadow" } else { "" };
        format!("{}sampler{}{shadow}", prefix(self.format), suffix(self.shape))
    }

    fn takes(&self, function: &str) -> bool {
        let has = |part: &str| function.contains(part);
        let is_plain = self.shape == Shape::Flat || !self.is_shadow();
        match self.shape {
            _ if has("Size") => true,
            Shape::Buffer => function == "texelFetch",
            _ if has("Offset") && self.is_cube() => false,
            _ if has("Gather") => self.shape != Shape::Volume,
            _ if has("Fetch") => !self.is_cube() && !self.is_shadow(),
            _ if has("Proj") => !self.is_cube() && !self.is_array(),
            Shape::CubeArray if self.is_shadow() => function == "texture",
            _ => is_plain || has("Grad") || function == "texture",
        }
    }

    /// Each list of arguments after the sampler.
    fn arguments(&self, function: &str, version: u16) -> Vec<Vec<String>> {
        let has = |part: &str| function.contains(part);
        let dimensions = self.dimensions();
        let level = (self.shape != Shape::Buffer).then(|| "int(p1.x * 2.0)".to_owned());
        if has("Size") {
            return vec![level.into_iter().collect()];
        }
        let mut coordinates = ["uv.x - 0.9", "uv.y - 0.7", "uv.z - 0.8"][..dimensions].to_vec();
        coordinates.extend(self.is_array().then_some("p2.x * 2.0"));
        let reference = self.is_shadow().then_some("p3.x");
        let is_reference_apart = has("Gather") || coordinates.len() == 4;
        coordinates.extend(reference.filter(|_| !is_reference_apart));
        coordinates.extend(has("Proj").then_some("given[2].x + 1.0"));
        let count = coordinates.len();
        let mut required = vec![format!("vec{count}({})", coordinates.join(", "))];
        if has("Fetch") {
            // Inside the second level, whatever the offset adds.
            required = vec![format!("{}(p0 * 3.0)", Type::Vector(Scalar::Int, count as u32))];
            required.extend(level);
        }
        required.extend(reference.filter(|_| is_reference_apart).map(str::to_owned));
        required.extend(has("Lod").then(|| "p1.x * 3.0".to_owned()));
        required.extend(["p1", "p2"].iter().filter(|_| has("Grad")).map(|p| format!("vec{dimensions}({p}) * 0.3")));
        if has("Offsets") {
            required.push("ivec2[4](ivec2(1, 0), ivec2(-2, 3), ivec2(0, -1), ivec2(4, 2))".to_owned());
        } else if has("GatherOffset") && version >= 320 {
            required.push("ivec2(p2 * 6.0) - 3".to_owned());
        } else if has("Offset") {
            let offset = if has("Fetch") { "1, 0, 1" } else { "1, -2, 3" };
            required.push(format!("ivec{dimensions}(ivec3({offset}))"));
        }

        let mut lists = vec![required.clone()];
        let takes_bias =
            !(["Lod", "Grad", "Fetch", "Gather"].into_iter().any(has) || self.is_shadow() && self.is_array());
        let components = if has("Gather") && !self.is_shadow() { &["1", "3"][..] } else { &[] };
        for optional in components.iter().chain(takes_bias.then_some(&"given[3].x + 0.5")) {
            lists.push([&required[..], &[(*optional).to_owned()]].concat());
        }
        if has("Proj") && count == 3 {
            required[0] = format!("{}.xyxz", required[0]);
            lists.push(required);
        }
        lists
    }

    fn column(&self, function: &str, arguments: &[String], version: u16) -> Column {
        let call = format!("{function}({})", [&["tex".to_owned()], arguments].concat().join(", "));
        if function == "textureSize" {
            let lanes = if self.is_cube() { 2 } else { self.dimensions() } + usize::from(self.is_array());
            // The size of a buffer is the same in every row.
            return format!("colour = {} * p0;", as_colour(&call, &Type::Vector(Scalar::Int, lanes as u32), version));
        }
        let lanes = if self.is_shadow() && !function.contains("Gather") { 1 } else { 4 };
        let scalar = if self.format.is_float() { Scalar::Float } else { Scalar::Int };
        format!("colour = {};", as_colour(&call, &Type::Vector(scalar, lanes), version))
    }

    fn shader(&self, version: u16, extensions: &str, columns: &[Column]) -> Columns {
        let declarations = format!("{extensions}\nuniform highp {} tex;", self.name());
        let name = format!("{} {version} {}", self.name(), columns.len());
        let mut shader = Columns::new(name, version, &declarations, columns);
        shader.case.job.textures.push(random_texture(Usage::Sampler("tex".to_owned()), self.shape, self.format, 8));
        shader
    }
}

pub fn prefix(format: Format) -> &'static str {
    match format.scalar {
        Scalar::Int => "i",
        Scalar::Uint => "u",
        _ => "",
    }
}

pub fn suffix(shape: Shape) -> &'static str {
    match shape {
        Shape::Flat => "2D",
        Shape::Volume => "3D",
        Shape::Cube => "Cube",
        Shape::FlatArray => "2DArray",
        Shape::CubeArray => "CubeArray",
        Shape::Buffer => "Buffer",
        other => unreachable!("no family has {other:?}"),
    }
}

fn functions(version: u16) -> impl Iterator<Item = &'static str> {
    let rows =
        Op::ALL.iter().map(|op| op.info()).filter(move |info| info.since.es.is_some_and(|since| since <= version));
    rows.map(|info| info.name).filter(|name| name.starts_with("tex"))
}

#[test]
fn es_3() {
    use Shape::*;
    let [floats, ints, uints] = [Scalar::Float, Scalar::Int, Scalar::Uint].map(Format::widest);
    let samplers = [
        (300, Flat, floats),
        (300, Volume, ints),
        (300, Cube, Format::DEPTH),
        (310, Flat, Format::DEPTH),
        (310, Cube, floats),
        (310, FlatArray, uints),
        (320, Flat, ints),
        (320, Cube, Format::DEPTH),
        (320, FlatArray, Format::DEPTH),
        (320, CubeArray, floats),
        (320, CubeArray, Format::DEPTH),
        (320, Buffer, uints),
    ];
    let mut untried: Vec<&str> = functions(320).collect();
    let shaders = samplers.map(|(version, shape, format)| {
        let sampler = Sampler { shape, format };
        let mut columns = Vec::new();
        for function in functions(version).filter(|function| sampler.takes(function)) {
            untried.retain(|&other| other != function);
            columns.extend(
                sampler.arguments(function, version).iter().map(|list| sampler.column(function, list, version)),
            );
        }
        sampler.shader(version, "", &columns)
    });
    assert_eq!(untried, [""; 0]);
    check_all(&shaders, Columns::check);
}

/// llvmpipe's ES may lack GL_EXT_shader_texture_lod, so the driver is given the same text as ES 3.00.
fn as_es_300(text: &str) -> String {
    let mut header = "#version 300 es\n#define attribute in\n".to_owned();
    if text.contains("gl_Position") {
        header += "#define varying out\n";
    } else {
        header += "out highp vec4 fragColor;\n";
    }
    for (old, _, new) in old_functions() {
        header += &format!("#define {old} {new}\n");
    }
    let lines = text.lines().filter(|line| !line.starts_with("#version") && !line.starts_with("#extension"));
    header + &lines.collect::<Vec<_>>().join("\n").replace("gl_FragColor", "fragColor")
}

/// Each with its shape and its name in ES 3.00.
fn old_functions() -> impl Iterator<Item = (String, Shape, String)> {
    let forms = ["", "Proj", "Lod", "ProjLod", "Grad", "ProjGrad"];
    let pairs = [Shape::Flat, Shape::Cube].into_iter().flat_map(move |shape| forms.map(|form| (shape, form)));
    pairs.filter(|&(shape, form)| shape == Shape::Flat || !form.contains("Proj")).map(|(shape, form)| {
        let vendor = if matches!(form, "" | "Proj") { "" } else { "EXT" };
        (format!("texture{}{form}{vendor}", suffix(shape)), shape, format!("texture{form}"))
    })
}

#[test]
fn es_100() {
    let cases = [Shape::Flat, Shape::Cube].into_iter().flat_map(|shape| [(shape, false), (shape, true)]);
    let shader = |(shape, is_extension): (Shape, bool)| {
        let sampler = Sampler { shape, format: Format::widest(Scalar::Float) };
        let mut columns = Vec::new();
        for (old, _, new) in
            old_functions().filter(|(old, own, _)| *own == shape && old.ends_with("EXT") == is_extension)
        {
            columns.extend(sampler.arguments(&new, 100).iter().map(|list| sampler.column(&old, list, 100)));
        }
        if !is_extension {
            return sampler.shader(100, "", &columns);
        }
        let mut shader = sampler.shader(100, "#extension GL_EXT_shader_texture_lod : require", &columns);
        shader.case.name += " lod";
        shader.case.adapt = as_es_300;
        shader
    };
    check_all(&cases.map(shader).collect::<Vec<_>>(), Columns::check);
}
