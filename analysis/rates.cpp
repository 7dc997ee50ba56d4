#include "analysis/rates.h"

#include <algorithm>

namespace opscope {

Rates rates_of(const Costs& costs, const NodeProfile& node) {
    if (node.seconds <= 0 || node.calls <= 0) {
        return {};
    }
    const double runs_per_second = static_cast<double>(node.calls) / node.seconds;
    double multiply_adds = 0;
    bool is_counted = true;
    // What lies between the nodes of a fused op never reaches memory, so the largest of them stands for it.
    double bytes = 0;
    for (const NodePath& path : node.replaced.empty() ? std::vector<NodePath>{node.node} : node.replaced) {
        const std::optional<double> own = costs.multiply_adds_of_one_run(path);
        is_counted = is_counted && own;
        multiply_adds += own.value_or(0);
        bytes = std::max(bytes, costs.bytes_moved(path).value_or(0));
    }
    Rates rates;
    if (is_counted && multiply_adds > 0) {
        rates.flops = 2 * multiply_adds * runs_per_second;
    }
    if (bytes > 0) {
        rates.bytes_per_second = bytes * runs_per_second;
    }
    return rates;
}

}  // namespace opscope
