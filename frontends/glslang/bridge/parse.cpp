// The bridge's one entry point: parses and links the units of a stage, and returns ast::Parsed.

#include <algorithm>
#include <memory>

#include "calls.h"
#include "context.h"
#include "declarations.h"
#include "glslang/MachineIndependent/ScanContext.h"
#include "glslang/MachineIndependent/preprocessor/PpContext.h"
#include "glslang/Public/ResourceLimits.h"
#include "includer.h"
#include "pool.h"
#include "qualifiers.h"
#include "rescue.h"
#include "spirv.h"
#include "tree.h"

using namespace glslang;

namespace bridge {

namespace {

const char* versionFault(int version, EProfile written, EShLanguage stage, bool isVulkan)
{
    static const int desktop[] = {110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460};
    const bool needsEs = version == 300 || version == 310 || version == 320;
    const bool isEs = needsEs || version == 100;
    if (!isEs && std::count(std::begin(desktop), std::end(desktop), version) == 0)
        return "there is no such version of GLSL";
    if (needsEs != (written == EEsProfile))
        return "versions 300, 310 and 320 take the profile `es`, and no other version does";
    if (version < 150 && written != ENoProfile)
        return "versions before 150 take no profile";
    if (isVulkan && (version < (isEs ? 310 : 140) || written == ECompatibilityProfile))
        return "Vulkan needs version 310 es or 140, and has no compatibility profile";
    if (stage == EShLangCompute && version < (isEs ? 310 : 420))
        return "compute shaders need version 310 es or 420";
    if (stage != EShLangVertex && stage != EShLangFragment && version < (isEs ? 310 : 150))
        return "geometry and tessellation shaders need version 310 es or 150";
    return nullptr;
}

class Stage {
public:
    explicit Stage(const Request& request) : request(request), stage(EShLanguage(request.stage))
    {
        DecodeResourceLimits(&limits, std::string(std::string_view(request.limits)).data());
    }

    void run(Wire& wire)
    {
        bool ok = true;
        Wire result;
        const auto work = [&] {
            for (size_t unit = 0; unit < request.unitCount; ++unit) {
                ok &= parseUnit(unit);
                reading = nullptr;
            }
            if (ok)
                notes.progress = UINT32_MAX;
            ok = ok && request.task != Task::FindIncludes && link(result);
        };
        TSourceLoc failedAt;
        failedAt.init();
        const char* assertion = nullptr;
        const auto noteFailure = [&](const char* text) {
            assertion = text;
            if (reading)
                failedAt = reading->getSourceLoc();
        };
        if (!survive(work, noteFailure)) {
            reportFailure(failedAt, assertion);
            ok = false;
        }
        notes.messages.writeTo(wire);
        wire.text(log.info.c_str());
        wire.number(notes.progress);
        for (Task task : {Task::Tree, Task::Spirv}) {
            if (wire.flag(ok && request.task == task))
                wire.append(result);
        }
    }

private:
    void reportFailure(const TSourceLoc& loc, const char* assertion)
    {
        const std::string how = assertion ? std::string("fails its own check `") + assertion + "`" : "follows a null pointer";
        notes.message(true, loc, "", "glslang cannot handle this, and " + how, true);
    }

    bool fail(size_t unit, const char* token, const char* text)
    {
        TSourceLoc loc;
        loc.init();
        loc.name = NewPoolTString(std::to_string(unit).c_str());
        loc.line = versionLine(request.units[unit]);
        notes.message(true, loc, token, text);
        return false;
    }

    static int versionLine(std::string_view text)
    {
        for (size_t at = text.find("#version"); at != text.npos; at = text.find("#version", at + 1)) {
            // A comment may mention it too.
            const size_t before = at == 0 ? text.npos : text.find_last_not_of(" \t", at - 1);
            if (before == text.npos || text[before] == '\n')
                return 1 + std::count(text.begin(), text.begin() + at, '\n');
        }
        return 1;
    }

    bool parseUnit(size_t unit)
    {
        Text source = request.units[unit];
        int version = 0;
        EProfile profile = ENoProfile;
        bool afterTokens = false;
        const bool notFirst = TInputScanner(1, &source.start, &source.length).scanVersion(version, profile, afterTokens);
        const bool isWritten = version != 0;
        hasVersion |= isWritten;
        version = isWritten ? version : request.defaultVersion;
        if (const char* fault = versionFault(version, profile, stage, request.isVulkan))
            return fail(unit, "#version", fault);
        if (profile == ENoProfile)
            profile = version == 100 ? EEsProfile : version >= 150 ? ECoreProfile : ENoProfile;
        if (unit > 0 && (profile == EEsProfile) != units[0]->isEsProfile())
            return fail(unit, "#version", "the units of one shader cannot mix ES and desktop GLSL");
        const Dialect dialect{version, profile, stage, request.isVulkan};
        const bool onlyPreprocesses = request.task == Task::FindIncludes;

        TIntermediate& tree = *units.emplace_back(std::make_unique<Tree>(stage, version, profile));
        tree.setSource(EShSourceGlsl);
        tree.setEntryPointName("main");
        tree.setSpv(dialect.spirv());
        if (request.isVulkan)
            tree.setOriginUpperLeft();
        TSymbolTable& table = *tables.emplace_back(std::make_unique<TSymbolTable>());
        std::vector<std::string_view> read(request.headers, request.headers + request.headerCount);
        read.insert(read.end(), {source, request.preamble});
        const Words words(read);
        if (!onlyPreprocesses && !builtIns.emplace_back(declareBuiltIns(dialect, limits, words, table, notes.builtInFunctions)))
            return fail(unit, "#version", "glslang could not declare the built-ins of this version");

        const std::string name = std::to_string(unit);
        Context context(table, tree, dialect, log, request.isRelaxed ? EShMsgRelaxedErrors : EShMsgDefault, notes);
        Includer includer(request, context);
        TPpContext preprocessor(context, name, includer);
        Scanner scanner(context);
        context.setScanContext(&scanner);
        context.setPpContext(&preprocessor);
        context.setLimits(limits);
        context.initializeExtensionBehavior();
        const bool refusesVersion = !isWritten || (afterTokens && !request.isRelaxed);
        if (!refusesVersion && (afterTokens || (notFirst && profile == EEsProfile && version >= 300))) {
            TSourceLoc loc;
            loc.init();
            loc.name = NewPoolTString(name.c_str());
            loc.line = versionLine(source);
            context.warn(loc, afterTokens ? "must come before all else, as it does in the output"
                                          : "must be the first line of an ES shader, as it is in the output", "#version", "");
        }

        std::string macros;
        context.getPreamble(macros);
        macros += "#define GL_EXT_shader_framebuffer_fetch 1\n";
        if (version == 100)
            macros += "#define GL_EXT_draw_buffers 1\n";
        if (!onlyPreprocesses)
            macros = withoutUnusedMacros(macros, words);
        predefined += macros;
        // After a type the scanner passes on the last symbol that it looked up, which at first is not initialised.
        // This has it look up a parameter.
        macros += "void lunargoo_first(bool lunargoo_parameter);\n";
        // The grammar wants at least one declaration.
        const std::string_view postscript = "\n int;";
        const char* texts[] = {macros.data(), request.preamble.start, source.start, postscript.data()};
        size_t lengths[] = {macros.size(), request.preamble.length, source.length, postscript.size()};
        const char* names[] = {name.c_str(), name.c_str(), name.c_str(), name.c_str()};
        TInputScanner input(4, texts, lengths, names, 2, 1);
        reading = &input;
        table.push();
        try {
            if (onlyPreprocesses)
                return preprocess(context, preprocessor, input);
            if (!context.parseShaderStrings(preprocessor, input, refusesVersion))
                return false;
        } catch (const Abandoned&) {
            return false;
        }
        context.noteRequalified(words);
        return true;
    }

    static bool preprocess(Context& context, TPpContext& preprocessor, TInputScanner& input)
    {
        context.setScanner(&input);
        preprocessor.setInput(input, false);
        TPpToken token;
        while (preprocessor.tokenize(token) != EndOfInput) {
        }
        return true;
    }

    // Only the units that use gl_FragCoord must agree on its layout, but glslang compares them all.
    void shareFragCoordLayout(TIntermediate& merged)
    {
        const auto ignoresIt = [](const TIntermediate& unit) {
            return !unit.getTexCoordRedeclared() && !unit.inIoAccessed("gl_FragCoord");
        };
        const auto give = [](const TIntermediate& from, TIntermediate& to) {
            if (from.getOriginUpperLeft())
                to.setOriginUpperLeft();
            if (from.getPixelCenterInteger())
                to.setPixelCenterInteger();
        };
        for (const auto& unit : units)
            give(*unit, merged);
        for (const auto& unit : units) {
            if (ignoresIt(*unit))
                give(merged, *unit);
        }
    }

    bool link(Wire& result)
    {
        Tree* linked = units[0].get();
        Tree merged(stage, linked->getVersion(), linked->getProfile());
        if (units.size() > 1) {
            merged.setLimits(limits);
            merged.setSpv(linked->getSpv());
            shareFragCoordLayout(merged);
            for (const auto& unit : units)
                merged.merge(log, *unit);
            linked = &merged;
        }
        if (request.task == Task::Tree) {
            writeHeader(result, *linked);
            notes.noteUnsizedBuiltIns(*linked);
        }
        linked->finish(log);
        if (linked->getNumErrors() > 0)
            return false;
        if (request.task == Task::Tree)
            writeTree(result, *linked, notes);
        else
            writeSpirv(result, *linked);
        return true;
    }

    void writeHeader(Wire& program, const TIntermediate& tree)
    {
        program.number(tree.getVersion());
        program.text(ProfileName(tree.getProfile()));
        program.flag(request.isVulkan);
        program.flag(hasVersion);
        program.flag(notes.invariantAll);
        writeModes(program, tree);
        program.text(predefined);
        notes.extensions.writeTo(program);
        writeStageLayouts(program, tree);
    }

    const Request& request;
    const EShLanguage stage;
    TBuiltInResource limits = *GetDefaultResources();
    TInfoSink log;
    Notes notes;
    // While a unit is parsed.
    const TInputScanner* reading = nullptr;
    bool hasVersion = false;
    std::string predefined;
    std::vector<std::shared_ptr<SharedLevels>> builtIns;
    std::vector<std::unique_ptr<TSymbolTable>> tables;
    std::vector<std::unique_ptr<Tree>> units;
};

} // namespace
} // namespace bridge

extern "C" void lunargoo_parse(const bridge::Request* request, void* receiver,
                               void (*receive)(void* receiver, const char* bytes, size_t length))
{
    // Fresh pages cost more than parsing into them does. An includer may compile too, so the pool is taken.
    constexpr size_t maxKeptBytes = 4 << 20;
    thread_local std::unique_ptr<bridge::Pool> kept;
    std::unique_ptr<bridge::Pool> pool = kept ? std::move(kept) : std::make_unique<bridge::Pool>();
    bridge::Wire wire;
    {
        bridge::UsePool use(*pool);
        bridge::Stage(*request).run(wire);
    }
    if (pool->bytes() <= maxKeptBytes) {
        pool->clear();
        kept = std::move(pool);
    }
    receive(receiver, wire.bytes.data(), wire.bytes.size());
}

extern "C" void lunargoo_default_limits(void* receiver, void (*receive)(void* receiver, const char* bytes, size_t length))
{
    const std::string text = GetDefaultTBuiltInResourceString();
    receive(receiver, text.data(), text.size());
}
