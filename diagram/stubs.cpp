#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "diagram/steps.h"

namespace opscope::diagram_steps {
namespace {

constexpr std::uint32_t kLongestSpan = 12;
constexpr std::size_t kMostReaders = 8;
/// Smaller pictures are easier to read with every edge drawn.
constexpr std::size_t kFewestBoxes = 50;

/// By edge. Hubs are cut first, so that what reads only a hub can move down to its own readers.
std::vector<bool> edges_to_cut(const Diagram& diagram) {
    LayoutGraph graph = layout_graph(diagram);
    std::vector<std::uint32_t> rank = flat_ranks(graph);
    const auto span = [&](std::size_t edge) { return rank[diagram.edges[edge].to] - rank[diagram.edges[edge].from]; };
    const Buckets readers(diagram.boxes.size(), diagram.edges, &Edge::from);
    std::vector<bool> is_cut(diagram.edges.size());
    graph.edges.clear();
    for (std::uint32_t box = 0; box < diagram.boxes.size(); ++box) {
        const bool is_hub = readers[box].size() > kMostReaders && diagram.boxes[box].shape != Shape::Folded;
        const std::size_t most_kept = diagram.boxes[box].shape == Shape::Value ? 0 : kMostReaders;
        std::size_t kept = 0;
        for (const std::uint32_t edge : readers[box]) {
            is_cut[edge] = is_hub && (span(edge) > 3 || ++kept > most_kept);
            if (!is_cut[edge]) {
                graph.edges.push_back({box, diagram.edges[edge].to});
            }
        }
    }
    if (graph.edges.size() < diagram.edges.size()) {
        rank = flat_ranks(graph);
    }
    for (std::size_t edge = 0; edge < is_cut.size(); ++edge) {
        is_cut[edge] = is_cut[edge] || span(edge) > kLongestSpan;
    }
    return is_cut;
}

}  // namespace

std::string stub_name(const Diagram& diagram, const Edge& edge) {
    const Hierarchy& hierarchy = diagram.hierarchy();
    if (diagram.has_cards()) {
        const ElementId source = diagram.boxes[edge.from].element;
        const bool is_value = !hierarchy.elements[source].is_group && hierarchy.node_of(source) == nullptr;
        const bool has_own_name = is_value || hierarchy.variable_of(source) != nullptr;
        // Many ops have one label, so the number of the box tells their stubs apart.
        return element_label(hierarchy, source, 20) + (has_own_name ? "" : " ‹" + std::to_string(edge.from) + "›");
    }
    const Connection& connection = hierarchy.connections[edge.connection];
    const Value& value = hierarchy.value_of(connection);
    if (value.kind != ValueKind::Result) {
        return shorten(hierarchy.elements[connection.from].title, 28);
    }
    const Scope& scope = hierarchy.scopes[connection.scope];
    const bool is_one_of_several = scope.node(value.producer).outputs.size() > 1;
    const std::string name = printable(value.name);
    const std::string prefix = name.size() <= 20 && !name.empty() ? name + " " : "";
    const std::string output = is_one_of_several ? "." + std::to_string(value.output_index) : "";
    return prefix + "#" + path_text(scope.path(value.producer)) + output;
}

void cut_into_stubs(Diagram& diagram) {
    if (diagram.boxes.size() < kFewestBoxes) {
        return;
    }
    const std::vector<bool> is_cut = edges_to_cut(diagram);
    std::unordered_map<std::uint64_t, std::uint32_t> stub_of_value;
    for (std::size_t index = 0; index < is_cut.size(); ++index) {
        if (!is_cut[index]) {
            continue;
        }
        const Edge whole = diagram.edges[index];
        std::uint64_t key = whole.from;
        if (!diagram.has_cards()) {
            const Connection& connection = diagram.hierarchy().connections[whole.connection];
            key = std::uint64_t{connection.from} << 32U | connection.value;
        }
        const auto [at, is_new] = stub_of_value.try_emplace(key);
        const std::string name = is_new ? stub_name(diagram, whole) : diagram.boxes[at->second].lines[0].text;
        if (is_new) {
            at->second = add_marker(diagram, Shape::Stub, whole.from, diagram.boxes[whole.to].element, name);
            diagram.edges.push_back({whole.from, at->second, whole.connection});
        }
        diagram.edges[index].from = add_marker(diagram, Shape::Stub, whole.to, diagram.boxes[whole.from].element, name);
    }
}

}  // namespace opscope::diagram_steps
