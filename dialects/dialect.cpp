#include "dialects/dialect.h"

#include <algorithm>
#include <array>

#include "dialects/onnx/ops.h"
#include "dialects/theano/ops.h"
#include "dialects/torch/ops.h"

namespace opscope {
namespace {

constexpr std::array kDialects{&dialects::theano::kDialect, &dialects::onnx::kDialect, &dialects::torch::kDialect};

}  // namespace

const Dialect& dialect_of(const Model& model) {
    return **std::ranges::find(kDialects, model.family, &Dialect::family);
}

const Dialect* find_dialect(std::string_view name) {
    const auto* found = std::ranges::find(kDialects, name, &Dialect::name);
    return found != kDialects.end() ? *found : nullptr;
}

bool is_text_dump(const Model& model) {
    return dialect_of(model).records_types && !model.cannot_run.empty();
}

int standard_opset(const Model& model) {
    const auto standard = std::ranges::find(model.top().nodes, "", &Node::domain);
    return standard == model.top().nodes.end() ? 0 : standard->opset;
}

}  // namespace opscope
