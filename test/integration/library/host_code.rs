//! The three kinds of host code are compiled and run.

use lunargoo::{Compiler, Emit, Options, Precomputation, ScalarKind, Source, Stage, Uniform, Values};
use lunargoo_precomputation::{Operation, Step};
use strum::IntoEnumIterator;

use crate::support::{Folder, assert_has, assert_lacks};

/// With every chance to fuse a product, and a trap for undefined behaviour.
const CC: &str = "cc -std=c99 -pedantic -Wall -Wextra -Wconversion -Werror -O2 -march=native -ffp-contract=fast \
    -fsanitize=undefined,float-cast-overflow -fsanitize-undefined-trap-on-error main.c -o c -lm && ./c";
const RUSTC: &str = "rustc --edition 2021 -D warnings main.rs -o rust && ./rust";
const NODE: &str = "node main.mjs";

/// Each operation of the host's, on operands of its own.
pub const EVERYTHING: &str = "#version 430
uniform vec4 a, b, c, d; uniform mat3x2 m; uniform mat3 n; uniform float list[3];
uniform ivec4 i; uniform uvec2 u; uniform bvec2 flags;
struct Light { vec3 colour; float reach; }; uniform Light lights[2];
in vec4 v; out vec4 o[8];
void main() {
    float turn = clamp(a.x, -4.0, 4.0);
    o[0] = v * vec4(sin(turn), cos(turn), tan(turn * 0.25), atan(a.z)) + v.x * vec4(atan(abs(a.x) + 0.5, a.y), tanh(a.w), exp(a.x), exp2(a.y));
    o[1] = v * vec4(log(b.x), log2(b.y), sqrt(b.z), pow(b.w, 2.2))
        + v.x * vec4(asin(clamp(b.x, -1.0, 1.0)), acos(clamp(b.y, -1.0, 1.0)), smoothstep(a.x, a.y, a.z), list[2] / list[0]);
    o[2] = v * (floor(c) - abs(d) + min(c, d) * max(-c, d));
    o[3] = v * vec4(m * inverse(n) * normalize(lights[1].colour), dot(a, b), distance(a, b) / lights[0].reach);
    o[4] = v * vec4(i.x * i.y + i.z, (i.x - i.y) / 7, (i.x & i.y | i.z) ^ i.w, i.x << (i.y & 31));
    o[5] = v * vec4(i.x >> i.y, u.x >> u.y, u.x / 10u, int(c.x) + (i.z << i.w));
    o[6] = v * vec4(i.x < i.y ? exp(a.x) : a.y, u.x < u.y ? exp(a.y) : a.z, i.z == i.w ? exp(a.z) : a.w, flags.y ? exp(a.w) : a.x);
    o[7] = v * vec4(c.x < d.x ? exp(a.x) : 2.5, c.y <= d.y ? exp(a.y) : -1e-30, c.z == d.z ? exp(a.z) : 1e30, a.w);
    if (c.w * 3.0 > d.w && (i.x * i.w > 3 || flags.x) && u.x * u.y < 9u) o[7].w = v[(i.x * i.z * i.w + i.y) & 3];
}";

fn words(count: usize, kind: ScalarKind, trial: usize, dice: &mut fastrand::Rng) -> Vec<u32> {
    let floats = [0.0, -0.0, 1.0, -1.0, 0.5, 1e-40, 3e38, -3e38, 3e9, -3e9, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    let integers = [0, 1, -1, 31, 32, 33, i32::MIN, i32::MAX, 1 << 24 | 1];
    let mut word = || match (kind, trial % 2 == 1 && dice.bool()) {
        (ScalarKind::Float, true) => dice.choice(floats).unwrap().to_bits(),
        (ScalarKind::Float, false) => (dice.f32() * 6.0 - 2.0).to_bits(),
        (ScalarKind::Bool, _) => dice.bool().into(),
        (_, true) => dice.choice(integers).unwrap() as u32,
        (_, false) => dice.u32(..) >> dice.u32(..32),
    };
    (0..count).map(|_| word()).collect()
}

fn evaluate(work: &Precomputation, mut words: &[u32]) -> Vec<u32> {
    let value_of = |input: &Uniform| {
        let own = words.split_off(..input.count())?.iter().copied();
        Some(match input.kind {
            ScalarKind::Float => Values::Float(own.map(f32::from_bits).collect()),
            ScalarKind::Int => Values::Int(own.map(u32::cast_signed).collect()),
            ScalarKind::Uint => Values::Uint(own.collect()),
            _ => Values::Bool(own.map(|word| word != 0).collect()),
        })
    };
    let bits = |values: Values| -> Vec<u32> {
        match values {
            Values::Float(all) => all.into_iter().map(f32::to_bits).collect(),
            Values::Int(all) => all.into_iter().map(i32::cast_unsigned).collect(),
            Values::Bool(all) => all.into_iter().map(u32::from).collect(),
            other => panic!("no output is {other:?}"),
        }
    };
    work.evaluate(value_of).unwrap().into_iter().flat_map(bits).collect()
}

fn numbers(text: &str) -> Vec<u32> {
    text.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

#[test]
fn each_language_gives_the_bits_that_the_library_does() {
    let mut options = Options::default();
    (options.precompute, options.emit) = (true, vec![Emit::HostC, Emit::HostRust, Emit::HostJs]);
    let translation =
        Compiler::new(options).compile(&[Source::new("dir/all.frag", Stage::Fragment, EVERYTHING)]).unwrap();
    let (output, mut dice) = (&translation.stages[0], fastrand::Rng::with_seed(1));
    let work = output.precomputation().unwrap();
    for operation in Operation::iter() {
        let is_it = |step: &(_, Step)| matches!(step.1, Step::Apply(own, _) if own == operation);
        assert!(work.steps().iter().any(is_it), "{operation:?} is not tried");
    }
    for kind in [ScalarKind::Float, ScalarKind::Int, ScalarKind::Bool] {
        assert!(work.outputs().iter().any(|output| output.kind == kind), "no output is {kind:?}");
    }
    let trial =
        |trial| work.inputs().iter().flat_map(|input| words(input.count(), input.kind, trial, &mut dice)).collect();
    let trials: Vec<Vec<u32>> = (0..200).map(trial).collect();
    let expected: Vec<u32> = trials.iter().flat_map(|words| evaluate(work, words)).collect();
    let (ins, outs, rows) = (trials[0].len(), expected.len() / trials.len(), format!("{trials:?}"));

    let c = format!(
        "#include <stdio.h>\n#include <string.h>\n#include \"all.h\"
        static const uint32_t trials[][{ins}] = {};
        int main(void) {{
            for (size_t t = 0; t < sizeof trials / sizeof *trials; t++) {{
                all_frag_Inputs in; all_frag_Outputs out; uint32_t words[{outs}];
                memcpy(&in, trials[t], sizeof in);
                all_frag_precompute(&in, &out);
                memcpy(words, &out, sizeof out);
                for (int i = 0; i < {outs}; i++) printf(\"%u\\n\", (unsigned)words[i]);
            }}
        }}\n",
        rows.replace('[', "{").replace(']', "}")
    );
    let rust = format!(
        "mod all;
        fn main() {{
            for words in {rows} {{
                let mut out = all::Outputs::ZERO;
                all::precompute(&unsafe {{ std::mem::transmute::<[u32; {ins}], all::Inputs>(words) }}, &mut out);
                for word in unsafe {{ std::mem::transmute::<all::Outputs, [u32; {outs}]>(out) }} {{ println!(\"{{word}}\"); }}
            }}
        }}"
    );
    let shapes: Vec<String> =
        work.inputs().iter().map(|it| format!("[{:?}, '{:?}', {}]", it.name, it.kind, it.count())).collect();
    let js = format!(
        "import {{ precompute }} from './all.mjs';
        for (const words of {rows}) {{
            const inputs = {{}};
            for (const [name, kind, count] of [{}]) {{
                const {{ buffer }} = new Uint32Array(words.splice(0, count));
                const list = new {{ Float: Float32Array, Int: Int32Array, Uint: Uint32Array, Bool: Uint32Array }}[kind](buffer);
                inputs[name] = count === 1 ? list[0] : list;
            }}
            for (const list of Object.values(precompute(inputs))) console.log(new Uint32Array(list.buffer).join(' '));
        }}
        try {{ precompute({{}}); console.log('nothing was missed'); }} catch (error) {{ if (!/needs/.test(error)) throw error; }}",
        shapes.join(", ")
    );
    let [header, module, script] = [Emit::HostC, Emit::HostRust, Emit::HostJs].map(|form| output.text(form).unwrap());
    let files = [
        ("all.h", header),
        ("all.rs", module),
        ("all.mjs", script),
        ("main.c", &c),
        ("main.rs", &rust),
        ("main.mjs", &js),
    ];
    let folder = Folder::with(&files);
    for command in [CC, RUSTC, NODE] {
        let found = numbers(&folder.shell(command).output());
        assert_eq!(found.len(), expected.len(), "{command}");
        for (index, (&found, &expected)) in found.iter().zip(&expected).enumerate() {
            let are_nan = [found, expected].iter().all(|&bits| f32::from_bits(bits).is_nan());
            assert!(
                found == expected || are_nan,
                "{command}: word {} of trial {}: {found:x}, not {expected:x}",
                index % outs,
                index / outs
            );
        }
    }
}

/// Its names are words of the hosts' languages, or ours.
const LAYOUTS: &str = "#version 450
struct Light { vec3 colour; bool type; };
layout(std140, binding = 2) uniform Inputs {
    float NULL; vec3 self; float signed[2]; layout(row_major) mat2x3 fn; mat3 linux; Light constructor[2]; ivec2 gla_pad4;
} block;
layout(std430, binding = 0) buffer Self { double NAN; uint match; Light rest[]; };
out vec4 o;
void main() { o = vec4(block.self, block.NULL + float(NAN)); }";

#[test]
fn each_language_puts_members_where_the_specification_does() {
    let c = "#include <stdio.h>\n#include <string.h>\n#include \"a.h\"\n#include \"b.h\"\n#include \"a.h\"
        int main(void) {
            static a_Inputs_ b; static b_Self s; uint32_t words[sizeof b / 4];
            b.NULL_ = 1; b.self[2] = 2; b.signed_[1][0] = 3; b.fn[2][1] = 4; b.linux_[1][2] = 5;
            b.constructor[1].colour[1] = 6; b.constructor[1].type = 1; b.gla_pad4[1] = -8;
            memcpy(words, &b, sizeof b);
            for (size_t i = 0; i < sizeof b / 4; i++) printf(\"%u\\n\", (unsigned)words[i]);
            printf(\"%d %d %d\\n\", a_Inputs__binding, b_Self_rest_offset, b_Self_rest_stride + (int)s.NAN_);
        }\n";
    let rust = "mod a { include!(\"a.rs\"); }
        fn main() {
            let mut b = a::Inputs_::ZERO;
            b.NULL = 1.0; b.self_[2] = 2.0; b.signed[1][0] = 3.0; b.fn_[2][1] = 4.0; b.linux[1][2] = 5.0;
            b.constructor[1].colour[1] = 6.0; b.constructor[1].type_ = 1; b.gla_pad4[1] = -8;
            for word in unsafe { std::mem::transmute::<a::Inputs_, [u32; 52]>(b) } { println!(\"{word}\"); }
            println!(\"{} {} {}\", a::Inputs_::BINDING, a::Self_::REST_OFFSET, a::Self_::REST_STRIDE);
        }";
    let js = "import { blocks, write } from './a.mjs';
        const view = new DataView(new ArrayBuffer(blocks.Inputs.size));
        write(view, blocks.Inputs, { NULL: 1, self: [0, 0, 2], signed: [0, 3], fn: [0, 0, 0, 0, 0, 4], linux: [0, 0, 0, 0, 0, 5] });
        write(view, blocks.Inputs, { constructor: [{}, { colour: new Float32Array([0, 6, 0]), type: true }], gla_pad4: [0, -8] });
        const rest = blocks.Self.members[2];
        console.log(new Uint32Array(view.buffer).join(' '), blocks.Inputs.binding, rest.offset, rest.array[0].stride);";
    let folder = Folder::with(&[("a.frag", LAYOUTS), ("main.c", c), ("main.rs", rust), ("main.mjs", js)]);
    for (form, file) in [("c", "a.h"), ("c", "b.h"), ("rust", "a.rs"), ("js", "a.mjs")] {
        folder.run(&format!("a.frag --emit host-{form} -o {file}")).exits(0);
        assert_lacks(&folder.read(file), &["precompute"]);
    }
    let mut expected = vec![0; 52];
    for (offset, value) in [(0, 1), (24, 2), (48, 3), (100, 4), (136, 5), (180, 6)] {
        expected[offset / 4] = (value as f32).to_bits();
    }
    (expected[188 / 4], expected[196 / 4]) = (1, -8_i32 as u32);
    expected.extend([2, 16, 16]);
    for command in [CC, "c++ -Wall -Werror -x c++ main.c -o cpp && ./cpp", RUSTC, NODE] {
        assert_eq!(numbers(&folder.shell(command).output()), expected, "{command}");
    }
    // The offsets are asserted.
    folder.write("a.h", folder.read("a.h").replace("float self[3]", "float self[4]"));
    assert_has(&folder.shell(CC).fails(1), &["is_laid_out"]);
    folder.write("a.rs", folder.read("a.rs").replace("#[repr(C)]", "#[repr(C, align(64))]"));
    assert_has(&folder.shell(RUSTC).fails(1), &["size_of"]);
}

#[test]
fn the_function_writes_into_the_block_or_the_array_that_holds_its_outputs() {
    let shader = "#version 330\nuniform mat3 A, B; uniform int n; in vec3 p; out vec3 o;
        void main() { o = A * B * p; if (n * n * n * n > 20 && n * n < 30) o.x = sin(p.y); }";
    let c = "#include <stdio.h>\n#include \"x.h\"
        int main(void) {
            static x_Inputs in; static x_gla_VertexUniforms out;
            in.A[1][2] = 3; in.B[2][1] = 5; in.n = 3; out.A[0][0] = 7;
            x_precompute(&in, &out);
            printf(\"%d %d %d %d\", (int)out.gla_vert0[2][2], (int)out.gla_vert1, (int)out.A[0][0], (int)offsetof(x_Outputs, gla_vert0));
        }\n";
    let rust = "mod x;
        fn main() {
            let (mut inputs, mut out) = (x::Inputs::ZERO, x::gla_VertexUniforms::ZERO);
            (inputs.A[1][2], inputs.B[2][1], inputs.n, out.A[0][0]) = (3.0, 5.0, 3, 7.0);
            x::precompute(&inputs, &mut out);
            println!(\"{} {} {} {}\", out.gla_vert0[2][2], out.gla_vert1, out.A[0][0], std::mem::offset_of!(x::Outputs, gla_vert0));
        }";
    let folder = Folder::with(&[("x.vert", shader), ("main.c", c), ("main.rs", rust)]);
    for form in ["--uniforms block", "--uniforms vec4-array", "--target vulkan --emit spirv"] {
        for (file, command) in [("x.h", CC), ("x.rs", RUSTC)] {
            folder.run(&format!("x.vert --precompute {form} -o result --host {file}")).exits(0);
            assert_eq!(numbers(&folder.shell(command).output()), [15, 1, 7, 112], "{form}");
        }
    }
}

#[test]
fn a_shader_with_nothing_to_precompute_still_has_the_function() {
    let c = "#include \"x.h\"\nint main(void) { static x_Inputs in; x_Outputs out; x_precompute(&in, &out); }\n";
    let rust = "mod x; fn main() { let mut out = x::Outputs::ZERO; x::precompute(&x::Inputs::ZERO, &mut out); }";
    let js = "import { precompute } from './x.mjs'; precompute({});";
    let folder =
        Folder::with(&[("x.frag", crate::support::FRAGMENT), ("main.c", c), ("main.rs", rust), ("main.mjs", js)]);
    for (file, command) in [("x.h", CC), ("x.rs", RUSTC), ("x.mjs", NODE)] {
        folder.run(&format!("x.frag --precompute -o result --host {file}")).exits(0);
        folder.shell(command).exits(0);
    }
    assert_has(&folder.run("x.frag -o result --host x.txt").fails(2), &[".h, .rs"]);
}

#[test]
fn the_variants_of_a_manifest_have_names_of_their_own() {
    let manifest = "version = 1\n[[shader]]\nfile = 'a.frag'\nemit = ['glsl', 'host-c']\ntargets = ['430', '450']\n";
    let folder = Folder::with(&[("a.frag", LAYOUTS), ("shaders.toml", manifest)]);
    folder.run("batch --manifest shaders.toml --out-dir out").exits(0);
    folder.write("main.c", "#include \"out/430/a.frag.h\"\n#include \"out/450/a.frag.h\"\nint main(void) { return gla_450_a_frag_Self_binding; }\n");
    folder.shell(CC).exits(0);
}
