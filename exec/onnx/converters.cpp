#include "exec/onnx/converters.h"

#include "exec/onnx/families.h"

namespace opscope::exec {

const Converters& onnx_converters() {
    static const Converters kConverters = [] {
        using namespace onnx;
        Converters all;
        for (const auto add :
             {add_activations,  add_arithmetic, add_attention,     add_classical_models, add_control,
              add_creation,     add_detection,  add_einsum,        add_features,         add_fused,
              add_indexing,     add_layout,     add_normalization, add_padding,          add_products,
              add_quantization, add_recurrent,  add_reductions,    add_resize,           add_sampling,
              add_sequences,    add_signal,     add_trees,         add_windows,          add_gather_quantized,
              add_group_query,  add_rotary}) {
            add(all);
        }
        all.let_pass_text(
            "Identity Cast Reshape Flatten Squeeze Unsqueeze Transpose Slice Concat Expand Tile Gather GatherElements "
            "Shape Size ai.onnx.ml.ArrayFeatureExtractor");
        all.advise("com.microsoft.nchwc",
                   "ONNX Runtime wrote the nchwc ops for the processor that it saved the model on. Run the original "
                   "model, or save it again with graph_optimization_level = ORT_ENABLE_EXTENDED");
        return all;
    }();
    return kConverters;
}

}  // namespace opscope::exec
