// The part of HierarchyBuilder that follows the outline.

#include <algorithm>
#include <map>

#include "analysis/outline/numbered_names.h"
#include "base/text.h"
#include "diagram/hierarchy_builder.h"
#include "graph/statistical_model.h"

namespace opscope {
namespace {

using outline::BlockKind;

constexpr std::size_t kSmallestFamily = 3;
/// More inputs or outputs than this get a box around them all, to fold where the page is full.
constexpr std::size_t kMostLooseValues = 3;

/// "past_key_values.*" for "past_key_values.3.key"; empty for a name without a number.
std::string family_name(std::string_view name) {
    const std::size_t number = name.find_first_of("0123456789");
    return number == std::string_view::npos || number == 0 ? "" : printable(name.substr(0, number)) + "*";
}

/// "layer4.0" says more than "0", and "block.3.0" as much as "block.3/block.3.0".
std::string scope_title(std::string_view path, std::string_view outer) {
    std::vector<std::string> names;
    for (const std::string_view name : split(path, '/')) {
        const bool is_number = !name.empty() && name.find_first_not_of("0123456789") == std::string_view::npos;
        if (is_number && !names.empty()) {
            names.back().append(".").append(name);
        } else if (is_number && !outer.empty()) {
            names.push_back(std::string(outer.substr(outer.rfind('/') + 1)).append(".").append(name));
        } else if (!names.empty() && name.starts_with(names.back() + ".")) {
            names.back() = name;
        } else {
            names.emplace_back(name);
        }
    }
    return printable(join(names, "/"));
}

/// The scope that holds most of a block, which then lends it its name.
std::string chief_name(const outline::Blocks& found, const outline::Block& block) {
    for (const outline::Block* at = &block; !at->children.empty();) {
        const auto nodes_of = [&](outline::BlockId id) { return found.blocks[id].nodes; };
        at = &found.blocks[std::ranges::max(at->children, {}, nodes_of)];
        if (5 * at->nodes < 4 * block.nodes) {
            break;
        }
        if (at->has_scope) {
            return at->name;
        }
    }
    return "";
}

}  // namespace

void HierarchyBuilder::add_cards() {
    served_ = Buckets(graph_.nodes.size(), graph_.nodes.size(), [&](NodeIndex node) { return blocks_->host_of[node]; });
    const StatisticalModel* statistical = scope_.model().statistical.get();
    const bool follows_variables = owner_ == kNone && statistical != nullptr && !statistical->variables.empty();
    if (follows_variables) {
        add_variables();
    } else {
        add_input_cards();
        const auto first = static_cast<ElementId>(whole_.elements.size());
        for (const outline::BlockId block : blocks_->root().children) {
            add_block(block, parent_, blocks_->root());
        }
        find_namesakes(first);
    }
    // A helper may read the shape of a value that comes later in the outline, so the edges wait for all the cards.
    for (NodeIndex node = 0; node < graph_.nodes.size(); ++node) {
        if (!is_written_inside(node) && !whole_.elements[op_of(node)].is_group) {
            for (std::uint32_t position = 0; position < graph_.nodes[node].inputs.size(); ++position) {
                feed(op_of(node), graph_.nodes[node], position, op_of(node));
            }
        }
    }
    if (!follows_variables) {
        add_output_cards();
    }
}

void HierarchyBuilder::add_in_families(const std::vector<std::string>& family_of, std::string_view noun,
                                       const std::function<void(std::size_t, ElementId)>& add_one) {
    std::map<std::string_view, std::vector<std::size_t>> members;
    for (std::size_t at = 0; at < family_of.size(); ++at) {
        members[family_of[at]].push_back(at);
    }
    std::erase_if(members,
                  [](const auto& entry) { return entry.first.empty() || entry.second.size() < kSmallestFamily; });
    std::size_t boxes = family_of.size();
    for (const auto& [name, positions] : members) {
        boxes -= positions.size() - 1;
    }
    const auto add_group = [&](GroupKind kind, ElementId parent, std::string_view title) {
        return add({.kind = ElementKind::Scope,
                    .is_group = true,
                    .parent = parent,
                    .title = std::string(title),
                    .group = kind});
    };
    const ElementId all = boxes > kMostLooseValues ? add_group(GroupKind::Stretch, parent_, noun) : parent_;
    for (std::size_t at = 0; at < family_of.size(); ++at) {
        const auto family = members.find(family_of[at]);
        if (family == members.end()) {
            add_one(at, all);
        } else if (family->second.front() == at) {
            const ElementId group = add_group(GroupKind::Family, all, family->first);
            for (const std::size_t member : family->second) {
                add_one(member, group);
            }
        }
    }
}

/// Weights, and what a body is handed of them, go into the cards that read them.
void HierarchyBuilder::add_input_cards() {
    std::vector<ValueId> shown;
    std::vector<std::string> family_of;
    for (const ValueId id : graph_.inputs) {
        if (blocks_->roles.of_value[id] == outline::Content::Data) {
            shown.push_back(id);
            family_of.push_back(family_name(graph_.values[id].name));
        }
    }
    add_in_families(family_of, "inputs", [&](std::size_t at, ElementId parent) { add_leaf(shown[at], parent); });
}

void HierarchyBuilder::add_output_cards() {
    std::vector<std::string> family_of;
    for (const ValueId id : graph_.outputs) {
        const bool is_update = family_of.size() >= graph_.outputs.size() - graph_.updates.size();
        family_of.push_back(is_update ? "updates" : family_name(graph_.values[id].name));
        source(id);
    }
    add_in_families(family_of, "outputs",
                    [&](std::size_t position, ElementId parent) { add_output(position, parent); });
}

/// The innermost of the group and those around it that has a title, or kNone.
ElementId HierarchyBuilder::titled_around(ElementId group) const {
    while (group != kNone && whole_.elements[group].title.empty()) {
        group = whole_.elements[group].parent;
    }
    return group;
}

/// Among the elements from `first` on.
void HierarchyBuilder::find_namesakes(ElementId first) {
    // By the group around it and its stem: the Series that a name lies in, or else the element itself.
    std::map<std::pair<ElementId, std::string>, ElementId> holders;
    for (ElementId id = first; id < whole_.elements.size(); ++id) {
        const Element& element = whole_.elements[id];
        if (element.scope != index_ || element.title.empty() || element.host != kNone) {
            continue;
        }
        const bool is_repeat = element.parent != kNone && whole_.elements[element.parent].group == GroupKind::Series;
        const ElementId holder = is_repeat ? element.parent : id;
        const ElementId other =
            holders.try_emplace({titled_around(element.parent), name_stem(element.title)}, holder).first->second;
        if (other != holder) {
            whole_.elements[holder].has_namesake = true;
            whole_.elements[other].has_namesake = true;
        }
    }
}

std::string HierarchyBuilder::title_in(ElementId parent, std::string_view path) const {
    parent = titled_around(parent);
    return scope_title(path, parent == kNone ? "" : shorten(whole_.elements[parent].title, 60));
}

GroupKind HierarchyBuilder::group_kind(const outline::Block& block, const outline::Block& outer) const {
    const bool is_repeat = outer.kind == BlockKind::Series;
    constexpr double kNearlyAll = 0.98;
    if (block.kind == BlockKind::Series) {
        return GroupKind::Series;
    }
    if (block.kind == BlockKind::Stretch) {
        return GroupKind::Stretch;
    }
    if (block.has_scope && block.nodes >= kNearlyAll * outer.nodes) {
        return GroupKind::Wrapper;
    }
    if (is_repeat || !block.name.empty()) {
        return GroupKind::Frame;
    }
    return block.kind == BlockKind::Layer ? GroupKind::Layer : GroupKind::Region;
}

void HierarchyBuilder::add_block(outline::BlockId id, ElementId parent, const outline::Block& outer) {
    const outline::Block& block = blocks_->blocks[id];
    if (block.node != kNone) {
        add_card(block, parent);
        return;
    }
    const bool is_series = block.kind == BlockKind::Series;
    const auto differs_in_size = [&](outline::BlockId child) {
        return blocks_->blocks[child].sizes != blocks_->blocks[block.children.front()].sizes;
    };
    const bool borrows_name = block.name.empty() && outer.kind == BlockKind::Series;
    const ElementId group = add({.kind = ElementKind::Scope,
                                 .is_group = true,
                                 .parent = parent,
                                 .title = title_in(parent, borrows_name ? chief_name(*blocks_, block) : block.name),
                                 .group = group_kind(block, outer),
                                 .sizes_vary = is_series && std::ranges::any_of(block.children, differs_in_size),
                                 .form = block.form});
    for (const outline::BlockId child : block.children) {
        add_block(child, group, block.kind == BlockKind::Stretch ? outer : block);
    }
}

/// An inner input with no name takes that of the value that it is handed.
void HierarchyBuilder::name_after_outer(ElementId entry, ValueId outer) {
    if (blocks_ && outer != kNone && whole_.value_of(entry)->name.empty()) {
        const ValueId source =
            outline::stored_source(graph_, blocks_->roles, blocks_->roles.data_source(graph_, outer));
        const std::string& name = graph_.values[source].name;
        whole_.elements[entry].title = name.empty() ? whole_.elements[entry].title : printable(name);
    }
}

/// Whether helpers work it out, so that no edge would lead to a box for it.
bool HierarchyBuilder::is_worked_out(ValueId value) const {
    const NodeIndex maker = graph_.values[value].producer;
    return blocks_ && maker != kNone && !blocks_->roles.is_main(maker) && !blocks_->roles.passes_data(maker) &&
           !is_written_inside(maker);
}

/// The gradient of one variable may read a variable whose card comes later.
bool HierarchyBuilder::has_own_card(ValueId leaf) const {
    const StatisticalModel* statistical = scope_.model().statistical.get();
    const auto holds_it = [&](const ModelVariable& variable) {
        return (variable.role == VariableRole::Data ? variable.name : variable.input) == graph_.values[leaf].name;
    };
    return owner_ == kNone && statistical != nullptr && position_[leaf] != kNone && !graph_.values[leaf].name.empty() &&
           std::ranges::any_of(statistical->variables, holds_it);
}

void HierarchyBuilder::add_card(const outline::Block& block, ElementId parent) {
    const outline::Roles& roles = blocks_->roles;
    std::vector<ElementId> held;
    for (const NodeIndex node : served_[block.node]) {
        for (const ValueId input : graph_.nodes[node].inputs) {
            const bool is_leaf = input != kNone && graph_.producer(input) == nullptr;
            if (is_leaf && source_[input] == kNone && !is_small_constant(scope_.model(), graph_, input) &&
                !has_own_card(input)) {
                held.push_back(add_leaf(input, parent));
                whole_.elements.back().is_fixed = roles.of_value[input] != outline::Content::Shape;
            }
        }
    }
    ElementId card = kNone;
    for (const NodeIndex node : served_[block.node]) {
        if (node == block.node) {
            card = add_op(node, parent);
            whole_.elements[card].title = title_in(parent, block.name);
        } else if (!is_written_inside(node)) {
            held.push_back(add_op(node, parent));
            whole_.elements[held.back()].passes_data = roles.passes_data(node);
            whole_.elements[held.back()].is_fixed = roles.of_node[node] == outline::NodeRole::Constant;
        }
    }
    for (const ElementId id : held) {
        whole_.elements[id].host = card;
    }
}

}  // namespace opscope
