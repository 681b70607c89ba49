//! `lunargoo batch --shard` and `lunargoo merge`

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::process::Stdio;

use crate::support::{BAD, FRAGMENT, Folder, VERTEX, assert_has};

const WATER: &str = "#version 330\n#include \"gain.h\"\nout float o;\nvoid main() { o = GAIN * float(LEVEL); }\n";

/// 13 variants, of which 6 pairs are identical.
const MANIFEST: &str = r#"version = 1
[[shader]]
file = "water.frag"
targets = ["300es", "430"]
axes = { LEVEL = [1, 2, 3], UNUSED = [false, true] }
[[program]]
files = ["sky/a.vert", "sky/a.frag"]
emit = ["glsl", "reflect"]
"#;

const BUILD: &str = "batch --manifest in/m.toml";

fn project() -> Folder {
    let shaders = [("in/water.frag", WATER), ("in/sky/a.vert", VERTEX), ("in/sky/a.frag", FRAGMENT)];
    Folder::with(&[&shaders[..], &[("in/m.toml", MANIFEST), ("in/gain.h", "#define GAIN 2.5")]].concat())
}

/// Runs shards 1 to `count`, and gives how many variants each translated. `K` in `arguments` is the shard's number.
#[track_caller]
fn run_shards(folder: &Folder, count: usize, arguments: &str) -> Vec<usize> {
    let run = |number: usize| {
        let line = format!("{} --shard {number}/{count}", arguments.replace('K', &number.to_string()));
        let said = folder.run(&line).exits(0).err;
        said.lines().last().unwrap().split(' ').next().unwrap().parse().unwrap()
    };
    (1..=count).map(run).collect()
}

/// With `index.json`, but not the states, nor the indexes of shards.
fn results(folder: &Folder, name: &str) -> BTreeMap<String, String> {
    let mut files = folder.contents(name);
    files.retain(|name, _| !name.starts_with(".lunargoo-state") && !name.contains("-of-"));
    files
}

#[track_caller]
fn assert_as_one_run(folder: &Folder, name: &str) {
    folder.run(&format!("{BUILD} --out-dir whole")).exits(0);
    assert_eq!(results(folder, name), results(folder, "whole"));
}

#[test]
fn three_shards_of_a_folder_give_the_files_of_one_run() {
    let folder = Folder::with(&[]);
    (0..7).for_each(|n| folder.write(&format!("in/{}/s{n}.frag", n % 2), FRAGMENT.replace("3.5", &format!("{n}.5"))));
    folder.run("batch in --out-dir whole").exits(0);
    assert_eq!(run_shards(&folder, 3, "batch in --out-dir shared"), [3, 2, 2]);
    assert_eq!(folder.contents("shared"), folder.contents("whole"));

    // However the paths are spelled on each machine.
    folder.shell("cd in && lunargoo batch . --out-dir \"$PWD/../one\" --shard 1/2").exits(0);
    folder.run("batch in/ --out-dir two --shard 2/2").exits(0);
    let joined = folder.contents("one").into_iter().chain(folder.contents("two")).collect::<BTreeMap<_, _>>();
    assert_eq!(joined, folder.contents("whole"));

    assert_has(&folder.run("batch in --out-dir none --shard 9/9").exits(0).err, &["0 translated"]);
    for wrong in ["0/3", "4/3", "1/0", "1", "a/b"] {
        assert_has(&folder.run(&format!("batch in --out-dir none --shard {wrong}")).fails(2), &["K from 1 to N"]);
    }
}

#[test]
fn three_machines_give_the_files_of_one_run() {
    let folder = project();
    folder.write("in/prelude.h", "#define HOST 1");
    for number in 1..=3 {
        let build = "batch --manifest \"$PWD/m.toml\" -I \"$PWD\" --prelude \"$PWD/prelude.h\"";
        let line = format!("cp -r in at{number} && cd at{number} && lunargoo {build} --out-dir o --shard {number}/3");
        // What a CI service hands on has no hidden files.
        folder.shell(&format!("{line} && mkdir ../part{number} && mv o/* ../part{number} && rm -r \"$PWD\"")).exits(0);
    }
    assert_has(&folder.run("merge part3 part1 part2 --out-dir out").exits(0).err, &["13 variants from 3 shards"]);
    assert_as_one_run(&folder, "out");
    assert_eq!(folder.names("out"), folder.names("whole"));
    assert_eq!(folder.json("out/index.json")["identical"].as_array().unwrap().len(), 6);
    // It can be merged into again, and built in.
    folder.run("merge part1 part2 part3 --out-dir out").exits(0);
    folder.run(&format!("{BUILD} --out-dir out")).exits(0);
}

#[test]
fn shards_can_run_at_once_in_one_folder() {
    let folder = project();
    let start = |number| {
        folder.command(&format!("{BUILD} --out-dir out --shard {number}/3")).stderr(Stdio::null()).spawn().unwrap()
    };
    assert!([1, 2, 3].map(start).map(|mut run| run.wait().unwrap()).iter().all(|status| status.success()));
    folder.run("merge out --out-dir out").exits(0);
    assert_as_one_run(&folder, "out");
    // Whichever way the work is split, it is done. Some of 15 shards have nothing to do.
    for count in [3, 2, 15] {
        assert_eq!(run_shards(&folder, count, &format!("{BUILD} --out-dir out")), vec![0; count]);
    }
    assert_has(&folder.run(&format!("{BUILD} --out-dir out")).exits(0).err, &["0 translated, 13 up to date"]);
}

#[test]
fn a_shard_deletes_only_its_own_results_that_no_shard_wants() {
    let folder = project();
    run_shards(&folder, 3, &format!("{BUILD} --out-dir out"));
    let before = results(&folder, "out");
    folder.write("in/m.toml", MANIFEST.replace("[1, 2, 3]", "[1, 4, 5, 6]"));
    for number in [2, 1, 3] {
        folder.run(&format!("{BUILD} --out-dir out --shard {number}/3")).exits(0);
        let wanted = before.keys().filter(|name| !name.contains("LEVEL-2") && !name.contains("LEVEL-3"));
        wanted.for_each(|name| assert_eq!(folder.read(&format!("out/{name}")), before[name]));
    }
    folder.run("merge out --out-dir out").exits(0);
    assert_as_one_run(&folder, "out");

    // A run of the whole clears up after the shards.
    folder.write("in/m.toml", MANIFEST.replace("[1, 2, 3]", "[4]"));
    folder.run(&format!("{BUILD} --out-dir out")).exits(0);
    assert_as_one_run(&folder, "out");
}

#[test]
#[cfg(target_os = "linux")]
fn a_shard_that_is_killed_and_run_again_loses_nothing() {
    let entries: String = (0..9).map(|n| format!("[[shader]]\nfile = 's{n}.frag'\n")).collect();
    let folder = Folder::with(&[("in/m.toml", &format!("version = 1\n{entries}"))]);
    (0..9).for_each(|n| folder.write(&format!("in/s{n}.frag"), FRAGMENT.replace("3.5", &format!("{n}.5"))));
    run_shards(&folder, 3, &format!("{BUILD} --out-dir trial"));
    let last = format!("in/{}", folder.json("trial/index.2-of-3.json")["variants"][2]["id"].as_str().unwrap());
    let shard = |number: u32| format!("{BUILD} --out-dir out -j 1 --shard {number}/3");

    // A pipe in the place of its last shader holds it there.
    folder.shell(&format!("mv {last} kept && mkfifo {last}")).exits(0);
    let mut run = folder.command(&shard(2)).stdout(Stdio::piped()).spawn().unwrap();
    let _pipe = File::options().write(true).open(folder.path(&last)).unwrap();
    let journal = "out/.lunargoo-journal.2-of-3.jsonl";
    folder.wait_for_lines(journal, 2);
    run.kill().unwrap();
    run.wait_with_output().unwrap();
    folder.write(journal, folder.read(journal) + "[\"a line that was cut sh");
    fs::rename(folder.path("kept"), folder.path(&last)).unwrap();

    [1, 3].into_iter().for_each(|number| _ = folder.run(&shard(number)).exits(0));
    assert_has(&folder.run("merge out --out-dir merged").fails(2), &["shard 2/3 has not finished"]);
    assert_has(&folder.run(&shard(2)).exits(0).err, &["1 translated, 2 up to date"]);
    folder.run("merge out --out-dir merged").exits(0);
    assert_as_one_run(&folder, "merged");
}

#[test]
fn only_all_the_shards_of_one_build_are_merged() {
    let folder = project();
    run_shards(&folder, 2, &format!("{BUILD} --out-dir partK"));
    let refuses = |folders: &str, reason: &str| {
        assert_has(&folder.run(&format!("merge {folders} --out-dir out")).fails(2), &[reason]);
        assert!(!folder.path("out").exists());
    };
    let other = |arguments: &str| {
        _ = fs::remove_dir_all(folder.path("other"));
        folder.run(&format!("{BUILD} --out-dir other {arguments}")).exits(0);
    };
    refuses("part1", "shard 2/2 is missing");
    refuses("part1 absent", "cannot read absent");
    refuses("part1 part2 in", "it has no index");
    other("--shard 2/2 -O0");
    refuses("part1 other", "options");
    refuses("part1 part2 other", "the same variants");
    other("--shard 2/3");
    refuses("part1 other", "the same variants");
    folder.write("in/gain.h", "#define GAIN 3.5");
    other("--shard 2/2");
    refuses("part1 other", "gain.h was not the same");

    let (name, mut index) = ("part2/index.2-of-2.json", folder.json("part2/index.2-of-2.json"));
    let file = index["variants"][0]["outputs"][0]["file"].as_str().unwrap().to_owned();
    index["variants"][0]["outputs"][0]["file"] = format!("../part2/{file}").into();
    let whole = folder.read(name);
    folder.write(name, index.to_string());
    refuses("part1 part2", "is not what its shard wrote");
    folder.write(name, &whole[..100]);
    refuses("part1 part2", "no index of a shard");
    folder.write(name, whole);
    folder.write(&format!("part2/{file}"), "edited");
    refuses("part1 part2", "is not what its shard wrote");
}

#[test]
fn shards_must_agree_on_files_that_only_one_of_them_reads() {
    let entries = "version = 1\n[[shader]]\nfile = 'a.frag'\n[[shader]]\nfile = 'b.frag'\n";
    let folder = Folder::with(&[("in/m.toml", entries), ("one.h", "#define LEVEL 1"), ("two.h", "#define LEVEL 2")]);
    for name in ["a", "b"] {
        folder.write(&format!("in/{name}.frag"), WATER.replace("\"gain.h\"", &format!("<{name}.h>")));
        folder.write(&format!("low/{name}.h"), "#define GAIN 2.5");
        folder.write(&format!("high/{name}.h"), "#define GAIN 3.5");
    }
    let usual = "-I low --prelude one.h";
    run_shards(&folder, 2, &format!("{BUILD} {usual} --out-dir partK"));
    let second = |options: &str| _ = folder.run(&format!("{BUILD} {options} --out-dir part2 --shard 2/2")).exits(0);
    let merge = || folder.run("merge part1 part2 --out-dir out");
    for options in ["-I high --prelude one.h", "-I low --prelude two.h"] {
        second(options);
        assert_has(&merge().fails(2), &["sources, options"]);
    }
    // The first shard is from before the edit, whichever shard has that file.
    for file in ["in/a.frag", "in/b.frag", "low/a.h", "low/b.h"] {
        let before = folder.read(file);
        folder.write(file, format!("{before}\n// edited\n"));
        second(usual);
        assert_has(&merge().fails(2), &[&format!("{} was not the same", file.trim_start_matches("in/"))]);
        folder.write(file, before);
    }
    second(usual);
    merge().exits(0);
}

#[test]
fn a_merge_that_something_is_in_the_way_of_writes_nothing() {
    let folder = project();
    run_shards(&folder, 2, &format!("{BUILD} --out-dir parts"));
    folder.write("out/430", "a file where a folder goes");
    assert_has(&folder.run("merge parts --out-dir out").fails(2), &["430 is no folder"]);
    assert_eq!(folder.names("out"), ["430"]);

    folder.shell("rm out/430 && lunargoo merge parts --out-dir out").exits(0);
    folder.shell("rm -r out/300es out/sky/a.frag && mkdir out/sky/a.frag").exits(0);
    assert_has(&folder.run("merge parts --out-dir out").fails(2), &["it is a folder"]);
    assert!(!folder.path("out/300es").exists());
}

#[test]
fn shards_and_merging_replace_no_file_of_anyone_else() {
    let folder = project();
    run_shards(&folder, 2, &format!("{BUILD} --out-dir parts"));
    folder.write("in/other.toml", MANIFEST);
    folder.run("batch --manifest in/other.toml --out-dir theirs").exits(0);
    folder.write("site/index.json", "{}");
    for (out_dir, reason) in [("in", "no run of this manifest"), ("theirs", "other.toml"), ("site", "no index of")] {
        let before = folder.contents(out_dir);
        assert_has(&folder.run(&format!("merge parts --out-dir {out_dir}")).fails(2), &[reason]);
        folder.run(&format!("{BUILD} --out-dir {out_dir} --shard 1/2")).fails(2);
        assert_eq!(folder.contents(out_dir), before);
    }
    assert_has(&folder.run("batch --manifest in/other.toml --out-dir parts --shard 3/3").fails(2), &["m.toml"]);
}

#[test]
fn a_variant_that_failed_fails_the_merge_as_it_does_one_run() {
    let folder = project();
    folder.write("in/sky/a.frag", BAD);
    let run = |number| folder.command(&format!("{BUILD} --out-dir parts --shard {number}/2")).output().unwrap();
    assert_eq!([1, 2].map(run).iter().filter(|run| run.status.success()).count(), 1);
    assert_has(&folder.run("merge parts --out-dir out").fails(1), &["failed: sky/a", "1 failed"]);
    folder.run(&format!("{BUILD} --out-dir whole")).fails(1);
    assert_eq!(results(&folder, "out"), results(&folder, "whole"));
}
