#include "formats/torch/torch_profile.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/core.h>

#include "analysis/flow.h"
#include "analysis/time_shares.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "dialects/torch/schema.h"
#include "formats/torch/op_alignment.h"
#include "formats/torch/trace_events.h"

namespace opscope {
namespace torch {
namespace {

OpKey key_of(std::string_view name, const std::vector<std::int64_t>& shape) {
    Hash of_shape;
    for (const std::int64_t size : shape) {
        of_shape.add(static_cast<std::uint64_t>(size));
    }
    return {Hash().add(dialects::torch::out_of_place(name)).value(), shape.empty() ? 0 : of_shape.value()};
}

/// The trace calls "aten.add.Tensor" "aten::add".
OpKey key_of(const Graph& graph, const Node& node) {
    std::vector<std::int64_t> shape;
    if (!node.inputs.empty() && node.inputs[0] != kNone && graph.values[node.inputs[0]].type.shape) {
        std::ranges::transform(*graph.values[node.inputs[0]].type.shape, std::back_inserter(shape), &Dim::size);
    }
    return key_of(replace_all(node.op.substr(0, node.op.rfind('.')), ".", "::"), shape);
}

double deviation(const std::vector<double>& values) {
    const auto count = static_cast<double>(values.size());
    const double mean = std::reduce(values.begin(), values.end()) / count;
    double squares = 0;
    for (const double value : values) {
        squares += (value - mean) * (value - mean);
    }
    return values.size() > 1 ? std::sqrt(squares / (count - 1)) : 0;
}

class TraceMatcher {
public:
    TraceMatcher(const Model& model, TracedOps traced) : model_(model), flow_(model), traced_(std::move(traced)) {}

    Profile build() {
        std::vector<std::vector<OpMatch>> calls = find_calls();
        if (calls.size() > 1) {
            profile_.first_call_seconds = seconds_of(calls[0]);
            calls.erase(calls.begin());
        }
        profile_.graph_fingerprint = fingerprint(model_);
        profile_.device = traced_.has_kernels ? "cuda" : "cpu";
        profile_.calls = std::ssize(calls);
        std::vector<double> seconds;
        for (const std::vector<OpMatch>& call : calls) {
            seconds.push_back(seconds_of(call));
            add_call(call);
        }
        profile_.seconds_per_call = std::reduce(seconds.begin(), seconds.end()) / static_cast<double>(calls.size());
        profile_.spread = deviation(seconds);
        add_nodes();
        add_notes();
        fit_to_call(model_, profile_);
        return std::move(profile_);
    }

private:
    using SiteId = Flow::SiteId;

    /// Whether running the module itself would show the node as an op.
    bool is_work(SiteId site) const {
        return !flow_.definition(site).has(Trait::Bookkeeping) && flow_.node(site).bodies.empty() &&
               !flow_.definition(site).has(Trait::GivesShape) && !flow_.node(site).op.starts_with("_operator.");
    }

    std::vector<std::vector<OpMatch>> find_calls() {
        std::vector<OpKey> nodes;
        for (SiteId site = 0; site < flow_.sites().size(); ++site) {
            nodes.push_back(key_of(flow_.scope(site).graph(), flow_.node(site)));
            working_nodes_ += is_work(site) ? 1 : 0;
        }
        std::vector<OpKey> ops;
        for (const TracedOp& op : traced_.ops) {
            ops.push_back(key_of(op.name, op.first_shape));
        }
        if (ops.empty()) {
            throw InputError("it holds no ops of PyTorch; record it with torch.profiler and ProfilerActivity.CPU");
        }
        std::vector<std::vector<OpMatch>> calls = align_calls(nodes, ops, (working_nodes_ + 2) / 3);
        if (calls.empty()) {
            throw InputError(fmt::format(
                "its {} match too few nodes of {}; is it a trace of another model? After run_decompositions, trace "
                "program.module()",
                plural(std::ssize(ops), "op"), printable(model_.file)));
        }
        return calls;
    }

    double seconds_of(const std::vector<OpMatch>& call) const {
        double end = traced_.ops[call.front().op].end;
        for (std::size_t op = call.front().op; op <= call.back().op; ++op) {
            end = std::max({end, traced_.ops[op].end, traced_.ops[op].device_end});
        }
        return end - traced_.ops[call.front().op].start;
    }

    /// The host's time for an op on a device overlaps that of the kernels, and is not counted.
    double cost_of(const TracedOp& op) const { return traced_.has_kernels ? op.device_seconds : op.end - op.start; }

    bool runs_on_host(SiteId site) const {
        const auto is_on_device = [&](Flow::SlotId slot) { return flow_.value(slot).type.on_gpu; };
        return records_devices_ && std::ranges::none_of(flow_.inputs(site), is_on_device) &&
               std::ranges::none_of(flow_.outputs(site), is_on_device);
    }

    void add_call(const std::vector<OpMatch>& call) {
        auto match = call.begin();
        for (std::size_t at = call.front().op; at <= call.back().op; ++at) {
            const TracedOp& op = traced_.ops[at];
            if (at != match->op) {
                ExtraOp& extra = extras_[op.name];
                extra.op = op.name;
                ++extra.calls;
                extra.seconds += cost_of(op);
                continue;
            }
            const auto site = static_cast<SiteId>((match++)->node);
            times_[site].push_back(runs_on_host(site) ? op.end - op.start : cost_of(op));
        }
    }

    void add_nodes() {
        std::map<SiteId, NodeProfile> entries;
        for (const auto& [site, times] : times_) {
            const double seconds = std::reduce(times.begin(), times.end());
            for (SiteId at = site; at != kNone; at = flow_.sites()[at].parent) {
                entries[at].seconds += seconds;
                entries[at].calls = std::max(entries[at].calls, std::ssize(times));
            }
            entries[site].spread = deviation(times);
        }
        for (auto& [site, entry] : entries) {
            entry.node = flow_.path(site);
            entry.op = flow_.node(site).op;
            entry.device = runs_on_host(site) ? "cpu" : profile_.device;
            profile_.nodes.push_back(std::move(entry));
        }
        for (auto& [name, extra] : extras_) {
            profile_.extra_ops.push_back(std::move(extra));
        }
    }

    void add_notes() {
        std::vector<std::string>& notes = profile_.notes;
        const auto matched = std::ranges::count_if(times_, [&](const auto& entry) { return is_work(entry.first); });
        notes.push_back(fmt::format("ops of the trace matched {} of the {} that do work, by name and order",
                                    format_count(matched), plural(static_cast<std::int64_t>(working_nodes_), "node")));
        if (!profile_.extra_ops.empty()) {
            notes.push_back("the calls also ran ops that match no node: " +
                            shorten(printable(join(profile_.extra_ops, ", ", &ExtraOp::op)), 200));
        }
        notes.emplace_back(profile_.first_call_seconds > 0
                               ? "the first call in the trace is not counted, since it warms up"
                               : "the trace holds one call, so its times may include warming up; record several");
        if (traced_.has_kernels) {
            notes.emplace_back("a node on the device has the time of the kernels and copies that it launched");
        }
        if (traced_.unclaimed_device_seconds > 0) {
            notes.push_back(format_seconds(traced_.unclaimed_device_seconds) + " of device work belongs to no op");
        }
    }

    const Model& model_;
    Flow flow_;
    TracedOps traced_;
    bool records_devices_ =
        std::ranges::any_of(model_.top().values, [](const Value& value) { return value.type.on_gpu; });
    std::size_t working_nodes_ = 0;
    Profile profile_{.origin = ProfileOrigin::Recorded};
    std::map<SiteId, std::vector<double>> times_;  ///< in each call that ran the node
    std::map<std::string, ExtraOp> extras_;
};

}  // namespace
}  // namespace torch

bool looks_like_torch_profile(std::string_view text) {
    return contains(text, "\"traceEvents\"") && contains(text, "\"schemaVersion\"");
}

Profile read_torch_profile(std::string_view text, const Model& model) {
    if (model.family != Family::Torch) {
        throw InputError("it is a trace of torch.profiler, but " + printable(model.file) +
                         " is no torch.export program");
    }
    return torch::TraceMatcher(model, torch::read_traced_ops(text)).build();
}

}  // namespace opscope
