#include "analysis/targets/ort_placement.h"

#include <algorithm>

#include "analysis/recorded_placement.h"
#include "analysis/targets/ort_rewrites.h"
#include "analysis/targets/shape_arithmetic.h"

namespace opscope::onnx {
namespace {

/// Starting from each shape, the runtime keeps a node on the host if all that it reads is at hand there.
/// It looks at the size of constants alone, so this may catch heavy work.
class Placer {
public:
    Placer(const Flow& flow, const Runtime& runtime) : flow_(flow), runtime_(runtime) {}

    Placement place() {
        for (Flow::SiteId site = 0; site < count_; ++site) {
            if (sides_[site] == Side::Device) {
                place_node(site);
            }
        }
        const std::vector<bool> is_excused = find_shape_arithmetic(flow_, sides_, Sizes(flow_, nullptr));
        Placement placement{{}, {}, std::vector<Flow::SiteId>(count_, kNone), std::vector<bool>(count_)};
        for (Flow::SiteId site = 0; site < count_ && runtime_.has_device(); ++site) {
            placement.falls_back[site] = sides_[site] == Side::Host && !is_excused[site];
            if (placement.falls_back[site] && choices_[site].home == KernelChoice::Home::Device) {
                placement.kept_by[site] = first_of_run(site, placement);
            }
        }
        placement.sides = std::move(sides_);
        placement.choices = std::move(choices_);
        return placement;
    }

private:
    Flow::SiteId maker(Flow::SlotId slot) const { return flow_.slots()[holders_[slot]].site; }

    void place_node(Flow::SiteId site) {
        const Node& node = flow_.node(site);
        choices_[site] = choose_kernel(runtime_, use_of(flow_.scope(site).graph(), node), node);
        const KernelChoice& choice = choices_[site];
        const auto is_host_value = [&](Flow::SlotId input) { return is_host_value_for(site, input); };
        const bool is_candidate = std::ranges::any_of(flow_.inputs(site), is_host_value);
        if (choice.home == KernelChoice::Home::Host) {
            sides_[site] = Side::Host;
            // The WebGPU provider is a plug-in, whose search ends at a node that it has no kernel for.
            gives_host_values_[site] = is_candidate && runtime_.provider == Provider::Cuda;
        } else if (choice.home == KernelChoice::Home::Device && !choice.is_expanded) {
            const bool is_kept = is_candidate && has_all_at_hand(site);
            sides_[site] = is_kept ? Side::Host : Side::Device;
            gives_host_values_[site] =
                is_kept || flow_.definition(site).has(Trait::IgnoresData) || node.op == "SequenceLength";
        }
    }

    /// A function is inlined, but the body of a branch or a loop is placed as a graph of its own.
    Flow::SiteId graph_around(Flow::SiteId site) const {
        do {
            site = flow_.sites()[site].parent;
        } while (site != kNone && sides_[site] == Side::Removed);
        return site;
    }

    bool is_host_value_for(Flow::SiteId reader, Flow::SlotId slot) const {
        const Flow::SiteId site = maker(slot);
        return site != kNone && gives_host_values_[site] && graph_around(site) == graph_around(reader);
    }

    bool is_at_hand(Flow::SiteId site, std::size_t position) const {
        constexpr std::int64_t kLargestHostConstant = 100;
        const Flow::SlotId slot = flow_.slot(site, flow_.node(site).inputs[position]);
        if (slot == kNone) {
            return false;
        }
        const Value& value = flow_.value(holders_[slot]);
        if (is_float(value.type.dtype) && dtype_bits(value.type.dtype) < 32) {
            return false;
        }
        if (value.kind == ValueKind::Constant || (maker(slot) != kNone && sides_[maker(slot)] == Side::Folded)) {
            return value.type.elements().value_or(0) <= kLargestHostConstant;
        }
        if (maker(slot) == kNone) {
            const bool is_from_outside = flow_.body_of(holders_[slot]) == nullptr && graph_around(site) != kNone;
            return !is_from_outside;
        }
        return is_host_value_for(site, slot) && !is_host_pinned(flow_, site, position);
    }

    bool has_all_at_hand(Flow::SiteId site) const {
        for (std::size_t position = 0; position < flow_.node(site).explicit_inputs().size(); ++position) {
            if (!is_at_hand(site, position)) {
                return false;
            }
        }
        return true;
    }

    Flow::SiteId first_of_run(Flow::SiteId site, const Placement& placement) const {
        for (const Flow::SlotId input : flow_.inputs(site)) {
            if (const Flow::SiteId before = maker(input); before != kNone && placement.falls_back[before]) {
                return placement.kept_by[before] != kNone ? placement.kept_by[before] : before;
            }
        }
        return site;
    }

    const Flow& flow_;
    const Runtime& runtime_;
    std::size_t count_ = flow_.sites().size();
    std::vector<Side> sides_ = sides_after_rewrites(flow_, runtime_.table);
    std::vector<Flow::SlotId> holders_ = holders_of(flow_, sides_);
    std::vector<KernelChoice> choices_ = std::vector<KernelChoice>(count_);
    std::vector<bool> gives_host_values_ = std::vector<bool>(count_);
};

}  // namespace

Placement predict_placement(const Flow& flow, const Runtime& runtime) {
    return Placer(flow, runtime).place();
}

std::vector<Side> observed_sides(const Flow& flow, const Profile& profile) {
    std::vector<Side> sides = sides_after_rewrites(flow, KernelTable::built_in());
    // A node with no event was merged into an equal one. One that gives int64 is most likely shape arithmetic.
    for (Flow::SiteId site = 0; site < sides.size(); ++site) {
        const auto gives_int64 = [&](Flow::SlotId output) { return flow.value(output).type.dtype == DType::Int64; };
        if (sides[site] == Side::Device && std::ranges::any_of(flow.outputs(site), gives_int64)) {
            sides[site] = Side::Host;
        }
    }
    for (const NodeProfile& node : profile.nodes) {
        const Flow::SiteId site = flow.find(node.node);
        if (site == kNone || node.calls == 0 || flow.definition(site).is_transfer()) {
            continue;
        }
        sides[site] = node.device == "cpu" ? Side::Host : Side::Device;
        for (const NodePath& fused : node.replaced) {
            if (const Flow::SiteId other = flow.find(fused); other != kNone && sides[other] <= Side::Host) {
                sides[other] = sides[site];
            }
        }
    }
    return sides;
}

void mark_fallbacks(const Flow& flow, Profile& profile) {
    if (profile.device == "cpu") {
        return;
    }
    const std::vector<Side> rewritten = sides_after_rewrites(flow, KernelTable::built_in());
    const std::vector<bool> is_excused =
        find_shape_arithmetic(flow, observed_sides(flow, profile), Sizes(flow, &profile));
    for (NodeProfile& node : profile.nodes) {
        const Flow::SiteId site = flow.find(node.node);
        node.fallback = node.device == "cpu" && !is_excused[site] && rewritten[site] != Side::Folded;
        node.fallback_reason = node.fallback ? "the " + profile.device + " provider did not take it" : "";
    }
}

}  // namespace opscope::onnx
