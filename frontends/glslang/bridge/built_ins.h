// The symbol table of built-ins for one compilation unit.
//
// glslang's own table holds every function of every stage, and takes up to 130 ms to make. This one
// is parsed from the same text, less the functions whose names the shader never mentions. Each thread
// keeps the two levels that no shader changes, and adds functions to them as later shaders need them.
#pragma once

#include <memory>

#include "glslang/MachineIndependent/SymbolTable.h"
#include "glslang/MachineIndependent/Versions.h"
#include "words.h"

namespace bridge {

// It mirrors the type of src/bridge.rs.
struct Dialect {
    int version;
    EProfile profile;
    EShLanguage stage;
    bool isVulkan;

    bool operator==(const Dialect& other) const
    {
        return version == other.version && profile == other.profile && stage == other.stage && isVulkan == other.isVulkan;
    }

    // SPIR-V 1.5 is the last in which `discard` and work-group sizes keep their usual forms.
    glslang::SpvVersion spirv() const
    {
        glslang::SpvVersion target;
        if (isVulkan) {
            target.spv = glslang::EShTargetSpv_1_5;
            target.vulkan = glslang::EShTargetVulkan_1_2;
            target.vulkanGlsl = 100;
        }
        return target;
    }
};

// glslang knows none of these, so we declare their variables. src/mend/qualifiers.rs deals with `inout`.
inline constexpr const char* framebufferFetchExtensions[] = {
    "GL_EXT_shader_framebuffer_fetch",
    "GL_EXT_shader_framebuffer_fetch_non_coherent",
    "GL_ARM_shader_framebuffer_fetch",
    "GL_ARM_shader_framebuffer_fetch_depth_stencil",
};

// Nor does it know this one, which gives WebGL `gl_DrawID`.
inline constexpr const char* multiDrawExtension = "GL_ANGLE_multi_draw";

// Which built-ins a unit has: the functions of its own version, the variables of its grammar, and some declarations.
struct Library {
    Dialect own, grammar;
    std::string declarations;

    bool operator==(const Library& other) const
    {
        return own == other.own && grammar == other.grammar && declarations == other.declarations;
    }
};

// All the overloads of a function, as glslang declares them.
std::string prototypes(const Dialect&, std::string_view name);

class SharedLevels;

// Fills the three built-in levels of `table`, and lists the functions in them that the shader may call.
// The table must not outlive the result, which is empty if glslang cannot parse its own declarations.
std::shared_ptr<SharedLevels> declareBuiltIns(const Library&, const TBuiltInResource&, const Words&,
                                              glslang::TSymbolTable& table, std::vector<const glslang::TFunction*>& functions);

} // namespace bridge
