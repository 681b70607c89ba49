#include "rescue.h"

#include <csetjmp>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <utility>

namespace bridge {
namespace {

struct Rescue;
thread_local Rescue* innermost = nullptr;

struct Rescue {
    const std::function<void(const char*)>& note;
    Rescue* const outer = std::exchange(innermost, this);
    std::jmp_buf resume{};

    ~Rescue() { innermost = outer; }

    [[noreturn]] void leave(const char* assertion)
    {
        note(assertion);
        std::longjmp(resume, 1);
    }
};

#ifdef __GLIBC__
struct sigaction earlierAction;

// Only an access near null is survived, since that has damaged nothing. Any other fault goes where it would have.
void onFault(int number, siginfo_t* fault, void* machine)
{
    constexpr uintptr_t nullPageBytes = 4096;
    const bool isOfAccess = fault->si_code == SEGV_MAPERR;
    if (isOfAccess && reinterpret_cast<uintptr_t>(fault->si_addr) < nullPageBytes && innermost != nullptr)
        innermost->leave(nullptr);
    if (earlierAction.sa_handler == SIG_DFL || earlierAction.sa_handler == SIG_IGN) {
        sigaction(number, &earlierAction, nullptr);
        raise(number);
    } else if (earlierAction.sa_flags & SA_SIGINFO) {
        earlierAction.sa_sigaction(number, fault, machine);
    } else {
        earlierAction.sa_handler(number);
    }
}

bool watchForFaults()
{
    struct sigaction action = {};
    action.sa_sigaction = onFault;
    // The handler leaves by a jump, which would keep the signal blocked.
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    return sigaction(SIGSEGV, nullptr, &earlierAction) == 0 && sigaction(SIGSEGV, &action, nullptr) == 0;
}
#else
bool watchForFaults() { return false; }
#endif

} // namespace

bool survive(const std::function<void()>& work, const std::function<void(const char*)>& note)
{
    Rescue rescue{note};
    // An exception would not do, since the compiler is told that a failed assertion throws none.
    if (setjmp(rescue.resume) != 0)
        return false;
    work();
    return true;
}

} // namespace bridge

extern "C" void lunargoo_watch_for_faults()
{
    [[maybe_unused]] static const bool isWatching = bridge::watchForFaults();
}

// For a program that supplies the C library's handler of failed assertions. It returns unless the assertion is glslang's.
extern "C" void lunargoo_leave_failed_assertion(const char* text, const char* file)
{
    if (bridge::innermost != nullptr && std::strstr(file, "glslang/") != nullptr)
        bridge::innermost->leave(text);
}
