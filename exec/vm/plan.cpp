#include "exec/vm/plan.h"

#include <algorithm>
#include <unordered_set>

namespace opscope::exec {
namespace {

using SlotSet = std::unordered_set<std::uint32_t>;

/// Gives the values that the block reads from outside, other than constants.
Slots prune_block(const Program& program, Block& block) {
    SlotSet needed;
    const auto need = [&](Slot slot) { needed.insert(slot.id); };
    std::ranges::for_each(block.outputs, need);
    std::vector<Step> kept;
    for (auto step = block.steps.rbegin(); step != block.steps.rend(); ++step) {
        std::size_t used = 0;
        std::ranges::for_each(step->outputs, [&](Slot output) { used += needed.erase(output.id); });
        if (used == 0) {
            continue;
        }
        step->captures.clear();
        for (Block& body : step->bodies) {
            std::ranges::copy(prune_block(program, body), std::back_inserter(step->captures));
        }
        for_each_read(*step, need);
        kept.push_back(std::move(*step));
    }
    block.steps.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
    std::ranges::for_each(block.inputs, [&](Slot input) { needed.erase(input.id); });
    Slots captures;
    for (const std::uint32_t id : needed) {
        if (id != 0 && !program.slots[id].is_constant()) {
            captures.push_back({id});
        }
    }
    std::ranges::sort(captures);
    return captures;
}

void find_conditional_steps(Block& block) {
    SlotSet certain;
    const auto need = [&](Slot slot) { certain.insert(slot.id); };
    std::ranges::for_each(block.outputs, need);
    std::for_each(block.steps.rbegin(), block.steps.rend(), [&](Step& step) {
        step.always = std::ranges::any_of(step.outputs, [&](Slot output) { return certain.contains(output.id); });
        if (step.always && step.kernel.lazy) {
            need(step.inputs[0]);
        } else if (step.always) {
            for_each_read(step, need);
        }
    });
}

class Lifetimes {
public:
    Lifetimes(Program& program, bool gc)
        : program_(program), gc_(gc), owner_(program.slots.size()), read_(owner_.size()) {}

    void plan(Block& block) {
        Slots own = block.inputs;
        for (Step& step : block.steps) {
            step.id = program_.step_count++;
            own.insert(own.end(), step.outputs.begin(), step.outputs.end());
            block.lazy = block.lazy || step.kernel.lazy;
        }
        std::ranges::for_each(own, [&](Slot slot) { owner_[slot.id] = &block; });
        std::ranges::for_each(block.outputs, [&](Slot slot) { keep(block, slot); });
        std::for_each(block.steps.rbegin(), block.steps.rend(), [&](Step& step) { plan_step(block, step); });
        std::ranges::for_each(own, [&](Slot slot) { keep(block, slot); });
        if (!gc_ || block.lazy) {
            block.leftovers = own;
            std::ranges::sort(block.leftovers);
        }
        if (block.lazy) {
            find_conditional_steps(block);
        }
        for (Step& step : block.steps) {
            std::ranges::for_each(step.bodies, [&](Block& body) { plan(body); });
        }
    }

private:
    /// Going backwards, whether this is the first time that a value of the block is seen.
    bool is_last_use(const Block& block, Slot slot) {
        const bool last = owner_[slot.id] == &block && !read_[slot.id];
        read_[slot.id] = read_[slot.id] || last;
        return last;
    }

    void keep(Block& block, Slot slot) {
        if (is_last_use(block, slot)) {
            block.leftovers.push_back(slot);
        }
    }

    void plan_step(const Block& block, Step& step) {
        const Slot destroyed = destroyed_input(program_, step);
        const auto release = [&](Slot slot) {
            if (is_last_use(block, slot) && (gc_ || slot == destroyed)) {
                step.releases.push_back(slot);
            }
        };
        for_each_read(step, release);
        std::ranges::for_each(step.outputs, release);
        for (std::size_t at = 0; at < std::min<std::size_t>(step.inputs.size(), 64); ++at) {
            const Slot input = step.inputs[at];
            const bool alone = std::ranges::count(step.inputs, input) + std::ranges::count(step.captures, input) == 1;
            // A lazy block learns only while it runs whether this is the last reader.
            const bool last = block.lazy ? owner_[input.id] == &block && (gc_ || input == destroyed)
                                         : std::ranges::count(step.releases, input) > 0;
            step.expiring |= alone && last ? std::uint64_t{1} << at : 0;
        }
    }

    Program& program_;
    bool gc_;
    std::vector<const Block*> owner_;
    std::vector<bool> read_;
};

}  // namespace

void prune(Program& program) {
    prune_block(program, program.top);
}

void plan_lifetimes(Program& program, bool gc) {
    Lifetimes(program, gc).plan(program.top);
}

Slot destroyed_input(const Program& program, const Step& step) {
    if (step.site == kNone || step.kernel.affinity == Affinity::View || step.kernel.affinity == Affinity::Metadata) {
        return {};
    }
    const Site& site = program.sites[step.site];
    for (const Alias& alias : site.node->destroys) {
        if (alias.input < site.inputs.size() && std::ranges::count(step.inputs, site.inputs[alias.input]) > 0) {
            return site.inputs[alias.input];
        }
    }
    return {};
}

}  // namespace opscope::exec
