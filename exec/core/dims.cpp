#include "exec/core/dims.h"

#include "base/text.h"

namespace opscope::exec {

Dims Dims::filled(int count, std::int64_t value) {
    Dims dims;
    while (dims.size() < count) {
        dims.push_back(value);
    }
    return dims;
}

Dims Dims::counting(int count) {
    Dims dims;
    while (dims.size() < count) {
        dims.push_back(dims.size());
    }
    return dims;
}

std::string to_string(const Dims& dims) {
    return "(" + join(dims, ", ", [](std::int64_t size) { return std::to_string(size); }) + ")";
}

std::int64_t checked_size(const Dims& shape) {
    constexpr std::int64_t kMost = std::int64_t{1} << 56;  // leaves room to count bytes
    std::int64_t size = 1;
    bool empty = false;
    for (const std::int64_t extent : shape) {
        if (extent < 0) {
            fail("the shape {} has a negative size", to_string(shape));
        }
        empty = empty || extent == 0;
        if (__builtin_mul_overflow(size, std::max<std::int64_t>(extent, 1), &size) || size > kMost) {
            fail("an array of shape {} is too large", to_string(shape));
        }
    }
    // No memory limit holds back an empty array, and kernels still loop over its other axes.
    constexpr std::int64_t kMostIfEmpty = std::int64_t{1} << 32;
    if (empty && size > kMostIfEmpty) {
        fail("an array of shape {} is too large, even though it is empty", to_string(shape));
    }
    return empty ? 0 : size;
}

Dims with_free_size(Dims shape, std::int64_t elements) {
    if (std::int64_t* free = std::ranges::find(shape, -1); free != shape.end()) {
        *free = 1;
        const std::int64_t rest = checked_size(shape);
        *free = -1;
        if ((rest > 0 ? elements % rest : elements) != 0) {
            fail("cannot give {} elements the shape {}", elements, to_string(shape));
        }
        *free = rest > 0 ? elements / rest : 0;
    }
    return shape;
}

unsigned axis_mask(std::span<const std::int64_t> axes, int rank) {
    unsigned mask = 0;
    for (const std::int64_t axis : axes) {
        const int position = checked_axis(axis, rank);
        if (has_axis(mask, position)) {
            fail("axis {} is given twice", axis);
        }
        mask |= 1U << static_cast<unsigned>(position);
    }
    return mask;
}

void broadcast_into(Dims& shape, const Dims& other) {
    while (shape.size() < other.size()) {
        shape.insert(0, 1);
    }
    const int skipped = shape.size() - other.size();
    for (int axis = 0; axis < other.size(); ++axis) {
        std::int64_t& size = shape[skipped + axis];
        if (size == 1) {
            size = other[axis];
        } else if (other[axis] != size && other[axis] != 1) {
            fail("shapes {} and {} do not broadcast: axis {} has sizes {} and {}", to_string(shape), to_string(other),
                 skipped + axis, size, other[axis]);
        }
    }
}

void coalesce(Dims& shape, std::span<Dims> strides) {
    int rank = 0;
    for (int axis = 0; axis < shape.size(); ++axis) {
        const std::int64_t size = shape[axis];
        if (size == 1) {
            continue;
        }
        const auto even = [&](const Dims& steps) { return steps[rank - 1] == steps[axis] * size; };
        if (rank > 0 && std::ranges::all_of(strides, even)) {
            shape[rank - 1] *= size;
        } else {
            shape[rank++] = size;
        }
        for (Dims& steps : strides) {
            steps[rank - 1] = steps[axis];
        }
    }
    for (Dims& steps : strides) {
        steps[0] = rank == 0 ? 1 : steps[0];
        steps.resize(std::max(rank, 1));
    }
    shape[0] = rank == 0 ? 1 : shape[0];
    shape.resize(std::max(rank, 1));
}

Dims index_of(std::int64_t position, const Dims& shape) {
    Dims index = shape;
    for (int axis = shape.size() - 1; axis >= 0; position /= shape[axis--]) {
        index[axis] = position % shape[axis];
    }
    return index;
}

std::int64_t position_before_broadcast(const Dims& own, const Dims& whole, std::int64_t position) {
    const Dims index = index_of(position, whole).part(whole.size() - own.size(), whole.size());
    std::int64_t found = 0;
    for (int axis = 0; axis < own.size(); ++axis) {
        found = found * own[axis] + (own[axis] == 1 ? 0 : index[axis]);
    }
    return found;
}

}  // namespace opscope::exec
