#pragma once

#include <cstdint>

// The loops that hold vectors in registers. definitions.h is compiled once for each instruction set.
namespace opscope::exec {

/// Four bytes: a float32, an int32, or the few small integers that one instruction multiplies and sums.
using Word = std::uint32_t;

/// c = a b. Strides and offsets count words. Rows of b are read in whole vectors, so 15 more words must be readable.
struct Tile {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t depth = 0;
    Word* c = nullptr;
    std::int64_t c_down = 0;
    const Word* a = nullptr;
    std::int64_t a_down = 0;
    const Word* b = nullptr;
    const std::int64_t* b_rows = nullptr;  ///< where each row of b starts; rows may overlap
    const Word* bias = nullptr;            ///< what each row of c starts from; may be null
    const Word* next_b = nullptr;          ///< a panel like b to fetch meanwhile; may be null
    bool adds = false;                     ///< the product is added to what c holds
};

struct VectorLoops {
    std::int64_t panel_width = 0;  ///< the columns that a tile works on at once
    /// The integers in a word: four bytes, unsigned in a and signed in b; or two of 16 bits.
    std::int64_t integers_in_word = 0;
    void (*multiply_floats)(const Tile&) = nullptr;
    void (*multiply_integers)(const Tile&) = nullptr;

    /// Calls a function of glibc's vector library on arrays. `second` is null for a function of one argument.
    using Apply = void(void* function, void* result, const void* first, const void* second, std::int64_t count);
    Apply* apply_to_floats = nullptr;
    Apply* apply_to_doubles = nullptr;
};

extern const VectorLoops kBaselineLoops;
extern const VectorLoops kAvx2Loops;
extern const VectorLoops kAvx512Loops;
extern const VectorLoops kAvx512VnniLoops;

/// Those that suit this processor.
const VectorLoops& vector_loops();

}  // namespace opscope::exec
