#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "graph/scope.h"

namespace opscope {

using PartId = std::uint32_t;  ///< index into Outline::parts

/// A set of nodes that the author thinks of as one thing: a module, a function, an inner graph, a repeated block.
struct Part {
    std::string name;              ///< printable, such as "layer.3"
    std::string path;              ///< the names from the top down, joined by "/"; unique
    PartId parent = kNone;         ///< an earlier part
    std::vector<PartId> children;  ///< in the order of computing
    std::int64_t nodes = 0;        ///< with those of its children
    /// Where it is a repeat or lies in one: the same part of the first repeat. Otherwise the part itself.
    PartId twin = 0;
    /// For the first of several equal siblings, how many there are. Otherwise 1.
    std::uint32_t repeats = 1;
};

/// The parts of a model as a tree. Tables, findings and reviews name places through it. Borrows nothing.
class Outline {
public:
    /// Takes near-linear time.
    explicit Outline(const Model& model);

    /// The first is the whole model. Its name and path are empty.
    const std::vector<Part>& parts() const { return parts_; }
    const Part& operator[](PartId id) const { return parts_[id]; }

    /// The innermost part that holds the node. A node with an inner graph lies in the part that it makes.
    PartId part_of(const NodePath& node) const;
    const std::string& path_of(const NodePath& node) const { return parts_[part_of(node)].path; }
    /// Takes a whole path, with or without a leading "/", or an ending that only one path has.
    std::optional<PartId> find(std::string_view path) const;
    bool is_within(PartId inner, PartId outer) const;

    /// The outermost repeat around the part, or kNone.
    PartId layer_of(PartId id) const;
    /// For a first repeat "layer ×6", and otherwise the name.
    std::string title_of(PartId id) const;
    /// Where these nodes are, in a few words: "encoder/layer.0–5/attention", "embeddings, pooler and 3 more".
    /// Names coarser parts where it would take more than `most` bytes. Empty if all lie in no part.
    std::string places(std::span<const NodePath> nodes, std::size_t most = SIZE_MAX) const;

private:
    friend class OutlineBuilder;

    std::vector<Part> parts_;
    std::vector<bool> is_repeat_;  ///< by part
    std::unordered_map<NodePath, PartId, NodePathHash> part_of_;
};

}  // namespace opscope
