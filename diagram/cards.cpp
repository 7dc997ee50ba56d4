// The text of each box in the style of cards.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include <fmt/core.h>

#include "analysis/outline/numbered_names.h"
#include "analysis/rates.h"
#include "base/text.h"
#include "diagram/contents.h"
#include "diagram/label_text.h"
#include "diagram/op_cards.h"
#include "diagram/steps.h"

namespace opscope {
namespace {

constexpr double kCardWidth = 270;
constexpr Font kStrongFont{kSmallFont.pixels, true};
constexpr std::size_t kLongestCardLine = 200;
constexpr std::size_t kMostNames = 4;
/// The card of a group with no more ops names them all.
constexpr std::size_t kFewOps = 3;
constexpr std::size_t kMostDifferences = 3;
/// A group with more ops is not described by one weight, or by which ops came and went.
constexpr std::size_t kSmallGroup = 16;

void add_line(Box& box, std::string_view text, Font font = kSmallFont) {
    // Lines are of even length, and one word is broken only when it is very long.
    const std::string shown = shorten(text, kLongestCardLine);
    const double whole = text_width(shown, font);
    const double even = std::min(whole / std::ceil(whole / kCardWidth + 1e-6) + 60, kCardWidth);
    for (const std::string& line : wrap_text(shown, font, contains(shown, " ") ? even : 1.25 * kCardWidth)) {
        box.lines.push_back({std::string(trim(line)), font});
    }
}

/// Breaks lines between the items where it can.
void add_items(Box& box, std::span<const std::string> items, std::string_view separator) {
    std::string line;
    for (const std::string& item : items) {
        const std::string longer = line.empty() ? item : fmt::format("{}{}{}", line, separator, item);
        if (!line.empty() && text_width(longer, kSmallFont) > kCardWidth - 6) {
            add_line(box, line + std::string(trim(separator)));
            line = item;
        } else {
            line = longer;
        }
    }
    add_line(box, line);
}

/// Each side of an arrow is cut by itself, so that both always show.
void add_difference(Box& box, std::string_view text, Font font) {
    constexpr std::string_view kArrow = " → ";
    constexpr std::size_t kLongestSide = 96;
    const std::size_t arrow = text.find(kArrow);
    if (arrow == std::string_view::npos) {
        add_line(box, text, font);
        return;
    }
    add_line(box, shorten(text.substr(0, arrow), kLongestSide) + shorten(text.substr(arrow), kLongestSide), font);
}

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

class CardWriter {
public:
    explicit CardWriter(Diagram& diagram)
        : diagram_(diagram),
          subject_(*diagram.subject),
          hierarchy_(diagram.hierarchy()),
          types_(hierarchy_.model()),
          merged_(diagram.stand_in.size(), diagram.stand_in.size(),
                  [&](ElementId id) { return diagram.stand_in[id] == id ? kNone : diagram.stand_in[id]; }) {}

    void run() {
        for (Box& box : diagram_.boxes) {
            if (box.is_element()) {
                write(box);
            }
        }
        if (std::ranges::any_of(diagram_.boxes, [](const Box& box) { return !box.tally.empty(); })) {
            diagram_.key += "+N counts the helper nodes in a card, such as shape arithmetic. ";
        }
        if (std::ranges::any_of(diagram_.boxes, [](const Box& box) { return !box.repeats.empty(); })) {
            diagram_.key += "Figures in a block marked ×N are sums over its repeats.";
        }
    }

private:
    void write(Box& box) const {
        const Element& element = hierarchy_.elements[box.element];
        if (element.kind == ElementKind::Op) {
            write_op(box);
        } else if (element.is_group) {
            write_group(box);
        } else {
            const bool is_numbers =
                element.kind == ElementKind::Constant && hierarchy_.value_of(box.element)->name.empty();
            add_line(box, is_numbers ? round_numbers(element.title) : element.title, kLabelFont);
            add_line(box, types_.text(hierarchy_.value_of(box.element)->type));
        }
        if (box.lines.empty()) {
            box.lines.push_back({"?", kLabelFont});
        }
        add_figures(box);
        add_changes(box);
    }

    void write_op(Box& box) const {
        const Element& element = hierarchy_.elements[box.element];
        std::vector<ElementId> twins;
        std::int64_t helpers = 0;
        for (const ElementId id : merged_[box.element]) {
            const Element& other = hierarchy_.elements[id];
            if (other.kind == ElementKind::Op && other.host == kNone) {
                twins.push_back(id);
            }
            helpers += other.kind == ElementKind::Op && other.host == box.element ? 1 : 0;
        }
        OpCard card = op_card(diagram_, types_, box.element, twins);
        const std::string times = box.repeats.empty() ? "" : " ×" + format_count(std::ssize(box.repeats));
        const bool names_its_op = card.details.empty() && to_lower(name_stem(element.title)) == to_lower(card.title);
        if (element.title.empty() || names_its_op) {
            add_line(box, card.title + times, element.is_group || !times.empty() ? kTitleFont : kLabelFont);
        } else {
            add_line(box, box.repeats.empty() ? element.title : repeats_title(hierarchy_, box.repeats), kTitleFont);
            card.details.insert(card.details.begin(), card.title);
        }
        box.tally = helpers > 0 ? "+" + format_count(helpers) : "";
        add_items(box, card.details, "  ");
        if (box.shape == Shape::Folded) {
            add_line(box, ops_text(hierarchy_, main_ops(hierarchy_, box.element)));
        }
        add_variety(box);
        if (diagram_.view.shows_ids) {
            // The frames around it show the scopes in its name.
            const Node& node = *hierarchy_.node_of(box.element);
            const std::string name = node.scope.empty() ? node.name : node.name.substr(node.name.rfind('/') + 1);
            add_line(box, "#" + path_text(hierarchy_.path_of(box.element)) + " " + printable(name));
        }
    }

    void write_group(Box& box) const {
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
        add_variety(box);
    }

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
            return has_title && (change_kind(id) == ChangeKind::Removed || change_kind(id) == ChangeKind::Added);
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
            weights.push_back(change_kind(id) == ChangeKind::Removed ? "" : chief_weight(diagram_, types_, id));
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

    void add_variety(Box& box) const {
        const ElementId series = box.repeats.empty() ? box.element : hierarchy_.elements[box.element].parent;
        if (hierarchy_.elements[series].sizes_vary) {
            add_line(box, "sizes vary; those of the first are shown");
        }
    }

    /// The speed of a product, or else the rate at which a single op moved memory.
    std::string rate_text(const Box& box) const {
        const Costs* costs = subject_.costs();
        if (costs == nullptr || box.shape == Shape::Cluster || !costs->guess().empty()) {
            return "";
        }
        double in_products = 0;
        for (const ElementId id : main_ops(hierarchy_, box.element)) {
            in_products += subject_.marks(id).multiply_adds > 0 ? subject_.marks(id).seconds : 0;
        }
        const bool is_mostly_products =
            box.shape == Shape::Card || 4 * in_products > 3 * subject_.marks(box.element).seconds;
        if (box.marks.multiply_adds > 0 && is_mostly_products) {
            return " · " + with_unit(2 * box.marks.multiply_adds / box.marks.seconds, "FLOP/s");
        }
        const auto bytes =
            box.marks.profile != nullptr ? rates_of(*costs, *box.marks.profile).bytes_per_second : std::nullopt;
        return bytes ? " · " + with_unit(*bytes, "B/s") : "";
    }

    /// "most in SolveTriangular", if one kind of op takes over half of a group's time.
    std::string slowest_text(ElementId group) const {
        const std::vector<ElementId> ops = main_ops(hierarchy_, group);
        std::map<std::string_view, double> seconds;
        for (const ElementId id : ops) {
            seconds[hierarchy_.node_of(id)->op] += hierarchy_.elements[id].is_group ? 0 : subject_.marks(id).seconds;
        }
        if (ops.size() <= kFewOps) {
            return "";
        }
        const auto& [op, most] = *std::ranges::max_element(seconds, {}, [](const auto& entry) { return entry.second; });
        return 2 * most > subject_.marks(group).seconds ? "most in " + shorten(printable(op), 40) : "";
    }

    void add_figures(Box& box) const {
        const Marks& marks = box.marks;
        const ColorBy color = diagram_.view.color;
        const bool is_of_cost = color == ColorBy::MultiplyAdds || color == ColorBy::Parameters;
        const bool is_summed = box.shape == Shape::Folded || !box.repeats.empty();
        if (is_of_cost || (is_summed && !subject_.overlay().profile)) {
            add_line(box, cost_text(marks), is_of_cost ? kStrongFont : kSmallFont);
        } else if (marks.is_timed && color == ColorBy::Memory) {
            add_line(box, format_bytes(marks.bytes), kStrongFont);
        } else if (marks.is_timed) {
            const bool is_hot = subject_.percent_of_time(marks) >= 5;
            add_line(box, time_text(subject_, marks) + (is_hot ? rate_text(box) : ""),
                     is_hot ? kStrongFont : kSmallFont);
            add_line(box, is_hot && box.shape == Shape::Folded ? slowest_text(box.element) : "");
        }
        if (marks.profile != nullptr && !marks.profile->fused_op.empty()) {
            add_line(box, "ran as " + shorten(printable(marks.profile->fused_op), 40) + ", for " +
                              plural(std::ssize(marks.profile->replaced), "node"));
        }
        if (marks.profile != nullptr && subject_.overlay().profile->origin != ProfileOrigin::Recorded &&
            (subject_.total().on_device || marks.falls_back)) {
            add_line(box,
                     marks.profile->fallback ? "falls back to the host" : "on " + printable(marks.profile->device));
        }
    }

    std::optional<ChangeKind> change_kind(ElementId id) const {
        const ChangeMark* change = subject_.marks(id).change;
        return change != nullptr ? std::optional(change->kind) : std::nullopt;
    }

    static void add_change(Box& box, const ChangeMark& change) {
        const std::string text = sign_of(change.kind) + change_text(change);
        const std::vector<std::string_view> differences = split(text, ';');
        for (const std::string_view difference :
             std::span(differences).first(std::min(differences.size(), kMostDifferences))) {
            add_difference(box, trim(difference), change.kind == ChangeKind::Followed ? kSmallFont : kStrongFont);
        }
        if (differences.size() > kMostDifferences) {
            add_line(box, fmt::format("and {} more", differences.size() - kMostDifferences));
        }
    }

    void add_changes(Box& box) const {
        if (box.marks.change != nullptr) {
            add_change(box, *box.marks.change);
            const auto differs = [&](ElementId twin) {
                const ChangeMark* other = subject_.marks(twin).change;
                return hierarchy_.elements[twin].host == kNone && other != nullptr &&
                       other->summary != box.marks.change->summary;
            };
            add_line(box, std::ranges::any_of(merged_[box.element], differs) ? "in the first repeat; the others differ"
                                                                             : "");
        } else if (box.marks.changes > 0 && box.shape == Shape::Card) {
            add_line(box, plural(box.marks.changes, "change") + " in its helpers", kStrongFont);
        } else if (box.marks.changes > 0 && box.shape == Shape::Folded) {
            add_changes_inside(box);
        }
    }

    void add_changes_inside(Box& box) const {
        std::map<ChangeKind, std::vector<ElementId>> by_kind;
        for (const ElementId id : main_ops(hierarchy_, box.element)) {
            if (const auto kind = change_kind(id)) {
                by_kind[*kind].push_back(id);
            }
        }
        const std::size_t lines = box.lines.size();
        for (const ChangeKind kind : {ChangeKind::Removed, ChangeKind::Added}) {
            if (by_kind.contains(kind)) {
                add_line(box, sign_of(kind) + ops_text(hierarchy_, by_kind[kind]), kStrongFont);
            }
        }
        const std::vector<ElementId>& edited = by_kind[ChangeKind::Changed];
        if (edited.size() == 1 && merged_[box.element].empty()) {
            add_change(box, *subject_.marks(edited.front()).change);
        } else if (!edited.empty()) {
            add_line(box, "changed: " + ops_text(hierarchy_, edited), kStrongFont);
        }
        if (box.lines.size() == lines) {
            add_line(box, plural(box.marks.changes, "node") + (box.marks.edits > 0 ? " changed" : " followed"));
        }
    }

    Diagram& diagram_;
    const Subject& subject_;
    const Hierarchy& hierarchy_;
    ShortTypes types_;
    Buckets merged_;  ///< by element: the others that it stands in for
};

}  // namespace

void diagram_steps::write_cards(Diagram& diagram) {
    CardWriter(diagram).run();
}

}  // namespace opscope
