// glslang's tree, with a check of its call graph that takes linear time. glslang's own is cubic.
#pragma once

#include "glslang/MachineIndependent/localintermediate.h"

namespace bridge {

class Tree : public glslang::TIntermediate {
public:
    using TIntermediate::TIntermediate;

    // A driver compiles a unit that leaves its stage's layouts to another. This gives glslang's last check some.
    void supposeStageLayouts();
    // The final check of the link. It also drops the functions that `main` does not reach.
    void finish(TInfoSink&);
};

} // namespace bridge
