#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <unordered_map>

#include "exec/core/builder.h"
#include "graph/model.h"

// Turns a Model into a Program, one source node at a time.
namespace opscope::exec {

class GraphLowering;

/// What a converter sees of its node. Accessors fail when the node lacks what is asked for.
class Lowering {
public:
    Lowering(GraphLowering& owner, Builder& builder, const Model& source_model, const Graph& source_graph,
             const Node& source_node, const Slots& input_slots)
        : b(builder),
          model(source_model),
          graph(source_graph),
          node(source_node),
          definition(definition_of(model, graph, node)),
          attributes(node.attributes),
          inputs(part(input_slots, 0, node.explicit_inputs().size())),
          owner_(owner),
          captures_(part(input_slots, inputs.size())) {}

    Builder& b;
    const Model& model;
    const Graph& graph;
    const Node& node;
    const OpDefinition& definition;
    const Attributes& attributes;
    /// Without the captures of its bodies. None, and an input that is left out, are the default Slot.
    const Slots inputs;

    Slot in(std::size_t position) const;
    Slot optional(std::size_t position) const { return position < inputs.size() ? inputs[position] : Slot(); }
    Slots from(std::size_t position) const { return part(inputs, position); }

    /// What the file says of them.
    const Type& input_type(std::size_t position) const;
    const Type& output_type(std::size_t position = 0) const;
    DType output_dtype(std::size_t position = 0) const { return output_type(position).dtype; }
    /// Of an input; fails when the file does not tell.
    int rank(std::size_t position) const;

    const Graph& body_graph(std::size_t body = 0) const;
    /// Emits a body's nodes here and now, and gives its outputs. Its captures are added to `arguments`.
    Slots inline_body(std::size_t body, Slots arguments) const;

    /// For the converter of another node, whose steps then count as this one's. `other` must outlive the result.
    Lowering of(const Node& other, const Slots& other_inputs) const {
        return {owner_, b, model, graph, other, other_inputs};
    }

private:
    GraphLowering& owner_;
    Slots captures_;
};

/// Emits the kernels of one node and gives its outputs, which are then cast to the types that the file declares.
/// It may give more outputs than the node has. It fails, or throws InputError, to refuse the node.
using Converter = std::function<Slots(const Lowering&)>;

class Converters {
public:
    /// `names` are those of definitions, with spaces between them. `convert` gives a Slot or Slots.
    template <class Convert>
    void add(std::string_view names, Convert convert) {
        add_converter(names, [convert = std::move(convert)](const Lowering& node) { return Slots{convert(node)}; });
    }

    /// These ops take strings too, because they only move the elements of their first input or look at its shape.
    void let_pass_text(std::string_view names);
    bool passes_text(std::string_view name) const { return text_passers_.contains(name); }

    /// What to tell a user whose graph is refused for ops of this domain.
    void advise(std::string domain, std::string advice) { advice_.emplace(std::move(domain), std::move(advice)); }
    /// Empty when there is none.
    std::string advice_for(const std::string& domain) const;

    /// Null when there is none.
    const Converter* find(std::string_view name) const;
    std::vector<std::string> names() const;

private:
    void add_converter(std::string_view names, const Converter& convert);

    std::unordered_map<std::string, Converter> by_name_;
    std::set<std::string, std::less<>> text_passers_;
    std::map<std::string, std::string> advice_;
};

const Converters& converters_of(Family family);

/// A node with no kernel.
struct Refusal {
    SiteId site = kNone;
    std::string reason;  ///< empty for an op that is not known at all
};

struct Lowered {
    Program program;  ///< borrows the model
    std::vector<Refusal> refusals;
};

/// Only a call, or an op that has a definition and a converter, runs. Any other node is refused.
/// Throws RunError when the program would not fit the limit, and Cancelled.
Lowered lower(const Model& model, std::int64_t memory_limit, const Progress& progress, Place target = Place::Host);

}  // namespace opscope::exec
