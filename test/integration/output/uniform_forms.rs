//! `--uniforms`: values that are put where reflection says arrive in the shader.

use lunargoo::{Compiler, Emit, Level, Options, Source, Stage, UniformForm};
use lunargoo_gl::{Api, Attribute, Device, Draw, Driver, Gl, Numeric, Primitive, Program, Scalar, Vertices};
use serde_json::Value;

use crate::support::{Folder, assert_has, assert_lacks};

const STRUCTS: &str = "precision highp float; precision highp int;
struct Light { vec3 colour; bool on; mat2 turn; float weights[2]; };
struct Fog { ivec2 range; float density; };";

const UNIFORMS: [&str; 8] = [
    "float gain",
    "int which",
    "vec2 shift",
    "mat3 bones[3]",
    "bvec3 flags",
    "Light lights[3]",
    "Fog fog",
    "vec3 tint",
];

const VERTEX: &str = "
float total(float weights[2]) { return weights[0] + weights[1] * 3.0; }
void main() {
    gl_Position = position;
    passed = vec4(bones[which] * tint + bones[2][which] * gain, total(lights[1].weights));
    passed.xy += lights[which].turn * shift.yx + lights[which].weights[which / 2] + shift[which / 2];
}";

const FRAGMENT: &str = "
float thickness(Fog own) { return float(own.range.y - own.range.x) + own.density; }
void main() {
    vec3 sum = vec3(flags) * thickness(fog);
    for (int i = 0; i < 3; i++) sum += lights[i].on ? lights[i].colour * gain : tint.zxy + float(which);
    COLOUR = passed + vec4(sum, lights[2].turn[1].x);
}";

fn sources(header: &str, uniforms: &str, [vertex, fragment]: [&str; 2]) -> [Source; 2] {
    [("a.vert", Stage::Vertex, vertex, VERTEX), ("a.frag", Stage::Fragment, fragment, FRAGMENT)].map(
        |(name, stage, own, code)| Source::new(name, stage, format!("{header}\n{STRUCTS}\n{uniforms}\n{own}\n{code}")),
    )
}

fn with_loose_uniforms() -> [Source; 2] {
    let own = ["attribute vec4 position; varying vec4 passed;", "varying vec4 passed;\n#define COLOUR gl_FragColor"];
    sources("#version 100", &UNIFORMS.map(|uniform| format!("uniform {uniform};")).concat(), own)
}

fn with_push_constants() -> [Source; 2] {
    let own = [
        "layout(location = 0) in vec4 position; layout(location = 0) out vec4 passed;",
        "layout(location = 0) in vec4 passed; layout(location = 0) out vec4 COLOUR;",
    ];
    sources("#version 450", &format!("layout(push_constant) uniform Pushed {{ {}; }};", UNIFORMS.join("; ")), own)
}

/// A scalar, a vector or a matrix in a uniform, by the name that OpenGL knows it by.
struct Leaf {
    name: String,
    ty: Numeric,
    /// In words.
    offset: usize,
}

impl Leaf {
    /// `item` is a `packed_uniform` or a member of a block, which have the same keys.
    fn collect(item: &Value, prefix: &str, start: u64, into: &mut Vec<Self>) {
        let (name, dimension) = (format!("{prefix}{}", item["name"].as_str().unwrap()), &item["array"][0]);
        for index in 0..dimension["length"].as_u64().unwrap_or(1) {
            let name = if dimension.is_null() { name.clone() } else { format!("{name}[{index}]") };
            let offset = start + item["offset"].as_u64().unwrap() + index * dimension["stride"].as_u64().unwrap_or(0);
            if let Some(members) = item["members"].as_array() {
                members.iter().for_each(|member| Self::collect(member, &format!("{name}."), offset, into));
                continue;
            }
            let spelled = item["type"].as_str().unwrap();
            let scalar = match spelled.as_bytes()[0] {
                b'i' => Scalar::Int,
                b'b' => Scalar::Bool,
                _ => Scalar::Float,
            };
            let mut ty = Numeric::vector(scalar, spelled[spelled.len() - 1..].parse().unwrap_or(1));
            ty.columns = if spelled.starts_with("mat") { ty.rows } else { 1 };
            into.push(Self { name, ty, offset: offset as usize / 4 });
        }
    }

    /// They follow from the name alone. An integer is one that can index every array.
    fn words(&self, as_floats: bool) -> Vec<u32> {
        let seed = self.name.bytes().fold(0_u32, |hash, byte| (hash * 31 + u32::from(byte)) % 1009);
        let word = |n: u32| {
            let whole = if self.ty.scalar == Scalar::Bool { n % 2 } else { 1 + n % 2 };
            match self.ty.scalar {
                Scalar::Float => ((n * 37 % 64) as f32 / 8.0).to_bits(),
                _ if as_floats => (whole as f32).to_bits(),
                _ => whole,
            }
        };
        (seed..).take(self.ty.words()).map(word).collect()
    }
}

fn buffer_of(leaves: &[Leaf], as_floats: bool) -> Vec<u32> {
    let mut buffer = vec![0; 256];
    for leaf in leaves {
        for (column, words) in leaf.words(as_floats).chunks(leaf.ty.rows).enumerate() {
            buffer[leaf.offset + 4 * column..][..words.len()].copy_from_slice(words);
        }
    }
    buffer
}

/// The texts of the two stages, and their reflection.
fn translate(sources: &[Source], target: &str, level: Level, form: UniformForm) -> ([String; 2], [Value; 2]) {
    let mut options = Options::default();
    (options.target, options.level, options.uniforms) = (target.parse().ok(), level, Some(form));
    options.emit = vec![Emit::Glsl, Emit::Reflect];
    let stages = Compiler::new(options).compile(sources).unwrap_or_else(|error| panic!("{error}")).stages;
    let text = |stage: usize, form: Emit| stages[stage].text(form).unwrap().to_owned();
    ([0, 1].map(|stage| text(stage, Emit::Glsl)), [0, 1].map(|stage| text(stage, Emit::Reflect).parse().unwrap()))
}

fn leaves<'v>(items: impl IntoIterator<Item = &'v Value>) -> Vec<Leaf> {
    let mut all = Vec::new();
    items.into_iter().for_each(|item| Leaf::collect(item, "", 0, &mut all));
    all
}

fn packed(report: &Value) -> Vec<Leaf> {
    leaves(report["remaps"].as_array().unwrap().iter().filter(|remap| remap["kind"] == "packed_uniform"))
}

fn pixel(device: &Device, texts: &[String; 2], set: impl Fn(&Gl, Program)) -> Vec<f32> {
    use lunargoo_gl::Stage::{Fragment, Vertex};
    let api = if texts[0].starts_with("#version 330") { Api::Desktop } else { Api::Es };
    let drawn = device.context(api).unwrap().run(|gl| {
        let program = gl.link(&[gl.compile(Vertex, &texts[0])?, gl.compile(Fragment, &texts[1])?], &[])?;
        gl.use_program(program);
        set(gl, program);
        let targets = gl.targets(1, 0, &[(0, Scalar::Float)])?;
        let words = Draw::covering(1).positions.as_flattened().iter().map(|lane| lane.to_bits()).collect();
        let location = gl.attribute_location(program, "position").unwrap();
        let attributes = vec![Attribute { location, ty: Numeric::vector(Scalar::Float, 4), words }];
        gl.draw(&targets, &Vertices { primitive: Primitive::Triangles, count: 3, instances: 1, attributes })?;
        gl.read_targets(&targets)
    });
    let (colours, _) = drawn.unwrap().unwrap_or_else(|error| panic!("{error}\n{}", texts.concat()));
    colours[0].iter().map(|&word| f32::from_bits(word)).collect()
}

fn set_array(gl: &Gl, program: Program, report: &Value) {
    let [array] = &report["uniforms"].as_array().unwrap()[..] else { panic!("one uniform is left") };
    let words = &buffer_of(&packed(report), true)[..4 * array["array"][0]["length"].as_u64().unwrap() as usize];
    gl.set_named(program, array["name"].as_str().unwrap(), Numeric::vector(Scalar::Float, 4), words).unwrap();
}

fn set_block(gl: &Gl, program: Program, report: &Value) {
    let words = buffer_of(&leaves(report["uniform_blocks"][0]["members"].as_array().unwrap()), false);
    let [block] = &gl.blocks(program).unwrap()[..] else { panic!("the stages share one block") };
    gl.bind_buffer(block.binding, gl.buffer(&words).unwrap());
}

#[test]
fn the_values_arrive_in_each_form() {
    let (device, loose, pushed) =
        (Device::open(Driver::Software).unwrap(), with_loose_uniforms(), with_push_constants());
    let named = packed(&translate(&loose, "", Level::None, UniformForm::Vec4Array).1[0]);
    let set_each = |gl: &Gl, program: Program| {
        named.iter().for_each(|leaf| gl.set_named(program, &leaf.name, leaf.ty, &leaf.words(false)).unwrap());
    };
    let expected = pixel(&device, &[0, 1].map(|stage| loose[stage].text().to_owned()), set_each);
    assert!(expected.iter().all(|&lane| lane > 1.0), "{expected:?}");
    for (sources, target, level, form) in [
        (&loose, "", Level::None, UniformForm::Vec4Array),
        (&loose, "", Level::Speed, UniformForm::Vec4Array),
        (&loose, "300es", Level::Size, UniformForm::Vec4Array),
        (&loose, "300es", Level::Speed, UniformForm::Block),
        (&loose, "330", Level::None, UniformForm::Block),
        (&pushed, "330", Level::Speed, UniformForm::Loose),
        (&pushed, "300es", Level::Speed, UniformForm::Block),
        (&pushed, "100", Level::Speed, UniformForm::Vec4Array),
        (&pushed, "330", Level::None, UniformForm::Vec4Array),
    ] {
        let (texts, reports) = translate(sources, target, level, form);
        let found = pixel(&device, &texts, |gl, program| match form {
            UniformForm::Loose => set_each(gl, program),
            UniformForm::Block => set_block(gl, program, &reports[0]),
            _ => reports.iter().for_each(|report| set_array(gl, program, report)),
        });
        // The colour of ES 1.00 is `mediump`.
        let is_near = |(a, b): (&f32, &f32)| (a - b).abs() <= a.abs() / 1000.0;
        assert!(expected.iter().zip(&found).all(is_near), "{expected:?} became {found:?} in\n{}", texts.concat());
    }
}

#[test]
fn modules_in_each_form_are_valid() {
    let [loose, pushed] = [with_loose_uniforms(), with_push_constants()].map(|[vertex, _]| vertex);
    let folder = Folder::with(&[("loose.vert", loose.text()), ("pushed.vert", pushed.text())]);
    for (options, environment) in [
        ("loose.vert --uniforms vec4-array --flip-y", "opengl4.5"),
        ("loose.vert --uniforms block --clip-depth zero-to-one", "opengl4.5"),
        ("pushed.vert --uniforms block", "vulkan1.1"),
    ] {
        let line = format!("lunargoo {options} --emit spirv -o a.spv && spirv-val --target-env {environment} a.spv");
        folder.shell(&line).exits(0);
    }
    let output = folder.run("pushed.vert --uniforms block").exits(0);
    assert_has(&output.out, &["layout(std140, set = 0, binding = 64) uniform gla_VertexUniforms"]);
    assert_has(&output.err, &["at 64 in set 0"]);
}

#[test]
fn a_sampler_leaves_the_struct_that_is_packed() {
    let text = "#version 330
        struct Material { sampler2D map; float gain; };
        uniform Material material;
        out vec4 colour;
        vec4 shade(Material own) { return texture(own.map, vec2(0.5)) * own.gain; }
        void main() { colour = shade(material); }";
    for form in ["block", "vec4-array"] {
        let output = Folder::with(&[("a.frag", text)]).run(&format!("a.frag -O0 --uniforms {form}")).output();
        assert_has(&output, &["uniform sampler2D material_map;", "gla_FragmentUniforms"]);
        assert_lacks(&output, &["uniform Material"]);
    }
}

#[test]
fn a_form_that_cannot_be_had_is_refused() {
    let shader =
        |ty: &str| format!("#version 400\nuniform {ty} u; out vec4 colour; void main() {{ colour = vec4(u); }}");
    let folder = Folder::with(&[
        ("float.frag", &shader("float")),
        ("double.frag", &shader("double")),
        ("int.frag", &shader("int")),
    ]);
    assert_has(&folder.run("float.frag --uniforms loose --target vulkan").fails(1), &["only form is `block`"]);
    assert_has(&folder.run("float.frag --uniforms block --target 100").fails(1), &["needs the target 300es or 140"]);
    assert_has(&folder.run("double.frag --uniforms vec4-array").fails(1), &["cannot hold `u`"]);
    folder.write("open.frag", shader("\n#ifdef WIDE\nvec4\n#else\nfloat\n#endif\n"));
    assert_has(&folder.run("open.frag --uniforms vec4-array --keep-macro WIDE").fails(1), &["would depend on `WIDE`"]);
    assert_has(&folder.run("int.frag --uniforms vec4-array").exits(0).err, &["exact only up to 2^24"]);
}
