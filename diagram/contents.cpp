#include "diagram/contents.h"

#include <algorithm>
#include <map>

#include "analysis/outline/numbered_names.h"
#include "base/text.h"
#include "dialects/label.h"

namespace opscope {
namespace {

constexpr std::size_t kLongestChain = 6;
constexpr std::size_t kMostOpsNamed = 3;
constexpr std::size_t kLongestOpName = 32;
constexpr std::int64_t kSmallestTable = 256;

int importance(OpKind kind) {
    switch (kind) {
        case OpKind::LinearAlgebra: return 6;
        case OpKind::Transfer: return 5;
        case OpKind::Other:
        case OpKind::Random: return 4;
        case OpKind::Reduction: return 3;
        case OpKind::Elementwise: return 2;
        case OpKind::Indexing: return 1;
        default: return 0;
    }
}

/// An op that reads a stored matrix, such as a table of embeddings, counts nearly as much as a product.
int importance(const Hierarchy& hierarchy, ElementId op) {
    const auto is_matrix = [&](std::uint32_t index) {
        const Connection& connection = hierarchy.connections[index];
        const Type& type = hierarchy.value_of(connection).type;
        return hierarchy.elements[connection.from].is_fixed && type.rank() == 2 && type.elements() > kSmallestTable;
    };
    const OpKind kind = hierarchy.definition_of(op).kind;
    if (hierarchy.elements[op].is_group) {
        return importance(OpKind::LinearAlgebra) + 1;
    }
    const bool looks_up = kind == OpKind::Indexing && std::ranges::any_of(hierarchy.incoming[op], is_matrix);
    return looks_up ? importance(OpKind::LinearAlgebra) - 1 : importance(kind);
}

bool reads_from(const Hierarchy& hierarchy, ElementId reader, ElementId source) {
    return std::ranges::any_of(hierarchy.incoming[reader], [&](std::uint32_t index) {
        const ElementId from = hierarchy.connections[index].from;
        return from == source || (hierarchy.elements[from].passes_data && reads_from(hierarchy, from, source));
    });
}

/// Calls `visit` for what no card holds, outer before inner. It returns whether to go inside.
template <class Visit>
void walk_members(const Hierarchy& hierarchy, ElementId group, const Visit& visit) {
    for (const ElementId id : hierarchy.members(group)) {
        if (visit(id) && hierarchy.elements[id].is_group) {
            walk_members(hierarchy, id, visit);
        }
    }
}

}  // namespace

std::string_view op_name(const Hierarchy& hierarchy, ElementId id) {
    const Node& node = *hierarchy.node_of(id);
    const bool may_map = !node.attributes.empty() && node.body(BodyKind::Scalar) == nullptr;
    const std::string_view scalar_op = may_map ? scalar_op_name(node) : "";
    const OpDefinition& definition = hierarchy.definition_of(id);
    return !scalar_op.empty() && definition.has(Trait::MapsScalarOp) ? scalar_op : op_title(definition, node);
}

std::vector<ElementId> main_ops(const Hierarchy& hierarchy, ElementId group) {
    std::vector<ElementId> ops;
    walk_members(hierarchy, group, [&](ElementId id) {
        if (hierarchy.elements[id].kind == ElementKind::Op) {
            ops.push_back(id);
        }
        return true;
    });
    return ops;
}

std::string ops_text(const Hierarchy& hierarchy, std::span<const ElementId> ops) {
    const auto shown = [](std::string_view name) { return shorten(printable(name), kLongestOpName); };
    const auto breaks_chain = [&](ElementId source, ElementId reader) {
        return !reads_from(hierarchy, reader, source);
    };
    if (ops.size() <= kLongestChain && std::ranges::adjacent_find(ops, breaks_chain) == ops.end()) {
        return join(ops, " → ", [&](ElementId id) { return shown(op_name(hierarchy, id)); });
    }
    struct Tally {
        std::string_view name;
        int importance = 0;
        std::int64_t count = 0;
    };
    std::vector<Tally> tallies;
    std::map<std::string_view, std::size_t> places;
    for (const ElementId id : ops) {
        const auto [at, is_new] = places.try_emplace(op_name(hierarchy, id), tallies.size());
        if (is_new) {
            tallies.push_back({at->first, importance(hierarchy, id)});
        }
        ++tallies[at->second].count;
    }
    std::ranges::stable_sort(tallies, std::greater(),
                             [](const Tally& tally) { return std::pair(tally.importance, tally.count); });
    const std::size_t named = tallies.size() > kMostOpsNamed + 1 ? kMostOpsNamed : tallies.size();
    const std::string text = join(std::span(tallies).first(named), ", ", [&](const Tally& tally) {
        return (tally.count > 1 ? format_count(tally.count) + " " : "") + shown(tally.name);
    });
    return named < tallies.size() ? text + ",…" : text;
}

std::vector<std::string> names_inside(const Hierarchy& hierarchy, ElementId group) {
    const bool has_title = !hierarchy.elements[group].title.empty();
    std::vector<std::string> names;
    walk_members(hierarchy, group, [&](ElementId id) {
        const Element& element = hierarchy.elements[id];
        const bool is_value = element.kind != ElementKind::Op && !element.is_group;
        if (is_value && hierarchy.elements[group].nodes_inside > 0) {
            return false;
        }
        const bool is_series = element.group == GroupKind::Series;
        const bool has_name = !hierarchy.elements[is_series ? hierarchy.members(id).front() : id].title.empty();
        // A scope that is most of the group would only repeat its title.
        const bool is_most = has_title && element.kind == ElementKind::Scope && !is_series &&
                             5 * element.nodes_inside > 4 * hierarchy.elements[group].nodes_inside &&
                             element.nodes_inside > 0;
        if (has_name && !is_most) {
            names.push_back(element.is_group && element.kind == ElementKind::Scope ? group_title(hierarchy, id)
                                                                                   : element.title);
        }
        return is_most || (!has_name && !is_series && element.kind != ElementKind::Op);
    });
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

ElementId chief_series(const Hierarchy& hierarchy, ElementId group) {
    ElementId found = kNone;
    walk_members(hierarchy, group, [&](ElementId id) {
        const Element& element = hierarchy.elements[id];
        const bool is_large = 2 * element.nodes_inside >= hierarchy.elements[group].nodes_inside;
        found = found == kNone && is_large && element.group == GroupKind::Series ? id : found;
        return is_large;
    });
    return found;
}

std::string repeats_title(const Hierarchy& hierarchy, std::span<const ElementId> repeats) {
    const Element& first = hierarchy.elements[repeats.front()];
    if (first.title.empty()) {
        const std::string name =
            first.kind == ElementKind::Op ? printable(op_name(hierarchy, repeats.front())) : "block";
        return shorten(name, kLongestOpName) + " ×" + format_count(std::ssize(repeats));
    }
    std::vector<std::string> names;
    for (const ElementId id : repeats) {
        names.push_back(hierarchy.elements[id].title);
    }
    const bool is_whole = repeats.size() == hierarchy.members(first.parent).size();
    return series_title(names, !is_whole || hierarchy.elements[first.parent].has_namesake);
}

std::string group_title(const Hierarchy& hierarchy, ElementId group) {
    const Element& element = hierarchy.elements[group];
    if (element.group == GroupKind::Series) {
        return repeats_title(hierarchy, hierarchy.members(group));
    }
    if (!element.title.empty()) {
        return element.title;
    }
    return element.has_frame() ? "block" : ops_text(hierarchy, main_ops(hierarchy, group));
}

ElementId chief_element(const Hierarchy& hierarchy, ElementId group) {
    ElementId chief = group;
    int most = -1;
    walk_members(hierarchy, group, [&](ElementId id) {
        const Element& element = hierarchy.elements[id];
        const int own = element.kind == ElementKind::Op ? 1 + importance(hierarchy, id) : 0;
        if (element.kind != ElementKind::Scope && own > most) {
            chief = id;
            most = own;
        }
        return true;
    });
    return chief;
}

ChangeKind overall_change(const Subject& subject, ElementId id) {
    const Hierarchy& hierarchy = subject.hierarchy();
    if (subject.marks(id).edits == 0 && subject.marks(id).changes > 0) {
        return ChangeKind::Followed;
    }
    const std::vector<ElementId> ops = main_ops(hierarchy, id);
    for (const ChangeKind kind : {ChangeKind::Added, ChangeKind::Removed}) {
        const auto has_kind = [&](ElementId op) {
            return subject.marks(op).change != nullptr && subject.marks(op).change->kind == kind;
        };
        if (!ops.empty() && std::ranges::all_of(ops, has_kind)) {
            return kind;
        }
    }
    return ChangeKind::Changed;
}

}  // namespace opscope
