#include "formats/theano/objects.h"

namespace opscope::theano {
namespace {

using pickle::Object;

bool is_frozen_output(const Object& variable) {
    return variable.class_name() == "_get_frozen_output";
}

bool is_nominal(const Object& variable) {
    return variable.class_name() == "NominalVariable";
}

/// Theano compiles a Scan's preallocated mit-mot outputs as updates, which moves them to the end.
void restore_output_order(const Object& scan, std::vector<Object>& outputs) {
    constexpr std::size_t kMostPairs = 1 << 20;
    const std::vector<Object> preallocated = scan["mitmots_preallocated"].elements();
    const auto is_moved = [&](std::size_t output) {
        return output < preallocated.size() && preallocated[output].integer().value_or(0) != 0;
    };
    // The updates stand in the order of the input taps that they overwrite.
    std::vector<std::size_t> moved;
    std::size_t first = 0;
    for (std::size_t mit_mot = 0; mit_mot < scan["mit_mot_out_slices"].size(); ++mit_mot) {
        const Object written = scan["mit_mot_out_slices"].at(mit_mot);
        const Object taps = scan["tap_array"].at(mit_mot);
        if (first + written.size() > outputs.size() || moved.size() > outputs.size() ||
            taps.size() * written.size() > kMostPairs) {
            return;
        }
        for (const Object& tap : written.size() > 0 ? taps.elements() : std::vector<Object>()) {
            for (std::size_t slice = 0; slice < written.size(); ++slice) {
                if (written.at(slice).integer() == tap.integer() && is_moved(first + slice)) {
                    moved.push_back(first + slice);
                }
            }
        }
        first += written.size();
    }
    if (moved.size() > outputs.size()) {
        return;
    }
    const std::vector<Object> compiled = outputs;
    std::size_t next = 0;
    for (std::size_t output = 0; output < outputs.size(); ++output) {
        if (!is_moved(output)) {
            outputs[output] = compiled[next++];
        }
    }
    for (std::size_t update = 0; update < moved.size(); ++update) {
        outputs[moved[update]] = compiled[compiled.size() - moved.size() + update];
    }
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

std::optional<Boundary> inner_graph_of(const Object& op) {
    if (is_function_graph(op["fgraph"])) {
        return boundary_of(op["fgraph"]);
    }
    // In Theano, only the compiled copy shows what really runs, and on which device.
    if (is_function(op["fn"]) && op["outputs"]) {
        if (const Object compiled = maker_of(op["fn"])["fgraph"]) {
            Boundary boundary = boundary_of(compiled);
            restore_output_order(op, boundary.outputs);
            return boundary;
        }
    }
    for (const std::string prefix : {"local_", "new_", ""}) {
        if (const Object outputs = op[prefix + "outputs"]; is_variable(outputs.at(0))) {
            return Boundary{op[prefix + "inputs"].elements(), outputs.elements()};
        }
    }
    return std::nullopt;
}

}  // namespace opscope::theano
