// Writes postcard's wire format, which src/ast.rs reads. Fields go in the order of the Rust types.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "words.h"

namespace bridge {

class Wire {
public:
    void number(uint64_t value)
    {
        for (; value >= 0x80; value >>= 7)
            put(char(value | 0x80));
        put(char(value));
    }

    void signedNumber(int64_t value) { number((uint64_t(value) << 1) ^ uint64_t(value >> 63)); }

    void real(double value)
    {
        uint64_t bits;
        std::memcpy(&bits, &value, sizeof bits);
        for (int byte = 0; byte < 8; ++byte)
            put(char(bits >> (8 * byte)));
    }

    // A bool, or the tag of an Option. Returns it, so that the caller can write what follows.
    bool flag(bool value)
    {
        put(char(value));
        return value;
    }

    template <typename Enum> void variant(Enum tag) { number(uint64_t(tag)); }

    // glslang quotes single bytes of bad input, which need not be UTF-8. Names lose the disguise of src/mend/names.rs.
    void text(std::string_view value)
    {
        constexpr std::string_view disguise = "lunargooWord";
        const auto isAscii = [](char c) { return (c & 0x80) == 0; };
        if (value.find(disguise) == value.npos && std::all_of(value.begin(), value.end(), isAscii))
            return raw(value);
        std::string plain;
        for (size_t at = 0; at < value.size(); ++at) {
            if ((at == 0 || !isWordPart(value[at - 1])) && value.substr(at, disguise.size()) == disguise)
                at += disguise.size() - 1;
            else
                plain.push_back(isAscii(value[at]) ? value[at] : '?');
        }
        raw(plain);
    }

    void raw(std::string_view value)
    {
        number(value.size());
        bytes.insert(bytes.end(), value.begin(), value.end());
    }

    void append(const Wire& other) { bytes.insert(bytes.end(), other.bytes.begin(), other.bytes.end()); }

    std::string_view view() const { return {bytes.data(), bytes.size()}; }

private:
    void put(const char& byte)
    {
        constexpr size_t usualSize = 64;
        if (bytes.capacity() == 0)
            bytes.reserve(usualSize);
        bytes.push_back(byte);
    }

    std::vector<char> bytes;
};

// A Vec whose length is known only once all of it is written.
class List {
public:
    Wire& add()
    {
        ++count;
        return items;
    }

    size_t size() const { return count; }

    void writeTo(Wire& wire) const
    {
        wire.number(count);
        wire.append(items);
    }

private:
    size_t count = 0;
    Wire items;
};

} // namespace bridge
