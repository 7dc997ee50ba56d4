#include "graph/expansion.h"

namespace opscope {
namespace {

/// More than the tersest file that shares nothing needs, so that only sharing counts against the limit.
constexpr std::uint64_t kHonestRatio = 80;

}  // namespace

Expansion::Expansion(const Limits& limits, std::size_t file_bytes) : UnpackBudget(limits) {
    allow_for_file(file_bytes);
}

void Expansion::allow_for_file(std::size_t file_bytes) {
    allow(kHonestRatio * file_bytes);
}

void Expansion::add(const Type& type) {
    add(type.name.size());
    for (int axis = 0; axis < type.rank(); ++axis) {
        add(sizeof(Dim) + (*type.shape)[axis].symbol.size());
    }
}

void Expansion::add(const Attribute& attribute) {
    add(sizeof attribute + (attribute.is_text() ? attribute.as_text().size() : 0));
    for (std::size_t at = 0; attribute.is_list() && at < attribute.as_list().size(); ++at) {
        add(attribute.as_list()[at]);
    }
}

void Expansion::add(const Value& value) {
    add(sizeof value + value.name.size());
    add(value.type);
    add(value.literal);
}

void Expansion::add(const Node& node) {
    add(sizeof node + node.op.size() + node.domain.size() + node.name.size() + node.scope.size());
    add(sizeof(ValueId) * node.inputs.size() + sizeof(Alias) * (node.views.size() + node.destroys.size()));
    for (const auto& [name, attribute] : node.attributes) {
        add(name.size());
        add(attribute);
    }
}

void Expansion::add(const Frame& frame) {
    add(sizeof frame + frame.file.size() + frame.function.size() + frame.text.size());
}

}  // namespace opscope
