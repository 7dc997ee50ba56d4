#pragma once

#include <array>
#include <unordered_set>
#include <vector>

#include "analysis/diff/skeleton.h"

namespace opscope {

/// What names and scopes say about a pair. Exporters number nodes and layers anew after an insertion, so each kind
/// counts only if the pairs that structure alone has found agree in it.
class NameEvidence {
public:
    /// `sure` gives each old vertex's partner so far, or kNone.
    NameEvidence(const Skeleton& old_graph, const Skeleton& new_graph, const std::vector<Skeleton::Vertex>& sure);

    bool has_stable_names() const { return has_stable_names_; }
    /// Whether they have other names or scopes, for another reason than that one was renamed.
    bool are_strangers(Skeleton::Vertex old_vertex, Skeleton::Vertex new_vertex) const;

private:
    using Field = std::uint64_t Skeleton::Facts::*;

    bool is_stable(Field field, const std::vector<Skeleton::Vertex>& sure) const;

    std::array<const Skeleton*, 2> sides_;
    // By side. A name counts together with the kind of its node.
    std::array<std::unordered_set<std::uint64_t>, 2> names_;
    std::array<std::unordered_set<std::uint64_t>, 2> scopes_;
    bool has_stable_names_;
    bool has_stable_scopes_;
};

}  // namespace opscope
