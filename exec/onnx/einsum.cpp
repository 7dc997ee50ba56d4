// Einstein summation, as one batched matrix product for each pair of operands.
#include <bit>

#include "base/text.h"
#include "exec/onnx/common.h"
#include "exec/onnx/families.h"
#include "exec/ops/matmul.h"

namespace opscope::exec::onnx {
namespace {

/// An axis is named by a number: those of an ellipsis come first, then A to Z, then a to z.
constexpr int kLabels = kMaxRank + 52;
using LabelSet = std::uint64_t;

LabelSet set_of(std::int64_t label) {
    return LabelSet{1} << static_cast<unsigned>(label);
}

Dims members(LabelSet set) {
    Dims labels;
    for (; set != 0; set &= set - 1) {
        labels.push_back(std::countr_zero(set));
    }
    return labels;
}

/// `term` has one dot for an ellipsis, which stands for this many axes.
Dims labels_of(std::string_view term, int ellipsis) {
    Dims labels;
    for (const char letter : term) {
        if (letter == '.') {
            labels.append(Dims::counting(kMaxRank).part(kMaxRank - ellipsis, kMaxRank));
        } else {
            labels.push_back(kMaxRank + (letter >= 'a' ? 26 + letter - 'a' : letter - 'A'));
        }
    }
    return labels;
}

struct Equation {
    std::vector<std::string> inputs;
    std::string output;
};

Equation parse_equation(const std::string& written) {
    const std::string text = replace_all(replace_all(written, " ", ""), "...", ".");
    const std::size_t arrow = text.find("->");
    const std::string left = text.substr(0, arrow);
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    Equation equation{{}, arrow == std::string::npos ? "." : text.substr(arrow + 2)};
    for (char letter = 'A'; arrow == std::string::npos && letter <= 'z'; ++letter) {
        equation.output.append(std::ranges::count(left, letter) == 1 ? 1 : 0, letter);
    }
    std::ranges::for_each(opscope::split(left, ','),
                          [&](std::string_view term) { equation.inputs.emplace_back(term); });
    const auto is_term = [&](const std::string& term) {
        return std::ranges::count_if(term, is_letter) + (contains(term, ".") ? 1 : 0) == std::ssize(term);
    };
    const auto is_repeated = [&](char letter) { return std::ranges::count(equation.output, letter) > 1; };
    if (!is_term(equation.output) || std::ranges::any_of(equation.output, is_repeated) ||
        !std::ranges::all_of(equation.inputs, is_term)) {
        fail("{} is not an equation", quoted(written));
    }
    return equation;
}

struct Operand {
    Tensor tensor;
    Dims labels;

    /// Those along which it varies.
    LabelSet varying() const {
        LabelSet set = 0;
        for (int axis = 0; axis < labels.size(); ++axis) {
            set |= tensor.shape()[axis] != 1 ? set_of(labels[axis]) : 0;
        }
        return set;
    }
};

class Contraction {
public:
    Contraction(Call& call, const Equation& equation) : call_(call) {
        sizes_.fill(1);
        int ellipsis = 0;
        for (std::size_t at = 0; at < call.inputs(); ++at) {
            const Tensor& x = call.in(at);
            const std::string& term = equation.inputs[at];
            const int unnamed = contains(term, ".") ? std::max(x.rank() + 1 - static_cast<int>(term.size()), 0) : 0;
            ellipsis = std::max(ellipsis, unnamed);
            add_operand({x, labels_of(term, unnamed)});
        }
        output_ = labels_of(equation.output, ellipsis);
    }

    Tensor run() const {
        Operand result = operands_[0];
        for (std::size_t at = 1; at < operands_.size(); ++at) {
            LabelSet needed = 0;
            std::ranges::for_each(output_, [&](std::int64_t label) { needed |= set_of(label); });
            std::for_each(operands_.begin() + at + 1, operands_.end(),
                          [&](const Operand& later) { needed |= later.varying(); });
            result = contract(result, operands_[at], needed);
        }
        return arranged(result, output_);
    }

private:
    void add_operand(const Operand& operand) {
        Dims shape = sizes_of(operand.labels);
        require_shape(operand.tensor, Dims::filled(shape.size(), -1), "an operand");
        broadcast_into(shape, operand.tensor.shape());
        for (int axis = 0; axis < shape.size(); ++axis) {
            std::int64_t& size = sizes_[operand.labels[axis]];
            if (size != 1 && size != shape[axis]) {
                fail("the axes of a diagonal have sizes {} and {}", size, shape[axis]);
            }
            size = shape[axis];
        }
        operands_.push_back(operand);
    }

    Dims sizes_of(Dims labels) const {
        std::ranges::transform(labels, labels.begin(), [&](std::int64_t label) { return sizes_[label]; });
        return labels;
    }

    /// A view with these axes: it repeats along those that the operand lacks, and takes the diagonal of repeated ones.
    Tensor arranged(const Operand& operand, const Dims& labels) const {
        Dims strides = Dims::filled(labels.size(), 0);
        for (int to = 0; to < labels.size(); ++to) {
            for (int from = 0; from < operand.labels.size(); ++from) {
                const bool moves = operand.labels[from] == labels[to] && operand.tensor.shape()[from] != 1;
                strides[to] += moves ? operand.tensor.strides()[from] : 0;
            }
        }

        return operand.tensor.restrided(sizes_of(labels), strides);
    }

    Operand contract(const Operand& left, const Operand& right, LabelSet needed) const {
        const Dims batch = members(left.varying() & right.varying() & needed);
        const Dims rows = members(left.varying() & ~right.varying() & needed);
        const Dims columns = members(~left.varying() & right.varying() & needed);
        const Dims summed = members((left.varying() | right.varying()) & ~needed);
        const auto matrices = [&](const Operand& operand, const Dims& down, const Dims& across) {
            const Tensor view = arranged(operand, batch + down + across);
            return call_.reshaped(view,
                                  {sizes_of(batch).product(), sizes_of(down).product(), sizes_of(across).product()});
        };
        Operand result{call_.make(left.tensor.dtype(), sizes_of(batch + rows + columns)), batch + rows + columns};
        multiply(call_, matrices(result, rows, columns), matrices(left, rows, summed),
                 matrices(right, summed, columns));
        return result;
    }

    const Call& call_;
    std::vector<Operand> operands_;
    std::array<std::int64_t, kLabels> sizes_{};
    Dims output_;
};

Slot einsum(const Lowering& n) {
    Builder& b = n.b;
    Equation equation = parse_equation(n.attributes.text("equation"));
    const DType work = product_type(b.dtype(n.in(0)));
    Slots inputs = cast(b, n.inputs, work);
    if (equation.inputs.size() != inputs.size()) {
        fail("the equation has {} operands, and the node has {}", equation.inputs.size(), inputs.size());
    }
    if (inputs.size() == 1) {
        inputs.push_back(b.number(work, 1));
        equation.inputs.emplace_back();
    }
    const auto run = [equation](Call& call) { call.out() = Contraction(call, equation).run(); };
    Kernel kernel{
        "einsum", is_float(work) ? Affinity::Anywhere : Affinity::Host, {Use::Data}, run, "integer matrix products"};
    return cast(b, b.emit(std::move(kernel), inputs, work), b.dtype(n.in(0)));
}

}  // namespace

void add_einsum(Converters& all) {
    all.add("Einsum", einsum);
}

}  // namespace opscope::exec::onnx
