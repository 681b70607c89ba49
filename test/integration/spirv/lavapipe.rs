//! Runs a compute shader on lavapipe, Mesa's software Vulkan driver.

#![allow(unsafe_code)]

use ash::vk;

/// In each buffer.
pub const WORDS: usize = 1024;
const PUSHED_WORDS: usize = 16;

/// Runs two work groups, and gives what the storage buffer then holds.
///
/// Binding 0 is a uniform buffer and binding 1 a storage buffer, which both start as `data`. The push constants are the
/// address of the storage buffer, and then the start of `data`. `constants` are ids and values to specialise with.
pub fn dispatch(module: &[u32], data: &[u32; WORDS], constants: &[(u32, u32)]) -> Vec<u32> {
    // SAFETY: the caller's module has passed spirv-val, and keeps within the buffers. Every handle is used only
    // between its creation and the end of `run`, and the device is idle before mapped memory is read.
    unsafe { run(module, data, constants) }.expect("lavapipe runs it")
}

unsafe fn run(module: &[u32], data: &[u32; WORDS], constants: &[(u32, u32)]) -> ash::prelude::VkResult<Vec<u32>> {
    // SAFETY: as in `dispatch`.
    unsafe {
        let entry = ash::Entry::load().expect("libvulkan1 is installed");
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
        let instance =
            entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
        let is_software =
            |&found: &_| instance.get_physical_device_properties(found).device_type == vk::PhysicalDeviceType::CPU;
        let physical = instance.enumerate_physical_devices()?.into_iter().find(is_software);
        let physical = physical.expect("mesa-vulkan-drivers is installed");

        let mut newer = vk::PhysicalDeviceVulkan12Features::default();
        let mut middle = vk::PhysicalDeviceVulkan11Features::default();
        let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut newer).push_next(&mut middle);
        instance.get_physical_device_features2(physical, &mut features);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
        let device = instance.create_device(physical, &info, None)?;

        let kinds = [vk::DescriptorType::UNIFORM_BUFFER, vk::DescriptorType::STORAGE_BUFFER];
        let mut buffers = Vec::new();
        for usage in [vk::BufferUsageFlags::UNIFORM_BUFFER, vk::BufferUsageFlags::STORAGE_BUFFER] {
            let usage = usage | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
            let buffer =
                device.create_buffer(&vk::BufferCreateInfo::default().size(4 * WORDS as u64).usage(usage), None)?;
            // Lavapipe has one type of memory, which the host can see.
            let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
            let size = device.get_buffer_memory_requirements(buffer).size;
            let info = vk::MemoryAllocateInfo::default().allocation_size(size).push_next(&mut flags);
            let memory = device.allocate_memory(&info, None)?;
            device.bind_buffer_memory(buffer, memory, 0)?;
            let mapped = device.map_memory(memory, 0, size, Default::default())?.cast::<[u32; WORDS]>();
            mapped.write(*data);
            buffers.push((buffer, memory, mapped));
        }

        let stage = vk::ShaderStageFlags::COMPUTE;
        let binding = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(stage);
        let bindings = [0, 1].map(|index| binding.binding(index).descriptor_type(kinds[index as usize]));
        let sets = [device
            .create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings), None)?];
        let pushed = [vk::PushConstantRange::default().stage_flags(stage).size(4 * PUSHED_WORDS as u32)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&pushed);
        let layout = device.create_pipeline_layout(&info, None)?;
        let sizes = kinds.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 });
        let pool = device
            .create_descriptor_pool(&vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes), None)?;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&sets);
        let set = device.allocate_descriptor_sets(&info)?[0];
        for (index, (buffer, kind)) in (0..).zip(buffers.iter().zip(kinds)) {
            let whole = [vk::DescriptorBufferInfo::default().buffer(buffer.0).range(vk::WHOLE_SIZE)];
            let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(index).descriptor_type(kind);
            device.update_descriptor_sets(&[write.buffer_info(&whole)], &[]);
        }

        let shader = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(module), None)?;
        let entry_of =
            |(index, &(constant_id, _))| vk::SpecializationMapEntry { constant_id, offset: 4 * index, size: 4 };
        let entries: Vec<_> = (0_u32..).zip(constants).map(entry_of).collect();
        let values: Vec<u8> = constants.iter().flat_map(|constant| constant.1.to_ne_bytes()).collect();
        let specialisation = vk::SpecializationInfo::default().map_entries(&entries).data(&values);
        let info = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(shader).name(c"main");
        let info =
            vk::ComputePipelineCreateInfo::default().layout(layout).stage(info.specialization_info(&specialisation));
        let pipeline =
            device.create_compute_pipelines(Default::default(), &[info], None).map_err(|failed| failed.1)?[0];

        let address = device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffers[1].0));
        let rest = data[..PUSHED_WORDS - 2].iter().flat_map(|word| word.to_ne_bytes());
        let pushed: Vec<u8> = address.to_ne_bytes().into_iter().chain(rest).collect();
        let commands = device.create_command_pool(&Default::default(), None)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(commands).command_buffer_count(1);
        let list = device.allocate_command_buffers(&info)?;
        device.begin_command_buffer(list[0], &Default::default())?;
        device.cmd_bind_pipeline(list[0], vk::PipelineBindPoint::COMPUTE, pipeline);
        device.cmd_bind_descriptor_sets(list[0], vk::PipelineBindPoint::COMPUTE, layout, 0, &[set], &[]);
        device.cmd_push_constants(list[0], layout, stage, 0, &pushed);
        device.cmd_dispatch(list[0], 2, 1, 1);
        device.end_command_buffer(list[0])?;
        let submission = vk::SubmitInfo::default().command_buffers(&list);
        device.queue_submit(device.get_device_queue(0, 0), &[submission], Default::default())?;
        device.device_wait_idle()?;
        let result = buffers[1].2.read().to_vec();

        device.destroy_command_pool(commands, None);
        device.destroy_pipeline(pipeline, None);
        device.destroy_shader_module(shader, None);
        device.destroy_descriptor_pool(pool, None);
        device.destroy_pipeline_layout(layout, None);
        device.destroy_descriptor_set_layout(sets[0], None);
        for (buffer, memory, _) in buffers {
            device.destroy_buffer(buffer, None);
            device.free_memory(memory, None);
        }
        device.destroy_device(None);
        instance.destroy_instance(None);
        // Unloading the driver while other tests use it is not safe.
        std::mem::forget(entry);
        Ok(result)
    }
}
