#include "exec/cpu/simd.h"

#include <algorithm>
#include <array>

#include "base/environment.h"
#include "exec/cpu/vectors/loops.h"

namespace opscope::exec {
namespace {

constexpr std::array<std::string_view, 3> kNames{"baseline", "avx2", "avx512"};

Simd detect() {
    Simd level = Simd::Baseline;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
        level = wide ? Simd::Avx512 : Simd::Avx2;
    }
#endif
    const auto* most = std::ranges::find(kNames, environment_variable("OPSCOPE_SIMD").value_or(""));
    return std::min(level, static_cast<Simd>(most - kNames.begin()));
}

}  // namespace

Simd simd_level() {
    static const Simd kLevel = detect();
    return kLevel;
}

const VectorLoops& vector_loops() {
#if defined(__x86_64__)
    if (simd_level() == Simd::Avx512) {
        return __builtin_cpu_supports("avx512vnni") ? kAvx512VnniLoops : kAvx512Loops;
    }
#endif
    return simd_level() == Simd::Avx2 ? kAvx2Loops : kBaselineLoops;
}

std::string_view simd_name() {
    return kNames[static_cast<std::size_t>(simd_level())];
}

}  // namespace opscope::exec
