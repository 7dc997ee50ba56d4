#include "formats/onnx/read_onnx.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "base/input_file.h"
#include "base/text.h"
#include "dialects/label.h"
#include "dialects/shapes/infer_types.h"
#include "dialects/validate.h"
#include "formats/onnx/graph_reader.h"
#include "formats/onnx/message.h"

namespace opscope {
namespace {

std::string describe(const onnx::Damage& damage, const Bytes& file) {
    const std::ptrdiff_t offset = damage.where == nullptr ? 0 : damage.where - file.view.data();
    return fmt::format("byte {}: the ONNX data is {}", offset, damage.what);
}

Model read_model(const Bytes& bytes, const std::string& path, const LoadOptions& options, Expansion& expansion) {
    const onnx::ModelProto proto = onnx::parse_model(bytes.view);
    if (!proto.graph) {
        throw InputError("this protocol buffer holds no ONNX graph; it may be cut short, or be a tensor");
    }
    // The opsets follow the graph in the file, so their absence is the mark of a cut.
    if (proto.opsets.empty() && proto.ir_version >= 3) {
        throw InputError("the ONNX model imports no opset; it may be cut short");
    }
    Model model{.family = Family::Onnx, .format = "onnx"};
    model.producer = trim(fmt::format("{} {}", proto.producer, proto.producer_version));
    model.metadata.assign(proto.metadata.begin(), proto.metadata.end());
    onnx::TensorReader tensors(bytes, path, options, expansion);
    onnx::GraphReader(proto, tensors, model, options.limits, expansion).read_top();
    if (const auto& missing = tensors.missing_files(); !missing.empty()) {
        model.cannot_run =
            fmt::format("its external data is missing: {}{} should lie beside the model", quoted(*missing.begin()),
                        missing.size() > 1 ? " and " + plural(std::ssize(missing) - 1, "more file") : "");
        model.notes.push_back(model.cannot_run + "; it can be checked and drawn, but not run");
    }
    return model;
}

}  // namespace

bool looks_like_onnx(std::string_view bytes) {
    // Writers put fields in order, so the file starts with ir_version, or lacking that with the next ones.
    // Those tags are control characters, or ':' before a length and the tag of a node or a name.
    if (bytes.starts_with(':')) {
        const auto* end = std::ranges::find_if(bytes.substr(1, 5), [](char byte) { return (byte & 0x80) == 0; });
        return end + 1 < bytes.end() && (end[1] == '\x0a' || end[1] == '\x12') && !is_utf8(bytes.substr(0, 3));
    }
    return bytes.size() > 2 && (bytes[0] == '\x08' || bytes[0] == '\x12');
}

Model read_onnx(const Bytes& bytes, const std::string& path, const LoadOptions& options, Expansion& expansion) {
    try {
        Model model = read_model(bytes, path, options, expansion);
        validate(model, options.limits);
        options.progress.report("Inferring types");
        infer_types(model, expansion);
        return model;
    } catch (const onnx::Damage& damage) {
        throw InputError(describe(damage, bytes));
    }
}

std::vector<NamedArray> read_onnx_inputs(const std::string& folder, const Model& model) {
    std::vector<NamedArray> arrays;
    const Graph& graph = model.top();
    for (std::size_t position = 0; position < graph.inputs.size(); ++position) {
        const std::string path = std::filesystem::path(folder) / fmt::format("input_{}.pb", position);
        const Value& input = graph.values[graph.inputs[position]];
        if (std::error_code ignored; !std::filesystem::exists(path, ignored)) {
            continue;
        }
        if (input.type.kind != TypeKind::Tensor) {
            throw RunError(fmt::format("{}: input {} is {}, and only tensors can be given", printable(path),
                                       quoted(input.name), printable(to_string(input.type))));
        }
        const Bytes bytes = read_file(path);
        UnpackBudget budget(Limits{});
        try {
            arrays.push_back({value_label(graph, graph.inputs[position]),
                              onnx::TensorReader(bytes, path, {}, budget).read(bytes.view).array});
            arrays.back().name = input.name.empty() ? arrays.back().name : input.name;
        } catch (const onnx::Damage& damage) {
            throw InputError(printable(path) + ": " + describe(damage, bytes));
        } catch (const InputError& error) {
            throw InputError(printable(path) + ": " + error.what());
        }
    }
    if (arrays.empty() && !graph.inputs.empty()) {
        throw InputError(printable(folder) + ": the folder holds no input_0.pb");
    }
    return arrays;
}

}  // namespace opscope
