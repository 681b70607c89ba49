//! `lunargoo FILE...`

use crate::support::{BAD, FOLDED, FRAGMENT, Folder, assert_has, assert_lacks, program};

#[test]
fn the_optimised_shader_goes_to_standard_output() {
    let streams = program().run("a.frag").exits(0);
    assert!(streams.out.starts_with("#version 330"), "{}", streams.out);
    assert_has(&streams.out, &[FOLDED]);
    assert_lacks(&streams.out, &["twice("]);
    assert_eq!(streams.err, "");
}

#[test]
fn without_optimisation_functions_stay() {
    let glsl = program().run("-O0 a.frag").output();
    assert_has(&glsl, &["float twice(", "3.5"]);
    assert_lacks(&glsl, &[FOLDED]);
}

#[test]
fn an_output_file_is_replaced_whole_and_nothing_is_left_beside_it() {
    let folder = program();
    folder.write("out/a.frag", "longer than the result ".repeat(100));
    assert_eq!(folder.run("a.frag -o out/a.frag").output(), "");
    assert_eq!(folder.read("out/a.frag"), folder.run("a.frag").output());
    assert_eq!(folder.names("out"), ["a.frag"]);
}

#[test]
fn a_failed_run_neither_makes_nor_changes_an_output_file() {
    let folder = program();
    folder.write("old.frag", "the last good result");
    let before = folder.contents("");
    for arguments in ["bad.frag -o new.frag", "bad.frag -o old.frag", "a.vert bad.frag --out-dir out"] {
        folder.run(arguments).fails(1);
        assert_eq!(folder.contents(""), before, "{arguments}");
    }
}

#[test]
fn no_stage_is_written_unless_all_can_be() {
    let folder = program();
    folder.write("out/a.frag/in-the-way", "");
    assert_has(&folder.run("a.vert a.frag --out-dir out").fails(2), &["cannot write", "a.frag"]);
    assert_eq!(folder.names("out"), ["a.frag/in-the-way"]);
}

#[test]
fn the_stage_comes_from_the_name_or_the_option() {
    let folder = program();
    let expected = folder.run("a.frag").output();
    for (name, option) in
        [("b.frag.glsl", ""), ("b.fs", ""), ("b.fsh", ""), ("b.txt", "--stage frag"), ("b.vert", "--stage frag")]
    {
        folder.write(name, FRAGMENT);
        assert_eq!(folder.run(&format!("{option} {name}")).output(), expected, "{name}");
    }
    assert_has(&folder.run("b.txt").fails(2), &["b.txt", "--stage"]);
}

#[test]
fn a_dash_is_standard_input() {
    let folder = program();
    assert_eq!(folder.pipe("--stage frag -", FRAGMENT).output(), folder.run("a.frag").output());
    assert_has(&folder.pipe("--stage frag -", BAD).fails(1), &["<stdin>:3"]);
    assert_has(&folder.pipe("-", FRAGMENT).fails(2), &["--stage"]);
}

#[test]
fn macros_are_defined_and_undefined() {
    let source = "#version 330\n#ifndef N\n#define N 40\n#endif\nout int n;\nvoid main() { n = N + 2; }\n";
    let folder = Folder::with(&[("a.frag", source)]);
    for (options, value) in [("", 42), ("-D N", 3), ("-DN=5", 7), ("-D 'N=2 * 4'", 10), ("-D N=5 -U N", 42)] {
        assert_has(&folder.run(&format!("{options} a.frag")).output(), &[&format!("n = {value};")]);
    }
}

#[test]
fn top_ir_is_unoptimised_and_bottom_ir_is_optimised() {
    let folder = program();
    let [top, bottom] = ["top", "bottom"].map(|form| folder.run(&format!("--emit {form} a.frag")).output());
    assert_has(&top, &["define void @main", "twice", "!gla."]);
    assert_has(&bottom, &["define void @main", FOLDED, "!gla."]);
    assert_lacks(&top, &[FOLDED, "#version"]);
    assert_lacks(&bottom, &["@twice", "#version"]);
}

#[test]
fn dash_a_prints_both_irs_before_the_glsl() {
    let folder = program();
    let [top, bottom, glsl] =
        ["top", "bottom", "glsl"].map(|form| folder.run(&format!("--emit {form} a.frag")).output());
    assert_eq!(folder.run("-a a.frag").output(), format!("Top IR:\n{top}\nBottom IR:\n{bottom}\n{glsl}"));
}

#[test]
fn files_of_one_stage_make_one_shader() {
    let folder = Folder::with(&[
        ("main.frag", &FRAGMENT.replace(" { return x * 2.0; }", ";")),
        ("twice.frag", "#version 330\nfloat twice(float x) { return x * 2.0; }\n"),
    ]);
    let glsl = folder.run("main.frag twice.frag").output();
    assert_has(&glsl, &[FOLDED]);
    assert_eq!(glsl.matches("#version").count(), 1);
    assert_has(&folder.run("main.frag").fails(1), &["twice"]);
}

#[test]
fn stages_are_printed_in_pipeline_order_or_written_under_their_names() {
    let folder = program();
    let [vertex, fragment] = ["a.vert", "a.frag"].map(|name| folder.run(name).output());
    assert_eq!(folder.run("a.frag a.vert").output(), format!("{vertex}{fragment}"));
    assert_eq!(folder.run("a.frag a.vert --out-dir out").output(), "");
    assert_eq!(folder.contents("out"), [("a.vert".into(), vertex), ("a.frag".into(), fragment)].into());
}

#[test]
fn wrong_usage_and_unusable_files_exit_with_2() {
    let folder = program();
    for (arguments, cause) in [
        ("", "Usage"),
        ("--no-such-option a.frag", "--no-such-option"),
        ("--stage pixel a.frag", "pixel"),
        ("--emit html a.frag", "html"),
        ("-D 1x a.frag", "identifier"),
        ("absent.frag", "cannot read absent.frag"),
        ("a.frag -o a.vert/out.frag", "cannot write"),
        ("a.vert a.frag -o both.glsl", "--out-dir"),
    ] {
        assert_has(&folder.run(arguments).fails(2), &[cause]);
    }
}

#[test]
fn units_share_the_layout_of_the_fragment_coordinate() {
    let uses = "#version 150\nlayout(origin_upper_left) in vec4 gl_FragCoord;\nout vec4 o; float half_of(float x);\n\
                void main() { o = vec4(half_of(gl_FragCoord.y)); }";
    let ignores = "#version 150\nfloat half_of(float x) { return x * 0.5; }";
    let folder = Folder::with(&[("a.frag", uses), ("b.frag", ignores)]);
    for order in ["a.frag b.frag", "b.frag a.frag"] {
        assert_has(&folder.run(order).output(), &["layout(origin_upper_left) in vec4 gl_FragCoord;"]);
    }
}

#[test]
fn dash_t_translates_each_file_on_its_own() {
    let folder = program();
    folder.write("b.frag", FRAGMENT.replace("3.5", "4.5"));
    let [a, b, vertex] = ["a.frag", "b.frag", "a.vert"].map(|name| folder.run(name).output());
    let streams = folder.run("-t b.frag bad.frag a.frag a.vert").exits(1);
    assert_eq!(streams.out, format!("{b}{a}{vertex}"));
    assert_has(&streams.err, &["bad.frag:3:"]);
    folder.run("-t a.frag b.frag --out-dir out --suffix .glsl").exits(0);
    assert_eq!(folder.contents("out"), [("a.frag.glsl".into(), a), ("b.frag.glsl".into(), b)].into());
    assert_has(&folder.run("-t a.frag b.frag -o both.frag").fails(2), &["--out-dir"]);
}

#[test]
fn a_mesh_file_that_is_no_shader_is_skipped() {
    let folder = Folder::with(&[("in/a.mesh", "v 0 0 0"), ("in/a.frag", FRAGMENT)]);
    assert_has(&folder.run("in/a.mesh").fails(1), &["in/a.mesh:1:", "#version"]);
    assert_has(&folder.run("batch in --out-dir out").exits(0).err, &["warning: in/a.mesh: skipped", "1 translated"]);
}

#[test]
fn the_readme_shows_what_its_shader_becomes() {
    let readme = std::fs::read_to_string(crate::support::repository().join("README.md")).unwrap();
    let blocks = Vec::from_iter(readme.split("```glsl\n").skip(1).map(|rest| rest.split_once("```").unwrap().0));
    let [before, after] = blocks[..] else { panic!("it has {} shaders", blocks.len()) };
    assert_has(&Folder::with(&[("a.frag", before)]).run("a.frag").output(), &[after]);
}
