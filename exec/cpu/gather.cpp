#include "exec/cpu/cpu_backend.h"
#include "exec/cpu/operators.h"
#include "exec/cpu/simd.h"

namespace opscope::exec {
namespace {

constexpr std::int64_t kBatch = 512;

/// Pairs each index with a block of the indexed array and a block of the dense one.
class Pairing {
public:
    Pairing(const Tensor& indexed, const Tensor& dense, std::span<const Tensor> indices, const Progress& run_progress)
        : progress(run_progress),
          indexed_(indexed),
          indices_(indices),
          dense_shape_(indices[0].shape()),
          dense_strides_(dense.strides().part(0, dense_shape_.size())) {
        block_shape = dense.shape().part(dense_shape_.size(), dense.rank());
        block_strides = {indexed.strides().part(static_cast<int>(indices.size()), indexed.rank()),
                         dense.strides().part(dense_shape_.size(), dense.rank())};
        coalesce(block_shape, block_strides);
        coalesce(dense_shape_, {&dense_strides_, 1});
    }

    std::int64_t count() const { return dense_shape_.product(); }

    /// Calls `visit(offset in indexed, offset in dense)` for a range of the indices.
    template <class Visit>
    void for_each(std::int64_t begin, std::int64_t end, const Visit& visit) const {
        if (indices_.size() == 1 && indices_[0].is_contiguous() && dense_shape_.size() == 1) {
            return for_each_in_vector(begin, end, visit);
        }
        std::array<std::int64_t, kBatch> offsets;
        for (; begin < end; begin += kBatch) {
            const std::int64_t size = std::min(kBatch, end - begin);
            progress.throw_if_stopped();
            locate(begin, size, offsets.data());
            if (dense_shape_.size() == 1) {
                const std::int64_t step = dense_strides_[0];
                for (std::int64_t at = 0; at < size; ++at) {
                    visit(offsets[at], (begin + at) * step);
                }
            } else {
                for (std::int64_t at = 0; at < size; ++at) {
                    visit(offsets[at], offset_at(dense_shape_, dense_strides_, begin + at));
                }
            }
        }
    }

    /// Indices and values may be broadcast, so no memory bounds the work.
    const Progress& progress;
    Dims block_shape;
    std::array<Dims, 2> block_strides;  ///< in the indexed array, and in the dense one

private:
    /// The commonest case, in one pass.
    template <class Visit>
    void for_each_in_vector(std::int64_t begin, std::int64_t end, const Visit visit) const {
        const std::int64_t* values = indices_[0].data<std::int64_t>();
        const std::int64_t size = indexed_.shape()[0];
        const std::int64_t stride = indexed_.strides()[0];
        const std::int64_t step = dense_strides_[0];
        for (std::int64_t at = begin; at < end; ++at) {
            std::int64_t index = values[at];
            if (static_cast<std::uint64_t>(index) >= static_cast<std::uint64_t>(size)) [[unlikely]] {
                if (index >= 0 || index < -size) {
                    fail_index(index, size);
                }
                index += size;
            }
            visit(index * stride, at * step);
        }
    }

    /// False when an index is out of range.
    static bool add_offsets(std::int64_t* offsets, const std::int64_t* indices, std::int64_t count, std::int64_t size,
                            std::int64_t stride, bool first) {
        std::int64_t signs = 0;
        for (std::int64_t at = 0; at < count; ++at) {
            const std::int64_t index = indices[at] + (indices[at] < 0 ? size : 0);
            signs |= index | (size - 1 - index);
            offsets[at] = (first ? 0 : offsets[at]) + (stride == 1 ? index : index * stride);
        }
        return signs >= 0;
    }

    void locate(std::int64_t begin, std::int64_t count, std::int64_t* offsets) const {
        std::array<std::int64_t, kBatch> buffer;
        for (int axis = 0; axis < std::ssize(indices_); ++axis) {
            const std::int64_t* values = indices_[axis].data<std::int64_t>() + begin;
            if (!indices_[axis].is_contiguous()) {
                Walk walk;
                walk.reset(indices_[axis], indices_[axis].shape());
                walk.read(begin, count, buffer.data());
                values = buffer.data();
            }
            const std::int64_t size = indexed_.shape()[axis];
            if (!best_build<add_offsets>()(offsets, values, count, size, indexed_.strides()[axis], axis == 0)) {
                fail_index(*std::find_if(values, values + count, [&](auto at) { return at < -size || at >= size; }),
                           size);
            }
        }
    }

    const Tensor& indexed_;
    std::span<const Tensor> indices_;
    Dims dense_shape_;
    Dims dense_strides_;
};

template <class T, class Op>
void combine_blocks(const Pairing& pairing, T* target, const T* values, Op op) {
    const std::int64_t size = pairing.block_shape.product();
    if (size == 1) {
        return pairing.for_each(0, pairing.count(), [=](std::int64_t to, std::int64_t from) {
            target[to] = static_cast<T>(op(target[to], values[from]));
        });
    }
    const std::int64_t run = pairing.block_shape.back();
    const std::int64_t target_step = pairing.block_strides[0].back();
    const std::int64_t value_step = pairing.block_strides[1].back();
    pairing.for_each(0, pairing.count(), [&](std::int64_t to, std::int64_t from) {
        pairing.progress.throw_if_stopped();
        for (std::int64_t first = 0; first < size; first += run) {
            T* row = target + to + offset_at(pairing.block_shape, pairing.block_strides[0], first);
            const T* given = values + from + offset_at(pairing.block_shape, pairing.block_strides[1], first);
            for (std::int64_t at = 0; at < run; ++at) {
                row[at * target_step] = static_cast<T>(op(row[at * target_step], given[at * value_step]));
            }
        }
    });
}

}  // namespace

void CpuBackend::gather(const Tensor& result, const Tensor& source, std::span<const Tensor> indices) {
    const Pairing pairing(source, result, indices, progress_);
    const std::int64_t size = pairing.block_shape.product();
    pool_.share(pairing.count(), grain_for(size), [&](std::int64_t begin, std::int64_t end, int) {
        if (size == 1) {
            return with_item_type(result.item_size(), [&]<class T>(T) {
                pairing.for_each(begin, end,
                                 [target = result.data<T>(), elements = source.data<const T>()](
                                     std::int64_t from, std::int64_t to) { target[to] = elements[from]; });
            });
        }
        const std::int64_t item = result.item_size();
        const CopyPlan plan(pairing.block_shape, pairing.block_strides[1], pairing.block_strides[0], item);
        pairing.for_each(begin, end, [&](std::int64_t from, std::int64_t to) {
            plan.copy(result.data() + to * item, source.data() + from * item);
        });
    });
}

void CpuBackend::scatter(ScalarOp combine, const Tensor& target, const Tensor& values,
                         std::span<const Tensor> indices) {
    const Pairing pairing(target, values, indices, progress_);
    if (combine == ScalarOp::Assign) {
        return with_item_type(target.item_size(), [&]<class T>(T) {
            combine_blocks(pairing, target.data<T>(), values.data<T>(), [](T, T value) { return value; });
        });
    }
    with_number_type(target.dtype(), [&]<class T>(T) {
        with_fold(combine, [&](auto op) { combine_blocks(pairing, target.data<T>(), values.data<T>(), op); });
    });
}

}  // namespace opscope::exec
