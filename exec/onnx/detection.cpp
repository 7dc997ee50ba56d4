// The ops of object detectors, on the host.
#include <cmath>

#include "exec/onnx/common.h"
#include "exec/onnx/families.h"

namespace opscope::exec::onnx {
namespace {

struct Box {
    Box(const float* numbers, bool centred) {
        for (int axis = 0; axis < 2; ++axis) {
            const float first = numbers[axis];
            const float second = numbers[axis + 2];
            low[axis] = centred ? first - second / 2 : std::min(first, second);
            high[axis] = centred ? first + second / 2 : std::max(first, second);
        }
    }

    float area() const { return (high[0] - low[0]) * (high[1] - low[1]); }

    /// Intersection over union.
    float overlap(const Box& other) const {
        float shared = 1;
        for (int axis = 0; axis < 2; ++axis) {
            shared *= std::max(std::min(high[axis], other.high[axis]) - std::max(low[axis], other.low[axis]), 0.0F);
        }
        return shared > 0 ? shared / (area() + other.area() - shared) : 0;
    }

    std::array<float, 2> low{};
    std::array<float, 2> high{};
};

/// The boxes that are kept for one class of one image, best first.
Integers suppress(const Call& call, const float* boxes, std::span<const float> scores, bool centred) {
    const std::int64_t most = call.has(2) ? call.in(2).integer() : 0;
    const double most_overlap = call.has(3) ? call.in(3).real() : 0;
    const double least_score = call.has(4) ? call.in(4).real() : -kInfinity;
    Integers candidates;
    for (std::int64_t at = 0; at < std::ssize(scores); ++at) {
        if (scores[at] > least_score) {
            candidates.push_back(at);
        }
    }
    std::ranges::stable_sort(candidates, std::greater(), [&](std::int64_t at) { return scores[at]; });
    Integers kept;
    for (auto next = candidates.begin(); next != candidates.end() && std::ssize(kept) < most; ++next) {
        call.throw_if_stopped();
        const Box box(boxes + 4 * *next, centred);
        if (std::ranges::none_of(kept, [&](auto at) {
                return box.overlap({boxes + 4 * at, centred}) > most_overlap;
            })) {
            kept.push_back(*next);
        }
    }
    return kept;
}

Slot non_max_suppression(const Lowering& n) {
    const auto run = [centred = n.attributes.flag("center_point_box")](Call& call) {
        const Tensor boxes = call.contiguous(call.in(0));
        const Tensor scores = call.contiguous(call.in(1));
        require_shape(boxes, {-1, -1, 4}, "the boxes");
        require_shape(scores, {boxes.dim(0), -1, boxes.dim(1)}, "the scores");
        Integers found;
        for (std::int64_t image = 0; image < scores.dim(0) && scores.size() > 0; ++image) {
            for (std::int64_t kind = 0; kind < scores.dim(1); ++kind) {
                const std::span row(scores.at(image).at(kind).data<float>(), static_cast<std::size_t>(scores.dim(2)));
                for (const std::int64_t box : suppress(call, boxes.at(image).data<float>(), row, centred)) {
                    found.insert(found.end(), {image, kind, box});
                }
            }
        }
        std::ranges::copy(found, call.out(0, DType::Int64, {std::ssize(found) / 3, 3}).data<std::int64_t>());
    };
    return on_host(n.b, "non-maximum suppression", cast(n.b, {n.in(0), n.in(1)}, DType::Float32) + n.from(2),
                   DType::Int64, run);
}

struct Alignment {
    Dims bins;
    std::int64_t samples = 0;  ///< along each side of a bin; 0 for about one a pixel
    double scale = 1;
    bool half_pixel = true;
    bool maximum = false;
};

/// The pixels that one bin's samples mix along one axis, with their weights: two for each sample.
using Mix = std::vector<std::pair<std::int64_t, double>>;

std::vector<Mix> mixes_along(const Call& call, const Alignment& how, int axis, double from, double to,
                             std::int64_t size) {
    const double length = std::max((to - from) * how.scale, how.half_pixel ? 0.0 : 1.0);
    const double step = length / static_cast<double>(how.bins[axis]);
    const double samples = how.samples > 0 ? static_cast<double>(how.samples) : std::ceil(static_cast<float>(step));
    if (!(samples <= 1 << 14)) {
        fail("a bin would need {} samples along one side", samples);
    }
    call.require_room({how.bins[axis], 2 * static_cast<std::int64_t>(std::max(samples, 1.0))}, sizeof(Mix::value_type));
    const auto last = static_cast<double>(size - 1);
    std::vector<Mix> mixes(static_cast<std::size_t>(how.bins[axis]));
    double start = from * how.scale - (how.half_pixel ? 0.5 : 0);
    for (Mix& mix : mixes) {
        for (int sample = 0; sample < samples; ++sample) {
            const double place = start + (sample + 0.5) * step / samples;
            const bool inside = place >= -1 && place <= last + 1;
            const double at = inside ? std::clamp(place, 0.0, last) : 0;
            const auto low = static_cast<std::int64_t>(at);
            mix.emplace_back(low, inside ? 1 - (at - std::floor(at)) : 0);
            mix.emplace_back(std::min(low + 1, size - 1), inside ? at - std::floor(at) : 0);
        }
        start += step;
    }
    return mixes;
}

double pool_bin(const Call& call, const double* plane, std::int64_t width, const Mix& down, const Mix& across,
                bool maximum) {
    double result = maximum && !down.empty() && !across.empty() ? -kInfinity : 0;
    for (const auto& [row, row_weight] : down) {
        call.throw_if_stopped();
        for (const auto& [column, column_weight] : across) {
            const double term = plane[row * width + column] * row_weight * column_weight;
            result = maximum ? std::max(result, term) : result + term;
        }
    }
    return maximum ? result : result / std::max(static_cast<double>(down.size() * across.size()) / 4, 1.0);
}

void run_roi_align(Call& call, const Alignment& how) {
    const Tensor x = call.contiguous(call.in(0));
    const Tensor& regions = call.in(1);
    require_shape(x, {-1, -1, std::max<std::int64_t>(x.dim(2), 1), std::max<std::int64_t>(x.dim(3), 1)}, "the images");
    require_shape(regions, {-1, 4}, "the regions");
    const Tensor& result = call.out(0, DType::Float64, Dims{regions.dim(0), x.dim(1)} + how.bins);
    auto* next = result.data<double>();
    for (std::int64_t at = 0; at < regions.dim(0) && result.size() > 0; ++at) {
        const Tensor image = x.at(call.in(2).integer(at));
        const auto rows = mixes_along(call, how, 0, regions.real(4 * at + 1), regions.real(4 * at + 3), x.dim(2));
        const auto columns = mixes_along(call, how, 1, regions.real(4 * at), regions.real(4 * at + 2), x.dim(3));
        for (std::int64_t channel = 0; channel < x.dim(1); ++channel) {
            const double* plane = image.at(channel).data<double>();
            for (const Mix& down : rows) {
                next = std::ranges::transform(columns, next, [&](const Mix& across) {
                           return pool_bin(call, plane, x.shape()[3], down, across, how.maximum);
                       }).out;
            }
        }
    }
}

Slot roi_align(const Lowering& n) {
    const Alignment how{
        {n.attributes.integer("output_height", 1), n.attributes.integer("output_width", 1)},
        n.attributes.integer("sampling_ratio", 0),
        n.attributes.real("spatial_scale", 1),
        n.node.opset >= 16 && choice(n, "coordinate_transformation_mode", "half_pixel output_half_pixel") == 0,
        choice(n, "mode", "avg max") == 1};
    const Slot result = on_host(n.b, "region alignment", {cast(n.b, n.in(0), DType::Float64), n.in(1), n.in(2)},
                                DType::Float64, [how](Call& call) { run_roi_align(call, how); });
    return cast(n.b, result, n.b.dtype(n.in(0)));
}

}  // namespace

void add_detection(Converters& all) {
    all.add("NonMaxSuppression", non_max_suppression);
    all.add("RoiAlign", roi_align);
}

}  // namespace opscope::exec::onnx
