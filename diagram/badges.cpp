#include "diagram/badges.h"

#include <algorithm>

#include "base/text.h"

namespace opscope {

void add_badges(Diagram& diagram) {
    const std::vector<Finding>& findings = diagram.subject->overlay().findings;
    std::map<std::uint32_t, std::vector<std::uint32_t>> by_box;
    for (std::uint32_t index = 0; index < findings.size(); ++index) {
        const Finding& finding = findings[index];
        for (const NodePath& path : finding.members.empty() ? std::span(&finding.node, 1) : finding.members) {
            const ElementId id = diagram.hierarchy().find(path);
            if (id == kNone || diagram.box_of[id] == kNone) {
                continue;
            }
            std::vector<std::uint32_t>& shown = by_box[diagram.box_of[id]];
            if (shown.empty() || shown.back() != index) {
                shown.push_back(index);
            }
        }
    }
    for (const auto& [box, shown] : by_box) {
        const auto severity_of = [&](std::uint32_t index) { return findings[index].severity; };
        diagram.boxes[box].badge = badge_text(shown);
        diagram.boxes[box].badge_color = diagram.theme().of(severity_of(std::ranges::max(shown, {}, severity_of)));
    }
}

std::string badge_text(std::span<const std::uint32_t> findings) {
    // Enough for any choice among the six findings that a picture lists.
    constexpr std::size_t kMostRuns = 4;
    std::vector<std::string> runs;
    while (!findings.empty() && runs.size() < kMostRuns) {
        std::size_t length = 1;
        while (length < findings.size() && findings[length] == findings[0] + length) {
            ++length;
        }
        const bool is_range = length > 2;
        const std::string first = std::to_string(findings[0] + 1);
        runs.push_back(is_range ? first + "–" + std::to_string(findings[0] + length) : first);
        findings = findings.subspan(is_range ? length : 1);
    }
    return join(runs, ",") + (findings.empty() ? "" : "+");
}

Size badge_size(std::string_view text) {
    constexpr double kHeight = 17;
    return {std::max(kHeight, text_width(text, kBadgeFont) + 8), kHeight};
}

double badge_room(const Box& box) {
    return box.badge.empty() ? 0 : badge_size(box.badge).width + 2;
}

Rect badge_rect(const Diagram& diagram, std::uint32_t index) {
    const Box& box = diagram.boxes[index];
    const Rect& rect = diagram.layout.boxes[index];
    const Size size = badge_size(box.badge);
    Point corner{rect.right() - size.width - 4, rect.centre().y - size.height / 2};
    if (box.shape == Shape::Cluster) {
        corner = diagram.layout.titles[index] + Point{kTitleIndent + text_size(box).width + 2, -1.5};
    } else if (box.shape != Shape::Ellipse) {
        corner.y = std::min(corner.y, rect.y + 3);
    }
    return {corner.x, corner.y, size.width, size.height};
}

}  // namespace opscope
