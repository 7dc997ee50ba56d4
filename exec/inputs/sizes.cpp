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
    if (first == kAny || second == kAny) {
        return;
    }
    Entry& kept = entries_[root(first)];
    Entry& merged = entries_[root(second)];
    if (kept.value < 0 || merged.value < 0) {
        kept.value = std::max(kept.value, merged.value);
        kept.least = std::max(kept.least, merged.least);
        merged.parent = kept.parent;
    } else if (kept.value != merged.value) {
        ++clashes_;
    }
}

void Sizes::at_least(SizeId size, std::int64_t value) {
    entries_[root(size)].least = std::max(least(size), value);
}

void Sizes::conclude(SizeId size, std::int64_t value) {
    clashes_ += value < 0 ? 1 : 0;
    set(size, value);
}

bool Sizes::apply_function(const Relation& relation) {
    std::vector<std::int64_t> arguments;
    for (const SizeId term : relation.terms) {
        if (!value(term)) {
            return false;
        }
        arguments.push_back(*value(term));
    }
    conclude(relation.total, relation.function(arguments));
    return true;
}

bool Sizes::solve(const Relation& relation) {
    if (relation.function) {
        return apply_function(relation);
    }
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
    } else if (!relation.multiplies) {
        conclude(unknown[0], *total - known);
    } else if (known > 0) {
        conclude(unknown[0], *total % known == 0 ? *total / known : -1);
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
