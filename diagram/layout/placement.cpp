#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>
#include <tuple>

#include "diagram/layout/level.h"

namespace opscope::layout {
namespace {

constexpr double kBoxMargin = 9;
constexpr double kSegmentMargin = 5;
constexpr double kSlotGap = 14;
constexpr int kRelaxations = 16;
/// Of the widest that a level may be, the part that it takes where it has the choice.
constexpr double kComfortablePart = 0.65;
constexpr double kFar = std::numeric_limits<double>::max();

/// Between two blocks: `right` lies at least `distance` beyond `left`, or would like to lie just so far.
struct Spacing {
    Index left = 0;
    Index right = 0;
    double distance = 0;
};

/// Joins items into vertical blocks, then moves the blocks toward their neighbours.
class Placer {
public:
    Placer(const Level& level, const Ranking& ranking, const Layers& layers, const Order& order)
        : level_(level),
          ranking_(ranking),
          layers_(layers),
          order_(order),
          straight_above_(order.size(), kNone),
          block_(order.size()),
          shift_(order.size()),
          clearance_(order.size(), {kSegmentMargin, kSegmentMargin}) {
        result_.slot_of.resize(level.edges.size());
    }

    Placement run(bool keeps_paths_straight) {
        if (keeps_paths_straight) {
            choose_straight_links();
        }
        for (Index node = 0; node < level_.nodes.size(); ++node) {
            make_slots(node);
        }
        make_blocks();
        separate();
        attract();
        solve();
        narrow();
        return finish();
    }

private:
    /// Links on the longest paths come first, so those paths run straight.
    void choose_straight_links() {
        const Census census = take_census(layers_, order_);
        std::vector<std::tuple<std::int64_t, Index, Index>> wishes;
        std::map<Index, Index> chosen;
        for (Index layer = 1; layer < layers_.count; ++layer) {
            wishes.clear();
            chosen.clear();
            for (const Index item : layers_.starting[layer]) {
                for (const Index index : layers_.links_above[item]) {
                    const Link& link = layers_.links[index];
                    const LevelEdge& edge = level_.edges[link.edge];
                    if (census.passing_below[link.upper] == census.passing_above[item]) {
                        // What comes in from outside has come further than a weight that starts here.
                        const bool enters = level_.nodes[edge.from].role == Role::Entry;
                        const std::int64_t path = (enters ? 2 : ranking_.depth[edge.from]) + ranking_.height[edge.to];
                        wishes.emplace_back(-path, edge.position, index);
                    }
                }
            }
            std::ranges::sort(wishes);
            for (const auto& wish : wishes) {
                const Link& link = layers_.links[std::get<2>(wish)];
                const Index upper = order_[link.upper];
                const Index lower = order_[link.lower];
                const auto next = chosen.lower_bound(upper);
                if ((next == chosen.end() || (next->first > upper && next->second > lower)) &&
                    (next == chosen.begin() || std::prev(next)->second < lower)) {
                    chosen.emplace_hint(next, upper, lower);
                    straight_above_[link.lower] = std::get<2>(wish);
                }
            }
        }
    }

    /// Gives each edge and its label room above the node, with the straight one in the middle.
    void make_slots(Index node) {
        const double half = level_.nodes[node].size.width / 2;
        Clearance& clearance = clearance_[node];
        if (half > 0) {
            clearance = {half + kBoxMargin, half + kBoxMargin};
        }
        std::vector<Index> links(layers_.links_above[node].begin(), layers_.links_above[node].end());
        if (!level_.nodes[node].takes_arrows() || links.empty()) {
            for (const Index link : links) {
                result_.slot_of[layers_.links[link].edge].x = level_.edges[layers_.links[link].edge].to_port;
            }
            return;
        }
        std::ranges::sort(links, {}, [&](Index index) {
            const Link& link = layers_.links[index];
            return std::tuple(order_[link.upper], link.upper_port, link.lower_port, index);
        });
        const std::int64_t count = std::ssize(links);
        const std::int64_t middle = straight_above_[node] == kNone
                                        ? (count - 1) / 2
                                        : std::ranges::find(links, straight_above_[node]) - links.begin();
        const auto put = [&](std::int64_t at, double x, bool on_left) {
            const Index edge = layers_.links[links[at]].edge;
            result_.slot_of[edge] = {x, on_left};
            return level_.edges[edge].label.width + kSlotGap;
        };
        const bool middle_on_left = middle == 0 && count > 1;
        const double middle_width = put(middle, 0, middle_on_left);
        double left = middle_on_left ? middle_width : kSlotGap;
        double right = middle_on_left ? kSlotGap : middle_width;
        for (std::int64_t at = middle - 1; at >= 0; --at) {
            left += put(at, -left, true);
        }
        for (std::int64_t at = middle + 1; at < count; ++at) {
            right += put(at, right, false);
        }
        clearance = {std::max(clearance.left, left - kSegmentMargin),
                     std::max(clearance.right, right - kSegmentMargin)};
    }

    /// How far right of the upper item the lower one lies when the link is vertical.
    double offset(const Link& link) const {
        const double port = link.upper < level_.nodes.size() ? level_.edges[link.edge].from_port : 0;
        return port - (link.lower < level_.nodes.size() ? result_.slot_of[link.edge].x : 0);
    }

    void make_blocks() {
        for (Index layer = 0; layer < layers_.count; ++layer) {
            for (const Index item : layers_.starting[layer]) {
                if (straight_above_[item] == kNone) {
                    block_[item] = blocks_++;
                } else {
                    const Link& link = layers_.links[straight_above_[item]];
                    block_[item] = block_[link.upper];
                    shift_[item] = shift_[link.upper] + offset(link);
                }
            }
        }
    }

    Spacing spacing(Index left, Index right, double distance) const {
        return {block_[left], block_[right], distance + shift_[left] - shift_[right]};
    }

    /// An item needs limits only in its first layer: whatever arrives later brings its own.
    void separate() {
        std::map<Index, Index> present;
        const auto keep_apart = [&](Index left, Index right) {
            limits_.push_back(spacing(left, right, clearance_[left].right + clearance_[right].left));
            result_.neighbours.emplace_back(left, right);
        };
        for (Index layer = 0; layer < layers_.count; ++layer) {
            for (const Index item : layers_.starting[layer]) {
                present.emplace(order_[item], item);
            }
            for (const Index item : layers_.starting[layer]) {
                const auto at = present.find(order_[item]);
                if (at != present.begin()) {
                    keep_apart(std::prev(at)->second, item);
                }
                if (const auto next = std::next(at); next != present.end() && layers_.items[next->second].top < layer) {
                    keep_apart(item, next->second);
                }
            }
            for (const Index item : layers_.ending[layer]) {
                present.erase(order_[item]);
            }
        }
        on_left_ = Buckets(blocks_, limits_, &Spacing::right);
        on_right_ = Buckets(blocks_, limits_, &Spacing::left);
        sort_blocks();
    }

    void sort_blocks() {
        std::vector<std::size_t> waiting(blocks_);
        for (Index block = 0; block < blocks_; ++block) {
            waiting[block] = on_left_[block].size();
            if (waiting[block] == 0) {
                left_to_right_.push_back(block);
            }
        }
        for (std::size_t at = 0; at < left_to_right_.size(); ++at) {
            for (const Index limit : on_right_[left_to_right_[at]]) {
                const Index right = limits_[limit].right;
                --waiting[right];
                if (waiting[right] == 0) {
                    left_to_right_.push_back(right);
                }
            }
        }
    }

    void attract() {
        for (const Link& link : layers_.links) {
            if (block_[link.upper] != block_[link.lower]) {
                pulls_.push_back(spacing(link.upper, link.lower, offset(link)));
                pulls_.push_back(spacing(link.lower, link.upper, -offset(link)));
            }
        }
        pulls_on_ = Buckets(blocks_, pulls_, &Spacing::right);
    }

    double wish(Index block) const {
        double sum = 0;
        for (const Index pull : pulls_on_[block]) {
            sum += x_[pulls_[pull].left] + pulls_[pull].distance;
        }
        return pulls_on_[block].empty() ? x_[block] : sum / static_cast<double>(pulls_on_[block].size());
    }

    double leftmost(Index block, const std::vector<double>& x) const {
        double bound = -kFar;
        for (const Index limit : on_left_[block]) {
            bound = std::max(bound, x[limits_[limit].left] + limits_[limit].distance);
        }
        return bound;
    }

    double rightmost(Index block, const std::vector<double>& x) const {
        double bound = kFar;
        for (const Index limit : on_right_[block]) {
            bound = std::min(bound, x[limits_[limit].right] - limits_[limit].distance);
        }
        return bound;
    }

    /// Pushing overlaps to the right keeps every limit, as does pushing them to the left, and so does their mean.
    void remove_overlaps() {
        std::vector<double> pushed_left = x_;
        for (const Index block : left_to_right_) {
            x_[block] = std::max(x_[block], leftmost(block, x_));
        }
        for (const Index block : std::views::reverse(left_to_right_)) {
            pushed_left[block] = std::min(pushed_left[block], rightmost(block, pushed_left));
            x_[block] = (x_[block] + pushed_left[block]) / 2;
        }
    }

    void solve() {
        x_.assign(blocks_, 0);
        remove_overlaps();
        const auto slide = [&](Index block) {
            x_[block] = std::max(leftmost(block, x_), std::min(wish(block), rightmost(block, x_)));
        };
        for (int round = 0; round < kRelaxations; ++round) {
            if (round < kRelaxations / 2) {
                for (const Index block : left_to_right_) {
                    x_[block] = (x_[block] + wish(block)) / 2;
                }
                remove_overlaps();
            }
            std::ranges::for_each(left_to_right_, slide);
            std::ranges::for_each(std::views::reverse(left_to_right_), slide);
        }
    }

    /// Pushes the blocks between two walls, if they fit there. Both packings keep every limit, and so does a position
    /// that is clamped between them.
    void narrow() {
        std::vector<double> packed_left(blocks_, -kFar);
        std::vector<double> reach_right(blocks_, -kFar);
        for (Index item = 0; item < block_.size(); ++item) {
            packed_left[block_[item]] = std::max(packed_left[block_[item]], clearance_[item].left - shift_[item]);
            reach_right[block_[item]] = std::max(reach_right[block_[item]], clearance_[item].right + shift_[item]);
        }
        double least = 0;
        double start = kFar;
        double end = -kFar;
        for (const Index block : left_to_right_) {
            start = std::min(start, x_[block] - packed_left[block]);
            end = std::max(end, x_[block] + reach_right[block]);
            packed_left[block] = std::max(packed_left[block], leftmost(block, packed_left));
            least = std::max(least, packed_left[block] + reach_right[block]);
        }
        const double width = std::max(least, kComfortablePart * level_.widest);
        if (least > level_.widest || end - start <= width) {
            return;
        }
        std::vector<double> packed_right(blocks_);
        for (const Index block : std::views::reverse(left_to_right_)) {
            packed_right[block] = std::min(width - reach_right[block], rightmost(block, packed_right));
            const double centred = x_[block] - (start + end - width) / 2;
            x_[block] = std::max(packed_left[block], std::min(centred, packed_right[block]));
        }
    }

    /// Closes every vertical strip that holds nothing, which brings unconnected parts together.
    Placement finish() {
        std::vector<std::pair<double, Index>> starts;
        for (Index item = 0; item < block_.size(); ++item) {
            result_.x.push_back(x_[block_[item]] + shift_[item]);
            starts.emplace_back(result_.x[item] - clearance_[item].left, item);
        }
        std::ranges::sort(starts);
        double closed = starts.front().first;
        for (const auto& [start, item] : starts) {
            closed = std::max(closed, start - result_.width);
            result_.x[item] -= closed;
            result_.width = std::max(result_.width, result_.x[item] + clearance_[item].right);
        }
        keep_constraints();
        return std::move(result_);
    }

    void keep_constraints() {
        std::vector<Index> place_of(blocks_);
        for (Index place = 0; place < left_to_right_.size(); ++place) {
            place_of[left_to_right_[place]] = place;
        }
        for (const Index block : block_) {
            result_.blocks.push_back(place_of[block]);
        }
        result_.clearances = std::move(clearance_);
        result_.straight_above = std::move(straight_above_);
    }

    const Level& level_;
    const Ranking& ranking_;
    const Layers& layers_;
    const Order& order_;
    std::vector<Index> straight_above_;
    std::vector<Index> block_;
    std::vector<double> shift_;  ///< of an item from its block
    std::vector<Clearance> clearance_;
    Index blocks_ = 0;
    std::vector<Spacing> limits_;
    std::vector<Spacing> pulls_;
    Buckets on_left_;
    Buckets on_right_;
    Buckets pulls_on_;
    std::vector<Index> left_to_right_;
    std::vector<double> x_;
    Placement result_;
};

}  // namespace

Placement place_items(const Level& level, const Ranking& ranking, const Layers& layers, const Order& order) {
    Placement straight = Placer(level, ranking, layers, order).run(true);
    if (level.widest <= 0 || straight.width <= level.widest || straight.width > 2 * level.widest) {
        return straight;
    }
    Placement bent = Placer(level, ranking, layers, order).run(false);
    return bent.width <= level.widest ? std::move(bent) : std::move(straight);
}

}  // namespace opscope::layout
