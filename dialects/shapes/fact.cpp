#include "dialects/shapes/fact.h"

#include <algorithm>
#include <cmath>

#include "graph/sparse_matrix.h"

namespace opscope::dialects {
namespace {

/// Exporters also do shape arithmetic in floats, which is exact while the numbers are whole and small.
std::optional<Extents> whole_elements(const Array& array) {
    constexpr double kLargestExactFloat = 0x1p24;
    if (!array.is_numeric() || array.size() > kLongestContents) {
        return std::nullopt;
    }
    for (std::int64_t at = 0; is_float(array.dtype()) && at < array.size(); ++at) {
        const double real = array.real_at(at);
        if (real != std::floor(real) || std::abs(real) > kLargestExactFloat) {
            return std::nullopt;
        }
    }
    return extents_of(array.integers());
}

Extent extent_of(const Dim& dim) {
    if (dim.known()) {
        return dim.size;
    }
    return dim.symbol.empty() ? Extent::unknown() : Extent::named(dim.symbol);
}

std::shared_ptr<const std::vector<Fact>> bounds_of(const Attribute::List& slice) {
    std::vector<Fact> bounds;
    for (const Attribute& bound : slice) {
        if (bound.is_integer()) {
            bounds.push_back({.dtype = DType::Int64, .shape = Extents(), .contents = Extents{bound.as_integer()}});
        } else {
            bounds.push_back({.kind = bound.is_none() ? TypeKind::None : TypeKind::Tensor});
        }
    }
    return std::make_shared<const std::vector<Fact>>(std::move(bounds));
}

}  // namespace

Extents extents_of(const Integers& sizes) {
    return {sizes.begin(), sizes.end()};
}

Extents unknown_extents(std::int64_t count) {
    Extents extents;
    while (count <= kHighestRank && std::ssize(extents) < count) {
        extents.push_back(Extent::unknown());
    }
    return extents;
}

Fact fact_of(const Type& type) {
    Fact fact{type.dtype, type.kind, type.on_gpu, type.name};
    if (type.shape && type.rank() <= kHighestRank) {
        std::ranges::transform(*type.shape, std::back_inserter(fact.shape.emplace()), extent_of);
    }
    return fact;
}

Fact fact_of(std::shared_ptr<const Array> data) {
    Fact fact{data->dtype()};
    if (std::ssize(data->shape()) <= kHighestRank) {
        fact.shape = extents_of(data->shape());
    }
    fact.contents = whole_elements(*data);
    fact.data = std::move(data);
    return fact;
}

Fact fact_of(const Value& value) {
    const bool is_constant = value.kind == ValueKind::Constant;
    Fact fact = is_constant && value.data ? fact_of(value.data) : fact_of(value.type);
    fact.kind = value.type.kind;
    fact.on_gpu = value.type.on_gpu;
    if (is_constant && fact.kind == TypeKind::Slice && value.literal.is_list()) {
        fact.items = bounds_of(value.literal.as_list());
    }
    if (const std::optional<SparseMatrix> matrix = is_constant ? stored_matrix(value) : std::nullopt) {
        fact.shape = extents_of({matrix->rows, matrix->columns});
    }
    return fact;
}

Fact type_only(const Fact& fact) {
    return {fact.dtype, fact.kind, fact.on_gpu, fact.opaque_name, fact.shape};
}

Fact either(const Fact& first, const Fact& second) {
    Fact fact = type_only(first.dtype != DType::Unknown ? first : second);
    if (first.rank() != second.rank()) {
        fact.shape.reset();
    }
    for (std::int64_t axis = 0; axis < fact.rank(); ++axis) {
        if ((*first.shape)[axis] != (*second.shape)[axis]) {
            (*fact.shape)[axis] = Extent::unknown();
        }
    }
    return fact;
}

Type type_of(const Fact& fact) {
    Type type{fact.dtype, std::nullopt, fact.kind, fact.on_gpu, fact.opaque_name};
    if (fact.shape) {
        type.shape.emplace();
        for (const Extent& size : *fact.shape) {
            const auto number = size.number();
            type.shape->push_back(number ? Dim{std::max<std::int64_t>(*number, -1)} : Dim{-1, size.text()});
        }
    }
    return type;
}

}  // namespace opscope::dialects
