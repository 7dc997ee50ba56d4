#include "exec/onnx/forest.h"

#include <cmath>

namespace opscope::exec::onnx {
namespace {

using Test = Forest::Test;

void require_index(std::int64_t index, std::int64_t size, std::string_view what) {
    if (index < 0 || index >= size) {
        fail("its trees have no {} {}", what, index);
    }
}

/// Takes away nodes that nothing leads to until none is left, which a cycle prevents.
void require_no_cycle(const Forest& forest) {
    Integers parents(forest.nodes.size());
    const auto children = [&](const Forest::Node& node) {
        return std::span(node.next).first(node.test == Test::Leaf ? 0 : 2);
    };
    for (const Forest::Node& node : forest.nodes) {
        for (const std::int64_t child : children(node)) {
            require_index(child, std::ssize(parents), "node");
            ++parents[child];
        }
    }
    Integers free;
    for (std::int64_t at = 0; at < std::ssize(parents); ++at) {
        free.insert(free.end(), parents[at] == 0 ? 1 : 0, at);
    }
    for (std::size_t done = 0; done < free.size(); ++done) {
        for (const std::int64_t child : children(forest.nodes[free[done]])) {
            free.insert(free.end(), --parents[child] == 0 ? 1 : 0, child);
        }
    }
    if (free.size() != parents.size()) {
        fail("its trees have a cycle");
    }
}

/// Checks the forest, and gives the number of features that it reads.
std::int64_t checked_features(const Forest& forest) {
    require_no_cycle(forest);
    std::ranges::for_each(forest.roots,
                          [&](std::int64_t root) { require_index(root, std::ssize(forest.nodes), "node"); });
    std::int64_t features = 0;
    for (const Forest::Node& node : forest.nodes) {
        std::ranges::for_each(node.votes,
                              [&](const Forest::Vote& vote) { require_index(vote.target, forest.targets, "target"); });
        if (node.test != Test::Leaf) {
            require_index(node.feature, std::numeric_limits<std::int32_t>::max(), "feature");
            features = std::max(features, node.feature + 1);
        }
    }
    return features;
}

bool passes(const Forest::Node& node, double x) {
    if (node.missing_passes && std::isnan(x)) {
        return true;
    }
    switch (node.test) {
        case Test::LessEqual: return x <= node.threshold;
        case Test::Less: return x < node.threshold;
        case Test::GreaterEqual: return x >= node.threshold;
        case Test::Greater: return x > node.threshold;
        case Test::Equal: return x == node.threshold;
        case Test::NotEqual: return x != node.threshold;
        default: return std::ranges::find(node.members, x) != node.members.end();
    }
}

/// One tree at a time, so that it stays in the cache. NaN marks a score that has no vote yet.
void run_forest(Call& call, const Forest& forest) {
    using Aggregate = Forest::Aggregate;
    const Tensor x = call.contiguous(call.in(0));
    const std::int64_t count = x.dim(0);
    const std::int64_t width = x.dim(1);
    const Tensor& result = call.out(0, DType::Float64, {count, forest.targets});
    const std::span scores(result.data<double>(), static_cast<std::size_t>(result.size()));
    const bool extreme = forest.aggregate == Aggregate::Min || forest.aggregate == Aggregate::Max;
    std::ranges::fill(scores, extreme ? NAN : 0);
    for (const std::int64_t root : forest.roots) {
        for (std::int64_t sample = 0; sample < count; ++sample) {
            call.throw_if_stopped();
            const Forest::Node* node = &forest.nodes[root];
            while (node->test != Test::Leaf) {
                node =
                    &forest.nodes[node->next[passes(*node, x.data<double>()[sample * width + node->feature]) ? 1 : 0]];
            }
            for (const auto& [target, weight] : node->votes) {
                double& score = scores[sample * forest.targets + target];
                if (extreme) {
                    score = forest.aggregate == Aggregate::Min ? std::fmin(score, weight) : std::fmax(score, weight);
                } else {
                    score += weight;
                }
            }
        }
    }
    const auto divisor = static_cast<double>(forest.aggregate == Aggregate::Average ? forest.roots.size() : 1);
    for (double& score : scores) {
        score = extreme && std::isnan(score) ? 0 : score / divisor;
    }
}

}  // namespace

Slot evaluate_forest(Builder& b, Forest forest, Slot samples) {
    const std::int64_t features = checked_features(forest);
    return on_host(b, "tree ensembles", {samples}, DType::Float64,
                   [features, shared = std::make_shared<const Forest>(std::move(forest))](Call& call) {
                       if (call.in(0).dim(1) < features) {
                           fail("the trees read {} features, and a sample has {}", features, call.in(0).dim(1));
                       }
                       run_forest(call, *shared);
                   });
}

}  // namespace opscope::exec::onnx
