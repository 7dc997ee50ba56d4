// Products with weights of a few bits. A panel becomes floats a piece at a time, inside the first-level cache.
#include <bit>
#include <cstring>
#include <numeric>

#include "exec/cpu/products/products.h"
#include "exec/cpu/simd.h"

namespace opscope::exec {
namespace {

using Form = PackedOperands::Form;

constexpr std::int64_t kRowsInPiece = 128;
constexpr std::int64_t kMostSingleRows = 3;

/// One panel of each part of a NarrowMatrix.
struct NarrowPanel {
    const Word* codes;
    const float* scales;
    const float* zeros;  ///< null for the middle of the range
    std::int64_t block;
};

/// Writes whole words of codes, so up to 15 rows more than `count`.
template <int kBits, int kWidth>
void expand_rows(float* __restrict target, const NarrowPanel* panel, std::int64_t first, std::int64_t count) {
    constexpr int kInWord = 32 / kBits;
    constexpr Word kMask = (1U << kBits) - 1;
    const int block_bits = std::countr_zero(static_cast<std::uint64_t>(panel->block));
    for (std::int64_t row = first; row < first + count; row += kInWord, target += kInWord * kWidth) {
        const Word* codes = panel->codes + row / kInWord * kWidth;
        const float* scales = panel->scales + (row >> block_bits) * kWidth;
        const bool has_zeros = panel->zeros != nullptr;
        const float* zeros = has_zeros ? panel->zeros + (row >> block_bits) * kWidth : scales;
#pragma omp simd
        for (int column = 0; column < kWidth; ++column) {
            const float given = zeros[column];
            const float zero = has_zeros ? given : 1 << (kBits - 1);
#pragma GCC unroll 16
            for (int at = 0; at < kInWord; ++at) {
                const auto code = static_cast<std::int32_t>(codes[column] >> (at * kBits) & kMask);
                target[at * kWidth + column] = (static_cast<float>(code) - zero) * scales[column];
            }
        }
    }
}

/// One row of a product, straight from the codes. It is for so few rows that a piece of floats would not pay.
template <int kBits, int kWidth>
void multiply_row(Word* target, std::int64_t columns, const NarrowPanel* panel, const float* row, std::int64_t depth) {
    constexpr int kInWord = 32 / kBits;
    constexpr Word kMask = (1U << kBits) - 1;
    const int block_bits = std::countr_zero(static_cast<std::uint64_t>(panel->block));
    const bool has_zeros = panel->zeros != nullptr;
    std::array<float, kWidth> sums{};
    std::array<float, kInWord> last{};
    std::copy(row + depth / kInWord * kInWord, row + depth, last.begin());
    for (std::int64_t first = 0; first < depth; first += kInWord) {
        const float* x = first + kInWord <= depth ? row + first : last.data();
        const float x_sum = std::reduce(x, x + kInWord);
        const Word* codes = panel->codes + first / kInWord * kWidth;
        const float* scales = panel->scales + (first >> block_bits) * kWidth;
        const float* zeros = has_zeros ? panel->zeros + (first >> block_bits) * kWidth : scales;
#pragma omp simd
        for (int column = 0; column < kWidth; ++column) {
            const float given = zeros[column];
            float sum = -x_sum * (has_zeros ? given : 1 << (kBits - 1));
#pragma GCC unroll 16
            for (int at = 0; at < kInWord; ++at) {
                sum += x[at] * static_cast<float>(static_cast<std::int32_t>(codes[column] >> (at * kBits) & kMask));
            }
            sums[column] += sum * scales[column];
        }
    }
    std::memcpy(target, sums.data(), columns * sizeof(float));
}

struct NarrowLoops {
    decltype(&expand_rows<4, 8>) expand;
    decltype(&multiply_row<4, 8>) multiply;
};

template <int kBits, int kWidth>
NarrowLoops narrow_loops() {
    return {best_build<expand_rows<kBits, kWidth>>(), best_build<multiply_row<kBits, kWidth>>()};
}

template <int kWidth>
NarrowLoops narrow_loops(int bits) {
    if (bits == 4) {
        return narrow_loops<4, kWidth>();
    }
    return bits == 2 ? narrow_loops<2, kWidth>() : narrow_loops<8, kWidth>();
}

/// For each VectorLoops::panel_width that there is.
NarrowLoops narrow_loops(int bits, std::int64_t width) {
    if (width == 48) {
        return narrow_loops<48>(bits);
    }
    return width == 16 ? narrow_loops<16>(bits) : narrow_loops<8>(bits);
}

/// Of an array that has one row of words for each column of the matrix.
PackedOperands::Words transposed_words(PackedOperands& packed, const Tensor& source, const Panels& panels) {
    return packed.get(source, Form::Codes, 0, panels.words(), [&](Word* target) {
        panels.fill(target, [bytes = source.data(), depth = panels.depth](auto row, auto column) {
            std::uint32_t word = 0;
            std::memcpy(&word, bytes + (column * depth + row) * sizeof word, sizeof word);
            return word;
        });
    });
}

PackedOperands::Words zeros_as_floats(PackedOperands& packed, const NarrowMatrix& b, const Panels& blocks) {
    if (!b.zeros || b.zeros.dtype() == DType::Float32) {
        return b.zeros ? transposed_words(packed, b.zeros, blocks) : nullptr;
    }
    return packed.get(b.zeros, Form::ZeroCodes, blocks.depth * 16 + b.bits, blocks.words(), [&](Word* target) {
        blocks.fill(target, [bytes = b.zeros.data<std::uint8_t>(), down = b.zeros.dim(1), bits = b.bits](auto block,
                                                                                                         auto column) {
            const unsigned code = bytes[column * down + block * bits / 8] >> (block * bits % 8) & ((1U << bits) - 1);
            return std::bit_cast<std::uint32_t>(static_cast<float>(code));
        });
    });
}

}  // namespace

void CpuProducts::multiply(const Tensor& c, const Tensor& a, const NarrowMatrix& b) {
    const Panels words(b.codes.dim(1) / 4, c.dim(1));
    const Panels blocks(b.scales.dim(1), c.dim(1));
    const PackedOperands::Words codes = transposed_words(packed_, b.codes, words);
    const PackedOperands::Words scales = transposed_words(packed_, b.scales, blocks);
    const PackedOperands::Words zeros = zeros_as_floats(packed_, b, blocks);
    const std::int64_t width = words.width;
    const NarrowLoops narrow = narrow_loops(b.bits, width);
    const Tensor pieces(memory_, DType::Float32, {pool_.threads(), kRowsInPiece * width});

    const Tile whole{c.dim(0), c.dim(1), a.dim(1), c.data<Word>(), c.dim(1), a.data<Word>(), a.dim(1)};
    for_each_panel(whole, words, [&](Tile tile, std::int64_t panel, std::int64_t, int worker) {
        const auto floats = [&](const Word* all) { return reinterpret_cast<const float*>(all + blocks.offset(panel)); };
        const NarrowPanel source{codes.get() + words.offset(panel), floats(scales.get()),
                                 zeros ? floats(zeros.get()) : nullptr, b.block};
        if (whole.rows <= kMostSingleRows) {
            for (std::int64_t row = 0; row < tile.rows; ++row) {
                narrow.multiply(tile.c + row * tile.c_down, tile.columns, &source,
                                reinterpret_cast<const float*>(tile.a + row * tile.a_down), tile.depth);
            }
            return;
        }
        float* piece = pieces.data<float>() + worker * kRowsInPiece * width;
        tile.b = reinterpret_cast<const Word*>(piece);
        for (std::int64_t done = 0; done == 0 || done < whole.depth; done += kRowsInPiece) {
            tile.depth = std::min(kRowsInPiece, whole.depth - done);
            narrow.expand(piece, &source, done, tile.depth);
            loops_.multiply_floats(tile);
            tile.a += tile.depth;
            tile.adds = true;
        }
    });
}

}  // namespace opscope::exec
