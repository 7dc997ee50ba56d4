#include "graph/finding.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace opscope {
namespace {

constexpr std::array<std::string_view, 3> kNames{"note", "warning", "error"};

}  // namespace

std::string_view severity_name(Severity severity) {
    return kNames[static_cast<std::size_t>(severity)];
}

std::optional<Severity> parse_severity(std::string_view name) {
    const auto* found = std::ranges::find(kNames, name);
    return found == kNames.end() ? std::nullopt : std::optional(static_cast<Severity>(found - kNames.begin()));
}

std::string to_string(const Traffic& traffic) {
    constexpr double kMostBytes = 1e18;
    const auto bytes = static_cast<std::int64_t>(std::min(traffic.bytes, kMostBytes));
    return (traffic.is_guessed ? "about " : "") + format_bytes(bytes);
}

}  // namespace opscope
