// The changes to blocks that LLVM's C API lacks.

#include "llvm/IR/BasicBlock.h"

using namespace llvm;

extern "C" LLVMBasicBlockRef lunargoo_split_block(LLVMValueRef first, const char* name, size_t nameLength)
{
    Instruction* instruction = unwrap<Instruction>(first);
    return wrap(instruction->getParent()->splitBasicBlock(instruction, StringRef(name, nameLength)));
}

extern "C" void lunargoo_take_edges(LLVMBasicBlockRef block, LLVMBasicBlockRef from)
{
    unwrap(block)->replaceSuccessorsPhiUsesWith(unwrap(from), unwrap(block));
}
