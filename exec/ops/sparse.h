#pragma once

#include "exec/core/builder.h"
#include "exec/core/scalar_op.h"

// Compressed sparse matrices, as four ordinary arrays. As in SciPy, the indices of a line may come in any order,
// and entries at the same place add up. Every kernel that follows indices checks them first.
namespace opscope::exec {

/// See SparseMatrix for the meaning of the parts. Indices and pointers are int32, and the shape is int64.
struct Sparse {
    SparseFormat format = SparseFormat::ByRows;
    Slot values;
    Slot indices;
    Slot pointers;
    Slot shape;

    Sparse with_values(Slot others) const { return {format, others, indices, pointers, shape}; }
};

/// Places in a matrix, as two integer vectors.
struct Places {
    Slot rows;
    Slot columns;
};

/// One value that stands for the whole matrix, and back. `sparse_of` fails for any other value.
Slot as_one_value(Builder& b, const Sparse& x);
bool is_sparse(const Builder& b, Slot value);
Sparse sparse_of(const Builder& b, Slot value);

/// For parts that a graph gives, in any integer types. The run fails here unless they make a matrix.
Sparse checked_sparse(Builder& b, const Sparse& parts);
/// With sorted indices. The places must lie inside the shape. `repeats` is Add or Assign, for those that repeat.
Sparse sparse_from_entries(Builder& b, SparseFormat format, const Places& places, Slot values, Slot shape,
                           ScalarOp repeats = ScalarOp::Add);
Sparse sparse_from_dense(Builder& b, SparseFormat format, Slot x);
Sparse sparse_identity(Builder& b, Slot order, DType dtype);
Slot to_dense(Builder& b, const Sparse& x);

/// The int64 number of rows, for axis 0, or of columns.
Slot side_of(Builder& b, const Sparse& x, int axis);
/// Of the stored entries, in their order.
Places places_of(Builder& b, const Sparse& x);
/// The elements at these places, which must lie inside the shape.
Slot elements_at(Builder& b, const Sparse& x, const Places& places);

/// The same entries, so the format changes.
Sparse transposed(Builder& b, const Sparse& x);
Sparse in_format(Builder& b, const Sparse& x, SparseFormat format);
Sparse without_zeros(Builder& b, const Sparse& x);

/// x y, for a dense matrix y.
Slot sparse_times_dense(Builder& b, const Sparse& x, Slot y);
/// x y, in the format of x.
Sparse sparse_times_sparse(Builder& b, const Sparse& x, const Sparse& y);
/// The elements of x yᵀ at the stored entries of `pattern`, for dense matrices x and y.
Slot sampled_product(Builder& b, const Sparse& pattern, Slot x, Slot y);

}  // namespace opscope::exec
