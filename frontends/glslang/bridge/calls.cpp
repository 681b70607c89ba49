#include "calls.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

using namespace glslang;

namespace bridge {
namespace {

// Inlining follows calls by recursion, and each level may copy all that is below it.
constexpr size_t maxCallDepth = 4096;

struct Function {
    std::vector<const TCall*> calls;
    bool hasBody = false;
    bool isReached = false;
    bool isOpen = false;
    // Of the longest chain of calls from it.
    size_t depth = 0;
};

class Graph {
public:
    Function& operator[](const TString& name) { return functions[name]; }

    // Marks all that `name` reaches, and gives the calls of the first cycle that it meets.
    std::vector<const TCall*> search(const TString& name)
    {
        std::vector<std::pair<Function*, size_t>> path;
        const auto enter = [&path](Function& function) {
            function.isReached = function.isOpen = true;
            path.push_back({&function, 0});
        };
        if (!(*this)[name].isReached)
            enter((*this)[name]);
        while (!path.empty()) {
            auto& [function, next] = path.back();
            if (next == function->calls.size()) {
                for (const TCall* call : function->calls)
                    function->depth = std::max(function->depth, (*this)[call->callee].depth + 1);
                function->isOpen = false;
                path.pop_back();
                continue;
            }
            Function& callee = (*this)[function->calls[next++]->callee];
            if (callee.isOpen) {
                std::vector<const TCall*> cycle;
                for (const auto& [caller, after] : path) {
                    if (caller == &callee || !cycle.empty())
                        cycle.push_back(caller->calls[after - 1]);
                }
                return cycle;
            }
            if (!callee.isReached)
                enter(callee);
        }
        return {};
    }

private:
    std::unordered_map<std::string_view, Function> functions;
};

const TIntermAggregate* asFunction(const TIntermNode* node)
{
    const TIntermAggregate* group = node ? node->getAsAggregate() : nullptr;
    return group && group->getOp() == EOpFunction ? group : nullptr;
}

} // namespace

void Tree::setCallsAside()
{
    constexpr size_t maxSearchedCalls = 256;
    if (callGraph.size() > maxSearchedCalls)
        earlierCalls.splice(earlierCalls.begin(), callGraph);
}

void Tree::supposeStageLayouts()
{
    if (language == EShLangVertex || language == EShLangFragment || language == EShLangCompute)
        return;
    if (vertices == TQualifier::layoutNotSet)
        vertices = 1;
    if (inputPrimitive == ElgNone)
        inputPrimitive = ElgTriangles;
    if (outputPrimitive == ElgNone)
        outputPrimitive = ElgPoints;
}

void Tree::finish(TInfoSink& log)
{
    // The graph's names point into this.
    TGraph calls;
    calls.swap(callGraph);
    Graph graph;
    for (auto call = calls.rbegin(); call != calls.rend(); ++call)
        graph[call->caller].calls.push_back(&*call);
    TIntermSequence& nodes = getTreeRoot()->getAsAggregate()->getSequence();
    for (const TIntermNode* node : nodes) {
        if (asFunction(node))
            graph[asFunction(node)->getName()].hasBody = true;
    }

    // glslang reports each fault, from a graph that has nothing else.
    const TString main = getEntryPointMangledName().c_str();
    std::vector<const TCall*> cycle = graph.search(main);
    for (const TCall& call : calls) {
        if (callGraph.empty() && graph[call.caller].isReached && !graph[call.callee].hasBody)
            callGraph.emplace_back(main, call.callee);
    }
    const auto isUncalled = [&](const TIntermNode* node) {
        if (!asFunction(node) || graph[asFunction(node)->getName()].isReached)
            return false;
        resetTopLevelUncalledStatus(asFunction(node)->getName());
        return true;
    };
    nodes.erase(std::remove_if(nodes.begin(), nodes.end(), isUncalled), nodes.end());
    for (auto call = calls.rbegin(); call != calls.rend() && cycle.empty(); ++call)
        cycle = graph.search(call->caller);
    if (!cycle.empty())
        callGraph.emplace_back(cycle.front()->caller, cycle.front()->caller);
    else if (graph[main].depth > maxCallDepth)
        error(log, ("calls are nested deeper than the limit of " + std::to_string(maxCallDepth)).c_str());
    finalCheck(log, true);
}

} // namespace bridge
