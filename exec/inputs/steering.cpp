#include "exec/inputs/steering.h"

#include <algorithm>

namespace opscope::exec {
namespace {

/// One bit for each generated array. The last stands for all that follow too.
using Sources = std::uint64_t;
constexpr std::size_t kLastSource = 63;

Sources source_bit(std::size_t position) {
    return Sources{1} << std::min(position, kLastSource);
}

/// Follows the values of the generated arrays through the steps. Reading only a shape passes nothing on.
class Influence {
public:
    Influence(const Program& program, const Slots& generated, const OpenSizes* sizes)
        : program_(program), sizes_(sizes), reached_(program.slots.size()) {
        for (std::size_t at = 0; at < generated.size(); ++at) {
            reached_[generated[at].id] = source_bit(at);
        }
        follow(program.top);
    }

    Sources steering = 0;
    SiteId first = kNone;

private:
    Sources of(Slot slot) const { return reached_[slot.id] | reached_[program_[slot].copy_of.id]; }

    void note(const Step& step, Sources sources) {
        if (sources != 0 && step.site != kNone) {
            steering |= sources;
            first = std::min(first, step.site);
        }
    }

    void follow(const Block& block) {
        for (const Step& step : block.steps) {
            Sources read = 0;
            Sources read_as_settings = 0;
            for (std::size_t at = 0; at < step.inputs.size(); ++at) {
                const Use use = step.kernel.use(at);
                read |= use != Use::Shape ? of(step.inputs[at]) : 0;
                read_as_settings |= use == Use::Host ? of(step.inputs[at]) : 0;
            }
            const bool settings_set_work =
                !step.bodies.empty() || step.kernel.lazy || step.kernel.affinity == Affinity::Creates;
            note(step, settings_set_work ? read_as_settings : 0);
            note(step, read != 0 && is_sized_by_data(step.site) ? read : 0);
            for (const Block& body : step.bodies) {
                read |= follow_body(step, body, read);
            }
            std::ranges::for_each(step.outputs, [&](Slot output) { reached_[output.id] = read; });
        }
    }

    /// What a kernel reads of its body on the host is the condition for another step.
    Sources follow_body(const Step& step, const Block& body, Sources given) {
        for (std::size_t at = 0; at < body.inputs.size(); ++at) {
            const bool is_condition = program_[body.inputs[at]].dtype == DType::Bool;
            reached_[body.inputs[at].id] = use_at(body.input_uses, at) == Use::Data && !is_condition ? given : 0;
        }
        follow(body);
        Sources results = 0;
        for (std::size_t at = 0; at < body.outputs.size(); ++at) {
            results |= of(body.outputs[at]);
            note(step, use_at(body.output_uses, at) == Use::Host ? of(body.outputs[at]) : 0);
        }
        return results;
    }

    /// Whether the shapes of a node's inputs are settled before the run, and those of its results are not.
    bool is_sized_by_data(SiteId id) const {
        if (sizes_ == nullptr || id == kNone || program_.sites[id].parent != kNone) {
            return false;
        }
        const Site& site = program_.sites[id];
        const auto is_settled = [&](ValueId value) {
            return value == kNone || site.graph->values[value].type.kind != TypeKind::Tensor || sizes_->settles(value);
        };
        return std::ranges::all_of(site.node->inputs, is_settled) &&
               !std::ranges::all_of(site.node->outputs, is_settled);
    }

    const Program& program_;
    const OpenSizes* sizes_;
    std::vector<Sources> reached_;  ///< by slot
};

}  // namespace

Steering find_steering(const Program& program, const Slots& generated, const OpenSizes* sizes) {
    const Influence influence(program, generated, sizes);
    Steering found{.first = influence.first};
    for (std::size_t at = 0; at < std::min(generated.size(), kLastSource + 1); ++at) {
        if ((influence.steering & source_bit(at)) != 0) {
            found.sources.push_back(generated[at]);
        }
    }
    return found;
}

}  // namespace opscope::exec
