#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "graph/model.h"

// The type signatures of ONNX ops, from resources/onnx/schemas.tsv.
namespace opscope::onnx {

class DTypeSet {
public:
    DTypeSet() = default;
    /// "float32,int64", or "*" for any.
    explicit DTypeSet(std::string_view names);

    bool contains(DType dtype) const { return (bits_ >> static_cast<unsigned>(dtype) & 1U) != 0; }
    /// Unknown unless the set has exactly one.
    DType only() const;
    std::string names() const;

private:
    std::uint64_t bits_ = 0;
};

/// Reads "T=float32,float64 I=int64".
std::map<std::string_view, DTypeSet> parse_constraints(std::string_view text);

struct Parameter {
    std::string_view variable;  ///< parameters with the same one have the same element type
    DTypeSet allowed;
    bool optional = false;
    bool repeats = false;
    bool mixed = false;  ///< it repeats, and each may have its own type

    bool is_required() const { return !optional && !repeats; }
};

struct Schema {
    int since = 0;
    int until = 0;             ///< the last opset that uses this version; 0 while it is the newest
    bool is_standard = false;  ///< not one of ONNX Runtime's own
    bool is_function = false;  ///< the standard also defines it by other ops
    std::vector<Parameter> inputs;
    std::vector<Parameter> outputs;

    /// Null when the op takes no such input.
    const Parameter* input(std::size_t position) const;
    const Parameter* output(std::size_t position) const;
    /// The element type that the signature alone gives a result; Unknown where attributes or bodies decide it.
    DType result_dtype(const Graph& graph, const Node& node, std::size_t position) const;
};

/// The version that the node's opset selects. Null for an unknown op, a local function, or another family's node.
const Schema* find_schema(const Node& node);
const Schema* find_schema(std::string_view domain, std::string_view op, int opset);

}  // namespace opscope::onnx
