//! Declares each variable in the innermost list that holds all its uses, just before the first.
//!
//! A variable whose value is carried round a loop is also assigned before the loop, so it lands
//! outside it.

use std::collections::BTreeMap;

use lunargoo_tree::{Expr, Kind, Local, Stmt};

/// From the function's body down: the index of a statement, then of a list in that, and so on.
type Path = Vec<usize>;

#[derive(Clone)]
struct Home {
    /// Of the first statement that uses the variable, in the list that holds all that do.
    path: Path,
    /// Whether a later statement of that list uses it too.
    is_used_later: bool,
}

pub(super) fn declare(body: &mut Vec<Stmt>, locals: &[Local], parameter_count: usize) {
    let mut homes: Vec<Option<Home>> = vec![None; locals.len()];
    find_homes(body, &mut Vec::new(), &mut homes);
    let mut declared_at: BTreeMap<Path, Vec<(usize, bool)>> = BTreeMap::new();
    for (local, home) in homes.into_iter().enumerate().skip(parameter_count) {
        if let Some(Home { mut path, is_used_later }) = home {
            path.truncate(if locals[local].is_memory { 1 } else { path.len() });
            declared_at.entry(path).or_default().push((local, is_used_later));
        }
    }
    insert_declarations(body, &mut Vec::new(), &mut declared_at);
}

/// `declared_at` has the locals to declare before each statement, and whether later statements use them.
fn insert_declarations(list: &mut Vec<Stmt>, path: &mut Path, declared_at: &mut BTreeMap<Path, Vec<(usize, bool)>>) {
    for (index, mut statement) in std::mem::replace(list, Vec::with_capacity(list.len())).into_iter().enumerate() {
        path.push(index);
        for (which, inner) in statement.lists_mut().into_iter().enumerate() {
            path.push(which);
            insert_declarations(inner, path, declared_at);
            path.pop();
        }
        let mut declared = declared_at.remove(path).unwrap_or_default();
        declared.retain(|&(local, is_used_later)| match &mut statement {
            Stmt::Loop(found) if !is_used_later => {
                !found.start.first_mut().is_some_and(|start| initialise(start, local))
            }
            statement => !initialise(statement, local),
        });
        list.extend(declared.into_iter().map(|(local, _)| Stmt::Declare(local, None)).chain([statement]));
        path.pop();
    }
}

fn find_homes(list: &[Stmt], path: &mut Path, homes: &mut [Option<Home>]) {
    for (index, statement) in list.iter().enumerate() {
        path.push(index);
        // Nothing can be declared in the start or step of a loop but its counter.
        let (head, inner): ([&[Stmt]; 2], Vec<_>) = match statement {
            Stmt::Loop(found) => ([&found.start, &found.step], vec![(1, &found.body)]),
            _ => ([&[], &[]], statement.lists().into_iter().enumerate().collect()),
        };
        for expression in [statement].into_iter().chain(head.into_iter().flatten()).flat_map(Stmt::expressions) {
            expression.walk(&mut |expr| {
                if let Kind::Local(local) = expr.kind {
                    homes[local]
                        .get_or_insert_with(|| Home { path: path.clone(), is_used_later: false })
                        .widen_to(path);
                }
            });
        }
        for (which, inner) in inner {
            path.push(which);
            find_homes(inner, path, homes);
            path.pop();
        }
        path.pop();
    }
}

impl Home {
    fn widen_to(&mut self, used_at: &[usize]) {
        let shared = self.path.iter().zip(used_at).take_while(|(a, b)| a == b).count();
        // Paths that part at a statement meet in its list. Those that part at a list meet around it.
        let length = if shared.is_multiple_of(2) { shared + 1 } else { shared };
        self.is_used_later = shared.is_multiple_of(2) || (self.is_used_later && length == self.path.len());
        self.path.truncate(length);
    }
}

/// Makes a declaration of an assignment to all of the variable.
fn initialise(statement: &mut Stmt, local: usize) -> bool {
    let variable = Kind::Local(local);
    match statement {
        Stmt::Assign(target, value) if target.kind == variable && !value.mentions(&variable) => {
            *statement = Stmt::Declare(local, Some(std::mem::replace(value, Expr::truth(false))));
            true
        }
        _ => false,
    }
}
