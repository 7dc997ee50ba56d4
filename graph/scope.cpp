#include "graph/scope.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace opscope {
namespace {

void visit_from(const Scope& scope, const std::function<void(const Scope&)>& visit) {
    visit(scope);
    for (NodeIndex index = 0; index < scope.graph().nodes.size(); ++index) {
        for (std::size_t body = 0; body < scope.node(index).bodies.size(); ++body) {
            visit_from(scope.enter(index, body), visit);
        }
    }
}

std::optional<NodeRef> find_inside(const NodeRef& outer, std::size_t number) {
    const std::vector<Body>& bodies = outer.node().bodies;
    for (std::size_t body = 0; body < bodies.size(); ++body) {
        const std::size_t count = outer.scope.model().graph_of(bodies[body]).nodes.size();
        if (number < count) {
            return NodeRef{outer.scope.enter(outer.index, body), static_cast<NodeIndex>(number)};
        }
        number -= count;
    }
    return std::nullopt;
}

}  // namespace

Scope Scope::enter(NodeIndex index, std::size_t body_index) const {
    const std::vector<Body>& bodies = node(index).bodies;
    Scope inner(*model_);
    inner.body_ = &bodies[body_index];
    inner.owner_ = path(index);
    inner.in_loop_ = in_loop_ || inner.body_->kind == BodyKind::Loop;
    for (std::size_t before = 0; before < body_index; ++before) {
        inner.first_number_ += static_cast<std::uint32_t>(model_->graph_of(bodies[before]).nodes.size());
    }
    return inner;
}

std::optional<NodeRef> find_node(const Model& model, const NodePath& path) {
    if (path.empty() || path[0] >= model.top().nodes.size()) {
        return std::nullopt;
    }
    std::optional<NodeRef> found = NodeRef{Scope(model), path[0]};
    for (std::size_t level = 1; found && level < path.size(); ++level) {
        found = find_inside(*found, path[level]);
    }
    return found;
}

NodeRef require_node(const Model& model, std::string_view id_or_name) {
    std::optional<NodeRef> found = find_node(model, parse_node_path(id_or_name).value_or(NodePath()));
    if (!found && !id_or_name.empty()) {
        for_each_scope(model, [&](const Scope& scope) {
            const auto named = [&](ValueId id) { return id != kNone && scope.value(id).name == id_or_name; };
            for (NodeIndex index = 0; !found && index < scope.graph().nodes.size(); ++index) {
                if (scope.node(index).name == id_or_name || std::ranges::any_of(scope.node(index).outputs, named)) {
                    found = NodeRef{scope, index};
                }
            }
        });
    }
    if (!found) {
        throw InputError(printable(model.file) + ": no node has the id or name " + quoted(id_or_name) +
                         "; the top level has " + plural(std::ssize(model.top().nodes), "node") +
                         ", and `opscope print` shows their ids");
    }
    return *found;
}

void for_each_scope(const Model& model, const std::function<void(const Scope&)>& visit) {
    visit_from(Scope(model), visit);
}

}  // namespace opscope
