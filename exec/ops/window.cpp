#include "exec/ops/window.h"

#include "exec/core/call.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/matmul.h"

namespace opscope::exec {
namespace {

/// One axis of a Window.
struct Axis {
    std::int64_t stride = 1;
    std::int64_t dilation = 1;
    std::int64_t extent = 1;  ///< of the dilated window
    std::int64_t before = 0;
    std::int64_t after = 0;
};

std::int64_t setting(const Integers& values, int at, int count, std::int64_t otherwise, std::int64_t least) {
    constexpr std::int64_t kMost = std::int64_t{1} << 30;
    if (!values.empty() && (std::ssize(values) != count || values[at] < least || values[at] > kMost)) {
        fail("the window's sizes, strides, dilations or pads do not suit its axes");
    }
    return values.empty() ? otherwise : values[at];
}

Axis axis_of(const Window& window, int at, int count, std::int64_t input, std::int64_t size) {
    constexpr std::int64_t kLeastPad = -(std::int64_t{1} << 30);
    Axis axis{setting(window.strides, at, count, 1, 1), setting(window.dilations, at, count, 1, 1)};
    axis.extent = (setting({size}, 0, 1, 1, 1) - 1) * axis.dilation + 1;
    if (window.padding == Padding::Given) {
        axis.before = setting(window.pads, at, 2 * count, 0, kLeastPad);
        axis.after = setting(window.pads, count + at, 2 * count, 0, kLeastPad);
    } else if (window.padding == Padding::Half || window.padding == Padding::Full) {
        axis.before = window.padding == Padding::Half ? axis.extent / 2 : axis.extent - 1;
        axis.after = axis.before;
    } else {
        const std::int64_t covered = (divide_up(input, axis.stride) - 1) * axis.stride + axis.extent;
        const std::int64_t total = std::max<std::int64_t>(covered - input, 0);
        axis.before = window.padding == Padding::SameUpper ? total / 2 : total - total / 2;
        axis.after = total - axis.before;
    }
    return axis;
}

Dims space_of(const Tensor& x) {
    if (x.rank() < 3) {
        fail("a convolution does not take shape {}", to_string(x.shape()));
    }
    return x.shape().part(2, x.rank());
}

Dims output_space(const Sliding& sliding, int count) {
    return Dims(std::span(sliding.output).last(static_cast<std::size_t>(count)));
}

/// The three arrays of a convolution, contiguous, as matrices: one for each image and group.
class Convolution {
public:
    Convolution(const Call& call, const Window& window, std::int64_t groups, const Dims& images, const Dims& filters)
        : call_(call),
          groups_(groups),
          axes_(images.size() - 2),
          batch_(images[0]),
          channels_(images[1]),
          filters_(filters[0]) {
        if (filters.size() != images.size() || groups < 1 || filters_ % groups != 0 || channels_ % groups != 0 ||
            channels_ / groups != filters[1]) {
            fail("images of shape {} do not suit filters of shape {} in {} groups", to_string(images),
                 to_string(filters), groups);
        }
        sliding_ = make_sliding(window, images.part(2, images.size()), filters.part(2, filters.size()));
        depth_ = filters.product(1, filters.size());
    }

    const Sliding& sliding() const { return sliding_; }
    Dims result_shape() const { return Dims{batch_, filters_} + output_space(sliding_, axes_); }

    /// Works through bands of output rows, so that the unfolded columns stay in the cache.
    void forward(const Tensor& result, const Tensor& images, const Tensor& filters) const {
        const std::int64_t budget = result.on_device() ? kDeviceBudget : 1 << 17;
        const int axis = 3 - axes_;
        const std::int64_t rows = sliding_.output[axis];
        const std::int64_t row = Sliding::volume(sliding_.output) / std::max<std::int64_t>(rows, 1);
        const std::int64_t per_row = std::max<std::int64_t>(checked_size({groups_, depth_, row}), 1);
        const std::int64_t band = std::max(budget / per_row, divide_up(256, std::max<std::int64_t>(row, 1)));
        const bool may_join = band > rows && (groups_ == 1 || result.on_device());
        const std::int64_t together = may_join ? images_within(budget) : 1;
        for (std::int64_t image = 0; image < batch_ && result.size() > 0; image += together) {
            const std::int64_t count = std::min(together, batch_ - image);
            const Tensor target = as_groups(result.sliced(0, image, count), filters_);
            for (std::int64_t first = 0; first < rows; first += band) {
                Sliding part = sliding_;
                part.output[axis] = std::min(band, rows - first);
                part.before[axis] -= first * part.stride[axis];
                multiply(call_, target.sliced(3, first * row, part.output[axis] * row), weights(filters),
                         unfolded(images.sliced(0, image, count), part));
            }
        }
    }

    void to_images(const Tensor& images, const Tensor& filters, const Tensor& gradient) const {
        require_gradient(gradient);
        const std::int64_t together = images.on_device() ? images_within(kDeviceBudget) : 1;
        for (std::int64_t image = 0; image < batch_ && images.size() > 0; image += together) {
            const std::int64_t count = std::min(together, batch_ - image);
            const Tensor columns =
                call_.make(images.dtype(), {count, groups_, depth_, Sliding::volume(sliding_.output)});
            multiply(call_, columns, weights(filters).matrix_transposed(),
                     as_groups(gradient.sliced(0, image, count), filters_));
            call_.backend().fold(sliding_, as_planes(images.sliced(0, image, count)), columns);
        }
    }

    /// Images that go together each add to a sum of their own, and these are added up at the end.
    void to_filters(const Tensor& filters, const Tensor& images, const Tensor& gradient) const {
        require_gradient(gradient);
        const std::int64_t together = filters.on_device() ? images_within(kDeviceBudget, true) : 1;
        const Dims shape = Dims{together} + weights(filters).shape();
        const Tensor sums = together > 1 ? call_.make(filters.dtype(), shape) : filters.reshaped(shape);
        call_.clear(sums);
        for (std::int64_t image = 0; image < batch_; image += together) {
            const std::int64_t count = std::min(together, batch_ - image);
            multiply(call_, sums.sliced(0, 0, count), as_groups(gradient.sliced(0, image, count), filters_),
                     unfolded(images.sliced(0, image, count), sliding_).matrix_transposed(), 1, 1);
        }
        if (together > 1) {
            call_.backend().reduce(ScalarOp::Add, filters.dtype(), filters.reshaped({1, filters.size()}),
                                   sums.reshaped({1, together, filters.size()}));
        }
    }

private:
    /// Elements of scratch on a device, where each launch costs more than a miss of the cache.
    static constexpr std::int64_t kDeviceBudget = 1 << 26;

    /// How many images have room for their columns. With groups, one product of many also needs the filters for each.
    std::int64_t images_within(std::int64_t budget, bool repeats_filters = false) const {
        const std::int64_t columns = checked_size({groups_, depth_, Sliding::volume(sliding_.output)});
        const std::int64_t filters = groups_ > 1 || repeats_filters ? filters_ * depth_ : 0;
        return std::max<std::int64_t>(std::min(budget / std::max<std::int64_t>(columns + filters, 1), batch_), 1);
    }

    Tensor weights(const Tensor& filters) const { return filters.reshaped({groups_, filters_ / groups_, depth_}); }

    Tensor as_groups(const Tensor& maps, std::int64_t channels) const {
        return maps.reshaped({maps.dim(0), groups_, channels / groups_, space_of(maps).product()});
    }

    Tensor as_planes(const Tensor& images) const {
        return images.reshaped({images.dim(0) * channels_, space_of(images).product()});
    }

    Tensor unfolded(const Tensor& images, const Sliding& sliding) const {
        constexpr Sliding::Triple kOnes{1, 1, 1};
        if (sliding.window == kOnes && sliding.stride == kOnes && sliding.output == sliding.input &&
            sliding.before == Sliding::Triple{}) {
            return as_groups(images, channels_);
        }
        Tensor columns = call_.make(images.dtype(), {images.dim(0), groups_, depth_, Sliding::volume(sliding.output)});
        call_.backend().unfold(sliding, columns, as_planes(images));
        return columns;
    }

    void require_gradient(const Tensor& gradient) const {
        if (gradient.shape() != result_shape()) {
            fail("the gradient has shape {}, and the convolution gives {}", to_string(gradient.shape()),
                 to_string(result_shape()));
        }
    }

    const Call& call_;
    std::int64_t groups_;
    int axes_;
    std::int64_t batch_;
    std::int64_t channels_;
    std::int64_t filters_;
    std::int64_t depth_ = 0;  ///< the elements of one filter
    Sliding sliding_;
};

Slot emit_convolution(Builder& b, Slot first, Slot second, Slot sizes, std::function<void(Call&)> run) {
    const DType dtype = promote(b.dtype(first), b.dtype(second));
    const DType work = product_type(dtype);
    Kernel kernel{"convolution",
                  is_float(work) ? Affinity::Anywhere : Affinity::Host,
                  {Use::Data, Use::Data, Use::Host},
                  std::move(run),
                  "integer convolution"};
    return cast(b, b.emit(std::move(kernel), cast(b, {first, second}, work) + Slots{sizes}, work), dtype);
}

/// The last `count` numbers of input 2.
Dims given_sizes(const Call& call, int count) {
    const Dims sizes = call.in(2).to_dims();
    if (sizes.size() < count) {
        fail("{} sizes are given for {} axes", sizes.size(), count);
    }
    return sizes.part(sizes.size() - count, sizes.size());
}

/// The window's place on x, whose leading axes are planes, and the shape of the result.
std::pair<Sliding, Dims> pooling_of(const Tensor& x, const Window& window) {
    const Dims size(window.size);
    const int leading = x.rank() - size.size();
    if (leading < 0) {
        fail("a window with {} axes does not suit shape {}", size.size(), to_string(x.shape()));
    }
    const Sliding sliding = make_sliding(window, x.shape().part(leading, x.rank()), size);
    return {sliding, x.shape().part(0, leading) + output_space(sliding, size.size())};
}

DType pooling_type(DType dtype) {
    return is_float(dtype) || dtype_size(dtype) > 2 ? arithmetic_type(promote(dtype, DType::Float32)) : DType::Float32;
}

}  // namespace

Sliding make_sliding(const Window& window, const Dims& space, const Dims& size) {
    const int count = space.size();
    if (count < 1 || count > 3) {
        fail("there is no kernel for a window with {} axes", count);
    }
    Sliding sliding;
    for (int at = 0; at < count; ++at) {
        const Axis axis = axis_of(window, at, count, space[at], size[at]);
        const std::int64_t room = space[at] + axis.before + axis.after - axis.extent;
        std::int64_t output = room < 0 ? 0 : room / axis.stride + 1;
        if (window.rounding == Rounding::Up && (room < 0 || room % axis.stride != 0) &&
            output * axis.stride < space[at] + axis.before) {
            ++output;
        }
        const int to = 3 - count + at;
        sliding.input[to] = space[at];
        sliding.output[to] = output;
        sliding.window[to] = size[at];
        sliding.stride[to] = axis.stride;
        sliding.dilation[to] = axis.dilation;
        sliding.before[to] = axis.before;
        sliding.after[to] = axis.after;
    }
    checked_size(Dims(sliding.output) + Dims(sliding.window));
    return sliding;
}

Slot convolve_on_host(Builder& b, Slot images, Slot filters, Slot bias, const Window& window, std::int64_t groups) {
    const DType dtype = promote(b.dtype(images), b.dtype(filters));
    if (b.program().target != Place::Host || product_type(dtype) != DType::Float32) {
        return {};
    }
    const auto run = [=](Call& call) {
        space_of(call.in(0));
        const Convolution convolution(call, window, groups, call.in(0).shape(), call.in(1).shape());
        const Tensor biases = call.has(2) ? call.contiguous(call.in(2).broadcast_to({call.in(1).dim(0)})) : Tensor();
        call.backend().host_products().convolve(convolution.sliding(), groups,
                                                call.out(0, DType::Float32, convolution.result_shape()),
                                                call.contiguous(call.in(0)), call.contiguous(call.in(1)), biases);
    };
    const Slots inputs =
        cast(b, {images, filters}, DType::Float32) + Slots{bias ? cast(b, bias, DType::Float32) : bias};
    return cast(b, b.emit({"convolution", Affinity::Host, {Use::Data}, run}, inputs, DType::Float32), dtype);
}

Slot convolve_integers(Builder& b, const Codes& images, const Codes& filters, const Window& window,
                       std::int64_t groups) {
    if (!suits_host_products(b, images, filters)) {
        return {};
    }
    const auto run = [=](Call& call) {
        const Tensor x = call.contiguous(call.in(0));
        const Tensor w = call.contiguous(call.in(2));
        space_of(x);
        const Convolution convolution(call, window, groups, x.shape(), w.shape());
        call.backend().host_products().convolve(
            convolution.sliding(), groups, call.out(0, DType::Int32, convolution.result_shape()),
            {x, zeros_of(call, 1, x.dtype(), {1})}, {w, zeros_of(call, 3, w.dtype(), {w.dim(0)})});
    };
    return b.emit({"integer_convolution", Affinity::Host, {Use::Data}, run},
                  {images.values, images.zeros, filters.values, filters.zeros}, DType::Int32);
}

Slot convolve(Builder& b, Slot images, Slot filters, const Window& window, std::int64_t groups) {
    if (const Slot result = convolve_on_host(b, images, filters, {}, window, groups)) {
        return result;
    }
    return emit_convolution(b, images, filters, {}, [=](Call& call) {
        space_of(call.in(0));
        const Convolution convolution(call, window, groups, call.in(0).shape(), call.in(1).shape());
        convolution.forward(call.out(0, call.in(0).dtype(), convolution.result_shape()), call.contiguous(call.in(0)),
                            call.contiguous(call.in(1)));
    });
}

Slot convolve_to_images(Builder& b, Slot filters, Slot gradient, Slot space, const Window& window,
                        std::int64_t groups) {
    return emit_convolution(b, filters, gradient, space, [=](Call& call) {
        const Dims size = space_of(call.in(0));
        Dims sizes = call.has(2) ? given_sizes(call, size.size()) : space_of(call.in(1));
        for (int at = 0; !call.has(2) && at < sizes.size(); ++at) {
            const Axis axis = axis_of(window, at, sizes.size(), 0, size[at]);
            sizes[at] = (sizes[at] - 1) * axis.stride + axis.extent - axis.before - axis.after;
        }
        const Dims shape = Dims{call.in(1).dim(0), checked_size({call.in(0).dim(1), groups})} + sizes;
        const Tensor& images = call.out(0, call.in(0).dtype(), shape);
        Convolution(call, window, groups, shape, call.in(0).shape())
            .to_images(images, call.contiguous(call.in(0)), call.contiguous(call.in(1)));
    });
}

Slot convolve_to_filters(Builder& b, Slot images, Slot gradient, Slot size, const Window& window, std::int64_t groups) {
    return emit_convolution(b, images, gradient, size, [=](Call& call) {
        const Dims space = space_of(call.in(0));
        Dims sizes = call.has(2) ? given_sizes(call, space.size()) : space_of(call.in(1));
        for (int at = 0; !call.has(2) && at < sizes.size(); ++at) {
            const Axis axis = axis_of(window, at, sizes.size(), 0, 1);
            const std::int64_t room = space[at] + axis.before + axis.after - sizes[at];
            sizes[at] = (window.padding == Padding::Full ? -room : room) / axis.dilation + 1;
        }
        const Dims shape = Dims{call.in(1).dim(1), call.in(0).dim(1) / std::max<std::int64_t>(groups, 1)} + sizes;
        const Tensor& filters = call.out(0, call.in(0).dtype(), shape);
        Convolution(call, window, groups, call.in(0).shape(), shape)
            .to_filters(filters, call.contiguous(call.in(0)), call.contiguous(call.in(1)));
    });
}

Slots pool(Builder& b, Slot x, Pooling pooling, const Window& window, bool positions) {
    const auto run = [=](Call& call) {
        const auto [sliding, shape] = pooling_of(call.in(0), window);
        call.backend().pool(pooling, sliding, call.out(0, call.in(0).dtype(), shape),
                            positions ? call.out(1, DType::Int64, shape) : Tensor(), call.contiguous(call.in(0)));
    };
    const DType work = pooling_type(b.dtype(x));
    Slots results = b.emit({"pool", Affinity::Anywhere, {Use::Data}, run}, {cast(b, x, work)},
                           positions ? std::vector{work, DType::Int64} : std::vector{work});
    results[0] = cast(b, results[0], b.dtype(x));
    return results;
}

Slot pool_gradient(Builder& b, Slot x, Slot pooled, Slot gradient, Pooling pooling, const Window& window) {
    const auto run = [=](Call& call) {
        const auto [sliding, shape] = pooling_of(call.in(0), window);
        call.backend().pool_gradient(pooling, sliding, call.out(0, call.in(0).dtype(), call.in(0).shape()),
                                     call.contiguous(call.in(0)), call.contiguous(call.in(1).broadcast_to(shape)),
                                     call.contiguous(call.in(2).broadcast_to(shape)));
    };
    const DType work = pooling_type(b.dtype(x));
    const Slots inputs = cast(b, {x, pooling == Pooling::Max ? pooled : gradient, gradient}, work);
    return cast(b, b.emit({"pool_gradient", Affinity::Anywhere, {Use::Data}, run}, inputs, work), b.dtype(x));
}

}  // namespace opscope::exec
