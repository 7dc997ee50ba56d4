#include "exec/compare/interfaces.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "base/text.h"

namespace opscope::exec {
namespace {

using PositionPairs = std::vector<std::array<std::size_t, 2>>;

/// Some of the inputs or the outputs of a graph.
struct Ports {
    const Graph& graph;
    const std::vector<ValueId>& values;
    std::vector<std::size_t> positions;

    const Value& at(std::size_t position) const { return graph.values[values[position]]; }
};

Ports outputs_of(const Model& model) {
    Ports ports{model.top(), model.top().outputs, std::vector<std::size_t>(model.top().outputs.size())};
    std::iota(ports.positions.begin(), ports.positions.end(), 0);
    std::erase_if(ports.positions, [&](std::size_t at) { return ports.at(at).type.kind == TypeKind::Random; });
    return ports;
}

Ports plain_inputs_of(const Model& model) {
    Ports ports{model.top(), model.top().inputs, std::vector<std::size_t>(model.top().inputs.size())};
    std::iota(ports.positions.begin(), ports.positions.end(), 0);
    std::erase_if(ports.positions, [&](std::size_t at) { return ports.at(at).kind != ValueKind::Input; });
    return ports;
}

/// Leaves in each those that found no partner.
PositionPairs take_pairs(Ports& first, Ports& second) {
    PositionPairs pairs;
    std::erase_if(first.positions, [&](std::size_t position) {
        const std::string& name = first.at(position).name;
        const auto has_name = [&](std::size_t other) { return !name.empty() && second.at(other).name == name; };
        const auto partner = std::ranges::find_if(second.positions, has_name);
        if (partner == second.positions.end()) {
            return false;
        }
        pairs.push_back({position, *partner});
        second.positions.erase(partner);
        return true;
    });
    if (first.positions.size() == second.positions.size()) {
        for (std::size_t at = 0; at < first.positions.size(); ++at) {
            pairs.push_back({first.positions[at], second.positions[at]});
        }
        first.positions.clear();
        second.positions.clear();
    }
    std::ranges::sort(pairs);
    return pairs;
}

bool lacks_data(const Model& model) {
    return std::ranges::any_of(model.graphs, [](const Graph& graph) {
        return std::ranges::any_of(graph.values, [](const Value& value) {
            return value.data && !value.data->has_data() && is_float(value.type.dtype);
        });
    });
}

}  // namespace

std::string output_name(const Model& model, std::size_t position) {
    const std::string& name = model.top().values[model.top().outputs[position]].name;
    return name.empty() ? fmt::format("output {}", position) : printable(name);
}

PositionPairs pair_outputs(const Model& first, const Model& second, std::vector<std::string>& notes) {
    Ports own = outputs_of(first);
    Ports others = outputs_of(second);
    const PositionPairs pairs = take_pairs(own, others);
    const auto names = [](const Model& model, const Ports& ports) {
        return shorten(join(ports.positions, ", ", [&](std::size_t at) { return output_name(model, at); }), 200);
    };
    if (pairs.empty()) {
        throw InputError(fmt::format("{} and {} have no output in common: one has {}, and the other {}",
                                     printable(first.file), printable(second.file), names(first, own),
                                     names(second, others)));
    }
    for (const auto& [model, rest] : {std::pair(&first, &own), std::pair(&second, &others)}) {
        if (!rest->positions.empty()) {
            notes.push_back(
                fmt::format("not compared, since only {} has it: {}", printable(model->file), names(*model, *rest)));
        }
    }
    return pairs;
}

RunOptions options_for_second(const Model& first, const std::vector<Array>& taken, const Model& second,
                              const RunOptions& options) {
    RunOptions result = options;
    result.inputs.clear();
    result.shapes.clear();
    const auto give = [&](std::size_t position, const Array& array) {
        result.inputs.push_back({"arr_" + std::to_string(position), array});
    };
    Ports own = plain_inputs_of(first);
    Ports others = plain_inputs_of(second);
    std::vector<bool> is_given(second.top().inputs.size());
    for (const auto& [from, to] : take_pairs(own, others)) {
        if (taken[from].has_data()) {
            give(to, taken[from]);
        }
        is_given[to] = true;
    }
    for (std::size_t position = 0; position < is_given.size(); ++position) {
        const Value& value = others.at(position);
        const auto given = std::ranges::find(options.inputs, value.name, &NamedArray::name);
        if (!is_given[position] && given != options.inputs.end()) {
            give(position, given->array);
        } else if (!is_given[position] && value.kind == ValueKind::Input && !value.data) {
            throw InputError(fmt::format("{} has an input {} that {} lacks; give all inputs with --inputs",
                                         printable(second.file), quoted(value.name), printable(first.file)));
        }
    }
    return result;
}

void require_comparable_weights(const Model& first, const Model& second) {
    if (lacks_data(first) != lacks_data(second)) {
        throw InputError(printable((lacks_data(first) ? first : second).file) +
                         " leaves out its large arrays, so its numbers cannot be compared with those of the other "
                         "file; save it with `data=True` or `convert --with-data`");
    }
}

}  // namespace opscope::exec
