#pragma once

// A file that includes this is compiled for one instruction set. It must use no inline function of another header,
// since the linker might keep that build of it for processors that lack the instructions.
#include <cstring>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "exec/cpu/vectors/loops.h"

namespace opscope::exec {
namespace {

// The sums of a tile fill three quarters of the registers.
#if defined(__AVX512F__)
constexpr int kVectorBytes = 64;
constexpr int kTileRows = 8;
constexpr int kTileVectors = 3;
#elif defined(__AVX2__)
constexpr int kVectorBytes = 32;
constexpr int kTileRows = 6;
constexpr int kTileVectors = 2;
#else
constexpr int kVectorBytes = 16;
constexpr int kTileRows = 6;
constexpr int kTileVectors = 2;
#endif
constexpr std::int64_t kLanes = kVectorBytes / sizeof(Word);

template <class T>
struct VectorOf {
    using Type [[gnu::vector_size(kVectorBytes)]] = T;
};
template <class T>
using Vector = typename VectorOf<T>::Type;

inline Vector<float> multiply_add(Vector<float> sum, Vector<float> a, Vector<float> b) {
    return sum + a * b;
}

#ifdef __AVX512VNNI__
constexpr int kIntegersInWord = 4;
#else
constexpr int kIntegersInWord = 2;  // without VNNI, the instruction for bytes saturates
#endif

inline Vector<int> multiply_add(Vector<int> sum, Vector<int> a, Vector<int> b) {
#if defined(__AVX512VNNI__)
    // GCC's own form of this copies each sum to another register and back.
    asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
#elif defined(__AVX512F__)
    return sum + Vector<int>(_mm512_madd_epi16(__m512i(a), __m512i(b)));
#elif defined(__AVX2__)
    return sum + Vector<int>(_mm256_madd_epi16(__m256i(a), __m256i(b)));
#elif defined(__SSE2__)
    return sum + Vector<int>(_mm_madd_epi16(__m128i(a), __m128i(b)));
#else
    return sum + (a >> 16) * (b >> 16) + (a << 16 >> 16) * (b << 16 >> 16);
#endif
}

template <class T>
Vector<T> load(const void* address) {
    Vector<T> vector;
    std::memcpy(&vector, address, sizeof vector);
    return vector;
}

template <class T>
Vector<T> repeat(const void* address) {
    T value;
    std::memcpy(&value, address, sizeof value);
    return value - Vector<T>{};
}

template <class T>
void store(Word* target, Vector<T> sum, std::int64_t lanes, bool adds) {
    if (lanes >= kLanes) {
        sum = adds ? sum + load<T>(target) : sum;
        std::memcpy(target, &sum, sizeof sum);
        return;
    }
#ifdef __AVX512F__
    const auto mask = static_cast<__mmask16>((1U << lanes) - 1);
    sum = adds ? sum + Vector<T>(_mm512_maskz_loadu_epi32(mask, target)) : sum;
    _mm512_mask_storeu_epi32(target, mask, __m512i(sum));
#else
    Vector<T> part{};
    if (adds) {
        std::memcpy(&part, target, lanes * sizeof(Word));
    }
    part += sum;
    std::memcpy(target, &part, lanes * sizeof(Word));
#endif
}

/// Hides where a pointer came from. The compiler would keep each address in a register of its own, and run out of them.
inline const char* opaque(const void* pointer) {
    asm("" : "+r"(pointer));
    return static_cast<const char*>(pointer);
}

/// What is fetched from memory while a block is worked on: `step` more bytes for each row of b.
struct Fetch {
    const void* first;
    std::int64_t step;
};

template <class T, int kRows, int kVectors>
[[gnu::noinline]] void multiply_block(const Tile& tile, std::int64_t row, std::int64_t column, Fetch fetch) {
    Vector<T> sums[kRows][kVectors];
    Word* const c = tile.c + row * tile.c_down + column;
    const std::int64_t c_down = tile.c_down;
#pragma GCC unroll 8
    for (int down = 0; down < kRows; ++down) {
#pragma GCC unroll 8
        for (int across = 0; across < kVectors; ++across) {
            sums[down][across] = tile.bias != nullptr ? repeat<T>(tile.bias + row + down) : Vector<T>{};
            __builtin_prefetch(c + down * c_down + across * kLanes);
        }
    }
    const Word* const b = tile.b + column;
    const std::int64_t a_down = tile.a_down * std::int64_t{sizeof(Word)};
    const char* a[] = {opaque(tile.a + row * tile.a_down), opaque(tile.a + (row + kRows / 2) * tile.a_down)};
    const char* ahead = opaque(fetch.first);
    for (const std::int64_t *at = tile.b_rows, *end = at + tile.depth; at != end; ++at) {
        const char* b_row = opaque(b + *at);
        __builtin_prefetch(ahead, 0, 2);
        ahead += fetch.step;
        Vector<T> right[kVectors];
#pragma GCC unroll 8
        for (int across = 0; across < kVectors; ++across) {
            right[across] = load<T>(b_row + across * kVectorBytes);
        }
#pragma GCC unroll 8
        for (int down = 0; down < kRows; ++down) {
            const Vector<T> left =
                repeat<T>(down < kRows / 2 ? a[0] + down * a_down : a[1] + (down - kRows / 2) * a_down);
#pragma GCC unroll 8
            for (int across = 0; across < kVectors; ++across) {
                sums[down][across] = multiply_add(sums[down][across], left, right[across]);
            }
        }
        a[0] = opaque(a[0] + sizeof(Word));
        a[1] = opaque(a[1] + sizeof(Word));
    }
    const std::int64_t last_lanes = tile.columns - column - (kVectors - 1) * kLanes;
    const bool adds = tile.adds;
#pragma GCC unroll 8
    for (int down = 0; down < kRows; ++down) {
#pragma GCC unroll 8
        for (int across = 0; across < kVectors; ++across) {
            store<T>(c + down * c_down + across * kLanes, sums[down][across],
                     across + 1 < kVectors ? kLanes : last_lanes, adds);
        }
    }
}

/// The first strips fetch the next panel, a line for each row; the others fetch the next strip's rows of a.
template <int kRows>
Fetch fetch_for(const Tile& tile, std::int64_t row) {
    constexpr std::int64_t kLine = 64;
    const std::int64_t strip = row / kTileRows;
    if (tile.next_b != nullptr && strip * kLine < kTileVectors * kVectorBytes) {
        return {opaque(tile.next_b) + strip * tile.depth * kLine, kLine};
    }
    return {opaque(tile.a) + (row + kRows) * tile.a_down * std::int64_t{sizeof(Word)}, kRows * sizeof(Word)};
}

/// A block of one vector leaves the multipliers waiting, so the last four go as two and two.
template <class T, int kRows>
void multiply_strip(const Tile& tile, std::int64_t row) {
    const Fetch fetch = fetch_for<kRows>(tile, row);
    std::int64_t column = 0;
    std::int64_t vectors = (tile.columns + kLanes - 1) / kLanes;
    for (; vectors >= kTileVectors && vectors != 4; vectors -= kTileVectors, column += kTileVectors * kLanes) {
        multiply_block<T, kRows, kTileVectors>(tile, row, column, fetch);
    }
    for (; vectors >= 2; vectors -= 2, column += 2 * kLanes) {
        multiply_block<T, kRows, 2>(tile, row, column, fetch);
    }
    if (vectors == 1) {
        multiply_block<T, kRows, 1>(tile, row, column, fetch);
    }
}

template <class T>
void multiply_tile(const Tile& tile) {
    std::int64_t row = 0;
    for (; row + kTileRows <= tile.rows; row += kTileRows) {
        multiply_strip<T, kTileRows>(tile, row);
    }
    for (; row + 4 <= tile.rows; row += 4) {
        multiply_strip<T, 4>(tile, row);
    }
    for (; row + 2 <= tile.rows; row += 2) {
        multiply_strip<T, 2>(tile, row);
    }
    if (row < tile.rows) {
        multiply_strip<T, 1>(tile, row);
    }
}

/// The last vector is padded with copies of its first element, so that a result does not depend on its position.
template <class T>
void apply_in_vectors(void* function, void* result, const void* first, const void* second, std::int64_t count) {
    constexpr std::int64_t kCount = kVectorBytes / sizeof(T);
    const auto call = [=](Vector<T> x, Vector<T> y) {
        return second == nullptr ? reinterpret_cast<Vector<T> (*)(Vector<T>)>(function)(x)
                                 : reinterpret_cast<Vector<T> (*)(Vector<T>, Vector<T>)>(function)(x, y);
    };
    const auto* a = static_cast<const T*>(first);
    const auto* b = static_cast<const T*>(second != nullptr ? second : first);
    std::int64_t at = 0;
    for (; at + kCount <= count; at += kCount) {
        const Vector<T> value = call(load<T>(a + at), load<T>(b + at));
        std::memcpy(static_cast<T*>(result) + at, &value, sizeof value);
    }
    if (at < count) {
        Vector<T> x = repeat<T>(a + at);
        Vector<T> y = repeat<T>(b + at);
        for (std::int64_t lane = 1; at + lane < count; ++lane) {
            x[lane] = a[at + lane];
            y[lane] = b[at + lane];
        }
        const Vector<T> value = call(x, y);
        std::memcpy(static_cast<T*>(result) + at, &value, (count - at) * sizeof(T));
    }
}

constexpr VectorLoops kLoops{kTileVectors * kLanes, kIntegersInWord,         multiply_tile<float>,
                             multiply_tile<int>,    apply_in_vectors<float>, apply_in_vectors<double>};

}  // namespace
}  // namespace opscope::exec
