#include "formats/onnx/protos.h"

#include <algorithm>

#include "formats/onnx/message.h"
#include "formats/onnx/tensor.h"

namespace opscope::onnx {
namespace {

std::string_view plain_domain(std::string_view domain) {
    return domain == "ai.onnx" ? "" : domain;
}

void add_opset(std::string_view bytes, Opsets& opsets) {
    std::string_view domain;
    std::int64_t version = 1;
    for (Message opset(bytes); opset.next();) {
        if (opset.field() == 1) {
            domain = plain_domain(opset.bytes());
        } else if (opset.field() == 2) {
            version = opset.integer();
        }
    }
    opsets[domain] = std::max(opsets[domain], static_cast<int>(std::clamp<std::int64_t>(version, 1, INT32_MAX)));
}

ValueInfo parse_value_info(std::string_view bytes) {
    const auto [name, type] = read_string_pair(bytes);
    return {name, type};
}

AttributeProto parse_attribute(std::string_view bytes) {
    AttributeProto attribute{bytes};
    for (Message message(bytes); message.next();) {
        switch (message.field()) {
            case 1: attribute.name = message.bytes(); break;
            case 6:
            case 11: attribute.graphs.push_back(message.bytes()); break;
            case 21: attribute.reference = message.bytes(); break;
            default: break;
        }
    }
    return attribute;
}

FunctionProto parse_function(std::string_view bytes) {
    FunctionProto function{bytes};
    for (Message message(bytes); message.next();) {
        switch (message.field()) {
            case 1: function.graph.name = message.bytes(); break;
            case 4: function.graph.inputs.push_back({message.bytes()}); break;
            case 5: function.graph.outputs.push_back({message.bytes()}); break;
            case 7: function.graph.nodes.push_back(message.bytes()); break;
            case 9: add_opset(message.bytes(), function.opsets); break;
            case 10: function.domain = plain_domain(message.bytes()); break;
            case 11: function.defaults.push_back(parse_attribute(message.bytes())); break;
            case 12: function.graph.value_info.push_back(parse_value_info(message.bytes())); break;
            case 13: function.overload = message.bytes(); break;
            default: break;
        }
    }
    return function;
}

}  // namespace

ModelProto parse_model(std::string_view bytes) {
    ModelProto model;
    for (Message message(bytes); message.next();) {
        switch (message.field()) {
            case 1: model.ir_version = message.integer(); break;
            case 2: model.producer = message.bytes(); break;
            case 3: model.producer_version = message.bytes(); break;
            case 6: model.metadata.emplace_back("description", message.bytes()); break;
            case 7: model.graph = message.bytes(); break;
            case 8: add_opset(message.bytes(), model.opsets); break;
            case 14: model.metadata.push_back(read_string_pair(message.bytes())); break;
            case 25: model.functions.push_back(parse_function(message.bytes())); break;
            default: break;
        }
    }
    return model;
}

GraphProto parse_graph(std::string_view bytes, TensorReader& tensors) {
    GraphProto graph;
    for (Message message(bytes); message.next();) {
        switch (message.field()) {
            case 1: graph.nodes.push_back(message.bytes()); break;
            case 2: graph.name = message.bytes(); break;
            case 5: tensors.pass_over(graph.initializers.emplace_back(message.bytes())); break;
            case 11: graph.inputs.push_back(parse_value_info(message.bytes())); break;
            case 12: graph.outputs.push_back(parse_value_info(message.bytes())); break;
            case 13: graph.value_info.push_back(parse_value_info(message.bytes())); break;
            case 15: graph.sparse_initializers.push_back(message.bytes()); break;
            default: break;
        }
    }
    return graph;
}

NodeProto parse_node(std::string_view bytes) {
    NodeProto node;
    for (Message message(bytes); message.next();) {
        switch (message.field()) {
            case 1: node.inputs.push_back(message.bytes()); break;
            case 2: node.outputs.push_back(message.bytes()); break;
            case 3: node.name = message.bytes(); break;
            case 4: node.op = message.bytes(); break;
            case 5: node.attributes.push_back(parse_attribute(message.bytes())); break;
            case 6: node.stack_trace = node.stack_trace.empty() ? message.bytes() : node.stack_trace; break;
            case 7: node.domain = plain_domain(message.bytes()); break;
            case 8: node.overload = message.bytes(); break;
            case 9:
                if (const auto [key, value] = read_string_pair(message.bytes()); key.ends_with("stack_trace")) {
                    node.stack_trace = value;
                } else if (key.ends_with("name_scopes")) {
                    node.modules = value;
                }
                break;
            default: break;
        }
    }
    return node;
}

}  // namespace opscope::onnx
