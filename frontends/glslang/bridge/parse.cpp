// The bridge's one entry point: parses and links the units of a stage, and returns ast::Reply.

#include <algorithm>
#include <memory>

#include "calls.h"
#include "context.h"
#include "glslang/Public/ResourceLimits.h"
#include "locals.h"
#include "pool.h"
#include "rescue.h"
#include "tokens.h"
#include "tree.h"

using namespace glslang;

namespace bridge {

namespace {

class Stage {
public:
    explicit Stage(const Request& request) : request(request), stage(request.units[0].dialect.stage)
    {
        // glslang's default is the least that GLSL promises, which no desktop driver stops at.
        limits.maxAtomicCounterBindings = 16;
        DecodeResourceLimits(&limits, std::string(request.limits).data());
    }

    void run(Wire& wire)
    {
        bool ok = true;
        Wire result;
        const auto work = [&] {
            for (size_t unit = 0; unit < request.unitCount; ++unit) {
                ok &= parseUnit(request.units[unit]);
                reading = nullptr;
            }
            if (ok)
                notes.progress = UINT32_MAX;
            ok = ok && link(result);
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

    bool parseUnit(const Unit& unit)
    {
        const Dialect& dialect = unit.dialect;
        hasVersion |= unit.statesVersion;
        Tree& tree = *units.emplace_back(std::make_unique<Tree>(stage, dialect.version, dialect.profile));
        tree.setSource(EShSourceGlsl);
        tree.setEntryPointName("main");
        tree.setSpv(dialect.spirv());
        if (dialect.isVulkan)
            tree.setOriginUpperLeft();
        TSymbolTable& table = *tables.emplace_back(std::make_unique<TSymbolTable>());
        const Words words(unit.vocabulary);
        Characters characters(unit.text);
        characters.setFile(fileName(unit.places[0].file).c_str());
        std::vector<const TFunction*> functions;
        const Library library = {dialect, unit.grammar, std::string(unit.declarations)};
        if (!builtIns.emplace_back(declareBuiltIns(library, limits, words, table, functions))) {
            notes.message(true, characters.getSourceLoc(), "#version", "glslang could not declare the built-ins of this version");
            return false;
        }
        notes.builtInFunctions.insert(notes.builtInFunctions.end(), functions.begin(), functions.end());
        // They are in a level of the table that is this unit's own.
        const Words openLimits(request.openLimits);
        for (std::string_view name : openLimits.builtIns) {
            if (TSymbol* limit = table.find(TString(name)))
                limit->getWritableType().getQualifier().makeSpecConstant();
        }

        Context context(table, tree, unit.grammar, log, request.isRelaxed ? EShMsgRelaxedErrors : EShMsgDefault, notes);
        Tracker tracker(unit, characters, context, request.task == Task::Tree);
        Preprocessor preprocessor(context, characters, tracker);
        Scanner scanner(context);
        context.setLimits(limits);
        context.adopt(unit, request.evaluate);
        reading = &characters;
        table.push();
        try {
            if (!context.parse(characters, functions))
                return false;
        } catch (const Abandoned&) {
            return false;
        }
        simplifyDeclarations(tree);
        context.noteRequalified(words);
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

    // A unit may leave the length of a geometry shader's inputs to the layout in another, but glslang compares them.
    void shareInputLength()
    {
        int length = 0;
        for (const auto& unit : units)
            length = std::max(length, stage == EShLangGeometry ? TQualifier::mapGeometryToSize(unit->getInputPrimitive()) : 0);
        for (const auto& unit : units) {
            for (TIntermNode* object : unit->findLinkerObjects()->getSequence()) {
                TType& type = object->getAsSymbolNode()->getWritableType();
                if (length > 0 && type.getQualifier().isPipeInput() && type.isImplicitlySizedArray())
                    type.updateImplicitArraySize(length);
            }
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
            shareInputLength();
            for (const auto& unit : units)
                merged.merge(log, *unit);
            linked = &merged;
        }
        if (request.task == Task::Tree) {
            writeHeader(result, *linked);
            notes.noteUnsizedBuiltIns(*linked);
        }
        if (request.task == Task::Tree && !request.units[0].dialect.isVulkan)
            linked->supposeStageLayouts();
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
        program.flag(request.units[0].dialect.isVulkan);
        program.flag(hasVersion);
        program.flag(notes.invariantAll);
        writeModes(program, tree);
        notes.extensions.writeTo(program);
        writeStageLayouts(program, tree);
        writeIntrinsics(program, tree);
    }

    const Request& request;
    const EShLanguage stage;
    TBuiltInResource limits = *GetDefaultResources();
    TInfoSink log;
    Notes notes;
    // While a unit is parsed.
    const TInputScanner* reading = nullptr;
    bool hasVersion = false;
    std::vector<std::shared_ptr<SharedLevels>> builtIns;
    std::vector<std::unique_ptr<TSymbolTable>> tables;
    std::vector<std::unique_ptr<Tree>> units;
};

} // namespace
} // namespace bridge

extern "C" void lunargoo_parse(const bridge::Request* request, bridge::Receiver receiver)
{
    // Fresh pages cost more than parsing into them does.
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
    receiver.send(wire.view());
}

extern "C" void lunargoo_predefined_macros(const bridge::Dialect* dialect, bridge::Receiver receiver)
{
    bridge::Pool pool;
    bridge::UsePool use(pool);
    TSymbolTable table;
    bridge::Tree tree(dialect->stage, dialect->version, dialect->profile);
    TInfoSink log;
    bridge::Notes notes;
    std::string text;
    bridge::Context(table, tree, *dialect, log, EShMsgDefault, notes).getPreamble(text);
    receiver.send(text);
}

extern "C" void lunargoo_prototypes(const bridge::Dialect* dialect, bridge::Text name, bridge::Receiver receiver)
{
    receiver.send(bridge::prototypes(*dialect, name));
}

extern "C" void lunargoo_default_limits(bridge::Receiver receiver)
{
    receiver.send(GetDefaultTBuiltInResourceString());
}
