#include "analysis/diff/graph_match.h"

#include <algorithm>

#include "base/hash.h"
#include "dialects/binding.h"

namespace opscope {
namespace {

using Keys = std::array<std::vector<std::uint64_t>, 2>;

/// Equal keys are told apart by their order.
std::vector<std::uint64_t> numbered(std::vector<std::uint64_t> keys) {
    std::unordered_map<std::uint64_t, std::uint64_t> seen;
    for (std::uint64_t& key : keys) {
        key = Hash().add(key).add(seen[key]++).value();
    }
    return keys;
}

class ModelMatcher {
public:
    ModelMatcher(Signer& old_signer, Signer& new_signer) : signers_{&old_signer, &new_signer} {}

    GraphMatch match_top() {
        Keys keys;
        for (std::size_t side = 0; side < 2; ++side) {
            for (const ValueId input : model(side).top().inputs) {
                keys[side].push_back(Hash().add(model(side).top().values[input].name).value());
            }
        }
        return match({0, 0}, keys);
    }

private:
    const Model& model(std::size_t side) const { return signers_[side]->model(); }

    GraphMatch match(std::array<GraphId, 2> ids, const Keys& keys) {
        const std::array graphs{&model(0).graphs[ids[0]], &model(1).graphs[ids[1]]};
        GraphMatch result{ids[0], ids[1],
                          match_vertices(Skeleton(*signers_[0], *graphs[0], numbered(keys[0])),
                                         Skeleton(*signers_[1], *graphs[1], numbered(keys[1])))};
        const std::array makers{vertices_of_values(*graphs[0]), vertices_of_values(*graphs[1])};
        for (NodeIndex index = 0; index < graphs[1]->nodes.size(); ++index) {
            if (result.partners[1][index] == kNone) {
                continue;
            }
            const std::array nodes{&graphs[0]->nodes[result.partners[1][index]], &graphs[1]->nodes[index]};
            for (std::size_t body = 0; body < std::min(nodes[0]->bodies.size(), nodes[1]->bodies.size()); ++body) {
                if (has_graph_of_its_own(0, nodes[0]->bodies[body]) &&
                    has_graph_of_its_own(1, nodes[1]->bodies[body])) {
                    result.bodies[{index, body}] = match({nodes[0]->bodies[body].graph, nodes[1]->bodies[body].graph},
                                                         input_keys(graphs, nodes, body, makers, result.partners));
                }
            }
        }
        return result;
    }

    /// A cluster, or the core of a Blockwise that holds one.
    bool has_graph_of_its_own(std::size_t side, const Body& body) const {
        const auto has_cluster = [](const Node& node) { return std::ranges::any_of(node.bodies, &Body::is_cluster); };
        return body.is_cluster() ||
               (body.kind == BodyKind::Core && std::ranges::any_of(model(side).graph_of(body).nodes, has_cluster));
    }

    /// Inner inputs go by position, unless their number changed or they are captured; then by what feeds them.
    Keys input_keys(std::array<const Graph*, 2> graphs, std::array<const Node*, 2> nodes, std::size_t body,
                    const std::array<std::vector<Skeleton::Vertex>, 2>& makers, const Partners& partners) const {
        const std::array bindings{bind(model(0), *graphs[0], *nodes[0], body),
                                  bind(model(1), *graphs[1], *nodes[1], body)};
        // A dump lists the inputs of a Scan in the order of their use.
        const bool same_count = bindings[0].input_from.size() == bindings[1].input_from.size() &&
                                !nodes[0]->attributes.has("fed_by") && !nodes[1]->attributes.has("fed_by");
        Keys keys;
        for (std::size_t side = 0; side < 2; ++side) {
            const std::vector<std::uint32_t>& from = bindings[side].input_from;
            for (std::size_t position = 0; position < from.size(); ++position) {
                const bool by_position = same_count && position < from.size() - nodes[side]->bodies[body].captures;
                const auto maker =
                    by_position || from[position] == kNone ? kNone : makers[side][nodes[side]->inputs[from[position]]];
                const bool is_paired = maker != kNone && partners[side][maker] != kNone;
                if (is_paired) {
                    keys[side].push_back(side == 0 ? maker : partners[1][maker]);
                } else {
                    keys[side].push_back(kNone);
                }
            }
        }
        return keys;
    }

    std::array<Signer*, 2> signers_;
};

}  // namespace

GraphMatch match_models(Signer& old_signer, Signer& new_signer) {
    return ModelMatcher(old_signer, new_signer).match_top();
}

}  // namespace opscope
