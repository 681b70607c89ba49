#include "locals.h"

#include <algorithm>

using namespace glslang;

namespace bridge {
namespace {

TIntermNode* simplified(TIntermNode* node)
{
    TIntermVariableDecl* declaration = node ? node->getAsVariableDecl() : nullptr;
    if (declaration == nullptr)
        return node;
    TIntermSymbol* symbol = declaration->getDeclSymbol();
    if (declaration->getInitNode() != nullptr || symbol->getQualifier().storage != EvqTemporary)
        return declaration->getInitNode();
    TIntermUnary* mark = new TIntermUnary(EOpDeclare);
    mark->setOperand(symbol);
    mark->setLoc(declaration->getLoc());
    return mark;
}

class Simplifier : public TIntermTraverser {
    bool visitAggregate(TVisit, TIntermAggregate* group) override
    {
        for (TIntermNode*& child : group->getSequence())
            child = simplified(child);
        TIntermSequence& all = group->getSequence();
        all.erase(std::remove(all.begin(), all.end(), nullptr), all.end());
        return true;
    }

    bool visitLoop(TVisit, TIntermLoop* loop) override
    {
        // A condition may declare a variable. glslang has no call that replaces one.
        struct Open : TIntermLoop {
            static TIntermNode*& testOf(TIntermLoop& loop) { return loop.*(&Open::test); }
        };
        Open::testOf(*loop) = simplified(loop->getTest());
        return true;
    }
};

} // namespace

void keepDeclarations(Context& context, bool isInParentheses)
{
    // glslang would take the declaration for a statement there, and for a loop's index of the wrong form here.
    const bool isBeforeFirstCase = !context.switchSequenceStack.empty() && context.switchSequenceStack.back()->empty();
    const bool isCheckedHeader = isInParentheses && !context.limits.nonInductiveForLoops;
    context.intermediate.setDebugInfo(!context.symbolTable.atGlobalLevel() && !isBeforeFirstCase && !isCheckedHeader);
}

void simplifyDeclarations(TIntermediate& tree)
{
    tree.setDebugInfo(false);
    Simplifier simplifier;
    if (tree.getTreeRoot() != nullptr)
        tree.getTreeRoot()->traverse(&simplifier);
}

} // namespace bridge
