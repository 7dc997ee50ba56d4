#include "diagram/hierarchy_builder.h"

#include <algorithm>

#include "analysis/outline/name_scopes.h"
#include "base/text.h"
#include "dialects/binding.h"
#include "dialects/label.h"

namespace opscope {
namespace {

bool is_drawn(const Model& model, const Body& body) {
    const auto has_drawn_body = [&](const Node& node) {
        return std::ranges::any_of(node.bodies, [&](const Body& inner) { return is_drawn(model, inner); });
    };
    return body.is_cluster() ||
           (body.kind == BodyKind::Core && std::ranges::any_of(model.graph_of(body).nodes, has_drawn_body));
}

Access access_of(const Node& node, std::uint32_t position) {
    if (std::ranges::count(node.destroys, position, &Alias::input) > 0) {
        return Access::Destroy;
    }
    return std::ranges::count(node.views, position, &Alias::input) > 0 ? Access::View : Access::Read;
}

/// For an input that steers the node, and is no input of its body.
std::string steering_title(const Binding& binding, std::uint32_t position) {
    const std::string_view purpose = position == 0 ? binding.first_input : binding.other_inputs;
    return purpose.empty() ? "input " + std::to_string(position) : std::string(purpose);
}

}  // namespace

HierarchyBuilder::HierarchyBuilder(Hierarchy& whole, const Scope& scope, ElementId parent, ElementId owner,
                                   const std::vector<outline::Content>& inputs)
    : whole_(whole),
      scope_(scope),
      graph_(scope.graph()),
      users_(graph_),
      index_(static_cast<std::uint32_t>(whole.scopes.size())),
      parent_(parent),
      owner_(owner),
      source_(graph_.values.size(), kNone),
      position_(graph_.values.size(), kNone),
      home_(graph_.nodes.size(), parent),
      outputs_(graph_.outputs.size()) {
    whole.scopes.push_back(scope);
    for (std::uint32_t position = 0; position < graph_.inputs.size(); ++position) {
        position_[graph_.inputs[position]] = position;
    }
    const std::size_t first_connection = whole.connections.size();
    if (whole.style == Style::Cards) {
        blocks_ = outline::find_blocks(scope, inputs);
        add_cards();
    } else {
        add_classic();
    }
    for (Connection& connection : std::span(whole.connections).subspan(first_connection)) {
        connection.from = connection.from != kNone ? connection.from : source_[connection.value];
    }
    for (NodeIndex node = 0; node < graph_.nodes.size(); ++node) {
        if (is_written_inside(node)) {
            const ElementId reader = op_of(users_.of(graph_.nodes[node].outputs[0])[0].node);
            op_of(node) = reader;
            ++whole_.elements[reader].nodes;
        }
    }
}

ElementId HierarchyBuilder::add(Element element) {
    element.scope = index_;
    whole_.elements.push_back(std::move(element));
    return static_cast<ElementId>(whole_.elements.size() - 1);
}

ElementId HierarchyBuilder::add_value(ElementKind kind, ValueId value, ElementId parent, std::string title) {
    return add({.kind = kind, .parent = parent, .value = value, .title = std::move(title)});
}

void HierarchyBuilder::add_classic() {
    const outline::NameScopes names = outline::group_by_name_scope(graph_);
    const auto first = static_cast<ElementId>(whole_.elements.size());
    const auto element_of = [&](std::uint32_t group) { return group == kNone ? parent_ : first + group; };
    for (const outline::NameScopes::Group& group : names.groups) {
        add({.kind = ElementKind::Scope,
             .is_group = true,
             .parent = element_of(group.parent),
             .title = printable(group.title)});
    }
    std::ranges::transform(names.group_of, home_.begin(), element_of);
    for (const ValueId id : graph_.inputs) {
        const bool is_weight = graph_.values[id].data != nullptr && owner_ == kNone;
        add_leaf(id, is_weight ? home_of(id) : parent_);
    }
    for (NodeIndex node = 0; node < graph_.nodes.size(); ++node) {
        if (!is_written_inside(node)) {
            add_op(node, home_[node]);
        }
    }
    for (std::size_t position = 0; position < graph_.outputs.size(); ++position) {
        add_output(position, parent_);
    }
}

/// On the card of an inner value, the frames around it show the scopes in its name.
std::string HierarchyBuilder::name_of(const Value& value) const {
    const bool is_path = blocks_ && owner_ != kNone && value.name.starts_with('/') && !value.name.ends_with('/');
    return printable(is_path ? value.name.substr(value.name.rfind('/') + 1) : value.name);
}

ElementId HierarchyBuilder::add_leaf(ValueId id, ElementId parent) {
    const Value& value = graph_.values[id];
    if (position_[id] == kNone) {
        source_[id] = add_value(ElementKind::Constant, id, parent, value_label(graph_, id));
    } else {
        const ElementKind kind = value.kind == ValueKind::Shared ? ElementKind::Shared : ElementKind::Input;
        source_[id] =
            add_value(kind, id, parent, value.name.empty() ? "i" + std::to_string(position_[id]) : name_of(value));
    }
    return source_[id];
}

/// The name scope of a value's readers, if they have only one.
ElementId HierarchyBuilder::home_of(ValueId id) const {
    const auto uses = users_.of(id);
    const auto same = [&](Users::Use use) { return home_[use.node] == home_[uses[0].node]; };
    return !uses.empty() && std::ranges::all_of(uses, same) ? home_[uses[0].node] : parent_;
}

ElementId HierarchyBuilder::source(ValueId id) {
    return source_[id] != kNone || graph_.producer(id) != nullptr ? source_[id] : add_leaf(id, home_of(id));
}

void HierarchyBuilder::feed(ElementId op, const Node& node, std::uint32_t position, ElementId to) {
    const ValueId value = node.inputs[position];
    if (value != kNone && !is_small_constant(scope_.model(), graph_, value)) {
        whole_.connections.push_back({source(value), to, index_, value, op, position, access_of(node, position)});
    } else if (value != kNone && to != op) {
        whole_.elements[to].title += " = " + small_constant_text(scope_.model(), graph_, value);
    }
}

/// Whether it is a Constant node whose readers show its value.
bool HierarchyBuilder::is_written_inside(NodeIndex index) const {
    const std::vector<ValueId>& results = graph_.nodes[index].outputs;
    return results.size() == 1 && results[0] != kNone && is_small_constant(scope_.model(), graph_, results[0]) &&
           !users_.of(results[0]).empty() && !users_.is_output(results[0]);
}

ElementId& HierarchyBuilder::op_of(NodeIndex index) {
    std::vector<ElementId>& siblings = whole_.ops_[owner_];
    const std::size_t number = owner_ == kNone ? index : scope_.path(index).back();
    siblings.resize(std::max(siblings.size(), number + 1), kNone);
    return siblings[number];
}

ElementId HierarchyBuilder::add_op(NodeIndex index, ElementId parent) {
    const Node& node = graph_.nodes[index];
    const bool is_group =
        std::ranges::any_of(node.bodies, [&](const Body& body) { return is_drawn(scope_.model(), body); });
    const ElementId op = add({.is_group = is_group, .parent = parent, .node = index, .nodes = 1});
    op_of(index) = op;

    std::vector<ElementId> results(node.outputs.size(), op);
    if (is_group) {
        results = add_bodies(op, index);
    } else if (!blocks_) {
        for (std::uint32_t position = 0; position < node.inputs.size(); ++position) {
            feed(op, node, position, op);
        }
    }
    for (std::size_t position = 0; position < node.outputs.size(); ++position) {
        const ValueId value = node.outputs[position];
        if (value == kNone) {
            continue;
        }
        source_[value] = results[position];
        if (!blocks_ && users_.of(value).empty() && !users_.is_output(value) && !whole_.is_comparison_) {
            const std::string& name = graph_.values[value].name;
            const ElementId end =
                add_value(ElementKind::Unused, value, parent, name.empty() ? "unused" : printable(name));
            whole_.connections.push_back({source_[value], end, index_, value});
        }
    }
    return op;
}

/// Returns the element that each of the node's results comes from.
std::vector<ElementId> HierarchyBuilder::add_bodies(ElementId op, NodeIndex index) {
    const Node& node = graph_.nodes[index];
    std::vector<bool> is_fed(node.inputs.size());
    std::vector<std::vector<ElementId>> writers(node.outputs.size());
    Binding binding;
    for (std::size_t body = 0; body < node.bodies.size(); ++body) {
        if (!is_drawn(scope_.model(), node.bodies[body])) {
            continue;
        }
        const Element frame{
            .kind = ElementKind::Scope, .is_group = true, .parent = op, .title = printable(node.bodies[body].name)};
        const std::vector<outline::Content> contents =
            blocks_ ? outline::inner_contents(scope_, blocks_->roles, index, body) : std::vector<outline::Content>();
        const HierarchyBuilder inner(whole_, scope_.enter(index, body), node.bodies.size() > 1 ? add(frame) : op, op,
                                     contents);
        binding = bind(scope_.model(), scope_.graph(), node, body);
        for (std::size_t at = 0; at < inner.graph_.inputs.size(); ++at) {
            const std::uint32_t position = binding.input_from[at];
            const ElementId entry = inner.source_[inner.graph_.inputs[at]];
            if (position != kNone && entry != kNone) {
                name_after_outer(entry, node.inputs[position]);
                feed(op, node, position, entry);
            }
            if (position != kNone) {
                is_fed[position] = true;
            }
        }
        for (std::size_t at = 0; at < inner.outputs_.size(); ++at) {
            if (binding.output_to[at] != kNone) {
                writers[binding.output_to[at]].push_back(inner.outputs_[at]);
            }
        }
    }
    for (std::uint32_t position = 0; position < node.inputs.size(); ++position) {
        if (!is_fed[position] && node.inputs[position] != kNone && !is_worked_out(node.inputs[position])) {
            feed(op, node, position,
                 add_value(ElementKind::Input, node.inputs[position], op, steering_title(binding, position)));
        }
    }
    std::vector<ElementId> results;
    for (std::size_t position = 0; position < node.outputs.size(); ++position) {
        const ValueId value = node.outputs[position];
        results.push_back(value == kNone ? kNone : join_writers(op, value, writers[position]));
    }
    return results;
}

/// A result that several branches write, or none, gets a box of its own.
ElementId HierarchyBuilder::join_writers(ElementId op, ValueId value, const std::vector<ElementId>& writers) {
    if (writers.size() == 1) {
        return writers[0];
    }
    const ElementId joint =
        add_value(ElementKind::Output, value, op, "result " + std::to_string(graph_.values[value].output_index));
    for (const ElementId writer : writers) {
        whole_.connections.push_back({writer, joint, index_, value});
    }
    return joint;
}

std::string HierarchyBuilder::output_title(std::size_t position) const {
    const std::size_t first_update = graph_.outputs.size() - graph_.updates.size();
    if (position >= first_update) {
        const ValueId shared = graph_.updates[position - first_update].shared;
        const std::string& name = graph_.values[shared].name;
        return "new " + (name.empty() ? "i" + std::to_string(position_[shared]) : printable(name));
    }
    const Value& value = graph_.values[graph_.outputs[position]];
    if (!value.name.empty() && value.kind == ValueKind::Result) {
        return name_of(value);
    }
    return (owner_ == kNone ? "output " : "o") + std::to_string(position);
}

void HierarchyBuilder::add_output(std::size_t position, ElementId parent) {
    const ValueId id = graph_.outputs[position];
    outputs_[position] = add_value(ElementKind::Output, id, parent, output_title(position));
    whole_.elements.back().output = static_cast<std::uint32_t>(position);
    whole_.connections.push_back({source(id), outputs_[position], index_, id});
}

}  // namespace opscope
