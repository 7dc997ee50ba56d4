#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "exec/kernel_cache.h"
#include "formats/compile_dir.h"
#include "formats/json.h"
#include "reports/caches.h"
#include "reports/table.h"

namespace opscope {
namespace {

using Entry = KernelCache::Entry;
using State = KernelCache::State;

/// The drivers are asked for their compilers only when there is an entry to judge.
std::vector<Entry> judged_entries(const KernelCache& cache) {
    return cache.entries().empty() ? std::vector<Entry>() : cache.entries(survey_devices().toolchains);
}

std::int64_t total_bytes(const std::vector<Entry>& entries) {
    std::int64_t bytes = 0;
    for (const Entry& entry : entries) {
        bytes += entry.bytes;
    }
    return bytes;
}

/// Empty for an entry that is still of use.
std::string why_stale(const Entry& entry) {
    switch (entry.state) {
        case State::Damaged: return "it is unreadable";
        case State::OldFormat: return "it has an older format";
        case State::OldCompiler: return entry.toolchain.compiler + " has been replaced";
        case State::Good: break;
    }
    return "";
}

CacheRow row_of(const Entry& entry, const std::string& folder) {
    CacheRow row{.name = printable(std::filesystem::path(entry.path).lexically_relative(folder).string()),
                 .op = "(unknown)",
                 .detail = entry.description.ops,
                 .types = entry.description.types,
                 .bytes = entry.bytes,
                 .stale = why_stale(entry)};
    if (entry.state == State::Good || entry.state == State::OldCompiler) {
        row.op = entry.description.kind;
        row.compile_seconds = entry.compile_seconds;
    }
    return row;
}

CacheRow row_of(const CompiledModule& module) {
    return {module.folder,          module.ops.empty() ? "(unknown)" : join(module.ops, " "),
            module.scalar_ops,      module.types,
            module.compile_seconds, module.bytes,
            module.stale,           module.keys,
            module.key_bytes};
}

int list(const Arguments& arguments) {
    const KernelCache cache(arguments.has("DIR") ? arguments.text("DIR") : KernelCache::default_folder());
    std::vector<CacheRow> rows;
    if (arguments.has("DIR")) {
        for (const CompiledModule& module : read_compile_directory(cache.folder())) {
            rows.push_back(row_of(module));
        }
    }
    for (const Entry& entry : judged_entries(cache)) {
        rows.push_back(row_of(entry, cache.folder()));
    }
    print_result(wants_json(arguments) ? cache_json(cache.folder(), rows) : cache_text(cache.folder(), rows));
    return 0;
}

int show_folder(const Arguments& arguments) {
    const KernelCache cache;
    std::map<std::string, std::vector<Entry>> by_folder;
    for (const Entry& entry : arguments.has("--list") ? cache.entries() : std::vector<Entry>()) {
        by_folder[std::filesystem::path(entry.path).parent_path().string()].push_back(entry);
    }
    Table table({"driver", "compiler", "architecture", "entries", "size", "folder"}, "lllrrl");
    Json caches = Json::array();
    for (const auto& [folder, entries] : by_folder) {
        const auto& [driver, compiler, architecture] = std::ranges::min(entries, {}, &Entry::state).toolchain;
        const std::int64_t bytes = total_bytes(entries);
        table.add({driver, compiler, architecture, format_count(std::ssize(entries)), format_bytes(bytes),
                   std::filesystem::path(folder).filename().string()});
        caches.push_back({{"folder", folder},
                          {"driver", driver},
                          {"compiler", compiler},
                          {"architecture", architecture},
                          {"entries", entries.size()},
                          {"bytes", bytes}});
    }
    Json document{{"schema", 1}, {"folder", cache.folder()}};
    if (arguments.has("--list")) {
        document["caches"] = caches;
    }
    const std::string rows = table.size() > 0 ? table.text() : "";
    print_result(wants_json(arguments) ? json_text(document) : cache.folder() + "\n" + rows);
    return 0;
}

int remove(const Arguments& arguments, const std::vector<Entry>& entries) {
    KernelCache::remove(entries);
    const std::int64_t bytes = total_bytes(entries);
    print_result(wants_json(arguments)
                     ? json_text({{"schema", 1}, {"removed", entries.size()}, {"bytes", bytes}})
                     : "Removed " + plural(std::ssize(entries), "kernel") + ", " + format_bytes(bytes) + "\n");
    return 0;
}

int clean_up(const Arguments& arguments) {
    std::vector<Entry> entries = judged_entries(KernelCache());
    std::erase_if(entries, [](const Entry& entry) { return entry.state == State::Good; });
    return remove(arguments, entries);
}

int purge(const Arguments& arguments) {
    return remove(arguments, KernelCache().entries());
}

}  // namespace

Command cache_command() {
    return {.name = "cache",
            .summary = "Look at or empty the cache of compiled device kernels",
            .subcommands = {
                {"dir",
                 "Print the cache's folder",
                 {{"--list", OptionKind::Flag, "Also show the cache of each toolchain"}, format_option()},
                 show_folder},
                {"list",
                 "List the entries, with counts by op and totals",
                 {{"DIR", OptionKind::Text,
                   "A compile directory of Theano, Aesara or PyTensor to list instead; it is only read"},
                  format_option()},
                 list},
                {"cleanup",
                 "Remove entries that are unreadable, or of an older format or compiler",
                 {format_option()},
                 clean_up},
                {"purge", "Remove all entries", {format_option()}, purge},
            }};
}

}  // namespace opscope
