#include "diagram/overlay.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "dialects/definition.h"

namespace opscope {

Subject::Subject(std::shared_ptr<const Model> model, Overlay overlay)
    : model_(std::move(model)),
      hierarchy_(std::make_shared<Hierarchy>(*model_, overlay.changes.has_value())),
      overlay_(std::move(overlay)) {
    has_narrow_floats_ = std::ranges::any_of(hierarchy_->connections, [&](const Connection& connection) {
        const DType dtype = hierarchy_->value_of(connection).type.dtype;
        return is_float(dtype) && dtype != DType::Float64;
    });
    mark_nodes();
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
    Marks nowhere;
    const auto marks_at = [&](const NodePath& path) -> Marks& {
        const ElementId id = hierarchy_->find(path);
        return id == kNone ? nowhere : marks_[id];
    };
    for (ElementId id = 0; id < hierarchy_->elements.size(); ++id) {
        if (const Value* value = hierarchy_->value_of(id); value != nullptr && hierarchy_->node_of(id) != nullptr) {
            (value->type.on_gpu ? marks_[id].on_device : marks_[id].on_host) = true;
        }
    }
    for (std::uint32_t index = 0; index < overlay_.findings.size(); ++index) {
        Marks& marks = marks_at(overlay_.findings[index].node);
        ++marks.findings;
        marks.first_finding = std::min(marks.first_finding, index);
        marks.severity = std::max(marks.severity, overlay_.findings[index].severity);
    }
    for (const ChangeMark& change : overlay_.changes ? std::span(*overlay_.changes) : std::span<ChangeMark>()) {
        Marks& marks = marks_at(change.node);
        if (marks.change == nullptr) {
            marks.change = &change;
        }
        marks.changes = 1;
    }
    if (const Profile* profile = overlay_.profile.get()) {
        for (const NodeProfile& node : profile->nodes) {
            // What is written inside a node, as a formula or a constant, does not give it its time.
            if (const ElementId id = hierarchy_->find(node.node); id != kNone && hierarchy_->path_of(id) == node.node) {
                Marks& marks = marks_[id];
                marks.profile = &node;
                marks.is_timed = true;
                marks.seconds = per_call(*profile, node.seconds);
                marks.bytes = node.bytes;
                marks.falls_back = node.fallback;
                if (profile->origin != ProfileOrigin::Recorded) {
                    marks.on_host = node.device == "cpu";
                    marks.on_device = !marks.on_host;
                }
            }
        }
        mark_transfers();
    }
    sum_up();
}

void Subject::mark_transfers() {
    std::vector<ElementId> outputs;
    std::ranges::copy_if(hierarchy_->children(kNone), std::back_inserter(outputs),
                         [&](ElementId id) { return hierarchy_->elements[id].kind == ElementKind::Output; });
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

void Subject::sum_up() {
    for (std::size_t id = hierarchy_->elements.size(); id-- > 0;) {
        const ElementId parent = hierarchy_->elements[id].parent;
        const Marks& part = marks_[id];
        Marks& sum = parent == kNone ? marks_.back() : marks_[parent];
        if (sum.profile == nullptr) {
            sum.is_timed |= part.is_timed;
            sum.seconds += part.seconds;
            sum.bytes += part.bytes;
        }
        sum.on_host |= part.on_host;
        sum.on_device |= part.on_device;
        sum.falls_back |= part.falls_back;
        sum.findings += part.findings;
        sum.first_finding = std::min(sum.first_finding, part.first_finding);
        sum.severity = std::max(sum.severity, part.severity);
        sum.changes += part.changes;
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

std::string_view change_kind_name(ChangeKind kind) {
    constexpr std::array<std::string_view, 4> kNames{"added", "removed", "changed", "followed"};
    return kNames[static_cast<std::size_t>(kind)];
}

std::string change_text(const ChangeMark& change) {
    const bool is_whole = change.kind == ChangeKind::Added || change.kind == ChangeKind::Removed;
    return is_whole ? std::string(change_kind_name(change.kind)) : change.summary;
}

}  // namespace opscope
