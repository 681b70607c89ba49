//! Instructions and decorations that GLSL has no one word for mean what SPIR-V's specification says.

use super::lavapipe;
use crate::support::{Folder, assert_has, assert_lacks, assert_line};

const TYPES: &str = "
%void = OpTypeVoid
%fn = OpTypeFunction %void
%truth = OpTypeBool
%int = OpTypeInt 32 1
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%v2 = OpTypeVector %float 2
%v4 = OpTypeVector %float 4
%i2 = OpTypeVector %int 2
%i4 = OpTypeVector %int 4
%0 = OpConstant %int 0
%1 = OpConstant %int 1
%2 = OpConstant %int 2
%3 = OpConstant %int 3
%4 = OpConstant %int 4";

/// A folder in which `a.spv` is a valid module. `head` goes as far as the decorations, and `globals` follow [`TYPES`].
fn module(head: &str, globals: &str, body: &str) -> Folder {
    let text = format!(
        "OpCapability Shader\n{head}\n{TYPES}\n{globals}
        %main = OpFunction %void None %fn\n%entry = OpLabel\n{body}\nOpReturn\nOpFunctionEnd"
    );
    let folder = Folder::with(&[("a.spvasm", &text)]);
    folder.shell("spirv-as --target-env spv1.3 a.spvasm -o a.spv && spirv-val a.spv").output();
    folder
}

/// A compute shader with the buffer `%b`, whose one member is an array of `int`. `%word` points to one of those.
fn compute(decorations: &str, globals: &str, body: &str) -> Folder {
    let head = format!(
        r#"%std = OpExtInstImport "GLSL.std.450"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %B Block
        OpMemberDecorate %B 0 Offset 0
        OpDecorate %words ArrayStride 4
        OpDecorate %b DescriptorSet 0
        OpDecorate %b Binding 1
        {decorations}"#
    );
    let buffer = "%words = OpTypeRuntimeArray %int\n%B = OpTypeStruct %words\n%pB = OpTypePointer StorageBuffer %B
        %word = OpTypePointer StorageBuffer %int\n%b = OpVariable %pB StorageBuffer";
    module(&head, &format!("{buffer}\n{globals}"), body)
}

/// A fragment shader whose input `%in` has the type `%In`, and which stores `%result`.
fn fragment(decorations: &str, globals: &str, body: &str) -> Folder {
    let head = format!(
        r#"OpCapability SampleRateShading
        OpCapability ClipDistance
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %in %out
        OpExecutionMode %main OriginUpperLeft
        OpDecorate %out Location 0
        {decorations}"#
    );
    let variables = "%pIn = OpTypePointer Input %In\n%in = OpVariable %pIn Input
        %pOut = OpTypePointer Output %float\n%out = OpVariable %pOut Output";
    module(&head, &format!("{globals}\n{variables}"), &format!("%all = OpLoad %In %in\n{body}\nOpStore %out %result"))
}

/// The module as GLSL, which glslang has made `out.spv` of.
fn glsl(folder: &Folder, stage: &str, options: &str) -> String {
    let check = format!("glslangValidator --quiet --target-env vulkan1.1 out.{stage} -o out.spv");
    folder.shell(&format!("lunargoo {options} a.spv -o out.{stage} && {check}")).output();
    folder.read(&format!("out.{stage}"))
}

fn listing(folder: &Folder) -> String {
    folder.shell("lunargoo --emit spirv a.spv -o out.spv && spirv-val out.spv && spirv-dis out.spv").output()
}

/// Runs `code` on each row of words, as constants and as data, through GLSL and through SPIR-V. It makes `%r` of `%a`
/// and `%b`, all of the type `ty`, and `%r` must be the row's last word.
fn assert_computes(ty: &str, code: &str, rows: &[[u32; 3]]) {
    let (mut globals, mut body, mut data) = (String::new(), String::new(), [0; lavapipe::WORDS]);
    let mut expected = Vec::new();
    let choices = rows.iter().flat_map(|row| [[false; 2], [false, true], [true; 2]].map(|known| (row, known)));
    for (n, (row, known)) in choices.enumerate() {
        data[3 * n..][..2].copy_from_slice(&row[..2]);
        expected.push((row, known, row[2]));
        for (side, name) in ["a", "b", "r"].into_iter().enumerate() {
            globals += &format!("%at{name}{n} = OpConstant %int {}\n", 3 * n + side);
            body += &format!("%p{name}{n} = OpAccessChain %word %b %0 %at{name}{n}\n");
        }
        for (side, name) in ["a", "b"].into_iter().enumerate() {
            match known[side] {
                true => globals += &format!("%w{name}{n} = OpConstant %int {}\n", row[side] as i32),
                false => body += &format!("%w{name}{n} = OpLoad %int %p{name}{n}\n"),
            }
            body += &format!("%{name}{n} = OpBitcast %{ty} %w{name}{n}\n");
        }
        body += &["a", "b", "r"]
            .iter()
            .fold(code.to_owned(), |code, v| code.replace(&format!("%{v}"), &format!("%{v}{n}")));
        body += &format!("\n%wr{n} = OpBitcast %int %r{n}\nOpStore %pr{n} %wr{n}\n");
    }
    let folder = compute("", &globals, &body);
    for route in ["-O0", "-O2", "spirv"] {
        _ = if route == "spirv" { listing(&folder) } else { glsl(&folder, "comp", route) };
        let words = lavapipe::read_module(&folder.path("out.spv"));
        let after = lavapipe::dispatch(&words, &data, &[]);
        for (n, (row, known, wanted)) in expected.iter().enumerate() {
            // glslang folds `a >= b` as `!(a < b)`, so it must not be the one to compare a constant NaN.
            if route != "spirv" && known[0] && code.contains("Unord") {
                continue;
            }
            assert_eq!(after[3 * n + 2], *wanted, "{code} of {row:x?}, constant: {known:?}, by {route}");
        }
    }
}

fn assert_integers(code: &str, rows: &[[i32; 3]]) {
    assert_computes("uint", code, &rows.iter().map(|row| row.map(|word| word as u32)).collect::<Vec<_>>());
}

fn assert_floats(code: &str, rows: &[[f32; 3]]) {
    assert_computes("float", code, &rows.iter().map(|row| row.map(f32::to_bits)).collect::<Vec<_>>());
}

#[test]
fn a_modulo_has_the_sign_of_the_divisor_and_a_remainder_that_of_the_dividend() {
    let (min, max) = (i32::MIN, i32::MAX);
    let modulos =
        [[7, 3, 1], [-7, 3, 2], [7, -3, -2], [-7, -3, -1], [-6, 3, 0], [6, -3, 0], [-5, 4, 3], [min, max, max - 1]];
    assert_integers("%r = OpSMod %uint %a %b", &modulos);
    assert_integers("%r = OpSRem %uint %a %b", &[[-7, 3, -1], [7, -3, 1], [-7, -3, -1], [-5, 4, -1], [min, 3, -2]]);
    assert_floats("%r = OpFMod %float %a %b", &[[-7.0, 4.0, 1.0], [7.0, -4.0, -1.0], [-7.0, -4.0, -3.0]]);
    assert_floats("%r = OpFRem %float %a %b", &[[-7.0, 4.0, -3.0], [7.0, -4.0, 3.0], [-7.0, -4.0, -3.0]]);
}

#[test]
fn a_modulo_of_what_is_never_negative_stays_one_operator() {
    let body = "%p = OpAccessChain %word %b %0 %0\n%x = OpLoad %int %p\n%low = OpBitwiseAnd %int %x %mask
        %r = OpSMod %int %low %3\nOpStore %p %r";
    let output = glsl(&compute("", "%mask = OpConstant %int 255", body), "comp", "");
    assert_has(&output, &["% 3"]);
    assert_lacks(&output, &["?", "mix"]);
}

#[test]
fn a_specialised_remainder_has_the_sign_of_the_dividend() {
    let globals = "%n = OpSpecConstant %int -7\n%rest = OpSpecConstantOp %int SRem %n %3
        %length = OpSpecConstantOp %int IAdd %rest %4\n%row = OpTypeArray %int %length
        %pRow = OpTypePointer Workgroup %row\n%pOne = OpTypePointer Workgroup %int\n%s = OpVariable %pRow Workgroup";
    let body = "%p = OpAccessChain %pOne %s %0\n%x = OpAtomicIAdd %int %p %2 %0 %1
        %q = OpAccessChain %word %b %0 %0\nOpStore %q %x";
    let folder = compute("OpDecorate %n SpecId 0", globals, body);
    assert_has(&folder.run("a.spv --target 310es").output(), &["[3]"]);
    assert_lacks(&listing(&folder), &["SMod"]);
}

#[test]
fn quantising_rounds_to_a_normal_half() {
    let (least, step, infinity) = (1.0 / 16384.0, 1.0 / 1024.0, f32::INFINITY);
    let rows = [
        (least, least),
        (least / 2.0, 0.0),
        (1.0 + step / 2.0, 1.0),
        (-1.0 - step * 1.5, -1.0 - step * 2.0),
        (65504.0, 65504.0),
        (65536.0, infinity),
        (-1e30, -infinity),
        (infinity, infinity),
        (f32::NAN, f32::NAN),
    ];
    assert_floats("%r = OpQuantizeToF16 %float %a", &rows.map(|(given, result)| [given, 0.0, result]));
}

#[test]
fn the_instruction_says_whether_its_operands_are_signed() {
    assert_integers("%r = OpShiftRightArithmetic %uint %a %b", &[[-8, 1, -4]]);
    assert_integers("%r = OpExtInst %uint %std SMin %a %b", &[[-8, 1, -8]]);
    assert_integers("%r = OpBitFieldSExtract %uint %a %b %2", &[[6, 1, -1]]);
    assert_integers("%r_ = OpConvertSToF %float %a\n%r = OpBitcast %uint %r_", &[[-2, 0, (-2.0_f32).to_bits() as i32]]);
}

#[test]
fn nan_is_passed_over_and_is_unordered() {
    let nan = f32::NAN;
    assert_floats("%r = OpExtInst %float %std NMin %a %b", &[[nan, 2.0, 2.0], [2.0, nan, 2.0], [3.0, 2.0, 2.0]]);
    let unordered =
        "%r_ = OpFUnordLessThan %truth %a %b\n%r__ = OpSelect %int %r_ %1 %0\n%r = OpConvertSToF %float %r__";
    assert_floats(unordered, &[[nan, 2.0, 1.0], [3.0, 2.0, 0.0]]);
}

#[test]
fn an_atomic_load_of_what_is_not_writable_is_a_volatile_read() {
    let body = "%p = OpAccessChain %word %b %0 %0\n%x = OpAtomicLoad %int %p %1 %0
        %s = OpLoad %image %picture\n%at = OpCompositeConstruct %i2 %x %x
        %t = OpImageTexelPointer %texel %source %at %0\n%y = OpAtomicLoad %int %t %1 %0
        %all = OpCompositeConstruct %i4 %y %y %y %y\nOpImageWrite %s %at %all";
    let globals = "%image = OpTypeImage %int 2D 0 0 0 2 R32i\n%pImage = OpTypePointer UniformConstant %image
        %texel = OpTypePointer Image %int
        %picture = OpVariable %pImage UniformConstant\n%source = OpVariable %pImage UniformConstant";
    let decorations = "OpMemberDecorate %B 0 NonWritable\nOpDecorate %source NonWritable
        OpDecorate %source Binding 2\nOpDecorate %picture Binding 3";
    let output = glsl(&compute(decorations, globals, body), "comp", "");
    assert_line(&output, "volatile readonly buffer");
    assert_line(&output, "volatile readonly iimage2D");
    assert_lacks(&output, &["tomic"]);
}

#[test]
fn volatile_accesses_are_all_made() {
    let globals = "%pOne = OpTypePointer Workgroup %int\n%s = OpVariable %pOne Workgroup";
    let body = "%p = OpAccessChain %word %b %0 %0\nOpCopyMemory %s %p Volatile
        %x = OpLoad %int %s Volatile\n%y = OpLoad %int %s Volatile\n%z = OpISub %int %x %y\nOpStore %p %z";
    let output = glsl(&compute("", globals, body), "comp", "");
    assert_line(&output, "volatile buffer");
    assert_eq!((output.matches("atomicExchange").count(), output.matches("atomicAdd").count()), (1, 2), "{output}");

    let globals = "%pOne = OpTypePointer Workgroup %float\n%s = OpVariable %pOne Workgroup";
    let folder = compute("", globals, "%x = OpLoad %float %s Volatile");
    assert_has(&folder.run("a.spv").fails(1), &["no volatile access to a `float` in shared memory"]);
}

#[test]
fn a_volatile_member_of_a_nested_struct_makes_its_holder_so() {
    let globals = "%Inner = OpTypeStruct %int\n%C = OpTypeStruct %Inner %int
        %pC = OpTypePointer StorageBuffer %C\n%c = OpVariable %pC StorageBuffer";
    let decorations = "OpDecorate %C Block\nOpMemberDecorate %C 0 Offset 0\nOpMemberDecorate %C 1 Offset 4
        OpMemberDecorate %Inner 0 Offset 0\nOpMemberDecorate %Inner 0 Volatile\nOpDecorate %c Binding 2";
    let output = glsl(&compute(decorations, globals, ""), "comp", "");
    assert_line(&output, "volatile member0");
    assert_eq!(output.matches("volatile").count(), 1, "{output}");
}

#[test]
fn aliased_buffers_stay_so() {
    let body = "%p = OpAccessChain %word %b %0 %0\nOpStore %p %1";
    assert_has(&listing(&compute("OpDecorate %b Aliased", "", body)), &[" Aliased"]);
    assert_lacks(&listing(&compute("", "", body)), &[" Aliased"]);
}

#[test]
fn each_member_keeps_its_interpolation() {
    let sum =
        "%x = OpCompositeExtract %float %all 0\n%y = OpCompositeExtract %float %all 1\n%result = OpFAdd %float %x %y";
    let translate = |decorations: &str| {
        let folder =
            fragment(&format!("OpDecorate %in Location 0\n{decorations}"), "%In = OpTypeStruct %float %float", sum);
        glsl(&folder, "frag", "")
    };
    let output = translate("OpMemberDecorate %In 1 Flat");
    assert_line(&output, "flat float member1");
    assert_eq!(output.matches("flat").count(), 1, "{output}");
    assert_line(&translate("OpMemberDecorate %In 0 Flat\nOpMemberDecorate %In 1 Flat"), "flat in varying_0");
    let output = translate("OpDecorate %In Block\nOpDecorate %in NoPerspective\nOpMemberDecorate %In 1 Flat");
    assert_has(&output, &["noperspective float member0", "flat float member1"]);

    let nested = "%Inner = OpTypeStruct %float %float\n%In = OpTypeStruct %Inner";
    let decorations = "OpDecorate %in Location 0\nOpMemberDecorate %Inner 1 Flat";
    let folder = fragment(decorations, nested, "%result = OpCompositeExtract %float %all 0 1");
    assert_has(&folder.run("a.spv").fails(1), &["interpolated in different ways"]);
}

#[test]
fn interpolation_of_a_clip_distance_is_refused() {
    let decorations = "OpDecorate %in BuiltIn ClipDistance\nOpDecorate %in Centroid";
    let folder = fragment(decorations, "%In = OpTypeArray %float %1", "%result = OpCompositeExtract %float %all 0");
    assert_has(&folder.run("a.spv").fails(1), &["cannot say Centroid of the built-in ClipDistance"]);
}

#[test]
fn a_texel_that_is_widened_against_its_type_is_refused() {
    let globals = "%image = OpTypeImage %int 2D 0 0 0 2 R32i\n%pImage = OpTypePointer UniformConstant %image
        %picture = OpVariable %pImage UniformConstant\n%at = OpConstantNull %i2";
    let folder = compute("", globals, "%s = OpLoad %image %picture\n%x = OpImageRead %i4 %s %at None");
    let widen = |how: &str| {
        folder
            .shell(&format!("sed 's/%at None/%at {how}/' a.spvasm | spirv-as --target-env spv1.4 - -o b.spv"))
            .output();
        folder.run("b.spv")
    };
    widen("SignExtend").output();
    assert_has(&widen("ZeroExtend").fails(1), &["with the other signedness"]);
}
