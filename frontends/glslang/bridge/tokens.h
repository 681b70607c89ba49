// Hands glslang the tokens that Rust has preprocessed, each with the place that it came from.
#pragma once

#include "context.h"
#include "glslang/MachineIndependent/Scan.h"
#include "glslang/MachineIndependent/preprocessor/PpContext.h"
#include "request.h"

namespace bridge {

// The characters of a unit. Its location is that of the source.
class Characters : public glslang::TInputScanner {
public:
    explicit Characters(const Unit&);

    // Moves to the next token, and gives its place.
    const Place& seekToken();
    char startOfNextToken() const;
    // Puts the location back on the line of `place`, which a token that ends a directive has left.
    void stayOn(const Place& place) { loc[0].line = int(place.line); }

private:
    const Unit& unit;
    size_t placeIndex = 0;
};

// It finds no macro and no condition, so it only reads literals and obeys `#extension` and `#pragma`.
class Preprocessor : public glslang::TPpContext {
public:
    Preprocessor(Context&, Characters&, bool keepsDeclarations);

private:
    class Input;
};

} // namespace bridge
