//! Builds a graphics pipeline on lavapipe, with the layout that the modules' reflection asks for.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::sync::OnceLock;

use ash::prelude::VkResult;
use ash::vk::{self, DescriptorType, Format, ShaderStageFlags};
use lunargoo::{Compiler, Emit, Options, Source};
use serde_json::Value;

pub const COLOUR: Format = Format::R32G32B32A32_SFLOAT;
pub const DEPTH: Format = Format::D32_SFLOAT;
/// Of the viewport, in pixels.
pub const SIZE: u16 = 32;

/// One stage for Vulkan.
pub struct Module {
    pub words: Vec<u32>,
    pub reflection: Value,
}

impl Module {
    /// The stages of one call. `options` gives the target.
    pub fn compile(mut options: Options, sources: &[Source]) -> Result<Vec<Self>, lunargoo::Error> {
        options.emit = vec![Emit::Spirv, Emit::Reflect];
        let translation = Compiler::new(options).compile(sources)?;
        let modules = translation.stages.iter().map(|output| Self {
            words: output.spirv().unwrap().to_vec(),
            reflection: serde_json::from_str(output.text(Emit::Reflect).unwrap()).unwrap(),
        });
        Ok(modules.collect())
    }

    fn stage(&self) -> ShaderStageFlags {
        match self.reflection["stage"].as_str().unwrap() {
            "vert" => ShaderStageFlags::VERTEX,
            "tesc" => ShaderStageFlags::TESSELLATION_CONTROL,
            "tese" => ShaderStageFlags::TESSELLATION_EVALUATION,
            "geom" => ShaderStageFlags::GEOMETRY,
            _ => ShaderStageFlags::FRAGMENT,
        }
    }

    fn items(&self, list: &str) -> &[Value] {
        self.reflection[list].as_array().unwrap()
    }
}

/// With all its features. The tests share it, and it is never closed.
pub fn device() -> &'static ash::Device {
    static DEVICE: OnceLock<(ash::Entry, ash::Device)> = OnceLock::new();
    // SAFETY: each structure outlives the call that is given it, and the library stays loaded.
    let open = || unsafe {
        let entry = ash::Entry::load().expect("libvulkan1 is installed");
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = entry.create_instance(&info, None).unwrap();
        let is_software =
            |&found: &_| instance.get_physical_device_properties(found).device_type == vk::PhysicalDeviceType::CPU;
        let physical = instance.enumerate_physical_devices().unwrap().into_iter().find(is_software);
        let physical = physical.expect("mesa-vulkan-drivers is installed");
        let mut first = vk::PhysicalDeviceVulkan11Features::default();
        let mut second = vk::PhysicalDeviceVulkan12Features::default();
        let mut third = vk::PhysicalDeviceVulkan13Features::default();
        let mut features =
            vk::PhysicalDeviceFeatures2::default().push_next(&mut first).push_next(&mut second).push_next(&mut third);
        instance.get_physical_device_features2(physical, &mut features);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
        (entry, instance.create_device(physical, &info, None).unwrap())
    };
    &DEVICE.get_or_init(open).1
}

/// It tests depth with `LESS`, and takes counter-clockwise for the front. Each draw says what to cull. Patches have
/// three vertices.
pub struct Pipeline {
    pub handle: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub sets: Vec<vk::DescriptorSetLayout>,
    /// By set and binding, with their counts.
    pub descriptors: Descriptors,
}

pub type Descriptors = BTreeMap<(u32, u32), (DescriptorType, u32)>;

impl Pipeline {
    /// The error says that two stages disagree on a descriptor, or that lavapipe refused. It does not compare one
    /// stage's outputs with the next one's inputs.
    pub fn build(modules: &[Module], topology: vk::PrimitiveTopology) -> Result<Self, String> {
        let mut pipeline = Self {
            handle: vk::Pipeline::null(),
            layout: vk::PipelineLayout::null(),
            sets: Vec::new(),
            descriptors: descriptors(modules)?,
        };
        pipeline.lay_out().and_then(|()| pipeline.link(modules, topology)).map_err(|error| error.to_string())?;
        Ok(pipeline)
    }

    fn lay_out(&mut self) -> VkResult<()> {
        for set in 0..self.descriptors.keys().map(|slot| slot.0 + 1).max().unwrap_or(0) {
            let binding = vk::DescriptorSetLayoutBinding::default().stage_flags(ShaderStageFlags::ALL_GRAPHICS);
            let own = self.descriptors.iter().filter(|(slot, _)| slot.0 == set);
            let bindings =
                Vec::from_iter(own.map(|(slot, &(kind, count))| {
                    binding.binding(slot.1).descriptor_type(kind).descriptor_count(count)
                }));
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            // SAFETY: the bindings are distinct, and outlive the call.
            self.sets.push(unsafe { device().create_descriptor_set_layout(&info, None) }?);
        }
        let pushed = [vk::PushConstantRange::default().stage_flags(ShaderStageFlags::ALL_GRAPHICS).size(128)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&self.sets).push_constant_ranges(&pushed);
        // SAFETY: every device has that many bytes of push constants.
        self.layout = unsafe { device().create_pipeline_layout(&info, None) }?;
        Ok(())
    }

    fn link(&mut self, modules: &[Module], topology: vk::PrimitiveTopology) -> VkResult<()> {
        // Every attribute reads the same four words of a vertex.
        let buffers = [vk::VertexInputBindingDescription::default().stride(16)];
        let attribute =
            |(location, format)| vk::VertexInputAttributeDescription { location, format, ..Default::default() };
        let attributes =
            Vec::from_iter(formats(modules, ShaderStageFlags::VERTEX, "inputs").into_iter().map(attribute));
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let outputs = formats(modules, ShaderStageFlags::FRAGMENT, "outputs");
        let count = outputs.keys().last().map_or(0, |last| last + 1);
        let colours = Vec::from_iter((0..count).map(|at| outputs.get(&at).copied().unwrap_or(Format::UNDEFINED)));
        let mut targets = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colours)
            .depth_attachment_format(DEPTH);
        let unblended =
            vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
        let blends = vec![unblended; colours.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let patches = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(3);
        let viewports = [vk::Viewport::default().width(SIZE.into()).height(SIZE.into()).max_depth(1.0)];
        let scissors = [vk::Extent2D { width: SIZE.into(), height: SIZE.into() }.into()];
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::LESS);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[vk::DynamicState::CULL_MODE]);
        let mut stages = Vec::new();
        // SAFETY: the modules are lunargoo's, which other tests hold to spirv-val, and the layout has all that they
        // declare. Each structure outlives the call that is given it.
        unsafe {
            for module in modules {
                let shader =
                    device().create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&module.words), None)?;
                stages.push(
                    vk::PipelineShaderStageCreateInfo::default().stage(module.stage()).module(shader).name(c"main"),
                );
            }
            let info = vk::GraphicsPipelineCreateInfo::default()
                .stages(&stages)
                .vertex_input_state(&input)
                .input_assembly_state(&assembly)
                .tessellation_state(&patches)
                .viewport_state(&viewport)
                .rasterization_state(&raster)
                .multisample_state(&samples)
                .depth_stencil_state(&depth)
                .color_blend_state(&blend)
                .dynamic_state(&dynamic)
                .layout(self.layout)
                .push_next(&mut targets);
            let built = device().create_graphics_pipelines(Default::default(), &[info], None);
            stages.iter().for_each(|stage| device().destroy_shader_module(stage.module, None));
            self.handle = built.map_err(|failed| failed.1)?[0];
        }
        Ok(())
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        // SAFETY: whoever draws with it waits until that is done. A null handle is passed over.
        unsafe {
            device().destroy_pipeline(self.handle, None);
            device().destroy_pipeline_layout(self.layout, None);
            self.sets.iter().for_each(|&set| device().destroy_descriptor_set_layout(set, None));
        }
    }
}

fn number(value: &Value) -> Option<u32> {
    value.as_u64().map(|number| number as u32)
}

fn descriptors(modules: &[Module]) -> Result<Descriptors, String> {
    let mut all = Descriptors::new();
    for list in ["uniform_blocks", "storage_blocks", "samplers", "textures", "images", "subpass_inputs"] {
        for item in modules.iter().flat_map(|module| module.items(list)) {
            let ty = item["type"].as_str().unwrap();
            let kind = match list {
                "uniform_blocks" => DescriptorType::UNIFORM_BUFFER,
                "storage_blocks" => DescriptorType::STORAGE_BUFFER,
                "subpass_inputs" => DescriptorType::INPUT_ATTACHMENT,
                "images" if ty.ends_with("Buffer") => DescriptorType::STORAGE_TEXEL_BUFFER,
                "images" => DescriptorType::STORAGE_IMAGE,
                _ if ty.ends_with("Buffer") => DescriptorType::UNIFORM_TEXEL_BUFFER,
                "textures" => DescriptorType::SAMPLED_IMAGE,
                _ if matches!(ty, "sampler" | "samplerShadow") => DescriptorType::SAMPLER,
                _ => DescriptorType::COMBINED_IMAGE_SAMPLER,
            };
            let slot =
                number(&item["set"]).zip(number(&item["binding"])).ok_or(format!("{} has no binding", item["name"]))?;
            let known = all.entry(slot).or_insert((kind, 1));
            if known.0 != kind {
                return Err(format!("{slot:?} is both {:?} and {kind:?}", known.0));
            }
            known.1 = known.1.max(number(&item["array"][0]["length"]).unwrap_or(1));
        }
    }
    Ok(all)
}

/// For each location that the `list` of one stage takes, four lanes of its kind of number.
fn formats(modules: &[Module], stage: ShaderStageFlags, list: &str) -> BTreeMap<u32, Format> {
    let mut all = BTreeMap::new();
    for item in modules.iter().filter(|module| module.stage() == stage).flat_map(|module| module.items(list)) {
        let Some((first, count)) = number(&item["location"]).zip(number(&item["locations"])) else { continue };
        let format = match item["type"].as_str().unwrap().as_bytes()[0] {
            b'i' => Format::R32G32B32A32_SINT,
            b'u' => Format::R32G32B32A32_UINT,
            _ => COLOUR,
        };
        all.extend((first..first + count).map(|location| (location, format)));
    }
    all
}

#[test]
fn a_program_for_opengl_becomes_a_pipeline() {
    use lunargoo::Stage::{Fragment, Vertex};

    use crate::support::{FRAGMENT, VERTEX};
    let mut options = Options::default();
    options.target = "vulkan".parse().ok();
    let sources = [Source::new("a.vert", Vertex, VERTEX), Source::new("a.frag", Fragment, FRAGMENT)];
    Pipeline::build(&Module::compile(options, &sources).unwrap(), vk::PrimitiveTopology::TRIANGLE_LIST).unwrap();
}
