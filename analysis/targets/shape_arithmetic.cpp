#include "analysis/targets/shape_arithmetic.h"

#include <algorithm>

namespace opscope {
namespace {

/// A vector with one open axis is below this, and a matrix with two is above.
constexpr double kMostElementsOfSizes = 1024;

class ShapeArithmeticFinder {
public:
    ShapeArithmeticFinder(const Flow& flow, const std::vector<Side>& sides, const Sizes& sizes)
        : flow_(flow), sides_(sides), sizes_(sizes) {}

    std::vector<bool> find() {
        for (Flow::SiteId site = 0; site < sides_.size(); ++site) {
            found_[site] = sides_[site] == Side::Host && is_shape_arithmetic(site);
        }
        return std::move(found_);
    }

private:
    Flow::SiteId maker(Flow::SlotId slot) const { return flow_.slots()[holders_[slot]].site; }
    bool is_small(Flow::SlotId slot) const { return sizes_.elements(holders_[slot]) <= kMostElementsOfSizes; }

    bool is_size(Flow::SlotId slot) const {
        const Flow::SiteId site = maker(slot);
        return site != kNone && sides_[site] != Side::Folded &&
               (found_[site] || flow_.definition(site).has(Trait::IgnoresData));
    }

    bool is_on_device(Flow::SlotId slot) const {
        return maker(slot) != kNone && sides_[maker(slot)] == Side::Device && !is_size(slot);
    }

    bool is_constant(Flow::SlotId slot) const {
        return maker(slot) == kNone ? flow_.value(holders_[slot]).kind == ValueKind::Constant
                                    : sides_[maker(slot)] == Side::Folded;
    }

    bool is_shape_arithmetic(Flow::SiteId site) const {
        const std::vector<Flow::SlotId> inputs = flow_.inputs(site);
        if (flow_.definition(site).has(Trait::IgnoresData)) {
            return std::ranges::all_of(inputs,
                                       [&](Flow::SlotId input) { return !is_on_device(input) || is_small(input); });
        }
        const auto is_light = [&](Flow::SlotId input) {
            return is_constant(input) || (is_small(input) && !is_on_device(input));
        };
        return std::ranges::any_of(inputs, [&](Flow::SlotId input) { return is_size(input); }) &&
               std::ranges::all_of(inputs, is_light) &&
               std::ranges::all_of(flow_.outputs(site), [&](Flow::SlotId output) { return is_small(output); });
    }

    const Flow& flow_;
    const std::vector<Side>& sides_;
    const Sizes& sizes_;
    std::vector<Flow::SlotId> holders_ = holders_of(flow_, sides_);
    std::vector<bool> found_ = std::vector<bool>(sides_.size());
};

}  // namespace

std::vector<bool> find_shape_arithmetic(const Flow& flow, const std::vector<Side>& sides, const Sizes& sizes) {
    return ShapeArithmeticFinder(flow, sides, sizes).find();
}

}  // namespace opscope
