#pragma once

#include <optional>
#include <span>

#include "graph/model.h"

// A sparse input, shared variable or constant keeps its matrix in `Value::literal`:
// [format, values, indices, pointers, [rows, columns]], or [format] alone. The format is "csr" or "csc".
namespace opscope {

enum class SparseFormat : std::uint8_t { ByRows, ByColumns };

/// Absent for any name but "csr" and "csc".
std::optional<SparseFormat> parse_sparse_format(std::string_view name);

/// A line is a row or a column, by the format. The entries of line i lie from pointers[i] up to pointers[i + 1],
/// and `indices` gives the place of each along its line.
struct SparseMatrix {
    Array values;
    Array indices;
    Array pointers;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
};

/// Absent unless the value is sparse and its file names one of the two formats.
std::optional<SparseFormat> sparse_format_of(const Value& value);
/// Absent unless the file holds one. Its arrays may lack their data, and nothing has checked them.
std::optional<SparseMatrix> stored_matrix(const Value& value);

/// What is wrong with the indices and pointers of `lines` lines of that `length`. Empty if nothing is.
std::string pattern_fault(std::span<const std::int32_t> indices, std::span<const std::int32_t> pointers,
                          std::int64_t lines, std::int64_t length);

}  // namespace opscope
