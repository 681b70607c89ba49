#include "assertions.h"

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace bridge {
namespace {

struct Rescue;
thread_local Rescue* innermost = nullptr;

struct Rescue {
    const std::function<void(const char*)>& report;
    // An includer may compile too.
    Rescue* const outer = std::exchange(innermost, this);
    std::jmp_buf resume{};

    ~Rescue() { innermost = outer; }
};

} // namespace

bool surviveAssertions(const std::function<void()>& work, const std::function<void(const char*)>& report)
{
    Rescue rescue{report};
    // An exception would not do, since the compiler is told that a failed assertion throws none.
    if (setjmp(rescue.resume) != 0)
        return false;
    work();
    return true;
}

} // namespace bridge

#ifdef __GLIBC__
// It serves all that is linked statically with us, so any other assertion does as it would have. It is weak, since the
// program may have its own.
extern "C" __attribute__((weak, noreturn)) void __assert_fail(const char* text, const char* file, unsigned line,
                                                              const char* function) noexcept
{
    if (bridge::innermost != nullptr && std::strstr(file, "glslang/") != nullptr) {
        bridge::innermost->report(text);
        std::longjmp(bridge::innermost->resume, 1);
    }
    std::fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, text);
    std::abort();
}
#endif
