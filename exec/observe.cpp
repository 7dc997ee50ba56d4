#include "exec/observe.h"

#include "exec/vm/execution.h"

namespace opscope {
namespace exec {
namespace {

/// Turns the slots of steps back into the values of the file.
class ObserverHook final : public Hook {
public:
    ObserverHook(Execution& execution, Observer& observer)
        : execution_(execution), program_(execution.program()), observer_(observer), results_(program_.slots.size()) {
        // A call's result is also that of a node inside it, which is the earlier one to have it.
        for (auto id = static_cast<SiteId>(program_.sites.size()); id-- > 0;) {
            const Site& site = program_.sites[id];
            for (std::size_t at = 0; at < site.outputs.size(); ++at) {
                if (site.outputs[at] && site.node->outputs[at] != kNone) {
                    const Value& value = site.graph->values[site.node->outputs[at]];
                    results_[site.outputs[at].id].push_back({&value, program_.path(id)});
                }
            }
        }
    }

    void start() {
        observer_.start();
        for (Slot slot{1}; slot.id < program_.slots.size(); ++slot.id) {
            const SlotInfo& info = program_[slot];
            if (info.copy_of || (info.constant == nullptr && !execution_.inputs().has(slot))) {
                continue;
            }
            const std::function<Array()> array = [&] { return execution_.inputs().array(slot); };
            if (info.leaf != nullptr && !info.is_part_of_leaf) {
                observer_.see({*info.leaf, NodePath(), info.dtype, array});
            }
            show(slot, array);
        }
    }

    void after(const Step& step) override {
        Machine& machine = execution_.session().machine();
        for (const Slot slot : step.outputs) {
            const Tensor& tensor = machine[slot];
            show(slot, [&] { return (tensor.on_device() ? machine.transfer(tensor) : tensor).to_array(); });
        }
    }

private:
    struct Result {
        const Value* value = nullptr;
        NodePath node;
    };

    void show(Slot slot, const std::function<Array()>& array) {
        if (program_[slot].is_text) {
            return;  // observers look at numbers
        }
        for (const Result& result : results_[slot.id]) {
            observer_.see({*result.value, result.node, program_[slot].dtype, array});
        }
    }

    Execution& execution_;
    const Program& program_;
    Observer& observer_;
    std::vector<std::vector<Result>> results_;  ///< by slot
};

}  // namespace
}  // namespace exec

std::vector<Array> observe(const Model& model, const RunOptions& options, Observer& observer) {
    exec::Execution execution(model, options, exec::accelerator_for(options));
    exec::ObserverHook hook(execution, observer);
    return execution.first_call(hook, [&] { hook.start(); });
}

}  // namespace opscope
