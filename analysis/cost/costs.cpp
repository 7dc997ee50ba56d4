#include <algorithm>
#include <limits>

#include "analysis/cost.h"
#include "analysis/cost/counters.h"

namespace opscope {
namespace {

/// A file may declare weights of any size without holding them.
void add_up_to_the_limit(std::int64_t& total, std::int64_t more) {
    if (__builtin_add_overflow(total, more, &total)) {
        total = std::numeric_limits<std::int64_t>::max();
    }
}

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
    add_up_to_the_limit(parameters, other.parameters);
    add_up_to_the_limit(weight_bytes, other.weight_bytes);
    multiply_adds = multiply_adds + other.multiply_adds;
    estimate += other.estimate;
    return *this;
}

Costs::Costs(const Model& model, const GivenSizes& sizes) {
    count_weights(model, *this);
    count_arithmetic(model, sizes, *this);
    for (const auto& [path, cost] : nodes_) {
        total_ += cost;
    }
}

const Cost& Costs::of(const NodePath& node) const {
    static const Cost kNothing;
    const auto found = nodes_.find(node);
    return found != nodes_.end() ? found->second : kNothing;
}

std::optional<double> Costs::bytes_moved(const NodePath& node) const {
    const auto found = one_run_.find(node);
    return found != one_run_.end() ? found->second.bytes : std::nullopt;
}

std::optional<double> Costs::multiply_adds_of_one_run(const NodePath& node) const {
    const auto found = one_run_.find(node);
    return found != one_run_.end() ? found->second.multiply_adds : std::nullopt;
}

}  // namespace opscope
