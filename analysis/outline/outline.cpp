#include "analysis/outline/outline.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "analysis/outline/numbered_names.h"
#include "base/text.h"

namespace opscope {

PartId Outline::part_of(const NodePath& node) const {
    for (NodePath at = node; !at.empty(); at.pop_back()) {
        if (const auto found = part_of_.find(at); found != part_of_.end()) {
            return found->second;
        }
    }
    return 0;
}

std::optional<PartId> Outline::find(std::string_view path) const {
    const std::string ending = printable(path.starts_with('/') ? std::string(path) : "/" + std::string(path));
    std::vector<PartId> found;
    for (PartId id = 1; id < parts_.size(); ++id) {
        if (parts_[id].path == std::string_view(ending).substr(1)) {
            return id;
        }
        if (parts_[id].path.ends_with(ending)) {
            found.push_back(id);
        }
    }
    return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

bool Outline::is_within(PartId inner, PartId outer) const {
    while (inner != kNone && inner > outer) {
        inner = parts_[inner].parent;
    }
    return inner == outer;
}

PartId Outline::layer_of(PartId id) const {
    PartId layer = kNone;
    for (; id != kNone; id = parts_[id].parent) {
        layer = is_repeat_[id] ? id : layer;
    }
    return layer;
}

std::string Outline::title_of(PartId id) const {
    const Part& part = parts_[id];
    if (part.repeats == 1) {
        return part.name;
    }
    std::vector<std::string> names;
    bool has_namesake = false;
    for (const PartId sibling : parts_[part.parent].children) {
        if (parts_[sibling].twin == part.twin) {
            names.push_back(parts_[sibling].name);
        } else {
            has_namesake |= name_stem(parts_[sibling].name) == name_stem(part.name);
        }
    }
    return series_title(names, has_namesake);
}

std::string Outline::places(std::span<const NodePath> nodes, std::size_t most) const {
    constexpr std::size_t kMostPlaces = 3;
    std::vector<PartId> found;
    for (const NodePath& node : nodes) {
        found.push_back(part_of(node));
    }
    const auto depth_of = [&](PartId id) { return std::ranges::count(parts_[id].path, '/'); };
    std::vector<std::vector<std::string>> kinds;
    // Too many places give way to the parts around them.
    for (bool is_too_fine = true; is_too_fine;) {
        std::erase(found, 0);
        std::ranges::sort(found);
        found.erase(std::unique(found.begin(), found.end()), found.end());
        const auto lies_in_another = [&, all = found](PartId id) {
            PartId outer = parts_[id].parent;
            while (outer != 0 && !std::ranges::binary_search(all, outer)) {
                outer = parts_[outer].parent;
            }
            return outer != 0;
        };
        std::erase_if(found, lies_in_another);
        kinds.clear();
        std::map<std::string, std::size_t> kind_of_stem;
        std::int64_t deepest = 0;
        for (const PartId id : found) {
            const std::size_t kind = kind_of_stem.try_emplace(name_stem(parts_[id].path), kinds.size()).first->second;
            kinds.resize(kind_of_stem.size());
            kinds[kind].push_back(parts_[id].path);
            deepest = std::max(deepest, depth_of(id));
        }
        is_too_fine = deepest > 0 && (kinds.size() > kMostPlaces || join(kinds, ", ", merge_names).size() > most);
        for (PartId& id : found) {
            id = depth_of(id) == deepest ? parts_[id].parent : id;
        }
    }
    const std::size_t shown = std::min(kinds.size(), kMostPlaces);
    const std::string text = join(std::span(kinds).first(shown), ", ", merge_names);
    return shown == kinds.size() ? text : fmt::format("{} and {} more", text, kinds.size() - shown);
}

}  // namespace opscope
