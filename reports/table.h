#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// Columns of printable text, aligned with spaces.
class Table {
public:
    /// `alignment` has an l or an r for each heading.
    Table(std::vector<std::string> headings, std::string_view alignment) : alignment_(alignment) {
        add(std::move(headings));
    }

    void add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
    std::size_t size() const { return rows_.size() - 1; }

    /// The headings and the first `most` rows, or all for 0, each line indented by two spaces.
    /// A column that is empty in all those rows is left out.
    std::string text(std::size_t most = 0) const;

private:
    std::string alignment_;
    std::vector<std::vector<std::string>> rows_;
};

}  // namespace opscope
