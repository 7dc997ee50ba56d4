// cond, while_loop, scan, map, and the wrappers of no_grad and autocast.
#include "exec/ops/control.h"

#include "dialects/torch/ops.h"
#include "exec/ops/indexing.h"
#include "exec/torch/aliases.h"
#include "exec/torch/families.h"

namespace opscope::exec::torch {
namespace {

std::size_t count_in(const Lowering& n, const char* attribute) {
    return static_cast<std::size_t>(n.attributes.integer(attribute, 0));
}

Slots conditional(const Lowering& n) {
    require_tracked_aliases(n);
    return branch(
        n.b, n.in(0), [&](const Slots&) { return n.inline_body(0, n.from(1)); },
        [&](const Slots&) { return n.inline_body(1, n.from(1)); });
}

/// Each pass tests the condition, and then runs the body or else ends the loop. So each graph is lowered once.
Slots while_loop(const Lowering& n) {
    require_tracked_aliases(n);
    Builder& b = n.b;
    const Slots carried = part(n.inputs, 0, count_in(n, dialects::torch::kCarried));
    const Slots others = n.from(carried.size());
    return loop(b, {}, b.number(DType::Bool, 1), carried, [&](const Slots& given) {
        const Slots states = part(given, 1);
        const Slot goes_on = nth(n.inline_body(0, states + others), 0);
        const auto step = [&](const Slots&) { return n.inline_body(1, states + others); };
        return Slots{goes_on} + branch(b, goes_on, step, [&](const Slots&) { return Slots(states); });
    });
}

Slots scan_first_axis(const Lowering& n) {
    require_tracked_aliases(n);
    Builder& b = n.b;
    const Slots carried = part(n.inputs, 0, count_in(n, dialects::torch::kCarried));
    const Slots sequences = part(n.inputs, carried.size(), count_in(n, dialects::torch::kSequences));
    return loop(b, dimension(b, nth(sequences, 0), 0), {}, carried, [&](const Slots& given) {
        Slots arguments = part(given, 1);
        for (const Slot sequence : sequences) {
            arguments.push_back(index(b, sequence, {Index::scalar(given[0])}));
        }
        return Slots{given[0]} + n.inline_body(0, arguments + n.from(carried.size() + sequences.size()));
    });
}

Slots wrapped(const Lowering& n) {
    require_tracked_aliases(n);
    const Slots own = part(n.inputs, 0, n.inputs.size() - dialects::torch::alias_count(n.node));
    return with_aliases(n, n.inline_body(0, own));
}

}  // namespace

void add_control(Converters& all) {
    all.add("higher_order.cond", conditional);
    all.add("higher_order.while_loop", while_loop);
    all.add("higher_order.scan higher_order.map_impl", scan_first_axis);
    all.add("higher_order.wrap_with_set_grad_enabled higher_order.wrap_with_autocast", wrapped);
}

}  // namespace opscope::exec::torch
