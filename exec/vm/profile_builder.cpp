#include "exec/vm/profile_builder.h"

#include <cmath>
#include <numeric>

#include "exec/lower/recorded.h"
#include "exec/vm/reports.h"
#include "graph/recording.h"

namespace opscope::exec {

void Statistics::add(double value) {
    ++count_;
    sum_ += value;
    squares_ += value * value;
}

double Statistics::deviation() const {
    return count_ < 2 ? 0 : std::sqrt(std::max(squares_ - sum_ * mean(), 0.0) / static_cast<double>(count_ - 1));
}

ProfileBuilder::ProfileBuilder(const Model& model, const Program& program, std::string device)
    : model_(model),
      program_(program),
      device_(std::move(device)),
      steps_(program.step_count),
      output_positions_(program.slots.size(), kNone),
      step_totals_(program.step_count),
      round_seconds_(program.step_count),
      rounds_(program.step_count),
      sites_(program.sites.size()) {
    for_each_step(program.top, [&](const Step& step) { steps_[step.id] = &step; });
    for (SiteId site = 0; site < program.sites.size(); ++site) {
        const Slots& outputs = program.sites[site].outputs;
        for (std::uint32_t position = 0; position < outputs.size(); ++position) {
            const Slot output = outputs[position];
            if (program[output].site == site && output_positions_[output.id] == kNone) {
                output_positions_[output.id] = position;
            }
        }
    }
}

/// An added transfer is listed on its own, so it counts only towards the nodes around its reader.
void ProfileBuilder::sum_by_site(const std::vector<Timer::Sample>& samples, std::vector<double>& seconds) const {
    seconds.assign(sites_.size(), 0);
    for (const Step* step : steps_) {
        const SiteId site = step->added && step->site != kNone ? program_.sites[step->site].parent : step->site;
        if (site != kNone) {
            seconds[site] += samples[step->id].seconds;
        }
    }
    for (std::size_t site = sites_.size(); site-- > 0;) {
        if (const SiteId parent = program_.sites[site].parent; parent != kNone) {
            seconds[parent] += seconds[site];
        }
    }
}

void ProfileBuilder::add_first_call(const std::vector<Timer::Sample>& samples) {
    sum_by_site(samples, first_);
}

void ProfileBuilder::add_call(const std::vector<Timer::Sample>& samples) {
    sum_by_site(samples, scratch_);
    for (std::size_t site = 0; site < sites_.size(); ++site) {
        sites_[site].add(scratch_[site]);
    }
    for (std::size_t step = 0; step < samples.size(); ++step) {
        step_totals_[step].seconds += samples[step].seconds;
        step_totals_[step].calls += samples[step].calls;
        round_seconds_[step] += samples[step].seconds;
    }
    ++calls_;
    ++round_calls_;
}

void ProfileBuilder::end_round(double seconds_per_call) {
    std::ranges::for_each(round_seconds_, [&](double& seconds) { seconds /= static_cast<double>(round_calls_); });
    rounds_.add(seconds_per_call, round_seconds_);
    std::ranges::fill(round_seconds_, 0);
    round_calls_ = 0;
}

void ProfileBuilder::fit_to_call(double seconds_per_call) {
    const auto calls = static_cast<double>(calls_);
    std::vector<double> typical = rounds_.typical_means();
    for (std::size_t step = 0; step < typical.size(); ++step) {
        if (typical[step] == 0) {  // a branch that no typical round took
            typical[step] = step_totals_[step].seconds / calls;
        }
    }
    const double total = std::accumulate(typical.begin(), typical.end(), 0.0);
    const double kept = total > seconds_per_call ? seconds_per_call / total : 1;
    for (std::size_t step = 0; step < typical.size(); ++step) {
        step_totals_[step].seconds = typical[step] * kept * calls;
    }
}

double ProfileBuilder::take_recorded_times() {
    double added = 0;
    for (const Step* step : steps_) {
        if (const Recording* recording = recording_of(program_, *step)) {
            Timer::Sample& total = step_totals_[step->id];
            const double recorded = recording->seconds * static_cast<double>(total.calls);
            added += recorded - total.seconds;
            total.seconds = recorded;
            sites_[step->site] = {};
        }
    }
    return added / static_cast<double>(calls_);
}

std::vector<NodeProfile> ProfileBuilder::nodes(const Recorder& recorder) const {
    std::vector<NodeProfile> nodes(sites_.size());
    std::vector<bool> has_steps(sites_.size());
    std::vector<double> seconds;
    sum_by_site(step_totals_, seconds);
    for (const Step* step : steps_) {
        if (step->added) {
            continue;
        }
        NodeProfile& node = nodes[step->site];
        has_steps[step->site] = true;
        node.is_recorded = recording_of(program_, *step) != nullptr;
        node.calls = std::max(node.calls, step_totals_[step->id].calls);
        node.fallback_reason = node.fallback || step->host_reason.empty() ? node.fallback_reason : step->host_reason;
        node.fallback = node.fallback || step->fallback;
        node.device =
            step->place == Place::Device || step->kernel.affinity == Affinity::Transfer ? device_ : node.device;
    }
    for (std::size_t site = sites_.size(); site-- > 0;) {
        const Site& source = program_.sites[site];
        NodeProfile& node = nodes[site];
        node.node = program_.path(static_cast<SiteId>(site));
        node.op = source.node->op;
        node.seconds = seconds[site];
        node.spread = sites_[site].deviation();
        node.first_seconds = first_[site];
        node.device = node.fallback ? "cpu" : node.device;
        node.fallback_reason = node.device == "cpu" ? node.fallback_reason : "";
        for (const Slot output : source.outputs) {
            node.bytes += node.outputs.emplace_back(recorder.seen(output).record).bytes;
        }
        if (source.parent != kNone && !has_steps[source.parent]) {  // an inlined call
            nodes[source.parent].calls = std::max(nodes[source.parent].calls, node.calls);
            nodes[source.parent].device = node.device != "cpu" ? node.device : nodes[source.parent].device;
        }
    }
    // A converter may emit one body several times.
    std::ranges::stable_sort(nodes, {}, &NodeProfile::node);
    std::vector<NodeProfile> merged;
    for (NodeProfile& node : nodes) {
        if (merged.empty() || merged.back().node != node.node) {
            merged.push_back(std::move(node));
        } else {
            merged.back().calls += node.calls;
            merged.back().seconds += node.seconds;
        }
    }
    return merged;
}

/// Empty for what is not the result of a source node.
std::string ProfileBuilder::result_name(Slot slot) const {
    const std::uint32_t position = output_positions_[slot.id];
    if (position == kNone) {
        return {};
    }
    return path_text(program_.path(program_[slot].site)) + (position > 0 ? "." + std::to_string(position) : "");
}

/// The first call's order, laid out with each step's typical time.
std::vector<MemorySample> ProfileBuilder::order(const Recorder& recorder) const {
    std::vector<MemorySample> samples;
    const Step* previous = nullptr;
    double clock = 0;
    for (const Recorder::Event& event : recorder.events()) {
        const Step& step = *event.step;
        if (previous == nullptr || previous->site != step.site || previous->id >= step.id) {
            samples.push_back({.node = program_.path(step.site), .start = clock});
        }
        previous = &step;
        MemorySample& sample = samples.back();
        const Timer::Sample& total = step_totals_[step.id];
        clock += total.seconds / static_cast<double>(std::max<std::int64_t>(total.calls, 1));
        sample.seconds = clock - sample.start;
        sample.live_bytes = std::max(sample.live_bytes, event.live_bytes);
        for (const Slot slot : event.freed) {
            if (std::string name = result_name(slot); !name.empty()) {
                sample.freed.push_back(std::move(name));
            }
        }
    }
    return samples;
}

void ProfileBuilder::fill(Profile& profile, const Recorder& recorder) const {
    profile.calls = calls_;
    profile.nodes = nodes(recorder);
    profile.memory = order(recorder);
    for (const Step* step : steps_) {
        if (const Timer::Sample& total = step_totals_[step->id];
            step->kernel.affinity == Affinity::Transfer && total.calls > 0) {
            profile.transfers.push_back({program_.path(step->site), step->position, step->place == Place::Device,
                                         total.calls, recorder.seen(step->outputs[0]).record.bytes, total.seconds});
        }
    }
    if (!recorder.is_complete()) {
        profile.notes.emplace_back("the order of running leaves out the later steps of long loops; their times count");
    }
}

void ProfileBuilder::fill_peak(Profile& profile, const std::vector<Memory*>& memories) const {
    constexpr std::size_t kMostListed = 100;
    profile.peak_bytes = memories.front()->peak_bytes();
    profile.peak_device_bytes = memories.size() > 1 ? memories.back()->peak_bytes() : 0;
    profile.peak_node = program_.path(program_.slots[memories.back()->peak_owner()].site);
    std::vector<Memory::Holding> holdings = memories.back()->alive_at_peak();
    std::ranges::sort(holdings, {},
                      [](const Memory::Holding& holding) { return std::pair(-holding.bytes, holding.owner); });
    // Weights would crowd out the activations, so each has a list of its own.
    std::array<std::size_t, 2> counts{};
    std::array rests{LiveValue{"smaller values", "result"}, LiveValue{"smaller weights", "constant"}};
    for (const auto& [owner, bytes] : holdings) {
        const Slot slot{owner};
        LiveValue value{.kind = slot_kind(program_, slot), .bytes = bytes};
        (value.is_weight() ? profile.peak_weight_bytes : profile.peak_activation_bytes) += bytes;
        const std::size_t list = value.is_weight() ? 1 : 0;
        if (++counts[list] > kMostListed) {
            rests[list].bytes += bytes;
            continue;
        }
        value.label = slot_label(model_, program_, slot);
        value.node = program_.path(value.kind == "result" ? program_[slot].site : kNone);
        profile.live_at_peak.push_back(std::move(value));
    }
    std::ranges::copy_if(rests, std::back_inserter(profile.live_at_peak),
                         [](const LiveValue& rest) { return rest.bytes > 0; });
}

}  // namespace opscope::exec
