//! Random ES vertex shaders of mixed precision.
//!
//! Values mostly stay within lowp's range, so that few results are lost to overflow. Expressions
//! have no effects, and every variable of `main` ends in an output of its own, so that a coarse
//! value seldom hides the error of a fine one.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ty {
    Float,
    Vec2,
    Vec3,
    Mat2,
    Int,
    Uint,
    Bool,
}

const PRECISIONS: [&str; 3] = ["lowp", "mediump", "highp"];

impl Ty {
    /// ES 1.00 lacks the last.
    const ALL: [Self; 7] = [Self::Float, Self::Vec2, Self::Vec3, Self::Mat2, Self::Int, Self::Bool, Self::Uint];

    fn name(self) -> &'static str {
        ["float", "vec2", "vec3", "mat2", "int", "uint", "bool"][self as usize]
    }

    /// What stands for an expression of this type in a pattern.
    fn hole(self) -> char {
        ['F', 'V', 'W', 'M', 'I', 'U', 'B'][self as usize]
    }

    /// In a pattern, `T` is the type itself, `#` a literal of it, `S` a sampler and `D` a divisor.
    /// Those after `@` need ES 3.00.
    fn patterns(self) -> Vec<&'static str> {
        const REAL: &str = "(T + T);(T - T);(T * T);(T * T);(T * #);(T + #);(T * F);(T / D);(-T);(B ? T : T);\
            (B ? # : #);(B ? T : #);min(T, T);max(T, #);abs(T);sin(T);mix(T, T, F);clamp(T, -0.5, 0.75);\
            (T / (abs(T) + 0.6));sqrt(abs(T));fract(T)";
        const WHOLE: &str = "(T + T);(T + #);(T * T);(T * #);(T / (# + #));(B ? T : T);(B ? # : #);(B ? T : #);\
            @min(T, T);@max(T, #);@(T & T);@(T | #);@(T ^ T);@(T >> 1);@(T << 2);@(T << (I & 3))";
        let lists: &[&str] = match self {
            Self::Float => &[
                REAL,
                "V.y;W.z;dot(V, V);length(W * 0.5);float(B);(float(B) * #);float(I);(float(I) * 0.0001);step(F, F);\
                 floor(F);exp2(F - 1.0);texture(S, V).y;look(highp_sampler, V);first(record(F, V, I));(F * 70001.5 * 0.00001);((B ? 70001.5 : F) * 0.00001);\
                 (vec2(F, 1000.25).y * 0.001);@float(U);@V[I & 1]",
            ],
            Self::Vec2 => &[
                REAL,
                "vec2(F, F);vec2(F, #F);vec2(F);W.zx;V.yx;(M * V);(V * M);M[1];texture(S, V).xw;\
                 vec2(I, F);vec2(lessThan(V, V));@mix(V, V, lessThan(V, V))",
            ],
            Self::Vec3 => &[REAL, "vec3(V, F);vec3(F, F, #F);vec3(F);V.xyx;W.yzx;texture(S, V).rgb;vec3(B, V)"],
            Self::Mat2 => &["mat2(V, V);mat2(F);mat2(F, #F, F, F);(M * M);(M * F);(M + M);(B ? M : M)"],
            Self::Int => {
                &[WHOLE, "(T - T);(-T);int(F);int(F * 100.0);int(B);(B ? 70001 : T);ivec2(T, 300).y;@abs(T);@int(U)"]
            }
            Self::Uint => &[WHOLE, "uint(I);uint(B);uint(abs(F) * 3.0);(T % 3u);(B ? 40000u : T)"],
            Self::Bool => &["(F < F);(F > #F);(F <= F);(I < I);(I == #I);(I >= #I);(B && B);(B || B);(!B);bool(I);\
                 any(lessThan(V, V));@(U < U)"],
        };
        lists.iter().flat_map(|list| list.split(';')).collect()
    }
}

struct Variable {
    /// It may be a member or an element.
    name: String,
    ty: Ty,
    is_writable: bool,
}

struct Function {
    name: String,
    result: Ty,
    parameters: Vec<Ty>,
    /// Whether its last parameter comes out.
    writes: bool,
}

struct Generator {
    random: Rng,
    is_modern: bool,
    /// Most of a shader leans to one precision, so that long runs of it occur too.
    favourite: &'static str,
    variables: Vec<Variable>,
    functions: Vec<Function>,
    names: u32,
    text: String,
}

/// Every fourth is ES 1.00, and the others ES 3.00.
pub fn shader(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let (is_modern, favourite) = (!seed.is_multiple_of(4), PRECISIONS[random.usize(1..3)]);
    let (variables, functions, text) = Default::default();
    let mut generator = Generator { random, is_modern, favourite, variables, functions, names: 0, text };
    generator.globals();
    (0..2).for_each(|_| generator.function());
    generator.main();
    generator.text
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn types(&self) -> &'static [Ty] {
        &Ty::ALL[..6 + usize::from(self.is_modern)]
    }

    fn ty(&mut self) -> Ty {
        if self.random.u32(..3) == 0 { Ty::Float } else { self.pick(self.types()) }
    }

    fn precision(&mut self) -> &'static str {
        self.pick(&["lowp", "mediump", "highp", self.favourite, self.favourite])
    }

    fn qualified(&mut self, ty: Ty) -> String {
        if ty == Ty::Bool { ty.name().into() } else { format!("{} {}", self.precision(), ty.name()) }
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn add(&mut self, name: String, ty: Ty, is_writable: bool) {
        self.variables.push(Variable { name, ty, is_writable });
    }

    fn globals(&mut self) {
        self.line(if self.is_modern { "#version 300 es" } else { "#version 100" });
        for precision in PRECISIONS {
            self.line(&format!("uniform {precision} sampler2D {precision}_sampler;"));
            for &ty in self.types() {
                let name = format!("{precision}_{}", ty.name());
                self.line(&format!("uniform {} {} {name};", if ty == Ty::Bool { "" } else { precision }, ty.name()));
                self.add(name, ty, false);
            }
        }
        let [constant, a, b, n] = [Ty::Float, Ty::Float, Ty::Vec2, Ty::Int].map(|ty| self.qualified(ty));
        self.line(&format!("const {constant} k = 0.37;\nstruct record {{ {a} a; {b} b; {n} n; }};"));
        self.add("k".into(), Ty::Float, false);
        // `look` is only given the highp sampler: once it is inlined, nothing could raise a lookup.
        let [global, result, sampler, element] = [(); 4].map(|()| self.precision());
        self.line(&format!(
            "{global} float g = 0.3;
{result} float look({sampler} sampler2D s, vec2 at) {{ return {}(s, at).x * 0.7; }}
float both({element} float pair[2]) {{ return pair[0] * pair[1]; }}
float first(record r) {{ return r.a * r.b.x; }}",
            if self.is_modern { "texture" } else { "texture2D" }
        ));
        self.add("g".into(), Ty::Float, false);
    }

    fn function(&mut self) {
        let (outer, name, result, writes) = (self.variables.len(), self.name("f"), self.ty(), self.random.bool());
        let parameters = vec![self.ty(), self.ty()];
        let mut declarations = Vec::new();
        for (&ty, direction) in parameters.iter().zip(["", if writes { "inout " } else { "" }]) {
            let name = self.name("p");
            declarations.push(format!("{direction}{} {name}", self.qualified(ty)));
            // Twice, to be picked more often.
            (0..2).for_each(|_| self.add(name.clone(), ty, true));
        }
        let returned = self.qualified(result);
        self.line(&format!("{returned} {name}({}) {{", declarations.join(", ")));
        (0..2).for_each(|_| self.statement(1));
        if self.random.bool() {
            self.write("if (B) return T;", result, 1);
        }
        self.write("return T;\n}", result, 2);
        self.variables.truncate(outer);
        self.functions.push(Function { name, result, parameters, writes });
    }

    fn main(&mut self) {
        let (start, outer) = (self.text.len(), self.variables.len());
        self.line("void main() {");
        if self.random.bool() {
            self.write("g = F;", Ty::Float, 1);
        }
        (0..3).for_each(|_| self.declaration());
        (0..7).for_each(|_| self.statement(2));
        let mut outputs = String::new();
        for Variable { name, ty, .. } in self.variables.split_off(outer) {
            let (output, precision) = (self.name("o"), self.pick(&["highp", "highp", "mediump"]));
            let (storage, ty, value) = match (self.is_modern, ty) {
                (true, Ty::Int | Ty::Uint) => ("flat out", ty, name),
                (is_modern, _) => {
                    let ty = if matches!(ty, Ty::Int | Ty::Bool) { Ty::Float } else { ty };
                    (if is_modern { "out" } else { "varying" }, ty, format!("{}({name})", ty.name()))
                }
            };
            outputs += &format!("{storage} {precision} {} {output};\n", ty.name());
            self.line(&format!("{output} = {value};"));
        }
        self.line("}");
        self.text.insert_str(start, &outputs);
    }

    fn declaration(&mut self) {
        let (name, ty) = (self.name("v"), self.ty());
        let declared = self.qualified(ty);
        let depth = self.random.u32(..3);
        self.write(&format!("{declared} {name} = T;"), ty, depth);
        self.add(name, ty, true);
    }

    fn block(&mut self, nesting: u32) {
        let outer = self.variables.len();
        self.assignment();
        self.statement(nesting - 1);
        self.variables.truncate(outer);
    }

    fn statement(&mut self, nesting: u32) {
        match self.random.u32(..if nesting == 0 { 9 } else { 14 }) {
            0..=2 => self.declaration(),
            3..=5 => self.assignment(),
            6 | 7 => self.aggregate(),
            8 => self.call_that_writes(),
            9 | 10 => {
                self.write("if (B) {", Ty::Bool, 1);
                self.block(nesting);
                if self.random.bool() {
                    self.line("} else {");
                    self.block(nesting);
                }
                self.line("}");
            }
            11 if self.is_modern => {
                self.write("switch (I & 3) {", Ty::Int, 0);
                for label in ["case 0: {", "case 2: {", "default: {"] {
                    self.line(label);
                    self.block(1);
                    let end = self.pick(&["break; }", "break; }", "}"]);
                    self.line(end);
                }
                self.line("}");
            }
            _ => {
                let (name, ty) = (self.name("i"), self.pick(&[Ty::Int, Ty::Int, Ty::Float]));
                let (declared, trips) = (self.qualified(ty), self.pick(&[2, 3, 6]));
                self.line(&match ty {
                    Ty::Int => format!("for ({declared} {name} = 0; {name} < {trips}; {name}++) {{"),
                    _ => format!("for ({declared} {name} = 0.0; {name} < 0.{trips}; {name} += 0.125) {{"),
                });
                self.add(name, ty, false);
                self.block(nesting);
                if self.random.u32(..4) == 0 {
                    self.write("if (B) break;", Ty::Bool, 1);
                }
                self.variables.pop();
                self.line("}");
            }
        }
    }

    fn writable(&mut self, wanted: Option<Ty>) -> Option<(String, Ty)> {
        let fit = self.variables.iter().filter(|v| v.is_writable && wanted.is_none_or(|ty| ty == v.ty));
        self.random.choice(fit.map(|v| (v.name.clone(), v.ty)).collect::<Vec<_>>())
    }

    fn assignment(&mut self) {
        let Some((name, ty)) = self.writable(None) else { return self.declaration() };
        let rest = match ty {
            Ty::Bool => " = T;",
            Ty::Vec2 | Ty::Vec3 => self.pick(&[" = T;", " *= T;", " -= T;", ".y = F;", ".yx = V;", ".x *= F;"]),
            _ => self.pick(&[" = T;", " = #;", " += T;", " *= T;"]),
        };
        self.write(&format!("{name}{rest}"), ty, 1);
    }

    fn aggregate(&mut self) {
        let name = self.name("a");
        if self.random.bool() {
            self.write(&format!("record {name} = record(F, V, I);"), Ty::Float, 1);
            if self.random.bool() {
                self.write(&format!("if (B) {name} = record(#, V, I);"), Ty::Float, 0);
            }
            for (member, ty) in [("a", Ty::Float), ("b", Ty::Vec2), ("n", Ty::Int)] {
                self.add(format!("{name}.{member}"), ty, true);
            }
            return;
        }
        let ty = self.pick(&[Ty::Float, Ty::Float, Ty::Vec2, Ty::Int]);
        let declared = self.qualified(ty);
        let pattern = match self.random.u32(..if self.is_modern { 3 } else { 1 }) {
            0 => format!("{declared} {name}[2]; {name}[0] = T; {name}[1] = T;"),
            1 => format!("{declared} {name}[2] = {}[2](T, T);", ty.name()),
            _ => format!("{declared} {name}[2] = {}[2](#, #);", ty.name()),
        };
        self.write(&pattern, ty, 1);
        let name = if self.is_modern && self.random.bool() { self.copy_of_array(&name, ty) } else { name };
        if ty == Ty::Float {
            self.add(format!("both({name})"), ty, false);
        }
        let index = self.pick(&["lowp_bool ? 1 : 0", "int(highp_bool)", "1"]);
        [index, "0"].into_iter().for_each(|index| self.add(format!("{name}[{index}]"), ty, true));
    }

    /// Whole arrays change precision without any operation that could say so.
    fn copy_of_array(&mut self, array: &str, ty: Ty) -> String {
        let (name, declared, element) = (self.name("a"), self.qualified(ty), ty.name());
        let pattern = match self.random.u32(..3) {
            0 => format!("{declared} {name}[2] = {array};"),
            1 => format!("{declared} {name}[2] = {array}; if (B) {name} = {element}[2](T, #);"),
            _ => format!("{declared} {name}[2] = {element}[2](#, #); if (B) {name} = {array};"),
        };
        self.write(&pattern, ty, 0);
        name
    }

    fn call_that_writes(&mut self) {
        let Some(function) = self.functions.iter().rfind(|function| function.writes) else { return self.assignment() };
        let (callee, result, given) = (function.name.clone(), function.result, function.parameters.clone());
        let Some((target, _)) = self.writable(Some(given[1])) else { return self.declaration() };
        let (name, declared) = (self.name("v"), self.qualified(result));
        self.write(&format!("{declared} {name} = {callee}(T, {target});"), given[0], 1);
        self.add(name, result, true);
    }

    fn write(&mut self, pattern: &str, ty: Ty, depth: u32) {
        let line = self.fill(pattern, ty, depth);
        self.line(&line);
    }

    fn fill(&mut self, pattern: &str, ty: Ty, depth: u32) -> String {
        let of_hole = |hole: char| Ty::ALL.into_iter().find(|ty| ty.hole() == hole);
        let (mut text, mut letters) = (String::new(), pattern.chars().peekable());
        while let Some(letter) = letters.next() {
            // The `T` of `lessThan` is no hole.
            let is_in_word = text.ends_with(char::is_alphabetic);
            text += &match (letter, of_hole(letter)) {
                _ if is_in_word => letter.to_string(),
                ('#', _) => {
                    self.literal(letters.next_if(|&next| of_hole(next).is_some()).and_then(of_hole).unwrap_or(ty))
                }
                ('T', _) => self.expression(ty, depth),
                ('S', _) => format!("{}_sampler", self.precision()),
                ('D', _) => self.pick(&["2.0", "0.5", "0.25", "1.5", "0.7"]).into(),
                (_, Some(ty)) => self.expression(ty, depth),
                _ => letter.to_string(),
            };
        }
        if self.is_modern { text } else { text.replace("texture(", "texture2D(") }
    }

    fn literal(&mut self, ty: Ty) -> String {
        let count = match ty {
            Ty::Float => return self.pick(&["0.5", "0.3", "0.7001", "0.125", "1.0", "0.01", "(-0.6)"]).into(),
            Ty::Int => return self.pick(&["1", "2", "3", "7"]).into(),
            Ty::Uint => return self.pick(&["1u", "2u", "3u", "7u"]).into(),
            Ty::Bool => return self.pick(&["true", "false"]).into(),
            Ty::Vec2 => 2,
            Ty::Vec3 => 3,
            Ty::Mat2 => 4,
        };
        format!("{}({})", ty.name(), (0..count).map(|_| self.literal(Ty::Float)).collect::<Vec<_>>().join(", "))
    }

    fn expression(&mut self, ty: Ty, depth: u32) -> String {
        if depth == 0 || self.random.u32(..6) == 0 {
            let fit: Vec<&Variable> = self.variables.iter().filter(|variable| variable.ty == ty).collect();
            // Later ones are likelier, so that values flow on.
            let index = self.random.usize(..fit.len()).max(self.random.usize(..fit.len()));
            return fit[index].name.clone();
        }
        let callable = self.functions.iter().filter(|function| function.result == ty && !function.writes);
        let calls = callable.map(|f| format!("{}({}, {})", f.name, f.parameters[0].hole(), f.parameters[1].hole()));
        let mut patterns: Vec<String> = calls.collect();
        if patterns.is_empty() || self.random.u32(..3) > 0 {
            let known = ty.patterns().into_iter().filter(|pattern| self.is_modern || !pattern.starts_with('@'));
            patterns = known.map(|pattern| pattern.trim_start_matches('@').to_owned()).collect();
        }
        let pattern = self.random.choice(patterns).expect("every type has patterns");
        self.fill(&pattern, ty, depth - 1)
    }
}
