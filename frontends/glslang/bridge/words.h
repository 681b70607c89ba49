// The words of a shader, which decide what of glslang's built-ins it needs.
#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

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
    explicit Words(const std::vector<std::string_view>& texts)
    {
        for (std::string_view text : texts) {
            mayJoin |= text.find("##") != text.npos;
            forEachWord(text, [&](std::string_view word) {
                words.insert(word);
                mayJoin |= word.end() != text.end() && *word.end() == '\\';
            });
        }
    }

    bool mayUse(std::string_view name) const { return words.count(name) != 0 || (mayJoin && isMadeOfWords(name)); }
    const std::unordered_set<std::string_view>& all() const { return words; }

    // Token pasting and line continuations make names that stand nowhere in the text.
    bool mayJoin = false;

private:
    bool isMadeOfWords(std::string_view name) const
    {
        std::vector<bool> endsWord(name.size() + 1);
        for (size_t start = 0; start < name.size(); ++start) {
            for (size_t end = start + 1; (start == 0 || endsWord[start]) && end <= name.size(); ++end)
                endsWord[end] = endsWord[end] || words.count(name.substr(start, end - start)) != 0;
        }
        return endsWord.back();
    }

    std::unordered_set<std::string_view> words;
};

} // namespace bridge
