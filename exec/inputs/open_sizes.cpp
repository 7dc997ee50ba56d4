#include "exec/inputs/open_sizes.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "dialects/dialect.h"
#include "graph/users.h"

namespace opscope::exec {

using dialects::Assignment;
using dialects::Extent;
using dialects::Fact;

namespace {

Fact known_fact(const GraphInput& input) {
    if (input.array) {
        return dialects::fact_of(std::make_shared<const Array>(*input.array));
    }
    Fact fact;
    if (input.shape) {
        fact.shape = dialects::extents_of(*input.shape);
    }
    const Type& type = input.value->type;
    if (input.is_generated && is_integer(type.dtype) && type.elements() == 1) {
        fact.contents = dialects::Extents{Extent::unknown()};
    }
    return fact;
}

/// The sides that images and signals usually have, then all small ones.
std::vector<std::int64_t> sides_to_try() {
    std::vector<std::int64_t> sides{224, 256, 128, 32, 28, 96, 299, 384, 512};
    for (std::int64_t side = 1; side <= 1024; ++side) {
        sides.push_back(side);
    }
    sides.insert(sides.end(), {2048, 3000, 4096, 16000});
    return sides;
}

/// Gives the symbol the preferred value, or with `repairs` the first small one that fits.
void choose(Assignment& assignment, const Extent& symbol, std::int64_t preferred, std::int64_t& repairs) {
    const std::optional<Assignment> before = repairs > 0 ? std::optional(assignment) : std::nullopt;
    assignment.equate(symbol, std::max(preferred, assignment.least(symbol)));
    for (std::int64_t value = 1; repairs > 0 && assignment.clashes() > before->clashes(); ++value) {
        --repairs;
        assignment = *before;
        assignment.equate(symbol, value);
    }
}

}  // namespace

struct OpenSizes::Plan {
    std::int64_t batch = 1;
    std::int64_t side = kUsualSize;  ///< for the other axes
    bool is_bounded = false;         ///< an input with many open axes gets a smaller side
    std::int64_t repairs = 0;        ///< how many other values may be tried for single axes
};

struct OpenSizes::Attempt {
    Assignment assignment;
    std::set<std::size_t> chosen_inputs;
    bool fits = false;
};

OpenSizes::OpenSizes(const Model& model, const std::vector<GraphInput>& inputs,
                     const std::map<std::string, std::int64_t>& named)
    : model_(model), inputs_(inputs), solver_(model) {
    std::vector<Fact> given;
    std::ranges::transform(inputs, std::back_inserter(given), known_fact);
    facts_ = solver_.solve(std::move(given));
    known_ = Assignment(solver_.constraints());
    take_known_sizes(named);
    take_recorded_sizes();
    fit_inputs_to_their_parts();
    for (std::size_t input = 0; input < inputs.size(); ++input) {
        const dialects::Extents shape = fact_of_input(input).shape.value_or(dialects::Extents());
        for (std::size_t axis = 0; inputs[input].is_generated && axis < shape.size(); ++axis) {
            if (!known_.resolve(shape[axis]).number()) {
                open_axes_.push_back({input, axis, shape[axis]});
            }
        }
    }
    guess(kUsualSize);
}

void OpenSizes::take_known_sizes(const std::map<std::string, std::int64_t>& named) {
    for (const auto& [name, size] : named) {
        known_.equate(Extent::named(name), size);
    }
    for (const GraphInput& input : inputs_) {
        const Type& type = input.value->type;
        for (int axis = 0; input.shape && std::ssize(*input.shape) == type.rank() && axis < type.rank(); ++axis) {
            if (const std::string& symbol = (*type.shape)[axis].symbol; !symbol.empty()) {
                known_.equate(Extent::named(symbol), (*input.shape)[axis]);
            }
        }
    }
}

/// A profile in the file may hold the shapes of the run that made it.
void OpenSizes::take_recorded_sizes() {
    if (!model_.recorded_profile) {
        return;
    }
    for (const NodeProfile& node : model_.recorded_profile->nodes) {
        if (node.node.size() != 1 || node.node[0] >= model_.top().nodes.size()) {
            continue;
        }
        const std::vector<ValueId>& outputs = model_.top().nodes[node.node[0]].outputs;
        for (std::size_t at = 0; at < std::min(outputs.size(), node.outputs.size()) && outputs[at] != kNone; ++at) {
            const Fact& fact = facts_[outputs[at]];
            const std::vector<std::int64_t>& recorded = node.outputs[at].shape;
            for (std::int64_t axis = 0; fact.rank() == std::ssize(recorded) && axis < fact.rank(); ++axis) {
                if (!known_.resolve((*fact.shape)[axis]).number()) {
                    known_.equate((*fact.shape)[axis], recorded[axis]);
                }
            }
        }
    }
}

/// An input that is only ever cut into fixed parts is as long as they reach.
void OpenSizes::fit_inputs_to_their_parts() {
    const Users users(model_.top());
    for (std::size_t input = 0; input < inputs_.size(); ++input) {
        const int parts = solver_.needs()[input].fixed_parts;
        if (parts > 0 && parts == std::ssize(users.of(model_.top().inputs[input])) && fact_of_input(input).rank() > 0) {
            const Extent length = known_.resolve(fact_of_input(input).shape->front());
            if (known_.least(length) > 0) {
                known_.equate(length, known_.least(length));
            }
        }
    }
}

std::int64_t OpenSizes::preferred_size(const OpenAxis& open, const Plan& plan) const {
    const std::string name = to_lower(open.size.text());
    if (name.starts_with("past") && !contains(name, "+")) {
        return 0;  // the cache of a language model starts empty
    }
    if (open.axis == 0 || (contains(name, "batch") && !contains(name, "len"))) {
        return plan.batch;
    }
    constexpr double kMostElements = 0x1p24;
    const auto is_later_axis = [](const Extent& size) { return !size.number(); };
    const auto sides = std::ranges::count_if(std::span(*fact_of_input(open.input).shape).subspan(1), is_later_axis);
    const double bound = std::pow(kMostElements / static_cast<double>(plan.batch), 1 / static_cast<double>(sides));
    return plan.is_bounded ? std::min<std::int64_t>(plan.side, std::lround(bound)) : plan.side;
}

OpenSizes::Attempt OpenSizes::attempt(const Assignment& start, const Plan& plan) const {
    Attempt result{start};
    Assignment& assignment = result.assignment;
    std::int64_t repairs = plan.repairs;
    // Axes that depend on no other come first, so that `past+sequence` follows from its parts.
    for (const bool takes_dependent : {false, true}) {
        for (const OpenAxis& open : open_axes_) {
            for (const Extent& symbol : assignment.open_symbols(open.size)) {
                if ((takes_dependent || symbol == open.size) && assignment.resolve(symbol) == symbol) {
                    choose(assignment, symbol, preferred_size(open, plan), repairs);
                    result.chosen_inputs.insert(open.input);
                }
            }
        }
    }
    for (std::size_t input = 0; input < inputs_.size(); ++input) {
        if (const auto& contents = fact_of_input(input).contents; contents && inputs_[input].is_generated) {
            for (const Extent& symbol : assignment.open_symbols(contents->front())) {
                choose(assignment, symbol, 1, repairs);
            }
        }
    }
    result.fits = assignment.clashes() == start.clashes();
    return result;
}

/// A dense layer after convolutions fixes only the area of an image, and through rounding, so squares are tried.
std::optional<OpenSizes::Attempt> OpenSizes::search(const Assignment& start, std::int64_t usual) const {
    constexpr std::size_t kMostWork = 1U << 19U;
    const std::size_t tries = kMostWork / ((start.size() + 1) * (open_axes_.size() + 1));
    const std::int64_t batch = std::min(dialect_of(model_).usual_batch, usual);
    std::vector<Plan> plans{{batch, usual, true}, {1, usual, true}};
    for (const std::int64_t side : sides_to_try()) {
        plans.push_back({batch, side});
    }
    plans.resize(std::min(plans.size(), std::max<std::size_t>(tries, 1)));
    plans.push_back({batch, usual, true, static_cast<std::int64_t>(std::min<std::size_t>(tries, 4096))});
    plans.push_back({1, usual, true, plans.back().repairs});
    for (const Plan& plan : plans) {
        if (Attempt tried = attempt(start, plan); tried.fits) {
            return tried;
        }
    }
    return std::nullopt;
}

void OpenSizes::guess(std::int64_t usual) {
    Assignment likely = known_;
    likely.assume_the_usual();
    const bool may_assume = likely.clashes() == known_.clashes();
    const Plan plain{std::min(dialect_of(model_).usual_batch, usual), usual, true};
    std::optional<Attempt> found;
    if (!open_axes_.empty()) {
        found = may_assume ? search(likely, usual) : std::nullopt;
        found = found ? found : search(known_, usual);
    }
    fits_ = found || open_axes_.empty();
    const Assignment& start = may_assume ? likely : known_;
    const Attempt result = found ? *found : attempt(start, plain);
    chosen_ = result.assignment;

    // A size that only an assumption settled is a guess too.
    std::set<std::size_t> reported = result.chosen_inputs;
    for (const OpenAxis& open : open_axes_) {
        if (may_assume && likely.resolve(open.size).number()) {
            reported.insert(open.input);
        }
    }
    guessed_.clear();
    for (const std::size_t input : reported) {
        guessed_.push_back({inputs_[input].name, inputs_[input].value->type, input_shape(input).value()});
    }
}

std::string OpenSizes::describe_guess() const {
    constexpr std::size_t kLongest = 200;
    std::vector<std::string> parts;
    std::set<std::string> seen;
    const auto add = [&](const std::string& name, const std::string& sizes) {
        if (seen.insert(name).second) {
            parts.push_back(printable(name) + "=" + sizes);
        }
    };
    for (const ShapeRequest& request : guessed_) {
        for (int axis = 0; axis < request.type.rank(); ++axis) {
            const Dim& dim = (*request.type.shape)[axis];
            if (!dim.known() && dim.symbol.empty()) {
                add(request.name, join(request.example, "×", [](std::int64_t size) { return std::to_string(size); }));
            } else if (!dim.known() && !known_.resolve(Extent::named(dim.symbol)).number()) {
                add(dim.symbol, std::to_string(request.example[axis]));
            }
        }
    }
    return shorten(join(parts, ", "), kLongest);
}

std::optional<std::int64_t> OpenSizes::size(ValueId value, std::size_t axis) const {
    const Fact& fact = facts_[value];
    return std::cmp_less(axis, fact.rank()) ? chosen_.resolve((*fact.shape)[axis]).number() : std::nullopt;
}

bool OpenSizes::settles(ValueId value) const {
    const auto is_settled = [&](const Extent& size) { return chosen_.resolve(size).number().has_value(); };
    return facts_[value].shape && std::ranges::all_of(*facts_[value].shape, is_settled);
}

std::optional<std::vector<std::int64_t>> OpenSizes::input_shape(std::size_t input) const {
    if (!fact_of_input(input).shape) {
        return std::nullopt;
    }
    std::vector<std::int64_t> shape;
    for (const Extent& size : *fact_of_input(input).shape) {
        shape.push_back(std::max<std::int64_t>(chosen_.resolve(size).number().value_or(1), 0));
    }
    return shape;
}

std::optional<std::int64_t> OpenSizes::required_value(std::size_t input) const {
    const auto& contents = fact_of_input(input).contents;
    const auto value = contents ? chosen_.resolve(contents->front()).number() : std::nullopt;
    return value != 1 ? value : std::nullopt;
}

std::optional<std::int64_t> OpenSizes::index_count(std::size_t input) const {
    std::optional<std::int64_t> count;
    for (const Extent& axis : solver_.needs()[input].indexed_axes) {
        const std::int64_t size = chosen_.resolve(axis).number().value_or(1);
        count = std::min(count.value_or(size), size);
    }
    return count;
}

}  // namespace opscope::exec
