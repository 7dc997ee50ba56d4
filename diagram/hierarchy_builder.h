#pragma once

#include <functional>
#include <optional>

#include "analysis/outline/blocks.h"
#include "diagram/hierarchy.h"
#include "graph/users.h"

namespace opscope {

/// Adds one use of a graph to a hierarchy.
class HierarchyBuilder {
public:
    /// `owner` is the Op that holds the graph, and `inputs` says what its inputs hold.
    HierarchyBuilder(Hierarchy& whole, const Scope& scope, ElementId parent, ElementId owner,
                     const std::vector<outline::Content>& inputs);

private:
    // In hierarchy_builder.cpp: what both styles share, and the classic one.
    ElementId add(Element element);
    ElementId add_value(ElementKind kind, ValueId value, ElementId parent, std::string title);
    void add_classic();
    std::string name_of(const Value& value) const;
    ElementId add_leaf(ValueId id, ElementId parent);
    ElementId home_of(ValueId id) const;
    /// kNone for a result whose node has no element yet.
    ElementId source(ValueId id);
    void feed(ElementId op, const Node& node, std::uint32_t position, ElementId to);
    bool is_written_inside(NodeIndex index) const;
    ElementId& op_of(NodeIndex index);
    ElementId add_op(NodeIndex index, ElementId parent);
    std::vector<ElementId> add_bodies(ElementId op, NodeIndex index);
    ElementId join_writers(ElementId op, ValueId value, const std::vector<ElementId>& writers);
    std::string output_title(std::size_t position) const;
    void add_output(std::size_t position, ElementId parent);

    // In card_hierarchy.cpp.
    void add_cards();
    /// Calls `add_one` with each position and the group that it is to lie in.
    void add_in_families(const std::vector<std::string>& family_of, std::string_view noun,
                         const std::function<void(std::size_t, ElementId)>& add_one);
    void add_input_cards();
    void add_output_cards();
    /// `outer` is the block around it, stretches aside.
    void add_block(outline::BlockId id, ElementId parent, const outline::Block& outer);
    ElementId titled_around(ElementId group) const;
    void find_namesakes(ElementId first);
    std::string title_in(ElementId parent, std::string_view path) const;
    GroupKind group_kind(const outline::Block& block, const outline::Block& outer) const;
    void name_after_outer(ElementId entry, ValueId outer);
    bool is_worked_out(ValueId value) const;
    bool has_own_card(ValueId leaf) const;
    void add_card(const outline::Block& block, ElementId parent);

    // In variable_hierarchy.cpp.
    struct VariableContents;
    void add_variables();
    std::vector<VariableContents> contents_of_variables() const;
    void add_variable_contents(const VariableContents& contents, ElementId card);
    void add_op_list(std::span<const NodeIndex> nodes, ElementId parent);

    Hierarchy& whole_;
    const Scope scope_;
    const Graph& graph_;
    Users users_;
    std::uint32_t index_;
    ElementId parent_;
    ElementId owner_;
    std::vector<ElementId> source_;        ///< by value; kNone until it has an element
    std::vector<std::uint32_t> position_;  ///< by value, among the inputs
    std::vector<ElementId> home_;          ///< by node, in the classic style
    std::vector<ElementId> outputs_;
    std::optional<outline::Blocks> blocks_;  ///< of cards
    Buckets served_;                         ///< by main node: itself and its helpers
};

}  // namespace opscope
