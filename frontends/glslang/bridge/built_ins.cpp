#include "built_ins.h"

#include <algorithm>
#include <optional>

#include "declarations.h"
#include "glslang/MachineIndependent/Initialize.h"
#include "glslang/MachineIndependent/ParseHelper.h"
#include "glslang/MachineIndependent/ScanContext.h"
#include "glslang/MachineIndependent/preprocessor/PpContext.h"
#include "pool.h"

using namespace glslang;

namespace bridge {
namespace {

// Each takes up to a few megabytes.
constexpr size_t maxKeptDialects = 16;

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

// The operator of `texture2DProjLod` and its kin, which glslang gives them only in some of the versions that have them.
TOperator oldLookup(std::string_view name)
{
    const auto has = [name](std::string_view part) { return name.find(part) != name.npos; };
    const auto starts = [name](std::string_view part) { return name.substr(0, part.size()) == part; };
    if (!starts("texture1D") && !starts("texture2D") && !starts("texture3D") && !starts("textureCube") && !starts("shadow"))
        return EOpNull;
    if (has("Proj"))
        return has("Grad") ? EOpTextureProjGrad : has("Lod") ? EOpTextureProjLod : EOpTextureProj;
    return has("Grad") ? EOpTextureGrad : has("Lod") ? EOpTextureLod : EOpTexture;
}

class Table : public TSymbolTable {
public:
    // Takes over the functions `names` of a table with the same levels. They stay in their pool.
    void take(Table& from, const Names& names)
    {
        for (size_t level = 0; level < table.size(); ++level) {
            TVector<const TFunction*> overloads;
            for (std::string_view name : names)
                from.table[level]->findFunctionNameList(TString(name.data(), name.size()) + "(", overloads);
            for (const TFunction* function : overloads)
                table[level]->insert(function->getMangledName(), const_cast<TFunction*>(function));
        }
        from.table.clear();
    }

    // glslang fails an assertion on a call of a function that has no operator. Once that needs an extension, of any
    // name, Context hears of the call in time.
    void markUncallable(const Names& names)
    {
        static const char* const extension = "";
        TVector<const TFunction*> overloads;
        for (const auto& level : table) {
            for (std::string_view name : names)
                level->findFunctionNameList(TString(name.data(), name.size()) + "(", overloads);
        }
        for (const TFunction* function : overloads) {
            if (function->getBuiltInOp() == EOpNull && function->getNumExtensions() == 0)
                const_cast<TFunction*>(function)->setExtensions(1, &extension);
        }
    }
};

} // namespace

// The level that all stages have in common, and the stage's own.
class SharedLevels {
public:
    explicit SharedLevels(const Dialect& dialect) : dialect(dialect)
    {
        Pool scratch;
        UsePool use(scratch);
        TBuiltIns general;
        general.initialize(dialect.version, dialect.profile, dialect.spirv());
        common.emplace(general.getCommonString());
        own.emplace(general.getStageString(dialect.stage));
    }

    Names functionsFor(const Words& words) const
    {
        Names names;
        common->findFunctions(words, names);
        own->findFunctions(words, names);
        // It is only for 8-bit floats, which we do not take, and glslang reads its arguments without counting them.
        names.erase("saturatedConvertEXT");
        return names;
    }

    // After a failure it is of no more use.
    bool declare(const Names& wanted)
    {
        Names missing;
        std::set_difference(wanted.begin(), wanted.end(), declared.begin(), declared.end(), std::inserter(missing, missing.end()));
        declared.insert(missing.begin(), missing.end());
        UsePool use(pool);
        if (table.isEmpty())
            return fill(table, missing, common->variables + common->prototypesOf(missing), own->variables + own->prototypesOf(missing));
        if (missing.empty())
            return true;
        // glslang can annotate a symbol only once, so new functions start in a table of their own.
        Table added;
        if (!fill(added, missing, common->prototypesOf(missing), own->prototypesOf(missing)))
            return false;
        table.take(added, missing);
        return true;
    }

    void lendTo(TSymbolTable& other) { other.adoptLevels(table); }

    const Dialect dialect;

private:
    bool fill(Table& levels, const Names& functions, const std::string& commonText, const std::string& ownText) const
    {
        const auto [version, profile, stage, isVulkan] = dialect;
        const bool isEs = profile == EEsProfile;
        TBuiltIns general;
        const EShLanguage commonStage = isEs && stage == EShLangFragment ? EShLangFragment : EShLangVertex;
        if (!parseLevel(commonText, dialect, commonStage, levels))
            return false;
        // In glslang the stages share the common level, and these two say which extensions it needs.
        for (EShLanguage other : {EShLangVertex, EShLangFragment}) {
            if (other != stage && (!isEs || other == commonStage))
                general.identifyBuiltIns(version, profile, dialect.spirv(), other, levels);
        }
        if (!parseLevel(ownText, dialect, stage, levels))
            return false;
        general.identifyBuiltIns(version, profile, dialect.spirv(), stage, levels);
        for (std::string_view name : functions) {
            if (const TOperator op = oldLookup(name); op != EOpNull)
                levels.relateToOperator(std::string(name).c_str(), op);
        }
        levels.markUncallable(functions);
        if (isEs && version >= 300)
            levels.setNoBuiltInRedeclarations();
        if (version == 110)
            levels.setSeparateNameSpaces();
        levels.readOnly();
        return true;
    }

    std::optional<Declarations> common, own;
    Names declared;
    Pool pool;
    Table table;
};

namespace {

// Also gives the `names` of the functions that the shader may call.
std::shared_ptr<SharedLevels> levelsFor(const Dialect& dialect, const Words& words, Names& names)
{
    // The last to be used comes last.
    thread_local std::vector<std::shared_ptr<SharedLevels>> kept;
    std::shared_ptr<SharedLevels> levels;
    const auto known = std::find_if(kept.begin(), kept.end(), [&](const auto& one) { return one->dialect == dialect; });
    if (known != kept.end()) {
        levels = *known;
        kept.erase(known);
    }
    // A function that takes a built-in struct cannot be added later.
    if (!levels || !levels->declare(names = levels->functionsFor(words))) {
        names.clear();
        levels = std::make_shared<SharedLevels>(dialect);
        if (!levels->declare(names = levels->functionsFor(words)))
            return nullptr;
    }
    if (kept.size() == maxKeptDialects)
        kept.erase(kept.begin());
    return kept.emplace_back(levels);
}

} // namespace

std::shared_ptr<SharedLevels> declareBuiltIns(const Dialect& dialect, const TBuiltInResource& limits, const Words& words,
                                              TSymbolTable& table, std::vector<const TFunction*>& functions)
{
    const auto [version, profile, stage, isVulkan] = dialect;
    Names names;
    const std::shared_ptr<SharedLevels> levels = levelsFor(dialect, words, names);
    if (!levels)
        return nullptr;
    levels->lendTo(table);

    TBuiltIns limited;
    limited.initialize(limits, version, profile, dialect.spirv(), stage);
    std::string declarations(limited.getCommonString());
    for (const FetchedVariable& variable : fetchedVariables) {
        if (stage == EShLangFragment && words.mayUse(variable.name))
            declarations += std::string(version < 130 ? "varying " : "in ") + variable.declaration;
    }
    const bool hasDrawIndex = profile == EEsProfile && stage == EShLangVertex && words.mayUse("gl_DrawID");
    if (hasDrawIndex)
        declarations += "highp int gl_DrawID;";
    if (!parseLevel(withoutUnusedLimits(declarations, words), dialect, stage, table))
        return nullptr;
    if (hasDrawIndex) {
        // ES 1.00 has no way to declare an input that is an integer.
        TQualifier& qualifier = table.find("gl_DrawID")->getWritableType().getQualifier();
        qualifier.storage = EvqVaryingIn;
        qualifier.builtIn = EbvDrawId;
        table.setVariableExtensions("gl_DrawID", 1, &multiDrawExtension);
    }
    for (const auto& [name, declaration, first, count] : fetchedVariables)
        table.setVariableExtensions(name, count, framebufferFetchExtensions + first);
    limited.identifyBuiltIns(version, profile, dialect.spirv(), stage, table, limits);

    for (std::string_view name : names) {
        TVector<const TFunction*> overloads;
        bool builtIn;
        table.findFunctionNameList(TString(name.data(), name.size()) + "(", overloads, builtIn);
        functions.insert(functions.end(), overloads.begin(), overloads.end());
    }
    return levels;
}

} // namespace bridge
