#include "graph/finding.h"

#include <algorithm>
#include <array>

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

}  // namespace opscope
