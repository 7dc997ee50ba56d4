// The primitives that move elements about: gather, scatter and sliding windows.
#include "exec/gpu/gpu_backend.h"

namespace opscope::exec {

void GpuBackend::index(IndexingForm form, const Tensor& indexed, const Tensor& dense, std::span<const Tensor> indices,
                       const Tensor& claims) {
    if (!errors_) {
        errors_ = Tensor(memory_, DType::Int64, {3});
        fill(errors_, 0);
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
    form.packed =
        form.task == IndexingForm::Task::Gather && strides[0].back() == 1 && strides[1].back() == 1 &&
        indexed.offset() % 4 == 0 && dense.offset() % 4 == 0 &&
        std::ranges::all_of(indexed.strides().part(0, form.indices), [](auto stride) { return stride % 4 == 0; }) &&
        std::ranges::all_of(std::span(strides).subspan(2), [](const Dims& of) { return of.back() == 0; }) &&
        count_in_packs(shape, std::span(strides).first(2));
    form.rank = shape.size();
    form.dtype = dense.dtype();
    form.wide = is_wide(dense.size());
    Launch& launch = queue_.arguments();
    const auto pass = [&](const Tensor& array, const Dims& steps) {
        launch.array(array).numbers(steps);
        form.wide = form.wide || is_wide(array.storage()->bytes);
    };
    pass(indexed, strides[0]);
    pass(dense, strides[1]);
    for (std::size_t at = 0; at < indices.size(); ++at) {
        pass(indices[at], strides[2 + at]);
    }
    for (int axis = 0; axis < form.indices; ++axis) {
        launch.number(indexed.shape()[axis]).number(indexed.strides()[axis]);
    }
    launch.array(claims ? claims : errors_).array(errors_).number(current_step);
    launch.number(dense.shape().product(leading, dense.rank())).number(shape.product()).numbers(shape);
    queue_.launch(
        key_for("index", form.task, form.combine, form.dtype, form.indices, form.rank, form.wide, form.packed),
        [&] { return indexing_source(form); }, groups_for(shape.product()));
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
    if (result.size() == 0) {
        return;
    }
    for (const Sliding::Triple& sizes : {sliding.input, sliding.output, sliding.window}) {
        if (is_wide(Sliding::volume(sizes))) {
            fail("an image or a window is too large for the device's kernels");
        }
    }
    for (const Sliding::Triple& steps : {sliding.stride, sliding.dilation, sliding.before, sliding.after}) {
        if (std::ranges::any_of(steps, [](std::int64_t step) { return std::abs(step) >= 1 << 28; })) {
            fail("a window's stride, dilation or padding is too large for the device's kernels");
        }
    }
    const std::int64_t items = result.size() / (name == "unfold" ? Sliding::volume(sliding.window) : 1);
    Launch& launch = queue_.arguments();
    std::ranges::for_each(arrays, [&](const Tensor* array) { launch.array(array != nullptr ? *array : result); });
    launch.number(items).numbers(sliding.input).numbers(sliding.output).numbers(sliding.before).numbers(sliding.after);
    const std::string constants = window_constants(sliding, pooling, arrays[1] != nullptr, is_wide(items));
    queue_.launch(
        key_for(name, result.dtype()) + constants, [&] { return window_source(name, result.dtype(), constants); },
        groups_for(items));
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
