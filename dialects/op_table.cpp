#include "dialects/op_table.h"

#include <stdexcept>

#include "base/text.h"
#include "dialects/binding.h"
#include "dialects/shapes/common_rules.h"

namespace opscope::dialects {

void OpTable::add(std::string_view names, const OpDefinition& definition) {
    for (const std::string_view name : split(names, ' ')) {
        const auto [entry, is_new] = by_name_.emplace(name, definition);
        if (!is_new) {
            throw std::logic_error("the op " + std::string(name) + " is defined twice");
        }
        entry->second.name = name;
        entry->second.op = name.substr(name.rfind('.') + 1);
    }
}

std::vector<OpDefinition*> OpTable::all_of(std::string_view names) {
    std::vector<OpDefinition*> definitions;
    for (const std::string_view name : split(names, ' ')) {
        definitions.push_back(&by_name_.at(std::string(name)));
    }
    return definitions;
}

const OpDefinition* OpTable::find(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? &found->second : nullptr;
}

const OpDefinition* find_call(const Node& node) {
    static const OpDefinition kCall{OpKind::Control, infer_call, Trait::Call, "", bind_in_order};
    // Readers give a name to each graph that an op holds for any other purpose.
    const bool is_call =
        node.bodies.size() == 1 && node.bodies[0].kind == BodyKind::Call && node.bodies[0].name.empty();
    return is_call ? &kCall : nullptr;
}

}  // namespace opscope::dialects
