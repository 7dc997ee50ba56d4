// The lengths of what steps along an axis: slices, ranges and sliding windows.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "dialects/shapes/common_rules.h"

namespace opscope::dialects {
namespace {

/// Exporters write the end of an axis as the largest integer. For an axis of open size that is no bound at all.
std::optional<Extent> finite(const std::optional<Extent>& bound, const Extent& size) {
    constexpr std::int64_t kFar = std::int64_t{1} << 60;
    if (!bound || !bound->number()) {
        return bound;
    }
    const std::int64_t number = std::clamp(bound->constant(), -kFar, kFar);
    if (!size.number() && std::abs(number) >= INT32_MAX - 1) {
        return number > 0 ? size : Extent(-1) - size;
    }
    return number;
}

/// A bound as counted from the front; the two cases have their own limits.
Extent by_sign(const Extent& bound, const Extent& if_negative, const Extent& otherwise) {
    return select(is_less(bound, 0), if_negative, otherwise);
}

struct Bounds {
    Extent first;
    Extent end;
};

Bounds bounds_of(const Slice& slice, const Extent& size, bool forwards) {
    const std::optional<Extent> start = finite(slice.start, size);
    const std::optional<Extent> stop = finite(slice.stop, size);
    Bounds bounds = forwards ? Bounds{0, size} : Bounds{size - 1, -1};
    if (start) {
        bounds.first = forwards ? by_sign(*start, maximum(size + *start, 0), *start)
                                : by_sign(*start, size + *start, minimum(*start, size - 1));
    }
    if (stop) {
        bounds.end = forwards ? by_sign(*stop, size + *stop, minimum(*stop, size))
                              : by_sign(*stop, maximum(size + *stop, -1), *stop);
    }
    return bounds;
}

/// One axis of a Window.
struct WindowAxis {
    WindowAxis(const Window& window, std::size_t axis, std::size_t axes, const Extent& size) {
        const auto setting = [](const Integers& values, std::size_t at, std::int64_t otherwise) {
            return values.empty() ? otherwise : values.at(at);
        };
        stride = setting(window.strides, axis, 1);
        if (stride < 1) {
            throw Undetermined();
        }
        span = (size - 1) * setting(window.dilations, axis, 1) + 1;
        if (window.padding == Padding::Given) {
            before = setting(window.pads, axis, 0);
            after = setting(window.pads, axes + axis, 0);
        } else if (window.padding == Padding::Half || window.padding == Padding::Full) {
            before = window.padding == Padding::Half ? divide_down(span, 2) : span - 1;
            after = before;
        }
    }

    std::int64_t stride = 1;
    Extent span;
    Extent before;
    Extent after;
};

}  // namespace

Extent range_length(const Extent& start, const Extent& stop, const Extent& step) {
    if (step.is(0)) {
        return Extent::unknown();
    }
    const Extent steps_up = divide_up(stop - start, step);
    const Extent steps_down = divide_up(start - stop, step * -1);
    return maximum(by_sign(step, steps_down, steps_up), 0);
}

Extent Slice::length(const Extent& size) const {
    const auto length_going = [&](bool forwards) {
        const Bounds bounds = bounds_of(*this, size, forwards);
        if (step.is(1) && bounds.first.is(0)) {
            return maximum(bounds.end, 0);
        }
        return range_length(bounds.first, bounds.end, step);
    };
    if (step.number()) {
        return length_going(step.constant() > 0);
    }
    return by_sign(step, length_going(false), length_going(true));
}

std::optional<Extents> Slice::of(const Extents& contents) const {
    const Extent size = std::ssize(contents);
    const auto count = length(size).number();
    const auto first = bounds_of(*this, size, step.number() > 0).first.number();
    if (!count || !first || !step.number()) {
        return std::nullopt;
    }
    Extents picked;
    for (std::int64_t index = 0; index < *count; ++index) {
        picked.push_back(contents.at(*first + index * step.constant()));
    }
    return picked;
}

void infer_range(Inference& at) {
    const Extent start = at.scalar(0);
    const Extent step = at.scalar(2);
    const Extent length = range_length(start, at.scalar(1), step);
    at.set({length});
    at.results[0].counts_up = start.is(0) && step.is(1);
    if (length.number() && length.constant() <= kLongestContents) {
        Extents& contents = at.results[0].contents.emplace();
        for (std::int64_t index = 0; index < length.constant(); ++index) {
            contents.push_back(start + step * index);
        }
    } else if (length.rests_on_data() && !at.results[0].counts_up) {
        // The bounds may be fractions.
        const double steps = std::ceil((at.reals(1).at(0) - at.reals(0).at(0)) / at.reals(2).at(0));
        if (steps < 1e15) {
            at.set({static_cast<std::int64_t>(std::max(steps, 0.0))});
        }
    }
}

Extents slide(Inference& at, const Window& window, const Extents& space, const Extents& size) {
    Extents places;
    for (std::size_t index = 0; index < space.size(); ++index) {
        const WindowAxis axis(window, index, space.size(), size.at(index));
        const Extent room = space[index] + axis.before + axis.after - axis.span;
        Extent count = divide_down(room, axis.stride) + 1;
        if (window.padding == Padding::SameUpper || window.padding == Padding::SameLower) {
            count = divide_up(space[index], axis.stride);
        } else if (window.rounding == Rounding::Up) {
            const Extent starts_inside = divide_up(space[index] + axis.before, axis.stride);
            const Extent rounded_up = maximum(divide_up(room, axis.stride), 0) + 1;
            const bool may_start_in_padding = !is_less(axis.span - axis.after, axis.stride).is(0);
            count = may_start_in_padding ? maximum(count, minimum(rounded_up, starts_inside)) : rounded_up;
        }
        at.require({Constraint::Kind::AtLeast, count, 1});
        if (count.number() && count.constant() < 0 && space[index].number() > 0) {
            at.refuse(fmt::format("a window of {} does not fit an axis of {}", axis.span.text(), space[index].text()));
        }
        places.push_back(count);
    }
    return places;
}

Extents spread(const Window& window, const Extents& places, const Extents& size) {
    Extents space;
    for (std::size_t index = 0; index < places.size(); ++index) {
        const WindowAxis axis(window, index, places.size(), size.at(index));
        space.push_back((places[index] - 1) * axis.stride + axis.span - axis.before - axis.after);
    }
    return space;
}

Extents convolved(Inference& at, const Extents& images, const Extents& filters, const Window& window,
                  std::int64_t groups) {
    if (images.size() != filters.size()) {
        at.refuse(fmt::format("the images have {} axes and the filters {}", images.size(), filters.size()));
    }
    at.same(images.at(1), filters.at(1) * groups, "the channels of the images and of the filters");
    Extents shape = joined({images[0], filters[0]}, slide(at, window, part_of(images, 2), part_of(filters, 2)));
    at.multiply_adds = product(shape) * product(part_of(filters, 1));
    return shape;
}

}  // namespace opscope::dialects
