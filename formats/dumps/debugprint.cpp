#include "formats/dumps/debugprint.h"

#include <algorithm>
#include <unordered_set>

#include <fmt/core.h>

#include "analysis/check.h"
#include "base/error.h"
#include "base/text.h"
#include "formats/dumps/debugprint_tree.h"
#include "formats/dumps/printed.h"
#include "formats/node_order.h"
#include "formats/theano/op_fields.h"
#include "graph/profile.h"
#include "graph/validate.h"

namespace opscope {
namespace {

using dumps::Entry;
using dumps::Mention;

/// The position in "i2" or "*2-<type>", which is how inputs of inner graphs print.
std::optional<std::int64_t> inner_position(std::string_view label) {
    const bool starred = label.starts_with('*');
    return starred || label.starts_with('i')
               ? parse_integer(label.substr(1, starred ? label.find('-') - 1 : label.size()))
               : std::nullopt;
}

class Builder {
public:
    Builder(const dumps::Dump& dump, const Limits& limits, Expansion& expansion)
        : dump_(dump), limits_(limits), expansion_(expansion) {}

    Model build() {
        model_.graphs.emplace_back();
        Graph top = read_graph(dump_.roots, nullptr, 0).graph;
        model_.graphs[0] = std::move(top);
        if (!profile_.nodes.empty()) {
            profile_.notes.emplace_back("the dump gives total times, not the number of calls");
            model_.recorded_profile = std::make_shared<const Profile>(std::move(profile_));
        }
        return std::move(model_);
    }

private:
    struct Built {
        Graph graph;
        Attribute::List fed_by;
    };

    struct Reachable {
        std::vector<std::uint32_t> nodes;
        std::vector<std::uint32_t> leaves;
    };

    /// Nodes come in the dump's own order where it has one, so that ids match its numbers.
    Reachable reach(const std::vector<Mention>& outputs) {
        Reachable found;
        std::unordered_set<std::uint32_t> seen;
        for (std::vector<Mention> stack(outputs.rbegin(), outputs.rend()); !stack.empty();) {
            const std::uint32_t index = stack.back().entry;
            const Entry& entry = dump_.entries[index];
            stack.pop_back();
            if (seen.insert(index).second) {
                (entry.is_node ? found.nodes : found.leaves).push_back(index);
                stack.insert(stack.end(), entry.inputs.rbegin(), entry.inputs.rend());
            }
        }
        check_node_count(values_read_ += std::ssize(seen), limits_);
        std::ranges::stable_sort(found.nodes, {}, [&](std::uint32_t index) { return dump_.entries[index].line.order; });
        std::unordered_map<std::uint32_t, std::uint32_t> position;
        for (const std::uint32_t index : found.nodes) {
            position.emplace(index, position.size());
        }
        std::vector<std::vector<std::uint32_t>> needs(found.nodes.size());
        for (std::size_t at = 0; at < needs.size(); ++at) {
            for (const Mention& input : dump_.entries[found.nodes[at]].inputs) {
                if (dump_.entries[input.entry].is_node) {
                    needs[at].push_back(position.at(input.entry));
                }
            }
        }
        NodeOrder sorted = order_nodes(needs);
        if (sorted.cycle) {
            throw InputError(fmt::format("line {}: this node is part of a cycle; are two dumps mixed?",
                                         dump_.entries[found.nodes[*sorted.cycle]].line_number));
        }
        std::ranges::transform(sorted.order, sorted.order.begin(), [&](std::uint32_t at) { return found.nodes[at]; });
        found.nodes = std::move(sorted.order);
        return found;
    }

    /// Which input of the Scan the dump's `-> [id X]` points at.
    Attribute outer_position(const Entry& owner, std::string_view id) const {
        const auto outer = dump_.by_id.find(id);
        const auto at = outer == dump_.by_id.end() ? owner.inputs.end()
                                                   : std::ranges::find(owner.inputs, outer->second, &Mention::entry);
        return at == owner.inputs.end() ? Attribute() : Attribute(at - owner.inputs.begin());
    }

    ValueId add_leaf(const Entry& entry, const Entry* owner, Built& built) const {
        const dumps::Line& line = entry.outputs.begin()->second;
        Value value = dumps::parse_printed_leaf(line.label, dumps::parse_printed_type(line.type));
        if (value.kind == ValueKind::Input && owner != nullptr) {
            // Inputs that nothing reads are not printed, but they keep the others in their places.
            const auto position = inner_position(line.label);
            while (position > std::ssize(built.graph.inputs) && position < 2 * std::ssize(owner->inputs) + 64) {
                expansion_.add(built.graph.values[built.graph.add_input("", {})]);
                built.fed_by.emplace_back();
            }
            value.name = position ? "" : value.name;
            built.fed_by.push_back(outer_position(*owner, line.outer_id));
        }
        expansion_.add(value);
        return built.graph.add_leaf(std::move(value));
    }

    void add_body(const Entry& entry, Node& node, std::int64_t depth) {
        const std::string_view scalar_op = node.attributes.peek_text("scalar_op");
        const bool scalar =
            !scalar_op.empty() || node.op == "Composite" || node.op == "ScalarLoop" || contains(node.op, "CAReduce");
        const BodyKind kind = scalar ? BodyKind::Scalar : node.op == "Scan" ? BodyKind::Loop : BodyKind::Call;
        Built inner = read_graph(entry.inner_outputs, &entry, depth + 1, scalar);
        if (kind == BodyKind::Loop) {
            node.attributes.set("fed_by", std::move(inner.fed_by));
        }
        node.attributes.erase("formula");
        node.bodies.push_back({kind, static_cast<GraphId>(model_.graphs.size())});
        model_.graphs.push_back(std::move(inner.graph));
    }

    void add_results(const Entry& entry, Graph& graph) const {
        const Node& node = graph.nodes.back();
        std::size_t count = entry.outputs.rbegin()->first + 1;
        if (!node.bodies.empty() && node.bodies[0].kind != BodyKind::Loop) {
            count = std::max(count, entry.inner_outputs.size());
        }
        for (std::uint32_t output = 0; output < count; ++output) {
            const auto line = entry.outputs.find(output);
            const dumps::Line shown = line != entry.outputs.end() ? line->second : dumps::Line();
            // The outputs of a Composite are named o0, o1 only for printing.
            const bool is_numbered = shown.name.starts_with('o') && parse_integer(shown.name.substr(1));
            graph.add_result(dumps::parse_printed_type(shown.type), is_numbered ? "" : std::string(shown.name));
            expansion_.add(graph.values.back());
        }
    }

    Built read_graph(const std::vector<Mention>& outputs, const Entry* owner, std::int64_t depth, bool scalar = false) {
        check_nesting(depth, limits_);
        Reachable found = reach(outputs);
        Built built;
        Graph& graph = built.graph;
        std::unordered_map<std::uint32_t, std::uint32_t> ids;
        const auto value_of = [&](const Mention& mention) {
            const std::uint32_t id = ids.at(mention.entry);
            return dump_.entries[mention.entry].is_node ? graph.nodes[id].outputs[mention.output] : id;
        };
        std::ranges::stable_sort(found.leaves, {}, [&](std::uint32_t index) {
            return owner != nullptr ? inner_position(dump_.entries[index].line.label).value_or(INT64_MAX) : 0;
        });
        for (const std::uint32_t index : found.leaves) {
            ids[index] = add_leaf(dump_.entries[index], owner, built);
        }
        for (const std::uint32_t index : found.nodes) {
            const Entry& entry = dump_.entries[index];
            const bool has_scalar_type = dumps::parse_printed_type(entry.line.type).kind == TypeKind::Scalar;
            Node node = dumps::parse_printed_op(entry.line.label, scalar || has_scalar_type);
            std::ranges::transform(entry.inputs, std::back_inserter(node.inputs), value_of);
            if (!entry.inner_outputs.empty()) {
                add_body(entry, node, depth);
            }
            if (!node.inputs.empty()) {
                theano::add_class_views(node);
            }
            ids[index] = static_cast<NodeIndex>(graph.nodes.size());
            if (entry.line.seconds && owner == nullptr) {
                profile_.nodes.push_back({{ids[index]}, node.op, 1, *entry.line.seconds});
                profile_.seconds_per_call += *entry.line.seconds;
            }
            expansion_.add(graph.nodes.emplace_back(std::move(node)));
            add_results(entry, graph);
        }
        std::ranges::transform(outputs, std::back_inserter(graph.outputs), value_of);
        return built;
    }

    const dumps::Dump& dump_;
    const Limits& limits_;
    Expansion& expansion_;
    Model model_{.format = "debugprint", .cannot_run = std::string(dumps::kCannotRun)};
    Profile profile_{.origin = ProfileOrigin::Recorded, .calls = 1};
    std::int64_t values_read_ = 0;
};

}  // namespace

bool looks_like_debugprint(std::string_view text) {
    return std::ranges::any_of(split(text.substr(0, 4 << 20), '\n'),
                               [](std::string_view line) { return dumps::parse_line(line).has_value(); });
}

Model read_debugprint(std::string_view text, const Limits& limits) {
    Expansion expansion(limits, text.size());
    const dumps::Dump dump = dumps::gather(text, expansion);
    if (dump.roots.empty()) {
        throw InputError("the dump has only inner graphs; paste it from its first line");
    }
    Model model = Builder(dump, limits, expansion).build();
    if (dump.second_graph_line > 0) {
        model.notes.push_back(
            fmt::format("another graph starts near line {}; only the first was read", dump.second_graph_line));
    }
    if (!has_types(model)) {
        model.notes.emplace_back("the dump has no types, so float64 cannot be checked; print it with print_type=True");
    }
    return model;
}

}  // namespace opscope
