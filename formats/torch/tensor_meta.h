#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/torch/document.h"
#include "graph/type.h"

// What an archive records of each tensor.
namespace opscope::torch {

DType dtype_of(const Document& code);

/// Where the elements of a tensor lie in its storage. A symbolic size has the value that it had in the example.
struct Layout {
    std::vector<std::int64_t> sizes;
    std::vector<std::int64_t> strides;
    std::int64_t offset = 0;

    /// Whether both visit the same places in the same order, so that one can be a reshaped view of the other.
    bool walks_like(const Layout& other) const;
    /// The axes, the slowest first. Absent unless the elements fill the start of the storage with no gap.
    std::optional<std::vector<std::int64_t>> dense_order() const;
    bool operator==(const Layout&) const = default;
};

/// Absent where a size cannot be worked out, or is negative.
std::optional<Layout> layout_of(const Document& meta);

/// Turns SymPy's s77 into names that a reader can use.
class SizeNames {
public:
    /// Names the symbols that are axes of an input: "batch", "sequence", or the input and the axis, as in "image_2".
    void name_axes(const std::string& input, const Document& meta);
    Type type_of(const Document& meta);

private:
    Dim dim_of(const Document& size);

    std::map<std::string, std::string> by_symbol_;
    std::map<std::string, Dim> by_formula_;
    bool has_batch_ = false;
    bool has_sequence_ = false;
};

}  // namespace opscope::torch
