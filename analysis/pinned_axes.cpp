#include "analysis/pinned_axes.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "base/text.h"
#include "dialects/shapes/solver.h"

namespace opscope {
namespace {

using dialects::Assignment;
using dialects::Constraint;
using dialects::Extent;
using dialects::Extents;

/// Divides two products by the sizes that they share, so that batch*length = 3*length says batch = 3.
void cancel_common_sizes(Extent& left, Extent& right) {
    const auto is_product = [](const Extent& side) { return side.terms().size() == 1 && side.constant() == 0; };
    if (!is_product(left) || !is_product(right)) {
        return;
    }
    auto others = right.terms()[0].factors;
    Extent new_left = left.terms()[0].coefficient;
    for (const auto& factor : left.terms()[0].factors) {
        const auto shared = std::ranges::find(others, factor->key, &dialects::Atom::key);
        if (shared != others.end()) {
            others.erase(shared);
        } else {
            new_left = new_left * Extent::of_atom(factor);
        }
    }
    Extent new_right = right.terms()[0].coefficient;
    for (const auto& factor : others) {
        new_right = new_right * Extent::of_atom(factor);
    }
    left = new_left;
    right = new_right;
}

/// A demand that an expression in open axes have one value.
struct FixedValue {
    Extent open;
    Extents symbols;
    std::int64_t wanted = 0;
    bool may_be_one = false;

    /// With every symbol at this size. What cannot be worked out holds.
    bool holds_at(std::int64_t size) const {
        Assignment trial;
        for (const Extent& symbol : symbols) {
            trial.equate(symbol, size);
        }
        const std::int64_t value = trial.resolve(open).number().value_or(wanted);
        return value == wanted || (may_be_one && value == 1);
    }

    /// The solver cannot simplify every expression that is constant, or that only sets a limit. Trials tell those
    /// apart.
    bool pins() const {
        constexpr std::array<std::int64_t, 7> kTrials{3, 16, 96, 640, 3072, 1 << 16, 1 << 20};
        const bool is_upper_limit = !may_be_one && holds_at(1) && holds_at(2);
        return !is_upper_limit &&
               std::ranges::count_if(kTrials, [&](std::int64_t size) { return holds_at(size); }) <= 1;
    }

    std::string describe() const {
        constexpr std::int64_t kLargestTried = 4096;
        std::vector<std::int64_t> sizes;
        for (std::int64_t size = may_be_one ? 2 : 1; symbols.size() == 1 && size <= kLargestTried; ++size) {
            if (holds_at(size)) {
                sizes.push_back(size);
            }
        }
        const std::string_view or_one = may_be_one && holds_at(1) ? ", or 1" : "";
        if (sizes.size() == 1) {
            return fmt::format("with the size {}{}", sizes[0], or_one);
        }
        if (!sizes.empty()) {
            return fmt::format("with sizes from {} to {}{}", sizes.front(), sizes.back(), or_one);
        }
        const std::string text = open.text().empty() ? "a size that follows from it" : printable(open.text());
        return fmt::format("where {} is {}", text, wanted);
    }
};

class PinFinder {
public:
    explicit PinFinder(const Model& model) {
        dialects::Solver solver(model);
        std::size_t seen = 0;
        solver.on_node = [&](const NodeRef& at, const dialects::Inference&, const std::vector<dialects::Fact>&) {
            for (; seen < solver.constraints().size(); ++seen) {
                add_demand(solver.constraints()[seen], at.path());
            }
        };
        list_open_axes(model.top(), solver.solve());
    }

    std::vector<PinnedAxis> find() {
        const Assignment all(demands_);
        pin_by_trials(all);
        std::vector<PinnedAxis> found;
        for (auto [size, axis] : axes_) {
            const Extent resolved = all.resolve(size);
            const auto tried = resolved.sole_atom() != nullptr ? tried_.find(resolved.sole_atom()->key) : tried_.end();
            if (resolved.number()) {
                axis.node = demanders_[first_to_fix(size)];
                axis.sizes = fmt::format("with the size {}", resolved.constant());
            } else if (tried != tried_.end()) {
                std::tie(axis.node, axis.sizes) = tried->second;
            } else {
                continue;
            }
            found.push_back(std::move(axis));
        }
        return found;
    }

private:
    void add_demand(Constraint constraint, NodePath node) {
        if (!constraint.is_certain || constraint.kind == Constraint::Kind::AtLeast) {
            return;
        }
        if (constraint.kind == Constraint::Kind::Equal) {
            cancel_common_sizes(constraint.left, constraint.right);
        }
        demands_.push_back(std::move(constraint));
        demanders_.push_back(std::move(node));
    }

    void list_open_axes(const Graph& graph, const std::vector<dialects::Fact>& facts) {
        for (const ValueId input : graph.inputs) {
            for (int axis = 0; axis < std::min<std::int64_t>(graph.values[input].type.rank(), facts[input].rank());
                 ++axis) {
                const Extent& size = (*facts[input].shape)[axis];
                if (size.sole_atom() != nullptr && declared_.insert(size.sole_atom()->key).second) {
                    axes_.emplace_back(size, PinnedAxis{input, axis});
                }
            }
        }
    }

    /// The first demand after which the axis has one size.
    std::size_t first_to_fix(const Extent& size) {
        const auto is_fixed_after = [&](std::size_t count) {
            const auto [known, is_new] = prefixes_.try_emplace(count);
            if (is_new) {
                known->second = Assignment({demands_.begin(), demands_.begin() + static_cast<std::ptrdiff_t>(count)});
            }
            return known->second.resolve(size).number().has_value();
        };
        std::size_t open = 0;
        std::size_t fixed = demands_.size();
        while (fixed - open > 1) {
            const std::size_t middle = open + (fixed - open) / 2;
            if (is_fixed_after(middle)) {
                fixed = middle;
            } else {
                open = middle;
            }
        }
        return fixed - 1;
    }

    /// For the demands that no equation solves: a broadcast, a product of axes, or a size that was rounded.
    void pin_by_trials(const Assignment& all) {
        for (std::size_t index = 0; index < demands_.size(); ++index) {
            Extent open = all.resolve(demands_[index].left);
            Extent fixed = all.resolve(demands_[index].right);
            if (open.number()) {
                std::swap(open, fixed);
            }
            const bool broadcasts = demands_[index].kind == Constraint::Kind::Broadcast;
            const FixedValue demand{open, all.open_symbols(open), fixed.number().value_or(0), broadcasts};
            const auto is_declared = [&](const Extent& symbol) { return declared_.contains(symbol.sole_atom()->key); };
            const auto is_new = [&](const Extent& symbol) { return !tried_.contains(symbol.sole_atom()->key); };
            if (demand.wanted <= (broadcasts ? 1 : 0) || !std::ranges::all_of(demand.symbols, is_declared) ||
                std::ranges::none_of(demand.symbols, is_new) || !demand.pins()) {
                continue;
            }
            const std::string sizes = demand.describe();
            for (const Extent& symbol : demand.symbols) {
                tried_.try_emplace(symbol.sole_atom()->key, demanders_[index], sizes);
            }
        }
    }

    std::vector<Constraint> demands_;
    std::vector<NodePath> demanders_;
    std::vector<std::pair<Extent, PinnedAxis>> axes_;
    std::set<std::uint64_t> declared_;  ///< the keys of those axes
    std::map<std::size_t, Assignment> prefixes_;
    std::map<std::uint64_t, std::pair<NodePath, std::string>> tried_;
};

}  // namespace

std::vector<PinnedAxis> find_pinned_axes(const Model& model) {
    return PinFinder(model).find();
}

}  // namespace opscope
