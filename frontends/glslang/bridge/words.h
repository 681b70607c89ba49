// The words of a shader, which decide what of glslang's built-ins it needs.
#pragma once

#include <algorithm>
#include <set>
#include <string_view>
#include <vector>

namespace bridge {

inline bool isWordPart(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

template <typename Visit> void forEachWord(std::string_view text, Visit visit)
{
    for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        for (end = start; end < text.size() && isWordPart(text[end]);)
            ++end;
        if (end > start)
            visit(text.substr(start, end - start));
    }
}

inline bool isBuiltInName(std::string_view name) { return name.substr(0, 3) == "gl_"; }

struct Words {
    explicit Words(std::string_view text)
    {
        forEachWord(text, [this](std::string_view word) {
            if (isBuiltInName(word))
                builtIns.insert(word);
            else
                others.push_back(word);
        });
    }

    bool mayUse(std::string_view name) const
    {
        return isBuiltInName(name) ? builtIns.count(name) != 0 : std::find(others.begin(), others.end(), name) != others.end();
    }

    // Those that start with `gl_`. None is a function.
    std::set<std::string_view> builtIns;
    std::vector<std::string_view> others;
};

} // namespace bridge
