#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graph/node_path.h"

// How far the numbers of two runs are apart. Plain data: reports/agreement.h has the words. All texts are printable.
namespace opscope {

/// One output of both sides, compared element by element.
struct OutputError {
    std::string name;
    /// What the tolerance bounds: `absolute` over the reference's largest magnitude. For indices and text, at least
    /// the share of elements that differ. Infinite if the shapes differ, or only one side's element is finite.
    double error = 0;
    double absolute = 0;  ///< the largest difference
    double relative = 0;  ///< the length of the difference over that of the reference
    double cosine = 1;
    std::string remark;  ///< what the figures do not show, such as other shapes; may be empty
};

/// The result of a node of the first graph that has a partner on the other side.
struct PartnerError {
    NodePath node;
    NodePath partner;  ///< empty where the other side is a file of values
    /// The length of the difference over that of the reference, as an estimate. Infinite if only one is finite.
    double error = 0;
    double inherited = 0;  ///< the largest error among the nearest values with partners that it was computed from
    /// What it adds to that, if the two are independent, and as far as the values after it still show it.
    double added = 0;
    bool is_edited = false;  ///< the two graphs differ here
};

enum class DivergenceCause : std::uint8_t {
    Unknown,
    Overflow,
    Underflow,
    Invalid,     ///< only one side is finite
    Saturation,  ///< of a quantiser
    Weight,      ///< another weight
    Rounding,    ///< to a narrower type, or by a quantiser
    Edit,        ///< another op, attribute, constant or wiring
    Amplified,   ///< the node is the same on both sides, and magnifies a small error
    Random,
};

/// Where the error jumps, and then stays up until an output.
struct Divergence {
    std::size_t side = 0;  ///< 1 if only the second graph has the node
    NodePath node;
    PartnerError seen_at;  ///< the value that shows it
    DivergenceCause cause = DivergenceCause::Unknown;
    std::string reason;     ///< a sentence without its full stop; empty if the cause is unknown
    bool is_sudden = true;  ///< otherwise the error never jumps, and this is where it rises most
    /// The values just before `seen_at` that have no partner. The error may have begun at any of them.
    std::int64_t unpaired = 0;
    std::optional<std::int64_t> step;  ///< in a loop, how often the node had run before
};

struct SideCost {
    double seconds = 0;  ///< of one call
    double spread = 0;
    std::int64_t peak_bytes = 0;
};

struct Agreement {
    double tolerance = 0;
    std::vector<OutputError> outputs;
    std::array<std::optional<SideCost>, 2> costs;  ///< a file of values has none
    std::optional<Divergence> first_divergence;    ///< only if the outputs do not agree
    std::vector<PartnerError> partners;            ///< in the order of computing
    std::int64_t values = 0;                       ///< that the first graph computed, with or without a partner
    std::vector<std::string> notes;

    /// The largest among the outputs.
    double error() const;
    bool agrees() const { return error() <= tolerance; }
};

/// Two digits, as in "0.012" and "3.1e-07"; "0" and "inf" stand as they are.
std::string error_text(double error);

}  // namespace opscope
