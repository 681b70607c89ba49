// glslang keeps every floating constant as a double. These give it the value that its own type can hold.
// src/mend/floats.rs sees that each step of a constant expression comes here.
#pragma once

#include "glslang/MachineIndependent/localintermediate.h"

namespace bridge {

double rounded(double, glslang::TBasicType);

// Does nothing to what is no constant.
void roundConstant(glslang::TIntermTyped*);

// Converts an integer constant that is about to meet a constant float, since glslang would keep all its digits.
void roundBesideFloat(const glslang::TIntermediate&, glslang::TIntermTyped* integer, const glslang::TIntermTyped* other);

} // namespace bridge
