#include "analysis/recorded_placement.h"

#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "dialects/op_names.h"

namespace opscope {

bool is_host_pinned(const Node& node, std::size_t position) {
    if (node.opset == 0) {
        return false;
    }
    // The first and last such input of ONNX Runtime's CUDA kernels.
    static const std::unordered_map<std::string_view, std::pair<std::size_t, std::size_t>> kPinned{
        {"If", {0, 0}},
        {"ConstantOfShape", {0, 0}},
        {"Loop", {0, 1}},
        {"Range", {0, 2}},
        {"Reshape", {1, 1}},
        {"Expand", {1, 1}},
        {"Tile", {1, 1}},
        {"Squeeze", {1, 1}},
        {"Unsqueeze", {1, 1}},
        {"Split", {1, 1}},
        {"TopK", {1, 1}},
        {"CumSum", {1, 1}},
        {"Trilu", {1, 1}},
        {"Upsample", {1, 1}},
        {"SequenceAt", {1, 1}},
        {"SequenceErase", {1, 1}},
        {"OneHot", {1, 2}},
        {"Dropout", {1, 2}},
        {"Pad", {1, 3}},
        {"Resize", {1, 3}},
        {"Slice", {1, 4}},
        {"SequenceInsert", {2, 2}},
        {"MatMulInteger", {2, 3}},
        {"NonMaxSuppression", {2, 4}},
        {"LSTM", {4, 4}},
        {"GRU", {4, 4}},
        {"RNN", {4, 4}}};
    if (const auto found = kPinned.find(node.op); found != kPinned.end()) {
        return position >= found->second.first && position <= found->second.second;
    }
    return (node.op.starts_with("Reduce") && position == 1) || (node.op == "Scan" && node.opset < 9 && position == 0);
}

std::vector<Flow::SlotId> inputs_from_device(const Flow& flow, Flow::SiteId site) {
    std::vector<Flow::SlotId> found;
    const Node& node = flow.node(site);
    for (std::size_t position = 0; position < node.inputs.size(); ++position) {
        const Node* maker = flow.scope(site).graph().producer(node.inputs[position]);
        if (maker != nullptr && transfer_of(*maker) == Transfer::ToHost && !is_host_pinned(node, position)) {
            found.push_back(flow.slot(site, node.inputs[position]));
        }
    }
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

std::string describe_size(const Value& value) {
    Type type = value.type;
    type.on_gpu = false;
    const auto bytes = type.bytes();
    return bytes ? format_bytes(*bytes) : type.dtype == DType::Unknown ? "a value" : printable(to_string(type));
}

}  // namespace opscope
