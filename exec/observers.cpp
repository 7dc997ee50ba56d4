#include "exec/observers.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "graph/scope.h"

namespace opscope {

void RangeObserver::start() {
    ranges.clear();
    places_.clear();
}

void RangeObserver::see(const SeenValue& seen) {
    if (!is_float(seen.dtype)) {
        return;
    }
    const auto [place, is_new] = places_.try_emplace({seen.node, &seen.value}, ranges.size());
    if (is_new) {
        ranges.push_back({seen.node, seen.value.output_index, printable(seen.value.name)});
    }
    ranges[place->second].add(seen.array());
}

SavingObserver::SavingObserver(const Model& model, const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        if (std::ranges::count(choices_, name, &Choice::name) == 0) {
            choices_.push_back(choose(model, name));
        }
    }
}

SavingObserver::Choice SavingObserver::choose(const Model& model, const std::string& name) {
    for (const Value& value : model.top().values) {
        if (!name.empty() && value.name == name) {
            return {name, value.producer != kNone ? NodePath{value.producer} : NodePath(), &value};
        }
    }
    const NodeRef at = require_node(model, name);
    Choice choice{name, at.path()};
    for (const ValueId id : at.node().outputs) {
        if (id != kNone && (choice.value == nullptr || at.scope.value(id).name == name)) {
            choice.value = &at.scope.value(id);
        }
    }
    return choice;
}

void SavingObserver::start() {
    std::ranges::for_each(choices_, [](Choice& choice) { choice.times = 0; });
}

void SavingObserver::see(const SeenValue& seen) {
    for (Choice& choice : choices_) {
        if (choice.value == &seen.value && choice.node == seen.node) {
            choice.array = seen.array();
            ++choice.times;
        }
    }
}

std::vector<NamedArray> SavingObserver::arrays(std::vector<std::string>& notes) const {
    std::vector<NamedArray> arrays;
    for (const Choice& choice : choices_) {
        if (choice.times == 0) {
            throw InputError("--save " + quoted(choice.name) +
                             ": the run has no such array. No output needs it, its branch was not taken, or it lies "
                             "inside a fused node");
        }
        if (choice.times > 1) {
            notes.push_back(fmt::format("{} was computed {} times, and the last is saved", quoted(choice.name),
                                        format_count(choice.times)));
        }
        arrays.push_back({choice.name, choice.array});
    }
    return arrays;
}

}  // namespace opscope
