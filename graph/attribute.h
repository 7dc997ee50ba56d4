#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "graph/array.h"

namespace opscope {

/// A parameter of an op: nothing (Python's None), a number, text, an array, or a list of these.
/// The `as_` functions throw InputError when the attribute holds something else.
class Attribute {
public:
    using List = std::vector<Attribute>;

    Attribute() = default;
    Attribute(bool value) : value_(value) {}
    template <std::integral Integer>
    Attribute(Integer value) : value_(static_cast<std::int64_t>(value)) {}
    Attribute(double value) : value_(value) {}
    Attribute(std::string value) : value_(std::move(value)) {}
    Attribute(const char* value) : value_(std::string(value)) {}
    Attribute(List value) : value_(std::move(value)) {}
    Attribute(Array value) : value_(std::make_shared<const Array>(std::move(value))) {}
    static Attribute of_integers(const std::vector<std::int64_t>& values);

    bool is_none() const { return std::holds_alternative<std::monostate>(value_); }
    bool is_bool() const { return std::holds_alternative<bool>(value_); }
    bool is_integer() const { return std::holds_alternative<std::int64_t>(value_); }
    bool is_real() const { return std::holds_alternative<double>(value_); }
    bool is_text() const { return std::holds_alternative<std::string>(value_); }
    bool is_list() const { return std::holds_alternative<List>(value_); }
    bool is_array() const { return std::holds_alternative<std::shared_ptr<const Array>>(value_); }

    /// Also takes a bool.
    std::int64_t as_integer() const;
    /// Also takes an integer or a bool.
    double as_real() const;
    const std::string& as_text() const;
    const List& as_list() const;
    const Array& as_array() const;
    /// A list of integers or an array; one integer gives a list of one.
    std::vector<std::int64_t> as_integers() const;
    std::vector<double> as_reals() const;

    /// NaN equals NaN here.
    bool operator==(const Attribute& other) const;

private:
    [[noreturn]] void mismatch(std::string_view wanted) const;

    std::variant<std::monostate, bool, std::int64_t, double, std::string, List, std::shared_ptr<const Array>> value_;
};

/// For people: "[1, x]", "0.5", "None". Long lists and arrays are cut.
std::string to_string(const Attribute& attribute);

/// Attributes by name, kept sorted. To the getters, an attribute that is None counts as absent.
/// They throw an InputError that names the attribute when it has the wrong kind.
class Attributes {
public:
    using Entry = std::pair<std::string, Attribute>;

    Attributes() = default;
    Attributes(std::initializer_list<Entry> entries);

    void set(std::string name, Attribute value);
    void erase(std::string_view name);

    /// Null when absent.
    const Attribute* find(std::string_view name) const;
    bool has(std::string_view name) const { return find(name) != nullptr; }
    /// Throws InputError when absent.
    const Attribute& at(std::string_view name) const;

    std::int64_t integer(std::string_view name, std::int64_t otherwise) const;
    double real(std::string_view name, double otherwise) const;
    bool flag(std::string_view name, bool otherwise = false) const;
    std::string text(std::string_view name, std::string_view otherwise = {}) const;
    std::vector<std::int64_t> integers(std::string_view name, std::vector<std::int64_t> otherwise = {}) const;

    /// Never throws: empty when the attribute is absent or is not text.
    std::string_view peek_text(std::string_view name) const;

    auto begin() const { return entries_.begin(); }
    auto end() const { return entries_.end(); }
    bool empty() const { return entries_.empty(); }
    bool operator==(const Attributes&) const = default;

private:
    std::vector<Entry> entries_;
};

}  // namespace opscope
