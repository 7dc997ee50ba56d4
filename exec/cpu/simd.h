#pragma once

#include <cstdint>
#include <string_view>

#include "graph/dtype.h"

// Loops are written once, in plain C++ that the compiler vectorises, and built for each instruction set.
namespace opscope::exec {

enum class Simd : std::uint8_t { Baseline, Avx2, Avx512 };

/// The best that the processor has. The environment's OPSCOPE_SIMD, "baseline" or "avx2", lowers it.
Simd simd_level();
std::string_view simd_name();

template <auto Function>
struct Builds;

template <class Result, class... Arguments, Result (*Function)(Arguments...)>
struct Builds<Function> {
    [[gnu::flatten]] static Result baseline(Arguments... arguments) { return Function(arguments...); }
#if defined(__x86_64__)
    [[gnu::flatten, gnu::target("avx2,fma")]] static Result avx2(Arguments... arguments) {
        return Function(arguments...);
    }
    [[gnu::flatten, gnu::target("avx512f,avx512dq,avx512bw,avx512vl,fma")]] static Result avx512(
        Arguments... arguments) {
        return Function(arguments...);
    }
#endif
};

/// The build of a function that suits this processor.
template <auto Function>
decltype(Function) best_build() {
#if defined(__x86_64__)
    if (simd_level() != Simd::Baseline) {
        return simd_level() == Simd::Avx2 ? Builds<Function>::avx2 : Builds<Function>::avx512;
    }
#endif
    return Builds<Function>::baseline;
}

}  // namespace opscope::exec
