#include "exec/onnx/converters.h"

#include "exec/onnx/families.h"

namespace opscope::exec {

const Converter* find_onnx_converter(const Node& node) {
    static const Converters kConverters = [] {
        using namespace onnx;
        Converters all;
        for (const auto add : {add_activations,  add_arithmetic, add_attention,     add_classical_models, add_control,
                               add_creation,     add_detection,  add_einsum,        add_features,         add_fused,
                               add_indexing,     add_layout,     add_normalization, add_padding,          add_products,
                               add_quantization, add_recurrent,  add_reductions,    add_resize,           add_sampling,
                               add_sequences,    add_signal,     add_trees,         add_windows}) {
            add(all);
        }
        return all;
    }();
    static const Converter kFunction = [](const Lowering& n) {
        Slots arguments = n.inputs;
        arguments.resize(std::max(arguments.size(), n.body_graph().inputs.size()));  // the last ones may be left out
        return n.inline_body(0, arguments);
    };
    if (node.body(BodyKind::Call) != nullptr) {
        return &kFunction;
    }
    return kConverters.find(node.domain.empty() ? node.op : node.domain + "." + node.op);
}

}  // namespace opscope::exec
