#include "formats/torch/op_alignment.h"

#include <algorithm>

namespace opscope::torch {
namespace {

/// Nodes are aligned a stretch at a time, which keeps the work linear.
constexpr std::size_t kStretch = 256;

using Matches = std::vector<OpMatch>;

std::span<const OpKey> window_of(std::span<const OpKey> keys, std::size_t first, std::size_t count) {
    return keys.subspan(first, std::min(count, keys.size() - first));
}

/// The best common subsequence. Passing over an op costs a little, so that it stays within one call.
Matches align_stretch(std::span<const OpKey> nodes, std::span<const OpKey> ops) {
    constexpr int kForName = 6;
    constexpr int kForShape = 3;
    const std::size_t width = ops.size() + 1;
    std::vector<int> best((nodes.size() + 1) * width);
    const auto from = [&](std::size_t node, std::size_t op) -> int& { return best[node * width + op]; };
    const auto with_match = [&](std::size_t node, std::size_t op) {
        if (nodes[node].name != ops[op].name) {
            return -1;
        }
        const bool has_same_shape = nodes[node].shape != 0 && nodes[node].shape == ops[op].shape;
        return from(node + 1, op + 1) + kForName + (has_same_shape ? kForShape : 0);
    };
    for (std::size_t node = nodes.size(); node-- > 0;) {
        for (std::size_t op = ops.size(); op-- > 0;) {
            from(node, op) = std::max({with_match(node, op), from(node + 1, op), from(node, op + 1) - 1});
        }
    }
    Matches matches;
    for (std::size_t node = 0, op = 0; from(node, op) > 0;) {
        if (from(node, op) == with_match(node, op)) {
            matches.push_back({node++, op++});
        } else if (from(node, op) == from(node + 1, op)) {
            ++node;
        } else {
            ++op;
        }
    }
    return matches;
}

/// One call, from about `first_op` on. Empty if its start is not there.
Matches align_call(std::span<const OpKey> nodes, std::span<const OpKey> ops, std::size_t first_op) {
    Matches call;
    for (std::size_t first_node = 0; first_node < nodes.size();) {
        const std::span<const OpKey> stretch = window_of(nodes, first_node, kStretch);
        // The matches near the end of a stretch are made again with what follows in sight.
        const bool is_last = first_node + stretch.size() == nodes.size();
        const std::size_t settled = is_last ? stretch.size() : stretch.size() / 2;
        for (const OpMatch& match : align_stretch(stretch, window_of(ops, first_op, 2 * stretch.size() + 64))) {
            if (match.node < settled) {
                call.push_back({first_node + match.node, first_op + match.op});
            }
        }
        if (!is_last && call.size() < (first_node + settled) / 8) {
            return {};
        }
        first_op = call.empty() ? first_op : call.back().op + 1;
        first_node += settled;
    }
    return call;
}

}  // namespace

std::vector<Matches> align_calls(std::span<const OpKey> nodes, std::span<const OpKey> ops, std::size_t fewest) {
    std::vector<Matches> calls;
    std::size_t most = 0;
    for (std::size_t next = 0; next < ops.size();) {
        Matches call = align_call(nodes, ops, next);
        if (call.size() < std::max<std::size_t>(fewest, 1)) {
            next += std::min(nodes.size(), kStretch) / 4 + 1;
            continue;
        }
        next = call.back().op + 1;
        most = std::max(most, call.size());
        calls.push_back(std::move(call));
    }
    std::erase_if(calls, [&](const Matches& call) { return 5 * call.size() < 4 * most; });
    return calls;
}

}  // namespace opscope::torch
