//! Finds a driver through EGL, which is loaded at run time so that the program starts without it.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;
use std::sync::Arc;

use khronos_egl as egl;

use crate::{Error, Gl, Job, Outcome, execute};

type Egl = egl::DynamicInstance<egl::EGL1_5>;

const PLATFORM_DEVICE: egl::Enum = 0x313F;
const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// The compatibility profile, which takes every desktop version.
    Desktop,
    Es,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// The one that EGL prefers.
    Default,
    /// Mesa's software renderer, even where there is a GPU.
    Software,
}

/// An open driver. Threads may share one, as each job has a context of its own.
///
/// It is never closed: EGL gives every caller the same display, and does not count them.
pub struct Device {
    egl: Arc<Egl>,
    display: egl::Display,
}

// SAFETY: EGL is thread-safe, and a display is a handle that any thread may use.
unsafe impl Send for Device {}
// SAFETY: As above.
unsafe impl Sync for Device {}

impl Device {
    pub fn open(driver: Driver) -> Result<Self, Error> {
        // SAFETY: The system's library of this name implements EGL.
        let egl = unsafe { Egl::load_required() }.map_err(|error| Error::NoEgl(error.to_string()))?;
        let open = |platform: egl::Enum, native: *mut c_void| -> Result<egl::Display, Error> {
            // SAFETY: Each platform is given the kind of native display that its extension asks for.
            let display = unsafe { egl.get_platform_display(platform, native, &[egl::ATTRIB_NONE]) }?;
            Ok(egl.initialize(display).map(|_| display)?)
        };
        let device = |extension: &str, lack: &str| {
            open(PLATFORM_DEVICE, find_device(&egl, extension).ok_or_else(|| Error::NoDriver(lack.into()))?)
        };
        let display = match driver {
            // Only Mesa has the surfaceless platform.
            Driver::Default => {
                open(PLATFORM_SURFACELESS, egl::DEFAULT_DISPLAY).or_else(|_| device("", "there is no device"))
            }
            Driver::Software => device("EGL_MESA_device_software", "no device renders in software"),
        }?;
        Ok(Self { egl: Arc::new(egl), display })
    }

    /// The driver's name for itself.
    pub fn renderer(&self) -> Result<String, Error> {
        self.context(Api::Es)?.run(Gl::renderer)
    }

    pub fn run(&self, job: &Job) -> Result<Outcome, Error> {
        self.context(job.api)?.run(|gl| execute::run(gl, job))?
    }

    /// Of the highest version that the driver has.
    pub fn context(&self, api: Api) -> Result<Context<'_>, Error> {
        let Self { egl, display } = self;
        let (kind, attributes) = match api {
            Api::Desktop => (egl::OPENGL_BIT, &[egl::NONE][..]),
            Api::Es => (egl::OPENGL_ES3_BIT, &[egl::CONTEXT_MAJOR_VERSION, 3, egl::NONE][..]),
        };
        self.bind(api)?;
        let config = egl
            .choose_first_config(
                *display,
                &[egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, kind, egl::NONE],
            )?
            .ok_or_else(|| Error::NoDriver(format!("no configuration is for {api:?}")))?;
        let handle = egl.create_context(*display, config, None, attributes)?;
        Ok(Context { device: self, api, handle, gl: None })
    }

    fn bind(&self, api: Api) -> Result<(), egl::Error> {
        self.egl.bind_api(if api == Api::Es { egl::OPENGL_ES_API } else { egl::OPENGL_API })
    }
}

pub struct Context<'d> {
    device: &'d Device,
    api: Api,
    handle: egl::Context,
    gl: Option<Gl>,
}

impl Context<'_> {
    /// The objects that `work` makes die with it. It must not run another context.
    pub fn run<T>(&mut self, work: impl FnOnce(&Gl) -> T) -> Result<T, Error> {
        let Device { egl, display } = self.device;
        self.device.bind(self.api)?;
        egl.make_current(*display, None, None, Some(self.handle))?;
        let gl = self.gl.get_or_insert_with(|| {
            let egl = Arc::clone(egl);
            let load = move |name: &str| egl.get_proc_address(name).map_or(ptr::null(), |found| found as *const c_void);
            // SAFETY: The addresses are EGL's own, and are lent out only here, while the context is current.
            unsafe { Gl::new(self.api, Box::new(load)) }
        });
        let result = gl.scope(|| work(gl));
        egl.make_current(*display, None, None, None)?;
        Ok(result)
    }
}

impl Drop for Context<'_> {
    fn drop(&mut self) {
        _ = self.device.egl.destroy_context(self.device.display, self.handle);
    }
}

/// The first one that has `extension`.
fn find_device(egl: &Egl, extension: &str) -> Option<*mut c_void> {
    type Address = extern "system" fn();
    type QueryDevices = unsafe extern "system" fn(egl::Int, *mut *mut c_void, *mut egl::Int) -> egl::Boolean;
    type QueryString = unsafe extern "system" fn(*mut c_void, egl::Int) -> *const c_char;
    let (mut devices, mut count) = ([ptr::null_mut(); 32], 0);
    // SAFETY: The signatures are those of EGL_EXT_device_base. The first call is told the room in
    // `devices`, and the second gives null or a string that lives as long as the device.
    unsafe {
        let query_devices = std::mem::transmute::<Address, QueryDevices>(egl.get_proc_address("eglQueryDevicesEXT")?);
        let query_string =
            std::mem::transmute::<Address, QueryString>(egl.get_proc_address("eglQueryDeviceStringEXT")?);
        query_devices(devices.len() as egl::Int, devices.as_mut_ptr(), &mut count);
        devices.into_iter().take(count as usize).find(|&device| {
            let extensions = query_string(device, egl::EXTENSIONS);
            !extensions.is_null() && CStr::from_ptr(extensions).to_string_lossy().contains(extension)
        })
    }
}
