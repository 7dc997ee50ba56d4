// A write through a view goes back up the views that led to it, and the other views are then taken again.
#include "exec/torch/aliases.h"

#include <map>

#include "base/word_list.h"
#include "exec/ops/indexing.h"
#include "exec/torch/converters.h"
#include "exec/torch/families.h"
#include "exec/torch/views.h"

namespace opscope::exec::torch {
namespace {

/// One result of a view op that was lowered earlier.
struct ViewStep {
    const Node* node = nullptr;
    std::uint32_t output = 0;
    Slots inputs;
};

Slots earlier_inputs(const Lowering& n, const Node& node) {
    const std::vector<Site>& sites = n.b.program().sites;
    const auto site = std::ranges::find(sites.rbegin(), sites.rend(), &node, &Site::node);
    if (site == sites.rend() || site->inputs.empty()) {
        fail("it writes through a view of nothing");
    }
    return site->inputs;
}

/// The views that lead from the whole tensor to this one.
std::vector<ViewStep> views_to(const Lowering& n, ValueId value, ValueId whole) {
    std::vector<ViewStep> steps;
    while (value != whole && n.graph.producer(value) != nullptr) {
        const Node& maker = *n.graph.producer(value);
        const std::uint32_t output = n.graph.values[value].output_index;
        const auto viewed = std::ranges::find(maker.views, output, &Alias::output);
        const auto written = std::ranges::find(maker.destroys, output, &Alias::output);
        if (viewed == maker.views.end() && written == maker.destroys.end()) {
            break;
        }
        n.b.spend(sizeof(ValueId));
        if (viewed != maker.views.end() && !definition_of(n.model, n.graph, maker).has(Trait::Relabels)) {
            steps.push_back({&maker, output, earlier_inputs(n, maker)});
        }
        value = maker.inputs[viewed != maker.views.end() ? viewed->input : written->input];
    }
    std::ranges::reverse(steps);
    return steps;
}

Slot take_view(const Lowering& n, ViewStep step, Slot of) {
    step.inputs[0] = of;
    const Lowering again = n.of(*step.node, step.inputs);
    const Converter* convert = torch_converters().find(again.definition.name);
    if (convert == nullptr || !step.node->destroys.empty() || !step.node->bodies.empty()) {
        fail("it writes through a view that has no kernel");
    }
    return nth((*convert)(again), step.output);
}

/// `parent`, with `values` in the place of that view of it.
Slot put_back(const Lowering& n, const ViewStep& step, Slot parent, Slot values) {
    Builder& b = n.b;
    const Lowering view = n.of(*step.node, step.inputs);
    if (among(view.definition.name, "select slice")) {
        return update(b, parent, basic_indices(Arguments(view)), values, ScalarOp::Assign);
    }
    if (among(view.definition.name, "view reshape flatten unflatten squeeze unsqueeze")) {
        return reshape_like(b, values, parent);
    }
    const Slot places = take_view(n, step, counting(b, shape_of(b, parent)));
    return assigned_at(b, parent, places, values);
}

Slot written_whole(const Lowering& n, std::size_t written, std::size_t whole, Slot values) {
    const std::vector<ViewStep> steps = views_to(n, nth(n.node.inputs, written), n.node.inputs[whole]);
    Slots parents{n.in(whole)};
    for (std::size_t at = 0; at + 1 < steps.size(); ++at) {
        parents.push_back(take_view(n, steps[at], parents.back()));
    }
    values = cast(n.b, values, n.b.dtype(parents[0]));
    for (std::size_t at = steps.size(); at-- > 0;) {
        values = put_back(n, steps[at], parents[at], values);
    }
    return values;
}

}  // namespace

void require_tracked_aliases(const Lowering& n) {
    if (n.attributes.has(dialects::torch::kUntrackedAliases)) {
        fail(
            "it writes to memory that other tensors share in a way that opscope cannot follow; export the program "
            "after run_decompositions()");
    }
}

Slots with_aliases(const Lowering& n, Slots results) {
    const std::size_t count = dialects::torch::alias_count(n.node);
    const Integers written = n.attributes.integers(dialects::torch::kAliases);
    results.resize(n.node.outputs.size() - count);
    std::map<std::size_t, std::pair<ValueId, Slot>> wholes;  // by the written input
    for (std::size_t alias = 0; alias < count; ++alias) {
        const auto target = static_cast<std::size_t>(written[alias]);
        const std::size_t input = n.node.inputs.size() - count + alias;
        const auto whole = wholes.find(target);
        if (whole == wholes.end()) {
            const auto write = std::ranges::find(n.node.destroys, target, &Alias::input);
            if (write == n.node.destroys.end()) {
                fail("it does not write to input {}", target);
            }
            results.push_back(written_whole(n, target, input, nth(results, write->output)));
            wholes[target] = {n.node.inputs[input], results.back()};
            continue;
        }
        Slot view = whole->second.second;
        for (const ViewStep& step : views_to(n, n.node.inputs[input], whole->second.first)) {
            view = take_view(n, step, view);
        }
        results.push_back(view);
    }
    return results;
}

}  // namespace opscope::exec::torch
