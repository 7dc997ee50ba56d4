#include "formats/dumps/debugprint_tree.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace opscope::dumps {
namespace {

/// Each `add` returns false when another graph starts at its line.
class Gatherer {
public:
    explicit Gatherer(Expansion& expansion) : expansion_(expansion) {}

    bool add(const Line& line) {
        switch (line.role) {
            case Role::Heading: in_inner_graphs_ = true; return true;
            case Role::BodyName: next_body_ = line.label; return true;
            case Role::Elision: mark_elided(); return true;
            case Role::Root: return in_inner_graphs_ ? add_header(line) : add_root(line);
            case Role::Input: return add_input(line);
            default: return add_branch(line);
        }
    }

    Dump dump;

private:
    struct Open {
        std::uint32_t entry;
        std::size_t column;
        bool has_children = false;
        bool is_first = false;  ///< only the first listing of a node's operands counts
    };

    void mark_elided() {
        if (!open_.empty() && open_.back().entry != kNone) {
            dump.entries[open_.back().entry].is_node = true;
        }
    }

    Mention note(const Line& line) {
        const auto [op, output] = split_output(line.label);
        const auto [found, is_new] = dump.by_id.emplace(line.id, static_cast<std::uint32_t>(dump.entries.size()));
        if (is_new) {
            dump.entries.emplace_back(Entry{line}).line.label = op;
        }
        Entry& entry = dump.entries[found->second];
        entry.is_node = entry.is_node || line.name || line.order;
        entry.outputs.emplace(output, line);  // whole, since the name of an input may end in .1 too
        if (!line.outer_id.empty()) {
            dump.listings.back().outer_ids.emplace(found->second, line.outer_id);
        }
        return {found->second, output};
    }

    /// The listing that an input or an output belongs to.
    Listing& listing() {
        if (next_body_) {
            expansion_.add(sizeof(Graph) * owners_.size());
            for (const std::uint32_t owner : owners_) {
                dump.entries[owner].bodies.push_back(dump.listings.size());
            }
            dump.listings.push_back({*next_body_});
            next_body_.reset();
        }
        return dump.listings.back();
    }

    void add_output(const Line& line) {
        std::vector<Mention>& outputs = listing().outputs;
        outputs.push_back(note(line));
        open_.push_back({outputs.back().entry, line.column});
    }

    bool add_input(const Line& line) {
        Listing& graph = listing();
        if (!graph.outputs.empty()) {
            return false;
        }
        graph.inputs.push_back(note(line));
        return true;
    }

    bool add_root(const Line& line) {
        const auto known = dump.by_id.find(line.id);
        if (known != dump.by_id.end() && dump.entries[known->second].line.label != split_output(line.label).op) {
            return false;
        }
        open_.clear();
        add_output(line);
        return true;
    }

    bool add_header(const Line& line) {
        owners_.clear();
        for (const std::string_view id : split(line.id, ',')) {
            const auto owner = dump.by_id.find(trim(id));
            if (owner != dump.by_id.end() && dump.entries[owner->second].bodies.empty()) {
                owners_.push_back(owner->second);
            }
        }
        open_ = {{kNone, 0}};
        next_body_ = "";
        return true;
    }

    bool add_branch(const Line& line) {
        while (open_.size() > 1 && open_.back().column >= line.column) {
            open_.pop_back();
        }
        if (open_.empty()) {
            throw InputError(
                fmt::format("line {}: the tree starts with a branch; its first line is missing", line.number));
        }
        Open& parent = open_.back();
        if (parent.entry == kNone) {
            if (line.role == Role::InnerOutput) {
                add_output(line);
            }
            return line.role == Role::InnerOutput;
        }
        const Mention mention = note(line);
        Entry& reader = dump.entries[parent.entry];
        if (!parent.has_children) {
            parent.has_children = true;
            parent.is_first = reader.inputs.empty();
        }
        reader.is_node = true;
        if (parent.is_first) {
            reader.inputs.push_back(mention);
        }
        open_.push_back({mention.entry, line.column});
        return true;
    }

    Expansion& expansion_;
    std::vector<Open> open_;  ///< the lines above the current one in its tree; a header has no entry
    std::vector<std::uint32_t> owners_;
    std::optional<std::string_view> next_body_;  ///< the name of the inner graph that the next line starts
    bool in_inner_graphs_ = false;
};

}  // namespace

Dump gather(const std::vector<Line>& lines, Expansion& expansion) {
    Gatherer gatherer(expansion);
    for (const Line& line : lines) {
        if (!gatherer.add(line)) {
            gatherer.dump.second_graph_line = line.number;
            break;
        }
    }
    return std::move(gatherer.dump);
}

}  // namespace opscope::dumps
