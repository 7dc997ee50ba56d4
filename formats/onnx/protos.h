#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

// The messages of onnx.proto, one level at a time: what lies deeper stays bytes until it is needed.
namespace opscope::onnx {

class TensorReader;

using Views = std::vector<std::string_view>;
using Opsets = std::map<std::string_view, int>;

struct AttributeProto {
    std::string_view whole;
    std::string_view name;
    std::string_view reference;  ///< the attribute of the enclosing function that this one stands for
    Views graphs;
};

struct NodeProto {
    std::string_view op;
    std::string_view domain;
    std::string_view overload;
    std::string_view name;
    std::string_view stack_trace;
    std::string_view modules;
    Views inputs;
    Views outputs;
    std::vector<AttributeProto> attributes;
};

struct ValueInfo {
    std::string_view name;
    std::string_view type;
};

/// A GraphProto, or the same parts of a FunctionProto.
struct GraphProto {
    std::string_view name;
    Views nodes;
    Views initializers;
    Views sparse_initializers;
    std::vector<ValueInfo> inputs;
    std::vector<ValueInfo> outputs;
    std::vector<ValueInfo> value_info;
};

struct FunctionProto {
    std::string_view whole;
    GraphProto graph;
    std::string_view domain;
    std::string_view overload;
    Opsets opsets;
    std::vector<AttributeProto> defaults;
};

struct ModelProto {
    std::int64_t ir_version = 0;
    std::string_view producer;
    std::string_view producer_version;
    std::vector<std::pair<std::string_view, std::string_view>> metadata;  ///< with the doc string
    std::optional<std::string_view> graph;
    Opsets opsets;
    std::vector<FunctionProto> functions;
};

// Each throws Damage.
ModelProto parse_model(std::string_view bytes);
GraphProto parse_graph(std::string_view bytes, TensorReader& tensors);
NodeProto parse_node(std::string_view bytes);

}  // namespace opscope::onnx
