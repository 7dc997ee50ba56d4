#pragma once

#include <cstdint>

#include "exec/core/scalar_op.h"
#include "graph/dtype.h"

// One scalar op over a block of contiguous elements.
namespace opscope::exec {

/// The result is at table[operands[0]] and the arguments follow. The result may be exactly one of the arguments.
using BlockFunction = void (*)(void* const* table, const std::uint32_t* operands, std::int64_t count);

/// Which argument of a binary op is one element, and not a block.
enum class Single : std::uint8_t { Neither, First, Second };

/// Select, comparisons, bitwise ops, arithmetic and rounding. Null for a Single form that does not exist.
/// `dtype` is that of the last argument.
BlockFunction arithmetic_function(ScalarOp op, DType dtype, Single single = Single::Neither);
/// One of the two types is the arithmetic type of `from`.
BlockFunction cast_function(DType from, DType to);
/// From a narrow integer in one step. Null for a type that has no such short cut.
BlockFunction cast_to_float32(DType from);
/// The functions of C's library, from Sqrt to Erfc, and Pow.
BlockFunction math_function(ScalarOp op, DType dtype);
BlockFunction special_function(ScalarOp op, DType dtype);

/// Runs a function of one argument, outside the interpreter.
inline void apply_block(BlockFunction function, void* result, const void* argument, std::int64_t count) {
    void* const table[] = {result, const_cast<void*>(argument)};
    constexpr std::uint32_t kOperands[] = {0, 1};
    function(table, kOperands, count);
}

}  // namespace opscope::exec
