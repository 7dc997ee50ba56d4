#include "dialects/theano/window_settings.h"

#include <algorithm>
#include <ranges>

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

/// Whether the op spreads an operand out to a larger size, as the old ones do for the gradient of a strided
/// convolution.
bool spreads_operand(const Attributes& attributes, const char* logical_size, const char* size) {
    const Attribute* logical = attributes.find(logical_size);
    const Attribute* stored = attributes.find(size);
    if (logical == nullptr || stored == nullptr) {
        return false;
    }
    const auto last_two = [](const Attribute& sizes) {
        return sizes.as_list() | std::views::reverse | std::views::take(2);
    };
    return !std::ranges::equal(last_two(*logical), last_two(*stored));
}

}  // namespace

ConvolutionSettings convolution_of(const Attributes& attributes, int axes) {
    if (attributes.flag("unshared")) {
        throw InputError("there is no kernel for a convolution with unshared weights");
    }
    if (spreads_operand(attributes, "logical_img_hw", "imshp") ||
        spreads_operand(attributes, "logical_kern_hw", "kshp")) {
        throw InputError("there is no kernel for a convolution whose logical sizes differ from the stored ones");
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
    const bool is_old_op = attributes.has("out_mode") || attributes.has("logical_kern_align_top");
    const bool flips = attributes.flag("filter_flip") || attributes.text("conv_mode") == "conv" || is_old_op;
    for (int axis = 0; flips && axis < axes; ++axis) {
        result.flipped.push_back(2 + axis);
    }
    return result;
}

const Attributes& pooling_attributes(const Graph& graph, const Node& node) {
    const ValueId last = node.inputs.empty() ? kNone : node.inputs.back();
    if (last == kNone || graph.values[last].type.kind != TypeKind::Opaque) {
        return node.attributes;
    }
    const Node* descriptor = graph.producer(last);
    if (descriptor == nullptr || !descriptor->attributes.has("ws")) {
        throw InputError("the settings in its cuDNN descriptor are not in the file");
    }
    return descriptor->attributes;
}

Window pooling_window_of(const Attributes& attributes, const std::function<Integers(std::size_t)>& constant) {
    const auto setting = [&](std::size_t at, const char* name, const char* name_in_descriptor) {
        if (attributes.has("ws")) {
            return attributes.integers(name_in_descriptor);
        }
        return attributes.has("ds") ? attributes.integers(name) : constant(at);
    };
    Window window{
        .size = setting(0, "ds", "ws"), .strides = setting(1, "st", "stride"), .pads = setting(2, "padding", "pad")};
    window.strides = window.strides.empty() ? window.size : window.strides;
    const Integers before = window.pads;
    window.pads.insert(window.pads.end(), before.begin(), before.end());
    window.rounding = attributes.flag("ignore_border", true) ? Rounding::Down : Rounding::Up;
    return window;
}

}  // namespace opscope::dialects::theano
