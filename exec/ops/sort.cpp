#include "exec/ops/sort.h"

#include <numeric>

#include "exec/core/call.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/indexing.h"
#include "exec/ops/shape.h"

namespace opscope::exec {
namespace {

struct NanLast {
    template <class T>
    bool operator()(T first, T second) const {
        return first < second || (second != second && first == first);  // NOLINT(misc-redundant-expression)
    }
};

Slot as_keys(Builder& b, Slot x) {
    return cast(b, x, number_type(b.dtype(x)));
}

/// Equal keys stay in order by their positions, so that no sort needs a buffer.
template <class T>
void order_positions(std::span<std::int64_t> positions, const T* keys, bool descending) {
    std::iota(positions.begin(), positions.end(), 0);
    std::ranges::sort(positions, [&](std::int64_t first, std::int64_t second) {
        const bool before = NanLast()(keys[first], keys[second]);
        return before == NanLast()(keys[second], keys[first]) ? first < second : before != descending;
    });
}

void run_sort(Call& call) {
    const int last = call.in(0).rank() - 1;
    const int axis = checked_axis(call.in(1).integer(), last + 1);
    const Tensor rows = call.copy_of(call.in(0).with_axis_moved(axis, last));
    with_number_type(rows.dtype(), [&]<class T>(T) {
        const std::int64_t length = rows.shape()[last];
        for (std::int64_t at = 0; at < rows.size(); at += length) {
            call.throw_if_stopped();
            std::sort(rows.data<T>() + at, rows.data<T>() + at + length, NanLast());
        }
    });
    call.out() = rows.with_axis_moved(last, axis);
}

void run_unique(Call& call) {
    const Tensor keys = call.contiguous(call.in(0));
    const Tensor sorted = call.make(DType::Int64, keys.shape());
    const std::span order(sorted.data<std::int64_t>(), static_cast<std::size_t>(keys.size()));
    auto* firsts = call.out(0, DType::Int64, keys.shape()).data<std::int64_t>();
    auto* inverse = call.out(1, DType::Int64, keys.shape()).data<std::int64_t>();
    auto* counts = call.out(2, DType::Int64, keys.shape()).data<std::int64_t>();
    std::int64_t distinct = 0;
    with_number_type(keys.dtype(), [&]<class T>(T) {
        order_positions(order, keys.data<T>(), false);
        for (const std::int64_t position : order) {
            if (distinct == 0 || NanLast()(keys.data<T>()[firsts[distinct - 1]], keys.data<T>()[position])) {
                firsts[distinct] = position;
                counts[distinct++] = 0;
            }
            ++counts[inverse[position] = distinct - 1];
        }
    });
    call.out(0) = call.out(0).sliced(0, 0, distinct);
    call.out(2) = call.out(2).sliced(0, 0, distinct);
}

}  // namespace

Slot sort(Builder& b, Slot x, Slot axis) {
    const Slot keys = as_keys(b, x);
    return cast(b, b.emit({"sort", Affinity::Host, {Use::Data, Use::Host}, run_sort}, {keys, axis}, b.dtype(keys)),
                b.dtype(x));
}

Slot argsort(Builder& b, Slot x, Slot axis, bool descending) {
    const auto run = [descending](Call& call) {
        const int last = call.in(0).rank() - 1;
        const int along = checked_axis(call.in(1).integer(), last + 1);
        const Tensor rows = call.contiguous(call.in(0).with_axis_moved(along, last));
        const Tensor order = call.make(DType::Int64, rows.shape());
        with_number_type(rows.dtype(), [&]<class T>(T) {
            const std::int64_t length = rows.shape()[last];
            for (std::int64_t at = 0; at < rows.size(); at += length) {
                call.throw_if_stopped();
                order_positions({order.data<std::int64_t>() + at, static_cast<std::size_t>(length)},
                                rows.data<T>() + at, descending);
            }
        });
        call.out() = order.with_axis_moved(last, along);
    };
    return b.emit({"argsort", Affinity::Host, {Use::Data, Use::Host}, run}, {as_keys(b, x), axis}, DType::Int64);
}

Slot search_sorted(Builder& b, Slot sorted, Slot values, bool right) {
    const auto run = [right](Call& call) {
        const Tensor table = call.contiguous(call.in(0));
        const Tensor wanted = call.contiguous(call.in(1));
        auto* places = call.out(0, DType::Int64, wanted.shape()).data<std::int64_t>();
        with_number_type(table.dtype(), [&]<class T>(T) {
            const T* begin = table.data<T>();
            const T* end = begin + table.size();
            std::transform(wanted.data<T>(), wanted.data<T>() + wanted.size(), places, [&](T value) {
                return (right ? std::upper_bound(begin, end, value, NanLast())
                              : std::lower_bound(begin, end, value, NanLast())) -
                       begin;
            });
        });
    };
    const Slots common = cast(b, {sorted, values}, promote(b.dtype(sorted), b.dtype(values)));
    return b.emit({"searchsorted", Affinity::Host, {Use::Data}, run}, {as_keys(b, common[0]), as_keys(b, common[1])},
                  DType::Int64);
}

Slots unique(Builder& b, Slot x) {
    const Slot flat = ravel(b, x);
    const Slots found =
        b.emit({"unique", Affinity::Host, {Use::Data}, run_unique}, {as_keys(b, flat)}, std::vector(3, DType::Int64));
    return Slots{take(b, flat, found[0], 0)} + found;
}

}  // namespace opscope::exec
