// The part of HierarchyBuilder that follows the variables of a PyMC model.

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "analysis/outline/name_scopes.h"
#include "analysis/outline/numbered_names.h"
#include "analysis/variables/words.h"
#include "base/text.h"
#include "diagram/hierarchy_builder.h"

namespace opscope {
namespace {

/// So many variables of one kind whose names differ only in a number, as a loop makes them, share a card.
constexpr std::size_t kFewestInFamily = 6;
/// A longer list of ops is cut into quarters, so that a page can show a part of it.
constexpr std::size_t kLongestOpList = 32;

/// By variable, its parents that the model has.
outline::Dag dependencies_of(const StatisticalModel& model) {
    std::map<std::string_view, outline::Vertex> earlier;
    outline::Dag dag;
    for (const ModelVariable& variable : model.variables) {
        std::vector<outline::Vertex>& sources = dag.sources.emplace_back();
        for (const std::string& parent : variable.parents) {
            if (const auto found = earlier.find(parent); found != earlier.end()) {
                sources.push_back(found->second);
            }
        }
        earlier.emplace(variable.name, dag.size() - 1);
    }
    return dag;
}

/// By variable: the same text for the members of a family, and none for the others.
std::vector<std::string> families_of(const StatisticalModel& model) {
    std::vector<std::string> keys;
    std::map<std::string, std::size_t> counts;
    for (const ModelVariable& variable : model.variables) {
        keys.push_back(name_stem(variable.name) + " " + std::string(role_word(variable.role)) + " " +
                       variable.distribution);
        ++counts[keys.back()];
    }
    for (std::string& key : keys) {
        key = counts[key] >= kFewestInFamily ? key : "";
    }
    return keys;
}

/// By variable. A family whose members differ in size would be torn by their plates, and gets none.
std::vector<std::string> plates_of(const StatisticalModel& model, const std::vector<std::string>& families) {
    std::vector<std::string> plates;
    std::map<std::string_view, std::set<std::string>> by_family;
    for (const ModelVariable& variable : model.variables) {
        by_family[families[plates.size()]].insert(axes_text(variable));
        plates.push_back(axes_text(variable));
    }
    for (std::size_t at = 0; at < plates.size(); ++at) {
        plates[at] = !families[at].empty() && by_family[families[at]].size() > 1 ? "" : plates[at];
    }
    return plates;
}

}  // namespace

/// What lies in one variable's card.
struct HierarchyBuilder::VariableContents {
    std::vector<ValueId> inputs;
    std::array<std::vector<NodeIndex>, 2> halves;  ///< the main nodes of the density and of the gradient
    std::vector<std::size_t> outputs;              ///< positions
};

/// By variable, and last what serves none.
std::vector<HierarchyBuilder::VariableContents> HierarchyBuilder::contents_of_variables() const {
    const std::vector<ModelVariable>& variables = scope_.model().statistical->variables;
    std::map<std::string_view, std::size_t> by_name;
    std::map<std::string_view, std::size_t> by_input;
    for (std::size_t at = 0; at < variables.size(); ++at) {
        by_name.emplace(variables[at].name, at);
        by_input.emplace(variables[at].role == VariableRole::Data ? variables[at].name : variables[at].input, at);
    }
    by_input.erase("");
    const auto place_in = [&](const auto& places, std::string_view name) {
        const auto found = places.find(name);
        return found != places.end() ? found->second : variables.size();
    };
    const auto place_of = [&](std::string_view scope) { return place_in(by_name, scope.substr(0, scope.rfind('/'))); };
    // What serves many alike, such as the sum of all densities, lies with the last of them.
    const auto owner_of = [&](NodeIndex index) {
        const Node& node = graph_.nodes[index];
        std::size_t owner = place_of(node.scope);
        if (!node.shares.empty() && node.shares[0].share <= 0.5) {
            for (const ScopeShare& share : node.shares) {
                owner = std::max(owner, place_of(share.scope));
            }
        }
        return owner;
    };
    std::vector<VariableContents> contents(variables.size() + 1);
    for (const ValueId id : graph_.inputs) {
        const std::size_t owner = place_in(by_input, graph_.values[id].name);
        if (owner < variables.size() || blocks_->roles.of_value[id] == outline::Content::Data) {
            contents[owner].inputs.push_back(id);
        }
    }
    for (const NodeIndex node : blocks_->nodes_in(static_cast<outline::BlockId>(blocks_->blocks.size() - 1))) {
        contents[owner_of(node)].halves[is_gradient_scope(graph_.nodes[node].scope) ? 1 : 0].push_back(node);
    }
    for (std::size_t position = 0; position < graph_.outputs.size(); ++position) {
        const NodeIndex maker = graph_.values[graph_.outputs[position]].producer;
        // A constant, such as the gradient of a flat prior, is not worth a card of its own.
        const std::size_t last = variables.size() - 1;
        contents[maker != kNone ? owner_of(blocks_->host_of[maker]) : last].outputs.push_back(position);
    }
    return contents;
}

void HierarchyBuilder::add_op_list(std::span<const NodeIndex> nodes, ElementId parent) {
    if (nodes.size() <= kLongestOpList) {
        for (const NodeIndex node : nodes) {
            add_card({.node = node}, parent);
        }
        return;
    }
    for (std::size_t quarter = 0; quarter < 4; ++quarter) {
        const std::size_t first = nodes.size() * quarter / 4;
        const Element stretch{
            .kind = ElementKind::Scope, .is_group = true, .parent = parent, .group = GroupKind::Stretch};
        add_op_list(nodes.subspan(first, nodes.size() * (quarter + 1) / 4 - first), add(stretch));
    }
}

void HierarchyBuilder::add_variable_contents(const VariableContents& contents, ElementId card) {
    for (const ValueId id : contents.inputs) {
        if (source_[id] == kNone) {
            add_leaf(id, card);
        }
    }
    for (const std::size_t half : {0U, 1U}) {
        if (!contents.halves[half].empty()) {
            const std::string title(half == 0 ? kDensityScope : kGradientScope);
            add_op_list(contents.halves[half],
                        add({.kind = ElementKind::Scope, .is_group = true, .parent = card, .title = title}));
        }
    }
    for (const std::size_t position : contents.outputs) {
        add_output(position, card);
    }
}

/// A plate that a path leaves and enters again becomes several, as any scope does.
void HierarchyBuilder::add_variables() {
    const StatisticalModel& model = *scope_.model().statistical;
    const outline::Dag dag = dependencies_of(model);
    const std::vector<std::string> families = families_of(model);
    const std::vector<std::string> plates = plates_of(model, families);
    outline::ScopeTree tree;
    std::vector<outline::ScopeId> scope_of;
    for (outline::Vertex at = 0; at < dag.size(); ++at) {
        const outline::ScopeId plate = plates[at].empty() ? 0 : tree.child(0, plates[at]);
        scope_of.push_back(families[at].empty() ? plate : tree.child(plate, families[at]));
    }
    const std::vector<outline::Vertex> order = group_by_scope(tree, dag, scope_of, outline::Tear::OnlyWhatIsRead).order;

    const auto add_group = [&](GroupKind kind, ElementId parent, std::string title, std::uint32_t variable) {
        return add({.kind = ElementKind::Scope,
                    .is_group = true,
                    .parent = parent,
                    .title = std::move(title),
                    .group = kind,
                    .variable = variable});
    };
    const std::vector<VariableContents> contents = contents_of_variables();
    std::vector<ElementId> cards(dag.size());
    ElementId plate = kNone;
    ElementId family = kNone;
    for (std::size_t place = 0; place < order.size(); ++place) {
        const outline::Vertex at = order[place];
        if (place == 0 || plates[order[place - 1]] != plates[at]) {
            plate = plates[at].empty() ? kNone : add_group(GroupKind::Plate, kNone, plates[at], kNone);
        }
        if (place == 0 || scope_of[order[place - 1]] != scope_of[at]) {
            const bool has_kin =
                !families[at].empty() && place + 1 < order.size() && scope_of[order[place + 1]] == scope_of[at];
            family = has_kin
                         ? add_group(GroupKind::Family, plate, printable(name_stem(model.variables[at].name)) + "*", at)
                         : plate;
        }
        cards[at] = add_group(GroupKind::Variable, family, printable(model.variables[at].name), at);
        add_variable_contents(contents[at], cards[at]);
        for (const outline::Vertex parent : dag.sources[at]) {
            whole_.dependencies.push_back({cards[parent], cards[at]});
        }
    }
    const VariableContents& rest = contents.back();
    const bool has_loose_input = std::ranges::any_of(rest.inputs, [&](ValueId id) { return source_[id] == kNone; });
    if (has_loose_input || !rest.halves[0].empty() || !rest.halves[1].empty()) {
        add_variable_contents(rest, add_group(GroupKind::Frame, kNone, "of no variable", kNone));
    }
}

}  // namespace opscope
