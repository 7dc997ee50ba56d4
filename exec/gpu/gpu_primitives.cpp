#include <bit>

#include "exec/gpu/gpu_backend.h"

namespace opscope::exec {
namespace {

/// The log2 of a group's width and depth; see kernel_source.h.
struct GroupShape {
    GroupShape(std::int64_t length, std::int64_t inner) {
        const auto log_of = [](std::int64_t count) {
            return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(std::max<std::int64_t>(count, 1) - 1)));
        };
        // Each work item gets a few elements before the tree, and a row of a group at least 32 columns if there are.
        log_depth = std::min(log_of(divide_up(length, 4)), 8 - std::min(log_of(inner), 5));
        log_width = std::min(log_of(inner), 8 - log_depth);
    }

    int log_width;
    int log_depth;
};

/// Names a kernel by the values that its source depends on.
template <class... Settings>
std::string key_for(std::string_view name, Settings... settings) {
    return std::string(name) + std::string{' ', static_cast<char>(settings)...};
}

}  // namespace

std::pair<Launch&, std::int64_t> GpuBackend::over_lines(const Tensor& result, const Tensor& lines) {
    const Dims shape = lines.rank() == 2 ? lines.shape() + Dims{1} : lines.shape();
    const auto [log_width, log_depth] = GroupShape(shape[1], shape[2]);
    return {
        queue_.arguments().array(result).array(lines).numbers(shape).number(log_width).number(log_depth),
        divide_up(shape[0], kGroupSize >> (log_width + log_depth)) * divide_up(shape[2], std::int64_t{1} << log_width)};
}

void GpuBackend::reduce(ScalarOp op, DType accumulator, const Tensor& result, const Tensor& lines) {
    const Dims& shape = lines.shape();
    // Few long lines would leave most of the device idle, so they are cut into parts that a second pass folds.
    const std::int64_t groups = over_lines(result, lines).second;
    const std::int64_t worthwhile = shape[1] >> GroupShape(shape[1], shape[2]).log_depth >> 5;
    const std::int64_t parts = std::max<std::int64_t>(
        std::min(worthwhile, groups_for(lines.size()) / 4 / std::max<std::int64_t>(groups, 1)), 1);
    const Tensor& target = parts > 1 ? Tensor(memory_, accumulator, {shape[0], parts, shape[2]}) : result;
    over_lines(target, lines).first.number(parts);
    queue_.launch(
        key_for("reduce", op, lines.dtype(), accumulator, target.dtype()),
        [&] { return reduce_source(op, lines.dtype(), accumulator, target.dtype()); }, groups * parts);
    if (parts > 1) {
        reduce(op, accumulator, result, target);
    }
}

void GpuBackend::arg_reduce(ScalarOp op, bool last, const Tensor& result, const Tensor& lines) {
    queue_.launch(
        key_for("arg_reduce", op, last, lines.dtype()), [&] { return arg_reduce_source(op, last, lines.dtype()); },
        over_lines(result, lines).second);
}

void GpuBackend::accumulate(ScalarOp op, const Tensor& result, const Tensor& lines) {
    queue_.launch(
        key_for("accumulate", op, lines.dtype()), [&] { return accumulate_source(op, lines.dtype()); },
        over_lines(result, lines).second);
}

void GpuBackend::softmax(bool logarithm, const Tensor& result, const Tensor& rows) {
    queue_.launch(
        key_for("softmax", logarithm, rows.dtype()), [&] { return softmax_source(logarithm, rows.dtype()); },
        over_lines(result, rows).second);
}

void GpuBackend::normalize(const Normalization& how, const Tensor& rows) {
    const auto scale = static_cast<bool>(how.scale);
    const auto bias = static_cast<bool>(how.bias);
    const auto single = static_cast<float>(how.epsilon);
    const auto [launch, groups] = over_lines(how.result, rows);
    launch.array(how.mean).array(how.inverse_deviation).array(scale ? how.scale : rows).array(bias ? how.bias : rows);
    rows.dtype() == DType::Float32 ? launch.value(&single, sizeof single)
                                   : launch.value(&how.epsilon, sizeof how.epsilon);
    queue_.launch(
        key_for("normalize", how.centre, scale, bias, rows.dtype()),
        [&] { return normalize_source(how.centre, scale, bias, rows.dtype()); }, groups);
}

void GpuBackend::index(IndexingForm form, const Tensor& indexed, const Tensor& dense, std::span<const Tensor> indices,
                       const Tensor& claims) {
    if (!errors_) {
        fill(errors_ = Tensor(memory_, DType::Int64, {3}), 0);
    }
    form.indices = static_cast<int>(indices.size());
    const int leading = indices[0].rank();
    const int trailing = dense.rank() - leading;
    Dims shape = dense.shape();
    std::vector strides{Dims::filled(leading, 0) + indexed.strides().part(form.indices, indexed.rank()),
                        dense.strides()};
    std::ranges::for_each(indices,
                          [&](const Tensor& index) { strides.push_back(index.strides() + Dims::filled(trailing, 0)); });
    coalesce(shape, strides);
    form.rank = shape.size();
    form.dtype = dense.dtype();
    form.wide = is_wide(dense.size());
    Launch& launch = queue_.arguments();
    for (std::size_t at = 0; at < strides.size(); ++at) {
        const Tensor& array = at == 0 ? indexed : at == 1 ? dense : indices[at - 2];
        launch.array(array).numbers(strides[at]);
        form.wide = form.wide || is_wide(array.storage()->bytes);
    }
    for (int axis = 0; axis < form.indices; ++axis) {
        launch.number(indexed.shape()[axis]).number(indexed.strides()[axis]);
    }
    launch.array(claims ? claims : errors_).array(errors_).number(current_step);
    launch.number(dense.shape().product(leading, dense.rank())).number(dense.size()).numbers(shape);
    queue_.launch(
        key_for("index", form.task, form.combine, form.dtype, form.indices, form.rank, form.wide),
        [&] { return indexing_source(form); }, groups_for(dense.size()));
    errors_unread_ = true;
}

void GpuBackend::gather(const Tensor& result, const Tensor& source, std::span<const Tensor> indices) {
    index({IndexingForm::Task::Gather}, source, result, indices, {});
}

void GpuBackend::scatter(ScalarOp combine, const Tensor& target, const Tensor& values,
                         std::span<const Tensor> indices) {
    // Of equal indices the last must win, so a first pass lets each claim its place with its position.
    Tensor claims;
    if (combine == ScalarOp::Assign) {
        if (is_wide(indices[0].size())) {
            fail("the device cannot assign through {} indices at once", indices[0].size());
        }
        claims.allocate(memory_, DType::Int32, {target.shape().product(0, static_cast<int>(indices.size()))});
        fill(claims, -1);
        index({IndexingForm::Task::Claim}, target, values, indices, claims);
    }
    index({IndexingForm::Task::Scatter, combine}, target, values, indices, claims);
}

/// `arrays` are the result, the positions, the input, the pooled values and the gradient; all but two may be null.
void GpuBackend::slide(std::string_view name, Pooling pooling, const Sliding& sliding,
                       const std::array<const Tensor*, 5>& arrays) {
    const Tensor& result = *arrays[0];
    if (is_wide(Sliding::volume(sliding.input)) || is_wide(Sliding::volume(sliding.output))) {
        fail("an image is too large for the device's kernels");
    }
    Launch& launch = queue_.arguments();
    std::ranges::for_each(arrays, [&](const Tensor* array) { launch.array(array != nullptr ? *array : result); });
    launch.number(result.size())
        .number(static_cast<int>(pooling))
        .number(arrays[1] != nullptr ? 1 : 0)
        .value(&sliding, sizeof sliding);
    queue_.launch(
        key_for(name, result.dtype()), [&] { return window_source(name, result.dtype()); }, groups_for(result.size()));
}

void GpuBackend::unfold(const Sliding& sliding, const Tensor& columns, const Tensor& planes) {
    slide("unfold", {}, sliding, {&columns, nullptr, &planes});
}

void GpuBackend::fold(const Sliding& sliding, const Tensor& planes, const Tensor& columns) {
    slide("fold", {}, sliding, {&planes, nullptr, &columns});
}

void GpuBackend::pool(Pooling pooling, const Sliding& sliding, const Tensor& result, const Tensor& positions,
                      const Tensor& planes) {
    slide("pool", pooling, sliding, {&result, positions ? &positions : nullptr, &planes});
}

void GpuBackend::pool_gradient(Pooling pooling, const Sliding& sliding, const Tensor& result, const Tensor& planes,
                               const Tensor& pooled, const Tensor& gradient) {
    slide("pool_gradient", pooling, sliding, {&result, nullptr, &planes, &pooled, &gradient});
}

}  // namespace opscope::exec
