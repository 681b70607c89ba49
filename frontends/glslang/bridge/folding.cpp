#include "folding.h"

#include <algorithm>

using namespace glslang;

namespace bridge {
namespace {

// It mirrors the type of src/ast.rs.
enum class Literal { Float, Integer };

void writeShape(Wire& wire, const TType& type)
{
    wire.text(type.getBasicString());
    wire.number(type.getMatrixCols());
    wire.number(type.isMatrix() ? type.getMatrixRows() : type.getVectorSize());
}

TConstUnion literal(TBasicType type, const Number& number)
{
    TConstUnion value;
    switch (type) {
    case EbtInt: value.setIConst(int(number.integer)); break;
    case EbtUint: value.setUConst(unsigned(number.integer)); break;
    case EbtInt64: value.setI64Const(number.integer); break;
    case EbtUint64: value.setU64Const(number.integer); break;
    default: value.setDConst(number.real);
    }
    return value;
}

} // namespace

void writeLiterals(Wire& wire, const TConstUnionArray& values)
{
    wire.number(values.size());
    for (int i = 0; i < values.size(); ++i) {
        const TConstUnion& value = values[i];
        int64_t integer;
        switch (value.getType()) {
        case EbtBool: integer = value.getBConst(); break;
        case EbtInt8: integer = value.getI8Const(); break;
        case EbtUint8: integer = value.getU8Const(); break;
        case EbtInt16: integer = value.getI16Const(); break;
        case EbtUint16: integer = value.getU16Const(); break;
        case EbtInt: integer = value.getIConst(); break;
        case EbtUint: integer = value.getUConst(); break;
        case EbtInt64: integer = value.getI64Const(); break;
        case EbtUint64: integer = int64_t(value.getU64Const()); break;
        default:
            wire.variant(Literal::Float);
            wire.real(value.getDConst());
            continue;
        }
        wire.variant(Literal::Integer);
        wire.signedNumber(integer);
    }
}

bool reduceDividend(TIntermTyped* dividend, const TIntermTyped* divisor)
{
    const TBasicType type = divisor->getBasicType();
    if (!dividend->getAsConstantUnion() || !divisor->getAsConstantUnion() || (type != EbtInt64 && type != EbtUint64))
        return true;
    const TConstUnionArray& divisors = divisor->getAsConstantUnion()->getConstArray();
    auto& values = const_cast<TConstUnionArray&>(dividend->getAsConstantUnion()->getConstArray());
    // A named constant shares its values with each of its uses.
    values = TConstUnionArray(values, 0, values.size());
    for (int i = 0; i < std::max(values.size(), divisors.size()); ++i) {
        const TConstUnion& by = divisors[std::min(i, divisors.size() - 1)];
        if (by.getU64Const() == 0 || uint32_t(by.getU64Const()) != 0)
            continue;
        if (dividend->getBasicType() != type || values.size() < divisors.size())
            return false;
        values[i] = values[i] % by;
    }
    return true;
}

void foldCall(TIntermTyped* node, const std::vector<const TFunction*>& builtIns, Evaluate evaluate)
{
    TIntermOperator* call = node ? node->getAsOperator() : nullptr;
    if (call == nullptr || call->getAsBinaryNode() || call->getOp() == EOpNull || call->isArray() || call->isStruct())
        return;
    const TBasicType scalar = call->getBasicType();
    const bool isWide = scalar == EbtInt || scalar == EbtUint || scalar == EbtInt64 || scalar == EbtUint64;
    const auto isIt = [call](const TFunction* function) { return function->getBuiltInOp() == call->getOp(); };
    const auto function = std::find_if(builtIns.begin(), builtIns.end(), isIt);
    if (function == builtIns.end() || !(isWide || scalar == EbtFloat || scalar == EbtDouble))
        return;
    std::vector<TIntermNode*> arguments;
    if (TIntermUnary* unary = call->getAsUnaryNode())
        arguments = {unary->getOperand()};
    else
        arguments.assign(call->getAsAggregate()->getSequence().begin(), call->getAsAggregate()->getSequence().end());

    Wire wire;
    wire.text((*function)->getName().c_str());
    writeShape(wire, call->getType());
    wire.number(arguments.size());
    for (TIntermNode* argument : arguments) {
        const TIntermConstantUnion* constant = argument->getAsConstantUnion();
        if (constant == nullptr || constant->getConstArray().size() != constant->getType().computeNumComponents())
            return;
        writeShape(wire, constant->getType());
        writeLiterals(wire, constant->getConstArray());
    }
    std::vector<Number> numbers(call->getType().computeNumComponents());
    if (!evaluate({wire.view().data(), wire.view().size()}, numbers.data(), numbers.size()))
        return;
    TConstUnionArray values(int(numbers.size()));
    for (size_t i = 0; i < numbers.size(); ++i)
        values[i] = literal(scalar, numbers[i]);

    // glslang has no hook that returns another node. Nodes live in a pool, and none is ever destroyed.
    static_assert(sizeof(TIntermConstantUnion) <= std::min(sizeof(TIntermUnary), sizeof(TIntermAggregate)));
    TType type;
    type.shallowCopy(call->getType());
    type.getQualifier().storage = EvqConst;
    const TSourceLoc loc = call->getLoc();
    (::new (static_cast<void*>(node)) TIntermConstantUnion(values, type))->setLoc(loc);
}

} // namespace bridge
