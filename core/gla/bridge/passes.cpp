// Runs the few of LLVM's passes that we use.
//
// The C API takes passes by name, and so links every pass that LLVM has. Mapping those and registering their options
// took a fifth of the time for one shader.

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/LastRunTrackingAnalysis.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/GVN.h"
#include "llvm/Transforms/Scalar/LoopDeletion.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"
#include "llvm/Transforms/Scalar/SCCP.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/FixIrreducible.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;

namespace {

// As in src/llvm/passes.rs.
enum class Step : uint8_t { Adce, DeleteLoops, EarlyCse, FixIrreducible, Gvn, InstCombine, LowerSwitch, Sccp, SimplifyCfg, Unroll };

// Our own cost model sinks work into branches. The pass has no option of its own for that, only the process's.
void stopSinking()
{
    static const bool isStopped = !cl::getRegisteredOptions()["instcombine-code-sinking"]->addOccurrence(0, "", "false");
    (void)isStopped;
}

void add(FunctionPassManager& passes, Step step)
{
    switch (step) {
    case Step::Adce:
        return passes.addPass(ADCEPass());
    case Step::DeleteLoops:
        return passes.addPass(createFunctionToLoopPassAdaptor(LoopDeletionPass()));
    case Step::EarlyCse:
        return passes.addPass(EarlyCSEPass());
    case Step::FixIrreducible:
        return passes.addPass(FixIrreduciblePass());
    case Step::Gvn:
        return passes.addPass(GVNPass(GVNOptions().setPRE(false).setLoadPRE(false).setMemDep(false).setMemorySSA(true)));
    case Step::InstCombine:
        stopSinking();
        // The check would exit the process.
        return passes.addPass(InstCombinePass(InstCombineOptions().setVerifyFixpoint(false)));
    case Step::LowerSwitch:
        return passes.addPass(LowerSwitchPass());
    case Step::Sccp:
        return passes.addPass(SCCPPass());
    case Step::SimplifyCfg:
        // Our own cost model flattens branches.
        return passes.addPass(SimplifyCFGPass(SimplifyCFGOptions().speculateBlocks(false)));
    case Step::Unroll:
        return passes.addPass(
            LoopUnrollPass(LoopUnrollOptions().setPartial(false).setRuntime(false).setPeeling(false).setUpperBound(false)));
    }
}

template <typename... Analysis, typename Manager> void offer(Manager& manager)
{
    (manager.registerPass([] { return Analysis(); }), ...);
}

// All that those passes ask for, since LLVM does not check. With no target machine, no host can affect them.
struct Analyses {
    // Each refers to those before it, and so is destroyed first.
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    ModuleAnalysisManager modules;

    Analyses()
    {
        offer<PassInstrumentationAnalysis>(loops);
        offer<AssumptionAnalysis, BasicAA, BlockFrequencyAnalysis, BranchProbabilityAnalysis, CycleAnalysis,
              DominatorTreeAnalysis, LastRunTrackingAnalysis, LazyValueAnalysis, LoopAnalysis, MemorySSAAnalysis,
              OptimizationRemarkEmitterAnalysis, PassInstrumentationAnalysis, PostDominatorTreeAnalysis,
              ScalarEvolutionAnalysis, TargetIRAnalysis, TargetLibraryAnalysis>(functions);
        offer<PassInstrumentationAnalysis, ProfileSummaryAnalysis>(modules);
        functions.registerPass([] {
            AAManager aliases;
            aliases.registerFunctionAnalysis<BasicAA>();
            return aliases;
        });
        loops.registerPass([this] { return FunctionAnalysisManagerLoopProxy(functions); });
        functions.registerPass([this] { return LoopAnalysisManagerFunctionProxy(loops); });
        functions.registerPass([this] { return ModuleAnalysisManagerFunctionProxy(modules); });
        modules.registerPass([this] { return FunctionAnalysisManagerModuleProxy(functions); });
    }
};

} // namespace

extern "C" void lunargoo_run_passes(const LLVMValueRef* functions, size_t functionCount, const Step* steps, size_t stepCount)
{
    FunctionPassManager passes;
    for (Step step : ArrayRef(steps, stepCount))
        add(passes, step);
    Analyses analyses;
    for (LLVMValueRef handle : ArrayRef(functions, functionCount)) {
        Function& function = *unwrap<Function>(handle);
        passes.run(function, analyses.functions);
        analyses.functions.invalidate(function, PreservedAnalyses::none());
    }
}

extern "C" bool lunargoo_remove_unreachable(LLVMValueRef function)
{
    return EliminateUnreachableBlocks(*unwrap<Function>(function));
}
