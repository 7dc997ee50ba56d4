#include "formats/dumps/debugprint_page.h"

#include <algorithm>
#include <span>

#include "base/text.h"

namespace opscope::dumps {
namespace {

using Rows = std::vector<std::string_view>;

bool has_id(std::string_view row) {
    return parse_line(row).has_value();
}

bool has_open_bracket(std::string_view text) {
    return std::ranges::count(text, '[') > std::ranges::count(text, ']');
}

std::string_view without_quote_mark(std::string_view row) {
    return trim(row).starts_with('>') ? row.substr(row.find('>') + 1) : row;
}

/// Whether it is drawn as a root's first operand. The rows of a Markdown table and of `tree` are not.
bool is_first_operand(std::string_view row) {
    const std::string_view text = trim(without_quote_mark(row));
    const bool is_old_style = text.size() > 1 && text[0] == '|' && text[1] != ' ' && !text.ends_with('|');
    return is_old_style || text.starts_with("├─ ") || text.starts_with("└─ ");
}

/// A Markdown quote puts > before every row, those of the top level too.
void unquote(Rows& rows, bool has_ids) {
    const auto first = std::ranges::find_if(rows, has_ids ? has_id : is_first_operand);
    if (first != rows.end() && trim(*first).starts_with('>')) {
        std::ranges::transform(rows, rows.begin(), without_quote_mark);
    }
}

/// The rows that give the dump its structure, and stand for no variable.
std::optional<Line> parse_marker(std::string_view row, bool in_inner_graphs) {
    Line line = parse_prefix(row);
    if (line.label.starts_with("Inner graphs")) {
        line.role = Role::Heading;
    } else if (line.role == Role::Operand && (line.label == "···" || line.label == "...")) {
        line.role = Role::Elision;
    } else if (in_inner_graphs && line.label.ends_with(':') && !contains(line.label, " ")) {
        line.role = Role::BodyName;
        line.label.remove_suffix(1);
    } else {
        return std::nullopt;
    }
    return line;
}

/// With `file="rich"`, the inner graphs are one tree, in which only its depth tells what a line is.
void find_roles_in_rich_tree(std::vector<Line>& lines) {
    constexpr std::size_t kIndent = 4;
    const auto heading = std::ranges::find(lines, Role::Heading, &Line::role);
    if (lines.end() - heading < 2 || heading[1].role != Role::Operand) {
        return;
    }
    const std::size_t root_column = heading[1].column;
    std::size_t output_column = 0;
    for (Line& line : std::span(heading + 1, lines.end())) {
        if (line.column == root_column) {
            line.role = Role::Root;
        } else if (line.role == Role::Operand && line.column == output_column) {
            line.role = Role::InnerOutput;
        }
        if (line.role == Role::Root || line.role == Role::BodyName) {
            output_column = line.column + kIndent;
        }
    }
}

class PageReader {
public:
    PageReader(std::string_view text, Expansion& expansion) : rows_(split(text, '\n')), expansion_(expansion) {}

    Page read() {
        page_.has_ids = std::ranges::any_of(rows_, has_id);
        unquote(rows_, page_.has_ids);
        for (std::size_t index = 0; index < rows_.size(); ++index) {
            const std::string_view row = rows_[index];
            const std::string_view next = index + 1 < rows_.size() ? rows_[index + 1] : "";
            number_ = static_cast<int>(index + 1);
            if (const auto marker = parse_marker(row, in_inner_graphs_)) {
                in_inner_graphs_ = in_inner_graphs_ || marker->role == Role::Heading;
                add(*marker);
            } else if (page_.has_ids) {
                read_with_id(row);
            } else {
                read_without_id(row, next);
            }
        }
        find_roles_in_rich_tree(page_.lines);
        return std::move(page_);
    }

private:
    void add(Line line) {
        line.number = number_;
        page_.lines.push_back(line);
        array_start_ = {};
    }

    std::string_view joined_to_array(std::string_view row) {
        expansion_.add(array_start_.size() + row.size());
        const std::string_view start = array_start_.substr(0, array_start_.find_last_not_of("\r ") + 1);
        return page_.own_text.emplace_back(std::string(start).append(" ").append(trim(row)));
    }

    void read_with_id(std::string_view row) {
        const Line prefix = parse_prefix(row);
        std::optional<Line> line = parse_line(row);
        if (line && prefix.role == Role::Root && !array_start_.empty()) {
            line = parse_line(joined_to_array(row));
        }
        if (line) {
            add(*line);
        } else if (prefix.role != Role::Root && contains(prefix.label, "[") && !page_.lines.empty()) {
            array_start_ = row;
        }
    }

    /// Only its neighbours tell such a row from the prose around the dump.
    void read_without_id(std::string_view row, std::string_view next) {
        const Line line = parse_line_without_id(row);
        const bool follows_graph = !page_.lines.empty() && page_.lines.back().number == number_ - 1;
        if (line.label.empty()) {
            return;
        }
        const bool is_numbers = line.role == Role::Root && contains("[-.0123456789", line.label.substr(0, 1));
        if (follows_graph && is_numbers && !array_start_.empty()) {
            Line& last = page_.lines.back();
            if (has_open_bracket(last.label)) {  // otherwise the array is that of `print_storage`
                last = parse_line_without_id(joined_to_array(row));
            }
            last.number = number_;
            return;
        }
        const bool is_variable = !line.type.empty() || line.name || line.order;
        const bool is_root = line.role == Role::Root && (starts_tree(next) || (follows_graph && is_variable));
        const bool is_branch = line.role != Role::Root && follows_graph;
        if (is_root || is_branch || line.role == Role::Input) {
            add(line);
            if (has_open_bracket(row)) {
                array_start_ = row;
            }
        }
    }

    bool starts_tree(std::string_view row) const {
        const Role role = parse_marker(row, in_inner_graphs_).value_or(parse_prefix(row)).role;
        const bool starts_body = role == Role::InnerOutput || role == Role::Input || role == Role::BodyName;
        return is_first_operand(row) || (in_inner_graphs_ && starts_body);
    }

    Rows rows_;
    Expansion& expansion_;
    Page page_;
    int number_ = 0;
    bool in_inner_graphs_ = false;
    std::string_view array_start_;  ///< an array prints over several rows, of which the last has the fields
};

}  // namespace

bool has_graph_lines(std::string_view text) {
    const Rows rows = split(text, '\n');
    return std::ranges::any_of(rows, has_id) || std::ranges::any_of(rows, is_first_operand);
}

Page read_page(std::string_view text, Expansion& expansion) {
    return PageReader(text, expansion).read();
}

}  // namespace opscope::dumps
