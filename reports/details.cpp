#include "reports/details.h"

#include <algorithm>
#include <cmath>

#include "analysis/variables/words.h"
#include "base/text.h"
#include "diagram/place.h"
#include "reports/details_writer.h"

namespace opscope {
namespace details {
namespace {

constexpr std::size_t kLongestTitle = 400;

void write_layer(Writer& out, ElementId id) {
    const std::vector<ElementId> groups = named_groups_around(out.hierarchy, id);
    if (const std::string path = layer_path(out.hierarchy, id); !path.empty()) {
        out.row({faint("layer")}, {{.text = path, .element = groups.empty() ? kNone : groups.back()}});
    }
}

void write_node_heading(Writer& out, ElementId id, const Node& node) {
    out.fact("name", node.name);
    out.list(node.shares, [&](const ScopeShare& share) {
        out.fact("serves", share.scope + ", " + std::to_string(std::lround(100 * share.share)) + "%");
    });
    const OpDefinition& definition = out.hierarchy.definition_of(id);
    out.manual_page(manual_of(out.subject.model()).page(definition, node));
    if (!definition.is_defined()) {
        out.row({faint("opscope has no definition of this op.")});
    }
}

void write_variable(Writer& out, const ModelVariable& variable) {
    out.fact("distribution", variable.distribution);
    out.list(variable.parameters, [&](const VariableParameter& parameter) {
        out.fact(parameter.name.empty() ? "formula" : parameter.name, parameter.text);
    });
    out.fact("dims", axes_text(variable));
    out.fact("transform", variable.transform);
    if (variable.observations && out.contents == Contents::Shown) {
        out.fact("observations", first_elements(*variable.observations));
    }
    out.manual_page(distribution_page(variable.distribution));
}

void write_value(Writer& out, const Value& value) {
    out.row({faint("type")}, {out.type_of(value)});
    if (!value.data) {
        const bool is_shown = out.contents == Contents::Shown || value.type.kind == TypeKind::Slice;
        out.fact("value", is_shown && !value.literal.is_none() ? to_string(value.literal) : "");
        return;
    }
    const Array& data = *value.data;
    if (const std::optional<std::int64_t> bytes = data.type().bytes(); bytes && data.size() > 1) {
        out.fact("size", plural(data.size(), "element") + ", " + format_bytes(*bytes));
    }
    if (!data.has_data()) {
        out.row({faint("The file leaves its values out.")});
    } else if (out.contents == Contents::Shown || (value.kind == ValueKind::Constant && is_setting(data))) {
        out.fact("value", first_elements(data));
    }
}

/// The other end of a connection, and where that lies.
void write_neighbour(Writer& out, ElementId other) {
    const bool is_op = out.hierarchy.node_of(other) != nullptr;
    const std::string id = is_op ? "#" + path_text(out.hierarchy.path_of(other)) : "";
    out.row({out.link(other), faint(is_op ? out.hierarchy.elements[other].title : ""), faint(id)});
}

void write_neighbours(Writer& out, ElementId id) {
    const Hierarchy& hierarchy = out.hierarchy;
    if (hierarchy.node_of(id) == nullptr) {
        out.list(hierarchy.incoming[id],
                 [&](std::uint32_t index) { write_neighbour(out, hierarchy.connections[index].from); });
        out.section("Comes from");
    }
    out.list(hierarchy.outgoing[id],
             [&](std::uint32_t index) { write_neighbour(out, hierarchy.connections[index].to); });
    out.section("Read by");
}

/// By the model, since the edges of its graph also carry gradients the other way.
void write_dependencies(Writer& out, ElementId variable) {
    std::vector<ElementId> parents;
    std::vector<ElementId> readers;
    for (const auto [from, to] : out.hierarchy.dependencies) {
        if (to == variable) {
            parents.push_back(from);
        } else if (from == variable) {
            readers.push_back(to);
        }
    }
    const auto add = [&](ElementId other) {
        out.row({out.link(other)}, {faint(definition_text(*out.hierarchy.variable_of(other)))});
    };
    out.list(parents, add);
    out.section("Depends on");
    out.list(readers, add);
    out.section("Read by");
}

void write_element(Writer& out, ElementId id) {
    const Hierarchy& hierarchy = out.hierarchy;
    const Element& element = hierarchy.elements[id];
    const Node* node = hierarchy.node_of(id);
    out.details.title = out.label(id, kLongestTitle);
    out.details.subtitle = kind_text(hierarchy, id);
    write_layer(out, id);
    if (node != nullptr) {
        write_node_heading(out, id, *node);
    }
    if (element.group == GroupKind::Variable) {
        write_variable(out, *hierarchy.variable_of(id));
    }
    if (element.nodes_inside > 0) {
        out.fact("inside", plural(element.nodes_inside, "node"));
    }
    if (element.value != kNone) {
        write_value(out, *hierarchy.value_of(id));
    }
    write_time(out, id);
    out.section({});
    write_verdicts(out, id);
    if (node != nullptr) {
        write_operands(out, id);
    } else if (element.group == GroupKind::Variable) {
        write_dependencies(out, id);
    } else if (element.is_group) {
        write_boundary(out, id);
    }
    write_neighbours(out, id);
    write_figures(out, id);
    if (element.is_group) {
        write_op_counts(out, std::span<const ElementId>(hierarchy.subtree(id)).subspan(1));
    }
    write_origin(out, id);
}

void write_connection(Writer& out, const Connection& connection) {
    const Hierarchy& hierarchy = out.hierarchy;
    const Value& value = hierarchy.value_of(connection);
    out.fact("name", value.name);
    out.row({faint("type")}, {out.type_of(value)});
    if (const std::optional<std::int64_t> bytes = value.type.bytes()) {
        out.fact("size", format_bytes(*bytes));
    }
    if (const NodeProfile* run = out.subject.marks(connection.from).profile;
        run != nullptr && run->replaced.empty() && value.output_index < run->outputs.size()) {
        const OutputRecord& seen = run->outputs[value.output_index];
        out.row({faint("in the run")}, {{.text = to_string(tensor_type(seen.dtype, seen.shape)), .is_type = true}});
    }
    out.row({faint("from")}, {out.link(connection.from), faint(layer_path(hierarchy, connection.from))});
    out.row({faint("to")}, {out.link(connection.to), faint(layer_path(hierarchy, connection.to))});
    if (connection.reader != kNone) {
        const Node& reader = *hierarchy.node_of(connection.reader);
        const Graph& graph = hierarchy.graph_of(connection.reader);
        out.fact("as input", input_names_of(hierarchy.model(), graph, reader)[connection.position]);
    }
    if (connection.access != Access::Read) {
        out.fact("the reader", connection.access == Access::View ? "returns a view of it" : "destroys it");
    }
}

}  // namespace
}  // namespace details

std::string kind_text(const Hierarchy& hierarchy, ElementId id) {
    if (const ModelVariable* variable = hierarchy.variable_of(id)) {
        return std::string(role_word(variable->role));
    }
    const Node* node = hierarchy.node_of(id);
    if (node == nullptr) {
        return std::string(element_kind_name(hierarchy.elements[id].kind));
    }
    const std::string domain = node->domain.empty() ? "" : " · " + node->domain;
    return details::plain("#" + path_text(hierarchy.path_of(id)) + " · " + node->op + domain).text;
}

Details details_of(const Subject& subject, ElementId id, Contents contents) {
    details::Writer out(subject, contents);
    if (id == kNone) {
        details::write_summary(out);
    } else {
        details::write_element(out, id);
    }
    return std::move(out.details);
}

Details details_of_edge(const Subject& subject, std::span<const std::uint32_t> connections) {
    details::Writer out(subject, Contents::Shown);
    out.details.title = "Edge";
    out.details.subtitle = plural(std::ssize(connections), "value");
    out.list(connections, [&](std::uint32_t index) {
        details::write_connection(out, subject.hierarchy().connections[index]);
        out.section(connections.size() > 1 ? "Value " + std::to_string(out.details.sections.size() + 1) : "");
    });
    out.section({});
    return std::move(out.details);
}

Details details_of_dependency(const Subject& subject, Dependency dependency) {
    details::Writer out(subject, Contents::Shown);
    out.details.title = "Edge";
    out.details.subtitle = "between variables";
    out.row({details::faint("from")}, {out.link(dependency.from)});
    out.row({details::faint("to")}, {out.link(dependency.to)});
    if (const ModelVariable* variable = subject.hierarchy().variable_of(dependency.from)) {
        out.fact("carries", definition_text(*variable));
        out.fact("dims", variable->axes.empty() ? "none" : axes_text(*variable));
    }
    out.section({});
    return std::move(out.details);
}

}  // namespace opscope
