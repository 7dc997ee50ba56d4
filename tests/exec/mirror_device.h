#pragma once

#include "exec/core/accelerator.h"
#include "exec/cpu/cpu_backend.h"

namespace opscope::testing {

/// A device that computes with the CPU's primitives in memory of its own, and fails when it is handed an array of
/// the host. It tests placement and transfers without compiling a kernel.
class MirrorDevice final : public exec::Accelerator {
public:
    using Tensor = exec::Tensor;
    using T = const Tensor&;
    using S = const exec::Sliding&;
    using Op = exec::ScalarOp;

    /// Added to the first element of each float32 product, to make the device wrong.
    float error = 0;

    std::string kind() const override { return "opencl"; }
    std::string name() const override { return "mirror"; }
    void upload(T target, T source) override { own(target).copy(target, source); }
    void download(T target, T source) override { own(source).copy(target, source); }
    void finish() override {}
    void time_work(TimeListener /*listener*/) override {}
    bool charge(std::uint32_t /*step*/) override { return false; }
    double compile_seconds() const override { return 0; }
    exec::Memory& memory() override { return memory_; }

    void copy(T target, T source) override { own(target, source).copy(target, source); }
    void map(const exec::ScalarProgram& program, exec::Tensors inputs, exec::Tensors outputs) override {
        std::ranges::for_each(inputs, [&](const Tensor* input) { own(*input); });
        own(*outputs[0]).map(program, inputs, outputs);
    }
    void reduce(Op op, DType accumulator, T y, T x) override { own(y, x).reduce(op, accumulator, y, x); }
    void arg_reduce(Op op, bool last, T y, T x) override { own(y, x).arg_reduce(op, last, y, x); }
    void accumulate(Op op, T y, T x) override { own(y, x).accumulate(op, y, x); }
    void softmax(bool logarithm, T y, T x) override { own(y, x).softmax(logarithm, y, x); }
    void normalize(const Normalization& how, T x) override { own(how.result, x).normalize(how, x); }
    void gather(T y, T x, std::span<const Tensor> at) override { own(y, x, at[0], at.back()).gather(y, x, at); }
    void scatter(Op op, T y, T x, std::span<const Tensor> at) override {
        own(y, x, at[0], at.back()).scatter(op, y, x, at);
    }
    void gemm(T c, T a, T b, double alpha, double beta) override {
        own(c, a, b).gemm(c, a, b, alpha, beta);
        if (error != 0) {
            *c.data<float>() += error;
        }
    }
    void unfold(S s, T y, T x) override { own(y, x).unfold(s, y, x); }
    void fold(S s, T y, T x) override { own(y, x).fold(s, y, x); }
    void pool(exec::Pooling how, S s, T y, T at, T x) override { own(y, x).pool(how, s, y, at, x); }
    void pool_gradient(exec::Pooling how, S s, T y, T x, T pooled, T gradient) override {
        own(y, x, pooled, gradient).pool_gradient(how, s, y, x, pooled, gradient);
    }

private:
    template <class... Tensors>
    exec::Backend& own(const Tensors&... tensors) {
        if (!(tensors.on_device() && ...)) {
            exec::fail("a device kernel was given an array of the host");
        }
        return cpu_;
    }

    Progress progress_;
    exec::Memory memory_{exec::host_allocator(), std::int64_t{1} << 32, "the mirror"};
    exec::CpuBackend cpu_{memory_, 1, progress_};
};

}  // namespace opscope::testing
