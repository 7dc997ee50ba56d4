#include "formats/onnx/write_excerpt.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "base/text.h"
#include "formats/onnx/message.h"
#include "formats/onnx/message_writer.h"
#include "formats/onnx/protos.h"

// The numbers of the fields are those of onnx.proto.
namespace opscope {
namespace {

using onnx::Writer;

/// Older versions list every weight among the inputs.
constexpr std::int64_t kOldestIrVersion = 4;

std::string shape_proto(const std::vector<Dim>& shape) {
    std::string bytes;
    Writer writer(bytes);
    for (const Dim& dim : shape) {
        std::string one;
        if (dim.known()) {
            Writer(one).add_integer(1, dim.size);
        } else if (!dim.symbol.empty()) {
            Writer(one).add_bytes(2, dim.symbol);
        }
        writer.add_bytes(1, one);
    }
    return bytes;
}

std::string value_info_proto(const Value& value) {
    const Type& type = value.type;
    if (type.kind != TypeKind::Tensor) {
        throw InputError("the cut goes through " + quoted(value.name) + ", which is no tensor; give a larger --radius");
    }
    if (type.dtype == DType::Unknown || !type.shape) {
        throw InputError("ONNX needs the type and the number of axes of " + quoted(value.name) +
                         ", which only a run shows; give --inputs or --run");
    }
    std::string tensor;
    Writer(tensor).add_integer(1, static_cast<std::int32_t>(type.dtype));
    Writer(tensor).add_bytes(2, shape_proto(*type.shape));
    std::string any;
    Writer(any).add_bytes(1, tensor);
    std::string info;
    Writer(info).add_bytes(1, value.name);
    Writer(info).add_bytes(2, any);
    return info;
}

std::string tensor_proto(const Value& value) {
    onnx::require_data(value.data.get(), value.name);
    const Array& array = *value.data;
    std::string bytes;
    Writer writer(bytes);
    onnx::add_tensor_header(writer, array);
    writer.add_bytes(8, value.name);
    if (array.dtype() != DType::String) {
        writer.add_bytes(9, array.bytes().view);
        return bytes;
    }
    for (const std::string& text : array.strings()) {
        writer.add_bytes(6, text);
    }
    return bytes;
}

void check_size(const Graph& part) {
    std::size_t size = 0;
    for (const Value& value : part.values) {
        size += value.data ? value.data->bytes().view.size() : 0;
    }
    if (size > onnx::kLargestMessage) {
        throw InputError("its weights take " + format_bytes(static_cast<std::int64_t>(size)) +
                         ", and one ONNX file holds 2 GiB; choose a smaller part");
    }
}

std::string graph_proto(std::string_view original, const Graph& part) {
    std::unordered_map<std::string_view, std::string_view> node_by_result;
    for (onnx::Message message(original); message.next();) {
        if (message.field() == 1) {
            const std::string_view node = message.bytes();
            for (const std::string_view result : onnx::parse_node(node).outputs) {
                node_by_result[result] = node;
            }
        }
    }
    std::string bytes;
    Writer writer(bytes);
    for (const Node& node : part.nodes) {
        const auto result = std::ranges::find_if(node.outputs, [](ValueId id) { return id != kNone; });
        if (result != node.outputs.end()) {
            writer.add_bytes(1, node_by_result.at(part.values[*result].name));
        }
    }
    writer.add_bytes(2, part.name.empty() ? "excerpt" : part.name);
    for (const Value& value : part.values) {
        if (value.kind == ValueKind::Constant) {
            writer.add_bytes(5, tensor_proto(value));
        }
    }
    for (const ValueId input : part.inputs) {
        writer.add_bytes(11, value_info_proto(part.values[input]));
    }
    for (const ValueId output : part.outputs) {
        writer.add_bytes(12, value_info_proto(part.values[output]));
    }
    return bytes;
}

}  // namespace

std::string write_onnx_excerpt(std::string_view original, const Graph& part) {
    check_size(part);
    std::string bytes;
    Writer writer(bytes);
    for (onnx::Message message(original); message.next();) {
        switch (message.field()) {
            case 1: writer.add_integer(1, std::max(message.integer(), kOldestIrVersion)); break;
            case 7: writer.add_bytes(7, graph_proto(message.bytes(), part)); break;
            case 2:   // producer_name
            case 3:   // producer_version
            case 8:   // opset_import
            case 14:  // metadata_props
            case 25: writer.add_bytes(message.field(), message.bytes()); break;
            default: break;
        }
    }
    return bytes;
}

}  // namespace opscope
