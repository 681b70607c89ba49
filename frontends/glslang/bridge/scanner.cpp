#include "scanner.h"

#include "tokens.h"
#include "words.h"

#include "glslang/MachineIndependent/attribute.h"
#include "glslang/MachineIndependent/glslang_tab.cpp.h"

using namespace glslang;

// glslang's scanner, and the parser of grammar.cpp.
int yylex(YYSTYPE*, TParseContext&);
int parseTokens(TParseContext*);

// No header has it. This must be the class that glslang's scanner writes to.
class glslang::TParserToken {
public:
    explicit TParserToken(YYSTYPE& value) : sType(value) {}

    YYSTYPE& sType;
};

namespace bridge {
namespace {

// The parser's number for the token of one character that `text` starts with, or 0. Another character follows.
int punctuation(std::string_view text)
{
    const auto alone = [text](int token) { return text[1] == ' ' ? token : 0; };
    switch (text[0]) {
    case ';': return SEMICOLON;
    case ',': return COMMA;
    case '(': return LEFT_PAREN;
    case ')': return RIGHT_PAREN;
    case '[': return LEFT_BRACKET;
    case ']': return RIGHT_BRACKET;
    case '{': return LEFT_BRACE;
    case '}': return RIGHT_BRACE;
    case '?': return QUESTION;
    case ':': return alone(COLON);
    case '.': return alone(DOT);
    case '=': return alone(EQUAL);
    case '+': return alone(PLUS);
    case '-': return alone(DASH);
    case '*': return alone(STAR);
    case '/': return alone(SLASH);
    case '<': return alone(LEFT_ANGLE);
    case '>': return alone(RIGHT_ANGLE);
    case '!': return alone(BANG);
    default: return 0;
    }
}

// 0 if `text` starts with none, or with what may be one of glslang's macros.
size_t nameLength(std::string_view text)
{
    if ((text[0] >= '0' && text[0] <= '9') || (text[0] == '_' && text[1] == '_'))
        return 0;
    size_t length = 0;
    while (length < text.size() && isWordPart(text[length]))
        ++length;
    return length;
}

} // namespace

Scanner::Scanner(TParseContext& context, Characters& characters, Tracker* tracker)
    : TScanContext(context), context(context), characters(characters), tracker(tracker)
{
    context.setScanContext(this);
}

void Scanner::parse()
{
    context.setScanner(&characters);
    parseTokens(&context);
}

int Scanner::next(YYSTYPE& value)
{
    characters.passSpaces();
    const std::string_view rest = characters.rest();
    if (rest.size() < 2)
        return yylex(&value, context);
    if (const int token = punctuation(rest)) {
        take(rest[0], rest.substr(0, 1), value);
        follow(rest[0]);
        return token;
    }
    const size_t length = nameLength(rest);
    if (length == 0 || length > MaxTokenLength || length == rest.size())
        return yylex(&value, context);
    take(PpAtomIdentifier, rest.substr(0, length), value);
    name[rest.copy(name, length)] = '\0';
    TParserToken result(value);
    parserToken = &result;
    tokenText = name;
    const int token = tokenizeIdentifier();
    field = false;
    return token;
}

void Scanner::take(int kind, std::string_view spelling, YYSTYPE& value)
{
    if (tracker)
        tracker->startToken();
    loc = characters.location();
    ++loc.column;
    characters.pass(spelling.size());
    if (tracker)
        tracker->endToken(kind, spelling, loc);
    value.lex.loc = loc;
}

// Leaves the state by which glslang tells a type from a declarator as TScanContext::tokenize would.
void Scanner::follow(char punctuation)
{
    const auto close = [](int& depth) { depth -= depth > 0; };
    switch (punctuation) {
    case '.': field = true; break;
    case '<': ++angleBracketDepth; break;
    case '>': close(angleBracketDepth); break;
    case '[': ++squareBracketDepth; break;
    case ']': close(squareBracketDepth); break;
    case ',':
        inDeclaratorList |= afterDeclarator;
        afterType = afterDeclarator = false;
        break;
    case '=':
    case '(':
    case ')':
        afterType = inDeclaratorList = afterDeclarator = false;
        parenDepth += punctuation == '(';
        if (punctuation == ')')
            close(parenDepth);
        break;
    case ';':
    case '{':
    case '}':
        afterType &= punctuation != ';';
        afterStruct &= punctuation != '{';
        afterBuffer &= punctuation == '}';
        inDeclaratorList = afterDeclarator = false;
        angleBracketDepth = squareBracketDepth = parenDepth = 0;
        break;
    default: break;
    }
}

} // namespace bridge

int nextToken(YYSTYPE* value, TParseContext& context)
{
    return static_cast<bridge::Scanner*>(context.getScanContext())->next(*value);
}
