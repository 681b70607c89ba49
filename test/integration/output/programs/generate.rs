//! Makes programs whose stages differ in all that their dialect allows.
//!
//! Every number that passes between stages, and every uniform, has a value of its own. The fragment shader writes the
//! sum of the squared errors, so a program that is still connected as it was draws 0.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use fastrand::Rng;
use lunargoo::Stage;

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    number: u16,
    pub is_es: bool,
    pub is_vulkan: bool,
}

const fn dialect(number: u16, is_es: bool, is_vulkan: bool) -> Dialect {
    Dialect { number, is_es, is_vulkan }
}

pub const DIALECTS: [Dialect; 7] = [
    dialect(120, false, false),
    dialect(330, false, false),
    dialect(450, false, false),
    dialect(100, true, false),
    dialect(300, true, false),
    dialect(450, false, true),
    dialect(320, true, true),
];

/// What every uniform of a program for OpenGL holds.
pub const OPENGL_VALUE: f32 = 7.0;

impl Dialect {
    fn is_old(self) -> bool {
        self.number < 130
    }

    fn has_blocks(self) -> bool {
        self.number > 300
    }

    fn has_locations(self) -> bool {
        self.is_vulkan || self.number == 450
    }

    /// Plain ones, and those that some target reserves, has a function of, or gives to a variable of its own.
    fn names(self) -> Vec<&'static str> {
        let mut names = vec!["a", "b", "c", "uv", "A_x", "a_x", "a_y", "B", "A", "tint", "webgl_x", "sample_", "a_"];
        names.extend(if self.is_old() { &["texture", "flat_", "round", "smooth", "layout"][..] } else { &[] });
        names.extend((self.number < 400 && !self.is_vulkan).then_some("buffer"));
        names.extend(if matches!(self.number, 100 | 120 | 330) { &["sample", "patch", "fma"][..] } else { &[] });
        names.extend(if self.is_es { &[][..] } else { &["sign", "floor", "abs"] });
        names.extend((!self.is_vulkan).then_some("sampler"));
        names
    }
}

#[derive(Clone)]
enum Shape {
    /// The scalar's name, and the lanes.
    Vector(&'static str, usize),
    Matrix,
    Array(Box<Shape>),
    Members(Vec<Shape>),
}

const MEMBER_NAMES: [[&str; 2]; 2] = [["x", "y"], ["y", "z"]];

fn vector(scalar: &str, lanes: usize) -> String {
    match (scalar, lanes) {
        (_, 1) => scalar.into(),
        ("float", _) => format!("vec{lanes}"),
        _ => format!("{}vec{lanes}", &scalar[..1]),
    }
}

impl Shape {
    fn locations(&self) -> usize {
        self.leaves("", [""; 2]).len()
    }

    fn has_integers(&self) -> bool {
        self.leaves("", [""; 2]).iter().any(|leaf| leaf.scalar != "float")
    }

    fn leaves(&self, path: &str, names: [&str; 2]) -> Vec<Leaf> {
        let pair = |part: &Shape| (0..2).flat_map(|at| part.leaves(&format!("{path}[{at}]"), names)).collect();
        match self {
            &Self::Vector(scalar, lanes) => vec![Leaf { path: path.into(), scalar, lanes }],
            Self::Matrix => pair(&Self::Vector("float", 2)),
            Self::Array(element) => pair(element),
            Self::Members(members) => {
                let dot = if path.is_empty() { "" } else { "." };
                let own = |(member, name): (&Shape, _)| member.leaves(&format!("{path}{dot}{name}"), MEMBER_NAMES[0]);
                members.iter().zip(names).flat_map(own).collect()
            }
        }
    }
}

struct Leaf {
    path: String,
    scalar: &'static str,
    lanes: usize,
}

/// One stage, as it is written.
#[derive(Default)]
struct Text {
    declarations: String,
    body: String,
    names: BTreeSet<String>,
    values: BTreeMap<String, f32>,
}

pub struct Program {
    pub dialect: Dialect,
    pub stages: Vec<(Stage, String)>,
    /// For each stage for Vulkan, what to put in each block, by its name, and in each member, as `Block.member` and,
    /// where there is no instance name, by its own.
    pub values: Vec<BTreeMap<String, f32>>,
    /// Whether it may differ in what a stage that is compiled alone is documented not to mend.
    pub needs_one_call: bool,
}

struct Generator {
    rng: Rng,
    dialect: Dialect,
    texts: Vec<Text>,
    needs_one_call: bool,
    /// Otherwise it keeps to what the oldest targets have.
    is_demanding: bool,
    count: usize,
}

/// One side of what passes between two stages.
#[derive(Clone)]
struct End {
    shape: Shape,
    name: String,
    type_name: String,
    members: [&'static str; 2],
    interpolation: &'static str,
    is_invariant: bool,
    is_block: bool,
    location: Option<usize>,
}

pub fn program(seed: u64) -> Program {
    let (mut rng, dialect) = (Rng::with_seed(seed), DIALECTS[seed as usize % DIALECTS.len()]);
    let has_geometry = dialect.has_blocks() && rng.u8(..4) == 0;
    let kinds = [Some(Stage::Vertex), has_geometry.then_some(Stage::Geometry), Some(Stage::Fragment)];
    let kinds: Vec<Stage> = kinds.into_iter().flatten().collect();
    let (needs_one_call, is_demanding) = (dialect.has_locations() && rng.bool(), !dialect.is_old() && rng.bool());
    let texts = kinds.iter().map(|_| Text::default()).collect();
    let mut generator = Generator { rng, dialect, texts, needs_one_call, is_demanding, count: 0 };
    generator.varyings();
    generator.uniforms();
    let stages = kinds.iter().enumerate().map(|(at, &kind)| (kind, generator.finish(at, kind))).collect();
    Program { dialect, stages, values: generator.texts.into_iter().map(|text| text.values).collect(), needs_one_call }
}

impl Generator {
    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// One that none of `stages` has yet.
    fn name(&mut self, stages: impl IntoIterator<Item = usize> + Clone) -> String {
        let mut name = self.pick(&self.dialect.names()).to_owned();
        if stages.clone().into_iter().any(|stage| self.texts[stage].names.contains(&name)) {
            self.count += 1;
            name = format!("n{}", self.count);
        }
        stages.into_iter().for_each(|stage| _ = self.texts[stage].names.insert(name.clone()));
        name
    }

    fn precision(&mut self) -> &'static str {
        if self.dialect.is_es { self.pick(&["highp ", "mediump "]) } else { "" }
    }

    fn plain_shape(&mut self) -> Shape {
        let scalar = if self.is_demanding { self.pick(&["float", "float", "int", "uint"]) } else { "float" };
        // A geometry shader would need an array of arrays.
        let may_be_array = self.texts.len() == 2 || self.dialect.has_locations();
        match self.rng.u8(..8) {
            0 => Shape::Matrix,
            1 if may_be_array => Shape::Array(Box::new(Shape::Vector(scalar, self.rng.usize(1..=4)))),
            _ => Shape::Vector(scalar, self.rng.usize(1..=4)),
        }
    }

    fn shape(&mut self) -> Shape {
        if self.dialect.is_old() || !self.one_in(3) {
            return self.plain_shape();
        }
        let mut members = vec![self.plain_shape(), self.plain_shape()];
        if self.dialect.is_es {
            members.iter_mut().filter(|own| matches!(own, Shape::Array(_))).for_each(|own| *own = Shape::Matrix);
        } else if self.one_in(5) {
            members[1] = Shape::Members(vec![Shape::Vector("float", 2), Shape::Vector("float", 1)]);
        }
        Shape::Members(members)
    }

    fn varyings(&mut self) {
        let last = self.texts.len() - 1;
        let (mut free, mut value) = (vec![0; last], 0);
        for index in 0..self.rng.usize(2..5) {
            // The first carries the errors of the earlier stages.
            let shape = if index == 0 { Shape::Vector("float", 1) } else { self.shape() };
            if free.iter().any(|used| used + shape.locations() > 12) {
                continue;
            }
            let sides: Vec<_> = (0..last).map(|stage| self.connect(stage, &shape, &mut free[stage])).collect();
            for (at, Leaf { path, scalar, lanes }) in sides[0].0.iter().enumerate() {
                let numbers = Vec::from_iter((1..=*lanes).map(|lane| format!("{}.0", (value + lane) % 50)));
                let written = match index {
                    0 => "sum".into(),
                    _ => format!(
                        "{}(position.w * {}({}))",
                        vector(scalar, *lanes),
                        vector("float", *lanes),
                        numbers.join(", ")
                    ),
                };
                writeln!(self.texts[0].body, "    {path} = {written};").unwrap();
                if let [(_, read), (passed, _)] = &sides[..] {
                    let own = if index == 0 { " + sum" } else { "" };
                    writeln!(self.texts[1].body, "    {} = {}{own};", passed[at].path, read[at].path).unwrap();
                }
                let read = &sides[last - 1].1[at];
                for (lane, number) in numbers.iter().enumerate().take(read.lanes) {
                    let part = if read.lanes == 1 { String::new() } else { format!("[{lane}]") };
                    let wanted = if index == 0 { "0.0" } else { number };
                    writeln!(self.texts[last].body, "    sum += error(float({}{part}), {wanted});", read.path).unwrap();
                }
                value += lanes;
            }
        }
    }

    /// Declares an output of `stage` and the input that reads it, and gives the numbers of each.
    fn connect(&mut self, stage: usize, shape: &Shape, free: &mut usize) -> (Vec<Leaf>, Vec<Leaf>) {
        let (dialect, is_last) = (self.dialect, stage + 2 == self.texts.len());
        let is_block = matches!(shape, Shape::Members(_)) && dialect.has_blocks() && self.rng.bool();
        let has_location = dialect.is_vulkan || (dialect.has_locations() && self.rng.bool());
        *free += usize::from(self.one_in(4));
        let location = has_location.then_some(*free);
        *free += shape.locations();
        let interpolations: &[_] = match (self.is_demanding, dialect.is_es) {
            (true, false) => &["", "", "flat ", "smooth ", "centroid "],
            (true, true) => &["", "", "flat ", "smooth "],
            (false, _) => &[""],
        };
        let written = End {
            shape: shape.clone(),
            name: self.name([stage, stage + 1]),
            type_name: self.name([stage, stage + 1]),
            members: MEMBER_NAMES[0],
            interpolation: if shape.has_integers() { "flat " } else { self.pick(interpolations) },
            is_invariant: !is_block && self.one_in(8),
            is_block,
            location,
        };
        let (mut written, mut read) = (written.clone(), written);
        read.is_invariant &= dialect.number < 130 || dialect.number == 330;
        if has_location || is_block {
            self.texts[stage + 1].names.remove(&read.name);
            read.name = self.name([stage + 1]);
        }
        if dialect.is_vulkan {
            read.type_name = self.name([stage + 1]);
            read.members = self.pick(&MEMBER_NAMES);
        }
        if dialect.has_locations() && shape.has_integers() && !dialect.is_es {
            written.interpolation = self.pick(&["", "flat "]);
            read.interpolation = if is_last { "flat " } else { self.pick(&["", "flat "]) };
        } else if self.needs_one_call && !shape.has_integers() {
            read.interpolation = self.pick(interpolations);
        }
        if let Shape::Vector(_, lanes) = &mut read.shape
            && dialect.is_vulkan
            && self.needs_one_call
            && is_last
        {
            *lanes = self.rng.usize(1..=*lanes);
        }
        let precision = self.precision();
        let other = if matches!(shape, Shape::Members(_)) && !dialect.is_vulkan { precision } else { self.precision() };
        let outputs = self.declare(stage, &written, "out", precision, false);
        (outputs, self.declare(stage + 1, &read, "in", other, !is_last))
    }

    /// `shape`, as the type of `name`.
    fn typed(&mut self, stage: usize, shape: &Shape, name: &str, type_name: &str, precision: &str) -> String {
        match shape {
            &Shape::Vector(scalar, lanes) => format!("{precision}{} {name}", vector(scalar, lanes)),
            Shape::Matrix => format!("{precision}mat2 {name}"),
            Shape::Array(element) => self.typed(stage, element, &format!("{name}[2]"), type_name, precision),
            Shape::Members(_) => {
                let type_name = format!("Inner{}", type_name.trim_end_matches('_'));
                if self.texts[stage].names.insert(type_name.clone()) {
                    writeln!(self.texts[stage].declarations, "struct {type_name} {{ vec2 x; float y; }};").unwrap();
                }
                format!("{type_name} {name}")
            }
        }
    }

    fn declare(&mut self, stage: usize, end: &End, storage: &str, precision: &str, is_arrayed: bool) -> Vec<Leaf> {
        let End { name, type_name, interpolation, .. } = end;
        let layout = end.location.map_or(String::new(), |location| format!("layout(location = {location}) "));
        let storage = if self.dialect.is_old() { "varying" } else { storage };
        let start = format!("{layout}{}{interpolation}{storage}", if end.is_invariant { "invariant " } else { "" });
        let (declared, path) =
            if is_arrayed { (format!("{name}[]"), format!("{name}[i]")) } else { (name.clone(), name.clone()) };
        let line = match &end.shape {
            Shape::Members(members) => {
                let member = |(shape, own): (&Shape, _)| {
                    let is_meant = end.is_block && shape.has_integers() == end.shape.has_integers();
                    let each = if is_meant { interpolation } else { "" };
                    format!("{each}{}; ", self.typed(stage, shape, own, type_name, precision))
                };
                let members: String = members.iter().zip(end.members).map(member).collect();
                match end.is_block {
                    true => format!("{layout}{storage} {type_name} {{ {members}}} {declared};"),
                    false => format!("struct {type_name} {{ {members}}};\n{start} {type_name} {declared};"),
                }
            }
            shape => format!("{start} {};", self.typed(stage, shape, &declared, type_name, precision)),
        };
        writeln!(self.texts[stage].declarations, "{line}").unwrap();
        end.shape.leaves(&path, end.members)
    }

    fn uniforms(&mut self) {
        let all = 0..self.texts.len();
        let mut slots = vec![(0, 0), (0, 1), (0, 5), (1, 0), (1, 1), (2, 3)];
        self.rng.shuffle(&mut slots);
        for (set, binding) in slots.into_iter().take(self.rng.usize(1..4)) {
            let (mut names, mut precision) = ([(); 3].map(|()| self.name(all.clone())), self.precision());
            let (kind, has_instance) = (self.rng.u8(..4), self.rng.bool());
            for stage in all.clone() {
                if self.one_in(4) {
                    continue;
                }
                if self.dialect.is_vulkan && (self.needs_one_call || kind != 0) {
                    precision = self.precision();
                }
                if self.dialect.is_vulkan && self.needs_one_call {
                    names = [(); 3].map(|()| self.name([stage]));
                }
                let [outer, member, name] = &names;
                let layout = match (self.dialect.is_vulkan, set) {
                    (true, 0) => format!("layout(binding = {binding}) "),
                    (true, _) => format!("layout(set = {set}, binding = {binding}) "),
                    (false, _) if kind > 1 && binding == 0 && !self.dialect.is_old() => "layout(std140) ".into(),
                    (false, _) => String::new(),
                };
                let value = if self.dialect.is_vulkan { (10 + 8 * set + binding) as f32 } else { OPENGL_VALUE };
                let (line, read) = match kind {
                    0 => {
                        // With no texture, the alpha is 1.
                        let function = if self.dialect.is_old() { "texture2D" } else { "texture" };
                        let read = format!("{function}({name}, vec2(0.5)).a * {value:?}");
                        (format!("{layout}uniform {precision}sampler2D {name};"), read)
                    }
                    1 if !self.dialect.is_vulkan => (format!("uniform {precision}vec4 {name};"), format!("{name}.y")),
                    _ if self.dialect.is_old() => (
                        format!("struct {outer} {{ {precision}vec4 {member}; }};\nuniform {outer} {name};"),
                        format!("{name}.{member}.y"),
                    ),
                    _ => {
                        let instance = if has_instance { name } else { "" };
                        let line = format!("{layout}uniform {outer} {{ {precision}vec4 {member}; }} {instance};");
                        (line, self.member(stage, outer, instance, member, value))
                    }
                };
                self.read_uniform(stage, &line, &read, value);
            }
        }
        if self.dialect.is_vulkan && self.rng.bool() {
            all.for_each(|stage| self.push_constants(stage));
        }
    }

    fn push_constants(&mut self, stage: usize) {
        let (offset, precision) = (16 * self.rng.usize(..2), self.precision());
        let (instance, value) = (self.pick(&["", "push"]), 40.0 + offset as f32);
        let line = format!(
            "layout(push_constant) uniform Push {{ layout(offset = {offset}) {precision}vec4 pushed; }} {instance};"
        );
        let read = self.member(stage, "Push", instance, "pushed", value);
        self.read_uniform(stage, &line, &read, value);
    }

    /// Notes its value, and gives the code that reads it.
    fn member(&mut self, stage: usize, block: &str, instance: &str, member: &str, value: f32) -> String {
        let values = &mut self.texts[stage].values;
        values.extend([(block.into(), value), (format!("{block}.{member}"), value)]);
        if instance.is_empty() {
            values.insert(member.into(), value);
            return format!("{member}.y");
        }
        format!("{instance}.{member}.y")
    }

    fn read_uniform(&mut self, stage: usize, line: &str, read: &str, value: f32) {
        // Old targets expand it into calls of functions whose names the shader may have taken.
        let function = if !self.dialect.is_old() && self.one_in(3) { "trunc" } else { "" };
        let text = &mut self.texts[stage];
        writeln!(text.declarations, "{line}").unwrap();
        text.body.insert_str(0, &format!("    sum += error({function}({read}), {value:?});\n"));
    }

    fn finish(&self, at: usize, stage: Stage) -> String {
        let (Dialect { number, is_es, is_vulkan }, Text { declarations, body, .. }) = (self.dialect, &self.texts[at]);
        let (is_old, first) = (self.dialect.is_old(), if is_vulkan { "layout(location = 0) " } else { "" });
        let (own, body) = match stage {
            Stage::Vertex => (
                format!("{first}{} vec4 position;", if is_old { "attribute" } else { "in" }),
                format!("{body}    gl_Position = position;"),
            ),
            Stage::Geometry => (
                "layout(triangles) in;\nlayout(triangle_strip, max_vertices = 3) out;".into(),
                format!(
                    "for (int i = 0; i < 3; i++) {{\n{body}    gl_Position = gl_in[i].gl_Position;\n    EmitVertex();\n}}"
                ),
            ),
            _ if is_old => (String::new(), format!("{body}    gl_FragColor = vec4(sum, 1.0, 0.0, 1.0);")),
            _ => (format!("{first}out vec4 result;"), format!("{body}    result = vec4(sum, 1.0, 0.0, 1.0);")),
        };
        let profile = if is_es && !is_old { " es" } else { "" };
        let precision = if is_es { "precision highp float;\n" } else { "" };
        format!(
            "#version {number}{profile}\n{precision}{own}\n{declarations}\
             float error(float got, float wanted) {{ return (got - wanted) * (got - wanted); }}\n\
             void main() {{\n    float sum = 0.0;\n{body}\n}}\n"
        )
    }
}
