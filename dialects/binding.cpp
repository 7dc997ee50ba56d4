#include "dialects/binding.h"

#include <algorithm>

#include "base/error.h"
#include "dialects/theano/scan_layout.h"

namespace opscope {
namespace {

void append_run(std::vector<std::uint32_t>& positions, std::size_t first, std::size_t count) {
    for (std::size_t offset = 0; offset < count; ++offset) {
        positions.push_back(static_cast<std::uint32_t>(first + offset));
    }
}

Binding bind_scan(const Node& node, const Graph& inner) {
    ScanLayout layout;
    try {
        layout = scan_layout(node, inner);
    } catch (const InputError&) {
        // A text dump does not record the taps, but may show what feeds each inner input.
        Binding shown;
        const Attribute* fed_by = node.attributes.find("fed_by");
        for (std::size_t at = 0; fed_by != nullptr && fed_by->is_list() && at < fed_by->as_list().size(); ++at) {
            const Attribute& position = fed_by->as_list()[at];
            shown.input_from.push_back(position.is_integer() ? static_cast<std::uint32_t>(position.as_integer())
                                                             : kNone);
        }
        append_run(shown.output_to, 0, fed_by != nullptr ? node.outputs.size() : 0);
        return shown;
    }
    Binding binding;
    const std::size_t tapped = layout.input_taps.size();
    append_run(binding.input_from, 1, layout.sequences);
    for (std::uint32_t output = 0; output < tapped; ++output) {
        binding.input_from.insert(binding.input_from.end(), layout.input_taps[output].size(),
                                  static_cast<std::uint32_t>(1 + layout.sequences + output));
        const std::size_t writes = output < layout.output_taps.size() ? layout.output_taps[output].size() : 1;
        binding.output_to.insert(binding.output_to.end(), writes, output);
    }
    append_run(binding.input_from, 1 + layout.sequences + tapped, layout.carried);
    append_run(binding.input_from, node.inputs.size() - layout.non_sequences, layout.non_sequences);
    append_run(binding.output_to, tapped, layout.mapped + layout.carried);
    return binding;
}

Binding bind_explicit(const Model& model, const Node& node, const Body& body) {
    const Graph& inner = model.graph_of(body);
    if (model.family == Family::Theano && body.kind == BodyKind::Loop) {
        return bind_scan(node, inner);
    }
    Binding binding;
    const std::size_t given = node.explicit_inputs().size();
    const bool onnx_loop = model.family == Family::Onnx && node.op == "Loop";
    if (onnx_loop) {
        binding = {{kNone}, {kNone}};
    }
    if (body.kind == BodyKind::Scalar && node.op != "Composite" && !node.op.ends_with("Elemwise") &&
        node.op != "ScalarLoop") {
        binding.input_from = {kNone, 0};  // a reduction: the accumulator, then the element
    } else if (body.kind != BodyKind::Branch) {
        // The first input of these is the step count, or the sequence lengths.
        const bool skips_first = onnx_loop || node.op == "ScalarLoop" ||
                                 node.attributes.peek_text("scalar_op") == "ScalarLoop" ||
                                 (node.op == "Scan" && node.opset > 0 && node.opset < 9);
        const std::size_t first = skips_first && given > 0 ? 1 : 0;
        append_run(binding.input_from, first, given - first);
    }
    append_run(binding.output_to, 0, node.outputs.size());
    return binding;
}

}  // namespace

Binding bind(const Model& model, const Node& node, std::size_t body_index) {
    const Body& body = node.bodies[body_index];
    const Graph& inner = model.graph_of(body);
    Binding binding = bind_explicit(model, node, body);

    std::size_t first_capture = node.explicit_inputs().size();
    for (std::size_t before = 0; before < body_index; ++before) {
        first_capture += node.bodies[before].captures;
    }
    binding.input_from.resize(inner.inputs.size() - body.captures, kNone);
    append_run(binding.input_from, first_capture, body.captures);
    binding.output_to.resize(inner.outputs.size(), kNone);

    const auto drop_absent = [](std::vector<std::uint32_t>& positions, const std::vector<ValueId>& values) {
        std::ranges::replace_if(
            positions, [&](std::uint32_t at) { return at >= values.size() || values[at] == kNone; }, kNone);
    };
    drop_absent(binding.input_from, node.inputs);
    drop_absent(binding.output_to, node.outputs);
    return binding;
}

}  // namespace opscope
