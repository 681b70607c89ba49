#include "tokens.h"

#include <algorithm>
#include <utility>

#include "locals.h"
#include "rounding.h"

using namespace glslang;

namespace bridge {

Characters::Characters(const Unit& unit)
    : TInputScanner(1, &unit.text.start, const_cast<size_t*>(&unit.text.length)), unit(unit)
{
    // Each file is named by its index.
    setFile(std::to_string(unit.places[0].file).c_str());
}

const Place& Characters::seekToken()
{
    while (peek() == ' ')
        get();
    const uint32_t file = unit.places[placeIndex].file;
    while (placeIndex + 1 < unit.placeCount && unit.places[placeIndex + 1].offset <= currentChar)
        ++placeIndex;
    const Place& place = unit.places[placeIndex];
    if (place.file != file)
        setFile(std::to_string(place.file).c_str());
    stayOn(place);
    if (peek() != EndOfInput)
        setColumn(int(std::max(place.column, 1u) - 1 + (currentChar - place.offset)));
    return place;
}

char Characters::startOfNextToken() const
{
    const std::string_view text = unit.text;
    const size_t start = text.find_first_not_of(' ', currentChar);
    return start == text.npos ? ' ' : text[start];
}

class Preprocessor::Input : public tStringInput {
public:
    Input(Preprocessor& owner, Context& context, Characters& characters, bool keepsDeclarations)
        : tStringInput(&owner, characters), owner(owner), context(context), characters(characters),
          keepsDeclarations(keepsDeclarations)
    {
    }

    // Else glslang would keep all the tokens of a line, which here is the whole unit.
    bool isStringInput() override { return false; }

    int scan(TPpToken* token) override
    {
        const Place& place = characters.seekToken();
        // Inside an `#if`, glslang lets every version have the suffixes of literals.
        owner.ifdepth = place.isConditional;
        const int kind = tStringInput::scan(token);
        owner.ifdepth = 0;
        characters.stayOn(place);
        token->loc.line = int(place.line);
        // A macro's tokens share one place. Files go by name, so this field is free to tell them apart.
        token->loc.string = ++serialNumber;
        if (place.column == 0)
            token->loc.column = 0;
        if (kind == PpAtomConstFloat || kind == PpAtomConstFloat16)
            token->dval = rounded(token->dval, kind == PpAtomConstFloat ? EbtFloat : EbtFloat16);
        watchForBlock(kind, *token);
        if (std::exchange(followsComma, kind == ',') && kind == PpAtomIdentifier && parentheses == 0)
            watchForDeclarator(*token);
        parentheses += kind == '(';
        if (keepsDeclarations)
            keepDeclarations(context, parentheses > 0);
        parentheses -= kind == ')';
        return kind;
    }

private:
    void watchForDeclarator(const TPpToken& token)
    {
        if (std::string_view("=,;").find(characters.startOfNextToken()) == std::string_view::npos)
            return;
        const TSymbol* symbol = context.symbolTable.find(token.name);
        if (symbol && symbol->getAsVariable() && symbol->getAsVariable()->isUserType())
            static_cast<Scanner*>(context.getScanContext())->expectDeclarator();
    }

    // A name and a brace start a block, unless they follow `struct`.
    void watchForBlock(int kind, const TPpToken& token)
    {
        if (kind == '{' && !name.empty())
            context.checkBlockName(nameLoc, name);
        const bool followsStruct = name == "struct";
        name.clear();
        if (kind == PpAtomIdentifier && !followsStruct && context.symbolTable.atGlobalLevel()) {
            name = token.name;
            nameLoc = token.loc;
        }
    }

    Preprocessor& owner;
    Context& context;
    Characters& characters;
    const bool keepsDeclarations;
    bool followsComma = false;
    int parentheses = 0;
    int serialNumber = 0;
    // The last token, if it was a name outside all functions.
    TString name;
    TSourceLoc nameLoc;
};

Preprocessor::Preprocessor(Context& context, Characters& characters, bool keepsDeclarations)
    : TPpContext(context, "", []() -> TShader::Includer& {
          static TShader::ForbidIncluder none;
          return none;
      }())
{
    errorOnVersion = versionSeen = true;
    pushInput(new Input(*this, context, characters, keepsDeclarations));
}

} // namespace bridge
