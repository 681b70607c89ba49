#include "rounding.h"

#include <algorithm>
#include <cmath>

using namespace glslang;

namespace bridge {
namespace {

// Gives the index after the last of the values of `type`.
int roundValues(const TType& type, TConstUnionArray& values, int at)
{
    const int end = std::min(at + type.computeNumComponents(), values.size());
    if (!type.isStruct()) {
        for (; at < end && type.isFloatingDomain(); ++at) {
            if (values[at].getType() == EbtDouble)
                values[at].setDConst(rounded(values[at].getDConst(), type.getBasicType()));
        }
        return end;
    }
    for (int start = -1; start < at && at < end;) {
        start = at;
        for (const TTypeLoc& member : *type.getStruct())
            at = roundValues(*member.type, values, at);
    }
    return end;
}

TConstUnionArray& valuesOf(TIntermTyped* constant)
{
    return const_cast<TConstUnionArray&>(constant->getAsConstantUnion()->getConstArray());
}

} // namespace

double rounded(double value, TBasicType type)
{
    if (type == EbtFloat)
        return float(value);
    // Towards zero, as glslang writes such a constant.
    if (type == EbtBFloat16 && std::isfinite(float(value)) && value != 0.0) {
        const int lastPlace = std::max(std::ilogb(value), -126) - 7;
        return std::ldexp(std::trunc(std::ldexp(double(float(value)), -lastPlace)), lastPlace);
    }
    if (type != EbtFloat16 || !std::isfinite(value) || value == 0.0)
        return value;
    const int lastPlace = std::max(std::ilogb(value), -14) - 10;
    const double half = std::ldexp(std::nearbyint(std::ldexp(value, -lastPlace)), lastPlace);
    return std::abs(half) > 65504.0 ? std::copysign(INFINITY, value) : half;
}

void roundConstant(TIntermTyped* node)
{
    if (node != nullptr && node->getAsConstantUnion() != nullptr)
        roundValues(node->getType(), valuesOf(node), 0);
}

void roundBesideFloat(const TIntermediate& tree, TIntermTyped* integer, const TIntermTyped* other)
{
    if (!integer->getAsConstantUnion() || !other->getAsConstantUnion() || other->getBasicType() != EbtFloat)
        return;
    const TBasicType type = integer->getBasicType();
    if ((type != EbtInt && type != EbtUint) || integer->isArray() || !tree.canImplicitlyPromote(type, EbtFloat))
        return;
    // A named constant shares its values with each of its uses.
    const TConstUnionArray& values = valuesOf(integer);
    TConstUnionArray floats(values.size());
    for (int i = 0; i < values.size(); ++i)
        floats[i].setDConst(type == EbtInt ? float(values[i].getIConst()) : float(values[i].getUConst()));
    valuesOf(integer) = floats;
    integer->getWritableType().setBasicType(EbtFloat);
}

} // namespace bridge
