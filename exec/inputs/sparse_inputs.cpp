#include "exec/inputs/sparse_inputs.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/hash.h"

namespace opscope::exec {
namespace {

struct Lines {
    Lines(std::int64_t rows, std::int64_t columns, SparseFormat format)
        : count(format == SparseFormat::ByRows ? rows : columns),
          length(format == SparseFormat::ByRows ? columns : rows) {}

    std::int64_t count;
    std::int64_t length;
};

/// What int32 cannot hold stays out of range.
std::vector<std::int32_t> narrowed_indices(const Array& array) {
    std::vector<std::int32_t> narrow;
    for (const std::int64_t index : array.integers()) {
        narrow.push_back(static_cast<std::int32_t>(std::clamp<std::int64_t>(index, INT32_MIN, INT32_MAX)));
    }
    return narrow;
}

Array index_vector(std::span<const std::int64_t> indices) {
    return Array::of_integers(DType::Int32, {std::ssize(indices)}, indices);
}

Array vector_of_bytes(DType dtype, std::string_view bytes) {
    return {dtype, {std::ssize(bytes) / static_cast<std::int64_t>(dtype_size(dtype))}, Bytes::own(std::string(bytes))};
}

}  // namespace

bool is_complete(const SparseMatrix& matrix) {
    return matrix.values.has_data() && matrix.indices.has_data() && matrix.pointers.has_data();
}

SparseMatrix checked_matrix(const std::string& name, const SparseMatrix& matrix, SparseFormat format, DType dtype) {
    const auto refuse = [&](const std::string& fault) { throw InputError(name + " is damaged: " + fault); };
    if (matrix.values.dtype() != dtype) {
        refuse(fmt::format("it is declared as {}, and holds {}", dtype_name(dtype), dtype_name(matrix.values.dtype())));
    }
    for (const Array* part : {&matrix.indices, &matrix.pointers}) {
        if (!part->is_numeric() || !is_integer(part->dtype()) || part->shape().size() != 1) {
            refuse("its indices and indptr must be vectors of integers");
        }
    }
    if (matrix.values.shape() != matrix.indices.shape()) {
        refuse(fmt::format("it has {} indices for {} values", matrix.indices.size(), matrix.values.size()));
    }
    const Lines lines(matrix.rows, matrix.columns, format);
    const std::vector<std::int32_t> pointers = narrowed_indices(matrix.pointers);
    const std::string fault = pattern_fault(narrowed_indices(matrix.indices), pointers, lines.count, lines.length);
    if (!fault.empty()) {
        refuse(fault);
    }
    const auto entries = static_cast<std::size_t>(pointers.back());
    const std::vector<std::int64_t> indices = matrix.indices.integers();
    return {vector_of_bytes(dtype, matrix.values.bytes().view.substr(0, entries * dtype_size(dtype))),
            index_vector(std::span(indices).first(entries)), index_vector(matrix.pointers.integers()), matrix.rows,
            matrix.columns};
}

SparseMatrix compressed(const Array& dense, SparseFormat format) {
    const std::int64_t columns = dense.shape().at(1);
    const Lines lines(dense.shape().at(0), columns, format);
    const std::size_t item = dtype_size(dense.dtype());
    std::string values;
    std::vector<std::int64_t> indices;
    std::vector<std::int64_t> pointers{0};
    for (std::int64_t line = 0; line < lines.count; ++line) {
        for (std::int64_t along = 0; along < lines.length; ++along) {
            const bool by_rows = format == SparseFormat::ByRows;
            const std::int64_t position = by_rows ? line * columns + along : along * columns + line;
            if (dense.real_at(position) != 0) {
                values += dense.bytes().view.substr(static_cast<std::size_t>(position) * item, item);
                indices.push_back(along);
            }
        }
        pointers.push_back(std::ssize(indices));
    }
    return {vector_of_bytes(dense.dtype(), values), index_vector(indices), index_vector(pointers), dense.shape()[0],
            columns};
}

SparseMatrix generate_matrix(Recipe recipe, SparseFormat format, std::int64_t entries, const Progress& progress) {
    const std::int64_t rows = recipe.shape.at(0);
    const std::int64_t columns = recipe.shape.at(1);
    const Lines lines(rows, columns, format);
    std::vector<std::int64_t> indices;
    std::vector<std::int64_t> pointers{0};
    for (std::int64_t line = 0; line < lines.count; ++line) {
        progress.throw_if_stopped();
        const std::int64_t share = entries / lines.count + (line < entries % lines.count ? 1 : 0);
        const std::int64_t count = std::min(share, lines.length);
        // One entry in each of `count` equal stretches keeps the indices distinct and sorted.
        for (std::int64_t stretch = 0; stretch < count; ++stretch) {
            const std::int64_t width = lines.length / count;
            const std::uint64_t bits = Hash().add(recipe.seed).add(indices.size()).value();
            indices.push_back(stretch * width + static_cast<std::int64_t>(bits % static_cast<std::uint64_t>(width)));
        }
        pointers.push_back(std::ssize(indices));
    }
    recipe.shape = {std::ssize(indices)};
    recipe.least = 1;
    return {generate_array(recipe, progress), index_vector(indices), index_vector(pointers), rows, columns};
}

}  // namespace opscope::exec
