// Convolution, pooling, resizing and sampling.
#include "base/error.h"
#include "base/text.h"
#include "base/word_list.h"
#include "dialects/onnx/ops.h"

namespace opscope::dialects::onnx {
namespace {

Extents space_of(const Inference& at, std::size_t input) {
    return part_of(at.shape(input), 2);
}

/// The quantised form puts a scale and a zero point between its operands.
template <std::size_t Filters>
void convolution(Inference& at) {
    const Extents images = at.fact(0).shape.value_or(unknown_extents(at.fact(Filters).rank()));
    Extents filters = at.fact(Filters).shape.value_or(unknown_extents(std::ssize(images)));
    const Window window = window_of(at.attributes);
    if (!at.fact(Filters).shape && !window.size.empty()) {
        filters = joined(part_of(filters, 0, 2), extents_of(window.size));
    }
    at.set(convolved(at, images, filters, window, at.attributes.integer("group", 1)));
}

void transposed_convolution(Inference& at) {
    const Window window = window_of(at.attributes);
    const Extents given = space_of(at, 0);
    const Integers extra = at.attributes.integers("output_padding", Integers(given.size()));
    const Integers wanted = at.attributes.integers("output_shape");
    Extents space = spread(window, given, space_of(at, 1));
    for (std::size_t axis = 0; axis < space.size(); ++axis) {
        space[axis] = space[axis] + extra.at(axis);
        if (wanted.size() >= space.size()) {
            space[axis] = wanted[wanted.size() - space.size() + axis];
        } else if (window.padding != Padding::Given) {
            space[axis] = minimum(given[axis] * (window.strides.empty() ? 1 : window.strides.at(axis)), space[axis]);
        }
    }
    at.set(joined({at.size(0, 0), at.size(1, 1) * at.integer("group")}, space));
    at.same(at.size(0, 1), at.size(1, 0), "the channels of the images and of the filters");
    at.multiply_adds = product(at.shape(0)) * product(part_of(at.shape(1), 1));
}

void causal_convolution(Inference& at) {
    infer_same_shape(at);
    at.set({at.size(0, 0), at.size(0, 1), (at.size(1, 2) - 1) * at.attributes.integer("dilation", 1)}, 1);
    at.multiply_adds = product(at.shape(0)) * at.size(1, 2);
}

/// Applies `places` to the spatial axes, wherever they are.
template <class Places>
void pool_with(Inference& at, const Places& places) {
    const Extents& images = at.shape(0);
    if (at.attributes.flag("channels_last")) {
        at.set_all(joined(joined({images.at(0)}, places(part_of(images, 1, -1))), {images.back()}));
    } else {
        at.set_all(joined(part_of(images, 0, 2), places(part_of(images, 2))));
    }
}

void pool(Inference& at) {
    const Window window = window_of(at.attributes);
    at.require_rank(0, std::ssize(window.size) + 2);
    pool_with(at, [&](const Extents& space) { return slide(at, window, space, extents_of(window.size)); });
}

void global_pool(Inference& at) {
    pool_with(at, [](const Extents& space) { return Extents(space.size(), 1); });
}

void unpool(Inference& at) {
    const Window window = window_of(at.attributes);
    at.set(at.has(2) ? at.elements(2)
                     : joined(part_of(at.shape(0), 0, 2), spread(window, space_of(at, 0), extents_of(window.size))));
}

void columns_to_image(Inference& at) {
    at.set(joined({at.size(0, 0), divide_down(at.size(0, 1), product(at.elements(2)))}, at.elements(1)));
}

/// All axes get the least or the greatest of the factors that `sizes` asks for.
Extents keeping_aspect(const Extents& given, const Extents& sizes, bool not_larger) {
    Extent numerator = sizes.at(0);
    Extent denominator = given.at(0);
    for (std::size_t axis = 1; axis < given.size(); ++axis) {
        const Extent own = sizes.at(axis) * denominator;
        const Extent best = numerator * given[axis];
        const Extent wins = not_larger ? is_less(own, best) : is_less(best, own);
        numerator = select(wins, sizes[axis], numerator);
        denominator = select(wins, given[axis], denominator);
    }
    Extents result;
    for (const Extent& size : given) {
        result.push_back(divide_down(size * numerator * 2 + denominator, denominator * 2));
    }
    return result;
}

Extents scaled_sizes(const Inference& at, const Extents& given, std::size_t input) {
    if (at.has(input) && at.fact(input).contents) {
        Extents sizes = at.elements(input);
        for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
            sizes[axis] = sizes[axis] * given.at(axis);
        }
        return sizes;
    }
    std::vector<double> factors{1, 1, at.attributes.real("height_scale", 1), at.attributes.real("width_scale", 1)};
    if (at.has(input) || at.attributes.has("scales")) {
        factors = at.has(input) ? at.reals(input) : at.attributes.at("scales").as_reals();
    }
    Extents sizes;
    for (std::size_t axis = 0; axis < given.size(); ++axis) {
        sizes.push_back(scaled(given[axis], static_cast<float>(factors.at(axis))));
    }
    return sizes;
}

void resize(Inference& at) {
    Extents result = at.shape(0);
    at.set(unknown_extents(at.rank(0)));
    const Integers axes = at.attributes.integers("axes", first_axes(at.rank(0)));
    Extents given;
    for (const std::int64_t axis : axes) {
        given.push_back(at.size(0, axis));
    }
    Extents sizes = at.has(3) ? at.elements(3) : Extents();
    const std::string policy = at.attributes.text("keep_aspect_ratio_policy", "stretch");
    if (sizes.empty()) {
        sizes = scaled_sizes(at, given, at.node.opset < 11 ? 1 : 2);
    } else if (policy != "stretch") {
        sizes = keeping_aspect(given, sizes, policy == "not_larger");
    }
    for (std::size_t each = 0; each < axes.size(); ++each) {
        result[front_axis(axes[each], at.rank(0))] = sizes.at(each);
    }
    at.set(result);
}

void grid_sample(Inference& at) {
    at.set(joined({at.size(0, 0), at.size(0, 1)}, part_of(at.shape(1), 1, -1)));
    at.same(at.size(0, 0), at.size(1, 0), "the batch sizes of the images and of the grid");
}

void affine_grid(Inference& at) {
    const Extents images = at.elements(1);
    at.set(joined(joined({images.at(0)}, part_of(images, 2)), {std::ssize(images) - 2}));
}

void align_regions(Inference& at) {
    at.set({at.size(1, 0), at.size(0, 1), at.integer("output_height"), at.integer("output_width")});
    at.indexes(at.fact(2), at.size(0, 0));
}

void pool_regions(Inference& at) {
    at.set(joined({at.size(1, 0), at.size(0, 1)}, extents_of(at.attributes.integers("pooled_shape"))));
}

void set_window_defaults(OpDefinition& op) {
    op.entry_defaults = {{"strides", 1}, {"dilations", 1}, {"pads", 0}, {"output_padding", 0}};
}

template <int Before>
std::string older_sampling(const Graph& /*graph*/, const Node& node) {
    return node.opset < Before ? "with coordinates that start at a pixel's corner" : "";
}

}  // namespace

Window window_of(const Attributes& attributes) {
    Window window{attributes.integers("kernel_shape"), attributes.integers("strides"),
                  attributes.integers("dilations")};
    window.rounding = attributes.flag("ceil_mode") ? Rounding::Up : Rounding::Down;
    const std::string mode = attributes.text("auto_pad");
    if (mode.empty() || mode == "NOTSET") {
        window.pads = attributes.integers("pads");
    } else if (among(mode, "SAME_UPPER SAME_LOWER")) {
        window.padding = mode == "SAME_UPPER" ? Padding::SameUpper : Padding::SameLower;
    } else if (mode != "VALID") {
        throw InputError("there is no kernel for auto_pad " + quoted(mode));
    }
    return window;
}

void add_images(OpTable& all) {
    all.add("Conv ConvInteger DeformConv com.microsoft.FusedConv", {OpKind::LinearAlgebra, convolution<1>});
    all.add("QLinearConv", {OpKind::LinearAlgebra, convolution<3>});
    all.add("ConvTranspose", {OpKind::LinearAlgebra, transposed_convolution});
    all.amend("Conv ConvInteger DeformConv com.microsoft.FusedConv QLinearConv ConvTranspose", [](OpDefinition& op) {
        set_window_defaults(op);
        op.redundant_attributes = "kernel_shape";
    });
    all.add("CausalConvWithState", {OpKind::LinearAlgebra, causal_convolution});
    all.add("MaxPool AveragePool LpPool com.microsoft.QLinearAveragePool", {OpKind::Reduction, pool});
    all.add("GlobalAveragePool GlobalMaxPool GlobalLpPool com.microsoft.QLinearGlobalAveragePool",
            {OpKind::Reduction, global_pool});
    all.add("MaxUnpool", {OpKind::Indexing, unpool});
    all.add("Col2Im", {OpKind::Indexing, columns_to_image});
    all.amend("MaxPool AveragePool LpPool com.microsoft.QLinearAveragePool MaxUnpool Col2Im", set_window_defaults);

    all.add("Resize Upsample", {OpKind::Indexing, resize, Trait::FloatSettings});
    all.add("GridSample com.microsoft.GridSample", {OpKind::Indexing, grid_sample});
    all.add("AffineGrid", {OpKind::Allocation, affine_grid});
    all.add("RoiAlign", {OpKind::Reduction, align_regions});
    all.add("MaxRoiPool", {OpKind::Reduction, pool_regions});
    all.amend("Resize", [](OpDefinition& op) { op.variant = older_sampling<11>; });
    all.amend("RoiAlign", [](OpDefinition& op) { op.variant = older_sampling<16>; });
    all.add("NonMaxSuppression", {OpKind::Indexing, [](Inference& at) { at.set({Extent::unknown(), 3}); }});
    all.add("ImageDecoder", {OpKind::Other, [](Inference& at) { at.set(unknown_extents(3)); }});
}

}  // namespace opscope::dialects::onnx
