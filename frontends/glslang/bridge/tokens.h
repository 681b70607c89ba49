// Hands glslang the tokens that Rust has preprocessed, each with the place that it came from.
#pragma once

#include "context.h"
#include "glslang/MachineIndependent/preprocessor/PpContext.h"
#include "request.h"
#include "scanner.h"

namespace bridge {

// Is told of each token of a unit. It keeps the location of the characters that of the source, and watches for what
// glslang would get wrong.
class Tracker {
public:
    // The characters are the unit's.
    Tracker(const Unit&, Characters&, Context&, bool keepsDeclarations);

    // The characters stand at its start, or at their end.
    const Place& startToken();
    // They have passed it. `spelling` counts only for a name.
    void endToken(int kind, std::string_view spelling, glslang::TSourceLoc&);

private:
    void watchForDeclarator(std::string_view name);
    void watchForBlock(int kind, std::string_view spelling, const glslang::TSourceLoc&);

    const Place* place;
    const Place* const lastPlace;
    Characters& characters;
    Context& context;
    const bool keepsDeclarations;
    bool followsComma = false;
    int parentheses = 0;
    int serialNumber = 0;
    // The last token, if it was a name outside all functions.
    std::string globalName;
    glslang::TSourceLoc globalNameLoc;
};

// It finds no macro and no condition, so it only reads literals and obeys `#extension` and `#pragma`.
class Preprocessor : public glslang::TPpContext {
public:
    Preprocessor(Context&, Characters&, Tracker&);

private:
    class Input;
};

} // namespace bridge
