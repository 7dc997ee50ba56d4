#include "diagram/carry_over.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "analysis/diff.h"
#include "base/hash.h"

namespace opscope {
namespace {

/// Names for the elements that survive an edit elsewhere in the file.
std::vector<std::uint64_t> lasting_keys(const Hierarchy& hierarchy) {
    std::vector<std::uint64_t> keys;
    std::unordered_map<std::uint64_t, std::uint64_t> seen;
    for (ElementId id = 0; id < hierarchy.elements.size(); ++id) {
        const Element& element = hierarchy.elements[id];
        Hash hash;
        hash.add(element.parent == kNone ? 0 : keys[element.parent]).add(static_cast<std::uint64_t>(element.kind));
        const Node* node = hierarchy.node_of(id);
        if (node != nullptr) {
            hash.add(node->op).add(node->name);
        } else {
            hash.add(element.title);
        }
        keys.push_back(hash.add(seen[hash.value()]++).value());
    }
    return keys;
}

class ElementMatcher {
public:
    ElementMatcher(const Hierarchy& before, const Hierarchy& after)
        : before_(before), after_(after), renamed_(before.elements.size(), kNone), lands_in_(renamed_) {}

    std::vector<ElementId> run() {
        match_ops();
        const std::vector<ElementId> namesakes = match_names();
        // What is inside a group comes after it, and is matched first.
        for (auto id = static_cast<ElementId>(renamed_.size()); id-- > 0;) {
            const Element& element = before_.elements[id];
            if (element.kind == ElementKind::Op) {
                continue;
            }
            const ElementId by_nodes = element.is_group ? follow_members(id) : follow_reader(id);
            // Exporters renumber constants and layers, but users name the inputs, the outputs and the variables.
            const bool has_lasting_name =
                element.variable != kNone || (!element.is_group && element.kind != ElementKind::Constant);
            const bool takes_name = namesakes[id] != kNone && (has_lasting_name || by_nodes == kNone);
            renamed_[id] = takes_name ? namesakes[id] : by_nodes;
        }
        return std::move(renamed_);
    }

private:
    void match_ops() {
        const Diff changes = diff(before_.model(), after_.model());
        for (ElementId id = 0; id < renamed_.size(); ++id) {
            if (before_.elements[id].kind != ElementKind::Op) {
                continue;
            }
            if (const auto partner = counterpart(before_.model(), after_.model(), changes, before_.path_of(id))) {
                renamed_[id] = after_.find(*partner);
            }
        }
    }

    std::vector<ElementId> match_names() const {
        std::unordered_map<std::uint64_t, ElementId> by_key;
        for (const std::uint64_t key : lasting_keys(after_)) {
            by_key.emplace(key, by_key.size());
        }
        std::vector<ElementId> namesakes;
        for (const std::uint64_t key : lasting_keys(before_)) {
            const auto found = by_key.find(key);
            namesakes.push_back(found != by_key.end() ? found->second : kNone);
        }
        return namesakes;
    }

    /// The value that the partner of one of its readers reads in its place.
    ElementId follow_reader(ElementId id) const {
        for (const std::uint32_t index : before_.outgoing[id]) {
            const Connection& use = before_.connections[index];
            const ElementId reader = use.reader != kNone ? renamed_[use.reader] : kNone;
            const Connection* input = reader != kNone ? after_.input_of(reader, use.position) : nullptr;
            if (input != nullptr && after_.elements[input->from].kind == before_.elements[id].kind) {
                return input->from;
            }
        }
        return kNone;
    }

    /// The group of its kind that most of its nodes went to.
    ElementId follow_members(ElementId group) {
        std::map<ElementId, std::int64_t> votes;
        for (const ElementId child : before_.children(group)) {
            const ElementId home =
                renamed_[child] != kNone ? after_.elements[renamed_[child]].parent : lands_in_[child];
            if (home != kNone) {
                votes[home] += before_.elements[child].nodes_inside + 1;
            }
        }
        if (votes.empty()) {
            return kNone;
        }
        const GroupKind kind = before_.elements[group].group;
        ElementId home = std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
        // An edit may cut a list into pieces, or make repeats of its members.
        const auto is_new_list = [&](GroupKind other) {
            return other != kind && (other == GroupKind::Stretch || other == GroupKind::Series);
        };
        lands_in_[group] = home;
        while (home != kNone && is_new_list(after_.elements[home].group)) {
            home = after_.elements[home].parent;
        }
        const bool is_alike =
            home != kNone && after_.elements[home].kind == ElementKind::Scope && after_.elements[home].group == kind;
        return is_alike ? home : kNone;
    }

    const Hierarchy& before_;
    const Hierarchy& after_;
    std::vector<ElementId> renamed_;
    std::vector<ElementId> lands_in_;  ///< of a group: where most of its nodes went, even if that is no match for it
};

}  // namespace

std::vector<ElementId> match_elements(const Hierarchy& before, const Hierarchy& after) {
    if (before.model().family != after.model().family) {
        return std::vector<ElementId>(before.elements.size(), kNone);
    }
    return ElementMatcher(before, after).run();
}

void carry_over(const View& before, const std::vector<ElementId>& renamed, View& after) {
    for (ElementId id = 0; id < renamed.size(); ++id) {
        if (renamed[id] != kNone) {
            after.is_open[renamed[id]] = before.is_open[id];
            after.is_apart[renamed[id]] = before.is_apart[id];
        }
    }
    if (before.color != ColorBy::Op && before.color != ColorBy::Time && before.color != ColorBy::Memory &&
        before.color != ColorBy::Range && before.color != ColorBy::Error) {
        after.color = before.color;
    }
    for (const ElementId id : before.focus.value_or(std::vector<ElementId>())) {
        if (renamed[id] != kNone) {
            (after.focus ? *after.focus : after.focus.emplace()).push_back(renamed[id]);
        }
    }
    after.radius = before.radius;
    after.shows_ids = before.shows_ids;
}

}  // namespace opscope
