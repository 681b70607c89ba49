//! Cooperative matrices, bfloats, intrinsics, float controls, shared memory, rotations, quads and clocks.
//!
//! Debian 12's glslang and `spirv-val` are older than half of these, and its lavapipe runs few. So modules are read with
//! rspirv, our own glslang takes the GLSL back, and the judges on `PATH` have a say wherever they take the source.

use std::fs;

use rayon::prelude::*;
use rspirv::binary::{Consumer, Disassemble, ParseAction};

use super::lavapipe::{self, WORDS};
use super::modern::assert_in_order;
use crate::support::{Folder, assert_has, assert_lacks, repository};

const GLSLANG: &str = "glslangValidator --quiet --target-env vulkan1.2";
const VALIDATE: &str = "spirv-val --target-env vulkan1.2";
/// What even Debian 12's judges know.
const OLD: [&str; 7] = [
    "clocks.comp",
    "intrinsics.comp",
    "intrinsics.frag",
    "overlay.comp",
    "rounding.comp",
    "sparse-image.comp",
    "zeroed.comp",
];

fn shaders() -> Folder {
    let folder = Folder::with(&[]);
    for entry in fs::read_dir(repository().join("backends/spirv/test-shaders/compute")).unwrap().map(Result::unwrap) {
        folder.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    folder
}

fn words(folder: &Folder, name: &str) -> Vec<u32> {
    lavapipe::read_module(&folder.path(name))
}

/// A line for each instruction. rspirv's own loader has no place for `OpExecutionModeId`.
struct Listing(String);

impl Consumer for Listing {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: rspirv::dr::ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: rspirv::dr::Instruction) -> ParseAction {
        self.0.extend([instruction.disassemble(), "\n".into()]);
        ParseAction::Continue
    }
}

fn listing(folder: &Folder, module: &str) -> String {
    let mut listing = Listing(String::new());
    rspirv::binary::parse_words(words(folder, module), &mut listing).unwrap();
    listing.0
}

/// The modules that `name` gives: at once, unoptimised, read again, and by way of our GLSL for the source and for
/// its module. Each is valid, if the judges are new enough to tell.
fn routes(folder: &Folder, name: &str) -> Vec<String> {
    let trial = format!("{GLSLANG} {name} -o theirs-{name}.spv && {VALIDATE} theirs-{name}.spv && echo taken; true");
    let has_judges = folder.shell(&trial).output().ends_with("taken\n");
    assert!(has_judges || !OLD.contains(&name), "{name}");
    let mut inputs = vec![name.to_owned(), format!("-O0 {name}")];
    // Only GLSL can say what an instruction that we have no row for takes.
    let is_readable = !name.starts_with("intrinsics");
    inputs.extend(is_readable.then(|| format!("0-{name}.spv")));
    inputs.extend((is_readable && has_judges).then(|| format!("theirs-{name}.spv")));
    let mut modules = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        let (text, pair) =
            (format!("{index}-{name}"), [format!("{index}-{name}.spv"), format!("{index}-{name}.text.spv")]);
        folder.run(&format!("--target vulkan {input} --emit spirv -o {}", pair[0])).output();
        folder.run(&format!("--target vulkan {input} -o {text}")).output();
        if has_judges {
            folder
                .shell(&format!("{GLSLANG} {text} -o {1} && {VALIDATE} {0} && {VALIDATE} {1}", pair[0], pair[1]))
                .output();
        } else {
            folder.run(&format!("-O0 --target vulkan {text} --emit spirv -o {}", pair[1])).output();
        }
        modules.extend(pair);
    }
    modules
}

/// How often each route has each word.
#[track_caller]
fn assert_survives(name: &str, wanted: &[(&str, usize)]) {
    let folder = shaders();
    for module in routes(&folder, name) {
        let text = listing(&folder, &module);
        for &(word, count) in wanted {
            assert_eq!(text.matches(word).count(), count, "`{word}` in {module}:\n{text}");
        }
    }
}

/// What each route leaves in the buffer, which must be the same as glslang's module does.
fn results(name: &str, data: &[u32; WORDS], constants: &[(u32, u32)]) -> Vec<u32> {
    let folder = shaders();
    let modules = routes(&folder, name);
    let run = |module: &String| lavapipe::dispatch(&words(&folder, module), data, constants);
    let wanted = run(&format!("theirs-{name}.spv"));
    modules.par_iter().for_each(|module| assert_eq!(run(module)[..192], wanted[..192], "{module}"));
    wanted
}

fn compute(extension: &str, rest: &str) -> Folder {
    let start = "layout(local_size_x = 1) in;\nlayout(set = 0, binding = 1) buffer Data { float x[]; };";
    Folder::with(&[("a.comp", &format!("#version 450\n#extension GL_{extension} : require\n{start}\n{rest}"))])
}

#[test]
fn cooperative_matrices_keep_their_operations_and_their_open_sizes() {
    let tiles = [
        ("OpCooperativeMatrixLoadKHR", 2),
        ("OpCooperativeMatrixStoreKHR", 2),
        ("OpCooperativeMatrixMulAddKHR", 1),
        ("CooperativeMatrixLengthKHR", 1),
        ("OpMatrixTimesScalar", 2),
        ("OpTypeCooperativeMatrixKHR", 4),
        ("SpecId", 3),
        ("OpMemoryModel Logical Vulkan", 1),
    ];
    assert_survives("tiles.comp", &tiles);
    let text = shaders().run("tiles.comp").output();
    assert_has(&text, &["coopmat<float16_t, gl_ScopeSubgroup, 8, COLUMNS, gl_MatrixUseB> right;"]);
    let order = ["staged[i] =", "barrier();", "coopMatLoad(left", "coopMatLoad(right", "barrier();", "coopMatStore("];
    assert_in_order(&text, &[&order[..], &["rounded, 0u", "barrier();", "rounded["]].concat());
    assert_survives("elements.comp", &[("OpSDiv", 1), ("OpFDiv", 1), ("OpConvertSToF", 1)]);
    let folder = shaders();
    folder.run("--emit spirv elements.comp -o a.spv").output();
    let again = folder.run("a.spv").output();
    assert_has(&again, &["coopmat<int8_t,", "coopmat<uint8_t,", "(3), 16)"]);
}

#[test]
fn a_size_that_is_set_enters_the_type() {
    let folder = shaders();
    let text = folder.run("--set WIDTH=32 --set ROWS=16 tiles.comp").output();
    assert_has(&text, &["coopmat<float16_t, gl_ScopeSubgroup, 8, 16, gl_MatrixUseB>"]);
    assert_lacks(&text, &["ROWS", "COLUMNS"]);
    assert_has(&folder.run("--set ROWS=0 tiles.comp").fails(1), &["`ROWS` would be 0"]);
}

#[test]
fn a_derived_size_may_be_zero_by_default_and_a_work_group_lends_no_name() {
    let text = "#version 450\nlayout(local_size_x_id = 0) in;\nlayout(constant_id = 1) const uint N = 1;
        shared uint s[N / 4];\nlayout(set = 0, binding = 0) buffer B { uint x[]; };
        void main() { for (uint i = 0; i < x[0]; i++) if (512 % gl_WorkGroupSize.x == 0) s[i] = x[i]; else x[i] = s[i]; }";
    let steps = format!("{GLSLANG} a.comp -o a.spv && lunargoo a.spv -o b.comp && lunargoo a.comp -o c.comp");
    let steps = format!("{steps} && {GLSLANG} b.comp && {GLSLANG} c.comp && cat b.comp c.comp");
    assert_has(&Folder::with(&[("a.comp", text)]).shell(&steps).output(), &["= N / 4u;", "bool workGroupSize"]);
}

#[test]
fn the_work_of_a_whole_subgroup_stays_out_of_a_branch_and_in_its_loop() {
    let body = "#define M coopmat<float, 3, 8, 8, gl_MatrixUseAccumulator>
        void main() {
            M m, again;
            coopMatLoad(m, x, 0, 8, 0);
            x[1] = 2.0;
            coopMatLoad(again, x, 0, 8, 0);
            M square = m * again;
            if (gl_LocalInvocationIndex == uint(x[70])) x[64] = square[0];
            for (int i = 0; i < int(x[65]); i++) coopMatStore(-m, x, 128 + 64 * i, 8, 0);
        }";
    let text = compute("KHR_cooperative_matrix", body).run("a.comp").output();
    assert_in_order(
        &text,
        &["coopMatLoad(m,", "x[1] = 2.0;", "coopMatLoad(again,", "m * again;", "if (", "for (", "(-m,"],
    );
}

#[test]
fn a_bfloat_is_no_half_and_its_conversions_stay() {
    assert_survives("bfloat.comp", &[("OpDot", 2), ("OpCapability BFloat16CooperativeMatrixKHR", 1), ("OpFMul", 0)]);
    let text = shaders().run("--float fast bfloat.comp").output();
    assert_has(&text, &["float(bfloat16_t(wide[1]))", "float16_t(bfloat16_t(other))", "= uint16_t(16457u);"]);
    let folded = compute("EXT_bfloat16", "void main() { x[0] = float(bfloat16_t(1.999)); }").run("a.comp").output();
    assert_has(&folded, &["x[0] = 1.9921875;"]);
}

#[test]
fn an_intrinsic_keeps_its_place_its_literals_and_its_variable() {
    let wanted = [
        ("OpExtension \"SPV_EXT_shader_stencil_export\"", 1),
        ("OpCapability StencilExportEXT", 1),
        ("StencilRefReplacingEXT", 1),
        ("BuiltIn FragStencilRefEXT", 1),
        ("BuiltIn FragCoord", 1),
        ("Location", 2),
        ("OpDPdx", 1),
    ];
    assert_survives("intrinsics.frag", &wanted);
    let text = shaders().run("intrinsics.frag").output();
    assert_in_order(
        &text,
        &["whole = 7.0;", "(tint.x, whole);", "spirvStore(held[1], whole);", "spirvDPdx(", "= held[1];", "if ("],
    );
}

#[test]
fn intrinsics_compute_what_glslang_makes_of_them() {
    let mut data = [0; WORDS];
    data[..2].copy_from_slice(&[2.75_f32, 3.0].map(f32::to_bits));
    let after = results("intrinsics.comp", &data, &[]);
    assert_eq!(after[2..6], [0.75_f32, 2.0, 9.0, 3.0].map(f32::to_bits));
}

#[test]
fn numbers_that_no_grammar_has_are_written_and_are_not_read() {
    let body = "spirv_execution_mode(extensions = [\"SPV_NEW\"], capabilities = [64001], 64002, 7);
        spirv_instruction(id = 64003) float fresh(float a, spirv_literal float b);
        layout(set = 0, binding = 0) spirv_decorate(64004, 9) uniform U { float u; };
        void main() { x[0] = fresh(u, 1.0); }";
    let folder = compute("EXT_spirv_intrinsics", body);
    folder.shell("lunargoo a.comp -o b.comp && lunargoo --emit spirv b.comp -o a.spv").output();
    let module = words(&folder, "a.spv");
    let has = |pattern: &[Option<u32>]| {
        module
            .windows(pattern.len())
            .any(|run| run.iter().zip(pattern).all(|(&word, own)| own.is_none_or(|own| own == word)))
    };
    assert!(has(&[Some(2 << 16 | 17), Some(64001)]) && has(&[Some(4 << 16 | 16), None, Some(64002), Some(7)]));
    assert!(has(&[Some(4 << 16 | 71), None, Some(64004), Some(9)]));
    assert!(has(&[Some(5 << 16 | 64003), None, None, None, Some(1_f32.to_bits())]));
    assert_has(&folder.run("a.spv").fails(1), &["the opcode 64003", "is unknown"]);
}

#[test]
fn what_an_intrinsic_cannot_carry_is_refused() {
    for (declaration, call, message) in [
        ("spirv_instruction(id = 252) void end();", "end();", "declares something or ends a block"),
        (
            "spirv_instruction(id = 63) void copy(spirv_by_reference float a, spirv_by_reference float b);",
            "copy(x[0], x[1]);",
            "only one argument",
        ),
        ("spirv_execution_mode(17, 2, 2, 2);", "", "the execution mode 17"),
        ("spirv_execution_mode_id(38, 2, 2, 2);", "", "`spirv_execution_mode_id`"),
        ("spirv_decorate(23) layout(binding = 0) buffer B { float y; };", "", "GLSL has a word of its own"),
        ("spirv_decorate_string(5635, \"a\") layout(binding = 0) buffer B { float y; };", "", "spirv_decorate_string"),
        ("", "spirv_decorate(64000) float y = x[0]; x[1] = y;", "it is not on an input"),
        ("spirv_type(id = 4472) query;", "", "`spirv_type` is not supported"),
        ("void f(spirv_by_reference float y) { y = 1.0; }", "f(x[0]);", "`spirv_by_reference` is not supported"),
    ] {
        let folder = compute("EXT_spirv_intrinsics", &format!("{declaration}\nvoid main() {{ {call} }}"));
        assert_has(&folder.run("a.comp").fails(1), &["a.comp:", message]);
    }
}

#[test]
fn a_stage_with_a_decoration_of_its_own_is_not_linked() {
    let head = "#version 450\n#extension GL_EXT_spirv_intrinsics : require\n";
    let vertex = format!("{head}layout(location = 0) spirv_decorate(64000) out vec4 v; void main() {{ v = vec4(1); }}");
    let fragment =
        format!("{head}layout(location = 0) in vec4 v; layout(location = 0) out vec4 c; void main() {{ c = v; }}");
    let folder = Folder::with(&[("a.vert", &vertex), ("a.frag", &fragment)]);
    assert_has(&folder.run("--target vulkan --link a.vert a.frag --out-dir out").fails(1), &["stage cannot be linked"]);
}

#[test]
fn float_controls_survive_and_nothing_is_folded_against_them() {
    let wanted =
        [("RoundingModeRTZ 32", 1), ("DenormFlushToZero 32", 1), ("OpFSub", 1), ("OpFMul", 3), ("OpConvertSToF", 1)];
    assert_survives("rounding.comp", &wanted);
    let text = shaders().run("--float fast --precompute rounding.comp").output();
    assert_has(&text, &["- 1e-10;", "numbers[1] *= 1.0;", "> 0.0 ?", "* 3.0 * 5.0"]);
}

/// A module that stores `1 / 3` and `x * 3 * 5`, with these lines among its modes and its decorations.
fn with_controls(capabilities: &[&str], lines: impl FnOnce(&mut rspirv::dr::Builder, [u32; 3])) -> Folder {
    use rspirv::binary::Assemble;
    use rspirv::dr::Operand::LiteralBit32;
    use rspirv::spirv::{
        AddressingModel, Decoration, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel, StorageClass,
    };
    let mut b = rspirv::dr::Builder::new();
    b.set_version(1, 3);
    ["Shader"].iter().chain(capabilities).for_each(|name| b.capability(name.parse().unwrap()));
    b.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
    let (void, float, uint) = (b.type_void(), b.type_float(32, None), b.type_int(32, 0));
    let block = b.type_struct([float, float]);
    b.decorate(block, Decoration::Block, []);
    (0..2).for_each(|member| b.member_decorate(block, member, Decoration::Offset, [LiteralBit32(4 * member)]));
    let [to_block, to_float] = [block, float].map(|ty| b.type_pointer(None, StorageClass::StorageBuffer, ty));
    let data = b.variable(to_block, None, StorageClass::StorageBuffer, None);
    [Decoration::DescriptorSet, Decoration::Binding].into_iter().for_each(|it| b.decorate(data, it, [LiteralBit32(0)]));
    let [one, three, five] = [1_f32, 3.0, 5.0].map(|number| b.constant_bit32(float, number.to_bits()));
    let indices = [0, 1].map(|index| b.constant_bit32(uint, index));
    let signature = b.type_function(void, []);
    let main = b.begin_function(void, None, FunctionControl::NONE, signature).unwrap();
    b.begin_block(None).unwrap();
    let [first, second] = indices.map(|index| b.access_chain(to_float, None, data, [index]).unwrap());
    let (third, x) = (b.f_div(float, None, one, three).unwrap(), b.load(float, None, second, None, []).unwrap());
    let product = [three, five].into_iter().fold(x, |so_far, factor| b.f_mul(float, None, so_far, factor).unwrap());
    [(first, third), (second, product)].into_iter().for_each(|(to, value)| b.store(to, value, None, []).unwrap());
    b.ret().and_then(|()| b.end_function()).unwrap();
    b.entry_point(ExecutionModel::GLCompute, main, "main", []);
    b.execution_mode(main, ExecutionMode::LocalSize, [1, 1, 1]);
    lines(&mut b, [main, float, product]);
    let folder = Folder::with(&[]);
    folder.write("a.spv", Vec::from_iter(b.module().assemble().into_iter().flat_map(u32::to_le_bytes)));
    folder
}

fn rewritten(folder: &Folder) -> String {
    folder.run("--float fast --emit spirv a.spv -o b.spv").output();
    listing(folder, "b.spv")
}

#[test]
fn each_float_control_of_a_module_holds_for_its_own_width() {
    assert_eq!(rewritten(&with_controls(&[], |_, _| ())).matches("OpFMul").count(), 1);
    for name in
        ["DenormPreserve", "DenormFlushToZero", "SignedZeroInfNanPreserve", "RoundingModeRTE", "RoundingModeRTZ"]
    {
        for bits in [16, 32] {
            let text = rewritten(&with_controls(&[name], |b, [main, ..]| {
                b.execution_mode(main, name.parse().unwrap(), [bits])
            }));
            assert_has(&text, &[&format!("{name} {bits}"), &format!("OpCapability {name}"), "SPV_KHR_float_controls"]);
            assert_eq!(text.matches("OpFMul").count(), 2, "{text}");
            assert_eq!(text.contains("OpFDiv"), bits == 32 && name != "RoundingModeRTE", "{text}");
        }
    }
    let both = with_controls(&["RoundingModeRTE"], |b, [main, ..]| {
        [16, 32].into_iter().for_each(|bits| b.execution_mode(main, "RoundingModeRTE".parse().unwrap(), [bits]));
    });
    assert_has(&rewritten(&both), &["RoundingModeRTE 16", "RoundingModeRTE 32"]);
    assert_has(&both.run("a.spv").fails(1), &["one float control for several widths"]);
}

#[test]
fn a_default_for_fast_arithmetic_allows_no_more_than_any_instruction_did() {
    use rspirv::dr::Operand;
    use rspirv::spirv::{Decoration, ExecutionMode, FPFastMathMode as Flags};
    let (stated, own) = (Flags::NOT_NAN | Flags::NSZ | Flags::ALLOW_RECIP, Flags::NSZ | Flags::ALLOW_CONTRACT);
    for (default, own, wanted) in
        [(Some(stated), None, stated), (Some(stated), Some(own), Flags::NSZ), (None, Some(own), own)]
    {
        let folder = with_controls(&["FloatControls2"], |b, [main, float, product]| {
            if let Some(flags) = default {
                let uint = b.type_int(32, 0);
                let flags = b.constant_bit32(uint, flags.bits());
                b.execution_mode_id(main, ExecutionMode::FPFastMathDefault, [float, flags]);
            }
            own.inspect(|&flags| b.decorate(product, Decoration::FPFastMathMode, [Operand::FPFastMathMode(flags)]));
        });
        let text = rewritten(&folder);
        let flags = text.lines().find(|line| line.contains("FPFastMathDefault")).unwrap().rsplit(' ').next().unwrap();
        let constant = text.lines().find(|line| line.starts_with(&format!("{flags} = OpConstant"))).unwrap();
        assert!(constant.ends_with(&format!(" {}", wanted.bits())), "{text}");
        assert_has(&text, &["SPV_KHR_float_controls2", "OpFDiv"]);
        assert_has(&folder.run("a.spv").fails(1), &["SPV_KHR_float_controls2", "write SPIR-V"]);
    }
}

#[test]
fn what_starts_as_zero_does_so_on_a_driver() {
    let mut data = [0; WORDS];
    data[..5].copy_from_slice(&[1, 1, 2, 7, 2]);
    let folder = shaders();
    for module in routes(&folder, "zeroed.comp") {
        let text = listing(&folder, &module);
        assert_eq!(
            text.lines().filter(|line| line.contains("OpVariable") && line.contains("Workgroup %")).count(),
            2,
            "{text}"
        );
        // glslang clears a local once for all trips of its loop, so its own module is no judge.
        if !module.starts_with("3-") {
            assert_eq!(
                lavapipe::dispatch(&words(&folder, &module), &data, &[])[8..12],
                [560, 1062, 1061, 561],
                "{module}"
            );
        }
    }
}

#[test]
fn shared_blocks_lie_over_one_another() {
    assert_survives("overlay.comp", &[("Aliased", 3), ("Offset 16", 1), ("ExplicitLayout8BitAccessKHR", 1)]);
    let order =
        ["words[0] = 1u;", "first = 2.0;", "= words[0];", "= words[5];", "bytes[20] =", "words[5]", "floats.rest"];
    assert_in_order(&shaders().run("overlay.comp").output(), &order);
}

#[test]
fn rotations_and_votes_of_quads_stay_where_all_their_invocations_are() {
    assert_survives("rotation.comp", &[("OpGroupNonUniformRotateKHR", 3)]);
    assert_in_order(&shaders().run("rotation.comp").output(), &["subgroupRotate(", "4u)", "CLUSTER)", "if ("]);
    let modes =
        ["RequireFullQuadsKHR", "QuadDerivativesKHR", "MaximallyReconvergesKHR", "QuadAnyKHR"].map(|word| (word, 1));
    assert_survives("quads.frag", &[&modes[..], &[("QuadAllKHR", 2)]].concat());
    assert_in_order(
        &shaders().run("quads.frag").output(),
        &["subgroupQuadAll(", "if (", "texture(", "if (", "subgroupQuadAll("],
    );
}

#[test]
fn each_reading_of_a_clock_is_made_where_it_stood() {
    assert_survives("clocks.comp", &[("OpReadClockKHR", 5)]);
    let folder = shaders();
    folder.run("--emit spirv clocks.comp -o a.spv").output();
    let order = [
        "= clockRealtime2x32EXT()",
        "= clock",
        "for (",
        "= clock2x32ARB()",
        "}",
        "= clock",
        "numbers[1] =",
        "clockRealtime",
    ];
    ["clocks.comp", "a.spv"].into_iter().for_each(|input| assert_in_order(&folder.run(input).output(), &order));
}

#[test]
fn a_sparse_image_is_read_again_after_a_store() {
    assert_survives("sparse-image.comp", &[("OpImageSparseRead", 3)]);
    assert_in_order(
        &shaders().run("sparse-image.comp").output(),
        &["sparseImageLoadARB(", "imageStore(", "sparseImageLoadARB(plain"],
    );
}

#[test]
fn opengl_is_refused_what_only_vulkan_has() {
    let folder = shaders();
    for name in [
        "elements.comp",
        "bfloat.comp",
        "intrinsics.comp",
        "rounding.comp",
        "zeroed.comp",
        "overlay.comp",
        "quads.frag",
    ] {
        assert_has(&folder.run(&format!("--target 460 {name}")).fails(1), &[&format!("{name}:"), "vulkan"]);
    }
}

#[test]
#[ignore = "needs the lavapipe of Mesa 26, and a glslang and a spirv-val of its time"]
fn a_new_driver_computes_the_same_before_and_after() {
    let mut data: [u32; WORDS] = std::array::from_fn(|index| (index as u32).wrapping_mul(0x0103_0507) & 0x0707_0707);
    for mode in [2, 3] {
        data[..2].copy_from_slice(&[mode, 0.5_f32.to_bits()]);
        for name in ["tiles.comp", "elements.comp", "rotation.comp", "overlay.comp"] {
            assert_ne!(results(name, &data, &[(2, mode)]), data, "{name}");
        }
    }
}
