// Numbers LLVM's values, so that a debug build can tell one that was erased from a new one at the same address.

#include "llvm/IR/ValueMap.h"

using namespace llvm;

namespace {

struct Config : ValueMapConfig<Value*> {
    enum { FollowRAUW = false };
};

// LLVM removes the entry of a value as it destroys it, whoever asked for that.
thread_local ValueMap<Value*, uint64_t, Config> serials;
thread_local uint64_t lastSerial = 0;

} // namespace

// 0 for what lives as long as its context.
extern "C" uint64_t lunargoo_assign_serial(LLVMValueRef handle)
{
    Value* value = unwrap(handle);
    if (!isa<Instruction, BasicBlock, Argument, GlobalValue>(value))
        return 0;
    uint64_t known = serials.lookup(value);
    return known ? known : serials[value] = ++lastSerial;
}

// It does not read the value, which may be gone.
extern "C" uint64_t lunargoo_find_serial(LLVMValueRef handle)
{
    return serials.lookup(unwrap(handle));
}
