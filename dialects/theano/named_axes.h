#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/attribute.h"

// PyTensor's xtensors name their axes. Readers note those names on each xtensor op, in the attributes
// `input_dims` and `output_dims`. These functions throw InputError where the attributes make no sense.
namespace opscope::dialects::theano {

using AxisNames = std::vector<std::string>;

/// Of an attribute that lists names.
AxisNames axis_names(const Attribute& list);
AxisNames input_axes(const Attributes& attributes, std::size_t input);
AxisNames output_axes(const Attributes& attributes, std::size_t output = 0);
/// The axes of an input, or an output, that the op inside an XBlockwise or an XRV sees.
AxisNames core_input_axes(const Attributes& attributes, std::size_t input);
AxisNames core_output_axes(const Attributes& attributes, std::size_t output);

bool has_axis(const AxisNames& names, std::string_view name);
std::int64_t position_of(const AxisNames& names, std::string_view name);
AxisNames those_in(AxisNames names, const AxisNames& others);
AxisNames those_not_in(AxisNames names, const AxisNames& others);
/// Those of `first`, and then the new ones of `second`.
AxisNames united(AxisNames first, const AxisNames& second);

}  // namespace opscope::dialects::theano
