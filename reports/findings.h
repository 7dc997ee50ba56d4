#pragma once

#include <memory>
#include <string>
#include <vector>

#include "analysis/policy.h"

namespace opscope {

/// One graph and what was found in it.
struct CheckedFile {
    std::shared_ptr<const Model> model;
    Verdict verdict;

    /// What people are shown: one finding for each cause.
    std::vector<Finding> causes() const;
};

struct TextStyle {
    bool colour = false;
    bool verbose = false;

    /// Wraps the text in an ANSI style, such as "1;31", when there is colour.
    std::string paint(std::string_view style, std::string_view text) const;
};

/// "2 warnings and 1 note", or "no findings".
std::string count_findings(const std::vector<Finding>& findings);
/// What could not be checked, as words to follow that count. May be empty.
std::string unchecked_text(const CheckedFile& file);
/// The rule, and any others that found the same cause.
std::string rules_of(const Finding& finding);

/// One finding as a compiler would put it.
std::string finding_text(const Model& model, const Finding& finding, const TextStyle& style);
std::string findings_text(const CheckedFile& file, const TextStyle& style);

std::string findings_json(const std::vector<CheckedFile>& files);
std::string findings_markdown(const std::vector<CheckedFile>& files);
std::string findings_sarif(const std::vector<CheckedFile>& files, std::string_view version);
/// Workflow commands, which GitHub Actions shows as annotations.
std::string findings_github(const std::vector<CheckedFile>& files);

}  // namespace opscope
