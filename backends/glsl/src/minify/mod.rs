//! The printer's text in the fewest bytes: no spaces, braces or digits that it can do without, and one
//! declaration for several variables.
//!
//! It relies on how the printer lays out its lines, and takes no other GLSL.

mod tokens;

use tokens::{is_word, split};

/// A line, with the lines inside its braces.
struct Item {
    head: Vec<String>,
    body: Option<Vec<Item>>,
    /// What follows the closing brace, unless that is an `else`.
    tail: Vec<String>,
}

pub fn minify(text: &str) -> String {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let (mut items, _) = read(&mut lines);
    gather_uniforms(&mut items);
    let mut words = Vec::new();
    write(items, &mut words);
    tokens::join(&words)
}

/// Reads up to a closing brace, and gives the rest of that line too.
fn read<'t>(lines: &mut impl Iterator<Item = &'t str>) -> (Vec<Item>, &'t str) {
    let (mut items, mut pending) = (Vec::new(), None);
    while let Some(line) = pending.take().or_else(|| lines.next()) {
        if let Some(rest) = line.strip_prefix('}') {
            return (items, rest.trim_start());
        }
        let Some(head) = line.strip_suffix('{') else {
            items.push(Item { head: split(line), body: None, tail: Vec::new() });
            continue;
        };
        let (body, rest) = read(lines);
        pending = Some(rest).filter(|rest| rest.starts_with("else "));
        items.push(Item {
            head: split(head),
            body: Some(body),
            tail: split(if pending.is_some() { "" } else { rest }),
        });
    }
    (items, "")
}

impl Item {
    fn starts_with(&self, keywords: &[&str]) -> bool {
        self.head.first().is_some_and(|first| keywords.contains(&first.as_str()))
    }

    /// The qualifiers and the type, if it declares a variable and has no layout.
    fn declared_type(&self) -> Option<&[String]> {
        let words = self.head.iter().take_while(|word| is_word(word)).count();
        let is_other = self.starts_with(&["return", "case", "precision"])
            || (words == 2 && self.starts_with(&["invariant", "precise"]));
        let is_variable = words >= 2 && ["=", ";", "["].contains(&self.head.get(words)?.as_str());
        (is_variable && !is_other && self.body.is_none()).then(|| &self.head[..words - 1])
    }

    fn is_directive(&self) -> bool {
        self.head[0].ends_with('\n')
    }
}

/// Brings loose uniforms of one type together. Their order means nothing, unlike that of inputs, which
/// some drivers number as they come.
fn gather_uniforms(items: &mut Vec<Item>) {
    let mut groups: Vec<Vec<Item>> = Vec::new();
    let mut first_of_type: rustc_hash::FxHashMap<Vec<String>, usize> = Default::default();
    for item in items.drain(..) {
        if item.is_directive() {
            first_of_type.clear();
        }
        let ty =
            item.declared_type().filter(|ty| ty[0] == "uniform" && !item.head.iter().any(|word| word == "atomic_uint"));
        let group = ty.map_or(groups.len(), |ty| *first_of_type.entry(ty.to_vec()).or_insert(groups.len()));
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push(item);
    }
    items.extend(groups.into_iter().flatten());
}

/// Whether `body` is one statement that an `else` after it could not be taken to belong to.
fn needs_no_braces(body: &[Item], is_before_else: bool) -> bool {
    let Some((first, rest)) = body.split_first() else { return false };
    let is_one = rest.iter().all(|item| item.starts_with(&["else"])) && first.declared_type().is_none();
    is_one && !(is_before_else && first.body.is_some())
}

fn write(items: Vec<Item>, words: &mut Vec<String>) {
    let mut items = items.into_iter().peekable();
    let mut open_type: Option<Vec<String>> = None;
    while let Some(item) = items.next() {
        let ty = item.declared_type().map(<[String]>::to_vec);
        let skipped = ty.as_ref().filter(|_| ty == open_type).map_or(0, Vec::len);
        if skipped > 0 {
            *words.last_mut().expect("a declaration came before") = ",".into();
        }
        open_type = ty;
        let is_before_else = items.peek().is_some_and(|next| next.starts_with(&["else"]));
        let is_bare = item.starts_with(&["if", "else", "for", "while"])
            && item.body.as_ref().is_some_and(|body| needs_no_braces(body, is_before_else));
        let Item { head, body, tail } = item;
        match head.iter().map(String::as_str).eq(["while", "(", "true", ")"]) {
            true => words.extend(split("for (; ; )")),
            false => words.extend(head.into_iter().skip(skipped)),
        }
        if let Some(body) = body {
            words.extend((!is_bare).then(|| "{".into()));
            write(body, words);
            words.extend((!is_bare).then(|| "}".into()).into_iter().chain(tail));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::minify;

    #[test]
    fn an_else_stays_with_its_own_if() {
        let nested = "if (a) {\nwhile (b) {\nif (c) {\nx = 1;\n}\n}\n} else if (d) {\nx = 2;\n} else {\nif (e) {\nx = 3;\n}\n}\n";
        assert_eq!(minify(nested), "if(a){while(b)if(c)x=1;}else if(d)x=2;else if(e)x=3;\n");
    }

    #[test]
    fn declarations_of_one_type_join() {
        let text = "#version 100\nuniform vec2 a;\nuniform float b;\nuniform vec2 c[2];\ninvariant d;\ninvariant e;\n";
        assert_eq!(minify(text), "#version 100\nuniform vec2 a,c[2];uniform float b;invariant d;invariant e;\n");
    }

    #[test]
    fn numbers_keep_their_values_and_types() {
        let text = "x = vec3(1.0, -0.0, f(2.0)) * 0.5 - -100000.0 + vec2(y * 3.0, -4.0).x + 1e-7 + 0.0001;\n";
        assert_eq!(minify(text), "x=vec3(1,-0.,f(2.))*.5- -1e5+vec2(y*3.,-4).x+1e-7+1e-4;\n");
    }
}
