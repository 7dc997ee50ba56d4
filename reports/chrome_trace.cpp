#include <algorithm>
#include <map>

#include "base/text.h"
#include "dialects/label.h"
#include "dialects/source.h"
#include "formats/json.h"
#include "graph/scope.h"
#include "reports/profile.h"

namespace opscope {
namespace {

constexpr double kMicroseconds = 1e6;

/// A profile that has no order of running gets that of its ids, with the time of one call.
std::vector<MemorySample> order_of(const Profile& profile) {
    std::vector<MemorySample> order = profile.memory;
    double clock = 0;
    for (const NodeProfile& node : profile.memory.empty() ? profile.nodes : std::vector<NodeProfile>()) {
        if (node.node.size() == 1) {
            order.push_back(
                {node.node, 0, clock, node.seconds / static_cast<double>(std::max<std::int64_t>(profile.calls, 1))});
            clock += order.back().seconds;
        }
    }
    return order;
}

class TraceWriter {
public:
    TraceWriter(const Model& model, const Profile& profile) : model_(model) {
        std::ranges::for_each(profile.nodes, [&](const NodeProfile& node) { nodes_[node.node] = &node; });
        add({{"ph", "M"},
             {"name", "process_name"},
             {"args", {{"name", printable(model.file) + " on " + profile.device}}}});
    }

    /// Nodes nest as their paths do. A node with a body is listed after the body, which closes it.
    void add_sample(const MemorySample& sample) {
        while (!is_within(sample.node, open_)) {
            close();
        }
        clock_ = std::max(clock_, sample.start);
        while (open_ != sample.node) {
            open_.push_back(sample.node[open_.size()]);
            begin();
        }
        clock_ += sample.seconds;
        if (!open_.empty()) {
            close();
        }
        if (sample.live_bytes > 0) {
            add({{"ph", "C"}, {"name", "live bytes"}, {"args", {{"bytes", sample.live_bytes}}}});
        }
    }

    std::string finish() {
        while (!open_.empty()) {
            close();
        }
        return "{\"schema\": 1, \"displayTimeUnit\": \"ns\", \"traceEvents\": [\n" + join(events_, ",\n") + "\n]}\n";
    }

private:
    void add(Json event) {
        event.update({{"ts", clock_ * kMicroseconds}, {"pid", 1}, {"tid", 1}});
        events_.push_back(event.dump(-1, ' ', false, Json::error_handler_t::replace));
    }

    void begin() {
        const auto found = find_node(model_, open_);
        Json details{{"id", path_text(open_)}};
        std::string label = found ? op_label(model_, found->scope.graph(), found->node()) : "?";
        if (found && !found->node().name.empty()) {
            details["name"] = found->node().name;
        }
        if (const auto node = nodes_.find(open_); node != nodes_.end()) {
            details.update({{"device", node->second->device}, {"bytes", node->second->bytes}});
            label = node->second->fused_op.empty() ? label : printable(node->second->fused_op);
        }
        if (const Frame* source = found ? source_of(model_, open_) : nullptr) {
            details["source"] = to_string(*source);
        }
        const std::string op = found ? found->node().op : "?";
        add({{"ph", "B"}, {"name", label}, {"cat", op}, {"args", details}});
    }

    void close() {
        add({{"ph", "E"}});
        open_.pop_back();
    }

    const Model& model_;
    std::map<NodePath, const NodeProfile*> nodes_;
    std::vector<std::string> events_;
    NodePath open_;
    double clock_ = 0;
};

}  // namespace

std::string chrome_trace(const Model& model, const Profile& profile) {
    TraceWriter writer(model, profile);
    std::ranges::for_each(order_of(profile), [&](const MemorySample& sample) { writer.add_sample(sample); });
    return writer.finish();
}

}  // namespace opscope
