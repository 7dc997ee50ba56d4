#include "analysis/outline/scope_tree.h"

#include <algorithm>

#include "base/text.h"
#include "graph/model.h"

namespace opscope::outline {

ScopeId ScopeTree::child(ScopeId parent, std::string_view name) {
    constexpr std::uint32_t kDeepestScope = 24;
    if (name.empty() || depth(parent) >= kDeepestScope) {
        return parent;
    }
    const auto [at, is_new] = children_.try_emplace({parent, name}, size());
    if (is_new) {
        scopes_.push_back({name, parent, depth(parent) + 1});
    }
    return at->second;
}

std::optional<ScopeId> ScopeTree::find(ScopeId parent, std::string_view name) const {
    const auto found = children_.find({parent, name});
    return found == children_.end() ? std::nullopt : std::optional(found->second);
}

ScopeId ScopeTree::add(std::string_view path) {
    ScopeId scope = 0;
    for (const std::string_view name : split(path, '/')) {
        scope = child(scope, name);
    }
    return scope;
}

ScopeId ScopeTree::ancestor(ScopeId scope, std::uint32_t at_depth) const {
    while (depth(scope) > at_depth) {
        scope = parent(scope);
    }
    return scope;
}

ScopeId ScopeTree::common(ScopeId first, ScopeId second) const {
    if (first == kNone || second == kNone) {
        return std::min(first, second);
    }
    while (first != second) {
        ScopeId& deeper = depth(first) > depth(second) ? first : second;
        deeper = parent(deeper);
    }
    return first;
}

std::string ScopeTree::path_below(ScopeId scope, std::uint32_t above) const {
    std::vector<std::string_view> names;
    for (; depth(scope) > above; scope = parent(scope)) {
        names.push_back(name(scope));
    }
    std::ranges::reverse(names);
    return join(names, "/");
}

}  // namespace opscope::outline
