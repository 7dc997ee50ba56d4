#include "diagram/search.h"

#include <algorithm>

#include "base/text.h"
#include "diagram/diagram.h"
#include "diagram/place.h"

namespace opscope {

std::string search_text(const Hierarchy& hierarchy, ElementId id) {
    // A group with no name is labelled with its ops, which are found by themselves.
    if (const Element& element = hierarchy.elements[id]; element.kind == ElementKind::Scope && element.title.empty()) {
        return "";
    }
    std::string facts = "\n" + element_label(hierarchy, id, 400) + "\n";
    const auto add_value = [&](ValueId value) {
        if (value != kNone) {
            const Value& of = hierarchy.graph_of(id).values[value];
            facts += of.name + "\n" + to_string(of.type) + "\n";
        }
    };
    add_value(hierarchy.elements[id].value);
    if (const Node* node = hierarchy.node_of(id)) {
        facts += node->op + "\n" + node->name + "\n" + hierarchy.elements[id].title + "\n";
        std::ranges::for_each(node->outputs, add_value);
    }
    if (const Frame* frame = hierarchy.source_of(id)) {
        facts += to_string(*frame) + "\n" + frame->text + "\n";
    }
    return facts;
}

std::vector<ElementId> search(const Hierarchy& hierarchy, std::string_view query, const Progress& progress) {
    const std::string wanted = to_lower(trim(query));
    const std::string whole_line = "\n" + wanted + "\n";
    const std::vector<std::string_view> words = split(wanted, ' ');
    const std::optional<NodePath> path = parse_node_path(wanted.substr(wanted.starts_with('#') ? 1 : 0));
    const ElementId named = path ? hierarchy.find(*path) : kNone;
    std::vector<ElementId> found(named != kNone ? 1 : 0, named);
    std::vector<ElementId> partial;
    std::vector<ElementId> by_layer;
    const auto holds_words = [&](std::string_view facts) {
        return std::ranges::all_of(words, [&](std::string_view word) { return contains(facts, word); });
    };
    // One plain word finds the layer itself, and not all that is inside it too.
    const bool may_name_layer = words.size() > 1 || contains(wanted, "/");
    for (ElementId id = 0; id < hierarchy.elements.size() && !wanted.empty(); ++id) {
        progress.throw_if_stopped();
        // A group with no name goes by its ops, which are found themselves.
        const Element& element = hierarchy.elements[id];
        const bool is_nameless =
            element.kind == ElementKind::Scope && element.title.empty() && element.group != GroupKind::Series;
        if (id == named || is_nameless) {
            continue;
        }
        const std::string facts = to_lower(search_text(hierarchy, id));
        if (holds_words(facts)) {
            (contains(facts, whole_line) ? found : partial).push_back(id);
        } else if (may_name_layer && holds_words(facts + to_lower(layer_path(hierarchy, id)))) {
            by_layer.push_back(id);
        }
    }
    // Exporters name a node's helpers after it, so "matmul" is also in the names of casts.
    std::ranges::stable_partition(partial, [&](ElementId id) {
        const std::string label = to_lower(element_label(hierarchy, id));
        return std::ranges::any_of(words, [&](std::string_view word) { return contains(label, word); });
    });
    found.insert(found.end(), partial.begin(), partial.end());
    found.insert(found.end(), by_layer.begin(), by_layer.end());
    return found;
}

}  // namespace opscope
