// Spells glslang's qualifier bits as the words of GLSL.
#pragma once

#include "glslang/MachineIndependent/localintermediate.h"
#include "wire.h"

namespace bridge {

// ast::Qualifiers. `precise` may have come from a later redeclaration.
void writeQualifiers(Wire&, const glslang::TQualifier&, bool precise = false);

// Vec<ast::StageLayout>: the declarations such as `layout(triangles) in;`. Call before the final check
// of the link, which fills in defaults.
void writeStageLayouts(Wire&, const glslang::TIntermediate&);

// The names of interface::Mode.
void writeModes(Wire&, const glslang::TIntermediate&);

} // namespace bridge
