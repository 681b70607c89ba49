//! Which features a device is opened with, and which capabilities of SPIR-V they allow.

use std::ffi::CStr;

use ash::{ext, khr, vk};
use spirv::Capability;

/// Makes a structure of those for the versions and extensions. Each is asked for only where the driver knows it.
macro_rules! features {
    ($($name:ident: $ty:ident if $need:expr,)*) => {
        #[derive(Clone, Copy, Default)]
        pub struct Features {
            pub core: vk::PhysicalDeviceFeatures,
            $(pub $name: vk::$ty<'static>,)*
        }

        const NEEDS: &[Need] = &[$($need,)*];

        impl Features {
            /// Hands `call` the chain of all those that `has` allows, and keeps what it writes.
            pub fn chain<T>(
                &mut self,
                has: impl Fn(Need) -> bool,
                call: impl FnOnce(&mut vk::PhysicalDeviceFeatures2<'_>) -> T,
            ) -> T {
                let mut chain = vk::PhysicalDeviceFeatures2::default().features(self.core);
                $(if has($need) {
                    chain = chain.push_next(&mut self.$name);
                })*
                let result = call(&mut chain);
                self.core = chain.features;
                $(self.$name.p_next = std::ptr::null_mut();)*
                result
            }
        }
    };
}

#[derive(Clone, Copy)]
pub enum Need {
    Version(u32),
    Extension(&'static CStr),
}

use Need::{Extension, Version};

features! {
    one: PhysicalDeviceVulkan11Features if Version(vk::API_VERSION_1_2),
    two: PhysicalDeviceVulkan12Features if Version(vk::API_VERSION_1_2),
    three: PhysicalDeviceVulkan13Features if Version(vk::API_VERSION_1_3),
    robustness: PhysicalDeviceRobustness2FeaturesEXT if Extension(ext::robustness2::NAME),
    feedback: PhysicalDeviceTransformFeedbackFeaturesEXT if Extension(ext::transform_feedback::NAME),
    mesh: PhysicalDeviceMeshShaderFeaturesEXT if Extension(ext::mesh_shader::NAME),
    scene: PhysicalDeviceAccelerationStructureFeaturesKHR if Extension(khr::acceleration_structure::NAME),
    query: PhysicalDeviceRayQueryFeaturesKHR if Extension(khr::ray_query::NAME),
    rays: PhysicalDeviceRayTracingPipelineFeaturesKHR if Extension(khr::ray_tracing_pipeline::NAME),
    cull_mask: PhysicalDeviceRayTracingMaintenance1FeaturesKHR if Extension(khr::ray_tracing_maintenance1::NAME),
    atomic_add: PhysicalDeviceShaderAtomicFloatFeaturesEXT if Extension(ext::shader_atomic_float::NAME),
    atomic_bounds: PhysicalDeviceShaderAtomicFloat2FeaturesEXT if Extension(ext::shader_atomic_float2::NAME),
    matrices: PhysicalDeviceCooperativeMatrixFeaturesKHR if Extension(khr::cooperative_matrix::NAME),
    clock: PhysicalDeviceShaderClockFeaturesKHR if Extension(khr::shader_clock::NAME),
    rotate: PhysicalDeviceShaderSubgroupRotateFeaturesKHR if Extension(khr::shader_subgroup_rotate::NAME),
    controls: PhysicalDeviceShaderFloatControls2FeaturesKHR if Extension(khr::shader_float_controls2::NAME),
    assume: PhysicalDeviceShaderExpectAssumeFeaturesKHR if Extension(khr::shader_expect_assume::NAME),
    quads: PhysicalDeviceShaderQuadControlFeaturesKHR if Extension(khr::shader_quad_control::NAME),
    reconvergence: PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR
        if Extension(khr::shader_maximal_reconvergence::NAME),
    shared_blocks: PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR
        if Extension(khr::workgroup_memory_explicit_layout::NAME),
    barycentric: PhysicalDeviceFragmentShaderBarycentricFeaturesKHR if Extension(khr::fragment_shader_barycentric::NAME),
}

// SAFETY: their only pointers are those of the chain, which are null outside `chain`.
unsafe impl Send for Features {}
// SAFETY: as above.
unsafe impl Sync for Features {}

/// Those that have no features of their own.
const PLAIN_EXTENSIONS: [&CStr; 7] = [
    khr::deferred_host_operations::NAME,
    ext::shader_subgroup_ballot::NAME,
    ext::shader_subgroup_vote::NAME,
    ext::shader_viewport_index_layer::NAME,
    ext::post_depth_coverage::NAME,
    ash::google::hlsl_functionality1::NAME,
    ash::google::user_type::NAME,
];

/// All that are turned on where the driver has them.
pub fn extensions() -> impl Iterator<Item = &'static CStr> {
    NEEDS.iter().filter_map(|need| if let Extension(name) = need { Some(*name) } else { None }).chain(PLAIN_EXTENSIONS)
}

impl Features {
    /// One that is not known here is not allowed, since nothing was turned on for it.
    pub fn allow(&self, capability: Capability, subgroups: vk::SubgroupFeatureFlags, extensions: &[&CStr]) -> bool {
        use {Capability::*, vk::SubgroupFeatureFlags as Subgroups};
        let Self { core, one, two, three, .. } = self;
        let (has, can) = (|name| extensions.contains(&name).into(), |flags| subgroups.contains(flags).into());
        let flag: vk::Bool32 = match capability {
            Matrix | Shader | InputAttachment | Sampled1D | Image1D | SampledBuffer | ImageBuffer | ImageQuery => 1,
            DerivativeControl | StorageImageExtendedFormats | DeviceGroup | SignedZeroInfNanPreserve => 1,
            RoundingModeRTE => 1,
            Geometry => core.geometry_shader,
            Tessellation => core.tessellation_shader,
            GeometryPointSize | TessellationPointSize => core.shader_tessellation_and_geometry_point_size,
            Float64 => core.shader_float64,
            Int64 => core.shader_int64,
            Int16 => core.shader_int16,
            ImageGatherExtended => core.shader_image_gather_extended,
            StorageImageMultisample | ImageMSArray => core.shader_storage_image_multisample,
            ClipDistance => core.shader_clip_distance,
            CullDistance => core.shader_cull_distance,
            ImageCubeArray | SampledCubeArray => core.image_cube_array,
            SampleRateShading | InterpolationFunction => core.sample_rate_shading,
            SparseResidency => core.shader_resource_residency,
            MinLod => core.shader_resource_min_lod,
            MultiViewport => core.multi_viewport,
            // From Vulkan 1.3 on it is for each format to say, and those that we give such an image allow it.
            StorageImageReadWithoutFormat => core.shader_storage_image_read_without_format | three.maintenance4,
            StorageImageWriteWithoutFormat => core.shader_storage_image_write_without_format,
            UniformBufferArrayDynamicIndexing => core.shader_uniform_buffer_array_dynamic_indexing,
            StorageBufferArrayDynamicIndexing => core.shader_storage_buffer_array_dynamic_indexing,
            SampledImageArrayDynamicIndexing => core.shader_sampled_image_array_dynamic_indexing,
            StorageImageArrayDynamicIndexing => core.shader_storage_image_array_dynamic_indexing,
            StorageBuffer16BitAccess => one.storage_buffer16_bit_access,
            UniformAndStorageBuffer16BitAccess => one.uniform_and_storage_buffer16_bit_access,
            StoragePushConstant16 => one.storage_push_constant16,
            MultiView => one.multiview,
            VariablePointersStorageBuffer => one.variable_pointers_storage_buffer,
            VariablePointers => one.variable_pointers,
            DrawParameters => one.shader_draw_parameters,
            StorageBuffer8BitAccess => two.storage_buffer8_bit_access,
            UniformAndStorageBuffer8BitAccess => two.uniform_and_storage_buffer8_bit_access,
            StoragePushConstant8 => two.storage_push_constant8,
            Float16 => two.shader_float16,
            Int8 => two.shader_int8,
            Int64Atomics => two.shader_buffer_int64_atomics,
            RuntimeDescriptorArray => two.runtime_descriptor_array,
            ShaderNonUniform
            | UniformBufferArrayNonUniformIndexing
            | StorageBufferArrayNonUniformIndexing
            | SampledImageArrayNonUniformIndexing
            | StorageImageArrayNonUniformIndexing
            | UniformTexelBufferArrayDynamicIndexing
            | StorageTexelBufferArrayDynamicIndexing
            | UniformTexelBufferArrayNonUniformIndexing
            | StorageTexelBufferArrayNonUniformIndexing => two.descriptor_indexing,
            PhysicalStorageBufferAddresses => two.buffer_device_address,
            VulkanMemoryModel => two.vulkan_memory_model,
            VulkanMemoryModelDeviceScope => two.vulkan_memory_model_device_scope,
            ShaderViewportIndex => two.shader_output_viewport_index,
            ShaderLayer => two.shader_output_layer,
            DemoteToHelperInvocation => three.shader_demote_to_helper_invocation,
            DotProduct | DotProductInputAll | DotProductInput4x8Bit | DotProductInput4x8BitPacked => {
                three.shader_integer_dot_product
            }
            GroupNonUniform => can(Subgroups::BASIC),
            GroupNonUniformVote => can(Subgroups::VOTE),
            GroupNonUniformArithmetic => can(Subgroups::ARITHMETIC),
            GroupNonUniformBallot => can(Subgroups::BALLOT),
            GroupNonUniformShuffle => can(Subgroups::SHUFFLE),
            GroupNonUniformShuffleRelative => can(Subgroups::SHUFFLE_RELATIVE),
            GroupNonUniformClustered => can(Subgroups::CLUSTERED),
            GroupNonUniformQuad => can(Subgroups::QUAD),
            GroupNonUniformRotateKHR => self.rotate.shader_subgroup_rotate,
            SubgroupBallotKHR => has(ext::shader_subgroup_ballot::NAME),
            SubgroupVoteKHR => has(ext::shader_subgroup_vote::NAME),
            ShaderViewportIndexLayerEXT => has(ext::shader_viewport_index_layer::NAME),
            SampleMaskPostDepthCoverage => has(ext::post_depth_coverage::NAME),
            TransformFeedback => self.feedback.transform_feedback,
            GeometryStreams => self.feedback.geometry_streams,
            MeshShadingEXT => self.mesh.mesh_shader & self.mesh.task_shader,
            RayQueryKHR => self.query.ray_query,
            RayTracingKHR => self.rays.ray_tracing_pipeline,
            RayTraversalPrimitiveCullingKHR => self.rays.ray_traversal_primitive_culling,
            RayCullMaskKHR => self.cull_mask.ray_tracing_maintenance1,
            AtomicFloat32AddEXT => self.atomic_add.shader_buffer_float32_atomic_add,
            AtomicFloat32MinMaxEXT => self.atomic_bounds.shader_buffer_float32_atomic_min_max,
            CooperativeMatrixKHR => self.matrices.cooperative_matrix,
            WorkgroupMemoryExplicitLayout8BitAccessKHR => {
                self.shared_blocks.workgroup_memory_explicit_layout8_bit_access
            }
            WorkgroupMemoryExplicitLayout16BitAccessKHR => {
                self.shared_blocks.workgroup_memory_explicit_layout16_bit_access
            }
            ShaderClockKHR => self.clock.shader_subgroup_clock,
            FloatControls2 => self.controls.shader_float_controls2,
            ExpectAssumeKHR => self.assume.shader_expect_assume,
            QuadControlKHR => self.quads.shader_quad_control,
            WorkgroupMemoryExplicitLayoutKHR => self.shared_blocks.workgroup_memory_explicit_layout,
            FragmentBarycentricKHR => self.barycentric.fragment_shader_barycentric,
            _ => 0,
        };
        flag != 0
    }
}
