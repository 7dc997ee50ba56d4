// Products with weights of a few bits. A panel becomes floats a piece at a time, inside the first-level cache.
#include <bit>
#include <cstring>

#include "exec/cpu/products/products.h"
#include "exec/cpu/simd.h"

namespace opscope::exec {
namespace {

using Form = PackedOperands::Form;

constexpr std::int64_t kRowsInPiece = 128;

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

template <int kWidth>
auto expansion_of(int bits) {
    if (bits == 4) {
        return best_build<expand_rows<4, kWidth>>();
    }
    return bits == 2 ? best_build<expand_rows<2, kWidth>>() : best_build<expand_rows<8, kWidth>>();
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
        blocks.fill(target, [bytes = b.zeros.data<std::uint8_t>(), down = b.zeros.dim(1), bits = b.bits](auto block, auto column) {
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
    const auto expand = width == 48 ? expansion_of<48>(b.bits) : width == 16 ? expansion_of<16>(b.bits) : expansion_of<8>(b.bits);
    const Tensor pieces(memory_, DType::Float32, {pool_.threads(), kRowsInPiece * width});

    const Tile whole{c.dim(0), c.dim(1), a.dim(1), c.data<Word>(), c.dim(1), a.data<Word>(), a.dim(1)};
    for_each_panel(whole, words, [&](Tile tile, std::int64_t panel, std::int64_t, int worker) {
        const auto floats = [&](const Word* all) { return reinterpret_cast<const float*>(all + blocks.offset(panel)); };
        const NarrowPanel source{codes.get() + words.offset(panel), floats(scales.get()), zeros ? floats(zeros.get()) : nullptr, b.block};
        float* piece = pieces.data<float>() + worker * kRowsInPiece * width;
        tile.b = reinterpret_cast<const Word*>(piece);
        for (std::int64_t done = 0; done == 0 || done < whole.depth; done += kRowsInPiece) {
            tile.depth = std::min(kRowsInPiece, whole.depth - done);
            expand(piece, &source, done, tile.depth);
            loops_.multiply_floats(tile);
            tile.a += tile.depth;
            tile.adds = true;
        }
    });
}

}  // namespace opscope::exec
