// The first lines of a review.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "analysis/cost.h"
#include "analysis/diff/summary_parts.h"
#include "analysis/variables/changes.h"
#include "base/text.h"
#include "dialects/dialect.h"
#include "dialects/label.h"

namespace opscope {
namespace {

constexpr std::size_t kMostEditLines = 5;

std::string in_places(const std::string& places) {
    return places.empty() ? "" : ", in " + places;
}

/// Tells the edits in a few lines. All that was added is one line, and so is all that was removed.
class EditLines {
public:
    EditLines(const OutlinedModel& before, const OutlinedModel& after, const Diff& diff)
        : before_(before), after_(after), diff_(diff) {}

    std::vector<std::string> tell(const std::vector<EditGroup>& groups) const {
        std::vector<std::string> lines;
        std::vector<ChangeKind> told;
        std::int64_t untold = 0;
        for (const EditGroup& group : groups) {
            const bool is_lone = group.kind != ChangeKind::Changed && !group.edits[0].changes.empty();
            if (group.danger == Danger::Interface || (is_lone && std::ranges::count(told, group.kind) > 0)) {
                continue;
            }
            if (lines.size() == kMostEditLines) {
                ++untold;
            } else if (is_lone) {
                told.push_back(group.kind);
                lines.push_back(lone_line(groups, group.kind));
            } else {
                lines.push_back(line_of(group));
            }
        }
        if (untold > 0) {
            lines.push_back(fmt::format("and {} of edit", plural(untold, "more kind")));
        }
        return lines;
    }

private:
    static std::string line_of(const EditGroup& group) {
        const std::string verb = group.kind == ChangeKind::Added ? "added " : "removed ";
        const std::optional<Frame> source = group.merged().source;
        std::string text = (group.kind == ChangeKind::Changed ? "" : verb) + group.gist + in_places(group.places);
        if (source) {
            text += ", at " + printable(to_string(*source).substr(source->file.find_last_of("/\\") + 1));
        }
        return group.danger == Danger::Hidden ? text + ": " + group.detail : text;
    }

    /// Plumbing is named only where there is nothing else.
    std::string lone_line(const std::vector<EditGroup>& groups, ChangeKind kind) const {
        const OutlinedModel& side = kind == ChangeKind::Added ? after_ : before_;
        std::vector<NodePath> nodes;
        std::map<std::string, std::int64_t> ops;
        for (const EditGroup& group : groups) {
            if (group.kind != kind || group.danger == Danger::Interface ||
                (group.danger == Danger::Plumbing && !nodes.empty())) {
                continue;
            }
            for (const std::size_t index : group.merged().changes) {
                const NodeChange& change = diff_.changes[index];
                nodes.push_back(kind == ChangeKind::Added ? change.new_node : change.old_node);
                ++ops[op_word(find_node(side.model, nodes.back()).value())];
            }
        }
        return (kind == ChangeKind::Added ? "added " : "removed ") + count_words(ops) + in_places(side.places(nodes));
    }

    const OutlinedModel& before_;
    const OutlinedModel& after_;
    const Diff& diff_;
};

/// The commonest change of the element type of results.
std::string retyped_line(const OutlinedModel& after, const Diff& diff) {
    std::map<std::string, std::vector<NodePath>> nodes;
    for (const NodeChange& change : diff.changes) {
        const auto type = std::ranges::find(change.differences, "type", &Difference::what);
        if (type != change.differences.end() && type->danger == Danger::Precision) {
            nodes[type->gist.substr(type->what.size() + 1)].push_back(change.new_node);
        }
    }
    const auto commonest = std::ranges::max_element(nodes, {}, [](const auto& each) { return each.second.size(); });
    if (commonest == nodes.end() || diff.count(ChangeKind::Followed) == 0) {
        return "";
    }
    return fmt::format("the results of {}: {}{}", plural(std::ssize(commonest->second), "node"), commonest->first,
                       in_places(after.places(commonest->second)));
}

/// Collects what changed in lines, and what did not in one list.
struct SizeLines {
    std::vector<std::string> changed;
    std::vector<std::string> same;

    void add(std::string_view noun, const std::string& before, const std::string& after, double old_count,
             double new_count) {
        // Two formulas may well give one number for the guessed sizes.
        if (before != after) {
            changed.push_back(fmt::format("{}: {} → {}", noun, before, after));
        } else if (old_count != new_count) {
            const std::string_view way = new_count > old_count ? "more" : "fewer";
            changed.push_back(
                fmt::format("{}: {}, {} {}", noun, after, short_count(std::abs(new_count - old_count)), way));
        } else if (old_count > 0) {
            same.push_back(fmt::format("{} ({})", noun, after));
        }
    }
};

std::string arithmetic_text(const Costs& costs) {
    constexpr std::size_t kLongest = 64;
    const std::string text = multiply_adds_text(costs.total(), kLongest);
    return text + (costs.unknown_nodes() > 0 ? " without unknown ops" : "");
}

std::vector<std::string> size_lines(const Model& old_model, const Model& new_model,
                                    const std::vector<std::string>& interface) {
    const Costs old_costs(old_model);
    const Costs new_costs(new_model);
    const Cost& before = old_costs.total();
    const Cost& after = new_costs.total();
    const auto old_parameters = static_cast<double>(before.parameters);
    const auto new_parameters = static_cast<double>(after.parameters);
    SizeLines lines;
    lines.add("parameters", short_count(old_parameters), short_count(new_parameters), old_parameters, new_parameters);
    lines.add("weights", weight_bytes_text(before.weight_bytes), weight_bytes_text(after.weight_bytes),
              static_cast<double>(before.weight_bytes), static_cast<double>(after.weight_bytes));
    lines.add("multiply-adds", arithmetic_text(old_costs), arithmetic_text(new_costs), before.estimate, after.estimate);
    lines.changed.insert(lines.changed.end(), interface.begin(), interface.end());
    if (interface.empty()) {
        lines.same.emplace_back("inputs and outputs");
    }
    if (!lines.same.empty()) {
        lines.changed.push_back("the same: " + join(lines.same, ", "));
    }
    return lines.changed;
}

bool has_only_other_values(const Diff& diff) {
    const auto is_of_values = [](const NodeChange& change) {
        return change.kind == ChangeKind::Changed && std::ranges::all_of(change.differences, &Difference::is_of_values);
    };
    const auto has_no_nodes = [](const Edit& edit) { return edit.changes.empty(); };
    return (!diff.changes.empty() || !diff.other_values.empty()) && std::ranges::all_of(diff.changes, is_of_values) &&
           std::ranges::none_of(diff.edits, has_no_nodes);
}

/// A shared variable may hold a weight or a data set, and a Theano graph keeps no weights in constants.
std::string values_verdict(const Model& model, const Diff& diff) {
    const auto is_of_constant = [](const NodeChange& change) { return change.differences[0].what != "weight"; };
    const auto constants = std::ranges::count_if(diff.changes, is_of_constant);
    if (constants == std::ssize(diff.changes) && diff.other_values.empty()) {
        return "only data differ";
    }
    const bool may_be_data = constants > 0 || !dialect_of(model).weights_are_constants;
    return may_be_data ? "only weights or data differ" : "only weights differ";
}

std::string nodes_verdict(const Diff& diff) {
    std::vector<std::string> parts;
    for (const auto& [kind, verb] : {std::pair(ChangeKind::Added, "added"),
                                     {ChangeKind::Removed, "removed"},
                                     {ChangeKind::Changed, "changed"},
                                     {ChangeKind::Followed, "followed"}}) {
        if (const std::int64_t count = diff.count(kind); count > 0) {
            parts.push_back((parts.empty() ? plural(count, "node") : format_count(count)) + " " + verb);
        }
    }
    return parts.empty() ? "no node changed" : join(parts, ", ");
}

void add_value_lines(const Model& model, const Diff& diff, std::vector<std::string>& lines) {
    const std::string_view noun = dialect_of(model).weights_are_constants ? "weight" : "shared variable";
    if (!diff.other_values.empty()) {
        const std::string places = OutlinedModel{model, Outline(model)}.places(diff.other_value_readers);
        lines.push_back(fmt::format("other values in {}: {}{}; --weights compares them",
                                    plural(std::ssize(diff.other_values), noun), first_few(diff.other_values),
                                    in_places(places)));
    }
    if (diff.unknown_values > 0) {
        lines.push_back(fmt::format("not compared: the values of {}, which a file leaves out",
                                    plural(diff.unknown_values, "stored array")));
    }
}

void tell_of_variables(const Diff& diff, DiffSummary& summary) {
    constexpr std::array kVerbs{"added", "removed", "changed"};
    std::vector<std::string> parts;
    for (const ChangeKind kind : {ChangeKind::Changed, ChangeKind::Added, ChangeKind::Removed}) {
        if (const auto count = std::ranges::count(summary.variables, kind, &VariableChange::kind)) {
            parts.push_back((parts.empty() ? plural(count, "variable") : format_count(count)) + " " +
                            kVerbs[static_cast<std::size_t>(kind)]);
        }
    }
    summary.verdict = join(parts, ", ");
    summary.edit_lines.clear();
    for (const VariableChange& change : summary.variables) {
        const std::string verb =
            change.kind == ChangeKind::Changed ? "" : kVerbs[static_cast<std::size_t>(change.kind)] + std::string(" ");
        summary.edit_lines.push_back(verb + printable(change.name) + ": " + change.summary);
    }
    summary.effect_lines.clear();
    if (!diff.changes.empty()) {
        summary.effect_lines.push_back("in the graph: " + nodes_verdict(diff));
    }
}

}  // namespace

std::string op_word(const NodeRef& at) {
    constexpr std::size_t kLongest = 40;
    if (definition_of(at).has(Trait::MapsScalarOp)) {
        const std::string label = op_label(at.scope.model(), at.scope.graph(), at.node(), kLongest);
        return contains(label, " ") ? "[" + label + "]" : label;
    }
    return shorten(printable(at.node().op), kLongest);
}

std::string count_words(const std::map<std::string, std::int64_t>& counts) {
    constexpr std::size_t kMostNamed = 4;
    std::vector<std::pair<std::string, std::int64_t>> sorted(counts.begin(), counts.end());
    std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
    std::vector<std::string> parts;
    std::int64_t rest = 0;
    for (const auto& [word, count] : sorted) {
        if (parts.size() == kMostNamed) {
            rest += count;
        } else {
            parts.push_back(count > 1 ? format_count(count) + " " + word : word);
        }
    }
    return join(parts, ", ") + (rest > 0 ? " and " + format_count(rest) + " more" : "");
}

std::string first_few(const std::vector<std::string>& words) {
    constexpr std::size_t kEnough = 50;
    std::string text;
    std::size_t named = 0;
    for (; named < words.size() && text.size() < kEnough; ++named) {
        text += (named > 0 ? ", " : "") + words[named];
    }
    const auto rest = static_cast<std::int64_t>(words.size() - named);
    return rest > 0 ? text + " and " + format_count(rest) + " more" : text;
}

DiffSummary summarise(const Model& old_model, const Model& new_model, const Diff& diff) {
    // A printout leaves out types, weights and the inputs that nothing reads.
    const bool are_whole = !is_text_dump(old_model) && !is_text_dump(new_model);
    const std::vector<std::string> interface =
        are_whole ? interface_changes(old_model, new_model) : std::vector<std::string>();
    DiffSummary summary;
    if (!diff.edits.empty()) {
        const OutlinedModel before{old_model, Outline(old_model)};
        const OutlinedModel after{new_model, Outline(new_model)};
        summary.groups = group_edits(before, after, diff);
        summary.edit_lines = EditLines(before, after, diff).tell(summary.groups);
        if (std::string line = retyped_line(after, diff); !line.empty()) {
            summary.effect_lines.push_back(std::move(line));
        }
    }
    if (old_model.statistical && new_model.statistical) {
        summary.variables = variable_changes(old_model, new_model);
        if (!summary.variables.empty()) {
            tell_of_variables(diff, summary);
            return summary;
        }
    }
    add_value_lines(new_model, diff, summary.effect_lines);
    summary.is_same_graph = interface.empty() && (diff.edits.empty() || has_only_other_values(diff));
    if (summary.is_same_graph) {
        summary.verdict = has_only_other_values(diff) ? values_verdict(new_model, diff) : "the graph did not change";
        return summary;
    }
    const bool has_same_variables = old_model.statistical && new_model.statistical;
    summary.verdict = (has_same_variables ? "no variable changed, but " : "") + nodes_verdict(diff);
    if (are_whole) {
        std::ranges::move(size_lines(old_model, new_model, interface), std::back_inserter(summary.effect_lines));
    }
    return summary;
}

std::vector<std::string> DiffSummary::lines() const {
    std::vector<std::string> all;
    if (is_same_graph) {
        all.push_back(verdict);
    }
    all.insert(all.end(), edit_lines.begin(), edit_lines.end());
    all.insert(all.end(), effect_lines.begin(), effect_lines.end());
    return all;
}

}  // namespace opscope
