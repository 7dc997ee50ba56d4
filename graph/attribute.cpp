#include "graph/attribute.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace opscope {
namespace {

template <class Result, class Read>
Result read_or(const Attributes& attributes, std::string_view name, Result otherwise, Read read) {
    const Attribute* attribute = attributes.find(name);
    try {
        return attribute != nullptr ? Result(std::invoke(read, *attribute)) : std::move(otherwise);
    } catch (const InputError& error) {
        throw InputError("attribute " + quoted(name) + ": " + error.what());
    }
}

template <class Entries>
auto position(Entries& entries, std::string_view name) {
    return std::partition_point(entries.begin(), entries.end(), [&](const auto& entry) { return entry.first < name; });
}

}  // namespace

Attribute Attribute::of_integers(const std::vector<std::int64_t>& values) {
    return List(values.begin(), values.end());
}

void Attribute::mismatch(std::string_view wanted) const {
    throw InputError("expected " + std::string(wanted) + ", found " + quoted(to_string(*this)));
}

std::int64_t Attribute::as_integer() const {
    if (is_bool()) {
        return std::get<bool>(value_) ? 1 : 0;
    }
    if (!is_integer()) {
        mismatch("an integer");
    }
    return std::get<std::int64_t>(value_);
}

double Attribute::as_real() const {
    if (is_integer() || is_bool()) {
        return static_cast<double>(as_integer());
    }
    if (!is_real()) {
        mismatch("a number");
    }
    return std::get<double>(value_);
}

const std::string& Attribute::as_text() const {
    if (!is_text()) {
        mismatch("text");
    }
    return std::get<std::string>(value_);
}

const Attribute::List& Attribute::as_list() const {
    if (!is_list()) {
        mismatch("a list");
    }
    return std::get<List>(value_);
}

const Array& Attribute::as_array() const {
    if (!is_array()) {
        mismatch("an array");
    }
    return *std::get<std::shared_ptr<const Array>>(value_);
}

std::vector<std::int64_t> Attribute::as_integers() const {
    if (is_array() && as_array().is_numeric()) {
        return as_array().integers();
    }
    if (!is_list()) {
        return {as_integer()};
    }
    std::vector<std::int64_t> values;
    for (const Attribute& item : as_list()) {
        values.push_back(item.as_integer());
    }
    return values;
}

std::vector<double> Attribute::as_reals() const {
    std::vector<double> values;
    if (is_array() && as_array().is_numeric()) {
        for (std::int64_t index = 0; index < as_array().size(); ++index) {
            values.push_back(as_array().real_at(index));
        }
    } else if (is_list()) {
        for (const Attribute& item : as_list()) {
            values.push_back(item.as_real());
        }
    } else {
        values.push_back(as_real());
    }
    return values;
}

bool Attribute::operator==(const Attribute& other) const {
    if (is_array() && other.is_array()) {
        return as_array() == other.as_array();
    }
    return value_ == other.value_ ||
           (is_real() && other.is_real() && std::isnan(as_real()) && std::isnan(other.as_real()));
}

std::string to_string(const Attribute& attribute) {
    if (attribute.is_list()) {
        constexpr std::size_t kMost = 16;
        const Attribute::List& items = attribute.as_list();
        const std::span shown(items.data(), std::min(items.size(), kMost));
        return "[" + join(shown, ", ", [](const Attribute& item) { return to_string(item); }) +
               (items.size() > kMost ? ", …]" : "]");
    }
    if (attribute.is_array()) {
        const Array& array = attribute.as_array();
        return std::string(trim(to_string(array.type()) + " " + array.preview()));
    }
    if (attribute.is_real()) {
        // ONNX stores float32, whose exact decimal form would bury the number that the author wrote.
        const double value = attribute.as_real();
        const bool narrow = std::fabs(value) < 3e38 && static_cast<float>(value) == value;
        return narrow ? format_real(static_cast<float>(value)) : format_real(value);
    }
    if (attribute.is_bool()) {
        return attribute.as_integer() != 0 ? "true" : "false";
    }
    if (attribute.is_integer()) {
        return std::to_string(attribute.as_integer());
    }
    return attribute.is_text() ? attribute.as_text() : "None";
}

Attributes::Attributes(std::initializer_list<Entry> entries) {
    for (const Entry& entry : entries) {
        set(entry.first, entry.second);
    }
}

void Attributes::set(std::string name, Attribute value) {
    const auto at = position(entries_, name);
    if (at != entries_.end() && at->first == name) {
        at->second = std::move(value);
    } else if (constexpr std::int64_t kMost = 1000; std::ssize(entries_) == kMost) {
        throw InputError("a node has more than " + plural(kMost, "attribute"));
    } else {
        entries_.emplace(at, std::move(name), std::move(value));
    }
}

void Attributes::erase(std::string_view name) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.first == name; });
}

const Attribute* Attributes::find(std::string_view name) const {
    const auto at = position(entries_, name);
    return at != entries_.end() && at->first == name && !at->second.is_none() ? &at->second : nullptr;
}

const Attribute& Attributes::at(std::string_view name) const {
    const Attribute* attribute = find(name);
    if (attribute == nullptr) {
        throw InputError("attribute " + quoted(name) + " is missing");
    }
    return *attribute;
}

std::int64_t Attributes::integer(std::string_view name, std::int64_t otherwise) const {
    return read_or(*this, name, otherwise, &Attribute::as_integer);
}

double Attributes::real(std::string_view name, double otherwise) const {
    return read_or(*this, name, otherwise, &Attribute::as_real);
}

bool Attributes::flag(std::string_view name, bool otherwise) const {
    return integer(name, otherwise ? 1 : 0) != 0;
}

std::string Attributes::text(std::string_view name, std::string_view otherwise) const {
    return read_or(*this, name, std::string(otherwise), &Attribute::as_text);
}

std::vector<std::int64_t> Attributes::integers(std::string_view name, std::vector<std::int64_t> otherwise) const {
    return read_or(*this, name, std::move(otherwise), &Attribute::as_integers);
}

std::string_view Attributes::peek_text(std::string_view name) const {
    const Attribute* attribute = find(name);
    return attribute != nullptr && attribute->is_text() ? std::string_view(attribute->as_text()) : std::string_view();
}

}  // namespace opscope
