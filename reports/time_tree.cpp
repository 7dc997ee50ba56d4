#include "reports/time_tree.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "diagram/place.h"
#include "reports/scope_rows.h"

namespace opscope {
namespace {

/// The innermost element that is or holds both; kNone for the top level.
ElementId common_ancestor(const Hierarchy& hierarchy, ElementId first, ElementId second) {
    while (first != second && first != kNone && second != kNone) {
        ElementId& later = first > second ? first : second;
        later = hierarchy.elements[later].parent;
    }
    return first == second ? first : kNone;
}

class TimeTreeBuilder {
public:
    TimeTreeBuilder(const ProfileView& view, const Hierarchy& hierarchy)
        : view_(view), hierarchy_(hierarchy), rows_{{.label = "one call"}} {}

    void by_scope() {
        const std::vector<std::uint32_t> row_of = add_scopes();
        // Repeats run the same ops in the same order, so a node's twins have its place in their parts.
        std::map<std::pair<PartId, std::string>, std::size_t> counts;
        std::map<std::tuple<PartId, std::string, std::size_t>, std::uint32_t> leaves;
        for (const NodeProfile& node : view_.profile.nodes) {
            for (const auto& [part, seconds] : view_.charges_of(node.node)) {
                const std::size_t place = counts[{part, node.op}]++;
                if (seconds <= 0) {
                    continue;
                }
                const auto [leaf, is_new] = leaves.try_emplace({view_.outline[part].twin, node.op, place});
                if (is_new) {
                    leaf->second = add(row_of[part], {.label = label_of(node), .element = hierarchy_.find(node.node)});
                }
                rows_[leaf->second].seconds += seconds;
                ++rows_[leaf->second].nodes;
            }
        }
    }

    void by_op() {
        for (const NodeProfile& node : view_.profile.nodes) {
            add_node(group(op_of_row(node), ""), node);
        }
    }

    void by_line() {
        for (std::size_t index = 0; index < view_.profile.nodes.size(); ++index) {
            const Frame* line = view_.lines.of_node[index];
            const std::uint32_t row =
                line != nullptr ? group(short_place(*line), code_at(*line), to_string(*line)) : group("(no line)", "");
            add_node(row, view_.profile.nodes[index]);
        }
    }

    TimeTree finish() {
        for (const auto& [label, seconds] : times_of_no_node(view_, true)) {
            add(0, {.label = label, .seconds = seconds});
        }
        for (auto id = static_cast<std::uint32_t>(rows_.size()); id-- > 1;) {
            rows_[rows_[id].parent].seconds += rows_[id].seconds;
            rows_[rows_[id].parent].nodes += rows_[id].nodes;
        }
        for (TimeRow& row : rows_) {
            std::ranges::stable_sort(row.children, std::greater(), [&](std::uint32_t id) { return rows_[id].seconds; });
        }
        return std::move(rows_);
    }

private:
    std::uint32_t add(std::uint32_t parent, TimeRow row) {
        const auto id = static_cast<std::uint32_t>(rows_.size());
        row.parent = parent;
        rows_.push_back(std::move(row));
        rows_[parent].children.push_back(id);
        return id;
    }

    /// A row below the whole call, which is made on its first use.
    std::uint32_t group(const std::string& label, const std::string& remark, const std::string& key = "") {
        const auto [found, is_new] = groups_.try_emplace({label, key});
        if (is_new) {
            found->second = add(0, {.label = label, .remark = remark});
        }
        return found->second;
    }

    std::string label_of(const NodeProfile& node) const {
        return node.fused_op.empty() ? view_.label(node.node) : op_of_row(node);
    }

    void add_node(std::uint32_t parent, const NodeProfile& node) {
        const ElementId id = hierarchy_.find(node.node);
        const std::string layer = id != kNone ? layer_path(hierarchy_, id) : "";
        add(parent, {.label = label_of(node),
                     .remark = layer.empty() ? "#" + path_text(node.node) : layer,
                     .seconds = view_.shares.own(node.node),
                     .nodes = 1,
                     .element = id});
    }

    /// By part: the element that holds all of its timed nodes.
    std::vector<ElementId> elements_of_parts() const {
        std::vector<std::optional<ElementId>> holders(view_.outline.parts().size());
        const auto include = [&](PartId part, ElementId id) {
            holders[part] = common_ancestor(hierarchy_, holders[part].value_or(id), id);
        };
        for (const NodeProfile& node : view_.profile.nodes) {
            if (const ElementId id = hierarchy_.find(node.node); id != kNone) {
                const ElementId host = hierarchy_.elements[id].host;
                include(view_.outline.part_of(node.node), host != kNone ? host : id);
            }
        }
        std::vector<ElementId> elements(holders.size(), kNone);
        for (auto part = static_cast<PartId>(holders.size()); part-- > 1;) {
            if (const std::optional<ElementId> holder = holders[part]) {
                elements[part] = *holder;
                include(view_.outline[part].parent, *holder);
            }
        }
        return elements;
    }

    /// Returns the row of each part.
    std::vector<std::uint32_t> add_scopes() {
        const Outline& outline = view_.outline;
        const std::vector<ElementId> elements = elements_of_parts();
        std::vector<std::uint32_t> row_of(outline.parts().size());
        for (const ScopeRow& scope : scope_rows(outline, view_.total_seconds, 0, RowOrder::Heaviest)) {
            const std::uint32_t row =
                add(row_of[outline[scope.parts[0]].parent],
                    {.label = std::string(trim(scope.label)), .element = elements[scope.innermost[0]]});
            // A row may join a chain of parts.
            for (PartId part : scope.innermost) {
                for (; part != 0 && row_of[part] == 0; part = outline[part].parent) {
                    row_of[part] = row;
                }
            }
        }
        return row_of;
    }

    const ProfileView& view_;
    const Hierarchy& hierarchy_;
    TimeTree rows_;
    std::map<std::pair<std::string, std::string>, std::uint32_t> groups_;
};

}  // namespace

TimeTree time_tree(const ProfileView& view, const Hierarchy& hierarchy, Grouping grouping) {
    TimeTreeBuilder builder(view, hierarchy);
    switch (grouping) {
        case Grouping::Scope: builder.by_scope(); break;
        case Grouping::Op: builder.by_op(); break;
        case Grouping::Line: builder.by_line(); break;
    }
    return builder.finish();
}

}  // namespace opscope
