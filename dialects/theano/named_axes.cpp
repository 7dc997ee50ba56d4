#include "dialects/theano/named_axes.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "dialects/shapes/fact.h"

namespace opscope::dialects::theano {
namespace {

const Attribute& item_of(const Attribute& list, std::size_t position) {
    if (position >= list.as_list().size()) {
        throw InputError("it does not name the axes of all its inputs and outputs");
    }
    return list.as_list()[position];
}

}  // namespace

AxisNames axis_names(const Attribute& list) {
    if (std::ssize(list.as_list()) > kHighestRank) {
        throw InputError("it names too many axes");
    }
    AxisNames names;
    for (const Attribute& name : list.as_list()) {
        if (has_axis(names, name.as_text())) {
            throw InputError("it names the axis " + quoted(name.as_text()) + " twice");
        }
        names.push_back(name.as_text());
    }
    return names;
}

AxisNames input_axes(const Attributes& attributes, std::size_t input) {
    return axis_names(item_of(attributes.at("input_dims"), input));
}

AxisNames output_axes(const Attributes& attributes, std::size_t output) {
    return axis_names(item_of(attributes.at("output_dims"), output));
}

AxisNames core_input_axes(const Attributes& attributes, std::size_t input) {
    return axis_names(item_of(item_of(attributes.at("core_dims"), 0), input));
}

AxisNames core_output_axes(const Attributes& attributes, std::size_t output) {
    const Attribute& outputs = item_of(attributes.at("core_dims"), 1);
    // An XRV lists only the names for its draws.
    const bool is_nested = !outputs.as_list().empty() && outputs.as_list().front().is_list();
    return axis_names(is_nested ? item_of(outputs, output) : outputs);
}

bool has_axis(const AxisNames& names, std::string_view name) {
    return std::ranges::find(names, name) != names.end();
}

std::int64_t position_of(const AxisNames& names, std::string_view name) {
    if (!has_axis(names, name)) {
        throw InputError("it needs the axis " + quoted(name) + ", which is not there");
    }
    return std::ranges::find(names, name) - names.begin();
}

AxisNames those_in(AxisNames names, const AxisNames& others) {
    std::erase_if(names, [&](const std::string& name) { return !has_axis(others, name); });
    return names;
}

AxisNames those_not_in(AxisNames names, const AxisNames& others) {
    std::erase_if(names, [&](const std::string& name) { return has_axis(others, name); });
    return names;
}

AxisNames united(AxisNames first, const AxisNames& second) {
    const AxisNames added = those_not_in(second, first);
    first.insert(first.end(), added.begin(), added.end());
    return first;
}

}  // namespace opscope::dialects::theano
