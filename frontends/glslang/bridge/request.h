// What Rust asks of the bridge. These mirror the types of src/bridge.rs.
#pragma once

#include <cstdint>
#include <string_view>

#include "built_ins.h"

namespace bridge {

struct Text {
    const char* start;
    size_t length;

    operator std::string_view() const { return {start, length}; }
};

enum class Task : int { Tree, Spirv };

struct Place {
    uint32_t offset, file, line, column;
    bool isConditional;
};

struct Unit {
    Dialect dialect;
    bool statesVersion;
    Text text;
    const Place* places;
    size_t placeCount;
};

struct Request {
    Task task;
    const Unit* units;
    size_t unitCount;
    Text limits;
    bool isRelaxed;
};

} // namespace bridge
