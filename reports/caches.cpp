#include "reports/caches.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/text.h"
#include "formats/json.h"
#include "reports/table.h"

namespace opscope {
namespace {

/// A key this large holds a constant array, and slows the start of every process that reads the directory.
constexpr std::int64_t kOversizedKey = 1 << 20;

struct Total {
    std::int64_t entries = 0;
    std::int64_t bytes = 0;
    double seconds = 0;

    void add(const CacheRow& row) {
        ++entries;
        bytes += row.bytes;
        seconds += row.compile_seconds.value_or(0);
    }
};

struct Summary {
    explicit Summary(const std::vector<CacheRow>& rows) {
        std::vector<std::int64_t> sizes{0};
        for (const CacheRow& row : rows) {
            all.add(row);
            by_op[row.op].add(row);
            sizes.push_back(row.bytes);
            if (row.keys) {
                ++by_keys[*row.keys];
            }
        }
        std::ranges::sort(sizes);
        large = std::max<std::int64_t>(5 * sizes[sizes.size() / 2], 64 << 10);
    }

    Total all;
    std::map<std::string, Total> by_op;
    std::map<std::int64_t, std::int64_t> by_keys;
    std::int64_t large = 0;  ///< an entry above this is unusual
};

std::string section(const std::string& title, const Table& table) {
    return table.size() == 0 ? "" : title + "\n" + table.text() + "\n";
}

std::string counts_text(const Summary& summary) {
    std::vector<std::pair<std::string, Total>> ops(summary.by_op.begin(), summary.by_op.end());
    std::ranges::stable_sort(ops, std::greater<>(), [](const auto& op) { return op.second.entries; });
    Table by_op({"entries", "compiling", "size", "op"}, "rrrl");
    for (const auto& [op, total] : ops) {
        by_op.add({format_count(total.entries), format_seconds(total.seconds), format_bytes(total.bytes), op});
    }
    Table by_keys({"keys", "modules"}, "rr");
    for (const auto& [keys, modules] : summary.by_keys) {
        by_keys.add({format_count(keys), format_count(modules)});
    }
    return section("By op", by_op) + section("Keys for each module", by_keys);
}

}  // namespace

std::string cache_text(const std::string& folder, std::vector<CacheRow> rows) {
    const Summary summary(rows);
    std::ranges::stable_sort(rows, {}, [](const CacheRow& row) { return std::tie(row.op, row.detail, row.types); });
    Table entries({"entry", "compiling", "size", "op", "", "types"}, "lrrlll");
    Table large({"entry", "size", "op"}, "lrl");
    Table oversized({"entry", "key.pkl", "op"}, "lrl");
    Table stale({"entry", "size", "why"}, "lrl");
    for (const CacheRow& row : rows) {
        const std::string name = std::filesystem::path(row.name).stem().string();
        entries.add({name, row.compile_seconds ? format_seconds(*row.compile_seconds) : "", format_bytes(row.bytes),
                     row.op, shorten(row.detail, 44), shorten(row.types, 60)});
        if (row.bytes > summary.large) {
            large.add({name, format_bytes(row.bytes), row.op});
        }
        if (row.key_bytes > kOversizedKey) {
            oversized.add({name, format_bytes(row.key_bytes), row.op});
        }
        if (!row.stale.empty()) {
            stale.add({name, format_bytes(row.bytes), row.stale});
        }
    }
    const Total& all = summary.all;
    return section("Entries", entries) + counts_text(summary) +
           section("Unusually large (over " + format_bytes(summary.large) + ")", large) +
           section("Oversized keys (over " + format_bytes(kOversizedKey) + ")", oversized) + section("Stale", stale) +
           printable(folder) + ": " + format_count(all.entries) + (all.entries == 1 ? " entry, " : " entries, ") +
           format_bytes(all.bytes) + ", " + format_seconds(all.seconds) + " of compiling\n";
}

std::string cache_json(const std::string& folder, const std::vector<CacheRow>& rows) {
    const Summary summary(rows);
    Json document{{"schema", 1},
                  {"folder", folder},
                  {"bytes", summary.all.bytes},
                  {"compile_seconds", summary.all.seconds},
                  {"ops", Json::object()},
                  {"entries", Json::array()}};
    for (const auto& [op, total] : summary.by_op) {
        document["ops"][op] = total.entries;
    }
    for (const CacheRow& row : rows) {
        Json entry{{"name", row.name},
                   {"op", row.op},
                   {"fused", row.detail},
                   {"types", row.types},
                   {"compile_seconds", row.compile_seconds ? Json(*row.compile_seconds) : Json()},
                   {"bytes", row.bytes},
                   {"large", row.bytes > summary.large},
                   {"stale", row.stale.empty() ? Json() : Json(row.stale)}};
        if (row.keys) {
            entry.update(
                {{"keys", *row.keys}, {"key_bytes", row.key_bytes}, {"oversized_key", row.key_bytes > kOversizedKey}});
        }
        document["entries"].push_back(std::move(entry));
    }
    return json_text(document);
}

}  // namespace opscope
