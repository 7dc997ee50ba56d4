#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "analysis/excerpt.h"
#include "analysis/outline/outline.h"
#include "app/checker.h"
#include "app/yaml_output.h"
#include "base/file_ledger.h"
#include "base/input_file.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/run_options.h"
#include "exec/run.h"
#include "formats/npz.h"
#include "formats/onnx/write_excerpt.h"

namespace opscope {
namespace {

std::string file_beside(const std::string& output, const char* ending) {
    return std::filesystem::path(output).replace_extension(ending);
}

/// Arrays beside an earlier excerpt are taken to be its own. Any others may well be the user's.
void claim_sample(const std::string& output, const char* ending) {
    const std::string path = file_beside(output, ending);
    claim_output(path, "extract");
    if (std::error_code ignored; std::filesystem::exists(path, ignored) && !std::filesystem::exists(output, ignored)) {
        throw InputError(printable(path) + ": extract would write over this file; move it, or give -o another name");
    }
}

/// The nodes of the top level that lie in the part, or hold a node that does.
std::vector<NodeIndex> nodes_of_part(const Model& model, const Outline& outline, PartId part) {
    std::vector<NodeIndex> nodes;
    for_each_scope(model, [&](const Scope& scope) {
        for (NodeIndex index = 0; index < scope.graph().nodes.size(); ++index) {
            if (const NodePath path = scope.path(index); outline.is_within(outline.part_of(path), part)) {
                nodes.push_back(path.front());
            }
        }
    });
    return nodes;
}

NodeIndex node_of_first_finding(const Arguments& arguments, const Model& model) {
    const Overlay overlay = Checker(config_for(model, config_choice(arguments))).overlay(model, nullptr);
    if (overlay.findings.empty() || overlay.findings.front().node.empty()) {
        throw InputError(printable(model.file) + ": there is no finding at a node to extract");
    }
    return overlay.findings.front().node.front();
}

std::vector<NodeIndex> chosen_nodes(const Arguments& arguments, const Model& model) {
    const Outline outline(model);
    const std::optional<std::int64_t> radius = arguments.integer("--radius");
    std::vector<NodeIndex> chosen;
    for (const std::string& name : arguments.list("--focus")) {
        std::vector<NodeIndex> nodes;
        if (const std::optional<PartId> part = parse_node_path(name) ? std::nullopt : outline.find(name)) {
            nodes = nodes_of_part(model, outline, *part);
            nodes = radius > 0 ? neighbourhood(model, nodes, *radius) : nodes;
        } else {
            nodes = {name == "findings" ? node_of_first_finding(arguments, model)
                                        : require_node(model, name).path().front()};
            nodes = neighbourhood(model, nodes, radius.value_or(2));
        }
        chosen.insert(chosen.end(), nodes.begin(), nodes.end());
    }
    return chosen;
}

/// Gives a value the type that a run showed, where the file leaves that open.
void complete_type(Value& value, const Array& array) {
    value.type.dtype = value.type.dtype == DType::Unknown ? array.dtype() : value.type.dtype;
    if (!value.type.shape) {
        value.type.shape = std::vector<Dim>(array.shape().size());
    }
}

/// What the whole model hands to the part.
std::vector<NamedArray> real_inputs(const Arguments& arguments, const Model& model, Excerpt& excerpt) {
    if (excerpt.inputs.empty()) {
        return {};
    }
    RunOptions options = run_options_from(arguments);
    options.calls = 1;
    const std::vector<Array> arrays = run_graph(arguments, computing_only(model, excerpt.inputs), options).outputs;
    Graph& part = excerpt.model.graphs[0];
    std::vector<NamedArray> inputs;
    for (const ValueId id : part.inputs) {
        if (Value& value = part.values[id]; value.kind == ValueKind::Input) {
            complete_type(value, arrays[inputs.size()]);
            inputs.push_back({value.name, arrays[inputs.size()]});
        }
    }
    return inputs;
}

/// A part that fails is just what a bug report needs, so it is still written. It then has no outputs.
std::vector<NamedArray> real_outputs(Model& part, const std::vector<NamedArray>& inputs) {
    std::vector<NamedArray> outputs;
    try {
        for (const Array& array : run(part, {.inputs = inputs, .calls = 1}).outputs) {
            complete_type(part.graphs[0].values[part.top().outputs[outputs.size()]], array);
            outputs.push_back({"arr_" + std::to_string(outputs.size()), array});
        }
    } catch (const RunError& error) {
        print_note("the part does not run, so it has no outputs to store: " +
                   std::string(split(error.what(), '\n').front()));
    }
    return outputs;
}

std::string onnx_bytes_of(const Bytes& original, const Model& part) {
    try {
        return write_onnx_excerpt(original.view, part.top());
    } catch (const InputError& error) {
        throw InputError(printable(part.file) + ": " + error.what());
    }
}

bool is_onnx_name(const std::string& output) {
    const std::string extension = to_lower(std::filesystem::path(output).extension().string());
    if (extension != ".onnx" && extension != ".yaml" && extension != ".yml") {
        throw InputError(printable(output) + ": the name of an excerpt must end in .onnx or .yaml");
    }
    return extension == ".onnx";
}

int extract(const Arguments& arguments) {
    const std::string output = arguments.text("--output");
    const bool writes_onnx = is_onnx_name(output);
    const bool runs = arguments.has("--run") || arguments.has("--inputs") || arguments.has("--shape");
    if (!writes_onnx) {
        claim_yaml_arrays(output, "extract");
    }
    if (runs) {
        claim_sample(output, ".inputs.npz");
        claim_sample(output, ".outputs.npz");
    }
    const LoadOptions options = load_options(arguments);
    const Bytes original = read_file(arguments.text("FILE"), options.limits);
    const Model model = load_bytes(original, arguments.text("FILE"), options);
    print_notes(model);
    if (writes_onnx && model.format != "onnx") {
        throw InputError(printable(output) + ": only a part of an ONNX file can be written as ONNX; name it .yaml");
    }

    Excerpt excerpt = cut_out(model, chosen_nodes(arguments, model));
    const std::vector<NamedArray> inputs = runs ? real_inputs(arguments, model, excerpt) : std::vector<NamedArray>();
    const std::vector<NamedArray> outputs = runs ? real_outputs(excerpt.model, inputs) : std::vector<NamedArray>();
    if (writes_onnx) {
        write_file(output, onnx_bytes_of(original, excerpt.model));
    } else {
        write_yaml_file(output, excerpt.model, true);
    }
    const Graph& part = excerpt.model.top();
    std::string told =
        fmt::format("{}: {}, {}, {}\n", printable(output), plural(std::ssize(part.nodes), "node"),
                    plural(std::ssize(excerpt.inputs), "input"), plural(std::ssize(part.outputs), "output"));
    if (runs) {
        write_npz(file_beside(output, ".inputs.npz"), inputs);
        write_npz(file_beside(output, ".outputs.npz"), outputs);
        told += printable(file_beside(output, ".inputs.npz")) + ": what the whole model hands to it\n";
    }
    if (!outputs.empty()) {
        told += printable(file_beside(output, ".outputs.npz")) + ": what it gives with opscope's kernels\n";
    }
    print_result(told);
    return 0;
}

}  // namespace

Command extract_command() {
    Command command{
        "extract",
        "Write a part of a graph as a model of its own",
        {file_argument(),
         {.names = "--focus",
          .kind = OptionKind::List,
          .help = "A scope (its path), a node (its id or name), or `findings` for the first of them; may repeat",
          .value_name = "ID",
          .required = true},
         {"--radius", OptionKind::Integer, "Ops to add on each side (default: 2 of a node, 0 of a scope)", "N"},
         {.names = "-o,--output",
          .kind = OptionKind::Output,
          .help = "The part: an .onnx or a .yaml file",
          .value_name = "PATH",
          .required = true},
         {"--run", OptionKind::Flag, "Also store the part's inputs and outputs; --inputs and --shape imply it"}},
        extract};
    return command.add(check_options()).add(run_options()).add(limit_options());
}

}  // namespace opscope
