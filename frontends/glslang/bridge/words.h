// The words of a shader, which decide what of glslang's built-ins it needs.
#pragma once

#include <string_view>
#include <unordered_set>

namespace bridge {

inline bool isWordPart(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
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

class Words {
public:
    explicit Words(std::string_view text)
    {
        forEachWord(text, [this](std::string_view word) { words.insert(word); });
    }

    bool mayUse(std::string_view name) const { return words.count(name) != 0; }
    const std::unordered_set<std::string_view>& all() const { return words; }

private:
    std::unordered_set<std::string_view> words;
};

} // namespace bridge
