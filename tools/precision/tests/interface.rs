//! The precisions that another stage or the device can see.

use std::collections::BTreeMap;

use lunargoo_driver::FloatMode;
use lunargoo_frontend_glslang::ast::Base;
use lunargoo_lang::{Precision, Stage};
use lunargoo_precision::Tree;

use crate::support::{LEVELS, compile, for_each_shader_file};

/// Of every input, output, uniform and buffer, and of their members.
fn interface(tree: &Tree) -> BTreeMap<String, Option<Precision>> {
    let program = &tree.program;
    let is_shared = |storage: &str| matches!(storage, "in" | "out" | "uniform" | "buffer");
    let symbols = program.symbols.iter().filter(|s| is_shared(&s.qualifiers.storage) && !s.name.starts_with("gl_"));
    let mut pending: Vec<(String, usize)> = symbols.map(|symbol| (symbol.name.clone(), symbol.ty)).collect();
    let mut found = BTreeMap::new();
    while let Some((name, ty)) = pending.pop() {
        let Base::Struct(index) = program.types[ty].base else {
            found.insert(name, program.types[ty].precision());
            continue;
        };
        // glslang makes up the names of blocks that have none.
        let fields = &program.structs[index];
        let owner = if fields.is_block { &fields.name } else { &name };
        let members = fields.members.iter().filter(|member| !member.name.starts_with("gl_"));
        pending.extend(members.map(|member| (format!("{owner}.{}", member.name), member.ty)));
    }
    found
}

#[test]
fn interface_precision_never_changes() {
    let mut seen = Vec::new();
    for_each_shader_file(LEVELS[1], |path, source, compiled| {
        assert_eq!(interface(&compiled.reparsed().unwrap()), interface(source), "{}", path.display());
        seen.extend(interface(source).into_values().flatten());
    });
    assert!(Precision::ALL.iter().all(|precision| seen.contains(precision)));
}

#[test]
fn an_es_100_fragment_shader_without_highp_gets_none() {
    let source = Tree::parse(include_str!("shaders/no-highp.frag"), Stage::Fragment).unwrap();
    for (level, float) in LEVELS.into_iter().flat_map(|level| [(level, FloatMode::Strict), (level, FloatMode::Fast)]) {
        let text = compile(&source, level, float).text();
        assert!(!text.contains("highp"), "{text}");
    }
}
