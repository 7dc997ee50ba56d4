// If, Loop and Scan.
#include "exec/ops/control.h"

#include "exec/onnx/common.h"
#include "exec/onnx/families.h"
#include "exec/ops/indexing.h"

namespace opscope::exec::onnx {
namespace {

Slots conditional(const Lowering& n) {
    return branch(
        n.b, n.in(0), [&](const Slots&) { return n.inline_body(0, {}); },
        [&](const Slots&) { return n.inline_body(1, {}); });
}

/// A loop of no steps never saw what it would stack, so the empty stack takes the shape that the body declares.
Slot shape_empty_stack(const Lowering& n, Slot stack, std::size_t body_output) {
    const Graph& body = n.body_graph();
    const ValueId id = nth(body.outputs, body_output);
    Dims shape{0};
    for (const Dim& dim : id != kNone ? body.values[id].type.shape.value_or(std::vector<Dim>()) : std::vector<Dim>()) {
        shape.push_back(std::max<std::int64_t>(dim.size, 0));
    }
    return reshape_by(n.b, {stack},
                      [shape](Call& call) { return call.in(0).dim(0) == 0 ? shape : call.in(0).shape(); });
}

Slots loop_node(const Lowering& n) {
    Builder& b = n.b;
    const Slots carried = n.from(std::min<std::size_t>(n.inputs.size(), 2));
    const Slot yes = b.number(DType::Bool, 1);
    Slots results = loop(b, n.optional(0), n.optional(1) ? n.in(1) : yes, carried, [&](const Slots& inputs) {
        return n.inline_body(0, Slots{inputs[0], yes} + part(inputs, 1));
    });
    for (std::size_t at = carried.size(); at < results.size(); ++at) {
        results[at] = shape_empty_stack(n, results[at], at + 1);
    }
    return results;
}

std::int64_t setting(const Lowering& n, std::string_view name, std::size_t at) {
    const Integers values = n.attributes.integers(name);
    return at < values.size() ? values[at] : 0;
}

/// Runs `body` on the states and one row of each sequence. Gives the last states, then the rest stacked.
Slots scan_rows(Builder& b, const Slots& states, const Slots& sequences, const Emitter& body) {
    const Slot steps = compute_shape(b, sequences, {Use::Shape}, [](Call& call) {
        for (std::size_t at = 1; at < call.inputs(); ++at) {
            if (call.in(at).dim(0) != call.in(0).dim(0)) {
                fail("the sequences have lengths {} and {}", call.in(0).dim(0), call.in(at).dim(0));
            }
        }
        return Dims{call.in(0).dim(0)};
    });
    return loop(b, steps, {}, states, [&](const Slots& inputs) {
        Slots arguments = part(inputs, 1);
        for (const Slot sequence : sequences) {
            arguments.push_back(index(b, sequence, {Index::scalar(inputs[0])}));
        }
        return Slots{inputs[0]} + body(arguments);
    });
}

Slots scan_once(const Lowering& n, const Slots& inputs) {
    Builder& b = n.b;
    const auto count = static_cast<std::size_t>(n.attributes.at("num_scan_inputs").as_integer());
    const Slots states = part(inputs, 0, inputs.size() - count);
    Slots sequences = part(inputs, states.size());
    for (std::size_t at = 0; at < sequences.size(); ++at) {
        const Slot rows = move_axis(b, sequences[at], setting(n, "scan_input_axes", at), 0);
        const bool backwards = setting(n, n.node.opset < 9 ? "directions" : "scan_input_directions", at) != 0;
        sequences[at] = backwards ? flip(b, rows, {0}) : rows;
    }
    Slots results =
        scan_rows(b, states, sequences, [&](const Slots& arguments) { return n.inline_body(0, arguments); });
    for (std::size_t at = 0; states.size() + at < results.size(); ++at) {
        Slot& stack = results[states.size() + at];
        stack = shape_empty_stack(n, stack, states.size() + at);
        stack = setting(n, "scan_output_directions", at) != 0 ? flip(b, stack, {0}) : stack;
        stack = move_axis(b, stack, 0, setting(n, "scan_output_axes", at));
    }
    return results;
}

Slots scan_node(const Lowering& n) {
    if (n.node.opset >= 9) {
        return scan_once(n, n.inputs);
    }
    // In opset 8, everything has a leading batch axis.
    refuse_inputs(n, {0});
    return scan_rows(n.b, {}, n.from(1), [&](const Slots& sample) { return scan_once(n, sample); });
}

}  // namespace

void add_control(Converters& all) {
    all.add("If", conditional);
    all.add("Loop", loop_node);
    all.add("Scan", scan_node);
}

}  // namespace opscope::exec::onnx
