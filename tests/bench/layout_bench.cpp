// The layered engine beside Graphviz's dot, on the same boxes and edges; then its growth with size.
//
//     bench_layout DOT_SECONDS GRAPH...

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "diagram/diagram.h"
#include "formats/load.h"
#include "reports/dot_layout.h"
#include "tests/support/layouts.h"

using namespace opscope;

namespace {

double seconds_of(const rusage& usage) {
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

rusage usage_of(int who) {
    rusage usage{};
    ::getrusage(who, &usage);
    return usage;
}

/// The top level's op nodes and inputs, with no constants, edge labels or stubs.
LayoutGraph bare_graph(const Model& model) {
    const Graph& graph = model.top();
    LayoutGraph bare;
    std::vector<std::uint32_t> box_of(graph.values.size(), kNone);
    const auto add_box = [&](std::string_view text, bool is_round) {
        bare.boxes.push_back({.size = {text_width(text, kLabelFont) + 30, 30}, .is_round = is_round});
        return static_cast<std::uint32_t>(bare.boxes.size() - 1);
    };
    for (const ValueId input : graph.inputs) {
        if (model.family == Family::Theano || !graph.values[input].data) {
            box_of[input] = add_box(graph.values[input].name, false);
        }
    }
    for (const Node& node : graph.nodes) {
        const std::uint32_t box = node.op == "Constant" ? kNone : add_box(node.op, true);
        for (std::uint32_t position = 0; position < node.inputs.size(); ++position) {
            if (node.inputs[position] != kNone && box_of[node.inputs[position]] != kNone) {
                bare.edges.push_back({box_of[node.inputs[position]], box, position});
            }
        }
        for (const ValueId output : node.outputs) {
            if (output != kNone) {
                box_of[output] = box;
            }
        }
    }
    return bare;
}

double best_seconds(const LayoutGraph& graph) {
    double best = 1e9;
    for (int round = 0; round < 3; ++round) {
        const double start = seconds_of(usage_of(RUSAGE_SELF));
        lay_out(graph);
        best = std::min(best, seconds_of(usage_of(RUSAGE_SELF)) - start);
    }
    return best;
}

void compare(const std::string& path, double limit) {
    const LayoutGraph graph = bare_graph(load(path));
    const double ours = best_seconds(graph);
    const double start = seconds_of(usage_of(RUSAGE_CHILDREN));
    std::optional<Layout> peer;
    try {
        peer = lay_out_with_dot(graph, {}, limit);
    } catch (const InputError& error) {
        fmt::print(stderr, "{}\n", error.what());
    }
    const double theirs = seconds_of(usage_of(RUSAGE_CHILDREN)) - start;
    fmt::print("| {0} | {1} | {2} | {3} | {4}{5} | {4}{6:.1f} | {7} | {8} |\n",
               std::filesystem::path(path).stem().string(), graph.boxes.size(), graph.edges.size(),
               format_seconds(ours), peer ? "" : "> ", format_seconds(theirs), theirs / ours,
               testing::count_crossings(graph, lay_out(graph)),
               peer ? std::to_string(testing::count_crossings(graph, *peer)) : "");
    std::fflush(stdout);
}

/// In a process of its own, so that the peak is that of this size.
void measure_growth(int nodes) {
    std::fflush(stdout);
    if (::fork() == 0) {
        const std::int64_t before = usage_of(RUSAGE_SELF).ru_maxrss;
        const double seconds = best_seconds(bare_graph(testing::training_model(nodes)));
        fmt::print("| {} | {} | {} |\n", format_count(nodes), format_seconds(seconds),
                   format_bytes(1024 * (usage_of(RUSAGE_SELF).ru_maxrss - before)));
        std::fflush(stdout);
        ::_exit(0);
    }
    ::wait(nullptr);
}

}  // namespace

int main(int argc, char** argv) try {
    fmt::print("| Nodes | CPU time | Memory |\n|---|---|---|\n");
    for (const int nodes : {1000, 10'000, 100'000}) {
        measure_growth(nodes);
    }
    fmt::print("\n| Graph | Boxes | Edges | opscope | dot | Times faster | Crossings | dot's crossings |\n");
    fmt::print("|---|---|---|---|---|---|---|---|\n");
    for (int at = 2; at < argc; ++at) {
        compare(argv[at], parse_real(argv[1]).value_or(120));
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
