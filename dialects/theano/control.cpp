// Conditionals, Scan and Blockwise.
#include "base/error.h"
#include "dialects/binding.h"
#include "dialects/theano/ops.h"
#include "dialects/theano/scan_layout.h"

namespace opscope::dialects::theano {
namespace {

using Facts = std::vector<Fact>;

/// Inputs: the condition, the values if it holds, and the values if not.
void if_else(Inference& at) {
    const std::size_t count = at.results.size();
    for (std::size_t output = 0; output < count; ++output) {
        at.results[output] = chosen(at.scalar(0), at.fact(1 + output), at.fact(1 + count + output));
    }
}

/// A text dump does not record the taps, but may show what feeds each inner input.
Binding bind_as_shown(const Node& node) {
    Binding shown;
    const Attribute* fed_by = node.attributes.find("fed_by");
    if (fed_by != nullptr && fed_by->is_list()) {
        for (const Attribute& position : fed_by->as_list()) {
            shown.input_from.push_back(position.is_integer() ? static_cast<std::uint32_t>(position.as_integer())
                                                             : kNone);
        }
        append_positions(shown.output_to, 0, node.outputs.size());
    }
    return shown;
}

Binding bind_layout(const Node& node, const ScanLayout& layout) {
    Binding binding;
    const std::size_t tapped = layout.input_taps.size();
    append_positions(binding.input_from, 1, layout.sequences);
    for (std::uint32_t output = 0; output < tapped; ++output) {
        binding.input_from.insert(binding.input_from.end(), layout.input_taps[output].size(),
                                  static_cast<std::uint32_t>(1 + layout.sequences + output));
        const std::size_t writes = output < layout.output_taps.size() ? layout.output_taps[output].size() : 1;
        binding.output_to.insert(binding.output_to.end(), writes, output);
    }
    append_positions(binding.input_from, 1 + layout.sequences + tapped, layout.carried);
    append_positions(binding.input_from, node.inputs.size() - layout.non_sequences, layout.non_sequences);
    append_positions(binding.output_to, tapped, layout.mapped + layout.carried);
    return binding;
}

Binding bind_scan(const Node& node, const Graph& body) {
    Binding binding;
    try {
        binding = bind_layout(node, scan_layout(node, body));
    } catch (const InputError&) {
        binding = bind_as_shown(node);
    }
    binding.first_input = "steps";
    binding.other_inputs = "length";
    return binding;
}

/// The last `count` axes of an array.
Fact core_of(const Fact& whole, std::int64_t count) {
    Fact core = type_only(whole);
    core.source = whole.source;
    core.shape.reset();
    if (whole.shape && count >= 0) {
        core.shape = part_of(*whole.shape, whole.rank() - count);
    }
    return core;
}

Facts step_arguments(Inference& at, const ScanLayout& layout, const Binding& binding) {
    const std::size_t first_carried = 1 + layout.sequences + layout.input_taps.size();
    Facts arguments;
    for (const std::uint32_t input : binding.input_from) {
        const Fact given = at.has(input) ? at.fact(input) : Fact();
        if (input < first_carried) {
            arguments.push_back(core_of(given, given.rank() - 1));
        } else {
            arguments.push_back(input < first_carried + layout.carried ? type_only(given) : given);
        }
    }
    for (std::size_t input = 1; input <= layout.sequences; ++input) {
        at.require({Constraint::Kind::AtLeast, at.size(input, 0), at.scalar(0)});
    }
    return arguments;
}

void scan(Inference& at) {
    const ScanLayout layout = scan_layout(at.node, at.model.graph_of(at.node.bodies.at(0)));
    const Binding binding = bind_layout(at.node, layout);
    const Facts inner = at.solve_body(0, step_arguments(at, layout, binding));
    at.repeats_body(layout.as_while ? Extent::unknown() : at.scalar(0));
    const std::size_t tapped = layout.input_taps.size();
    for (std::size_t position = 0; position < binding.output_to.size(); ++position) {
        const std::size_t output = binding.output_to[position];
        const std::size_t input = 1 + layout.sequences + output;
        const Extents row = inner[position].shape.value_or(Extents());
        // A loop that may stop early gives as many rows as it made.
        const auto rows = [&](const Extent& room) { return layout.as_while ? Extent::unknown() : room; };
        if (output < tapped) {
            const Extents stored = part_of(at.shape(input), 1);
            at.broadcast(stored, row);
            const bool is_whole = output < layout.output_taps.size();
            at.set(joined({is_whole ? at.size(input, 0) : rows(at.size(input, 0))}, stored), output);
        } else if (output < tapped + layout.mapped) {
            at.set(joined({rows(at.scalar(input + layout.carried))}, row), output);
        } else if (inner[position].shape && at.fact(input - layout.mapped).rank() == std::ssize(row)) {
            at.set(at.same(at.shape(input - layout.mapped), row, "the sizes of a state before and after a step"),
                   output);
        }
    }
}

/// The body declares how many axes are the core of each input.
void blockwise(Inference& at) {
    const Graph& core = at.model.graph_of(at.node.bodies.at(0));
    Extents batch;
    Facts arguments;
    for (std::size_t input = 0; input < at.input_count(); ++input) {
        const Fact& given = at.fact(input);
        const std::int64_t core_rank = core.values[core.inputs.at(input)].type.rank();
        const Extents own_batch = part_of(at.shape(input), 0, at.rank(input) - std::max<std::int64_t>(core_rank, 0));
        batch = at.broadcast(batch, own_batch);
        arguments.push_back(core_of(given, core_rank));
        if (product(own_batch).is(1)) {
            arguments.back().contents = given.contents;
        }
    }
    const Facts outputs = at.solve_body(0, std::move(arguments));
    for (std::size_t output = 0; output < at.results.size() && outputs.at(output).shape; ++output) {
        at.set(joined(batch, *outputs[output].shape), output);
    }
    at.repeats_body(product(batch));
}

}  // namespace

void add_control(OpTable& all) {
    all.add("IfElse", {OpKind::Control, if_else, {}, "condition value"});
    all.add("LazyIfElse", {OpKind::Control, infer_branches, {}, "condition value", bind_branch});
    all.add("Scan", {OpKind::Control, scan, {}, "", bind_scan});
    all.add("Blockwise", {OpKind::LinearAlgebra, blockwise, {}, "", bind_in_order});
    // They search for a point with SciPy, and their inner graph is the function that they search.
    all.add("MinimizeOp MinimizeScalarOp RootOp RootScalarOp", {OpKind::Control, infer_same_shape});
}

}  // namespace opscope::dialects::theano
