//! Draws with a [`Pipeline`] on lavapipe.

#![allow(unsafe_code)]

use std::sync::Mutex;

use ash::prelude::VkResult;
use ash::vk::{self, DescriptorType, ImageAspectFlags, ImageLayout, ImageUsageFlags};

use super::pipelines::{COLOUR, DEPTH, Pipeline, SIZE, device};

/// Vertices, texels or pixels.
pub type Vectors = Vec<[f32; 4]>;

pub struct Inputs<'a> {
    pub positions: &'a [[f32; 4]],
    /// Of a square texture, for every sampler. It repeats, and is filtered.
    pub texels: &'a [[f32; 4]],
    /// For every uniform block, which must be no larger.
    pub uniforms: &'a [[f32; 4]],
    pub culls: bool,
}

/// Gives the rows in the order of memory, which is top first. Where nothing is drawn they hold zeros.
pub fn draw(pipeline: &Pipeline, inputs: &Inputs<'_>) -> Vectors {
    static QUEUE: Mutex<()> = Mutex::new(());
    let _turn = QUEUE.lock();
    // SAFETY: the lock keeps the queue to one thread. Lavapipe has one type of memory, which the host can see, and it is
    // read and freed only once the queue is idle.
    unsafe { Objects::default().draw(pipeline, inputs) }.expect("lavapipe draws it")
}

/// What to destroy after the draw, in reverse.
#[derive(Default)]
struct Objects(Vec<Box<dyn FnOnce()>>);

impl Drop for Objects {
    fn drop(&mut self) {
        self.0.drain(..).rev().for_each(|destroy| destroy());
    }
}

struct Image {
    handle: vk::Image,
    view: vk::ImageView,
    range: vk::ImageSubresourceRange,
    mapped: *mut u8,
}

impl Image {
    /// Of a colour image.
    unsafe fn row(&self, y: usize) -> *mut [f32; 4] {
        let level = vk::ImageSubresource::default().aspect_mask(self.range.aspect_mask);
        // SAFETY: the caller keeps within the image, whose tiling is linear.
        unsafe {
            let layout = device().get_image_subresource_layout(self.handle, level);
            self.mapped.add(layout.offset as usize + y * layout.row_pitch as usize).cast()
        }
    }
}

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

impl Objects {
    fn keep<T: Copy + 'static>(&mut self, made: VkResult<T>, destroy: Destroy<T>) -> VkResult<T> {
        // SAFETY: as in `draw`.
        made.inspect(|&handle| self.0.push(Box::new(move || unsafe { destroy(device(), handle, None) })))
    }

    unsafe fn memory(&mut self, size: u64) -> VkResult<(vk::DeviceMemory, *mut u8)> {
        let info = vk::MemoryAllocateInfo::default().allocation_size(size);
        // SAFETY: as in `draw`.
        unsafe {
            let memory = self.keep(device().allocate_memory(&info, None), ash::Device::free_memory)?;
            Ok((memory, device().map_memory(memory, 0, size, Default::default())?.cast()))
        }
    }

    unsafe fn buffer(&mut self, data: &[[f32; 4]], usage: vk::BufferUsageFlags) -> VkResult<vk::Buffer> {
        let info = vk::BufferCreateInfo::default().size(size_of_val(data) as u64).usage(usage);
        // SAFETY: the memory is at least as large as the data.
        unsafe {
            let buffer = self.keep(device().create_buffer(&info, None), ash::Device::destroy_buffer)?;
            let (memory, mapped) = self.memory(device().get_buffer_memory_requirements(buffer).size)?;
            mapped.cast::<[f32; 4]>().copy_from(data.as_ptr(), data.len());
            device().bind_buffer_memory(buffer, memory, 0).map(|()| buffer)
        }
    }

    unsafe fn image(&mut self, side: u32, usage: ImageUsageFlags) -> VkResult<Image> {
        let (format, aspect, tiling) = match usage {
            ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT => (DEPTH, ImageAspectFlags::DEPTH, vk::ImageTiling::OPTIMAL),
            _ => (COLOUR, ImageAspectFlags::COLOR, vk::ImageTiling::LINEAR),
        };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width: side, height: side, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .tiling(tiling)
            .usage(usage)
            .initial_layout(ImageLayout::PREINITIALIZED);
        let range = vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1);
        // SAFETY: as in `draw`.
        unsafe {
            let handle = self.keep(device().create_image(&info, None), ash::Device::destroy_image)?;
            let (memory, mapped) = self.memory(device().get_image_memory_requirements(handle).size)?;
            device().bind_image_memory(handle, memory, 0)?;
            let info = vk::ImageViewCreateInfo::default().image(handle).view_type(vk::ImageViewType::TYPE_2D);
            let view = device().create_image_view(&info.format(format).subresource_range(range), None);
            Ok(Image { handle, view: self.keep(view, ash::Device::destroy_image_view)?, range, mapped })
        }
    }

    unsafe fn sets(
        &mut self,
        pipeline: &Pipeline,
        inputs: &Inputs<'_>,
        texture: &Image,
    ) -> VkResult<Vec<vk::DescriptorSet>> {
        let kinds = [DescriptorType::UNIFORM_BUFFER, DescriptorType::COMBINED_IMAGE_SAMPLER];
        assert!(pipeline.descriptors.values().all(|(kind, count)| kinds.contains(kind) && *count == 1));
        let sizes = kinds.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: pipeline.descriptors.len() as u32 });
        // SAFETY: each write is of the kind that the layout has there.
        unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(pipeline.sets.len() as u32).pool_sizes(&sizes);
            let pool = self.keep(device().create_descriptor_pool(&info, None), ash::Device::destroy_descriptor_pool)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&pipeline.sets);
            let sets = device().allocate_descriptor_sets(&info)?;
            let info = vk::SamplerCreateInfo::default().mag_filter(vk::Filter::LINEAR).min_filter(vk::Filter::LINEAR);
            let sampler = self.keep(device().create_sampler(&info, None), ash::Device::destroy_sampler)?;
            let image =
                [vk::DescriptorImageInfo { sampler, image_view: texture.view, image_layout: ImageLayout::GENERAL }];
            let buffer = self.buffer(inputs.uniforms, vk::BufferUsageFlags::UNIFORM_BUFFER)?;
            let buffer = [vk::DescriptorBufferInfo::default().buffer(buffer).range(vk::WHOLE_SIZE)];
            for (&(set, binding), &(kind, _)) in &pipeline.descriptors {
                let write = vk::WriteDescriptorSet::default().dst_set(sets[set as usize]).dst_binding(binding);
                device().update_descriptor_sets(
                    &[write.descriptor_type(kind).image_info(&image).buffer_info(&buffer)],
                    &[],
                );
            }
            Ok(sets)
        }
    }

    unsafe fn draw(&mut self, pipeline: &Pipeline, inputs: &Inputs<'_>) -> VkResult<Vectors> {
        let (device, side, size) = (device(), inputs.texels.len().isqrt(), u32::from(SIZE));
        // SAFETY: as in `draw`.
        unsafe {
            let texture = self.image(side as u32, ImageUsageFlags::SAMPLED)?;
            inputs.texels.chunks(side).enumerate().for_each(|(y, row)| texture.row(y).copy_from(row.as_ptr(), side));
            let colour = self.image(size, ImageUsageFlags::COLOR_ATTACHMENT)?;
            let depth = self.image(size, ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT)?;
            let vertices = self.buffer(inputs.positions, vk::BufferUsageFlags::VERTEX_BUFFER)?;
            let sets = self.sets(pipeline, inputs, &texture)?;

            let pool =
                self.keep(device.create_command_pool(&Default::default(), None), ash::Device::destroy_command_pool)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let list = device.allocate_command_buffers(&info)?[0];
            device.begin_command_buffer(list, &Default::default())?;
            let change = vk::ImageMemoryBarrier::default()
                .old_layout(ImageLayout::PREINITIALIZED)
                .new_layout(ImageLayout::GENERAL);
            let changes =
                [&texture, &colour, &depth].map(|image| change.image(image.handle).subresource_range(image.range));
            let all = vk::PipelineStageFlags::ALL_COMMANDS;
            device.cmd_pipeline_barrier(list, all, all, Default::default(), &[], &[], &changes);
            let cleared = vk::RenderingAttachmentInfo::default()
                .image_layout(ImageLayout::GENERAL)
                .load_op(vk::AttachmentLoadOp::CLEAR);
            let far = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };
            let (colours, depths) =
                ([cleared.image_view(colour.view)], cleared.image_view(depth.view).clear_value(far));
            let info = vk::RenderingInfo::default().render_area(vk::Extent2D { width: size, height: size }.into());
            device
                .cmd_begin_rendering(list, &info.layer_count(1).color_attachments(&colours).depth_attachment(&depths));
            device.cmd_bind_pipeline(list, vk::PipelineBindPoint::GRAPHICS, pipeline.handle);
            device
                .cmd_set_cull_mode(list, if inputs.culls { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE });
            device.cmd_bind_descriptor_sets(list, vk::PipelineBindPoint::GRAPHICS, pipeline.layout, 0, &sets, &[]);
            device.cmd_bind_vertex_buffers(list, 0, &[vertices], &[0]);
            device.cmd_draw(list, inputs.positions.len() as u32, 1, 0, 0);
            device.cmd_end_rendering(list);
            device.end_command_buffer(list)?;
            let queue = device.get_device_queue(0, 0);
            device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&[list])], Default::default())?;
            device.queue_wait_idle(queue)?;
            Ok((0..SIZE.into()).flat_map(|y| std::slice::from_raw_parts(colour.row(y), SIZE.into()).to_vec()).collect())
        }
    }
}
