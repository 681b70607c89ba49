//! `--flip-y` and `--clip-depth`: one scene, drawn through OpenGL and through Vulkan with the same state.

use lunargoo::{ClipDepth, Compiler, Options, Source, Stage};
use lunargoo_gl::{Api, Attribute, Device, Driver, Format, Numeric, Primitive, Scalar, Shape, Texels, Vertices};
use lunargoo_vulkan::PrimitiveTopology;

use crate::spirv::drawing::{self, Inputs, Vectors};
use crate::spirv::pipelines::{Module, SIZE};
use crate::support::{Folder, assert_has, assert_lacks};

const VERTEX: &str = "#version 450
layout(location = 0) in vec4 position;
layout(location = 0) out vec2 uv;
invariant gl_Position;
void main() {
    gl_Position = position;
    gl_PointSize = 7.0;
    uv = gl_Position.xy;
    if (position.x > 0.0) return;
    uv += gl_Position.zy * 0.25;
}";

const CONTROL: &str = "#version 450
layout(vertices = 3) out;
void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    gl_TessLevelOuter = float[](1.0, 1.0, 1.0, 1.0);
    gl_TessLevelInner = float[](1.0, 1.0);
}";

const EVALUATION: &str = "#version 450
layout(triangles) in;
void main() { gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord; }";

const GEOMETRY: &str = "#version 450
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) out vec2 uv;
void main() {
    for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position; uv = gl_Position.yz; EmitVertex(); }
}";

const SURFACE: &str =
    "vec4(texture(map, uv).x + (gl_FrontFacing ? 1.0 : 3.0), gl_FragCoord.y / 8.0 + gl_FragCoord.x / 32.0,
    dFdy(uv.y) * 8.0 + interpolateAtOffset(uv, vec2(0.125, 0.375)).y * 4.0, gl_FragCoord.z)";
const SPRITE: &str = "vec4(gl_PointCoord, texture(map, uv).x, 1.0)";

fn fragment(declarations: &str, colour: &str) -> Source {
    let text = format!(
        "#version 450\n{declarations}\nlayout(binding = 1) uniform sampler2D map;\nlayout(location = 0) in vec2 uv;
        layout(location = 0) out vec4 colour;\nvoid main() {{ colour = {colour}; }}"
    );
    Source::new("a.frag", Stage::Fragment, text)
}

/// Two triangles that cut through each other, and one that is wound the other way. Each API clips another part.
const POSITIONS: [[f32; 4]; 9] = [
    [-0.91, -0.83, -0.71, 1.0],
    [0.77, -0.58, 0.63, 1.0],
    [-0.31, 1.37, 0.21, 1.5],
    [-0.73, -0.29, 0.82, 1.0],
    [0.93, -0.87, -0.43, 1.0],
    [0.41, 0.69, 0.11, 1.0],
    [0.13, 0.21, 0.05, 1.0],
    [0.52, 0.94, 0.05, 1.0],
    [0.96, 0.33, 0.05, 1.0],
];

fn texels() -> Vectors {
    (0..16_u8).map(|n| [f32::from(n * 7 % 16) / 16.0; 4]).collect()
}

fn words(vectors: &[[f32; 4]]) -> Vec<u32> {
    vectors.as_flattened().iter().map(|lane| lane.to_bits()).collect()
}

struct Scene {
    sources: Vec<Source>,
    primitive: Primitive,
    culls: bool,
}

impl Scene {
    fn of(primitive: Primitive, fragment: Source) -> Self {
        Self { sources: vec![Source::new("a.vert", Stage::Vertex, VERTEX), fragment], primitive, culls: true }
    }

    /// Top row first, as it is shown. With no options the driver gets the source itself.
    fn on_opengl(&self, options: Option<Options>) -> Vectors {
        let translation = options.map(|options| Compiler::new(options).compile(&self.sources).unwrap());
        let mut context = DEVICE.context(Api::Desktop).unwrap();
        let drawn = context.run(|gl| {
            let shaders = self.sources.iter().map(|source| {
                let output = translation.as_ref().map(|all| all.stage(source.stage()).unwrap().glsl().unwrap());
                let stage = source.name().rsplit('.').next().unwrap().parse().unwrap();
                gl.compile(stage, output.unwrap_or(source.text())).unwrap()
            });
            let program = gl.link(&Vec::from_iter(shaders), &[])?;
            gl.use_program(program);
            let [float, vec4] = [1, 4].map(|lanes| Numeric::vector(Scalar::Float, lanes));
            gl.set_named(program, "gla_FramebufferHeight", float, &[f32::from(SIZE).to_bits()])?;
            let format = Format::widest(Scalar::Float);
            gl.texture(
                1,
                Texels { shape: Shape::Flat, format, extent: [4, 4, 1], has_levels: false },
                &words(&texels()),
            )?;
            let targets = gl.targets(SIZE, 0, &[(0, Scalar::Float)])?.hiding_surfaces(self.culls);
            gl.clear(&targets, |_| [0; 4]);
            let attributes = vec![Attribute { location: 0, ty: vec4, words: words(&POSITIONS) }];
            let count = POSITIONS.len() as u16;
            gl.draw(&targets, &Vertices { primitive: self.primitive, count, instances: 1, attributes })?;
            gl.read_targets(&targets)
        });
        let (colours, _) = drawn.unwrap().unwrap();
        upside_down(&Vec::from_iter(colours[0].as_chunks::<4>().0.iter().map(|pixel| pixel.map(f32::from_bits))))
    }

    fn on_vulkan(&self, options: Options) -> Vectors {
        self.with_modules(&Module::compile(options, &self.sources).unwrap())
    }

    fn with_modules(&self, modules: &[Module]) -> Vectors {
        let topology = match self.primitive {
            Primitive::Points => PrimitiveTopology::POINT_LIST,
            Primitive::Patches(_) => PrimitiveTopology::PATCH_LIST,
            _ => PrimitiveTopology::TRIANGLE_LIST,
        };
        let uniforms = &[[f32::from(SIZE), 0.0, 0.0, 0.0]];
        let inputs = Inputs { positions: &POSITIONS, texels: &texels(), uniforms, culls: self.culls };
        drawing::draw(modules, topology, &inputs)
    }

    #[track_caller]
    fn assert_crosses_both_ways(&self) {
        assert_same(&self.on_opengl(None), &self.on_vulkan(to_vulkan(true, true)));
        let mut options = for_vulkan();
        (options.target, options.flip_y, options.clip_depth) =
            ("450".parse().ok(), true, Some(ClipDepth::MinusOneToOne));
        assert_same(&self.on_vulkan(for_vulkan()), &self.on_opengl(Some(options)));
    }
}

static DEVICE: std::sync::LazyLock<Device> = std::sync::LazyLock::new(|| Device::open(Driver::Software).unwrap());

fn to_vulkan(flip_y: bool, converts_depth: bool) -> Options {
    let mut options = Options::default();
    (options.target, options.flip_y) = ("vulkan".parse().ok(), flip_y);
    options.clip_depth = converts_depth.then_some(ClipDepth::ZeroToOne);
    options
}

/// The sources are valid for both APIs, and this reads them as Vulkan's.
fn for_vulkan() -> Options {
    let mut options = Options::default();
    options.vulkan = true;
    options
}

fn upside_down(picture: &[[f32; 4]]) -> Vectors {
    picture.chunks(SIZE.into()).rev().flatten().copied().collect()
}

/// How many pixels differ in one of these channels.
fn differences(a: &Vectors, b: &Vectors, channels: std::ops::Range<usize>) -> usize {
    a.iter().zip(b).filter(|(a, b)| channels.clone().any(|at| (a[at] - b[at]).abs() > 0.01)).count()
}

/// Enough of the picture that no edge accounts for it.
const MANY: usize = 30;

#[track_caller]
fn assert_same(a: &Vectors, b: &Vectors) {
    assert!(a.iter().filter(|pixel| **pixel != [0.0; 4]).count() > MANY, "too little is drawn");
    assert_eq!([0, 1, 2, 3].map(|channel| differences(a, b, channel..channel + 1)), [0; 4]);
}

#[test]
fn both_apis_draw_one_picture_and_only_with_the_options() {
    let mut scene = Scene::of(Primitive::Triangles, fragment("", SURFACE));
    let culled = scene.on_opengl(None);
    scene.assert_crosses_both_ways();
    for (flip_y, converts_depth) in [(false, false), (true, false), (false, true)] {
        assert!(differences(&culled, &scene.on_vulkan(to_vulkan(flip_y, converts_depth)), 0..4) > MANY);
    }

    // With only the vertex shader converted, the channels of `gl_FragCoord` and `dFdy` are wrong.
    let mut modules = Module::compile(to_vulkan(true, true), &scene.sources).unwrap();
    modules[1] = Module::compile(to_vulkan(false, false), &scene.sources).unwrap().remove(1);
    let unmended = scene.with_modules(&modules);
    assert_eq!([0, 1, 2, 3].map(|at| differences(&culled, &unmended, at..at + 1) > MANY), [false, true, true, false]);

    scene.culls = false;
    let back_faces = |picture: &Vectors| picture.iter().filter(|pixel| pixel[0] > 2.5).count();
    assert!(back_faces(&culled) == 0 && back_faces(&scene.on_opengl(None)) > MANY);
    scene.assert_crosses_both_ways();
}

#[test]
fn tessellated_and_emitted_triangles_are_converted_once_and_face_the_same_way() {
    let mut scene = Scene::of(Primitive::Patches(3), fragment("", SURFACE));
    let stages = [("a.tesc", CONTROL), ("a.tese", EVALUATION), ("a.geom", GEOMETRY)];
    scene.sources.extend(stages.map(|(name, text)| Source::new(name, Stage::from_path(name).unwrap(), text)));
    scene.assert_crosses_both_ways();
}

#[test]
fn a_sprite_stays_upright() {
    Scene::of(Primitive::Points, fragment("", SPRITE)).assert_crosses_both_ways();
}

#[test]
fn a_redeclared_coordinate_keeps_its_meaning() {
    for layout in ["origin_upper_left", "pixel_center_integer", "origin_upper_left, pixel_center_integer"] {
        let scene =
            Scene::of(Primitive::Triangles, fragment(&format!("layout({layout}) in vec4 gl_FragCoord;"), SURFACE));
        assert_same(&scene.on_opengl(None), &scene.on_vulkan(to_vulkan(true, true)));
    }
}

#[test]
fn within_one_api_the_picture_is_mirrored() {
    let unfaced = SURFACE.replace("gl_FrontFacing", "true");
    for (primitive, colour) in [(Primitive::Triangles, &*unfaced), (Primitive::Points, SPRITE)] {
        let scene = Scene { culls: false, ..Scene::of(primitive, fragment("", colour)) };
        let (mut opengl, mut vulkan) = (Options::default(), for_vulkan());
        (opengl.flip_y, vulkan.flip_y) = (true, true);
        assert_same(&scene.on_opengl(None), &upside_down(&scene.on_opengl(Some(opengl))));
        assert_same(&scene.on_vulkan(for_vulkan()), &upside_down(&scene.on_vulkan(vulkan)));
    }
}

#[test]
fn the_application_is_told_what_it_must_do() {
    let folder = Folder::with(&[("a.vert", VERTEX), ("a.frag", fragment("", SURFACE).text()), ("a.geom", GEOMETRY)]);
    let run = folder.run("a.frag --flip-y --target vulkan --emit reflect").exits(0);
    assert_has(&run.out, &["\"kind\": \"framebuffer_height\"", "\"kind\": \"gathered_uniform\""]);
    assert_has(&run.err, &["must set `gla_FramebufferHeight`"]);
    assert_has(&folder.run("a.vert --flip-y").exits(0).err, &["reverses the winding"]);
    assert_lacks(&folder.run("a.vert --flip-y --target vulkan").exits(0).err, &["winding"]);
    assert_has(&folder.run("a.geom --clip-depth zero-to-one").fails(1), &["give all stages in one call"]);
    for option in ["--flip-y", "--clip-depth minus-one-to-one", "--uniforms block"] {
        assert_has(&folder.run(&format!("verify a.vert {option}")).fails(2), &["cannot be compared"]);
    }
}

#[test]
fn a_subpass_input_is_read_where_the_fragment_lands() {
    let text = "#version 450
        layout(input_attachment_index = 0, binding = 0) uniform subpassInput before;
        layout(location = 0) out vec4 colour;
        void main() { colour = subpassLoad(before); }";
    let output = Folder::with(&[("a.frag", text)]).run("a.frag --flip-y --target 330").output();
    assert_has(&output, &["ivec2(gl_FragCoord.xy)"]);
}
