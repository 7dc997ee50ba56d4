#pragma once

#include <map>

#include "graph/model.h"

namespace opscope {

/// Fills Model::traces, storing equal traces once.
class TraceTable {
public:
    explicit TraceTable(Model& model) : model_(model) {}

    /// kNone for an empty trace.
    TraceId add(Trace trace) {
        if (trace.empty()) {
            return kNone;
        }
        const auto [found, is_new] = ids_.emplace(trace, static_cast<TraceId>(model_.traces.size()));
        if (is_new) {
            model_.traces.push_back(std::move(trace));
        }
        return found->second;
    }

private:
    Model& model_;
    std::map<Trace, TraceId> ids_;
};

}  // namespace opscope
