//! Ray-tracing pipelines, and their shader binding tables.

use ash::prelude::VkResult;
use ash::vk::{self, RayTracingShaderGroupTypeKHR as GroupType};

use crate::objects::Objects;
use crate::{Device, Error, Pipeline, Rays};

/// A trace can choose among this many misses, and this many hits for each instance.
pub const RECORDS: usize = 16;
/// The most that any driver asks of the start of a table, in bytes.
const ALIGNMENT: usize = 64;
/// Of traces within traces.
const DEPTH: u32 = 8;

/// Triangles and boxes around the origin, most of them along z, of which none is opaque. The hit records of the
/// triangles start at `first_record`, and those of the boxes [`RECORDS`] later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scene {
    pub first_record: usize,
    pub has_boxes: bool,
}

/// Each number is that of a shader in the design. With none it runs nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HitGroup {
    pub closest: Option<usize>,
    pub any: Option<usize>,
    /// It is for boxes if it has one.
    pub intersection: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Group {
    General(usize),
    Hit(HitGroup),
}

impl Rays {
    /// The records of the four tables, in the order in which a trace takes them.
    fn tables(&self) -> [Vec<Option<Group>>; 4] {
        let general = |all: &[Option<usize>]| all.iter().map(|shader| shader.map(Group::General)).collect();
        let hits = self.hits.iter().map(|&group| Some(Group::Hit(group))).collect();
        [general(&[Some(self.generation)]), general(&self.misses), hits, general(&self.callables)]
    }

    fn groups(&self) -> Vec<Group> {
        let mut groups = Vec::new();
        for group in self.tables().into_iter().flatten().flatten() {
            groups.extend((!groups.contains(&group)).then_some(group));
        }
        groups
    }
}

pub fn build(
    device: &Device,
    table: &Rays,
    stages: &[vk::PipelineShaderStageCreateInfo<'_>],
    layout: vk::PipelineLayout,
) -> VkResult<Vec<vk::Pipeline>> {
    let number = |shader: Option<usize>| shader.map_or(vk::SHADER_UNUSED_KHR, |index| index as u32);
    let info = |group| {
        let (ty, general, hit) = match group {
            Group::General(shader) => (GroupType::GENERAL, Some(shader), HitGroup::default()),
            Group::Hit(hit) if hit.intersection.is_some() => (GroupType::PROCEDURAL_HIT_GROUP, None, hit),
            Group::Hit(hit) => (GroupType::TRIANGLES_HIT_GROUP, None, hit),
        };
        vk::RayTracingShaderGroupCreateInfoKHR::default()
            .ty(ty)
            .general_shader(number(general))
            .closest_hit_shader(number(hit.closest))
            .any_hit_shader(number(hit.any))
            .intersection_shader(number(hit.intersection))
    };
    let groups = Vec::from_iter(table.groups().into_iter().map(info));
    let info = vk::RayTracingPipelineCreateInfoKHR::default().stages(stages).groups(&groups).layout(layout);
    let infos = [info.max_pipeline_ray_recursion_depth(DEPTH.min(device.ray_limits.depth))];
    // SAFETY: as the crate says. The capabilities of the modules have shown that the driver has the extension.
    let built =
        unsafe { device.rays.create_ray_tracing_pipelines(Default::default(), Default::default(), &infos, None) };
    built.map_err(|pair| pair.1)
}

impl Pipeline<'_> {
    pub(crate) fn trace(
        &self,
        objects: &mut Objects<'_>,
        list: vk::CommandBuffer,
        table: &Rays,
        data: &[u8],
        [x, y, z]: [u32; 3],
    ) -> Result<(), Error> {
        let (Device { rays, ray_limits, .. }, groups) = (objects.device, table.groups());
        let (size, count) = (ray_limits.handle_bytes, groups.len());
        let stride = (size + data.len()).next_multiple_of(ALIGNMENT);
        // SAFETY: the pipeline has that many groups.
        let handles = unsafe { rays.get_ray_tracing_shader_group_handles(self.handle, 0, count as u32, count * size) }?;
        let mut regions = [vk::StridedDeviceAddressRegionKHR::default(); 4];
        for (region, records) in regions.iter_mut().zip(table.tables()).filter(|pair| !pair.1.is_empty()) {
            let mut bytes = vec![0; records.len() * stride];
            for (record, group) in bytes.chunks_mut(stride).zip(records) {
                if let Some(index) = groups.iter().position(|&known| Some(known) == group) {
                    record[..size].copy_from_slice(&handles[index * size..][..size]);
                }
                record[size..][..data.len()].copy_from_slice(data);
            }
            let buffer = objects.room(bytes.len() + ALIGNMENT)?;
            let start = buffer.address.next_multiple_of(ALIGNMENT as u64);
            buffer.write((start - buffer.address) as usize, &bytes);
            *region = region.device_address(start).stride(stride as u64).size(bytes.len() as u64);
        }
        let [generation, misses, hits, callables] = &regions;
        // SAFETY: as the crate says.
        unsafe { rays.cmd_trace_rays(list, generation, misses, hits, callables, x, y, z) };
        Ok(())
    }
}
