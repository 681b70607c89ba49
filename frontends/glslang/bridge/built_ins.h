// The symbol table of built-ins for one compilation unit.
//
// glslang's own table holds every function of every stage, and takes up to 130 ms to make. This one
// is parsed from the same text, less the functions whose names the shader never mentions.
#pragma once

#include <string_view>
#include <unordered_set>

#include "glslang/MachineIndependent/SymbolTable.h"
#include "glslang/MachineIndependent/Versions.h"

namespace bridge {

struct Dialect {
    int version;
    EProfile profile;
    EShLanguage stage;
    bool isVulkan;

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

// glslang knows none of these, so we declare their variables. src/source.rs deals with `inout`.
inline constexpr const char* framebufferFetchExtensions[] = {
    "GL_EXT_shader_framebuffer_fetch",
    "GL_EXT_shader_framebuffer_fetch_non_coherent",
    "GL_ARM_shader_framebuffer_fetch",
    "GL_ARM_shader_framebuffer_fetch_depth_stencil",
};

// Every word of a shader that could be an identifier.
class Words {
public:
    explicit Words(const std::vector<std::string_view>& texts);
    bool mayUse(std::string_view name) const { return madeByPreprocessor || words.count(name) != 0; }
    const std::unordered_set<std::string_view>& all() const { return words; }

private:
    std::unordered_set<std::string_view> words;
    // Token pasting and line continuations make names that stand nowhere in the text.
    bool madeByPreprocessor = false;
};

// Fills the three built-in levels of `table`, and lists the functions in them.
bool declareBuiltIns(const Dialect&, const TBuiltInResource&, const Words&, glslang::TSymbolTable& table,
                     std::vector<const glslang::TFunction*>& functions);

} // namespace bridge
