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
#define LINES i64 outer, i64 length, i64 inner, i64 log_width, i64 log_depth, i64 parts
#define LOCATE \
    i32 width = 1 << (i32)log_width, depth = 1 << (i32)log_depth, lane = ITEM >> (i32)log_width & (depth - 1); \
    u32 part = 0, group = GROUP, tile = 0, tiles = (inner + width - 1) >> log_width; \
    if (parts > 1) { part = group % (u32)parts; group /= (u32)parts; } \
    if (tiles > 1) { tile = group % tiles; group /= tiles; } \
    i64 column = (i64)tile * width + (ITEM & (width - 1)), line = ((i64)group * 256 + ITEM) >> (log_width + log_depth); \
    bool inside = column < inner && line < outer; \
    i64 mine = inside ? length : 0, first = line * length * inner + column, own = (line * parts + part) * inner + column;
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
KERNEL void run(ARRAY($R, result), ARRAY($T, x), LINES) {
    SHARED $A tree[256];
    LOCATE
    i64 jump = parts * depth, at = (i64)part * depth + lane;
    $A total = $IDENTITY;
    x += x_offset + first;
    for (; at + 3 * jump < mine; at += 4 * jump) {  // four loads in flight
        $A a = x[at * inner], b = x[(at + jump) * inner], c = x[(at + 2 * jump) * inner], d = x[(at + 3 * jump) * inner];
        total = fold(total, fold(fold(a, b), fold(c, d)));
    }
    for (; at < mine; at += jump) total = fold(total, x[at * inner]);
    ACROSS(tree, total, fold)
    if (lane == 0 && inside) result[result_offset + own] = total;
}
)";

constexpr std::string_view kArgReduce = R"(
typedef struct { $T value; i64 at; } candidate;
// Whether b, which comes later in the line, replaces a.
FUNCTION bool replaces($T a, $T b) { return $LAST ? b $REACHES a || b != b : b $BEYOND a || (b != b && a == a); }
FUNCTION candidate better(candidate a, candidate b) {
    bool keep = b.at < 0 || (a.at >= 0 && (a.at < b.at ? !replaces(a.value, b.value) : replaces(b.value, a.value)));
    return keep ? a : b;
}
#define CONSIDER(next, where) if (best.at < 0 || replaces(best.value, next)) { best.value = next; best.at = where; }
KERNEL void run(ARRAY(i64, result), ARRAY($T, x), LINES, ARRAY(i64, winners), i64 winner_count) {
    SHARED candidate tree[256];
    LOCATE
    candidate best = {0, -1};
    x += x_offset + first;
    if (winner_count == 0) {
        i64 jump = parts * depth, at = (i64)part * depth + lane;
        for (; at + 3 * jump < mine; at += 4 * jump) {
            $T a = x[at * inner], b = x[(at + jump) * inner], c = x[(at + 2 * jump) * inner], d = x[(at + 3 * jump) * inner];
            CONSIDER(a, at) CONSIDER(b, at + jump) CONSIDER(c, at + 2 * jump) CONSIDER(d, at + 3 * jump)
        }
        for (; at < mine; at += jump) CONSIDER(x[at * inner], at)
    }
    for (i64 k = lane; inside && k < winner_count; k += depth) {
        i64 at = winners[winners_offset + (line * winner_count + k) * inner + column];
        candidate next = {x[at * inner], at};
        best = better(best, next);
    }
    ACROSS(tree, best, better)
    if (lane == 0 && mine > 0) result[result_offset + own] = best.at;
}
)";

constexpr std::string_view kAccumulate = R"(
FUNCTION $T fold($T a, $T b) { return $COMBINED; }
KERNEL void run(ARRAY($T, result), ARRAY($T, x), LINES, ARRAY($T, totals), i64 only_totals) {
    SHARED $T tree[256];
    LOCATE
    i64 span = (length + parts - 1) / parts, end = (part + 1) * span < mine ? (part + 1) * span : mine;
    $T carry = part > 0 && inside && !only_totals ? totals[totals_offset + own - inner] : $IDENTITY;
    x += x_offset + first;
    result += result_offset + first;
    for (i64 start = 0; start < span; start += 8 * depth) {
        i64 at = part * span + start + 8 * lane;
        $T sums[8], total = $IDENTITY;
        UNROLLED for (i32 k = 0; k < 8; ++k) sums[k] = at + k < end ? x[(at + k) * inner] : $IDENTITY;
        UNROLLED for (i32 k = 0; k < 8; ++k) sums[k] = total = fold(total, sums[k]);
        for (i32 reach = 1; reach < 2 * depth; reach *= 2) {
            BARRIER;
            tree[ITEM] = total;
            BARRIER;
            if (lane >= reach) total = fold(tree[ITEM - reach * width], total);
        }
        $T before = lane > 0 ? fold(carry, tree[ITEM - width]) : carry;
        UNROLLED for (i32 k = 0; k < 8; ++k) if (at + k < end && !only_totals) result[(at + k) * inner] = fold(before, sums[k]);
        carry = fold(carry, tree[ITEM + (depth - 1 - lane) * width]);
    }
    if (only_totals && lane == 0 && inside) totals[totals_offset + own] = carry;
}
)";

// A kernel that passes over a row several times keeps its share in registers, if it fits, so that memory is read once.
constexpr std::string_view kHeldRow = R"(
#define MINE held[k]
#define EACH_OF_MINE UNROLLED for (i32 k = 0, at = lane; k < $HELD; ++k, at += depth) if (at < (i32)mine)
#define HOLD $T held[$HELD]; EACH_OF_MINE MINE = x[at];
)";
constexpr std::string_view kStreamedRow = R"(
#define MINE x[at]
#define EACH_OF_MINE _Pragma("unroll 4") for (i64 at = lane; at < mine; at += depth)
#define HOLD
)";

constexpr std::string_view kSoftmax = R"(
KERNEL void run(ARRAY($T, result), ARRAY($T, x), LINES) {
    SHARED $T tree[256];
    LOCATE
    x += x_offset + first;
    result += result_offset + first;
    HOLD
    $T largest = $IDENTITY, sum = 0;
    EACH_OF_MINE largest = LARGER(largest, MINE);
    ACROSS(tree, largest, LARGER)
    EACH_OF_MINE sum += exp(MINE - largest);
    ACROSS(tree, sum, SUM)
    $T scale = $LOGARITHM ? log(sum) : 1 / sum;
    EACH_OF_MINE result[at] = $LOGARITHM ? MINE - largest - scale : exp(MINE - largest) * scale;
}
)";

constexpr std::string_view kNormalize = R"(
KERNEL void run(ARRAY($T, result), ARRAY($T, x), LINES, ARRAY($T, means), ARRAY($T, inverses),
                UNCHANGING($T, scale), UNCHANGING($T, bias), $T epsilon) {
    SHARED $T tree[256];
    LOCATE
    x += x_offset + first;
    result += result_offset + first;
    HOLD
    $T mean = 0, squares = 0;
    if ($CENTRE) {
        EACH_OF_MINE mean += MINE;
        ACROSS(tree, mean, SUM)
        mean /= length;
    }
    EACH_OF_MINE squares += (MINE - mean) * (MINE - mean);
    ACROSS(tree, squares, SUM)
    $T inverse = 1 / sqrt(squares / length + epsilon);
    EACH_OF_MINE result[at] = (MINE - mean) * inverse * ($SCALE ? scale[scale_offset + at] : 1) + ($BIAS ? bias[bias_offset + at] : 0);
    if (lane == 0 && inside) {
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
    double value = op == ScalarOp::Mul || op == ScalarOp::And ? 1 : 0;
    if (op == ScalarOp::Max || op == ScalarOp::Min) {
        value = op == ScalarOp::Max ? -HUGE_VAL : HUGE_VAL;
    }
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

std::string row_access(int held) {
    return held > 0 ? substitute(kHeldRow, {{"HELD", std::to_string(held)}}) : std::string(kStreamedRow);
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
    const std::string beyond = op == ScalarOp::Max ? ">" : "<";
    return line_kernel("reduce", op == ScalarOp::Max ? "argmax" : "argmin", dtype,
                       substitute(kArgReduce, {{"LAST", truth(last)}, {"BEYOND", beyond}, {"REACHES", beyond + "="}}));
}

KernelSource accumulate_source(ScalarOp op, DType dtype) {
    return line_kernel("accumulate", info_of(op).name, dtype, with_fold(kAccumulate, op, dtype));
}

KernelSource softmax_source(bool logarithm, DType dtype, int held) {
    return line_kernel(
        "softmax", logarithm ? "log_softmax" : "softmax", dtype,
        row_access(held) + substitute(with_fold(kSoftmax, ScalarOp::Max, dtype), {{"LOGARITHM", truth(logarithm)}}));
}

KernelSource normalize_source(bool centre, bool scale, bool bias, DType dtype, int held) {
    return line_kernel(
        "normalize", centre ? "layer_norm" : "rms_norm", dtype,
        row_access(held) +
            substitute(kNormalize, {{"CENTRE", truth(centre)}, {"SCALE", truth(scale)}, {"BIAS", truth(bias)}}));
}

}  // namespace opscope::exec
