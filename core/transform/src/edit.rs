//! Small changes to declarations and expressions, which the rewrites of the interface share.

use std::rc::Rc;

use lunargoo_lang::{
    BuiltIn, Constant, Effects, Handle, Image, Layout, LayoutName, Literal, Member, Op, Qualifiers, Scalar, Stage,
    Storage, Struct, Type, Variable,
};
use lunargoo_tree::{Expr, Kind, Stmt, Tree, ends_in_jump};
use rustc_hash::FxHashMap;

pub fn with_layout(name: LayoutName) -> Qualifiers {
    Qualifiers { layout: vec![Layout::word(name)], ..Qualifiers::default() }
}

/// Takes a variable that no code will name out of the interface.
pub fn retire(tree: &mut Tree, global: usize) {
    tree.globals[global].variable = Variable::new("unused", Type::BOOL, Storage::Private, Qualifiers::default());
    tree.globals[global].initializer = None;
}

/// `element`, in arrays like those of `outer`.
pub fn in_arrays_of(outer: &Type, element: &Type) -> Type {
    if let Type::Array(inner, length) = outer {
        Type::Array(Rc::new(in_arrays_of(inner, element)), *length)
    } else {
        element.clone()
    }
}

/// Over all dimensions. What is no array has one.
pub fn element_count(ty: &Type) -> u32 {
    if let Type::Array(element, length) = ty { length.saturating_mul(element_count(element)) } else { 1 }
}

/// Gives every variable, parameter and expression the image type that `change` has for its own.
pub fn retype_images(tree: &mut Tree, change: impl Fn(Image) -> Option<Image>) {
    retype_all(tree, |ty| {
        if let Some(new) = ty.image().and_then(&change) {
            *ty = in_arrays_of(ty, &Type::Opaque(Handle::Image(new)));
        }
    });
}

/// Calls `retype` on the type of every variable, member, parameter and expression.
pub fn retype_all(tree: &mut Tree, retype: impl Fn(&mut Type)) {
    let changes = |member: &Member| {
        let mut ty = member.ty.clone();
        retype(&mut ty);
        ty != member.ty
    };
    for fields in tree.structs.clone().iter().filter(|fields| fields.members.iter().any(changes)) {
        edit_members(tree, &fields.key, |member| retype(&mut member.ty));
    }
    // An expression's type has its own copy of the members.
    let structs = tree.structs.clone();
    let retype = |ty: &mut Type| match ty.innermost() {
        Type::Struct(old) if !old.is_block && old.members.iter().any(changes) => {
            let new = structs.iter().find(|new| new.key == old.key).expect("it is declared");
            *ty = in_arrays_of(ty, &Type::Struct(Rc::clone(new)));
        }
        _ => retype(ty),
    };
    tree.globals.iter_mut().for_each(|global| retype(&mut global.variable.ty));
    for function in &mut tree.functions {
        function.signature.parameters.iter_mut().for_each(|parameter| retype(&mut parameter.ty));
        function.locals.iter_mut().for_each(|local| retype(&mut local.ty));
    }
    tree.rewrite_expressions(&mut |expr| retype(&mut expr.ty));
}

/// Each mention of the variable gets the type too.
pub fn retype(tree: &mut Tree, global: usize, ty: Type) {
    retype_each(tree, [(global, ty)]);
}

/// As [`retype`], in one walk.
pub fn retype_each(tree: &mut Tree, types: impl IntoIterator<Item = (usize, Type)>) {
    let mut mentions = FxHashMap::default();
    for (global, ty) in types {
        tree.globals[global].variable.ty = ty;
        mentions.insert(global, tree.global(global));
    }
    tree.rewrite_expressions(&mut |expr| {
        if let Kind::Global(global) = expr.kind
            && let Some(new) = mentions.get(&global)
        {
            expr.clone_from(new);
        }
    });
}

/// Puts `new` wherever the code names the variable.
pub fn replace_global(tree: &mut Tree, global: usize, new: &Expr) {
    tree.rewrite_expressions(&mut |expr| {
        if expr.kind == Kind::Global(global) {
            expr.clone_from(new);
        }
    });
}

/// It is added if the shader has not used it.
pub fn built_in_input(tree: &mut Tree, built_in: BuiltIn, ty: Type) -> Expr {
    let qualifiers = Qualifiers::of_precision(highp(tree));
    match tree.globals.iter().position(|global| global.variable.is(built_in)) {
        Some(known) => tree.global(known),
        None => tree.add_global(Variable::new(built_in.name(), ty, Storage::In, qualifiers)),
    }
}

/// `highp`, where the output has precisions.
pub fn highp(tree: &Tree) -> Option<lunargoo_lang::Precision> {
    tree.header.ceiling.and(Some(lunargoo_lang::Precision::High))
}

/// It has the type of its first operand.
pub fn arithmetic(op: Op, left: Expr, right: Expr) -> Expr {
    let (ty, precision) = (left.ty.clone(), left.precision.max(right.precision));
    Expr::new(Kind::op(op), ty, precision, vec![left, right])
}

pub fn negated(value: Expr) -> Expr {
    Expr::new(Kind::op(Op::Negate), value.ty.clone(), value.precision, vec![value])
}

pub fn float(value: f64) -> Expr {
    Expr::constant(Constant::splat(Type::FLOAT, Literal::Float(value)))
}

pub fn construct(ty: Type, operands: Vec<Expr>) -> Expr {
    let precision = operands.iter().filter_map(|operand| operand.precision).max();
    Expr::new(Kind::Construct, ty, precision, operands)
}

pub fn swizzle(value: Expr, lanes: &[u32]) -> Expr {
    if let Kind::Swizzle(inner) = &value.kind {
        return swizzle(value.operands[0].clone(), &Vec::from_iter(lanes.iter().map(|&lane| inner[lane as usize])));
    }
    Expr::new(Kind::Swizzle(lanes.to_vec()), value.ty.with_lanes(lanes.len() as u32), value.precision, vec![value])
}

pub fn converted(value: Expr, scalar: Scalar) -> Expr {
    if value.ty.scalar() == Some(scalar) { value } else { construct(value.ty.with_scalar(scalar), vec![value]) }
}

/// The members and the indices that lead from a variable to a part of it.
pub struct Path {
    pub global: usize,
    pub members: Vec<u32>,
    /// Each with the length of its array, outermost first.
    pub indices: Vec<(Expr, u32)>,
}

impl Path {
    pub fn of(expr: &Expr) -> Option<Self> {
        if let Kind::Global(global) = expr.kind {
            return Some(Self { global, members: Vec::new(), indices: Vec::new() });
        }
        let mut path = Self::of(expr.operands.first().filter(|_| matches!(expr.kind, Kind::Member(_) | Kind::Index))?)?;
        match expr.kind {
            Kind::Member(member) => path.members.push(member),
            _ => path.indices.push((expr.operands[1].clone(), expr.operands[0].ty.part_count())),
        }
        Some(path)
    }

    /// The place of the part, if all its arrays were one.
    pub fn flat_index(&self) -> Option<Expr> {
        let (first, rest) = self.indices.split_first()?;
        Some(rest.iter().fold(first.0.clone(), |row, (index, length)| sum(product(row, *length), index.clone())))
    }
}

pub fn sum(left: Expr, right: Expr) -> Expr {
    match (left.as_index(), right.as_index()) {
        (Some(left), Some(right)) => Expr::index(left.wrapping_add(right)),
        (Some(0), _) => right,
        (_, Some(0)) => left,
        _ => arithmetic(Op::Add, converted(left, Scalar::Int), converted(right, Scalar::Int)),
    }
}

pub fn product(index: Expr, length: u32) -> Expr {
    match index.as_index() {
        Some(index) => Expr::index(index.wrapping_mul(length)),
        None => arithmetic(Op::Multiply, converted(index, Scalar::Int), Expr::index(length)),
    }
}

/// Runs `statements` wherever the stage hands its outputs on: at each vertex that it emits, or else where `main` ends.
pub fn before_outputs_leave(tree: &mut Tree, statements: &[Stmt]) {
    fn insert(list: &mut Vec<Stmt>, statements: &[Stmt], leaves: fn(&Stmt) -> bool) {
        for mut statement in std::mem::take(list) {
            statement.lists_mut().into_iter().for_each(|inner| insert(inner, statements, leaves));
            list.extend(statements.iter().filter(|_| leaves(&statement)).cloned());
            list.push(statement);
        }
    }
    if tree.header.stage == Stage::Geometry {
        let emits = |statement: &Stmt| matches!(statement, Stmt::Evaluate(call) if matches!(call.op(), Some(Op::EmitVertex | Op::EmitStreamVertex)));
        return tree.functions.iter_mut().for_each(|function| insert(&mut function.body, statements, emits));
    }
    let main = &mut tree.functions.last_mut().expect("there is a `main`").body;
    insert(main, statements, |statement| *statement == Stmt::Return(None));
    if !ends_in_jump(main) {
        main.extend_from_slice(statements);
    }
}

/// Makes an output end up as `change` of what the shader leaves in it. `change` mentions its argument once.
pub fn finish_output(tree: &mut Tree, global: usize, change: impl Fn(Expr) -> Expr) {
    let (own, mut mentions) = (tree.global(global), 0);
    tree.walk_expressions(&mut |expr| mentions += usize::from(expr.kind == own.kind));
    let main = &mut tree.functions.last_mut().expect("there is a `main`").body;
    match main.iter_mut().find(|statement| matches!(statement, Stmt::Assign(target, _) if *target == own)) {
        Some(Stmt::Assign(_, value)) if mentions == 1 && !has_effect(value) => *value = change(value.clone()),
        _ => before_outputs_leave(tree, &[Stmt::Assign(own.clone(), change(own))]),
    }
}

fn has_effect(root: &Expr) -> bool {
    matches!(root.kind, Kind::Call(_))
        || root
            .op()
            .is_some_and(|op| matches!(op.info().effects, Effects::Write | Effects::Barrier | Effects::Anything))
}

/// Changes the members of the struct or block `key`, wherever it is declared.
pub fn edit_members(tree: &mut Tree, key: &str, edit: impl Fn(&mut Member)) {
    let edited = |fields: &Struct| {
        let mut members = fields.members.clone();
        members.iter_mut().for_each(&edit);
        Rc::new(Struct { key: fields.key.clone(), is_block: fields.is_block, members })
    };
    tree.structs.iter_mut().filter(|fields| fields.key == key).for_each(|fields| *fields = edited(fields));
    for variable in tree.globals.iter_mut().map(|global| &mut global.variable) {
        if let Some(block) = variable.block().filter(|block| block.key == key) {
            variable.ty = in_arrays_of(&variable.ty, &Type::Struct(edited(block)));
        }
    }
}
