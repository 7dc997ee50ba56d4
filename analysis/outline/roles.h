#pragma once

#include <cstdint>
#include <vector>

#include "analysis/outline/dag.h"
#include "graph/scope.h"

namespace opscope::outline {

/// What a value depends on.
enum class Content : std::uint8_t {
    Data,   ///< the elements of an input
    State,  ///< a shared variable
    Shape,  ///< only the sizes of other values
    Fixed,  ///< nothing: a constant or a weight
};

/// Whether the author would draw a node, or it only serves one that they would.
enum class NodeRole : std::uint8_t {
    Main,
    Constant,   ///< it prepares a constant or a weight
    Shape,      ///< shape arithmetic
    Quantizer,  ///< half of a pair that quantises a value and restores it
    Adapter,    ///< it hands a value on, at most with axes added for broadcasting
};

struct Roles {
    std::vector<NodeRole> of_node;
    std::vector<Content> of_value;
    /// The main nodes, and how data flows between them.
    std::vector<NodeIndex> main_nodes;
    std::vector<Vertex> vertex_of;  ///< by node; kNone for a helper
    Dag dag;

    bool is_main(NodeIndex node) const { return of_node[node] == NodeRole::Main; }
    /// Whether its result is, to a reader of the picture, its first input.
    bool passes_data(NodeIndex node) const {
        return of_node[node] == NodeRole::Quantizer || of_node[node] == NodeRole::Adapter;
    }
    /// The value before any helpers that only pass it on.
    ValueId data_source(const Graph& graph, ValueId value) const;
    /// Whether it is a constant or a shared variable that is more than a setting. Takes kNone.
    bool is_weight(const Graph& graph, ValueId value) const;
};

/// `inputs` is by position, and is empty at the top level.
Roles find_roles(const Scope& scope, const std::vector<Content>& inputs);

/// What the inputs of one body of a node hold.
std::vector<Content> inner_contents(const Scope& scope, const Roles& roles, NodeIndex node, std::size_t body);

/// The constant or shared variable that helpers make the value of, as far back as their first inputs lead.
ValueId stored_source(const Graph& graph, const Roles& roles, ValueId value);

}  // namespace opscope::outline
