#pragma once

#include <string>
#include <vector>

#include "analysis/cost.h"
#include "analysis/outline/outline.h"
#include "analysis/time_shares.h"
#include "reports/table.h"

namespace opscope {

/// The line that each node of a profile is charged to.
struct ChargedLines {
    std::vector<const Frame*> of_node;  ///< in the profile's order; null where there is none
    std::string remark;                 ///< for a title, if one line held nearly all and was passed
};

ChargedLines charge_lines(const Model& model, const Profile& profile, const TimeShares& shares);

/// A profile with all that its tables and its JSON work from. Borrows the model and the profile.
class ProfileView {
public:
    ProfileView(const Model& of_model, const Profile& of_profile, std::size_t most_rows);

    const Model& model;
    const Profile& profile;
    const std::size_t rows;  ///< of a table; 0 for all
    const TimeShares shares;
    const Outline outline;
    const Costs costs;
    const ChargedLines lines;
    /// By part, in one call: the seconds of its own nodes, and those with its children's.
    std::vector<double> own_seconds;
    std::vector<double> total_seconds;

    /// The parts that the node's own time in one call goes to: several only if it serves several variables.
    std::vector<std::pair<PartId, double>> charges_of(const NodePath& node) const;

    /// These take the seconds in one call.
    std::string share(double seconds) const;
    /// How often something runs in one call, given its total.
    std::string runs(std::int64_t calls) const;
    std::string label(const NodePath& node) const;
    /// Where the node is and what it is called, as far as the file says.
    std::string name(const NodePath& node) const;
    /// Empty for a table without rows.
    std::string section(std::string_view title, const Table& table) const;
};

/// "model.py:12", with as many of its folders as fit.
std::string short_place(const Frame& frame);

/// The line's own text, or else its function. Printable.
std::string code_at(const Frame& line);
/// What a table by op counts the node as. Printable.
std::string op_of_row(const NodeProfile& node);
/// What a call holds besides its nodes, where that shows in a share: a label and the seconds.
std::vector<std::pair<std::string, double>> times_of_no_node(const ProfileView& view, bool with_extra_ops);

// The tables. Each is empty where it has nothing to show.
std::string scope_times_table(const ProfileView& view);
std::string op_times_table(const ProfileView& view);
std::string node_times_table(const ProfileView& view);
std::string fused_ops_table(const ProfileView& view);
std::string line_times_table(const ProfileView& view);
std::string results_table(const ProfileView& view);
std::string ranges_table(const ProfileView& view);

}  // namespace opscope
