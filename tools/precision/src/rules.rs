//! The precision of every expression, by section 4.7.3 of the ES 3.20 specification.
//!
//! An operation takes the highest precision of its operands. If none has one, it takes that of
//! whatever consumes its result, and failing that the default. Only declarations are read from
//! glslang, which does not say at what precision a comparison or `m += h` runs.

use lunargoo_frontend_glslang::ast::{Jump, Kind, Node};
use lunargoo_lang::Precision;
use rustc_hash::FxHashMap;

use crate::tree::{Class, Tree};

pub(crate) struct Rules<'t> {
    tree: &'t Tree,
    runs_at: FxHashMap<*const Node, Precision>,
    /// Of the function being read.
    result: Option<Precision>,
}

/// The built-in functions whose declarations give the precision of their results.
fn declared_result(name: &str) -> Option<Precision> {
    const HIGH: [&str; 6] = ["frexp", "ldexp", "uaddCarry", "usubBorrow", "bitfieldReverse", "textureSize"];
    const HIGH_FAMILIES: [&str; 8] =
        ["pack", "unpack", "floatBitsTo", "intBitsTo", "uintBitsTo", "atomic", "imageAtomic", "imageSize"];
    match name {
        "bitCount" | "findLSB" | "findMSB" => Some(Precision::Low),
        "unpackHalf2x16" | "unpackUnorm4x8" | "unpackSnorm4x8" => Some(Precision::Medium),
        _ => (HIGH.contains(&name) || HIGH_FAMILIES.iter().any(|family| name.starts_with(family)))
            .then_some(Precision::High),
    }
}

pub(crate) fn is_lookup(name: &str) -> bool {
    ["texture", "texel", "shadow", "image", "interpolateAt"].iter().any(|family| name.starts_with(family))
}

/// How many of its leading children give an operation its precision.
pub(crate) fn source_count(node: &Node) -> usize {
    match &node.kind {
        Kind::Operator(symbol, _) | Kind::Assign { operator: Some(symbol), .. } if symbol == "<<" || symbol == ">>" => {
            1
        }
        Kind::BuiltIn { name, .. } if is_lookup(name) || name == "bitfieldExtract" => 1,
        Kind::BuiltIn { name, .. } if name == "bitfieldInsert" => 2,
        Kind::Index(..) | Kind::Assign { operator: None, .. } => 1,
        _ => usize::MAX,
    }
}

impl<'t> Rules<'t> {
    pub fn apply(tree: &'t Tree) -> Self {
        let mut rules = Self { tree, runs_at: FxHashMap::default(), result: None };
        for node in &tree.program.root {
            rules.result = tree.declared(node.ty);
            rules.upwards(node);
            rules.downwards(node, None);
        }
        rules
    }

    /// At what precision it runs or is held. `None` if no number is involved.
    pub fn of(&self, node: &Node) -> Option<Precision> {
        self.runs_at.get(&std::ptr::from_ref(node)).copied()
    }

    /// Returns what it passes on to the operation that uses it.
    fn upwards(&mut self, node: &Node) -> Option<Precision> {
        let tree = self.tree;
        let given: Vec<_> = node.children().into_iter().map(|child| self.upwards(child)).collect();
        let highest = given.iter().take(source_count(node)).copied().max().flatten();
        let own = match &node.kind {
            Kind::Symbol(symbol) => tree.declared(tree.program.symbols[*symbol].ty),
            Kind::Member(whole, index) => tree.declared(tree.members(whole.ty)[*index as usize].ty),
            // glslang puts values in the place of `const` variables. It gives literals a precision
            // too, and beside `vec2(x)` it is the consumer's rather than that of `x`.
            Kind::Constant(_) | Kind::Table(_) => tree.declared(node.ty).filter(|_| tree.names_constants),
            Kind::Index(table, _) if matches!(table.kind, Kind::Constant(_) | Kind::Table(_)) => {
                tree.declared(table.ty)
            }
            Kind::Call(name, _) => tree.declared(tree.function(name).0.ty),
            Kind::Length(_) => Some(Precision::High),
            Kind::BuiltIn { name, .. } => declared_result(name).or(highest),
            Kind::Comma(_) => given.last().copied().flatten(),
            Kind::Construct(_) if !tree.members(node.ty).is_empty() => None,
            Kind::Operator(..) | Kind::Assign { .. } | Kind::Step { .. } => highest,
            Kind::Index(..) | Kind::Swizzle(..) | Kind::Construct(_) => highest,
            Kind::Selection { .. } if tree.size(node.ty) > 0 => highest,
            _ => None,
        };
        self.runs_at.extend(own.map(|own| (std::ptr::from_ref(node), own)));
        let passed = if matches!(node.kind, Kind::Assign { .. }) { given[0] } else { own };
        passed.filter(|_| tree.class(node.ty) != Class::Bool)
    }

    fn downwards(&mut self, node: &Node, consumer: Option<Precision>) {
        let (tree, class) = (self.tree, self.tree.class(node.ty));
        let children = node.children();
        if self.of(node).is_none() {
            let compared = children.iter().map(|child| tree.class(child.ty)).find(|class| class.is_number());
            let inherited = match class {
                Class::Bool => compared.map(|class| tree.default_precision(class)),
                Class::Other => None,
                _ => consumer.or(Some(tree.default_precision(class))),
            };
            self.runs_at.extend(inherited.map(|inherited| (std::ptr::from_ref(node), inherited)));
        }
        let is_struct = tree.program.types[node.ty].dimensions.is_empty() && !tree.members(node.ty).is_empty();
        for (index, child) in children.into_iter().enumerate() {
            let consumer = match &node.kind {
                Kind::Call(name, _) => tree.declared(tree.program.symbols[tree.function(name).1.parameters[index]].ty),
                Kind::Construct(_) if is_struct => tree.declared(tree.members(node.ty)[index].ty),
                Kind::Jump(Jump::Return, _) => self.result,
                Kind::Index(..) if index == 1 => None,
                _ => self.of(node),
            };
            self.downwards(child, consumer);
        }
    }
}
