#pragma once

#include "exec/cpu/cpu_backend.h"

namespace opscope::exec::testing {

inline constexpr std::int64_t kNoLimit = std::int64_t{1} << 50;

/// The CPU back end, with what it borrows.
struct Host {
    Progress progress;
    Memory memory{host_allocator(), kNoLimit};
    CpuBackend backend{memory, 1, progress};
};

}  // namespace opscope::exec::testing
