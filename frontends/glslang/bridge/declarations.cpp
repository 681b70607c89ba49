#include "declarations.h"

#include <algorithm>
#include <cstring>

namespace bridge {
namespace {

// The word that ends at `end`, or before the spaces there.
std::string_view wordBefore(std::string_view text, size_t end)
{
    while (end > 0 && text[end - 1] == ' ')
        --end;
    size_t start = end;
    while (start > 0 && isWordPart(text[start - 1]))
        --start;
    return text.substr(start, end - start);
}

// The name that a prototype declares, or nothing for any other statement.
std::string_view functionName(std::string_view statement)
{
    size_t close = statement.size() - 1;
    while (close > 0 && (statement[close] == ';' || statement[close] == ' ' || statement[close] == '\n'))
        --close;
    if (statement[close] != ')')
        return {};
    size_t open = statement.find('(');
    // A qualifier may have parentheses too.
    if (statement.find(')') != close) {
        open = close;
        for (int depth = 1; depth > 0 && open > 0;) {
            --open;
            depth += (statement[open] == ')') - (statement[open] == '(');
        }
    }
    const std::string_view head = statement.substr(0, open);
    return head.find('=') == head.npos && head.find('#') == head.npos ? wordBefore(statement, open) : std::string_view();
}

// The name that a constant, a uniform or a struct declares, or nothing for any other statement.
std::string_view optionalName(std::string_view statement)
{
    while (!statement.empty() && (statement[0] == ' ' || statement[0] == '\n'))
        statement.remove_prefix(1);
    const std::string_view first = statement.substr(0, statement.find(' '));
    const auto endsName = [](char c) { return c == '=' || c == '[' || c == '{' || c == ';' || c == ','; };
    const size_t end = size_t(std::find_if(statement.begin(), statement.end(), endsName) - statement.begin());
    if (end == statement.size() || (first != "const" && first != "uniform" && first != "struct"))
        return {};
    return statement[end] == ',' || (statement[end] == '{' && first != "struct") ? std::string_view() : wordBefore(statement, end);
}

} // namespace

Declarations::Declarations(std::string_view given) : text(given)
{
    std::string_view previous;
    std::vector<std::string_view>* overloads = nullptr;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view statement = rest.substr(0, std::min(rest.find(';'), rest.size() - 1) + 1);
        rest.remove_prefix(statement.size());
        const std::string_view name = functionName(statement);
        if (name.empty())
            variables += statement;
        else if (name == previous)
            overloads->back() = {overloads->back().data(), overloads->back().size() + statement.size()};
        else
            (overloads = &prototypes[name])->push_back(statement);
        previous = name;
    }
}

void Declarations::findFunctions(const Words& words, Names& names) const
{
    for (std::string_view word : words.others) {
        if (auto found = prototypes.find(word); found != prototypes.end())
            names.insert(found->first);
    }
}

std::string Declarations::prototypesOf(const Names& names) const
{
    std::string result;
    for (std::string_view name : names) {
        if (auto found = prototypes.find(name); found != prototypes.end()) {
            for (std::string_view overloads : found->second)
                result += overloads;
        }
    }
    return result;
}

std::string withoutUnusedLimits(std::string_view declarations, const Words& words)
{
    std::vector<std::string_view> statements;
    for (size_t start = 0, end = 0, depth = 0; end < declarations.size(); ++end) {
        depth += (declarations[end] == '{') - (declarations[end] == '}');
        if (declarations[end] == ';' && depth == 0) {
            statements.push_back(declarations.substr(start, end + 1 - start));
            start = end + 1;
        }
    }
    // The parser checks the sizes of built-in arrays against these.
    Names wanted = {"gl_MaxClipDistances", "gl_MaxCullDistances", "gl_MaxTextureCoords"};
    std::string kept;
    for (auto statement = statements.rbegin(); statement != statements.rend(); ++statement) {
        const std::string_view name = optionalName(*statement);
        if (name.empty() || wanted.count(name) != 0 || words.mayUse(name)) {
            forEachWord(*statement, [&wanted](std::string_view word) { wanted.insert(word); });
            kept.insert(0, *statement);
        }
    }
    return kept;
}

} // namespace bridge
