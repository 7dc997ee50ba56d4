#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graph/dtype.h"

// The element types that one version of an op takes and gives.
namespace opscope {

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
std::map<std::string_view, DTypeSet> parse_type_variables(std::string_view text);

struct Parameter {
    std::string_view variable;  ///< parameters with the same one have the same element type
    DTypeSet allowed;
    bool optional = false;
    bool repeats = false;
    bool mixed = false;  ///< it repeats, and each may have its own type

    bool is_required() const { return !optional && !repeats; }
};

struct TypeSignature {
    int since = 0;
    int until = 0;             ///< the last opset that uses this version; 0 while it is the newest
    bool is_standard = false;  ///< not one of a runtime's own ops
    bool is_function = false;  ///< the standard also defines it by other ops
    std::vector<Parameter> inputs;
    std::vector<Parameter> outputs;
    std::string_view output_names;  ///< with spaces between them; the last also names any further outputs

    /// Null when the op takes no such input.
    const Parameter* input(std::size_t position) const;
    const Parameter* output(std::size_t position) const;
    /// The element type that the signature alone gives a result; Unknown where attributes or bodies decide it.
    DType result_dtype(std::span<const DType> given, std::size_t position) const;
};

}  // namespace opscope
