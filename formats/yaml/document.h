#pragma once

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/unpack_budget.h"

namespace opscope::yaml {

/// One node of a YAML document. Its checks throw an InputError that starts with the line and column.
class Item {
public:
    enum class Kind : std::uint8_t { Null, Plain, Quoted, List, Map };
    struct Entry {
        const Item& key;
        const Item& value;
    };

    Kind kind = Kind::Null;
    int line = 0;
    int column = 0;
    std::string scalar;
    std::vector<const Item*> children;  ///< of a map: key, value, key, value

    bool is_null() const { return kind == Kind::Null; }
    bool is_scalar() const { return kind == Kind::Plain || kind == Kind::Quoted; }
    bool is_list() const { return kind == Kind::List; }
    bool is_map() const { return kind == Kind::Map; }

    [[noreturn]] void fail(const std::string& problem) const;

    const std::string& text() const;
    std::int64_t integer() const;
    bool flag() const;
    /// The items of a list. Null is an empty list, and anything else a list of one.
    std::vector<const Item*> items() const;
    /// Null is an empty map.
    std::vector<Entry> entries() const;

    /// Null when the map lacks the key.
    const Item* find(std::string_view key) const;
    const Item& at(std::string_view key) const;
    std::string text_of(std::string_view key) const;
    std::vector<const Item*> items_of(std::string_view key) const;
    std::vector<Entry> entries_of(std::string_view key) const;
    /// Refuses any other key, and suggests the nearest.
    void allow_keys(const std::vector<std::string_view>& keys) const;
};

/// The first document of a YAML text. Duplicate keys and aliases that form a cycle are refused.
class Document {
public:
    Document(std::string_view text, UnpackBudget& budget);
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;

    const Item& root() const { return items_.front(); }

private:
    std::deque<Item> items_;
};

/// The text as a scalar that reads back as the same text anywhere, in quotes only where it needs them.
std::string scalar(std::string_view text);
/// ", key: value" for a flow map, or nothing if the value is empty.
std::string text_key(std::string_view key, const std::string& value);

}  // namespace opscope::yaml
