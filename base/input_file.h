#pragma once

#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/unpack_budget.h"

namespace opscope {

/// The bytes of a file as they are, mapped where that is possible. "-" is standard input.
/// Files below `map_from` bytes are copied, so that an editor which truncates one in place cannot pull it
/// from under an open window. Throws an InputError that names the file.
Bytes map_file(const std::string& path, std::int64_t map_from = 16 << 20);

/// As `map_from`, copies every file.
inline constexpr std::int64_t kNeverMap = INT64_MAX;

/// Gives back the memory of this part of a mapped file; it stays readable. Does nothing to other bytes.
void release_pages(const Bytes& bytes);

/// Unpacks gzip, and the zlib that joblib writes; other bytes come back unchanged. Throws InputError.
Bytes gunzip(Bytes bytes, UnpackBudget& budget);

/// map_file, then gunzip.
Bytes read_file(const std::string& path, const Limits& limits = {});

/// Whether one absolute path is at or below another, by their spelling alone.
bool lies_in(const std::string& file, const std::string& folder);

/// The nearest folder at or above the file's own that holds `marker`.
std::optional<std::string> folder_above(const std::string& path, const std::string& marker);

}  // namespace opscope
