// Puts the edits that repeat together, and ranks them.
#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "analysis/diff/replacements.h"
#include "analysis/diff/summary_parts.h"
#include "base/text.h"
#include "dialects/label.h"
#include "dialects/source.h"

namespace opscope {
namespace {

std::string without_digits(std::string text) {
    std::erase_if(text, [](char letter) { return letter >= '0' && letter <= '9'; });
    return text;
}

/// Whether it only moves, converts or counts, as exporters and converters do without being asked.
bool is_plumbing(const NodeRef& at) {
    const OpDefinition& definition = definition_of(at);
    const std::vector<ValueId>& outputs = at.node().outputs;
    const Type* type = outputs.empty() || outputs[0] == kNone ? nullptr : &at.scope.value(outputs[0]).type;
    const bool gives_sizes = type != nullptr && type->dtype == DType::Int64 && type->elements().has_value() &&
                             type->rank() <= 1 && definition.kind != OpKind::Reduction;
    return gives_sizes || definition.has(Trait::HoldsConstant) || definition.has(Trait::Casts) ||
           definition.has(Trait::Relabels) || definition.has(Trait::AddsAxes);
}

Danger danger_of_lone(const NodeRef& at) {
    if (definition_of(at).has(Trait::Quantizes) || definition_of(at).has(Trait::Dequantizes)) {
        return Danger::Precision;
    }
    return is_plumbing(at) ? Danger::Plumbing : Danger::Behaviour;
}

class EditGrouper {
public:
    EditGrouper(const OutlinedModel& before, const OutlinedModel& after, const Diff& diff)
        : before_(before), after_(after), diff_(diff), is_replaced_(diff.changes.size()) {
        for (std::size_t index = 0; index < diff.changes.size(); ++index) {
            const NodeChange& change = diff.changes[index];
            if (change.kind == ChangeKind::Removed) {
                removed_[change.old_node] = index;
            } else if (change.kind == ChangeKind::Added) {
                added_[change.new_node] = index;
            }
        }
    }

    std::vector<EditGroup> group() {
        for (const Replacement& replacement : find_replacements(before_.model, after_.model, diff_)) {
            add_replacement(replacement);
        }
        for (const Edit& edit : diff_.edits) {
            if (edit.changes.empty() || edit.is_of_interface) {
                add_edge_edit(edit);
            } else if (edit.kind == ChangeKind::Changed) {
                add_change(edit);
            } else {
                add_lone_nodes(edit);
            }
        }
        std::ranges::stable_sort(drafts_, std::greater(),
                                 [](const Draft& draft) { return std::pair(draft.group.danger, draft.reach); });
        std::vector<EditGroup> groups;
        for (Draft& draft : drafts_) {
            groups.push_back(finish(draft));
        }
        return groups;
    }

private:
    enum class Form : std::uint8_t { Replacement, Change, LoneNodes, Edge };

    struct Draft {
        EditGroup group;
        Form form = Form::Change;
        std::string words;                            ///< that hold for every repeat
        std::map<std::string, std::int64_t> helpers;  ///< the ops that came with it, or that it happened to
        std::int64_t reach = 0;
    };

    NodeRef node_of(std::size_t change) const {
        const NodeChange& of = diff_.changes[change];
        return (of.new_node.empty() ? find_node(before_.model, of.old_node) : find_node(after_.model, of.new_node))
            .value();
    }

    Draft& add(Form form, const std::string& words, Danger danger, Edit edit) {
        const std::string key = fmt::format("{} {} {}", static_cast<int>(form), static_cast<int>(edit.kind), words);
        const auto [place, is_new] = places_.try_emplace(key, drafts_.size());
        if (is_new) {
            drafts_.push_back({{edit.kind, danger}, form, words});
        }
        Draft& draft = drafts_[place->second];
        draft.group.danger = std::max(draft.group.danger, danger);
        draft.reach += std::ssize(edit.changes) + edit.followers;
        draft.group.edits.push_back(std::move(edit));
        return draft;
    }

    /// The nodes that give a replacement its name: the products, or else all that is no plumbing.
    std::vector<std::size_t> main_nodes(const std::vector<std::size_t>& changes, bool by_products) const {
        std::vector<std::size_t> chosen;
        std::ranges::copy_if(changes, std::back_inserter(chosen), [&](std::size_t change) {
            return by_products ? is_product(change) : !is_plumbing(node_of(change));
        });
        return chosen;
    }

    bool is_product(std::size_t change) const { return definition_of(node_of(change)).kind == OpKind::LinearAlgebra; }

    /// "Sigmoid+Mul".
    std::string chain_text(const std::vector<std::size_t>& changes) const {
        constexpr std::size_t kMostNamed = 4;
        const std::span named = std::span(changes).first(std::min(changes.size(), kMostNamed));
        const std::string text = join(named, "+", [&](std::size_t change) { return op_word(node_of(change)); });
        return named.size() < changes.size() ? text + "+…" : text;
    }

    void add_replacement(const Replacement& replacement) {
        std::vector<std::size_t> removed;
        std::vector<std::size_t> added;
        for (const NodePath& path : replacement.removed) {
            removed.push_back(removed_.at(path));
        }
        for (const NodePath& path : replacement.added) {
            added.push_back(added_.at(path));
        }
        const auto has_product = [&](const std::vector<std::size_t>& changes) {
            return std::ranges::any_of(changes, [&](std::size_t change) { return is_product(change); });
        };
        const bool by_products = has_product(removed) && has_product(added);
        const std::vector<std::size_t> old_main = main_nodes(removed, by_products);
        const std::vector<std::size_t> new_main = main_nodes(added, by_products);
        const std::string old_words = chain_text(old_main);
        const std::string new_words = chain_text(new_main);
        if (old_main.empty() || new_main.empty() || old_words == new_words) {
            return;
        }
        const std::string words = old_words + " became " + new_words;
        const std::string& name = node_of(old_main.back()).node().name;
        Edit edit{ChangeKind::Changed, name.empty() ? words : quoted(name) + ": " + words, removed};
        edit.changes.insert(edit.changes.end(), added.begin(), added.end());
        if (const Frame* source = source_of(after_.model, node_of(new_main.back()).path())) {
            edit.source = *source;
        }
        for (const std::size_t change : edit.changes) {
            is_replaced_[change] = true;
        }
        Draft& draft = add(Form::Replacement, words, Danger::Behaviour, edit);
        for (const std::size_t change : added) {
            if (!std::ranges::binary_search(new_main, change)) {
                ++draft.helpers[op_word(node_of(change))];
            }
        }
    }

    void add_lone_nodes(Edit edit) {
        std::erase_if(edit.changes, [&](std::size_t change) { return is_replaced_[change]; });
        if (edit.changes.empty()) {
            return;
        }
        std::map<std::string, std::int64_t> ops;
        Danger danger = Danger::Plumbing;
        for (const std::size_t change : edit.changes) {
            ++ops[op_word(node_of(change))];
            danger = std::max(danger, danger_of_lone(node_of(change)));
        }
        // A line is an edit of its own. Without lines, the same ops are the same edit.
        std::string words = edit.source ? to_string(*edit.source) : "";
        if (danger == Danger::Precision) {
            words = "quantisation";
        } else if (!edit.source && danger == Danger::Behaviour) {
            words = join(ops, " ", [](const auto& entry) { return entry.first; });
        }
        edit.summary = count_words(ops);
        Draft& draft = add(Form::LoneNodes, words, danger, std::move(edit));
        for (const auto& [op, count] : ops) {
            draft.helpers[op] += count;
        }
    }

    void add_change(const Edit& edit) {
        const NodeChange& change = diff_.changes[edit.changes[0]];
        std::vector<Difference> differences = change.differences;
        // The type of a result follows from what else differs, and that of an input is an edit of its own.
        const auto is_type = [](const Difference& difference) {
            return difference.what == "type" || (difference.what == "input" && difference.danger == Danger::Precision);
        };
        if (!std::ranges::all_of(differences, is_type)) {
            std::erase_if(differences, is_type);
        }
        const Difference& worst = *std::ranges::max_element(differences, {}, &Difference::danger);
        const bool is_stored = worst.what == "weight" || worst.what == "constant";
        const NodeRef at = node_of(edit.changes[0]);
        const std::string op = is_stored || is_type(worst) ? "" : printable(at.node().op) + ": ";
        const bool is_converted = is_type(worst) && worst.danger == Danger::Precision && edit.source == std::nullopt;
        Draft& draft = add(Form::Change, op + differences_text(differences, &Difference::brief),
                           is_converted ? Danger::Plumbing : worst.danger, edit);
        draft.group.detail = worst.why;
    }

    /// The numbers in names do not count, as in past_key_values.3.key, but those in types do.
    void add_edge_edit(const Edit& edit) {
        const std::size_t name_end = edit.summary.rfind('\'') + 1;
        std::string words = without_digits(edit.summary.substr(0, name_end)) + edit.summary.substr(name_end);
        const Danger danger = edit.is_of_interface ? Danger::Interface : Danger::Behaviour;
        add(Form::Edge, words, edit.summary.starts_with("opset") ? Danger::Precision : danger, edit);
    }

    std::string places_of(const EditGroup& group) const {
        std::vector<NodePath> old_nodes;
        std::vector<NodePath> new_nodes;
        for (const Edit& edit : group.edits) {
            for (const std::size_t index : edit.changes) {
                const NodeChange& change = diff_.changes[index];
                if (change.kind == ChangeKind::Removed) {
                    old_nodes.push_back(change.old_node);
                } else {
                    new_nodes.push_back(change.new_node);
                }
            }
        }
        // A converter names what it adds as it likes, and the old nodes have the author's names.
        return old_nodes.empty() ? after_.places(new_nodes) : before_.places(old_nodes);
    }

    /// "17 weights float32 → float16", or "constant 0.1 → 0.2 at 6 nodes".
    static std::string with_count(const Draft& draft) {
        constexpr std::string_view kWeight = "weight";
        const std::int64_t edits = std::ssize(draft.group.edits);
        const std::int64_t nodes = std::ssize(draft.group.merged().changes);
        if (draft.words.starts_with("weight ")) {
            return plural(edits, kWeight) + draft.words.substr(kWeight.size());
        }
        return nodes > 1 ? draft.words + " at " + plural(nodes, "node") : draft.words;
    }

    static void word_change(Draft& draft) {
        constexpr std::size_t kLongestGist = 90;
        EditGroup& group = draft.group;
        const Edit& first = group.edits[0];
        const bool is_told_whole = group.edits.size() == 1 && group.danger != Danger::Hidden;
        const bool is_short = first.changes.size() == 1 && first.summary.size() <= kLongestGist;
        group.gist = is_told_whole && is_short ? first.summary : with_count(draft);
        group.headline = is_told_whole ? first.summary : draft.words;
        if (!is_told_whole && draft.words.starts_with("weight ")) {
            group.headline = group.gist;
        }
    }

    EditGroup finish(Draft& draft) const {
        EditGroup& group = draft.group;
        const std::int64_t times = std::ssize(group.edits);
        switch (draft.form) {
            case Form::Replacement:
                group.headline = times > 1 ? format_count(times) + " " + draft.words : draft.words;
                group.detail = draft.helpers.empty() ? "" : "with " + count_words(draft.helpers);
                break;
            case Form::LoneNodes: group.headline = count_words(draft.helpers); break;
            case Form::Change: word_change(draft); break;
            case Form::Edge:
                group.headline = group.edits[0].summary;
                group.detail = times > 1 ? fmt::format("and {} more like it", format_count(times - 1)) : "";
                break;
        }
        group.gist = group.gist.empty() ? group.headline : group.gist;
        group.places = draft.form == Form::Edge ? "" : places_of(group);
        return std::move(group);
    }

    const OutlinedModel& before_;
    const OutlinedModel& after_;
    const Diff& diff_;
    std::unordered_map<NodePath, std::size_t, NodePathHash> removed_;  ///< into Diff::changes
    std::unordered_map<NodePath, std::size_t, NodePathHash> added_;
    std::vector<bool> is_replaced_;  ///< by change
    std::vector<Draft> drafts_;
    std::unordered_map<std::string, std::size_t> places_;  ///< into drafts_
};

}  // namespace

Edit EditGroup::merged() const {
    Edit all{kind, headline, {}, 0, edits.front().source};
    for (const Edit& edit : edits) {
        all.changes.insert(all.changes.end(), edit.changes.begin(), edit.changes.end());
        all.followers += edit.followers;
        if (edit.source != all.source) {
            all.source.reset();
        }
    }
    return all;
}

std::vector<EditGroup> group_edits(const OutlinedModel& before, const OutlinedModel& after, const Diff& diff) {
    return EditGrouper(before, after, diff).group();
}

}  // namespace opscope
