#include "formats/compile_dir.h"

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/file_status.h"
#include "base/input_file.h"
#include "base/text.h"
#include "formats/pickle/object.h"

namespace opscope {
namespace {

namespace fs = std::filesystem;
using pickle::Kind;
using pickle::Object;

/// The frameworks' default for cmodule.age_thresh_use.
constexpr int kDaysOfUse = 24;
constexpr std::size_t kMostListed = 64;

std::vector<fs::path> list(const fs::path& folder, std::error_code& error) {
    std::vector<fs::path> paths;
    for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator();
         next.increment(error)) {
        paths.push_back(next->path());
    }
    std::ranges::sort(paths);
    return paths;
}

std::string type_text(Object type) {
    const Object axes = type["shape"].otherwise(type["broadcastable"]);
    const std::string dtype(type["dtype"].text().empty() ? type.class_name() : type["dtype"].text());
    return shorten(printable(dtype), 40) + (axes.is_sequence() ? "[" + std::to_string(axes.size()) + "d]" : "");
}

/// The ops of a Composite, from its outputs back.
std::string scalar_ops_of(Object scalar_op) {
    std::vector<std::string> names;
    std::vector<Object> pending = scalar_op["outputs"].elements();
    std::set<pickle::Ref> seen;
    while (!pending.empty() && names.size() < kMostListed) {
        const Object node = pending.back()["owner"];
        pending.pop_back();
        if (node && seen.insert(node.ref()).second) {
            names.emplace_back(node["op"].class_name());
            std::ranges::copy(node["inputs"].elements(), std::back_inserter(pending));
        }
    }
    std::ranges::reverse(names);
    return printable(names.empty() ? std::string(scalar_op.class_name()) : join(names, " "));
}

/// A key is (version, signature). After its settings, the signature has a tuple for each node: the op, then
/// a tuple for each input, which starts with its type.
void describe(Object key, CompiledModule& module) {
    std::vector<std::string> types;
    for (const Object node : key.at(1).elements()) {
        const Object op = node.at(0);
        if (node.kind() != Kind::Tuple || op.kind() != Kind::Instance || module.ops.size() == kMostListed) {
            continue;
        }
        module.ops.push_back(shorten(printable(op.class_name()), 60));
        module.scalar_ops = op["scalar_op"] ? scalar_ops_of(op["scalar_op"]) : module.scalar_ops;
        for (std::size_t at = 0; at < node.at(1).size() && types.size() < kMostListed; ++at) {
            types.push_back(type_text(node.at(1).at(at).at(0)));
        }
    }
    module.types = join(types, ", ");
}

void read_keys(const fs::path& file, CompiledModule& module) {
    try {
        const pickle::Pickle parsed = pickle::parse(map_file(file.string()));
        const Object keys = Object(parsed)["keys"];
        // Before protocol 4, a set is a call with a list.
        const Object all = keys.kind() == Kind::Instance ? keys.arguments().at(0) : keys;
        module.keys = static_cast<std::int64_t>(all.size());
        describe(all.at(0), module);
        if (module.keys == 0) {
            module.stale = "it has no key";
        } else if (all.at(0).at(0).size() == 0) {
            module.stale = "its op has no version";
        }
    } catch (const InputError&) {
        module.stale = "its key.pkl is unreadable";
    }
}

std::optional<CompiledModule> read_module(const fs::path& folder) {
    CompiledModule module;
    std::optional<FileStatus> source;
    std::optional<FileStatus> library;
    bool has_keys = false;
    bool doomed = false;
    std::error_code ignored;
    for (const fs::path& file : list(folder, ignored)) {
        const std::optional<FileStatus> status = regular_file_status(file);
        if (!status) {
            continue;
        }
        module.bytes += status->bytes;
        source = file.stem() == "mod" ? status : source;
        library = file.extension() == ".so" || file.extension() == ".pyd" ? status : library;
        doomed = doomed || file.filename() == "delete.me";
        if (file.filename() == "key.pkl") {
            has_keys = true;
            module.key_bytes = status->bytes;
            read_keys(file, module);
        }
    }
    if (!has_keys && !((source || doomed) && folder.filename().string().starts_with("tmp"))) {
        return std::nullopt;
    }
    if (source && library && library->modified >= source->modified) {
        module.compile_seconds = library->modified - source->modified;
    }
    const std::int64_t idle_days = library ? (std::time(nullptr) - library->accessed) / 86400 : 0;
    if (doomed) {
        module.stale = "it is marked for deletion";
    } else if (!library) {
        module.stale = "it has no compiled library";
    } else if (!has_keys) {
        module.stale = "it has no key.pkl";
    } else if (idle_days > kDaysOfUse) {
        module.stale = "it has not been used for " + plural(idle_days, "day");
    }
    return module;
}

}  // namespace

std::vector<CompiledModule> read_compile_directory(const std::string& folder) {
    std::error_code error;
    std::vector<fs::path> candidates = list(folder, error);
    if (error) {
        throw InputError(printable(folder) + ": cannot read: " + error.message());
    }
    for (const fs::path& path : std::vector(candidates)) {
        if (path.filename().string().starts_with("compiledir")) {
            std::ranges::copy(list(path, error), std::back_inserter(candidates));
        }
    }
    std::vector<CompiledModule> modules;
    for (const fs::path& path : candidates) {
        if (std::optional<CompiledModule> module = read_module(path)) {
            module->folder = printable(path.lexically_relative(folder).string());
            modules.push_back(std::move(*module));
        }
    }
    return modules;
}

}  // namespace opscope
