#include "tree.h"

#include "SPIRV/GlslangToSpv.h"
#include "glslang/Public/ShaderLang.h"

using namespace glslang;

namespace bridge {

void writeSpirv(Wire& wire, TIntermediate& tree)
{
    // OpenGL's shaders are parsed with no SPIR-V in view, so that they need no locations or bindings.
    SpvVersion version = tree.getSpv();
    if (version.spv == 0) {
        version.spv = EShTargetSpv_1_3;
        version.openGl = 100;
    }
    tree.setSpv(version);
    tree.postProcess(tree.getTreeRoot(), tree.getStage());
    SpvOptions options;
    options.generateDebugInfo = true;
    spv::SpvBuildLogger log;
    std::vector<unsigned> words;
    GlslangToSpv(tree, words, &log, &options);
    wire.number(words.size());
    for (unsigned word : words)
        wire.number(word);
    wire.text(log.getAllMessages());
}

} // namespace bridge
