// RNN, GRU and LSTM: one product for the inputs of all steps, then a loop with one fused formula a step.
#include "exec/onnx/activations.h"
#include "exec/onnx/families.h"
#include "exec/onnx/quantization.h"
#include "exec/ops/control.h"
#include "exec/ops/indexing.h"
#include "exec/ops/matmul.h"

namespace opscope::exec::onnx {
namespace {

/// The node's activations, for each direction in turn. Each takes as many alphas and betas as it has use for.
std::vector<Activation> activations_of(const Lowering& n, const std::vector<std::string>& defaults,
                                       std::size_t directions) {
    std::vector<std::string> names = texts(n, "activations");
    while (!n.attributes.has("activations") && names.size() < directions * defaults.size()) {
        names.insert(names.end(), defaults.begin(), defaults.end());
    }
    if (names.size() < directions * defaults.size()) {
        fail("it needs {} activations, not {}", directions * defaults.size(), names.size());
    }
    const Reals alphas = reals(n, "activation_alpha");
    const Reals betas = reals(n, "activation_beta");
    auto alpha = alphas.begin();
    auto beta = betas.begin();
    std::vector<Activation> all;
    for (const std::string& name : names) {
        Activation& next = all.emplace_back(activation_named(name));
        next.alpha = next.parameters > 0 && alpha != alphas.end() ? *alpha++ : next.alpha;
        next.beta = next.parameters > 1 && beta != betas.end() ? *beta++ : next.beta;
    }
    return all;
}

enum class Cell : std::uint8_t { Plain, Gru, Lstm, QuantizedLstm };

/// x[row]. That of a constant is a constant too, so that a product can prepare it once.
Slot row_of_weights(Builder& b, Slot x, std::int64_t row) {
    const Array* whole = b.constant_of(x);
    if (whole == nullptr || !whole->is_numeric() || whole->shape().empty() || row >= whole->shape()[0]) {
        return take(b, x, b.integer(row), 0);
    }
    const std::string_view bytes = whole->bytes().view;
    const std::size_t each = bytes.size() / static_cast<std::size_t>(whole->shape()[0]);
    const Bytes own = whole->bytes().sub(bytes.substr(static_cast<std::size_t>(row) * each, each));
    return b.constant({whole->dtype(), part(whole->shape(), 1), own});
}

/// One direction of one layer. The states are the hidden one and, for an LSTM, the cell's.
class Direction {
public:
    Direction(const Lowering& n, Cell cell, std::int64_t number, std::vector<Activation> activations)
        : n_(n),
          b_(n.b),
          cell_(cell),
          number_(number),
          activations_(std::move(activations)),
          one_(b_.number(DType::Float64, 1)) {
        if (cell_ == Cell::QuantizedLstm) {
            quantized_recurrence_ = own_quantized(2, 10);
            recurrence_ = quantized_recurrence_.values;
        } else {
            recurrence_ = transpose(b_, own(2), {1, 0});
        }
    }

    /// Gives the hidden state of every step, then the last states.
    Slots run(Slot x, bool backwards) {
        Slot projected = project(x);
        if (n_.optional(3)) {
            projected = add_biases(projected);
        }
        if (is_lstm() && n_.optional(7)) {
            peepholes_ = split_evenly(b_, own(7), 0, 3);
        }
        if (cell_ == Cell::Gru && !n_.attributes.flag("linear_before_reset")) {
            gate_recurrences_ = split_evenly(b_, recurrence_, 1, 3);
        }
        const Slot steps = dimension(b_, x, 0);
        const Slots states = first_states(x);
        const Slot lengths = n_.optional(4) ? expand_dims(b_, n_.in(4), {1}) : Slot();
        const Slots results = loop(b_, steps, {}, states, [&](const Slots& inputs) {
            const Slot time =
                backwards ? map(b_, {steps, inputs[0]}, [](const Scalars& v) { return v[0] - v[1] - 1; }) : inputs[0];
            const Slots old = part(inputs, 1);
            Slots next = step(index(b_, projected, {Index::scalar(time)}), old);
            next.push_back(next[0]);
            for (std::size_t at = 0; lengths && at < next.size(); ++at) {
                const Slot past_end = at < old.size() ? old[at] : b_.number(b_.dtype(x), 0);
                next[at] = map(b_, {time, lengths, next[at], past_end},
                               [](const Scalars& v) { return select(v[0] < v[1], v[2], v[3]); });
            }
            return Slots{inputs[0]} + next;
        });
        return Slots{backwards ? flip(b_, results.back(), {0}) : results.back()} + part(results, 0, states.size());
    }

private:
    bool is_lstm() const { return cell_ == Cell::Lstm || cell_ == Cell::QuantizedLstm; }

    /// This direction's part of an input.
    Slot own(std::size_t input, std::int64_t axis = 0) const {
        return widen(b_, take(b_, n_.in(input), b_.integer(number_), axis));
    }

    /// Quantised weights are stored transposed, and their zero points follow their scales.
    Quantized own_quantized(std::size_t weights, std::size_t scales) const {
        const auto own_row = [&](std::size_t input) { return row_of_weights(b_, n_.in(input), number_); };
        return {own_row(weights), own_row(scales), own_row(scales + 1)};
    }

    Slot project(Slot x) const {
        if (cell_ != Cell::QuantizedLstm) {
            return matmul(b_, x, transpose(b_, own(1), {1, 0}));
        }
        const Quantized weights = own_quantized(1, 8);
        return real_product(b_, dynamically_quantized(b_, x), weights);
    }

    Slot add_biases(Slot projected) {
        const Slots biases = split_evenly(b_, own(3), 0, 2);
        if (cell_ == Cell::Gru && n_.attributes.flag("linear_before_reset")) {
            recurrent_bias_ = biases[1];
            return add_optional(b_, projected, biases[0]);
        }
        return map(b_, {projected, biases[0], biases[1]}, [](const Scalars& v) { return v[0] + v[1] + v[2]; });
    }

    Slots first_states(Slot x) const {
        Slots states;
        for (std::size_t input = 5; input < (is_lstm() ? 7 : 6); ++input) {
            const int direction_axis = n_.attributes.flag("layout") ? 1 : 0;
            states.push_back(n_.optional(input)
                                 ? own(input, direction_axis)
                                 : zeros(b_, b_.dtype(x), {dimension(b_, x, 1), dimension(b_, recurrence_, 0)}));
        }
        return states;
    }

    Scalar activate(std::size_t which, Scalar x) const {
        const double limit = n_.attributes.real("clip", 0);
        return activations_[which](limit > 0 ? clamp(x, -limit, limit) : x);
    }

    Slot recur(Slot z, Slot hidden, Slot weights) const { return gemm(b_, z, one_, hidden, weights, one_); }

    Slots step(Slot input, const Slots& states) const {
        if (is_lstm()) {
            return lstm_step(input, states[0], states[1]);
        }
        if (cell_ == Cell::Gru) {
            return {gate_recurrences_.empty() ? gru_step_reset_last(input, states[0]) : gru_step(input, states[0])};
        }
        return {map(b_, {recur(input, states[0], recurrence_)}, [&](const Scalars& v) { return activate(0, v[0]); })};
    }

    Slot lstm_gates(Slot input, Slot hidden) const {
        if (cell_ != Cell::QuantizedLstm) {
            return recur(input, hidden, recurrence_);
        }
        return add_optional(b_, input, real_product(b_, dynamically_quantized(b_, hidden), quantized_recurrence_));
    }

    /// The gates are in the order input, output, forget, cell.
    Slots lstm_step(Slot input, Slot hidden, Slot cell) const {
        const Slots gates = split_evenly(b_, lstm_gates(input, hidden), 1, 4);
        return map_many(b_, gates + Slots{cell} + peepholes_, [&](const Scalars& v) {
            const auto gate = [&](std::size_t at, Scalar seen) {
                return activate(0, peepholes_.empty() ? v[at] : v[at] + v[5 + at] * seen);
            };
            const Scalar admit = gate(0, v[4]);
            const Scalar keep = n_.attributes.flag("input_forget") ? 1 - admit : gate(2, v[4]);
            const Scalar next = keep * v[4] + admit * activate(1, v[3]);
            return Scalars{gate(1, next) * activations_[2](next), next};
        });
    }

    Scalar blend(Scalar update, Scalar candidate, Scalar hidden) const {
        const Scalar keep = activate(0, update);
        return (1 - keep) * activate(1, candidate) + keep * hidden;
    }

    /// The gates are in the order update, reset, candidate.
    Slot gru_step(Slot input, Slot hidden) const {
        const Slots gates = split_evenly(b_, input, 1, 3);
        const Slot reset = map(b_, {recur(gates[1], hidden, gate_recurrences_[1]), hidden},
                               [&](const Scalars& v) { return activate(0, v[0]) * v[1]; });
        return map(
            b_, {recur(gates[0], hidden, gate_recurrences_[0]), recur(gates[2], reset, gate_recurrences_[2]), hidden},
            [&](const Scalars& v) { return blend(v[0], v[1], v[2]); });
    }

    Slot gru_step_reset_last(Slot input, Slot hidden) const {
        const Slot recurrent =
            recurrent_bias_ ? recur(recurrent_bias_, hidden, recurrence_) : matmul(b_, hidden, recurrence_);
        return map(b_, split_evenly(b_, input, 1, 3) + split_evenly(b_, recurrent, 1, 3) + Slots{hidden},
                   [&](const Scalars& v) { return blend(v[0] + v[3], v[2] + activate(0, v[1] + v[4]) * v[5], v[6]); });
    }

    const Lowering& n_;
    Builder& b_;
    Cell cell_;
    std::int64_t number_;
    std::vector<Activation> activations_;
    Slot one_;
    Slot recurrence_;
    Quantized quantized_recurrence_;
    Slot recurrent_bias_;
    Slots gate_recurrences_;
    Slots peepholes_;
};

Slots recurrent_layer(const Lowering& n, Cell cell, const std::vector<std::string>& defaults) {
    Builder& b = n.b;
    const int direction = choice(n, "direction", "forward reverse bidirectional");
    const std::size_t directions = direction == 2 ? 2 : 1;
    const bool batch_first = n.attributes.flag("layout");
    const std::vector<Activation> activations = activations_of(n, defaults, directions);
    const Slot x = transpose(b, widen(b, n.in(0)), batch_first ? Integers{1, 0, 2} : Integers{0, 1, 2});
    std::vector<Slots> each;
    for (std::size_t at = 0; at < directions; ++at) {
        each.push_back(
            Direction(n, cell, static_cast<std::int64_t>(at), part(activations, at * defaults.size(), defaults.size()))
                .run(x, at == 1 || direction == 1));
    }
    Slots results;
    for (std::size_t at = 0; at < each[0].size(); ++at) {
        const Slot both =
            directions == 1 ? expand_dims(b, each[0][at], {0}) : stack(b, {each[0][at], each[1][at]}, b.dtype(x));
        const Integers of_state = batch_first ? Integers{1, 0, 2} : Integers{0, 1, 2};
        const Integers of_steps = batch_first ? Integers{2, 1, 0, 3} : Integers{1, 0, 2, 3};
        const Integers& order = at > 0 ? of_state : of_steps;
        results.push_back(cast(b, transpose(b, both, order), b.dtype(n.in(0))));
    }
    return results;
}

}  // namespace

void add_recurrent(Converters& all) {
    all.add("RNN", [](const Lowering& n) { return recurrent_layer(n, Cell::Plain, {"Tanh"}); });
    all.add("GRU", [](const Lowering& n) { return recurrent_layer(n, Cell::Gru, {"Sigmoid", "Tanh"}); });
    all.add("LSTM", [](const Lowering& n) { return recurrent_layer(n, Cell::Lstm, {"Sigmoid", "Tanh", "Tanh"}); });
    all.add("com.microsoft.DynamicQuantizeLSTM", [](const Lowering& n) {
        return recurrent_layer(n, Cell::QuantizedLstm, {"Sigmoid", "Tanh", "Tanh"});
    });
}

}  // namespace opscope::exec::onnx
