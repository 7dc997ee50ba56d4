#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "graph/finding.h"

namespace opscope {

/// The findings that a team accepts for now. Graphs are named relative to the baseline's own folder.
class Baseline {
public:
    /// Throws InputError.
    static Baseline read(const std::string& path);
    /// The baseline that `save` will replace; empty if there is none yet. Throws InputError for any other file.
    static Baseline to_update(const std::string& path);

    std::set<std::string> fingerprints(const std::string& graph_path) const;
    /// Replaces what is recorded for one graph.
    void record(const std::string& graph_path, const std::vector<Finding>& findings);
    void save() const;

private:
    struct Entry {
        std::string fingerprint;
        std::string rule;
        std::string message;
    };

    explicit Baseline(std::string path);

    void parse(const Bytes& bytes);
    std::string key(const std::string& graph_path) const;

    std::string path_;
    std::string folder_;
    std::map<std::string, std::vector<Entry>> entries_;
};

}  // namespace opscope
