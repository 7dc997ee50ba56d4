// Kernels for sliding windows. Each element of the result is made by one work item, so none needs atomics.
#include "exec/gpu/kernel_source.h"

namespace opscope::exec {
namespace {

// POOLING is 0 for Max, 1 for Sum, 2 for Average and 3 for AverageWithPadding.
constexpr std::string_view kFrame = R"(
typedef struct { i32 input[3], output[3], before[3], after[3], window[3], stride[3], dilation[3]; } sliding;
#define TRIPLE(name) i64 name##0, i64 name##1, i64 name##2
#define GIVEN(name, if_planar) {PLANAR ? if_planar : (i32)name##0, (i32)name##1, (i32)name##2}
#define VOLUME(sizes) ((i64)sizes[0] * sizes[1] * sizes[2])
#define FLAT(at, sizes) ((at[0] * sizes[1] + at[1]) * sizes[2] + at[2])
#define AXES UNROLLED for (i32 axis = 0; axis < 3; ++axis)
// Takes the coordinates `at` off the end of `rest`.
#define TAKE(at, rest, sizes) i32 at[3]; AXES { at[2 - axis] = rest % (u32)sizes[2 - axis]; rest /= (u32)sizes[2 - axis]; }
#define EACH_OFFSET(k) \
    i32 k[3]; \
    for (k[0] = 0; k[0] < s.window[0]; ++k[0]) for (k[1] = 0; k[1] < s.window[1]; ++k[1]) for (k[2] = 0; k[2] < s.window[2]; ++k[2])
// Finds the input element that offset k of the window at `out` covers. False for padding.
FUNCTION bool covered(const sliding* s, const i32* out, const i32* k, i32* in) {
    bool found = true;
    AXES {
        in[axis] = out[axis] * s->stride[axis] + k[axis] * s->dilation[axis] - s->before[axis];
        found &= (u32)in[axis] < (u32)s->input[axis];
    }
    return found;
}
// Finds the window whose offset k covers the input element `in`.
FUNCTION bool covering(const sliding* s, const i32* in, const i32* k, i32* out) {
    bool found = true;
    AXES {
        i32 start = in[axis] + s->before[axis] - k[axis] * s->dilation[axis];
        out[axis] = start / s->stride[axis];
        found &= start >= 0 && start % s->stride[axis] == 0 && out[axis] < s->output[axis];
    }
    return found;
}
FUNCTION i64 divisor(const sliding* s, const i32* out) {
    i64 total = 1;
    AXES {
        i32 along = 0;
        for (i32 k = 0; k < s->window[axis]; ++k) {
            i32 at = out[axis] * s->stride[axis] + k * s->dilation[axis] - s->before[axis];
            along += POOLING == 3 ? at < s->input[axis] + s->after[axis] : at >= 0 && at < s->input[axis];
        }
        total *= along;
    }
    return POOLING < 2 ? 1 : total;
}
KERNEL void run(ARRAY($T, result), ARRAY(i64, positions), UNCHANGING($T, x), UNCHANGING($T, pooled),
                UNCHANGING($T, gradient), i64 size, TRIPLE(input), TRIPLE(output), TRIPLE(before), TRIPLE(after)) {
    const sliding s = {GIVEN(input, 1), GIVEN(output, 1), GIVEN(before, 0), GIVEN(after, 0), WINDOW, STRIDE, DILATION};
    x += x_offset;
    result += result_offset;
    EACH(count, i, (count)size) {
        count plane = i;
$BODY
    }
}
)";

// A work item spreads a whole window, so that finding its place is paid for once.
constexpr std::string_view kUnfold = R"(
        TAKE(out, plane, s.output)
        i32 in[3];
        i64 at = plane * VOLUME(s.window) * VOLUME(s.output) + FLAT(out, s.output);
        EACH_OFFSET(k) {
            result[at] = covered(&s, out, k, in) ? x[plane * VOLUME(s.input) + FLAT(in, s.input)] : 0;
            at += VOLUME(s.output);
        }
)";

constexpr std::string_view kFold = R"(
        TAKE(in, plane, s.input)
        i32 out[3];
        $T value = 0;
        EACH_OFFSET(k) if (covering(&s, in, k, out))
            value += x[(plane * VOLUME(s.window) + FLAT(k, s.window)) * VOLUME(s.output) + FLAT(out, s.output)];
        result[i] = value;
)";

constexpr std::string_view kPool = R"(
        TAKE(out, plane, s.output)
        i32 in[3], best = -1;
        i64 first = plane * VOLUME(s.input);
        $T neutral = POOLING == 0 ? bits_to_float(0xff800000u) : 0, value = neutral;
        EACH_OFFSET(k) {
            bool found = covered(&s, out, k, in);
            $T next = found ? x[first + FLAT(in, s.input)] : neutral;
            if (POOLING != 0) value += next;
            else if (next > value || (POSITIONS && found && best < 0)) { value = next; best = FLAT(in, s.input); }
        }
        result[i] = POOLING > 1 ? value / divisor(&s, out) : value;
        if (POSITIONS) positions[positions_offset + i] = best < 0 ? -1 : first + best;
)";

constexpr std::string_view kPoolGradient = R"(
        TAKE(in, plane, s.input)
        i32 out[3];
        $T value = 0;
        EACH_OFFSET(k) if (covering(&s, in, k, out)) {
            i64 at = plane * VOLUME(s.output) + FLAT(out, s.output);
            if (POOLING != 0) value += gradient[gradient_offset + at] / divisor(&s, out);
            else if (x[i] == pooled[pooled_offset + at]) value += gradient[gradient_offset + at];
        }
        result[i] = value;
)";

}  // namespace

std::string window_constants(const Sliding& sliding, Pooling pooling, bool positions, bool wide) {
    const auto define = [](std::string_view name, const Sliding::Triple& sizes) {
        return fmt::format("#define {} {{{}, {}, {}}}\n", name, sizes[0], sizes[1], sizes[2]);
    };
    const bool planar =
        sliding.input[0] == 1 && sliding.output[0] == 1 && sliding.before[0] == 0 && sliding.after[0] == 0;
    return counting_types(wide) + define("WINDOW", sliding.window) + define("STRIDE", sliding.stride) +
           define("DILATION", sliding.dilation) +
           fmt::format("#define PLANAR {}\n#define POOLING {}\n#define POSITIONS {}\n", planar,
                       static_cast<int>(pooling), positions);
}

KernelSource window_source(std::string_view name, DType dtype, const std::string& constants) {
    const bool pools = name.starts_with("pool");
    const std::string_view pooling = name == "pool" ? kPool : kPoolGradient;
    const std::string_view folding = name == "fold" ? kFold : kUnfold;
    const std::string_view body = pools ? pooling : folding;
    return {{pools ? "pool" : "convolution", std::string(name), std::string(dtype_name(dtype))},
            constants + substitute(kFrame, {{"BODY", body}, {"T", device_type(dtype)}})};
}

}  // namespace opscope::exec
