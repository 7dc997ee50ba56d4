#include "exec/ops/control.h"

#include "exec/ops/matmul.h"
#include "exec/theano/converters.h"

namespace opscope::exec {
namespace {

Slots convert_if_else(const Lowering& n) {
    const std::size_t count = n.node.outputs.size();
    return if_else(n.b, n.in(0), part(n.inputs, 1, count), n.from(1 + count));
}

Slots convert_lazy_if_else(const Lowering& n) {
    return branch(
        n.b, n.in(0), [&](const Slots&) { return n.inline_body(0, n.from(1)); },
        [&](const Slots&) { return n.inline_body(1, n.from(1)); });
}

Slots convert_scan(const Lowering& n) {
    const ScanLayout layout = scan_layout(n.node, n.body_graph());
    const std::size_t stepped = n.inputs.size() - layout.non_sequences;
    std::vector<int> mapped_ranks;
    for (std::size_t at = 0; at < layout.mapped; ++at) {
        mapped_ranks.push_back(std::max(n.output_type(layout.input_taps.size() + at).rank(), 1));
    }
    return scan(n.b, layout, part(n.inputs, 0, stepped), mapped_ranks,
                [&](const Slots& inner) { return n.inline_body(0, inner + n.from(stepped)); });
}

Slots convert_blockwise(const Lowering& n) {
    const Signature signature = parse_signature(n.attributes.text("signature"));
    const std::vector<Node>& core = n.body_graph().nodes;
    const auto is_matrix = [](const std::vector<std::string>& axes) { return axes.size() == 2; };
    if (core.size() == 1 && definition_of(n.model, n.body_graph(), core[0]).name == "Dot" &&
        std::ranges::all_of(signature.inputs, is_matrix)) {
        return {matmul(n.b, n.in(0), n.in(1))};
    }
    return vectorize(n.b, signature, n.inputs, [&](const Slots& inner) { return n.inline_body(0, inner); });
}

}  // namespace

void add_control_converters(Converters& all) {
    all.add("IfElse", convert_if_else);
    all.add("LazyIfElse", convert_lazy_if_else);
    all.add("Scan", convert_scan);
    all.add("Blockwise", convert_blockwise);
}

}  // namespace opscope::exec
