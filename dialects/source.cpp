#include "dialects/source.h"

#include "dialects/definition.h"

namespace opscope {
namespace {

/// Fusing drops a node's trace, but not that of a view which its line made to broadcast an operand.
const Frame* line_of(const NodeRef& at) {
    const Model& model = at.scope.model();
    const Frame* own = model.source(at.node().trace);
    if (own != nullptr || !definition_of(at).has(Trait::MapsScalarOp)) {
        return own;
    }
    for (const ValueId input : at.node().inputs) {
        const Node* maker = at.scope.graph().producer(input);
        const Frame* line = maker != nullptr ? model.source(maker->trace) : nullptr;
        if (line != nullptr && definition_of(at.scope, *maker).has(Trait::AddsAxes)) {
            return line;
        }
    }
    return nullptr;
}

}  // namespace

const Frame* source_of(const Model& model, const NodePath& path) {
    for (NodePath at = path; !at.empty(); at.pop_back()) {
        const auto found = find_node(model, at);
        if (const Frame* frame = found ? line_of(*found) : nullptr) {
            return frame;
        }
    }
    return nullptr;
}

}  // namespace opscope
