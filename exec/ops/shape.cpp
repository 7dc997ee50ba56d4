#include "exec/ops/shape.h"

#include "exec/core/call.h"

namespace opscope::exec {
namespace {

void require_size_one(const Tensor& x, int axis) {
    if (x.shape()[axis] != 1) {
        fail("cannot drop axis {}, which has size {}", axis, x.shape()[axis]);
    }
}

Tensor shuffled(const Tensor& x, const Integers& order) {
    Dims shape;
    Dims strides;
    unsigned kept = 0;
    for (const std::int64_t axis : order) {
        shape.push_back(axis < 0 ? 1 : x.dim(axis));
        strides.push_back(axis < 0 ? 1 : x.strides()[axis]);
        kept |= axis < 0 ? 0 : 1U << static_cast<unsigned>(axis);
    }
    for (int axis = 0; axis < x.rank(); ++axis) {
        if (!has_axis(kept, axis)) {
            require_size_one(x, axis);
        }
    }
    return x.restrided(shape, strides);
}

/// The elements of all inputs from `first` on.
Dims dims_of_inputs(const Call& call, std::size_t first = 0) {
    Dims dims;
    for (std::size_t at = first; at < call.inputs(); ++at) {
        const Tensor& part = call.in(at);
        for (std::int64_t position = 0, count = part.size(); position < count; ++position) {
            dims.push_back(part.integer(position));
        }
    }
    return dims;
}

void run_concatenate(Call& call) {
    const int axis = checked_axis(call.in(0).integer(), call.in(1).rank());
    Dims shape = call.in(1).shape();
    for (std::size_t at = 2; at < call.inputs(); ++at) {
        Dims other = call.in(at).shape();
        shape[axis] = checked_sum(shape[axis], call.in(at).dim(axis));
        other[axis] = shape[axis];
        if (other != shape) {
            fail("cannot join shapes {} and {} along axis {}", to_string(call.in(1).shape()),
                 to_string(call.in(at).shape()), axis);
        }
    }
    const Tensor& result = call.out(0, call.in(1).dtype(), shape);
    std::int64_t start = 0;
    for (std::size_t at = 1; at < call.inputs(); ++at) {
        const Tensor& part = call.in(at);
        call.assign(result.sliced(axis, start, part.shape()[axis]), part);
        start += part.shape()[axis];
    }
}

void run_split(Call& call) {
    const Tensor& x = call.in(0);
    const int axis = checked_axis(call.in(1).integer(), x.rank());
    const Tensor& sizes = call.in(2);
    if (sizes.size() != static_cast<std::int64_t>(call.outputs())) {
        fail("there are {} sizes for {} parts", sizes.size(), call.outputs());
    }
    std::int64_t start = 0;
    for (std::size_t at = 0; at < call.outputs(); ++at) {
        const std::int64_t size = sizes.integer(static_cast<std::int64_t>(at));
        const std::int64_t left = x.shape()[axis] - start;
        if (size < 0 || size > left || (at + 1 == call.outputs() && size != left)) {
            fail("the sizes of the parts do not add up to {}, the size of axis {}", x.shape()[axis], axis);
        }
        call.out(at) = x.sliced(axis, start, size);
        start += size;
    }
}

void run_tile(Call& call) {
    Tensor x = call.in(0);
    Dims repeats = call.in(1).to_dims();
    repeats = Dims::filled(x.rank() - repeats.size(), 1) + repeats;
    while (x.rank() < repeats.size()) {
        x = x.with_axis_inserted(0);
    }
    Dims shape = x.shape();
    for (int axis = x.rank() - 1; axis >= 0; --axis) {
        shape[axis] = checked_size({shape[axis], repeats[axis]});
        if (repeats[axis] != 1) {
            Dims repeated = x.shape();
            repeated.insert(axis, repeats[axis]);
            x = x.with_axis_inserted(axis).broadcast_to(repeated);
        }
    }
    call.out() = call.copy_of(x).reshaped(shape);
}

}  // namespace

Slot view(Builder& b, Slot x, const Slots& parameters, std::function<Tensor(Call&)> make) {
    const auto run = [make = std::move(make)](Call& call) { call.out() = make(call); };
    return b.emit({"view", Affinity::View, {Use::Data, Use::Host}, run}, Slots{x} + parameters, b.dtype(x));
}

Slot compute_shape(Builder& b, const Slots& inputs, Uses uses, std::function<Dims(Call&)> compute) {
    const auto run = [compute = std::move(compute)](Call& call) {
        const Dims dims = compute(call);
        std::ranges::copy(dims, call.out(0, DType::Int64, {dims.size()}).data<std::int64_t>());
    };
    return b.emit({"shape", Affinity::Metadata, std::move(uses), run}, inputs, DType::Int64);
}

Slot identity(Builder& b, Slot x) {
    return b.emit({"view", Affinity::View, {Use::Data}, [](Call& call) { call.out() = call.in(0); }}, {x}, b.dtype(x));
}

Slot copy(Builder& b, Slot x) {
    const auto run = [](Call& call) { call.out() = call.copy_of(call.in(0)); };
    return b.emit({"copy", Affinity::Anywhere, {Use::Data}, run}, {x}, b.dtype(x));
}

Slot check(Builder& b, Slot x, const Slots& conditions, std::string message) {
    return view(b, x, conditions, [message = std::move(message)](Call& call) {
        for (std::size_t at = 1; at < call.inputs(); ++at) {
            const Tensor condition = call.in(at).without_repeats();
            for (std::int64_t position = 0, count = condition.size(); position < count; ++position) {
                if (condition.real(position) == 0) {
                    fail("{}", message);
                }
            }
        }
        return call.in(0);
    });
}

Slot shape_of(Builder& b, Slot x) {
    return compute_shape(b, {x}, {Use::Shape}, [](Call& call) { return call.in(0).shape(); });
}

Slot dimension(Builder& b, Slot x, std::int64_t axis) {
    return compute_size(b, {x}, {Use::Shape}, [axis](Call& call) { return call.in(0).dim(axis); });
}

Slot make_shape(Builder& b, const Slots& parts) {
    return compute_shape(b, parts, {Use::Host}, [](Call& call) { return dims_of_inputs(call); });
}

Slot dimshuffle(Builder& b, Slot x, Integers order) {
    Integers kept;
    std::ranges::copy_if(order, std::back_inserter(kept), [](std::int64_t axis) { return axis >= 0; });
    axis_mask(kept, kMaxRank);
    return view(b, x, {}, [order = std::move(order)](Call& call) { return shuffled(call.in(0), order); });
}

Slot move_axis(Builder& b, Slot x, std::int64_t from, std::int64_t to) {
    return view(b, x, {}, [from, to](Call& call) {
        const int rank = call.in(0).rank();
        return call.in(0).with_axis_moved(checked_axis(from, rank), checked_axis(to, rank));
    });
}

Tensor expanded_view(Tensor x, const Dims& axes) {
    const int rank = (x.shape() + axes).size();
    const unsigned mask = axis_mask(axes, rank);
    for (int axis = 0; axis < rank; ++axis) {
        if (has_axis(mask, axis)) {
            x = x.with_axis_inserted(axis);
        }
    }
    return x;
}

Slot expand_dims(Builder& b, Slot x, const Integers& axes) {
    return view(b, x, {}, [axes = Dims(axes)](Call& call) { return expanded_view(call.in(0), axes); });
}

Tensor squeezed_view(Tensor x, const Dims& axes) {
    const unsigned mask = axis_mask(axes, x.rank());
    for (int axis = x.rank() - 1; axis >= 0; --axis) {
        if (!has_axis(mask, axis)) {
            continue;
        }
        require_size_one(x, axis);
        x = x.at(0, axis);
    }
    return x;
}

Slot squeeze(Builder& b, Slot x, const Integers& axes) {
    return view(b, x, {}, [axes = Dims(axes)](Call& call) { return squeezed_view(call.in(0), axes); });
}

Slot flip(Builder& b, Slot x, Integers axes) {
    return view(b, x, {}, [axes = std::move(axes)](Call& call) {
        Tensor result = call.in(0);
        for (const std::int64_t axis : axes) {
            result = result.reversed(axis);
        }
        return result;
    });
}

Slot reshape(Builder& b, Slot x, Slot shape) {
    return view(b, x, {shape}, [](Call& call) {
        return call.reshaped(call.in(0), with_free_size(call.in(1).to_dims(), call.in(0).size()));
    });
}

Slot ravel(Builder& b, Slot x) {
    return view(b, x, {}, [](Call& call) { return call.reshaped(call.in(0), {call.in(0).size()}); });
}

Slot broadcast_to(Builder& b, Slot x, Slot shape, bool both_ways) {
    const auto run = [both_ways](Call& call) {
        Dims target = call.in(1).to_dims();
        if (both_ways) {
            broadcast_into(target, call.in(0).shape());
        }
        call.out() = call.in(0).broadcast_to(target);
    };
    return b.emit({"broadcast", Affinity::Creates, {Use::Data, Use::Host}, run}, {x, shape}, b.dtype(x));
}

Tensor diagonal_view(const Tensor& x, std::int64_t offset, std::int64_t first_axis, std::int64_t second_axis) {
    axis_mask(std::array{first_axis, second_axis}, x.rank());
    const int down = checked_axis(first_axis, x.rank());
    const int across = checked_axis(second_axis, x.rank());
    offset = std::clamp(offset, -x.shape()[down], x.shape()[across]);
    const std::int64_t row = std::max<std::int64_t>(-offset, 0);
    const std::int64_t column = std::max<std::int64_t>(offset, 0);
    const std::int64_t length = std::min(x.shape()[down] - row, x.shape()[across] - column);
    Dims shape = x.shape();
    Dims strides = x.strides();
    for (Dims* dims : {&shape, &strides}) {
        dims->erase(std::max(down, across));
        dims->erase(std::min(down, across));
    }
    return x.restrided(shape + Dims{length}, strides + Dims{x.strides()[down] + x.strides()[across]},
                       length > 0 ? row * x.strides()[down] + column * x.strides()[across] : 0);
}

Slot diagonal(Builder& b, Slot x, std::int64_t offset, std::int64_t first_axis, std::int64_t second_axis) {
    return view(b, x, {}, [=](Call& call) { return diagonal_view(call.in(0), offset, first_axis, second_axis); });
}

Slot full(Builder& b, Slot value, const Slots& sizes) {
    const auto run = [](Call& call) {
        call.assign(call.out(0, call.in(0).dtype(), dims_of_inputs(call, 1)), call.in(0));
    };
    return b.emit({"fill", Affinity::Creates, {Use::Data, Use::Host}, run}, Slots{value} + sizes, b.dtype(value));
}

Slot zeros(Builder& b, DType dtype, const Slots& sizes) {
    return full(b, b.number(dtype, 0), sizes);
}

Slot uninitialized(Builder& b, DType dtype, const Slots& sizes) {
    const auto run = [dtype](Call& call) {
        call.out(0, dtype, dims_of_inputs(call));
        if (call.runtime().watched) {
            call.clear(call.out());
        }
    };
    return b.emit({"allocate", Affinity::Creates, {Use::Host}, run}, sizes, dtype);
}

Slot stack(Builder& b, const Slots& parts, DType dtype) {
    const auto run = [dtype](Call& call) {
        const auto count = static_cast<std::int64_t>(call.inputs());
        const Tensor& result = call.out(0, dtype, count > 0 ? Dims{count} + call.in(0).shape() : Dims{0});
        for (std::int64_t at = 0; at < count; ++at) {
            call.assign(result.at(at), call.in(at));
        }
    };
    return b.emit({"stack", Affinity::Anywhere, {Use::Data}, run}, parts, dtype);
}

Slot concatenate(Builder& b, const Slots& parts, Slot axis) {
    return b.emit({"concatenate", Affinity::Anywhere, {Use::Host, Use::Data}, run_concatenate}, Slots{axis} + parts,
                  b.dtype(nth(parts, 0)));
}

Slots split(Builder& b, Slot x, Slot axis, Slot sizes, std::size_t count) {
    return b.emit({"split", Affinity::View, {Use::Data, Use::Host}, run_split}, {x, axis, sizes},
                  std::vector(count, b.dtype(x)));
}

Slot tile(Builder& b, Slot x, Slot repeats) {
    return b.emit({"tile", Affinity::Creates, {Use::Data, Use::Host}, run_tile}, {x, repeats}, b.dtype(x));
}

}  // namespace opscope::exec
