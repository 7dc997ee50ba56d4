#include "formats/torch/tensor_meta.h"

#include <algorithm>
#include <cctype>
#include <numeric>

#include "dialects/shapes/fact.h"
#include "dialects/shapes/size_formula.h"

namespace opscope::torch {
namespace {

using dialects::Extent;

const std::string& formula_of(const Document& size) {
    return text_of(size.at("as_expr").at("expr_str"));
}

const Document& axes_of(const Document& meta, const char* key) {
    const Document& axes = meta.at(key);
    if (!axes.is_array() || std::ssize(axes) > dialects::kHighestRank) {
        throw InputError(std::string(key) + " must be a list of at most " + std::to_string(dialects::kHighestRank));
    }
    return axes;
}

/// Negative if it cannot be told.
std::int64_t example_value(const Document& size) {
    if (const Document* number = member(size, "as_int")) {
        return whole_number(*number);
    }
    if (const Document* hint = member(size.at("as_expr"), "hint")) {
        return whole_number(choice_of(*hint).second);
    }
    // A size that depends on data has no example. Any value above 1 shows the same layout.
    constexpr std::int64_t kAnySize = 7;
    const auto value = dialects::parse_size_formula(formula_of(size), [](const std::string&) { return kAnySize; });
    return value ? value->number().value_or(-1) : -1;
}

/// The sizes and strides that are left when axes of size 1 are dropped and even neighbours are merged.
std::vector<std::pair<double, double>> runs_of(const Layout& layout) {
    std::vector<std::pair<double, double>> runs;
    for (std::size_t axis = 0; axis < layout.sizes.size(); ++axis) {
        const auto size = static_cast<double>(layout.sizes[axis]);
        const auto stride = static_cast<double>(layout.strides[axis]);
        if (size == 1) {
            continue;
        }
        if (!runs.empty() && runs.back().second == size * stride) {
            runs.back() = {runs.back().first * size, stride};
        } else {
            runs.emplace_back(size, stride);
        }
    }
    return runs;
}

bool is_identifier(std::string_view name) {
    const auto is_part = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
           std::ranges::all_of(name, is_part);
}

}  // namespace

DType dtype_of(const Document& code) {
    switch (whole_number(code)) {
        case 1: return DType::UInt8;
        case 2: return DType::Int8;
        case 3: return DType::Int16;
        case 4: return DType::Int32;
        case 5: return DType::Int64;
        case 6: return DType::Float16;
        case 7: return DType::Float32;
        case 8: return DType::Float64;
        case 10: return DType::Complex64;
        case 11: return DType::Complex128;
        case 12: return DType::Bool;
        case 13: return DType::BFloat16;
        case 28: return DType::UInt16;
        case 29: return DType::Float8E4M3FN;
        case 30: return DType::Float8E5M2;
        case 31: return DType::Float8E4M3FNUZ;
        case 32: return DType::Float8E5M2FNUZ;
        case 33: return DType::Float8E8M0;
        case 34: return DType::UInt32;
        case 35: return DType::UInt64;
        default: return DType::Unknown;
    }
}

bool Layout::walks_like(const Layout& other) const {
    return offset == other.offset && runs_of(*this) == runs_of(other);
}

std::optional<std::vector<std::int64_t>> Layout::dense_order() const {
    std::vector<std::int64_t> order(sizes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::int64_t axis) { return strides[axis]; });
    Layout sorted;
    for (const std::int64_t axis : order) {
        sorted.sizes.push_back(sizes[axis]);
        sorted.strides.push_back(strides[axis]);
    }
    const auto runs = runs_of(sorted);
    const bool is_dense = offset == 0 && (runs.empty() || (runs.size() == 1 && runs[0].second == 1));
    return is_dense ? std::optional(order) : std::nullopt;
}

std::optional<Layout> layout_of(const Document& meta) {
    Layout layout{.offset = example_value(meta.at("storage_offset"))};
    std::ranges::transform(axes_of(meta, "sizes"), std::back_inserter(layout.sizes), example_value);
    std::ranges::transform(axes_of(meta, "strides"), std::back_inserter(layout.strides), example_value);
    const auto is_negative = [](std::int64_t number) { return number < 0; };
    if (layout.sizes.size() != layout.strides.size() || layout.offset < 0 ||
        std::ranges::any_of(layout.sizes, is_negative) || std::ranges::any_of(layout.strides, is_negative)) {
        return std::nullopt;
    }
    return layout;
}

void SizeNames::name_axes(const std::string& input, const Document& meta) {
    const Document& sizes = axes_of(meta, "sizes");
    const bool holds_tokens = sizes.size() == 2 && is_integer(dtype_of(meta.at("dtype")));
    for (std::size_t axis = 0; axis < sizes.size() && is_identifier(input); ++axis) {
        if (!sizes[axis].contains("as_expr")) {
            continue;
        }
        const auto size = dialects::parse_size_formula(formula_of(sizes[axis]), Extent::named);
        const dialects::Atom* symbol = size ? size->sole_atom() : nullptr;
        if (symbol == nullptr || symbol->name.empty() || by_symbol_.contains(symbol->name)) {
            continue;
        }
        std::string name = input + "_" + std::to_string(axis);
        if (axis == 0 && !std::exchange(has_batch_, true)) {
            name = "batch";
        } else if (axis == 1 && holds_tokens && !std::exchange(has_sequence_, true)) {
            name = "sequence";
        }
        by_symbol_.emplace(symbol->name, name);
    }
}

Dim SizeNames::dim_of(const Document& size) {
    if (const Document* number = member(size, "as_int")) {
        return {std::max<std::int64_t>(whole_number(*number), -1)};
    }
    const auto [known, is_new] = by_formula_.try_emplace(formula_of(size));
    const auto renamed = [this](const std::string& symbol) {
        const auto name = by_symbol_.find(symbol);
        return Extent::named(name != by_symbol_.end() ? name->second : symbol);
    };
    if (const auto extent = is_new ? dialects::parse_size_formula(known->first, renamed) : std::nullopt) {
        known->second =
            extent->number() ? Dim{std::max<std::int64_t>(extent->constant(), -1)} : Dim{-1, extent->text()};
    }
    return known->second;
}

Type SizeNames::type_of(const Document& meta) {
    Type type{dtype_of(meta.at("dtype")), std::vector<Dim>()};
    // The meta device stands in for a GPU.
    type.on_gpu = text_of(meta.at("device").at("type")) != "cpu";
    for (const Document& size : axes_of(meta, "sizes")) {
        type.shape->push_back(dim_of(size));
    }
    return type;
}

}  // namespace opscope::torch
