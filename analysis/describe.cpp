#include "analysis/describe.h"

#include <algorithm>

#include "base/text.h"
#include "dialects/dialect.h"
#include "dialects/label.h"
#include "dialects/source.h"

namespace opscope {
namespace {

/// Each look back is bounded, so that checking stays linear.
constexpr int kMostSteps = 32;

/// Whether the node gives a shape, or picks from one.
bool gives_size(const Flow& flow, Flow::SiteId site) {
    const Node& node = flow.node(site);
    const Node* before = node.inputs.empty() ? nullptr : flow.scope(site).graph().producer(node.inputs[0]);
    const bool reads_shape = before != nullptr && definition_of(flow.scope(site), *before).has(Trait::GivesShape);
    return flow.definition(site).has(Trait::GivesShape) || (reads_shape && flow.definition(site).has(Trait::Picks));
}

/// `hidden`, from the line `hidden = tanh(...)`.
std::string assigned_name(const Frame& frame) {
    const std::string_view line = trim(frame.text);
    const std::size_t equals = line.find('=');
    const std::string_view target = trim(line.substr(0, equals));
    const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
    const bool assigns =
        equals != std::string_view::npos && !line.substr(equals).starts_with("==") && !line.ends_with(',');
    return assigns && std::ranges::all_of(target, in_name) ? std::string(target) : "";
}

const Frame* own_line(const Flow& flow, Flow::SiteId site) {
    return flow.scope(site).model().source(flow.node(site).trace);
}

const Frame* neighbours_line(const Flow& flow, Flow::SiteId site) {
    const Node& node = flow.node(site);
    const Frame* nearest = nullptr;
    for (const ValueId input : std::span(node.inputs).first(std::min<std::size_t>(node.inputs.size(), kMostSteps))) {
        const Flow::SiteId maker = input == kNone ? kNone : flow.slots()[flow.slot(site, input)].site;
        const Frame* line = maker == kNone ? nullptr : own_line(flow, maker);
        nearest = line != nullptr ? line : nearest;
    }
    return nearest;
}

}  // namespace

Flow::SlotId origin_of(const Flow& flow, Flow::SlotId slot) {
    Flow::SlotId named = kNone;
    for (int step = 0; step < kMostSteps && !flow.sources(slot).empty(); ++step) {
        const Flow::ValueSlot& at = flow.slots()[slot];
        if (!at.relays && (at.site == kNone || !flow.definition(at.site).has(Trait::Relabels))) {
            break;
        }
        named = flow.value(slot).name.empty() ? named : slot;
        slot = flow.sources(slot)[0];
    }
    return flow.value(slot).name.empty() && named != kNone ? named : slot;
}

std::string user_name(const Flow& flow, Flow::SlotId slot, const Frame* blamed) {
    const Flow::SlotId origin = origin_of(flow, slot);
    if (!flow.value(origin).name.empty() || flow.slots()[origin].site == kNone || flow.body_of(origin) != nullptr) {
        return flow.value(origin).name;
    }
    // A line names only its last result: one whose readers all belong to other lines.
    const Frame* line = own_line(flow, flow.slots()[origin].site);
    const auto on_same_line = [&](Flow::SlotId reader) {
        const Flow::SiteId site = flow.slots()[reader].site;
        const Frame* other = site == kNone ? nullptr : own_line(flow, site);
        return site == kNone || (other != nullptr && other->line == line->line);
    };
    const auto readers = flow.readers(origin);
    const bool is_last =
        line != nullptr && (blamed == nullptr || blamed->line != line->line) &&
        std::ranges::none_of(readers.first(std::min<std::size_t>(readers.size(), kMostSteps)), on_same_line);
    return is_last ? assigned_name(*line) : "";
}

std::string describe_value(const Flow& flow, Flow::SlotId slot, const Frame* blamed) {
    if (const std::string name = user_name(flow, slot, blamed); !name.empty()) {
        return quoted(name);
    }
    const Flow::SlotId origin = origin_of(flow, slot);
    const Value& value = flow.value(origin);
    if (value.kind == ValueKind::Constant) {
        const std::string label = value_label(flow.graph_of(origin), flow.slots()[origin].value);
        if (label != "constant") {
            return "constant " + label;
        }
        return value.data ? "constant of " + plural(value.data->size(), "element") : label;
    }
    if (value.kind != ValueKind::Result) {
        return "input " + value_label(flow.graph_of(origin), flow.slots()[origin].value);
    }
    const Flow::SiteId site = flow.slots()[origin].site;
    if (gives_size(flow, site)) {
        return "shape";
    }
    const Node& node = flow.node(site);
    const bool maps = flow.definition(site).has(Trait::MapsScalarOp);
    const std::string_view scalar_op = maps ? node.attributes.peek_text("scalar_op") : "";
    return "result of " + printable(scalar_op.empty() ? op_title(flow.definition(site), node) : scalar_op);
}

std::string describe_node(const Flow& flow, Flow::SiteId site) {
    const Scope& scope = flow.scope(site);
    const Node& node = flow.node(site);
    const std::string computes = formula(scope.model(), scope.graph(), node, 40);
    const std::string title = printable(op_title(flow.definition(site), node));
    const std::string label =
        computes.empty() ? op_label(scope.model(), scope.graph(), node) : title + "{" + computes + "}";
    return node.name.empty() || dialect_of(scope.model()).numbers_nodes ? label : label + " " + quoted(node.name);
}

const Frame* blame(const Flow& flow, Flow::SiteId site) {
    if (const Frame* line = source_of(flow.scope(site).model(), flow.path(site))) {
        return line;
    }
    for (Flow::SiteId at = flow.sites()[site].shown; at != kNone; at = flow.sites()[at].parent) {
        if (const Frame* line = neighbours_line(flow, at)) {
            return line;
        }
    }
    return nullptr;
}

std::optional<LibraryCode> library_code_at(const Flow& flow, Flow::SiteId site) {
    const TraceId trace = flow.node(flow.sites()[site].shown).trace;
    return trace != kNone ? library_code_of(flow.model().traces[trace]) : std::nullopt;
}

std::string in_library(const LibraryCode& library, const Finding& finding) {
    const std::string caller = finding.source ? ", called from " + printable(to_string(*finding.source)) : "";
    return "this lies in library code: " + library.place + caller;
}

double estimated_bytes(const Value& value) {
    return estimated_elements(value) * static_cast<double>(std::max<std::size_t>(dtype_size(value.type.dtype), 1));
}

double estimated_elements(const Value& value) {
    if (value.data) {
        return static_cast<double>(value.data->size());
    }
    double elements = 1;
    for (const Dim& dim : value.type.shape.value_or(std::vector<Dim>(1))) {
        elements = std::min(elements * (dim.known() ? static_cast<double>(dim.size) : kUnknownAxis), 1e30);
    }
    return elements;
}

Finding finding_at(const Flow& flow, Flow::SiteId site) {
    Finding finding{.node = flow.path(flow.sites()[site].shown)};
    finding.affected = {finding.node};
    if (const Frame* line = blame(flow, site)) {
        finding.source = *line;
    }
    return finding;
}

}  // namespace opscope
