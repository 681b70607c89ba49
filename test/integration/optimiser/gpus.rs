//! What the cost models decide, for each GPU and for all of them.

use super::{FAST, HEAD, main_of, shader};
use crate::support::{Folder, assert_has, assert_lacks};

/// The text with these options, once a driver has found it the same.
#[track_caller]
fn checked(folder: &Folder, options: &str) -> String {
    assert_has(&folder.run(&format!("verify {options} x.frag")).output(), &["same"]);
    main_of(folder, options)
}

fn comes_before(text: &str, first: &str, second: &str) -> bool {
    text.find(first).unwrap() < text.find(second).unwrap()
}

#[test]
fn a_chain_of_uniform_matrices_is_regrouped_only_where_no_preamble_multiplies_them() {
    let folder = shader("o = P * V * M * a;");
    for options in ["--gpu amd", "--gpu mali,amd", "--enable matrix-chains"] {
        assert_has(&checked(&folder, &format!("{FAST} {options}")), &["P * (V * (M * a))"]);
    }
    for options in ["", "--gpu adreno", "--gpu amd --gpu apple"] {
        assert_has(&main_of(&folder, &format!("{FAST} {options}")), &["P * V * M * a"]);
    }
}

#[test]
fn uniform_factors_meet_first_and_are_never_parted_for_a_preamble() {
    assert_has(&checked(&shader("o.xyz = a.xyz * tint * P[0].xyz;"), FAST), &["tint * P[0].xyz * a.xyz"]);
    // Two scalars make one product where a vector makes three, but the preamble makes those for free.
    let folder = shader("o.xyz = tint * s * a.x;");
    assert_has(&checked(&folder, &format!("{FAST} --gpu amd")), &["tint * (s * a.x)"]);
    assert_has(&main_of(&folder, FAST), &["tint * s * a.x"]);
}

#[test]
fn a_branch_that_drivers_flatten_takes_more_work_only_where_sides_are_skipped() {
    let folder = shader(
        "vec4 far = sin(b) * cos(b) * exp(b); vec4 sum = a; if (a.x > 0.0) sum = far * log(abs(a) + 1.0); o = sum;",
    );
    assert!(comes_before(&checked(&folder, ""), "sin(", "if ("));
    assert!(comes_before(&checked(&folder, "--gpu amd"), "if (", "sin("));
}

#[test]
fn a_branch_on_uniforms_takes_costly_work_on_every_gpu() {
    let folder =
        shader("vec4 far = sin(b) * cos(b) * exp(b); vec4 sum = a; if (s > t) sum = far * log(abs(a) + 1.0); o = sum;");
    assert!(comes_before(&checked(&folder, ""), "if (", "sin("));
    assert!(comes_before(&main_of(&folder, "--disable sink"), "sin(", "if ("));
}

#[test]
fn work_that_a_preamble_does_leaves_a_side_small_enough_to_flatten() {
    let folder = shader(
        "float k = a.y; if (a.x > 0.0) k = exp(sin(s) * cos(t) + log(abs(s) + 1.0)) * pow(abs(t), 2.3); o = b * k;",
    );
    assert_lacks(&checked(&folder, "--gpu adreno,apple"), &["if ("]);
    assert_has(&main_of(&folder, ""), &["if ("]);
}

#[test]
fn a_loop_is_unrolled_further_where_branches_are_dear() {
    let folder = shader("o = b; for (int i = 0; i < 12; i++) o += textureLod(image, a.xy * o.x, 0.0) * a;");
    assert_lacks(&checked(&folder, "--gpu mali"), &["for ("]);
    assert_has(&main_of(&folder, ""), &["for ("]);
}

#[test]
fn a_long_function_is_inlined_where_its_work_can_leave_a_loop() {
    let steps: String = (2..24).map(|n| format!("k = sin(k * {n}.0) + k; ")).collect();
    let program = |argument: &str| {
        let text = format!(
            "{HEAD}float wave(float k, float x) {{ {steps} return k * x; }}
             void main() {{ o = b * wave(a.y, a.z); for (int i = 0; i < count; i++) o.x += wave({argument}, o.x); }}"
        );
        main_of(&Folder::with(&[("x.frag", &text)]), "")
    };
    let hoisted = program("a.x");
    assert_lacks(&hoisted, &["wave("]);
    assert_lacks(hoisted.split_once("for (").unwrap().1, &["sin("]);
    assert_has(&program("o.x"), &["wave(o"]);
}

#[test]
fn a_varying_is_interpolated_once_for_a_loop_and_for_branches_that_shared_it() {
    let in_loop = checked(&shader("o = vec4(0); for (int i = 0; i < count; i++) o = o * 0.5 + a;"), "");
    assert_lacks(in_loop.split_once("for (").unwrap().1, &["+ a;"]);
    let body =
        "vec2 p = a.xy; if (s > t) o = texture(image, p); else if (s > 0.0) o = textureLod(image, p, 2.0); else o = b;";
    assert_lacks(&checked(&shader(body), ""), &["image, a.xy"]);
}

#[test]
fn a_choice_of_one_number_does_not_become_a_choice_of_vectors() {
    let shine = |value: &str| {
        format!(
            "vec4 k = vec4(0); if (a.x > 0.0) k = {value} * pow(abs(a.y), s) * exp(a.z) * tan(a.w); o = sin(b) + k;"
        )
    };
    assert_has(&checked(&shader(&shine("b")), ""), &["+="]);
    assert_lacks(&checked(&shader(&shine("vec4(1)")), ""), &["+="]);
}
