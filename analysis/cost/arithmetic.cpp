// Takes the multiply-adds of each node from the shape solver.
#include <algorithm>

#include <fmt/core.h>

#include "analysis/cost/counters.h"
#include "analysis/cost/size_guess.h"
#include "dialects/dialect.h"
#include "dialects/shapes/solver.h"

namespace opscope {

class ArithmeticCounter {
public:
    ArithmeticCounter(const Model& model, const GivenSizes& sizes, Costs& costs)
        : model_(model), sizes_(sizes), costs_(costs), named_(sizes.named), guess_(dialect_of(model).usual_batch) {}

    void count() {
        dialects::Solver solver(model_);
        solver.on_node = [this](const NodeRef& at, const dialects::Inference& inference, const Facts& facts) {
            note(at, inference, facts);
        };
        if (sizes_.profile != nullptr) {
            for (const NodeProfile& node : sizes_.profile->nodes) {
                if (node.replaced.empty()) {
                    recorded_[node.node] = &node;
                } else if (node.outputs.size() == 1) {
                    recorded_[node.replaced.back()] = &node;
                }
            }
            solver.on_result = [this](const NodeRef& at, std::size_t output, Fact& fact) { observe(at, output, fact); };
        }
        name_given_sizes();
        const Facts inputs = input_facts();
        solver.solve(inputs);
        const dialects::Assignment known = what_follows(solver.constraints());
        for (const Fact& input : inputs) {
            if (input.rank() > 1) {
                guess_.note_batch(known.resolve(input.shape->front()));
            }
        }
        record(known);
        costs_.guess_ = guess_.text();
    }

private:
    using Extent = dialects::Extent;
    using Fact = dialects::Fact;
    using Facts = std::vector<Fact>;

    struct Counted {
        NodePath node;
        Extent of_one_run;
        Extent runs = 1;  ///< in one run of the node that was solved last around it
        std::optional<Extent> bits_moved;
    };

    /// The shape of one input settles the axes of the same name in all others.
    void name_given_sizes() {
        const Graph& graph = model_.top();
        for (std::size_t position = 0; position < std::min(sizes_.inputs.size(), graph.inputs.size()); ++position) {
            const Fact& given = sizes_.inputs[position];
            const Type& declared = graph.values[graph.inputs[position]].type;
            for (int axis = 0; given.rank() == declared.rank() && axis < declared.rank(); ++axis) {
                const std::string& symbol = (*declared.shape)[axis].symbol;
                if (const auto size = (*given.shape)[axis].number(); size && !symbol.empty()) {
                    named_.emplace(symbol, *size);
                }
            }
        }
    }

    /// An open axis with no name gets one from its input, so that the cost can be written out.
    Extent size_of_axis(const Value& input, std::size_t position, std::size_t axis) const {
        const Dim& dim = (*input.type.shape)[axis];
        if (dim.known()) {
            return dim.size;
        }
        if (const auto given = named_.find(dim.symbol); given != named_.end()) {
            return given->second;
        }
        if (!dim.symbol.empty()) {
            return Extent::named(dim.symbol);
        }
        const std::string name = input.name.empty() ? fmt::format("i{}", position) : input.name;
        return Extent::named(fmt::format("{}[{}]", name, axis));
    }

    Facts input_facts() const {
        const Graph& graph = model_.top();
        Facts facts = sizes_.inputs;
        facts.resize(graph.inputs.size());
        for (std::size_t position = 0; position < facts.size(); ++position) {
            const Value& input = graph.values[graph.inputs[position]];
            std::optional<dialects::Extents>& shape = facts[position].shape;
            if (shape || input.type.rank() > dialects::kHighestRank) {
                continue;
            }
            if (input.data) {
                shape = dialects::fact_of(input.data->type()).shape;
            } else if (input.type.shape && input.type.kind == TypeKind::Tensor) {
                shape.emplace();
                for (std::size_t axis = 0; axis < input.type.shape->size(); ++axis) {
                    shape->push_back(size_of_axis(input, position, axis));
                }
            }
        }
        return facts;
    }

    void observe(const NodeRef& at, std::size_t output, Fact& fact) {
        const auto found = recorded_.find(at.path());
        if (found == recorded_.end() || output >= found->second->outputs.size() || fact.kind != TypeKind::Tensor) {
            return;
        }
        const std::vector<std::int64_t>& seen = found->second->outputs[output].shape;
        if (!fact.shape && !seen.empty() && std::ssize(seen) <= dialects::kHighestRank) {
            fact.shape = dialects::extents_of(seen);
        }
        for (std::size_t axis = 0; fact.rank() == std::ssize(seen) && axis < seen.size(); ++axis) {
            Extent& size = (*fact.shape)[axis];
            if (!size.number() && seen[axis] >= 0) {
                observed_.push_back({dialects::Constraint::Kind::Equal, size, seen[axis]});
                size = seen[axis];
            }
        }
    }

    static Extent bits_of(const Fact& fact) {
        if (fact.kind != TypeKind::Tensor) {
            return 0;
        }
        return fact.shape ? dialects::product(*fact.shape) * dtype_bits(fact.dtype) : Extent::unknown();
    }

    static Extent bits_moved(const dialects::Inference& inference, const Facts& facts) {
        const OpDefinition& definition = inference.definition;
        if (definition.has(Trait::Views) || definition.has(Trait::HoldsConstant) || definition.kind == OpKind::Shape) {
            return 0;  // it may well move nothing
        }
        Extent written = 0;
        for (const ValueId output : inference.node.outputs) {
            written = written + (output != kNone ? bits_of(facts[output]) : 0);
        }
        if (definition.has(Trait::IgnoresData) || definition.has(Trait::GivesShape)) {
            return written;
        }
        Extent read = 0;
        for (std::size_t input = 0; input < inference.input_count(); ++input) {
            if (input == 0 && definition.has(Trait::Picks)) {
                read = written;  // and not the whole table
            } else if (inference.has(input)) {
                read = read + bits_of(inference.fact(input));
            }
        }
        return read + written;
    }

    void note(const NodeRef& at, const dialects::Inference& inference, const Facts& facts) {
        const NodePath path = at.path();
        const std::vector<Body>& bodies = at.node().bodies;
        // The nodes inside it came just before.
        auto inner = counted_.end();
        while (!bodies.empty() && inner != counted_.begin() && is_within(inner[-1].node, path)) {
            --inner;
        }
        if (std::ranges::any_of(bodies, &Body::is_cluster)) {
            multiply_by_runs(at, inference, {inner, counted_.end()});
            return;
        }
        counted_.erase(inner, counted_.end());
        const bool is_in_formula = at.scope.body() != nullptr && at.scope.body()->kind == BodyKind::Scalar;
        costs_.unknown_nodes_ += inference.definition.is_defined() || is_in_formula ? 0 : 1;
        if (sizes_.profile != nullptr) {
            counted_.push_back({path, inference.multiply_adds, 1, bits_moved(inference, facts)});
        } else if (!inference.multiply_adds.is(0)) {
            counted_.push_back({path, inference.multiply_adds});
        }
    }

    void multiply_by_runs(const NodeRef& at, const dialects::Inference& inference, std::span<Counted> inside) const {
        const std::size_t depth = at.scope.owner().size() + 1;
        std::size_t first = 0;
        for (std::size_t body = 0; body < at.node().bodies.size(); ++body) {
            const std::size_t end = first + model_.graph_of(at.node().bodies[body]).nodes.size();
            const Extent runs = body < inference.body_runs.size() ? inference.body_runs[body] : Extent::unknown();
            for (Counted& counted : inside) {
                if (counted.node[depth] >= first && counted.node[depth] < end) {
                    counted.runs = counted.runs * runs;
                }
            }
            first = end;
        }
    }

    dialects::Assignment what_follows(const std::vector<dialects::Constraint>& asked) const {
        std::vector<dialects::Constraint> constraints = observed_;
        for (const auto& [name, size] : named_) {
            constraints.push_back({dialects::Constraint::Kind::Equal, Extent::named(name), size});
        }
        constraints.insert(constraints.end(), asked.begin(), asked.end());
        return dialects::Assignment(std::move(constraints));
    }

    void record(const dialects::Assignment& known) {
        const auto as_real = [&](const Extent& extent, double unit) -> std::optional<double> {
            const std::optional<std::int64_t> number = known.resolve(extent).number();
            return number ? std::optional(static_cast<double>(*number) / unit) : std::nullopt;
        };
        for (const Counted& counted : counted_) {
            if (counted.bits_moved) {
                costs_.one_run_[counted.node] = {as_real(counted.of_one_run, 1), as_real(*counted.bits_moved, 8)};
            }
            const Extent multiply_adds = known.resolve(counted.of_one_run * counted.runs);
            if (!multiply_adds.is(0)) {
                const double estimate = std::max(0.0, guess_.value_of(multiply_adds));
                costs_.nodes_[counted.node] += Cost{.multiply_adds = multiply_adds, .estimate = estimate};
            }
        }
    }

    const Model& model_;
    const GivenSizes& sizes_;
    Costs& costs_;
    std::map<std::string, std::int64_t> named_;
    SizeGuess guess_;
    std::unordered_map<NodePath, const NodeProfile*, NodePathHash> recorded_;
    std::vector<dialects::Constraint> observed_;
    std::vector<Counted> counted_;
};

void count_arithmetic(const Model& model, const GivenSizes& sizes, Costs& costs) {
    ArithmeticCounter(model, sizes, costs).count();
}

}  // namespace opscope
