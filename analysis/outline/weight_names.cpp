#include "analysis/outline/weight_names.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "base/text.h"

namespace opscope::outline {
namespace {

constexpr std::string_view kSeparators = "./_";

/// Not one that an exporter made up, such as "onnx::MatMul_12" or "val_7".
bool is_telling(std::string_view name) {
    const std::string_view words = name.substr(0, name.find_last_not_of("0123456789_") + 1);
    const bool starts_with_letter = !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0;
    return starts_with_letter && words.find_first_of(kSeparators) != std::string_view::npos && !contains(name, "::");
}

/// The first and the last of some names in the alphabet, which share what all of them share.
struct NameSpan {
    std::string_view first;
    std::string_view last;
    std::int64_t count = 0;

    void add(const NameSpan& other) {
        if (other.count > 0) {
            first = count == 0 ? other.first : std::min(first, other.first);
            last = std::max(last, other.last);
            count += other.count;
        }
    }

    /// Up to and with the last separator that they share.
    std::string_view prefix() const {
        const std::string_view shared = first.substr(0, std::ranges::mismatch(first, last).in1 - first.begin());
        const std::size_t dot = shared.find_last_of("./");
        // "mlp.c_" is no name, but "net/conv1_" is.
        const bool is_dotted = dot != std::string_view::npos && shared[dot] == '.';
        return shared.substr(0, (is_dotted ? dot : shared.find_last_of(kSeparators)) + 1);
    }
};

class WeightNamer {
public:
    WeightNamer(const Graph& graph, Blocks& found) : graph_(graph), found_(found), spans_(found.blocks.size()) {}

    void run() {
        for (BlockId id = 0; id < found_.blocks.size(); ++id) {
            collect(id);
        }
        for (const auto& [name, block] : owners_) {
            names_.push_back(name);
        }
        std::vector<std::string_view> outer(found_.blocks.size());
        outer.back() = spans_.back().count > 1 ? spans_.back().prefix() : "";
        for (auto id = static_cast<BlockId>(found_.blocks.size()); id-- > 0;) {
            const std::string_view shown = name(id, outer[id]);
            for (const BlockId child : found_.blocks[id].children) {
                outer[child] = shown;
            }
        }
    }

private:
    void collect(BlockId id) {
        const Block& block = found_.blocks[id];
        for (const BlockId child : block.children) {
            spans_[id].add(spans_[child]);
        }
        if (block.node == kNone) {
            return;
        }
        for (const ValueId input : graph_.nodes[block.node].inputs) {
            if (found_.roles.is_weight(graph_, input)) {
                const std::string& name = graph_.values[stored_source(graph_, found_.roles, input)].name;
                if (is_telling(name) && owners_.try_emplace(name, id).second) {
                    spans_[id].add({name, name, 1});
                }
            }
        }
    }

    bool is_only_prefix_of(std::string_view prefix, const NameSpan& span) const {
        const auto start = [&](std::string_view name) { return name.substr(0, prefix.size()); };
        return std::ssize(std::ranges::equal_range(names_, prefix, {}, start)) == span.count;
    }

    /// Returns the prefix that the blocks inside need not repeat.
    std::string_view name(BlockId id, std::string_view outer) {
        Block& block = found_.blocks[id];
        const std::string_view prefix = spans_[id].prefix();
        const bool takes_name =
            block.kind == BlockKind::Repeat || block.kind == BlockKind::Region || block.kind == BlockKind::Layer;
        // A region that only leads up to one layer, or on from it, leaves the name to that layer.
        const auto holds_all = [&](BlockId child) {
            const Block& inner = found_.blocks[child];
            return inner.kind == BlockKind::Layer && found_.blocks[inner.children.front()].has_weights &&
                   spans_[child].count == spans_[id].count;
        };
        const bool defers = block.kind == BlockKind::Region && std::ranges::any_of(block.children, holds_all);
        if (!takes_name || defers || prefix.size() <= outer.size() + 1 || !is_only_prefix_of(prefix, spans_[id])) {
            return outer;
        }
        std::size_t start = outer.size();
        if (start > 1 && prefix.find_first_not_of("0123456789", start) == prefix.size() - 1) {
            start = prefix.find_last_of("./", start - 2) + 1;  // a number alone is no name
        }
        block.name = prefix.substr(start, prefix.size() - start - 1);
        return prefix;
    }

    const Graph& graph_;
    Blocks& found_;
    std::vector<NameSpan> spans_;  ///< by block
    std::map<std::string_view, BlockId> owners_;
    std::vector<std::string_view> names_;  ///< sorted
};

}  // namespace

void name_by_weights(const Graph& graph, Blocks& found) {
    WeightNamer(graph, found).run();
}

}  // namespace opscope::outline
