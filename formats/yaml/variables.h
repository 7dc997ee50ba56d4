#pragma once

#include <functional>
#include <string>

#include "formats/yaml/values.h"
#include "graph/statistical_model.h"

// The `model` section of the YAML graph format, both ways.
namespace opscope::yaml {

/// `read_trace` takes a map that may have the key `at`.
StatisticalModel read_variables(const Item& section, ValueReader& values,
                                const std::function<TraceId(const Item&)>& read_trace);

/// Whole lines. `trace_key` gives ", at: KEY", or nothing.
std::string write_variables(const StatisticalModel& model, ValueWriter& values,
                            const std::function<std::string(TraceId)>& trace_key);

}  // namespace opscope::yaml
