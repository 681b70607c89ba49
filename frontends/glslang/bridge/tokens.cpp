#include "tokens.h"

#include <algorithm>
#include <utility>

#include "locals.h"
#include "rounding.h"
#include "words.h"

using namespace glslang;

namespace bridge {

Tracker::Tracker(const Unit& unit, Characters& characters, Context& context, bool keepsDeclarations)
    : place(unit.places), lastPlace(unit.places + unit.placeCount - 1), characters(characters), context(context),
      keepsDeclarations(keepsDeclarations)
{
}

const Place& Tracker::startToken()
{
    const uint32_t file = place->file;
    while (place != lastPlace && place[1].offset <= characters.offset())
        ++place;
    if (place->file != file)
        characters.setFile(fileName(place->file).c_str());
    characters.location().line = int(place->line);
    if (!characters.rest().empty())
        characters.location().column = int(std::max(place->column, 1u) - 1 + (characters.offset() - place->offset));
    return *place;
}

void Tracker::endToken(int kind, std::string_view spelling, TSourceLoc& loc)
{
    // A token that ends a directive has left the line.
    characters.location().line = loc.line = int(place->line);
    // A macro's tokens share one place. Files go by name, so this field is free to tell them apart.
    loc.string = ++serialNumber;
    if (place->column == 0)
        loc.column = 0;
    watchForBlock(kind, spelling, loc);
    if (std::exchange(followsComma, kind == ',') && kind == PpAtomIdentifier && parentheses == 0)
        watchForDeclarator(spelling);
    if (kind == ')')
        context.tree.setCallsAside();
    parentheses += kind == '(';
    if (keepsDeclarations)
        keepDeclarations(context, parentheses > 0);
    parentheses -= kind == ')';
}

void Tracker::watchForDeclarator(std::string_view name)
{
    const std::string_view rest = characters.rest();
    const size_t next = rest.find_first_not_of(' ');
    if (next == rest.npos || std::string_view("=,;").find(rest[next]) == rest.npos)
        return;
    const TSymbol* symbol = context.symbolTable.find(TString(name));
    if (symbol && symbol->getAsVariable() && symbol->getAsVariable()->isUserType())
        static_cast<Scanner*>(context.getScanContext())->expectDeclarator();
}

// A name and a brace start a block, unless they follow `struct`.
void Tracker::watchForBlock(int kind, std::string_view spelling, const TSourceLoc& loc)
{
    if (kind == '{' && !globalName.empty())
        context.checkBlockName(globalNameLoc, globalName.c_str());
    const bool followsStruct = globalName == std::string_view("struct");
    globalName.clear();
    if (kind == PpAtomIdentifier && !followsStruct && context.symbolTable.atGlobalLevel()) {
        globalName = spelling;
        globalNameLoc = loc;
    }
}

class Preprocessor::Input : public tStringInput {
public:
    Input(Preprocessor& owner, Characters& characters, Tracker& tracker)
        : tStringInput(&owner, characters), owner(owner), characters(characters), tracker(tracker)
    {
    }

    // Else glslang would keep all the tokens of a line, which here is the whole unit.
    bool isStringInput() override { return false; }

    int scan(TPpToken* token) override
    {
        characters.passSpaces();
        // Inside an `#if`, glslang lets every version have the suffixes of literals.
        owner.ifdepth = tracker.startToken().isConditional;
        const int kind = scanName(*token) ? PpAtomIdentifier : tStringInput::scan(token);
        owner.ifdepth = 0;
        if (kind == PpAtomConstFloat || kind == PpAtomConstFloat16)
            token->dval = rounded(token->dval, kind == PpAtomConstFloat ? EbtFloat : EbtFloat16);
        tracker.endToken(kind, kind == PpAtomIdentifier ? token->name : "", token->loc);
        return kind;
    }

private:
    // glslang would take a name one character at a time, and look for a line's end after each.
    bool scanName(TPpToken& token)
    {
        const std::string_view rest = characters.rest();
        const size_t length = size_t(std::find_if_not(rest.begin(), rest.end(), isWordPart) - rest.begin());
        if (length == 0 || (rest[0] >= '0' && rest[0] <= '9') || length > MaxTokenLength || length == rest.size())
            return false;
        token.clear();
        token.name[rest.copy(token.name, length)] = '\0';
        token.loc = characters.location();
        ++token.loc.column;
        characters.pass(length);
        return true;
    }

    Preprocessor& owner;
    Characters& characters;
    Tracker& tracker;
};

Preprocessor::Preprocessor(Context& context, Characters& characters, Tracker& tracker)
    : TPpContext(context, "", []() -> TShader::Includer& {
          static TShader::ForbidIncluder none;
          return none;
      }())
{
    errorOnVersion = versionSeen = true;
    pushInput(new Input(*this, characters, tracker));
    context.setPpContext(this);
}

} // namespace bridge
