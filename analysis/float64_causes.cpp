#include "analysis/float64_causes.h"

#include <algorithm>
#include <map>

#include "analysis/describe.h"
#include "dialects/dialect.h"

namespace opscope {
namespace {

using SlotId = Flow::SlotId;

/// A float64 scalar, an empty buffer or a converted shape is weak: frameworks make these to match
/// what is float64 already. It becomes a cause only by meeting narrower data, or by meeting nothing.
enum class Strength : std::uint8_t { NotFloat64, Weak, Strong };

class CauseFinder {
public:
    CauseFinder(const Model& model, const Flow& flow)
        : model_(model), flow_(flow), count_(static_cast<SlotId>(flow.slots().size())) {}

    std::vector<Float64Cause> find() {
        if (auto whole = by_design()) {
            causes_.push_back(std::move(*whole));
        } else {
            group_inputs();
            for (SlotId slot = 0; slot < count_; ++slot) {
                classify(slot);
            }
            spread(0);
            adopt_weak();
            const std::size_t first_lone = causes_.size();
            for (SlotId slot = 0; slot < count_; ++slot) {
                if (strength_[slot] == Strength::Weak && owner_[slot] == kNone && flow_.slots()[slot].site != kNone) {
                    add_cause(root_[slot], first_lone);
                }
            }
            spread(first_lone);
            adopt_weak();
        }
        for (SlotId slot = 0; slot < count_; ++slot) {
            if (is_matching_cast_[slot] && owner_[slot] != kNone) {
                causes_[owner_[slot]].matching_casts.push_back(slot);
            }
        }
        for (Float64Cause& cause : causes_) {
            std::ranges::sort(cause.reached);
            cause.reached.erase(std::unique(cause.reached.begin(), cause.reached.end()), cause.reached.end());
        }
        std::erase_if(causes_, [&](const Float64Cause& cause) { return !matters(cause); });
        return std::move(causes_);
    }

private:
    bool is_float64(SlotId slot) const { return flow_.value(slot).type.dtype == DType::Float64; }
    bool is_float64_array(SlotId slot) const { return is_float64(slot) && flow_.value(slot).type.rank() != 0; }

    /// Whether the reader is float64 without this source, which is a scalar that could not have made it so.
    bool is_outranked(SlotId source, SlotId reader) const {
        constexpr std::size_t kMostLooks = 32;
        if (!scalars_widen_nothing_ || is_float64_array(source)) {
            return false;
        }
        const auto operands = flow_.sources(reader).first(std::min(flow_.sources(reader).size(), kMostLooks));
        return std::ranges::any_of(operands, [&](SlotId operand) { return is_float64_array(operand); });
    }

    /// Float64 that stays in scalars costs nothing, if they widen nothing.
    bool matters(const Float64Cause& cause) const {
        return std::ranges::any_of(cause.reached, [&](Flow::SiteId site) {
            return !scalars_widen_nothing_ ||
                   std::ranges::any_of(flow_.outputs(site), [&](SlotId result) { return is_float64_array(result); });
        });
    }

    /// The top level's float values of one kind, if all of them are float64.
    std::optional<std::vector<SlotId>> all_float64(ValueKind kind) const {
        std::vector<SlotId> found;
        for (SlotId slot = 0; slot < count_ && flow_.slots()[slot].scope == 0; ++slot) {
            if (flow_.value(slot).kind == kind && is_float(flow_.value(slot).type.dtype)) {
                found.push_back(slot);
            }
        }
        return std::ranges::all_of(found, [&](SlotId slot) { return is_float64(slot); }) ? std::optional(found)
                                                                                         : std::nullopt;
    }

    /// With no narrower input or weight, nothing leaks: one cause stands for the whole graph.
    std::optional<Float64Cause> by_design() const {
        const auto inputs = all_float64(ValueKind::Input);
        const auto shared = all_float64(ValueKind::Shared);
        if (!inputs || !shared || (inputs->empty() && shared->empty())) {
            return std::nullopt;
        }
        Float64Cause cause{CauseKind::AllInputs, *inputs};
        cause.slots.insert(cause.slots.end(), shared->begin(), shared->end());
        for (SlotId slot = 0; slot < count_; ++slot) {
            if (is_float64(slot) && flow_.slots()[slot].site != kNone) {
                cause.reached.push_back(flow_.slots()[slot].site);
            }
        }
        return cause;
    }

    void group_inputs() {
        if (const auto inputs = all_float64(ValueKind::Input); inputs && inputs->size() > 1) {
            causes_.push_back({CauseKind::AllInputs, *inputs});
            for (const SlotId slot : *inputs) {
                is_cause_[slot] = 1;
            }
        }
    }

    /// Of the node that computes the value; one that says nothing for any other value.
    const OpDefinition& maker(SlotId slot) const {
        static const OpDefinition kNothing;
        return flow_.is_computed(slot) ? flow_.definition(flow_.slots()[slot].site) : kNothing;
    }

    bool is_constant(SlotId slot) const {
        return flow_.value(slot).kind == ValueKind::Constant || maker(slot).has(Trait::HoldsConstant);
    }

    /// Data is what a user's arrays flow into. Scalar constants and shapes are not data.
    bool carries_data(SlotId slot) const {
        const Value& value = flow_.value(slot);
        if (is_constant(slot)) {
            const bool is_list_of_sizes = !is_float(value.type.dtype) && estimated_elements(value) <= 8;
            return estimated_elements(value) > 1 && !is_list_of_sizes && value.type.dtype != DType::Unknown;
        }
        if (value.kind == ValueKind::Input || value.kind == ValueKind::Shared) {
            if (flow_.sources(slot).empty()) {
                return flow_.slots()[slot].scope == 0;  // an inner one with no source is a counter or an accumulator
            }
        }
        if (maker(slot).has(Trait::IgnoresData)) {
            return false;
        }
        return maker(slot).kind == OpKind::Random ||
               std::ranges::any_of(flow_.sources(slot), [&](SlotId source) { return is_data_[source]; });
    }

    /// Whether the node turns data of another type into float64; an index or a size is not turned.
    bool widens_data(SlotId slot) const {
        const OpKind kind = maker(slot).kind;
        const bool takes_integers = kind == OpKind::Indexing || kind == OpKind::Shape || kind == OpKind::Allocation;
        return kind == OpKind::Random || std::ranges::any_of(flow_.sources(slot), [&](SlotId source) {
                   const DType dtype = flow_.value(source).type.dtype;
                   return is_data_[source] && !is_float64(source) && (is_float(dtype) || !takes_integers);
               });
    }

    /// A rewrite may fold a narrowing cast into the op before it, which still promotes its operands first.
    bool promotes_and_narrows(SlotId slot) const {
        if (maker(slot).scalar_op.empty() || maker(slot).infix.words.empty() || is_float64(slot)) {
            return false;
        }
        DType common = DType::Bool;
        for (const SlotId source : flow_.sources(slot)) {
            if (is_float64(source) || flow_.value(source).type.dtype == DType::Unknown) {
                return false;
            }
            common = promote(common, flow_.value(source).type.dtype);
        }
        return common == DType::Float64 && is_float(flow_.value(slot).type.dtype);
    }

    void classify(SlotId slot) {
        is_data_[slot] = carries_data(slot);
        if (is_data_[slot] && promotes_and_narrows(slot)) {
            add_cause(slot, 0);
        }
        if (!is_float64(slot)) {
            return;
        }
        root_[slot] = slot;
        strength_[slot] = Strength::Weak;
        first_array_[slot] = first_array(slot);
        for (const SlotId source : flow_.sources(slot)) {
            if (is_outranked(source, slot)) {
                continue;
            }
            if (strength_[source] == Strength::Strong) {
                strength_[slot] = Strength::Strong;
                return;
            }
            // A constant tells the user more than the buffer that it was written into.
            if (strength_[source] == Strength::Weak &&
                (root_[slot] == slot || (is_constant(root_[source]) && !is_constant(root_[slot])))) {
                root_[slot] = root_[source];
            }
        }
        const auto sources = flow_.sources(slot);
        if (std::ranges::any_of(sources, [&](SlotId source) { return is_matching_cast_[source]; })) {
            blame_what_was_matched(slot);
        } else if (sources.empty() ? is_data_[slot] : widens_data(slot)) {
            is_matching_cast_[slot] = only_matches(slot);
            if (!is_matching_cast_[slot]) {
                strength_[slot] = Strength::Strong;
                add_cause(root_[slot], 0);
            }
        }
    }

    /// Where a weak value first had axes: the arange, and not the scalars that it is made from.
    SlotId first_array(SlotId slot) const {
        for (const SlotId source : flow_.sources(slot)) {
            if (first_array_[source] != kNone && !is_matching_cast_[source]) {
                return first_array_[source];
            }
        }
        return flow_.value(slot).type.rank() != 0 ? slot : kNone;
    }

    /// Where ops take one type only, an exporter adds a cast wherever the framework promoted. It comes right
    /// before the op, so after the operand that it matches. A scalar with no axes promotes nothing.
    bool only_matches(SlotId cast) const {
        constexpr std::size_t kMostLooks = 32;
        const auto readers = flow_.readers(cast);
        if (dialect_of(model_).promotes_integers || !maker(cast).has(Trait::Casts) || readers.size() > kMostLooks) {
            return false;
        }
        const auto meets_earlier_float64 = [&](SlotId reader) {
            const OpKind kind = maker(reader).kind;
            const auto operands = flow_.sources(reader);
            const auto promotes = [&](SlotId other) {
                const bool is_earlier = other < cast || is_constant(other);
                return is_earlier && is_float64(other) && !is_matching_cast_[other] &&
                       flow_.value(other).type.rank() != 0;
            };
            return (kind == OpKind::Elementwise || kind == OpKind::Indexing) && is_float64(reader) &&
                   std::ranges::any_of(operands.first(std::min(operands.size(), kMostLooks)), promotes);
        };
        return !readers.empty() && std::ranges::all_of(readers, meets_earlier_float64);
    }

    /// The slot reads a matching cast, and no operand of it is strong.
    void blame_what_was_matched(SlotId slot) {
        strength_[slot] = Strength::Strong;
        const SlotId matched = first_array_[slot] != kNone ? first_array_[slot] : slot;
        const std::size_t known = causes_.size();
        add_cause(matched, 0);
        if (causes_.size() > known) {
            causes_.back().is_behind_casts = true;
        }
    }

    CauseKind kind_of(SlotId slot) const {
        const ValueKind kind = flow_.value(slot).kind;
        if (is_constant(slot)) {
            return CauseKind::Constant;
        }
        if (kind != ValueKind::Result) {
            return kind == ValueKind::Shared ? CauseKind::Shared : CauseKind::Input;
        }
        const OpDefinition& definition = flow_.definition(flow_.slots()[slot].site);
        if (definition.has(Trait::Casts)) {
            return CauseKind::Cast;
        }
        const OpKind op = definition.kind;
        return op == OpKind::Allocation || op == OpKind::Random || flow_.sources(slot).empty() ? CauseKind::Creation
                                                                                               : CauseKind::Promotion;
    }

    /// One line of source in a Python loop, or one body that is called twice, is one cause.
    std::string identity(SlotId slot, CauseKind kind) const {
        const Flow::ValueSlot& at = flow_.slots()[slot];
        const Value& value = flow_.value(slot);
        const Frame* line =
            model_.source(at.site != kNone ? flow_.node(flow_.sites()[at.site].shown).trace : value.trace);
        if (line == nullptr || kind == CauseKind::Input || kind == CauseKind::Shared) {
            return std::to_string(&flow_.graph_of(slot) - model_.graphs.data()) + "/" + std::to_string(at.value);
        }
        return to_string(*line) + " " + (at.site != kNone ? flow_.node(at.site).op : value.name) +
               std::to_string(static_cast<int>(kind));
    }

    void add_cause(SlotId slot, std::size_t first_open) {
        if (std::exchange(is_cause_[slot], 1) != 0) {
            return;
        }
        const CauseKind kind = kind_of(slot);
        auto& index = by_identity_.emplace(identity(slot, kind), causes_.size()).first->second;
        if (index < first_open || index == causes_.size()) {
            index = causes_.size();
            causes_.push_back({kind});
        }
        causes_[index].slots.push_back(slot);
    }

    void claim(SlotId slot, std::uint32_t cause) {
        owner_[slot] = cause;
        if (const Flow::SiteId site = flow_.slots()[slot].site; site != kNone) {
            causes_[cause].reached.push_back(site);
        }
    }

    void spread(std::size_t first) {
        for (auto cause = static_cast<std::uint32_t>(first); cause < causes_.size(); ++cause) {
            const bool whole = budget_ > 0;
            std::vector<SlotId> stack = causes_[cause].slots;
            for (const SlotId slot : stack) {
                claim(slot, cause);
            }
            while (!stack.empty()) {
                const SlotId slot = stack.back();
                stack.pop_back();
                for (const SlotId reader : flow_.readers(slot)) {
                    --budget_;
                    if (!is_float64(reader) || owner_[reader] == cause || is_outranked(slot, reader)) {
                        continue;
                    }
                    const bool is_listed = owner_[reader] != kNone;
                    if (whole || !is_listed) {
                        stack.push_back(reader);
                    } else {
                        causes_[cause].complete = false;
                    }
                    claim(reader, cause);
                }
            }
        }
    }

    /// A weak value that only serves a cause's results is listed with that cause.
    void adopt_weak() {
        for (SlotId slot = count_; slot-- > 0;) {
            for (const SlotId reader : flow_.readers(slot)) {
                if (strength_[slot] == Strength::Weak && owner_[slot] == kNone && owner_[reader] != kNone) {
                    claim(slot, owner_[reader]);
                }
            }
        }
    }

    const Model& model_;
    const Flow& flow_;
    SlotId count_;
    bool scalars_widen_nothing_ = dialect_of(model_).scalars_widen_nothing;
    std::vector<bool> is_data_ = std::vector<bool>(count_);
    std::vector<bool> is_matching_cast_ = std::vector<bool>(count_);
    std::vector<SlotId> first_array_ = std::vector<SlotId>(count_, kNone);
    std::vector<std::uint8_t> is_cause_ = std::vector<std::uint8_t>(count_);
    std::vector<Strength> strength_ = std::vector<Strength>(count_);
    std::vector<SlotId> root_ = std::vector<SlotId>(count_, kNone);
    std::vector<std::uint32_t> owner_ = std::vector<std::uint32_t>(count_, kNone);
    std::int64_t budget_ = 200'000 + std::int64_t{4} * count_;
    std::map<std::string, std::size_t> by_identity_;
    std::vector<Float64Cause> causes_;
};

}  // namespace

std::vector<Float64Cause> float64_causes(const Model& model, const Flow& flow) {
    return CauseFinder(model, flow).find();
}

}  // namespace opscope
