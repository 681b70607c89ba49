// Everything that glslang allocates comes from the thread's pool, and goes with it.
#pragma once

#include "glslang/Include/PoolAlloc.h"

namespace bridge {

class Pool : public glslang::TPoolAllocator {
public:
    Pool() : TPoolAllocator(32 * 1024) { totalBytes = 0; }

    ~Pool() { forgetGuards(); }

    // About what it holds: each block has guards and padding.
    size_t bytes() const { return totalBytes + size_t(numCalls) * 64; }

    // Frees every block, and keeps the pages.
    void clear()
    {
        forgetGuards();
        popAll();
        push();
        totalBytes = numCalls = 0;
    }

private:
    // glslang-sys leaves glslang's debugging aids on, and this one would read every block again.
    void forgetGuards()
    {
#ifdef GUARD_BLOCKS
        for (tHeader* page = inUseList; page != nullptr; page = page->nextPage)
            page->lastAllocation = nullptr;
#endif
    }
};

// Makes a pool the thread's, for as long as it lives.
class UsePool {
public:
    explicit UsePool(Pool& pool) : previous(glslang::GetThreadPoolAllocator()) { glslang::SetThreadPoolAllocator(&pool); }
    ~UsePool() { glslang::SetThreadPoolAllocator(&previous); }

private:
    glslang::TPoolAllocator& previous;
};

} // namespace bridge
