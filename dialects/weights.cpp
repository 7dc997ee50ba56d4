#include "dialects/weights.h"

#include <algorithm>

#include "base/text.h"

namespace opscope {
namespace {

/// Normalisations have a `scale` too, which is learned.
bool works_on_quantised(const OpDefinition& definition) {
    return contains(definition.input_names, "zero_point") || contains(definition.input_names, "_scale") ||
           contains(definition.input_names, "absmax");
}

bool serves_quantisation(std::string_view input_name) {
    return contains(input_name, "scale") || contains(input_name, "zero_point") || input_name == "absmax" ||
           input_name == "g_idx";
}

/// Dynamic quantisation multiplies the scales of a weight by the one that it has just found for the input.
bool meets_dynamic_scale(const NodeRef& at) {
    const auto is_such_scale = [&](ValueId input) {
        const Node* maker = at.scope.graph().producer(input);
        return maker != nullptr && at.scope.value(input).output_index == 1 &&
               definition_of(at.scope, *maker).has(Trait::Quantizes);
    };
    return at.node().inputs.size() == 2 && std::ranges::any_of(at.node().inputs, is_such_scale);
}

std::int64_t whole_attribute(const OpDefinition& definition, const Node& node, std::string_view name) {
    const Attribute* attribute = definition.attribute(node, name);
    return attribute != nullptr && attribute->is_integer() ? attribute->as_integer() : 0;
}

/// How many numbers an op packs into these bytes.
std::int64_t unpacked_count(const OpDefinition& definition, const Node& node, std::int64_t bytes) {
    constexpr std::int64_t kByte = 8;
    const std::int64_t rows = whole_attribute(definition, node, "K");
    const std::int64_t columns = whole_attribute(definition, node, "N");
    std::int64_t count = 0;
    if (rows > 0 && columns > 0 && !__builtin_mul_overflow(rows, columns, &count) && count / kByte <= bytes) {
        return count;  // the last block of each column is padded
    }
    const std::int64_t bits = whole_attribute(definition, node, "bits");
    if (bits > 0 && bits < kByte && !__builtin_mul_overflow(bytes, kByte / bits, &count)) {
        return count;
    }
    return bytes;
}

}  // namespace

WeightSize weight_at(const NodeRef& at, std::size_t input, const Type& stored) {
    const OpDefinition& definition = definition_of(at);
    const Node& node = at.node();
    const std::int64_t elements = stored.elements().value_or(0);
    if (elements <= 1 || definition.has(Trait::FloatSettings)) {
        return {};
    }
    const std::int64_t bytes = stored.bytes().value_or(0);
    if (works_on_quantised(definition)) {
        const std::string name = definition.input_name(input);
        if (serves_quantisation(name)) {
            return {0, bytes};
        }
        if (name == "indices" || stored.dtype == DType::Int64) {
            return {};
        }
        return {stored.dtype == DType::UInt8 ? unpacked_count(definition, node, elements) : elements, bytes};
    }
    if (meets_dynamic_scale(at)) {
        return {0, bytes};
    }
    const bool is_narrow_integer = is_integer(stored.dtype) && dtype_size(stored.dtype) == 1;
    const bool is_complex = stored.dtype == DType::Complex64 || stored.dtype == DType::Complex128;
    return is_float(stored.dtype) || is_narrow_integer || is_complex ? WeightSize{elements, bytes} : WeightSize{};
}

WeightSize weights_in_attributes(const OpDefinition& definition, const Node& node) {
    WeightSize size;
    if (!definition.name.starts_with("ai.onnx.ml.")) {
        return size;
    }
    for (const auto& [name, value] : node.attributes) {
        if (contains(name, "hitrates")) {
            continue;  // hints for speed
        }
        if (value.is_array() && is_float(value.as_array().dtype())) {
            size.parameters += value.as_array().size();
            size.bytes += value.as_array().type().bytes().value_or(0);
        } else if (value.is_list() && std::ranges::all_of(value.as_list(), &Attribute::is_real)) {
            size.parameters += std::ssize(value.as_list());
            size.bytes += std::ssize(value.as_list()) * static_cast<std::int64_t>(sizeof(float));
        }
    }
    return size;
}

}  // namespace opscope
