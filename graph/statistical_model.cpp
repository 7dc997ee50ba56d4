#include "graph/statistical_model.h"

#include <algorithm>

namespace opscope {

const ModelVariable* StatisticalModel::find(std::string_view name) const {
    const auto found = std::ranges::find(variables, name, &ModelVariable::name);
    return found != variables.end() ? &*found : nullptr;
}

const ModelVariable* StatisticalModel::owner_of(std::string_view scope) const {
    return find(scope.substr(0, scope.rfind('/')));
}

bool is_gradient_scope(std::string_view scope) {
    return scope.substr(scope.rfind('/') + 1) == kGradientScope;
}

}  // namespace opscope
