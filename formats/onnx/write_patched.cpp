#include "formats/onnx/write_patched.h"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "base/text.h"
#include "formats/onnx/external_files.h"
#include "formats/onnx/field_edits.h"
#include "formats/onnx/message.h"
#include "formats/onnx/message_writer.h"
#include "formats/onnx/protos.h"

// The numbers of the fields are those of onnx.proto.
namespace opscope::onnx {
namespace {

/// One use of a graph of the patched model.
class PatchedGraph {
public:
    /// `captures` are the present names of the outer values that it reads.
    PatchedGraph(const Model& before, const PatchedModel& after, GraphId id, std::span<const std::string> captures)
        : graph(after.model.graphs[id]), origin(after.origins[id]), old_graph(before.graphs[origin.graph]) {
        for (const Value& value : graph.values) {
            names.push_back(value.name);
            by_name_[value.name] = &value;
        }
        for (std::size_t capture = 0; capture < captures.size(); ++capture) {
            names[graph.inputs[graph.inputs.size() - captures.size() + capture]] = captures[capture];
        }
        for (const Value& value : old_graph.values) {
            old_names_.insert(value.name);
        }
    }

    /// Null if the graph has no such value.
    const Value* find(std::string_view name) const {
        const auto found = by_name_.find(name);
        return found != by_name_.end() ? found->second : nullptr;
    }

    bool has_lost(std::string_view name) const { return old_names_.contains(name) && find(name) == nullptr; }

    const Graph& graph;
    const GraphOrigin& origin;
    const Graph& old_graph;
    std::vector<std::string> names;  ///< by value

private:
    std::unordered_map<std::string_view, const Value*> by_name_;
    std::unordered_set<std::string_view> old_names_;
};

/// A wrong declaration that no patch has mended stays.
std::string declaration_of(std::string_view info, const Value* value) {
    const bool is_settled =
        value != nullptr && value->type.dtype != DType::Unknown && value->claimed_dtype == DType::Unknown;
    return is_settled ? retyped_value_info(info, value->type.dtype) : std::string(info);
}

void add_inner_declaration(Writer& writer, std::uint32_t field, std::string_view info, const PatchedGraph& use) {
    if (const std::string_view name = field_of(info, 1); !use.has_lost(name)) {
        writer.add_bytes(field, declaration_of(info, use.find(name)));
    }
}

/// The bytes of each node of a graph as it was read. The reader may have put them in another order.
Views bytes_by_node(std::string_view message, std::uint32_t field, const Graph& graph) {
    std::unordered_map<std::string_view, std::deque<std::string_view>> by_result;
    for (Message fields(message); fields.next();) {
        if (fields.field() == field) {
            const std::string_view node = fields.bytes();
            const Views results = parse_node(node).outputs;
            const auto first = std::ranges::find_if_not(results, &std::string_view::empty);
            by_result[first != results.end() ? *first : ""].push_back(node);
        }
    }
    Views nodes;
    for (const Node& node : graph.nodes) {
        const auto first = std::ranges::find_if(node.outputs, [](ValueId id) { return id != kNone; });
        std::deque<std::string_view>& alike =
            by_result.at(first != node.outputs.end() ? graph.values[*first].name : "");
        nodes.push_back(alike.front());
        alike.pop_front();
    }
    return nodes;
}

void add_standard_opset(Writer& writer, std::uint32_t field, int version) {
    std::string opset;
    Writer(opset).add_bytes(1, "");
    Writer(opset).add_integer(2, version);
    writer.add_bytes(field, opset);
}

class PatchWriter {
public:
    PatchWriter(std::string_view original, const Model& before, const PatchedModel& after, DataFile& data)
        : original_(original), proto_(parse_model(original)), before_(before), after_(after), data_(data) {
        for (const FunctionProto& function : proto_.functions) {
            functions_[{function.domain, function.graph.name, function.overload}] = {&function};
            function_names_.emplace(function.graph.name);
        }
    }

    std::string write() {
        std::string bytes;
        bytes.reserve(original_.size() + original_.size() / 64);
        Writer writer(bytes);
        for (Message message(original_); message.next();) {
            if (message.field() == 7) {
                const std::size_t start = bytes.size();
                write_graph(message.bytes(), {before_, after_, 0, {}}, writer, bytes);
                writer.enclose(7, start);
            } else if (message.field() != 25) {
                bytes += message.whole();
            }
        }
        if (cast_opset_ != 0 && !proto_.opsets.contains("")) {
            add_standard_opset(writer, 8, cast_opset_);
        }
        for (const FunctionProto& function : proto_.functions) {
            write_function(function, writer);
        }
        return bytes;
    }

private:
    struct Variant {
        std::string name;
        std::string bytes;  ///< still under the original name
    };
    struct Function {
        const FunctionProto* proto = nullptr;
        std::vector<Variant> variants;
    };

    void write_function(const FunctionProto& proto, Writer& writer) const {
        const Function& function = functions_.at({proto.domain, proto.graph.name, proto.overload});
        if (function.proto != &proto || function.variants.empty()) {
            writer.add_bytes(25, proto.whole);
            return;
        }
        for (const Variant& variant : function.variants) {
            writer.add_bytes(25, with_field(variant.bytes, 1, variant.name));
        }
    }

    /// `writer` appends to `bytes`.
    void write_graph(std::string_view original, const PatchedGraph& use, Writer& writer, std::string& bytes) {
        bool has_nodes = false;
        std::size_t outputs = 0;
        for (Message message(original); message.next();) {
            if (message.field() == 1) {
                if (!std::exchange(has_nodes, true)) {
                    write_nodes(original, 1, use, writer);
                }
            } else if (message.field() == 5 || message.field() == 15) {
                write_weight(message, use, writer, bytes);
            } else if (message.field() == 11 || message.field() == 13) {
                add_inner_declaration(writer, message.field(), message.bytes(), use);
            } else if (message.field() == 12) {
                const ValueId output = use.graph.outputs.at(outputs++);
                const std::string info = with_field(message.bytes(), 1, use.names[output]);
                writer.add_bytes(12, declaration_of(info, &use.graph.values[output]));
            } else {
                bytes += message.whole();
            }
        }
    }

    /// A sparse one becomes dense if it changes.
    void write_weight(Message& message, const PatchedGraph& use, Writer& writer, std::string& bytes) {
        const std::string_view tensor = message.field() == 5 ? message.bytes() : field_of(message.bytes(), 1);
        const Value* value = use.find(field_of(tensor, 8));
        if (value != nullptr && value->data && value->data->dtype() != dtype_of_tensor(tensor)) {
            writer.add_bytes(5, tensor_holding(tensor, *value->data, data_));
        } else {
            bytes += message.whole();
        }
    }

    void write_nodes(std::string_view original, std::uint32_t field, const PatchedGraph& use, Writer& writer) {
        const Views old_bytes = bytes_by_node(original, field, use.old_graph);
        for (NodeIndex index = 0; index < use.graph.nodes.size(); ++index) {
            const Node& node = use.graph.nodes[index];
            const NodeIndex origin = use.origin.nodes[index];
            writer.add_bytes(field, origin == kNone
                                        ? new_node(node, use)
                                        : edited_node(old_bytes[origin], use.old_graph.nodes[origin], node, use));
        }
    }

    std::string new_node(const Node& node, const PatchedGraph& use) {
        cast_opset_ = node.opset;
        std::string bytes;
        Writer writer(bytes);
        for (const ValueId input : node.inputs) {
            writer.add_bytes(1, use.names[input]);
        }
        for (const ValueId output : node.outputs) {
            writer.add_bytes(2, use.names[output]);
        }
        if (!node.name.empty()) {
            writer.add_bytes(3, node.name);
        }
        writer.add_bytes(4, node.op);
        for (const auto& [name, value] : node.attributes) {
            writer.add_bytes(5, attribute_holding({}, name, value, data_));
        }
        return bytes;
    }

    std::string edited_node(std::string_view original, const Node& old_node, const Node& node,
                            const PatchedGraph& use) {
        std::string bytes;
        Writer writer(bytes);
        std::array<std::size_t, 2> positions{};
        for (Message message(original); message.next();) {
            const std::uint32_t field = message.field();
            if (field == 1 || field == 2) {
                const ValueId id = (field == 1 ? node.inputs : node.outputs).at(positions[field - 1]++);
                // A function's node keeps the name of an input that this call leaves out.
                writer.add_bytes(field, id != kNone ? use.names[id] : message.bytes());
            } else if (field == 4 && node.body(BodyKind::Call) != nullptr) {
                writer.add_bytes(4, called_name(parse_node(original), node.body(BodyKind::Call)->graph));
            } else if (field == 5) {
                write_attribute(message.bytes(), old_node, node, use, writer);
            } else {
                bytes += message.whole();
            }
        }
        for (const auto& [name, value] : node.attributes) {
            if (!old_node.attributes.has(name)) {
                writer.add_bytes(5, attribute_holding({}, name, value, data_));
            }
        }
        return bytes;
    }

    void write_attribute(std::string_view original, const Node& old_node, const Node& node, const PatchedGraph& use,
                         Writer& writer) {
        const std::string_view name = field_of(original, 1);
        const Attribute* old_value = old_node.attributes.find(name);
        const Attribute* value = node.attributes.find(name);
        if (std::ranges::count(node.bodies, name, &Body::name) > 0) {
            writer.add_bytes(5, with_edited_bodies(original, name, node, use));
        } else if (old_value == nullptr || (value != nullptr && *value == *old_value)) {
            writer.add_bytes(5, original);
        } else if (value != nullptr) {
            writer.add_bytes(5, attribute_holding(original, name, *value, data_));
        }
    }

    std::string with_edited_bodies(std::string_view attribute, std::string_view name, const Node& node,
                                   const PatchedGraph& use) {
        std::deque<PatchedGraph> bodies;
        std::size_t next_input = node.explicit_inputs().size();
        for (const Body& body : node.bodies) {
            std::vector<std::string> captures;
            for (const ValueId input : std::span(node.inputs).subspan(next_input, body.captures)) {
                captures.push_back(input != kNone ? use.names[input] : "");
            }
            next_input += body.captures;
            if (body.name == name) {
                bodies.emplace_back(before_, after_, body.graph, captures);
            }
        }
        std::string bytes;
        Writer writer(bytes);
        for (Message message(attribute); message.next();) {
            if ((message.field() == 6 || message.field() == 11) && !bodies.empty()) {
                std::string graph;
                Writer graph_writer(graph);
                write_graph(message.bytes(), bodies.front(), graph_writer, graph);
                writer.add_bytes(message.field(), graph);
                bodies.pop_front();
            } else {
                bytes += message.whole();
            }
        }
        return bytes;
    }

    std::string edited_function(const FunctionProto& proto, const PatchedGraph& use) {
        std::string bytes;
        Writer writer(bytes);
        bool has_nodes = false;
        const int outer_cast_opset = std::exchange(cast_opset_, 0);
        for (Message message(proto.whole); message.next();) {
            if (message.field() == 7) {
                if (!std::exchange(has_nodes, true)) {
                    write_nodes(proto.whole, 7, use, writer);
                }
            } else if (message.field() == 12) {
                add_inner_declaration(writer, 12, message.bytes(), use);
            } else {
                bytes += message.whole();
            }
        }
        if (cast_opset_ != 0 && !proto.opsets.empty() && !proto.opsets.contains("")) {
            add_standard_opset(writer, 9, cast_opset_);
        }
        cast_opset_ = std::max(cast_opset_, outer_cast_opset);
        return bytes;
    }

    /// Calls share a function as long as their bodies come out alike.
    std::string called_name(const NodeProto& caller, GraphId body) {
        if (const auto known = called_names_.find(body); known != called_names_.end()) {
            return known->second;
        }
        Function& function = functions_.at({caller.domain, caller.op, caller.overload});
        std::string bytes = edited_function(*function.proto, {before_, after_, body, {}});
        auto variant = std::ranges::find(function.variants, bytes, &Variant::bytes);
        if (variant == function.variants.end()) {
            std::string name(caller.op);
            for (int number = 2; !function.variants.empty() && !function_names_.insert(name).second; ++number) {
                name = std::string(caller.op) + "_" + std::to_string(number);
            }
            variant = function.variants.insert(variant, {std::move(name), std::move(bytes)});
        }
        called_names_[body] = variant->name;
        return variant->name;
    }

    std::string_view original_;
    ModelProto proto_;
    const Model& before_;
    const PatchedModel& after_;
    DataFile& data_;
    /// By domain, name and overload.
    std::map<std::array<std::string_view, 3>, Function> functions_;
    std::set<std::string> function_names_;
    std::map<GraphId, std::string> called_names_;
    /// That of the casts that were added, or 0. A file with none of the standard's ops may not import it yet.
    int cast_opset_ = 0;
};

std::string unused_data_name(const std::set<std::string>& used, const std::string& file_name) {
    std::string name = file_name + ".data";
    for (int number = 2; used.contains(name); ++number) {
        name = file_name + "." + std::to_string(number) + ".data";
    }
    return name;
}

}  // namespace
}  // namespace opscope::onnx

namespace opscope {

PatchedOnnx write_patched_onnx(std::string_view original, const Model& before, const PatchedModel& after,
                               const std::string& file_name) {
    try {
        onnx::DataFile data{onnx::unused_data_name(onnx::external_files(original), file_name)};
        PatchedOnnx written{onnx::PatchWriter(original, before, after, data).write(), data.name, std::move(data.bytes)};
        if (written.bytes.size() > onnx::kLargestMessage) {
            throw InputError("the repaired model takes " + format_bytes(std::ssize(written.bytes)) +
                             ", and one ONNX file holds 2 GiB; save the original with external data first");
        }
        written.kept_files = onnx::external_files(written.bytes);
        written.kept_files.erase(written.data_name);
        return written;
    } catch (const onnx::Damage& damage) {
        throw InputError("byte " + std::to_string(damage.where - original.data()) + ": the ONNX data is " +
                         damage.what);
    }
}

}  // namespace opscope
