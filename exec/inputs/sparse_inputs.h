#pragma once

#include "exec/inputs/generate.h"
#include "graph/sparse_matrix.h"

// The matrices that a run takes for sparse inputs, shared variables and constants.
namespace opscope::exec {

/// Whether the file holds the data of all three arrays.
bool is_complete(const SparseMatrix& matrix);

/// With int32 indices and pointers, and no entries past the last pointer.
/// Throws InputError, which starts with `name`, unless the parts make a matrix of that type.
SparseMatrix checked_matrix(const std::string& name, const SparseMatrix& matrix, SparseFormat format, DType dtype);

/// The elements of a dense matrix that are not zero.
SparseMatrix compressed(const Array& dense, SparseFormat format);

/// Of the recipe's shape, with at most that many entries, which are spread evenly over the lines.
SparseMatrix generate_matrix(Recipe recipe, SparseFormat format, std::int64_t entries, const Progress& progress);

}  // namespace opscope::exec
