// Writes glslang's linked tree as the plain types of src/ast.rs.
#pragma once

#include "context.h"

namespace bridge {

// The fields of ast::Program from `root` on.
void writeTree(Wire&, glslang::TIntermediate&, const Notes&);

// ast::Qualifiers. `precise` may have come from a later redeclaration.
void writeQualifiers(Wire&, const glslang::TQualifier&, bool precise = false);

// Vec<ast::StageLayout>: the declarations such as `layout(triangles) in;`. Call before the final check
// of the link, which fills in defaults.
void writeStageLayouts(Wire&, const glslang::TIntermediate&);

// The names of lunargoo_lang::Mode.
void writeModes(Wire&, const glslang::TIntermediate&);

// lunargoo_lang's Intrinsics, with no functions, and then the directives that it has no room for.
void writeIntrinsics(Wire&, const glslang::TIntermediate&);

// ast::Spirv: glslang's own, for shaders that are to go through that form. It changes the tree.
void writeSpirv(Wire&, glslang::TIntermediate&);

} // namespace bridge
