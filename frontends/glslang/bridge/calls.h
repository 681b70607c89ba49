// glslang's tree, with a check of its call graph that takes linear time. glslang's own is cubic.
#pragma once

#include "glslang/MachineIndependent/localintermediate.h"

namespace bridge {

class Tree : public glslang::TIntermediate {
public:
    using TIntermediate::TIntermediate;

    // For each new call glslang searches those that its caller has made. Calling this often keeps that short.
    void setCallsAside();
    // It must follow that, at the end of the unit. A call may then be listed more than once.
    void takeCallsBack() { callGraph.splice(callGraph.end(), earlierCalls); }
    // A driver compiles a unit that leaves its stage's layouts to another. This gives glslang's last check some.
    void supposeStageLayouts();
    // The final check of the link. It also drops the functions that `main` does not reach.
    void finish(TInfoSink&);

private:
    TGraph earlierCalls;
};

} // namespace bridge
