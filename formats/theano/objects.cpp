#include "formats/theano/objects.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/text.h"

namespace opscope {

std::string_view ignored_fields_text();

}  // namespace opscope

namespace opscope::theano {
namespace {

using pickle::Object;

bool is_frozen_output(const Object& variable) {
    return variable.class_name() == "_get_frozen_output";
}

bool is_nominal(const Object& variable) {
    return variable.class_name() == "NominalVariable";
}

bool is_derived(std::string_view field) {
    static const std::vector<std::string_view> kLines = split(ignored_fields_text(), '\n');
    static const std::unordered_set<std::string_view> kIgnored(kLines.begin(), kLines.end());
    return field.empty() || field.starts_with('_') || kIgnored.contains(field);
}

/// The framework sets these on an op of any class.
bool is_bookkeeping(std::string_view field) {
    return field.empty() || field == "view_map" || field == "destroy_map" || field == "_op_use_c_code";
}

}  // namespace

bool is_variable(const Object& object) {
    return is_frozen_output(object) || is_nominal(object) ||
           (object.kind() == pickle::Kind::Instance && object["type"].kind() == pickle::Kind::Instance &&
            object["tag"]);
}

bool is_function(const Object& object) {
    return object.class_name() == "_constructor_Function";
}

bool is_function_graph(const Object& object) {
    return object.class_name() == "FunctionGraph" || object.class_name() == "FrozenFunctionGraph";
}

Object owner_of(const Object& variable) {
    return is_frozen_output(variable) ? variable.arguments().at(0) : variable["owner"].otherwise(variable["_owner"]);
}

std::int64_t index_of(const Object& variable) {
    const Object index =
        is_frozen_output(variable) ? variable.arguments().at(1) : variable["index"].otherwise(variable["_index"]);
    return index.integer().value_or(-1);
}

Object type_of(const Object& variable) {
    return is_nominal(variable) ? variable.arguments().at(1) : variable["type"];
}

Object op_of(const Object& apply) {
    return apply["op"].otherwise(apply.arguments().at(0));
}

Object inputs_of(const Object& apply) {
    return apply["inputs"].otherwise(apply.arguments().at(1));
}

Object maker_of(const Object& function) {
    const Object maker = function.arguments().at(0);
    return maker.class_name() == "_constructor_FunctionMaker" ? maker.arguments().at(0) : maker;
}

Boundary boundary_of(const Object& graph) {
    if (graph.class_name() != "FrozenFunctionGraph") {
        return {graph["inputs"].elements(), graph["outputs"].elements()};
    }
    Boundary boundary{graph.arguments().at(0).elements()};
    for (const Object& output_node : graph.arguments().at(2).elements()) {
        boundary.outputs.push_back(inputs_of(output_node).at(0));
    }
    return boundary;
}

bool is_graph(const Object& object) {
    return is_function_graph(object) || is_function(object) || (is_variable(object) && owner_of(object));
}

std::string_view graph_field(const Object& op) {
    if (is_function_graph(op["fgraph"])) {
        return "fgraph";
    }
    // In Theano, only the compiled copy shows what really runs, and on which device.
    if (is_function(op["fn"]) && op["outputs"] && maker_of(op["fn"])["fgraph"]) {
        return "fn";
    }
    for (const std::string_view field : {"local_outputs", "new_outputs", "outputs"}) {
        if (is_variable(op[field].at(0))) {
            return field;
        }
    }
    return "";
}

bool is_op_from_graph(const Object& op) {
    return op["input_types"] && op["output_types"] && op["kwargs"];
}

bool is_scan(const Object& op) {
    return op["n_seqs"] || op["info"]["n_seqs"];
}

bool is_scalar_program(const Object& op) {
    return static_cast<bool>(op["inputs_type"]);
}

bool is_of_framework(const Object& object) {
    constexpr std::array<std::string_view, 6> kPackages{"theano", "aesara", "pytensor", "pymc", "pymc3", "aeppl"};
    const std::string_view module = object.callable().module();
    return std::ranges::count(kPackages, module.substr(0, module.find('.'))) > 0;
}

bool has_framework_fields(const Object& object) {
    return object.kind() == pickle::Kind::Dict || is_of_framework(object) || is_op_from_graph(object) ||
           is_scan(object) || is_scalar_program(object);
}

std::vector<std::pair<std::string_view, Object>> telling_fields(const Object& object, Expansion& expansion) {
    const auto is_silent = has_framework_fields(object) ? is_derived : is_bookkeeping;
    auto fields = object.attributes();
    expansion.add(sizeof(Attributes::Entry) * fields.size());
    std::erase_if(fields, [&](const auto& field) { return !field.second || is_silent(field.first); });
    return fields;
}

}  // namespace opscope::theano
