#pragma once

#include <cstdint>
#include <vector>

namespace opscope {

enum class Padding : std::uint8_t {
    Given,
    SameUpper,  ///< as many outputs as strides fit the input, with an odd pad's extra after
    SameLower,
    Half,  ///< half the window on each side
    Full,  ///< all of the window but one element
};

enum class Rounding : std::uint8_t {
    Down,  ///< only whole windows
    Up,    ///< also a last window that sticks out, if it starts before the padding after the input
};

/// How a convolution or a pooling slides over the last axes, in any family. A list may be empty for its default.
struct Window {
    std::vector<std::int64_t> size;  ///< for pooling; a convolution takes it from its filters
    std::vector<std::int64_t> strides;
    std::vector<std::int64_t> dilations;
    std::vector<std::int64_t> pads;  ///< all those before, then all those after
    Padding padding = Padding::Given;
    Rounding rounding = Rounding::Down;
};

}  // namespace opscope
