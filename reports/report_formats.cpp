#include "reports/report_formats.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace opscope {
namespace {

using Files = std::vector<CheckedFile>;

std::string text_of_files(const Files& files, const ReportOptions& options) {
    return join(files, "", [&](const CheckedFile& file) { return findings_text(file, options.style); });
}

constexpr std::array kReportFormats{
    ReportFormat{"text", text_of_files,
                 [](const Review& review, const ReportOptions& options) { return review_text(review, options.style); }},
    ReportFormat{"json", [](const Files& files, const ReportOptions&) { return findings_json(files); },
                 [](const Review& review, const ReportOptions&) { return review_json(review); }},
    ReportFormat{"markdown", [](const Files& files, const ReportOptions&) { return findings_markdown(files); },
                 [](const Review& review, const ReportOptions&) { return review_markdown(review); }},
    ReportFormat{"sarif", [](const Files& files,
                             const ReportOptions& options) { return findings_sarif(files, options.tool_version); }},
    ReportFormat{"github", [](const Files& files, const ReportOptions&) { return findings_github(files); }},
};

}  // namespace

std::string ReportFormat::review(const Review& review, const ReportOptions& options) const {
    if (changes != nullptr) {
        return changes(review, options);
    }
    return findings({CheckedFile{review.new_model, {review.findings.appeared}}}, options);
}

std::vector<std::string> report_format_names() {
    std::vector<std::string> names;
    for (const ReportFormat& format : kReportFormats) {
        names.emplace_back(format.name);
    }
    return names;
}

const ReportFormat& report_format(std::string_view name) {
    const auto* found = std::ranges::find(kReportFormats, name, &ReportFormat::name);
    if (found == kReportFormats.end()) {
        throw InputError("no report format is called " + quoted(name));
    }
    return *found;
}

}  // namespace opscope
