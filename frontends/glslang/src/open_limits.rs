//! The `gl_Max*` constants that stay names. glslang is told that each is a specialisation constant, so it folds
//! none, and refuses one wherever it needs the number.

use rustc_hash::FxHashSet;

use crate::Rules;
use crate::ast::{Kind, Node, Program, Reply};
use crate::tokens::Unit;

/// The indices of the tokens that may name a limit.
pub fn mentions(unit: &Unit) -> impl Iterator<Item = usize> {
    let may_have_one = unit.words.spellings().any(|word| word.starts_with("gl_M"));
    (0..if may_have_one { unit.code.len() } else { 0 }).filter(|&index| match unit.text(index) {
        // As the size of an input it is left to the driver anyway.
        "gl_MaxPatchVertices" => unit.text_before(index) != "[" || unit.text(index + 1) != "]",
        name => name.starts_with("gl_M"),
    })
}

/// Leaves as many of them open as it can, and gives their names. `parse` takes those to leave open.
pub fn parse_with_most(units: &[Unit], rules: &Rules<'_>, parse: impl Fn(&[&str]) -> Reply) -> (Reply, Vec<String>) {
    let attempt = |open: &[&str]| Some(parse(open)).filter(|it| it.program.as_ref().is_some_and(|it| fit(it, rules)));
    let all = candidates(units, rules);
    if let Some(reply) = (!all.is_empty()).then(|| attempt(&all)).flatten() {
        return (reply, all.into_iter().map(str::to_owned).collect());
    }
    let (mut reply, mut open) = (parse(&[]), Vec::new());
    if reply.program.is_some() && all.len() > 1 {
        for name in all {
            open.push(name);
            match attempt(&open) {
                Some(better) => reply = better,
                None => _ = open.pop(),
            }
        }
    }
    (reply, open.into_iter().map(str::to_owned).collect())
}

fn candidates<'u>(units: &'u [Unit], rules: &Rules<'_>) -> Vec<&'u str> {
    if !rules.host.keeps_limits || rules.is_vulkan {
        return Vec::new();
    }
    let mut names: Vec<&str> = units.iter().flat_map(|unit| mentions(unit).map(|index| unit.text(index))).collect();
    names.sort_unstable();
    names.dedup();
    names.retain(|name| rules.limits.assumed(name).is_some());
    let is_for_es_100 = |unit: &&Unit| rules.host.target.map_or(unit.version.number, |target| target.number) == 100;
    for unit in units.iter().filter(is_for_es_100) {
        let needed = if names.is_empty() { break } else { needed_by_webgl_1(unit) };
        names.retain(|name| !needed.contains(name));
    }
    names
}

/// The words that may reach a loop's bound or an index, which WebGL 1 takes only as constant expressions.
fn needed_by_webgl_1(unit: &Unit) -> FxHashSet<&str> {
    let (mut needed, mut brackets, mut is_constant) = (FxHashSet::default(), Vec::new(), false);
    for index in 0..unit.code.len() {
        let is_inside = brackets.last() == Some(&true);
        match unit.text(index) {
            "[" => brackets.push(true),
            "(" => brackets.push(is_inside || matches!(unit.text_before(index), "for" | "while")),
            ")" | "]" => _ = brackets.pop(),
            "const" => is_constant = true,
            ";" | "{" => is_constant = false,
            word => needed.extend((is_inside || is_constant).then_some(word)),
        }
    }
    needed
}

/// Whether the output can name them wherever the program does.
fn fit(program: &Program, rules: &Rules<'_>) -> bool {
    let is_sized_by_one = |ty: usize| program.types[ty].lengths.iter().any(Option::is_some);
    // Offsets, and the arrays of another language, are worked out from numbers.
    let mut members = program.structs.iter().flat_map(|fields| &fields.members);
    let mut needs_number = members.any(|member| is_sized_by_one(member.ty))
        || (rules.host.target.is_some() && (0..program.types.len()).any(is_sized_by_one));
    for symbol in program.symbols.iter().filter(|symbol| symbol.qualifiers.storage == "specialised") {
        needs_number |= rules.host.kept_names.contains(&symbol.name);
    }
    let is_webgl = program.profile == "es" && program.version <= 300;
    let mut visit = |node: &Node| {
        needs_number |= match &node.kind {
            Kind::Case(Some(label)) => !matches!(label.kind, Kind::Constant(_)),
            // WebGL clears a local each time, and we can clear only an array whose length we know.
            Kind::Declare(symbol) => is_webgl && is_sized_by_one(program.symbols[*symbol].ty),
            _ => false,
        };
    };
    program.root.iter().for_each(|node| node.walk(&mut visit));
    !needs_number
}
