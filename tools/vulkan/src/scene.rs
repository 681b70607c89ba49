//! Builds the acceleration structures that rays are traced through.

use std::sync::PoisonError;

use ash::vk::{self, AccelerationStructureTypeKHR as Level, GeometryTypeKHR};
use bytemuck::cast_slice;

use crate::objects::Objects;
use crate::{Device, Error, RECORDS, Scene};

/// Three overlap along z, and the rest stand to the sides and behind. No edge lies where round numbers would aim.
const TRIANGLES: [[[f32; 3]; 3]; 8] = [
    [[-1.03, -1.07, 1.01], [1.09, -1.02, 1.13], [-1.05, 1.01, 0.97]],
    [[-1.11, -1.04, 2.03], [1.06, -1.08, 2.11], [1.02, 0.83, 1.93]],
    [[-9.1, -3.3, 7.3], [11.3, -5.7, 6.1], [4.7, 13.1, 8.3]],
    [[5.3, -7.1, -6.7], [6.1, 9.7, -3.1], [4.9, 1.3, 11.9]],
    [[-4.3, -6.1, -5.3], [-5.1, 1.7, 7.9], [-3.7, 7.3, -4.1]],
    [[-7.9, 5.9, -4.3], [9.7, 6.7, -3.7], [1.1, 5.3, 10.3]],
    [[-5.9, -4.7, -6.1], [0.7, -3.1, 6.7], [7.1, -4.3, -5.3]],
    [[-6.7, -5.3, -3.1], [0.3, 7.9, -4.3], [7.3, -4.1, -2.9]],
];
const BOXES: [[f32; 6]; 2] = [[-0.53, -0.51, 0.49, 0.71, 0.69, 0.91], [0.9, 0.2, -2.3, 4.1, 3.7, 4.3]];
/// The most that any driver asks of scratch memory, in bytes.
const ALIGNMENT: u64 = 256;

impl Device {
    /// Each is built once, and kept.
    pub(crate) fn scene(&self, scene: Scene) -> Result<vk::AccelerationStructureKHR, Error> {
        if self.features.scene.acceleration_structure == 0 {
            return Err(Error::Lacks("acceleration structures".to_owned()));
        }
        let mut known = self.scenes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&built) = known.get(&scene) {
            return Ok(built);
        }
        let mut objects = Objects::new(self);
        let built = self.submit(|list| build_scene(&mut objects, list, scene))?;
        std::mem::forget(objects);
        Ok(*known.entry(scene).or_insert(built))
    }
}

fn build_scene(
    objects: &mut Objects<'_>,
    list: vk::CommandBuffer,
    scene: Scene,
) -> Result<vk::AccelerationStructureKHR, Error> {
    use vk::AccelerationStructureGeometryDataKHR as Data;
    let place = |objects: &mut Objects<'_>, bytes: &[u8]| {
        objects.buffer(bytes).map(|buffer| vk::DeviceOrHostAddressConstKHR { device_address: buffer.address })
    };
    let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
        .vertex_format(vk::Format::R32G32B32_SFLOAT)
        .vertex_data(place(objects, cast_slice(&TRIANGLES))?)
        .vertex_stride(12)
        .max_vertex(3 * TRIANGLES.len() as u32 - 1)
        .index_type(vk::IndexType::NONE_KHR);
    let mut parts = vec![(GeometryTypeKHR::TRIANGLES, Data { triangles }, TRIANGLES.len())];
    if scene.has_boxes {
        let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default().stride(24);
        parts.push((
            GeometryTypeKHR::AABBS,
            Data { aabbs: aabbs.data(place(objects, cast_slice(&BOXES))?) },
            BOXES.len(),
        ));
    }
    // Each is a `VkAccelerationStructureInstanceKHR`.
    let mut instances = Vec::<u32>::new();
    for (index, part) in parts.into_iter().enumerate() {
        let (_, address) = build(objects, list, Level::BOTTOM_LEVEL, part)?;
        let rows: [f32; 12] = [1.0, 0.0625, 0.0, 0.125 * index as f32, 0.0, 1.0, 0.0, -0.03125, 0.0, 0.0, 1.0, 0.125];
        let (custom_index, mask) = (index as u32 + 2, [0xFD, 0xFE][index]);
        instances.extend(rows.map(f32::to_bits));
        instances.extend([custom_index | mask << 24, (scene.first_record + index * RECORDS) as u32]);
        instances.extend([address as u32, (address >> 32) as u32]);
    }
    let (count, data) = (1 + usize::from(scene.has_boxes), place(objects, cast_slice(&instances))?);
    let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default().data(data);
    Ok(build(objects, list, Level::TOP_LEVEL, (GeometryTypeKHR::INSTANCES, Data { instances }, count))?.0)
}

/// Also gives its address.
fn build(
    objects: &mut Objects<'_>,
    list: vk::CommandBuffer,
    level: Level,
    (ty, data, count): (GeometryTypeKHR, vk::AccelerationStructureGeometryDataKHR<'_>, usize),
) -> Result<(vk::AccelerationStructureKHR, u64), Error> {
    let (structures, count) = (&objects.device.structures, count as u32);
    let once = vk::GeometryFlagsKHR::NO_DUPLICATE_ANY_HIT_INVOCATION;
    let geometries = [vk::AccelerationStructureGeometryKHR::default().geometry_type(ty).geometry(data).flags(once)];
    let info = vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(level).geometries(&geometries);
    let (on_device, mut sizes) = (vk::AccelerationStructureBuildTypeKHR::DEVICE, Default::default());
    // SAFETY: as the crate says. The buffers have the sizes that the driver asks for.
    unsafe {
        structures.get_acceleration_structure_build_sizes(on_device, &info, &[count], &mut sizes);
        let (size, scratch) = (sizes.acceleration_structure_size, sizes.build_scratch_size + ALIGNMENT);
        let (room, scratch) = (objects.room(size as usize)?, objects.room(scratch as usize)?);
        let creation = vk::AccelerationStructureCreateInfoKHR::default().buffer(room.handle).size(size).ty(level);
        let built = structures.create_acceleration_structure(&creation, None)?;
        let scratch = vk::DeviceOrHostAddressKHR { device_address: scratch.address.next_multiple_of(ALIGNMENT) };
        let all = [vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count)];
        structures.cmd_build_acceleration_structures(
            list,
            &[info.dst_acceleration_structure(built).scratch_data(scratch)],
            &[&all],
        );
        objects.device.barrier(list);
        let which = vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(built);
        Ok((built, structures.get_acceleration_structure_device_address(&which)))
    }
}
