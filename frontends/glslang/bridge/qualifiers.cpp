// Spells glslang's qualifier bits as the words of GLSL.

#include "tree.h"

#include <optional>

using namespace glslang;

namespace bridge {
namespace {

class Layouts {
public:
    void word(bool present, const char* name) { value(present, name, std::nullopt); }

    void value(bool present, const char* name, std::optional<int64_t> value)
    {
        if (!present)
            return;
        Wire& wire = list.add();
        wire.text(name);
        if (wire.flag(value.has_value()))
            wire.signedNumber(*value);
    }

    List list;
};

// Those that are present.
void writeWords(Wire& wire, std::initializer_list<std::pair<bool, const char*>> all)
{
    List words;
    for (const auto& [present, word] : all) {
        if (present)
            words.add().text(word);
    }
    words.writeTo(wire);
}

void addStageLayout(List& all, const char* storage, const Layouts& layouts)
{
    if (layouts.list.size() == 0)
        return;
    Wire& wire = all.add();
    wire.text(storage);
    layouts.list.writeTo(wire);
}

void addFragmentLayouts(List& all, Layouts& in, const TIntermediate& tree)
{
    in.word(tree.getEarlyFragmentTests(), "early_fragment_tests");
    in.word(tree.getPostDepthCoverage(), "post_depth_coverage");
    in.word(tree.getEarlyAndLateFragmentTestsAMD(), "early_and_late_fragment_tests_amd");
    in.word(tree.getReqFullQuadsMode(), "full_quads");
    in.word(tree.getQuadDerivMode(), "quad_derivatives");
    in.word(tree.getNonCoherentColorAttachmentReadEXT(), "non_coherent_color_attachment_readEXT");
    in.word(tree.getNonCoherentDepthAttachmentReadEXT(), "non_coherent_depth_attachment_readEXT");
    in.word(tree.getNonCoherentStencilAttachmentReadEXT(), "non_coherent_stencil_attachment_readEXT");
    in.word(tree.getInterlockOrdering() != EioNone, TQualifier::getInterlockOrderingString(tree.getInterlockOrdering()));
    // One to a declaration, or Mesa takes them for duplicates.
    for (int equation = 0; equation < EBlendCount; ++equation) {
        Layouts out;
        out.word(tree.getBlendEquations() >> equation & 1, TQualifier::getBlendEquationString(TBlendEquationShift(equation)));
        addStageLayout(all, "out", out);
    }

    // These were written on a redeclared built-in, and go back to it.
    Layouts coord, depth, stencil, mask;
    coord.word(tree.getOriginUpperLeft() && tree.getSpv().vulkan == 0, "origin_upper_left");
    coord.word(tree.getPixelCenterInteger(), "pixel_center_integer");
    depth.word(tree.getDepth() != EldNone, TQualifier::getLayoutDepthString(tree.getDepth()));
    stencil.word(tree.getStencil() != ElsNone, TQualifier::getLayoutStencilString(tree.getStencil()));
    mask.word(tree.getLayoutOverrideCoverage(), "override_coverage");
    addStageLayout(all, "gl_FragCoord", coord);
    addStageLayout(all, "gl_FragDepth", depth);
    addStageLayout(all, "gl_FragStencilRefARB", stencil);
    addStageLayout(all, "gl_SampleMask", mask);
}

void addComputeLayouts(Layouts& in, const TIntermediate& tree)
{
    const char* const sizes[] = {"local_size_x", "local_size_y", "local_size_z"};
    const char* const ids[] = {"local_size_x_id", "local_size_y_id", "local_size_z_id"};
    for (int axis = 0; axis < 3; ++axis) {
        const bool hasId = tree.getLocalSizeSpecId(axis) != TQualifier::layoutNotSet;
        in.value(axis == 0 || hasId || tree.getLocalSize(axis) != 1, sizes[axis], tree.getLocalSize(axis));
        in.value(hasId, ids[axis], tree.getLocalSizeSpecId(axis));
    }
    const bool khr = tree.getRequestedExtensions().count(E_GL_KHR_compute_shader_derivatives) != 0;
    const ComputeDerivativeMode groups = tree.getLayoutDerivativeModeNone();
    in.word(groups == LayoutDerivativeGroupQuads, khr ? "derivative_group_quadsKHR" : "derivative_group_quadsNV");
    in.word(groups == LayoutDerivativeGroupLinear, khr ? "derivative_group_linearKHR" : "derivative_group_linearNV");
}

// The word that SPIR-V has for a literal operand. A string has several.
std::optional<uint32_t> wordOf(const TIntermConstantUnion& literal)
{
    const TConstUnion& value = literal.getConstArray()[0];
    switch (literal.getBasicType()) {
    case EbtInt: return uint32_t(value.getIConst());
    case EbtUint: return value.getUConst();
    case EbtBool: return value.getBConst();
    case EbtFloat: {
        const float real = float(value.getDConst());
        uint32_t bits;
        std::memcpy(&bits, &real, sizeof bits);
        return bits;
    }
    default: return std::nullopt;
    }
}

// Gives false if any has more operands than one number.
bool addDecorations(Layouts& layouts, const TSpirvDecorate& all)
{
    for (const auto& [number, operands] : all.decorates) {
        const std::optional<uint32_t> operand = operands.size() == 1 ? wordOf(*operands[0]) : std::nullopt;
        if (!operands.empty() && !operand)
            return false;
        layouts.value(true, ("spirv_decorate(" + std::to_string(uint32_t(number)) + ")").c_str(), operand);
    }
    return true;
}

// glslang has NVIDIA's names for those of ray tracing.
const char* storageName(TStorageQualifier storage)
{
    switch (storage) {
    case EvqPayload: return "rayPayloadEXT";
    case EvqPayloadIn: return "rayPayloadInEXT";
    case EvqHitAttr: return "hitAttributeEXT";
    case EvqCallableData: return "callableDataEXT";
    case EvqCallableDataIn: return "callableDataInEXT";
    default: return GetStorageQualifierString(storage);
    }
}

} // namespace

void writeQualifiers(Wire& wire, const TQualifier& q, bool precise)
{
    const char* storage = storageName(q.storage);
    if (q.specConstant && q.storage == EvqConst)
        storage = "specialised";
    else if (q.storage == EvqIn)
        storage = "in parameter";
    else if (q.storage == EvqOut)
        storage = "out parameter";
    else if (q.isPipeInput())
        storage = "in";
    else if (q.isPipeOutput())
        storage = "out";
    wire.text(storage);

    Layouts layouts;
    const TSpirvDecorate* decorations = q.hasSpirvDecorate() ? &q.getSpirvDecorate() : nullptr;
    const bool isParameter = q.isParamInput() || q.isParamOutput();
    writeWords(wire, {
        {q.invariant, "invariant"},
        {q.noContraction || precise, "precise"},
        {q.smooth, "smooth"},
        {q.flat, "flat"},
        {q.nopersp, "noperspective"},
        {q.centroid, "centroid"},
        {q.sample, "sample"},
        {q.patch, "patch"},
        {q.explicitInterp, "__explicitInterpAMD"},
        {q.pervertexNV, "pervertexNV"},
        {q.pervertexEXT, "pervertexEXT"},
        {q.perPrimitiveNV, "perprimitiveEXT"},
        {q.perViewNV, "perviewNV"},
        {q.perTaskNV, "taskNV"},
        {q.coherent, "coherent"},
        {q.devicecoherent, "devicecoherent"},
        {q.queuefamilycoherent, "queuefamilycoherent"},
        {q.workgroupcoherent, "workgroupcoherent"},
        {q.subgroupcoherent, "subgroupcoherent"},
        {q.shadercallcoherent, "shadercallcoherent"},
        {q.nonprivate, "nonprivate"},
        {q.nontemporal, "nontemporal"},
        {q.volatil, "volatile"},
        {q.restrict, "restrict"},
        {q.readonly, "readonly"},
        {q.writeonly, "writeonly"},
        {q.nullInit, "zeroed"},
        {decorations && !addDecorations(layouts, *decorations), "spirv_decorate with several operands"},
        {decorations && !decorations->decorateIds.empty(), "spirv_decorate_id"},
        {decorations && !decorations->decorateStrings.empty(), "spirv_decorate_string"},
        {isParameter && q.isSpirvByReference(), "spirv_by_reference"},
        {q.isBufferType(), "buffer_type"},
        {q.layoutDescriptorHeap, "descriptor_heap"},
    });

    layouts.word(q.layoutBufferReference, "buffer_reference");
    layouts.value(q.hasBufferReferenceAlign(), "buffer_reference_align", int64_t(1) << (q.layoutBufferReferenceAlign & 31));
    layouts.value(q.hasSpecConstantId(), "constant_id", q.layoutSpecConstantId);
    layouts.word(q.hasPacking(), TQualifier::getLayoutPackingString(q.layoutPacking));
    layouts.word(q.hasMatrix(), TQualifier::getLayoutMatrixString(q.layoutMatrix));
    layouts.word(q.hasFormat(), TQualifier::getLayoutFormatString(q.layoutFormat));
    layouts.value(q.hasLocation(), "location", q.layoutLocation);
    layouts.value(q.hasComponent(), "component", q.layoutComponent);
    layouts.value(q.hasIndex(), "index", q.layoutIndex);
    layouts.value(q.hasSet(), "set", q.layoutSet);
    layouts.value(q.hasBinding(), "binding", q.layoutBinding);
    layouts.value(q.hasOffset(), "offset", q.layoutOffset);
    layouts.value(q.hasAlign(), "align", q.layoutAlign);
    layouts.value(q.hasStream(), "stream", q.layoutStream);
    layouts.value(q.hasXfbBuffer(), "xfb_buffer", q.layoutXfbBuffer);
    layouts.value(q.hasXfbOffset(), "xfb_offset", q.layoutXfbOffset);
    layouts.value(q.hasXfbStride(), "xfb_stride", q.layoutXfbStride);
    layouts.value(q.hasAttachment(), "input_attachment_index", q.layoutAttachment);
    layouts.value(q.layoutSecondaryViewportRelativeOffset != -2048, "secondary_view_offset",
                  q.layoutSecondaryViewportRelativeOffset);
    layouts.word(q.layoutPushConstant, "push_constant");
    layouts.word(q.layoutShaderRecord, "shaderRecordEXT");
    layouts.word(q.layoutPassthrough, "passthrough");
    layouts.word(q.layoutViewportRelative, "viewport_relative");

    layouts.list.writeTo(wire);
}

void writeModes(Wire& wire, const TIntermediate& tree)
{
    writeWords(wire, {
        {tree.usingVulkanMemoryModel(), "use_vulkan_memory_model"},
        {tree.getSubgroupUniformControlFlow(), "subgroup_uniform_control_flow"},
        {tree.getMaximallyReconverges(), "maximally_reconverges"},
    });
}

void writeIntrinsics(Wire& wire, const TIntermediate& tree)
{
    List extensions, capabilities, modes, functions;
    if (tree.hasSpirvRequirement()) {
        for (const TString& name : tree.getSpirvRequirement().extensions)
            extensions.add().text(name.c_str());
        for (int number : tree.getSpirvRequirement().capabilities)
            capabilities.add().number(uint32_t(number));
    }
    const TSpirvExecutionMode none, &stated = tree.hasSpirvExecutionMode() ? tree.getSpirvExecutionMode() : none;
    bool hasString = false;
    for (const auto& [number, operands] : stated.modes) {
        Wire& mode = modes.add();
        mode.number(uint32_t(number));
        mode.number(operands.size());
        for (const TIntermConstantUnion* operand : operands) {
            hasString |= !wordOf(*operand);
            mode.number(wordOf(*operand).value_or(0));
        }
    }
    for (const List* list : {&extensions, &capabilities, &modes, &functions})
        list->writeTo(wire);
    writeWords(wire, {{hasString, "spirv_execution_mode"}, {!stated.modeIds.empty(), "spirv_execution_mode_id"}});
}

void writeStageLayouts(Wire& wire, const TIntermediate& tree)
{
    const int unset = TQualifier::layoutNotSet;
    const EShLanguage stage = tree.getStage();
    const bool isMost = stage == EShLangGeometry || stage == EShLangMesh;
    List all;
    Layouts in, out;
    in.word(tree.getInputPrimitive() != ElgNone, TQualifier::getGeometryString(tree.getInputPrimitive()));
    in.word(tree.getVertexSpacing() != EvsNone, TQualifier::getVertexSpacingString(tree.getVertexSpacing()));
    in.word(tree.getVertexOrder() != EvoNone, TQualifier::getVertexOrderString(tree.getVertexOrder()));
    in.word(tree.getPointMode(), "point_mode");
    in.value(tree.getInvocations() != unset, "invocations", tree.getInvocations());
    out.word(tree.getOutputPrimitive() != ElgNone, TQualifier::getGeometryString(tree.getOutputPrimitive()));
    out.value(tree.getVertices() != unset, isMost ? "max_vertices" : "vertices", tree.getVertices());
    out.value(tree.getPrimitives() != unset, "max_primitives", tree.getPrimitives());
    if (stage == EShLangFragment)
        addFragmentLayouts(all, in, tree);
    if (stage == EShLangCompute || stage == EShLangTask || stage == EShLangMesh)
        addComputeLayouts(in, tree);
    addStageLayout(all, "in", in);
    addStageLayout(all, "out", out);

    for (int buffer = 0; buffer < int(TQualifier::layoutXfbBufferEnd); ++buffer) {
        const bool hasStride = tree.getXfbStride(buffer) != TQualifier::layoutXfbStrideEnd;
        Layouts feedback;
        feedback.value(hasStride, "xfb_buffer", buffer);
        feedback.value(hasStride, "xfb_stride", tree.getXfbStride(buffer));
        addStageLayout(all, "out", feedback);
    }
    all.writeTo(wire);
}

} // namespace bridge
