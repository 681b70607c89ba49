// The changes to blocks and functions that LLVM's C API lacks.

#include "llvm/IR/BasicBlock.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Transforms/Utils/Cloning.h"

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

extern "C" LLVMValueRef lunargoo_duplicate_function(LLVMValueRef function)
{
    ValueToValueMapTy copies;
    return wrap(CloneFunction(unwrap<Function>(function), copies));
}

extern "C" bool lunargoo_inline(LLVMValueRef handle)
{
    CallBase* call = unwrap<CallBase>(handle);
    // From a call that has a line, LLVM would make a new location for each instruction that it copies.
    call->setDebugLoc({});
    InlineFunctionInfo info;
    return InlineFunction(*call, info, /* MergeAttributes */ false, nullptr, /* InsertLifetime */ false).isSuccess();
}

// Few are alike, and looking for one that is would take longer than making it.
extern "C" LLVMMetadataRef lunargoo_new_location(LLVMMetadataRef handle, unsigned line, unsigned column)
{
    MDNode* scope = unwrap<MDNode>(handle);
    return wrap(DILocation::getDistinct(scope->getContext(), line, column, scope));
}

// One at a time, each would make a list of all so far.
extern "C" void lunargoo_add_attributes(LLVMValueRef handle, const LLVMAttributeRef* attributes, size_t count)
{
    Function* function = unwrap<Function>(handle);
    AttrBuilder all(function->getContext());
    for (LLVMAttributeRef attribute : ArrayRef(attributes, count))
        all.addAttribute(unwrap(attribute));
    function->addFnAttrs(all);
}
