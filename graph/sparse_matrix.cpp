#include "graph/sparse_matrix.h"

#include <algorithm>

#include <fmt/core.h>

namespace opscope {

std::optional<SparseFormat> parse_sparse_format(std::string_view name) {
    if (name != "csr" && name != "csc") {
        return std::nullopt;
    }
    return name == "csr" ? SparseFormat::ByRows : SparseFormat::ByColumns;
}

std::optional<SparseFormat> sparse_format_of(const Value& value) {
    if (value.type.kind != TypeKind::Sparse || !value.literal.is_list() || value.literal.as_list().empty()) {
        return std::nullopt;
    }
    const Attribute& name = value.literal.as_list().front();
    return name.is_text() ? parse_sparse_format(name.as_text()) : std::nullopt;
}

std::optional<SparseMatrix> stored_matrix(const Value& value) {
    if (!sparse_format_of(value) || value.literal.as_list().size() != 5) {
        return std::nullopt;
    }
    const Attribute::List& parts = value.literal.as_list();
    if (!parts[1].is_array() || !parts[2].is_array() || !parts[3].is_array() || !parts[4].is_list()) {
        return std::nullopt;
    }
    const Attribute::List& shape = parts[4].as_list();
    const auto is_size = [](const Attribute& size) { return size.is_integer() && size.as_integer() >= 0; };
    if (shape.size() != 2 || !std::ranges::all_of(shape, is_size)) {
        return std::nullopt;
    }
    return SparseMatrix{parts[1].as_array(), parts[2].as_array(), parts[3].as_array(), shape[0].as_integer(),
                        shape[1].as_integer()};
}

std::string pattern_fault(std::span<const std::int32_t> indices, std::span<const std::int32_t> pointers,
                          std::int64_t lines, std::int64_t length) {
    if (std::min(lines, length) < 0 || std::max(lines, length) >= INT32_MAX) {
        return fmt::format("a sparse matrix cannot have sides of {} and {}", lines, length);
    }
    if (std::ssize(pointers) != lines + 1) {
        return fmt::format("indptr has {} elements, where the shape asks for {}", pointers.size(), lines + 1);
    }
    if (pointers.front() != 0) {
        return fmt::format("indptr starts at {}, not at 0", pointers.front());
    }
    if (const auto fall = std::ranges::is_sorted_until(pointers); fall != pointers.end()) {
        return fmt::format("indptr[{}] is {}, less than the element before it", fall - pointers.begin(), *fall);
    }
    if (pointers.back() > std::ssize(indices)) {
        return fmt::format("indptr ends at {}, but there are only {} indices", pointers.back(), indices.size());
    }
    const std::span<const std::int32_t> used = indices.first(static_cast<std::size_t>(pointers.back()));
    const auto is_outside = [length](std::int32_t index) { return index < 0 || index >= length; };
    if (const auto outside = std::ranges::find_if(used, is_outside); outside != used.end()) {
        return fmt::format("indices[{}] is {}, outside an axis of size {}", outside - used.begin(), *outside, length);
    }
    return "";
}

}  // namespace opscope
