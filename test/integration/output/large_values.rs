//! A large array is written once, however often it is used.

use crate::support::{Folder, assert_has, lines};

const TARGETS: [&str; 3] = ["", "--target vulkan --emit spirv", "--target wgsl"];

fn table(length: usize, step: usize) -> String {
    let elements = Vec::from_iter((0..length).map(|at| format!("{}.5", at * step % 61)));
    format!("float[{length}]({})", elements.join(", "))
}

/// Each use is a statement that changes `x`.
fn shader(length: usize, uses: &str) -> Folder {
    let [first, second] = [7, 11].map(|step| table(length, step));
    let text = format!(
        "#version 450
        layout(location = 0) flat in uint n; layout(location = 0) out vec4 o;
        const float first[{length}] = {first}, second[{length}] = {second};
        int at(float x) {{ return int((uint(x) + n) % {length}u); }}
        float pick(float list[{length}], float x) {{ list[at(x)] += 1.0; return list[at(x * 2.0)] + list[at(x)]; }}
        void main() {{ float x = 1.0, own[{length}] = second; {uses} o = vec4(x / 128.0); }}"
    );
    Folder::with(&[("a.frag", &text)])
}

const USES: [&str; 4] = [
    "own = first; own[at(x)] = x; x = own[at(x + 3.0)];",
    "x = pick(first, x);",
    "x = (x > 20.0 ? first : second)[at(x)];",
    "own[at(x)] = second[at(x * float(n & 1u))]; x += own == second ? 2.0 : 1.0;",
];

/// `write(size)` has `size` uses of an array of that length.
#[track_caller]
fn assert_grows_in_step(input: &str, write: impl Fn(usize) -> Folder) {
    let folders = [270, 540].map(write);
    for target in TARGETS {
        let [small, large] = folders.each_ref().map(|folder| {
            folder.run(&format!("{target} {input} -o result")).exits(0);
            folder.path("result").metadata().unwrap().len()
        });
        assert!(large < small * 5 / 2, "`{target}`: {small} bytes, and then {large}");
    }
}

#[test]
fn a_table_is_not_spelled_out_at_each_use() {
    assert_grows_in_step("a.frag", |size| shader(size, &lines(size / 10, |_| USES.concat())));
    assert_has(&shader(70, &USES.concat()).run("verify a.frag").output(), &["same"]);
}

/// Each step puts `x` into a copy of `start`, or of the array before it, and then reads that at a place that `x` gives.
fn inserts(length: usize, count: usize, start: &str) -> Folder {
    let constants = lines(length.min(1_000), |at| format!("%c{at} = OpConstant %float {}.5", at * 7 % 61));
    let table = lines(length, |at| format!("%c{}", at % 1_000));
    let start = if start == "OpConstantNull" { format!("{start} %list") } else { format!("{start} %list {table}") };
    let steps = lines(count, |at| {
        format!(
            "%list{next} = OpCompositeInsert %list %x{at} %list{from} {place}
            OpStore %own %list{next}
            %whole{at} = OpConvertFToU %uint %x{at}
            %index{at} = OpUMod %uint %whole{at} %four
            %place{at} = OpAccessChain %to_float %own %index{at}
            %found{at} = OpLoad %float %place{at}
            %x{next} = OpFAdd %float %x{at} %found{at}",
            next = at + 1,
            from = if at % 3 == 2 { 0 } else { at },
            place = at % length,
        )
    });
    let text = format!(
        r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %in %out
        OpExecutionMode %main OriginUpperLeft
        OpDecorate %in Location 0
        OpDecorate %in Flat
        OpDecorate %out Location 0
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %float = OpTypeFloat 32
        %uint = OpTypeInt 32 0
        %four = OpConstant %uint 4
        %length = OpConstant %uint {length}
        %list = OpTypeArray %float %length
        %to_list = OpTypePointer Function %list
        %to_float = OpTypePointer Function %float
        %to_in = OpTypePointer Input %uint
        %to_out = OpTypePointer Output %float
        %in = OpVariable %to_in Input
        %out = OpVariable %to_out Output
        {constants}
        %list0 = {start}
        %main = OpFunction %void None %fn
        %entry = OpLabel
        %own = OpVariable %to_list Function
        %given = OpLoad %uint %in
        %small = OpUMod %uint %given %length
        %x0 = OpConvertUToF %float %small
        {steps}
        OpStore %out %x{count}
        OpReturn
        OpFunctionEnd"#
    );
    let folder = Folder::with(&[("a.spvasm", &text)]);
    folder.shell("spirv-as --target-env spv1.3 a.spvasm -o a.spv && spirv-val a.spv").output();
    folder
}

#[test]
fn an_insert_does_not_spell_out_the_other_elements() {
    assert_grows_in_step("a.spv", |size| inserts(size, size / 4, "OpConstantComposite"));
    assert_has(&inserts(260, 4, "OpConstantComposite").run("verify a.spv").output(), &["same"]);
}

#[test]
fn a_very_large_zero_is_not_spelled_out() {
    let folder = inserts(100_000, 3, "OpConstantNull");
    for target in TARGETS {
        folder.run(&format!("{target} a.spv -o result")).exits(0);
        assert!(folder.path("result").metadata().unwrap().len() < 5000, "{target}");
    }
    assert_has(&inserts(1_030, 1, "OpConstantNull").run("verify a.spv").output(), &["same"]);
}

/// Rows go from a uniform block to a buffer, which has another layout.
fn rows(length: usize, count: usize) -> Folder {
    let copies = lines(count, |at| format!("kept[{at}] = given[(n + {at}u) % 2u];"));
    let text = format!(
        "#version 450
        layout(local_size_x = 1) in;
        struct Row {{ bvec2 flags; float cells[{length}]; mat2x3 turn; }};
        layout(binding = 0, std140, row_major) uniform Given {{ uint n; Row given[2]; }};
        layout(binding = 1, std430) buffer Kept {{ Row kept[{count}]; }};
        void main() {{ {copies} kept[0].flags = not(kept[0].flags); }}"
    );
    Folder::with(&[("a.comp", &text)])
}

#[test]
fn a_copy_out_of_a_block_is_not_spelled_out_each_time() {
    assert_grows_in_step("a.comp", |size| rows(size, size / 10));
    let folder = rows(260, 1);
    folder.shell("lunargoo --target vulkan --emit spirv a.comp -o a.spv && spirv-val a.spv").output();
    assert_has(&folder.run("--target wgsl a.comp").output(), &[">= 260u"]);
    assert_has(&folder.run("verify --vulkan --emit spirv a.comp").output(), &["same"]);
}
