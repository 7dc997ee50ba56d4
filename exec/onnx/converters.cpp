#include "exec/onnx/converters.h"

namespace opscope::exec {

const Converter* find_onnx_converter(const Node& node) {
    static const Converters kConverters = [] {
        Converters all;
        all.add("Identity MemcpyFromHost MemcpyToHost", [](const Lowering& n) { return n.in(0); });
        return all;
    }();
    return node.domain.empty() ? kConverters.find(node.op) : nullptr;
}

}  // namespace opscope::exec
