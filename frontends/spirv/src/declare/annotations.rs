//! What a compiler of HLSL tells the application about each variable.

use lunargoo_lang::{Annotation, Storage};
use rspirv::spirv::{Decoration, Op};

use super::{Root, Unit};
use crate::binary::Id;
use crate::problem::Result;

impl Unit<'_> {
    /// Of the variables that have been declared.
    pub fn annotations(&self) -> Result<Vec<Annotation>> {
        let mut found = Vec::new();
        for note in self.module.all(Op::DecorateString).chain(self.module.all(Op::DecorateId)) {
            note.blame(|| {
                let decoration = note.choice(1, Decoration::from_u32)?;
                let value = match decoration {
                    Decoration::UserSemantic | Decoration::UserTypeGOOGLE => Some(note.string(2)?.0),
                    Decoration::CounterBuffer => self.declared(note.word(2)?).map(|counter| counter.0),
                    _ => None,
                };
                let both = self.declared(note.word(0)?).zip(value);
                found.extend(both.map(|((variable, storage), value)| Annotation {
                    variable,
                    storage,
                    decoration,
                    value,
                }));
                Ok(())
            })?;
        }
        Ok(found)
    }

    fn declared(&self, id: Id) -> Option<(String, Storage)> {
        let Root::Variable(root) = *self.roots.borrow().get(&id)? else { return None };
        let variable = self.shader.variable(root)?;
        Some((variable.unique_name().to_owned(), variable.storage))
    }
}
