//! Builds a pipeline of any kind, and runs it.

use std::ffi::CString;

use ash::vk::{self, PipelineBindPoint, ShaderStageFlags};
use spirv::{Capability, ExecutionModel, Op};

use crate::descriptors::Layout;
use crate::objects::Objects;
use crate::{Design, Device, Error, Inputs, Outputs, Shader, Work, drawing, rays};

/// The words of a module before its first instruction.
const HEADER: usize = 5;

pub struct Pipeline<'d> {
    pub(crate) objects: Objects<'d>,
    pub(crate) handle: vk::Pipeline,
    pub(crate) design: Design,
    /// Null unless it draws.
    pub(crate) pass: vk::RenderPass,
    layout: Layout,
}

fn stage_of(model: ExecutionModel) -> Result<ShaderStageFlags, Error> {
    Ok(match model {
        ExecutionModel::Vertex => ShaderStageFlags::VERTEX,
        ExecutionModel::TessellationControl => ShaderStageFlags::TESSELLATION_CONTROL,
        ExecutionModel::TessellationEvaluation => ShaderStageFlags::TESSELLATION_EVALUATION,
        ExecutionModel::Geometry => ShaderStageFlags::GEOMETRY,
        ExecutionModel::TaskEXT => ShaderStageFlags::TASK_EXT,
        ExecutionModel::MeshEXT => ShaderStageFlags::MESH_EXT,
        ExecutionModel::Fragment => ShaderStageFlags::FRAGMENT,
        ExecutionModel::GLCompute => ShaderStageFlags::COMPUTE,
        ExecutionModel::RayGenerationKHR => ShaderStageFlags::RAYGEN_KHR,
        ExecutionModel::IntersectionKHR => ShaderStageFlags::INTERSECTION_KHR,
        ExecutionModel::AnyHitKHR => ShaderStageFlags::ANY_HIT_KHR,
        ExecutionModel::ClosestHitKHR => ShaderStageFlags::CLOSEST_HIT_KHR,
        ExecutionModel::MissKHR => ShaderStageFlags::MISS_KHR,
        ExecutionModel::CallableKHR => ShaderStageFlags::CALLABLE_KHR,
        other => return Err(Error::Lacks(format!("the stage {other:?}"))),
    })
}

impl Device {
    /// A driver need not refuse a module that asks for more than it has.
    fn check(&self, shader: &Shader) -> Result<(), Error> {
        let minor = shader.words.get(1).map_or(0, |version| version >> 8 & 0xFF);
        if minor > self.latest_spirv() {
            return Err(Error::Lacks(format!("SPIR-V 1.{minor}")));
        }
        let pairs = shader.words.get(HEADER..).unwrap_or_default().chunks_exact(2);
        for pair in pairs.take_while(|pair| pair[0] == 2 << 16 | Op::Capability as u32) {
            match Capability::from_u32(pair[1]) {
                Some(capability) if self.allows(capability) => {}
                Some(capability) => return Err(Error::Lacks(format!("the capability {capability:?}"))),
                None => return Err(Error::Lacks(format!("the capability {}", pair[1]))),
            }
        }
        Ok(())
    }

    pub fn build(&self, design: Design) -> Result<Pipeline<'_>, Error> {
        design.shaders.iter().try_for_each(|shader| self.check(shader))?;
        let (mut objects, mut entries, mut data) = (Objects::new(self), Vec::new(), Vec::new());
        let layout = Layout::new(&mut objects, &design)?;
        for (&constant_id, bytes) in &design.constants {
            entries.push(vk::SpecializationMapEntry { constant_id, offset: data.len() as u32, size: bytes.len() });
            data.extend(bytes);
        }
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let names =
            Vec::from_iter(design.shaders.iter().map(|shader| CString::new(&*shader.entry).unwrap_or_default()));
        let mut stages = Vec::new();
        for (shader, name) in design.shaders.iter().zip(&names) {
            let info = vk::ShaderModuleCreateInfo::default().code(&shader.words);
            // SAFETY: as the crate says.
            let module =
                objects.keep(unsafe { self.raw.create_shader_module(&info, None) }, ash::Device::destroy_shader_module);
            let stage = vk::PipelineShaderStageCreateInfo::default().stage(stage_of(shader.model)?).name(name);
            stages.push(stage.module(module.map_err(Error::Refused)?).specialization_info(&constants));
        }
        let mut pass = vk::RenderPass::null();
        let built = match &design.work {
            Work::Compute => {
                let info = vk::ComputePipelineCreateInfo::default().layout(layout.handle).stage(stages[0]);
                // SAFETY: as the crate says.
                unsafe { self.raw.create_compute_pipelines(Default::default(), &[info], None) }.map_err(|pair| pair.1)
            }
            Work::Drawing(how) => {
                pass = drawing::render_pass(&mut objects, how)?;
                drawing::build(self, how, &stages, (layout.handle, pass))
            }
            Work::Rays(table) => rays::build(self, table, &stages, layout.handle),
        };
        let handle = objects.keep(built.map(|all| all[0]), ash::Device::destroy_pipeline).map_err(Error::Refused)?;
        Ok(Pipeline { objects, handle, design, pass, layout })
    }
}

impl Pipeline<'_> {
    pub fn design(&self) -> &Design {
        &self.design
    }

    pub fn run(&self, inputs: &Inputs) -> Result<Outputs, Error> {
        let device = self.objects.device;
        let (raw, mut objects) = (&device.raw, Objects::new(device));
        let buffers = inputs.buffers.iter().map(|memory| objects.room(memory.bytes.len()));
        let buffers: Vec<_> = buffers.collect::<Result<_, _>>()?;
        buffers.iter().zip(&inputs.buffers).for_each(|(buffer, memory)| buffer.write(0, &memory.resolved(&buffers)));
        let mut pushed = inputs.pushed.resolved(&buffers);
        pushed.resize(self.design.pushed_bytes, 0);
        let point = match self.design.work {
            Work::Compute => PipelineBindPoint::COMPUTE,
            Work::Drawing(_) => PipelineBindPoint::GRAPHICS,
            Work::Rays(_) => PipelineBindPoint::RAY_TRACING_KHR,
        };
        let (images, drawn) = device.submit(|list| {
            let bound = self.layout.bind(&mut objects, list, &self.design, (inputs, &buffers))?;
            let ([x, y, z], layout, mut drawn) = (inputs.counts, self.layout.handle, None);
            device.barrier(list);
            // SAFETY: as the crate says. The sets and the constants are those of the layout.
            unsafe {
                raw.cmd_bind_pipeline(list, point, self.handle);
                if !bound.sets.is_empty() {
                    raw.cmd_bind_descriptor_sets(list, point, layout, 0, &bound.sets, &[]);
                }
                if !pushed.is_empty() {
                    raw.cmd_push_constants(list, layout, ShaderStageFlags::ALL, 0, &pushed);
                }
                match &self.design.work {
                    Work::Compute => raw.cmd_dispatch(list, x, y, z),
                    Work::Drawing(how) => drawn = Some(self.draw(&mut objects, list, how, inputs, &bound)?),
                    Work::Rays(table) => {
                        self.trace(&mut objects, list, table, &inputs.record.resolved(&buffers), inputs.counts)?;
                    }
                }
            }
            device.barrier(list);
            let mut images = bound.texel_buffers;
            for (place, image, format) in bound.images {
                images.push((place, objects.copy_of(list, image)?, format));
            }
            Ok((images, drawn))
        })?;
        let texels = images.into_iter().map(|(place, copy, format)| (place, format.unpack(&copy.read(usize::MAX))));
        Ok(Outputs {
            buffers: buffers.iter().zip(&inputs.buffers).map(|(buffer, was)| buffer.read(was.bytes.len())).collect(),
            images: texels.collect(),
            ..drawn.map(drawing::Drawn::read).unwrap_or_default()
        })
    }
}
