#pragma once

#include <string>

#include "analysis/flow.h"
#include "analysis/library_code.h"
#include "graph/finding.h"

// How findings speak of values and nodes.
namespace opscope {

/// The slot that this one is a view, a copy or a relay of, as far back as that keeps it the same thing to a user.
Flow::SlotId origin_of(const Flow& flow, Flow::SlotId slot);

/// The name that the user would know the value by, or nothing. `blamed` is the line of the finding.
std::string user_name(const Flow& flow, Flow::SlotId slot, const Frame* blamed = nullptr);

/// "'counts'", "constant 0.5", "a shape", "the result of Dot22".
std::string describe_value(const Flow& flow, Flow::SlotId slot, const Frame* blamed = nullptr);

/// "Sum{axis=1}", or "Elemwise tanh(i0)".
std::string describe_node(const Flow& flow, Flow::SiteId site);

/// The user's line for a node; where rewrites have left `source_of` nothing, that of a node which feeds it. May be
/// null.
const Frame* blame(const Flow& flow, Flow::SiteId site);

/// Where an installed package, and not the user's own line, wrote the node.
std::optional<LibraryCode> library_code_at(const Flow& flow, Flow::SiteId site);

/// The words that add this to a finding's message.
std::string in_library(const LibraryCode& library, const Finding& finding);

/// What findings are ranked by, where the graph does not say.
inline constexpr double kUnknownAxis = 64;
inline constexpr double kLikelySteps = 64;

/// The number of elements, with a guess for each axis of unknown size.
double estimated_elements(const Value& value);
double estimated_bytes(const Value& value);

/// A finding at this node, with its source line.
Finding finding_at(const Flow& flow, Flow::SiteId site);

}  // namespace opscope
