// Products whose right matrix is packed in panels.
#include "exec/cpu/products/products.h"

namespace opscope::exec {

CpuProducts::CpuProducts(Memory& memory, ThreadPool& pool, const Progress& progress)
    : memory_(memory), pool_(pool), progress_(progress), packed_(memory) {
    for (std::int64_t row = 0; row < kDeepestTile; ++row) {
        panel_rows_.push_back(row * loops_.panel_width);
    }
}

/// A band of rows stays in the cache while all panels pass it.
void CpuProducts::for_each_panel(const Tile& whole, const Panels& panels, const PanelVisit& visit) {
    constexpr std::int64_t kTallestBand = 384;
    constexpr std::int64_t kWorthAThread = 1 << 19;
    const bool has_few_panels = panels.count < 4 * pool_.threads() && panels.count % pool_.threads() != 0;
    const std::int64_t bands =
        std::max<std::int64_t>(divide_up(whole.rows, kTallestBand), has_few_panels ? pool_.threads() : 1);
    const std::int64_t band = divide_up(whole.rows, 24 * bands) * 24;  // whole tiles, for every instruction set
    const std::int64_t work = std::max<std::int64_t>(std::min(band, whole.rows + 8) * panels.width * whole.depth, 1);
    pool_.share(bands * panels.count, kWorthAThread / work, [&](std::int64_t begin, std::int64_t end, int worker) {
        for (std::int64_t at = begin; at < end; ++at) {
            progress_.throw_if_stopped();
            const std::int64_t panel = at % panels.count;
            const std::int64_t row = at / panels.count * band;
            if (row >= whole.rows) {
                continue;
            }
            Tile tile = whole;
            tile.rows = std::min(band, whole.rows - row);
            tile.columns = std::min(panels.width, whole.columns - panel * panels.width);
            tile.c += row * tile.c_down + panel * panels.width;
            tile.a += row * tile.a_down;
            tile.b_rows = panel_rows_.data();
            visit(tile, panel, row, worker);
        }
    });
}

void CpuProducts::multiply_panel(void (*multiply_tile)(const Tile&), Tile tile) const {
    std::int64_t left = tile.depth;
    do {
        tile.depth = std::min(left, kDeepestTile);
        tile.next_b = tile.b + tile.depth * loops_.panel_width;
        multiply_tile(tile);
        tile.a += tile.depth;
        tile.b = tile.next_b;
        tile.adds = true;
        left -= tile.depth;
    } while (left > 0);
}

bool CpuProducts::multiply_by_constant(const Tensor& c, const Tensor& a, const Tensor& b, bool adds) {
    constexpr std::int64_t kFewestColumns = 32;
    constexpr std::int64_t kFewestWeights = 4096;
    if (!b.storage()->is_constant || b.dtype() != DType::Float32 || c.rank() != 2) {
        return false;
    }
    // A single row reads each weight once, in whatever order they lie.
    const bool would_pay = c.dim(0) > 1 && b.dim(1) >= kFewestColumns && b.size() >= kFewestWeights;
    if (!would_pay || c.strides()[1] != 1 || a.strides()[1] != 1 ||
        !packed_.would_keep(b, PackedOperands::Form::Floats)) {
        return false;
    }
    const Panels panels(b.dim(0), b.dim(1));
    const PackedOperands::Words weights =
        packed_.get(b, PackedOperands::Form::Floats, 0, panels.words(), [&](Word* target) {
            panels.fill(target, [source = b.data<Word>(), down = b.strides()[0], across = b.strides()[1]](
                                    auto row, auto column) { return source[row * down + column * across]; });
        });
    const Tile whole{c.dim(0), c.dim(1), a.dim(1), c.data<Word>(), c.strides()[0], a.data<Word>(), a.strides()[0]};
    for_each_panel(whole, panels, [&](Tile tile, std::int64_t panel, std::int64_t, int) {
        tile.b = weights.get() + panels.offset(panel);
        tile.adds = adds;
        multiply_panel(loops_.multiply_floats, tile);
    });
    return true;
}

}  // namespace opscope::exec
