#include "built_ins.h"

#include <set>

#include "glslang/MachineIndependent/Initialize.h"
#include "glslang/MachineIndependent/ParseHelper.h"
#include "glslang/MachineIndependent/ScanContext.h"
#include "glslang/MachineIndependent/preprocessor/PpContext.h"

using namespace glslang;

namespace bridge {
namespace {

bool isWordPart(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// The name that a prototype declares, or nothing for any other statement.
std::string_view functionName(std::string_view statement)
{
    size_t end = statement.find_last_not_of(" \n\t;");
    if (end == statement.npos || statement[end] != ')')
        return {};
    for (int depth = 0; end > 0; --end) {
        depth += (statement[end] == ')') - (statement[end] == '(');
        if (depth == 0)
            break;
    }
    while (end > 0 && statement[end - 1] == ' ')
        --end;
    size_t start = end;
    while (start > 0 && isWordPart(statement[start - 1]))
        --start;
    bool isInitialiser = statement.substr(0, start).find_first_of("=#") != statement.npos;
    return isInitialiser ? std::string_view() : statement.substr(start, end - start);
}

std::string withoutUnusedFunctions(const TString& declarations, const Words& words, std::set<std::string>& kept)
{
    std::string result;
    std::string_view rest(declarations.data(), declarations.size());
    while (!rest.empty()) {
        std::string_view statement = rest.substr(0, std::min(rest.find(';'), rest.size() - 1) + 1);
        rest.remove_prefix(statement.size());
        std::string_view name = functionName(statement);
        if (!name.empty() && !words.mayUse(name))
            continue;
        result += statement;
        if (!name.empty())
            kept.emplace(name);
    }
    return result;
}

bool parseLevel(const std::string& text, const Dialect& dialect, EShLanguage stage, TSymbolTable& table)
{
    TInfoSink log;
    TIntermediate unused(stage, dialect.version, dialect.profile);
    unused.setSource(EShSourceGlsl);
    TParseContext context(table, unused, true, dialect.version, dialect.profile, dialect.spirv(), stage, log, true);
    TShader::ForbidIncluder includer;
    TPpContext preprocessor(context, "", includer);
    TScanContext scanner(context);
    context.setScanContext(&scanner);
    context.setPpContext(&preprocessor);
    table.push();
    if (text.find(';') == text.npos)
        return true;
    const char* start = text.c_str();
    size_t length = text.size();
    TInputScanner input(1, &start, &length);
    return context.parseShaderStrings(preprocessor, input);
}

struct FetchedVariable {
    const char* name;
    const char* declaration;
    int firstExtension, extensionCount;
};

constexpr FetchedVariable fetchedVariables[] = {
    {"gl_LastFragData", "mediump vec4 gl_LastFragData[gl_MaxDrawBuffers];", 0, 2},
    {"gl_LastFragColorARM", "mediump vec4 gl_LastFragColorARM;", 2, 1},
    {"gl_LastFragDepthARM", "highp float gl_LastFragDepthARM;", 3, 1},
    {"gl_LastFragStencilARM", "lowp int gl_LastFragStencilARM;", 3, 1},
};

} // namespace

Words::Words(const std::vector<std::string_view>& texts)
{
    for (std::string_view text : texts) {
        madeByPreprocessor |= text.find("##") != text.npos;
        for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
            for (end = start; end < text.size() && isWordPart(text[end]);)
                ++end;
            if (end == start)
                continue;
            words.insert(text.substr(start, end - start));
            madeByPreprocessor |= end < text.size() && text[end] == '\\';
        }
    }
}

bool declareBuiltIns(const Dialect& dialect, const TBuiltInResource& limits, const Words& words, TSymbolTable& table,
                     std::vector<const TFunction*>& functions)
{
    const auto [version, profile, stage, isVulkan] = dialect;
    const SpvVersion spirv = dialect.spirv();
    const bool isEs = profile == EEsProfile;
    std::set<std::string> names;
    TBuiltIns general;
    general.initialize(version, profile, spirv);

    EShLanguage commonStage = isEs && stage == EShLangFragment ? EShLangFragment : EShLangVertex;
    if (!parseLevel(withoutUnusedFunctions(general.getCommonString(), words, names), dialect, commonStage, table))
        return false;
    // In glslang the stages share the common level, and these two say which extensions it needs.
    for (EShLanguage other : {EShLangVertex, EShLangFragment}) {
        if (other != stage && (!isEs || other == commonStage))
            general.identifyBuiltIns(version, profile, spirv, other, table);
    }
    if (!parseLevel(withoutUnusedFunctions(general.getStageString(stage), words, names), dialect, stage, table))
        return false;
    general.identifyBuiltIns(version, profile, spirv, stage, table);
    if (isEs && version >= 300)
        table.setNoBuiltInRedeclarations();
    if (version == 110)
        table.setSeparateNameSpaces();
    table.readOnly();

    TBuiltIns limited;
    limited.initialize(limits, version, profile, spirv, stage);
    std::string declarations = withoutUnusedFunctions(limited.getCommonString(), words, names);
    for (const FetchedVariable& variable : fetchedVariables) {
        if (stage == EShLangFragment && words.all().count(variable.name))
            declarations += std::string(version < 130 ? "varying " : "in ") + variable.declaration;
    }
    if (!parseLevel(declarations, dialect, stage, table))
        return false;
    for (const auto& [name, declaration, first, count] : fetchedVariables)
        table.setVariableExtensions(name, count, framebufferFetchExtensions + first);
    limited.identifyBuiltIns(version, profile, spirv, stage, table, limits);

    for (const std::string& name : names) {
        TVector<const TFunction*> overloads;
        bool builtIn;
        table.findFunctionNameList(TString(name.c_str()) + "(", overloads, builtIn);
        functions.insert(functions.end(), overloads.begin(), overloads.end());
    }
    return true;
}

} // namespace bridge
