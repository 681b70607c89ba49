//! Counts the members of structs, at every depth. glslang walks them all each time that it meets the type, and
//! they can double with each declaration.

use rustc_hash::FxHashMap;

use super::tokens::{COMMA, Token};

#[derive(Default)]
pub struct Structs {
    sizes: FxHashMap<Token, usize>,
    /// Those being read, outermost first.
    open: Vec<Open>,
    /// The two tokens before this one.
    previous: [Token; 2],
}

struct Open {
    name: Token,
    size: usize,
    /// Of the type of the members being declared.
    member_size: usize,
}

impl Structs {
    /// Reads one more token, and gives the size so far of the struct that it is in.
    pub fn read(&mut self, token: Token, keyword: Token) -> usize {
        let previous = std::mem::replace(&mut self.previous, [0, token]);
        self.previous[0] = previous[1];
        if token == b'{'.into() && previous.contains(&keyword) {
            self.open.push(Open { name: previous[1], size: 0, member_size: 1 });
        }
        let Some(open) = self.open.last_mut() else { return 0 };
        if token == COMMA {
            open.size += open.member_size;
        } else if token == b';'.into() {
            open.size += std::mem::replace(&mut open.member_size, 1);
        } else if token == b'}'.into() {
            let Open { name, size, .. } = *open;
            self.open.pop();
            self.sizes.extend((name != keyword).then_some((name, size)));
            self.open.last_mut().into_iter().for_each(|outer| outer.member_size = size + 1);
            return size;
        } else if let Some(size) = self.sizes.get(&token) {
            open.member_size = size + 1;
        }
        open.size
    }
}
