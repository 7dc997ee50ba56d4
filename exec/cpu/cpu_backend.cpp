#include "exec/cpu/cpu_backend.h"

#include <cstring>

#include "exec/cpu/blas.h"

namespace opscope::exec {

CpuBackend::CpuBackend(Memory& memory, int threads, const Progress& progress)
    : memory_(memory), progress_(progress), pool_(threads), interpreter_(pool_, progress) {
    blas::set_threads(pool_.threads());
}

void CpuBackend::copy(const Tensor& target, const Tensor& source) {
    const std::int64_t size = target.size();
    if (size < kGrain && target.is_contiguous() && source.is_contiguous()) {
        std::memcpy(target.data(), source.data(), static_cast<std::size_t>(size * target.item_size()));
    } else if (size > 0) {
        const CopyPlan plan(target.shape(), target.strides(), source.strides(), target.item_size());
        pool_.share(plan.parts(), 2 * grain_for(size / plan.parts()), [&](std::int64_t begin, std::int64_t end, int) {
            plan.copy(target.data(), source.data(), begin, end);
        });
    }
}

}  // namespace opscope::exec
