#include "formats/yaml/values.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "analysis/digest.h"
#include "base/error.h"
#include "base/text.h"

namespace opscope::yaml {
namespace {

constexpr std::int64_t kMostInline = 16;

/// Also takes YAML's own spellings, .inf and .nan.
std::optional<double> parse_yaml_real(std::string_view text) {
    const std::string lower = to_lower(text);
    return parse_real(lower.ends_with(".inf") || lower == ".nan" ? replace_all(lower, ".", "") : lower);
}

std::string yaml_real(const std::string& text) {
    return replace_all(replace_all(text, "inf", ".inf"), "nan", ".nan");
}

/// Nested lists are taken in order, so a matrix can be written by rows.
void flatten(const Item& item, std::vector<const Item*>& leaves, std::size_t most, int depth = 0) {
    if (leaves.size() > most || depth > 32) {
        item.fail("there is more data than the shape holds");
    }
    if (!item.is_list()) {
        leaves.push_back(&item);
    }
    for (const Item* child : item.is_list() ? item.children : std::vector<const Item*>()) {
        flatten(*child, leaves, most, depth + 1);
    }
}

std::int64_t read_whole(const Item& item, DType dtype) {
    const std::string& text = item.text();
    if (dtype == DType::Bool) {
        return text == "0" || text == "1" ? item.integer() : static_cast<std::int64_t>(item.flag());
    }
    std::uint64_t large = 0;
    if (const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), large);
        dtype == DType::UInt64 && error == std::errc() && end == text.data() + text.size()) {
        return static_cast<std::int64_t>(large);
    }
    const std::int64_t value = item.integer();
    if (dtype == DType::UInt64 || Array::of_integers(dtype, {}, {&value, 1}).integer_at(0) != value) {
        item.fail(fmt::format("{} does not fit in {}", value, dtype_name(dtype)));
    }
    return value;
}

Array read_elements(const Item& data, DType dtype, const std::vector<std::int64_t>& shape) {
    const auto size = static_cast<std::size_t>(element_count(shape));
    std::vector<const Item*> leaves;
    flatten(data, leaves, size);
    if (leaves.size() != size) {
        data.fail(fmt::format("the shape holds {}, but the data has {}", plural(size, "element"), leaves.size()));
    }
    std::vector<std::string> texts;
    std::vector<double> reals;
    std::vector<std::int64_t> wholes;
    for (const Item* leaf : leaves) {
        if (dtype == DType::String) {
            texts.push_back(leaf->text());
        } else if (dtype_bits(dtype) < (is_float(dtype) ? 16 : 8) || dtype == DType::Complex64 ||
                   dtype == DType::Complex128) {
            leaf->fail("elements of " + std::string(dtype_name(dtype)) + " are written as `hex`");
        } else if (!is_float(dtype)) {
            wholes.push_back(read_whole(*leaf, dtype));
        } else if (const auto real = parse_yaml_real(leaf->text())) {
            reals.push_back(*real);
        } else {
            leaf->fail("expected a number, found " + quoted(leaf->scalar));
        }
    }
    if (dtype == DType::String) {
        return Array::of_strings(shape, texts);
    }
    return is_float(dtype) ? Array::of_reals(dtype, shape, reals) : Array::of_integers(dtype, shape, wholes);
}

std::string read_hex(const Item& item) {
    const std::string& digits = item.text();
    std::string bytes;
    for (std::size_t at = 0; at < digits.size(); at += 2) {
        unsigned byte = 0;
        if (at + 1 == digits.size() || std::from_chars(&digits[at], &digits[at] + 2, byte, 16).ptr != &digits[at] + 2) {
            item.fail("`hex` takes two hex digits for each byte");
        }
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

std::vector<std::int64_t> known_sizes(const Type& type) {
    std::vector<std::int64_t> sizes;
    for (const Dim& dim : type.shape.value_or(std::vector<Dim>(1))) {
        sizes.push_back(dim.size);
    }
    return sizes;
}

bool is_uniform(const Array& array) {
    const std::string_view bytes = array.bytes().view;
    const std::size_t item = dtype_size(array.dtype());
    return bytes.substr(item) == bytes.substr(0, bytes.size() - item);
}

}  // namespace

Type read_type(const Item& item) {
    const std::string& text = item.text();
    try {
        return parse_type(text);
    } catch (const InputError& error) {
        item.fail(error.what());
    }
}

Array ValueReader::read_contents(const Item& map, DType dtype, std::vector<std::int64_t> shape) {
    if (const Item* data = map.find("data")) {
        return read_elements(*data, dtype, shape);
    }
    if (const Item* fill = map.find("fill"); fill != nullptr && dtype != DType::String) {
        const Array one = read_elements(*fill, dtype, {});
        const std::int64_t size = element_count(shape) * std::ssize(one.bytes().view);
        budget_.add(static_cast<std::size_t>(size));
        std::string bytes;
        bytes.reserve(static_cast<std::size_t>(size));
        while (std::ssize(bytes) < size) {
            bytes += one.bytes().view;
        }
        return {dtype, std::move(shape), Bytes::own(std::move(bytes))};
    }
    if (const Item* hex = map.find("hex"); hex != nullptr && dtype != DType::String) {
        return {dtype, std::move(shape), Bytes::own(read_hex(*hex))};
    }
    const auto stored = store_.find(map.text_of("digest"));
    if (stored == store_.end() || dtype == DType::String) {
        return Array::without_data(dtype, std::move(shape), map.text_of("digest"));
    }
    return {dtype, std::move(shape), stored->second.bytes()};
}

std::shared_ptr<const Array> ValueReader::read_array(const Item& map, const Type& type) {
    const Item* listed = map.find("shape");
    const Item* data = map.find("data");
    if (listed == nullptr && data == nullptr && map.find("fill") == nullptr && map.find("hex") == nullptr &&
        map.find("digest") == nullptr) {
        return nullptr;
    }
    std::vector<std::int64_t> shape = listed != nullptr ? std::vector<std::int64_t>() : known_sizes(type);
    for (const Item* size : map.items_of("shape")) {
        shape.push_back(size->integer());
    }
    // Data that is written by rows shows its own shape.
    const Item* rows = listed == nullptr ? data : nullptr;
    for (std::size_t axis = 0; rows != nullptr && rows->is_list() && axis < shape.size(); ++axis) {
        shape[axis] = shape[axis] < 0 ? std::ssize(rows->children) : shape[axis];
        rows = rows->children.empty() ? nullptr : rows->children[0];
    }
    if (listed == nullptr && std::ranges::count(shape, -1) > 0) {
        map.fail("the type does not give the size of every axis, so the array needs a `shape`");
    }
    const DType dtype = map.find("dtype") != nullptr ? read_type(map.at("dtype")).dtype : type.dtype;
    try {
        return std::make_shared<const Array>(read_contents(map, dtype, std::move(shape)));
    } catch (const InputError& error) {
        if (std::string_view(error.what()).starts_with("line ")) {
            throw;
        }
        map.fail(error.what());
    }
}

std::shared_ptr<const Array> ValueReader::read_typed_array(const Item& map) {
    map.allow_keys({"type", "shape", "dtype", "data", "fill", "hex", "digest"});
    std::shared_ptr<const Array> array = read_array(map, read_type(map.at("type")));
    if (!array) {
        map.fail("an array needs its `data`");
    }
    return array;
}

const Array* ValueReader::stored(const std::string& name) const {
    const auto found = store_.find(name);
    return found != store_.end() ? &found->second : nullptr;
}

Attribute ValueReader::read_attribute(const Item& item, int depth) {
    if (depth > 16) {
        item.fail("an attribute nests too deeply");
    }
    if (item.is_list()) {
        Attribute::List list;
        for (const Item* child : item.children) {
            list.push_back(read_attribute(*child, depth + 1));
        }
        return list;
    }
    if (item.is_map()) {
        return *read_typed_array(item);
    }
    if (item.kind != Item::Kind::Plain) {
        return item.is_null() ? Attribute() : Attribute(item.scalar);
    }
    if (const std::string word = to_lower(item.scalar); word == "true" || word == "false") {
        return item.flag();
    }
    if (const auto whole = parse_integer(item.scalar)) {
        return *whole;
    }
    const auto real = parse_yaml_real(item.scalar);
    return real ? Attribute(*real) : Attribute(item.scalar);
}

std::string ValueWriter::array_keys(const Array& array, const Type& type) {
    std::string keys;
    if (array.dtype() != type.dtype) {
        keys += ", dtype: " + scalar(dtype_name(array.dtype()));
    }
    if (array.shape() != known_sizes(type) || (!array.has_data() && array.recorded_digest().empty())) {
        keys += ", shape: " + attribute(Attribute::of_integers(array.shape()));
    }
    const std::string_view bytes = array.bytes().view;
    const bool small = array.has_data() && array.size() <= kMostInline;
    if (array.has_data() && (array.dtype() == DType::String || (small && array.is_numeric()))) {
        std::vector<std::string> elements = array.strings();
        elements.resize(static_cast<std::size_t>(array.size()));
        for (std::int64_t index = 0; index < array.size(); ++index) {
            elements[index] = array.is_numeric() ? yaml_real(array.element_text(index)) : scalar(elements[index]);
        }
        return keys + ", data: " + (array.shape().empty() ? elements[0] : "[" + join(elements, ", ") + "]");
    }
    if (small) {
        return keys + ", hex: \"" + join(bytes, "", [](unsigned char byte) { return fmt::format("{:02x}", byte); }) +
               "\"";
    }
    if (array.is_numeric() && is_uniform(array)) {
        return keys + ", fill: " + yaml_real(array.element_text(0));
    }
    const std::string name = digest(array);
    if (array.has_data()) {
        const bool in_numpy = !numpy_code(array.dtype()).empty();
        store_.emplace(name, in_numpy ? array : Array(DType::UInt8, {std::ssize(bytes)}, array.bytes()));
    }
    return name.empty() ? keys : keys + ", digest: " + scalar(name);
}

std::string ValueWriter::attribute(const Attribute& value) {
    if (value.is_list()) {
        return "[" + join(value.as_list(), ", ", [&](const Attribute& item) { return attribute(item); }) + "]";
    }
    if (value.is_array()) {
        const Type type = value.as_array().type();
        return "{type: " + scalar(to_string(type)) + array_keys(value.as_array(), type) + "}";
    }
    if (value.is_real()) {
        return yaml_real(format_real(value.as_real()));
    }
    if (value.is_none()) {
        return "null";
    }
    return value.is_text() ? scalar(value.as_text()) : to_string(value);
}

}  // namespace opscope::yaml
