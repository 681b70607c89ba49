#include "tree.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "folding.h"

using namespace glslang;

namespace bridge {
namespace {

// These enums mirror those of src/ast.rs.
enum class Base { Void, Scalar, Opaque, Struct, Unsupported, Reference, String, Cooperative };
enum class Argument { Value, Literal, Pointer };
enum class Jump { Break, Continue, Return, Discard, Demote, Terminate, IgnoreIntersection, TerminateRay };
enum class Kind {
    Symbol, Constant, Operator, Assign, Step, Index, Member, Swizzle, Construct, Comma, Length, BuiltIn, Call,
    Selection, Loop, Switch, Case, Jump, Sequence, Function, Declare, Unsupported, Intrinsic, Table,
};

bool isScalar(TBasicType type)
{
    return type == EbtBool || isTypeInt(type) || type == EbtFloat16 || type == EbtFloat || type == EbtDouble ||
           type == EbtBFloat16;
}

bool isCooperativeType(const TType& type)
{
    return type.isCoopMat() || type.isCoopVecOrLongVector() || type.isTensorARM();
}

// All that tells two types apart if each is `void`, numbers or a struct, and no array. Nearly every node has such a type.
using PlainType = std::pair<uint64_t, const TTypeList*>;

std::optional<PlainType> plainType(const TType& type)
{
    const TBasicType basic = type.getBasicType();
    const bool isStruct = type.isStruct();
    if ((basic != EbtVoid && !isScalar(basic) && !isStruct) || type.isArray() || isCooperativeType(type))
        return std::nullopt;
    const TQualifier& qualifier = type.getQualifier();
    uint64_t key = basic;
    for (int part : {type.getVectorSize(), type.getMatrixCols(), type.getMatrixRows(), int(qualifier.precision)})
        key = key << 8 | uint8_t(part);
    return PlainType(key << 1 | qualifier.isNonUniform(), isStruct ? type.getStruct() : nullptr);
}

// The symbol of an operator, or of the operator in a compound assignment.
const char* operatorSymbol(TOperator op)
{
    switch (op) {
    case EOpAdd: case EOpAddAssign: return "+";
    case EOpSub: case EOpSubAssign: case EOpNegative: return "-";
    case EOpMul: case EOpVectorTimesScalar: case EOpVectorTimesMatrix: case EOpMatrixTimesVector:
    case EOpMatrixTimesScalar: case EOpMatrixTimesMatrix: case EOpMulAssign: case EOpVectorTimesMatrixAssign:
    case EOpVectorTimesScalarAssign: case EOpMatrixTimesScalarAssign: case EOpMatrixTimesMatrixAssign: return "*";
    case EOpDiv: case EOpDivAssign: return "/";
    case EOpMod: case EOpModAssign: return "%";
    case EOpLeftShift: case EOpLeftShiftAssign: return "<<";
    case EOpRightShift: case EOpRightShiftAssign: return ">>";
    case EOpAnd: case EOpAndAssign: return "&";
    case EOpInclusiveOr: case EOpInclusiveOrAssign: return "|";
    case EOpExclusiveOr: case EOpExclusiveOrAssign: return "^";
    case EOpEqual: return "==";
    case EOpNotEqual: return "!=";
    case EOpLessThan: return "<";
    case EOpGreaterThan: return ">";
    case EOpLessThanEqual: return "<=";
    case EOpGreaterThanEqual: return ">=";
    case EOpLogicalAnd: return "&&";
    case EOpLogicalOr: return "||";
    case EOpLogicalXor: return "^^";
    case EOpLogicalNot: return "!";
    case EOpBitwiseNot: return "~";
    default: return nullptr;
    }
}

bool isReferenceCast(TOperator op)
{
    return op == EOpConvPtrToUint64 || op == EOpConvUint64ToPtr || op == EOpConvPtrToUvec2 || op == EOpConvUvec2ToPtr;
}

std::optional<Jump> jumpOf(TOperator op)
{
    switch (op) {
    case EOpBreak: return Jump::Break;
    case EOpContinue: return Jump::Continue;
    case EOpReturn: return Jump::Return;
    case EOpKill: return Jump::Discard;
    case EOpDemote: return Jump::Demote;
    case EOpTerminateInvocation: return Jump::Terminate;
    case EOpIgnoreIntersectionKHR: return Jump::IgnoreIntersection;
    case EOpTerminateRayKHR: return Jump::TerminateRay;
    default: return std::nullopt;
    }
}

std::string_view view(const TString& text) { return {text.data(), text.size()}; }

// glslang gives an offset to every member of a block that names its packing, and forgets which were written.
// So a member keeps one only where it would not have had it anyway, or if it `isPinned`.
// `end` is where the member before it ends, and is moved past this one.
TQualifier withNeededOffset(const TType& member, const TQualifier& block, bool isPinned, int& end)
{
    TQualifier qualifier = member.getQualifier();
    if (!qualifier.hasOffset() && !(block.hasPacking() && block.layoutPacking != ElpShared && block.layoutPacking != ElpPacked))
        return qualifier;
    const bool isRowMajor = (qualifier.hasMatrix() ? qualifier : block).layoutMatrix == ElmRowMajor;
    int size, stride;
    const int natural = TIntermediate::getMemberAlignment(member, size, stride, block.layoutPacking, isRowMajor);
    const int alignment = std::max({natural, qualifier.hasAlign() ? qualifier.layoutAlign : 1, 1});
    RoundToPow2(end, alignment);
    int offset = qualifier.hasOffset() ? qualifier.layoutOffset : end;
    qualifier.layoutOffset = offset == end && !isPinned ? TQualifier::layoutNotSet : offset;
    RoundToPow2(offset, alignment);
    end = offset + size;
    return qualifier;
}

class TreeWriter {
public:
    TreeWriter(Wire& wire, const TIntermediate& tree, const Notes& notes) : wire(wire), tree(tree), notes(notes)
    {
        for (const TFunction* function : notes.builtInFunctions)
            builtIns.emplace(function->getBuiltInOp(), function);
        for (TIntermNode* object : tree.findLinkerObjects()->getSequence())
            globalNames.insert(view(object->getAsSymbolNode()->getName()));
    }

    void write(TIntermAggregate& root)
    {
        // Declarations come first: they hold the final qualifiers and array sizes, in source order.
        std::vector<TIntermNode*> code;
        for (TIntermNode* child : root.getSequence()) {
            TIntermAggregate* group = child ? child->getAsAggregate() : nullptr;
            if (group == nullptr || group->getOp() != EOpLinkerObjects) {
                code.push_back(child);
                continue;
            }
            for (TIntermNode* object : group->getSequence())
                symbolIndex(*object->getAsSymbolNode());
        }
        for (TIntermSymbol* symbol : notes.requalified)
            symbols.push_back({symbol, false});
        nodes(code);

        // Each of these may lead to more of the others.
        List records, formulaRecords, referentRecords;
        for (;;) {
            if (records.size() < symbols.size()) {
                const auto [symbol, precise] = symbols[records.size()];
                writeSymbol(records.add(), *symbol, precise);
            } else if (formulaRecords.size() < formulas.size()) {
                TIntermNode& formula = *formulas[formulaRecords.size()];
                Wire& record = formulaRecords.add();
                std::swap(wire, record);
                node(formula);
                std::swap(wire, record);
            } else if (referentRecords.size() < referents.size()) {
                const TType& block = *referents[referentRecords.size()];
                Wire& record = referentRecords.add();
                record.number(typeIndex(block));
                writeQualifiers(record, block.getQualifier());
            } else {
                break;
            }
        }
        records.writeTo(wire);
        formulaRecords.writeTo(wire);
        referentRecords.writeTo(wire);
        types.writeTo(wire);
        structs.writeTo(wire);
        instructions.writeTo(wire);
        tables.writeTo(wire);
    }

private:
    size_t symbolIndex(TIntermSymbol& symbol)
    {
        auto [entry, isNew] = symbolIndices.try_emplace(std::pair(symbol.getId(), view(symbol.getName())), symbols.size());
        if (isNew)
            symbols.push_back({&symbol, false});
        // An array with no size gets the one that its highest index implies. The uses of a variable share its members.
        TType& type = symbol.getWritableType();
        const bool isBuffer = type.getQualifier().storage == EvqBuffer;
        if (!type.isStruct() || sizedStructs.insert({type.getStruct(), type.getArraySizes(), isBuffer}).second)
            type.adoptImplicitArraySizes(false);
        symbols[entry->second].second |= symbol.getQualifier().noContraction;
        return entry->second;
    }

    // An optional index into the formulas.
    void writeFormula(Wire& out, TIntermTyped* formula)
    {
        if (!out.flag(formula != nullptr))
            return;
        auto [entry, isNew] = formulaIndices.emplace(formula, formulas.size());
        if (isNew)
            formulas.push_back(formula);
        out.number(entry->second);
    }

    size_t referentIndex(const TType& reference)
    {
        const TType& block = *reference.getReferentType();
        auto [entry, isNew] = referentIndices.emplace(view(block.getTypeName()), referents.size());
        if (isNew)
            referents.push_back(&block);
        return entry->second;
    }

    void writeSymbol(Wire& out, const TIntermSymbol& symbol, bool precise)
    {
        out.text(IsAnonymous(symbol.getName()) ? "" : view(symbol.getName()));
        out.number(typeIndex(symbol.getType()));
        writeQualifiers(out, symbol.getQualifier(), precise);
        writeLiterals(out, symbol.getConstArray());
        writeFormula(out, symbol.getConstSubtree());
        out.flag(notes.redeclared.count(redeclarationKey(symbol.getName(), symbol.getType())) != 0);
        writeSpan(out, symbol.getLoc());
    }

    size_t structIndex(const TType& type)
    {
        if (auto known = structIndices.find(type.getStruct()); known != structIndices.end())
            return known->second;
        Wire record;
        record.text(view(type.getTypeName()));
        const bool isBlock = record.flag(type.getBasicType() == EbtBlock);
        record.number(type.getStruct()->size());
        int end = 0;
        bool followsSpecialised = false;
        for (const TTypeLoc& member : *type.getStruct()) {
            record.text(view(member.type->getFieldName()));
            record.number(typeIndex(*member.type));
            // Specialising a length moves no member, so neither may fixing it.
            writeQualifiers(record, isBlock ? withNeededOffset(*member.type, type.getQualifier(), followsSpecialised, end)
                                            : member.type->getQualifier());
            followsSpecialised |= member.type->containsSpecializationSize();
        }
        structs.add().append(record);
        return structIndices[type.getStruct()] = structs.size() - 1;
    }

    // A string literal has a type of its own, which holds its `text`.
    size_t typeIndex(const TType& type, const TString* text = nullptr)
    {
        const std::optional<PlainType> key = plainType(type);
        if (!key)
            return describedTypeIndex(type, text);
        const auto [entry, isNew] = plainTypeIndices.try_emplace(*key);
        if (isNew)
            entry->second = describedTypeIndex(type, nullptr);
        return entry->second;
    }

    size_t describedTypeIndex(const TType& type, const TString* text)
    {
        Wire record;
        const TBasicType basic = type.getBasicType();
        const bool isCooperative = isCooperativeType(type);
        if (basic == EbtVoid) {
            record.variant(Base::Void);
        } else if (isScalar(basic) && !isCooperative) {
            record.variant(Base::Scalar);
            record.text(type.getBasicString());
        } else if (type.isCoopMatKHR() && type.getTypeParameters() && type.getTypeParameters()->arraySizes->getNumDims() == 4) {
            const TArraySizes& extents = *type.getTypeParameters()->arraySizes;
            record.variant(Base::Cooperative);
            record.text(type.getBasicString());
            for (int extent = 0; extent < 3; ++extent) {
                record.number(uint32_t(extents.getDimSize(extent)));
                writeFormula(record, extents.getDimNode(extent));
            }
            record.number(extents.getDimNode(3) ? UINT32_MAX : type.getCoopMatKHRuse());
        } else if (text != nullptr) {
            record.variant(Base::String);
            record.raw(view(*text));
        } else if (type.isReference()) {
            record.variant(Base::Reference);
            record.number(referentIndex(type));
        } else if (type.isStruct()) {
            record.variant(Base::Struct);
            record.number(structIndex(type));
        } else if (basic == EbtAccStruct || basic == EbtRayQuery) {
            record.variant(Base::Opaque);
            record.text(basic == EbtAccStruct ? "accelerationStructureEXT" : "rayQueryEXT");
        } else {
            record.variant(basic == EbtSampler || basic == EbtAtomicUint ? Base::Opaque : Base::Unsupported);
            const bool isShadowState = basic == EbtSampler && type.getSampler().isPureSampler() && type.getSampler().isShadow();
            record.text(isCooperative ? "cooperative type" : isShadowState ? "samplerShadow" : view(type.getBasicTypeString()));
        }
        record.number(type.isMatrix() ? type.getMatrixRows() : type.getVectorSize());
        record.number(type.getMatrixCols());
        const int dimensions = type.isArray() ? type.getArraySizes()->getNumDims() : 0;
        record.number(dimensions);
        for (int dimension = 0; dimension < dimensions; ++dimension)
            record.number(notes.unsized.count(type.getArraySizes()) ? 0 : type.getArraySizes()->getDimSize(dimension));
        record.number(dimensions);
        for (int dimension = 0; dimension < dimensions; ++dimension)
            writeFormula(record, type.getArraySizes()->getDimNode(dimension));
        record.variant(type.getQualifier().precision);
        record.flag(type.getQualifier().isNonUniform());

        auto [entry, isNew] = typeIndices.try_emplace(std::string(record.view()), types.size());
        if (isNew)
            types.add().append(record);
        return entry->second;
    }

    template <typename Nodes> void nodes(const Nodes& list)
    {
        wire.number(list.size() - std::count(list.begin(), list.end(), nullptr));
        for (TIntermNode* child : list) {
            if (child)
                node(*child);
        }
    }

    void optional(TIntermNode* child)
    {
        if (wire.flag(child != nullptr))
            node(*child);
    }

    void node(TIntermNode& n)
    {
        writeSpan(wire, n.getLoc());
        const TIntermTyped* typed = n.getAsTyped();
        const bool isString = typed && typed->getBasicType() == EbtString && n.getAsConstantUnion();
        const TString* text = isString ? n.getAsConstantUnion()->getConstArray()[0].getSConst() : nullptr;
        wire.number(typed ? typeIndex(typed->getType(), text) : typeIndex(TType(EbtVoid)));
        if (TIntermSymbol* symbol = n.getAsSymbolNode()) {
            wire.variant(Kind::Symbol);
            wire.number(symbolIndex(*symbol));
        } else if (TIntermConstantUnion* constant = n.getAsConstantUnion()) {
            literals(isString ? TConstUnionArray() : constant->getConstArray());
        } else if (n.getAsBinaryNode()) {
            binary(*n.getAsBinaryNode());
        } else if (n.getAsUnaryNode()) {
            unary(*n.getAsUnaryNode());
        } else if (n.getAsAggregate()) {
            aggregate(*n.getAsAggregate());
        } else if (TIntermSelection* selection = n.getAsSelectionNode()) {
            wire.variant(Kind::Selection);
            node(*selection->getCondition());
            optional(selection->getTrueBlock());
            optional(selection->getFalseBlock());
            wire.flag(selection->getFlatten());
            wire.flag(selection->getDontFlatten());
        } else if (TIntermLoop* loop = n.getAsLoopNode()) {
            wire.variant(Kind::Loop);
            optional(loop->getTest());
            optional(loop->getBody());
            optional(loop->getTerminal());
            wire.flag(loop->testFirst());
            wire.flag(loop->getUnroll());
            wire.flag(loop->getDontUnroll());
        } else if (TIntermSwitch* choice = n.getAsSwitchNode()) {
            wire.variant(Kind::Switch);
            node(*choice->getCondition());
            nodes(choice->getBody()->getSequence());
            wire.flag(choice->getFlatten());
            wire.flag(choice->getDontFlatten());
        } else if (n.getAsBranchNode()) {
            branch(*n.getAsBranchNode());
        } else {
            wire.variant(Kind::Unsupported);
        }
    }

    // Each use of a named constant is a node that shares its values.
    void literals(const TConstUnionArray& values)
    {
        constexpr int maxRepeatedValues = 64;
        if (values.size() <= maxRepeatedValues) {
            wire.variant(Kind::Constant);
            return writeLiterals(wire, values);
        }
        const auto [entry, isNew] = tableIndices.try_emplace(&values[0], tables.size());
        if (isNew)
            writeLiterals(tables.add(), values);
        wire.variant(Kind::Table);
        wire.number(entry->second);
    }

    void branch(TIntermBranch& n)
    {
        if (n.getFlowOp() == EOpCase || n.getFlowOp() == EOpDefault) {
            wire.variant(Kind::Case);
        } else if (std::optional<Jump> jump = jumpOf(n.getFlowOp())) {
            wire.variant(Kind::Jump);
            wire.variant(*jump);
        } else {
            return wire.variant(Kind::Unsupported);
        }
        optional(n.getExpression());
    }

    void binary(TIntermBinary& n)
    {
        const char* symbol = operatorSymbol(n.getOp());
        const std::initializer_list<TIntermNode*> operands = {n.getLeft(), n.getRight()};
        switch (n.getOp()) {
        case EOpIndexDirect:
        case EOpIndexIndirect:
            wire.variant(Kind::Index);
            node(*n.getLeft());
            return node(*n.getRight());
        case EOpIndexDirectStruct:
            wire.variant(Kind::Member);
            node(*n.getLeft());
            return constantIndex(n.getRight());
        case EOpVectorSwizzle:
            wire.variant(Kind::Swizzle);
            node(*n.getLeft());
            wire.number(n.getRight()->getAsAggregate()->getSequence().size());
            for (TIntermNode* lane : n.getRight()->getAsAggregate()->getSequence())
                constantIndex(lane);
            return;
        case EOpComma:
            wire.variant(Kind::Comma);
            return nodes(operands);
        default:
            break;
        }
        if (n.modifiesState()) {
            wire.variant(Kind::Assign);
            if (wire.flag(symbol != nullptr))
                wire.text(symbol);
            node(*n.getLeft());
            node(*n.getRight());
        } else if (symbol) {
            wire.variant(Kind::Operator);
            wire.text(symbol);
            nodes(operands);
        } else {
            builtIn(n, operands);
        }
    }

    void constantIndex(TIntermNode* n) { wire.number(n->getAsConstantUnion()->getConstArray()[0].getIConst()); }

    void unary(TIntermUnary& n)
    {
        const TOperator op = n.getOp();
        const std::initializer_list<TIntermNode*> operands = {n.getOperand()};
        if (op == EOpPreIncrement || op == EOpPostIncrement || op == EOpPreDecrement || op == EOpPostDecrement) {
            wire.variant(Kind::Step);
            node(*n.getOperand());
            wire.flag(op == EOpPreIncrement || op == EOpPostIncrement);
            wire.flag(op == EOpPostIncrement || op == EOpPostDecrement);
        } else if (op == EOpDeclare) {
            wire.variant(Kind::Declare);
            wire.number(symbolIndex(*n.getOperand()->getAsSymbolNode()));
        } else if (op == EOpSpirvInst) {
            intrinsic(n, n.getSpirvInstruction(), operands);
        } else if (op == EOpArrayLength) {
            wire.variant(Kind::Length);
            node(*n.getOperand());
        } else if (const char* symbol = operatorSymbol(op)) {
            wire.variant(Kind::Operator);
            wire.text(symbol);
            nodes(operands);
        } else if (op == EOpCopyObject) {
            byName("nonuniformEXT", operands);
        } else if (op == EOpConvNumeric || isReferenceCast(op) || n.isConstructor()) {
            wire.variant(Kind::Construct);
            nodes(operands);
        } else {
            builtIn(n, operands);
        }
    }

    void aggregate(TIntermAggregate& n)
    {
        const TIntermSequence& children = n.getSequence();
        switch (n.getOp()) {
        case EOpNull:
        case EOpSequence:
        case EOpScope:
            wire.variant(Kind::Sequence);
            return nodes(children);
        case EOpComma:
            wire.variant(Kind::Comma);
            return nodes(children);
        case EOpFunction:
            wire.variant(Kind::Function);
            wire.text(view(n.getName()));
            wire.flag(n.getQualifier().noContraction);
            wire.number(children[0]->getAsAggregate()->getSequence().size());
            for (TIntermNode* parameter : children[0]->getAsAggregate()->getSequence()) {
                // Nameless parameters all share one id.
                TIntermSymbol& symbol = *parameter->getAsSymbolNode();
                if (symbol.getName().empty())
                    symbols.push_back({&symbol, false});
                wire.number(symbol.getName().empty() ? symbols.size() - 1 : symbolIndex(symbol));
            }
            return optional(children.size() > 1 ? children[1] : nullptr);
        case EOpSpirvInst:
            return intrinsic(n, n.getSpirvInstruction(), {children.begin(), children.end()});
        case EOpFunctionCall:
            if (!n.isUserDefined())
                return builtIn(n, {children.begin(), children.end()});
            wire.variant(Kind::Call);
            wire.text(view(n.getName()));
            return nodes(children);
        default:
            if (!n.isConstructor())
                return builtIn(n, {children.begin(), children.end()});
            wire.variant(Kind::Construct);
            nodes(children);
        }
    }

    // Calls share an entry only if they can be overloads of one function.
    void intrinsic(const TIntermOperator& n, const TSpirvInstruction& instruction, const std::vector<TIntermNode*>& arguments)
    {
        Wire record;
        record.text(view(instruction.set));
        record.number(uint32_t(instruction.id));
        record.number(arguments.size());
        for (TIntermNode* argument : arguments) {
            const TQualifier& passed = argument->getAsTyped()->getQualifier();
            record.variant(passed.isSpirvLiteral() ? Argument::Literal : passed.isSpirvByReference() ? Argument::Pointer : Argument::Value);
        }
        TString result;
        n.getType().appendMangledName(result);
        auto [entry, isNew] = instructionIndices.emplace(std::string(record.view()) + result.c_str(), instructions.size());
        if (isNew)
            instructions.add().append(record);
        wire.variant(Kind::Intrinsic);
        wire.number(entry->second);
        nodes(arguments);
    }

    // Spellings such as `texture` and `texture2D` leave one tree, and the source may mention both.
    // The one in least doubt is the one that is surest to compile.
    int doubt(const TFunction& function) const
    {
        const std::string_view name = view(function.getName());
        if (globalNames.count(name) != 0)
            return 4;
        const auto isOn = [this](const char* extension) { return tree.getRequestedExtensions().count(extension) > 0; };
        const bool namesLevel = name.size() > 3 && name.substr(name.size() - 3) == "Lod";
        const int count = namesLevel && tree.getStage() == EShLangVertex ? 0 : function.getNumExtensions();
        if (count > 0 && std::none_of(function.getExtensions(), function.getExtensions() + count, isOn))
            return 3;
        // glslang lets `texture` read a rectangle from 1.30, but the language only from 1.40.
        if (tree.getVersion() < 140 && name.find("Rect") != name.npos)
            return 0;
        return count > 0 ? 2 : 1;
    }

    // The tree holds an operator code in place of a function's name, so find the overload again.
    const TFunction* findBuiltIn(TIntermOperator& n, const std::vector<TIntermNode*>& arguments) const
    {
        const bool hasName = n.getOp() == EOpFunctionCall;
        const TFunction *best = nullptr, *nearest = nullptr;
        for (auto [entry, end] = builtIns.equal_range(hasName ? EOpNull : n.getOp()); entry != end; ++entry) {
            const TFunction& function = *entry->second;
            if (hasName && function.getMangledName() != n.getAsAggregate()->getName())
                continue;
            if (size_t(function.getParamCount()) != arguments.size())
                continue;
            bool matches = function.getType() == n.getType();
            for (size_t i = 0; matches && i < arguments.size(); ++i)
                matches = *function[i].type == arguments[i]->getAsTyped()->getType();
            if (best && !matches)
                continue;
            const TFunction*& chosen = matches ? best : nearest;
            if (chosen == nullptr || doubt(function) < doubt(*chosen))
                chosen = &function;
        }
        return best ? best : nearest;
    }

    // With no `prototype`, no argument comes out.
    void byName(std::string_view name, const std::vector<TIntermNode*>& arguments, const TFunction* prototype = nullptr)
    {
        wire.variant(Kind::BuiltIn);
        wire.text(name);
        nodes(arguments);
        wire.number(arguments.size());
        for (size_t i = 0; i < arguments.size(); ++i)
            wire.flag(prototype && (*prototype)[i].type->getQualifier().isParamOutput());
    }

    void builtIn(TIntermOperator& n, const std::vector<TIntermNode*>& arguments)
    {
        if (n.getOp() == EOpDebugPrintf)
            return byName("debugPrintfEXT", arguments);
        if (const TFunction* function = findBuiltIn(n, arguments))
            return byName(view(function->getName()), arguments, function);
        // Bindless handles are made by constructors that glslang turns into packing operators.
        if (n.getOp() != EOpPackUint2x32 && n.getOp() != EOpUnpackUint2x32)
            return wire.variant(Kind::Unsupported);
        wire.variant(Kind::Construct);
        nodes(arguments);
    }

    Wire& wire;
    const TIntermediate& tree;
    const Notes& notes;
    std::multimap<TOperator, const TFunction*> builtIns;
    std::unordered_set<std::string_view> globalNames;
    std::vector<std::pair<const TIntermSymbol*, bool>> symbols;
    std::map<std::pair<long long, std::string_view>, size_t> symbolIndices;
    std::vector<TIntermNode*> formulas;
    std::unordered_map<TIntermNode*, size_t> formulaIndices;
    std::vector<const TType*> referents;
    std::map<std::string_view, size_t> referentIndices;
    std::set<std::tuple<const TTypeList*, const TArraySizes*, bool>> sizedStructs;
    List types, structs, instructions, tables;
    std::unordered_map<const TConstUnion*, size_t> tableIndices;
    std::unordered_map<std::string, size_t> typeIndices, instructionIndices;
    std::map<PlainType, size_t> plainTypeIndices;
    std::unordered_map<const TTypeList*, size_t> structIndices;
};

} // namespace

void writeTree(Wire& wire, TIntermediate& tree, const Notes& notes)
{
    TreeWriter(wire, tree, notes).write(*tree.getTreeRoot()->getAsAggregate());
}

} // namespace bridge
