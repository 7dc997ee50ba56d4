// If, Loop, Scan and SequenceMap.
#include <algorithm>

#include "dialects/binding.h"
#include "dialects/onnx/ops.h"

namespace opscope::dialects::onnx {
namespace {

using Facts = std::vector<Fact>;

/// In opset 8 a Scan's first input holds the lengths of the sequences, and all others have a batch axis.
bool is_batched(const Node& node) {
    return node.opset > 0 && node.opset < 9;
}

Binding bind_loop(const Node& node, const Graph& /*body*/) {
    Binding binding = bind_from(node, 1);
    binding.input_from.insert(binding.input_from.begin(), kNone);
    binding.output_to.insert(binding.output_to.begin(), kNone);
    binding.first_input = "steps";
    return binding;
}

Binding bind_scan(const Node& node, const Graph& /*body*/) {
    Binding binding = bind_from(node, is_batched(node) ? 1 : 0);
    binding.first_input = "steps";
    return binding;
}

Fact stacked(const Fact& row, const Extent& count, std::int64_t axis) {
    Fact stack = type_only(row);
    if (stack.shape && stack.rank() < kHighestRank) {
        const auto position = static_cast<std::ptrdiff_t>(front_axis(axis, stack.rank() + 1));
        stack.shape->insert(stack.shape->begin() + position, count);
    } else {
        stack.shape.reset();
    }
    return stack;
}

Fact row_of(const Fact& stack, std::int64_t axis) {
    Fact row = type_only(stack);
    row.source = stack.source;
    if (row.shape) {
        row.shape = reduced(*row.shape, {axis}, false);
    }
    return row;
}

/// The counter and the condition come before the states.
Facts loop_arguments(const Inference& at, const Facts& states) {
    Facts arguments{{.dtype = DType::Int64}, {.dtype = DType::Bool, .contents = Extents{1}}};
    const Graph& body = at.model.graph_of(at.node.bodies.at(0));
    for (std::size_t position = 0; position < 2; ++position) {
        if (!body.values[body.inputs.at(position)].type.shape) {
            arguments[position].shape.emplace();
        }
    }
    arguments.insert(arguments.end(), states.begin(), states.end());
    return arguments;
}

/// What holds of the states at every step. An axis that a step changes becomes unknown.
Facts lasting_states(Inference& at) {
    constexpr int kMostTrials = 3;
    Facts states = at.facts_from(2);
    std::ranges::transform(states, states.begin(), type_only);
    for (int trial = 0; trial < kMostTrials && at.may_try_bodies(); ++trial) {
        const Facts outputs = at.solve_body(0, loop_arguments(at, states), Visit::Trial);
        bool is_settled = true;
        for (std::size_t state = 0; state < states.size(); ++state) {
            const Fact& next = outputs.at(state + 1);
            const Fact& first = at.has(state + 2) ? at.fact(state + 2) : next;
            is_settled = is_settled && (!states[state].shape || states[state].rank() == next.rank());
            for (std::int64_t axis = 0; is_settled && axis < states[state].rank(); ++axis) {
                const Extent& size = (*states[state].shape)[axis];
                const bool is_open_already = size != first.shape.value_or(*states[state].shape).at(axis);
                is_settled = is_open_already || size == (*next.shape)[axis];
            }
        }
        if (is_settled) {
            return states;
        }
        for (std::size_t state = 0; state < states.size(); ++state) {
            states[state] = either(states[state], outputs[state + 1]);
        }
    }
    for (Fact& state : states) {
        state.shape.reset();
    }
    return states;
}

void loop(Inference& at) {
    const Facts states = lasting_states(at);
    const Facts outputs = at.solve_body(0, loop_arguments(at, states));
    const bool goes_on = outputs.at(0).contents == Extents{1} && (!at.has(1) || at.scalar(1).is(1));
    Extent steps = goes_on && at.has(0) ? maximum(at.scalar(0), 0) : Extent::unknown();
    steps = steps.rests_on_data() ? Extent::unknown() : steps;
    at.repeats_body(steps);
    for (std::size_t output = 0; output < at.results.size(); ++output) {
        const Fact& inner = outputs.at(output + 1);
        // With no steps a state stays what it was.
        at.results[output] = output < states.size() ? either(inner, states[output]) : stacked(inner, steps, 0);
    }
}

std::int64_t scan_axis(const Inference& at, std::string_view attribute, std::size_t index) {
    const Integers axes = at.attributes.integers(attribute);
    return index < axes.size() ? axes[index] : 0;
}

Facts scan_once(Inference& at, Facts arguments) {
    const std::int64_t sequences = at.integer("num_scan_inputs");
    if (sequences < 1 || sequences > std::ssize(arguments)) {
        throw Undetermined();
    }
    const std::size_t states = arguments.size() - static_cast<std::size_t>(sequences);
    std::optional<Extent> steps;
    std::ranges::transform(arguments.begin(), arguments.begin() + static_cast<std::ptrdiff_t>(states),
                           arguments.begin(), type_only);
    for (std::size_t input = states; input < arguments.size(); ++input) {
        const std::int64_t axis = scan_axis(at, "scan_input_axes", input - states);
        if (const auto& shape = arguments[input].shape) {
            const Extent& length = (*shape)[front_axis(axis, std::ssize(*shape))];
            steps = at.same(steps.value_or(length), length, "the lengths of the sequences");
        }
        arguments[input] = row_of(arguments[input], axis);
    }
    Facts outputs = at.solve_body(0, std::move(arguments));
    const Extent count = steps.value_or(Extent::unknown());
    at.repeats_body(count);
    for (std::size_t output = 0; output < outputs.size(); ++output) {
        outputs[output] = output < states
                              ? type_only(outputs[output])
                              : stacked(outputs[output], count, scan_axis(at, "scan_output_axes", output - states));
    }
    return outputs;
}

void scan(Inference& at) {
    const bool has_batch = is_batched(at.node);
    Facts arguments = at.facts_from(has_batch ? 1 : 0);
    for (Fact& argument : arguments) {
        argument = has_batch ? row_of(argument, 0) : argument;
    }
    const Facts outputs = scan_once(at, std::move(arguments));
    at.repeats_body(at.body_runs.at(0) * (has_batch ? at.size(1, 0) : 1));
    for (std::size_t output = 0; output < at.results.size(); ++output) {
        at.results[output] = has_batch ? stacked(outputs.at(output), at.size(1, 0), 0) : outputs.at(output);
    }
}

void sequence_map(Inference& at) {
    Facts elements = at.facts_from(0);
    for (Fact& element : elements) {
        element = {.dtype = element.dtype, .shape = element.shape};
    }
    const Facts outputs = at.solve_body(0, std::move(elements));
    at.repeats_body(Extent::unknown());
    for (std::size_t output = 0; output < at.results.size(); ++output) {
        at.results[output] = {.dtype = outputs.at(output).dtype, .kind = TypeKind::Sequence};
    }
}

}  // namespace

void add_control(OpTable& all) {
    all.add("If", {.kind = OpKind::Control, .infer = infer_branches, .bind = bind_branch});
    all.add("Loop", {.kind = OpKind::Control, .infer = loop, .bind = bind_loop});
    all.add("Scan",
            {.kind = OpKind::Control,
             .infer = scan,
             .bind = bind_scan,
             .reads_on_host = [](const Node& node, std::size_t input) { return is_batched(node) && input == 0; }});
    all.add("SequenceMap", {.kind = OpKind::Control, .infer = sequence_map, .bind = bind_in_order});
}

}  // namespace opscope::dialects::onnx
