#include "analysis/repairs/float64_regions.h"

#include <numeric>

namespace opscope {
namespace {

class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

    std::uint32_t leader(std::uint32_t member) {
        while (parents_[member] != member) {
            parents_[member] = parents_[parents_[member]];
            member = parents_[member];
        }
        return member;
    }

    void unite(std::uint32_t first, std::uint32_t second) { parents_[leader(first)] = leader(second); }

private:
    std::vector<std::uint32_t> parents_;
};

/// Its operands and results, the edges of its bodies, and all of its formula, which people see as one node.
std::vector<Patch::Place> float64_around(const Model& model, GraphId graph, const Node& node) {
    std::vector<Patch::Place> places;
    const auto add = [&](GraphId owner, const std::vector<ValueId>& ids) {
        for (const ValueId id : ids) {
            if (id != kNone && model.graphs[owner].values[id].type.dtype == DType::Float64) {
                places.push_back({owner, id});
            }
        }
    };
    add(graph, node.inputs);
    add(graph, node.outputs);
    for (const Body& body : node.bodies) {
        const Graph& inner = model.graph_of(body);
        add(body.graph, inner.inputs);
        add(body.graph, inner.outputs);
        for (std::size_t step = 0; !body.is_cluster() && step < inner.nodes.size(); ++step) {
            add(body.graph, inner.nodes[step].outputs);
        }
    }
    return places;
}

}  // namespace

Float64Regions::Float64Regions(const Model& model) {
    for (const Graph& graph : model.graphs) {
        starts_.push_back(static_cast<std::uint32_t>(regions_.size()));
        regions_.resize(regions_.size() + graph.values.size(), kNone);
    }
    DisjointSets sets(regions_.size());
    const auto number = [&](Patch::Place place) { return starts_[place.graph] + place.index; };
    for (GraphId id = 0; id < model.graphs.size(); ++id) {
        const Graph& graph = model.graphs[id];
        for (const Node& node : graph.nodes) {
            const std::vector<Patch::Place> places = float64_around(model, id, node);
            for (const Patch::Place& place : places) {
                sets.unite(number(place), number(places[0]));
            }
        }
        for (const Update& update : graph.updates) {
            sets.unite(number({id, update.shared}), number({id, graph.outputs[update.output]}));
        }
    }
    std::vector<std::uint32_t> region_of_leader(regions_.size(), kNone);
    for (GraphId id = 0; id < model.graphs.size(); ++id) {
        for (ValueId value = 0; value < model.graphs[id].values.size(); ++value) {
            if (model.graphs[id].values[value].type.dtype != DType::Float64) {
                continue;
            }
            std::uint32_t& region = region_of_leader[sets.leader(number({id, value}))];
            if (region == kNone) {
                region = static_cast<std::uint32_t>(members_.size());
                members_.emplace_back();
            }
            regions_[number({id, value})] = region;
            members_[region].push_back({id, value});
        }
    }
}

}  // namespace opscope
