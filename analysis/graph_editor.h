#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "graph/patch.h"

// The part of `apply_patch` that works on one graph.
namespace opscope {

/// Hands out names that no value and no node of a model has.
class FreshNames {
public:
    explicit FreshNames(const Model& model);

    /// What has no name gives none to what is made from it.
    std::string derived_from(const std::string& name, std::string_view ending);

private:
    std::unordered_set<std::string> taken_;
};

struct EditedGraph {
    Graph graph;
    std::vector<NodeIndex> origins;  ///< for each node its index before, or kNone for a new one
};

EditedGraph edit_graph(const Model& model, GraphId id, const Patch& patch, FreshNames& names);

/// The element type that the file gives the value, be it right or not.
DType declared_dtype(const Value& value);

}  // namespace opscope
