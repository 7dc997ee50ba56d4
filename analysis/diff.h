#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graph/change.h"
#include "graph/finding.h"
#include "graph/profile.h"

namespace opscope {

struct DiffOptions {
    /// Compare the values of weights too, and not only their types and shapes.
    bool weights = false;
};

/// How much a change should worry a reviewer.
enum class Danger : std::uint8_t {
    Plumbing,   ///< casts, constants and shape arithmetic that came or went
    Precision,  ///< the same computation in another type, by other ops or with other weights
    Behaviour,  ///< it computes something else
    Interface,  ///< callers have to change
    Hidden,     ///< results change although nobody asked for that, as when a constant does not fit its new type
};

/// One way in which a node differs. The texts are printable.
struct Difference {
    std::string what;  ///< "attribute", "formula", "constant", "weight", "input", "type" or "device"
    std::string name;  ///< which attribute or value; may be empty
    std::string before;
    std::string after;
    bool is_retyping = false;  ///< the same thing in another element type
    /// The same words wherever this happens, so without names and sizes: "weight float32 → uint8".
    std::string gist;
    Danger danger = Danger::Behaviour;
    std::string why;            ///< for a hidden danger
    bool is_of_values = false;  ///< a weight, or a table of data, holds other numbers

    /// "constant 2.5 → 3.5".
    std::string text() const;
    /// The gist where there is one, and otherwise the text.
    std::string brief() const { return gist.empty() ? text() : gist; }
    bool operator==(const Difference&) const = default;
};

/// The most dangerous first. Where there are many it leaves some out, but it never cuts one short.
std::string differences_text(std::vector<Difference> differences, std::string (Difference::*words)() const);

struct NodeChange {
    ChangeKind kind = ChangeKind::Changed;
    NodePath old_node;  ///< empty for an added node
    NodePath new_node;  ///< empty for a removed node
    std::vector<Difference> differences;
    bool is_consequence = false;  ///< it followed, or it is a cast that a change of type made necessary
};

/// What a person did, as far as the graphs show it: one constant may change many nodes, and one line add many.
struct Edit {
    ChangeKind kind = ChangeKind::Changed;
    std::string summary;
    std::vector<std::size_t> changes;  ///< into Diff::changes; empty for an edit to the inputs or outputs alone
    std::int64_t followers = 0;        ///< nodes after it whose type or device changed because of it
    std::optional<Frame> source;
    bool is_of_interface = false;  ///< of the inputs or the outputs of the whole model
};

struct GraphMatch;

struct Diff {
    std::vector<NodeChange> changes;
    std::vector<Edit> edits;
    std::shared_ptr<const GraphMatch> match;
    /// The printable names of weights whose values differ. Without DiffOptions::weights these are no changes.
    std::vector<std::string> other_values;
    /// The first reader of each of those that a node holds as a constant, in the new graph.
    std::vector<NodePath> other_value_readers;
    /// Weights whose values one of the files leaves out.
    std::int64_t unknown_values = 0;

    std::int64_t count(ChangeKind kind) const;
};

/// Matches nodes by structure and by stable names, through inner graphs, in near-linear time.
/// Throws InputError for two families.
Diff diff(const Model& old_model, const Model& new_model, const DiffOptions& options = {});

/// The node of the new graph that an old one became, if any.
std::optional<NodePath> counterpart(const Model& old_model, const Model& new_model, const Diff& diff,
                                    const NodePath& old_node);

/// Both versions as one graph to draw.
Comparison comparison(const Model& old_model, const Model& new_model, const Diff& diff);

/// Where a node of the new graph lies in the merged one. The ids differ only in a second branch that follows a
/// branch with removed nodes.
NodePath merged_path(const Model& new_model, const Model& merged, const NodePath& new_node);

struct FindingsDiff {
    std::vector<Finding> appeared;
    std::vector<Finding> fixed;
    std::int64_t unchanged = 0;
};

FindingsDiff diff_findings(const Model& old_model, const Model& new_model, const Diff& diff,
                           std::vector<Finding> old_findings, std::vector<Finding> new_findings);

/// The seconds of one call of the graph, before and after.
struct TimeChange {
    NodePath old_node;
    NodePath new_node;
    double before = 0;
    double after = 0;
    double spread = 0;  ///< the two standard deviations together; 0 when neither profile measured one

    bool is_significant() const;
};

struct ProfileDiff {
    TimeChange total;
    std::int64_t peak_before = 0;
    std::int64_t peak_after = 0;
    /// Added and removed nodes, and those whose time changed beyond the spread; the largest change first.
    std::vector<TimeChange> nodes;
};

ProfileDiff diff_profiles(const Model& old_model, const Model& new_model, const Diff& diff, const Profile& old_profile,
                          const Profile& new_profile);

}  // namespace opscope
