#include "exec/ops/random.h"

#include "base/text.h"
#include "dialects/theano/ops.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/indexing.h"
#include "exec/ops/shape.h"
#include "exec/ops/sort.h"
#include "exec/theano/converters.h"
#include "exec/theano/random_variable.h"

namespace opscope::exec {
namespace {

/// Whichever generation orders the inputs.
RandomVariable variable_of(const Lowering& n) {
    // Before signatures, the type's code was the third input, and an empty size meant none.
    const bool old = !n.attributes.has("signature");
    const bool has_size = n.optional(1) && !(old && n.input_type(1).elements() == 0);
    const Slots parameters = n.from(old && n.node.op != "RandomFunction" ? 3 : 2);
    return {n.b, n.in(0), has_size ? n.in(1) : Slot(), parameters, n.output_dtype(1)};
}

/// What a permutation or a choice picks from: the first core axis of the first parameter, or the numbers below it.
class Population {
public:
    Population(const Lowering& n, const RandomVariable& variable) : b_(n.b), items_(variable.parameter(0)) {
        const int rank = n.rank(n.inputs.size() - variable.parameters.size());
        core_rank = dialects::theano::population_rank(n.attributes, rank);
        if (core_rank < 0 || core_rank > rank) {
            fail("its signature does not fit its inputs");
        }
        count = core_rank == 0 ? reshape(b_, items_, b_.integers({})) : dimension(b_, items_, -core_rank);
    }

    /// `positions` have the axes of the batch, and one more.
    Slot pick(Slot positions, Slot batch, int batch_rank) const {
        if (core_rank == 0) {
            return positions;
        }
        const Slot all = broadcast_to(b_, items_, make_shape(b_, {batch, last_sizes(core_rank)}));
        return index(b_, all, along_axis(b_, positions, batch_rank, batch_rank + 1));
    }

    Slot last_sizes(std::int64_t axes) const {
        return axes <= 0 ? b_.integers({}) : index(b_, shape_of(b_, items_), {Index::slice(b_.integer(-axes))});
    }

    std::int64_t core_rank = 0;
    Slot count;

private:
    Builder& b_;
    Slot items_;
};

/// The axes of the draws before their last `core` ones.
int batch_rank_of(const Lowering& n, std::int64_t core) {
    const std::int64_t rank = n.output_type(1).rank() - core;
    if (rank < 0 || rank >= kMaxRank) {
        fail("the type of its result does not fit its inputs");
    }
    return static_cast<int>(rank);
}

Slots convert_permutation(const Lowering& n) {
    const RandomVariable v = variable_of(n);
    const Population population(n, v);
    const Slot batch = v.batch({population.core_rank});
    const Slots drawn = v.standard("uniform", {batch, population.count});
    const int batch_rank = batch_rank_of(n, std::max<std::int64_t>(population.core_rank, 1));
    return {drawn[0], population.pick(argsort(n.b, drawn[1], n.b.integer(-1)), batch, batch_rank)};
}

/// Parameters: the population, perhaps its chances, and the shape of one sample.
/// Each item waits for an exponential time at the rate of its chance, and the earliest are chosen.
Slots convert_choice(const Lowering& n) {
    Builder& b = n.b;
    const RandomVariable v = variable_of(n);
    const Population population(n, v);
    const bool has_chances = v.parameters.size() == 3;
    const Slot batch = has_chances ? v.batch({population.core_rank, 1}) : v.batch({population.core_rank});
    const Slots drawn =
        draw(b, "exponential", v.state, make_shape(b, {batch, population.count}), {b.integer(1)}, DType::Float64);
    const Slot times = has_chances ? map(b, ScalarOp::Div, {drawn[1], v.parameter(1)}) : drawn[1];
    const Slot sample_shape = ravel(b, v.parameters.back());
    const Slot wanted = reduce(b, sample_shape, {.op = ScalarOp::Mul, .result = DType::Int64});
    const Slot is_possible = map(b, {times}, [](const Scalars& x) { return ~is_inf(x[0]); });
    const Slot possible = reduce(b, is_possible, {ScalarOp::Add, Integers{-1}, false, DType::Int64, DType::Int64});
    const Slot order = check(b, argsort(b, times, b.integer(-1)), {map(b, ScalarOp::LessEqual, {wanted, possible})},
                             "the sample is larger than the population that it is taken from");
    const std::int64_t item_rank = std::max<std::int64_t>(population.core_rank - 1, 0);
    const std::int64_t sample_rank = n.input_type(n.inputs.size() - 1).elements().value_or(-1);
    if (sample_rank < 0 || sample_rank > kMaxRank) {
        fail("the number of axes of a sample must be known, and at most {}", kMaxRank);
    }
    const int batch_rank = batch_rank_of(n, sample_rank + item_rank);
    std::vector<Index> earliest(static_cast<std::size_t>(batch_rank));
    earliest.push_back(Index::slice({}, wanted));
    const Slot chosen = population.pick(index(b, order, earliest), batch, batch_rank);
    return {drawn[0], reshape(b, chosen, make_shape(b, {batch, sample_shape, population.last_sizes(item_rank)}))};
}

/// Theano's one op for all distributions names NumPy's function.
Slots convert_random_function(const Lowering& n) {
    const std::string name = replace_all(n.attributes.text("fn"), "_helper", "");
    const RandomVariable v = variable_of(n);
    if (name.starts_with("permutation")) {
        return convert_permutation(n);
    }
    if (name.starts_with("random_integers")) {  // both ends are included
        return draw(n.b, "discreteuniform", v.state, v.size, v.parameters, v.dtype);
    }
    return draw_variable(name == "multinomial" ? "MultinomialRV" : name + "RV", v);
}

/// The state is a matrix of MRG31k3p streams. Its first number keys our generator, and counts the calls.
Slots convert_mrg_uniform(const Lowering& n) {
    const Slot key = cast(n.b, index(n.b, n.in(0), {Index::scalar(n.b.integer(0))}), kRandomStateType);
    const Slots drawn = draw(n.b, "uniform", key, n.in(1), {n.b.integer(0), n.b.integer(1)}, n.output_dtype(1));
    const Index first = Index::scalar(n.b.integer(0));
    return {update(n.b, n.in(0), {first, first}, n.b.integer(1), ScalarOp::Add), drawn[1]};
}

/// Inputs: rows of chances, one uniform number for each row and draw, and the number of draws.
Slot convert_multinomial_from_uniform(const Lowering& n) {
    const Slot shape = make_shape(n.b, {n.b.integer(-1), dimension(n.b, n.in(0), 0)});
    const Slot chosen = expand_dims(n.b, category(n.b, n.in(0), reshape(n.b, n.in(1), shape)), {-1});
    return reduce(n.b, map(n.b, ScalarOp::Equal, {chosen, positions_along(n.b, n.in(0), 1)}),
                  {ScalarOp::Add, Integers{0}, false, DType::Int64, DType::Int64});
}

Slot convert_make_generator(const Lowering& n) {
    const Slot seed =
        n.optional(0) ? reduce(n.b, n.in(0), {.result = kRandomStateType}) : n.b.number(kRandomStateType, 0);
    return stack(n.b, {seed, n.b.number(kRandomStateType, 0)}, kRandomStateType);
}

}  // namespace

void add_random_converters(Converters& all) {
    for (const std::string& name : drawn_variables()) {
        all.add(name, [](const Lowering& n) { return draw_variable(n.definition.op, variable_of(n)); });
    }
    all.add("PermutationRV", convert_permutation);
    all.add("ChoiceWithoutReplacement", convert_choice);
    all.add("RandomFunction", convert_random_function);
    all.add("mrg_uniform GPU_mrg_uniform GPUA_mrg_uniform", convert_mrg_uniform);
    all.add("MultinomialFromUniform GPUAMultinomialFromUniform", convert_multinomial_from_uniform);
    all.add("DefaultGeneratorMakerOp RandomStateConstructor", convert_make_generator);
}

}  // namespace opscope::exec
