#include "formats/baseline.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/input_file.h"
#include "base/output_file.h"
#include "base/text.h"
#include "formats/decode_text.h"
#include "formats/json.h"

namespace opscope {

namespace fs = std::filesystem;

/// A stream has no folder, so the current one stands in for it.
Baseline::Baseline(std::string path)
    : path_(std::move(path)),
      folder_(is_stream(path_) ? fs::current_path() : fs::absolute(path_).lexically_normal().parent_path()) {}

Baseline Baseline::read(const std::string& path) {
    Baseline baseline(path);
    baseline.parse(map_file(path));
    return baseline;
}

Baseline Baseline::to_update(const std::string& path) {
    Baseline baseline(path);
    if (std::optional<std::string> bytes = earlier_output(path)) {
        baseline.parse(Bytes::own(std::move(*bytes)));
    }
    return baseline;
}

void Baseline::parse(const Bytes& bytes) {
    try {
        const Json document = Json::parse(decode_text(bytes).view);
        if (document.at("schema") != 1) {
            throw InputError(printable(path_) + ": this baseline is of a newer version than this opscope reads");
        }
        for (const Json& entry : document.at("accepted")) {
            entries_[entry.at("file")].push_back(
                {entry.at("fingerprint"), entry.value("rule", ""), entry.value("message", "")});
        }
    } catch (const Json::exception& error) {
        throw InputError(printable(path_) + ": not a baseline that --write-baseline wrote: " + printable(error.what()));
    }
}

std::string Baseline::key(const std::string& graph_path) const {
    return fs::absolute(graph_path).lexically_normal().lexically_proximate(folder_);
}

std::set<std::string> Baseline::fingerprints(const std::string& graph_path) const {
    std::set<std::string> found;
    if (const auto entries = entries_.find(key(graph_path)); entries != entries_.end()) {
        for (const Entry& entry : entries->second) {
            found.insert(entry.fingerprint);
        }
    }
    return found;
}

void Baseline::record(const std::string& graph_path, const std::vector<Finding>& findings) {
    std::vector<Entry>& entries = entries_[key(graph_path)];
    entries.clear();
    for (const Finding& finding : findings) {
        entries.push_back({finding.fingerprint, finding.rule, finding.message});
    }
    std::ranges::sort(entries, {}, &Entry::fingerprint);
}

void Baseline::save() const {
    Json accepted = Json::array();
    for (const auto& [file, entries] : entries_) {
        for (const Entry& entry : entries) {
            accepted.push_back(
                {{"file", file}, {"fingerprint", entry.fingerprint}, {"rule", entry.rule}, {"message", entry.message}});
        }
    }
    write_file(path_, json_text({{"schema", 1}, {"accepted", std::move(accepted)}}));
}

}  // namespace opscope
