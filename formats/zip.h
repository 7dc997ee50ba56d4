#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/unpack_budget.h"
#include "graph/array.h"

// As much of the ZIP format as NumPy and PyTorch use: stored and deflated members, and the 64-bit extension.
namespace opscope {

struct ZipMember {
    std::string name;
    Bytes bytes;
};

/// A stored member is a view into `archive`. Throws InputError.
std::vector<ZipMember> read_zip(const Bytes& archive, UnpackBudget& budget);

/// Like read_zip, but a stored member of `unchecked_from` bytes or more is not held against its checksum, so that its
/// pages are not read.
std::vector<ZipMember> map_zip(const Bytes& archive, UnpackBudget& budget, std::uint64_t unchecked_from);

/// Empty for what is no archive, or a damaged one.
std::vector<std::string_view> zip_member_names(std::string_view bytes);

/// False also for what is no archive, or a damaged one.
bool has_zip_member(std::string_view bytes, std::string_view name);

/// Stores the members without compression, and without a date.
std::string zip_bytes(const std::vector<ZipMember>& members);

}  // namespace opscope
