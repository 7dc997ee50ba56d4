#pragma once

#include <algorithm>

#include "exec/run.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"

namespace opscope::testing {

inline NamedArray named(std::string name, DType dtype, std::vector<std::int64_t> shape,
                        const std::vector<double>& values) {
    return {std::move(name), Array::of_reals(dtype, std::move(shape), values)};
}

/// The message with which a run fails, or "(ran)".
inline std::string failure_of(const Model& model, const RunOptions& options = {.calls = 1}) {
    try {
        run(model, options);
        return "(ran)";
    } catch (const std::runtime_error& error) {
        return error.what();
    }
}

inline const NodeProfile& node_of(const Profile& profile, const NodePath& path) {
    return profile.nodes.at(
        static_cast<std::size_t>(std::ranges::find(profile.nodes, path, &NodeProfile::node) - profile.nodes.begin()));
}

/// The ids of the nodes as they ran, such as "1 0 2".
inline std::string order_of(const Profile& profile) {
    return join(profile.memory, " ", [](const MemorySample& sample) { return path_text(sample.node); });
}

}  // namespace opscope::testing
