#include "exec/inputs/sizes.h"

#include <algorithm>

namespace opscope::exec {

SizeId Sizes::make(std::int64_t value) {
    entries_.push_back({static_cast<SizeId>(entries_.size()), value});
    return entries_.back().parent;
}

SizeId Sizes::root(SizeId size) const {
    while (entries_[size].parent != size) {
        size = entries_[size].parent = entries_[entries_[size].parent].parent;
    }
    return size;
}

std::optional<std::int64_t> Sizes::value(SizeId size) const {
    const std::int64_t value = entries_[root(size)].value;
    return value >= 0 ? std::optional(value) : std::nullopt;
}

void Sizes::equate(SizeId first, SizeId second) {
    Entry& kept = entries_[root(first)];
    Entry& merged = entries_[root(second)];
    if (kept.value < 0 || merged.value < 0) {
        kept.value = std::max(kept.value, merged.value);
        kept.least = std::max(kept.least, merged.least);
        merged.parent = kept.parent;
    }
}

void Sizes::at_least(SizeId size, std::int64_t value) {
    entries_[root(size)].least = std::max(least(size), value);
}

bool Sizes::solve(const Relation& relation) {
    std::int64_t known = relation.multiplies ? 1 : 0;
    std::vector<SizeId> unknown;
    for (const SizeId term : relation.terms) {
        if (const auto number = value(term)) {
            known = relation.multiplies ? known * *number : known + *number;
        } else {
            unknown.push_back(term);
        }
    }
    const auto total = value(relation.total);
    if (unknown.empty()) {
        set(relation.total, known);
    } else if (unknown.size() > 1 || !total) {
        return false;
    } else if (!relation.multiplies || (known > 0 && *total % known == 0)) {
        set(unknown[0], relation.multiplies ? *total / known : *total - known);
    }
    return true;
}

void Sizes::solve() {
    constexpr int kMostRounds = 16;
    // Facts travel both ways along a graph, so the rounds alternate in direction.
    for (int round = 0, idle = 0; round < kMostRounds && idle < 2; ++round) {
        idle = std::erase_if(relations_, [&](const Relation& relation) { return solve(relation); }) > 0 ? 0 : idle + 1;
        std::ranges::reverse(relations_);
    }
}

}  // namespace opscope::exec
