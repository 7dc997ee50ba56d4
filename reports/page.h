#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace opscope {

/// Text that has to fit a number of lines. Its lists share the room that the rest leaves.
class Page {
public:
    /// Whole lines, which are always shown.
    void add(std::string text);
    /// Each item is whole lines. `noun` counts those that are left out: "more edit". Nothing for an empty list.
    void add_list(std::string opening, std::vector<std::string> items, std::string noun);

    /// Shows all for 0.
    std::string text(std::int64_t most_lines) const;

private:
    struct Section {
        std::string opening;
        std::vector<std::string> items;
        std::string noun;
    };

    /// By section.
    std::vector<std::size_t> items_that_fit(std::int64_t most_lines) const;

    std::vector<Section> sections_;
};

}  // namespace opscope
