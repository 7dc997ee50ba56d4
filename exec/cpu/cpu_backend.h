#pragma once

#include "exec/core/backend.h"
#include "exec/cpu/interpreter.h"
#include "exec/cpu/products/products.h"
#include "exec/cpu/threads.h"

namespace opscope::exec {

/// The primitives on the host. Each group of them has a file: reductions, rows, gather, gemm and windows.
class CpuBackend final : public Backend {
public:
    CpuBackend(Memory& memory, int threads, const Progress& progress);

    Memory& memory() override { return memory_; }
    HostProducts& host_products() override { return products_; }
    void copy(const Tensor& target, const Tensor& source) override;
    void map(const ScalarProgram& program, Tensors inputs, Tensors outputs) override {
        interpreter_.map(program, inputs, outputs);
    }
    void reduce(ScalarOp op, DType accumulator, const Tensor& result, const Tensor& lines) override;
    void arg_reduce(ScalarOp op, bool last, const Tensor& result, const Tensor& lines) override;
    void accumulate(ScalarOp op, const Tensor& result, const Tensor& lines) override;
    void softmax(bool logarithm, const Tensor& result, const Tensor& rows) override;
    void normalize(const Normalization& how, const Tensor& rows) override;
    void gather(const Tensor& result, const Tensor& source, std::span<const Tensor> indices) override;
    void scatter(ScalarOp combine, const Tensor& target, const Tensor& values,
                 std::span<const Tensor> indices) override;
    void gemm(const Tensor& c, const Tensor& a, const Tensor& b, double alpha, double beta) override;
    void unfold(const Sliding& sliding, const Tensor& columns, const Tensor& planes) override;
    void fold(const Sliding& sliding, const Tensor& planes, const Tensor& columns) override;
    void pool(Pooling pooling, const Sliding& sliding, const Tensor& result, const Tensor& positions,
              const Tensor& planes) override;
    void pool_gradient(Pooling pooling, const Sliding& sliding, const Tensor& result, const Tensor& planes,
                       const Tensor& pooled, const Tensor& gradient) override;

private:
    Memory& memory_;
    const Progress& progress_;
    ThreadPool pool_;
    Interpreter interpreter_;
    CpuProducts products_{memory_, pool_, progress_};
};

}  // namespace opscope::exec
