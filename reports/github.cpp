#include <fmt/core.h>

#include "base/text.h"
#include "reports/findings.h"
#include "reports/repository.h"

namespace opscope {
namespace {

std::string command_data(std::string_view text) {
    return replace_all(printable(text), "%", "%25");
}

std::string property(std::string_view text) {
    return replace_all(replace_all(command_data(text), ":", "%3A"), ",", "%2C");
}

}  // namespace

std::string findings_github(const std::vector<CheckedFile>& files) {
    std::string text;
    for (const CheckedFile& file : files) {
        Repository repository(file.model->file);
        for (const Finding& finding : file.causes()) {
            const Repository::Place place = repository.place_of(finding.source);
            const std::string_view level =
                finding.severity == Severity::Note ? "notice" : severity_name(finding.severity);
            const std::string line = place.line > 0 ? fmt::format(",line={}", place.line) : "";
            const std::string scope = finding.scope.empty() ? "" : ", in " + finding.scope;
            text +=
                fmt::format("::{} file={}{},title={}::{}%0AHelp: {}%0ANode {} of {}{}\n", level, property(place.path),
                            line, property(finding.rule), command_data(finding.message), command_data(finding.hint),
                            path_text(finding.node), command_data(repository.graph()), command_data(scope));
        }
    }
    return text;
}

}  // namespace opscope
