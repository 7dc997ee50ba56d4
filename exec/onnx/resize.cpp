// Resize, one axis at a time: the host works out which elements each result mixes, and the back end gathers them.
#include <cmath>
#include <numeric>

#include "exec/onnx/common.h"
#include "exec/onnx/families.h"
#include "exec/onnx/interpolation.h"

namespace opscope::exec::onnx {
namespace {

// In the order in which `settings_of` names them.
enum class Mode : std::uint8_t { Nearest, Linear, Cubic };
enum class Transform : std::uint8_t { HalfPixel, Symmetric, PyTorch, AlignCorners, Asymmetric, Crop, HalfPixelNearest };
enum class Nearest : std::uint8_t { PreferFloor, PreferCeil, Floor, Ceil, ByDirection };
enum class Aspect : std::uint8_t { Stretch, NotLarger, NotSmaller };

struct Settings {
    Mode mode = Mode::Nearest;
    Transform transform = Transform::Asymmetric;
    Nearest nearest = Nearest::ByDirection;
    Aspect aspect = Aspect::Stretch;
    bool antialias = false;
    bool exclude_outside = false;
    double cubic = 0;
    Integers axes;
    std::string node;  ///< for a note
};

Settings settings_of(const Lowering& n) {
    const int mode = choice(n, "mode", "nearest linear cubic bilinear");
    Settings how{mode == 3 ? Mode::Linear : static_cast<Mode>(mode)};
    if (n.node.op == "Resize" && n.node.opset >= 11) {
        how.transform =
            static_cast<Transform>(choice(n, "coordinate_transformation_mode",
                                          "half_pixel half_pixel_symmetric pytorch_half_pixel align_corners "
                                          "asymmetric tf_crop_and_resize tf_half_pixel_for_nn"));
        how.nearest =
            static_cast<Nearest>(choice(n, "nearest_mode", "round_prefer_floor round_prefer_ceil floor ceil"));
    }
    how.aspect = static_cast<Aspect>(choice(n, "keep_aspect_ratio_policy", "stretch not_larger not_smaller"));
    how.antialias = n.attributes.flag("antialias");
    how.exclude_outside = n.attributes.flag("exclude_outside");
    how.cubic = n.attributes.real("cubic_coeff_a", -0.75);
    how.axes = n.attributes.integers("axes");
    how.node = "Resize (node " + path_text(n.b.program().path(n.b.site)) + ")";
    return how;
}

struct Axis {
    int number = 0;
    std::int64_t input = 0;
    std::int64_t output = 0;
    double scale = 1;
    double start = 0;  ///< of the region of interest, as fractions
    double end = 1;

    /// Where a result lies in the input.
    double source(Transform transform, std::int64_t position) const {
        const auto at = static_cast<double>(position);
        const auto size = static_cast<double>(input);
        const double length = scale * size;
        const double centred = (at + 0.5) / scale - 0.5;
        switch (transform) {
            case Transform::HalfPixel: return centred;
            case Transform::Symmetric: return size / 2 * (1 - static_cast<double>(output) / length) + centred;
            case Transform::PyTorch: return output > 1 ? centred : 0;
            case Transform::AlignCorners: return output > 1 ? at * (size - 1) / (length - 1) : 0;
            case Transform::Asymmetric: return at / scale;
            case Transform::HalfPixelNearest: return (at + 0.5) / scale;
            default: return (size - 1) * (output > 1 ? start + at * (end - start) / (length - 1) : (start + end) / 2);
        }
    }
};

bool is_given(const Call& call, std::size_t input) {
    return call.has(input) && call.in(input).size() > 0;
}

enum Input : std::uint8_t { kData, kOutside, kRegion, kScales, kSizes };

std::vector<Axis> plan_axes(const Call& call, const Settings& how) {
    const Tensor& x = call.in(kData);
    const Dims numbers = how.axes.empty() ? Dims::counting(x.rank()) : Dims(how.axes);
    axis_mask(numbers, x.rank());
    const bool sized = is_given(call, kSizes);
    const Tensor& given = call.in(sized ? kSizes : kScales);
    require_shape(given, {numbers.size()}, sized ? "the sizes" : "the scales");
    std::vector<Axis> axes;
    for (int at = 0; at < numbers.size(); ++at) {
        Axis& axis = axes.emplace_back(Axis{checked_axis(numbers[at], x.rank()), x.dim(numbers[at])});
        const auto size = static_cast<double>(axis.input);
        axis.scale = given.real(at);
        if (sized) {
            axis.scale = size > 0 ? given.real(at) / size : 1;
        }
        // Scales are float32, and exporters count on the product being rounded as one.
        axis.output = as_size(sized ? given.real(at) : static_cast<float>(size * axis.scale));
        if (how.transform == Transform::Crop && is_given(call, kRegion)) {
            axis.start = call.in(kRegion).real(at);
            axis.end = call.in(kRegion).real(numbers.size() + at);
        }
    }
    if (sized && how.aspect != Aspect::Stretch) {
        const auto [least, most] = std::ranges::minmax(axes, {}, &Axis::scale);
        for (Axis& axis : axes) {
            axis.scale = how.aspect == Aspect::NotLarger ? least.scale : most.scale;
            axis.output = as_size(std::round(axis.scale * static_cast<double>(axis.input)));
        }
    }
    return axes;
}

double nearest_to(double source, Nearest rule, double scale) {
    source = static_cast<float>(source);  // a tie must not hang on the rounding of a scale
    switch (rule) {
        case Nearest::PreferFloor: return std::ceil(source - 0.5);
        case Nearest::PreferCeil: return std::floor(source + 0.5);
        case Nearest::Floor: return std::floor(source);
        case Nearest::Ceil: return std::ceil(source);
        default: return scale < 1 ? std::ceil(source) : std::floor(source);
    }
}

/// For each tap and each result along one axis, the element that it reads and its weight.
struct Taps {
    Taps(Memory& host, const Axis& axis, const Settings& how, DType dtype) {
        const double narrowing = how.antialias ? std::min(axis.scale, 1.0) : 1;
        const double reach = std::ceil((how.mode == Mode::Cubic ? 2 : 1) / narrowing);
        const std::int64_t count = how.mode == Mode::Nearest ? 1 : as_size(2 * reach);
        indices.allocate(host, DType::Int64, {count, axis.output});
        weights.allocate(host, dtype == DType::Float64 ? dtype : DType::Float32, indices.shape());
        const auto last = static_cast<double>(axis.input - 1);
        host.require_room(count * std::int64_t{sizeof(double)});
        Reals shares(static_cast<std::size_t>(count));
        for (std::int64_t at = 0; at < axis.output; ++at) {
            const double source = axis.source(how.transform, at);
            if (how.transform == Transform::Crop && (source < 0 || source > last)) {
                outside.push_back(at);
            }
            const double first =
                count == 1 ? nearest_to(source, how.nearest, axis.scale) : std::floor(source) - reach + 1;
            for (std::int64_t tap = 0; tap < count; ++tap) {
                const double place = first + static_cast<double>(tap);
                const double distance = std::abs(place - source) * narrowing;
                const bool excluded = how.exclude_outside && (place < 0 || place > last);
                const double weight =
                    how.mode == Mode::Cubic ? cubic_weight(distance, how.cubic) : linear_weight(distance);
                shares[tap] = excluded ? 0 : weight;
                indices.data<std::int64_t>()[tap * axis.output + at] = as_size(std::max(std::min(place, last), 0.0));
            }
            store_weights(shares, at);
        }
    }

    void store_weights(const Reals& shares, std::int64_t at) const {
        const double total = std::reduce(shares.begin(), shares.end());
        for (const double share : shares) {
            const double weight = total != 0 ? share / total : 0;
            if (weights.dtype() == DType::Float64) {
                weights.data<double>()[at] = weight;
            } else {
                weights.data<float>()[at] = static_cast<float>(weight);
            }
            at += weights.dim(1);
        }
    }

    Tensor indices;
    Tensor weights;
    Integers outside;  ///< results that take the extrapolation value
};

class Resize {
public:
    Resize(Settings how, DType dtype) : how_(std::move(how)) {
        if (how_.mode != Mode::Nearest) {
            ScalarBuilder scalars({dtype, dtype, dtype});
            const Scalars v = scalars.inputs();
            add_tap_ = scalars.finish({v[0] + v[1] * v[2]});
        }
    }

    void operator()(Call& call) const {
        std::vector<Axis> axes = plan_axes(call, how_);
        std::ranges::sort(axes, std::greater(), &Axis::number);
        Tensor x = call.in(kData);
        std::vector<std::pair<int, Integers>> outside;
        for (const Axis& axis : axes) {
            note_fractional_length(call, axis);
            if (axis.scale != 1 || axis.output != axis.input || axis.start != 0 || axis.end != 1) {
                const Taps taps(*call.runtime().host_memory, axis, how_, x.dtype());
                x = mix(call, x, axis, taps);
                outside.emplace_back(axis.number, taps.outside);
            }
        }
        for (const auto& [axis, positions] : outside) {
            for (const std::int64_t position : positions) {
                call.assign(x.at(position, axis), call.in(kOutside));
            }
        }
        call.out() = std::move(x);
    }

private:
    /// ONNX's own test data and ONNX Runtime disagree here.
    void note_fractional_length(const Call& call, const Axis& axis) const {
        const bool uses_length = how_.transform == Transform::AlignCorners || how_.transform == Transform::Crop;
        const double length = axis.scale * static_cast<double>(axis.input);
        if (uses_length && axis.output > 1 && std::abs(length - static_cast<double>(axis.output)) > 1e-3) {
            call.runtime().notes.insert(
                how_.node +
                " scales an axis to a length that is no whole number. Its results follow ONNX's test "
                "data, and differ from ONNX Runtime's, which rounds the length first; with `sizes` in "
                "place of `scales` the two agree");
        }
    }

    Tensor mix(const Call& call, const Tensor& x, const Axis& axis, const Taps& taps) const {
        const auto placed = [&](const Tensor& table) { return x.on_device() ? call.runtime().transfer(table) : table; };
        const Tensor indices = placed(taps.indices);
        Dims shape = x.shape();
        shape[axis.number] = axis.output;
        const auto gathered = [&](std::int64_t tap) {
            Tensor picked = call.make(x.dtype(), shape);
            call.backend().gather(picked.with_axis_moved(axis.number, 0), x.with_axis_moved(axis.number, 0),
                                  std::array{indices.at(tap)});
            return picked;
        };
        if (how_.mode == Mode::Nearest) {
            return gathered(0);
        }
        const Tensor weights = placed(taps.weights);
        Tensor sum = call.make(x.dtype(), shape);
        call.clear(sum);
        for (std::int64_t tap = 0; tap < indices.dim(0); ++tap) {
            const Tensor picked = gathered(tap);
            const Tensor shares =
                weights.at(tap).reshaped(Dims{axis.output} + Dims::filled(x.rank() - 1 - axis.number, 1));
            call.backend().map(add_tap_, std::array<const Tensor*, 3>{&sum, &picked, &shares},
                               std::array<const Tensor*, 1>{&sum});
        }
        return sum;
    }

    Settings how_;
    ScalarProgram add_tap_;
};

/// The region, the scales and the sizes.
Slots extents(const Lowering& n) {
    if (n.node.op == "Resize" && n.node.opset >= 11) {
        return {n.optional(1), n.optional(2), n.optional(3)};
    }
    if (n.optional(1)) {
        return {{}, n.in(1)};
    }
    const Reals oldest{1, 1, n.attributes.real("height_scale", 1), n.attributes.real("width_scale", 1)};
    return {{}, constant_reals(n.b, DType::Float32, n.attributes.has("scales") ? reals(n, "scales") : oldest)};
}

Slot resize(const Lowering& n) {
    Builder& b = n.b;
    const Settings how = settings_of(n);
    const DType dtype = b.dtype(n.in(0));
    const DType work = how.mode == Mode::Nearest ? dtype : promote(dtype, DType::Float32);
    const Slots inputs{cast(b, n.in(0), work), b.number(work, n.attributes.real("extrapolation_value", 0))};
    const Slot result = b.emit({"resize", Affinity::Anywhere, {Use::Data, Use::Data, Use::Host}, Resize(how, work)},
                               inputs + extents(n), work);
    if (is_integer(dtype) && work != dtype) {
        return map(b, {result}, [dtype](const Scalars& v) { return saturate(round_even(v[0]), dtype); });
    }
    return cast(b, result, dtype);
}

}  // namespace

void add_resize(Converters& all) {
    all.add("Resize Upsample", resize);
}

}  // namespace opscope::exec::onnx
