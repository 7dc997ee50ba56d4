#include "tests/support/solved_shapes.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "analysis/flow.h"
#include "base/text.h"
#include "base/word_list.h"
#include "dialects/shapes/solver.h"

namespace opscope::testing {
namespace {

using dialects::Extent;
using dialects::Fact;

/// Whether the elements of its inputs decide the size of a result.
bool is_sized_by_data(const Flow& flow, Flow::SiteId site) {
    const Node& node = flow.node(site);
    const auto is_mask = [&](ValueId id) {
        return id != kNone && flow.scope(site).value(id).type.dtype == DType::Bool;
    };
    const bool is_indexing = flow.definition(site).op.starts_with("Advanced");
    const bool may_stop = node.op == "Scan" && node.attributes.flag("as_while");
    const bool drops_any_one = node.op == "Squeeze" && node.inputs.size() == 1 && !node.attributes.has("axes");
    const bool ranges_in_a_batch = node.op == "Blockwise" && node.attributes.peek_text("core_op") == "ARange";
    return may_stop || drops_any_one || ranges_in_a_batch ||
           (is_indexing && std::ranges::any_of(node.inputs, is_mask)) ||
           among(node.op, "NonZero Nonzero Unique Compress NonMaxSuppression Loop If IfElse LazyIfElse CSMProperties");
}

class Comparison {
public:
    Comparison(const Model& bare, const Model& model, const RunOptions& options, bool symbolic) : flow_(model) {
        dialects::Solver solver(bare);
        solver.on_node = [&](const NodeRef& at, const dialects::Inference& node, const std::vector<Fact>& facts) {
            for (const ValueId output : at.node().outputs) {
                solved_[at.path()].push_back(output != kNone ? facts[output] : Fact());
            }
            if (!node.mismatch.empty()) {
                faults_ += fmt::format("{} {}: {}\n", at.node().op, path_text(at.path()), node.mismatch);
            }
        };
        solver.solve(input_facts(model.top(), options, symbolic));
        dialects::Assignment all(solver.constraints());
        for (const auto& [symbol, size] : real_sizes_) {
            sizes_.equate(symbol, size);
            all.equate(symbol, size);
        }
        if (all.clashes() > 0) {
            faults_ += "the real sizes break a constraint\n";
        }
        for (NodeProfile& node : run(model, options).profile.nodes) {
            seen_.emplace(node.node, std::move(node));
        }
    }

    std::string faults() {
        follow_floats();
        std::vector<bool> rests_on_data(flow_.slots().size());
        for (Flow::SlotId slot = 0; slot < rests_on_data.size(); ++slot) {
            const auto is_open = [&](Flow::SlotId source) -> bool { return rests_on_data[source]; };
            rests_on_data[slot] = std::ranges::any_of(flow_.sources(slot), is_open);
            const Flow::SiteId site = flow_.slots()[slot].site;
            if (site != kNone && !is_settled(site, flow_.value(slot))) {
                if (!rests_on_data[slot] && !lies_in_op_sized_by_data(site) && !takes_size_from_floats(site)) {
                    add_fault(site, "has a size that is unknown");
                }
                rests_on_data[slot] = true;
            }
        }
        return faults_;
    }

private:
    std::vector<Fact> input_facts(const Graph& graph, const RunOptions& options, bool symbolic) {
        std::vector<Fact> facts;
        for (const ValueId id : graph.inputs) {
            const Value& value = graph.values[id];
            const std::string name = value.name.empty() ? "i" + std::to_string(facts.size()) : value.name;
            const auto given = std::ranges::find(options.inputs, name, &NamedArray::name);
            const auto data = given != options.inputs.end() ? std::make_shared<const Array>(given->array) : value.data;
            Fact& fact = facts.emplace_back(data ? dialects::fact_of(data) : Fact());
            for (std::int64_t axis = 0; symbolic && !fact.contents && axis < fact.rank(); ++axis) {
                // An axis of size 1 stays a number, since the types of a Theano graph say so.
                if (Extent& size = (*fact.shape)[axis]; !size.is(1)) {
                    real_sizes_.emplace_back(Extent::named(fmt::format("n{}", real_sizes_.size())), size);
                    size = real_sizes_.back().first;
                }
            }
        }
        return facts;
    }

    bool lies_in_op_sized_by_data(Flow::SiteId site) const {
        return site != kNone && (is_sized_by_data(flow_, site) || lies_in_op_sized_by_data(flow_.sites()[site].parent));
    }

    /// Whether a size that the node takes is computed from the elements of a float input.
    bool takes_size_from_floats(Flow::SiteId site) const {
        const Node& node = flow_.node(site);
        const std::size_t first = among(node.op, "Alloc Reshape") ? 1 : 0;
        const auto is_from_floats = [&](ValueId input) -> bool { return from_floats_[flow_.slot(site, input)]; };
        return among(node.op, "Alloc Reshape ARange") &&
               std::ranges::any_of(std::span(node.inputs).subspan(first), is_from_floats);
    }

    void follow_floats() {
        for (Flow::SlotId slot = 0; slot < flow_.slots().size(); ++slot) {
            const Value& value = flow_.value(slot);
            const bool is_float_input = value.kind == ValueKind::Input && is_float(value.type.dtype);
            const bool is_shape =
                flow_.is_computed(slot) && flow_.definition(flow_.slots()[slot].site).has(Trait::GivesShape);
            const auto is_from_floats = [&](Flow::SlotId source) -> bool { return from_floats_[source]; };
            from_floats_.push_back(is_float_input ||
                                   (!is_shape && std::ranges::any_of(flow_.sources(slot), is_from_floats)));
        }
    }

    /// False if the solver leaves a size open.
    bool is_settled(Flow::SiteId site, const Value& value) {
        const auto seen = seen_.find(flow_.path(site));
        const bool has_run = seen != seen_.end() && seen->second.calls > 0;
        if (!has_run || value.type.kind != TypeKind::Tensor || seen->second.outputs.size() <= value.output_index) {
            return true;
        }
        const OutputRecord& real = seen->second.outputs[value.output_index];
        if (real.dtype == DType::Unknown) {
            return true;  // nothing reads it, so it was not computed
        }
        const Fact& fact = solved_.at(flow_.path(site)).at(value.output_index);
        if (fact.dtype != real.dtype) {
            add_fault(site, fmt::format("is {}, not {}", dtype_name(real.dtype), dtype_name(fact.dtype)));
        }
        bool is_right = !fact.shape || fact.rank() == std::ssize(real.shape);
        bool is_known = fact.shape.has_value();
        for (std::int64_t axis = 0; is_right && axis < fact.rank(); ++axis) {
            const auto size = sizes_.resolve((*fact.shape)[axis]).number();
            is_known = is_known && size;
            is_right = size.value_or(real.shape[axis]) == real.shape[axis];
        }
        if (!is_right) {
            add_fault(site, fmt::format("is {}, not {}", to_string(tensor_type(real.dtype, real.shape)),
                                        to_string(dialects::type_of(fact))));
        }
        return is_known;
    }

    void add_fault(Flow::SiteId site, const std::string& text) {
        faults_ += fmt::format("{} {} {}\n", flow_.node(site).op, path_text(flow_.path(site)), text);
    }

    Flow flow_;
    std::map<NodePath, std::vector<Fact>> solved_;
    std::map<NodePath, NodeProfile> seen_;
    std::vector<std::pair<Extent, Extent>> real_sizes_;
    dialects::Assignment sizes_;
    std::vector<bool> from_floats_;
    std::string faults_;
};

}  // namespace

std::string shape_faults(const Model& model, const RunOptions& options, bool symbolic) {
    // Without the declared shapes, a rule that knows nothing cannot pass.
    Model bare = model;
    for (Graph& graph : bare.graphs) {
        for (Value& value : graph.values) {
            const bool is_claimed = value.kind != ValueKind::Constant && value.type.shape;
            if (is_claimed && model.family == Family::Onnx) {
                value.type.shape.reset();
            } else if (is_claimed) {
                std::ranges::fill(*value.type.shape, Dim());
            }
        }
    }
    return Comparison(bare, model, options, symbolic).faults();
}

}  // namespace opscope::testing
