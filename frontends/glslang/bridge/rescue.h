// Shaders can make glslang fail one of its assertions, which glslang-sys leaves on, or follow a null pointer. Those
// that are known to are refused first. If the host has asked for it, any other ends the work on that shader rather than
// the process.
#pragma once

#include <functional>

namespace bridge {

// Runs `work`. If glslang fails, `note` is called while all of `work`'s objects still live, with the text of the
// assertion or else null. It may run in a signal handler, so it must only copy. Those objects are then abandoned
// without their destructors, and the result is false.
bool survive(const std::function<void()>& work, const std::function<void(const char*)>& note);

} // namespace bridge
