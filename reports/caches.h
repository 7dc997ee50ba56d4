#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace opscope {

/// An entry of opscope's kernel cache, or of a framework's compile directory. Texts are printable.
struct CacheRow {
    std::string name;
    std::string op;      ///< what it is counted under
    std::string detail;  ///< the fused ops
    std::string types;
    std::optional<double> compile_seconds;
    std::int64_t bytes = 0;
    std::string stale;  ///< why it will not be used again, if so
    /// Only in a compile directory.
    std::optional<std::int64_t> keys;
    std::int64_t key_bytes = 0;
};

/// The entries, the counts by op, what is unusually large or stale, and the totals.
std::string cache_text(const std::string& folder, std::vector<CacheRow> rows);
std::string cache_json(const std::string& folder, const std::vector<CacheRow>& rows);

}  // namespace opscope
