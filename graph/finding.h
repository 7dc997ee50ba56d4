#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/node_path.h"
#include "graph/repair.h"
#include "graph/trace.h"

namespace opscope {

enum class Severity : std::uint8_t { Note, Warning, Error };

std::string_view severity_name(Severity severity);
std::optional<Severity> parse_severity(std::string_view name);

/// Bytes that are copied between host and device in one run.
struct Traffic {
    double bytes = 0;
    bool is_guessed = false;  ///< a size that the graph leaves open has a part in it

    Traffic& operator+=(const Traffic& more) {
        bytes += more.bytes;
        is_guessed = is_guessed || more.is_guessed;
        return *this;
    }
};

/// "4.10 MiB", or "about 4.10 MiB" for a guess.
std::string to_string(const Traffic& traffic);

/// Trouble at one node, and what it reaches; or, once merged, at all nodes that share a cause. Its texts are printable.
struct Finding {
    std::string rule;
    Severity severity = Severity::Warning;
    std::string message;
    std::string hint;
    NodePath node;                   ///< where it first shows
    std::vector<NodePath> affected;  ///< what it reaches, in graph order
    std::optional<Frame> source;     ///< the user's own line
    std::string subject;             ///< the name of the value at fault, where it has one
    std::string scope;               ///< the path in the outline; once merged, a phrase for all its places
    std::string fingerprint;         ///< stays the same when other parts of the graph or the source change

    double seconds = 0;  ///< of the affected nodes in one run, by a profile; ranks findings first
    double weight = 0;   ///< the bytes involved, guessed where shapes are unknown; ranks them next
    Traffic crossing;

    /// The same for findings that one change would mend, even under different rules.
    std::string cause;
    /// The cause in words that hold for all of its nodes. "{ops}" and "{subjects}" stand for lists of those.
    std::string summary;
    /// For a finding that only follows from another of its cause: what it adds to that one's message.
    std::string effect;
    /// What an earlier release reported in its place. A baseline or a suppression of one of those accepts this too.
    std::vector<Finding> replaces;
    /// What to add, a line each, when the summary takes the place of the message.
    std::vector<std::string> details;
    Repair repair;

    // Only a finding that stands for all those of one cause has these.
    std::vector<NodePath> members;         ///< every node where it is found, `node` first
    std::vector<std::string> other_rules;  ///< that found the same cause
};

}  // namespace opscope
