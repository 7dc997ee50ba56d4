#pragma once

#include "exec/onnx/common.h"

namespace opscope::exec::onnx {

/// From (batch, length, heads × size) to (batch, heads, length, size). An array with four axes stays as it is.
Slot split_heads(Builder& b, Slot x, std::int64_t heads);
Tensor with_heads_split(const Call& call, const Tensor& x, std::int64_t heads);
/// The reverse, unless `like` has four axes.
Slot merge_heads(Builder& b, Slot x, Slot like);

/// The scaled products of queries and keys, both with split heads. Several heads of queries may share one of keys.
Slot attention_scores(const Lowering& n, Slot queries, Slot keys);
/// Bounded smoothly by the attribute `softcap`, if the node has it.
Slot soft_capped(const Lowering& n, Slot scores);
/// The values of each head, mixed by its weights.
Slot attend(Builder& b, Slot weights, Slot values);

/// For each score, its key's position less its query's.
Slot key_distances(Builder& b, Slot scores);

}  // namespace opscope::exec::onnx
