// The questions that passes ask of every value, each in one call. The C API takes up to five, and checks the kind of
// value in each.

#include "llvm-c/Core.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/GlobalValue.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

extern "C" uint8_t lunargoo_value_kind(LLVMValueRef value)
{
    return unwrap(value)->getValueID();
}

// False for the kinds that are no instructions.
extern "C" bool lunargoo_opcode_of_kind(uint8_t kind, LLVMOpcode* opcode)
{
    switch (kind) {
#define HANDLE_INST(number, name, Class)                                                                               \
    case Value::InstructionVal + number:                                                                               \
        *opcode = LLVM##name;                                                                                          \
        return true;
#include "llvm/IR/Instruction.def"
    }
    return false;
}

extern "C" bool lunargoo_is_constant_data(LLVMValueRef handle)
{
    const Value* value = unwrap(handle);
    return isa<Constant>(value) && !isa<GlobalValue>(value);
}

// The callee of a call does not count, nor do the blocks of a terminator.
static inline unsigned operandCount(const Value* value)
{
    if (const auto* call = dyn_cast<CallInst>(value))
        return call->getNumOperands() - 1; // No call of ours has bundles.
    if (const auto* branch = dyn_cast<BranchInst>(value))
        return branch->isConditional();
    if (isa<SwitchInst>(value))
        return 1;
    return isa<Instruction>(value) ? cast<Instruction>(value)->getNumOperands() : 0;
}

extern "C" unsigned lunargoo_operand_count(LLVMValueRef value)
{
    return operandCount(unwrap(value));
}

// Null if it has no such operand.
extern "C" LLVMValueRef lunargoo_operand(LLVMValueRef handle, unsigned index)
{
    const Value* value = unwrap(handle);
    return index < operandCount(value) ? wrap(cast<Instruction>(value)->getOperand(index)) : nullptr;
}

// Null if it is no call.
extern "C" LLVMValueRef lunargoo_called(LLVMValueRef value)
{
    const auto* call = dyn_cast<CallInst>(unwrap(value));
    return call ? wrap(call->getCalledOperand()) : nullptr;
}

extern "C" bool lunargoo_read_int(LLVMValueRef value, uint64_t* bits)
{
    const auto* constant = dyn_cast<ConstantInt>(unwrap(value));
    if (constant == nullptr || constant->getBitWidth() > 64)
        return false;
    *bits = constant->getZExtValue();
    return true;
}

// Asking a vector for the lane as a value would look that up among all the constants of the context.
extern "C" bool lunargoo_read_float(LLVMValueRef handle, unsigned lane, double* number)
{
    const Value* value = unwrap(handle);
    if (const auto* data = dyn_cast<ConstantDataVector>(value); data && data->getElementType()->isFloatTy()) {
        if (lane >= data->getNumElements())
            return false;
        *number = data->getElementAsFloat(lane);
        return true;
    }
    if (isa<Constant>(value) && value->getType()->isVectorTy())
        value = cast<Constant>(value)->getAggregateElement(lane);
    const auto* constant = dyn_cast_if_present<ConstantFP>(value);
    if (constant == nullptr)
        return false;
    const APFloat& held = constant->getValueAPF();
    *number = constant->getType()->isFloatTy() ? held.convertToFloat() : held.convertToDouble();
    return true;
}

// The first function with a body after `last`, or in the module if that is null. Most are declarations.
extern "C" LLVMValueRef lunargoo_next_definition(LLVMModuleRef module, LLVMValueRef last)
{
    const auto end = unwrap(module)->end();
    const auto start = last ? std::next(unwrap<Function>(last)->getIterator()) : unwrap(module)->begin();
    const auto found = std::find_if(start, end, [](const Function& function) { return !function.empty(); });
    return found == end ? nullptr : wrap(&*found);
}

// As in src/llvm/ty.rs.
struct Lanes {
    enum class Kind : uint8_t { Other, Int, Float, BFloat };
    Kind kind;
    uint16_t bits;
    uint32_t count;
};

extern "C" Lanes lunargoo_lanes(LLVMTypeRef handle)
{
    const auto* vector = dyn_cast<FixedVectorType>(unwrap(handle));
    const Type* lane = vector ? vector->getElementType() : unwrap(handle);
    const auto of = [&](Lanes::Kind kind, uint16_t bits) {
        return Lanes{kind, bits, vector ? vector->getNumElements() : 1};
    };
    switch (lane->getTypeID()) {
    case Type::IntegerTyID:
        return of(Lanes::Kind::Int, std::min(cast<IntegerType>(lane)->getBitWidth(), unsigned{UINT16_MAX}));
    case Type::HalfTyID:
        return of(Lanes::Kind::Float, 16);
    case Type::FloatTyID:
        return of(Lanes::Kind::Float, 32);
    case Type::DoubleTyID:
        return of(Lanes::Kind::Float, 64);
    case Type::BFloatTyID:
        return of(Lanes::Kind::BFloat, 16);
    default:
        return of(Lanes::Kind::Other, 0);
    }
}
