#pragma once

#include <map>

#include "exec/gpu/queue.h"

namespace opscope::exec {

/// The primitives on a device, for either driver. Nothing waits for the device except a download.
class GpuBackend final : public Accelerator {
public:
    /// `limit` is the most bytes of arrays.
    GpuBackend(std::unique_ptr<Driver> driver, std::int64_t limit, KernelCache cache = KernelCache());
    ~GpuBackend() override;

    std::string kind() const override { return queue_.driver().info().toolchain.driver; }
    std::string name() const override;
    void upload(const Tensor& target, const Tensor& source) override;
    void download(const Tensor& target, const Tensor& source) override;
    void finish() override;
    void time_work(TimeListener listener) override { queue_.time_work(std::move(listener)); }
    bool charge(std::uint32_t step) override;
    double compile_seconds() const override { return queue_.compile_seconds(); }

    Memory& memory() override { return memory_; }
    void copy(const Tensor& target, const Tensor& source) override;
    void map(const ScalarProgram& program, Tensors inputs, Tensors outputs) override;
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
    struct LineCover;

    /// From this many elements a kernel is limited by memory and not by its launch, so a special form pays.
    static constexpr std::int64_t kLarge = 1 << 18;

    /// Names a kernel by the values that its source depends on.
    template <class... Settings>
    static std::string key_for(std::string_view name, Settings... settings) {
        return std::string(name) + std::string{' ', static_cast<char>(settings)...};
    }
    /// Makes the last axis count packs of four, if the arrays are large and every pack is aligned or one element.
    static bool count_in_packs(Dims& shape, std::span<Dims> strides);
    /// Whether a count needs 64 bits, which a GPU divides slowly.
    static bool is_wide(std::int64_t count) { return count >= std::int64_t{1} << 30; }
    /// Enough groups to fill the device several times over; kernels loop over what is left.
    std::int64_t groups_for(std::int64_t items) const;
    void fill(const Tensor& target, double value);
    bool transpose(const Tensor& target, const Tensor& source);
    void map_strided(const ScalarProgram& program, const std::string& key, std::vector<Tensor> operands);
    LineCover in_parts(const Tensor& lines) const;
    void index(IndexingForm form, const Tensor& indexed, const Tensor& dense, std::span<const Tensor> indices,
               const Tensor& claims);
    void slide(std::string_view name, Pooling pooling, const Sliding& sliding,
               const std::array<const Tensor*, 5>& arrays);

    Queue queue_;
    Memory memory_;
    std::map<std::pair<DType, double>, ScalarProgram> fills_;
    std::map<DType, ScalarProgram> copies_;
    /// The step plus one, the index and the axis's size of the first index that was out of range; zeros otherwise.
    Tensor errors_;
    bool errors_unread_ = false;
    bool waited_ = false;            ///< for a download that has been charged already
    std::vector<Tensor> uploading_;  ///< the host's arrays that the queue may still read
};

}  // namespace opscope::exec
