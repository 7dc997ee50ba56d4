#include "exec/kernel_cache.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <regex>

#include "base/environment.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/output_file.h"
#include "base/text.h"

// An entry is a line with the format, a line with the checksum of all that follows, eight lines that describe it,
// the key, and the binary.
namespace opscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMagic = "opscope kernel ";
constexpr std::int64_t kFormat = 1;
constexpr std::uintmax_t kLargestEntry = 1 << 28;

struct Parsed {
    KernelCache::Entry entry;
    std::string key;
    std::string binary;
};

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

/// Absent for an entry of a later format, which is not ours to judge.
std::optional<Parsed> read_entry(const fs::path& path) {
    Parsed parsed{{path.string()}};
    KernelCache::Entry& entry = parsed.entry;
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    entry.bytes = error ? 0 : static_cast<std::int64_t>(size);
    std::string bytes(error || size > kLargestEntry ? 0 : size, '\0');
    if (bytes.empty() || !std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
        return parsed;
    }
    std::string_view rest = bytes;
    const std::string_view first = take_line(rest);
    const auto format = first.starts_with(kMagic) ? parse_integer(first.substr(kMagic.size())) : std::nullopt;
    if (format && format != kFormat) {
        entry.state = KernelCache::State::OldFormat;
        return format < kFormat ? std::optional(parsed) : std::nullopt;
    }
    if (const std::string_view checksum = take_line(rest); !format || checksum != Hash().add(rest).hex()) {
        return parsed;
    }
    for (std::string* field : {&entry.toolchain.driver, &entry.toolchain.compiler, &entry.toolchain.architecture,
                               &entry.description.kind, &entry.description.ops, &entry.description.types}) {
        *field = printable(take_line(rest));
    }
    entry.compile_seconds = parse_real(take_line(rest)).value_or(0);
    const auto key_size = static_cast<std::size_t>(parse_integer(take_line(rest)).value_or(0));
    parsed.key = rest.substr(0, key_size);
    parsed.binary = rest.substr(parsed.key.size());
    entry.state = KernelCache::State::Good;
    return parsed;
}

/// In order, and without symbolic links.
std::vector<fs::path> children(const fs::path& folder, fs::file_type type, const std::regex& pattern) {
    std::vector<fs::path> found;
    std::error_code error;
    for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator();
         next.increment(error)) {
        std::error_code ignored;
        if (next->symlink_status(ignored).type() == type &&
            std::regex_match(next->path().filename().string(), pattern)) {
            found.push_back(next->path());
        }
    }
    std::ranges::sort(found);
    return found;
}

bool is_superseded(const Toolchain& used, const std::vector<Toolchain>& installed) {
    return std::ranges::any_of(installed, [&](const Toolchain& present) {
        const auto maker = [](const std::string& compiler) {
            return compiler.substr(0, compiler.find_first_of("0123456789"));
        };
        return present.driver == used.driver && maker(present.compiler) == maker(used.compiler) &&
               (present.architecture.empty() || present.architecture == used.architecture) &&
               ::strverscmp(used.compiler.c_str(), present.compiler.c_str()) < 0;
    });
}

}  // namespace

std::string KernelCache::default_folder() {
    for (const auto& [variable, below] : {std::pair("OPSCOPE_CACHE_DIR", ""),
                                          {"XDG_CACHE_HOME", "/opscope/kernels"},
                                          {"HOME", "/.cache/opscope/kernels"}}) {
        if (const auto folder = environment_variable(variable)) {
            return *folder + below;
        }
    }
    return {};
}

std::string KernelCache::path_of(const Toolchain& toolchain, const std::string& key) const {
    std::string name = to_lower(toolchain.compiler + "-" + toolchain.architecture).substr(0, 120);
    const auto is_plain = [](char c) {
        return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || c == '.' || c == '_';
    };
    std::ranges::replace_if(name, std::not_fn(is_plain), '-');
    return folder_ + "/" + toolchain.driver + "-" + name + "/" +
           Hash().add(kFormat).add(toolchain.compiler).add(toolchain.architecture).add(key).hex() + ".kernel";
}

std::optional<std::string> KernelCache::find(const Toolchain& toolchain, const std::string& key) const {
    std::optional<Parsed> parsed = folder_.empty() ? std::nullopt : read_entry(path_of(toolchain, key));
    if (!parsed || parsed->entry.state != State::Good || parsed->key != key) {
        return std::nullopt;
    }
    return std::move(parsed->binary);
}

bool KernelCache::store(const Toolchain& toolchain, const std::string& key, const KernelDescription& description,
                        double compile_seconds, const std::string& binary) const {
    if (folder_.empty()) {
        return false;
    }
    const std::vector<std::string> lines{
        toolchain.driver, toolchain.compiler, toolchain.architecture,       description.kind,
        description.ops,  description.types,  format_real(compile_seconds), std::to_string(key.size())};
    const std::string body =
        join(lines, "\n", [](const std::string& line) { return printable(line); }) + "\n" + key + binary;
    const fs::path path = path_of(toolchain, key);
    std::error_code ignored;
    fs::create_directories(path.parent_path(), ignored);
    try {
        write_file(path.string(),
                   std::string(kMagic) + std::to_string(kFormat) + "\n" + Hash().add(body).hex() + "\n" + body);
        return true;
    } catch (const InputError&) {
        return false;
    }
}

std::vector<KernelCache::Entry> KernelCache::entries(const std::vector<Toolchain>& installed) const {
    const std::regex toolchains("(cuda|opencl)-[-a-z0-9._]+");
    const std::regex kernels(R"([0-9a-f]{16}\.kernel)");
    const std::regex unfinished(R"(\.opscope-[0-9]+-[0-9]+\.tmp)");
    std::vector<Entry> found;
    for (const fs::path& folder : children(folder_, fs::file_type::directory, toolchains)) {
        for (const fs::path& file : children(folder, fs::file_type::regular, kernels)) {
            if (const std::optional<Parsed> parsed = read_entry(file)) {
                Entry& entry = found.emplace_back(parsed->entry);
                if (entry.state == State::Good && is_superseded(entry.toolchain, installed)) {
                    entry.state = State::OldCompiler;
                }
            }
        }
        // A process that was killed can leave one. A young one is still being written.
        for (const fs::path& file : children(folder, fs::file_type::regular, unfinished)) {
            std::error_code error;
            if (fs::last_write_time(file, error) < fs::file_time_type::clock::now() - std::chrono::hours(1) && !error) {
                found.push_back({file.string(), State::Damaged, static_cast<std::int64_t>(fs::file_size(file, error))});
            }
        }
    }
    return found;
}

void KernelCache::remove(const std::vector<Entry>& entries) {
    for (const Entry& entry : entries) {
        std::error_code error;
        if (fs::remove(entry.path, error); error) {
            throw InputError(printable(entry.path) + ": cannot remove: " + error.message());
        }
        fs::remove(fs::path(entry.path).parent_path(), error);  // fails, as it should, unless the folder is empty
    }
}

}  // namespace opscope
