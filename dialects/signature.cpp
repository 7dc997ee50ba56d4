#include "dialects/signature.h"

#include <bit>

#include "base/text.h"

namespace opscope {
namespace {

const Parameter* parameter_at(const std::vector<Parameter>& parameters, std::size_t position) {
    if (position < parameters.size()) {
        return &parameters[position];
    }
    return !parameters.empty() && parameters.back().repeats ? &parameters.back() : nullptr;
}

}  // namespace

DTypeSet::DTypeSet(std::string_view names) {
    for (const std::string_view name : split(names, ',')) {
        if (name == "*") {
            bits_ = ~std::uint64_t{0};
        } else if (const auto dtype = parse_dtype(name)) {
            bits_ |= std::uint64_t{1} << static_cast<unsigned>(*dtype);
        }
    }
}

DType DTypeSet::only() const {
    return std::has_single_bit(bits_) ? dtype_from_onnx(std::countr_zero(bits_)) : DType::Unknown;
}

std::string DTypeSet::names() const {
    std::vector<std::string_view> names;
    for (int code = 1; dtype_from_onnx(code) != DType::Unknown; ++code) {
        if (contains(dtype_from_onnx(code))) {
            names.push_back(dtype_name(dtype_from_onnx(code)));
        }
    }
    return join(names, ", ");
}

std::map<std::string_view, DTypeSet> parse_type_variables(std::string_view text) {
    std::map<std::string_view, DTypeSet> variables;
    for (const std::string_view word : split(text, ' ')) {
        if (const std::size_t equals = word.find('='); equals != std::string_view::npos) {
            variables.emplace(word.substr(0, equals), word.substr(equals + 1));
        }
    }
    return variables;
}

const Parameter* TypeSignature::input(std::size_t position) const {
    return parameter_at(inputs, position);
}

const Parameter* TypeSignature::output(std::size_t position) const {
    return parameter_at(outputs, position);
}

DType TypeSignature::result_dtype(std::span<const DType> given, std::size_t position) const {
    const Parameter* result = output(position);
    if (result == nullptr || result->mixed) {
        return DType::Unknown;
    }
    for (std::size_t at = 0; at < given.size() && result->allowed.only() == DType::Unknown; ++at) {
        const Parameter* formal = input(at);
        if (formal != nullptr && formal->variable == result->variable && given[at] != DType::Unknown) {
            return given[at];
        }
    }
    return result->allowed.only();
}

}  // namespace opscope
