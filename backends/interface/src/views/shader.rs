//! A shader, its functions and its variables.

use std::cell::OnceCell;
use std::fmt;

use lunargoo_lang::{self as inner, Direction, Qualifiers, Target};
use lunargoo_tree::{self as tree, Expr, Global, Tree};

use super::{Expression, Precision, Statement, Type};
use crate::Stage;

/// What all views refer to.
pub(crate) struct Form<'a> {
    pub tree: &'a Tree,
    pub target: &'a Target,
    /// For each global.
    initialisers: OnceCell<Vec<Option<Expr>>>,
}

impl<'a> Form<'a> {
    pub fn new(tree: &'a Tree, target: &'a Target) -> Self {
        Self { tree, target, initialisers: OnceCell::new() }
    }

    /// A target may reserve a name that the source used.
    pub(super) fn renamed<'n>(&'n self, name: &'n str) -> &'n str {
        self.tree.renames.get(name).map_or(name, String::as_str)
    }
}

impl fmt::Debug for Form<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tree.header.stage.fmt(f)
    }
}

/// One stage, optimised.
#[derive(Clone, Copy, Debug)]
pub struct Shader<'a>(pub(crate) &'a Form<'a>);

impl<'a> Shader<'a> {
    /// Its stage.
    pub fn stage(self) -> Stage {
        Stage::from_inner(self.0.tree.header.stage)
    }

    /// What the views show, for the back ends that are released with it.
    #[doc(hidden)]
    pub fn tree(self) -> (&'a Tree, &'a Target) {
        (self.0.tree, self.0.target)
    }

    /// The entries of declarations such as `layout(triangles) in;`, each with its [`Storage`].
    pub fn layouts(self) -> impl Iterator<Item = (Storage, Layout<'a>)> {
        self.0
            .tree
            .header
            .layouts
            .iter()
            .flat_map(|declared| declared.layout.iter().map(|entry| (Storage::of(declared.storage), Layout::of(entry))))
    }

    /// The whole interface, and the other global variables that the code uses.
    pub fn globals(self) -> impl Iterator<Item = Variable<'a>> {
        let (form, used) = (self.0, self.0.tree.used_globals());
        let is_kept = move |&index: &usize| used[index] || form.tree.globals[index].variable.storage.is_interface();
        (0..form.tree.globals.len()).filter(is_kept).map(move |index| Variable::new(form, None, index))
    }

    /// Each comes after those that it calls, so `main` is last. There is no recursion.
    pub fn functions(self) -> impl Iterator<Item = Function<'a>> {
        (0..self.0.tree.functions.len()).map(move |index| Function { form: self.0, index })
    }
}

/// A function of the shader's own.
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub(super) form: &'a Form<'a>,
    pub(super) index: usize,
}

impl<'a> Function<'a> {
    fn inner(self) -> &'a tree::Function {
        &self.form.tree.functions[self.index]
    }

    /// Its place among [`Shader::functions`].
    pub fn index(self) -> usize {
        self.index
    }

    /// From the source. Overloads share one.
    pub fn name(self) -> &'a str {
        &self.inner().signature.name
    }

    /// In order.
    pub fn parameters(self) -> impl Iterator<Item = Variable<'a>> {
        (0..self.inner().signature.parameters.len()).map(move |index| Variable::new(self.form, Some(self.index), index))
    }

    /// The type that it returns.
    pub fn result(self) -> Type<'a> {
        Type::of(self.form, &self.inner().signature.result)
    }

    /// The precision of what it returns.
    pub fn precision(self) -> Option<Precision> {
        self.inner().signature.precision.map(Precision::of)
    }

    /// Its statements.
    pub fn body(self) -> Vec<Statement<'a>> {
        Statement::list(self, &self.inner().body)
    }
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Storage {
    /// An input of the stage.
    Input,
    /// An output of the stage.
    Output,
    /// A fragment output that starts with what the framebuffer holds.
    FetchedOutput,
    /// A uniform, a uniform block, push constants, a sampler or an image.
    Uniform,
    /// A buffer block.
    Buffer,
    /// Shared by a work group.
    Shared,
    /// A specialisation constant.
    Specialised,
    /// A table that is only read.
    Constant,
    /// A global that belongs to one invocation.
    Private,
    /// Declared by a [`Statement::Declare`].
    Local,
    /// A parameter that is copied in.
    InParameter,
    /// A parameter that is copied out.
    OutParameter,
    /// A parameter that is copied in and out.
    InOutParameter,
    /// `taskPayloadSharedEXT`.
    TaskPayload,
    /// `rayPayloadEXT`.
    RayPayload,
    /// `rayPayloadInEXT`.
    IncomingRayPayload,
    /// `callableDataEXT`.
    CallableData,
    /// `callableDataInEXT`.
    IncomingCallableData,
    /// `hitAttributeEXT`.
    HitAttribute,
}

impl Storage {
    fn of(storage: inner::Storage) -> Self {
        match storage {
            inner::Storage::In => Self::Input,
            inner::Storage::Out => Self::Output,
            inner::Storage::InOut => Self::FetchedOutput,
            inner::Storage::Uniform => Self::Uniform,
            inner::Storage::Buffer => Self::Buffer,
            inner::Storage::Shared => Self::Shared,
            inner::Storage::TaskPayload => Self::TaskPayload,
            inner::Storage::RayPayload => Self::RayPayload,
            inner::Storage::IncomingRayPayload => Self::IncomingRayPayload,
            inner::Storage::CallableData => Self::CallableData,
            inner::Storage::IncomingCallableData => Self::IncomingCallableData,
            inner::Storage::HitAttribute => Self::HitAttribute,
            inner::Storage::Specialised => Self::Specialised,
            inner::Storage::Const => Self::Constant,
            inner::Storage::Private => Self::Private,
            inner::Storage::Local => Self::Local,
        }
    }
}

/// One entry of `layout(...)`, as GLSL spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout<'a> {
    /// Such as `location` or `std140`.
    pub name: &'a str,
    /// What follows `=`.
    pub value: Option<i64>,
}

impl<'a> Layout<'a> {
    pub(super) fn of(entry: &'a inner::Layout) -> Self {
        Self { name: entry.name.word(), value: entry.value }
    }
}

/// Tells a variable from all others of its shader, as a name does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId {
    function: Option<usize>,
    index: usize,
}

/// A global, a parameter or a local.
#[derive(Clone, Copy, Debug)]
pub struct Variable<'a> {
    form: &'a Form<'a>,
    id: VariableId,
}

impl<'a> Variable<'a> {
    pub(super) fn new(form: &'a Form<'a>, function: Option<usize>, index: usize) -> Self {
        Self { form, id: VariableId { function, index } }
    }

    fn global(self) -> &'a inner::Variable {
        &self.form.tree.globals[self.id.index].variable
    }

    /// `None` for a global.
    fn local(self) -> Option<&'a tree::Local> {
        Some(&self.form.tree.functions[self.id.function?].locals[self.id.index])
    }

    fn parameter(self) -> Option<&'a inner::Parameter> {
        self.form.tree.functions[self.id.function?].signature.parameters.get(self.id.index)
    }

    fn qualifiers(self) -> Option<&'a Qualifiers> {
        if self.local().is_some() { Some(&self.parameter()?.qualifiers) } else { Some(&self.global().qualifiers) }
    }

    /// What tells it from others.
    pub fn id(self) -> VariableId {
        self.id
    }

    /// `None` for a temporary, and for a block with no instance name. Built-in variables start with `gl_`.
    pub fn name(self) -> Option<&'a str> {
        let name =
            self.local().map_or_else(|| Some(self.form.renamed(&self.global().name)), |local| local.name.as_deref());
        name.filter(|name| !name.is_empty())
    }

    /// Where it lives.
    pub fn storage(self) -> Storage {
        match (self.local(), self.parameter().map(|parameter| parameter.direction)) {
            (None, _) => Storage::of(self.global().storage),
            (_, None) => Storage::Local,
            (_, Some(Direction::In)) => Storage::InParameter,
            (_, Some(Direction::Out)) => Storage::OutParameter,
            (_, Some(Direction::InOut)) => Storage::InOutParameter,
        }
    }

    /// Its type.
    pub fn ty(self) -> Type<'a> {
        Type::of(self.form, self.local().map_or_else(|| &self.global().ty, |local| &local.ty))
    }

    /// `None` where the type or the language has none.
    pub fn precision(self) -> Option<Precision> {
        self.local().map_or_else(|| self.global().qualifiers.precision, |local| local.precision).map(Precision::of)
    }

    /// The qualifiers that are one word, such as `flat`, `readonly` and `precise`.
    pub fn keywords(self) -> impl Iterator<Item = &'a str> {
        let is_precise = self.parameter().is_none() && self.local().is_some_and(|local| local.is_precise);
        let stated = self.qualifiers().into_iter().flat_map(|qualifiers| &qualifiers.keywords);
        stated.map(|&keyword| keyword.into()).chain(is_precise.then_some("precise"))
    }

    /// The entries of its `layout(...)`.
    pub fn layouts(self) -> impl Iterator<Item = Layout<'a>> {
        self.qualifiers().into_iter().flat_map(|qualifiers| &qualifiers.layout).map(Layout::of)
    }

    /// What a global starts with. It is a constant, or else is made of specialisation constants.
    pub fn initialiser(self) -> Option<Expression<'a>> {
        let tree = self.form.tree;
        let of = |global: &Global| match &global.variable.formula {
            Some(formula) => Some(tree.formula(formula)),
            None => global.initializer.clone().map(Expr::constant),
        };
        let all = self.form.initialisers.get_or_init(|| tree.globals.iter().map(of).collect());
        let expr = all.get(self.id.index).filter(|_| self.local().is_none())?.as_ref()?;
        Some(Expression { form: self.form, function: None, expr })
    }
}
