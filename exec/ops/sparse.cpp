#include "exec/ops/sparse.h"

#include <numeric>

#include "exec/core/call.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/indexing.h"
#include "exec/ops/shape.h"
#include "exec/ops/sort.h"

namespace opscope::exec {
namespace {

/// The checked indices, pointers and shape that a kernel has as three inputs in a row.
class Pattern {
public:
    Pattern(const Call& call, std::size_t first, SparseFormat format)
        : indices_(call.contiguous(call.in(first))),
          pointers_(call.contiguous(call.in(first + 1))),
          by_rows_(format == SparseFormat::ByRows) {
        const Tensor& shape = call.in(first + 2);
        if (indices_.rank() != 1 || pointers_.rank() != 1 || shape.size() != 2) {
            fail("a sparse matrix needs vectors for its indices and indptr, and two sizes");
        }
        rows = shape.integer(0);
        columns = shape.integer(1);
        const std::string fault = pattern_fault(span_of(indices_), span_of(pointers_), lines(), line_length());
        if (!fault.empty()) {
            fail("{}", fault);
        }
    }

    std::int64_t lines() const { return by_rows_ ? rows : columns; }
    std::int64_t line_length() const { return by_rows_ ? columns : rows; }
    /// The first entry of a line.
    std::int64_t start_of(std::int64_t line) const { return pointers_.data<std::int32_t>()[line]; }
    std::int64_t entries() const { return start_of(lines()); }

    /// Contiguous. Fails unless there is one for each index.
    Tensor values(const Call& call, std::size_t input) const {
        const Tensor& given = call.in(input);
        if (given.shape() != indices_.shape()) {
            fail("a sparse matrix has {} indices, and data of shape {}", indices_.size(), to_string(given.shape()));
        }
        return call.contiguous(given);
    }

    /// Calls `visit` with the number, the row and the column of each entry.
    template <class Visit>
    void for_each(const Call& call, const Visit& visit) const {
        const std::int32_t* indices = indices_.data<std::int32_t>();
        for (std::int64_t line = 0; line < lines(); ++line) {
            call.throw_if_stopped();
            for (std::int64_t entry = start_of(line), end = start_of(line + 1); entry < end; ++entry) {
                by_rows_ ? visit(entry, line, indices[entry]) : visit(entry, indices[entry], line);
            }
        }
    }

    std::int64_t rows = 0;
    std::int64_t columns = 0;

private:
    static std::span<const std::int32_t> span_of(const Tensor& vector) {
        return {vector.data<std::int32_t>(), static_cast<std::size_t>(vector.size())};
    }

    Tensor indices_;
    Tensor pointers_;
    bool by_rows_;
};

Slots pattern_of(const Sparse& x) {
    return {x.indices, x.pointers, x.shape};
}

Kernel sparse_kernel(std::string_view name, std::function<void(Call&)> run) {
    return {name, Affinity::Host, {Use::Host}, std::move(run)};
}

/// What int32 cannot hold stays out of range.
Slot as_sparse_indices(Builder& b, Slot x) {
    if (!is_integer(b.dtype(x))) {
        fail("the indices of a sparse matrix must be integers, not {}", dtype_name(b.dtype(x)));
    }
    if (b.dtype(x) == DType::Int32) {
        return x;
    }
    return map(b, {x}, [](const Scalars& v) { return clamp(v[0].to(DType::Int64), -1, INT32_MAX).to(DType::Int32); });
}

/// One int64 for each place, which sorts as a matrix in that format stores them.
Slot keys_of(Builder& b, SparseFormat format, const Places& places, Slot line_length) {
    const bool by_rows = format == SparseFormat::ByRows;
    const Slot lines = by_rows ? places.rows : places.columns;
    const Slot along = by_rows ? places.columns : places.rows;
    return map(b, {lines, along, line_length}, [](const Scalars& v) { return v[0] * v[2] + v[1]; });
}

int line_axis(SparseFormat format) {
    return format == SparseFormat::ByRows ? 0 : 1;
}

Slot count_to(Builder& b, Slot stop) {
    return arange(b, b.integer(0), stop, b.integer(1), DType::Int64);
}

Slot successor(Builder& b, Slot x) {
    return map(b, {x}, [](const Scalars& v) { return v[0] + 1; });
}

Tensor dense_operand(const Call& call, std::size_t input, std::int64_t rows) {
    const Tensor& operand = call.in(input);
    if (operand.rank() != 2 || operand.dim(0) != rows) {
        fail("the sparse matrix needs an operand with {} rows, not one of shape {}", rows, to_string(operand.shape()));
    }
    return call.contiguous(operand);
}

/// Inputs: the pattern, the values and the dense matrix.
void run_sparse_times_dense(Call& call, SparseFormat format) {
    const Pattern pattern(call, 0, format);
    const Tensor values = pattern.values(call, 3);
    const Tensor dense = dense_operand(call, 4, pattern.columns);
    const std::int64_t width = dense.dim(1);
    call.clear(call.out(0, dense.dtype(), {pattern.rows, width}));
    with_number_type(dense.dtype(), [&]<class T>(T) {
        const T* factors = values.data<T>();
        const T* source = dense.data<T>();
        T* sums = call.out().data<T>();
        pattern.for_each(call, [&](std::int64_t entry, std::int64_t row, std::int64_t column) {
            for (std::int64_t at = 0; at < width; ++at) {
                sums[row * width + at] += factors[entry] * source[column * width + at];
            }
        });
    });
}

/// Inputs: the pattern and the two dense matrices.
void run_sampled_product(Call& call, SparseFormat format) {
    const Pattern pattern(call, 0, format);
    const Tensor left = dense_operand(call, 3, pattern.rows);
    const Tensor right = dense_operand(call, 4, pattern.columns);
    const std::int64_t width = left.dim(1);
    if (right.dim(1) != width) {
        fail("the inner sizes {} and {} differ", width, right.dim(1));
    }
    const Tensor& result = call.out(0, left.dtype(), {pattern.entries()});
    with_number_type(left.dtype(), [&]<class T>(T) {
        pattern.for_each(call, [&](std::int64_t entry, std::int64_t row, std::int64_t column) {
            const T* first = left.data<T>() + row * width;
            result.data<T>()[entry] = std::inner_product(first, first + width, right.data<T>() + column * width, T{});
        });
    });
}

/// Inputs: two patterns, the second by rows. Gives the two entries of each term of their product.
void run_product_terms(Call& call, SparseFormat format) {
    const Pattern left(call, 0, format);
    const Pattern right(call, 3, SparseFormat::ByRows);
    if (left.columns != right.rows) {
        fail("the inner sizes {} and {} differ", left.columns, right.rows);
    }
    std::int64_t count = 0;
    left.for_each(call, [&](std::int64_t, std::int64_t, std::int64_t column) {
        count += right.start_of(column + 1) - right.start_of(column);
    });
    auto* of_left = call.out(0, DType::Int64, {count}).data<std::int64_t>();
    auto* of_right = call.out(1, DType::Int64, {count}).data<std::int64_t>();
    left.for_each(call, [&](std::int64_t entry, std::int64_t, std::int64_t column) {
        for (std::int64_t other = right.start_of(column); other < right.start_of(column + 1); ++other) {
            *of_left++ = entry;
            *of_right++ = other;
        }
    });
}

}  // namespace

Slot as_one_value(Builder& b, const Sparse& x) {
    const Slot whole = b.bundle({x.values, x.indices, x.pointers, x.shape});
    b.program()[whole].sparse_format = x.format;
    return whole;
}

bool is_sparse(const Builder& b, Slot value) {
    return b.program()[value].sparse_format.has_value();
}

Sparse sparse_of(const Builder& b, Slot value) {
    const SlotInfo& info = b.program()[value];
    if (!info.sparse_format) {
        fail("it needs a sparse matrix whose format the file gives as csr or csc");
    }
    return {*info.sparse_format, info.parts[0], info.parts[1], info.parts[2], info.parts[3]};
}

Sparse checked_sparse(Builder& b, const Sparse& parts) {
    const auto run = [format = parts.format](Call& call) {
        const Pattern pattern(call, 0, format);
        call.out(0) = pattern.values(call, 3).sliced(0, 0, pattern.entries());
        call.out(1) = call.in(0).sliced(0, 0, pattern.entries());
        call.out(2) = call.in(1);
        call.out(3) = call.reshaped(call.in(2), {2});
    };
    const Slots inputs{as_sparse_indices(b, parts.indices), as_sparse_indices(b, parts.pointers),
                       cast(b, parts.shape, DType::Int64), parts.values};
    const Slots made = b.emit(sparse_kernel("sparse matrices", run), inputs,
                              {b.dtype(parts.values), DType::Int32, DType::Int32, DType::Int64});
    return {parts.format, made[0], made[1], made[2], made[3]};
}

Sparse sparse_from_entries(Builder& b, SparseFormat format, const Places& places, Slot values, Slot shape,
                           ScalarOp repeats) {
    const Sparse sized{.shape = shape};
    const Slot lines = side_of(b, sized, line_axis(format));
    const Slot line_length = side_of(b, sized, 1 - line_axis(format));
    const Slots distinct = unique(b, keys_of(b, format, places, line_length));
    const Slot keys = distinct[0];
    const Slot empty = zeros(b, b.dtype(values), {shape_of(b, keys)});
    const Slot merged = update(b, empty, {Index::array(distinct[2])}, values, repeats);
    const Slot indices = take(b, format == SparseFormat::ByRows ? places.columns : places.rows, distinct[1], 0);
    const Slot first_keys = map(b, ScalarOp::Mul, {count_to(b, successor(b, lines)), line_length});
    return checked_sparse(b, {format, merged, indices, search_sorted(b, keys, first_keys, false), shape});
}

Sparse sparse_from_dense(Builder& b, SparseFormat format, Slot x) {
    const Slot found = nonzero(b, x);
    const Places places{index(b, found, {Index::scalar(b.integer(0))}), index(b, found, {Index::scalar(b.integer(1))})};
    const Slot values = index(b, x, {Index::array(places.rows), Index::array(places.columns)});
    return sparse_from_entries(b, format, places, values, shape_of(b, x));
}

Sparse sparse_identity(Builder& b, Slot order, DType dtype) {
    return checked_sparse(b, {SparseFormat::ByRows, full(b, b.number(dtype, 1), {order}), count_to(b, order),
                              count_to(b, successor(b, order)), make_shape(b, {order, order})});
}

Slot to_dense(Builder& b, const Sparse& x) {
    const Places places = places_of(b, x);
    return update(b, zeros(b, b.dtype(x.values), {x.shape}), {Index::array(places.rows), Index::array(places.columns)},
                  x.values, ScalarOp::Add);
}

Slot side_of(Builder& b, const Sparse& x, int axis) {
    return compute_size(b, {x.shape}, {Use::Host}, [axis](Call& call) { return call.in(0).integer(axis); });
}

Places places_of(Builder& b, const Sparse& x) {
    const auto run = [format = x.format](Call& call) {
        const Pattern pattern(call, 0, format);
        auto* rows = call.out(0, DType::Int64, {pattern.entries()}).data<std::int64_t>();
        auto* columns = call.out(1, DType::Int64, {pattern.entries()}).data<std::int64_t>();
        pattern.for_each(call, [&](std::int64_t entry, std::int64_t row, std::int64_t column) {
            rows[entry] = row;
            columns[entry] = column;
        });
    };
    const Slots made = b.emit(sparse_kernel("sparse matrices", run), pattern_of(x), {DType::Int64, DType::Int64});
    return {made[0], made[1]};
}

Slot elements_at(Builder& b, const Sparse& x, const Places& places) {
    const Slot line_length = side_of(b, x, 1 - line_axis(x.format));
    // A last key that no place has keeps the search inside the table.
    const Slot own_keys = keys_of(b, x.format, places_of(b, x), line_length);
    const Slots distinct = unique(b, concatenate(b, {own_keys, b.integers({INT64_MAX})}, b.integer(0)));
    const Slot targets = index(b, distinct[2], {Index::slice({}, b.integer(-1))});
    const Slot empty = zeros(b, b.dtype(x.values), {shape_of(b, distinct[0])});
    const Slot sums = update(b, empty, {Index::array(targets)}, x.values, ScalarOp::Add);
    const Slot wanted = keys_of(b, x.format, places, line_length);
    const Slot nearest = search_sorted(b, distinct[0], wanted, false);
    return map(b, {take(b, distinct[0], nearest, 0), wanted, take(b, sums, nearest, 0)},
               [](const Scalars& v) { return select(equal(v[0], v[1]), v[2], v[2].like(0)); });
}

Sparse transposed(Builder& b, const Sparse& x) {
    const SparseFormat other = x.format == SparseFormat::ByRows ? SparseFormat::ByColumns : SparseFormat::ByRows;
    return {other, x.values, x.indices, x.pointers, flip(b, x.shape, {0})};
}

Sparse in_format(Builder& b, const Sparse& x, SparseFormat format) {
    return x.format == format ? x : sparse_from_entries(b, format, places_of(b, x), x.values, x.shape);
}

Sparse without_zeros(Builder& b, const Sparse& x) {
    const Slot kept = ravel(b, nonzero(b, x.values));
    const Slot pointers = cast(b, search_sorted(b, kept, x.pointers, false), DType::Int32);
    return {x.format, take(b, x.values, kept, 0), take(b, x.indices, kept, 0), pointers, x.shape};
}

Slot sparse_times_dense(Builder& b, const Sparse& x, Slot y) {
    const DType dtype = number_type(promote(b.dtype(x.values), b.dtype(y)));
    const auto run = [format = x.format](Call& call) { run_sparse_times_dense(call, format); };
    return b.emit(sparse_kernel("sparse products", run), pattern_of(x) + cast(b, {x.values, y}, dtype), dtype);
}

Sparse sparse_times_sparse(Builder& b, const Sparse& x, const Sparse& y) {
    const Sparse right = in_format(b, y, SparseFormat::ByRows);
    const auto run = [format = x.format](Call& call) { run_product_terms(call, format); };
    const Slots terms =
        b.emit(sparse_kernel("sparse products", run), pattern_of(x) + pattern_of(right), {DType::Int64, DType::Int64});
    const Slot values = map(b, ScalarOp::Mul, {take(b, x.values, terms[0], 0), take(b, right.values, terms[1], 0)});
    const Places places{take(b, places_of(b, x).rows, terms[0], 0), take(b, right.indices, terms[1], 0)};
    return sparse_from_entries(b, x.format, places, values, make_shape(b, {side_of(b, x, 0), side_of(b, right, 1)}));
}

Slot sampled_product(Builder& b, const Sparse& pattern, Slot x, Slot y) {
    const DType dtype = number_type(promote(b.dtype(x), b.dtype(y)));
    const auto run = [format = pattern.format](Call& call) { run_sampled_product(call, format); };
    return b.emit(sparse_kernel("sparse products", run), pattern_of(pattern) + cast(b, {x, y}, dtype), dtype);
}

}  // namespace opscope::exec
