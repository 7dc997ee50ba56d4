#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/buckets.h"
#include "dialects/definition.h"

namespace opscope {

using ElementId = std::uint32_t;

enum class ElementKind : std::uint8_t {
    Op,
    Input,
    Shared,
    Constant,
    Output,
    Unused,  ///< a result that nothing reads
    Scope,   ///< a name scope, or one of a node's several bodies
};

std::string_view element_kind_name(ElementKind kind);

enum class Style : std::uint8_t {
    Cards,    ///< the outline of the model, with weights and helpers inside the cards of the ops
    Classic,  ///< an ellipse for each node and a box for each value, grouped only as the file groups them
};

/// What an element of the kind Scope stands for.
enum class GroupKind : std::uint8_t {
    Frame,     ///< something that has a name or repeats. The others have no frame while they are open
    Wrapper,   ///< a scope that is nearly all of the one around it
    Series,    ///< its children repeat one another
    Region,    ///< nodes that belong together
    Layer,     ///< a node, and the simple nodes that follow it
    Stretch,   ///< a piece of a long list
    Family,    ///< inputs, outputs or variables of one kind
    Variable,  ///< of a PyMC model, with its density and its gradient
    Plate,     ///< the variables that have the same dims; it is always open
};

/// Anything that can be drawn, folded or selected.
struct Element {
    ElementKind kind = ElementKind::Op;
    bool is_group = false;         ///< it holds other elements
    ElementId parent = kNone;      ///< an earlier element
    std::uint32_t scope = 0;       ///< index into Hierarchy::scopes
    NodeIndex node = kNone;        ///< of an Op
    ValueId value = kNone;         ///< of the kinds that stand for a value
    std::uint32_t output = kNone;  ///< of an Output: its position among those of its graph
    std::uint32_t nodes = 0;       ///< an Op, and the Constant nodes that are written inside it
    std::uint32_t nodes_inside = 0;
    std::string title;  ///< printable; of an Op, the scope that holds nothing else, if there is one

    // The rest is only of cards.
    GroupKind group = GroupKind::Frame;
    /// Of a weight or a helper: the Op whose card holds it, which is a sibling.
    ElementId host = kNone;
    bool passes_data = false;   ///< a helper that hands its first input on
    bool is_fixed = false;      ///< a weight, a constant, or a helper that works on these alone
    bool sizes_vary = false;    ///< among the children of a Series
    bool has_namesake = false;  ///< a Series that shares the stem of its names with something beside it
    std::uint64_t form = 0;     ///< of a group: the same for those that are built alike
    /// Of a Variable, or the first in a Family of them: an index into StatisticalModel::variables.
    std::uint32_t variable = kNone;

    /// Whether it counts as a level.
    bool has_frame() const { return is_group && (group == GroupKind::Frame || group == GroupKind::Variable); }
};

enum class Access : std::uint8_t { Read, View, Destroy };

/// The way of one value between two elements that are no groups.
struct Connection {
    ElementId from = 0;
    ElementId to = 0;
    std::uint32_t scope = 0;
    ValueId value = 0;
    ElementId reader = kNone;  ///< the Op whose input this is: `to`, or the group that `to` is an input of
    std::uint32_t position = kNone;
    Access access = Access::Read;
};

/// One variable reads another.
struct Dependency {
    ElementId from = 0;
    ElementId to = 0;
};

struct ModelVariable;

/// A model with every inner graph unfolded and joined to the graph around it. Borrows the model.
class Hierarchy {
public:
    /// In a comparison the removed nodes have no readers, so their results are not shown as unused.
    Hierarchy(const Model& model, Style style, bool is_comparison = false);

    Style style;
    std::vector<Scope> scopes;
    /// Among cards, data flows from earlier elements to later ones, and a group is followed by its inside.
    std::vector<Element> elements;
    std::vector<Connection> connections;
    std::vector<Dependency> dependencies;  ///< each after those that lead to its source
    Buckets incoming;                      ///< connections by element
    Buckets outgoing;
    std::int64_t node_count = 0;

    const Model& model() const { return scopes.front().model(); }
    /// Takes kNone for the top level.
    std::span<const ElementId> children(ElementId id) const { return children_[id + 1]; }
    /// The children that no card holds.
    std::span<const ElementId> members(ElementId id) const { return members_[id + 1]; }
    const Graph& graph_of(ElementId id) const { return scopes[elements[id].scope].graph(); }
    /// Null unless it is an Op.
    const Node* node_of(ElementId id) const;
    /// Of a value's element, or the first result of an Op; may be null.
    const Value* value_of(ElementId id) const;
    const Value& value_of(const Connection& connection) const {
        return scopes[connection.scope].value(connection.value);
    }
    /// Null unless it stands for one or more.
    const ModelVariable* variable_of(ElementId id) const;
    /// Of an Op; for other elements, that of the Op around them.
    NodePath path_of(ElementId id) const;
    /// The element of the node, or of the Op that it is written inside; kNone when there is none.
    ElementId find(const NodePath& path) const;
    /// The user's own line for it, or null.
    const Frame* source_of(ElementId id) const;
    /// Only for an element that has a node.
    const OpDefinition& definition_of(ElementId id) const {
        return opscope::definition_of(model(), graph_of(id), *node_of(id));
    }

    /// The connection into an input of an Op; null for one that is left out or written inside it.
    const Connection* input_of(ElementId id, std::uint32_t position) const;

    /// The element and all that is inside it.
    std::vector<ElementId> subtree(ElementId id) const;
    /// By element: whether it feeds `id` (or, with `downstream`, is fed by it), or is part of it. For a variable, that
    /// is by the model and not by the graph, whose gradient flows the other way.
    std::vector<bool> reach(ElementId id, bool downstream) const;

private:
    friend class HierarchyBuilder;

    std::vector<bool> reach_variables(ElementId id, bool downstream) const;

    bool is_comparison_;

    Buckets children_;
    Buckets members_;
    /// By the Op that holds them (kNone at the top level), then by the last number of their path.
    std::unordered_map<ElementId, std::vector<ElementId>> ops_;
};

/// The data of a constant, or of the result of a node that holds one; null for other values.
const Array* constant_data(const Model& model, const Graph& graph, ValueId id);

/// Whether the value is written inside the node that reads it, and gets no box.
bool is_small_constant(const Model& model, const Graph& graph, ValueId id);

/// The contents of a small constant.
std::string small_constant_text(const Model& model, const Graph& graph, ValueId id);

}  // namespace opscope
