#include "analysis/causes.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "analysis/check.h"
#include "analysis/outline/outline.h"
#include "analysis/rules/rule.h"
#include "base/hash.h"
#include "base/text.h"
#include "dialects/label.h"

namespace opscope {
namespace {

using Group = std::vector<const Finding*>;

std::string without_digits(std::string text) {
    std::erase_if(text, [](char c) { return c >= '0' && c <= '9'; });
    return text;
}

std::string source_text(const Finding& finding) {
    return finding.source ? printable(to_string(*finding.source)) : "";
}

std::string unnamed_cause(const Outline& outline, const Finding& finding) {
    Hash hash;
    hash.add(source_text(finding));
    if (const PartId part = outline.part_of(finding.node); outline.layer_of(part) != kNone) {
        hash.add(outline[outline[part].twin].path).add(without_digits(finding.message));
    } else {
        hash.add(finding.message);
    }
    return finding.rule + "-" + hash.hex().substr(0, 10);
}

/// The texts that differ and are not empty, in the order of the findings.
template <class Text>
std::vector<std::string> distinct(const Group& group, const Text& text_of) {
    std::vector<std::string> texts;
    std::unordered_set<std::string> seen{""};
    for (const Finding* finding : group) {
        if (std::string text = std::invoke(text_of, *finding); seen.insert(text).second) {
            texts.push_back(std::move(text));
        }
    }
    return texts;
}

/// "a, b and c", or "a, b, c and 2 more".
std::string listing(std::vector<std::string> items, std::size_t most) {
    if (items.size() > most + 1) {
        const std::string rest = format_count(static_cast<std::int64_t>(items.size() - most)) + " more";
        items.resize(most);
        items.push_back(rest);
    }
    if (items.size() < 2) {
        return join(items, "");
    }
    return join(std::span(items).first(items.size() - 1), ", ") + " and " + items.back();
}

class Merger {
public:
    /// The group is ranked.
    Merger(const Model& model, const Outline& outline, const Group& group)
        : model_(model), outline_(outline), group_(group), leaders_(leaders_of(group)) {}

    Finding merged() const {
        const auto summarised =
            std::ranges::find_if(leaders_, [](const Finding* each) { return !each->summary.empty(); });
        Finding whole = summarised != leaders_.end() ? **summarised : *leaders_[0];
        add_up(whole);
        whole.members = members(whole.node);
        whole.details.clear();
        const auto readiness = [](const Finding* each) {
            return std::pair(each->repair.is_safe(), each->repair.exists());
        };
        if (const Finding* readiest = std::ranges::max(group_, {}, readiness); readiest->repair.exists()) {
            whole.repair = readiest->repair;
        }
        if (leaders_.size() > 1) {
            describe_many(whole);
        }
        for (const std::string& effect : distinct(group_, [&](const Finding& each) { return effect_of(each); })) {
            whole.message += "; " + effect;
        }
        if (whole.seconds > 0) {
            whole.message += "; " + format_seconds(whole.seconds) + " in each run";
        }
        whole.other_rules =
            distinct(group_, [&](const Finding& each) { return each.rule == whole.rule ? "" : each.rule; });
        return whole;
    }

private:
    /// Those of the rule that says the most: a cause before its effects, and what was seen before what is foretold.
    static Group leaders_of(const Group& group) {
        const auto standing = [](const Finding* finding) {
            return std::pair(finding->effect.empty(), std::ranges::find(all_rules(), finding->rule, &Rule::name));
        };
        const std::string& rule = (*std::ranges::max_element(group, {}, standing))->rule;
        Group leaders = group;
        std::erase_if(leaders, [&](const Finding* finding) { return finding->rule != rule; });
        return leaders;
    }

    std::string effect_of(const Finding& finding) const {
        return finding.rule == leaders_[0]->rule ? "" : finding.effect;
    }
    std::string op_of(const Finding& finding) const {
        const NodeRef at = find_node(model_, finding.node).value();
        return printable(op_title(definition_of(at), at.node()));
    }

    void add_up(Finding& whole) const {
        whole.crossing = {};
        whole.seconds = 0;
        whole.affected.clear();
        std::map<std::string_view, double> weights;  // by rule, since several may count the same bytes
        for (const Finding* finding : leaders_) {
            whole.crossing += finding->crossing;
            whole.seconds += finding->seconds;
        }
        for (const Finding* finding : group_) {
            whole.severity = std::max(whole.severity, finding->severity);
            whole.affected.insert(whole.affected.end(), finding->affected.begin(), finding->affected.end());
            weights[finding->rule] += finding->weight;
            whole.weight = std::max(whole.weight, weights[finding->rule]);
        }
        std::ranges::sort(whole.affected);
        whole.affected.erase(std::unique(whole.affected.begin(), whole.affected.end()), whole.affected.end());
        // The first in the graph, since the heaviest may change with every edit.
        whole.fingerprint = (*std::ranges::min_element(leaders_, {}, &Finding::node))->fingerprint;
    }

    std::vector<NodePath> members(const NodePath& first) const {
        std::set<NodePath> others;
        for (const Finding* finding : group_) {
            if (effect_of(*finding).empty() && finding->node != first) {
                others.insert(finding->node);
            }
        }
        std::vector<NodePath> nodes{first};
        nodes.insert(nodes.end(), others.begin(), others.end());
        return nodes;
    }

    void describe_many(Finding& whole) const {
        constexpr std::size_t kMostDetails = 4;
        const std::int64_t count = std::ssize(whole.members);
        whole.scope = outline_.places(whole.members);
        if (!whole.summary.empty()) {
            whole.message =
                filled_in(whole.summary) + (count > 1 ? ": " + plural(count, "node") + layers_of(whole.members) : "");
        } else if (count > 1) {
            whole.message += "; found at " + plural(count, "node") + layers_of(whole.members);
        }
        if (!whole.summary.empty() && whole.crossing.bytes > 0) {
            whole.message += ", " + to_string(whole.crossing) + " crossing";
        }
        whole.hint = whole.summary.empty() ? whole.hint : hints();
        const auto detail = [](const Finding& each) { return each.summary.empty() ? "" : join(each.details, "; "); };
        whole.details = distinct(leaders_, detail);
        whole.details.resize(std::min(whole.details.size(), kMostDetails));
        if (const std::vector<std::string> ops = op_counts(); ops.size() > 1) {
            whole.details.push_back(listing(ops, 5));
        }
        const auto other_line = [&](const Finding& each) {
            return each.source == whole.source ? "" : source_text(each);
        };
        if (const std::vector<std::string> lines = distinct(leaders_, other_line); !lines.empty()) {
            whole.details.push_back("also at " + listing(lines, 3));
        }
    }

    std::string filled_in(const std::string& summary) const {
        const auto op = [&](const Finding& each) { return each.summary.empty() ? "" : op_of(each); };
        if (contains(summary, "{ops}")) {
            return replace_all(summary, "{ops}", listing(distinct(leaders_, op), 3));
        }
        const auto subject = [](const Finding& each) {
            return each.subject.empty() ? "a constant" : quoted(each.subject);
        };
        return replace_all(summary, "{subjects}", listing(distinct(leaders_, subject), 1));
    }

    /// Only where all nodes lie in repeats of one block.
    std::string layers_of(const std::vector<NodePath>& nodes) const {
        std::set<PartId> layers;
        for (const NodePath& node : nodes) {
            const PartId layer = outline_.layer_of(outline_.part_of(node));
            if (layer == kNone || (!layers.empty() && outline_[layer].twin != outline_[*layers.begin()].twin)) {
                return "";
            }
            layers.insert(layer);
        }
        return layers.size() > 1 ? " in " + plural(std::ssize(layers), "layer") : "";
    }

    /// Where the ops of one cause have different remedies, each remedy names its ops.
    std::string hints() const {
        constexpr std::size_t kMostHints = 3;
        std::vector<std::string> texts = distinct(leaders_, &Finding::hint);
        if (texts.size() < 2 || distinct(leaders_, [&](const Finding& each) { return op_of(each); }).size() < 2) {
            return leaders_[0]->hint;
        }
        texts.resize(std::min(texts.size(), kMostHints));
        return join(texts, "; ", [&](const std::string& hint) {
            const auto op = [&](const Finding& each) { return each.hint == hint ? op_of(each) : ""; };
            return fmt::format("for {}, {}", listing(distinct(leaders_, op), 3), hint);
        });
    }

    std::vector<std::string> op_counts() const {
        std::map<std::string, std::int64_t> counts;
        for (const Finding* finding : leaders_) {
            ++counts[op_of(*finding)];
        }
        std::vector<std::pair<std::string, std::int64_t>> ranked(counts.begin(), counts.end());
        std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
        std::vector<std::string> texts;
        for (const auto& [op, count] : ranked) {
            texts.push_back(format_count(count) + " " + op);
        }
        return texts;
    }

    const Model& model_;
    const Outline& outline_;
    const Group& group_;
    Group leaders_;
};

}  // namespace

void assign_causes(const Model& model, std::vector<Finding>& findings) {
    if (findings.empty()) {
        return;
    }
    const Outline outline(model);
    std::unordered_map<std::string, std::string> by_words;
    for (Finding& finding : findings) {
        finding.scope = outline.path_of(finding.node);
        const std::string cause = finding.cause.empty() ? unnamed_cause(outline, finding) : finding.cause;
        finding.cause = by_words.emplace(source_text(finding) + finding.message, cause).first->second;
    }
}

std::vector<Finding> merge_by_cause(const Model& model, const std::vector<Finding>& findings) {
    if (findings.empty()) {
        return {};
    }
    std::vector<Group> groups;
    std::unordered_map<std::string_view, std::size_t> places;
    for (const Finding& finding : findings) {
        const std::size_t place =
            finding.cause.empty() ? groups.size() : places.emplace(finding.cause, groups.size()).first->second;
        groups.resize(std::max(groups.size(), place + 1));
        groups[place].push_back(&finding);
    }
    const Outline outline(model);
    std::vector<Finding> merged;
    for (const Group& group : groups) {
        merged.push_back(Merger(model, outline, group).merged());
    }
    rank(merged);
    return merged;
}

}  // namespace opscope
