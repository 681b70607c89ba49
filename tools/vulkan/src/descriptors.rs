//! Lays out descriptor sets, and fills them.

use std::collections::BTreeMap;

use ash::prelude::VkResult;
use ash::vk::{self, DescriptorType as Kind, ImageUsageFlags};

use crate::objects::{Buffer, Image, Objects};
use crate::{Design, Error, Format, Inputs, Resource, Sampler, Slot};

pub struct Layout {
    pub handle: vk::PipelineLayout,
    sets: Vec<vk::DescriptorSetLayout>,
}

/// The sets of one run, and what of theirs is needed again. Each is by its descriptor and element.
#[derive(Default)]
pub struct Bound {
    pub sets: Vec<vk::DescriptorSet>,
    pub attachments: BTreeMap<(Slot, usize), Image>,
    pub images: Vec<((Slot, usize), Image, Format)>,
    pub texel_buffers: Vec<((Slot, usize), Buffer, Format)>,
}

fn check_limits(design: &Design, limits: &vk::PhysicalDeviceLimits) -> Result<(), Error> {
    let count = |kinds: &[Kind]| {
        design.descriptors.values().filter(|own| kinds.contains(&own.0)).map(|own| u64::from(own.1)).sum::<u64>()
    };
    let (combined, sets) = (Kind::COMBINED_IMAGE_SAMPLER, design.descriptors.keys().last());
    let textures = [Kind::SAMPLED_IMAGE, combined, Kind::UNIFORM_TEXEL_BUFFER];
    let images = [Kind::STORAGE_IMAGE, Kind::STORAGE_TEXEL_BUFFER];
    let needs = [
        ("descriptor sets", sets.map_or(0, |slot| u64::from(slot.0) + 1), limits.max_bound_descriptor_sets),
        ("bytes of push constants", design.pushed_bytes as u64, limits.max_push_constants_size),
        ("uniform buffers", count(&[Kind::UNIFORM_BUFFER]), limits.max_per_stage_descriptor_uniform_buffers),
        ("storage buffers", count(&[Kind::STORAGE_BUFFER]), limits.max_per_stage_descriptor_storage_buffers),
        ("samplers", count(&[Kind::SAMPLER, combined]), limits.max_per_stage_descriptor_samplers),
        ("textures", count(&textures), limits.max_per_stage_descriptor_sampled_images),
        ("storage images", count(&images), limits.max_per_stage_descriptor_storage_images),
    ];
    let over = needs.into_iter().find(|&(_, needed, most)| needed > most.into());
    over.map_or(Ok(()), |(what, needed, _)| Err(Error::Lacks(format!("room for {needed} {what}"))))
}

impl Layout {
    pub fn new(objects: &mut Objects<'_>, design: &Design) -> Result<Self, Error> {
        check_limits(design, &objects.device.limits)?;
        let (raw, mut sets) = (&objects.device.raw, Vec::new());
        let binding = |(slot, &(kind, count)): (&Slot, &(Kind, u32))| {
            let is_attachment = kind == Kind::INPUT_ATTACHMENT;
            let stages = if is_attachment { vk::ShaderStageFlags::FRAGMENT } else { vk::ShaderStageFlags::ALL };
            let binding = vk::DescriptorSetLayoutBinding::default().binding(slot.1).stage_flags(stages);
            binding.descriptor_type(kind).descriptor_count(count)
        };
        // SAFETY: as the crate says.
        unsafe {
            for set in 0..design.descriptors.keys().last().map_or(0, |slot| slot.0 + 1) {
                let bindings = Vec::from_iter(design.descriptors.range((set, 0)..(set + 1, 0)).map(binding));
                let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
                let made = raw.create_descriptor_set_layout(&info, None);
                sets.push(objects.keep(made, ash::Device::destroy_descriptor_set_layout)?);
            }
            let size = design.pushed_bytes as u32;
            let pushed = (size > 0).then_some(vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL));
            let pushed = pushed.map(|range| range.size(size));
            let info =
                vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(pushed.as_slice());
            let handle = objects.keep(raw.create_pipeline_layout(&info, None), ash::Device::destroy_pipeline_layout)?;
            Ok(Self { handle, sets })
        }
    }

    /// `list` gets the commands that fill the images.
    pub fn bind(
        &self,
        objects: &mut Objects<'_>,
        list: vk::CommandBuffer,
        design: &Design,
        (inputs, buffers): (&Inputs, &[Buffer]),
    ) -> Result<Bound, Error> {
        let (raw, mut bound) = (&objects.device.raw, Bound::default());
        if self.sets.is_empty() {
            return Ok(bound);
        }
        let size = |&(ty, descriptor_count): &(Kind, u32)| vk::DescriptorPoolSize { ty, descriptor_count };
        let sizes = Vec::from_iter(design.descriptors.values().map(size));
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(self.sets.len() as u32).pool_sizes(&sizes);
        // SAFETY: as the crate says.
        bound.sets = unsafe {
            let pool = objects.keep(raw.create_descriptor_pool(&info, None), ash::Device::destroy_descriptor_pool)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&self.sets);
            raw.allocate_descriptor_sets(&info)?
        };
        for (&slot, &(kind, count)) in &design.descriptors {
            let given = inputs.resources.get(&slot).filter(|given| given.len() == count as usize);
            for (element, resource) in given.ok_or(Error::Unbound(slot))?.iter().enumerate() {
                bound.write(objects, list, (slot, element), kind, (resource, buffers))?;
            }
        }
        Ok(bound)
    }
}

impl Bound {
    fn write(
        &mut self,
        objects: &mut Objects<'_>,
        list: vk::CommandBuffer,
        place @ (slot, element): (Slot, usize),
        kind: Kind,
        (resource, buffers): (&Resource, &[Buffer]),
    ) -> Result<(), Error> {
        let device = objects.device;
        let write = vk::WriteDescriptorSet::default().dst_set(self.sets[slot.0 as usize]).dst_binding(slot.1);
        let write = write.dst_array_element(element as u32).descriptor_type(kind).descriptor_count(1);
        // SAFETY: each write is of the kind that the layout has there.
        let update = |write: vk::WriteDescriptorSet<'_>| unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
        let usage = match kind {
            Kind::STORAGE_IMAGE => Some(ImageUsageFlags::STORAGE),
            Kind::INPUT_ATTACHMENT => Some(ImageUsageFlags::INPUT_ATTACHMENT),
            Kind::SAMPLED_IMAGE | Kind::COMBINED_IMAGE_SAMPLER => Some(ImageUsageFlags::SAMPLED),
            _ => None,
        };
        match (kind, resource, usage) {
            (Kind::UNIFORM_BUFFER | Kind::STORAGE_BUFFER, &Resource::Buffer(index), _) => {
                let whole = vk::DescriptorBufferInfo::default().buffer(buffers[index].handle).range(vk::WHOLE_SIZE);
                update(write.buffer_info(&[whole]));
            }
            (Kind::UNIFORM_TEXEL_BUFFER | Kind::STORAGE_TEXEL_BUFFER, Resource::Texture(texture, _), _) => {
                let (buffer, format) = (objects.buffer(&texture.format.pack(&texture.words))?, texture.format);
                let info = vk::BufferViewCreateInfo::default().buffer(buffer.handle).format(format.code);
                // SAFETY: as the crate says.
                let view = unsafe { device.raw.create_buffer_view(&info.range(vk::WHOLE_SIZE), None) };
                update(write.texel_buffer_view(&[objects.keep(view, ash::Device::destroy_buffer_view)?]));
                self.texel_buffers.extend((kind == Kind::STORAGE_TEXEL_BUFFER).then_some((place, buffer, format)));
            }
            (_, Resource::Texture(texture, how), Some(usage)) => {
                let image = objects.image(list, texture, usage)?;
                let mut info = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
                match kind {
                    Kind::COMBINED_IMAGE_SAMPLER => info.sampler = sampler(objects, *how)?,
                    Kind::STORAGE_IMAGE if !texture.is_multisampled => self.images.push((place, image, texture.format)),
                    Kind::INPUT_ATTACHMENT => _ = self.attachments.insert(place, image),
                    _ => {}
                }
                update(write.image_info(&[info.image_view(image.view)]));
            }
            (Kind::SAMPLER, Resource::Sampler(how), _) => {
                update(write.image_info(&[vk::DescriptorImageInfo::default().sampler(sampler(objects, *how)?)]));
            }
            (Kind::ACCELERATION_STRUCTURE_KHR, &Resource::Scene(scene), _) => {
                let scenes = [device.scene(scene)?];
                let mut more =
                    vk::WriteDescriptorSetAccelerationStructureKHR::default().acceleration_structures(&scenes);
                update(write.push_next(&mut more));
            }
            _ => return Err(Error::Unbound(slot)),
        }
        Ok(())
    }
}

fn sampler(objects: &mut Objects<'_>, how: Sampler) -> VkResult<vk::Sampler> {
    let (filter, between_levels) = match how.is_filtered {
        true => (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR),
        false => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST),
    };
    let info = vk::SamplerCreateInfo::default().mag_filter(filter).min_filter(filter).mipmap_mode(between_levels);
    let info = info.max_lod(vk::LOD_CLAMP_NONE).compare_enable(how.compares).compare_op(vk::CompareOp::LESS_OR_EQUAL);
    // SAFETY: as the crate says.
    let sampler = unsafe { objects.device.raw.create_sampler(&info, None) };
    objects.keep(sampler, ash::Device::destroy_sampler)
}
