#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graph/model.h"
#include "graph/node_path.h"

namespace opscope {

enum class ChangeKind : std::uint8_t {
    Added,
    Removed,
    Changed,   ///< edited itself: an attribute, a constant, an input
    Followed,  ///< only its type or device changed, because of an edit before it
};

struct ChangeMark {
    NodePath node;  ///< in Comparison::merged
    ChangeKind kind = ChangeKind::Changed;
    std::string summary;          ///< printable, such as "constant 2.5 → 3.5"
    bool is_consequence = false;  ///< of another change; a picture may leave it out
};

/// An edit to a variable of a PyMC model.
struct VariableChange {
    std::string name;
    ChangeKind kind = ChangeKind::Changed;
    std::string before;   ///< its printable definition; empty for an added one
    std::string after;    ///< empty for a removed one
    std::string summary;  ///< printable: what differs, or else its role and its definition
    std::optional<Frame> source;
};

/// Two versions of a graph as one: the new graph, with the removed nodes put back after its own.
/// The new graph's nodes keep their indices in each graph.
struct Comparison {
    std::shared_ptr<const Model> merged;
    std::vector<ChangeMark> marks;  ///< in path order
};

}  // namespace opscope
