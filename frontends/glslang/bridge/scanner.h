// glslang's readers of characters and of tokens, with their state laid open.
#pragma once

#include <string_view>

#include "glslang/MachineIndependent/ParseHelper.h"
#include "glslang/MachineIndependent/Scan.h"
#include "glslang/MachineIndependent/ScanContext.h"

namespace bridge {

// A text that both we and glslang's preprocessor read from.
class Characters : public glslang::TInputScanner {
public:
    explicit Characters(std::string_view text) : TInputScanner(1, &start, &length), start(text.data()), length(text.size()) {}
    Characters(const Characters&) = delete;

    size_t offset() const { return currentChar; }
    // It is empty after an error too.
    std::string_view rest() const { return {start + currentChar, currentSource == 0 ? length - currentChar : 0}; }
    glslang::TSourceLoc& location() { return loc[0]; }

    // Neither a line end nor the last character may be among them.
    void pass(size_t count)
    {
        currentChar += count;
        loc[0].column += int(count);
    }

    void passSpaces()
    {
        for (std::string_view next; !(next = rest()).empty() && next[0] == ' ';)
            next.size() > 1 ? pass(1) : void(get());
    }

private:
    const char* start;
    size_t length;
};

class Scanner : public glslang::TScanContext {
public:
    explicit Scanner(glslang::TParseContext& context) : TScanContext(context) { context.setScanContext(this); }

    // glslang takes a type of a later version, such as `uint` in 1.10, for a name that is being declared. It does not
    // look it up, and the parser gets the last symbol that it did. So Context tells it when a word is no type after all.
    void sawNoType() { afterType = false; }
    // In `float a = v.x, S;` it has lost track by the comma, and would take a struct's name for the type.
    void expectDeclarator() { afterType = true; }
};

} // namespace bridge
