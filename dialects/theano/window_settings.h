#pragma once

#include <functional>

#include "dialects/window.h"
#include "graph/model.h"

// What the attributes of Theano's convolutions and poolings mean. These throw InputError where they make no sense.
namespace opscope::dialects::theano {

struct ConvolutionSettings {
    Window window;
    std::int64_t groups = 1;
    std::vector<std::int64_t> flipped;  ///< the axes of the filters that a true convolution reverses
};

/// `axes` counts the spatial axes. The attributes of a cuDNN op are those of its descriptor.
ConvolutionSettings convolution_of(const Attributes& attributes, int axes);

/// The node's own, or those of the cuDNN descriptor that is its last input.
const Attributes& pooling_attributes(const Graph& graph, const Node& node);

/// Theano 0.8 has the size, the stride and the padding as attributes. Later they are inputs, which `constant` gives
/// by their position among these three.
Window pooling_window_of(const Attributes& attributes,
                         const std::function<std::vector<std::int64_t>(std::size_t)>& constant);

}  // namespace opscope::dialects::theano
