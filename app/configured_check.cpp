#include "app/configured_check.h"

#include <filesystem>

#include "analysis/check.h"
#include "base/error.h"
#include "base/input_file.h"
#include "base/text.h"
#include "exec/predict.h"
#include "formats/baseline.h"

namespace opscope {

Verdict configured_check(const Config& config, const Model& model, const Profile* profile) {
    CheckOptions options{config.target, profile, {}, predict_fallbacks(model, config.target)};
    if (!config.kernel_table.empty()) {
        options.kernel_table = decode_text(read_file(config.kernel_table)).view;
    }
    Policy policy = config.policy;
    if (!config.baseline.empty()) {
        if (std::error_code ignored; !std::filesystem::exists(config.baseline, ignored)) {
            throw InputError(printable(config.baseline) +
                             ": there is no such baseline; `check --write-baseline` makes one");
        }
        policy.baseline = Baseline(config.baseline).fingerprints(model.file);
    }
    return apply_policy(policy, model, check(model, options));
}

}  // namespace opscope
