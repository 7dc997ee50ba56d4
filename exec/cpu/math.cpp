// The elementary functions. On x86-64 they come from glibc's vector library, which is within 4 ulp.
#include <array>
#include <cmath>

#include <dlfcn.h>

#include "exec/core/failure.h"
#include "exec/cpu/block_functions.h"
#include "exec/cpu/simd.h"
#include "exec/cpu/vectors/loops.h"

// clang-format off
#define OPSCOPE_UNARY_FUNCTIONS(X) \
    X(Exp2, exp2) X(Expm1, expm1) X(Log, log) X(Log2, log2) X(Log10, log10) \
    X(Log1p, log1p) X(Sin, sin) X(Cos, cos) X(Tan, tan) X(Asin, asin) X(Acos, acos) \
    X(Atan, atan) X(Sinh, sinh) X(Cosh, cosh) X(Tanh, tanh) X(Asinh, asinh) X(Acosh, acosh) \
    X(Atanh, atanh) X(Erf, erf) X(Erfc, erfc)
// clang-format on
#define OPSCOPE_BINARY_FUNCTIONS(X) X(Pow, pow) X(Atan2, atan2)

namespace opscope::exec {
namespace {

/// Null where the processor or glibc has none. Most of the functions came with glibc 2.35.
void* vector_function(std::string_view name, std::size_t item_size, std::size_t arity) {
    static void* const kLibrary = ::dlopen("libmvec.so.1", RTLD_NOW);
    if (kLibrary == nullptr || simd_level() == Simd::Baseline) {
        return nullptr;
    }
    // By the x86-64 vector function ABI: d is AVX2 and e is AVX-512, then the lanes, and a v for each argument.
    const bool is_wide = simd_level() == Simd::Avx512;
    const std::string symbol = fmt::format("_ZGV{}N{}{}_{}{}", is_wide ? 'e' : 'd', (is_wide ? 64 : 32) / item_size,
                                           std::string(arity, 'v'), name, item_size == sizeof(float) ? "f" : "");
    return ::dlsym(kLibrary, symbol.c_str());
}

template <class T, int kArity>
using Signature = std::conditional_t<kArity == 1, T(T), T(T, T)>;

template <class T, int kArity, Signature<T, kArity>* Function>
struct Elementary {
    static void apply(void* const* table, const std::uint32_t* operands, std::int64_t count) {
        auto* result = static_cast<T*>(table[operands[0]]);
        const auto* a = static_cast<const T*>(table[operands[1]]);
        const auto* b = static_cast<const T*>(table[operands[kArity]]);
        if (void* function = in_vectors; function != nullptr && count > 1) {
            static auto* const kApply =
                sizeof(T) == sizeof(float) ? vector_loops().apply_to_floats : vector_loops().apply_to_doubles;
            return kApply(function, result, a, kArity == 2 ? b : nullptr, count);
        }
        for (std::int64_t at = 0; at < count; ++at) {
            if constexpr (kArity == 1) {
                result[at] = Function(a[at]);
            } else {
                result[at] = Function(a[at], b[at]);
            }
        }
    }

    static BlockFunction named(std::string_view name) {
        [[maybe_unused]] static const bool kIsFound =
            (in_vectors = vector_function(name, sizeof(T), kArity)) != nullptr;
        return apply;
    }

    static inline void* in_vectors = nullptr;
};

/// Below this, exp rounds to zero.
template <class T>
constexpr T kVanishes = sizeof(T) == sizeof(float) ? -104 : -746;

template <class T>
bool has_vanishing(const T* x, std::int64_t count) {
    int found = 0;
#pragma omp simd reduction(| : found)
    for (std::int64_t at = 0; at < count; ++at) {
        found |= x[at] < kVanishes<T> ? 1 : 0;
    }
    return found != 0;
}

/// glibc takes thirty times as long for a vector that holds an argument whose power is 0, as a masked score is.
template <class T>
void exponentiate_masked(BlockFunction exp, T* result, const T* x, std::int64_t count) {
    std::array<T, 256> powers;
    for (std::int64_t done = 0; done < count; done += std::ssize(powers)) {
        const std::int64_t size = std::min(count - done, std::ssize(powers));
#pragma omp simd
        for (std::int64_t at = 0; at < size; ++at) {
            powers[at] = x[done + at] < kVanishes<T> ? 0 : x[done + at];
        }
        apply_block(exp, powers.data(), powers.data(), size);
#pragma omp simd
        for (std::int64_t at = 0; at < size; ++at) {
            result[done + at] = x[done + at] < kVanishes<T> ? 0 : powers[at];
        }
    }
}

template <class T, Signature<T, 1>* Function>
void exponentiate(void* const* table, const std::uint32_t* operands, std::int64_t count) {
    static const BlockFunction kExp = Elementary<T, 1, Function>::named("exp");
    static const auto kHasVanishing = best_build<has_vanishing<T>>();
    const auto* x = static_cast<const T*>(table[operands[1]]);
    if (count > 1 && kHasVanishing(x, count)) {
        return best_build<exponentiate_masked<T>>()(kExp, static_cast<T*>(table[operands[0]]), x, count);
    }
    kExp(table, operands, count);
}

#define OPSCOPE_CASE(Op, name, arity)                                                      \
    case ScalarOp::Op:                                                                     \
        return dtype == DType::Float32 ? Elementary<float, arity, ::name##f>::named(#name) \
                                       : Elementary<double, arity, ::name>::named(#name);
#define OPSCOPE_UNARY_CASE(Op, name) OPSCOPE_CASE(Op, name, 1)
#define OPSCOPE_BINARY_CASE(Op, name) OPSCOPE_CASE(Op, name, 2)

}  // namespace

BlockFunction math_function(ScalarOp op, DType dtype) {
    switch (op) {
        case ScalarOp::Exp:
            return dtype == DType::Float32 ? exponentiate<float, ::expf> : exponentiate<double, ::exp>;
            OPSCOPE_UNARY_FUNCTIONS(OPSCOPE_UNARY_CASE)
            OPSCOPE_BINARY_FUNCTIONS(OPSCOPE_BINARY_CASE)
        default: fail("there is no kernel for '{}' of {}", info_of(op).name, dtype_name(dtype));
    }
}

}  // namespace opscope::exec
