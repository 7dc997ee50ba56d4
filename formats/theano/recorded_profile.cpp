#include "formats/theano/recorded_profile.h"

#include <algorithm>
#include <map>

#include "formats/theano/objects.h"

namespace opscope::theano {
namespace {

using pickle::Object;

/// From Aesara on, a key is (graph, node).
pickle::Ref node_key(const Object& key) {
    return (key.is_sequence() ? key.at(1) : key).ref();
}

std::vector<std::int64_t> integers(const Object& sequence) {
    std::vector<std::int64_t> values;
    for (const Object& item : sequence.elements()) {
        values.push_back(item.integer().value_or(0));
    }
    return values;
}

/// Shapes are there only when the function ran with profile_memory.
void add_outputs(const Object& stats, const Graph& graph, const std::unordered_map<pickle::Ref, NodeIndex>& nodes,
                 std::map<NodeIndex, NodeProfile>& found) {
    for (const auto& [variable, shape] : stats["variable_shape"].entries()) {
        const auto node = nodes.find(owner_of(variable).ref());
        if (node == nodes.end() || !found.contains(node->second) || !shape.is_sequence()) {
            continue;
        }
        const std::vector<ValueId>& outputs = graph.nodes[node->second].outputs;
        const auto index = static_cast<std::size_t>(index_of(variable));
        if (index < outputs.size()) {
            NodeProfile& entry = found[node->second];
            entry.outputs.resize(outputs.size());
            OutputRecord& record = entry.outputs[index];
            record = {graph.values[outputs[index]].type.dtype, integers(shape)};
            record.bytes = std::min(tensor_type(record.dtype, record.shape).bytes().value_or(0), std::int64_t{1} << 48);
            entry.bytes += record.bytes;
        }
    }
}

}  // namespace

void add_recorded_profile(const Object& stats, const Graph& graph,
                          const std::unordered_map<pickle::Ref, NodeIndex>& nodes, Profile& profile) {
    std::map<NodeIndex, NodeProfile> found;
    for (const auto& [key, seconds] : stats["apply_time"].entries()) {
        if (const auto node = nodes.find(node_key(key)); node != nodes.end()) {
            const Node& timed = graph.nodes[node->second];
            const auto on_gpu = [&](ValueId output) { return graph.values[output].type.on_gpu; };
            found[node->second] = {.node = {node->second},
                                   .op = timed.op,
                                   .seconds = seconds.real().value_or(0),
                                   .device = std::ranges::any_of(timed.outputs, on_gpu) ? "gpu" : "cpu"};
        }
    }
    for (const auto& [key, calls] : stats["apply_callcount"].entries()) {
        if (const auto node = nodes.find(node_key(key)); node != nodes.end() && found.contains(node->second)) {
            found[node->second].calls = calls.integer().value_or(0);
        }
    }
    add_outputs(stats, graph, nodes, found);
    for (auto& [index, entry] : found) {
        profile.device = entry.device == "gpu" ? "gpu" : profile.device;
        profile.nodes.push_back(std::move(entry));
    }
    if (const std::int64_t calls = stats["fct_callcount"].integer().value_or(0); calls > 0) {
        profile.calls = std::max(profile.calls, calls);
        profile.seconds_per_call += stats["fct_call_time"].real().value_or(0) / static_cast<double>(calls);
    }
}

}  // namespace opscope::theano
