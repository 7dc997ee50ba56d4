#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace opscope {

/// Keys keep the order in which they were added.
using Json = nlohmann::ordered_json;

/// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
inline std::string json_text(const Json& document) {
    return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace opscope
