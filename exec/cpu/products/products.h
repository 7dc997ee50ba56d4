#pragma once

#include <vector>

#include "base/progress.h"
#include "exec/core/backend.h"
#include "exec/cpu/products/packed.h"
#include "exec/cpu/threads.h"

namespace opscope::exec {

/// Products and convolutions that are all made of one register tile. Each kind has a file.
class CpuProducts final : public HostProducts {
public:
    CpuProducts(Memory& memory, ThreadPool& pool, const Progress& progress);

    void convolve(const Sliding& sliding, std::int64_t groups, const Tensor& result, const Tensor& images,
                  const Tensor& filters, const Tensor& bias) override;
    void convolve(const Sliding& sliding, std::int64_t groups, const Tensor& result, const Quantized& images,
                  const Quantized& filters) override;
    void quantize(const Tensor& codes, const Tensor& x, float scale, float zero) override;
    void multiply(const Tensor& c, const Quantized& a, const Quantized& b) override;
    void multiply(const Tensor& c, const Tensor& a, const NarrowMatrix& b) override;

    /// c = a b, or c += a b, where b is a float32 constant. False if that does not hold or would not pay.
    bool multiply_by_constant(const Tensor& c, const Tensor& a, const Tensor& b, bool adds);

private:
    /// The rows of a panel that one tile takes, so that they stay in the second-level cache.
    static constexpr std::int64_t kDeepestTile = 1024;

    /// Calls `visit(tile, panel, first row, worker)` for parts of `whole` that are one panel wide. Leaves b to it.
    using PanelVisit = std::function<void(Tile, std::int64_t, std::int64_t, int)>;
    void for_each_panel(const Tile& whole, const Panels& panels, const PanelVisit& visit);
    /// For a tile whose b is a panel of any depth.
    void multiply_panel(void (*multiply_tile)(const Tile&), Tile tile) const;

    /// A convolution of words. Calls `visit(tile, first filter, worker)`; the tile lacks only its bias.
    struct WordConvolution {
        const Sliding& sliding;
        std::int64_t groups;
        const Tensor& result;
        const Word* images;
        std::int64_t channels;  ///< in a group
        const Word* filters;
        Word padding = 0;
    };
    using BlockVisit = std::function<void(const Tile&, std::int64_t, int)>;
    void for_each_block(const WordConvolution& convolution, const BlockVisit& visit);

    Memory& memory_;
    ThreadPool& pool_;
    const Progress& progress_;
    const VectorLoops& loops_ = vector_loops();
    PackedOperands packed_;
    std::vector<std::int64_t> panel_rows_;  ///< Tile::b_rows of any panel
};

}  // namespace opscope::exec
