#include "analysis/targets/ort_rewrites.h"

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "base/word_list.h"
#include "dialects/shapes/solver.h"

namespace opscope::onnx {
namespace {

class Rewriter {
public:
    Rewriter(const Flow& flow, const KernelTable& table) : flow_(flow), table_(table) {}

    std::vector<Side> rewrite() {
        mark_outputs();
        for (Flow::SiteId site = 0; site < sides_.size(); ++site) {
            for (const Flow::SlotId input : flow_.inputs(site)) {
                settle_up_to(input);
            }
            sides_[site] = side_of(site);
        }
        drop_unneeded();
        return std::move(sides_);
    }

private:
    void mark_outputs() {
        for (Flow::SiteId site = 0; site < sides_.size(); ++site) {
            if (flow_.sites()[site].index == 0) {
                for (const ValueId output : flow_.scope(site).graph().outputs) {
                    is_output_[flow_.slot(site, output)] = true;
                }
            }
        }
    }

    /// The nodes that make these slots all have their side by now.
    void settle_up_to(Flow::SlotId last) {
        for (; settled_ <= last; ++settled_) {
            const Value& value = flow_.value(settled_);
            const Flow::SiteId site = flow_.slots()[settled_].site;
            const Flow::SlotId source = handed_on(flow_, sides_, settled_);
            is_constant_[settled_] = (value.kind == ValueKind::Constant && !value.is_overridable) ||
                                     (site != kNone && sides_[site] == Side::Folded) ||
                                     (source != kNone && is_constant_[source]);
        }
    }

    Side side_of(Flow::SiteId site) {
        if (is_never_reached(site) || is_folded(site)) {
            return Side::Folded;
        }
        const bool is_inlined = flow_.definition(site).has(Trait::Call) || is_settled_branch(site);
        return is_inlined || does_nothing(site) ? Side::Removed : Side::Device;
    }

    bool is_settled_branch(Flow::SiteId site) const {
        const std::vector<Flow::SlotId> inputs = flow_.inputs(site);
        return flow_.node(site).op == "If" && !inputs.empty() && is_constant_[inputs[0]];
    }

    bool is_never_reached(Flow::SiteId site) {
        const Flow::SiteId parent = flow_.sites()[site].parent;
        if (parent == kNone) {
            return false;
        }
        if (sides_[parent] == Side::Removed && flow_.scope(site).body()->kind == BodyKind::Branch) {
            return !reached(flow_.scope(site).model()).contains(flow_.path(site));
        }
        return sides_[parent] == Side::Folded;
    }

    /// The nodes in bodies that may run, as the shape solver finds them.
    const std::unordered_set<NodePath, NodePathHash>& reached(const Model& model) {
        if (!reached_) {
            reached_.emplace();
            dialects::Solver solver(model);
            solver.on_node = [&](const NodeRef& at, const dialects::Inference&, const std::vector<dialects::Fact>&) {
                reached_->insert(at.path());
            };
            solver.solve();
        }
        return *reached_;
    }

    bool is_folded(Flow::SiteId site) const {
        const Node& node = flow_.node(site);
        const OpDefinition& definition = flow_.definition(site);
        const std::vector<Flow::SlotId> inputs = flow_.inputs(site);
        if (definition.has(Trait::HoldsConstant)) {
            return true;
        }
        if (definition.has(Trait::GivesShape) && inputs.size() == 1 && flow_.value(inputs[0]).type.elements()) {
            return true;
        }
        // Dequantized weights stay as they are, for the optimizations that look for that pattern.
        if (node.op == "DequantizeLinear" || !node.bodies.empty() || definition.kind == OpKind::Random ||
            !std::ranges::all_of(inputs, [&](Flow::SlotId input) { return is_constant_[input]; })) {
            return false;
        }
        const auto is_tensor = [&](Flow::SlotId output) { return flow_.value(output).type.kind == TypeKind::Tensor; };
        if (!std::ranges::all_of(flow_.outputs(site), is_tensor)) {
            return false;
        }
        if (!table_.is_complete()) {
            return definition.signature != nullptr;
        }
        // In a model with functions of its own, the standard's are expanded before folding, and not after it.
        if (has_functions_ && definition.signature != nullptr && definition.signature->is_function) {
            return true;
        }
        return table_.has_kernel(Provider::Cpu, use_of(flow_.scope(site).graph(), node));
    }

    bool is_needed(Flow::SlotId slot) const { return is_output_[slot] || !flow_.readers(slot).empty(); }

    bool does_nothing(Flow::SiteId site) const {
        const Node& node = flow_.node(site);
        const std::vector<Flow::SlotId> inputs = flow_.inputs(site);
        const std::vector<Flow::SlotId> outputs = flow_.outputs(site);
        if (flow_.definition(site).is_transfer()) {
            return true;  // a saved model holds the copies of an earlier placement
        }
        if (!node.domain.empty() || !among(node.op, "Identity Dropout Cast") || inputs.empty() || outputs.empty()) {
            return false;
        }
        if (is_output_[outputs[0]]) {
            // The node before it then writes the output itself.
            const bool has_sole_reader = flow_.readers(inputs[0]).size() == 1 && !is_output_[inputs[0]];
            return node.op == "Identity" && flow_.is_computed(inputs[0]) && has_sole_reader &&
                   !is_constant_[inputs[0]] && flow_.readers(outputs[0]).empty();
        }
        if (node.op == "Dropout") {
            return outputs.size() == 1 || !is_needed(outputs[1]);
        }
        const DType dtype = flow_.value(inputs[0]).type.dtype;
        return node.op == "Identity" || (dtype != DType::Unknown && dtype == flow_.value(outputs[0]).type.dtype);
    }

    /// With a folded Shape goes whatever was computed only for it.
    void drop_unneeded() {
        const auto is_gone = [&](Flow::SlotId reader) {
            return flow_.is_computed(reader) && sides_[flow_.slots()[reader].site] == Side::Folded;
        };
        for (auto site = static_cast<Flow::SiteId>(sides_.size()); site-- > 0;) {
            const std::vector<Flow::SlotId> outputs = flow_.outputs(site);
            if (outputs.size() == 1 && !is_output_[outputs[0]] && flow_.node(site).bodies.empty()) {
                const auto readers = flow_.readers(outputs[0]);
                if (!readers.empty() && std::ranges::all_of(readers, is_gone)) {
                    sides_[site] = Side::Folded;
                }
            }
        }
    }

    const Flow& flow_;
    const KernelTable& table_;
    std::vector<Side> sides_ = std::vector<Side>(flow_.sites().size());
    std::vector<bool> is_output_ = std::vector<bool>(flow_.slots().size());
    std::vector<bool> is_constant_ = std::vector<bool>(flow_.slots().size());
    bool has_functions_ = std::ranges::any_of(
        flow_.sites(), [](const Flow::NodeSite& site) { return site.definition->has(Trait::Call); });
    Flow::SlotId settled_ = 0;
    std::optional<std::unordered_set<NodePath, NodePathHash>> reached_;
};

}  // namespace

std::vector<Side> sides_after_rewrites(const Flow& flow, const KernelTable& table) {
    return Rewriter(flow, table).rewrite();
}

}  // namespace opscope::onnx
