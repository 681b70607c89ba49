// Picks from the text in which glslang declares its built-ins.
#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "words.h"

namespace bridge {

using Names = std::set<std::string_view>;

// The text of one level, with its functions apart from the rest.
class Declarations {
public:
    explicit Declarations(std::string_view);
    Declarations(const Declarations&) = delete;

    // Adds the functions that the shader may call.
    void findFunctions(const Words&, Names&) const;
    std::string prototypesOf(const Names&) const;

    // All but the functions.
    std::string variables;

private:
    const std::string text;
    std::unordered_map<std::string_view, std::vector<std::string_view>> prototypes;
};

// Without the constants, uniforms and structs that neither the shader nor glslang will look for.
std::string withoutUnusedLimits(std::string_view declarations, const Words&);

} // namespace bridge
