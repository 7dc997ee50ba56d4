#include "diagram/overlay.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/time_shares.h"
#include "base/hash.h"
#include "base/text.h"
#include "dialects/definition.h"
#include "dialects/dialect.h"

namespace opscope {

void Marks::add(const Marks& other, bool is_inside) {
    if (!is_inside || profile == nullptr) {
        is_timed |= other.is_timed;
        seconds += other.seconds;
        gradient_seconds += other.gradient_seconds;
        bytes += other.bytes;
    }
    on_host |= other.on_host;
    on_device |= other.on_device;
    falls_back |= other.falls_back;
    findings += other.findings;
    first_finding = std::min(first_finding, other.first_finding);
    last_finding = std::max(last_finding, other.last_finding);
    listed_findings |= other.listed_findings;
    severity = std::max(severity, other.severity);
    changes += other.changes;
    edits += other.edits;
    pattern += other.pattern;
    parameters += other.parameters;
    multiply_adds += other.multiply_adds;
    is_finite &= other.is_finite;
    error = std::max(error, other.error, std::less());
    if (other.range != nullptr && (range == nullptr || other.range->largest_magnitude() > range->largest_magnitude())) {
        range = other.range;
    }
}

Subject::Subject(std::shared_ptr<const Model> model, Overlay overlay, Style style)
    : model_(std::move(model)),
      hierarchy_(std::make_shared<Hierarchy>(*model_, style, overlay.changes.has_value())),
      overlay_(std::move(overlay)) {
    const auto is_narrow = [&](const Connection& connection) {
        const DType dtype = hierarchy_->value_of(connection).type.dtype;
        return is_float(dtype) && dtype != DType::Float64;
    };
    // PyTensor stores the small constants of a float64 model as float32.
    const bool is_meant_wide = model_->statistical && model_->statistical->float_type == DType::Float64;
    has_narrow_floats_ = !is_meant_wide && std::ranges::any_of(hierarchy_->connections, is_narrow);
    mark_nodes();
}

bool Subject::stands_out(const Value& value) const {
    const bool is_harmless = value.type.rank() == 0 && dialect_of(*model_).scalars_widen_nothing;
    return has_narrow_floats_ && value.type.dtype == DType::Float64 && !is_harmless;
}

Subject::Subject(const Subject& other, Overlay overlay)
    : model_(other.model_),
      hierarchy_(other.hierarchy_),
      overlay_(std::move(overlay)),
      has_narrow_floats_(other.has_narrow_floats_) {
    mark_nodes();
}

void Subject::mark_nodes() {
    marks_.resize(hierarchy_->elements.size() + 1);
    for (ElementId id = 0; id < hierarchy_->elements.size(); ++id) {
        if (const Value* value = hierarchy_->value_of(id); value != nullptr && hierarchy_->node_of(id) != nullptr) {
            (value->type.on_gpu ? marks_[id].on_device : marks_[id].on_host) = true;
        }
    }
    mark_findings();
    if (overlay_.changes) {
        mark_changes();
    } else {
        mark_costs();
    }
    if (overlay_.profile) {
        mark_times();
        mark_ranges();
        mark_transfers();
    }
    if (overlay_.agreement) {
        mark_errors();
    }
    sum_up();
}

void Subject::mark_findings() {
    for (std::uint32_t index = 0; index < overlay_.findings.size(); ++index) {
        const Finding& finding = overlay_.findings[index];
        for (const NodePath& path : finding.members.empty() ? std::span(&finding.node, 1) : finding.members) {
            if (const ElementId id = hierarchy_->find(path); id != kNone) {
                marks_[id].add({.findings = path == finding.node ? 1U : 0U,
                                .first_finding = index,
                                .last_finding = index,
                                .listed_findings = std::bitset<8>(1) << index,
                                .severity = finding.severity,
                                .pattern = Hash().add(finding.rule).add(hierarchy_->node_of(id)->op).value()},
                               false);
            }
        }
    }
}

void Subject::mark_changes() {
    for (const ChangeMark& change : overlay_.changes.value()) {
        if (const ElementId id = hierarchy_->find(change.node); id != kNone) {
            Marks& marks = marks_[id];
            marks.change = marks.change == nullptr ? &change : marks.change;
            marks.changes = 1;
            marks.edits = std::max(marks.edits, change.is_consequence ? 0U : 1U);
            marks.pattern += Hash().add(change_kind_name(change.kind)).add(hierarchy_->node_of(id)->op).value();
        }
    }
}

void Subject::mark_costs() {
    for (const auto& [path, cost] : costs_.emplace(*model_, GivenSizes{.profile = overlay_.profile.get()}).nodes()) {
        if (const ElementId id = hierarchy_->find(path); id != kNone) {
            marks_[id].parameters += cost.parameters;
            marks_[id].multiply_adds += cost.estimate;
        }
    }
}

void Subject::mark_times() {
    const Profile& profile = *overlay_.profile;
    call_seconds_ = TimeShares(*model_, profile).whole();
    for (const NodeProfile& node : profile.nodes) {
        // What is written inside a node, as a formula or a constant, does not give it its time.
        if (const ElementId id = hierarchy_->find(node.node); id != kNone && hierarchy_->path_of(id) == node.node) {
            Marks& marks = marks_[id];
            marks.profile = &node;
            marks.is_timed = true;
            marks.seconds = per_call(profile, node.seconds);
            marks.bytes = node.bytes;
            marks.falls_back = node.fallback;
            if (profile.origin != ProfileOrigin::Recorded) {
                marks.on_host = node.device == "cpu";
                marks.on_device = !marks.on_host;
            }
        }
    }
}

void Subject::mark_ranges() {
    for (const ValueRange& range : overlay_.profile->ranges) {
        if (const ElementId id = range.node.empty() ? kNone : hierarchy_->find(range.node); id != kNone) {
            // A mask holds -inf by design.
            marks_[id].add({.range = &range, .is_finite = range.nans + range.positive_infinities == 0}, false);
        }
    }
}

void Subject::mark_errors() {
    for (const PartnerError& value : overlay_.agreement->partners) {
        if (const ElementId id = hierarchy_->find(value.node); id != kNone) {
            marks_[id].error = &value;
        }
    }
}

void Subject::mark_transfers() {
    std::vector<ElementId> outputs(model_->top().outputs.size(), kNone);
    for (ElementId id = 0; id < hierarchy_->elements.size(); ++id) {
        if (const Element& element = hierarchy_->elements[id]; element.scope == 0 && element.output != kNone) {
            outputs[element.output] = id;
        }
    }
    for (const TransferProfile& transfer : overlay_.profile->transfers) {
        // A copy that is a node, or lies inside one, is part of that node's time already.
        const auto reader = find_node(*model_, transfer.node);
        if (transfer.node.size() <= 1 && (!reader || !definition_of(*reader).is_transfer())) {
            marks_.back().seconds += per_call(*overlay_.profile, transfer.seconds);
        }
        if (!transfer.node.empty()) {
            transfers_[{hierarchy_->find(transfer.node), transfer.position}] = &transfer;
        } else if (transfer.position < outputs.size()) {
            transfers_[{outputs[transfer.position], kNone}] = &transfer;
        }
    }
}

/// A variable's time and change are its own, whichever of the nodes that serve several lie in its card.
void Subject::mark_variable(ElementId id, const std::vector<VariableTime>& times) {
    const Element& element = hierarchy_->elements[id];
    Marks& marks = marks_[id];
    if (!times.empty()) {
        marks.seconds = times[element.variable].total();
        marks.gradient_seconds = times[element.variable].gradient;
        marks.is_timed = marks.seconds > 0;
    }
    if (overlay_.variables.empty()) {
        return;
    }
    const auto change = std::ranges::find(overlay_.variables, hierarchy_->variable_of(id)->name, &VariableChange::name);
    marks.changes = change != overlay_.variables.end() ? 1 : 0;
    marks.edits = marks.changes;
    if (marks.changes > 0) {
        marks.change = &variable_changes_.emplace_back(ChangeMark{.kind = change->kind, .summary = change->summary});
    }
}

void Subject::sum_up() {
    std::vector<VariableTime> times;
    if (model_->statistical && overlay_.profile) {
        times = variable_times(*model_, *overlay_.profile, TimeShares(*model_, *overlay_.profile));
    }
    for (auto id = static_cast<ElementId>(hierarchy_->elements.size()); id-- > 0;) {
        if (hierarchy_->elements[id].group == GroupKind::Variable) {
            mark_variable(id, times);
        }
        const ElementId parent = hierarchy_->elements[id].parent;
        (parent == kNone ? marks_.back() : marks_[parent]).add(marks_[id], true);
    }
}

const TransferProfile* Subject::transfer_on(const Connection& connection) const {
    const auto found =
        transfers_.find({connection.reader != kNone ? connection.reader : connection.to, connection.position});
    return found == transfers_.end() ? nullptr : found->second;
}

double per_call(const Profile& profile, double seconds) {
    return seconds / static_cast<double>(std::max<std::int64_t>(profile.calls, 1));
}

std::string profile_caption(const Profile& profile) {
    std::string origin = "measured with opscope's kernels on " + printable(profile.device);
    if (profile.origin != ProfileOrigin::Measured) {
        origin = profile.origin == ProfileOrigin::Recorded ? "recorded by the framework" : "recorded by ONNX Runtime";
    }
    return origin + ": " + format_seconds(profile.seconds_per_call) + " a call, " + plural(profile.calls, "call");
}

std::string range_caption(const Marks& marks) {
    const std::string headroom = "float16 " + headroom_text(marks.range->largest_magnitude());
    return range_text(*marks.range) + " · " + (marks.is_finite ? headroom : "not finite");
}

std::string error_caption(const Marks& marks) {
    return std::isinf(marks.error->error) ? "not finite on one side" : "error " + error_text(marks.error->error);
}

std::string_view change_kind_name(ChangeKind kind) {
    constexpr std::array<std::string_view, 4> kNames{"added", "removed", "changed", "followed"};
    return kNames[static_cast<std::size_t>(kind)];
}

std::string change_text(const ChangeMark& change) {
    const bool is_whole = change.kind == ChangeKind::Added || change.kind == ChangeKind::Removed;
    return is_whole ? std::string(change_kind_name(change.kind)) : change.summary;
}

}  // namespace opscope
