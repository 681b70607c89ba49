//! `lunargoo mutate` and `lunargoo shrink`.

use crate::support::{BAD, FOLDED, FRAGMENT, Folder, VERTEX, assert_has, assert_lacks, repository};

fn folder() -> Folder {
    Folder::with(&[("a.frag", FRAGMENT), ("a.vert", VERTEX), ("bad.frag", BAD)])
}

fn steps(log: &str) -> Vec<serde_json::Value> {
    serde_json::from_str::<serde_json::Value>(log).unwrap()["steps"].as_array().unwrap().clone()
}

#[test]
fn a_seed_names_one_mutant_and_its_log_replays_it() {
    let folder = folder();
    let mutant = folder.run("mutate a.frag --seed 1 --count 12 --log log.json").output();
    assert_eq!(steps(&folder.read("log.json")).len(), 12);
    assert_eq!(folder.run("mutate a.frag --seed 1 --count 12").output(), mutant);
    assert_eq!(folder.pipe("mutate - --stage frag --replay log.json", FRAGMENT).output(), mutant);
    assert_ne!(folder.run("mutate a.frag --seed 2 --count 12").output(), mutant);
    assert_ne!(folder.run("-O0 a.frag").output(), mutant);
}

#[test]
fn a_mutant_is_optimised_only_on_request() {
    let folder = folder();
    assert_lacks(&folder.run("mutate a.frag --seed 1 --count 0").output(), &[FOLDED]);
    assert_has(&folder.run("mutate a.frag --seed 1 --count 0 -O2").output(), &[FOLDED]);
}

#[test]
fn a_step_that_has_lost_its_footing_is_reported() {
    let folder = folder();
    _ = folder.run("mutate a.frag --seed 1 --count 0 --log log.json").output();
    let step = r#""steps": [{"fresh": "m2", "kind": "through-struct", "value": "m1.value"}"#;
    folder.write("log.json", folder.read("log.json").replace("\"steps\": [", step));
    assert_has(&folder.run("mutate a.frag --replay log.json").exits(0).err, &["do not apply", "m2"]);
}

#[test]
fn a_failed_run_says_why_and_leaves_files_alone() {
    let folder = folder();
    _ = folder.run("mutate a.frag --seed 1 --log log.json").output();
    folder.write("cut.json", &folder.read("log.json")[..200]);
    folder.write("edited.frag", FRAGMENT.replace("3.5", "4.5"));
    folder.write("kept", "old");
    let before = folder.contents("");
    for (arguments, status, message) in [
        ("mutate bad.frag --seed 1 --log log.json", 1, "bad.frag:3"),
        ("mutate a.frag", 2, "--seed"),
        ("mutate a.frag --seed 1 --replay log.json", 2, "cannot be used with"),
        ("mutate a.frag --seed 1 --log kept", 2, "cannot go to one file"),
        ("mutate a.frag --replay none.json", 2, "cannot read none.json"),
        ("mutate a.frag --replay cut.json", 2, "cut.json: the log is damaged"),
        ("mutate a.vert --replay log.json", 2, "log.json: the log does not fit the shader"),
        ("mutate edited.frag --replay log.json", 2, "other source text"),
        ("shrink edited.frag --log log.json {} -- true", 2, "other source text"),
        ("shrink a.frag --log log.json {} -- false", 1, "must exit 0 for the mutant of the whole log"),
        ("shrink a.frag --log log.json {} -- ./no-such-command", 2, "cannot run ./no-such-command"),
    ] {
        let with_output = if arguments.contains("{}") { arguments.into() } else { format!("{arguments} {{}}") };
        assert_has(&folder.run(&with_output.replace("{}", "-o kept")).fails(status), &[message]);
        assert_eq!(folder.contents(""), before, "{arguments}");
    }
}

#[test]
fn shrink_keeps_only_what_the_command_needs() {
    let folder = folder();
    assert_has(&folder.run("mutate a.frag --seed 1 --count 100 --log log.json").output(), &["switch"]);
    let shrunk = folder.run("shrink a.frag --log log.json -- grep switch").output();
    assert!((1..=3).contains(&steps(&shrunk).len()), "{shrunk}");
    assert_eq!(steps(&shrunk).last().unwrap()["kind"], "wrap-in-switch");
    folder.write("shrunk.json", &shrunk);
    assert_has(&folder.run("mutate a.frag --replay shrunk.json").output(), &["switch"]);
    assert_eq!(folder.run("shrink a.frag --log shrunk.json -- grep -q switch {} /dev/null").output(), shrunk);
}

#[test]
fn a_command_that_needs_no_step_leaves_none() {
    let folder = folder();
    _ = folder.run("mutate a.frag --seed 1 --log log.json").output();
    let streams = folder.run("shrink a.frag --log log.json -o log.json --in-place -- true").exits(0);
    assert_has(&streams.err, &["kept 0 of 20 steps"]);
    assert!(steps(&folder.read("log.json")).is_empty());
}

#[test]
fn a_module_is_mutated_and_has_a_log_of_its_own() {
    let folder = folder();
    folder.write("other.frag", FRAGMENT.replace("3.5", "4.5"));
    for name in ["a", "other"] {
        _ = folder.run(&format!("-O0 --emit spirv {name}.frag -o {name}.spv")).output();
    }
    let mutant = folder.run("mutate a.spv --seed 1 --log log.json").output();
    assert_ne!(folder.run("-O0 a.spv").output(), mutant);
    assert_eq!(folder.run("mutate a.spv --replay log.json").output(), mutant);
    assert_has(&folder.run("mutate other.spv --replay log.json").fails(2), &["does not fit the shader"]);
}

#[test]
fn mutants_of_every_stage_compute_the_same_on_a_driver() {
    let (folder, tests) = (folder(), repository().join("tools/mutate/tests"));
    for entry in std::fs::read_dir(tests.join("shaders")).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        folder.write("stored.json", std::fs::read(tests.join(format!("logs/{name}.v1.json"))).unwrap());
        for (prefix, steps) in [("stored", "--replay stored.json"), ("random", "--seed 2 --count 30")] {
            folder.write(&format!("before/{prefix}-{name}"), std::fs::read(entry.path()).unwrap());
            _ = folder.run(&format!("mutate before/{prefix}-{name} {steps} -o after/{prefix}-{name}")).output();
        }
    }
    assert_eq!(folder.names("after").len(), 14);
    _ = folder.run("verify --driver llvmpipe --trials 4 before --against after").exits(0);
}
