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

// Where an answer goes.
struct Receiver {
    void* bytes;
    void (*receive)(void* bytes, Text);

    void send(std::string_view answer) const { receive(bytes, {answer.data(), answer.size()}); }
};

enum class Task : int { Tree, Spirv };

struct Place {
    uint32_t offset, file, line, column;
    bool isConditional;
};

struct Unit {
    Dialect dialect;
    // The next four are as in src/dialect/mod.rs.
    Dialect grammar;
    Text declarations;
    Text extensions;
    bool convertsToUnsigned;
    bool statesVersion;
    Text text;
    Text vocabulary;
    const Place* places;
    size_t placeCount;
};

// The type of the result says which of the two counts.
struct Number {
    double real;
    int64_t integer;
};

// Computes a call. False if it has no one result.
using Evaluate = bool (*)(Text call, Number* result, size_t count);

struct Request {
    Task task;
    const Unit* units;
    size_t unitCount;
    Text limits;
    Text openLimits;
    bool isRelaxed;
    Evaluate evaluate;
};

} // namespace bridge
