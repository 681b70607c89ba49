//! Makes buffers and images, and destroys all that was made when it is dropped.

use ash::prelude::VkResult;
use ash::vk::{self, BufferUsageFlags as Usage, ImageUsageFlags, ImageViewType};

use crate::{Device, Error, Format, Memory, Texture};

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

pub struct Objects<'d> {
    pub device: &'d Device,
    destroyers: Vec<Box<dyn FnOnce() + 'd>>,
}

/// It is of use only while its [`Objects`] live.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub handle: vk::Buffer,
    /// 0 if the driver gives none.
    pub address: u64,
    mapped: *mut u8,
    size: usize,
}

/// It is always in the general layout.
#[derive(Clone, Copy)]
pub struct Image {
    pub view: vk::ImageView,
    handle: vk::Image,
    first_level: vk::BufferImageCopy,
    bytes: usize,
}

impl Buffer {
    pub fn write(self, offset: usize, bytes: &[u8]) {
        assert!(offset + bytes.len() <= self.size);
        // SAFETY: it is within the mapping.
        unsafe { self.mapped.add(offset).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }

    /// The first `size` bytes, or all if it has fewer.
    pub fn read(self, size: usize) -> Vec<u8> {
        // SAFETY: it is within the mapping.
        unsafe { std::slice::from_raw_parts(self.mapped, size.min(self.size)) }.to_vec()
    }

    pub fn words(self, size: usize) -> Vec<u32> {
        self.read(size).chunks_exact(4).map(bytemuck::pod_read_unaligned).collect()
    }
}

impl Memory {
    /// With the addresses of `buffers` in their places.
    pub(crate) fn resolved(&self, buffers: &[Buffer]) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for &(offset, buffer) in &self.addresses {
            bytes[offset..offset + 8].copy_from_slice(&buffers[buffer].address.to_le_bytes());
        }
        bytes
    }
}

impl<'d> Objects<'d> {
    pub fn new(device: &'d Device) -> Self {
        Self { device, destroyers: Vec::new() }
    }

    pub fn keep<T: Copy + 'd>(&mut self, made: VkResult<T>, destroy: Destroy<T>) -> VkResult<T> {
        let raw = &self.device.raw;
        // SAFETY: it is destroyed once, and before what it was made from.
        made.inspect(|&handle| self.destroyers.push(Box::new(move || unsafe { destroy(raw, handle, None) })))
    }

    fn memory(&mut self, needs: vk::MemoryRequirements, wanted: vk::MemoryPropertyFlags) -> VkResult<vk::DeviceMemory> {
        let mut types = (0_u32..).zip(self.device.memory.memory_types_as_slice());
        let found = types.find(|(at, ty)| needs.memory_type_bits >> at & 1 == 1 && ty.property_flags.contains(wanted));
        let (index, _) = found.ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        let mut flags = vk::MemoryAllocateFlagsInfo::default();
        if self.device.features.two.buffer_device_address != 0 {
            flags.flags = vk::MemoryAllocateFlags::DEVICE_ADDRESS;
        }
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: as the crate says.
        let memory = unsafe { self.device.raw.allocate_memory(&info.push_next(&mut flags), None) };
        self.keep(memory, ash::Device::free_memory)
    }

    /// It serves every purpose, and holds anything until it is written.
    pub fn room(&mut self, size: usize) -> VkResult<Buffer> {
        let (Device { raw, features, .. }, size) = (self.device, size.max(4));
        let has_address = features.two.buffer_device_address != 0;
        let plain = Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER;
        let plain = plain | Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER | Usage::VERTEX_BUFFER;
        let more = [
            (features.two.buffer_device_address, Usage::SHADER_DEVICE_ADDRESS),
            (features.feedback.transform_feedback, Usage::TRANSFORM_FEEDBACK_BUFFER_EXT),
            (features.feedback.transform_feedback, Usage::TRANSFORM_FEEDBACK_COUNTER_BUFFER_EXT),
            (features.scene.acceleration_structure, Usage::ACCELERATION_STRUCTURE_STORAGE_KHR),
            (features.scene.acceleration_structure, Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR),
            (features.rays.ray_tracing_pipeline, Usage::SHADER_BINDING_TABLE_KHR),
        ];
        let usage = more.into_iter().filter(|row| row.0 != 0).fold(plain, |all, row| all | row.1);
        // SAFETY: as the crate says.
        unsafe {
            let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
            let handle = self.keep(raw.create_buffer(&info, None), ash::Device::destroy_buffer)?;
            let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let memory = self.memory(raw.get_buffer_memory_requirements(handle), visible)?;
            raw.bind_buffer_memory(handle, memory, 0)?;
            let mapped = raw.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast();
            let info = vk::BufferDeviceAddressInfo::default().buffer(handle);
            let address = if has_address { raw.get_buffer_device_address(&info) } else { 0 };
            Ok(Buffer { handle, address, mapped, size })
        }
    }

    pub fn buffer(&mut self, bytes: &[u8]) -> VkResult<Buffer> {
        self.room(bytes.len()).inspect(|buffer| buffer.write(0, bytes))
    }

    /// `list` gets the commands that fill it, if it has texels.
    pub fn image(
        &mut self,
        list: vk::CommandBuffer,
        texture: &Texture,
        usage: ImageUsageFlags,
    ) -> Result<Image, Error> {
        let (raw, &Texture { shape, format, extent, .. }) = (&self.device.raw, texture);
        let can_store = self.device.format_features(format.code).optimal_tiling_features;
        if usage == ImageUsageFlags::STORAGE && !can_store.contains(vk::FormatFeatureFlags::STORAGE_IMAGE) {
            return Err(Error::Lacks(format!("storage images of {:?}", format.code)));
        }
        let (ty, layers) = match shape {
            ImageViewType::TYPE_1D | ImageViewType::TYPE_1D_ARRAY => (vk::ImageType::TYPE_1D, extent[2]),
            ImageViewType::TYPE_3D => (vk::ImageType::TYPE_3D, 1),
            _ => (vk::ImageType::TYPE_2D, extent[2]),
        };
        let (mut copies, mut offset) = (Vec::new(), 0);
        for (level, [width, height, depth]) in (0..).zip(texture.levels()) {
            let part = vk::ImageSubresourceLayers::default().aspect_mask(format.aspect()).layer_count(layers);
            let copy = vk::BufferImageCopy::default().buffer_offset(offset).image_subresource(part.mip_level(level));
            copies.push(copy.image_extent(vk::Extent3D { width, height, depth: depth / layers }));
            offset += u64::from(width * height * depth) * format.bytes() as u64;
        }
        let is_cube = matches!(shape, ImageViewType::CUBE | ImageViewType::CUBE_ARRAY);
        let info = vk::ImageCreateInfo::default()
            .flags(if is_cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() })
            .image_type(ty)
            .format(format.code)
            .extent(copies[0].image_extent)
            .mip_levels(copies.len() as u32)
            .array_layers(layers)
            .samples(if texture.is_multisampled { vk::SampleCountFlags::TYPE_4 } else { vk::SampleCountFlags::TYPE_1 })
            .usage(usage | ImageUsageFlags::TRANSFER_SRC | ImageUsageFlags::TRANSFER_DST);
        let whole = vk::ImageSubresourceRange::default().aspect_mask(format.aspect()).layer_count(layers);
        let (whole, general) = (whole.level_count(info.mip_levels), vk::ImageLayout::GENERAL);
        assert!(texture.words.is_empty() || texture.words.len() == texture.word_count());
        // SAFETY: as the crate says. The copies cover exactly the texels that there are.
        unsafe {
            let handle = self.keep(raw.create_image(&info, None), ash::Device::destroy_image)?;
            let memory = self.memory(raw.get_image_memory_requirements(handle), Default::default())?;
            raw.bind_image_memory(handle, memory, 0)?;
            let change = vk::ImageMemoryBarrier::default().image(handle).subresource_range(whole).new_layout(general);
            let change = change.dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
            let all = vk::PipelineStageFlags::ALL_COMMANDS;
            raw.cmd_pipeline_barrier(list, all, all, Default::default(), &[], &[], &[change]);
            if texture.is_multisampled {
                for (layer, &uint32) in (0..layers).zip(texture.words.as_chunks().0) {
                    let range = whole.base_array_layer(layer).layer_count(1);
                    raw.cmd_clear_color_image(list, handle, general, &vk::ClearColorValue { uint32 }, &[range]);
                }
            } else if !texture.words.is_empty() {
                let texels = self.buffer(&format.pack(&texture.words))?;
                raw.cmd_copy_buffer_to_image(list, texels.handle, handle, general, &copies);
            }
            let info = vk::ImageViewCreateInfo::default().image(handle).view_type(shape).format(format.code);
            let view = raw.create_image_view(&info.subresource_range(whole), None);
            let view = self.keep(view, ash::Device::destroy_image_view)?;
            let bytes = extent.iter().product::<u32>() as usize * format.bytes();
            Ok(Image { view, handle, first_level: copies[0], bytes })
        }
    }

    /// A square to draw on.
    pub fn target(&mut self, list: vk::CommandBuffer, format: Format, side: u32) -> Result<Image, Error> {
        let (shape, extent) = (ImageViewType::TYPE_2D, [side, side, 1]);
        let texture = Texture { shape, format, extent, has_levels: false, is_multisampled: false, words: Vec::new() };
        match format {
            Format::DEPTH => self.image(list, &texture, ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT),
            _ => self.image(list, &texture, ImageUsageFlags::COLOR_ATTACHMENT),
        }
    }

    /// A buffer that holds the first level of `image` once `list` has run.
    pub fn copy_of(&mut self, list: vk::CommandBuffer, image: Image) -> VkResult<Buffer> {
        let (buffer, layout) = (self.room(image.bytes)?, vk::ImageLayout::GENERAL);
        // SAFETY: the buffer is as large as the level.
        unsafe {
            self.device.raw.cmd_copy_image_to_buffer(list, image.handle, layout, buffer.handle, &[image.first_level]);
        }
        Ok(buffer)
    }
}

impl Drop for Objects<'_> {
    fn drop(&mut self) {
        self.destroyers.drain(..).rev().for_each(|destroy| destroy());
    }
}
