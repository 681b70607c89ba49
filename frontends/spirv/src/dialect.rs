//! The GLSL that a module is written back in: its API, its version and its extensions.

use lunargoo_gla::Shader;
use lunargoo_lang::{
    Extension, Form, Header, Mode, Profile, Qualifiers, Since, Storage, Type, Variable, Version, feature, language,
};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, Op, SourceLanguage, StorageClass,
};

use crate::entry::{self, Entry};
use crate::module::Module;
use crate::problem::{Result, ensure, refuse};

pub struct Dialect {
    pub header: Header,
    /// False for a module that suits both APIs. Its GLSL then does too, with no `set = 0`.
    pub states_sets: bool,
    /// Only Vulkan has the scalar layout.
    pub output_is_vulkan: bool,
    pub output_has_bit_operators: bool,
    /// The built-in functions that the shader calls, which no variable may hide.
    pub functions: Vec<String>,
    /// What the module's capabilities ask for.
    needs: Vec<Since>,
}

const fn version(number: u16, profile: Profile) -> Version {
    Version { number, profile }
}

const ES_310: Version = version(310, Profile::Es);
const ES_320: Version = version(320, Profile::Es);
const DESKTOP: [Version; 2] = [version(450, Profile::Core), version(460, Profile::Core)];

impl Dialect {
    pub fn of(header: Header) -> Self {
        let (functions, needs) = Default::default();
        Self {
            states_sets: header.is_vulkan,
            output_is_vulkan: header.is_vulkan,
            output_has_bit_operators: true,
            header,
            functions,
            needs,
        }
    }

    /// From what the module declares, before its code is read.
    pub fn guess(module: &Module, entry: &Entry) -> Result<Self> {
        let capabilities =
            module.all(Op::Capability).map(|found| found.blame(|| needs_of(found.choice(0, Capability::from_u32)?)));
        let mut needs = capabilities.collect::<Result<Vec<_>>>()?;
        // Before those of the code, so that an acceleration structure asks for no other extension.
        needs.extend(entry.stage.is_only_in_vulkan().then(|| entry.stage.since()));
        needs.extend(entry.rules().into_iter().map(|rule| match rule {
            Mode::MaximalReconvergence => Since::extension(&["GL_EXT_maximal_reconvergence"]),
            _ => Since::extension(&["GL_EXT_subgroup_uniform_control_flow"]),
        }));
        if let Some(stray) = module.stray {
            return stray.blame(|| refuse!("this instruction cannot stand outside a function"));
        }
        crate::decorations::check(module)?;
        let Some(model) = module.all(Op::MemoryModel).next() else { refuse!("the module has no memory model") };
        model.blame(|| {
            let addressing = model.choice(0, AddressingModel::from_u32)?;
            let is_known = matches!(addressing, AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64);
            ensure!(is_known, "the addressing model {addressing:?} is not supported");
            Ok(())
        })?;
        let source = module.all(Op::Source).find_map(|source| source.words::<2>().ok());
        let version = match source.filter(|&[language, _]| language == SourceLanguage::ESSL as u32) {
            Some([_, ..=310]) if module.all(Op::SourceExtension).next().is_none() => ES_310,
            Some(_) => ES_320,
            None => DESKTOP[0],
        };
        // All the entry points of a module are for one API.
        let has_vulkan_stage = entry::stages(module).any(|stage| stage.is_only_in_vulkan());
        let is_vulkan = has_vulkan_stage || !is_for_opengl(module);
        let intrinsics = crate::float_controls::read(module, &entry.modes)?;
        ensure!(is_vulkan || !intrinsics.controls_floats(), "float controls are supported only for Vulkan");
        needs.extend(intrinsics.controls_floats().then_some(feature::SPIRV_INTRINSICS));
        let header = Header {
            stage: entry.stage,
            intrinsics,
            version,
            states_version: true,
            extensions: Vec::new(),
            layouts: entry.layouts(module)?,
            invariant_all: false,
            pragmas: Vec::new(),
            subroutines: Vec::new(),
            ceiling: None,
            is_vulkan,
            modes: entry.rules(),
            // A module has no other way to spell a table.
            forms: [Form::ArrayConstructors].into_iter().collect(),
        };
        let states_sets = has_vulkan_stage || (is_vulkan && is_only_for_vulkan(module));
        Ok(Self { states_sets, needs, ..Self::of(header) })
    }

    /// Takes the first version that has all that `shader` and `more` need. Returns whether anything changed.
    pub fn revise(&mut self, shader: &Shader, more: Vec<Since>) -> bool {
        let mut needs = [std::mem::take(&mut self.needs), more].concat();
        self.functions = note_code(shader, &mut needs);
        note_declarations(shader, &mut needs);
        let guess = self.header.version;
        let candidates = [ES_310, ES_320].into_iter().filter(|es| guess.is_es() && es.number >= guess.number);
        // What a later version has in core is no reason for an extension.
        let is_served = |version: Version, since: &Since| {
            let is_in_later = (if version.is_es() { ES_320 } else { DESKTOP[1] }).has(*since);
            version.has(*since) || (!is_in_later && extensions_for(version, since).next().is_some())
        };
        // What no table knows of is no reason for another version.
        needs.retain(|since| since.desktop.is_some() || since.es.is_some() || !since.extensions.is_empty());
        let fits = |&version: &Version| needs.iter().all(|since| is_served(version, since));
        self.header.version = candidates.chain(DESKTOP).find(fits).unwrap_or(DESKTOP[1]);

        let Header { version, extensions, .. } = &mut self.header;
        for since in needs.iter().filter(|since| !version.has(**since)) {
            if !extensions.iter().any(|known| since.extensions.contains(&known.name.as_str())) {
                let first = extensions_for(*version, since).next();
                extensions.extend(first.map(|name| Extension { name: name.into(), behaviour: "require".into() }));
            }
        }
        let target = shader.target();
        *version != guess || !extensions.is_empty() || self.functions.iter().any(|name| target.hides(name))
    }
}

fn extensions_for(version: Version, since: &Since) -> impl Iterator<Item = &'static str> {
    let foreign: &[&str] = if version.is_es() { &["GL_ARB", "GL_AMD", "GL_NV", "GL_INTEL"] } else { &["GL_OES"] };
    since.extensions.iter().copied().filter(move |name| !foreign.iter().any(|vendor| name.starts_with(vendor)))
}

/// Returns the names of the functions that it calls.
fn note_code(shader: &Shader, needs: &mut Vec<Since>) -> Vec<String> {
    let (mut functions, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
    for call in shader.instructions() {
        let Some(callee) = shader.callee(call).filter(|_| seen.insert(call.called())) else { continue };
        let op = callee.op;
        needs.push(if op == lunargoo_lang::Op::Precise { feature::PRECISE } else { op.info().since });
        needs.extend(callee.inputs().chain([&callee.result]).map(|ty| language::of_type(ty.innermost())));
        functions.extend(op.is_function().then(|| callee.name.to_string()));
    }
    functions
}

fn note_declarations(shader: &Shader, needs: &mut Vec<Since>) {
    let stage = shader.header.stage;
    needs.push(stage.since());
    for declared in &shader.header.layouts {
        let entries = declared.layout.iter();
        needs.extend(entries.map(|entry| language::layout(entry.name, declared.storage, &Type::Void, stage)));
    }
    let mut note = |variable: &Variable, ty: &Type, qualifiers: &Qualifiers| {
        needs.push(language::of_type(ty.innermost()));
        needs.extend(qualifiers.keywords.iter().map(|&keyword| language::keyword(keyword)));
        needs.extend(qualifiers.layout.iter().map(|entry| language::layout(entry.name, variable.storage, ty, stage)));
        needs.extend(variable.built_in().and_then(|known| known.since(stage)));
        let is_varying = matches!(variable.storage, Storage::In | Storage::Out);
        needs.extend((is_varying && variable.block().is_some()).then_some(feature::IO_BLOCKS));
        let is_shared_block = variable.storage == Storage::Shared && variable.block().is_some();
        needs.extend(is_shared_block.then_some(feature::SHARED_BLOCKS));
    };
    for (_, variable) in shader.globals() {
        note(&variable, &variable.ty, &variable.qualifiers);
        for member in variable.block().iter().flat_map(|block| &block.members) {
            note(&variable, &member.ty, &member.qualifiers);
        }
    }
}

/// The class of each variable outside functions, and the opcode of its type with any arrays taken off.
fn variables<'m>(module: &'m Module) -> impl Iterator<Item = (StorageClass, Op)> + 'm {
    module.all(Op::Variable).filter_map(|variable| {
        let mut ty = module.declaration(module.expect(variable.ty, Op::TypePointer).ok()?.word(1).ok()?).ok()?;
        while matches!(ty.op, Op::TypeArray | Op::TypeRuntimeArray) {
            ty = module.declaration(ty.word(0).ok()?).ok()?;
        }
        let is_storage_image = ty.op == Op::TypeImage && ty.word(5).is_ok_and(|sampled| sampled == 2);
        let class = StorageClass::from_u32(variable.word(0).ok()?)?;
        Some((class, if is_storage_image { Op::TypeSampledImage } else { ty.op }))
    })
}

fn has_built_in(module: &Module, wanted: [BuiltIn; 2]) -> bool {
    module.values_of(Decoration::BuiltIn).filter_map(BuiltIn::from_u32).any(|found| wanted.contains(&found))
}

/// On any entry point.
fn has_mode(module: &Module, wanted: ExecutionMode) -> bool {
    module.all(Op::ExecutionMode).any(|mode| mode.word(1).ok() == Some(wanted as u32))
}

/// Whether it has anything that Vulkan forbids outside ray tracing, or says that it was made for OpenGL.
fn is_for_opengl(module: &Module) -> bool {
    let is_loose = |(class, ty): (StorageClass, Op)| {
        let is_data =
            matches!(ty, Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeMatrix | Op::TypeStruct);
        class == StorageClass::AtomicCounter || (class == StorageClass::UniformConstant && is_data)
    };
    let mut notes = module.all(Op::ModuleProcessed).filter_map(|note| note.string(0).ok());
    has_mode(module, ExecutionMode::OriginLowerLeft)
        || has_mode(module, ExecutionMode::PixelCenterInteger)
        || has_built_in(module, [BuiltIn::VertexId, BuiltIn::InstanceId])
        || variables(module).any(is_loose)
        || notes.any(|(note, _)| note.starts_with("client opengl"))
}

fn is_only_for_vulkan(module: &Module) -> bool {
    let is_vulkans = |(class, ty)| {
        class == StorageClass::PushConstant
            || matches!(ty, Op::TypeImage | Op::TypeSampler | Op::TypeAccelerationStructureKHR)
    };
    has_mode(module, ExecutionMode::OriginUpperLeft)
        || has_built_in(module, [BuiltIn::VertexIndex, BuiltIn::InstanceIndex])
        || module.values_of(Decoration::DescriptorSet).any(|set| set != 0)
        || variables(module).any(is_vulkans)
}

/// What a capability needs of GLSL, beyond what its operations, types and variables show.
fn needs_of(capability: Capability) -> Result<Since> {
    use Capability::*;
    Ok(Since::extension(match capability {
        Matrix | Shader | Geometry | Tessellation | Linkage | Float64 | AtomicStorage | AtomicStorageOps => &[],
        TessellationPointSize | GeometryPointSize | SampleRateShading | TransformFeedback => &[],
        GeometryStreams | MultiViewport | ShaderLayer | ShaderViewportIndex | ShaderViewportIndexLayerEXT => &[],
        ImageCubeArray | ImageRect | SampledRect | Sampled1D | Image1D | SampledCubeArray | SampledBuffer => &[],
        ImageBuffer | ImageMSArray | StorageImageMultisample | StorageImageExtendedFormats | InputAttachment => &[],
        StorageImageReadWithoutFormat | StorageImageWriteWithoutFormat | ImageQuery | DerivativeControl => &[],
        InterpolationFunction | DrawParameters | UniformDecoration | ShaderNonUniform | ExpectAssumeKHR => &[],
        SparseResidency | MinLod => &[],
        ClipDistance | CullDistance | StorageBufferArrayDynamicIndexing | StorageImageArrayDynamicIndexing => &[],
        InputAttachmentArrayDynamicIndexing | InputAttachmentArrayNonUniformIndexing => &[],
        UniformTexelBufferArrayDynamicIndexing | UniformTexelBufferArrayNonUniformIndexing => &[],
        StorageTexelBufferArrayDynamicIndexing | StorageTexelBufferArrayNonUniformIndexing => &[],
        UniformBufferArrayNonUniformIndexing | SampledImageArrayNonUniformIndexing => &[],
        StorageBufferArrayNonUniformIndexing | StorageImageArrayNonUniformIndexing => &[],
        GroupNonUniform | GroupNonUniformVote | GroupNonUniformArithmetic | GroupNonUniformBallot => &[],
        GroupNonUniformShuffle | GroupNonUniformShuffleRelative | GroupNonUniformClustered | GroupNonUniformQuad => &[],
        SubgroupVoteKHR | DemoteToHelperInvocation | ShaderClockKHR | IntegerFunctions2INTEL => &[],
        FragmentShaderSampleInterlockEXT | FragmentShaderPixelInterlockEXT | SampleMaskPostDepthCoverage => &[],
        // A choice between pointers is refused where it is made.
        VariablePointers | VariablePointersStorageBuffer | VulkanMemoryModel | VulkanMemoryModelDeviceScope => &[],
        ImageGatherExtended | UniformBufferArrayDynamicIndexing | SampledImageArrayDynamicIndexing => {
            return Ok(feature::DYNAMIC_HANDLES);
        }
        DotProduct | DotProductInputAll | DotProductInput4x8BitPacked | MeshShadingEXT => {
            return Ok(Since::desktop(450));
        }
        DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve | RoundingModeRTE | RoundingModeRTZ => &[],
        FloatControls2 | GroupNonUniformRotateKHR | WorkgroupMemoryExplicitLayoutKHR => &[],
        WorkgroupMemoryExplicitLayout8BitAccessKHR => &["GL_EXT_shader_explicit_arithmetic_types_int8"],
        WorkgroupMemoryExplicitLayout16BitAccessKHR => &["GL_EXT_shader_explicit_arithmetic_types"],
        // glslang has its functions under this extension too.
        QuadControlKHR => &["GL_KHR_shader_subgroup_vote"],
        BFloat16TypeKHR | BFloat16DotProductKHR | BFloat16CooperativeMatrixKHR => return Ok(feature::BFLOAT16),
        CooperativeMatrixKHR => &["GL_KHR_memory_scope_semantics"],
        RayTracingKHR | RayTracingNV | RayQueryKHR | RayCullMaskKHR => return Ok(Since::desktop(460)),
        Int8 | DotProductInput4x8Bit => &["GL_EXT_shader_explicit_arithmetic_types_int8"],
        Int16 => &["GL_EXT_shader_explicit_arithmetic_types_int16"],
        Float16 => &["GL_EXT_shader_explicit_arithmetic_types_float16"],
        Int64 | SubgroupBallotKHR => return Ok(INT64),
        Int64Atomics => &["GL_EXT_shader_atomic_int64"],
        Int64ImageEXT => &["GL_EXT_shader_image_int64"],
        StorageBuffer16BitAccess
        | UniformAndStorageBuffer16BitAccess
        | StoragePushConstant16
        | StorageInputOutput16 => &["GL_EXT_shader_16bit_storage"],
        StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess | StoragePushConstant8 => {
            &["GL_EXT_shader_8bit_storage"]
        }
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => &["GL_EXT_shader_atomic_float"],
        AtomicFloat16AddEXT | AtomicFloat16MinMaxEXT | AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT => {
            &["GL_EXT_shader_atomic_float2"]
        }
        RuntimeDescriptorArray => &["GL_EXT_nonuniform_qualifier"],
        PhysicalStorageBufferAddresses => &["GL_EXT_buffer_reference"],
        MultiView => &["GL_EXT_multiview"],
        DeviceGroup => &["GL_EXT_device_group"],
        StencilExportEXT => &["GL_ARB_shader_stencil_export"],
        FragmentBarycentricKHR => &["GL_EXT_fragment_shader_barycentric"],
        FragmentShadingRateKHR => &["GL_EXT_fragment_shading_rate"],
        FragmentDensityEXT => &["GL_EXT_fragment_invocation_density"],
        FragmentFullyCoveredEXT => &["GL_NV_conservative_raster_underestimation"],
        ComputeDerivativeGroupQuadsKHR | ComputeDerivativeGroupLinearKHR => &["GL_NV_compute_shader_derivatives"],
        _ => refuse!("the capability {capability:?} is not supported"),
    }))
}

/// The first is the one that OpenGL's drivers know.
pub const INT64: Since =
    Since::extension(&["GL_ARB_gpu_shader_int64", "GL_EXT_shader_explicit_arithmetic_types_int64"]);
