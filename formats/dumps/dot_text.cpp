#include "formats/dumps/dot_text.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include <cgraph.h>
#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "dialects/validate.h"
#include "formats/cgraph_lock.h"

namespace opscope::dumps {
namespace {

std::size_t token_length(std::string_view text) {
    if (text[0] == '"') {
        std::size_t at = 1;
        while (at < text.size() && text[at] != '"') {
            at += text[at] == '\\' ? 2 : 1;
        }
        return std::min(at + 1, text.size());
    }
    if (text.starts_with("//") || text.starts_with("/*")) {
        const std::string_view end = text[1] == '/' ? "\n" : "*/";
        return std::min(std::min(text.find(end, 2), text.size()) + end.size(), text.size());
    }
    const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    return std::max<std::size_t>(std::ranges::find_if_not(text, in_word) - text.begin(), 1);
}

/// Refuses the DOT that costs cgraph the square of its size. d3viz writes none of it.
void refuse_costly_forms(std::string_view text) {
    constexpr std::size_t kMostKeys = 256;  // each takes room in every node and edge
    std::unordered_set<std::string_view> keys;
    std::string_view last;
    bool in_attributes = false;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view token = rest.substr(0, token_length(rest));
        rest.remove_prefix(token.size());
        if (trim(token).empty() || (token.size() > 1 && token[0] == '/')) {
            continue;
        }
        in_attributes = token == "[" || (in_attributes && token != "]");
        if (token == "=") {
            keys.insert(last);
        }
        const bool joins_groups = !in_attributes && (token == "," || (last == "}" && token == "-") ||
                                                     (last == ">" && (token == "{" || to_lower(token) == "subgraph")));
        if (joins_groups || keys.size() > kMostKeys) {
            throw InputError(
                fmt::format("line {}: this DOT file is not one that d3viz wrote: it has {}",
                            1 + std::count(text.begin(), rest.begin(), '\n'),
                            joins_groups ? "a statement about a group of nodes" : "hundreds of kinds of attribute"));
        }
        last = token;
    }
}

/// Renames node n11 to n11_3 inside the third subgraph, whose path is then clusters[3].
std::string qualify_ids(std::string_view text, const Limits& limits, UnpackBudget& budget,
                        std::vector<std::string>& clusters) {
    std::string qualified;
    std::vector<std::size_t> open;
    std::string_view last_word;
    bool in_attributes = false;
    while (!text.empty()) {
        const std::string_view token = text.substr(0, token_length(text));
        const std::string_view word = token.size() > 2 && token[0] == '"' ? token.substr(1, token.size() - 2) : token;
        text.remove_prefix(token.size());
        in_attributes = token == "[" || (in_attributes && token != "]");
        if (!in_attributes && token == "{") {
            check_nesting(std::ssize(open), limits);
            clusters.push_back(open.empty() ? "" : clusters[open.back()] + "/" + std::string(last_word));
            budget.add(clusters.back().size());
            open.push_back(clusters.size() - 1);
        } else if (!in_attributes && token == "}" && !open.empty()) {
            open.pop_back();
        }
        const bool is_id = !in_attributes && !open.empty() && word.starts_with('n') && parse_integer(word.substr(1));
        qualified += is_id ? std::string(word) + "_" + std::to_string(open.back()) : std::string(token);
        last_word = trim(token).empty() ? last_word : word;
    }
    return qualified;
}

std::string attribute(void* object, std::string name) {
    const char* value = agget(object, name.data());
    return value != nullptr ? value : "";
}

[[noreturn]] void fail_with_last_error() {
    const std::unique_ptr<char, void (*)(void*)> message(aglasterr(), std::free);
    const std::string_view text = message ? trim(message.get()) : "it holds no graph";
    throw InputError("not valid DOT: " + shorten(printable(text), 200) +
                     " (d3viz writes broken DOT for names that hold quotes or backslashes)");
}

DotNode read_node(Agnode_t* node, const std::vector<std::string>& clusters) {
    const std::string name = agnameof(node);
    const std::size_t mark = name.rfind('_');
    const auto cluster = static_cast<std::size_t>(parse_integer(name.substr(mark + 1)).value_or(-1));
    DotNode read{name.substr(0, mark), cluster < clusters.size() ? clusters[cluster] : ""};
    for (const char* key : {"node_type", "apply_op", "label", "dtype", "fillcolor", "profile", "subg",
                            "subg_map_inputs", "subg_map_outputs"}) {
        read.attributes[key] = attribute(node, key);
    }
    return read;
}

}  // namespace

std::vector<DotNode> parse_dot(std::string_view text, const Limits& limits, UnpackBudget& budget) {
    refuse_costly_forms(text);
    std::vector<std::string> clusters;
    const std::string qualified = qualify_ids(text, limits, budget, clusters);
    const auto lock = lock_cgraph();
    agseterr(AGMAX);
    agreadline(1);
    const std::unique_ptr<Agraph_t, int (*)(Agraph_t*)> graph(agmemread(qualified.c_str()), agclose);
    if (!graph) {
        fail_with_last_error();
    }
    std::vector<DotNode> nodes;
    std::unordered_map<Agnode_t*, std::uint32_t> indices;
    for (Agnode_t* node = agfstnode(graph.get()); node != nullptr; node = agnxtnode(graph.get(), node)) {
        indices.emplace(node, nodes.size());
        const DotNode& read = nodes.emplace_back(read_node(node, clusters));
        budget.add(read.cluster.size());
        for (const auto& [key, value] : read.attributes) {
            budget.add(value.size());  // a default is stated once
        }
    }
    for (Agnode_t* node = agfstnode(graph.get()); node != nullptr; node = agnxtnode(graph.get(), node)) {
        for (Agedge_t* edge = agfstin(graph.get(), node); edge != nullptr; edge = agnxtin(graph.get(), edge)) {
            DotEdge read{indices.at(agtail(edge)), attribute(edge, "label"), attribute(edge, "color")};
            budget.add(read.label.size() + read.colour.size());
            nodes[indices.at(node)].in_edges.push_back(std::move(read));
        }
    }
    return nodes;
}

}  // namespace opscope::dumps
