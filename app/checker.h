#pragma once

#include <memory>
#include <optional>

#include "app/config.h"
#include "diagram/overlay.h"
#include "formats/baseline.h"

namespace opscope {

/// Checks graphs under a project's settings. The window and every command use it, so they agree.
class Checker {
public:
    /// Reads the files that the settings name, so that a bad one stops a command before its long work.
    /// Throws InputError.
    explicit Checker(Config config);

    /// The fallbacks that a profile shows become findings. It may be null.
    Verdict check(const Model& model, const Profile* profile) const;

    /// One finding for each cause, and the profile, ready to be drawn.
    Overlay overlay(const Model& model, std::shared_ptr<const Profile> profile) const;

    /// Whether any finding is as grave as the settings' `fail_on`.
    bool fails(const std::vector<Finding>& findings) const;

private:
    Config config_;
    std::string kernel_table_;
    std::optional<Baseline> baseline_;
};

}  // namespace opscope
