#include "context.h"

#include <algorithm>
#include <cstring>
#include <sstream>
#include <utility>

#include "folding.h"
#include "pool.h"
#include "rounding.h"

using namespace glslang;

int yyparse(TParseContext*);

namespace bridge {

void writeSpan(Wire& wire, const TSourceLoc& loc)
{
    uint32_t file = 0;
    for (const char* digit = loc.getFilenameStr(); *digit != '\0'; ++digit)
        file = file * 10 + uint32_t(*digit - '0');
    wire.number(file & 0xFFFF);
    wire.number(std::max(loc.line, 0));
    wire.number(std::max(loc.column, 0));
}

void Notes::message(bool isError, const TSourceLoc& loc, std::string_view token, std::string_view text, bool isOurs)
{
    Wire& wire = messages.add();
    wire.flag(isError);
    writeSpan(wire, loc);
    wire.text(token);
    if (wire.flag(isOurs))
        wire.raw(text);
    else
        wire.text(text);
}

void Notes::noteUnsizedBuiltIns(const TIntermediate& tree)
{
    for (TIntermNode* object : tree.findLinkerObjects()->getSequence()) {
        const TIntermSymbol& symbol = *object->getAsSymbolNode();
        const TType& type = symbol.getType();
        if (symbol.getName().compare(0, 3, "gl_") == 0 && type.isUnsizedArray())
            unsized.insert(type.getArraySizes());
        if (!type.isStruct() || type.getTypeName().compare(0, 3, "gl_") != 0)
            continue;
        for (const TTypeLoc& member : *type.getStruct()) {
            if (member.type->isUnsizedArray())
                unsized.insert(member.type->getArraySizes());
        }
    }
}

std::string redeclarationKey(const TString& name, const TType& type)
{
    return IsAnonymous(name) ? std::string(type.getTypeName().c_str()) + type.getStorageQualifierString() : name.c_str();
}

Context::Context(TSymbolTable& table, Tree& tree, const Dialect& dialect, TInfoSink& log, EShMessages rules, Notes& notes)
    : TParseContext(table, tree, false, dialect.version, dialect.profile, dialect.spirv(), dialect.stage, log, true, rules),
      tree(tree), notes(notes)
{
    setExtensionCallback([this](int, const char* name, const char* behaviour) { noteExtension(name, behaviour); });
    // glslang obeys this pragma only when it makes SPIR-V.
    setPragmaCallback([&notes](int, const TVector<TString>& tokens) {
        notes.invariantAll |= tokens.size() == 5 && tokens[0] == "STDGL" && tokens[1] == "invariant" && tokens[3] == "all";
    });
}

void Context::adopt(const Unit& unit, Evaluate evaluateCall)
{
    evaluate = evaluateCall;
    if (unit.convertsToUnsigned)
        intermediate.addRequestedExtension(E_GL_ARB_gpu_shader5);
    if (unit.extensions.length == 0)
        return;
    declareExtensions();
    std::istringstream lines{std::string(unit.extensions)};
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line);
        std::string name;
        words >> name;
        extensionBehavior[name.c_str()] = EBhDisable;
        for (std::string standIn; words >> standIn;)
            standIns.emplace(name, standIn);
    }
}

bool Context::parse(TInputScanner& input, const std::vector<const TFunction*>& builtIns)
{
    for (const TFunction* function : builtIns) {
        if (function->getBuiltInOp() == EOpNull)
            uncallable.insert(function->getName().c_str());
    }
    setScanner(&input);
    yyparse(this);
    tree.takeCallsBack();
    finish();
    return numErrors == 0;
}

// glslang follows a null pointer where a block cannot have its name because a function has.
void Context::checkBlockName(const TSourceLoc& loc, const TString& name)
{
    TVector<const TFunction*> functions;
    bool isBuiltIn = false;
    symbolTable.findFunctionNameList(name + "(", functions, isBuiltIn);
    if (!functions.empty() && (isBuiltIn ? isEsProfile() && version >= 300 : version != 110))
        abandon(loc, name.c_str(), std::string("`") + name.c_str() + "`: a block cannot have the name of a function");
}

// There are hundreds, so it waits until a shader names one.
void Context::declareExtensions()
{
    if (!extensionBehavior.empty())
        return;
    initializeExtensionBehavior();
    for (const char* name : framebufferFetchExtensions)
        extensionBehavior[name] = EBhDisable;
    extensionBehavior["GL_EXT_draw_buffers"] = EBhDisable;
    extensionBehavior[multiDrawExtension] = EBhDisable;
}

// Only with relaxed errors does glslang tell one that is off from one that it lacks.
TExtensionBehavior Context::getExtensionBehavior(const char* name)
{
    if (!relaxedErrors() && !extensionTurnedOn(name))
        return EBhDisable;
    declareExtensions();
    // We show none of those warnings, and for `precise` glslang would write one with a location that it has not set.
    const TExtensionBehavior behaviour = TParseContext::getExtensionBehavior(name);
    return behaviour == EBhWarn ? EBhEnable : behaviour;
}

bool Context::extensionTurnedOn(const char* name)
{
    return std::any_of(extensionsOn.begin(), extensionsOn.end(), [name](const char* on) { return std::strcmp(on, name) == 0; });
}

void Context::updateExtensionBehavior(int line, const char* name, const char* behaviour)
{
    declareExtensions();
    TParseContext::updateExtensionBehavior(line, name, behaviour);
}

// The driver may have an extension that glslang lacks. If the shader uses its syntax, that is the error.
void Context::updateExtensionBehavior(const char* name, TExtensionBehavior behaviour)
{
    declareExtensions();
    for (auto [standIn, end] = standIns.equal_range(name); standIn != end; ++standIn)
        TParseContext::updateExtensionBehavior(standIn->second.c_str(), behaviour);
    const bool isUnknown = std::string_view(name) != "all" && extensionBehavior.count(name) == 0;
    if (!isUnknown)
        TParseContext::updateExtensionBehavior(name, behaviour);
    else if (behaviour != EBhDisable)
        warn(getCurrentLoc(), "is not known, and is passed on as it stands", name, "");
    extensionsOn.clear();
    for (const auto& [extension, state] : extensionBehavior) {
        if (state == EBhRequire || state == EBhEnable || state == EBhWarn)
            extensionsOn.push_back(extension.c_str());
    }
}

void Context::noteExtension(const char* name, const char* behaviour)
{
    Wire& wire = notes.extensions.add();
    wire.text(name);
    wire.text(behaviour);
}

void Context::noteRequalified(const Words& words)
{
    for (std::string_view name : words.builtIns) {
        const TSymbol* symbol = symbolTable.find(TString(name));
        if (symbol == nullptr || symbol->getAsFunction())
            continue;
        const TQualifier& qualifier = symbol->getType().getQualifier();
        if (!qualifier.invariant && !qualifier.noContraction)
            continue;
        const TAnonMember* member = symbol->getAsAnonMember();
        notes.requalified.push_back(intermediate.addSymbol(member ? member->getAnonContainer() : *symbol->getAsVariable()));
    }
}

// glslang gives `vec3(x)` no precision, and then gives the literals beside it their consumer's.
static void inheritPrecision(TIntermTyped* node)
{
    if (node == nullptr || node->getQualifier().precision != EpqNone)
        return;
    if (TIntermUnary* unary = node->getAsUnaryNode()) {
        inheritPrecision(unary->getOperand());
        unary->updatePrecision();
    }
    TIntermAggregate* call = node->getAsAggregate();
    if (call == nullptr || call->isUserDefined() || call->isTexture() || call->isImage())
        return;
    // A bare list of arguments comes here too. Its members, like an array's, have nothing to do with each other.
    if (call->getOp() == EOpNull || call->getOp() == EOpComma || call->isArray())
        return;
    for (TIntermNode* argument : call->getSequence())
        inheritPrecision(argument->getAsTyped());
    call->updatePrecision();
}

// The bool that glslang folds from `u == v` keeps the length of `u`, and would then equal no other bool.
static void trimFoldedComparison(TIntermTyped* node)
{
    const TIntermConstantUnion* constant = node ? node->getAsConstantUnion() : nullptr;
    if (constant && constant->getBasicType() == EbtBool && constant->isScalar() && constant->getConstArray().size() > 1)
        const_cast<TConstUnionArray&>(constant->getConstArray()) = TConstUnionArray(constant->getConstArray(), 0, 1);
}

// The operators that src/mend/floats.rs adds have no column.
static bool isOnlyForRounding(const TSourceLoc& loc, std::string_view operation)
{
    return loc.column == 0 && operation == "!";
}

static bool convertsOperands(std::string_view operation)
{
    if (operation.size() == 1)
        return std::strchr("+-*/%<>", operation[0]) != nullptr;
    return operation == "<=" || operation == ">=" || operation == "==" || operation == "!=";
}

// The two operands of an operator come one after the other. A sign has only one, and is told apart by its serial number.
void Context::roundMixedOperands(const TSourceLoc& loc, std::string_view operation, TIntermTyped* node)
{
    TIntermTyped* left = std::exchange(leftOperand, nullptr);
    if (node == nullptr || !convertsOperands(operation))
        return;
    if (left != nullptr && leftOperator == loc.string) {
        if (operation == "%" && !reduceDividend(left, node))
            error(loc, "give both sides one type, since glslang would fold this wrongly", "%", "");
        roundBesideFloat(intermediate, left, node);
        roundBesideFloat(intermediate, node, left);
    } else {
        leftOperand = node;
        leftOperator = loc.string;
    }
}

// Called on each operand, before the operation is built.
void Context::rValueErrorCheck(const TSourceLoc& loc, const char* operation, TIntermTyped* node)
{
    if (isOnlyForRounding(loc, operation))
        foldCall(node, notes.builtInFunctions, evaluate);
    trimFoldedComparison(node);
    roundConstant(node);
    if (isOnlyForRounding(loc, operation))
        return;
    advance(loc);
    roundMixedOperands(loc, operation, node);
    if (obeyPrecisionQualifiers())
        inheritPrecision(node);
    TParseContext::rValueErrorCheck(loc, operation, node);
}

// Called for a redeclared variable, and also for the first use of an array with no size.
void Context::makeEditable(TSymbol*& symbol)
{
    copyingBuiltIn = true;
    TParseContext::makeEditable(symbol);
    copyingBuiltIn = false;
    if (symbol && symbolTable.atGlobalLevel() && symbol->getAsVariable() && symbol->getType().getBasicType() != EbtBlock)
        notes.redeclared.insert(symbol->getName().c_str());
}

void Context::trackLinkage(TSymbol& symbol)
{
    advance(getCurrentLoc());
    // glslang takes a global for a local if it has a qualifier such as `precise`, but none for storage.
    if (symbol.getAsVariable() && symbol.getType().getQualifier().storage == EvqTemporary)
        symbol.getWritableType().getQualifier().storage = EvqGlobal;
    TParseContext::trackLinkage(symbol);
    const TType& type = symbol.getType();
    if (copyingBuiltIn || type.getBasicType() != EbtBlock || type.getTypeName().compare(0, 3, "gl_") != 0)
        return;
    notes.redeclared.insert(redeclarationKey(symbol.getName(), type));
    // glslang checks these on a redeclared block, and then forgets them.
    if (currentBlockQualifier.hasXfbStride()) {
        symbol.getWritableType().getQualifier().layoutXfbStride = currentBlockQualifier.layoutXfbStride;
        symbol.getWritableType().getQualifier().layoutXfbBuffer = currentBlockQualifier.layoutXfbBuffer;
    }
    if (language == EShLangGeometry && type.getQualifier().isPipeOutput()) {
        const TQualifier& written = currentBlockQualifier.hasStream() ? currentBlockQualifier : globalOutputDefaults;
        symbol.getWritableType().getQualifier().layoutStream = written.layoutStream;
    }
}

void Context::abandon(const TSourceLoc& loc, std::string_view token, std::string_view text)
{
    notes.message(true, loc, token, text, true);
    throw Abandoned();
}

// Called often enough to see a shader outgrow the limits. Constants can double with each declaration.
void Context::advance(const TSourceLoc& loc)
{
    constexpr size_t maxMebibytes = 256;
    constexpr int maxNesting = 1024;
    notes.progress += numErrors == 0;
    if (statementNestingLevel > maxNesting)
        abandon(loc, "", "statements are nested deeper than the limit of " + std::to_string(maxNesting));
    if (static_cast<Pool&>(GetThreadPoolAllocator()).bytes() > maxMebibytes << 20)
        abandon(loc, "", "the shader and its constants take more than the limit of " + std::to_string(maxMebibytes) + " MiB");
}

void Context::enableMissing(const TSourceLoc& loc, const char* name, const char* feature)
{
    warn(loc, "needs an extension that the shader does not enable, so the output enables it:", feature, "%s", name);
    updateExtensionBehavior(name, EBhEnable);
    noteExtension(name, "enable");
}

void Context::requireExtensions(const TSourceLoc& loc, int count, const char* const names[], const char* feature)
{
    if (uncallable.count(feature) != 0)
        abandon(loc, feature, std::string("`") + feature + "`: this function is not supported here");
    if (std::string_view(feature) == "sampler conversion to uvec2") {
        error(loc, "glslang cannot take the bits of a bindless handle", "uvec2", "");
        throw Abandoned();
    }
    // With relaxed errors glslang would let it pass, and the output would lack the extension too.
    if (relaxedErrors() ? extensionsTurnedOn(count, names) : checkExtensionsRequested(loc, count, names, feature))
        return;
    // A vertex shader has had texture2DLod and its kin from the start.
    const std::string_view function = feature;
    const bool namesLevel = function.size() > 3 && function.substr(function.size() - 3) == "Lod";
    if (language == EShLangVertex && namesLevel && std::string_view(names[0]) == E_GL_ARB_shader_texture_lod)
        return;
    // The Android Extension Pack once implied the OES spelling of the bounding box too.
    if (count == 1 && std::string_view(names[0]) == E_GL_OES_primitive_bounding_box &&
        extensionTurnedOn(E_GL_EXT_primitive_bounding_box)) {
        return enableMissing(loc, names[0], feature);
    }
    if (relaxedErrors() && count > 0)
        return enableMissing(loc, names[0], feature);
    std::string choices;
    for (int i = 0; i < count; ++i)
        choices += std::string(i ? " or " : "") + names[i];
    error(loc, "required extension not requested:", feature, "%s", choices.c_str());
}

// Errors after which glslang goes on soundly.
bool Context::isTakenByDrivers(std::string_view reason, std::string_view token) const
{
    // ES 1.00 lets a loop's index choose among the outputs, but glslang holds it to the rule of ES 3.00.
    if (version == 100 && token == "variable indexing fragment shader output array")
        return true;
    // As in WebGL. The output has such an initialiser in `main`.
    if (version == 100 && token.rfind("non-constant global initializer", 0) == 0)
        return true;
    // The output has neither.
    if (token == "floating-point suffix" || token == "arrayed type")
        return true;
    // A driver passes over one that it cannot read.
    if (token == "#pragma")
        return true;
    if (intermediate.getVersion() == 110 && reason == "cannot nest a structure definition inside a structure or block")
        return true;
    if (version >= 410 && token == "location qualifier on in/out block")
        return true;
    if (isEsProfile() && token == "image load-store format")
        return extensionBehavior.count("GL_NV_image_formats") != 0;
    return token == "extraneous semicolon" || (reason == "image formats must match" && spvVersion.spv == 0);
}

void Context::error(const TSourceLoc& loc, const char* reason, const char* token, const char* format, ...)
{
    if (isOnlyForRounding(loc, token) || isTakenByDrivers(reason, token))
        return;
    va_list arguments;
    va_start(arguments, format);
    outputMessage(loc, reason, token, format, EPrefixError, arguments);
    va_end(arguments);
    // As glslang does, since later errors mostly follow from the first.
    getScanner()->setEndOfInput();
}

void Context::outputMessage(const TSourceLoc& loc, const char* reason, const char* token, const char* format,
                            TPrefixType severity, va_list arguments)
{
    // Only a forward-compatible context is told of words that a later version has, which is why this is one.
    const std::string_view text = reason;
    const bool isOfLaterWord = text.find("future") != text.npos || text == "using ES precision qualifier keyword";
    if (severity == EPrefixWarning && isOfLaterWord) {
        if (text.find("type keyword") != text.npos || text == "using future keyword")
            static_cast<Scanner*>(getScanContext())->sawNoType();
        return;
    }
    char detail[MaxTokenLength + 200];
    std::vsnprintf(detail, sizeof detail, format, arguments);
    const bool isError = severity == EPrefixError;
    notes.message(isError, loc, token, std::string(reason) + " " + detail);
    numErrors += isError;
}

} // namespace bridge
