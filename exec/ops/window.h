#pragma once

#include "dialects/window.h"
#include "exec/core/backend.h"
#include "exec/ops/quantized.h"

// Convolution and pooling over the last one to three axes.
namespace opscope::exec {

/// Cross-correlation of (batch, channels, space...) with (filters, channels / groups, window...).
Slot convolve(Builder& b, Slot images, Slot filters, const Window& window, std::int64_t groups = 1);

/// The same with a bias for each filter, which may be left out. Gives no Slot unless it is in float32 on the host.
Slot convolve_on_host(Builder& b, Slot images, Slot filters, Slot bias, const Window& window, std::int64_t groups);
/// Of bytes, as int32. The images have one zero, and the filters one each. Gives no Slot where integer_matmul would
/// not.
Slot convolve_integers(Builder& b, const Codes& images, const Codes& filters, const Window& window,
                       std::int64_t groups);

/// The gradient of convolve by its images, also known as transposed convolution. `space` gives their last sizes;
/// when it is left out, they are the least that fit. Here a pad may be negative.
Slot convolve_to_images(Builder& b, Slot filters, Slot gradient, Slot space, const Window& window,
                        std::int64_t groups = 1);

/// The gradient of convolve by its filters. `size` gives their last sizes, and may be left out when strides are 1.
Slot convolve_to_filters(Builder& b, Slot images, Slot gradient, Slot size, const Window& window,
                         std::int64_t groups = 1);

/// With `positions`, also gives the row-major position in x of each maximum.
Slots pool(Builder& b, Slot x, Pooling pooling, const Window& window, bool positions = false);

/// `pooled` is needed only for Max.
Slot pool_gradient(Builder& b, Slot x, Slot pooled, Slot gradient, Pooling pooling, const Window& window);

/// How the window slides over `space`. Fails when it does not fit.
Sliding make_sliding(const Window& window, const Dims& space, const Dims& size);

}  // namespace opscope::exec
