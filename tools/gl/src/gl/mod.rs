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
pub use programs::{Program, Shader};
pub use reflection::{Block, Member, Uniform};
pub use textures::TextureObject;

use crate::{Api, Error};

type Loader = Box<dyn Fn(&str) -> *const c_void>;
type Deletion = Box<dyn FnOnce(&glow::Context)>;

pub struct Gl {
    calls: glow::Context,
    api: Api,
    load: Loader,
    /// The functions that glow lacks.
    others: RefCell<HashMap<String, *const c_void>>,
    /// One for each object that has been made.
    deletions: RefCell<Vec<Deletion>>,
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
        Self { calls, api, load, others: RefCell::default(), deletions: RefCell::default() }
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
        let first = self.deletions.borrow().len();
        let result = work();
        self.deletions.borrow_mut().drain(first..).rev().for_each(|delete| delete(&self.calls));
        // What failed in the scope must not be blamed on later work.
        _ = self.check("cleaning up");
        result
    }

    /// `delete` is the call of GL that deletes such an object.
    fn track<T: Copy + 'static>(
        &self,
        made: Result<T, String>,
        delete: unsafe fn(&glow::Context, T),
    ) -> Result<T, Error> {
        let handle = made.map_err(Error::Object)?;
        // SAFETY: It takes no pointer.
        self.deletions.borrow_mut().push(Box::new(move |gl| unsafe { delete(gl, handle) }));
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
