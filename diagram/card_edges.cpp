// The labels of the edges between cards. An edge says only what a reader could not tell without it.

#include <algorithm>
#include <set>

#include "base/text.h"
#include "diagram/label_text.h"
#include "diagram/operands.h"
#include "diagram/short_types.h"
#include "diagram/steps.h"
#include "dialects/label.h"

namespace opscope {
namespace {

class EdgeWriter {
public:
    explicit EdgeWriter(Diagram& diagram)
        : diagram_(diagram),
          hierarchy_(diagram.hierarchy()),
          types_(hierarchy_.model()),
          arriving_(diagram.boxes.size(), diagram.edges, &Edge::to) {}

    void run() {
        for (const Edge& edge : diagram_.edges) {
            type_of_.push_back(type_text(edge));
        }
        for (std::uint32_t box = 0; box < diagram_.boxes.size(); ++box) {
            const std::vector<std::string> roles = roles_at(box);
            for (const std::uint32_t index : arriving_[box]) {
                label(index, roles);
            }
        }
        diagram_.key = types_.key() + diagram_.key;
    }

private:
    const Connection& connection_of(const Edge& edge) const { return hierarchy_.connections[edge.connection]; }

    std::string type_text(const Edge& edge) const {
        if (edge.connection == kNone) {
            return "";
        }
        if (edge.values > 1) {
            return plural(edge.values, "value");
        }
        const Type type = known_type(connection_of(edge));
        const auto is_told = [](const Dim& dim) { return dim.known() || !dim.symbol.empty(); };
        if (type.rank() > 0 && std::ranges::none_of(*type.shape, is_told)) {
            return types_.element_text(type);
        }
        return types_.text(type) + (edge.type_varies ? " etc." : "");
    }

    /// Sizes that have no name are taken from the run, if there is one.
    Type known_type(const Connection& connection) const {
        const Value& value = hierarchy_.value_of(connection);
        Type type = value.type;
        const NodeProfile* run = diagram_.subject->marks(connection.from).profile;
        if (run != nullptr && value.output_index < run->outputs.size() && type.shape) {
            const std::vector<std::int64_t>& sizes = run->outputs[value.output_index].shape;
            for (std::size_t axis = 0; axis < sizes.size() && sizes.size() == type.shape->size(); ++axis) {
                Dim& dim = (*type.shape)[axis];
                dim.size = dim.symbol.empty() ? sizes[axis] : dim.size;
            }
        }
        return type;
    }

    /// By position: what the op calls the input, where that tells its edges apart or is not the first.
    std::vector<std::string> roles_at(std::uint32_t box) const {
        const ElementId op = diagram_.boxes[box].element;
        if (diagram_.boxes[box].shape != Shape::Card || arriving_[box].empty()) {
            return {};
        }
        const Node& node = *hierarchy_.node_of(op);
        const OpDefinition& definition = hierarchy_.definition_of(op);
        const bool is_alone = arriving_[box].size() == 1;
        std::vector<std::string> roles(node.inputs.size());
        if (!formula(hierarchy_.model(), hierarchy_.graph_of(op), node).empty()) {
            if (!is_alone && !definition.has(Trait::Commutes)) {
                std::ranges::transform(operands_of(diagram_, op), roles.begin(), &Operand::letter);
            }
        } else if (!definition.has(Trait::Commutes)) {
            for (std::size_t position = is_alone ? 1 : 0; position < roles.size(); ++position) {
                const std::string name = definition.input_name(position);
                const bool is_one_of_many = position + 1 < roles.size()
                                                ? name == definition.input_name(position + 1)
                                                : position > 0 && name == definition.input_name(position - 1);
                const bool has_name = !name.starts_with("input ") && !is_one_of_many;
                roles[position] = has_name ? printable(name) : std::to_string(position);
            }
        }
        return roles;
    }

    /// A box for a value states its type, and an op that keeps its input's type needs no word on it.
    bool needs_type(std::uint32_t index) {
        const Edge& edge = diagram_.edges[index];
        const Shape from = diagram_.boxes[edge.from].shape;
        const Shape to = diagram_.boxes[edge.to].shape;
        const auto is_same = [&](std::uint32_t other) { return type_of_[other] == type_of_[index]; };
        if (edge.values > 1) {
            return holds_nodes(edge.from) && holds_nodes(edge.to);
        }
        const bool is_kept = from != Shape::Stub && std::ranges::any_of(arriving_[edge.from], is_same);
        return from != Shape::Value && to != Shape::Value && !is_kept &&
               typed_.emplace(edge.from, type_of_[index]).second;
    }

    bool holds_nodes(std::uint32_t box) const {
        const Element& element = hierarchy_.elements[diagram_.boxes[box].element];
        return element.nodes + element.nodes_inside > 0;
    }

    void label(std::uint32_t index, const std::vector<std::string>& roles) {
        Edge& edge = diagram_.edges[index];
        if (edge.connection == kNone || !diagram_.boxes[edge.to].is_element() ||
            diagram_.boxes[edge.from].shape == Shape::Ellipsis) {
            return;
        }
        const Connection& connection = connection_of(edge);
        std::vector<std::string> parts;
        if (connection.position < roles.size() && hierarchy_.elements[connection.to].host == kNone &&
            edge.values == 1) {
            parts.push_back(roles[connection.position]);
        }
        if (needs_type(index)) {
            parts.push_back(type_of_[index]);
        }
        std::erase(parts, "");
        if (!parts.empty()) {
            edge.label.push_back(join(parts, ": "));
        }
        if (const TransferProfile* transfer = diagram_.subject->transfer_on(connection)) {
            edge.label.push_back(transfer_text(*diagram_.subject, *transfer));
            edge.is_transfer = true;
        }
    }

    Diagram& diagram_;
    const Hierarchy& hierarchy_;
    ShortTypes types_;
    Buckets arriving_;                                       ///< edges by box
    std::vector<std::string> type_of_;                       ///< by edge
    std::set<std::pair<std::uint32_t, std::string>> typed_;  ///< the types that edges from a box have shown
};

}  // namespace

void diagram_steps::write_short_edge_labels(Diagram& diagram) {
    EdgeWriter(diagram).run();
}

}  // namespace opscope
