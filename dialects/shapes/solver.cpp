#include "dialects/shapes/solver.h"

#include <algorithm>

#include "base/hash.h"
#include "dialects/dialect.h"
#include "dialects/shapes/size_formula.h"
#include "graph/sparse_matrix.h"

namespace opscope::dialects {
namespace {

/// Whether a rule made this size up for want of knowing it.
bool is_new_unknown(const Extent& size, std::uint64_t serial_before) {
    const Atom* atom = size.sole_atom();
    return atom != nullptr && atom->serial > serial_before;
}

}  // namespace

std::vector<Fact> Solver::solve(std::vector<Fact> inputs) {
    inputs.resize(model_.top().inputs.size());
    needs_.assign(inputs.size(), {});
    for (std::uint32_t position = 0; position < inputs.size(); ++position) {
        inputs[position].source = position;
        const std::optional<SparseMatrix> matrix = stored_matrix(model_.top().values[model_.top().inputs[position]]);
        if (matrix && !inputs[position].shape) {
            inputs[position].shape = extents_of({matrix->rows, matrix->columns});
        }
    }
    if (dialect_of(model_).records_sizes) {
        name_sizes(inputs);
    }
    return solve_graph(Scope(model_), std::move(inputs));
}

void Solver::name_sizes(const std::vector<Fact>& inputs) {
    named_sizes_.clear();
    const Graph& graph = model_.top();
    for (const bool has_all_names : {false, true}) {
        for (std::size_t position = 0; position < inputs.size(); ++position) {
            const Type& declared = graph.values[graph.inputs[position]].type;
            if (!declared.shape || inputs[position].rank() != declared.rank()) {
                continue;
            }
            const Extents recorded = recorded_shape(declared);
            for (int axis = 0; axis < declared.rank(); ++axis) {
                const Extent& given = (*inputs[position].shape)[axis];
                const std::string& symbol = (*declared.shape)[axis].symbol;
                if (symbol.empty()) {
                    continue;
                }
                if (has_all_names) {
                    require({Constraint::Kind::Equal, given, recorded[axis]});
                } else {
                    named_sizes_.emplace(symbol, given);
                }
            }
        }
    }
}

Extents Solver::recorded_shape(const Type& declared) const {
    const auto size_of = [this](const std::string& name) {
        const auto given = named_sizes_.find(name);
        return given != named_sizes_.end() ? given->second : Extent::named(name);
    };
    Extents shape;
    for (const Dim& dim : *declared.shape) {
        if (dim.known() || dim.symbol.empty()) {
            shape.push_back(dim.known() ? Extent(dim.size) : Extent::unknown());
        } else {
            const Extent size = parse_size_formula(dim.symbol, size_of).value_or(size_of(dim.symbol));
            shape.push_back(size.number().value_or(0) < 0 ? Extent::unknown() : size.as_size());
        }
    }
    return shape;
}

std::vector<Fact> Solver::solve_graph(const Scope& scope, std::vector<Fact> inputs) {
    const Graph& graph = scope.graph();
    std::vector<Fact> facts(graph.values.size());
    for (ValueId id = 0; id < graph.values.size(); ++id) {
        if (graph.values[id].kind == ValueKind::Constant) {
            facts[id] = fact_of(graph.values[id]);
        }
    }
    for (std::size_t position = 0; position < inputs.size(); ++position) {
        const ValueId id = graph.inputs[position];
        facts[id] = std::move(inputs[position]);
        complete(facts[id], graph.values[id].type, Extent::latest_serial());
    }
    for (NodeIndex index = 0; index < graph.nodes.size(); ++index) {
        solve_node(scope, index, facts);
    }
    if (on_graph && place_.visit != Visit::Trial) {
        on_graph(scope, facts);
    }
    return facts;
}

void Solver::solve_node(const Scope& scope, NodeIndex index, std::vector<Fact>& facts) {
    const Node& node = scope.node(index);
    std::vector<const Fact*> inputs;
    for (const ValueId input : node.inputs) {
        inputs.push_back(input == kNone ? nullptr : &facts[input]);
    }
    place_.scope = &scope;
    place_.node = index;
    const std::uint64_t serial_before = Extent::latest_serial();
    Inference inference(model_, scope.graph(), node, std::move(inputs), node.outputs.size(), this);
    inference.run();
    place_.multiply_adds = place_.multiply_adds + inference.multiply_adds;
    for (std::size_t body = 0; body < node.bodies.size() && place_.visit != Visit::Trial; ++body) {
        if (!inference.has_solved(body) && (node.bodies[body].is_cluster() || on_graph)) {
            inference.solve_body(body, {}, Visit::Possible);
        }
    }
    for (std::size_t position = 0; position < node.outputs.size(); ++position) {
        if (const ValueId id = node.outputs[position]; id != kNone) {
            facts[id] = std::move(inference.results[position]);
            complete(facts[id], scope.value(id).type, serial_before);
            if (on_result && place_.visit <= Visit::Possible) {
                on_result({scope, index}, position, facts[id]);
            }
        }
    }
    if (on_node && place_.visit <= Visit::Possible) {
        on_node({scope, index}, inference, facts);
    }
}

std::vector<Fact> Solver::solve_body(std::size_t body, std::vector<Fact> inputs, Visit visit, Extent& multiply_adds) {
    const Place outer = place_;
    const Scope inner = outer.scope->enter(outer.node, body);
    place_.visit = std::max(outer.visit, visit);
    place_.loops += inner.body()->kind == BodyKind::Loop ? 1 : 0;
    place_.multiply_adds = 0;
    const std::vector<Fact> facts = solve_graph(inner, std::move(inputs));
    multiply_adds = place_.multiply_adds;
    place_ = outer;
    std::vector<Fact> outputs;
    for (const ValueId output : inner.graph().outputs) {
        outputs.push_back(facts[output]);
    }
    return outputs;
}

/// Adds what the file declares. That wins where the framework recorded it, and otherwise only fills gaps.
void Solver::complete(Fact& fact, const Type& declared, std::uint64_t serial_before) {
    const bool is_recorded = dialect_of(model_).records_types;
    const bool has_no_type = fact.dtype == DType::Unknown && fact.kind == TypeKind::Tensor;
    if (is_recorded || has_no_type) {
        fact.kind = declared.kind;
        fact.opaque_name = declared.name;
    }
    if (declared.dtype != DType::Unknown && (is_recorded || fact.dtype == DType::Unknown)) {
        fact.dtype = declared.dtype;
    }
    fact.on_gpu = declared.on_gpu;
    if (!declared.shape || fact.kind != declared.kind) {
        return;
    }
    if (!fact.shape && dialect_of(model_).records_sizes && declared.rank() <= kHighestRank) {
        fact.shape = recorded_shape(declared);
        return;
    }
    if (!fact.shape || (is_recorded && fact.rank() != declared.rank())) {
        fact.shape = fact_of(declared).shape;
        return;
    }
    for (int axis = 0; fact.rank() == declared.rank() && axis < declared.rank(); ++axis) {
        Extent& size = (*fact.shape)[axis];
        const Dim& dim = (*declared.shape)[axis];
        if (dim.known() && is_recorded) {
            require({Constraint::Kind::Equal, size, dim.size});
            size = dim.size;
        } else if (is_new_unknown(size, serial_before) && (dim.known() || !dim.symbol.empty())) {
            size = dim.known() ? Extent(dim.size) : Extent::named(dim.symbol);
        }
    }
}

void Solver::require(Constraint constraint) {
    if (constraint.left == constraint.right || place_.visit > Visit::Possible) {
        return;
    }
    constraint.is_certain &= place_.visit == Visit::Certain;
    Hash hash;
    hash.add(static_cast<std::uint64_t>(constraint.kind)).add(constraint.is_certain ? 1 : 0);
    if (stated_.insert(hash.add(constraint.left.hash()).add(constraint.right.hash()).value()).second) {
        constraints_.push_back(std::move(constraint));
    }
}

InputNeeds* Solver::needs_of(const Fact& fact) {
    return fact.source != kNone && place_.visit <= Visit::Possible ? &needs_[fact.source] : nullptr;
}

bool Solver::may_try_bodies() const {
    // Trials multiply with each level of nesting.
    constexpr int kDeepestTrial = 2;
    return place_.loops < kDeepestTrial;
}

}  // namespace opscope::dialects
