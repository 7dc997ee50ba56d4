#include "formats/onnx/ort_profile.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "analysis/targets/ort_placement.h"
#include "analysis/time_shares.h"
#include "base/error.h"
#include "base/text.h"
#include "formats/onnx/ort_matching.h"

namespace opscope {
namespace {

class OrtProfileBuilder {
public:
    OrtProfileBuilder(const Model& model, ort::Events events)
        : model_(model),
          flow_(model),
          events_(std::move(events)),
          matches_(ort::match_nodes(flow_, events_.nodes)),
          has_warm_up_(events_.runs.later.calls > 0) {}

    Profile build() {
        require_matches();
        profile_.graph_fingerprint = fingerprint(model_);
        profile_.device = events_.device;
        profile_.calls = std::max<std::int64_t>(counted(events_.runs).calls, 1);
        profile_.seconds_per_call = counted(events_.runs).seconds / static_cast<double>(profile_.calls);
        profile_.spread = counted(events_.runs).deviation(profile_.calls);
        profile_.first_call_seconds = has_warm_up_ ? events_.runs.first.seconds : 0;
        profile_.peak_bytes = events_.peak_bytes;
        if (events_.resting_bytes > 0) {
            profile_.peak_weight_bytes = events_.resting_bytes;
            profile_.peak_activation_bytes = events_.peak_bytes - events_.resting_bytes;
        }
        add_runtime_nodes();
        add_work_of_no_node();
        finish_nodes();
        add_notes();
        if (profile_.seconds_per_call == 0) {
            profile_.seconds_per_call = TimeShares(model_, profile_).placed();
        }
        fit_to_call(model_, profile_);
        return std::move(profile_);
    }

private:
    using SiteId = Flow::SiteId;

    bool has_compiled_parts() const { return std::ranges::any_of(events_.nodes, ort::is_compiled_part); }

    void require_matches() const {
        if (std::ranges::count(matches_, kNone, &ort::Match::site) < std::ssize(matches_) || has_compiled_parts()) {
            return;
        }
        throw InputError(matches_.empty()
                             ? "it holds no node events of ONNX Runtime"
                             : "none of its " + plural(std::ssize(matches_), "node") + " matches a node of " +
                                   printable(model_.file) + "; is it a profile of another model?");
    }

    const ort::RunSeries& counted(const ort::Timing& timing) const {
        return has_warm_up_ ? timing.later : timing.first;
    }

    /// The host's time for a node on a GPU is that of launching it, and of waiting for earlier work.
    bool is_timed_by_kernels(const ort::RuntimeNode& node) const { return events_.has_kernels && node.device != "cpu"; }

    const ort::Timing& timing_of(const ort::RuntimeNode& node) const {
        return is_timed_by_kernels(node) ? node.kernels : node.on_host;
    }

    /// Goes backwards, because the event of a Loop or an If comes after those inside it.
    void add_runtime_nodes() {
        std::vector<std::size_t> around;
        for (std::size_t turn = matches_.size(); turn-- > 0;) {
            const ort::RuntimeNode& node = events_.nodes[turn];
            while (!around.empty() && events_.nodes[around.back()].first_start > node.first_start) {
                around.pop_back();
            }
            const SiteId holder = around.empty() ? kNone : matches_[around.back()].site;
            if (const SiteId site = matches_[turn].site; site != kNone) {
                add_node(node, matches_[turn]);
                if (!flow_.node(site).bodies.empty()) {
                    around.push_back(turn);
                }
            } else if (ort::is_copy(node)) {
                add_copy(turn);
            } else {
                add_extra(node.op, holder, counted(node.on_host).calls, counted(timing_of(node)).seconds);
            }
        }
        std::ranges::reverse(profile_.transfers);
    }

    void add_node(const ort::RuntimeNode& node, const ort::Match& match) {
        NodeProfile& entry = entries_[match.site];
        const ort::Timing& timing = timing_of(node);
        entry.calls += counted(node.on_host).calls;
        entry.seconds += counted(timing).seconds;
        entry.spread += counted(timing).deviation(profile_.calls);
        entry.first_seconds += has_warm_up_ ? timing.first.seconds : 0;
        entry.device = node.device;
        entry.bytes = node.output_bytes;
        entry.outputs = node.outputs;
        if (ort::is_copy(node) && flow_.definition(match.site).is_transfer()) {
            profile_.transfers.push_back({flow_.path(match.site), 0, node.op == "MemcpyFromHost",
                                          counted(node.on_host).calls, node.output_bytes, counted(timing).seconds});
        }
        if (!match.replaced.empty()) {
            entry.fused_op = node.op;
            for (const SiteId site : match.replaced) {
                entry.replaced.push_back(flow_.path(site));
            }
        }
    }

    /// An event does not say who reads the copy. That is taken to be the next node on that side with such an input.
    std::pair<SiteId, std::size_t> reader_of_copy(std::size_t turn, bool to_device) const {
        constexpr std::size_t kMostLooks = 256;
        const std::vector<OutputRecord>& copied = events_.nodes[turn].outputs;
        for (std::size_t next = turn + 1; next < std::min(matches_.size(), turn + kMostLooks); ++next) {
            const ort::RuntimeNode& node = events_.nodes[next];
            const SiteId site = matches_[next].site;
            const auto input = std::ranges::find_if(node.inputs, [&](const OutputRecord& record) {
                return !copied.empty() && record.dtype == copied[0].dtype && record.shape == copied[0].shape;
            });
            if (site != kNone && input != node.inputs.end() && (node.device != "cpu") == to_device) {
                const std::size_t count = flow_.node(site).inputs.size();
                const bool is_in_order = matches_[next].replaced.empty() && node.inputs.size() == count;
                return {site, is_in_order ? static_cast<std::size_t>(input - node.inputs.begin()) : count};
            }
        }
        return {kNone, model_.top().outputs.size()};
    }

    void add_copy(std::size_t turn) {
        const ort::RuntimeNode& node = events_.nodes[turn];
        const bool to_device = node.op == "MemcpyFromHost";
        const auto [reader, position] = reader_of_copy(turn, to_device);
        const double seconds = counted(timing_of(node)).seconds;
        profile_.transfers.push_back({reader != kNone ? flow_.path(reader) : NodePath(),
                                      static_cast<std::uint32_t>(position), to_device, counted(node.on_host).calls,
                                      node.output_bytes, seconds});
        inner_seconds_[reader != kNone ? flow_.sites()[reader].parent : kNone] += seconds;
    }

    void add_extra(const std::string& op, SiteId holder, std::int64_t calls, double seconds) {
        ExtraOp& extra = extras_[{op, holder}];
        extra.op = op;
        extra.inside = holder != kNone ? flow_.path(holder) : NodePath();
        extra.calls += calls;
        extra.seconds += seconds;
        inner_seconds_[holder] += seconds;
    }

    void add_work_of_no_node() {
        for (const bool to_device : {true, false}) {
            const ort::RunSeries& copies = counted(to_device ? events_.copies_in : events_.copies_out);
            if (copies.calls > 0) {
                profile_.transfers.push_back({.position = static_cast<std::uint32_t>(model_.top().outputs.size()),
                                              .to_device = to_device,
                                              .calls = copies.calls,
                                              .seconds = copies.seconds});
            }
        }
        if (const ort::RunSeries& kernels = counted(events_.other_kernels); kernels.calls > 0) {
            add_extra("GPU kernels of no node", kNone, kernels.calls, kernels.seconds);
        }
        for (auto& [key, extra] : extras_) {
            profile_.extra_ops.push_back(std::move(extra));
        }
    }

    /// A function is inlined, so it has no events of its own, and the kernels of a Loop leave out those inside it.
    void add_inner_times() {
        for (auto at = entries_.rbegin(); at != entries_.rend(); ++at) {
            auto& [site, entry] = *at;
            const double inner = inner_seconds_[site];
            const bool is_own_time = events_.has_kernels && entry.device != "cpu";
            entry.seconds = is_own_time ? entry.seconds + inner : std::max(entry.seconds, inner);
            if (const SiteId parent = flow_.sites()[site].parent; parent != kNone) {
                inner_seconds_[parent] += entry.seconds;
                entries_.try_emplace(parent, NodeProfile{.device = profile_.device});
            }
        }
    }

    void finish_nodes() {
        add_inner_times();
        for (auto& [site, entry] : entries_) {
            entry.node = flow_.path(site);
            entry.op = flow_.node(site).op;
            profile_.nodes.push_back(std::move(entry));
        }
        onnx::mark_fallbacks(flow_, profile_);
    }

    void add_notes() {
        std::vector<std::string>& notes = profile_.notes;
        if (!profile_.extra_ops.empty()) {
            const std::string ops = shorten(printable(join(profile_.extra_ops, ", ", &ExtraOp::op)), 200);
            notes.push_back("the runtime also ran ops that match no node of the file: " + ops);
        }
        if (has_compiled_parts()) {
            notes.push_back(printable(profile_.device) +
                            " compiled many nodes into one op, and does not tell their times or which they are");
        }
        if (!has_warm_up_) {
            notes.emplace_back("the profile holds one run, so its times include warming up; record several");
        }
        if (profile_.device != "cpu" && !events_.has_kernels && !has_compiled_parts()) {
            notes.push_back(fmt::format(
                "the profile has no Kernel events, so a node on {} shows the time to launch it, and a copy to the host "
                "includes the wait. A runtime built with --enable_cuda_profiling records them for CUDA",
                printable(profile_.device)));
        }
        if (events_.sizes_vary) {
            notes.emplace_back("sizes differ between the runs; shapes and rates are those of the last");
        }
    }

    const Model& model_;
    Flow flow_;
    ort::Events events_;
    std::vector<ort::Match> matches_;
    bool has_warm_up_;
    Profile profile_{.origin = ProfileOrigin::OnnxRuntime};
    std::map<SiteId, NodeProfile> entries_;
    std::map<SiteId, double> inner_seconds_;  ///< of all that ran inside a node
    std::map<std::pair<std::string, SiteId>, ExtraOp> extras_;
};

}  // namespace

Profile read_ort_profile(std::string_view text, const Model& model) {
    if (model.family != Family::Onnx) {
        throw InputError("it is a list of trace events, as ONNX Runtime writes, but " + printable(model.file) +
                         " is no ONNX model");
    }
    return OrtProfileBuilder(model, ort::read_events(text)).build();
}

}  // namespace opscope
