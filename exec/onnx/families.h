#pragma once

#include "exec/lower/lowering.h"

// The converters, one file for each family of ops. An op outside the default domain is named "domain.Op".
namespace opscope::exec::onnx {

void add_activations(Converters& all);
void add_arithmetic(Converters& all);
void add_attention(Converters& all);
void add_classical_models(Converters& all);
void add_control(Converters& all);
void add_creation(Converters& all);
void add_detection(Converters& all);
void add_einsum(Converters& all);
void add_features(Converters& all);
void add_fused(Converters& all);
void add_gather_quantized(Converters& all);
void add_group_query(Converters& all);
void add_indexing(Converters& all);
void add_layout(Converters& all);
void add_normalization(Converters& all);
void add_padding(Converters& all);
void add_products(Converters& all);
void add_quantization(Converters& all);
void add_recurrent(Converters& all);
void add_reductions(Converters& all);
void add_resize(Converters& all);
void add_rotary(Converters& all);
void add_sampling(Converters& all);
void add_sequences(Converters& all);
void add_signal(Converters& all);
void add_trees(Converters& all);
void add_windows(Converters& all);

}  // namespace opscope::exec::onnx
