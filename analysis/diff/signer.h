#pragma once

#include <span>
#include <unordered_map>

#include "dialects/definition.h"

namespace opscope {

/// How much of a node counts: what d3viz shows of it, what debugprint shows, or all.
enum class Detail : std::uint8_t { Ops, ScalarOps, All };

/// Hashes what nodes and constants mean. It leaves out what a rebuild or a rewrite may change with no effect on the
/// result: names, the order of commutative operands, and whether an op works in place.
class Signer {
public:
    Signer(const Model& model, bool weights, Detail detail) : model_(model), weights_(weights), detail_(detail) {}

    const Model& model() const { return model_; }
    const OpDefinition& definition(const Graph& graph, const Node& node) const {
        return definition_of(model_, graph, node);
    }
    bool is_coarse() const { return detail_ != Detail::All; }

    /// Nodes of different kinds are never the same node, changed.
    std::uint64_t kind(const Graph& graph, const Node& node) const;
    /// Whether an operand's position says nothing by itself.
    bool is_symmetric(const Graph& graph, const Node& node) const;
    /// These are empty where they do not count.
    std::string domain(const Graph& graph, const Node& node) const;
    std::string variant(const Graph& graph, const Node& node) const;
    /// Whether the attribute counts.
    bool counts(const Attributes::Entry& attribute) const;

    std::uint64_t attribute(const Attribute& value);
    /// Of a constant, or of the value of a shared variable. `reader` may be null.
    std::uint64_t data(const Value& value, const OpDefinition* reader);
    bool is_weight(const Value& value, const OpDefinition* reader) const;
    std::uint64_t type(const Type& of) const;

    /// The meaning of the node's results, given one hash for each input. Inner graphs that are clusters are left out.
    std::uint64_t apply(const Graph& graph, const Node& node, std::span<const std::uint64_t> operands);
    /// The part of that which lies in the node's formula or core.
    std::uint64_t inline_bodies(const Graph& outer, const Node& node, std::span<const std::uint64_t> operands);

private:
    std::uint64_t array(const Array& values, bool by_value);

    const Model& model_;
    bool weights_;
    Detail detail_;
    std::unordered_map<const Array*, std::uint64_t> digests_;
};

}  // namespace opscope
