//! glslang's types as ours.

use std::cell::RefCell;
use std::rc::Rc;

use lunargoo_gla::Shader;
use lunargoo_lang::{
    Diagnostic, Handle, Keyword, LayoutName, Member, Precision, Qualifiers, Result, Span, Struct, Type, Version,
};
use rustc_hash::FxHashMap;

use super::qualifiers;
use super::specialised::Specialised;
use crate::ast::{self, Base, Program};

/// A variable of more scalars than this would exhaust any GPU, and a constant of it our memory.
const MAX_SCALARS: u64 = 1 << 24;
const MAX_DIMENSIONS: usize = 32;

pub struct Types<'a> {
    pub shader: &'a Shader,
    pub program: &'a Program,
    pub specialised: Specialised<'a>,
    pub target: Option<Version>,
    types: RefCell<Vec<Option<Type>>>,
    structs: RefCell<Vec<Option<Rc<Struct>>>>,
    by_name: RefCell<FxHashMap<String, Vec<Rc<Struct>>>>,
}

impl<'a> Types<'a> {
    pub fn new(shader: &'a Shader, program: &'a Program, target: Option<Version>) -> Self {
        let (types, structs) = (vec![None; program.types.len()].into(), vec![None; program.structs.len()].into());
        Self {
            shader,
            program,
            specialised: Specialised::default(),
            target,
            types,
            structs,
            by_name: RefCell::default(),
        }
    }

    pub fn precision(&self, index: usize) -> Option<Precision> {
        let ty = &self.program.types[index];
        let takes_precision = match &ty.base {
            Base::Scalar(name) => matches!(name.as_str(), "int" | "uint" | "float"),
            Base::Opaque(name) => Handle::parse(name).is_none_or(|handle| !handle.is_for_rays()),
            _ => false,
        };
        let declared = if self.shader.header.has_precision() { ty.precision() } else { Some(Precision::High) };
        declared.filter(|_| takes_precision && self.shader.header.ceiling.is_some())
    }

    /// Of a variable or a member. Outside ES, glslang gives the built-in ones none.
    pub fn declared_precision(&self, index: usize) -> Option<Precision> {
        let is_number = matches!(&self.program.types[index].base, Base::Scalar(name) if matches!(name.as_str(), "int" | "uint" | "float"));
        let header = &self.shader.header;
        self.precision(index).or(header.ceiling.filter(|_| is_number && !header.version.is_es()))
    }

    /// The block that it leads to, if it is a buffer reference.
    pub fn referent(&self, index: usize) -> Option<usize> {
        if let Base::Reference(referent) = self.program.types[index].base { Some(referent) } else { None }
    }

    /// A block may refer to itself, so its key is known before its members.
    fn referent_key(&self, referent: usize) -> String {
        let Base::Struct(block) = self.program.types[self.program.referents[referent].ty].base else {
            unreachable!("a referent is a block")
        };
        format!("${}$ref", self.program.structs[block].name)
    }

    pub fn get(&self, index: usize, span: Span) -> Result<Type> {
        self.get_declared(index, &Qualifiers::default(), span)
    }

    /// For a block, `declared` is what its members inherit.
    pub fn get_declared(&self, index: usize, declared: &Qualifiers, span: Span) -> Result<Type> {
        if let Some(known) = &self.types.borrow()[index] {
            return Ok(known.clone());
        }
        let ast::Type { base, rows, columns, dimensions, lengths, .. } = &self.program.types[index];
        let unsupported = |name: &str| Diagnostic::error(span, format!("the type `{name}` is not supported"));
        let element = match base {
            Base::Void => Type::Void,
            Base::Scalar(name) => {
                let scalar = name.parse().expect("the bridge names scalars as GLSL does");
                if *columns > 0 {
                    Type::Matrix { scalar, columns: *columns, rows: *rows }
                } else {
                    Type::Vector(scalar, *rows)
                }
            }
            Base::Opaque(name) => Type::Opaque(Handle::parse(name).ok_or_else(|| unsupported(name))?),
            Base::Struct(fields) => Type::Struct(self.structure(*fields, declared, span)?),
            Base::Reference(referent) => Type::Reference(self.referent_key(*referent).into()),
            Base::String(text) => Type::Opaque(Handle::String(String::from_utf8_lossy(text).into())),
            Base::Cooperative(matrix) => self.cooperative(matrix, span)?,
            Base::Unsupported(name) => return Err(unsupported(name)),
        };
        if dimensions.len() > MAX_DIMENSIONS {
            let message = format!("an array has more dimensions than the limit of {MAX_DIMENSIONS}");
            return Err(Diagnostic::error(span, message));
        }
        let mut ty = element;
        for (&length, formula) in dimensions.iter().zip(lengths).rev() {
            ty = match formula {
                Some(formula) => Type::SpecialisedArray(Rc::new(ty), self.length(&self.program.formulas[*formula])?),
                None => Type::Array(Rc::new(ty), length),
            };
        }
        if ty.size() > MAX_SCALARS && !ty.contains_specialised_array() {
            let message = format!("an array of {} scalars is past the limit of {MAX_SCALARS}", ty.size());
            return Err(Diagnostic::error(span, message));
        }
        self.types.borrow_mut()[index] = Some(ty.clone());
        Ok(ty)
    }

    /// The place of a member among those that a redeclaration has left.
    pub fn member_index(&self, of: usize, member: u32) -> u32 {
        let Base::Struct(fields) = self.program.types[of].base else { return member };
        if !self.program.structs[fields].name.starts_with("gl_") {
            return member;
        }
        let earlier = &self.program.structs[fields].members[..member as usize];
        earlier.iter().filter(|earlier| !self.is_hidden(earlier)).count() as u32
    }

    fn is_hidden(&self, member: &ast::Member) -> bool {
        matches!(self.program.types[member.ty].base, Base::Void)
    }

    fn structure(&self, index: usize, declared: &Qualifiers, span: Span) -> Result<Rc<Struct>> {
        if let Some(known) = &self.structs.borrow()[index] {
            return Ok(Rc::clone(known));
        }
        let ast::Struct { name, is_block, members } = &self.program.structs[index];
        let member = |member: &ast::Member| {
            let precision = self.declared_precision(member.ty);
            // glslang writes a block's layout into copies of the structs in it.
            let mut qualifiers = qualifiers::convert(&member.qualifiers, precision, span)?;
            if !is_block {
                qualifiers.layout.clear();
                qualifiers.keywords.retain(|&keyword| keyword == Keyword::Precise);
            }
            qualifiers::drop_inherited(&mut qualifiers, declared);
            Ok(Member { name: member.name.clone(), ty: self.get(member.ty, span)?, qualifiers })
        };
        let mut members: Vec<Member> =
            members.iter().filter(|member| !self.is_hidden(member)).map(member).collect::<Result<_>>()?;
        if *is_block {
            self.move_past_specialised_arrays(index, declared, &mut members);
        }
        let name = if name.is_empty() { invented_name(&members) } else { name.clone() };
        let mut by_name = self.by_name.borrow_mut();
        let namesakes = by_name.entry(name.clone()).or_default();
        let is_referent = declared.layout(LayoutName::BufferReference).is_some();
        let equal = namesakes.iter().find(|known| known.is_block == *is_block && known.members == members);
        let fields = equal.filter(|_| !is_referent).cloned().unwrap_or_else(|| {
            let key = match namesakes.len() {
                _ if is_referent => format!("${name}$ref"),
                0 => format!("${name}"),
                count => format!("${name}${count}"),
            };
            let added = self.shader.add_struct(Struct { key, is_block: *is_block, members });
            namesakes.extend((!is_referent).then(|| Rc::clone(&added)));
            added
        });
        self.structs.borrow_mut()[index] = Some(Rc::clone(&fields));
        Ok(fields)
    }
}

/// Made from the members alone, so that another stage gives it the same name.
fn invented_name(members: &[Member]) -> String {
    let text: String = members
        .iter()
        .map(|member| format!("{} {:?} {};", member.ty, member.qualifiers.precision, member.name))
        .collect();
    format!("Struct_{:08x}", text.bytes().fold(0_u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into())))
}
