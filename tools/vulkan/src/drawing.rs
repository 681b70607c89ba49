//! Graphics pipelines, with vertices or with meshes.

use std::collections::BTreeMap;

use ash::prelude::VkResult;
use ash::vk;
use spirv::ExecutionModel;

use crate::descriptors::Bound;
use crate::objects::{Buffer, Objects};
use crate::{Device, Drawing, Error, Format, Inputs, Outputs, Pipeline};

/// Of an attribute, in bytes.
const ATTRIBUTE: u32 = 16;

/// Where the results of a draw will be.
pub struct Drawn {
    colours: BTreeMap<u32, Buffer>,
    depths: Buffer,
    /// With the count of its bytes.
    captured: Option<(Buffer, Buffer)>,
}

impl Drawn {
    pub fn read(self) -> Outputs {
        let captured = self.captured.map(|(room, count)| room.words(count.words(4)[0] as usize));
        Outputs {
            colours: self.colours.into_iter().map(|(location, copy)| (location, copy.words(usize::MAX))).collect(),
            depths: self.depths.words(usize::MAX),
            captured: captured.unwrap_or_default(),
            ..Outputs::default()
        }
    }
}

fn slots<T>(map: &BTreeMap<u32, T>) -> u32 {
    map.keys().last().map_or(0, |last| last.saturating_add(1))
}

/// Its attachments are the depths, then the colours, and then the inputs.
pub fn render_pass(objects: &mut Objects<'_>, how: &Drawing) -> Result<vk::RenderPass, Error> {
    let (limits, layout, mut all) = (&objects.device.limits, vk::ImageLayout::GENERAL, Vec::new());
    if slots(&how.colours) > limits.max_color_attachments
        || slots(&how.attributes) > limits.max_vertex_input_attributes
        || slots(&how.attachments) > limits.max_per_stage_descriptor_input_attachments
    {
        return Err(Error::Lacks("room for so many attributes or attachments".to_owned()));
    }
    let mut add = |format: Option<Format>, load| {
        let one = vk::AttachmentDescription::default().samples(vk::SampleCountFlags::TYPE_1).load_op(load);
        all.extend(format.map(|format| one.format(format.code).initial_layout(layout).final_layout(layout)));
        vk::AttachmentReference { attachment: format.map_or(vk::ATTACHMENT_UNUSED, |_| all.len() as u32 - 1), layout }
    };
    let (clear, load) = (vk::AttachmentLoadOp::CLEAR, vk::AttachmentLoadOp::LOAD);
    let depths = add(Some(Format::DEPTH), clear);
    let colours = Vec::from_iter((0..slots(&how.colours)).map(|at| add(how.colours.get(&at).map(|own| own.0), clear)));
    let inputs = (0..slots(&how.attachments)).map(|at| add(how.attachments.get(&at).map(|own| own.2), load));
    let inputs = Vec::from_iter(inputs);
    let subpass = vk::SubpassDescription::default().color_attachments(&colours).input_attachments(&inputs);
    let subpasses = [subpass.depth_stencil_attachment(&depths)];
    let info = vk::RenderPassCreateInfo::default().attachments(&all).subpasses(&subpasses);
    // SAFETY: as the crate says.
    let pass = unsafe { objects.device.raw.create_render_pass(&info, None) };
    Ok(objects.keep(pass, ash::Device::destroy_render_pass)?)
}

pub fn build(
    device: &Device,
    how: &Drawing,
    stages: &[vk::PipelineShaderStageCreateInfo<'_>],
    (layout, pass): (vk::PipelineLayout, vk::RenderPass),
) -> VkResult<Vec<vk::Pipeline>> {
    let attribute = |(index, (&location, format)): (u32, (&u32, &Format))| vk::VertexInputAttributeDescription {
        location,
        binding: 0,
        format: format.code,
        offset: index * ATTRIBUTE,
    };
    let attributes = Vec::from_iter((0..).zip(&how.attributes).map(attribute));
    let buffer = vk::VertexInputBindingDescription::default().stride(attributes.len() as u32 * ATTRIBUTE);
    let buffer = Some(buffer).filter(|_| !attributes.is_empty());
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(buffer.as_slice())
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(how.topology);
    let patches = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(how.patch_vertices);
    let viewports = [vk::Viewport::default().width(how.side as f32).height(how.side as f32).max_depth(1.0)];
    let scissors = [vk::Extent2D { width: how.side, height: how.side }.into()];
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .rasterizer_discard_enable(stages.iter().all(|stage| stage.stage != vk::ShaderStageFlags::FRAGMENT))
        .depth_clamp_enable(!how.hides_surfaces && device.features.core.depth_clamp != 0)
        .cull_mode(if how.culls { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE })
        .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
        .line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(if how.hides_surfaces { vk::CompareOp::LESS } else { vk::CompareOp::ALWAYS });
    let unblended = vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
    let blends = vec![unblended; slots(&how.colours) as usize];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .tessellation_state(&patches)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .layout(layout)
        .render_pass(pass);
    // SAFETY: as the crate says.
    unsafe { device.raw.create_graphics_pipelines(Default::default(), &[info], None) }.map_err(|pair| pair.1)
}

impl Pipeline<'_> {
    pub(crate) fn draw(
        &self,
        objects: &mut Objects<'_>,
        list: vk::CommandBuffer,
        how: &Drawing,
        inputs: &Inputs,
        bound: &Bound,
    ) -> Result<Drawn, Error> {
        let Device { raw, feedback, mesh, .. } = objects.device;
        let mut images = vec![objects.target(list, Format::DEPTH, how.side)?];
        let mut clears = vec![vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } }];
        for &(format, uint32) in how.colours.values() {
            images.push(objects.target(list, format, how.side)?);
            clears.push(vk::ClearValue { color: vk::ClearColorValue { uint32 } });
        }
        for &(slot, element, _) in how.attachments.values() {
            images.push(*bound.attachments.get(&(slot, element)).ok_or(Error::Unbound(slot))?);
        }
        let (views, [x, y, z]) = (Vec::from_iter(images.iter().map(|image| image.view)), inputs.counts);
        assert!(inputs.vertices.len() >= x as usize * how.attributes.len());
        let vertices = objects.buffer(bytemuck::cast_slice(&inputs.vertices))?;
        let captured = match how.captured_bytes {
            0 => None,
            bytes => Some((objects.room(bytes)?, objects.buffer(&[0; 4])?)),
        };
        // SAFETY: as the crate says. The capabilities of the modules have shown that the driver has the extensions.
        unsafe {
            let info = vk::FramebufferCreateInfo::default().render_pass(self.pass).attachments(&views).layers(1);
            let targets = raw.create_framebuffer(&info.width(how.side).height(how.side), None);
            let info = vk::RenderPassBeginInfo::default()
                .render_pass(self.pass)
                .framebuffer(objects.keep(targets, ash::Device::destroy_framebuffer)?)
                .render_area(vk::Extent2D { width: how.side, height: how.side }.into())
                .clear_values(&clears);
            raw.cmd_begin_render_pass(list, &info, vk::SubpassContents::INLINE);
            if let Some((room, _)) = captured {
                let size = how.captured_bytes as u64;
                (feedback.fp().cmd_bind_transform_feedback_buffers_ext)(list, 0, 1, &room.handle, &0, &size);
                (feedback.fp().cmd_begin_transform_feedback_ext)(list, 0, 0, std::ptr::null(), std::ptr::null());
            }
            if self.design.shaders.iter().any(|shader| shader.model == ExecutionModel::MeshEXT) {
                mesh.cmd_draw_mesh_tasks(list, x, y, z);
            } else {
                raw.cmd_bind_vertex_buffers(list, 0, &[vertices.handle], &[0]);
                raw.cmd_draw(list, x, y, 0, z);
            }
            if let Some((_, count)) = captured {
                (feedback.fp().cmd_end_transform_feedback_ext)(list, 0, 1, &count.handle, &0);
            }
            raw.cmd_end_render_pass(list);
        }
        objects.device.barrier(list);
        let copies = how.colours.keys().zip(&images[1..]).map(|(&at, &image)| Ok((at, objects.copy_of(list, image)?)));
        Ok(Drawn { colours: copies.collect::<VkResult<_>>()?, depths: objects.copy_of(list, images[0])?, captured })
    }
}
