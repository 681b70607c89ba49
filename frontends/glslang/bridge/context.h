// glslang's parser, with hooks that record what its tree forgets.
#pragma once

#include <map>
#include <set>

#include "built_ins.h"
#include "calls.h"
#include "glslang/MachineIndependent/ParseHelper.h"
#include "request.h"
#include "scanner.h"
#include "wire.h"

namespace bridge {

// What the units of one shader said, besides their trees.
struct Notes {
    List messages;
    List extensions;
    bool invariantAll = false;
    // Grows with each declaration and operand that comes before the first error.
    size_t progress = 0;
    std::set<std::string> redeclared;
    std::vector<const glslang::TFunction*> builtInFunctions;
    // Built-ins under `invariant` or `precise`, which need not be used anywhere.
    std::vector<glslang::TIntermSymbol*> requalified;
    // Arrays of built-ins that the shader left for the driver to size.
    std::set<const glslang::TArraySizes*> unsized;

    void noteUnsizedBuiltIns(const glslang::TIntermediate&);
    // `isOurs` says that the text is UTF-8, and is a whole message.
    void message(bool isError, const glslang::TSourceLoc&, std::string_view token, std::string_view text, bool isOurs = false);
};

// To glslang, each file is named by its index.
inline std::string fileName(uint32_t file) { return std::to_string(file); }
void writeSpan(Wire&, const glslang::TSourceLoc&);

// Names a built-in in `Notes::redeclared`. Nameless blocks differ by their storage alone.
std::string redeclarationKey(const glslang::TString& name, const glslang::TType&);

// Thrown after an error, where glslang would crash if it went on.
struct Abandoned {};

class Context : public glslang::TParseContext {
public:
    Context(glslang::TSymbolTable&, Tree&, const Dialect&, TInfoSink&, EShMessages, Notes&);

    // Learns of the unit's dialect.
    void adopt(const Unit&, Evaluate);
    // Reads from the preprocessor that has been set. False after an error.
    bool parse(glslang::TInputScanner&, const std::vector<const glslang::TFunction*>& builtIns);
    void checkBlockName(const glslang::TSourceLoc&, const glslang::TString&);
    void noteRequalified(const Words&);
    [[noreturn]] void abandon(const glslang::TSourceLoc&, std::string_view token, std::string_view text);

    glslang::TExtensionBehavior getExtensionBehavior(const char* name) override;
    bool extensionTurnedOn(const char* name) override;
    void updateExtensionBehavior(int line, const char* name, const char* behaviour) override;
    void updateExtensionBehavior(const char* name, glslang::TExtensionBehavior) override;
    void error(const glslang::TSourceLoc&, const char* reason, const char* token, const char* format, ...) override;
    void rValueErrorCheck(const glslang::TSourceLoc&, const char* operation, glslang::TIntermTyped*) override;
    void checkDeprecated(const glslang::TSourceLoc&, int, int, const char*) override {}
    void makeEditable(glslang::TSymbol*&) override;
    void requireExtensions(const glslang::TSourceLoc&, int count, const char* const names[], const char* feature) override;

    Tree& tree;

protected:
    void trackLinkage(glslang::TSymbol&) override;
    void outputMessage(const glslang::TSourceLoc&, const char* reason, const char* token, const char* format,
                       glslang::TPrefixType, va_list) override;

private:
    void declareExtensions();
    void noteExtension(const char* name, const char* behaviour);
    void roundMixedOperands(const glslang::TSourceLoc&, std::string_view operation, glslang::TIntermTyped*);
    void advance(const glslang::TSourceLoc&);
    void enableMissing(const glslang::TSourceLoc&, const char* name, const char* feature);

    bool isTakenByDrivers(std::string_view reason, std::string_view token) const;

    Notes& notes;
    Evaluate evaluate = nullptr;
    // By the name of an extension, those under which glslang has the same.
    std::multimap<std::string, std::string> standIns;
    // glslang asks about a dozen extensions at each call, and would search all of its own for each.
    std::vector<const char*> extensionsOn;
    // The built-in functions that glslang declares, but has no operator for.
    std::set<std::string_view> uncallable;
    bool copyingBuiltIn = false;
    // The last operand that was checked, if a second may follow, and the serial number of its operator.
    glslang::TIntermTyped* leftOperand = nullptr;
    int leftOperator = 0;
};

} // namespace bridge
