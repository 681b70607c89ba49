//! Finds a driver through EGL, which is loaded at run time so that the program starts without it.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use glow::HasContext;
use khronos_egl as egl;

use crate::{Api, Error, Job, Outcome, execute};

type Egl = egl::DynamicInstance<egl::EGL1_5>;

const PLATFORM_DEVICE: egl::Enum = 0x313F;
const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;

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
    egl: Egl,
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
        let (platform, native) = match driver {
            Driver::Default => (PLATFORM_SURFACELESS, egl::DEFAULT_DISPLAY),
            Driver::Software => {
                let device = software_device(&egl);
                (PLATFORM_DEVICE, device.ok_or_else(|| Error::NoDriver("no device renders in software".into()))?)
            }
        };
        // SAFETY: Each platform is given the kind of native display that its extension asks for.
        let display = unsafe { egl.get_platform_display(platform, native, &[egl::ATTRIB_NONE]) }?;
        egl.initialize(display)?;
        Ok(Self { egl, display })
    }

    /// The driver's name for itself.
    pub fn renderer(&self) -> Result<String, Error> {
        // SAFETY: The context is current, and the call takes no pointer.
        self.with_context(Api::Es, |gl| Ok(unsafe { gl.get_parameter_string(glow::RENDERER) }))
    }

    pub fn run(&self, job: &Job) -> Result<Outcome, Error> {
        self.with_context(job.api, |gl| execute::run(gl, job))
    }

    /// The context is new, so no state passes from one job to the next, and its objects die with it.
    fn with_context<T>(&self, api: Api, work: impl FnOnce(&glow::Context) -> Result<T, Error>) -> Result<T, Error> {
        let Self { egl, display } = self;
        let compatibility = [egl::CONTEXT_OPENGL_PROFILE_MASK, egl::CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT];
        let (name, kind, major, profile) = match api {
            Api::Desktop => (egl::OPENGL_API, egl::OPENGL_BIT, 4, &compatibility[..]),
            Api::Es => (egl::OPENGL_ES_API, egl::OPENGL_ES3_BIT, 3, &[][..]),
        };
        egl.bind_api(name)?;
        let config = egl
            .choose_first_config(
                *display,
                &[egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, kind, egl::NONE],
            )?
            .ok_or_else(|| Error::NoDriver(format!("no configuration is for {api:?}")))?;
        let attributes = [&[egl::CONTEXT_MAJOR_VERSION, major], profile, &[egl::NONE]].concat();
        let context = egl.create_context(*display, config, None, &attributes)?;
        let result = egl.make_current(*display, None, None, Some(context)).map_err(Error::from).and_then(|()| {
            let address = |name: &str| egl.get_proc_address(name).map_or(ptr::null(), |found| found as *const c_void);
            // SAFETY: The addresses are EGL's own, and the context stays current while they are used.
            work(&unsafe { glow::Context::from_loader_function(address) })
        });
        egl.make_current(*display, None, None, None)?;
        egl.destroy_context(*display, context)?;
        result
    }
}

fn software_device(egl: &Egl) -> Option<*mut c_void> {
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
            !extensions.is_null() && CStr::from_ptr(extensions).to_string_lossy().contains("EGL_MESA_device_software")
        })
    }
}
