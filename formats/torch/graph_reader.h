#pragma once

#include <functional>
#include <string>
#include <unordered_map>

#include "dialects/torch/schema.h"
#include "formats/torch/arguments.h"
#include "formats/torch/node_origins.h"
#include "formats/torch/tensor_meta.h"
#include "formats/torch/tensor_table.h"

namespace opscope::torch {

/// What the graphs of one program share while it is read.
struct Reading {
    Model& model;
    const Limits& limits;
    Expansion& expansion;
    NodeOrigins origins{model, expansion};
    SizeNames sizes;
    std::int64_t nodes = 0;
};

/// Reads the nodes of one graph, and of those inside it.
class GraphReader {
public:
    using Id = TensorTable::Id;

    GraphReader(Reading& reading, const Document& source, std::int64_t depth);

    Graph graph;
    TensorTable tensors;
    /// Gives the tensor for a name that no input and no node has. `reader` is the trace of the node that asks.
    std::function<Id(const std::string& name, TraceId reader)> find_stored;

    Id add_input(const std::string& name, std::string shown_name);
    void read_nodes();
    Type type_named(const std::string& name) const;
    Id tensor_named(const std::string& name);
    /// The tensor that it refers to, or a new constant for a number.
    Id tensor_for(const Argument& argument);
    /// Null for a name that is no tensor's.
    const Document* meta_of(const std::string& name) const;

private:
    /// A node that is being put together.
    struct Draft {
        Node node;
        std::vector<Id> operands;  ///< by position; kNone where one is left out
        std::string first_operand;
        std::vector<std::string> results;  ///< empty where one is None
    };
    enum class Sharing : std::uint8_t { Copy, View, Unknown };

    void read_node(const Document& item);
    void read_operator(const Document& item, Draft& draft);
    void place_arguments(const dialects::torch::Schema* schema, const Document& item, Draft& draft);
    void track_memory(const dialects::torch::Schema& schema, const Draft& draft);
    void track_unknown_writes(const Draft& draft);
    Sharing sharing_of(const dialects::torch::Schema& schema, const Draft& draft) const;
    /// Appends the node to the graph, with a tensor of its own for each result.
    void commit(Draft& draft);

    // These are in held_graphs.cpp.
    void read_holder(const Document& item, Draft& draft);
    void read_as_body();
    void track_memory_through(GraphReader& body, const Draft& draft);
    bool writes_to_inputs() const;

    Reading& reading_;
    const Document& source_;
    std::int64_t depth_;
    std::string outer_scope_;  ///< that of the node which holds this graph
    TraceId trace_ = kNone;    ///< of the node that is being read
    std::unordered_map<std::string, Id> by_name_;
    std::vector<Id> inputs_;
    std::vector<Id> outputs_;  ///< of a body
};

}  // namespace opscope::torch
