#pragma once

#include <string>
#include <vector>

#include "exec/core/backend.h"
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

/// Defines `count` for positions and `delta` for strides. Positions are unsigned, which makes dividing them cheaper.
std::string counting_types(bool wide);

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
/// Unless `uniform` is empty, the last axis counts packs of four elements, and it marks the inputs that are the same
/// all along that axis.
KernelSource strided_map_source(const ScalarProgram& program, int rank, bool wide, const std::vector<bool>& uniform);
/// Parameters: target, its batch and row strides; source, its batch and column strides; rows, columns.
KernelSource transpose_source(DType dtype);

// These take the output, the input, outer, length, inner, log2 of a group's width and depth, and a count of parts. A
// group covers `width` columns and `depth` elements of the length at a time, and as many lines as that leaves room for.
// Each part of the length has groups of its own.

/// Each part gets a result of its own.
KernelSource reduce_source(ScalarOp op, DType input, DType accumulator, DType output);
/// The same. More parameters: the results of such a pass and its count of parts, to choose among; or a count of 0.
KernelSource arg_reduce_source(ScalarOp op, bool last, DType dtype);
/// More parameters: an array of totals by part, and whether to write only those or to start from their running fold.
KernelSource accumulate_source(ScalarOp op, DType dtype);
/// `held` is the most elements that a work item has, or 0 for more than its registers take.
KernelSource softmax_source(bool logarithm, DType dtype, int held);
/// More parameters: the arrays mean, inverse deviation, scale and bias, then epsilon in the element type.
KernelSource normalize_source(bool centre, bool scale, bool bias, DType dtype, int held);

struct IndexingForm {
    enum class Task : std::uint8_t { Gather, Claim, Scatter };

    Task task = Task::Gather;
    ScalarOp combine = ScalarOp::Assign;
    DType dtype = DType::Unknown;
    int indices = 1;
    int rank = 1;  ///< of the dense array, after merging axes
    bool wide = false;
    bool packed = false;  ///< for Gather: the last axis counts packs of four elements
};

/// Parameters: the indexed array, the dense array and each index, all with strides along the dense array's axes;
/// for each index its axis's size and stride; the claims, the errors, the step, the block's size, the size, the shape.
KernelSource indexing_source(const IndexingForm& form);

/// What a window kernel is compiled for: loops and divisions by these are several times cheaper as constants.
std::string window_constants(const Sliding& sliding, Pooling pooling, bool positions, bool wide);
/// `name` is "unfold", "fold", "pool" or "pool_gradient". Parameters: the output, four more arrays as Backend orders
/// them, the count of work items, and the Sliding's input, output, before and after.
KernelSource window_source(std::string_view name, DType dtype, const std::string& constants);

}  // namespace opscope::exec
