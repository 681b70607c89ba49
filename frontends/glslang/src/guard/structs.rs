//! Counts the members of structs, at every depth. glslang walks them all each time that it meets the type, and
//! they can double with each declaration.

use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Structs<'t> {
    sizes: FxHashMap<&'t str, usize>,
    /// Those being read, outermost first.
    open: Vec<Open<'t>>,
    /// The two tokens before this one.
    previous: [&'t str; 2],
}

struct Open<'t> {
    name: &'t str,
    size: usize,
    /// Of the type of the members being declared.
    member_size: usize,
}

impl<'t> Structs<'t> {
    /// Reads one more token, and gives the size so far of the struct that it is in.
    #[inline]
    pub fn read(&mut self, token: &'t str) -> usize {
        let previous = std::mem::replace(&mut self.previous, ["", token]);
        self.previous[0] = previous[1];
        if token == "{" && previous.contains(&"struct") {
            self.open.push(Open { name: previous[1], size: 0, member_size: 1 });
        }
        let Some(open) = self.open.last_mut() else { return 0 };
        if token == "," {
            open.size += open.member_size;
        } else if token == ";" {
            open.size += std::mem::replace(&mut open.member_size, 1);
        } else if token == "}" {
            let Open { name, size, .. } = *open;
            self.open.pop();
            self.sizes.extend((name != "struct").then_some((name, size)));
            self.open.last_mut().into_iter().for_each(|outer| outer.member_size = size + 1);
            return size;
        } else if let Some(size) = self.sizes.get(token) {
            open.member_size = size + 1;
        }
        open.size
    }
}
