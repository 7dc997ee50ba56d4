#include "dialects/theano/scan_layout.h"

#include "base/error.h"

namespace opscope {
namespace {

void append_taps(const Node& node, std::string_view name, std::vector<std::vector<std::int64_t>>& taps) {
    if (const Attribute* lists = node.attributes.find(name)) {
        for (const Attribute& list : lists->as_list()) {
            taps.push_back(list.as_integers());
        }
    }
}

std::size_t count(const Node& node, std::string_view name) {
    const std::int64_t number = node.attributes.integer(name, 0);
    if (number < 0 || number > std::ssize(node.inputs)) {
        throw InputError("Scan's " + std::string(name) + " does not fit its inputs");
    }
    return static_cast<std::size_t>(number);
}

std::size_t total(const std::vector<std::vector<std::int64_t>>& taps) {
    std::size_t sum = 0;
    for (const auto& list : taps) {
        if (list.empty()) {
            throw InputError("Scan has an output with no taps");
        }
        sum += list.size();
    }
    return sum;
}

}  // namespace

ScanLayout scan_layout(const Node& node, const Graph& body) {
    ScanLayout layout;
    for (const char* name : {"tap_array", "mit_mot_in_slices", "mit_sot_in_slices", "sit_sot_in_slices"}) {
        append_taps(node, name, layout.input_taps);
    }
    append_taps(node, "mit_mot_out_slices", layout.output_taps);
    layout.sequences = count(node, "n_seqs");
    layout.mapped = count(node, "n_nit_sot");
    layout.carried =
        count(node, "n_shared_outs") + count(node, "n_untraced_sit_sot") + count(node, "n_untraced_sit_sot_outs");
    layout.as_while = node.attributes.flag("as_while");

    const std::size_t results = layout.input_taps.size() + layout.mapped + layout.carried;
    const std::size_t fixed = 1 + layout.sequences + results;
    layout.non_sequences = node.inputs.size() - fixed;
    if (node.inputs.size() < fixed || node.outputs.size() != results ||
        layout.output_taps.size() > layout.input_taps.size() ||
        body.inputs.size() != layout.sequences + total(layout.input_taps) + layout.carried + layout.non_sequences ||
        body.outputs.size() !=
            total(layout.output_taps) + results - layout.output_taps.size() + (layout.as_while ? 1 : 0)) {
        throw InputError("Scan's taps and counts do not fit the inputs and outputs of the node and its body");
    }
    return layout;
}

}  // namespace opscope
