//! A safe form of the GL calls that running a shader takes. All data is in 32-bit words.
//!
//! A [`Gl`] is lent only while its context is current. Calls that are given only handles and numbers are
//! then safe, since GL checks those. The comments cover the others.

mod buffers;
mod drawing;
mod programs;
mod reflection;
mod textures;

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::c_void;

use glow::HasContext;

pub use buffers::{Binding, BufferObject};
pub use drawing::{Attribute, Primitive, Targets, Vertices};
pub use programs::{Program, Shader, Stage};
pub use reflection::{Block, Member, Uniform};
pub use textures::TextureObject;

use crate::{Api, Error};

type Loader = Box<dyn Fn(&str) -> *const c_void>;

pub struct Gl {
    calls: glow::Context,
    api: Api,
    load: Loader,
    /// The functions that glow lacks.
    others: RefCell<HashMap<String, *const c_void>>,
    objects: RefCell<Vec<Object>>,
}

enum Object {
    Shader(glow::Shader),
    Program(glow::Program),
    Buffer(glow::Buffer),
    Texture(glow::Texture),
    Framebuffer(glow::Framebuffer),
    Renderbuffer(glow::Renderbuffer),
    VertexArray(glow::VertexArray),
    Query(glow::Query),
}

impl Gl {
    /// # Safety
    ///
    /// `load` gives the functions of a context that is current, now and whenever the result is used.
    pub(crate) unsafe fn new(api: Api, load: Loader) -> Self {
        // SAFETY: The caller has promised it.
        let calls = unsafe { glow::Context::from_loader_function(&load) };
        if api == Api::Desktop {
            // SAFETY: It takes no pointer. ES always filters across the edges of a cube map.
            unsafe { calls.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS) };
        }
        Self { calls, api, load, others: RefCell::default(), objects: RefCell::default() }
    }

    pub fn api(&self) -> Api {
        self.api
    }

    /// The driver's name for itself.
    pub fn renderer(&self) -> String {
        // SAFETY: It takes no pointer.
        unsafe { self.calls.get_parameter_string(glow::RENDERER) }
    }

    /// Whether any call has failed since the last check.
    pub fn check(&self, doing: &'static str) -> Result<(), Error> {
        // SAFETY: It takes no pointer.
        match unsafe { self.calls.get_error() } {
            glow::NO_ERROR => Ok(()),
            code => Err(Error::Call { code, doing }),
        }
    }

    /// Runs `work`, and then deletes the objects that it made.
    pub fn scope<T>(&self, work: impl FnOnce() -> T) -> T {
        let first = self.objects.borrow().len();
        let result = work();
        let gl = &self.calls;
        for object in self.objects.borrow_mut().drain(first..).rev() {
            // SAFETY: None takes a pointer.
            unsafe {
                match object {
                    Object::Shader(shader) => gl.delete_shader(shader),
                    Object::Program(program) => gl.delete_program(program),
                    Object::Buffer(buffer) => gl.delete_buffer(buffer),
                    Object::Texture(texture) => gl.delete_texture(texture),
                    Object::Framebuffer(framebuffer) => gl.delete_framebuffer(framebuffer),
                    Object::Renderbuffer(renderbuffer) => gl.delete_renderbuffer(renderbuffer),
                    Object::VertexArray(array) => gl.delete_vertex_array(array),
                    Object::Query(query) => gl.delete_query(query),
                }
            }
        }
        // What failed in the scope must not be blamed on later work.
        _ = self.check("cleaning up");
        result
    }

    fn track<T: Copy>(&self, made: Result<T, String>, kind: fn(T) -> Object) -> Result<T, Error> {
        let handle = made.map_err(Error::Object)?;
        self.objects.borrow_mut().push(kind(handle));
        Ok(handle)
    }

    /// # Safety
    ///
    /// `F` is the type of a pointer to the GL function `name`.
    unsafe fn function<F: Copy>(&self, name: &str) -> Result<F, Error> {
        let address = *self.others.borrow_mut().entry(name.to_owned()).or_insert_with(|| (self.load)(name));
        if address.is_null() {
            return Err(Error::Missing(name.to_owned()));
        }
        // SAFETY: The caller has promised it.
        Ok(unsafe { std::mem::transmute_copy(&address) })
    }
}
