#pragma once

#include <string>
#include <vector>

#include "exec/core/scalar.h"
#include "exec/kernel_cache.h"

// Kernel source in the C that CUDA and OpenCL share. Each driver's prelude defines the rest: the integer types i8 to
// u64, KERNEL, FUNCTION, GLOBAL, LOCAL, SHARED, ALIGNED, BARRIER, ITEM, GROUP, GROUPS, bit casts, atomics and
// float16 conversion. No text from a user's file reaches it: constants are written as their bits.
//
// An array is passed as its buffer and its offset in elements. All other parameters are i64 unless a kernel says so.
namespace opscope::exec {

struct KernelSource {
    KernelDescription description;
    std::string text;  ///< defines the kernel `run`
};

/// What every kernel's text may use, after the prelude.
std::string_view common_source();

/// The C type that stores it. Bools are u8, and the 16-bit floats u16.
std::string_view device_type(DType dtype);

/// Replaces each $NAME.
std::string substitute(std::string_view text,
                       std::initializer_list<std::pair<std::string_view, std::string_view>> words);

/// The C for one op of arguments of type `dtype`. Functions that it needs are added to `helpers`, once.
std::string scalar_expression(ScalarOp op, DType dtype, const std::vector<std::string>& arguments,
                              std::string& helpers);
std::string constant_expression(DType dtype, std::uint64_t bits);

/// Defines `apply(inputs..., position, &outputs...)`.
std::string scalar_function(const ScalarProgram& program);

/// Contiguous operands, four elements to a work item. `uniform` marks inputs that are one element.
/// Parameters: each input and output, then the size.
KernelSource flat_map_source(const ScalarProgram& program, const std::vector<bool>& uniform);
/// Parameters: each input and output with its strides, then the size and the shape. `wide` counts in 64 bits.
KernelSource strided_map_source(const ScalarProgram& program, int rank, bool wide);
/// Parameters: target, its batch and row strides; source, its batch and column strides; rows, columns.
KernelSource transpose_source(DType dtype);

// These take the output, the input, outer, length, inner, and then log2 of a group's width and depth: a group covers
// `width` columns and `depth` elements of the length at a time, and as many lines as that leaves room for.

/// One more parameter cuts the length into parts, each of which gets a result of its own.
KernelSource reduce_source(ScalarOp op, DType input, DType accumulator, DType output);
KernelSource arg_reduce_source(ScalarOp op, bool last, DType dtype);
KernelSource accumulate_source(ScalarOp op, DType dtype);
KernelSource softmax_source(bool logarithm, DType dtype);
/// More parameters: the arrays mean, inverse deviation, scale and bias, then epsilon in the element type.
KernelSource normalize_source(bool centre, bool scale, bool bias, DType dtype);

struct IndexingForm {
    enum class Task : std::uint8_t { Gather, Claim, Scatter };

    Task task = Task::Gather;
    ScalarOp combine = ScalarOp::Assign;
    DType dtype = DType::Unknown;
    int indices = 1;
    int rank = 1;  ///< of the dense array, after merging axes
    bool wide = false;
};

/// Parameters: the indexed array, the dense array and each index, all with strides along the dense array's axes;
/// for each index its axis's size and stride; the claims, the errors, the step, the block's size, the size, the shape.
KernelSource indexing_source(const IndexingForm& form);

/// `name` is "unfold", "fold", "pool" or "pool_gradient". Parameters: the output, four more arrays as Backend orders
/// them, the output's size, the Pooling, whether positions are wanted, and the Sliding by value.
KernelSource window_source(std::string_view name, DType dtype);

}  // namespace opscope::exec
