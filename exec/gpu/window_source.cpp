// Kernels for sliding windows. Each work item makes one element of the result, so none needs atomics.
#include "exec/gpu/kernel_source.h"

namespace opscope::exec {
namespace {

// `pooling` is 0 for Max, 1 for Sum, 2 for Average and 3 for AverageWithPadding.
constexpr std::string_view kFrame = R"(
typedef struct { i64 input[3], output[3], window[3], stride[3], dilation[3], before[3], after[3]; } sliding;
#define VOLUME(sizes) (sizes[0] * sizes[1] * sizes[2])
#define FLAT(at, sizes) (((i64)at[0] * sizes[1] + at[1]) * sizes[2] + at[2])
#define AXES for (i32 axis = 0; axis < 3; ++axis)
// Takes the coordinates `at` off the end of `rest`.
#define TAKE(at, rest, sizes) i32 at[3]; for (i32 axis = 2; axis >= 0; --axis) { at[axis] = rest % sizes[axis]; rest /= sizes[axis]; }
#define WINDOW(k) \
    i32 k[3]; \
    for (k[0] = 0; k[0] < s.window[0]; ++k[0]) for (k[1] = 0; k[1] < s.window[1]; ++k[1]) for (k[2] = 0; k[2] < s.window[2]; ++k[2])
// The input element that offset k of the window at `out` covers, or -1 for padding.
FUNCTION i64 covered(const sliding* s, const i32* out, const i32* k) {
    i64 at[3];
    AXES {
        at[axis] = out[axis] * s->stride[axis] + k[axis] * s->dilation[axis] - s->before[axis];
        if (at[axis] < 0 || at[axis] >= s->input[axis]) return -1;
    }
    return FLAT(at, s->input);
}
// Finds the window whose offset k covers the input element `in`.
FUNCTION bool covering(const sliding* s, const i32* in, const i32* k, i32* out) {
    AXES {
        i32 start = in[axis] + (i32)(s->before[axis] - k[axis] * s->dilation[axis]);
        out[axis] = start / (i32)s->stride[axis];
        if (start < 0 || start % (i32)s->stride[axis] != 0 || out[axis] >= s->output[axis]) return false;
    }
    return true;
}
FUNCTION i64 divisor(const sliding* s, const i32* out, i64 pooling) {
    i64 total = 1;
    AXES {
        i32 count = 0;
        for (i32 k = 0; k < s->window[axis]; ++k) {
            i64 at = out[axis] * s->stride[axis] + k * s->dilation[axis] - s->before[axis];
            count += pooling == 3 ? at < s->input[axis] + s->after[axis] : at >= 0 && at < s->input[axis];
        }
        total *= count;
    }
    return pooling < 2 ? 1 : total;
}
KERNEL void run(ARRAY($T, result), ARRAY(i64, positions), ARRAY($T, x), ARRAY($T, pooled), ARRAY($T, gradient), i64 size,
                i64 pooling, i64 with_positions, sliding given) {
    sliding s = given;
    x += x_offset;
    EACH(i64, i, size) {
        i64 plane = i;
        $T value = 0;
$BODY
        result[result_offset + i] = value;
    }
}
)";

constexpr std::string_view kUnfold = R"(
        TAKE(out, plane, s.output)
        TAKE(k, plane, s.window)
        i64 at = covered(&s, out, k);
        if (at >= 0) value = x[plane * VOLUME(s.input) + at];
)";

constexpr std::string_view kFold = R"(
        TAKE(in, plane, s.input)
        i32 out[3];
        WINDOW(k) if (covering(&s, in, k, out))
            value += x[(plane * VOLUME(s.window) + FLAT(k, s.window)) * VOLUME(s.output) + FLAT(out, s.output)];
)";

constexpr std::string_view kPool = R"(
        TAKE(out, plane, s.output)
        i64 best = -1;
        if (pooling == 0) value = bits_to_float(0xff800000u);
        WINDOW(k) {
            i64 at = covered(&s, out, k);
            if (at < 0) continue;
            at += plane * VOLUME(s.input);
            if (pooling != 0) value += x[at];
            else if (x[at] > value || (best < 0 && with_positions)) value = x[best = at];
        }
        if (pooling > 1) value /= divisor(&s, out, pooling);
        if (with_positions) positions[positions_offset + i] = best;
)";

constexpr std::string_view kPoolGradient = R"(
        TAKE(in, plane, s.input)
        i32 out[3];
        WINDOW(k) if (covering(&s, in, k, out)) {
            i64 at = plane * VOLUME(s.output) + FLAT(out, s.output);
            if (pooling != 0) value += gradient[gradient_offset + at] / divisor(&s, out, pooling);
            else if (x[i] == pooled[pooled_offset + at]) value += gradient[gradient_offset + at];
        }
)";

}  // namespace

KernelSource window_source(std::string_view name, DType dtype) {
    const std::string_view body = name == "unfold" ? kUnfold
                                  : name == "fold" ? kFold
                                  : name == "pool" ? kPool
                                                   : kPoolGradient;
    return {{name.starts_with("pool") ? "pool" : "convolution", std::string(name), std::string(dtype_name(dtype))},
            substitute(kFrame, {{"BODY", body}, {"T", device_type(dtype)}})};
}

}  // namespace opscope::exec
