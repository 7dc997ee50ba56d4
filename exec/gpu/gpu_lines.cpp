// The primitives that work along lines: reductions, running folds, softmax and normalisation.
#include <bit>

#include "exec/gpu/gpu_backend.h"

namespace opscope::exec {

/// How groups cover lines; see kernel_source.h.
struct GpuBackend::LineCover {
    /// `length` is how many elements of each line are read.
    LineCover(const Tensor& lines, std::int64_t length)
        : shape(lines.rank() == 2 ? lines.shape() + Dims{1} : lines.shape()) {
        // Each work item gets a few elements before the tree, and more when there is enough work to fill the device
        // anyway. A row of a group has at least 32 columns, if there are.
        log_depth = log_of(divide_up(length, 4));
        if (shape[0] * length * shape[2] >= kLarge) {
            log_depth = std::max(log_depth - 2, std::min(log_depth - 1, 3));
        }
        log_depth = std::clamp(log_depth, 0, 8 - std::min(log_of(shape[2]), 5));
        log_width = std::min(log_of(shape[2]), 8 - log_depth);
    }
    explicit LineCover(const Tensor& lines) : LineCover(lines, lines.shape()[1]) {}

    static int log_of(std::int64_t count) {
        return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(std::max<std::int64_t>(count, 1) - 1)));
    }

    std::int64_t groups() const {
        return divide_up(shape[0], kGroupSize >> (log_width + log_depth)) *
               divide_up(shape[2], std::int64_t{1} << log_width) * parts;
    }

    /// The size of the array in which a work item keeps its share of a row, or 0 when that is too long.
    int held() const {
        const std::int64_t share = divide_up(shape[1], std::int64_t{1} << log_depth);
        return share > 32 ? 0 : std::max(1 << log_of(share), 4);
    }

    /// Few long lines would leave most of the device idle, so they are cut into parts that another pass joins.
    LineCover& cut_for(std::int64_t wanted_groups) {
        const std::int64_t worthwhile = shape[1] >> log_depth >> 5;
        parts = std::max<std::int64_t>(std::min(worthwhile, wanted_groups / std::max<std::int64_t>(groups(), 1)), 1);
        return *this;
    }

    Dims by_part() const { return {shape[0], parts, shape[2]}; }

    Launch& start(Queue& queue, const Tensor& result, const Tensor& lines) const {
        return queue.arguments().array(result).array(lines).numbers(shape).numbers(Dims{log_width, log_depth, parts});
    }

    Dims shape;
    int log_width;
    int log_depth;
    std::int64_t parts = 1;
};

GpuBackend::LineCover GpuBackend::in_parts(const Tensor& lines) const {
    return LineCover(lines).cut_for(groups_for(lines.size()) / 4);
}

void GpuBackend::reduce(ScalarOp op, DType accumulator, const Tensor& result, const Tensor& lines) {
    const LineCover cover = in_parts(lines);
    const Tensor& target = cover.parts > 1 ? Tensor(memory_, accumulator, cover.by_part()) : result;
    cover.start(queue_, target, lines);
    queue_.launch(
        key_for("reduce", op, lines.dtype(), accumulator, target.dtype()),
        [&] { return reduce_source(op, lines.dtype(), accumulator, target.dtype()); }, cover.groups());
    if (cover.parts > 1) {
        reduce(op, accumulator, result, target);
    }
}

void GpuBackend::arg_reduce(ScalarOp op, bool last, const Tensor& result, const Tensor& lines) {
    const auto pass = [&](const LineCover& cover, const Tensor& target, const Tensor& winners, std::int64_t count) {
        cover.start(queue_, target, lines).array(winners).number(count);
        queue_.launch(
            key_for("arg_reduce", op, last, lines.dtype()), [&] { return arg_reduce_source(op, last, lines.dtype()); },
            cover.groups());
    };
    const LineCover cover = in_parts(lines);
    const Tensor& winners = cover.parts > 1 ? Tensor(memory_, DType::Int64, cover.by_part()) : result;
    pass(cover, winners, winners, 0);
    if (cover.parts > 1) {
        pass(LineCover(lines, cover.parts), result, winners, cover.parts);
    }
}

void GpuBackend::accumulate(ScalarOp op, const Tensor& result, const Tensor& lines) {
    const LineCover cover = in_parts(lines);
    const Tensor& totals = cover.parts > 1 ? Tensor(memory_, lines.dtype(), cover.by_part()) : result;
    const auto pass = [&](bool only_totals) {
        cover.start(queue_, result, lines).array(totals).number(only_totals ? 1 : 0);
        queue_.launch(
            key_for("accumulate", op, lines.dtype()), [&] { return accumulate_source(op, lines.dtype()); },
            cover.groups());
    };
    if (cover.parts > 1) {
        pass(true);
        accumulate(op, totals, totals);
    }
    pass(false);
}

void GpuBackend::softmax(bool logarithm, const Tensor& result, const Tensor& rows) {
    const LineCover cover(rows);
    cover.start(queue_, result, rows);
    queue_.launch(
        key_for("softmax", logarithm, rows.dtype(), cover.held()),
        [&] { return softmax_source(logarithm, rows.dtype(), cover.held()); }, cover.groups());
}

void GpuBackend::normalize(const Normalization& how, const Tensor& rows) {
    const auto scale = static_cast<bool>(how.scale);
    const auto bias = static_cast<bool>(how.bias);
    const auto single = static_cast<float>(how.epsilon);
    const LineCover cover(rows);
    Launch& launch = cover.start(queue_, how.result, rows);
    launch.array(how.mean).array(how.inverse_deviation).array(scale ? how.scale : rows).array(bias ? how.bias : rows);
    rows.dtype() == DType::Float32 ? launch.value(&single, sizeof single)
                                   : launch.value(&how.epsilon, sizeof how.epsilon);
    queue_.launch(
        key_for("normalize", how.centre, scale, bias, rows.dtype(), cover.held()),
        [&] { return normalize_source(how.centre, scale, bias, rows.dtype(), cover.held()); }, cover.groups());
}

}  // namespace opscope::exec
