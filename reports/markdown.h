#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/finding.h"
#include "reports/repository.h"

namespace opscope::markdown {

/// Text that renders as itself: no markup, no HTML, no mention and no link.
std::string escape(std::string_view text);
/// An inline code span that holds any text.
std::string code(std::string_view text);

/// `models.py:47`, relative to the repository where the file can be found in it.
std::string source_place(const Frame& source, Repository& repository);

/// A list item.
std::string finding_item(const Finding& finding, Repository& repository);

/// A comment that stays within GitHub's limit of 65,536 characters by cutting its lists short.
class Comment {
public:
    void add(std::string_view text);
    void add_list(const std::vector<std::string>& items);
    /// A list behind a summary line that unfolds it. Nothing for an empty list.
    void add_folded(std::string_view summary, const std::vector<std::string>& items);
    const std::string& text() const { return text_; }

private:
    std::string text_;
};

}  // namespace opscope::markdown
