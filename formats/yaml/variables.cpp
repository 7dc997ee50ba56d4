#include "formats/yaml/variables.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include <fmt/core.h>

#include "base/text.h"

namespace opscope::yaml {
namespace {

/// By VariableRole.
constexpr std::array<std::string_view, 5> kRoleNames{"free", "observed", "deterministic", "potential", "data"};

VariableRole read_role(const Item& item) {
    const auto* const found = std::ranges::find(kRoleNames, item.text());
    if (found == kRoleNames.end()) {
        item.fail("the role is one of " +
                  join(kRoleNames, ", ", [](std::string_view name) { return std::string(name); }));
    }
    return static_cast<VariableRole>(found - kRoleNames.begin());
}

VariableParameter read_parameter(const Item& item) {
    const std::vector<const Item*> parts = item.items();
    if (parts.size() < 2 || parts.size() > 3) {
        item.fail("a parameter is [name, text, digest], of which the last may be left out");
    }
    return {parts[0]->text(), parts[1]->text(), parts.back()->text()};
}

VariableAxis read_axis(const Item& item) {
    if (item.is_list() && item.children.size() != 2) {
        item.fail("an axis is a size, or [dim, size]");
    }
    const Item& size = item.is_list() ? *item.children[1] : item;
    VariableAxis axis{item.is_list() ? item.children[0]->text() : ""};
    if (!size.is_null()) {
        axis.size = size.integer();
    }
    if (!size.is_null() && axis.size < 0) {
        size.fail("a size cannot be negative; write null for one that is not known");
    }
    return axis;
}

ModelVariable read_variable(const Item::Entry& entry, const std::unordered_set<std::string_view>& earlier,
                            ValueReader& values) {
    const Item& item = entry.value;
    item.allow_keys({"role", "distribution", "parameters", "form", "transform", "parents", "input", "axes",
                     "data_digest", "observations", "at"});
    ModelVariable variable{entry.key.text(), read_role(item.at("role")), item.text_of("distribution")};
    for (const Item* parameter : item.items_of("parameters")) {
        variable.parameters.push_back(read_parameter(*parameter));
    }
    for (const Item* axis : item.items_of("axes")) {
        variable.axes.push_back(read_axis(*axis));
    }
    for (const Item* parent : item.items_of("parents")) {
        if (!earlier.contains(parent->text())) {
            parent->fail(fmt::format("the parent {} is not among the variables before {}", quoted(parent->text()),
                                     quoted(variable.name)));
        }
        variable.parents.push_back(parent->text());
    }
    variable.transform = item.text_of("transform");
    variable.data_digest = item.text_of("data_digest");
    variable.form_digest = item.text_of("form");
    variable.input = item.text_of("input");
    if (const Item* observations = item.find("observations")) {
        variable.observations = values.read_typed_array(*observations);
    }
    return variable;
}

std::string parameter_text(const VariableParameter& parameter) {
    return fmt::format("[{}, {}, {}]", scalar(parameter.name), scalar(parameter.text), scalar(parameter.digest));
}

std::string axis_text(const VariableAxis& axis) {
    const std::string size = axis.size < 0 ? "null" : std::to_string(axis.size);
    return axis.name.empty() ? size : fmt::format("[{}, {}]", scalar(axis.name), size);
}

template <class Items, class Write>
std::string list_key(std::string_view key, const Items& items, const Write& write) {
    return items.empty() ? "" : fmt::format(", {}: [{}]", key, join(items, ", ", write));
}

std::string variable_keys(const ModelVariable& variable, ValueWriter& values) {
    std::string keys = fmt::format("role: {}", kRoleNames[static_cast<std::size_t>(variable.role)]);
    keys += text_key("distribution", variable.distribution);
    keys += list_key("parameters", variable.parameters, parameter_text);
    keys += text_key("form", variable.form_digest) + text_key("transform", variable.transform);
    keys += list_key("parents", variable.parents, scalar);
    keys += text_key("input", variable.input) + list_key("axes", variable.axes, axis_text);
    keys += text_key("data_digest", variable.data_digest);
    if (variable.observations) {
        keys += ", observations: " + values.attribute(*variable.observations);
    }
    return keys;
}

}  // namespace

StatisticalModel read_variables(const Item& section, ValueReader& values,
                                const std::function<TraceId(const Item&)>& read_trace) {
    section.allow_keys({"float", "notes", "variables"});
    StatisticalModel model;
    if (const Item* float_type = section.find("float")) {
        model.float_type = read_type(*float_type).dtype;
        if (!is_float(model.float_type)) {
            float_type->fail("`float` is the model's floatX, such as float64");
        }
    }
    for (const Item* note : section.items_of("notes")) {
        model.notes.push_back(note->text());
    }
    std::unordered_set<std::string_view> earlier;
    for (const Item::Entry& entry : section.at("variables").entries()) {
        model.variables.push_back(read_variable(entry, earlier, values));
        model.variables.back().trace = read_trace(entry.value);
        earlier.insert(entry.key.text());
    }
    return model;
}

std::string write_variables(const StatisticalModel& model, ValueWriter& values,
                            const std::function<std::string(TraceId)>& trace_key) {
    std::string text = fmt::format("model:\n  float: {}\n", dtype_name(model.float_type));
    if (!model.notes.empty()) {
        text += fmt::format("  notes: [{}]\n", join(model.notes, ", ", scalar));
    }
    text += "  variables:\n";
    for (const ModelVariable& variable : model.variables) {
        const std::string keys = variable_keys(variable, values);
        text += fmt::format("    {}: {{{}{}}}\n", scalar(variable.name), keys, trace_key(variable.trace));
    }
    return text;
}

}  // namespace opscope::yaml
