#include "formats/dumps/debugprint.h"

#include <algorithm>
#include <unordered_set>

#include <fmt/core.h>

#include "analysis/check.h"
#include "base/error.h"
#include "base/text.h"
#include "dialects/theano/ops.h"
#include "dialects/validate.h"
#include "formats/dumps/debugprint_ids.h"
#include "formats/dumps/debugprint_tree.h"
#include "formats/dumps/printed.h"
#include "formats/node_order.h"
#include "formats/theano/held_graphs.h"
#include "formats/theano/op_fields.h"
#include "graph/profile.h"

namespace opscope {
namespace {

using dumps::Entry;
using dumps::Listing;
using dumps::Mention;

/// The position in "i2" or "*2-<type>", which is how inputs of inner graphs print.
std::optional<std::int64_t> inner_position(std::string_view label) {
    if (label.starts_with('*')) {
        return parse_integer(label.substr(1, label.find('-') - 1));
    }
    return label.starts_with('i') ? parse_integer(label.substr(1)) : std::nullopt;
}

Type type_of(const dumps::Line& line) {
    Type type = dumps::parse_printed_type(line.type);
    if (line.type.empty() && !line.shape.empty()) {
        type.shape = dumps::parse_printed_shape(line.shape);
    }
    return type;
}

BodyKind body_kind(const Node& node, const Listing& listing) {
    if (!listing.name.empty()) {
        return theano::named_body_kind(node.op);
    }
    if (node.attributes.has("scalar_op") || node.op == "Composite" || node.op == "ScalarLoop" ||
        contains(node.op, "CAReduce")) {
        return BodyKind::Scalar;
    }
    return node.op == "Scan" ? BodyKind::Loop : BodyKind::Call;
}

class Builder {
public:
    Builder(const dumps::Dump& dump, const Limits& limits, Expansion& expansion)
        : dump_(dump), limits_(limits), expansion_(expansion) {}

    Model build() {
        model_.graphs.emplace_back();
        Graph top = read_graph(dump_.listings[0], nullptr, 0).graph;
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
    Reachable reach(const Listing& listing) {
        Reachable found;
        std::unordered_set<std::uint32_t> seen;
        std::vector<Mention> stack(listing.outputs.rbegin(), listing.outputs.rend());
        stack.insert(stack.end(), listing.inputs.rbegin(), listing.inputs.rend());
        expansion_.add(sizeof(Value) * stack.size());
        while (!stack.empty()) {
            const std::uint32_t index = stack.back().entry;
            const Entry& entry = dump_.entries[index];
            stack.pop_back();
            if (seen.insert(index).second) {
                (entry.is_node ? found.nodes : found.leaves).push_back(index);
                stack.insert(stack.end(), entry.inputs.rbegin(), entry.inputs.rend());
            }
        }
        values_read_ += std::ssize(seen);
        check_node_count(values_read_, limits_);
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
                                         dump_.entries[found.nodes[*sorted.cycle]].line.number));
        }
        std::ranges::transform(sorted.order, sorted.order.begin(), [&](std::uint32_t at) { return found.nodes[at]; });
        found.nodes = std::move(sorted.order);
        return found;
    }

    /// Which input of the Scan the dump's `-> [id X]` points at.
    Attribute outer_position(const Entry& owner, const Listing& listing, std::uint32_t input) const {
        const auto id = listing.outer_ids.find(input);
        if (id == listing.outer_ids.end() || !dump_.by_id.contains(id->second)) {
            return {};
        }
        const auto at = std::ranges::find(owner.inputs, dump_.by_id.at(id->second), &Mention::entry);
        return at == owner.inputs.end() ? Attribute() : Attribute(at - owner.inputs.begin());
    }

    ValueId add_leaf(std::uint32_t index, const Listing& listing, const Entry* owner, Built& built) const {
        const dumps::Line& line = dump_.entries[index].outputs.begin()->second;
        Value value = dumps::parse_printed_leaf(line.label, type_of(line));
        if (value.kind == ValueKind::Input && owner != nullptr) {
            // Inputs that nothing reads are not printed, but they keep the others in their places.
            const auto position = inner_position(line.label);
            while (position > std::ssize(built.graph.inputs) && position < 2 * std::ssize(owner->inputs) + 64) {
                expansion_.add(built.graph.values[built.graph.add_input("", {})]);
                built.fed_by.emplace_back();
            }
            value.name = position ? "" : value.name;
            built.fed_by.push_back(outer_position(*owner, listing, index));
        }
        expansion_.add(value);
        return built.graph.add_leaf(std::move(value));
    }

    void add_body(const Entry& entry, const Listing& listing, Node& node, std::int64_t depth) {
        const BodyKind kind = body_kind(node, listing);
        Built inner = read_graph(listing, &entry, depth + 1, kind == BodyKind::Scalar);
        if (kind == BodyKind::Loop) {
            node.attributes.set("fed_by", std::move(inner.fed_by));
        }
        node.attributes.erase("formula");
        node.bodies.push_back({kind, static_cast<GraphId>(model_.graphs.size()), std::string(listing.name)});
        model_.graphs.push_back(std::move(inner.graph));
    }

    void add_results(const Entry& entry, Graph& graph) const {
        const Node& node = graph.nodes.back();
        std::size_t count = std::size_t{entry.outputs.rbegin()->first} + 1;
        for (const Body& body : node.bodies) {
            const bool gives_results = body.name.empty() ? body.kind != BodyKind::Loop : body.kind == BodyKind::Branch;
            if (gives_results) {
                count = std::max(count, model_.graph_of(body).outputs.size());
            }
        }
        check_node_count(static_cast<std::int64_t>(count), limits_);
        for (std::uint32_t output = 0; output < count; ++output) {
            const auto line = entry.outputs.find(output);
            const dumps::Line shown = line != entry.outputs.end() ? line->second : dumps::Line();
            // The outputs of a Composite are named o0, o1 only for printing.
            const std::string_view name = shown.name.value_or("");
            const bool is_numbered = name.starts_with('o') && parse_integer(name.substr(1));
            graph.add_result(type_of(shown), is_numbered ? "" : std::string(name));
            expansion_.add(graph.values.back());
        }
    }

    Built read_graph(const Listing& listing, const Entry* owner, std::int64_t depth, bool scalar = false) {
        check_nesting(depth, limits_);
        Reachable found = reach(listing);
        Built built;
        Graph& graph = built.graph;
        std::unordered_map<std::uint32_t, std::uint32_t> ids;
        const auto value_of = [&](const Mention& mention) {
            const std::uint32_t id = ids.at(mention.entry);
            return dump_.entries[mention.entry].is_node ? graph.nodes[id].outputs[mention.output] : id;
        };
        if (owner != nullptr && listing.inputs.empty()) {
            std::ranges::stable_sort(found.leaves, {}, [&](std::uint32_t index) {
                return inner_position(dump_.entries[index].line.label).value_or(INT64_MAX);
            });
        }
        for (const std::uint32_t index : found.leaves) {
            ids[index] = add_leaf(index, listing, owner, built);
        }
        for (const std::uint32_t index : found.nodes) {
            const Entry& entry = dump_.entries[index];
            const bool has_scalar_type = dumps::parse_printed_type(entry.line.type).kind == TypeKind::Scalar;
            Node node = dumps::parse_printed_op(entry.line.label, scalar || has_scalar_type);
            std::ranges::transform(entry.inputs, std::back_inserter(node.inputs), value_of);
            for (const std::size_t body : entry.bodies) {
                add_body(entry, dump_.listings[body], node, depth);
            }
            theano::name_objective(node);
            if (!node.inputs.empty()) {
                dialects::theano::add_implied_view(node);
            }
            ids[index] = static_cast<NodeIndex>(graph.nodes.size());
            if (entry.line.seconds && owner == nullptr) {
                profile_.nodes.push_back({{ids[index]}, node.op, 1, *entry.line.seconds});
                profile_.seconds_per_call += *entry.line.seconds;
            }
            expansion_.add(graph.nodes.emplace_back(std::move(node)));
            add_results(entry, graph);
        }
        std::ranges::transform(listing.outputs, std::back_inserter(graph.outputs), value_of);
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
    constexpr std::size_t kSearched = 4 << 20;
    return dumps::has_graph_lines(text.substr(0, kSearched));
}

Model read_debugprint(std::string_view text, const Limits& limits, Expansion& expansion) {
    dumps::Page page = dumps::read_page(text, expansion);
    if (!page.has_ids) {
        dumps::invent_ids(page);
    }
    const dumps::Dump dump = dumps::gather(page.lines, expansion);
    if (dump.listings[0].outputs.empty()) {
        throw InputError("the dump shows no output of its graph; paste it whole, from its first line");
    }
    Model model = Builder(dump, limits, expansion).build();
    if (dump.second_graph_line > 0) {
        model.notes.push_back(
            fmt::format("another graph starts near line {}; only the first was read", dump.second_graph_line));
    }
    if (!page.has_ids) {
        model.notes.emplace_back(
            "the dump has no ids, so nodes or inputs that print alike may be mistaken for each other; print it with "
            "ids");
    }
    const auto is_cut = [](const Entry& entry) { return entry.is_node && entry.inputs.empty(); };
    if (const auto cut = std::ranges::find_if(dump.entries, is_cut); cut != dump.entries.end()) {
        model.notes.push_back(
            fmt::format("line {} shows a node with no inputs; `depth` or `stop_on_name` may have cut the graph there",
                        cut->line.number));
    }
    if (!has_types(model)) {
        model.notes.emplace_back("the dump has no types, so float64 cannot be checked; print it with print_type=True");
    }
    return model;
}

}  // namespace opscope
