#include "diagram/carry_over.h"

#include <unordered_map>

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

}  // namespace

std::vector<ElementId> match_elements(const Hierarchy& before, const Hierarchy& after) {
    std::unordered_map<std::uint64_t, ElementId> by_key;
    for (const std::uint64_t key : lasting_keys(after)) {
        by_key.emplace(key, by_key.size());
    }
    std::vector<ElementId> renamed;
    for (const std::uint64_t key : lasting_keys(before)) {
        const auto found = by_key.find(key);
        renamed.push_back(found != by_key.end() ? found->second : kNone);
    }
    return renamed;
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
