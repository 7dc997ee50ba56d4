// The three tree ensemble ops, whose attributes are tables with one list for each column.
#include <cmath>
#include <map>
#include <set>

#include "base/text.h"
#include "exec/onnx/families.h"
#include "exec/onnx/forest.h"
#include "exec/onnx/scores.h"

namespace opscope::exec::onnx {
namespace {

/// A column that is absent holds zeros.
template <class T>
std::vector<T> with_rows(std::vector<T> values, std::size_t rows, std::string_view name) {
    if (!values.empty() && values.size() != rows) {
        fail("{} has {} entries, not {}", name, values.size(), rows);
    }
    values.resize(rows);
    return values;
}

Integers column(const Lowering& n, const std::string& name, std::size_t rows) {
    return with_rows(n.attributes.integers(name), rows, name);
}

Reals real_column(const Lowering& n, const std::string& name, std::size_t rows) {
    return with_rows(reals(n, name), rows, name);
}

/// The columns that all three ops have. `next` is left as the file numbers it.
std::vector<Forest::Node> read_nodes(const Lowering& n, const Integers& tests, const std::string& thresholds_name) {
    const std::size_t rows = tests.size();
    const Integers features = column(n, "nodes_featureids", rows);
    const Integers missing = column(n, "nodes_missing_value_tracks_true", rows);
    const Integers if_false = column(n, "nodes_falsenodeids", rows);
    const Integers if_true = column(n, "nodes_truenodeids", rows);
    const Reals thresholds = real_column(n, thresholds_name, rows);
    std::vector<Forest::Node> nodes;
    for (std::size_t at = 0; at < rows; ++at) {
        if (tests[at] < 0 || tests[at] > static_cast<int>(Forest::Test::Leaf)) {
            fail("node {} of its trees has an unknown mode", at);
        }
        nodes.push_back({static_cast<Forest::Test>(tests[at]),
                         missing[at] != 0,
                         features[at],
                         thresholds[at],
                         {if_false[at], if_true[at]}});
    }
    return nodes;
}

/// TreeEnsembleRegressor and TreeEnsembleClassifier, whose columns of votes begin with `prefix`.
Forest read_named_forest(const Lowering& n, const std::string& prefix, std::int64_t targets) {
    static const auto kModes =
        opscope::split("BRANCH_LEQ BRANCH_LT BRANCH_GTE BRANCH_GT BRANCH_EQ BRANCH_NEQ  LEAF", ' ');
    Integers tests;
    for (const std::string& mode : texts(n, "nodes_modes")) {
        tests.push_back(std::ranges::find(kModes, mode) - kModes.begin());
    }
    Forest forest{read_nodes(n, tests, "nodes_values"), {}, targets};
    const Integers trees = column(n, "nodes_treeids", tests.size());
    const Integers ids = column(n, "nodes_nodeids", tests.size());
    std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> rows;
    std::set<std::int64_t> begun;
    for (std::int64_t at = 0; at < std::ssize(ids); ++at) {
        rows[{trees[at], ids[at]}] = at;
        forest.roots.insert(forest.roots.end(), begun.insert(trees[at]).second ? 1 : 0, at);
    }
    const auto row_of = [&](std::int64_t tree, std::int64_t id) {
        const auto found = rows.find({tree, id});
        if (found == rows.end()) {
            fail("tree {} has no node {}", tree, id);
        }
        return found->second;
    };
    for (std::size_t at = 0; at < ids.size(); ++at) {
        if (Forest::Node& node = forest.nodes[at]; node.test != Forest::Test::Leaf) {
            node.next = {row_of(trees[at], node.next[0]), row_of(trees[at], node.next[1])};
        }
    }
    const Reals weights = reals(n, prefix + "_weights");
    const Integers vote_trees = column(n, prefix + "_treeids", weights.size());
    const Integers vote_nodes = column(n, prefix + "_nodeids", weights.size());
    const Integers vote_targets = column(n, prefix + "_ids", weights.size());
    for (std::size_t at = 0; at < weights.size(); ++at) {
        forest.nodes[row_of(vote_trees[at], vote_nodes[at])].votes.push_back({vote_targets[at], weights[at]});
    }
    return forest;
}

Slot scores_of(const Lowering& n, Forest forest, const Reals& base) {
    const Slot scores = evaluate_forest(n.b, std::move(forest), samples(n, DType::Float64));
    return add_optional(n.b, scores, base.empty() ? Slot() : constant_reals(n.b, DType::Float64, base));
}

Slot regressor(const Lowering& n) {
    Forest forest = read_named_forest(n, "target", n.attributes.integer("n_targets", 1));
    constexpr std::array kAggregates{Forest::Aggregate::Sum, Forest::Aggregate::Average, Forest::Aggregate::Min,
                                     Forest::Aggregate::Max};
    forest.aggregate = kAggregates[choice(n, "aggregate_function", "SUM AVERAGE MIN MAX")];
    return post_transform(n.b, scores_of(n, std::move(forest), reals(n, "base_values")), post_transform_of(n));
}

/// With two classes, exporters give votes for only one: the second's probability, or its margin.
Slots classifier(const Lowering& n) {
    Builder& b = n.b;
    const Array labels = class_labels(n, "classlabels_int64s");
    const Integers voted = n.attributes.integers("class_ids");
    const PostTransform transform = post_transform_of(n);
    Forest forest = read_named_forest(n, "class", labels.size());
    const Reals base = reals(n, "base_values");
    if (labels.size() != 2 || std::set(voted.begin(), voted.end()).size() != 1) {
        const Slot scores = scores_of(n, std::move(forest), base);
        return {best_label(b, labels, scores), post_transform(b, scores, transform)};
    }
    const bool probability = transform == PostTransform::None &&
                             std::ranges::all_of(reals(n, "class_weights"), [](double weight) { return weight >= 0; });
    const Slot second = split_evenly(b, scores_of(n, std::move(forest), base), 1, 2)[voted[0] == 0 ? 0 : 1];
    const Slot scores = both_classes(b, second, probability ? 1 : 0);
    return {best_label(b, labels, scores), post_transform(b, scores, transform)};
}

/// TreeEnsemble keeps its leaves in a table of their own, and ends each set of members with a NaN.
Slot ensemble(const Lowering& n) {
    Forest forest{read_nodes(n, n.attributes.integers("nodes_modes"), "nodes_splits"),
                  n.attributes.integers("tree_roots"), n.attributes.integer("n_targets", 1)};
    const std::int64_t aggregate = n.attributes.integer("aggregate_function", 1);
    if (aggregate < 0 || aggregate > static_cast<int>(Forest::Aggregate::Max)) {
        fail("there is no kernel for aggregate_function {}", aggregate);
    }
    forest.aggregate = static_cast<Forest::Aggregate>(aggregate);
    const std::size_t rows = forest.nodes.size();
    const std::array ends{column(n, "nodes_falseleafs", rows), column(n, "nodes_trueleafs", rows)};
    const Reals members = reals(n, "membership_values");
    auto member = members.begin();
    for (std::size_t at = 0; at < rows; ++at) {
        Forest::Node& node = forest.nodes[at];
        for (std::size_t side = 0; side < 2; ++side) {
            node.next[side] += ends[side][at] != 0 ? static_cast<std::int64_t>(rows) : 0;
        }
        if (node.test == Forest::Test::Member) {
            const auto end = std::find_if(member, members.end(), [](double value) { return std::isnan(value); });
            node.members.assign(member, end);
            member = end != members.end() ? end + 1 : end;
        }
    }
    const Reals weights = reals(n, "leaf_weights");
    const Integers targets = column(n, "leaf_targetids", weights.size());
    for (std::size_t at = 0; at < weights.size(); ++at) {
        forest.nodes.push_back({.votes = {{targets[at], weights[at]}}});
    }
    return cast(n.b, post_transform(n.b, scores_of(n, std::move(forest), {}), post_transform_of(n)),
                n.b.dtype(n.in(0)));
}

}  // namespace

void add_trees(Converters& all) {
    all.add("ai.onnx.ml.TreeEnsembleRegressor", regressor);
    all.add("ai.onnx.ml.TreeEnsembleClassifier", classifier);
    all.add("ai.onnx.ml.TreeEnsemble", ensemble);
}

}  // namespace opscope::exec::onnx
