#include "formats/onnx/ort_matching.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include <fmt/core.h>

#include "base/text.h"
#include "formats/onnx/ort_fusions.h"

namespace opscope::ort {
namespace {

/// Finds the node that an event's name stands for.
class Names {
public:
    explicit Names(const Flow& flow) : flow_(flow), runtime_index_(flow.sites().size()) {
        std::map<std::uint32_t, std::int64_t> counts;
        for (Flow::SiteId site = 0; site < flow.sites().size(); ++site) {
            const Node& node = flow.node(site);
            if (node.op == "Constant") {
                continue;  // these become initializers, and take no index
            }
            runtime_index_[site] = counts[flow.sites()[site].scope]++;
            const std::string name =
                node.name.empty() ? fmt::format("{}_{}", node.op, runtime_index_[site]) : node.name;
            sites_[name].push_back(site);
            if (const Body* body = flow.scope(site).body(); body != nullptr && body->kind == BodyKind::Call) {
                sites_["_inlfunc_" + flow.node(flow.sites()[site].parent).op + "_" +
                       (node.name.empty() ? node.op : node.name)]
                    .push_back(site);
            }
            if (!node.outputs.empty() && node.outputs[0] != kNone) {
                by_result_.emplace(flow.scope(site).value(node.outputs[0]).name, site);
            }
        }
    }

    /// Names repeat between subgraphs; the op and the index then choose.
    Flow::SiteId exact(const std::string& name, const std::string& op, std::int64_t index) const {
        const auto found = sites_.find(name);
        if (found == sites_.end()) {
            return kNone;
        }
        return *std::ranges::max_element(found->second, {}, [&](Flow::SiteId site) {
            return std::pair(flow_.node(site).op == op, runtime_index_[site] == index);
        });
    }

    /// Optimizers name a fused node after one that it replaces, or after its result, plus a suffix.
    Flow::SiteId by_prefix(std::string name) const {
        for (std::size_t cut = name.size(); cut != std::string::npos && cut > 0; cut = name.find_last_of("/_")) {
            name.resize(cut);
            if (sites_.contains(name)) {
                return sites_.at(name)[0];
            }
            if (by_result_.contains(name)) {
                return by_result_.at(name);
            }
        }
        return kNone;
    }

private:
    const Flow& flow_;
    std::vector<std::int64_t> runtime_index_;
    std::unordered_map<std::string, std::vector<Flow::SiteId>> sites_;
    std::unordered_map<std::string, Flow::SiteId> by_result_;
};

}  // namespace

bool is_copy(const RuntimeNode& node) {
    return node.op == "MemcpyFromHost" || node.op == "MemcpyToHost";
}

bool is_compiled_part(const RuntimeNode& node) {
    return to_lower(node.name).starts_with(node.device + "executionprovider_");
}

std::vector<Match> match_nodes(const Flow& flow, const std::vector<RuntimeNode>& nodes) {
    const Names names(flow);
    std::vector<Match> matches(nodes.size());
    std::vector<bool> is_taken(flow.sites().size());
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        const Flow::SiteId site = names.exact(nodes[at].name, nodes[at].op, nodes[at].index);
        if (site != kNone && (flow.node(site).op == nodes[at].op || !is_copy(nodes[at]))) {
            matches[at].site = site;
            is_taken[site] = true;
        }
    }
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        const bool is_open = matches[at].site == kNone && !is_copy(nodes[at]);
        const Flow::SiteId site = is_open ? names.by_prefix(nodes[at].name) : kNone;
        if (site == kNone) {
            continue;
        }
        // A second copy of a node keeps its op. What only helps a node, such as a Reshape before it, has another.
        const bool is_same_op = flow.node(site).op == nodes[at].op;
        if (is_same_op || (!is_taken[site] && may_stand_for(nodes[at].op, flow.node(site).op))) {
            matches[at].site = site;
            is_taken[site] = true;
        }
    }
    // A node with no event may be in a compiled part, and then nothing tells which nodes a fused op replaced.
    if (std::ranges::count(is_taken, true) > 0 && std::ranges::none_of(nodes, is_compiled_part)) {
        find_fusions(flow, nodes, matches);
    }
    return matches;
}

}  // namespace opscope::ort
