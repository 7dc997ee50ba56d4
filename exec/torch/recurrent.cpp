// RNN, GRU and LSTM, as layers and as single cells.
#include "exec/ops/control.h"
#include "exec/ops/matmul.h"
#include "exec/torch/families.h"
#include "exec/torch/views.h"

namespace opscope::exec::torch {
namespace {

/// The weights of one direction of one layer. The states are the hidden one and, for an LSTM, the cell's.
struct Cell {
    const Arguments& a;
    Slot input_weight;
    Slot hidden_weight;
    Slot input_bias;
    Slot hidden_bias;
    Slot projection;

    Slot times(Slot x, Slot weight, Slot bias) const {
        return add_optional(a.b, matmul(a.b, x, transpose(a.b, weight, {1, 0})), bias);
    }
    Slot of_input(Slot x) const { return times(widen(a.b, x), input_weight, input_bias); }

    /// `input` has been through `of_input`.
    Slots step(Slot input, const Slots& states) const {
        Builder& b = a.b;
        const Slot hidden = times(nth(states, 0), hidden_weight, hidden_bias);
        if (a.op().starts_with("lstm")) {
            return lstm_step(map(b, ScalarOp::Add, {input, hidden}), nth(states, 1));
        }
        if (a.op().starts_with("gru")) {
            const Slots gates = split_evenly(b, input, -1, 3) + split_evenly(b, hidden, -1, 3);
            return {map(b, gates + Slots{states[0]}, [](const Scalars& v) {
                const Scalar candidate = hyperbolic_tangent(v[2] + sigmoid(v[0] + v[3]) * v[5]);
                return candidate + sigmoid(v[1] + v[4]) * (v[6] - candidate);
            })};
        }
        return {map(b, {input, hidden}, [&](const Scalars& v) {
            const Scalar sum = v[0] + v[1];
            return a.op().starts_with("rnn_relu") ? larger(sum, sum.like(0)) : hyperbolic_tangent(sum);
        })};
    }

    /// The gates are in the order input, forget, cell, output.
    Slots lstm_step(Slot gates, Slot memory) const {
        Slots next = map_many(a.b, split_evenly(a.b, gates, -1, 4) + Slots{memory}, [](const Scalars& v) {
            const Scalar kept = sigmoid(v[1]) * v[4] + sigmoid(v[0]) * hyperbolic_tangent(v[2]);
            return Scalars{sigmoid(v[3]) * hyperbolic_tangent(kept), kept};
        });
        next[0] = projection ? times(next[0], projection, {}) : next[0];
        return next;
    }

    /// Gives the last states, then the hidden state of every step.
    Slots run(Slot sequence, const Slots& states, bool is_backwards) const {
        Builder& b = a.b;
        const Slot inputs = is_backwards ? flip(b, of_input(sequence), {0}) : of_input(sequence);
        Slots results = loop(b, dimension(b, inputs, 0), {}, states, [&](const Slots& given) {
            const Slots next = step(index(b, inputs, {Index::scalar(given[0])}), part(given, 1));
            return Slots{given[0]} + next + Slots{next[0]};
        });
        results.back() = is_backwards ? flip(b, results.back(), {0}) : results.back();
        return results;
    }
};

Slots first_states(const Arguments& a) {
    Slots states = a.list("hx");
    std::ranges::transform(states, states.begin(), [&](Slot state) { return widen(a.b, state); });
    return states;
}

Slots single_cell(const Arguments& a) {
    const Cell cell{a, a.value("w_ih"), a.value("w_hh"), a.optional("b_ih"), a.optional("b_hh")};
    return cell.step(cell.of_input(a.self()), first_states(a));
}

Cell cell_of(const Arguments& a, const Slots& weights) {
    const bool has_biases = a.flag("has_biases");
    Cell cell{a, nth(weights, 0), nth(weights, 1)};
    if (has_biases) {
        cell.input_bias = nth(weights, 2);
        cell.hidden_bias = nth(weights, 3);
    }
    cell.projection = weights.size() % 2 == 1 ? weights.back() : Slot();
    return cell;
}

Slots layers(const Arguments& a) {
    Builder& b = a.b;
    if (a.has("batch_sizes")) {
        fail("there is no kernel for a packed sequence");
    }
    if (a.real("dropout") > 0 && a.flag("train")) {
        fail("there is no kernel for dropout; call eval() on the module before exporting it");
    }
    a.ignore("train");
    const Slots weights = a.list("params");
    const std::int64_t ways = a.flag("bidirectional") ? 2 : 1;
    const std::int64_t cells = checked_size({a.integer("num_layers"), ways});
    if (cells == 0 || cells > std::ssize(weights)) {
        fail("its weights do not suit its layers");
    }
    const std::size_t each = weights.size() / cells;
    const Slots first = first_states(a);
    const Integers time_first = a.flag("batch_first") ? Integers{1, 0, 2} : Integers{0, 1, 2};
    Slot sequence = transpose(b, a.self(), time_first);
    std::vector<Slots> last(first.size());
    Slots of_layer;
    for (std::int64_t cell = 0; cell < cells; ++cell) {
        Slots states;
        for (const Slot all : first) {
            states.push_back(take(b, all, b.integer(cell), 0));
        }
        const Slots results = cell_of(a, part(weights, cell * each, each)).run(sequence, states, cell % ways == 1);
        for (std::size_t state = 0; state < last.size(); ++state) {
            last[state].push_back(results[state]);
        }
        of_layer.push_back(results.back());
        if (std::ssize(of_layer) == ways) {
            sequence = ways == 1 ? of_layer[0] : concatenate(b, of_layer, b.integer(2));
            of_layer.clear();
        }
    }
    Slots results{transpose(b, sequence, time_first)};
    for (const Slots& states : last) {
        results.push_back(stack(b, states, b.dtype(states[0])));
    }
    return results;
}

}  // namespace

void add_recurrent(AtenConverters& all) {
    all.add("lstm gru rnn_tanh rnn_relu", layers);
    all.add("lstm_cell gru_cell rnn_tanh_cell rnn_relu_cell", single_cell);
}

}  // namespace opscope::exec::torch
