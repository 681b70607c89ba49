//! What a linked program takes: its uniforms and its blocks.

use std::ptr;

use glow::HasContext;

use super::{Binding, Gl, Program};
use crate::{Api, DataType, Error};

/// A uniform outside any block. An array has one of these, named for its first element.
#[derive(Clone, Debug)]
pub struct Uniform {
    pub name: String,
    pub ty: DataType,
    pub length: usize,
    pub location: u32,
}

/// A uniform block, a buffer block, or a buffer of atomic counters, which has no name.
#[derive(Clone, Debug)]
pub struct Block {
    pub name: String,
    pub binding: Binding,
    pub bytes: usize,
    pub members: Vec<Member>,
}

/// Offsets and strides are in bytes, and a length is 0 where it is known only at run time.
#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub ty: DataType,
    pub offset: usize,
    pub length: usize,
    pub stride: usize,
    pub matrix_stride: usize,
    pub is_row_major: bool,
    /// In a buffer block, an array of aggregates is listed for its first element only.
    pub outer_length: usize,
    pub outer_stride: usize,
}

impl Gl {
    pub fn uniforms(&self, program: Program) -> Result<Vec<Uniform>, Error> {
        let rows = self.resources(program, glow::UNIFORM, [glow::TYPE, glow::ARRAY_SIZE, glow::LOCATION])?;
        let uniform = |(name, [ty, length, location]): (String, [i32; 3])| {
            let ty = DataType::from_code(ty as u32);
            Some(Uniform { name, ty, length: length as usize, location: location.try_into().ok()? })
        };
        Ok(rows.into_iter().filter_map(uniform).collect())
    }

    /// Each is given a binding of its own, where the API lets us choose.
    pub fn blocks(&self, program: Program) -> Result<Vec<Block>, Error> {
        let mut blocks = Vec::new();
        for (interface, variables, owner) in [
            (glow::UNIFORM_BLOCK, glow::UNIFORM, glow::BLOCK_INDEX),
            (glow::SHADER_STORAGE_BLOCK, glow::BUFFER_VARIABLE, glow::BLOCK_INDEX),
            (glow::ATOMIC_COUNTER_BUFFER, glow::UNIFORM, glow::ATOMIC_COUNTER_BUFFER_INDEX),
        ] {
            let rows = self.resources(program, interface, [glow::BUFFER_BINDING, glow::BUFFER_DATA_SIZE])?;
            let members = if rows.is_empty() { Vec::new() } else { self.members(program, variables, owner)? };
            for (index, (name, [declared, bytes])) in (0..).zip(&rows) {
                let binding = self.rebind(program, interface, index, *declared as u32);
                // The members of an array of blocks are listed for one of its elements.
                let is_own = |owner: usize| {
                    owner == index as usize
                        || (!name.is_empty() && rows[owner].0.split('[').next() == name.split('[').next())
                };
                let own = members.iter().filter(|(owner, _)| is_own(*owner)).map(|(_, member)| member.clone());
                blocks.push(Block { name: name.clone(), binding, bytes: *bytes as usize, members: own.collect() });
            }
        }
        Ok(blocks)
    }

    fn rebind(&self, program: Program, interface: u32, index: u32, declared: u32) -> Binding {
        // SAFETY: Neither takes a pointer.
        unsafe {
            match interface {
                glow::UNIFORM_BLOCK => {
                    self.calls.uniform_block_binding(program.0, index, index);
                    Binding::Uniform(index)
                }
                glow::SHADER_STORAGE_BLOCK if self.api == Api::Desktop => {
                    self.calls.shader_storage_block_binding(program.0, index, index);
                    Binding::Storage(index)
                }
                glow::SHADER_STORAGE_BLOCK => Binding::Storage(declared),
                _ => Binding::Counters(declared),
            }
        }
    }

    /// Each with the index of its block.
    fn members(&self, program: Program, variables: u32, owner: u32) -> Result<Vec<(usize, Member)>, Error> {
        let strides = [glow::OFFSET, glow::ARRAY_SIZE, glow::ARRAY_STRIDE, glow::MATRIX_STRIDE, glow::IS_ROW_MAJOR];
        let kinds = self.resources(program, variables, [owner, glow::TYPE])?;
        let outer = match variables {
            glow::UNIFORM => Vec::new(),
            _ => self.resources(program, variables, [glow::TOP_LEVEL_ARRAY_SIZE, glow::TOP_LEVEL_ARRAY_STRIDE])?,
        };
        let rows = kinds.into_iter().zip(self.resources(program, variables, strides)?).enumerate();
        let members = rows.filter_map(|(index, ((name, [owner, ty]), (_, strides)))| {
            let [offset, length, stride, matrix_stride, row_major] = strides.map(|value| value.max(0) as usize);
            let [outer_length, outer_stride] = outer.get(index).map_or([1, 0], |row| row.1.map(|n| n.max(0) as usize));
            let (ty, is_row_major) = (DataType::from_code(ty as u32), row_major != 0 && matrix_stride != 0);
            let member =
                Member { name, ty, offset, length, stride, matrix_stride, is_row_major, outer_length, outer_stride };
            Some((owner.try_into().ok()?, member))
        });
        Ok(members.collect())
    }

    /// The name and the given properties of each active resource.
    fn resources<const N: usize>(
        &self,
        program: Program,
        interface: u32,
        properties: [u32; N],
    ) -> Result<Vec<(String, [i32; N])>, Error> {
        type Count = unsafe extern "system" fn(u32, u32, u32, *mut i32);
        type Name = unsafe extern "system" fn(u32, u32, u32, i32, *mut i32, *mut u8);
        type Values = unsafe extern "system" fn(u32, u32, u32, i32, *const u32, i32, *mut i32, *mut i32);
        let (program, mut count, mut text) = (program.0.0.get(), 0, [0; 2048]);
        // SAFETY: The signatures are GL's, and each call is told the room that it has.
        let rows = unsafe {
            self.function::<Count>("glGetProgramInterfaceiv")?(program, interface, glow::ACTIVE_RESOURCES, &mut count);
            let name = self.function::<Name>("glGetProgramResourceName")?;
            let get = self.function::<Values>("glGetProgramResourceiv")?;
            let row = |index: u32| {
                let (mut length, mut values, size) = (0, [0; N], N as i32);
                if interface != glow::ATOMIC_COUNTER_BUFFER {
                    name(program, interface, index, text.len() as i32, &mut length, text.as_mut_ptr());
                }
                get(program, interface, index, size, properties.as_ptr(), size, ptr::null_mut(), values.as_mut_ptr());
                (String::from_utf8_lossy(&text[..length as usize]).into_owned(), values)
            };
            (0..count as u32).map(row).collect()
        };
        self.check("listing a program's inputs, which takes OpenGL 4.3 or ES 3.1").map(|()| rows)
    }
}
