#include "dialects/theano/window_settings.h"

#include "base/error.h"
#include "dialects/shapes/fact.h"

namespace opscope::dialects::theano {
namespace {

void read_border(const Attribute& border, int axes, Window& window) {
    if (border.is_text()) {
        const std::string& mode = border.as_text();
        if (mode == "full" || mode == "half") {
            window.padding = mode == "full" ? Padding::Full : Padding::Half;
        }
        return;
    }
    Integers after;
    for (const Attribute& pad : border.is_list() ? border.as_list() : Attribute::List(axes, border)) {
        const Integers sides = pad.as_integers();
        if (sides.empty()) {
            throw InputError("its border_mode holds an empty list");
        }
        window.pads.push_back(sides.front());
        after.push_back(sides.back());
    }
    window.pads.insert(window.pads.end(), after.begin(), after.end());
}

}  // namespace

ConvolutionSettings convolution_of(const Attributes& attributes, int axes) {
    if (attributes.flag("unshared")) {
        throw InputError("there is no kernel for a convolution with unshared weights");
    }
    ConvolutionSettings result{.groups = attributes.integer("num_groups", 1)};
    result.window.strides = attributes.integers("subsample");
    result.window.dilations = attributes.integers("filter_dilation", attributes.integers("dilation"));
    if (attributes.has("dx")) {
        result.window.strides = {attributes.integer("dx", 1), attributes.integer("dy", 1)};
    }
    if (const Attribute* border = attributes.find(attributes.has("out_mode") ? "out_mode" : "border_mode")) {
        read_border(*border, std::max(axes, 0), result.window);
    }
    const bool flips =
        attributes.flag("filter_flip") || attributes.text("conv_mode") == "conv" || attributes.has("out_mode");
    for (int axis = 0; flips && axis < axes; ++axis) {
        result.flipped.push_back(2 + axis);
    }
    return result;
}

Window pooling_window_of(const Attributes& attributes, const std::function<Integers(std::size_t)>& constant) {
    const auto setting = [&](std::size_t at, const char* name) {
        return attributes.has("ds") ? attributes.integers(name) : constant(at);
    };
    Window window{.size = setting(0, "ds"), .strides = setting(1, "st"), .pads = setting(2, "padding")};
    window.strides = window.strides.empty() ? window.size : window.strides;
    const Integers before = window.pads;
    window.pads.insert(window.pads.end(), before.begin(), before.end());
    window.rounding = attributes.flag("ignore_border", true) ? Rounding::Down : Rounding::Up;
    return window;
}

}  // namespace opscope::dialects::theano
