#include "analysis/recorded_placement.h"

#include <algorithm>

#include "analysis/describe.h"
#include "base/text.h"

namespace opscope {

namespace {

constexpr const char* kFloat64OnHost = "float64 keeps {ops} on the host";

bool is_float64(const Scope& scope, ValueId value) {
    return value != kNone && scope.value(value).type.dtype == DType::Float64;
}

/// Only the compiler fuses nodes, makes them work in place, or moves arithmetic to the GPU.
bool shows_compilation(const Flow& flow, Flow::SiteId site) {
    const OpDefinition& definition = flow.definition(site);
    const bool is_arithmetic = definition.kind == OpKind::Elementwise || definition.kind == OpKind::Reduction;
    const bool was_moved = definition.has(Trait::OnGpu) && definition.has(Trait::HasGpuForm) && is_arithmetic;
    const bool overwrites = !flow.node(site).destroys.empty();
    return was_moved || overwrites || definition.has(Trait::Fused);
}

/// The copy to the host that gives this value, with nothing but bookkeeping after it. kNone if there is none.
Flow::SiteId download_of(const Flow& flow, Flow::SlotId slot) {
    constexpr int kMostSteps = 32;
    for (int step = 0; step < kMostSteps && slot != kNone && flow.slots()[slot].site != kNone; ++step) {
        const Flow::SiteId maker = flow.slots()[slot].site;
        if (flow.definition(maker).has(Trait::CopiesToHost)) {
            return maker;
        }
        if (!flow.definition(maker).has(Trait::Bookkeeping) || flow.sources(slot).empty()) {
            break;
        }
        slot = flow.sources(slot)[0];
    }
    return kNone;
}

}  // namespace

Flow::SiteId users_copy_before(const Flow& flow, Flow::SiteId site) {
    if (!dialect_of(flow.model()).user_writes_copies) {
        return kNone;
    }
    const std::vector<Flow::SlotId> copied = inputs_from_device(flow, site);
    return copied.empty() ? kNone : download_of(flow, copied[0]);
}

bool is_host_pinned(const Flow& flow, Flow::SiteId site, std::size_t position) {
    const OpDefinition& definition = flow.definition(site);
    return definition.reads_on_host != nullptr && definition.reads_on_host(flow.node(site), position);
}

HostReason reason_for_host(const Flow& flow, Flow::SiteId site) {
    const Node& node = flow.node(site);
    const Scope& scope = flow.scope(site);
    const Dialect& dialect = dialect_of(scope.model());
    const auto is_wide = [&](ValueId id) { return is_float64(scope, id); };
    const auto is_scalar = [&](ValueId id) { return id == kNone || scope.value(id).type.elements() == 1; };
    const bool sends_back = flow.definition(site).has(Trait::CopiesToDevice);
    HostReason only_sends_back{"it only sends the value back", "remove the pair of transfers"};
    if (const Flow::SiteId copy = users_copy_before(flow, site); copy != kNone) {
        HostReason reason{"the code moves its input there", std::string(dialect.advice.host_node)};
        reason = sends_back ? only_sends_back : reason;
        const Frame* line = blame(flow, copy);
        reason.cause = "host-copy-" + (line != nullptr ? printable(to_string(*line)) : path_text(flow.path(copy)));
        reason.summary = "{ops} runs on the host because " + reason.why;
        return reason;
    }
    if (sends_back) {
        return only_sends_back;
    }
    const auto frameworks = dialect.lacks_gpu_form(flow.definition(site), scope.graph(), node);
    if (frameworks && !frameworks->why.empty()) {
        return *frameworks;
    }
    if (std::ranges::all_of(node.inputs, is_scalar)) {
        return {"scalar work is kept there", "this costs one wait for the GPU; it matters only in a tight loop",
                "host-scalars", "scalar work is kept on the host"};
    }
    if (const auto wide = std::ranges::find_if(node.inputs, is_wide); wide != node.inputs.end()) {
        const std::string name = user_name(flow, flow.slot(site, *wide));
        const std::string input = name.empty() ? std::to_string(wide - node.inputs.begin()) : quoted(name);
        return {"its input " + input + " is float64", "make that input float32; see the float64-source findings",
                "host-float64", kFloat64OnHost};
    }
    if (std::ranges::any_of(node.outputs, is_wide)) {
        return {"its result is float64", "keep it in float32; see the float64-source findings", "host-float64",
                kFloat64OnHost};
    }
    return frameworks.value_or(HostReason{"", replace_all(dialect.advice.host_node, "{}", printable(node.op))});
}

Flow::SiteId first_unplaced_node(const Flow& flow) {
    Flow::SiteId movable = kNone;
    for (Flow::SiteId site = 0; site < flow.sites().size(); ++site) {
        if (shows_compilation(flow, site)) {
            return kNone;
        }
        const bool could_move =
            flow.definition(site).has(Trait::HasGpuForm) && !flow.definition(site).has(Trait::OnGpu);
        if (movable == kNone && could_move && !inputs_from_device(flow, site).empty()) {
            movable = reason_for_host(flow, site).why.empty() ? site : kNone;
        }
    }
    return movable;
}

std::vector<Flow::SlotId> inputs_from_device(const Flow& flow, Flow::SiteId site) {
    std::vector<Flow::SlotId> found;
    const Node& node = flow.node(site);
    if (flow.definition(site).has(Trait::Bookkeeping)) {
        return found;
    }
    for (std::size_t position = 0; position < node.inputs.size(); ++position) {
        const bool is_copied = download_of(flow, flow.slot(site, node.inputs[position])) != kNone;
        if (is_copied && !is_host_pinned(flow, site, position)) {
            found.push_back(flow.slot(site, node.inputs[position]));
        }
    }
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

std::string describe_size(const Value& value) {
    Type type = value.type;
    type.on_gpu = false;
    if (const auto bytes = type.bytes()) {
        return format_bytes(*bytes);
    }
    return type.dtype == DType::Unknown ? "a value" : printable(to_string(type));
}

}  // namespace opscope
