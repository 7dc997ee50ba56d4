#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace opscope {

struct Patch;

/// In the order in which they are made, since each may remove findings of those after it.
enum class RepairKind : std::uint8_t {
    None,
    MendDeclaredType,
    NarrowFloat64,
    MatchOperands,
    RemoveCastPair,
    NarrowAccumulator,
    CastAround,
};

/// What `fix` can do about a finding. Its texts are printable.
struct Repair {
    using Patches = std::vector<std::shared_ptr<const Patch>>;

    RepairKind kind = RepairKind::None;
    std::string action;  ///< completes "fix can ..."
    /// Why the repair is unsafe, or why there is none. Empty where the rule has no repair at all.
    std::string caveat;
    /// Findings that can only be repaired together share a patch.
    Patches safe;
    Patches unsafe;  ///< what --unsafe applies in their place; never empty if there is a repair

    bool exists() const { return !unsafe.empty(); }
    bool is_safe() const { return !safe.empty(); }
};

}  // namespace opscope
