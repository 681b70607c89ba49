//! Random shaders whose results GLSL defines to the bit, so that any difference is a fault.
//!
//! - Every variable is set where it is declared, and indices, shift counts and divisors are in range.
//! - Loops have a counter that nothing else writes.
//! - An expression has side effects only where `&&`, `||`, `?:` or `,` puts them in order.
//! - Each step along the way is hashed into the variable `trace`, so a wrong turn shows in the result.
//!
//! Invocations that run together never take different paths: all of a work group, or of a square
//! of 4 by 4 fragments, have the same inputs. Where paths differ, llvmpipe 22 gives an invocation that
//! has left a loop the values of later trips.

mod expressions;
mod floats;
pub mod inexact;
mod places;
mod statements;
mod types;

use fastrand::Rng;

use crate::{Api, Buffer, Draw, Job, Scalar, Stage, Work};
use types::{BOOL, INT, NESTED, PLAIN, Type};

const GROUPS: usize = 64;
/// It fills the widest vectors, since the idle lanes of a smaller group would take a path of their own.
const GROUP_SIZE: usize = 16;
/// For each work group.
const INPUTS: usize = 4;
/// For each invocation.
const OUTPUTS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// A fragment shader within Appendix A, whose integers stay small since they need not wrap.
    Es100,
    /// A compute shader.
    Es310,
    /// A compute shader that also counts bits, which in ES would bring in `lowp`.
    Desktop430,
}

impl Dialect {
    pub const ALL: [Self; 3] = [Self::Es100, Self::Es310, Self::Desktop430];
}

/// The text of a random shader. It is well defined for any integers, and for floats up to 20.
pub fn shader(dialect: Dialect, seed: u64) -> String {
    Generator::write(dialect, seed).text
}

/// A random shader, with inputs for it. Its results are in the first buffer, or else the target.
pub fn job(dialect: Dialect, seed: u64) -> Job {
    let Generator { text, mut rng, .. } = Generator::write(dialect, seed);
    if dialect == Dialect::Es100 {
        let vertex = "#version 100\nattribute vec4 position;\nvoid main() { gl_Position = position; }\n";
        let shaders = vec![(Stage::Vertex, vertex.to_owned()), (Stage::Fragment, text)];
        let mut job = Job::new(Api::Es, shaders, Work::Draw(Draw::covering(32)));
        job.uniforms.push(("given".to_owned(), vec![[(); 4].map(|()| f32::from(rng.i8(-8..8)))]));
        return job;
    }
    let api = if dialect == Dialect::Es310 { Api::Es } else { Api::Desktop };
    let mut input = || match rng.u8(..8) {
        0 => expressions::EDGES[rng.usize(..expressions::EDGES.len())],
        1 | 2 => rng.u32(..),
        _ => rng.i32(-4..12) as u32,
    };
    let inputs = (0..GROUPS * INPUTS).map(|_| input()).collect();
    let mut job = Job::new(api, vec![(Stage::Compute, text)], Work::Dispatch(GROUPS as u32));
    job.buffers = vec![Buffer::storage(0, vec![0; GROUPS * GROUP_SIZE * OUTPUTS]), Buffer::storage(1, inputs)];
    job
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    is_writable: bool,
}

#[derive(Clone)]
struct Function {
    name: String,
    result: Option<Type>,
    /// Each with its direction: `in`, `out` or `inout`.
    parameters: Vec<(&'static str, Type)>,
    is_pure: bool,
    /// Its statements, with those of its callees, each times the trips of the loops around it.
    cost: u32,
}

/// Where in a function the next statement goes.
#[derive(Clone, Copy)]
struct Position {
    depth: usize,
    /// How often it may run in one call.
    trips: u32,
    can_break: bool,
    can_continue: bool,
    /// With no loop between.
    is_in_switch: bool,
}

struct Generator {
    rng: Rng,
    dialect: Dialect,
    text: String,
    names: usize,
    /// How rare floats are among its numbers.
    floats_one_in: u32,
    variables: Vec<Variable>,
    functions: Vec<Function>,
    current: Function,
    position: Position,
    /// What the current function may still have. Drivers inline every call, so those are few.
    statements_left: u32,
    calls_left: u32,
}

impl Generator {
    fn write(dialect: Dialect, seed: u64) -> Self {
        let mut generator = Self {
            rng: Rng::with_seed(seed),
            dialect,
            text: String::new(),
            names: 0,
            floats_one_in: [1, 2, 4, 8][(seed / 3 % 4) as usize],
            variables: Vec::new(),
            functions: Vec::new(),
            current: Self::main(),
            position: Position { depth: 0, trips: 1, can_break: false, can_continue: false, is_in_switch: false },
            statements_left: 0,
            calls_left: 0,
        };
        generator.shader();
        generator
    }

    fn main() -> Function {
        Function { name: "main".to_owned(), result: None, parameters: Vec::new(), is_pure: false, cost: 0 }
    }

    fn is_old(&self) -> bool {
        self.dialect == Dialect::Es100
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "    ".repeat(self.position.depth), line.as_ref());
    }

    fn bring_into_scope(&mut self, name: &str, ty: Type, is_writable: bool) {
        self.variables.push(Variable { name: name.to_owned(), ty, is_writable });
    }

    fn integer_kind(&mut self) -> Scalar {
        if self.is_old() || !self.one_in(3) { Scalar::Int } else { Scalar::Uint }
    }

    fn number_kind(&mut self) -> Scalar {
        if self.one_in(self.floats_one_in) { Scalar::Float } else { self.integer_kind() }
    }

    fn any_type(&mut self) -> Type {
        match self.rng.u8(..13) {
            0..=4 => Type::Vector(self.number_kind(), 1),
            5..=7 => Type::Vector(self.number_kind(), self.rng.usize(2..=4)),
            8 => BOOL,
            9 => Type::Vector(Scalar::Bool, self.rng.usize(1..=4)),
            10 => Type::Matrix(self.rng.usize(2..=3)),
            _ if self.is_old() => PLAIN,
            _ => self.pick(&types::AGGREGATES),
        }
    }

    fn shader(&mut self) {
        self.interface();
        for _ in 0..self.rng.u8(1..4) {
            let (ty, name) = (self.any_type(), self.name("g"));
            let value = self.literal(ty);
            self.line(format!("{ty} {name} = {value};"));
            self.bring_into_scope(&name, ty, true);
        }
        for _ in 0..self.rng.u8(..4) {
            let function = self.signature();
            self.function(function, 7);
        }
        self.function(Self::main(), 22);
    }

    /// `mixed` hashes, and `finish` writes the result.
    fn interface(&mut self) {
        let version = match self.dialect {
            Dialect::Es100 => "100",
            Dialect::Es310 => "310 es",
            Dialect::Desktop430 => "430",
        };
        self.line(format!("#version {version}\nprecision highp float;\nprecision highp int;"));
        self.line(PLAIN.definition());
        self.line("int trace = 1;\nmat4 first, second;");
        if self.is_old() {
            self.line("uniform vec4 given;");
            self.line("int mixed(int hash, int value) { hash = hash * 3 + value; return hash - hash / 1021 * 1021; }");
            self.line("void finish() { gl_FragColor = vec4(trace, 0, 0, 1); }");
            self.line("#define ME (ivec4(gl_FragCoord.xyyx) / 4 + ivec4(0, 0, given.xy))");
            self.bring_into_scope("ME", Type::Vector(Scalar::Int, 4), false);
            self.bring_into_scope("ME.wzyx", Type::Vector(Scalar::Int, 4), false);
            self.bring_into_scope("int(given.z)", INT, false);
            return;
        }
        self.line(NESTED.definition());
        self.line(format!("layout(local_size_x = {GROUP_SIZE}) in;"));
        self.line(format!("layout(std430, binding = 0) buffer Results {{ int results[][{OUTPUTS}]; }};"));
        self.line("layout(std430, binding = 1) readonly buffer Inputs { ivec4 inputs[]; };");
        self.line("#define ME gl_WorkGroupID.x\n#define OWN results[gl_GlobalInvocationID.x]");
        self.line("int mixed(int hash, int value) { return hash * 31 + value; }");
        self.line("void finish() { OWN[0] = trace; }");
        // Buffers are reached seldom, since llvmpipe is slow to compile each access.
        self.line("ivec4 source;");
        self.bring_into_scope("source", Type::Vector(Scalar::Int, INPUTS), false);
        self.bring_into_scope("uvec4(source)", Type::Vector(Scalar::Uint, INPUTS), false);
        if self.one_in(3) {
            self.bring_into_scope("OWN[1]", INT, true);
        }
    }

    fn signature(&mut self) -> Function {
        let is_pure = self.one_in(3);
        let result = if is_pure { Some(INT) } else { (!self.one_in(3)).then(|| self.any_type()) };
        let directions: &[&str] = if is_pure { &["in"] } else { &["in", "out", "inout"] };
        let parameters = (0..self.rng.u8(1..4)).map(|_| (self.pick(directions), self.any_type())).collect();
        Function { name: self.name("f"), result, parameters, is_pure, cost: 0 }
    }

    /// Else most conditions would be constant, and most of the shader dead.
    fn vary_globals(&mut self) {
        if !self.is_old() {
            self.line("source = inputs[ME];");
        }
        let input = self.variables[0].name.clone();
        let small = if self.is_old() { format!("vec4({input})") } else { format!("vec4({input} & 15) - 5.0") };
        self.line(format!("vec4 small = {small};"));
        self.line("first = mat4(small, small.yzwx - 1.0, 2.0 - small.wxzy, small.zxwy + small.ywxz);");
        self.line("second = mat4(small.zwyx + 2.0, small.wzxy - small, -small.ywzx, small.xzyw - 3.0);");
        for global in self.variables.clone().iter().filter(|variable| variable.name.starts_with('g')) {
            for (scalar, kind) in global.ty.scalars(&global.name) {
                let lane = self.pick(&["x", "y", "z", "w"]);
                let rest = match kind {
                    Scalar::Bool => " > 3",
                    Scalar::Float if !self.is_old() => " & 15",
                    _ => "",
                };
                self.line(format!("{scalar} = {}({input}.{lane}{rest});", Type::Vector(kind, 1)));
            }
        }
    }

    fn function(&mut self, function: Function, statements: u32) {
        let globals = self.variables.clone();
        self.variables.iter_mut().for_each(|global| global.is_writable &= !function.is_pure);
        let parameters: Vec<_> = function.parameters.iter().map(|&(way, ty)| (way, ty, self.name("p"))).collect();
        let list: Vec<String> = parameters.iter().map(|(way, ty, name)| format!("{way} {ty} {name}")).collect();
        let result = function.result.map_or("void".to_owned(), |ty| ty.to_string());
        self.line(format!("{result} {}({}) {{", function.name, list.join(", ")));
        (self.current, self.statements_left, self.calls_left) = (function, statements, statements / 5);
        self.position.depth = 1;
        if self.current.is_pure {
            self.line("int trace = 7;");
        }
        for (way, ty, name) in parameters {
            if way == "out" {
                let value = self.stored(ty, 1);
                self.line(format!("{name} = {value};"));
            }
            self.bring_into_scope(&name, ty, true);
        }
        let is_main = self.current.name == "main";
        if is_main {
            self.vary_globals();
        }
        for _ in 0..if is_main { 4 } else { 1 } {
            self.declaration();
        }
        while self.statements_left > 0 {
            self.statement();
        }
        self.observe_from(if is_main { 0 } else { globals.len() });
        self.leave();
        self.position.depth = 0;
        self.line("}");
        self.variables = globals;
        self.functions.push(self.current.clone());
    }
}
