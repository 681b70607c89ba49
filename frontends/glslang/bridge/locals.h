// glslang's tree says where a local with no initialiser is declared only when it is made for a debugger.
#pragma once

#include "context.h"

namespace bridge {

// Call it at each token. It asks for such a tree wherever that changes nothing else.
void keepDeclarations(Context&, bool isInParentheses);

// Gives the tree its usual form again, but for an EOpDeclare on each local that has no initialiser.
void simplifyDeclarations(glslang::TIntermediate&);

} // namespace bridge
