//! Reads the text of a tree. Anything wrong with it is a panic.

use std::collections::VecDeque;
use std::rc::Rc;

use lunargoo_lang::{
    Constant, Extension, Header, Keyword, Layout, LayoutName, Literal, Member, Op, Parameter, Precision, Qualifiers,
    Scalar, Signature, StageLayout, Struct, Type, Variable,
};
use lunargoo_tree::{Case, Expr, Function, Global, Kind, Local, Loop, Stmt, Tree};
use regex_lite::Regex;

/// One tree for each `stage` line.
pub fn trees(text: &str) -> Vec<Tree> {
    let token = Regex::new(r"-?\d+(\.\d+)?(e-?\d+)?|[@%$&]*[\w#$]+|\S").unwrap();
    let lines = text.lines().map(|line| line.split(';').next().unwrap()).filter(|line| !line.trim().is_empty());
    let tokens = lines.flat_map(|line| token.find_iter(line).map(|found| found.as_str()).chain(["\n"]));
    let mut parser = Parser { tokens: tokens.collect(), ..Parser::default() };
    std::iter::from_fn(|| parser.eat("stage").then(|| parser.tree())).collect()
}

#[derive(Default)]
struct Parser<'t> {
    tokens: VecDeque<&'t str>,
    structs: Vec<Rc<Struct>>,
    /// Each by the name that it has in the text.
    variables: Vec<(&'t str, Expr)>,
    functions: Vec<&'t str>,
    locals: Vec<Local>,
}

/// Less its sigil and its index.
fn bare(name: &str) -> &str {
    name.trim_start_matches(['@', '%']).split('#').next().unwrap()
}

fn scalars_of(ty: &Type) -> Vec<Scalar> {
    match ty {
        Type::Vector(scalar, 1) => vec![*scalar],
        _ => (0..ty.part_count()).flat_map(|index| scalars_of(&ty.part(index))).collect(),
    }
}

impl<'t> Parser<'t> {
    fn peek(&self) -> &'t str {
        self.tokens.front().copied().unwrap_or_default()
    }

    fn next(&mut self) -> &'t str {
        self.tokens.pop_front().expect("the text goes on")
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.tokens.pop_front().is_some()
    }

    fn expect(&mut self, token: &str) {
        assert!(self.eat(token), "expected {token:?} before {:?}", Vec::from_iter(self.tokens.iter().take(9)));
    }

    fn word<T: std::str::FromStr>(&mut self) -> T {
        let word = self.next();
        word.parse().unwrap_or_else(|_| panic!("{word:?} is no {}", std::any::type_name::<T>()))
    }

    /// Items with commas between them, up to `end`.
    fn until<T>(&mut self, end: &str, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut items = Vec::new();
        while !self.eat(end) {
            items.push(item(self));
            self.eat(",");
        }
        items
    }

    fn tree(&mut self) -> Tree {
        (self.structs, self.variables, self.functions) = Default::default();
        let (stage, words) = (self.word(), self.until("\n", Self::next));
        let version: lunargoo_lang::Version = words.join(" ").trim_end_matches(" vulkan").parse().unwrap();
        let is_vulkan = words.contains(&"vulkan");
        let header = Header {
            stage,
            version,
            is_vulkan,
            states_version: true,
            extensions: Vec::new(),
            layouts: Vec::new(),
            invariant_all: false,
            pragmas: Vec::new(),
            modes: Vec::new(),
            intrinsics: Default::default(),
            subroutines: Vec::new(),
            forms: Default::default(),
            ceiling: version.is_es().then_some(Precision::High),
        };
        let mut tree = Tree::new(header);
        while !matches!(self.peek(), "stage" | "") {
            self.declaration(&mut tree);
            self.expect("\n");
        }
        tree.structs.clone_from(&self.structs);
        tree
    }

    fn declaration(&mut self, tree: &mut Tree) {
        match self.next() {
            "extension" => tree.header.extensions.push(Extension { name: self.word(), behaviour: self.word() }),
            "layout" => {
                tree.header.layouts.push(StageLayout { storage: self.word(), layout: self.qualifiers().layout })
            }
            "link_check" => {
                let (name, (ty, qualifiers)) = (self.next(), self.typed());
                tree.link_checks.push(Variable::new(name, ty, lunargoo_lang::Storage::Uniform, qualifiers));
            }
            "rename" => _ = tree.renames.insert(self.word(), self.word()),
            kind @ ("struct" | "block") => {
                let key = self.word();
                let members = self.lines(|p| {
                    let (name, (ty, qualifiers)) = (p.word(), p.typed());
                    p.expect("\n");
                    Member { name, ty, qualifiers }
                });
                self.structs.push(Rc::new(Struct { key, is_block: kind == "block", members }));
            }
            "function" => tree.functions.push(self.function()),
            storage => {
                let (name, (ty, qualifiers)) = (self.next(), self.typed());
                let variable = Variable::new(bare(name), ty, storage.parse().expect("a storage"), qualifiers);
                let initializer = self.eat("=").then(|| self.constant());
                self.variables.push((name, Expr::global(tree.globals.len(), &variable)));
                tree.globals.push(Global { variable, initializer });
            }
        }
    }

    /// What stands between braces.
    fn lines<T>(&mut self, line: impl FnMut(&mut Self) -> T) -> Vec<T> {
        self.expect("{");
        self.expect("\n");
        self.until("}", line)
    }

    fn ty(&mut self) -> Type {
        let mut text = self.next().to_owned();
        while self.eat("[") {
            text += &format!("[{}]", self.until("]", Self::next).concat());
        }
        let find = |key: &str| self.structs.iter().find(|fields| fields.key == key).cloned();
        Type::parse(&text, &find).unwrap_or_else(|| panic!("{text:?} is no type"))
    }

    fn qualifiers(&mut self) -> Qualifiers {
        let mut qualifiers = Qualifiers::default();
        loop {
            let word = self.peek();
            match (word.parse(), word.parse(), LayoutName::named(word)) {
                (Ok(precision), ..) => qualifiers.precision = Some(precision),
                (_, Ok(keyword), _) => qualifiers.add(keyword),
                (.., Some(name)) => {
                    let value = self.tokens.get(2).filter(|_| self.tokens[1] == "=").and_then(|word| word.parse().ok());
                    self.tokens.drain(..if value.is_some() { 2 } else { 0 });
                    qualifiers.layout.push(Layout { name, value });
                }
                _ => return qualifiers,
            }
            self.next();
        }
    }

    fn typed(&mut self) -> (Type, Qualifiers) {
        self.expect(":");
        (self.ty(), self.qualifiers())
    }

    fn local(&mut self) -> usize {
        let (name, (ty, qualifiers)) = (self.next(), self.typed());
        let local = Local::new(Some(bare(name).to_owned()).filter(|name| !name.is_empty()), ty, qualifiers.precision);
        let local = Local { is_precise: qualifiers.has(Keyword::Precise), ..local };
        self.variables.push((name, local.add_to(&mut self.locals)));
        self.locals.len() - 1
    }

    fn function(&mut self) -> Function {
        let name = self.next();
        self.functions.push(name);
        self.expect("(");
        let parameters = self.until(")", |p| {
            let (direction, index) = (p.word(), p.local());
            let Local { name, ty, precision, .. } = p.locals[index].clone();
            Parameter { name: name.unwrap_or_default(), ty, direction, qualifiers: Qualifiers::of_precision(precision) }
        });
        let (result, Qualifiers { precision, .. }) = self.typed();
        let (signature, body) =
            (Signature { name: bare(name).into(), result, precision, parameters }, self.lines(Self::statement));
        Function { signature, body, locals: std::mem::take(&mut self.locals) }
    }

    fn part(&mut self, label: &str) -> Vec<Stmt> {
        if self.eat(label) { self.body() } else { Vec::new() }
    }

    fn body(&mut self) -> Vec<Stmt> {
        let list = self.lines(Self::statement);
        self.expect("\n");
        list
    }

    fn branch_hint(&mut self) -> Option<lunargoo_lang::BranchHint> {
        self.peek().parse().ok().inspect(|_| _ = self.next())
    }

    fn statement(&mut self) -> Stmt {
        let statement = match self.next() {
            "let" => Stmt::Declare(self.local(), self.eat("=").then(|| self.expr())),
            "break" => Stmt::Break,
            "continue" => Stmt::Continue,
            "return" => Stmt::Return((self.peek() != "\n").then(|| self.expr())),
            "if" => {
                let hint = self.branch_hint();
                return Stmt::If(self.head(), self.part("then"), self.part("else"), hint);
            }
            "loop" => return self.repeat(),
            "switch" => {
                let (hint, selector) = (self.branch_hint(), self.head());
                let cases = std::iter::from_fn(|| self.eat("case").then(|| self.case(&selector.ty))).collect();
                return Stmt::Switch(selector, cases, hint);
            }
            first => {
                self.tokens.push_front(first);
                let value = self.expr();
                if self.eat("=") { Stmt::Assign(value, self.expr()) } else { Stmt::Evaluate(value) }
            }
        };
        self.expect("\n");
        statement
    }

    fn head(&mut self) -> Expr {
        let value = self.expr();
        self.expect("\n");
        value
    }

    /// Its test is read after its start, which may declare what the test names.
    fn repeat(&mut self) -> Stmt {
        let (head, start) = (self.until("\n", |p| (p.next(), p.peek() == ",")), self.part("start"));
        let mut tokens: Vec<&str> =
            head.iter().flat_map(|&(token, comma)| [Some(token), comma.then_some(",")]).flatten().collect();
        let hint = tokens.first().and_then(|word| word.parse().ok());
        tokens.drain(..usize::from(hint.is_some()));
        tokens.iter().skip(1).rev().for_each(|token| self.tokens.push_front(token));
        let test = (!tokens.is_empty()).then(|| self.expr());
        let (body, step, tests_last) = (self.part("body"), self.part("step"), tokens.first() == Some(&"again"));
        Stmt::Loop(Loop { start, test, step, body, tests_last, hint, ..Loop::default() })
    }

    fn case(&mut self, ty: &Type) -> Case {
        let labels = self.until("{", Self::next);
        self.tokens.push_front("{");
        let values =
            labels.iter().filter_map(|label| Some(Constant::splat(ty.clone(), Literal::Int(label.parse().ok()?))));
        Case { values: values.collect(), is_default: labels.contains(&"default"), body: self.body() }
    }

    fn constant(&mut self) -> Constant {
        let ty = self.ty();
        self.expect("{");
        let literal = |(word, scalar): (&str, Scalar)| match scalar {
            Scalar::Bool => Literal::Bool(word.parse().unwrap()),
            _ if scalar.is_float() => Literal::Float(word.parse().unwrap()),
            _ => Literal::Int(word.parse().unwrap()),
        };
        Constant::new(ty.clone(), self.until("}", Self::next).into_iter().zip(scalars_of(&ty)).map(literal))
    }

    fn expr(&mut self) -> Expr {
        let mut expr = self.primary();
        loop {
            expr = if self.eat("[") {
                expr.element(self.until("]", Self::expr).remove(0))
            } else if !self.eat(".") {
                return expr;
            } else if let Type::Struct(fields) = &expr.ty {
                let name = self.next();
                expr.part(fields.members.iter().position(|member| member.name == name).expect("a member") as u32)
            } else {
                let lanes: Vec<u32> = self.next().chars().map(|lane| "xyzw".find(lane).unwrap() as u32).collect();
                let ty = expr.ty.with_lanes(lanes.len() as u32);
                Expr::new(Kind::Swizzle(lanes), ty, expr.precision, vec![expr])
            };
        }
    }

    fn primary(&mut self) -> Expr {
        let first = self.peek();
        if let Some((_, variable)) = self.variables.iter().rfind(|known| known.0 == first).cloned() {
            self.next();
            return variable;
        }
        if first != "call" && self.tokens[1] != "<" {
            return Expr::constant(self.constant());
        }
        let kind = match self.next() {
            "construct" => Kind::Construct,
            "call" => {
                let name = self.next();
                Kind::Call(self.functions.iter().position(|&known| known == name).expect("an earlier function"))
            }
            name => Kind::Op(Op::named(name), name.into()),
        };
        self.expect("<");
        let (ty, precision) = (self.ty(), self.qualifiers().precision);
        self.expect(">");
        self.expect("(");
        Expr::new(kind, ty, precision, self.until(")", Self::expr))
    }
}
