#include "app/comparing.h"

#include "base/text.h"
#include "formats/npz.h"

namespace opscope {

ComparedRuns compare_with_graph(const std::shared_ptr<const Model>& first, const std::shared_ptr<const Model>& second,
                                const CompareOptions& options) {
    return {{first, second},
            {printable(first->file), printable(second->file)},
            std::make_shared<const Agreement>(compare_graphs(*first, *second, options))};
}

ComparedRuns compare_with_precision(const std::shared_ptr<const Model>& model, DType type,
                                    const CompareOptions& options) {
    return {{model, model},
            {printable(model->file), "itself in " + std::string(dtype_name(type))},
            std::make_shared<const Agreement>(compare_precision(*model, type, options))};
}

ComparedRuns compare_with_values(const std::shared_ptr<const Model>& model, const std::string& path,
                                 const CompareOptions& options, const Limits& limits) {
    return {{model, model},
            {printable(model->file), printable(path)},
            std::make_shared<const Agreement>(compare_expected(*model, read_arrays(path, limits), options))};
}

Overlay error_overlay(const ComparedRuns& runs) {
    Overlay overlay{.summary = {"Against " + runs.names[1] + ": " + agreement_verdict(runs.sides())},
                    .agreement = runs.agreement};
    for (const std::string& note : runs.agreement->notes) {
        overlay.summary.push_back("Note: " + note);
    }
    if (runs.agreement->first_divergence) {
        overlay.findings.push_back(divergence_finding(runs.sides()));
    }
    return overlay;
}

}  // namespace opscope
