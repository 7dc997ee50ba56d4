#include "reports/scope_rows.h"

#include <algorithm>
#include <deque>
#include <queue>
#include <unordered_map>

#include "base/text.h"

namespace opscope {
namespace {

class ScopeUnfolder {
public:
    ScopeUnfolder(const Outline& outline, const std::vector<double>& weights) : outline_(outline), weights_(weights) {}

    std::vector<ScopeRow> rows(std::size_t most, RowOrder order) {
        Branch& root = branches_.emplace_back(Branch{.parts = {0}, .innermost = {0}});
        const auto is_lighter = [](const Branch* first, const Branch* second) {
            return std::pair(first->weight, second->parts[0]) < std::pair(second->weight, first->parts[0]);
        };
        std::priority_queue<Branch*, std::vector<Branch*>, decltype(is_lighter)> waiting(is_lighter);
        const auto offer_children = [&](Branch& branch) {
            branch.children = children_of(branch.innermost);
            std::ranges::for_each(branch.children, [&](Branch* child) { waiting.push(child); });
        };
        offer_children(root);
        for (std::size_t shown = 0; !waiting.empty() && (most == 0 || shown < most); ++shown) {
            Branch& branch = *waiting.top();
            waiting.pop();
            show(branch);
            offer_children(branch);
        }
        std::vector<ScopeRow> rows;
        list_children(root, "", order, rows);
        return rows;
    }

private:
    struct Branch {
        std::vector<PartId> parts;
        std::vector<PartId> innermost;
        double weight = 0;
        std::string title;  ///< empty until it is shown
        std::vector<Branch*> children;
    };

    /// One for each set of twins that weighs anything.
    std::vector<Branch*> children_of(const std::vector<PartId>& parts) {
        std::vector<Branch*> children;
        std::unordered_map<PartId, Branch*> by_twin;
        for (const PartId part : parts) {
            for (const PartId child : outline_[part].children) {
                Branch*& branch = by_twin[outline_[child].twin];
                if (branch == nullptr) {
                    branch = children.emplace_back(&branches_.emplace_back());
                }
                branch->parts.push_back(child);
                branch->weight += weights_[child];
            }
        }
        std::erase_if(children, [](const Branch* branch) { return branch->weight <= 0; });
        return children;
    }

    /// A part that holds nothing but one child shares a row with it.
    void show(Branch& branch) {
        constexpr double kAll = 1 - 1e-9;
        constexpr std::size_t kLongestTitle = 60;
        branch.innermost = branch.parts;
        branch.title = shorten(outline_.title_of(branch.parts[0]), kLongestTitle);
        while (outline_[branch.innermost[0]].repeats == 1 && branch.title.size() < kLongestTitle) {
            const std::vector<Branch*> children = children_of(branch.innermost);
            if (children.size() != 1 || children[0]->weight < kAll * branch.weight) {
                break;
            }
            branch.innermost = children[0]->parts;
            branch.title += "/" + shorten(outline_.title_of(branch.innermost[0]), kLongestTitle);
        }
    }

    void list_children(Branch& parent, const std::string& indent, RowOrder order, std::vector<ScopeRow>& rows) {
        std::vector<Branch*>& children = parent.children;
        const auto is_hidden = [](const Branch* branch) { return branch->innermost.empty(); };
        const std::int64_t hidden = std::ranges::count_if(children, is_hidden);
        if (hidden == std::ssize(children)) {
            return;
        }
        if (order == RowOrder::Heaviest) {
            std::ranges::stable_sort(children, std::greater(), &Branch::weight);
        }
        std::vector<PartId> rest;
        for (Branch* child : children) {
            if (is_hidden(child) && hidden > 1) {
                rest.insert(rest.end(), child->parts.begin(), child->parts.end());
                continue;
            }
            if (is_hidden(child)) {
                show(*child);  // it takes no more room than saying that it is left out
            }
            rows.push_back({indent + child->title, child->parts, child->innermost});
            list_children(*child, indent + "  ", order, rows);
        }
        if (!rest.empty()) {
            rows.push_back({indent + "… " + format_count(hidden) + " more", rest, rest});
        }
    }

    const Outline& outline_;
    const std::vector<double>& weights_;
    std::deque<Branch> branches_;
};

}  // namespace

std::vector<ScopeRow> scope_rows(const Outline& outline, const std::vector<double>& weights, std::size_t most,
                                 RowOrder order) {
    return ScopeUnfolder(outline, weights).rows(most, order);
}

}  // namespace opscope
