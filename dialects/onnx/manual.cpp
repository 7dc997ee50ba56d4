// The operator pages of ONNX and of ONNX Runtime.
#include "dialects/manual.h"

#include "dialects/onnx/ops.h"
#include "dialects/signature.h"

namespace opscope::dialects::onnx {
namespace {

constexpr std::string_view kStandardPages = "https://onnx.ai/onnx/operators/";
constexpr std::string_view kRuntimePage = "https://github.com/microsoft/onnxruntime/blob/main/docs/ContribOperators.md";

std::optional<ManualPage> page_of(const OpDefinition& definition, const Node& node) {
    if (definition.signature == nullptr) {
        return std::nullopt;
    }
    if (node.domain == "com.microsoft") {
        return ManualPage{definition.name, std::string(kRuntimePage) + "#" + definition.name};
    }
    if (!definition.signature->is_standard || (!node.domain.empty() && node.domain != "ai.onnx.ml")) {
        return std::nullopt;
    }
    const std::string file = (node.domain.empty() ? "onnx__" : "onnx_aionnxml_") + definition.op + ".html";
    return ManualPage{definition.op + ", version " + std::to_string(definition.signature->since),
                      std::string(kStandardPages) + file};
}

std::string attribute_in_words(std::string_view name, const Attribute& value) {
    const bool is_type_code = holds_type_code(name) && value.is_integer();
    const DType dtype = is_type_code ? dtype_from_onnx(value.as_integer()) : DType::Unknown;
    return dtype != DType::Unknown ? std::string(dtype_name(dtype)) : to_string(value);
}

}  // namespace

constinit const Manual kManual{.page = page_of, .attribute_text = attribute_in_words};

}  // namespace opscope::dialects::onnx
