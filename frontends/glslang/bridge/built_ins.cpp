#include "built_ins.h"

#include <algorithm>
#include <map>
#include <optional>

#include "declarations.h"
#include "glslang/MachineIndependent/Initialize.h"
#include "glslang/MachineIndependent/ParseHelper.h"
#include "glslang/MachineIndependent/preprocessor/PpContext.h"
#include "pool.h"
#include "scanner.h"

using namespace glslang;

namespace bridge {
namespace {

// Each takes up to a few megabytes.
constexpr size_t maxKeptDialects = 16;

bool parseLevel(const std::string& text, const Dialect& dialect, EShLanguage stage, TSymbolTable& table)
{
    table.push();
    if (text.find(';') == text.npos)
        return true;
    TInfoSink log;
    TIntermediate unused(stage, dialect.version, dialect.profile);
    unused.setSource(EShSourceGlsl);
    TParseContext context(table, unused, true, dialect.version, dialect.profile, dialect.spirv(), stage, log, true);
    TShader::ForbidIncluder includer;
    Characters characters(text);
    TPpContext preprocessor(context, "", includer);
    context.setPpContext(&preprocessor);
    Scanner scanner(context);
    return context.parseShaderStrings(preprocessor, characters);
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

// The operator of a function that glslang has in only some of the versions that have it, or in none. It would fold
// the bits of a bfloat as if there were 32, so those casts take the operators of halves, which it leaves alone.
TOperator missingOperator(std::string_view name)
{
    static const std::map<std::string_view, TOperator> named = {
        {"allInvocationsEXT", EOpAllInvocations}, {"allInvocationsEqualEXT", EOpAllInvocationsEqual},
        {"anyInvocationEXT", EOpAnyInvocation},   {"texture4", EOpTextureGather},
        {"textureQueryLOD", EOpTextureQueryLod},  {"truncate", EOpTrunc},
        {"bfloat16BitsToIntEXT", EOpFloat16BitsToInt16}, {"bfloat16BitsToUintEXT", EOpFloat16BitsToUint16},
        {"intBitsToBFloat16EXT", EOpInt16BitsToFloat16}, {"uintBitsToBFloat16EXT", EOpUint16BitsToFloat16},
    };
    if (const auto found = named.find(name); found != named.end())
        return found->second;
    const auto has = [name](std::string_view part) { return name.find(part) != name.npos; };
    const auto starts = [name](std::string_view part) { return name.substr(0, part.size()) == part; };
    if (!has("1D") && !has("2D") && !has("3D") && !has("Cube") && !has("Buffer"))
        return EOpNull;
    const bool offset = has("Offset");
    if (starts("texelFetch"))
        return offset ? EOpTextureFetchOffset : EOpTextureFetch;
    if (starts("textureSize"))
        return EOpTextureQuerySize;
    if (!starts("texture") && !starts("shadow"))
        return EOpNull;
    constexpr TOperator lookups[2][3][2] = {
        {{EOpTexture, EOpTextureOffset}, {EOpTextureLod, EOpTextureLodOffset}, {EOpTextureGrad, EOpTextureGradOffset}},
        {{EOpTextureProj, EOpTextureProjOffset},
         {EOpTextureProjLod, EOpTextureProjLodOffset},
         {EOpTextureProjGrad, EOpTextureProjGradOffset}},
    };
    return lookups[has("Proj")][has("Grad") ? 2 : has("Lod")][offset];
}

// The level that all stages have in common, and the stage's own.
struct Texts {
    explicit Texts(const Dialect& dialect)
    {
        Pool scratch;
        UsePool use(scratch);
        TBuiltIns general;
        general.initialize(dialect.version, dialect.profile, dialect.spirv());
        common.emplace(general.getCommonString());
        own.emplace(general.getStageString(dialect.stage));
    }

    std::optional<Declarations> common, own;
};

// The last is kept, since a unit asks for its grammar's several times.
std::shared_ptr<const Texts> textsOf(const Dialect& dialect)
{
    thread_local std::pair<Dialect, std::shared_ptr<const Texts>> last;
    if (!last.second || !(last.first == dialect))
        last = {dialect, std::make_shared<Texts>(dialect)};
    return last.second;
}

class Table : public TSymbolTable {
public:
    // Takes over the functions `names` of a table with the same levels. They stay in their pool.
    void take(Table& from, const Names& names)
    {
        for (size_t level = 0; level < table.size(); ++level) {
            TVector<const TFunction*> overloads;
            for (std::string_view name : names)
                from.table[level]->findFunctionNameList(TString(name) + "(", overloads);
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
                level->findFunctionNameList(TString(name) + "(", overloads);
        }
        for (const TFunction* function : overloads) {
            if (function->getBuiltInOp() == EOpNull && function->getNumExtensions() == 0)
                const_cast<TFunction*>(function)->setExtensions(1, &extension);
        }
    }
};

} // namespace

std::string prototypes(const Dialect& dialect, std::string_view name)
{
    const std::shared_ptr<const Texts> texts = textsOf(dialect);
    return texts->common->prototypesOf({name}) + texts->own->prototypesOf({name});
}

class SharedLevels {
public:
    explicit SharedLevels(const Library& library)
        : library(library), variables(textsOf(library.grammar)), functions(textsOf(library.own)), brought(library.declarations)
    {
    }

    Names functionsFor(const Words& words) const
    {
        Names names;
        functions->common->findFunctions(words, names);
        functions->own->findFunctions(words, names);
        brought.findFunctions(words, names);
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
        Names usual;
        std::copy_if(missing.begin(), missing.end(), std::inserter(usual, usual.end()),
                     [this](std::string_view name) { return brought.prototypesOf({name}).empty(); });
        const std::string common = functions->common->prototypesOf(usual);
        const std::string own = functions->own->prototypesOf(usual) + brought.prototypesOf(missing);
        if (table.isEmpty())
            return fill(table, missing, variables->common->variables + common, variables->own->variables + brought.variables + own);
        if (missing.empty())
            return true;
        // glslang can annotate a symbol only once, so new functions start in a table of their own.
        Table added;
        if (!fill(added, missing, common, own))
            return false;
        table.take(added, missing);
        return true;
    }

    void lendTo(TSymbolTable& other) { other.adoptLevels(table); }

    const Library library;

private:
    bool fill(Table& levels, const Names& names, const std::string& commonText, const std::string& ownText) const
    {
        const Dialect& dialect = library.grammar;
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
        for (std::string_view name : names) {
            if (const TOperator op = missingOperator(name); op != EOpNull)
                levels.relateToOperator(std::string(name).c_str(), op);
        }
        levels.markUncallable(names);
        if (isEs && version >= 300)
            levels.setNoBuiltInRedeclarations();
        if (library.own.version == 110)
            levels.setSeparateNameSpaces();
        levels.readOnly();
        return true;
    }

    const std::shared_ptr<const Texts> variables, functions;
    const Declarations brought;
    Names declared;
    Pool pool;
    Table table;
};

namespace {

// Also gives the `names` of the functions that the shader may call.
std::shared_ptr<SharedLevels> levelsFor(const Library& library, const Words& words, Names& names)
{
    // The last to be used comes last.
    thread_local std::vector<std::shared_ptr<SharedLevels>> kept;
    std::shared_ptr<SharedLevels> levels;
    const auto known = std::find_if(kept.begin(), kept.end(), [&](const auto& one) { return one->library == library; });
    if (known != kept.end()) {
        levels = *known;
        kept.erase(known);
    }
    // A function that takes a built-in struct cannot be added later.
    if (!levels || !levels->declare(names = levels->functionsFor(words))) {
        names.clear();
        levels = std::make_shared<SharedLevels>(library);
        if (!levels->declare(names = levels->functionsFor(words)))
            return nullptr;
    }
    if (kept.size() == maxKeptDialects)
        kept.erase(kept.begin());
    return kept.emplace_back(levels);
}

} // namespace

std::shared_ptr<SharedLevels> declareBuiltIns(const Library& library, const TBuiltInResource& limits, const Words& words,
                                              TSymbolTable& table, std::vector<const TFunction*>& functions)
{
    const Dialect& dialect = library.grammar;
    const auto [version, profile, stage, isVulkan] = dialect;
    Names names;
    const std::shared_ptr<SharedLevels> levels = levelsFor(library, words, names);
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
        table.findFunctionNameList(TString(name) + "(", overloads, builtIn);
        functions.insert(functions.end(), overloads.begin(), overloads.end());
    }
    return levels;
}

} // namespace bridge
