#pragma once

#include <QByteArray>

// ONNX files, written field by field as onnx.proto numbers them.
namespace opscope::testing {

/// A graph that returns its one initializer, `w`, which is `count` zeros of float32.
QByteArray onnx_with_zeros(int count);

/// A graph that computes Relu(w), where each byte holds two int4 values of `w`.
QByteArray onnx_with_int4(const QByteArray& packed);

/// A graph that computes Relu(w), where the `count` float32 values of `w` fill the file `location`.
QByteArray onnx_with_external_data(int count, const QByteArray& location);

}  // namespace opscope::testing
