#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"

// The JSON of an archive. Its objects have thousands of keys, so they are not kept in order.
namespace opscope::torch {

using Document = nlohmann::json;

inline std::int64_t whole_number(const Document& item) {
    if (!item.is_number_integer()) {
        throw InputError("a whole number was expected, not " +
                         (item.is_number() ? item.dump() : std::string("a ") + item.type_name()));
    }
    return item.get<std::int64_t>();
}

inline const std::string& text_of(const Document& item) {
    return item.get_ref<const std::string&>();
}

/// Null when the object lacks the key, or holds null there.
inline const Document* member(const Document& object, const std::string& key) {
    const auto found = object.find(key);
    return found != object.end() && !found->is_null() ? &*found : nullptr;
}

/// The one key of an object that stands for a choice, such as {"as_int": 3}, and its value.
inline std::pair<const std::string&, const Document&> choice_of(const Document& item) {
    if (!item.is_object() || item.size() != 1) {
        throw InputError("an object with one key was expected");
    }
    return {item.begin().key(), item.begin().value()};
}

/// Calls `read`, and puts `place` in front of whatever it finds wrong.
template <class Place, class Read>
auto within(const Place& place, const Read& read) {
    try {
        return read();
    } catch (const InputError& error) {
        throw InputError(place() + ": " + error.what());
    } catch (const Document::exception& error) {
        const std::string_view what = error.what();
        throw InputError(place() + ": " + shorten(printable(trim(what.substr(what.find(']') + 1))), 200));
    }
}

}  // namespace opscope::torch
