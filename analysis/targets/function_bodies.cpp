// Reads resources/onnx/functions.tsv, whose script describes the format.
#include "analysis/targets/function_bodies.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace opscope {

std::string_view onnx_functions_text();

namespace onnx {
namespace {

struct Variant {
    std::int64_t first_opset = 0;
    std::int64_t last_opset = 0;
    std::int64_t least_inputs = 0;
    std::vector<std::string_view> conditions;  ///< "name=value" for an attribute or a type, or "name=*" for any value
    std::string_view steps;
};

using Variants = std::map<std::pair<std::string_view, std::int64_t>, std::vector<Variant>>;

/// By op and version. The variants of one op have the default attributes first.
Variants read_variants() {
    Variants variants;
    for (const std::string_view line : split(onnx_functions_text(), '\n')) {
        if (line.empty() || line.starts_with('#')) {
            continue;
        }
        const std::vector<std::string_view> fields = split(line, '\t');
        const auto number = [&](std::size_t column) { return parse_integer(fields[column]).value(); };
        Variant variant{number(2), number(3), number(4), split(fields[5], ' '), fields[6]};
        std::erase(variant.conditions, "");
        variants[{fields[0], number(1)}].push_back(std::move(variant));
    }
    return variants;
}

/// How many of its conditions the node meets, less those that it does not.
int agreement(const Variant& variant, const OpUse& use, const Attributes& attributes) {
    const std::map<std::string_view, DType> variables = use.variables();
    int score = 0;
    for (const std::string_view condition : variant.conditions) {
        const std::vector<std::string_view> sides = split(condition, '=');
        const Attribute* given = attributes.find(sides[0]);
        const bool is_met = given != nullptr && (sides[1] == "*" || to_string(*given) == sides[1]);
        const auto type = variables.find(sides[0]);
        const bool has_type = type != variables.end() && dtype_name(type->second) == sides[1];
        score += is_met || has_type ? 1 : -1;
    }
    return score;
}

const Variant* best_variant(const std::vector<Variant>& variants, const OpUse& use, const Attributes& attributes) {
    const Variant* best = nullptr;
    const auto merit = [&](const Variant& variant) {
        const bool has_inputs = variant.least_inputs <= std::ssize(use.inputs);
        return std::tuple(has_inputs, agreement(variant, use, attributes), variant.least_inputs);
    };
    for (const Variant& variant : variants) {
        const bool is_valid = variant.first_opset <= use.opset && use.opset <= variant.last_opset;
        if (is_valid && (best == nullptr || merit(variant) > merit(*best))) {
            best = &variant;
        }
    }
    return best;
}

std::vector<DType> step_types(std::string_view names, const std::map<std::string_view, DType>& variables) {
    std::vector<DType> dtypes;
    for (const std::string_view name : split(names, ',')) {
        const auto variable = variables.find(name);
        dtypes.push_back(variable != variables.end() ? variable->second : parse_dtype(name).value_or(DType::Unknown));
    }
    return dtypes;
}

}  // namespace

std::optional<std::vector<BodyStep>> function_body(const OpUse& use, const Attributes& attributes) {
    static const Variants kVariants = read_variants();
    const TypeSignature* schema = use.signature();
    if (schema == nullptr || !schema->is_function || !use.domain.empty()) {
        return std::nullopt;
    }
    const auto found = kVariants.find({use.op, schema->since});
    if (found == kVariants.end()) {
        return std::vector<BodyStep>();
    }
    const Variant* variant = best_variant(found->second, use, attributes);
    if (variant == nullptr) {
        return std::nullopt;
    }
    const std::map<std::string_view, DType> variables = use.variables();
    std::vector<BodyStep> steps;
    for (std::string_view text : split(variant->steps, ' ')) {
        const bool is_on_data = !text.starts_with('~');
        text.remove_prefix(is_on_data ? 0 : 1);
        const std::vector<std::string_view> parts = split(text, ':');
        const OpUse step{"", parts[0], use.opset, step_types(parts[1], variables), step_types(parts[2], variables)};
        steps.push_back({step, is_on_data});
    }
    return steps;
}

}  // namespace onnx
}  // namespace opscope
