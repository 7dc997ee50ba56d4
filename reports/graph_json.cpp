#include "dialects/label.h"
#include "reports/findings_json.h"
#include "reports/tree.h"

namespace opscope {
namespace {

Json attribute_json(const Attribute& attribute) {
    if (attribute.is_list()) {
        Json list = Json::array();
        for (const Attribute& item : attribute.as_list()) {
            list.push_back(attribute_json(item));
        }
        return list;
    }
    if (attribute.is_bool()) {
        return attribute.as_integer() != 0;
    }
    if (attribute.is_integer()) {
        return attribute.as_integer();
    }
    if (attribute.is_real() && std::isfinite(attribute.as_real())) {
        return attribute.as_real();
    }
    return attribute.is_none() ? Json() : Json(to_string(attribute));
}

Json values_json(const Scope& scope, const std::vector<ValueId>& ids) {
    Json list = Json::array();
    for (const ValueId id : ids) {
        Json& entry = list.emplace_back();
        if (id == kNone) {
            continue;
        }
        const Value& value = scope.value(id);
        entry = {{"label", value_label(scope.graph(), id)}, {"type", to_string(value.type)}};
        if (value.kind == ValueKind::Result) {
            entry["node"] = path_text(scope.path(value.producer));
            entry["output"] = value.output_index;
        } else if (value.kind == ValueKind::Constant) {
            entry["kind"] = "constant";
        } else {
            entry["kind"] = value.kind == ValueKind::Input ? "input" : "shared";
        }
    }
    return list;
}

void add_nodes(const Scope& scope, const std::vector<bool>* wanted, Json& nodes) {
    for (NodeIndex index = 0; index < scope.graph().nodes.size(); ++index) {
        if (wanted != nullptr && !(*wanted)[index]) {
            continue;
        }
        const Node& node = scope.node(index);
        Json attributes = Json::object();
        for (const auto& [name, attribute] : node.attributes) {
            attributes[name] = attribute_json(attribute);
        }
        const Frame* source = scope.model().source(node.trace);
        nodes.push_back({{"id", path_text(scope.path(index))},
                         {"op", node.op},
                         {"name", node.name.empty() ? Json() : Json(node.name)},
                         {"label", op_label(scope.model(), scope.graph(), node, 200)},
                         {"attributes", std::move(attributes)},
                         {"inputs", values_json(scope, node.inputs)},
                         {"outputs", values_json(scope, node.outputs)},
                         {"source", source_json(source)}});
        for (std::size_t body = 0; body < node.bodies.size(); ++body) {
            add_nodes(scope.enter(index, body), nullptr, nodes);
        }
    }
}

std::vector<bool> ancestors(const NodeRef& of) {
    const Graph& graph = of.scope.graph();
    std::vector<bool> feeds(graph.nodes.size());
    feeds[of.index] = true;
    for (NodeIndex index = of.index + 1; index-- > 0;) {
        for (const ValueId input : graph.nodes[index].inputs) {
            if (feeds[index] && graph.producer(input) != nullptr) {
                feeds[graph.values[input].producer] = true;
            }
        }
    }
    return feeds;
}

}  // namespace

std::string graph_json(const Model& model, const NodeRef* only) {
    Json document{{"schema", 1}, {"file", model.file}, {"nodes", Json::array()}};
    if (only != nullptr) {
        const std::vector<bool> wanted = ancestors(*only);
        add_nodes(only->scope, &wanted, document["nodes"]);
    } else {
        add_nodes(Scope(model), nullptr, document["nodes"]);
        document["outputs"] = values_json(Scope(model), model.top().outputs);
    }
    return json_text(document);
}

}  // namespace opscope
