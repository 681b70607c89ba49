// What Rust asks of the bridge. These mirror the types of src/bridge.rs.
#pragma once

#include <string_view>

namespace bridge {

struct Text {
    const char* start;
    size_t length;

    operator std::string_view() const { return {start, length}; }
};

enum class Task : int { FindIncludes, Tree, Spirv };

struct Inclusion {
    Text name;
    size_t from;
    // 1 for a line of the unit itself.
    size_t depth;
    bool isSystem;
};

struct Included {
    // If there is no file, the text says why.
    bool isFound;
    size_t file;
    Text text;
};

struct Request {
    Task task;
    const Text* units;
    size_t unitCount;
    // The text of every file that the units will include.
    const Text* headers;
    size_t headerCount;
    Text preamble;
    Text limits;
    int stage;
    int defaultVersion;
    bool isVulkan;
    bool isRelaxed;
    void* host;
    Included (*include)(void* host, const Inclusion*);
};

} // namespace bridge
