#include "formats/torch/read_torch.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "formats/torch/archive.h"
#include "formats/torch/graph_reader.h"
#include "formats/zip.h"

namespace opscope {
namespace torch {
namespace {

constexpr std::int64_t kSchemaMajor = 8;

/// Reads the top level, whose signature tells the user's inputs and outputs from the module's state.
class ProgramReader {
public:
    ProgramReader(Reading& reading, Archive& archive, const Document& module)
        : reading_(reading),
          archive_(archive),
          signature_(module.at("signature")),
          top_(reading, module.at("graph"), 0) {}

    Graph read() {
        top_.find_stored = [this](const std::string& name, TraceId reader) { return stored(name, reader); };
        read_inputs();
        top_.read_nodes();
        read_outputs();
        return std::move(top_.graph);
    }

private:
    using Id = TensorTable::Id;

    void read_inputs() {
        std::vector<std::string> inputs;
        for (const Document& spec : signature_.at("input_specs")) {
            const auto [kind, entry] = choice_of(spec);
            if (kind == "user_input") {
                for (const std::string& name : read_argument(entry.at("arg")).references) {
                    inputs.push_back(name);
                }
            } else if (kind != "constant_input") {
                const Document* dotted = member(entry, kind + "_name");
                dotted_names_[text_of(entry.at("arg").at("name"))] = dotted != nullptr ? text_of(*dotted) : "";
            }
        }
        for (const std::string& name : inputs) {
            if (const Document* meta = top_.meta_of(name)) {
                reading_.sizes.name_axes(name, *meta);
            }
        }
        for (const std::string& name : inputs) {
            top_.add_input(name, name);
        }
    }

    /// A weight joins the graph when it is first read. kNone if there is none of that name.
    Id stored(const std::string& name, TraceId reader) {
        const auto dotted = dotted_names_.find(name);
        if (dotted == dotted_names_.end()) {
            return kNone;
        }
        Value value{ValueKind::Constant, dotted->second, top_.type_named(name)};
        if (value.type.kind == TypeKind::Tensor) {
            value.data = data_of(dotted->second, value.type);
        }
        if (const auto tied = by_array_.find(value.data.get()); value.data && tied != by_array_.end()) {
            return tied->second;
        }
        // The exporter numbers the tensors that `forward` makes from lists and NumPy arrays.
        if (contains(value.name, "lifted_tensor_")) {
            value.name.clear();
            value.trace = reader;
        }
        reading_.expansion.add(value);
        const Array* data = value.data.get();
        const ValueId leaf = top_.graph.add_leaf(std::move(value));
        const Id tensor = top_.tensors.add(leaf);
        by_array_[data] = tensor;
        leaves_[tensor] = leaf;
        return tensor;
    }

    std::shared_ptr<const Array> data_of(const std::string& dotted_name, const Type& type) {
        if (!type.elements()) {
            throw InputError("the weight " + quoted(dotted_name) + " has no fixed size");
        }
        std::shared_ptr<const Array> data = archive_.array(dotted_name);
        std::vector<std::int64_t> sizes;
        std::ranges::transform(*type.shape, std::back_inserter(sizes), &Dim::size);
        if (!data) {
            return std::make_shared<const Array>(Array::without_data(type.dtype, sizes, ""));
        }
        if (data->dtype() != type.dtype || data->shape() != sizes) {
            throw InputError(fmt::format("the weight {} is {}, but the graph takes it for {}", quoted(dotted_name),
                                         to_string(data->type()), to_string(type)));
        }
        return data;
    }

    /// Core ATen gives the new state as outputs, and the default dialect writes it in place.
    void read_outputs() {
        std::map<Id, Id> new_state;
        for (const Document& spec : signature_.at("output_specs")) {
            const auto [kind, entry] = choice_of(spec);
            if (kind == "user_output") {
                for (const Argument& item : read_argument(entry.at("arg")).items()) {
                    if (!item.literal.is_none()) {
                        add_output(top_.tensor_for(item));
                    }
                }
                continue;
            }
            const Id result = top_.tensor_named(text_of(entry.at("arg").at("name")));
            if (kind == "buffer_mutation" || kind == "parameter_mutation") {
                new_state[state_named(text_of(entry.at(replace_all(kind, "mutation", "name"))))] = result;
            } else if (kind != "user_input_mutation" && kind != "token") {
                add_output(result);
            }
        }
        for (const auto& [tensor, leaf] : leaves_) {
            const auto given = new_state.find(tensor);
            if (given != new_state.end() || top_.tensors.is_written(tensor)) {
                add_update(leaf, given != new_state.end() ? given->second : tensor);
            }
        }
    }

    Id state_named(const std::string& dotted_name) {
        const auto is_it = [&](const auto& entry) { return entry.second == dotted_name; };
        const auto found = std::ranges::find_if(dotted_names_, is_it);
        if (found == dotted_names_.end()) {
            throw InputError("an output changes " + quoted(dotted_name) + ", which is no input");
        }
        return top_.tensor_named(found->first);
    }

    void add_output(Id tensor) { top_.graph.outputs.push_back(top_.tensors.current(tensor)); }

    void add_update(ValueId leaf, Id result) {
        Graph& graph = top_.graph;
        graph.values[leaf].kind = ValueKind::Shared;
        graph.inputs.push_back(leaf);
        graph.updates.push_back({leaf, static_cast<std::uint32_t>(graph.outputs.size())});
        add_output(result);
    }

    Reading& reading_;
    Archive& archive_;
    const Document& signature_;
    GraphReader top_;
    std::map<std::string, std::string> dotted_names_;  ///< by the name in the graph
    std::map<const Array*, Id> by_array_;
    std::map<Id, ValueId> leaves_;
};

void require_schema(const Document& program) {
    const std::int64_t major = whole_number(program.at("schema_version").at("major"));
    if (major != kSchemaMajor) {
        throw InputError(
            fmt::format("it has version {} of PyTorch's schema, and opscope reads version {}; {}", major, kSchemaMajor,
                        major < kSchemaMajor ? "export it again with a recent PyTorch" : "update opscope"));
    }
}

}  // namespace
}  // namespace torch

bool looks_like_pt2(std::string_view bytes) {
    return std::ranges::any_of(zip_member_names(bytes),
                               [](std::string_view name) { return name.ends_with("/archive_format"); });
}

Model read_pt2(const Bytes& bytes, const Limits& limits, Expansion& expansion) {
    torch::Archive archive(bytes, expansion);
    const torch::Document program = archive.program();
    Model model{.family = Family::Torch, .format = "pt2", .graphs = {Graph()}};
    const auto read = [&] {
        torch::require_schema(program);
        const torch::Document* version = torch::member(program, "torch_version");
        model.producer = version != nullptr ? "pytorch " + torch::text_of(*version) : "pytorch";
        torch::Reading reading{model, limits, expansion};
        Graph top = torch::ProgramReader(reading, archive, program.at("graph_module")).read();
        model.graphs[0] = std::move(top);
    };
    torch::within([&] { return printable(archive.program_path()); }, read);
    model.notes = archive.notes();
    return model;
}

}  // namespace opscope
