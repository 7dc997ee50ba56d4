#include "analysis/targets/ort_placement.h"

#include <algorithm>

#include "analysis/recorded_placement.h"
#include "base/error.h"
#include "base/text.h"

namespace opscope::onnx {
namespace {

enum class Home : std::uint8_t { Device, GraphInput, Constant, Host };

constexpr std::int64_t kLargestHostConstant = 100;

bool writes_to_host(const Node& node) {
    return node.op == "Shape" || node.op == "Size" || node.op == "SequenceLength";
}

class Placer {
public:
    Placer(const Flow& flow, const KernelTable& table) : flow_(flow), table_(table), homes_(flow.slots().size()) {}

    std::vector<bool> place() {
        std::vector<bool> kept(flow_.sites().size());
        for (Flow::SlotId slot = 0; slot < homes_.size(); ++slot) {
            const Flow::SiteId site = flow_.slots()[slot].site;
            if (!flow_.is_computed(slot)) {
                homes_[slot] = home_of_uncomputed(slot);
            } else if (slot > 0 && flow_.slots()[slot - 1].site == site) {
                homes_[slot] = homes_[slot - 1];
            } else if (is_folded(slot, flow_.node(site))) {
                homes_[slot] = Home::Constant;
                kept[site] = true;
            } else {
                const bool has_kernel = !table_.missing_kernel(flow_.scope(site).graph(), flow_.node(site));
                kept[site] = is_shape_arithmetic(site, has_kernel);
                homes_[slot] =
                    kept[site] || (has_kernel && writes_to_host(flow_.node(site))) ? Home::Host : Home::Device;
            }
        }
        return kept;
    }

private:
    Home home_of_uncomputed(Flow::SlotId slot) const {
        if (flow_.value(slot).kind == ValueKind::Constant) {
            return Home::Constant;
        }
        const Flow::SiteId site = flow_.slots()[slot].site;
        const auto sources = flow_.sources(slot);
        if (site != kNone) {
            return flow_.node(site).body(BodyKind::Call) != nullptr ? homes_[sources[0]] : Home::Device;
        }
        // A function is inlined, but the body of an If or a Loop is placed as a graph of its own.
        const Body* body = flow_.body_of(slot);
        return body != nullptr && body->kind == BodyKind::Call && !sources.empty() ? homes_[sources[0]]
                                                                                   : Home::GraphInput;
    }

    /// Weights that are dequantized stay as they are, for the optimizations that look for that pattern.
    bool is_folded(Flow::SlotId slot, const Node& node) const {
        const auto is_constant = [&](Flow::SlotId source) { return homes_[source] == Home::Constant; };
        const OpDefinition& definition = flow_.definition(flow_.slots()[slot].site);
        return std::ranges::all_of(flow_.sources(slot), is_constant) && node.op != "DequantizeLinear" &&
               node.bodies.empty() && definition.kind != OpKind::Random && definition.signature != nullptr;
    }

    bool is_shape_arithmetic(Flow::SiteId site, bool has_kernel) const {
        const Node& node = flow_.node(site);
        bool reads_host = false;
        for (std::size_t position = 0; position < node.inputs.size(); ++position) {
            const Flow::SlotId slot = flow_.slot(site, node.inputs[position]);
            if (slot == kNone) {
                continue;
            }
            const Type& type = flow_.value(slot).type;
            const Home home = homes_[slot];
            if (home == Home::Device || (is_float(type.dtype) && dtype_bits(type.dtype) < 32) ||
                (home == Home::Constant && type.elements().value_or(0) > kLargestHostConstant) ||
                (home == Home::Host && has_kernel && is_host_pinned(flow_, site, position))) {
                return false;
            }
            reads_host = reads_host || home == Home::Host;
        }
        return reads_host;
    }

    const Flow& flow_;
    const KernelTable& table_;
    std::vector<Home> homes_;
};

}  // namespace

std::vector<bool> kept_on_host(const Flow& flow, const KernelTable& table) {
    return Placer(flow, table).place();
}

std::vector<Fallback> predict_fallbacks(const Model& model, const Flow& flow, const KernelTable& table) {
    if (model.family != Family::Onnx) {
        throw InputError(printable(model.file) +
                         ": the target onnxruntime-cuda is for ONNX models; for this graph use cuda or opencl");
    }
    const std::vector<bool> kept = kept_on_host(flow, table);
    std::vector<Fallback> fallbacks;
    for (Flow::SiteId site = 0; site < kept.size(); ++site) {
        if (auto missing =
                kept[site] ? std::nullopt : table.missing_kernel(flow.scope(site).graph(), flow.node(site))) {
            missing->node = flow.path(site);
            fallbacks.push_back(std::move(*missing));
        }
    }
    return fallbacks;
}

}  // namespace opscope::onnx
