#include <algorithm>

#include <cublas_v2.h>

#include "tests/device/stand_in.h"

struct cublasContext {
    void* stream = nullptr;
};

namespace {

/// C = alpha op(A) op(B) + beta C with column-major matrices, where op(A) is m × k and op(B) is k × n.
template <class T>
cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t turn_a, cublasOperation_t turn_b, int m, int n, int k,
                    const T* alpha, const T* a, int lda, long long stride_a, const T* b, int ldb, long long stride_b,
                    const T* beta, T* c, int ldc, long long stride_c, int batch) {
    StandIn& state = stand_in();
    if (const int status = state.enter("cublasGemm")) {
        return static_cast<cublasStatus_t>(status);
    }
    const bool plain_a = turn_a == CUBLAS_OP_N;
    const bool plain_b = turn_b == CUBLAS_OP_N;
    const auto fits = [&](const T* matrix, int rows, int columns, int leading, long long stride) {
        return leading >= std::max(rows, 1) &&
               state.holds(matrix, sizeof(T) * (stride * (batch - 1) + leading * (columns - 1) + rows));
    };
    state.require(handle->stream == state.stream, "cuBLAS works in the one stream");
    if (!state.require(fits(a, plain_a ? m : k, plain_a ? k : m, lda, stride_a) &&
                           fits(b, plain_b ? k : n, plain_b ? n : k, ldb, stride_b) && fits(c, m, n, ldc, stride_c),
                       "the leading dimensions suit the matrices and their buffers")) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    for (int done = 0; done < batch; ++done, a += stride_a, b += stride_b, c += stride_c) {
        for (int at = 0; at < m * n; ++at) {
            const int row = at % m;
            const int column = at / m;
            T sum = 0;
            for (int step = 0; step < k; ++step) {
                sum += a[plain_a ? row + step * lda : step + row * lda] *
                       b[plain_b ? step + column * ldb : column + step * ldb];
            }
            c[row + column * ldc] = *alpha * sum + (*beta == 0 ? 0 : *beta * c[row + column * ldc]);
        }
    }
    return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
    const auto status = static_cast<cublasStatus_t>(stand_in().enter(__func__));
    if (status == CUBLAS_STATUS_SUCCESS) {
        *handle = new cublasContext;
        ++stand_in().live_objects;
    }
    return status;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    delete handle;
    --stand_in().live_objects;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    handle->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define OPSCOPE_DEFINE_PRODUCTS(single, batched, T)                                                                 \
    cublasStatus_t single(cublasHandle_t handle, cublasOperation_t turn_a, cublasOperation_t turn_b, int m, int n,  \
                          int k, const T* alpha, const T* a, int lda, const T* b, int ldb, const T* beta, T* c,     \
                          int ldc) {                                                                                \
        return gemm(handle, turn_a, turn_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);              \
    }                                                                                                               \
    cublasStatus_t batched(cublasHandle_t handle, cublasOperation_t turn_a, cublasOperation_t turn_b, int m, int n, \
                           int k, const T* alpha, const T* a, int lda, long long stride_a, const T* b, int ldb,     \
                           long long stride_b, const T* beta, T* c, int ldc, long long stride_c, int batch) {       \
        return gemm(handle, turn_a, turn_b, m, n, k, alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc,       \
                    stride_c, batch);                                                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

OPSCOPE_DEFINE_PRODUCTS(cublasSgemm, cublasSgemmStridedBatched, float)
OPSCOPE_DEFINE_PRODUCTS(cublasDgemm, cublasDgemmStridedBatched, double)
