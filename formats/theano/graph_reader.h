#pragma once

#include <unordered_map>

#include "base/file_limits.h"
#include "formats/theano/held_graphs.h"
#include "formats/theano/objects.h"
#include "formats/theano/op_fields.h"
#include "formats/trace_table.h"
#include "graph/expansion.h"
#include "graph/model.h"

namespace opscope::theano {

class GraphWalk;

/// What the graphs of one pickle share: ops, inner graphs and traces, each read once.
class GraphReader {
public:
    GraphReader(Model& model, const Limits& limits, Expansion& expansion)
        : model_(model), limits_(limits), expansion_(expansion), fields_(expansion), traces_(model) {}

private:
    friend class GraphWalk;

    struct Op {
        Node node;  ///< without values or bodies
        std::vector<HeldGraph> held;
    };

    struct KnownTrace {
        TraceId id = kNone;
        std::size_t library_depth = 0;
    };

    Node describe(const pickle::Object& op, std::int64_t depth);
    /// kNone for a graph that is still being read.
    GraphId read_held(const HeldGraph& held, std::int64_t depth);
    GraphId read_core(const pickle::Object& op, const Graph& outer, const Node& node, std::int64_t depth);
    TraceId read_trace(const pickle::Object& variable);

    Model& model_;
    const Limits& limits_;
    Expansion& expansion_;
    FieldReader fields_;
    TraceTable traces_;
    std::unordered_map<pickle::Ref, Op> ops_;
    std::unordered_map<pickle::Ref, GraphId> bodies_;
    std::unordered_map<pickle::Ref, KnownTrace> trace_ids_;
};

/// Builds one graph by walking back from its outputs, since a pickle also holds the nodes that rewriting discarded.
class GraphWalk {
public:
    GraphWalk(GraphReader& reader, std::int64_t depth) : reader_(reader), depth_(depth) {}

    /// Makes the variable an input, where the walk stops.
    ValueId add_input(const pickle::Object& variable);
    /// Adds the variable and all that feeds it.
    ValueId add(const pickle::Object& variable);

    Graph graph;
    std::unordered_map<pickle::Ref, NodeIndex> nodes;

private:
    ValueId add_leaf(const pickle::Object& variable, bool is_input);
    /// As dialects/theano/named_axes.h reads them.
    void note_axis_names(const pickle::Object& apply, Node& node);
    void add_node(const pickle::Object& apply);
    void add_result(Type type, std::string_view name = {});
    ValueId value_of(const pickle::Object& variable);

    GraphReader& reader_;
    std::int64_t depth_;
    std::unordered_map<pickle::Ref, ValueId> leaves_;
};

}  // namespace opscope::theano
