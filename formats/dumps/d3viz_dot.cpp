#include "formats/dumps/d3viz_dot.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "dialects/validate.h"
#include "formats/dumps/dot_text.h"
#include "formats/dumps/printed.h"
#include "formats/node_order.h"
#include "graph/profile.h"

namespace opscope {
namespace {

using dumps::DotEdge;
using dumps::DotNode;

/// The ids in "[['n2', 'n75'], ['n6', 'n72']]" that belong to the cluster: the first or the second of each pair.
std::vector<std::string_view> inner_ids(std::string_view pairs, bool second) {
    std::vector<std::string_view> ids;
    const auto pieces = split(pairs, '\'');
    for (std::size_t at = second ? 3 : 1; at < pieces.size(); at += 4) {
        ids.push_back(pieces[at]);
    }
    return ids;
}

Type box_type(const DotNode& box) {
    Type type = dumps::parse_printed_type(box["dtype"]);
    return type.kind == TypeKind::Scalar ? Type{type.dtype}
                                         : type;  // a bare dtype stands for any shape that has no name
}

class DotGraphBuilder {
public:
    DotGraphBuilder(const std::vector<DotNode>& nodes, const Limits& limits)
        : nodes_(nodes), limits_(limits), ids_(nodes.size(), kNone) {
        for (std::uint32_t index = 0; index < nodes.size(); ++index) {
            members_[nodes[index].cluster].push_back(index);
        }
    }

    Model build() {
        model_.graphs.emplace_back();
        Graph top = read_graph("", nullptr, 0);
        model_.graphs[0] = std::move(top);
        if (model_.top().nodes.empty()) {
            throw InputError("this DOT file is not one that d3viz wrote: it has no node with node_type=apply");
        }
        if (!profile_.nodes.empty()) {
            profile_.notes.emplace_back("d3viz gives total times, not the number of calls");
            model_.recorded_profile = std::make_shared<const Profile>(std::move(profile_));
        }
        return std::move(model_);
    }

private:
    bool is_op(std::uint32_t index) const { return nodes_[index]["node_type"] == "apply"; }

    /// By the position that starts each edge's label.
    std::vector<DotEdge> inputs_of(std::uint32_t index) const {
        std::vector<DotEdge> edges = nodes_[index].in_edges;
        std::erase_if(edges, [&](const DotEdge& edge) {
            return nodes_[edge.tail].cluster != nodes_[index].cluster || nodes_[edge.tail]["node_type"].empty();
        });
        std::ranges::stable_sort(edges, {},
                                 [](const DotEdge& edge) { return parse_integer(split(edge.label, ' ')[0]); });
        return edges;
    }

    std::vector<std::uint32_t> in_order(const std::vector<std::uint32_t>& members) const {
        std::unordered_map<std::uint32_t, std::uint32_t> position;
        for (const std::uint32_t index : members) {
            position.emplace(index, position.size());
        }
        std::vector<std::vector<std::uint32_t>> needs(members.size());
        for (std::size_t at = 0; at < members.size(); ++at) {
            for (const DotEdge& edge : inputs_of(members[at])) {
                needs[at].push_back(position.at(edge.tail));
            }
        }
        const NodeOrder sorted = order_nodes(needs);
        if (sorted.cycle) {
            throw InputError("node " + quoted(nodes_[members[*sorted.cycle]].id) + " is part of a cycle");
        }
        std::vector<std::uint32_t> ordered;
        for (const std::uint32_t at : sorted.order) {
            ordered.push_back(members[at]);
        }
        return ordered;
    }

    void add_leaf(std::uint32_t index, Graph& graph) {
        const DotNode& box = nodes_[index];
        const std::string_view kind = box["node_type"];
        Value value{ValueKind::Input};
        if (kind == "constant_input") {
            value.kind = ValueKind::Constant;
        } else if (kind == "shared_input") {
            value.kind = ValueKind::Shared;
        }
        value.type = box_type(box);
        if (value.kind == ValueKind::Constant) {
            value.literal = std::string(box["label"]);
        } else if (box["label"] != box["dtype"]) {
            value.name = box["label"];
        }
        value.kind = value.kind == ValueKind::Shared && !box.cluster.empty() ? ValueKind::Input : value.kind;
        ids_[index] = graph.add_leaf(std::move(value));
    }

    void add_op(std::uint32_t index, Graph& graph, std::int64_t depth) {
        const DotNode& ellipse = nodes_[index];
        Node node{std::string(ellipse["apply_op"].empty() ? ellipse["label"] : ellipse["apply_op"])};
        for (const DotEdge& edge : inputs_of(index)) {
            if (edge.colour == "red" || edge.colour == "dodgerblue") {
                (edge.colour == "red" ? node.destroys : node.views)
                    .push_back({0, static_cast<std::uint32_t>(node.inputs.size())});
            }
            node.inputs.push_back(ids_[edge.tail]);
        }
        if (const std::string cluster = ellipse.cluster + "/" + std::string(ellipse["subg"]);
            members_.contains(cluster)) {
            Graph inner = read_graph(cluster, &ellipse, depth + 1);
            node.bodies.push_back({BodyKind::Call, static_cast<GraphId>(model_.graphs.size())});
            model_.graphs.push_back(std::move(inner));
        }
        const std::string times = replace_all(replace_all(ellipse["profile"], "[", ""), "]", "");
        if (const auto seconds = parse_real(trim(split(times, ',')[0])); seconds && depth == 0) {
            profile_.nodes.push_back({{static_cast<NodeIndex>(graph.nodes.size())}, node.op, 1, *seconds});
            profile_.seconds_per_call = parse_real(trim(split(times, ',').back())).value_or(0);
        }
        graph.nodes.push_back(std::move(node));
        ids_[index] = graph.add_result({});
    }

    /// An edge between ops does not say which output it carries, so all carry the first. Each box has one of its own.
    void add_output(std::uint32_t index, Graph& graph) {
        const std::vector<DotEdge> edges = inputs_of(index);
        if (edges.empty()) {
            return add_leaf(index, graph);
        }
        const bool is_used = nodes_[index]["fillcolor"] != "lightgrey";
        ValueId id = ids_[edges[0].tail];
        if (const NodeIndex maker = graph.values[id].producer; maker != kNone) {
            std::vector<ValueId>& results = graph.nodes[maker].outputs;
            if (!is_used || graph.values[id].type != Type()) {
                id = static_cast<ValueId>(graph.values.size());
                graph.values.push_back({.producer = maker, .output_index = static_cast<std::uint32_t>(results.size())});
                results.push_back(id);
            }
            graph.values[id].type = box_type(nodes_[index]);
        }
        ids_[index] = id;
        if (is_used) {
            graph.outputs.push_back(id);
        }
    }

    Graph read_graph(const std::string& cluster, const DotNode* owner, std::int64_t depth) {
        check_nesting(depth, limits_);
        // Taking the members out keeps a second op from claiming the same cluster.
        std::vector<std::uint32_t> members = std::exchange(members_[cluster], {});
        if (owner != nullptr) {
            auto listed = inner_ids((*owner)["subg_map_inputs"], true);
            std::ranges::copy(inner_ids((*owner)["subg_map_outputs"], false), std::back_inserter(listed));
            std::ranges::stable_sort(members, {},
                                     [&](std::uint32_t index) { return std::ranges::find(listed, nodes_[index].id); });
        }
        Graph graph;
        for (const std::uint32_t index : members) {
            if (nodes_[index]["node_type"].ends_with("input")) {
                add_leaf(index, graph);
            }
        }
        for (const std::uint32_t index : in_order(members)) {
            if (is_op(index)) {
                add_op(index, graph, depth);
            } else if (ids_[index] == kNone && !nodes_[index]["node_type"].empty()) {
                add_output(index, graph);
            }
        }
        return graph;
    }

    const std::vector<DotNode>& nodes_;
    const Limits& limits_;
    std::vector<ValueId> ids_;
    std::map<std::string, std::vector<std::uint32_t>> members_;
    Model model_{.format = "dot", .cannot_run = std::string(dumps::kCannotRun)};
    Profile profile_{.origin = ProfileOrigin::Recorded, .calls = 1};
};

}  // namespace

bool looks_like_dot(std::string_view text) {
    for (std::string_view line : split(text.substr(0, 4096), '\n')) {
        line = trim(line);
        if (!line.empty() && !line.starts_with("//") && !line.starts_with('#') && !line.starts_with("/*")) {
            return line.starts_with("digraph") || line.starts_with("strict digraph");
        }
    }
    return false;
}

Model read_d3viz_dot(std::string_view text, const Limits& limits, Expansion& expansion) {
    const std::vector<DotNode> nodes = dumps::parse_dot(text, limits, expansion);
    Model model = DotGraphBuilder(nodes, limits).build();
    model.notes.emplace_back(
        "d3viz records the types of inputs and outputs only; to check float64 throughout, use a "
        "pickle, or debugprint with print_type=True");
    return model;
}

}  // namespace opscope
