#include "formats/yaml/node_extras.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "graph/recording.h"

namespace opscope::yaml {
namespace {

using RecordedArrays = std::vector<std::shared_ptr<const Array>>;

std::vector<ScopeShare> read_shares(const Item& map) {
    std::vector<ScopeShare> shares;
    double whole = 0;
    for (const auto& [scope, item] : map.entries()) {
        const std::optional<double> share = parse_real(item.text());
        if (!share || !(*share > 0 && *share <= 1)) {
            item.fail("a share is a number above 0, and at most 1");
        }
        shares.push_back({scope.text(), *share});
        whole += *share;
    }
    // Files round them.
    if (shares.size() < 2 || std::abs(whole - 1) > 0.02) {
        map.fail("`shares` takes two scopes or more, whose shares sum to 1");
    }
    const double scale = std::abs(whole - 1) > 1e-9 ? whole : 1;
    for (ScopeShare& part : shares) {
        part.share /= scale;
    }
    std::ranges::stable_sort(shares, std::greater(), &ScopeShare::share);
    return shares;
}

RecordedArrays read_recorded_arrays(const Item& list, const Graph& graph, const std::vector<ValueId>& ids,
                                    ValueReader& values) {
    const std::vector<const Item*> items = list.items();
    if (items.size() != ids.size()) {
        list.fail(
            fmt::format("the node has {} here, but the recording has {}", plural(ids.size(), "value"), items.size()));
    }
    RecordedArrays arrays;
    for (const Item* item : items) {
        const ValueId id = ids[arrays.size()];
        const auto& array = arrays.emplace_back(item->is_null() ? nullptr : values.read_typed_array(*item));
        if (!array || id == kNone) {
            continue;
        }
        const Type& type = graph.values[id].type;
        if (array->dtype() != type.dtype || (type.shape && type.rank() != std::ssize(array->shape()))) {
            item->fail(fmt::format("the recorded {} does not fit the value's type, {}", to_string(array->type()),
                                   printable(to_string(type))));
        }
    }
    return arrays;
}

/// A time differs from one dump to the next, so the exporter keeps it out of the text, in the file of arrays.
double read_seconds(const Item& item, const ValueReader& values) {
    std::optional<double> seconds = parse_real(item.text());
    if (const Array* stored = values.stored(item.text()); !seconds) {
        const bool is_number = stored != nullptr && stored->is_numeric() && stored->size() == 1;
        seconds = is_number ? stored->real_at(0) : 0;
    }
    if (!std::isfinite(*seconds) || *seconds < 0) {
        item.fail("`seconds` takes a time that is finite and not negative");
    }
    return *seconds;
}

std::string recorded_arrays_text(const RecordedArrays& arrays, ValueWriter& values) {
    return join(arrays, ", ", [&](const auto& array) { return array ? values.attribute(*array) : "null"; });
}

}  // namespace

void read_node_extras(const Item& item, const Graph& graph, ValueReader& values, Node& node) {
    node.scope = item.text_of("scope");
    if (const Item* shares = item.find("shares")) {
        if (!node.scope.empty()) {
            shares->fail("a node has either `scope` or `shares`");
        }
        node.shares = read_shares(*shares);
        node.scope = node.shares.front().scope;
    }
    if (const Item* recorded = item.find("recorded")) {
        recorded->allow_keys({"in", "out", "seconds"});
        node.recording = std::make_shared<const Recording>(
            Recording{read_recorded_arrays(recorded->at("in"), graph, node.inputs, values),
                      read_recorded_arrays(recorded->at("out"), graph, node.outputs, values),
                      read_seconds(recorded->at("seconds"), values)});
    }
}

std::string write_node_extras(const Node& node, ValueWriter& values) {
    const auto entry = [](const ScopeShare& part) { return scalar(part.scope) + ": " + format_real(part.share); };
    std::string keys =
        node.shares.empty() ? text_key("scope", node.scope) : ", shares: {" + join(node.shares, ", ", entry) + "}";
    if (const Recording* recording = node.recording.get()) {
        const std::string inputs = recorded_arrays_text(recording->inputs, values);
        const std::string outputs = recorded_arrays_text(recording->outputs, values);
        keys += fmt::format(", recorded: {{in: [{}], out: [{}], seconds: {}}}", inputs, outputs,
                            format_real(recording->seconds));
    }
    return keys;
}

}  // namespace opscope::yaml
