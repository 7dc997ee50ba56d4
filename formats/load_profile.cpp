#include "formats/load_profile.h"

#include <algorithm>

#include "analysis/time_shares.h"
#include "base/error.h"
#include "base/input_file.h"
#include "base/text.h"
#include "dialects/dialect.h"
#include "formats/decode_text.h"
#include "formats/onnx/ort_profile.h"
#include "formats/profile_json.h"
#include "formats/torch/torch_profile.h"
#include "graph/scope.h"

namespace opscope {
namespace {

/// The fingerprint covers what opscope works out about a file, so a release that knows more can change it.
bool fingerprint_may_move(const Model& model) {
    const auto holds_named_graph = [](const Node& node) {
        return !node.bodies.empty() && !node.bodies[0].name.empty();
    };
    const auto has_such_node = [&](const Graph& graph) { return std::ranges::any_of(graph.nodes, holds_named_graph); };
    return !dialect_of(model).records_types || std::ranges::any_of(model.graphs, has_such_node);
}

bool describes(const NodeProfile& recorded, const NodeRef& at) {
    const std::vector<ValueId>& outputs = at.node().outputs;
    for (std::size_t position = 0; position < std::min(outputs.size(), recorded.outputs.size()); ++position) {
        const DType seen = recorded.outputs[position].dtype;
        if (outputs[position] == kNone || seen == DType::Unknown || !recorded.fused_op.empty()) {
            continue;
        }
        const Value& value = at.scope.value(outputs[position]);
        if (value.type.dtype != DType::Unknown && seen != value.type.dtype && seen != value.claimed_dtype) {
            return false;
        }
    }
    return recorded.op == at.node().op;
}

bool matches_node_by_node(const Profile& profile, const Model& model) {
    std::size_t top_level = 0;
    for (const NodeProfile& recorded : profile.nodes) {
        const std::optional<NodeRef> at = find_node(model, recorded.node);
        if (!at || !describes(recorded, *at)) {
            return false;
        }
        top_level += recorded.node.size() == 1 ? 1 : 0;
    }
    // A framework's own profile leaves out the nodes that it folded away.
    return profile.origin == ProfileOrigin::Measured ? top_level == model.top().nodes.size() : top_level > 0;
}

void require_same_graph(Profile& profile, const Model& model) {
    const bool is_exact = profile.graph_fingerprint == fingerprint(model);
    // Times that were recorded outside opscope come without one.
    if (profile.graph_fingerprint.empty() && matches_node_by_node(profile, model)) {
        profile.graph_fingerprint = fingerprint(model);
    } else if (!is_exact && fingerprint_may_move(model) && matches_node_by_node(profile, model)) {
        profile.notes.emplace_back("the profile has another fingerprint than this graph, but the same ops and types");
        profile.graph_fingerprint = fingerprint(model);
    } else if (!is_exact) {
        throw InputError("it is a profile of another graph than " + printable(model.file) + " (fingerprint " +
                         quoted(profile.graph_fingerprint) + ", not " + quoted(fingerprint(model)) + ")");
    }
    const auto require_exists = [&](const NodePath& path) {
        if (!find_node(model, path)) {
            throw InputError("the graph has no node " + quoted(path_text(path)));
        }
    };
    for (const NodeProfile& node : profile.nodes) {
        require_exists(node.node);
        std::ranges::for_each(node.replaced, require_exists);
    }
}

/// Older profiles list what was alive, but put the smaller values of all kinds into one entry.
void split_listed_peak(Profile& profile) {
    const bool is_split = profile.peak_weight_bytes > 0 || profile.peak_activation_bytes > 0;
    if (is_split || std::ranges::count(profile.live_at_peak, "smaller values", &LiveValue::label) > 0) {
        return;
    }
    for (const LiveValue& value : profile.live_at_peak) {
        std::int64_t& part = value.is_weight() ? profile.peak_weight_bytes : profile.peak_activation_bytes;
        part = std::min(part + value.bytes, std::int64_t{1} << 60);
    }
}

}  // namespace

Profile load_profile(const std::string& path, const Model& model) {
    const Bytes text = decode_text(read_file(path));
    try {
        if (trim(text.view).starts_with('[')) {
            return read_ort_profile(text.view, model);
        }
        if (looks_like_torch_profile(text.view)) {
            return read_torch_profile(text.view, model);
        }
        Profile profile = parse_profile_json(text.view);
        require_same_graph(profile, model);
        split_listed_peak(profile);
        fit_to_call(model, profile);
        return profile;
    } catch (const InputError& error) {
        throw InputError(printable(path) + ": " + error.what());
    }
}

}  // namespace opscope
