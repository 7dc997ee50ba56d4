#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "dialects/manual.h"
#include "reports/details.h"

// What the files that make Details share.
namespace opscope::details {

/// The most rows of a list.
inline constexpr std::size_t kMostRows = 40;

/// These take any text, and make it printable.
DetailText plain(std::string_view text);
DetailText faint(std::string_view text);

/// Gathers rows into sections.
class Writer {
public:
    Writer(const Subject& of_subject, Contents of_contents)
        : subject(of_subject), hierarchy(of_subject.hierarchy()), contents(of_contents) {}

    const Subject& subject;
    const Hierarchy& hierarchy;
    const Contents contents;
    Details details;

    /// Printable, in at most `most` characters.
    std::string label(ElementId id, std::size_t most) const;
    DetailText link(ElementId id) const;
    DetailText type_of(const Value& value) const;

    void row(std::vector<DetailText> name, std::vector<DetailText> value = {});
    /// Adds nothing for an empty text.
    void fact(std::string_view name, std::string_view text);
    void manual_page(const std::optional<ManualPage>& page);
    /// Calls `add_row` for the first few of a list, and then says how many more there are.
    template <class Items, class AddRow>
    void list(const Items& items, const AddRow& add_row) {
        const std::size_t count = std::ranges::size(items);
        for (std::size_t index = 0; index < std::min(count, kMostRows); ++index) {
            add_row(items[index]);
        }
        count_left_out(count);
    }
    /// Sets the rows gathered so far under a heading. A section without rows is left out.
    void section(std::string_view heading);

private:
    void count_left_out(std::size_t count);

    std::vector<DetailRow> rows_;
};

// Each adds rows or sections.

/// In details_model.cpp.
void write_summary(Writer& out);
/// In details_node.cpp: its inputs, attributes and results.
void write_operands(Writer& out, ElementId op);
/// In details_group.cpp: the values that enter and leave it.
void write_boundary(Writer& out, ElementId group);
/// The ops among these elements, the most used first.
void write_op_counts(Writer& out, std::span<const ElementId> elements);
/// In details_marks.cpp.
void write_time(Writer& out, ElementId id);
void write_verdicts(Writer& out, ElementId id);
void write_figures(Writer& out, ElementId id);
void write_origin(Writer& out, ElementId id);

/// As many as take a few lines.
std::string first_elements(const Array& array);
/// Whether it is a scalar, or as short as a shape or a list of axes.
bool is_setting(const Array& array);

}  // namespace opscope::details
