#pragma once

#include <memory>
#include <optional>

#include "dialects/shapes/extent.h"
#include "graph/model.h"

namespace opscope::dialects {

using Integers = std::vector<std::int64_t>;

/// A value with more axes is taken to have an unknown shape.
inline constexpr std::int64_t kHighestRank = 64;
/// The contents of a longer value are not followed.
inline constexpr std::int64_t kLongestContents = 64;

/// What is known of one value before running.
struct Fact {
    DType dtype = DType::Unknown;
    TypeKind kind = TypeKind::Tensor;
    bool on_gpu = false;
    std::string opaque_name;
    std::optional<Extents> shape;  ///< of an element, for a sequence
    /// Its elements, where they are few and whole. These carry shape arithmetic into a Reshape or a Slice.
    /// Of a sequence of equal pieces: the axis that was cut, its size, and that of a piece.
    std::optional<Extents> contents;
    std::shared_ptr<const Array> data;
    /// The elements of a sequence, or the start, stop and step of a slice.
    std::shared_ptr<const std::vector<Fact>> items;
    bool counts_up = false;        ///< it holds 0, 1, 2, ...
    std::uint32_t source = kNone;  ///< the graph's input whose elements it holds, perhaps rearranged

    /// -1 when unknown.
    std::int64_t rank() const { return shape ? std::ssize(*shape) : -1; }
};

Extents extents_of(const Integers& sizes);
/// Empty for an absurd count.
Extents unknown_extents(std::int64_t count);

Fact fact_of(const Type& type);
Fact fact_of(std::shared_ptr<const Array> data);
/// A constant by its data, and any other value by its type.
Fact fact_of(const Value& value);

/// Without the contents.
Fact type_only(const Fact& fact);
/// What holds of a value that may be either.
Fact either(const Fact& first, const Fact& second);

/// An axis that cannot be written out is unknown.
Type type_of(const Fact& fact);

}  // namespace opscope::dialects
