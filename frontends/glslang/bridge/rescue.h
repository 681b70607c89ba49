// glslang-sys leaves glslang's assertions on, and shaders can reach some of them. With the GNU C library, one that
// fails ends the work on that shader rather than the process.
#pragma once

#include <functional>

namespace bridge {

// Runs `work`. If one of glslang's assertions fails, `report` is given its text while all of `work`'s objects still
// live. Those are then abandoned without their destructors, and the result is false.
bool surviveAssertions(const std::function<void()>& work, const std::function<void(const char*)>& report);

} // namespace bridge
