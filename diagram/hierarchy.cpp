#include "diagram/hierarchy.h"

#include <algorithm>
#include <array>

#include "analysis/outline/name_scopes.h"
#include "base/text.h"
#include "dialects/binding.h"
#include "dialects/label.h"
#include "dialects/source.h"
#include "graph/users.h"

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

class HierarchyBuilder {
public:
    /// Adds one use of a graph. `owner` is the Op that holds it.
    HierarchyBuilder(Hierarchy& whole, const Scope& scope, ElementId parent, ElementId owner)
        : whole_(whole),
          scope_(scope),
          graph_(scope.graph()),
          users_(graph_),
          index_(static_cast<std::uint32_t>(whole.scopes.size())),
          parent_(parent),
          owner_(owner),
          source_(graph_.values.size(), kNone) {
        whole.scopes.push_back(scope);
        add_scopes();
        add_inputs();
        for (NodeIndex node = 0; node < graph_.nodes.size(); ++node) {
            if (!is_written_inside(node)) {
                add_op(node);
            }
        }
        for (NodeIndex node = 0; node < graph_.nodes.size(); ++node) {
            if (is_written_inside(node)) {
                const ElementId reader = op_of(users_.of(graph_.nodes[node].outputs[0])[0].node);
                ++whole_.elements[op_of(node) = reader].nodes;
            }
        }
        add_outputs();
    }

private:
    ElementId add(Element element) {
        element.scope = index_;
        whole_.elements.push_back(std::move(element));
        return static_cast<ElementId>(whole_.elements.size() - 1);
    }

    ElementId add_value(ElementKind kind, ValueId value, ElementId parent, std::string title) {
        return add({.kind = kind, .parent = parent, .value = value, .title = std::move(title)});
    }

    void add_scopes() {
        const outline::NameScopes names = outline::group_by_name_scope(graph_);
        const auto first = static_cast<ElementId>(whole_.elements.size());
        const auto element_of = [&](std::uint32_t group) { return group == kNone ? parent_ : first + group; };
        for (const outline::NameScopes::Group& group : names.groups) {
            add({.kind = ElementKind::Scope,
                 .is_group = true,
                 .parent = element_of(group.parent),
                 .title = printable(group.title)});
        }
        home_.resize(graph_.nodes.size());
        std::ranges::transform(names.group_of, home_.begin(), element_of);
    }

    void add_inputs() {
        for (const ValueId id : graph_.inputs) {
            const Value& value = graph_.values[id];
            std::string title = value.name.empty() ? "i" + std::to_string(inputs_.size()) : printable(value.name);
            const ElementKind kind = value.kind == ValueKind::Shared ? ElementKind::Shared : ElementKind::Input;
            const bool is_weight = value.data != nullptr && owner_ == kNone;
            inputs_.push_back(source_[id] = add_value(kind, id, is_weight ? home_of(id) : parent_, std::move(title)));
        }
    }

    /// The name scope of a value's readers, if they have only one.
    ElementId home_of(ValueId id) const {
        const auto uses = users_.of(id);
        const auto same = [&](Users::Use use) { return home_[use.node] == home_[uses[0].node]; };
        return !uses.empty() && std::ranges::all_of(uses, same) ? home_[uses[0].node] : parent_;
    }

    ElementId source(ValueId id) {
        if (source_[id] == kNone) {
            source_[id] = add_value(ElementKind::Constant, id, home_of(id), value_label(graph_, id));
        }
        return source_[id];
    }

    void connect(ValueId value, ElementId to) { whole_.connections.push_back({source(value), to, index_, value}); }

    void feed(ElementId op, const Node& node, std::uint32_t position, ElementId to) {
        const ValueId value = node.inputs[position];
        if (value != kNone && !is_small_constant(scope_.model(), graph_, value)) {
            whole_.connections.push_back({source(value), to, index_, value, op, position, access_of(node, position)});
        } else if (value != kNone && to != op) {
            whole_.elements[to].title += " = " + small_constant_text(scope_.model(), graph_, value);
        }
    }

    /// Whether it is a Constant node whose readers show its value.
    bool is_written_inside(NodeIndex index) const {
        const std::vector<ValueId>& results = graph_.nodes[index].outputs;
        return results.size() == 1 && results[0] != kNone && is_small_constant(scope_.model(), graph_, results[0]) &&
               !users_.of(results[0]).empty() && !users_.is_output(results[0]);
    }

    ElementId& op_of(NodeIndex index) {
        std::vector<ElementId>& siblings = whole_.ops_[owner_];
        const std::size_t number = owner_ == kNone ? index : scope_.path(index).back();
        siblings.resize(std::max(siblings.size(), number + 1), kNone);
        return siblings[number];
    }

    void add_op(NodeIndex index) {
        const Node& node = graph_.nodes[index];
        const bool is_group =
            std::ranges::any_of(node.bodies, [&](const Body& body) { return is_drawn(scope_.model(), body); });
        const ElementId op = add({.is_group = is_group, .parent = home_[index], .node = index, .nodes = 1});
        op_of(index) = op;

        std::vector<ElementId> results(node.outputs.size(), op);
        if (is_group) {
            results = add_bodies(op, index);
        } else {
            for (std::uint32_t position = 0; position < node.inputs.size(); ++position) {
                feed(op, node, position, op);
            }
        }
        for (std::size_t position = 0; position < node.outputs.size(); ++position) {
            if (const ValueId value = node.outputs[position]; value != kNone) {
                source_[value] = results[position];
                if (users_.of(value).empty() && !users_.is_output(value) && !whole_.is_comparison_) {
                    const std::string& name = graph_.values[value].name;
                    connect(value, add_value(ElementKind::Unused, value, home_[index],
                                             name.empty() ? "unused" : printable(name)));
                }
            }
        }
    }

    /// Returns the element that each of the node's results comes from.
    std::vector<ElementId> add_bodies(ElementId op, NodeIndex index) {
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
            const HierarchyBuilder inner(whole_, scope_.enter(index, body), node.bodies.size() > 1 ? add(frame) : op,
                                         op);
            binding = bind(scope_.model(), scope_.graph(), node, body);
            for (std::size_t at = 0; at < inner.inputs_.size(); ++at) {
                if (const std::uint32_t position = binding.input_from[at]; position != kNone) {
                    feed(op, node, position, inner.inputs_[at]);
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
            if (!is_fed[position] && node.inputs[position] != kNone) {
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
    ElementId join_writers(ElementId op, ValueId value, const std::vector<ElementId>& writers) {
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

    void add_outputs() {
        for (const ValueId id : graph_.outputs) {
            const Value& value = graph_.values[id];
            const bool has_name = !value.name.empty() && value.kind == ValueKind::Result;
            const std::string number = (owner_ == kNone ? "output " : "o") + std::to_string(outputs_.size());
            outputs_.push_back(add_value(ElementKind::Output, id, parent_, has_name ? printable(value.name) : number));
            connect(id, outputs_.back());
        }
        for (const Update& update : graph_.updates) {
            whole_.elements[outputs_[update.output]].title = "new " + whole_.elements[source(update.shared)].title;
        }
    }

    Hierarchy& whole_;
    const Scope scope_;
    const Graph& graph_;
    Users users_;
    std::uint32_t index_;
    ElementId parent_;
    ElementId owner_;
    std::vector<ElementId> source_;  ///< by value
    std::vector<ElementId> home_;    ///< by node
    std::vector<ElementId> inputs_;
    std::vector<ElementId> outputs_;
};

std::string_view element_kind_name(ElementKind kind) {
    constexpr std::array<std::string_view, 7> kNames{
        "op", "input", "shared variable", "constant", "output", "unused result", "scope"};
    return kNames[static_cast<std::size_t>(kind)];
}

const Array* constant_data(const Model& model, const Graph& graph, ValueId id) {
    if (const Node* node = graph.producer(id)) {
        const bool stands_alone = node->inputs.empty() && node->outputs.size() == 1 && node->bodies.empty();
        const bool is_constant = stands_alone && definition_of(model, graph, *node).has(Trait::HoldsConstant);
        const Attribute* held = is_constant ? node->attributes.find("value") : nullptr;
        return held != nullptr && held->is_array() ? &held->as_array() : nullptr;
    }
    return graph.values[id].kind == ValueKind::Constant ? graph.values[id].data.get() : nullptr;
}

bool is_small_constant(const Model& model, const Graph& graph, ValueId id) {
    if (const Array* data = constant_data(model, graph, id)) {
        return data->is_numeric() && data->size() <= 4;
    }
    return graph.values[id].kind == ValueKind::Constant && graph.values[id].type.elements().value_or(1) <= 1;
}

std::string small_constant_text(const Model& model, const Graph& graph, ValueId id) {
    const Array* data = constant_data(model, graph, id);
    if (data == nullptr) {
        return value_label(graph, id);
    }
    return data->size() == 1 ? data->element_text(0) : data->preview(4);
}

Hierarchy::Hierarchy(const Model& model, bool is_comparison) : is_comparison_(is_comparison) {
    const HierarchyBuilder top(*this, Scope(model), kNone, kNone);
    for (std::size_t id = elements.size(); id-- > 0;) {
        if (const Element& element = elements[id]; element.parent != kNone) {
            elements[element.parent].nodes_inside += element.nodes_inside + element.nodes;
        }
        node_count += elements[id].nodes;
    }
    incoming = Buckets(elements.size(), connections, &Connection::to);
    outgoing = Buckets(elements.size(), connections, &Connection::from);
    children_ = Buckets(elements.size() + 1, elements.size(), [&](ElementId id) { return elements[id].parent + 1; });
}

const Node* Hierarchy::node_of(ElementId id) const {
    return elements[id].node == kNone ? nullptr : &graph_of(id).nodes[elements[id].node];
}

const Value* Hierarchy::value_of(ElementId id) const {
    const Node* node = node_of(id);
    const ValueId value = node != nullptr && !node->outputs.empty() ? node->outputs[0] : elements[id].value;
    return value == kNone ? nullptr : &graph_of(id).values[value];
}

NodePath Hierarchy::path_of(ElementId id) const {
    const Scope& scope = scopes[elements[id].scope];
    return elements[id].node == kNone ? scope.owner() : scope.path(elements[id].node);
}

ElementId Hierarchy::find(const NodePath& path) const {
    ElementId found = kNone;
    for (const std::uint32_t number : path) {
        const auto inside = ops_.find(found);
        if (inside == ops_.end() || number >= inside->second.size() || inside->second[number] == kNone) {
            break;
        }
        found = inside->second[number];
    }
    return found;
}

const Frame* Hierarchy::source_of(ElementId id) const {
    if (elements[id].kind == ElementKind::Op) {
        return opscope::source_of(model(), path_of(id));
    }
    return elements[id].value == kNone ? nullptr : model().source(value_of(id)->trace);
}

std::vector<ElementId> Hierarchy::subtree(ElementId id) const {
    std::vector<ElementId> found{id};
    for (std::size_t at = 0; at < found.size(); ++at) {
        const auto inside = children(found[at]);
        found.insert(found.end(), inside.begin(), inside.end());
    }
    return found;
}

std::vector<bool> Hierarchy::reach(ElementId id, bool downstream) const {
    std::vector<bool> reached(elements.size());
    for (std::vector<ElementId> stack = subtree(id); !stack.empty();) {
        const ElementId at = stack.back();
        stack.pop_back();
        if (!reached[at]) {
            reached[at] = true;
            for (const std::uint32_t index : downstream ? outgoing[at] : incoming[at]) {
                stack.push_back(downstream ? connections[index].to : connections[index].from);
            }
        }
    }
    return reached;
}

}  // namespace opscope
