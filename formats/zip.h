#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/unpack_budget.h"
#include "graph/array.h"

// As much of the ZIP format as NumPy uses: stored and deflated members, and the 64-bit extension.
namespace opscope {

struct ZipMember {
    std::string name;
    Bytes bytes;
};

/// A stored member is a view into `archive`. Throws InputError.
std::vector<ZipMember> read_zip(const Bytes& archive, UnpackBudget& budget);

/// False also for what is no archive, or a damaged one.
bool has_zip_member(std::string_view bytes, std::string_view name);

/// Stores the members without compression, and without a date.
std::string zip_bytes(const std::vector<ZipMember>& members);

}  // namespace opscope
