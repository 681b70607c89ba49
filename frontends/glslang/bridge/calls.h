// glslang's tree, with a check of its call graph that takes linear time. glslang's own is cubic.
#pragma once

#include "glslang/MachineIndependent/localintermediate.h"

namespace bridge {

class Tree : public glslang::TIntermediate {
public:
    using TIntermediate::TIntermediate;

    // The final check of the link. It also drops the functions that `main` does not reach.
    void finish(TInfoSink&);
};

} // namespace bridge
