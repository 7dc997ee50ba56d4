#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "graph/scope.h"

// What an op means. Code outside a dialect asks the definition, and never looks at an op's name.
namespace opscope {

namespace dialects {
class Inference;
}
struct Binding;
struct TypeSignature;

/// Broad kinds of op, for colours and tables.
enum class OpKind : std::uint8_t {
    Elementwise,
    Reduction,
    LinearAlgebra,  ///< products, convolutions, decompositions
    Shape,
    Indexing,
    Allocation,
    Random,
    Control,  ///< anything with an inner graph, conditionals and assertions
    Transfer,
    Other,
};

std::string_view op_kind_name(OpKind kind);

enum class Trait : std::uint8_t {
    Call,           ///< it runs its one body on its inputs, and does nothing else
    Commutes,       ///< the order of its inputs does not matter
    Casts,          ///< it changes the element type and nothing else
    HoldsConstant,  ///< its result is one of its attributes
    GivesShape,     ///< its result is the shape of its input, or a part of that
    IgnoresData,    ///< its result does not depend on the elements of its inputs
    Picks,          ///< it picks elements of its first input by position
    Relabels,       ///< to the user, its result is still its first input
    Views,          ///< its result shares the memory of its first input, even where the file does not say so
    AddsAxes,       ///< the framework adds it by itself, to make an operand broadcast
    MapsScalarOp,   ///< it applies the op in its attribute `scalar_op` to each element
    FoldsScalarOp,  ///< it reduces with the op in its attribute `scalar_op`
    Fused,          ///< it computes the formula in its scalar body
    FloatSettings,  ///< its float constants say how it works, and are no weights
    AxisOfInput,    ///< its attribute `axis` counts the axes of its first input
    Quantizes,      ///< it turns floats into small numbers, by a scale
    Dequantizes,
    CopiesToHost,    ///< a copy that the file records
    CopiesToDevice,  ///< the same, the other way
    OnGpu,           ///< the GPU form of a host op
    HasGpuForm,
    Exact,    ///< it only picks among its operands, or changes their signs or cuts their fractions, so it never rounds
    Softmax,  ///< it turns scores into probabilities, where -inf gives 0
    Bookkeeping,  ///< it hands its first input on or only asserts something, and computes nothing
};

class Traits {
public:
    constexpr Traits() = default;
    constexpr Traits(Trait trait) { add(trait); }
    constexpr Traits(std::initializer_list<Trait> traits) {
        for (const Trait trait : traits) {
            add(trait);
        }
    }

    constexpr void add(Trait trait) { bits_ |= 1U << static_cast<unsigned>(trait); }
    constexpr bool has(Trait trait) const { return (bits_ >> static_cast<unsigned>(trait) & 1U) != 0; }

private:
    std::uint32_t bits_ = 0;
};

/// How a formula writes an op between its operands.
struct Infix {
    std::string_view symbol;  ///< empty for an op that is written as a function
    int strength = 0;
    std::string_view words;  ///< for a sentence: "times"
};

/// Why the host must wait for the device at a node, and what the user can do about it.
struct HostWait {
    std::string_view why;  ///< completes "it makes the host wait for the GPU,"
    std::string_view hint;
};

struct OpDefinition {
    OpKind kind = OpKind::Other;
    /// Gives the types and shapes of the results and the cost, and states what the op asks of its inputs.
    void (*infer)(dialects::Inference&) = nullptr;
    Traits traits;
    /// With spaces between them. The last also names any further inputs.
    std::string_view input_names;
    /// How values cross the edge of a body, captures aside. Null if opscope does not know.
    Binding (*bind)(const Node& node, const Graph& body) = nullptr;
    /// What an elementwise node computes, in at most `most` characters.
    std::string (*formula)(const Model& model, const Graph& graph, const Node& node, std::size_t most) = nullptr;
    /// What a node means that its attributes do not show, where that differs between versions of the op.
    std::string (*variant)(const Graph& graph, const Node& node) = nullptr;
    /// Whether a GPU kernel reads this input in host memory, as it does a shape.
    bool (*reads_on_host)(const Node& node, std::size_t input) = nullptr;
    Infix infix;
    Attributes defaults;
    /// For lists that have one entry for each axis: the default of each entry.
    Attributes entry_defaults;
    /// Attributes that only repeat what the inputs say, with spaces between them.
    std::string_view redundant_attributes;
    /// An op that gives the same results, and that rewrites choose by the operands' types.
    std::string_view same_as;
    /// The element types that it takes and gives. Null unless a standard states them for this version.
    const TypeSignature* signature = nullptr;
    /// Absent unless the node's result is of use only once the device has finished its work.
    std::optional<HostWait> (*host_wait)(const Model& model, const Graph& graph, const Node& node) = nullptr;
    /// The attributes that tell the node from others of its op. Null where their usual names show which.
    std::string (*detail)(const OpDefinition& definition, const Node& node) = nullptr;
    /// What people call the op, where that is less than a node's own `op`.
    std::string title;

    /// The same for every spelling of the op. Empty for an op that is not defined, and for a call.
    std::string op;
    /// With the domain, as in "com.microsoft.Gelu". Converters are found by this.
    std::string name;
    /// What it does to each element, for a scalar op and for a node that maps one: "Add".
    std::string scalar_op;

    bool has(Trait trait) const { return traits.has(trait); }
    /// Whether it is a copy between host and device that the file records.
    bool is_transfer() const { return has(Trait::CopiesToHost) || has(Trait::CopiesToDevice); }
    bool is_defined() const { return !name.empty() || has(Trait::Call); }
    /// "starts", or "input 1" where the op gives no names.
    std::string input_name(std::size_t position) const;
    /// The node's own attribute, or else the default. May be null.
    const Attribute* attribute(const Node& node, std::string_view attribute_name) const;
    /// Whether leaving the attribute out would mean the same.
    bool is_default(std::string_view attribute_name, const Attribute& value) const;
};

/// Whether the attribute says how an op reuses memory, and nothing of what it computes.
bool is_of_scheduling(std::string_view attribute_name);

/// An op that opscope does not know gets a definition that says nothing, and for which `is_defined` is false.
const OpDefinition& definition_of(const Model& model, const Graph& graph, const Node& node);

inline const OpDefinition& definition_of(const Scope& scope, const Node& node) {
    return definition_of(scope.model(), scope.graph(), node);
}

inline const OpDefinition& definition_of(const NodeRef& at) {
    return definition_of(at.scope, at.node());
}

}  // namespace opscope
