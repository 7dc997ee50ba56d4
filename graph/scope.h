#pragma once

#include <functional>
#include <optional>

#include "graph/model.h"
#include "graph/node_path.h"

namespace opscope {

/// One use of a graph: the top level, or one body of one node. Cheap to copy; borrows the model.
class Scope {
public:
    explicit Scope(const Model& model) : model_(&model) {}

    const Model& model() const { return *model_; }
    GraphId graph_id() const { return body_ != nullptr ? body_->graph : 0; }
    const Graph& graph() const { return model_->graphs[graph_id()]; }
    const Node& node(NodeIndex index) const { return graph().nodes[index]; }
    const Value& value(ValueId id) const { return graph().values[id]; }

    /// The path of the node that holds this body; empty at the top level.
    const NodePath& owner() const { return owner_; }
    /// Null at the top level.
    const Body* body() const { return body_; }
    /// Whether this body, or one around it, is that of a loop.
    bool in_loop() const { return in_loop_; }

    NodePath path(NodeIndex index) const { return child_path(owner_, first_number_ + index); }
    Scope enter(NodeIndex index, std::size_t body_index) const;

private:
    const Model* model_;
    const Body* body_ = nullptr;
    NodePath owner_;
    std::uint32_t first_number_ = 0;
    bool in_loop_ = false;
};

/// A node, and the scope that it lies in.
struct NodeRef {
    Scope scope;
    NodeIndex index = 0;

    const Node& node() const { return scope.node(index); }
    NodePath path() const { return scope.path(index); }
};

std::optional<NodeRef> find_node(const Model& model, const NodePath& path);

/// The node that the user named by its id, its name or the name of a result. Throws InputError.
NodeRef require_node(const Model& model, std::string_view id_or_name);

/// Visits the top level, then every body of every kind, outer before inner.
void for_each_scope(const Model& model, const std::function<void(const Scope&)>& visit);

}  // namespace opscope
