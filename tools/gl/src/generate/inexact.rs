//! Random shaders whose float arithmetic rounds, cancels and overflows, as that of real shaders does.
//!
//! GLSL does not define their results to the bit, so they test what an optimiser promises beyond it. Their values
//! reach plain colours, thresholds and positions. Each statement has a line of its own.

use fastrand::Rng;

use crate::Stage;

/// In a form, `F`, `V`, `W` and `M` stand for a float, a `vec3`, a `vec4` and a `mat4`, `K` for a literal and `Q` for
/// a condition. With a `1` or a `2` after it, a letter is the same wherever it comes in the form.
const FLOATS: &[&str] = &[
    "(F + F)",
    "(F - F)",
    "(F * F)",
    "(F / F)",
    "(F / K)",
    "(F * K * K)",
    "(F / F / F)",
    "(F + K + K)",
    "((F - K) * K)",
    "((F + F1) - F1)",
    "(F * F1 + F * F1)",
    "(F / F1 + F / F1)",
    "((F1 - F2) * F + 1.0 / (F2 - F1))",
    "(F * 0.0 + F * 1.0)",
    "(0.0 - F)",
    "(1.0 - (1.0 - F))",
    "(F / sqrt(abs(F)))",
    "(F / max(F, 1e-6))",
    "(F1 == 0.0 ? 0.0 : F / F1)",
    "pow(abs(F), 2.0)",
    "pow(max(F, 0.0), 5.0)",
    "(exp(min(F, 9.0)) * exp(min(F, 9.0)))",
    "log(abs(F) + 1.0)",
    "sin(F * K)",
    "max(F1 * F1, 0.0)",
    "clamp(F, 0.0, 1.0)",
    "min(F, K)",
    "mix(F, F, F)",
    "mix(F, F, step(K, F))",
    "smoothstep(0.2, 0.7, F)",
    "dot(V, V)",
    "dot(V * F, V)",
    "length(V)",
    "distance(V, V)",
    "(length(V1) * length(V1))",
    "W.w",
    "V.y",
    "(Q ? F : F)",
    "scaled(F, F)",
];

/// They magnify the least error.
const THRESHOLDS: &[&str] = &[
    "floor(F / K)",
    "fract(F * K)",
    "mod(F, K)",
    "step(1.0, F / K)",
    "step(F, F)",
    "sign(F - F)",
    "float(int(clamp(F / K, -99.0, 99.0)))",
    "float(Q)",
    "banded(F / K)",
];

const CONDITIONS: &[&str] =
    &["(F >= K)", "(F < F)", "(F / K >= 1.0)", "(F * K <= K)", "(F == K)", "(length(V) < K)", "(F - F > 0.0)"];

const VECTORS: &[&str] = &[
    "(V + V)",
    "(V - V)",
    "(V * V)",
    "(V * F * F)",
    "(V / F)",
    "(V / K)",
    "((V - K) * K)",
    "(V * F1 + V * F1)",
    "(V / (V1 - V2) + length(V2 - V1))",
    "normalize(V)",
    "normalize(normalize(V) * F)",
    "normalize(cross(normalize(V), normalize(V)))",
    "(V1 / length(V1))",
    "reflect(V, normalize(V))",
    "mix(V, V, F)",
    "max(V, 0.0)",
    "vec3(F, F, K)",
    "(M * vec4(V, 1.0)).xyz",
    "(M * vec4(V, 0.0)).xyz",
    "W.zyx",
    "(W1.xyz / W1.w)",
    "(Q ? V : V)",
];

const POINTS: &[&str] = &[
    "vec4(V, 1.0)",
    "vec4(V, F)",
    "(M * W)",
    "(W * M)",
    "(M * M * W)",
    "(M * M * M * vec4(V, 1.0))",
    "(M * vec4((M * vec4(V, 1.0)).xyz, 1.0))",
    "(M1 * W + M1 * W)",
    "(M * F * W)",
];

const MATRICES: &[&str] = &["(M * M)", "(M * F)"];

const LITERALS: &[&str] =
    &["0.5", "2.0", "3.0", "0.1", "0.3", "7.0", "41.0", "255.0", "3.14159265", "0.001", "1000.0", "1.1"];

const TERMS: &[&str] = &["list[i] * F", "list[i] * list[i].x / F", "V * (float(i) + F) * F", "list[i] / K + V"];

struct Generator {
    rng: Rng,
    text: String,
    /// Each with the letter of its type.
    variables: Vec<(char, String)>,
    is_old: bool,
}

/// The seed also chooses the version and the stage.
pub fn shader(seed: u64) -> (Stage, String) {
    let mut rng = Rng::with_seed(seed);
    let stage = if rng.u8(..3) == 0 { Stage::Vertex } else { Stage::Fragment };
    let version = ["100", "300 es", "330", "330"][rng.usize(..4)];
    let inputs = [('F', "a"), ('F', "b"), ('F', "s"), ('V', "u"), ('V', "v"), ('V', "n"), ('W', "w")];
    let variables = inputs.into_iter().chain([('M', "first"), ('M', "second"), ('M', "third")]);
    let variables = variables.map(|(letter, name)| (letter, name.to_owned())).collect();
    let mut generator = Generator { rng, text: format!("#version {version}\n"), variables, is_old: version == "100" };
    generator.shader(stage);
    (stage, generator.text)
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    /// `start` is taken as it is.
    fn line(&mut self, start: &str, form: &str) {
        let rest = self.fill(form, 2);
        self.text += &format!("    {start}{rest}\n");
    }

    fn fill(&mut self, form: &str, depth: u32) -> String {
        let (mut text, mut shared, mut letters) = (String::new(), Vec::new(), form.chars().peekable());
        while let Some(letter) = letters.next() {
            if !letter.is_ascii_uppercase() {
                text.push(letter);
                continue;
            }
            let key = (letter, letters.next_if(|next| matches!(next, '1' | '2')));
            let known = shared.iter().find(|(other, _)| *other == key && key.1.is_some()).cloned();
            let (_, operand) = known.unwrap_or_else(|| (key, self.operand(letter, depth)));
            text += &operand;
            shared.push((key, operand));
        }
        text
    }

    /// `T` is a threshold.
    fn operand(&mut self, letter: char, depth: u32) -> String {
        let forms = match letter {
            'K' => return self.pick(LITERALS).to_owned(),
            'Q' => CONDITIONS,
            'T' => THRESHOLDS,
            _ if depth == 0 || (depth == 1 && self.rng.u8(..4) > 0) => {
                let own: Vec<_> = self.variables.iter().filter(|variable| variable.0 == letter).collect();
                return own[self.rng.usize(..own.len())].1.clone();
            }
            'F' => FLOATS,
            'V' => VECTORS,
            'W' => POINTS,
            _ => MATRICES,
        };
        let form = self.pick(forms);
        self.fill(form, depth.saturating_sub(1))
    }

    fn shader(&mut self, stage: Stage) {
        let is_vertex = stage == Stage::Vertex;
        let (input, output) = match (self.is_old, is_vertex) {
            (true, true) => ("attribute", "varying"),
            (true, false) => ("varying", ""),
            (false, _) => ("in", "out"),
        };
        self.text += "precision highp float;\nprecision highp int;\n\
            uniform float a, b;\nuniform vec3 u, v, list[4];\nuniform mat4 first, second, third;\nuniform int count;\n\
            float scaled(float x, float by) { return x * by / 3.0; }\n\
            float banded(float x) { return x < 0.0 ? 0.0 : floor(x); }\n";
        self.text += &format!("{input} float s;\n{input} vec3 n;\n{input} vec4 w;\n");
        let result = if output.is_empty() { "gl_FragColor" } else { "result" };
        self.text.extend((!output.is_empty()).then(|| format!("{output} vec4 result;\n")));
        self.text += "void main() {\n";
        for number in 0..self.rng.u8(2..7) {
            self.declaration(&format!("t{number}"));
        }
        if is_vertex {
            self.line("gl_Position", " = W;");
        }
        let last = self.variables.iter().rfind(|variable| variable.0 == 'V').map_or("n", |variable| &variable.1);
        let last = format!("vec4({last} * F, F)");
        let value = [&last, "vec4(V, F)", "vec4(V, T)", "vec4(F, F, T, T)"][self.rng.usize(..4)];
        self.line(result, &format!(" = {value};"));
        self.text += "}\n";
    }

    fn declaration(&mut self, name: &str) {
        let (letter, form) = match self.rng.u8(..12) {
            0..=3 => ('F', "float $ = F;".to_owned()),
            4 => ('F', "float $ = F; if (Q) $ = F;".to_owned()),
            5..=7 => ('V', "vec3 $ = V;".to_owned()),
            8 => ('W', "vec4 $ = W;".to_owned()),
            9 => ('M', "mat4 $ = M;".to_owned()),
            _ => {
                let (term, start) = (self.pick(TERMS), self.pick(&["vec3(0.0)", "u"]));
                let head = match self.is_old || self.rng.bool() {
                    true => "for (int i = 0; i < 4; i++) { if (i >= count) break;",
                    false => "for (int i = 0; i < min(count, 4); i++) {",
                };
                ('V', format!("vec3 $ = {start}; {head} $ += {term}; }}"))
            }
        };
        self.line("", &form.replace('$', name));
        self.variables.push((letter, name.to_owned()));
    }
}
