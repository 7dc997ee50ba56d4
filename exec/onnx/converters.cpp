#include "exec/onnx/converters.h"

#include "exec/onnx/families.h"

namespace opscope::exec {

const Converters& onnx_converters() {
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
    return kConverters;
}

}  // namespace opscope::exec
