#include "exec/cpu/blas.h"

#include <climits>
#include <optional>

#include "base/dynamic_loader.h"
#include "base/environment.h"
#include "exec/core/backend.h"
#include "exec/core/shared_library.h"
#include "exec/cpu/simd.h"

namespace opscope::exec::blas {
namespace {

// From cblas.h.
constexpr int kRowMajor = 101;
constexpr int kColumnMajor = 102;
constexpr int kAsItIs = 111;
constexpr int kTransposed = 112;
constexpr int kUpper = 121;
constexpr int kLower = 122;
constexpr int kNonUnit = 131;
constexpr int kUnit = 132;
constexpr int kLeft = 141;

thread_local int allowed_threads = 1;

const SharedLibrary& library() {
    static const SharedLibrary kLibrary = [] {
        const ScopedVariable no_threads_yet("OPENBLAS_NUM_THREADS", "1");
        const ScopedVariable short_spin("OPENBLAS_THREAD_TIMEOUT", "18");  // its idle threads would slow ours
        // OpenBLAS falls back to its slowest kernels on a processor newer than itself.
        std::optional<ScopedVariable> core;
        if (!environment_variable("OPENBLAS_CORETYPE") && simd_level() != Simd::Baseline) {
            core.emplace("OPENBLAS_CORETYPE", simd_level() == Simd::Avx512 ? "SkylakeX" : "Haswell");
        }
        return SharedLibrary("OpenBLAS", {"libopenblas.so.0", "libopenblas.so"});
    }();
    return kLibrary;
}

template <class T, class Function>
Function* routine(const char* name) {
    return library().find<Function>((std::string(sizeof(T) == 4 ? "cblas_s" : "cblas_d") + name).c_str());
}

/// Lets OpenBLAS use threads while it works on a large matrix.
class ThreadsFor {
public:
    explicit ThreadsFor(std::int64_t elements) : used_(allowed_threads > 1 && elements >= 256 * 256) {
        set(allowed_threads);
    }
    ~ThreadsFor() { set(1); }

private:
    void set(int count) const {
        static auto* const kSet = library().find<void(int)>("openblas_set_num_threads");
        if (used_) {
            kSet(count);
        }
    }

    bool used_;
};

int narrow(std::int64_t size) {
    if (size > INT_MAX) {
        fail("a size of {} is too large for BLAS", size);
    }
    return static_cast<int>(size);
}

struct Operand {
    int transposition;
    int leading;
};

template <class T>
Operand operand(const Matrix<T>& matrix, std::int64_t rows, std::int64_t columns) {
    if ((matrix.across == 1 || columns == 1) && (matrix.down >= columns || rows == 1)) {
        return {kAsItIs, narrow(rows > 1 ? matrix.down : columns)};
    }
    return {kTransposed, narrow(columns > 1 ? matrix.across : rows)};
}

template <class T>
void multiply_by_vector(const Product<T>& product) {
    using Gemv = void(int, int, int, int, T, const T*, int, const T*, int, T, T*, int);
    static Gemv* const kGemv = routine<T, Gemv>("gemv");
    const Operand a = operand(product.a, product.rows, product.depth);
    for (std::int64_t row = 0; product.beta == 0 && row < product.rows; ++row) {
        product.c.data[row * product.c.down] = 0;  // some versions multiply by beta even so, which keeps a NaN
    }
    const int layout = a.transposition == kAsItIs ? kRowMajor : kColumnMajor;
    const int b_step = product.depth > 1 ? narrow(product.b.down) : 1;
    const int c_step = product.rows > 1 ? narrow(product.c.down) : 1;
    const T beta = product.beta == 0 ? 1 : product.beta;
    kGemv(layout, kAsItIs, narrow(product.rows), narrow(product.depth), product.alpha, product.a.data, a.leading,
          product.b.data, b_step, beta, product.c.data, c_step);
}

}  // namespace

void set_threads(int threads) {
    allowed_threads = threads;
}

template <class T>
void multiply(const Product<T>& product) {
    if (product.columns == 1) {
        return multiply_by_vector(product);
    }
    if (product.rows == 1) {
        return multiply_by_vector<T>({product.columns, 1, product.depth, product.c.transposed(), product.b.transposed(),
                                      product.a.transposed(), product.alpha, product.beta});
    }
    using Gemm = void(int, int, int, int, int, int, T, const T*, int, const T*, int, T, T*, int);
    static Gemm* const kGemm = routine<T, Gemm>("gemm");
    const Operand a = operand(product.a, product.rows, product.depth);
    const Operand b = operand(product.b, product.depth, product.columns);
    kGemm(kRowMajor, a.transposition, b.transposition, narrow(product.rows), narrow(product.columns),
          narrow(product.depth), product.alpha, product.a.data, a.leading, product.b.data, b.leading, product.beta,
          product.c.data, narrow(product.c.down));
}

template void multiply(const Product<float>&);
template void multiply(const Product<double>&);

void solve_triangular(const Tensor& a, bool lower, bool unit_diagonal, const Tensor& right) {
    if (right.size() == 0) {
        return;
    }
    const MatrixLayout triangle = matrix_layout(a);
    const MatrixLayout sides = matrix_layout(right);
    const bool flipped = triangle.column_major != sides.column_major;
    const int order = sides.column_major ? kColumnMajor : kRowMajor;
    const int half = lower != flipped ? kLower : kUpper;
    const int transposition = flipped ? kTransposed : kAsItIs;
    const int diagonal = unit_diagonal ? kUnit : kNonUnit;
    const ThreadsFor threads(right.size());
    with_float_type(a.dtype(), [&]<class T>(T) {
        using Trsv = void(int, int, int, int, int, const T*, int, T*, int);
        using Trsm = void(int, int, int, int, int, int, int, T, const T*, int, T*, int);
        static Trsv* const kTrsv = routine<T, Trsv>("trsv");
        static Trsm* const kTrsm = routine<T, Trsm>("trsm");
        if (right.dim(1) == 1) {
            kTrsv(order, half, transposition, diagonal, narrow(a.dim(0)), a.data<T>(), narrow(triangle.leading),
                  right.data<T>(), a.dim(0) > 1 ? narrow(right.strides()[0]) : 1);
        } else {
            kTrsm(order, kLeft, half, transposition, diagonal, narrow(right.dim(0)), narrow(right.dim(1)), 1,
                  a.data<T>(), narrow(triangle.leading), right.data<T>(), narrow(sides.leading));
        }
    });
}

Argument::Argument(std::int64_t number) : value_(narrow(number)) {}

void* Argument::address() const {
    if (const auto* pointer = std::get_if<void*>(&value_)) {
        return *pointer;
    }
    const void* letter = std::get_if<char>(&value_);
    return const_cast<void*>(letter != nullptr ? letter : std::get_if<int>(&value_));
}

int lapack(const Tensor& matrix, std::string_view routine, std::initializer_list<Argument> arguments) {
    // Fortran takes everything by address, then the length of each letter. The caller cleans up the stack,
    // so a routine ignores what it has no use for, and one signature serves all.
    constexpr std::size_t kMost = 26;
    std::array<void*, kMost> words{};
    words.fill(reinterpret_cast<void*>(1));  // NOLINT(performance-no-int-to-ptr)
    void* const function =
        library().address(((matrix.dtype() == DType::Float32 ? "s" : "d") + std::string(routine) + "_").c_str());
    const auto invoke = [&] {
        std::apply([&](auto... word) { reinterpret_cast<void (*)(decltype(word)...)>(function)(word...); }, words);
    };
    int status = 0;
    int work_size = -1;
    void** work = nullptr;
    void** next = words.data();
    for (const Argument& argument : arguments) {
        *next++ = argument.address();
        if (argument.address() == nullptr) {
            work = next - 1;
            *next++ = &work_size;
        }
    }
    *next = &status;
    const ThreadsFor threads(matrix.size());
    Tensor workspace;
    if (work != nullptr) {
        workspace.allocate(*matrix.storage()->memory, matrix.dtype(), {1});
        *work = workspace.data();
        invoke();
        work_size = narrow(static_cast<std::int64_t>(status == 0 ? workspace.real() * 1.001 : 0) + 1);
        workspace.allocate(*matrix.storage()->memory, matrix.dtype(), {work_size});
        *work = workspace.data();
    }
    invoke();
    if (status < 0) {
        fail("LAPACK's {} refuses its argument {}", routine, -status);
    }
    return status;
}

}  // namespace opscope::exec::blas
