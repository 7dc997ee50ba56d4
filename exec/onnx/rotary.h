#pragma once

#include "exec/onnx/common.h"

namespace opscope::exec::onnx {

/// The angles by which each position turns: two arrays of (batch or 1, length, pairs).
struct Rotation {
    Slot cosines;
    Slot sines;
    bool interleaved = false;  ///< a pair is two neighbours, and not one number from each half
};

/// Turns the first `width` numbers of each head of x, which is (batch, heads, length, size).
Slot rotate_heads(Builder& b, Slot x, Slot width, const Rotation& rotation);

}  // namespace opscope::exec::onnx
