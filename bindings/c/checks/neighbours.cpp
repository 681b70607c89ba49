// A host with an LLVM and a glslang of its own, which it uses before and after ours.
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <llvm-c/Core.h>
#include <llvm-c/Support.h>

#include "host.h"

namespace {

const char* const shader = "#version 330\n"
                           "in float x; out float o;\n"
                           "void main() { float sum = 0.0; for (int i = 0; i < 4; ++i) sum += 1.75; o = x * sum; }";

void useTheirs()
{
    glslang::InitializeProcess();
    {
        glslang::TShader parsed(EShLangFragment);
        parsed.setStrings(&shader, 1);
        CHECK(parsed.parse(GetDefaultResources(), 330, false, EShMsgDefault));
    }
    // Were anything shared, this would take our built-in functions with it.
    glslang::FinalizeProcess();

    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("theirs", context);
    char* text = LLVMPrintModuleToString(module);
    CHECK(has(text, "theirs"));
    LLVMDisposeMessage(text);
    LLVMContextDispose(context);
}

std::string useOurs()
{
    return output(compile(optionsOf(""), {sourceOf("a.frag", shader)}));
}

} // namespace

int main()
{
    useTheirs();
    const std::string first = useOurs();
    CHECK(has(first, "7.0"));
    // With one table of options for both, the second LLVM to start would have aborted, and this would silence ours.
    const char* const arguments[] = {"host", "-opt-bisect-limit=0"};
    LLVMParseCommandLineOptions(2, arguments, "");
    useTheirs();
    LLVMShutdown();
    CHECK(useOurs() == first);
}
