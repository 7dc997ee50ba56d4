#pragma once

#include <string>

#include "formats/json.h"
#include "reports/profile_view.h"

// The variables of a PyMC model in `info` and in a profile. The model must have some.
namespace opscope {

std::string variables_table(const Model& model, std::size_t most_rows);
Json variables_json(const Model& model);

std::string variable_times_table(const ProfileView& view);
Json variable_times_json(const ProfileView& view);

}  // namespace opscope
