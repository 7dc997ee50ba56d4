#pragma once

#include "exec/ops/window.h"

// What the attributes of Theano's convolutions and poolings mean, for lowering and for shape inference.
namespace opscope::exec {

struct ConvolutionSettings {
    Window window;
    std::int64_t groups = 1;
    Integers flipped;  ///< the axes of the filters that a true convolution reverses
};

/// `axes` counts the spatial axes. The attributes of a cuDNN op are those of its descriptor.
ConvolutionSettings convolution_of(const Attributes& attributes, int axes);

/// Theano 0.8 has the size, the stride and the padding as attributes. Later they are inputs, which `constant` gives
/// by their position among these three.
Window pooling_window_of(const Attributes& attributes, const std::function<Integers(std::size_t)>& constant);

}  // namespace opscope::exec
