// Kernels whose work items share a line: reductions, running sums, softmax and layer normalisation.
#include <cmath>
#include <cstring>

#include "exec/core/failure.h"
#include "exec/gpu/kernel_source.h"

namespace opscope::exec {
namespace {

// Neighbouring work items take neighbouring columns, and then neighbouring elements of the length, so that a group
// reads whole runs of memory whichever of the two is short.
constexpr std::string_view kLines = R"(
#define LINES i64 outer, i64 length, i64 inner, i64 log_width, i64 log_depth
#define LOCATE(group) \
    i32 width = 1 << (i32)log_width, depth = 1 << (i32)log_depth, lane = ITEM / width % depth; \
    i64 tiles = (inner + width - 1) >> log_width, column = (group) % tiles * width + ITEM % width; \
    i64 line = (group) / tiles * (256 / width / depth) + ITEM / width / depth; \
    i64 mine = column < inner && line < outer ? length : 0, first = line * length * inner + column;
// Folds `value` over the lanes of each line, as a tree, and gives every lane the result.
#define ACROSS(tree, value, fold) \
    BARRIER; \
    tree[ITEM] = value; \
    for (i32 reach = depth / 2; reach > 0; reach /= 2) { \
        BARRIER; \
        if (lane < reach) tree[ITEM] = fold(tree[ITEM], tree[ITEM + reach * width]); \
    } \
    BARRIER; \
    value = tree[ITEM - lane * width];
#define SUM(a, b) ((a) + (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
)";

constexpr std::string_view kReduce = R"(
FUNCTION $A fold($A a, $A b) { return $COMBINED; }
KERNEL void run(ARRAY($R, result), ARRAY($T, x), LINES, i64 parts) {
    SHARED $A tree[256];
    LOCATE(GROUP / parts)
    i64 part = GROUP % parts, jump = parts * depth, at = part * depth + lane;
    $A total = $IDENTITY;
    x += x_offset + first;
    for (; at + 3 * jump < mine; at += 4 * jump) {  // four loads in flight
        $A a = x[at * inner], b = x[(at + jump) * inner], c = x[(at + 2 * jump) * inner], d = x[(at + 3 * jump) * inner];
        total = fold(total, fold(fold(a, b), fold(c, d)));
    }
    for (; at < mine; at += jump) total = fold(total, x[at * inner]);
    ACROSS(tree, total, fold)
    if (lane == 0 && column < inner && line < outer) result[result_offset + (line * parts + part) * inner + column] = total;
}
)";

constexpr std::string_view kArgReduce = R"(
typedef struct { $T value; i64 at; } candidate;
FUNCTION candidate better(candidate a, candidate b) {
    bool a_nan = a.value != a.value, b_nan = b.value != b.value;
    bool tie = a.value == b.value || (a_nan && b_nan);
    bool keep = b.at < 0 || (a.at >= 0 && (tie ? a.at $EARLIER b.at : a_nan || a.value $BEYOND b.value));
    return keep ? a : b;
}
KERNEL void run(ARRAY(i64, result), ARRAY($T, x), LINES) {
    SHARED candidate tree[256];
    LOCATE(GROUP)
    candidate best = {0, -1};
    for (i64 at = lane; at < mine; at += depth) {
        candidate next = {x[x_offset + first + at * inner], at};
        best = better(best, next);
    }
    ACROSS(tree, best, better)
    if (lane == 0 && mine > 0) result[result_offset + line * inner + column] = best.at;
}
)";

constexpr std::string_view kAccumulate = R"(
FUNCTION $T fold($T a, $T b) { return $COMBINED; }
KERNEL void run(ARRAY($T, result), ARRAY($T, x), LINES) {
    SHARED $T tree[256];
    LOCATE(GROUP)
    $T carry = $IDENTITY;
    for (i64 start = 0; start < length; start += depth) {
        i64 at = start + lane;
        $T total = at < mine ? x[x_offset + first + at * inner] : $IDENTITY;
        for (i32 reach = 1; reach < 2 * depth; reach *= 2) {
            BARRIER;
            tree[ITEM] = total;
            BARRIER;
            if (lane >= reach) total = fold(tree[ITEM - reach * width], total);
        }
        if (at < mine) result[result_offset + first + at * inner] = fold(carry, total);
        carry = fold(carry, tree[ITEM + (depth - 1 - lane) * width]);
    }
}
)";

constexpr std::string_view kSoftmax = R"(
KERNEL void run(ARRAY($T, result), ARRAY($T, x), LINES) {
    SHARED $T tree[256];
    LOCATE(GROUP)
    x += x_offset + first;
    $T largest = $IDENTITY, sum = 0;
    for (i64 at = lane; at < mine; at += depth) largest = LARGER(largest, x[at]);
    ACROSS(tree, largest, LARGER)
    for (i64 at = lane; at < mine; at += depth) sum += exp(x[at] - largest);
    ACROSS(tree, sum, SUM)
    $T scale = $LOGARITHM ? log(sum) : 1 / sum;
    for (i64 at = lane; at < mine; at += depth)
        result[result_offset + first + at] = $LOGARITHM ? x[at] - largest - scale : exp(x[at] - largest) * scale;
}
)";

constexpr std::string_view kNormalize = R"(
KERNEL void run(ARRAY($T, result), ARRAY($T, x), LINES, ARRAY($T, means), ARRAY($T, inverses), ARRAY($T, scale),
                ARRAY($T, bias), $T epsilon) {
    SHARED $T tree[256];
    LOCATE(GROUP)
    x += x_offset + first;
    $T mean = 0, squares = 0;
    for (i64 at = lane; $CENTRE && at < mine; at += depth) mean += x[at];
    ACROSS(tree, mean, SUM)
    mean /= length;
    for (i64 at = lane; at < mine; at += depth) squares += (x[at] - mean) * (x[at] - mean);
    ACROSS(tree, squares, SUM)
    $T inverse = 1 / sqrt(squares / length + epsilon);
    for (i64 at = lane; at < mine; at += depth)
        result[result_offset + first + at] =
            (x[at] - mean) * inverse * ($SCALE ? scale[scale_offset + at] : 1) + ($BIAS ? bias[bias_offset + at] : 0);
    if (lane == 0 && line < outer) {
        means[means_offset + line] = mean;
        inverses[inverses_offset + line] = inverse;
    }
}
)";

std::string identity_expression(ScalarOp op, DType dtype) {
    if (op == ScalarOp::And && dtype != DType::Bool) {
        return constant_expression(dtype, ~std::uint64_t{0});
    }
    if (!is_float(dtype) && (op == ScalarOp::Max || op == ScalarOp::Min)) {
        const std::uint64_t lowest = is_signed_integer(dtype) ? std::uint64_t{1} << 63U : 0;
        return constant_expression(dtype, op == ScalarOp::Max ? lowest : ~lowest);
    }
    const double value = op == ScalarOp::Max   ? -HUGE_VAL
                         : op == ScalarOp::Min ? HUGE_VAL
                                               : op == ScalarOp::Mul || op == ScalarOp::And;
    std::uint64_t bits = 0;
    std::memcpy(&bits, Array::of_reals(dtype, {}, {&value, 1}).bytes().view.data(), dtype_size(dtype));
    return constant_expression(dtype, bits);
}

std::string_view truth(bool value) {
    return value ? "true" : "false";
}

KernelSource line_kernel(std::string kind, std::string_view ops, DType dtype, const std::string& text) {
    return {{std::move(kind), std::string(ops), std::string(dtype_name(dtype))},
            std::string(kLines) + substitute(text, {{"T", device_type(dtype)}})};
}

std::string with_fold(std::string_view text, ScalarOp op, DType dtype) {
    std::string no_helpers;
    return substitute(text, {{"COMBINED", scalar_expression(op, dtype, {"a", "b"}, no_helpers)},
                             {"IDENTITY", identity_expression(op, dtype)}});
}

}  // namespace

KernelSource reduce_source(ScalarOp op, DType input, DType accumulator, DType output) {
    KernelSource source = line_kernel(
        "reduce", info_of(op).name, input,
        substitute(with_fold(kReduce, op, accumulator), {{"A", device_type(accumulator)}, {"R", device_type(output)}}));
    source.description.types += fmt::format(" -> {} in {}", dtype_name(output), dtype_name(accumulator));
    return source;
}

KernelSource arg_reduce_source(ScalarOp op, bool last, DType dtype) {
    return line_kernel(
        "reduce", op == ScalarOp::Max ? "argmax" : "argmin", dtype,
        substitute(kArgReduce, {{"EARLIER", last ? ">" : "<"}, {"BEYOND", op == ScalarOp::Max ? ">" : "<"}}));
}

KernelSource accumulate_source(ScalarOp op, DType dtype) {
    return line_kernel("accumulate", info_of(op).name, dtype, with_fold(kAccumulate, op, dtype));
}

KernelSource softmax_source(bool logarithm, DType dtype) {
    return line_kernel("softmax", logarithm ? "log_softmax" : "softmax", dtype,
                       substitute(with_fold(kSoftmax, ScalarOp::Max, dtype), {{"LOGARITHM", truth(logarithm)}}));
}

KernelSource normalize_source(bool centre, bool scale, bool bias, DType dtype) {
    return line_kernel(
        "normalize", centre ? "layer_norm" : "rms_norm", dtype,
        substitute(kNormalize, {{"CENTRE", truth(centre)}, {"SCALE", truth(scale)}, {"BIAS", truth(bias)}}));
}

}  // namespace opscope::exec
