#include "exec/compare.h"

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "base/text.h"
#include "exec/compare/divergence.h"
#include "exec/compare/interfaces.h"
#include "exec/compare/output_error.h"
#include "exec/compare/pairing.h"
#include "exec/compare/retype.h"

namespace opscope {
namespace exec {
namespace {

/// Two sides, from their outputs to the place where they part.
class RunComparison {
public:
    RunComparison(const Model& first, const Model& second, const CompareOptions& options, std::size_t reference)
        : options_(options),
          reference_(reference),
          runs_{SketchedRun(first, SketchedRun::sums_for(first, second)),
                SketchedRun(second, SketchedRun::sums_for(first, second))},
          pairs_(runs_[0], runs_[1], reference) {
        result_.tolerance = options.tolerance;
    }

    SketchedRun& sketches(std::size_t side) { return runs_[side]; }
    std::vector<std::string>& notes() { return result_.notes; }

    /// One run for the time, which nothing disturbs, and one call for the sketches. Gives the outputs.
    std::vector<Array> run_side(std::size_t side, const RunOptions& options) {
        const Profile profile = run(model(side), options).profile;
        result_.costs[side] = {profile.seconds_per_call, profile.spread, profile.peak_bytes};
        if (side == 0) {
            result_.notes.insert(result_.notes.end(), profile.notes.begin(), profile.notes.end());
        }
        return observe(model(side), options, runs_[side]);
    }

    void run_both() {
        const auto positions = pair_outputs(model(0), model(1), result_.notes);
        const std::vector<Array> first = run_side(0, options_.run);
        const std::vector<Array> second =
            run_side(1, options_for_second(model(0), runs_[0].inputs(), model(1), options_.run));
        for (const auto& [own, other] : positions) {
            add_output({own, other}, first[own], second[other]);
        }
    }

    void add_output(std::array<std::size_t, 2> positions, const Array& first, const Array& second) {
        OutputError error = reference_ == 0 ? output_error(first, second) : output_error(second, first);
        error.name = output_name(model(0), positions[0]);
        const auto slot = [&](std::size_t side) {
            return runs_[side].top_slot(model(side).top().outputs[positions[side]]);
        };
        pairs_.offer({.slots = {slot(0), slot(1)}, .is_certain = true});
        outputs_.push_back(slot(0));
        if (error.error > options_.tolerance) {
            differing_.push_back(slot(0));
        }
        result_.outputs.push_back(std::move(error));
    }

    Agreement finish_in_place() {
        pair_in_place(pairs_);
        return finish(nullptr);
    }

    Agreement finish_by_matching() {
        const bool is_one_family = model(0).family == model(1).family;
        Diff changes = is_one_family ? diff(model(0), model(1)) : Diff();
        // Hashing every weight takes as long as a few calls, so it is done only where it can give a reason.
        if (!differing_.empty() && !changes.other_values.empty()) {
            changes = diff(model(0), model(1), {.weights = true});
        }
        pair_graphs(pairs_, is_one_family ? &changes : nullptr, outputs_);
        return finish(is_one_family ? &changes : nullptr);
    }

private:
    const Model& model(std::size_t side) const { return runs_[side].flow().model(); }

    Agreement finish(const Diff* changes) {
        const Stretches stretches(pairs_, changes);
        result_.partners = partner_errors(stretches);
        for (Flow::SlotId slot = 0; slot < pairs_.all().size(); ++slot) {
            const SketchedValue* value = runs_[0][slot];
            result_.values += value != nullptr && (value->sketch.is_real() || pairs_[slot].error > 0) ? 1 : 0;
        }
        if (!differing_.empty()) {
            result_.first_divergence = first_divergence(stretches, differing_, options_.tolerance);
        }
        return std::move(result_);
    }

    const CompareOptions& options_;
    std::size_t reference_;
    std::array<SketchedRun, 2> runs_;
    ValuePairs pairs_;
    std::vector<Flow::SlotId> outputs_;
    std::vector<Flow::SlotId> differing_;
    Agreement result_;
};

/// The values of the top level by each name that a framework may know them by.
std::unordered_map<std::string, ValueId> values_by_name(const Graph& graph) {
    std::unordered_map<std::string, ValueId> values;
    for (std::size_t position = 0; position < graph.outputs.size(); ++position) {
        values.emplace(graph.values[graph.outputs[position]].name, graph.outputs[position]);
        values.emplace("arr_" + std::to_string(position), graph.outputs[position]);
    }
    for (ValueId id = 0; id < graph.values.size(); ++id) {
        values.emplace(graph.values[id].name, id);
    }
    for (const Node& node : graph.nodes) {
        if (!node.outputs.empty() && node.outputs[0] != kNone) {
            values.emplace(node.name, node.outputs[0]);
        }
    }
    values.erase("");
    return values;
}

/// By value. Adds a note of the arrays that the graph has no value for.
std::unordered_map<ValueId, Array> expected_by_value(const Graph& graph, const std::vector<NamedArray>& expected,
                                                     std::vector<std::string>& notes) {
    const auto values = values_by_name(graph);
    std::unordered_map<ValueId, Array> arrays;
    std::vector<std::string> unknown;
    for (const auto& [name, array] : expected) {
        const auto found = values.find(name);
        if (found != values.end() && array.has_data()) {
            arrays.emplace(found->second, array);
        } else if (expected.size() == 1 && graph.outputs.size() == 1 && array.has_data()) {
            arrays.emplace(graph.outputs[0], array);
        } else {
            unknown.push_back(quoted(name));
        }
    }
    if (!unknown.empty()) {
        notes.push_back("not compared, since the graph has no such value: " + shorten(join(unknown, ", "), 200));
    }
    return arrays;
}

}  // namespace
}  // namespace exec

Agreement compare_graphs(const Model& first, const Model& second, const CompareOptions& options) {
    exec::require_comparable_weights(first, second);
    exec::RunComparison comparison(first, second, options, 0);
    comparison.run_both();
    return comparison.finish_by_matching();
}

Agreement compare_precision(const Model& model, DType type, const CompareOptions& options) {
    const Model retyped = exec::with_floats_as(model, type);
    exec::RunComparison comparison(model, retyped, options, 0);
    comparison.run_both();
    return comparison.finish_in_place();
}

Agreement compare_expected(const Model& model, const std::vector<NamedArray>& expected, const CompareOptions& options) {
    const Graph& graph = model.top();
    exec::RunComparison comparison(model, model, options, 1);
    const auto arrays = exec::expected_by_value(graph, expected, comparison.notes());
    std::vector<std::size_t> given;
    std::vector<std::string> missing;
    for (std::size_t position = 0; position < graph.outputs.size(); ++position) {
        if (arrays.contains(graph.outputs[position])) {
            given.push_back(position);
        } else {
            missing.push_back(exec::output_name(model, position));
        }
    }
    const std::string names = shorten(join(missing, ", "), 200);
    if (given.empty()) {
        throw InputError(fmt::format("the expected values hold no output of {}; name them {}, or arr_0 and so on",
                                     printable(model.file), names));
    }
    if (!missing.empty()) {
        comparison.notes().push_back("not compared, since no value is expected for it: " + names);
    }
    const std::vector<Array> outputs = comparison.run_side(0, options.run);
    for (const auto& [value, array] : arrays) {
        comparison.sketches(1).add(comparison.sketches(1).top_slot(value), array);
    }
    for (const std::size_t position : given) {
        comparison.add_output({position, position}, outputs[position], arrays.at(graph.outputs[position]));
    }
    return comparison.finish_in_place();
}

}  // namespace opscope
