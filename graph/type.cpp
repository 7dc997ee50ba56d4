#include "graph/type.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.h"
#include "base/text.h"

namespace opscope {
namespace {

/// By TypeKind.
constexpr std::array<std::string_view, 9> kKindWords{"",    "scalar", "sparse", "sequence", "optional",
                                                     "rng", "slice",  "none",   "opaque"};

bool has_elements(TypeKind kind) {
    return kind < TypeKind::Random;
}

/// A symbol goes in quotes, which it doubles, when it could be read as anything else.
std::string dim_text(const Dim& dim) {
    if (dim.known()) {
        return std::to_string(dim.size);
    }
    if (dim.symbol.empty()) {
        return "?";
    }
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || std::string_view("_+-*/()").find(letter) != std::string_view::npos;
    };
    const auto first = static_cast<unsigned char>(dim.symbol[0]);
    if (std::ranges::all_of(dim.symbol, is_plain) && std::isdigit(first) == 0 && first != '-' && dim.symbol != "None") {
        return dim.symbol;
    }
    return "'" + replace_all(dim.symbol, "'", "''") + "'";
}

Dim parse_dim(std::string_view text) {
    if (text == "?" || text == "None") {
        return {};
    }
    if (text.size() >= 2 && text.front() == '\'' && text.back() == '\'') {
        return {-1, replace_all(text.substr(1, text.size() - 2), "''", "'")};
    }
    if (const auto size = parse_integer(text); size && *size >= 0) {
        return {*size};
    }
    if (text.empty() || text[0] == '-' || std::isdigit(static_cast<unsigned char>(text[0])) != 0) {
        throw InputError(quoted(text) + " is not the size of an axis; write a number, a name or ?");
    }
    return {-1, std::string(text)};
}

std::vector<Dim> parse_dims(std::string_view text) {
    std::vector<Dim> dims;
    std::size_t start = 0;
    bool in_quotes = false;
    for (std::size_t at = 0; !text.empty() && at <= text.size(); ++at) {
        if (at == text.size() || (text[at] == ',' && !in_quotes)) {
            dims.push_back(parse_dim(trim(text.substr(start, at - start))));
            start = at + 1;
        } else if (text[at] == '\'') {
            in_quotes = !in_quotes;
        }
    }
    return dims;
}

bool take_word(std::string_view& text, std::string_view word) {
    if (!text.starts_with(word) || (text.size() > word.size() && text[word.size()] != ' ')) {
        return false;
    }
    text = trim(text.substr(word.size()));
    return true;
}

}  // namespace

std::optional<std::int64_t> Type::elements() const {
    if (!shape) {
        return std::nullopt;
    }
    std::int64_t count = 1;
    for (const Dim& dim : *shape) {
        if (!dim.known() || __builtin_mul_overflow(count, dim.size, &count)) {
            return std::nullopt;
        }
    }
    return count;
}

std::optional<std::int64_t> Type::bytes() const {
    const auto count = elements();
    std::int64_t bits = 0;
    if (!count || dtype_bits(dtype) == 0 || __builtin_mul_overflow(*count, dtype_bits(dtype), &bits)) {
        return std::nullopt;
    }
    return bits / 8 + (bits % 8 != 0 ? 1 : 0);
}

Type tensor_type(DType dtype, const std::vector<std::int64_t>& sizes) {
    Type type{dtype, std::vector<Dim>()};
    for (const std::int64_t size : sizes) {
        type.shape->push_back({std::max<std::int64_t>(size, -1)});
    }
    return type;
}

Type scalar_type(DType dtype) {
    return {dtype, std::vector<Dim>(), TypeKind::Scalar};
}

std::string to_string(const Type& type) {
    std::string text = type.on_gpu ? "gpu " : "";
    text += kKindWords[static_cast<std::size_t>(type.kind)];
    if (!has_elements(type.kind)) {
        return type.name.empty() ? text : text + " " + type.name;
    }
    text += type.kind == TypeKind::Tensor ? "" : " ";
    text += dtype_name(type.dtype);
    if (type.kind == TypeKind::Scalar || (!type.shape && type.dtype == DType::Unknown)) {
        return text;
    }
    return text + "[" + (type.shape ? join(*type.shape, ",", dim_text) : "...") + "]";
}

Type parse_type(std::string_view text) {
    Type type;
    text = trim(text);
    type.on_gpu = take_word(text, "gpu");
    for (std::size_t kind = 1; kind < kKindWords.size() && type.kind == TypeKind::Tensor; ++kind) {
        if (take_word(text, kKindWords[kind])) {
            type.kind = static_cast<TypeKind>(kind);
        }
    }
    if (!has_elements(type.kind)) {
        type.name = text;
        return type;
    }
    const std::size_t bracket = text.find('[');
    const std::string_view name = trim(text.substr(0, bracket));
    const auto dtype = parse_dtype(name);
    if (!dtype) {
        throw InputError("unknown element type " + quoted(name) + "; a type looks like float32[?,8]");
    }
    type.dtype = *dtype;
    if (bracket == std::string_view::npos) {
        if (*dtype != DType::Unknown || type.kind == TypeKind::Scalar) {
            type.shape.emplace();
        }
        return type;
    }
    if (text.back() != ']') {
        throw InputError("the type " + quoted(text) + " lacks its closing ]; inside { } or [ ], put a type in quotes");
    }
    if (const auto dims = trim(text.substr(bracket + 1, text.size() - bracket - 2)); dims != "...") {
        type.shape = parse_dims(dims);
    }
    return type;
}

}  // namespace opscope
