// The elementary functions. On x86-64 they come from glibc's vector library, which is within 4 ulp.
#include <cmath>
#include <cstring>

#include "exec/core/failure.h"
#include "exec/cpu/block_functions.h"
#include "exec/cpu/simd.h"

// clang-format off
#define OPSCOPE_UNARY_FUNCTIONS(X) \
    X(Exp, exp) X(Exp2, exp2) X(Expm1, expm1) X(Log, log) X(Log2, log2) X(Log10, log10) \
    X(Log1p, log1p) X(Sin, sin) X(Cos, cos) X(Tan, tan) X(Asin, asin) X(Acos, acos) \
    X(Atan, atan) X(Sinh, sinh) X(Cosh, cosh) X(Tanh, tanh) X(Asinh, asinh) X(Acosh, acosh) \
    X(Atanh, atanh) X(Erf, erf) X(Erfc, erfc)
// clang-format on
#define OPSCOPE_BINARY_FUNCTIONS(X) X(Pow, pow) X(Atan2, atan2)

// Clang passes wide vectors in memory unless the whole file is built for AVX, while the library wants registers.
#if defined(__x86_64__) && !defined(__clang__) && defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 35)
#define OPSCOPE_LIBMVEC
#endif

namespace opscope::exec {

#ifdef OPSCOPE_LIBMVEC
using Float8 = float __attribute__((vector_size(32)));
using Float16 = float __attribute__((vector_size(64)));
using Double4 = double __attribute__((vector_size(32)));
using Double8 = double __attribute__((vector_size(64)));

// The names follow the x86-64 vector function ABI: d is AVX2, e is AVX-512, then the lanes and a v for each argument.
#define OPSCOPE_DECLARE_UNARY(Op, name)                         \
    Float8 name##_avx2(Float8) asm("_ZGVdN8v_" #name "f");      \
    Double4 name##_avx2(Double4) asm("_ZGVdN4v_" #name);        \
    Float16 name##_avx512(Float16) asm("_ZGVeN16v_" #name "f"); \
    Double8 name##_avx512(Double8) asm("_ZGVeN8v_" #name);
#define OPSCOPE_DECLARE_BINARY(Op, name)                                  \
    Float8 name##_avx2(Float8, Float8) asm("_ZGVdN8vv_" #name "f");       \
    Double4 name##_avx2(Double4, Double4) asm("_ZGVdN4vv_" #name);        \
    Float16 name##_avx512(Float16, Float16) asm("_ZGVeN16vv_" #name "f"); \
    Double8 name##_avx512(Double8, Double8) asm("_ZGVeN8vv_" #name);
OPSCOPE_UNARY_FUNCTIONS(OPSCOPE_DECLARE_UNARY)
OPSCOPE_BINARY_FUNCTIONS(OPSCOPE_DECLARE_BINARY)
#endif

namespace {

template <class V, int kArity>
using Signature = std::conditional_t<kArity == 1, V(V), V(V, V)>;

template <class T, int kArity, Signature<T, kArity>* Function>
void one_by_one(void* const* table, const std::uint32_t* operands, std::int64_t count) {
    auto* result = static_cast<T*>(table[operands[0]]);
    const auto* a = static_cast<const T*>(table[operands[1]]);
    const auto* b = static_cast<const T*>(table[operands[kArity]]);
    for (std::int64_t at = 0; at < count; ++at) {
        if constexpr (kArity == 1) {
            result[at] = Function(a[at]);
        } else {
            result[at] = Function(a[at], b[at]);
        }
    }
}

#ifdef OPSCOPE_LIBMVEC
// The last vector is padded with copies of its first element, so that a result does not depend on its position.
// This is a macro because a vector may cross a call only in code that is built for its instruction set.
#define OPSCOPE_VECTOR_LOOP(loop, instructions)                                                                      \
    template <class T, class V, int kArity>                                                                          \
    [[gnu::target(instructions), gnu::noinline]] void loop(Signature<V, kArity>* function, void* const* table,       \
                                                           const std::uint32_t* operands, std::int64_t count) {      \
        constexpr std::int64_t kLanes = sizeof(V) / sizeof(T);                                                       \
        auto* result = static_cast<T*>(table[operands[0]]);                                                          \
        const auto* a = static_cast<const T*>(table[operands[1]]);                                                   \
        const auto* b = static_cast<const T*>(table[operands[kArity]]);                                              \
        for (std::int64_t at = 0; at < count; at += kLanes) {                                                        \
            V x{};                                                                                                   \
            V y{};                                                                                                   \
            const bool whole = at + kLanes <= count;                                                                 \
            if (whole) {                                                                                             \
                std::memcpy(&x, a + at, sizeof x);                                                                   \
                std::memcpy(&y, b + at, sizeof y);                                                                   \
            }                                                                                                        \
            for (std::int64_t lane = 0; !whole && lane < kLanes; ++lane) {                                           \
                x[lane] = a[at + lane < count ? at + lane : at];                                                     \
                y[lane] = b[at + lane < count ? at + lane : at];                                                     \
            }                                                                                                        \
            if constexpr (kArity == 1) {                                                                             \
                x = function(x);                                                                                     \
            } else {                                                                                                 \
                x = function(x, y);                                                                                  \
            }                                                                                                        \
            whole ? std::memcpy(result + at, &x, sizeof x) : std::memcpy(result + at, &x, (count - at) * sizeof(T)); \
        }                                                                                                            \
    }
OPSCOPE_VECTOR_LOOP(loop_avx2, "avx2,fma")
OPSCOPE_VECTOR_LOOP(loop_avx512, "avx512f,avx512dq")

template <class T>
using Narrow = std::conditional_t<sizeof(T) == 4, Float8, Double4>;
template <class T>
using Wide = std::conditional_t<sizeof(T) == 4, Float16, Double8>;

template <class T, int kArity, Signature<T, kArity>* One, Signature<Narrow<T>, kArity>* Avx2,
          Signature<Wide<T>, kArity>* Avx512>
void in_vectors(void* const* table, const std::uint32_t* operands, std::int64_t count) {
    static const Simd kLevel = simd_level();
    if (count == 1 || kLevel == Simd::Baseline) {
        one_by_one<T, kArity, One>(table, operands, count);
    } else if (kLevel == Simd::Avx2) {
        loop_avx2<T, Narrow<T>, kArity>(Avx2, table, operands, count);
    } else {
        loop_avx512<T, Wide<T>, kArity>(Avx512, table, operands, count);
    }
}

#define OPSCOPE_FUNCTION(T, arity, one, name) in_vectors<T, arity, one, name##_avx2, name##_avx512>
#else
#define OPSCOPE_FUNCTION(T, arity, one, name) one_by_one<T, arity, one>
#endif

#define OPSCOPE_CASE(Op, name, arity)                                                                   \
    case ScalarOp::Op:                                                                                  \
        return dtype == DType::Float32 ? BlockFunction(OPSCOPE_FUNCTION(float, arity, ::name##f, name)) \
                                       : BlockFunction(OPSCOPE_FUNCTION(double, arity, ::name, name));
#define OPSCOPE_UNARY_CASE(Op, name) OPSCOPE_CASE(Op, name, 1)
#define OPSCOPE_BINARY_CASE(Op, name) OPSCOPE_CASE(Op, name, 2)

}  // namespace

BlockFunction math_function(ScalarOp op, DType dtype) {
    switch (op) {
        OPSCOPE_UNARY_FUNCTIONS(OPSCOPE_UNARY_CASE)
        OPSCOPE_BINARY_FUNCTIONS(OPSCOPE_BINARY_CASE)
        default: fail("there is no kernel for '{}' of {}", info_of(op).name, dtype_name(dtype));
    }
}

}  // namespace opscope::exec
