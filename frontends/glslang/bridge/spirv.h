// glslang's own SPIR-V, for shaders that are to go through that form.
#pragma once

#include "glslang/MachineIndependent/localintermediate.h"
#include "wire.h"

namespace bridge {

// Writes ast::Spirv. It changes the tree.
void writeSpirv(Wire&, glslang::TIntermediate&);

} // namespace bridge
