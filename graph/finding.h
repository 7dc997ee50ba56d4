#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/node_path.h"
#include "graph/trace.h"

namespace opscope {

enum class Severity : std::uint8_t { Note, Warning, Error };

std::string_view severity_name(Severity severity);
std::optional<Severity> parse_severity(std::string_view name);

/// One cause of trouble, and what it reaches. Its texts are printable.
struct Finding {
    std::string rule;
    Severity severity = Severity::Warning;
    std::string message;
    std::string hint;
    NodePath node;                   ///< where it first shows
    std::vector<NodePath> affected;  ///< what it reaches, in graph order
    std::optional<Frame> source;     ///< the user's own line
    std::string subject;             ///< the name of the value at fault, where it has one
    double weight = 0;               ///< the elements involved, guessed where shapes are unknown; ranks findings
    std::string fingerprint;         ///< stays the same when other parts of the graph or the source change
    /// For a finding that stands for all those of one cause: every node where it is found, `node` first.
    std::vector<NodePath> members;
};

}  // namespace opscope
