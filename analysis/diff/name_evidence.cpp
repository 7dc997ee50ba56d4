#include "analysis/diff/name_evidence.h"

#include "base/hash.h"

namespace opscope {
namespace {

std::uint64_t kind_and_name(const Skeleton::Facts& facts) {
    return Hash().add(facts.kind).add(facts.name).value();
}

}  // namespace

NameEvidence::NameEvidence(const Skeleton& old_graph, const Skeleton& new_graph,
                           const std::vector<Skeleton::Vertex>& sure)
    : sides_{&old_graph, &new_graph},
      has_stable_names_(is_stable(&Skeleton::Facts::name, sure)),
      has_stable_scopes_(is_stable(&Skeleton::Facts::scope, sure)) {
    for (std::size_t side = 0; side < 2; ++side) {
        for (Skeleton::Vertex vertex = 0; vertex < sides_[side]->size(); ++vertex) {
            const Skeleton::Facts& facts = (*sides_[side])[vertex];
            names_[side].insert(kind_and_name(facts));
            scopes_[side].insert(facts.scope);
        }
    }
}

bool NameEvidence::is_stable(Field field, const std::vector<Skeleton::Vertex>& sure) const {
    constexpr std::int64_t kKeptForEachLost = 19;
    std::int64_t kept = 0;
    std::int64_t lost = 0;
    for (Skeleton::Vertex vertex = 0; vertex < sure.size(); ++vertex) {
        const Skeleton::Facts& before = (*sides_[0])[vertex];
        // Equal constants are paired in any order.
        if (sure[vertex] != kNone && before.*field != 0 && !before.links[Skeleton::kUp].empty()) {
            ++(before.*field == (*sides_[1])[sure[vertex]].*field ? kept : lost);
        }
    }
    return kept >= kKeptForEachLost * lost;
}

bool NameEvidence::are_strangers(Skeleton::Vertex old_vertex, Skeleton::Vertex new_vertex) const {
    const Skeleton::Facts& before = (*sides_[0])[old_vertex];
    const Skeleton::Facts& after = (*sides_[1])[new_vertex];
    // One more Add in a module moves the numbers of the others, so only the rest of a name tells.
    if (has_stable_names_ && before.stem != 0 && after.stem != 0 && before.stem != after.stem) {
        const bool has_other_rank = before.rank >= 0 && after.rank >= 0 && before.rank != after.rank;
        if (has_other_rank || names_[1].contains(kind_and_name(before)) || names_[0].contains(kind_and_name(after))) {
            return true;
        }
    }
    // Two scopes that each lie on one side only may be one module that was renamed.
    const bool has_other_scope = before.scope != 0 && after.scope != 0 && before.scope != after.scope;
    return has_stable_scopes_ && has_other_scope &&
           (scopes_[1].contains(before.scope) || scopes_[0].contains(after.scope));
}

}  // namespace opscope
