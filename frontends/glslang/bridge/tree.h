// Writes glslang's linked tree as the plain types of src/ast.rs.
#pragma once

#include "context.h"

namespace bridge {

// The fields of ast::Program from `root` on.
void writeTree(Wire&, glslang::TIntermediate&, const Notes&);

} // namespace bridge
