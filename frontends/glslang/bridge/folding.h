// Folds the calls of built-in functions that glslang leaves alone. src/constant_calls.rs computes them.
#pragma once

#include <vector>

#include "glslang/MachineIndependent/SymbolTable.h"
#include "request.h"
#include "wire.h"

namespace bridge {

void writeLiterals(Wire&, const glslang::TConstUnionArray&);

// If `node` calls one of `builtIns` with constants, it becomes a constant where it stands.
void foldCall(glslang::TIntermTyped* node, const std::vector<const glslang::TFunction*>& builtIns, Evaluate);

// glslang takes a 64-bit divisor of `%` for zero if its low half is, and then gives the dividend. So this reduces the
// dividend first. False if that cannot be done.
bool reduceDividend(glslang::TIntermTyped* dividend, const glslang::TIntermTyped* divisor);

} // namespace bridge
