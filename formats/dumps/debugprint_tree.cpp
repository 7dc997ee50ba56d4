#include "formats/dumps/debugprint_tree.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace opscope::dumps {
namespace {

/// Takes ".1" off "Scan{...}.1". A label that is a number is a constant.
std::uint32_t take_output(Line& line) {
    const std::size_t dot = line.label.rfind('.');
    const auto index = dot == std::string_view::npos ? std::nullopt : parse_integer(line.label.substr(dot + 1));
    if (!index || *index < 0 || *index > 10'000 || parse_real(line.label)) {
        return 0;
    }
    line.label = line.label.substr(0, dot);
    return static_cast<std::uint32_t>(*index);
}

class Gatherer {
public:
    explicit Gatherer(Expansion& expansion) : expansion_(expansion) {}

    /// Returns false when another graph starts here.
    bool add(Line line, int number) {
        number_ = number;
        if (!line.in_tree) {
            open_.clear();
            return in_inner_graphs_ ? add_header(line) : add_root(line);
        }
        while (open_.size() > 1 && open_.back().column >= line.column) {
            open_.pop_back();
        }
        if (open_.empty()) {
            throw InputError(fmt::format("line {}: the tree starts with a branch; its first line is missing", number));
        }
        if (in_inner_graphs_ && open_.size() == 1) {
            return add_inner_output(line);
        }
        Open& parent = open_.back();
        const Mention mention = note(line);
        Entry& reader = dump.entries[parent.entry];
        // Only the first listing of a node's inputs counts.
        if (!std::exchange(parent.has_children, true)) {
            parent.is_first = reader.inputs.empty();
        }
        reader.is_node = true;
        if (parent.is_first) {
            reader.inputs.push_back(mention);
        }
        open_.push_back({mention.entry, line.column});
        return true;
    }

    void start_inner_graphs() { in_inner_graphs_ = true; }

    /// PyTensor prints ··· under a node that it has shown before.
    void mark_elided() {
        if (!open_.empty()) {
            dump.entries[open_.back().entry].is_node = true;
        }
    }

    Dump dump;

private:
    struct Open {
        std::uint32_t entry;
        std::size_t column;
        bool has_children = false;
        bool is_first = false;
    };

    Mention note(Line line) {
        const std::string_view whole_label = line.label;
        const std::uint32_t output = take_output(line);
        const auto [found, is_new] = dump.by_id.emplace(line.id, static_cast<std::uint32_t>(dump.entries.size()));
        if (is_new) {
            dump.entries.push_back({line, number_});
        }
        Entry& entry = dump.entries[found->second];
        entry.is_node = entry.is_node || line.is_result;
        line.label = whole_label;  // the name of an input may end in .1 too
        entry.outputs.emplace(output, line);
        return {found->second, output};
    }

    bool add_root(const Line& line) {
        Line bare = line;
        take_output(bare);
        const auto known = dump.by_id.find(line.id);
        if (known != dump.by_id.end() && dump.entries[known->second].line.label != bare.label) {
            return false;
        }
        dump.roots.push_back(note(line));
        open_.push_back({dump.roots.back().entry, 0});
        return true;
    }

    bool add_header(const Line& line) {
        owners_.clear();
        for (const std::string_view id : split(line.id, ',')) {
            const auto owner = dump.by_id.find(trim(id));
            if (owner != dump.by_id.end() && dump.entries[owner->second].inner_outputs.empty()) {
                owners_.push_back(owner->second);
            }
        }
        open_.push_back({0, 0});
        return true;
    }

    bool add_inner_output(const Line& line) {
        if (!line.inner_output) {
            return false;
        }
        const Mention mention = note(line);
        expansion_.add(sizeof(Value) * owners_.size());
        for (const std::uint32_t owner : owners_) {
            dump.entries[owner].inner_outputs.push_back(mention);
        }
        open_.push_back({mention.entry, line.column});
        return true;
    }

    Expansion& expansion_;
    std::vector<Open> open_;
    std::vector<std::uint32_t> owners_;
    bool in_inner_graphs_ = false;
    int number_ = 0;
};

/// A Markdown quote puts > before every line, the first root too.
bool is_quoted(const std::vector<std::string_view>& lines) {
    const auto first = std::ranges::find_if(lines, [](std::string_view line) { return parse_line(line).has_value(); });
    return first != lines.end() && trim(*first).starts_with('>');
}

}  // namespace

Dump gather(std::string_view text, Expansion& expansion) {
    const std::vector<std::string_view> lines = split(text, '\n');
    const bool quoted_text = is_quoted(lines);
    Gatherer gatherer(expansion);
    std::string unfinished;  // an array prints over several lines, and only its last has the id
    for (std::size_t index = 0; index < lines.size(); ++index) {
        std::string_view content = lines[index];
        content.remove_prefix(quoted_text && trim(content).starts_with('>') ? content.find('>') + 1 : 0);
        const Line prefix = parse_prefix(content);
        auto line = parse_line(content);
        if (line && !line->in_tree && !unfinished.empty()) {
            line = parse_line(gatherer.dump.joined_lines.emplace_back(unfinished + " " + std::string(prefix.label)));
        }
        if (line) {
            unfinished.clear();
            if (!gatherer.add(*line, static_cast<int>(index + 1))) {
                gatherer.dump.second_graph_line = static_cast<int>(index + 1);
                break;
            }
        } else if (prefix.label.starts_with("Inner graphs")) {
            gatherer.start_inner_graphs();
            unfinished.clear();
        } else if (prefix.in_tree && (prefix.label == "···" || prefix.label == "...")) {
            gatherer.mark_elided();
        } else if (prefix.in_tree && contains(prefix.label, "[") && !gatherer.dump.roots.empty()) {
            unfinished = content.substr(0, content.find_last_not_of("\r ") + 1);
        }
    }
    return std::move(gatherer.dump);
}

}  // namespace opscope::dumps
