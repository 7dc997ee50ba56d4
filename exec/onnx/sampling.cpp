// Reading images at computed places.
#include <cmath>

#include "exec/onnx/families.h"
#include "exec/onnx/interpolation.h"
#include "exec/onnx/layers.h"
#include "exec/ops/matmul.h"

namespace opscope::exec::onnx {
namespace {

// In the order in which `grid_sample` names them.
enum class SampleMode : std::uint8_t { Linear, Nearest, Cubic };
enum class Outside : std::uint8_t { Zeros, Border, Reflection };

struct Tap {
    std::int64_t offset = 0;
    double weight = 1;
};

double mix(const std::vector<Tap>& taps, const Tensor& images, std::int64_t channel) {
    const double* plane = images.data<double>() + channel * images.strides()[1];
    double sum = 0;
    std::ranges::for_each(taps, [&](const Tap& tap) { sum += plane[tap.offset] * tap.weight; });
    return sum;
}

struct Sampler {
    SampleMode mode = SampleMode::Linear;
    Outside outside = Outside::Zeros;
    bool align_corners = false;

    /// Where a pixel beyond the image is read; still beyond it for Outside::Zeros.
    double folded(double place, double size) const {
        if (outside == Outside::Reflection) {
            const double low = align_corners ? 0 : -0.5;
            const double span = align_corners ? size - 1 : size;
            place = span > 0 ? low + std::abs(std::remainder(place - low, 2 * span)) : 0;
        }
        return outside == Outside::Zeros ? place : std::min(std::max(place, 0.0), size - 1);
    }

    /// In pixels, from a coordinate between -1 and 1.
    double place_of(double coordinate, std::int64_t pixels) const {
        const auto size = static_cast<double>(pixels);
        return align_corners ? (coordinate + 1) / 2 * (size - 1) : ((coordinate + 1) * size - 1) / 2;
    }

    /// Combines the taps so far with those of one more axis.
    void extend(std::vector<Tap>& taps, double place, std::int64_t pixels, std::int64_t stride) const {
        const auto size = static_cast<double>(pixels);
        place = mode == SampleMode::Nearest ? std::nearbyint(static_cast<float>(place)) : place;
        const int mixed = mode == SampleMode::Linear ? 2 : 4;
        const int count = mode == SampleMode::Nearest ? 1 : mixed;
        const std::size_t earlier = taps.size();
        for (int tap = 0; tap < count; ++tap) {
            const double at = std::floor(place) + tap - (mode == SampleMode::Cubic ? 1 : 0);
            const double weight = mode == SampleMode::Cubic ? cubic_weight(std::abs(at - place), -0.75)
                                                            : linear_weight(std::abs(at - place));
            const double pixel = folded(at, size);
            for (std::size_t old = 0; pixel >= 0 && pixel < size && old < earlier; ++old) {
                taps.push_back({taps[old].offset + std::llround(pixel) * stride, taps[old].weight * weight});
            }
        }
        taps.erase(taps.begin(), taps.begin() + static_cast<std::ptrdiff_t>(earlier));
    }

    void operator()(Call& call) const {
        const Tensor& x = call.in(0);
        const Tensor grid = call.contiguous(call.in(1));
        const std::int64_t channels = x.dim(1);
        const int axes = x.rank() - 2;
        require_shape(grid, Dims{x.dim(0)} + Dims::filled(axes, -1) + Dims{axes}, "the grid");
        const Dims space = grid.shape().part(1, axes + 1);
        auto* result = call.out(0, DType::Float64, Dims{x.dim(0), channels} + space).data<double>();
        const std::int64_t points = space.product();
        std::vector<Tap> taps;
        for (std::int64_t at = 0; at < x.dim(0) * points; ++at) {
            call.throw_if_stopped();
            taps.assign(1, {at / points * x.strides()[0], 1});
            for (int axis = 0; axis < axes; ++axis) {  // the grid lists the last axis first
                const std::int64_t pixels = x.dim(-1 - axis);
                extend(taps, place_of(grid.data<double>()[at * axes + axis], pixels), pixels,
                       x.strides()[axes + 1 - axis]);
            }
            for (std::int64_t channel = 0; channel < channels; ++channel) {
                call.throw_if_stopped();
                result[(at / points * channels + channel) * points + at % points] = mix(taps, x, channel);
            }
        }
    }
};

Slot grid_sample(const Lowering& n) {
    const Sampler sampler{static_cast<SampleMode>(choice(n, "mode", "linear nearest cubic bilinear  bicubic") % 3),
                          static_cast<Outside>(choice(n, "padding_mode", "zeros border reflection")),
                          n.attributes.flag("align_corners")};
    const Slots inputs = cast(n.b, {n.in(0), n.in(1)}, DType::Float64);
    return cast(n.b, on_host(n.b, "grid sampling", inputs, DType::Float64, sampler), n.b.dtype(n.in(0)));
}

/// Unfolds images into (batch, channels × window, rows, columns), reading each element at its own offset.
/// The inputs are the images, the filters, the offsets and the optional mask.
void run_deformed_unfold(Call& call, const Window& window, std::int64_t groups) {
    const Tensor& x = call.in(0);
    require_shape(x, {-1, x.dim(1) / groups * groups, -1, -1}, "the images");
    const Sliding s = make_sliding(window, x.shape().part(2, 4), {call.in(1).dim(2), call.in(1).dim(3)});
    const std::int64_t size = Sliding::volume(s.window);
    const std::int64_t points = Sliding::volume(s.output);
    const auto maps = [&](std::int64_t count) {
        return Dims{x.dim(0), checked_size({count, size}), s.output[1], s.output[2]};
    };
    require_shape(call.in(2), maps(2 * groups), "the offsets");
    const Tensor offsets = call.contiguous(call.in(2));
    const Tensor mask = call.has(3) ? call.contiguous(call.in(3).broadcast_to(maps(groups))) : Tensor();
    auto* columns = call.out(0, DType::Float64, maps(x.dim(1))).data<double>();
    const std::int64_t each = x.dim(1) / groups;
    std::vector<Tap> taps;
    for (std::int64_t at = 0; at < offsets.size() / 2; ++at) {
        const std::int64_t point = at % points;
        const std::int64_t element = at / points % size;
        const std::int64_t group = at / points / size;  // counts through the batch
        call.throw_if_stopped();
        taps.assign(1, {group / groups * x.strides()[0], mask ? mask.data<double>()[at] : 1});
        for (const int axis : {1, 2}) {
            const std::int64_t output = axis == 1 ? point / s.output[2] : point % s.output[2];
            const std::int64_t within = axis == 1 ? element / s.window[2] : element % s.window[2];
            const auto plain =
                static_cast<double>(output * s.stride[axis] + within * s.dilation[axis] - s.before[axis]);
            Sampler().extend(taps, plain + offsets.data<double>()[(at / points * 2 + axis - 1) * points + point],
                             s.input[axis], x.strides()[axis + 1]);
        }
        for (std::int64_t channel = 0; channel < each; ++channel) {
            columns[((group * each + channel) * size + element) * points + point] =
                mix(taps, x, group % groups * each + channel);
        }
    }
}

Slot deformable_convolution(const Lowering& n) {
    Builder& b = n.b;
    const std::int64_t groups = n.attributes.integer("offset_group", 1);
    if (groups < 1 || groups > 1 << 30) {
        fail("there cannot be {} groups of offsets", groups);
    }
    const auto exact = [&](std::size_t at) { return n.optional(at) ? cast(b, n.in(at), DType::Float64) : Slot(); };
    const Slot columns =
        on_host(b, "deformable convolution", {exact(0), n.in(1), exact(2), exact(4)}, DType::Float64,
                [window = window_of(n), groups](Call& call) { run_deformed_unfold(call, window, groups); });
    const Slot filters = expand_dims(b, flatten(b, n.in(1), 1), {2, 3});
    const Slot result = convolve(b, cast(b, columns, b.dtype(n.in(0))), filters, {}, n.attributes.integer("group", 1));
    return add_optional(b, result, n.optional(3) ? align(b, n.in(3), result, 1) : Slot());
}

/// The homogeneous coordinates of each pixel, one in a row, times each sample's matrix.
Slot affine_grid(const Lowering& n) {
    Builder& b = n.b;
    const DType work = arithmetic_type(b.dtype(n.in(0)));
    const auto space_of = [](const Tensor& size) {
        const Dims all = size.to_dims();
        return all.part(checked_axis(2, all.size()), all.size());
    };
    const auto run = [space_of, corners = n.attributes.flag("align_corners")](Call& call) {
        const Dims space = space_of(call.in(0));
        const std::int64_t points = checked_size(space);
        auto* next = call.out(0, DType::Float64, {points, space.size() + 1}).data<double>();
        for (std::int64_t point = 0; point < points; ++point) {
            std::int64_t rest = point;
            for (int axis = space.size() - 1; axis >= 0; rest /= space[axis--]) {
                const auto at = static_cast<double>(rest % space[axis]);
                const auto size = static_cast<double>(space[axis]);
                *next++ = (corners ? 2 * at / std::max(size - 1, 1.0) : (2 * at + 1) / size) - 1;
            }
            *next++ = 1;
        }
    };
    const Slot pixels = cast(b, on_host(b, "affine grids", {n.in(1)}, DType::Float64, run), work);
    const Slot shape = compute_shape(b, {n.in(1)}, {Use::Host}, [space_of](Call& call) {
        const Dims space = space_of(call.in(0));
        return Dims{call.in(0).integer()} + space + Dims{space.size()};
    });
    return cast(b, reshape(b, matmul(b, pixels, transpose(b, n.in(0), {0, 2, 1})), shape), b.dtype(n.in(0)));
}

}  // namespace

void add_sampling(Converters& all) {
    all.add("GridSample com.microsoft.GridSample", grid_sample);
    all.add("DeformConv", deformable_convolution);
    all.add("AffineGrid", affine_grid);
}

}  // namespace opscope::exec::onnx
