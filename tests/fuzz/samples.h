#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "base/text.h"
#include "exec/run.h"
#include "formats/load.h"
#include "formats/npz.h"
#include "tests/support/paths.h"

// Small graphs that hold their own inputs and run, for damage to start from.
namespace opscope::testing {

/// Copies parts of one model into another.
class Excerpt {
public:
    /// `known` holds arrays for values of the top level, which become leaves.
    Excerpt(const Model& source, const std::map<ValueId, Array>& known, Model& target)
        : source_(source), known_(known), target_(target) {}

    /// With whatever feeds it. Its results become outputs.
    void add_node(const Node& node) {
        for (const ValueId id : copy_node(node)) {
            target_.graphs[0].outputs.push_back(id);
        }
    }

private:
    std::vector<ValueId> copy_node(const Node& original) {
        Node node = original;
        node.trace = kNone;
        node.outputs.clear();
        for (ValueId& input : node.inputs) {
            input = input == kNone ? kNone : copy_value(input);
        }
        copy_bodies(node);
        std::vector<Type> types;
        for (const ValueId id : original.outputs) {
            types.push_back(id == kNone ? Type() : source_.top().values[id].type);
        }
        return target_.graphs[0].add_node(std::move(node), std::move(types)).outputs;
    }

    ValueId copy_value(ValueId id) {
        if (!copies_.contains(id)) {
            copies_[id] = make_copy(id);
        }
        return copies_[id];
    }

    ValueId make_copy(ValueId id) {
        Value value = source_.top().values[id];
        if (const auto found = known_.find(id); found != known_.end() && value.type.kind != TypeKind::Random) {
            value = {ValueKind::Input, {}, value.type, std::make_shared<const Array>(found->second)};
        } else if (value.producer != kNone) {
            return copy_node(*source_.top().producer(id))[value.output_index];
        }
        value.trace = kNone;
        return target_.graphs[0].add_leaf(std::move(value));
    }

    void copy_bodies(Node& node) {
        for (Body& body : node.bodies) {
            Graph inner = source_.graph_of(body);
            std::ranges::for_each(inner.values, [](Value& value) { value.trace = kNone; });
            for (Node& nested : inner.nodes) {
                nested.trace = kNone;
                copy_bodies(nested);
            }
            body.graph = static_cast<GraphId>(target_.graphs.size());
            target_.graphs.push_back(std::move(inner));
        }
    }

    const Model& source_;
    const std::map<ValueId, Array>& known_;
    Model& target_;
    std::map<ValueId, ValueId> copies_;
};

/// The inputs and results of the top level that are arrays.
inline std::map<ValueId, Array> values_in_a_run(Model model, std::vector<NamedArray> inputs) {
    Graph& top = model.graphs[0];
    top.updates.clear();
    top.outputs.clear();
    for (ValueId id = 0; id < top.values.size(); ++id) {
        const Value& value = top.values[id];
        if (value.kind != ValueKind::Constant && value.type.kind <= TypeKind::Scalar) {
            top.outputs.push_back(id);
        }
    }
    const RunResult result = run(model, {.inputs = std::move(inputs), .threads = 1, .calls = 1});
    std::map<ValueId, Array> values;
    for (std::size_t at = 0; at < top.outputs.size(); ++at) {
        values.emplace(top.outputs[at], result.outputs[at]);
    }
    return values;
}

/// Adds a graph for each node whose op has not been seen with these attributes.
inline void add_samples(const Model& model, const std::map<ValueId, Array>& known, std::map<std::string, Model>& all) {
    for (const Node& node : model.top().nodes) {
        std::string key = node.op + std::to_string(node.opset) + "/" + std::to_string(node.inputs.size());
        for (const auto& [name, value] : node.attributes) {
            key += " " + name + (value.is_text() ? "=" + value.as_text() : "");
        }
        if (const auto [sample, added] = all.try_emplace(key); added) {
            sample->second = {.family = model.family, .producer = model.producer, .graphs = {Graph()}};
            Excerpt(model, known, sample->second).add_node(node);
        }
    }
}

/// From the kernels' fixtures, by a description of the node.
inline std::map<std::string, Model> sample_graphs() {
    std::map<std::string, Model> all;
    const std::filesystem::directory_iterator folder(data_path("kernels"));
    for (const std::string file : std::set<std::filesystem::path>(begin(folder), end(folder))) {
        if (file.ends_with(".pkl.gz") && !contains(file, "_random_") && !contains(file, "_pymc_")) {
            std::vector<NamedArray> inputs = read_arrays(file.substr(0, file.find('.', file.rfind('/'))) + ".npz");
            std::erase_if(inputs, [](const NamedArray& array) { return array.name.starts_with("out_"); });
            const Model model = load(file);
            add_samples(model, values_in_a_run(model, inputs), all);
        }
    }
    std::map<std::string, Array> entries;
    for (NamedArray& entry : read_arrays(data_path("onnx_ops.npz"))) {
        entries.emplace(std::move(entry.name), std::move(entry.array));
    }
    for (const auto& [name, array] : entries) {
        if (name.ends_with("/model")) {
            const Model model = load_bytes(array.bytes(), name);
            std::map<ValueId, Array> inputs;
            for (const ValueId id : model.top().inputs) {
                const auto given = entries.find(name.substr(0, name.find('/')) + "/in/" + model.top().values[id].name);
                if (given != entries.end()) {
                    inputs.emplace(id, given->second);
                }
            }
            add_samples(model, inputs, all);
        }
    }
    return all;
}

}  // namespace opscope::testing
