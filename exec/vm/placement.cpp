#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "exec/core/call.h"
#include "exec/vm/plan.h"

namespace opscope::exec {
namespace {

/// Integer constants up to this size count as shapes.
constexpr std::int64_t kLongestShape = 16;

Place other(Place place) {
    return place == Place::Host ? Place::Device : Place::Host;
}

Kernel transfer_kernel() {
    return {"transfer", Affinity::Transfer, {Use::Data}, [](Call& call) {
                call.out() = call.runtime().transfer(call.in(0));
            }};
}

bool records_placement(const Model& model) {
    return std::ranges::any_of(model.graphs, [](const Graph& graph) {
        return std::ranges::any_of(graph.values, [](const Value& value) { return value.type.on_gpu; });
    });
}

class Placer {
public:
    Placer(Program& program, const Model& model)
        : program_(program),
          model_(model),
          recorded_(records_placement(model)),
          small_(program.slots.size()),
          bulk_(program.slots.size()) {
        for (std::size_t id = 1; id < small_.size(); ++id) {
            small_[id] = is_small_leaf(program.slots[id]);
        }
    }

    void run() {
        Block& top = program_.top;
        for (const Slot input : top.inputs) {
            const Value& value = *program_[input].leaf;
            const bool resident =
                recorded_ ? value.type.on_gpu
                          : value.kind == ValueKind::Shared && !small_[input.id] && value.type.kind == TypeKind::Tensor;
            program_[input].place = resident ? Place::Device : Place::Host;
        }
        find_bulk_uses(top);
        std::vector<Place> wanted(top.outputs.size(), Place::Host);
        for (const Update& update : model_.top().updates) {
            const auto position = std::ranges::find(model_.top().inputs, update.shared) - model_.top().inputs.begin();
            wanted[update.output] = program_[top.inputs.at(position)].place;
        }
        place_block(top, wanted, kNone, false);
    }

private:
    /// A block that is being rewritten.
    struct Level {
        std::vector<Step> steps;
        std::unordered_set<std::uint32_t> own;
    };

    static bool is_small_leaf(const SlotInfo& info) {
        if (!info.is_constant() && info.leaf == nullptr) {
            return false;
        }
        const Type type = info.constant != nullptr ? info.constant->type() : info.leaf->type;
        const std::int64_t elements = type.elements().value_or(kLongestShape + 1);
        return is_float(info.dtype) ? elements == 1
                                    : elements <= kLongestShape && (info.is_constant() || type.rank() == 0);
    }

    /// Going backwards: the values that end up in real computation, and not only in shapes and indices of slices.
    void find_bulk_uses(const Block& block) {
        std::ranges::for_each(block.outputs, [&](Slot slot) { bulk_[slot.id] = true; });
        std::for_each(block.steps.rbegin(), block.steps.rend(), [&](const Step& step) {
            std::ranges::for_each(step.bodies, [&](const Block& body) { find_bulk_uses(body); });
            for (std::size_t at = 0; at < step.inputs.size(); ++at) {
                const std::uint32_t id = step.inputs[at].id;
                bulk_[id] = bulk_[id] || (step.kernel.use(at) == Use::Data && feeds_bulk(step));
            }
        });
    }

    bool feeds_bulk(const Step& step) const {
        return std::ranges::any_of(step.outputs,
                                   [&](Slot slot) { return bulk_[slot.id] || is_float(program_[slot].dtype); });
    }

    bool is_shape_arithmetic(const Step& step) const {
        const Kernel& kernel = step.kernel;
        bool reads_data = false;
        for (std::size_t at = 0; at < step.inputs.size(); ++at) {
            const bool is_data = step.inputs[at] && kernel.use(at) == Use::Data;
            if (is_data && !small_[step.inputs[at].id]) {
                return false;
            }
            reads_data = reads_data || is_data;
        }
        const bool grows = kernel.affinity == Affinity::Creates || !reads_data;
        return kernel.affinity == Affinity::Metadata || (step.bodies.empty() && (!grows || !feeds_bulk(step)));
    }

    bool is_recorded_on_device(const Step& step) const {
        const Site& site = program_.sites[step.site];
        return std::ranges::any_of(site.node->outputs,
                                   [&](ValueId id) { return id != kNone && site.graph->values[id].type.on_gpu; });
    }

    void decide(Step& step, bool confined) {
        const Kernel& kernel = step.kernel;
        const SlotInfo& first = program_[step.inputs.empty() ? Slot() : step.inputs[0]];
        const bool small = is_shape_arithmetic(step);
        std::ranges::for_each(step.outputs, [&](Slot output) { small_[output.id] = small; });
        const bool wanted_on_device = recorded_ && is_recorded_on_device(step);
        if (confined || kernel.affinity == Affinity::Refused) {
            step.host_reason = "the node around it runs on the host";
        } else if (small &&
                   (!wanted_on_device || kernel.affinity == Affinity::Metadata || kernel.affinity == Affinity::Host)) {
            step.host_reason = "arithmetic on shapes and scalars";
        } else if (kernel.affinity == Affinity::Host) {
            step.fallback = true;
            step.host_reason =
                "there is no device kernel for " + (kernel.lacking.empty() ? std::string(kernel.name) : kernel.lacking);
        } else if (recorded_ && !wanted_on_device) {
            step.host_reason = "the file places it on the host";
        } else if (!recorded_ && kernel.affinity == Affinity::View && first.place == Place::Host &&
                   first.site != kNone) {
            step.host_reason = "a view of a value on the host";
        } else {
            step.place = Place::Device;
        }
    }

    /// The value in the wanted place. A transfer goes into the block that makes the value, so never into a loop
    /// that only reads it.
    Slot bring(Slot slot, Place place, SiteId reader, std::size_t position) {
        if (!slot || program_[slot].place == place) {
            return slot;
        }
        const auto [found, added] = copies_.try_emplace(slot.id);
        if (!added) {
            return found->second;
        }
        const bool constant = program_[slot].is_constant();
        const Slot copy = program_.add_slot(
            {.dtype = program_[slot].dtype, .site = reader, .place = place, .copy_of = constant ? slot : Slot()});
        found->second = copy;
        small_.push_back(small_[slot.id]);
        bulk_.push_back(true);
        if (!constant) {
            const auto owner =
                std::ranges::find_if(levels_, [&](const Level& level) { return level.own.contains(slot.id); });
            (owner != levels_.end() ? *owner : levels_.back())
                .steps.push_back({.kernel = transfer_kernel(),
                                  .inputs = {slot},
                                  .outputs = {copy},
                                  .site = reader,
                                  .place = place,
                                  .added = true,
                                  .position = static_cast<std::uint32_t>(position)});
        }
        return copy;
    }

    static Place place_for(Use use, const Step& step) { return use == Use::Host ? Place::Host : step.place; }

    /// Where a step's input stands among those of its node. It is mostly the same place, so a wide node needs no
    /// search.
    static std::size_t position_in(const Slots& named, const Step& step, std::size_t at) {
        if (at < named.size() && named[at] == step.inputs[at]) {
            return at;
        }
        return static_cast<std::size_t>(std::ranges::find(named, step.inputs[at]) - named.begin());
    }

    /// A transfer that the file records was lowered to a view.
    bool make_recorded_transfer(Step& step) const {
        const OpDefinition& definition = *program_.sites[step.site].definition;
        const Place to = definition.has(Trait::CopiesToDevice) ? Place::Device : Place::Host;
        if (!recorded_ || !definition.is_transfer() || step.kernel.affinity != Affinity::View ||
            program_[step.inputs[0]].place != other(to)) {
            return false;
        }
        step.kernel = transfer_kernel();
        step.place = to;
        return true;
    }

    void place_step(Step& step, bool confined) {
        if (confined || !make_recorded_transfer(step)) {
            decide(step, confined);
            const Slots& named = program_.sites[step.site].inputs;
            for (std::size_t at = 0; at < step.inputs.size(); ++at) {
                if (const Use use = step.kernel.use(at); use != Use::Shape) {
                    step.inputs[at] =
                        bring(step.inputs[at], place_for(use, step), step.site, position_in(named, step, at));
                }
            }
        }
        for (Block& body : step.bodies) {
            for (std::size_t at = 0; at < body.inputs.size(); ++at) {
                program_[body.inputs[at]].place = place_for(use_at(body.input_uses, at), step);
                small_[body.inputs[at].id] = use_at(body.input_uses, at) == Use::Host;
            }
            std::vector<Place> wanted;
            while (wanted.size() < body.outputs.size()) {
                wanted.push_back(place_for(use_at(body.output_uses, wanted.size()), step));
            }
            place_block(body, wanted, step.site, confined || step.fallback);
        }
        std::ranges::for_each(step.outputs, [&](Slot output) { program_[output].place = step.place; });
    }

    void place_block(Block& block, const std::vector<Place>& wanted, SiteId owner, bool confined) {
        Level& level = levels_.emplace_back();
        const auto own = [&](Slot slot) { level.own.insert(slot.id); };
        std::ranges::for_each(block.inputs, own);
        for (Step& step : block.steps) {
            place_step(step, confined);
            std::ranges::for_each(step.outputs, own);
            level.steps.push_back(std::move(step));
        }
        for (std::size_t at = 0; at < block.outputs.size(); ++at) {
            block.outputs[at] = bring(block.outputs[at], wanted[at], owner, at);
        }
        block.steps = std::move(level.steps);
        levels_.pop_back();
    }

    Program& program_;
    const Model& model_;
    bool recorded_;
    std::vector<bool> small_;  ///< by slot: it derives from shapes, scalars and short constants alone
    std::vector<bool> bulk_;
    std::deque<Level> levels_;
    std::unordered_map<std::uint32_t, Slot> copies_;
};

}  // namespace

void place(Program& program, const Model& model) {
    Placer(program, model).run();
    prune(program);  // the captures have changed
}

}  // namespace opscope::exec
