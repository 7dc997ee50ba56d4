#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/findings.h"
#include "reports/review.h"

namespace opscope {

struct ReportOptions {
    TextStyle style;
    std::string_view tool_version;
};

/// One choice of --format for `check` and `diff`.
struct ReportFormat {
    std::string_view name;
    std::string (*findings)(const std::vector<CheckedFile>& files, const ReportOptions& options);
    /// Null where a review is told by its new findings alone.
    std::string (*changes)(const Review& review, const ReportOptions& options) = nullptr;

    std::string review(const Review& review, const ReportOptions& options) const;
};

/// The default comes first.
std::vector<std::string> report_format_names();

/// Throws InputError for any other name.
const ReportFormat& report_format(std::string_view name);

}  // namespace opscope
