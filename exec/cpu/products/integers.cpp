// Products and convolutions of bytes. The tile takes its left side as unsigned and its right side as signed, so each
// is shifted by 128 if need be, and its zero with it. The zeros are taken out of the sums afterwards:
//     Σ (a - p)(b - q) = Σ a b - q Σ a - p (Σ b - n q)
#include <cmath>

#include "exec/cpu/products/products.h"
#include "exec/cpu/simd.h"

namespace opscope::exec {
namespace {

enum class Side : std::uint8_t { Left, Right };

/// Reads bytes as the numbers that one side of the tile takes.
class ByteReader {
public:
    ByteReader(const Quantized& operand, Side side)
        : bytes(operand.codes.data<std::uint8_t>()),
          zeros_(operand.zeros),
          flip_((operand.codes.dtype() == DType::Int8) == (side == Side::Left) ? 0x80 : 0),
          sign_(side == Side::Right ? 0x80 : 0) {}

    std::int32_t number(std::uint8_t byte) const { return (byte ^ flip_ ^ sign_) - sign_; }
    std::uint8_t flip() const { return static_cast<std::uint8_t>(flip_); }
    std::int32_t zero(std::int64_t position) const {
        return number(zeros_.data<std::uint8_t>()[position * zeros_.strides()[0]]);
    }

    /// Up to a word's worth of `count` bytes that lie `step` apart; zeros fill the rest.
    std::uint32_t word(const std::uint8_t* first, std::int64_t step, std::int64_t count) const {
        std::uint32_t word = 0;
        for (std::int64_t at = 0; at < std::min(count, in_word); ++at) {
            word |= in_place(number(first[at * step]), at);
        }
        return word;
    }
    std::uint32_t word_of_all(std::int32_t value) const {
        return in_place(value, 0) * (in_word == 4 ? 0x01010101U : 0x00010001U);
    }
    std::int32_t sum(const std::uint8_t* first, std::int64_t step, std::int64_t count) const {
        std::int32_t sum = 0;
        for (std::int64_t at = 0; at < count; ++at) {
            sum += number(first[at * step]);
        }
        return sum;
    }

    const std::uint8_t* const bytes;
    const std::int64_t in_word = vector_loops().integers_in_word;

private:
    std::uint32_t in_place(std::int32_t value, std::int64_t at) const {
        const auto bits = static_cast<std::uint32_t>(value);
        return in_word == 4 ? (bits & 0xFFU) << (8 * at) : (bits & 0xFFFFU) << (16 * at);
    }

    const Tensor& zeros_;
    std::int32_t flip_;
    std::int32_t sign_;
};

/// A row of a left matrix as words.
template <class Item>
void pack_row(Word* target, const std::uint8_t* row, std::int64_t count, std::uint8_t flip) {
    constexpr std::int64_t kInWord = sizeof(Word) / sizeof(Item);
    auto* items = reinterpret_cast<Item*>(target);
#pragma omp simd
    for (std::int64_t at = 0; at < count; ++at) {
        items[at] = static_cast<std::uint8_t>(row[at] ^ flip);
    }
    std::fill(items + count, items + divide_up(count, kInWord) * kInWord, 0);
}

std::int32_t sum_of_row(const ByteReader* codes, const std::uint8_t* row, std::int64_t count) {
    return codes->sum(row, 1, count);
}

/// One plane of words from as many planes of bytes as a word holds. Those past `planes` repeat the last one.
template <int kInWord>
void interleave(Word* target, const ByteReader* given, const std::uint8_t* first, std::int64_t planes,
                std::int64_t size) {
    constexpr int kBits = 32 / kInWord;
    const ByteReader codes = *given;
    std::fill_n(target, size, 0);
    for (int plane = 0; plane < kInWord; ++plane) {
        const std::uint8_t* source = first + std::min<std::int64_t>(plane, planes - 1) * size;
#pragma omp simd
        for (std::int64_t at = 0; at < size; ++at) {
            target[at] |= (static_cast<Word>(codes.number(source[at])) & ((1U << kBits) - 1)) << (plane * kBits);
        }
    }
}

/// What the formula needs, for the rows and the columns of one tile.
struct ZeroTerms {
    const ByteReader& left;
    std::int64_t first_row;
    const std::int32_t* row_sums;  ///< from row 0 on
    const std::int32_t* column_zeros;
    const std::int32_t* centred_sums;
};

void take_out_zeros(const Tile* tile, const ZeroTerms* terms) {
    const std::int64_t columns = tile->columns;
    const std::int32_t* column_zeros = terms->column_zeros;
    const std::int32_t* centred_sums = terms->centred_sums;
    for (std::int64_t row = 0; row < tile->rows; ++row) {
        const std::int32_t sum = terms->row_sums[terms->first_row + row];
        const std::int32_t zero = terms->left.zero(terms->first_row + row);
        Word* c = tile->c + row * tile->c_down;
#pragma omp simd
        for (std::int64_t at = 0; at < columns; ++at) {
            c[at] -= static_cast<Word>(column_zeros[at] * sum + zero * centred_sums[at]);
        }
    }
}

/// The filters as rows of words, then a row of ones that sums the same elements, then the sum of each filter.
void pack_filters(Word* target, const ByteReader& codes, std::int64_t filters, std::int64_t channels,
                  std::int64_t taps) {
    constexpr std::uint32_t kAll = ~0U;
    for (std::int64_t filter = 0; filter <= filters; ++filter) {
        for (std::int64_t channel = 0; channel < channels; channel += codes.in_word) {
            const std::int64_t unused = std::max<std::int64_t>(channel + codes.in_word - channels, 0);
            const std::uint32_t ones = codes.word_of_all(1) & kAll >> (unused * 32 / codes.in_word);
            for (std::int64_t tap = 0; tap < taps; ++tap) {
                const std::int64_t first = (filter * channels + channel) * taps + tap;
                *target++ = filter < filters ? codes.word(codes.bytes + first, taps, channels - channel) : ones;
            }
        }
    }
    for (std::int64_t filter = 0; filter < filters; ++filter) {
        *target++ = static_cast<Word>(codes.sum(codes.bytes + filter * channels * taps, 1, channels * taps));
    }
}

void quantize_run(std::uint8_t* codes, const float* x, std::int64_t count, float scale, float zero) {
#pragma omp simd
    for (std::int64_t at = 0; at < count; ++at) {
        const float steps = std::nearbyint(x[at] / scale) + zero;
        const float positive = steps > 0 ? steps : 0;  // also for NaN
        codes[at] = static_cast<std::uint8_t>(static_cast<std::int32_t>(positive < 255 ? positive : 255));
    }
}

}  // namespace

void CpuProducts::quantize(const Tensor& codes, const Tensor& x, float scale, float zero) {
    pool_.share(x.size(), kGrain, [&](std::int64_t begin, std::int64_t end, int) {
        best_build<quantize_run>()(codes.data<std::uint8_t>() + begin, x.data<float>() + begin, end - begin, scale,
                                   zero);
    });
}

void CpuProducts::multiply(const Tensor& c, const Quantized& a, const Quantized& b) {
    const ByteReader left(a, Side::Left);
    const ByteReader right(b, Side::Right);
    const std::int64_t rows = c.dim(0);
    const std::int64_t columns = c.dim(1);
    const std::int64_t depth = a.codes.dim(1);
    const Panels panels(divide_up(depth, right.in_word), columns);
    // The sum of each column follows the panels.
    const PackedOperands::Words weights =
        packed_.get(b.codes, PackedOperands::Form::IntegerColumns, 0, panels.words() + columns, [&](Word* target) {
            const std::int64_t down = b.codes.strides()[0];
            const std::int64_t across = b.codes.strides()[1];
            Word* sums = target + panels.words();
            std::fill_n(sums, columns, 0);
            panels.fill(target, [&](std::int64_t row, std::int64_t column) {
                const std::int64_t first = row * right.in_word;
                const std::uint8_t* bytes = right.bytes + first * down + column * across;
                sums[column] += static_cast<Word>(right.sum(bytes, down, std::min(right.in_word, depth - first)));
                return right.word(bytes, down, depth - first);
            });
        });
    const Tensor terms(memory_, DType::Int32, {2 * columns + rows});
    auto* const column_zeros = terms.data<std::int32_t>();
    auto* const centred_sums = column_zeros + columns;
    auto* const row_sums = centred_sums + columns;
    const Word* column_sums = weights.get() + panels.words();
    for (std::int64_t column = 0; column < columns; ++column) {
        column_zeros[column] = right.zero(column);
        centred_sums[column] = static_cast<std::int32_t>(column_sums[column] - depth * column_zeros[column]);
    }
    const Tensor words(memory_, DType::UInt32, {rows, panels.depth});
    const auto pack = left.in_word == 4 ? best_build<pack_row<std::uint8_t>>() : best_build<pack_row<std::int16_t>>();
    const auto sum = best_build<sum_of_row>();
    const bool needs_row_sums = std::count(column_zeros, column_zeros + columns, 0) < columns;
    pool_.share(rows, 4 * grain_for(depth), [&](std::int64_t begin, std::int64_t end, int) {
        for (std::int64_t row = begin; row < end; ++row) {
            pack(words.data<Word>() + row * panels.depth, left.bytes + row * depth, depth, left.flip());
            row_sums[row] = needs_row_sums ? sum(&left, left.bytes + row * depth, depth) : 0;
        }
    });

    const auto correct = best_build<take_out_zeros>();
    const Tile whole{rows, columns, panels.depth, c.data<Word>(), columns, words.data<Word>(), panels.depth};
    for_each_panel(whole, panels, [&](Tile tile, std::int64_t panel, std::int64_t first_row, int) {
        tile.b = weights.get() + panels.offset(panel);
        multiply_panel(loops_.multiply_integers, tile);
        const std::int64_t column = panel * panels.width;
        const ZeroTerms zeros{left, first_row, row_sums, column_zeros + column, centred_sums + column};
        correct(&tile, &zeros);
    });
}

void CpuProducts::convolve(const Sliding& sliding, std::int64_t groups, const Tensor& result, const Quantized& images,
                           const Quantized& filters) {
    const ByteReader left(filters, Side::Left);
    const ByteReader right(images, Side::Right);
    const std::int64_t count = filters.codes.dim(0);
    const std::int64_t channels = filters.codes.dim(1);
    const std::int64_t taps = Sliding::volume(sliding.window);
    const std::int64_t channel_words = divide_up(channels, left.in_word);
    const std::int64_t depth = channel_words * taps;
    const PackedOperands::Words weights =
        packed_.get(filters.codes, PackedOperands::Form::IntegerFilters, 0, (count + 1) * depth + count,
                    [&](Word* target) { pack_filters(target, left, count, channels, taps); });
    const Word* ones = weights.get() + count * depth;
    const auto* filter_sums = reinterpret_cast<const std::int32_t*>(ones + depth);

    const std::int64_t size = Sliding::volume(sliding.input);
    const Tensor planes(memory_, DType::UInt32, {result.dim(0) * groups * channel_words, size});
    const auto pack = right.in_word == 4 ? best_build<interleave<4>>() : best_build<interleave<2>>();
    pool_.share(planes.dim(0), grain_for(size), [&](std::int64_t begin, std::int64_t end, int) {
        for (std::int64_t plane = begin; plane < end; ++plane) {
            const std::int64_t channel = plane % channel_words * right.in_word;
            const std::uint8_t* first = right.bytes + (plane / channel_words * channels + channel) * size;
            pack(planes.data<Word>() + plane * size, &right, first, channels - channel, size);
        }
    });

    const std::int32_t image_zero = right.zero(0);
    const auto correct = best_build<take_out_zeros>();
    std::vector<std::vector<std::int32_t>> scratch(static_cast<std::size_t>(pool_.threads()));
    const WordConvolution convolution{
        sliding, groups, result, planes.data<Word>(), channel_words, weights.get(), right.word_of_all(image_zero)};
    for_each_block(convolution, [&](const Tile& tile, std::int64_t first_filter, int worker) {
        loops_.multiply_integers(tile);
        std::vector<std::int32_t>& terms = scratch[worker];
        terms.assign(static_cast<std::size_t>(2 * tile.columns), image_zero);
        std::int32_t* centred_sums = terms.data() + tile.columns;
        const auto start = static_cast<Word>(-channels * taps * image_zero);
        Tile sums = tile;
        sums.rows = 1;
        sums.a = ones;
        sums.c = reinterpret_cast<Word*>(centred_sums);
        sums.bias = &start;
        loops_.multiply_integers(sums);
        const ZeroTerms zeros{left, first_filter, filter_sums, terms.data(), centred_sums};
        correct(&tile, &zeros);
    });
}

}  // namespace opscope::exec
