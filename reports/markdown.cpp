#include "reports/markdown.h"

#include <fmt/core.h>

#include "base/text.h"
#include "reports/findings.h"

namespace opscope {
namespace markdown {
namespace {

constexpr std::size_t kLongest = 64'000;

}  // namespace

std::string escape(std::string_view text) {
    std::string escaped;
    for (const char c : shorten(printable(text), 1000)) {
        if (contains("\\`*_[]<>&|~$!", {&c, 1})) {
            escaped += '\\';
        }
        // GitHub finds mentions, issues and addresses after it has undone escapes; a word joiner breaks them.
        const bool links = c == '/' && escaped.ends_with(':');
        escaped += links || (c == '.' && escaped.ends_with("www")) ? "&#8288;" : "";
        escaped += c;
        escaped += c == '@' || c == '#' ? "&#8288;" : "";
    }
    return escaped;
}

std::string code(std::string_view text) {
    const std::string shown = shorten(printable(text), 200);
    std::string fence = "`";
    while (contains(shown, fence)) {
        fence += '`';
    }
    const char* pad = fence.size() > 1 || shown.empty() ? " " : "";
    return fence + pad + shown + pad + fence;
}

std::string source_place(const Frame& source, Repository& repository) {
    const Repository::Place place = repository.place_of(source);
    return code(place.line > 0 ? fmt::format("{}:{}", place.path, place.line) : to_string(source));
}

std::string finding_item(const Finding& finding, Repository& repository) {
    std::string where = "at node " + path_text(finding.node);
    if (finding.source) {
        where = "at " + source_place(*finding.source, repository);
    } else if (!finding.scope.empty()) {
        where = "in " + code(finding.scope);
    }
    std::string item = fmt::format("**{}** {} {}: {}.", severity_name(finding.severity), code(rules_of(finding)), where,
                                   escape(finding.message));
    if (finding.source && !finding.source->text.empty()) {
        item += "\\\n  " + code(trim(finding.source->text));
    }
    for (const std::string& detail : finding.details) {
        item += "\\\n  " + escape(detail) + ".";
    }
    return item + (finding.hint.empty() ? "" : "\\\n  Help: " + escape(finding.hint) + ".");
}

void Comment::add(std::string_view text) {
    if (text_.size() + text.size() < kLongest) {
        text_.append(text).append("\n\n");
    }
}

void Comment::add_list(const std::vector<std::string>& items) {
    // Each list leaves most of the room to those after it.
    const std::size_t end = text_.size() + (kLongest - std::min(kLongest, text_.size())) / 3;
    std::size_t shown = 0;
    for (; shown < items.size() && text_.size() + items[shown].size() < end; ++shown) {
        text_ += "- " + items[shown] + "\n";
    }
    if (!items.empty() && text_.size() < kLongest) {
        text_ += shown < items.size()
                     ? fmt::format("- and {} more\n\n", format_count(static_cast<std::int64_t>(items.size() - shown)))
                     : "\n";
    }
}

void Comment::add_folded(std::string_view summary, const std::vector<std::string>& items) {
    if (!items.empty() && text_.size() < kLongest) {
        text_ += fmt::format("<details><summary>{}</summary>\n\n", summary);
        add_list(items);
        text_ += "</details>\n\n";
    }
}

}  // namespace markdown

std::string findings_markdown(const std::vector<CheckedFile>& files) {
    constexpr std::size_t kMostUnfolded = 5;
    markdown::Comment comment;
    std::vector<std::vector<Finding>> causes;
    std::vector<Finding> all;
    for (const CheckedFile& file : files) {
        causes.push_back(file.causes());
        all.insert(all.end(), causes.back().begin(), causes.back().end());
    }
    comment.add("### opscope: " + count_findings(all));
    for (std::size_t index = 0; index < files.size(); ++index) {
        const CheckedFile& file = files[index];
        Repository repository(file.model->file);
        std::vector<std::string> first;
        std::vector<std::string> rest;
        for (const Finding& finding : causes[index]) {
            (finding.severity > Severity::Note && first.size() < kMostUnfolded ? first : rest)
                .push_back(markdown::finding_item(finding, repository));
        }
        comment.add(markdown::code(repository.graph()) + ": " + count_findings(causes[index]) + unchecked_text(file) +
                    ".");
        comment.add_list(first);
        comment.add_folded(plural(std::ssize(rest), first.empty() ? "finding" : "more finding"), rest);
    }
    return comment.text();
}

}  // namespace opscope
