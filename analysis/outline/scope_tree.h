#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opscope::outline {

using ScopeId = std::uint32_t;

/// Nested names. The root is 0, and has none. Borrows the names.
class ScopeTree {
public:
    /// Past a fixed depth it gives the parent.
    ScopeId child(ScopeId parent, std::string_view name);
    std::optional<ScopeId> find(ScopeId parent, std::string_view name) const;
    /// Takes names joined by "/".
    ScopeId add(std::string_view path);

    std::uint32_t size() const { return static_cast<std::uint32_t>(scopes_.size()); }
    std::uint32_t depth(ScopeId scope) const { return scopes_[scope].depth; }
    std::string_view name(ScopeId scope) const { return scopes_[scope].name; }
    ScopeId parent(ScopeId scope) const { return scopes_[scope].parent; }
    ScopeId ancestor(ScopeId scope, std::uint32_t at_depth) const;
    /// The innermost scope around both. kNone stands for no constraint.
    ScopeId common(ScopeId first, ScopeId second) const;
    /// The names that lie deeper than `above`, joined by "/".
    std::string path_below(ScopeId scope, std::uint32_t above) const;

private:
    struct Entry {
        std::string_view name;
        ScopeId parent = 0;
        std::uint32_t depth = 0;
    };

    std::vector<Entry> scopes_{1};
    std::map<std::pair<ScopeId, std::string_view>, ScopeId> children_;
};

}  // namespace opscope::outline
