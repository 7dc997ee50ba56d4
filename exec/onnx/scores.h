#pragma once

#include "exec/onnx/common.h"

// What the models of ai.onnx.ml share. Samples and scores are matrices with one row for each sample.
namespace opscope::exec::onnx {

/// In the order of TreeEnsemble's codes.
enum class PostTransform : std::uint8_t { None, Softmax, Logistic, SoftmaxZero, Probit };

PostTransform post_transform_of(const Lowering& n);
Slot post_transform(Builder& b, Slot scores, PostTransform transform);

/// Input 0 as a matrix; a vector is one sample.
Slot samples(const Lowering& n, DType dtype);
/// float64 for float64 samples, else float32.
DType sample_type(const Lowering& n);

/// A vector of strings, or else of the integers in this attribute.
Array class_labels(const Lowering& n, std::string_view integers_attribute);
/// table[positions], for a vector of numbers or of strings.
Slot look_up(Builder& b, const Array& table, Slot positions);
/// The label of each sample's highest score.
Slot best_label(Builder& b, const Array& labels, Slot scores);
/// From the column of the second class's score s, the two columns `sum` - s and s.
Slot both_classes(Builder& b, Slot scores, double sum);

}  // namespace opscope::exec::onnx
