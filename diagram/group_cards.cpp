#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "analysis/outline/numbered_names.h"
#include "base/text.h"
#include "diagram/card_text.h"
#include "diagram/contents.h"
#include "diagram/op_cards.h"

namespace opscope {
namespace {

constexpr std::size_t kMostNames = 4;
/// A group with more ops is not described by one weight, or by its ops in place of its modules.
constexpr std::size_t kSmallGroup = 16;

/// The members of a mere sequence, such as "block.0" and "block.1", say nothing of what they do.
bool are_telling(const std::vector<std::string>& names) {
    const auto stem_of = [](const std::string& name) { return name_stem(name.substr(0, name.find('/'))); };
    return std::ranges::any_of(names, [&](const std::string& name) { return stem_of(name) != stem_of(names.front()); });
}

/// Stands for a few named things, and for what lies between them.
std::string span_of(const std::vector<std::string>& names) {
    constexpr std::size_t kLongest = 40;
    const std::string first = shorten(names.front(), kLongest);
    if (names.size() == 1) {
        return first + ", …";
    }
    return first + (names.size() == 2 ? ", " : " … ") + shorten(names.back(), kLongest);
}

class GroupCardWriter {
public:
    GroupCardWriter(const Diagram& diagram, const ShortTypes& types)
        : diagram_(diagram), subject_(*diagram.subject), hierarchy_(diagram.hierarchy()), types_(types) {}

    void write(Box& box) const {
        const Element& element = hierarchy_.elements[box.element];
        const std::string title =
            box.repeats.empty() ? group_title(hierarchy_, box.element) : repeats_title(hierarchy_, box.repeats);
        if (box.shape == Shape::Cluster) {
            add_line(box, title, kTitleFont);
        } else if (element.nodes_inside == 0 && !element.has_frame()) {
            write_values(box);
        } else {
            write_folded(box, title);
        }
    }

private:
    void write_values(Box& box) const {
        const Element& element = hierarchy_.elements[box.element];
        const std::span<const ElementId> members = hierarchy_.members(box.element);
        add_line(box, fmt::format("{} ({})", group_title(hierarchy_, box.element), format_count(std::ssize(members))),
                 kLabelFont);
        if (!element.title.ends_with('*')) {
            add_names(box, names_inside(hierarchy_, box.element));
            return;
        }
        std::vector<std::string> types;
        for (const ElementId id : members) {
            const std::string type = types_.text(hierarchy_.value_of(id)->type);
            if (types.size() < kMostNames && std::ranges::count(types, type) == 0) {
                types.push_back(type);
            }
        }
        add_line(box, types.size() < kMostNames ? join(types, ", ") : "types vary");
    }

    static void add_names(Box& box, std::vector<std::string> names) {
        if (names.size() > kMostNames + 1) {
            names[kMostNames - 1] = "…";
            names[kMostNames] = names.back();
            names.resize(kMostNames + 1);
        }
        std::ranges::transform(names, names.begin(), [](const std::string& name) { return shorten(name, 34); });
        add_items(box, names, ", ");
    }

    /// A group with no name goes by the names inside it, or else by its ops.
    void write_folded(Box& box, const std::string& title) const {
        const bool is_series = hierarchy_.elements[box.element].group == GroupKind::Series;
        const ElementId sample = is_series ? hierarchy_.members(box.element).front() : box.element;
        const Element& element = hierarchy_.elements[box.element];
        const bool has_title = is_series || element.has_frame() || !element.title.empty();
        std::vector<ElementId> ops = main_ops(hierarchy_, sample);
        const std::string weight = only_weight(ops);
        // The lines on the changes name the ops that came and went.
        std::erase_if(ops, [&](ElementId id) {
            return has_title && (change_kind_at(subject_, id) == ChangeKind::Removed ||
                                 change_kind_at(subject_, id) == ChangeKind::Added);
        });
        const std::vector<std::string> names = names_inside(hierarchy_, sample);
        if (has_title) {
            add_line(box, title, kTitleFont);
        } else if (!names.empty()) {
            add_line(box, span_of(names), kTitleFont);
        }
        const bool lists_names = has_title && are_telling(names) && !are_of_ops(names, ops);
        if (lists_names) {
            add_names(box, names);
        } else {
            std::vector<std::string> facts{ops_text(hierarchy_, ops), weight};
            if (box.lines.empty()) {
                add_line(box, facts.front(), kLabelFont);
                facts.front() = source_lines(ops);
            }
            std::erase(facts, "");
            add_items(box, facts, "  ");
        }
        if (const ElementId series = chief_series(hierarchy_, sample); series != kNone) {
            const std::string repeated = group_title(hierarchy_, series);
            const auto shows_it = [&](const TextLine& line) { return contains(line.text, repeated); };
            add_line(box, std::ranges::any_of(box.lines, shows_it) ? "" : "mostly " + repeated);
        }
    }

    /// Modules that are called "conv1" and "relu" say less than a count of their ops.
    bool are_of_ops(const std::vector<std::string>& names, std::span<const ElementId> ops) const {
        std::set<std::string> op_names;
        for (const ElementId id : ops.size() <= kSmallGroup ? ops : std::span<const ElementId>()) {
            op_names.insert(to_lower(hierarchy_.node_of(id)->op));
        }
        const auto is_of_op = [&](const std::string& name) { return op_names.contains(to_lower(name_stem(name))); };
        return 2 * std::ranges::count_if(names, is_of_op) > std::ssize(names);
    }

    /// The size of the one matrix or kernel among a few ops.
    std::string only_weight(std::span<const ElementId> ops) const {
        std::vector<std::string> weights;
        for (const ElementId id : ops.size() <= kSmallGroup ? ops : std::span<const ElementId>()) {
            weights.push_back(change_kind_at(subject_, id) == ChangeKind::Removed ? ""
                                                                                  : chief_weight(diagram_, types_, id));
        }
        std::erase(weights, "");
        return weights.size() == 1 ? weights.front() : "";
    }

    /// "model.py:12–19", if the user's lines lie in one file.
    std::string source_lines(std::span<const ElementId> ops) const {
        std::set<std::pair<std::string_view, int>> lines;
        for (const ElementId id : ops) {
            const Node& node = *hierarchy_.node_of(id);
            // A scope says more, and the line is then often only that of the export.
            if (const Frame* frame = hierarchy_.model().source(node.trace); frame != nullptr && node.scope.empty()) {
                lines.emplace(frame->file, frame->line);
            }
        }
        if (lines.empty() || lines.begin()->first != lines.rbegin()->first) {
            return "";
        }
        const auto [file, first] = *lines.begin();
        const std::string place = fmt::format("{}:{}", shorten(printable(file.substr(file.rfind('/') + 1)), 28), first);
        return lines.size() == 1 ? place : fmt::format("{}–{}", place, lines.rbegin()->second);
    }

    const Diagram& diagram_;
    const Subject& subject_;
    const Hierarchy& hierarchy_;
    const ShortTypes& types_;
};

}  // namespace

void write_group_card(const Diagram& diagram, const ShortTypes& types, Box& box) {
    GroupCardWriter(diagram, types).write(box);
}

}  // namespace opscope
