//! Built-in variables. One that has no row passes through to a later version of its own language, and to no other.

use spirv::BuiltIn as Spirv;

use crate::version::feature::{
    COMPUTE, FRAMEBUFFER_FETCH, GEOMETRY, GEOMETRY_INVOCATIONS, MESHES, RAY_TRACING, TESSELLATION,
};
use crate::{Precision, Since, Stage, Storage, Version};

const PREFIX: &str = "gl_";

const BOUNDING_BOX: Since = Since::es(320).or(&["GL_EXT_primitive_bounding_box", "GL_OES_primitive_bounding_box"]);
const CLIP_DISTANCES: Since =
    Since::desktop(130).or(&["GL_EXT_clip_cull_distance", "GL_ANGLE_clip_cull_distance", "GL_APPLE_clip_distance"]);
const CULL_DISTANCES: Since =
    Since::desktop(450).or(&["GL_ARB_cull_distance", "GL_EXT_clip_cull_distance", "GL_ANGLE_clip_cull_distance"]);
const DEPTH: Since = Since::both(110, 300).or(&["GL_EXT_frag_depth"]);
const DEPTH_FETCH: Since = Since::extension(&["GL_ARM_shader_framebuffer_fetch_depth_stencil"]);
const DRAW_PARAMETERS: Since = Since::extension(&["GL_ARB_shader_draw_parameters"]);
const SAMPLES: Since = Since::both(400, 320).or(&["GL_OES_sample_variables", "GL_ARB_sample_shading"]);
const SECOND_SOURCE: Since = Since::extension(&["GL_EXT_blend_func_extended"]);
const SUBGROUPS: Since = Since::extension(&[
    "GL_KHR_shader_subgroup_basic",
    "GL_KHR_shader_subgroup_ballot",
    "GL_KHR_shader_subgroup_vote",
    "GL_KHR_shader_subgroup_arithmetic",
]);

macro_rules! built_ins {
    ($($variant:ident $name:literal $(spirv($spirv:ident))? $(since($since:expr))?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum BuiltIn {
            $($variant),*
        }

        impl BuiltIn {
            const ALL: &[Self] = &[$(Self::$variant),*];

            /// In GLSL.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }

            pub fn spirv(self) -> Option<Spirv> {
                match self { $(Self::$variant => None$(.or(Some(Spirv::$spirv)))?),* }
            }

            fn since_in_any_stage(self) -> Option<Since> {
                match self { $(Self::$variant => None$(.or(Some($since)))?),* }
            }
        }
    };
}

// Where several are one in SPIR-V, the usual one comes first. `BuiltIn::since` has those that depend on the stage.
built_ins! {
    Position "gl_Position" spirv(Position) since(Since::ALWAYS);
    PointSize "gl_PointSize" spirv(PointSize);
    ClipDistance "gl_ClipDistance" spirv(ClipDistance) since(CLIP_DISTANCES);
    CullDistance "gl_CullDistance" spirv(CullDistance) since(CULL_DISTANCES);
    VertexId "gl_VertexID" spirv(VertexId) since(Since::both(130, 300));
    InstanceId "gl_InstanceID" spirv(InstanceId) since(Since::both(140, 300));
    VertexIndex "gl_VertexIndex" spirv(VertexIndex);
    InstanceIndex "gl_InstanceIndex" spirv(InstanceIndex);
    BaseVertex "gl_BaseVertex" spirv(BaseVertex) since(Since::desktop(460));
    BaseVertexArb "gl_BaseVertexARB" spirv(BaseVertex) since(DRAW_PARAMETERS);
    BaseInstance "gl_BaseInstance" spirv(BaseInstance) since(Since::desktop(460));
    BaseInstanceArb "gl_BaseInstanceARB" spirv(BaseInstance) since(DRAW_PARAMETERS);
    DrawId "gl_DrawID" spirv(DrawIndex) since(Since::desktop(460).or(&["GL_ANGLE_multi_draw"]));
    DrawIdArb "gl_DrawIDARB" spirv(DrawIndex) since(DRAW_PARAMETERS);
    PrimitiveId "gl_PrimitiveID" spirv(PrimitiveId);
    PrimitiveIdIn "gl_PrimitiveIDIn" spirv(PrimitiveId);
    InvocationId "gl_InvocationID" spirv(InvocationId);
    Layer "gl_Layer" spirv(Layer);
    ViewportIndex "gl_ViewportIndex" spirv(ViewportIndex);
    TessLevelOuter "gl_TessLevelOuter" spirv(TessLevelOuter) since(TESSELLATION);
    TessLevelInner "gl_TessLevelInner" spirv(TessLevelInner) since(TESSELLATION);
    TessCoord "gl_TessCoord" spirv(TessCoord) since(TESSELLATION);
    PatchVerticesIn "gl_PatchVerticesIn" spirv(PatchVertices) since(TESSELLATION);
    FragCoord "gl_FragCoord" spirv(FragCoord) since(Since::ALWAYS);
    PointCoord "gl_PointCoord" spirv(PointCoord) since(Since::both(120, 100));
    FrontFacing "gl_FrontFacing" spirv(FrontFacing) since(Since::ALWAYS);
    SampleId "gl_SampleID" spirv(SampleId) since(SAMPLES);
    SamplePosition "gl_SamplePosition" spirv(SamplePosition) since(SAMPLES);
    SampleMask "gl_SampleMask" spirv(SampleMask) since(SAMPLES);
    SampleMaskIn "gl_SampleMaskIn" spirv(SampleMask) since(SAMPLES);
    FragDepth "gl_FragDepth" spirv(FragDepth) since(DEPTH);
    FragDepthExt "gl_FragDepthEXT" spirv(FragDepth) since(DEPTH);
    HelperInvocation "gl_HelperInvocation" spirv(HelperInvocation) since(Since::both(450, 310));
    NumWorkGroups "gl_NumWorkGroups" spirv(NumWorkgroups) since(COMPUTE);
    WorkGroupSize "gl_WorkGroupSize" spirv(WorkgroupSize);
    WorkGroupId "gl_WorkGroupID" spirv(WorkgroupId) since(COMPUTE);
    LocalInvocationId "gl_LocalInvocationID" spirv(LocalInvocationId) since(COMPUTE);
    GlobalInvocationId "gl_GlobalInvocationID" spirv(GlobalInvocationId) since(COMPUTE);
    LocalInvocationIndex "gl_LocalInvocationIndex" spirv(LocalInvocationIndex) since(COMPUTE);
    SubgroupSize "gl_SubgroupSize" spirv(SubgroupSize) since(SUBGROUPS);
    SubgroupSizeArb "gl_SubGroupSizeARB" spirv(SubgroupSize);
    NumSubgroups "gl_NumSubgroups" spirv(NumSubgroups) since(SUBGROUPS);
    SubgroupId "gl_SubgroupID" spirv(SubgroupId) since(SUBGROUPS);
    SubgroupInvocationId "gl_SubgroupInvocationID" spirv(SubgroupLocalInvocationId) since(SUBGROUPS);
    SubgroupInvocationArb "gl_SubGroupInvocationARB" spirv(SubgroupLocalInvocationId);
    SubgroupEqMask "gl_SubgroupEqMask" spirv(SubgroupEqMask) since(SUBGROUPS);
    SubgroupGeMask "gl_SubgroupGeMask" spirv(SubgroupGeMask) since(SUBGROUPS);
    SubgroupGtMask "gl_SubgroupGtMask" spirv(SubgroupGtMask) since(SUBGROUPS);
    SubgroupLeMask "gl_SubgroupLeMask" spirv(SubgroupLeMask) since(SUBGROUPS);
    SubgroupLtMask "gl_SubgroupLtMask" spirv(SubgroupLtMask) since(SUBGROUPS);
    SubgroupEqMaskArb "gl_SubGroupEqMaskARB" spirv(SubgroupEqMask);
    SubgroupGeMaskArb "gl_SubGroupGeMaskARB" spirv(SubgroupGeMask);
    SubgroupGtMaskArb "gl_SubGroupGtMaskARB" spirv(SubgroupGtMask);
    SubgroupLeMaskArb "gl_SubGroupLeMaskARB" spirv(SubgroupLeMask);
    SubgroupLtMaskArb "gl_SubGroupLtMaskARB" spirv(SubgroupLtMask);
    DeviceIndex "gl_DeviceIndex" spirv(DeviceIndex);
    ViewIndex "gl_ViewIndex" spirv(ViewIndex) since(Since::extension(&["GL_EXT_multiview"]));
    ViewIdOvr "gl_ViewID_OVR" spirv(ViewIndex) since(Since::extension(&["GL_OVR_multiview2", "GL_OVR_multiview"]));
    PrimitiveShadingRateExt "gl_PrimitiveShadingRateEXT" spirv(PrimitiveShadingRateKHR);
    ShadingRateExt "gl_ShadingRateEXT" spirv(ShadingRateKHR);
    FragStencilRefArb "gl_FragStencilRefARB" spirv(FragStencilRefEXT);
    FragFullyCoveredNv "gl_FragFullyCoveredNV" spirv(FullyCoveredEXT);
    BaryCoordExt "gl_BaryCoordEXT" spirv(BaryCoordKHR);
    BaryCoordNv "gl_BaryCoordNV" spirv(BaryCoordKHR);
    BaryCoordNoPerspExt "gl_BaryCoordNoPerspEXT" spirv(BaryCoordNoPerspKHR);
    BaryCoordNoPerspNv "gl_BaryCoordNoPerspNV" spirv(BaryCoordNoPerspKHR);
    FragSizeExt "gl_FragSizeEXT" spirv(FragSizeEXT);
    FragmentSizeNv "gl_FragmentSizeNV" spirv(FragSizeEXT);
    FragInvocationCountExt "gl_FragInvocationCountEXT" spirv(FragInvocationCountEXT);
    InvocationsPerPixelNv "gl_InvocationsPerPixelNV" spirv(FragInvocationCountEXT);
    BaryCoordNoPerspAmd "gl_BaryCoordNoPerspAMD" spirv(BaryCoordNoPerspAMD);
    BaryCoordNoPerspCentroidAmd "gl_BaryCoordNoPerspCentroidAMD" spirv(BaryCoordNoPerspCentroidAMD);
    BaryCoordNoPerspSampleAmd "gl_BaryCoordNoPerspSampleAMD" spirv(BaryCoordNoPerspSampleAMD);
    BaryCoordSmoothAmd "gl_BaryCoordSmoothAMD" spirv(BaryCoordSmoothAMD);
    BaryCoordSmoothCentroidAmd "gl_BaryCoordSmoothCentroidAMD" spirv(BaryCoordSmoothCentroidAMD);
    BaryCoordSmoothSampleAmd "gl_BaryCoordSmoothSampleAMD" spirv(BaryCoordSmoothSampleAMD);
    BaryCoordPullModelAmd "gl_BaryCoordPullModelAMD" spirv(BaryCoordPullModelAMD);
    ViewportMask "gl_ViewportMask" spirv(ViewportMaskNV);
    WarpsPerSmNv "gl_WarpsPerSMNV" spirv(WarpsPerSMNV);
    SmCountNv "gl_SMCountNV" spirv(SMCountNV);
    WarpIdNv "gl_WarpIDNV" spirv(WarpIDNV);
    SmIdNv "gl_SMIDNV" spirv(SMIDNV);
    PrimitivePointIndices "gl_PrimitivePointIndicesEXT" spirv(PrimitivePointIndicesEXT) since(MESHES);
    PrimitiveLineIndices "gl_PrimitiveLineIndicesEXT" spirv(PrimitiveLineIndicesEXT) since(MESHES);
    PrimitiveTriangleIndices "gl_PrimitiveTriangleIndicesEXT" spirv(PrimitiveTriangleIndicesEXT) since(MESHES);
    CullPrimitive "gl_CullPrimitiveEXT" spirv(CullPrimitiveEXT) since(MESHES);
    LaunchId "gl_LaunchIDEXT" spirv(LaunchIdKHR) since(RAY_TRACING);
    LaunchSize "gl_LaunchSizeEXT" spirv(LaunchSizeKHR) since(RAY_TRACING);
    InstanceCustomIndex "gl_InstanceCustomIndexEXT" spirv(InstanceCustomIndexKHR) since(RAY_TRACING);
    GeometryIndex "gl_GeometryIndexEXT" spirv(RayGeometryIndexKHR) since(RAY_TRACING);
    WorldRayOrigin "gl_WorldRayOriginEXT" spirv(WorldRayOriginKHR) since(RAY_TRACING);
    WorldRayDirection "gl_WorldRayDirectionEXT" spirv(WorldRayDirectionKHR) since(RAY_TRACING);
    ObjectRayOrigin "gl_ObjectRayOriginEXT" spirv(ObjectRayOriginKHR) since(RAY_TRACING);
    ObjectRayDirection "gl_ObjectRayDirectionEXT" spirv(ObjectRayDirectionKHR) since(RAY_TRACING);
    RayTmin "gl_RayTminEXT" spirv(RayTminKHR) since(RAY_TRACING);
    RayTmax "gl_RayTmaxEXT" spirv(RayTmaxKHR) since(RAY_TRACING);
    IncomingRayFlags "gl_IncomingRayFlagsEXT" spirv(IncomingRayFlagsKHR) since(RAY_TRACING);
    HitKind "gl_HitKindEXT" spirv(HitKindKHR) since(RAY_TRACING);
    ObjectToWorld "gl_ObjectToWorldEXT" spirv(ObjectToWorldKHR) since(RAY_TRACING);
    WorldToObject "gl_WorldToObjectEXT" spirv(WorldToObjectKHR) since(RAY_TRACING);
    CullMask "gl_CullMaskEXT" spirv(CullMaskKHR) since(Since::extension(&["GL_EXT_ray_cull_mask"]));
    MeshVertices "gl_MeshVerticesEXT" since(MESHES);
    MeshPrimitives "gl_MeshPrimitivesEXT" since(MESHES);
    In "gl_in";
    Out "gl_out";
    InstanceIdArb "gl_InstanceIDARB";
    NumSamples "gl_NumSamples" since(SAMPLES);
    DepthRange "gl_DepthRange" since(Since::ALWAYS);
    FragColor "gl_FragColor" since(Since::ALWAYS);
    FragData "gl_FragData" since(Since::ALWAYS);
    SecondaryFragColorExt "gl_SecondaryFragColorEXT" since(SECOND_SOURCE);
    SecondaryFragDataExt "gl_SecondaryFragDataEXT" since(SECOND_SOURCE);
    LastFragData "gl_LastFragData" since(FRAMEBUFFER_FETCH);
    LastFragColorArm "gl_LastFragColorARM" since(Since::extension(&["GL_ARM_shader_framebuffer_fetch"]));
    LastFragDepthArm "gl_LastFragDepthARM" since(DEPTH_FETCH);
    LastFragStencilArm "gl_LastFragStencilARM" since(DEPTH_FETCH);
    BoundingBox "gl_BoundingBox" since(BOUNDING_BOX);
    BoundingBoxExt "gl_BoundingBoxEXT" since(BOUNDING_BOX);
    BoundingBoxOes "gl_BoundingBoxOES" since(BOUNDING_BOX);
    Vertex "gl_Vertex";
    ModelViewProjectionMatrix "gl_ModelViewProjectionMatrix";
    ClipVertex "gl_ClipVertex";
    TexCoord "gl_TexCoord";
    FogFragCoord "gl_FogFragCoord";
    Color "gl_Color";
    SecondaryColor "gl_SecondaryColor";
    FrontColor "gl_FrontColor";
    BackColor "gl_BackColor";
    FrontSecondaryColor "gl_FrontSecondaryColor";
    BackSecondaryColor "gl_BackSecondaryColor";
}

impl BuiltIn {
    pub fn from_spirv(built_in: Spirv, stage: Stage, storage: Storage) -> Option<Self> {
        match (built_in, stage, storage) {
            (Spirv::PrimitiveId, Stage::Geometry, Storage::In) => Some(Self::PrimitiveIdIn),
            (Spirv::SampleMask, _, Storage::In) => Some(Self::SampleMaskIn),
            _ => Self::ALL.iter().copied().find(|own| own.spirv() == Some(built_in)),
        }
    }

    /// `None` for one whose versions we do not know.
    pub fn since(self, stage: Stage) -> Option<Since> {
        let viewports = &["GL_ARB_viewport_array", "GL_OES_viewport_array"];
        Some(match (self, stage) {
            (Self::PointSize, Stage::Vertex) => Since::ALWAYS,
            (Self::PointSize, Stage::Geometry) => {
                Since::desktop(150).or(&["GL_EXT_geometry_point_size", "GL_OES_geometry_point_size"])
            }
            (Self::PointSize, _) => {
                Since::desktop(150).or(&["GL_EXT_tessellation_point_size", "GL_OES_tessellation_point_size"])
            }
            (Self::PrimitiveId, Stage::Fragment) | (Self::Layer, Stage::Geometry) => GEOMETRY,
            (Self::Layer, Stage::Fragment) => Since::both(430, 320).or(GEOMETRY.extensions),
            (Self::Layer | Self::ViewportIndex, Stage::Vertex | Stage::TessellationEvaluation) => {
                Since::extension(&["GL_ARB_shader_viewport_layer_array"])
            }
            (Self::InvocationId, Stage::Geometry) => GEOMETRY_INVOCATIONS,
            (Self::In | Self::Out | Self::PrimitiveId | Self::PrimitiveIdIn | Self::InvocationId, _) => stage.since(),
            (Self::ViewportIndex, _) => Since::desktop(if stage == Stage::Fragment { 430 } else { 410 }).or(viewports),
            _ => return self.since_in_any_stage(),
        })
    }

    /// The precision that an ES version declares it with.
    pub fn precision(self, version: Version) -> Precision {
        match self {
            Self::SampleId | Self::NumSamples => Precision::Low,
            Self::PointCoord | Self::SamplePosition => Precision::Medium,
            Self::FragCoord | Self::PointSize if version.number == 100 => Precision::Medium,
            _ => Precision::High,
        }
    }

    /// Whether two reads of it can differ. After a trace or a call, an invocation may be in another subgroup.
    pub fn can_change(self, stage: Stage) -> bool {
        let is_of_subgroup = (Self::SubgroupSize..=Self::SubgroupLtMaskArb).contains(&self);
        match self {
            Self::HelperInvocation => true,
            Self::RayTmax => stage == Stage::Intersection,
            _ => stage.is_ray_tracing() && (is_of_subgroup || matches!(self, Self::WarpIdNv | Self::SmIdNv)),
        }
    }

    /// Whether it is an array of a mesh's indices.
    pub fn is_primitive_indices(self) -> bool {
        (Self::PrimitivePointIndices..=Self::PrimitiveTriangleIndices).contains(&self)
    }

    pub fn is_ballot_mask(self) -> bool {
        (Self::SubgroupEqMask..=Self::SubgroupLtMaskArb).contains(&self)
    }

    pub fn is_ballot_mask_of_64_bits(self) -> bool {
        (Self::SubgroupEqMaskArb..=Self::SubgroupLtMaskArb).contains(&self)
    }

    /// Whether it is an output that the depth test compares between passes.
    pub fn is_position(self) -> bool {
        matches!(self, Self::Position | Self::FragDepth | Self::FragDepthExt)
    }
}

/// Whether `name` is that of a built-in variable, member or type, with a row or without.
pub fn is_reserved(name: &str) -> bool {
    name.starts_with(PREFIX)
}

/// The name of an ordinary variable or type that stands in for a built-in one.
pub fn stand_in(name: &str) -> String {
    name.replacen(PREFIX, "gla_", 1)
}

/// The state of OpenGL 2, which only old versions and compatibility profiles have.
pub fn is_fixed_function(name: &str) -> bool {
    const STARTS: &str = "Vertex Normal Color SecondaryColor MultiTexCoord Fog TexCoord ClipVertex ClipPlane ModelView \
        Projection Texture FrontColor FrontSecondary FrontMaterial FrontLight Back Light EyePlane ObjectPlane Point Material";
    let is_modern = BuiltIn::named(name).is_some_and(|known| known.spirv().is_some());
    !is_modern && name.strip_prefix(PREFIX).is_some_and(|rest| STARTS.split(' ').any(|start| rest.starts_with(start)))
}
