//! Finds a driver, and opens it with all the features that a module may ask for.

use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::{Mutex, PoisonError};

use ash::prelude::VkResult;
use ash::{ext, khr, vk};
use spirv::Capability;

use crate::features::{self, Features, Need};
use crate::objects::Objects;
use crate::{Error, Scene};

/// It is never closed, since a driver cannot be unloaded while another thread may use it.
pub struct Device {
    pub(crate) raw: ash::Device,
    pub(crate) features: Features,
    pub(crate) limits: vk::PhysicalDeviceLimits,
    pub(crate) memory: vk::PhysicalDeviceMemoryProperties,
    pub(crate) ray_limits: RayLimits,
    pub(crate) feedback: ext::transform_feedback::Device,
    pub(crate) mesh: ext::mesh_shader::Device,
    pub(crate) structures: khr::acceleration_structure::Device,
    pub(crate) rays: khr::ray_tracing_pipeline::Device,
    /// Those that have been built.
    pub(crate) scenes: Mutex<HashMap<Scene, vk::AccelerationStructureKHR>>,
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    version: u32,
    subgroups: vk::SubgroupFeatureFlags,
    extensions: Vec<&'static CStr>,
    family: u32,
    queue: Mutex<vk::Queue>,
}

pub(crate) struct RayLimits {
    pub handle_bytes: usize,
    pub depth: u32,
}

impl Device {
    /// The first GPU with Vulkan 1.2, or else a driver that runs on the CPU. With `is_software`, only the latter.
    pub fn open(is_software: bool) -> Result<Self, Error> {
        let lack = |cause: &dyn std::fmt::Display| Error::NoDriver(cause.to_string());
        // SAFETY: it is the system's loader, and stays loaded.
        let entry = Box::leak(Box::new(unsafe { ash::Entry::load() }.map_err(|cause| lack(&cause))?));
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        // SAFETY: as the crate says.
        unsafe {
            let info = vk::InstanceCreateInfo::default().application_info(&application);
            let instance = entry.create_instance(&info, None).map_err(|cause| lack(&cause))?;
            let fit = |physical| {
                let properties = instance.get_physical_device_properties(physical);
                let is_cpu = properties.device_type == vk::PhysicalDeviceType::CPU;
                let families = instance.get_physical_device_queue_family_properties(physical);
                let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
                let family = families.iter().position(|family| family.queue_flags.contains(both))?;
                let is_fit = properties.api_version >= vk::API_VERSION_1_2 && (is_cpu || !is_software);
                is_fit.then_some((is_cpu, physical, family as u32))
            };
            let all = instance.enumerate_physical_devices().map_err(|cause| lack(&cause))?;
            let best = all.into_iter().filter_map(fit).min_by_key(|found| found.0);
            let wanted = if is_software { "lavapipe is not installed" } else { "none has Vulkan 1.2" };
            let (_, physical, family) = best.ok_or_else(|| lack(&wanted))?;
            Self::create(instance, physical, family).map_err(|cause| lack(&cause))
        }
    }

    fn create(instance: ash::Instance, physical: vk::PhysicalDevice, family: u32) -> VkResult<Self> {
        // SAFETY: as the crate says. Only structures that the driver knows are chained.
        unsafe {
            let offered = instance.enumerate_device_extension_properties(physical)?;
            let is_offered = |name: &&CStr| offered.iter().any(|one| one.extension_name_as_c_str() == Ok(name));
            let extensions = Vec::from_iter(features::extensions().filter(is_offered));
            let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
            let mut rays = vk::PhysicalDeviceRayTracingPipelinePropertiesKHR::default();
            let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
            if extensions.contains(&khr::ray_tracing_pipeline::NAME) {
                all = all.push_next(&mut rays);
            }
            instance.get_physical_device_properties2(physical, &mut all);
            let vk::PhysicalDeviceProperties { api_version: version, limits, .. } = all.properties;
            let has = |need| match need {
                Need::Version(least) => version >= least,
                Need::Extension(name) => extensions.contains(&name),
            };
            let mut features = Features::default();
            features.chain(has, |chain| instance.get_physical_device_features2(physical, chain));
            // It needs an extension that is not turned on.
            features.mesh.primitive_fragment_shading_rate_mesh_shader = vk::FALSE;
            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let names = Vec::from_iter(extensions.iter().map(|name| name.as_ptr()));
            let raw = features.chain(has, |chain| {
                let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
                instance.create_device(physical, &info.push_next(chain), None)
            })?;
            Ok(Self {
                features,
                limits,
                memory: instance.get_physical_device_memory_properties(physical),
                ray_limits: RayLimits {
                    handle_bytes: rays.shader_group_handle_size as usize,
                    depth: rays.max_ray_recursion_depth,
                },
                feedback: ext::transform_feedback::Device::new(&instance, &raw),
                mesh: ext::mesh_shader::Device::new(&instance, &raw),
                structures: khr::acceleration_structure::Device::new(&instance, &raw),
                rays: khr::ray_tracing_pipeline::Device::new(&instance, &raw),
                scenes: Mutex::default(),
                subgroups: subgroups.supported_operations,
                queue: Mutex::new(raw.get_device_queue(family, 0)),
                raw,
                instance,
                physical,
                version,
                extensions,
                family,
            })
        }
    }

    pub fn allows(&self, capability: Capability) -> bool {
        self.features.allow(capability, self.subgroups, &self.extensions)
    }

    /// The last minor version of SPIR-V 1 that it takes.
    pub(crate) fn latest_spirv(&self) -> u32 {
        if self.version >= vk::API_VERSION_1_3 { 6 } else { 5 }
    }

    pub(crate) fn format_features(&self, format: vk::Format) -> vk::FormatProperties {
        // SAFETY: it only reads.
        unsafe { self.instance.get_physical_device_format_properties(self.physical, format) }
    }

    /// Runs the commands that `record` writes, and waits for them.
    pub(crate) fn submit<T>(&self, record: impl FnOnce(vk::CommandBuffer) -> Result<T, Error>) -> Result<T, Error> {
        let (raw, mut objects) = (&self.raw, Objects::new(self));
        // SAFETY: as the crate says. The lock keeps the queue to one thread.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.family);
            let pool = objects.keep(raw.create_command_pool(&info, None), ash::Device::destroy_command_pool)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let lists = raw.allocate_command_buffers(&info)?;
            raw.begin_command_buffer(lists[0], &Default::default())?;
            let result = record(lists[0])?;
            self.barrier(lists[0]);
            raw.end_command_buffer(lists[0])?;
            let queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
            raw.queue_submit(*queue, &[vk::SubmitInfo::default().command_buffers(&lists)], vk::Fence::null())?;
            raw.queue_wait_idle(*queue)?;
            Ok(result)
        }
    }

    /// All that comes after it, and the host, sees all that came before.
    pub(crate) fn barrier(&self, list: vk::CommandBuffer) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stages};
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let (before, after) = (Stages::ALL_COMMANDS, Stages::ALL_COMMANDS | Stages::HOST);
        // SAFETY: the list is being recorded.
        unsafe { self.raw.cmd_pipeline_barrier(list, before, after, Default::default(), &[memory], &[], &[]) }
    }
}
