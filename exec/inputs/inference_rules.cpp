#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "dialects/op_names.h"
#include "dialects/theano/scan_layout.h"
#include "exec/inputs/inference.h"
#include "exec/theano/window_settings.h"

namespace opscope::exec {
namespace {

using S = InferenceStep&;
using Rule = void (*)(S);

SizeId axis_of(const Facts& facts, std::int64_t axis) {
    return facts.shape.at(static_cast<std::size_t>(axis < 0 ? axis + std::ssize(facts.shape) : axis));
}

void equate(S s, SizeId first, SizeId second) {
    s.inference.sizes.equate(first, second);
}

/// The number that an input holds, if it is a constant.
std::optional<std::int64_t> constant_of(S s, std::size_t input) {
    const Value& value = s.graph.values.at(s.node.inputs.at(input));
    const bool number =
        value.kind == ValueKind::Constant && value.data && value.data->is_numeric() && value.data->size() == 1;
    return number ? std::optional(value.data->integer_at(0)) : std::nullopt;
}

/// A range as an index, as in x[arange(n), labels], is taken to cover its axis.
void indexes(S s, const Facts& index, SizeId axis) {
    if (index.is_range) {
        s.inference.equate(index.shape, {axis});
    }
    if (index.source != kNone) {
        s.inference.needs[index.source].indexed_axes.push_back(axis);
    }
}

Facts row_of(Facts facts) {
    facts.shape.erase(facts.shape.begin(), facts.shape.begin() + (facts.shape.empty() ? 0 : 1));
    facts.elements.clear();
    return facts;
}

void same_shape(S s) {
    s.inference.equate(s.out.at(0).shape, s.in.at(0).shape);
}

void same_elements(S s) {
    s.out.at(0).source = s.in.at(0).source;
    s.out.at(0).elements = s.in.at(0).elements;
}

void unchanged(S s) {
    same_shape(s);
    same_elements(s);
}

/// In the Theano family only an axis that is declared to have size 1 broadcasts.
void broadcast(S s, std::size_t input) {
    const auto& declared = s.graph.values.at(s.node.inputs.at(input)).type.shape;
    for (std::int64_t back = 1; declared && back <= std::ssize(*declared); ++back) {
        if (declared->end()[-back].size != 1) {
            equate(s, axis_of(s.out.at(0), -back), axis_of(s.in.at(input), -back));
        }
    }
}

void elementwise(S s) {
    for (std::size_t input = 0; input < s.in.size(); ++input) {
        broadcast(s, input);
    }
    std::ranges::for_each(s.out, [&](const Facts& output) { s.inference.equate(output.shape, s.out.at(0).shape); });
    const std::string_view op = s.node.attributes.peek_text("scalar_op");
    if (op == "Cast" || op == "Identity") {
        same_elements(s);
    }
}

void dimshuffle(S s) {
    for (std::int64_t at = 0; const Attribute& axis : s.node.attributes.at("new_order").as_list()) {
        if (++at; !axis.is_text()) {
            equate(s, axis_of(s.out.at(0), at - 1), axis_of(s.in.at(0), axis.as_integer()));
        }
    }
    same_elements(s);
}

void reduction(S s) {
    const std::vector<std::int64_t> axes = s.node.attributes.integers("axis");
    SizeIds kept;
    for (std::int64_t axis = 0; axis < std::ssize(s.in.at(0).shape); ++axis) {
        if (std::ranges::count(axes, axis) == 0) {
            kept.push_back(axis_of(s.in.at(0), axis));
        }
    }
    std::ranges::for_each(s.out, [&](const Facts& output) { s.inference.equate(output.shape, kept); });
}

void product(S s, const Facts& a, const Facts& b) {
    equate(s, axis_of(a, -1), axis_of(b, b.shape.size() > 1 ? -2 : 0));
    if (a.shape.size() > 1) {
        equate(s, axis_of(s.out.at(0), 0), axis_of(a, 0));
    }
    if (b.shape.size() > 1) {
        equate(s, axis_of(s.out.at(0), -1), axis_of(b, -1));
    }
}

void gemm(S s) {
    if (s.model.family == Family::Onnx) {
        return equate(s, axis_of(s.in.at(0), s.node.attributes.flag("transA") ? 0 : 1),
                      axis_of(s.in.at(1), s.node.attributes.flag("transB") ? 1 : 0));
    }
    same_shape(s);
    product(s, s.in.at(2), s.in.at(3));
}

void square(S s) {
    equate(s, axis_of(s.in.at(0), -1), axis_of(s.in.at(0), -2));
    if (s.in.at(0).source != kNone) {
        s.inference.needs[s.in.at(0).source].positive_definite = true;
    }
    if (s.in.size() > 1) {
        equate(s, axis_of(s.in.at(0), -1), axis_of(s.in.at(1), 0));
    }
    s.inference.equate(s.out.at(0).shape, s.in.at(s.in.size() - 1).shape);
}

void collect_elements(S s, std::size_t first, SizeIds& all) {
    for (std::size_t input = first; input < s.in.size(); ++input) {
        all.push_back(s.in.at(input).elements.size() == 1 ? s.in.at(input).elements[0] : s.inference.sizes.make());
    }
}

void allocate(S s) {
    SizeIds shape;
    collect_elements(s, s.node.op.ends_with("Empty") ? 0 : 1, shape);
    s.inference.equate(s.out.at(0).shape, shape);
}

void range(S s) {
    s.out.at(0).is_range = constant_of(s, 0) == 0 && constant_of(s, 2) == 1;
    if (s.out.at(0).is_range) {
        s.inference.equate(s.out.at(0).shape, s.in.at(1).elements);
    }
}

void reshape(S s) {
    same_elements(s);
    if (s.model.family == Family::Theano) {
        s.inference.equate(s.out.at(0).shape, s.in.size() > 1 ? s.in.at(1).elements : SizeIds());
        for (std::size_t axis = 0; host_twin(s.node.op) == "Flatten" && axis + 1 < s.out.at(0).shape.size(); ++axis) {
            equate(s, s.out.at(0).shape[axis], s.in.at(0).shape.at(axis));
        }
        const SizeId total = s.inference.sizes.make();
        s.inference.sizes.add_product(total, s.in.at(0).shape);
        s.inference.sizes.add_product(total, s.out.at(0).shape);
    }
}

/// Gives the size of what a slice leaves of an axis.
SizeId slice(S s, std::string_view text, SizeId axis, std::size_t& next, bool counts_as_use) {
    Sizes& sizes = s.inference.sizes;
    const std::vector<std::string_view> words = split(text, ':');
    const auto bound = [&](std::size_t at, std::int64_t otherwise) {
        return at < words.size() && words[at] == "?" ? constant_of(s, next++) : otherwise;
    };
    const auto start = bound(0, 0);
    const bool open = words.at(1) != "?";
    const auto stop = bound(1, 0);
    const auto step = bound(2, 1);
    if (start == 0 && open && (step == 1 || (step == -1 && words[0] != "?"))) {
        return axis;
    }
    const SizeId left = sizes.make();
    if (start && stop && step == 1 && *start >= 0 && (open || *stop < 0)) {
        sizes.add_sum(axis, {left, sizes.make(*start - *stop)});
    } else if (start && stop && step == 1 && *start >= 0) {
        sizes.at_least(axis, *stop);
        sizes.set(left, std::min(*stop, sizes.value(axis).value_or(*stop)) - *start);
        if (counts_as_use) {
            ++s.inference.needs[s.in.at(0).source].sliced_uses;
        }
    }
    return left;
}

/// Gives the shape of x[indices], where that is simple.
SizeIds select(S s, std::size_t next) {
    const Facts& x = s.in.at(0);
    std::vector<std::string> entries(s.in.size() - std::min(next, s.in.size()), "?");
    if (const Attribute* list = s.node.attributes.find("idx_list");
        list != nullptr && !contains(s.node.op, "Subtensor1")) {
        entries.clear();
        std::ranges::transform(list->as_list(), std::back_inserter(entries), &Attribute::as_text);
    }
    SizeIds shape;
    const Facts* array = nullptr;
    for (std::size_t axis = 0; axis < x.shape.size(); ++axis) {
        const bool counts = axis == 0 && x.source != kNone && s.graph.values.at(s.node.inputs.at(0)).producer == kNone;
        if (axis >= entries.size() || entries[axis] != "?") {
            shape.push_back(axis < entries.size() ? slice(s, entries[axis], x.shape[axis], next, counts)
                                                  : x.shape[axis]);
            continue;
        }
        const Type& type = s.graph.values.at(s.node.inputs.at(next)).type;
        if (type.kind == TypeKind::Slice) {
            shape.push_back(s.inference.sizes.make());
        } else if (!is_integer(type.dtype)) {
            return {};
        } else if (const auto number = constant_of(s, next)) {
            s.inference.sizes.at_least(x.shape[axis], *number < 0 ? -*number : *number + 1);
            s.inference.needs.at(counts ? x.source : 0).sliced_uses += counts && *number >= 0 ? 1 : 0;
        }
        const Facts& index = s.in.at(next++);
        indexes(s, index, x.shape[axis]);
        if (array == nullptr && !index.shape.empty()) {
            shape.insert(shape.end(), index.shape.begin(), index.shape.end());
            array = &index;
        } else if (index.shape.size() == 1 && type.elements() != 1) {
            s.inference.equate(array->shape, index.shape);
        }
    }
    return shape;
}

void subtensor(S s) {
    s.inference.equate(s.out.at(0).shape, select(s, 1));
    s.out.at(0).source = s.in.at(0).source;
    const auto position = s.in.size() == 2 && s.out.at(0).shape.empty() ? constant_of(s, 1) : std::nullopt;
    if (position && !s.in.at(0).elements.empty()) {
        s.out.at(0).elements = {axis_of({true, s.in.at(0).elements}, *position)};
    }
}

void update(S s) {
    same_shape(s);
    const SizeIds shape = select(s, 2);
    const Type& values = s.graph.values.at(s.node.inputs.at(1)).type;
    for (std::int64_t back = 1; back <= values.rank(); ++back) {
        if (values.shape->end()[-back].size != 1) {
            equate(s, axis_of({true, shape}, -back), axis_of(s.in.at(1), -back));
        }
    }
}

void join_parts(S s, const Facts& whole, std::span<const Facts> parts, std::int64_t joined) {
    SizeIds terms;
    for (const Facts& part : parts) {
        terms.push_back(axis_of(part, joined));
        for (std::int64_t axis = 0; axis < std::ssize(whole.shape); ++axis) {
            if (axis != joined && axis != joined + std::ssize(whole.shape)) {
                equate(s, axis_of(whole, axis), axis_of(part, axis));
            }
        }
    }
    s.inference.sizes.add_sum(axis_of(whole, joined), terms);
}

void join(S s) {
    const bool fixed = s.node.attributes.has("axis");
    if (const auto axis = fixed ? s.node.attributes.integer("axis", 0) : constant_of(s, 0)) {
        join_parts(s, s.out.at(0), std::span(s.in).subspan(fixed ? 0 : 1), *axis);
    }
}

void split_parts(S s) {
    const auto axis = s.node.attributes.has("axis") ? s.node.attributes.integer("axis", 0) : constant_of(s, 1);
    if (axis && s.model.family == Family::Theano) {
        join_parts(s, s.in.at(0), s.out, *axis);
        for (std::size_t at = 0; at < s.out.size(); ++at) {
            equate(s, axis_of(s.out.at(at), *axis), s.in.at(s.in.size() - 1).elements.at(at));
        }
    }
}

/// An assertion that two sizes are equal.
void check(S s) {
    unchanged(s);
    for (std::size_t input = 1; input < s.in.size(); ++input) {
        if (s.in.at(input).elements.size() == 2 && s.in.at(input).shape.empty()) {
            equate(s, s.in.at(input).elements[0], s.in.at(input).elements[1]);
        }
    }
}

void labelled(S s, std::size_t scores, std::size_t labels) {
    equate(s, axis_of(s.in.at(scores), 0), axis_of(s.in.at(labels), 0));
    indexes(s, s.in.at(labels), axis_of(s.in.at(scores), 1));
    for (const Facts& output : s.out) {
        equate(s, axis_of(output, 0), axis_of(s.in.at(scores), 0));
        s.inference.equate(output.shape, s.in.at(scores).shape);
    }
}

/// The last axes of output 0 are the places of a window of these sizes on input 0.
void slide(S s, const Window& window, const SizeIds& size) {
    const int axes = static_cast<int>(size.size());
    for (int axis = 0; axis < axes; ++axis) {
        const auto places = [window, axes, axis](const Integers& given) -> std::int64_t {
            Dims space = Dims::filled(axes, 1);
            Dims extent = space;
            space[axis] = given[0];
            extent[axis] = given[1];
            try {
                const std::int64_t count = make_sliding(window, space, extent).output[3 - axes + axis];
                return count > 0 ? count : -1;
            } catch (const Failure&) {
                return -1;
            }
        };
        s.inference.sizes.add_function(axis_of(s.out.at(0), axis - axes),
                                       {axis_of(s.in.at(0), axis - axes), size[axis]}, places);
    }
}

void convolution(S s) {
    const Node* descriptor = s.node.op == "GpuDnnConv" ? s.graph.producer(s.node.inputs.at(3)) : nullptr;
    const Attributes& attributes = descriptor != nullptr ? descriptor->attributes : s.node.attributes;
    const std::int64_t groups = attributes.integer("group", attributes.integer("num_groups", 1));
    s.inference.sizes.add_product(axis_of(s.in.at(0), 1), {axis_of(s.in.at(1), 1), s.inference.sizes.make(groups)});
    equate(s, axis_of(s.out.at(0), 0), axis_of(s.in.at(0), 0));
    equate(s, axis_of(s.out.at(0), 1), axis_of(s.in.at(1), 0));
    if (const SizeIds size = part(s.in.at(1).shape, 2); s.model.family == Family::Theano && size.size() <= 3) {
        slide(s, convolution_of(attributes, static_cast<int>(size.size())).window, size);
    }
}

void pooling(S s) {
    Sizes& sizes = s.inference.sizes;
    const Window window = pooling_window_of(s.node.attributes, [&](std::size_t at) {
        Integers values;
        for (const SizeId element : s.in.at(1 + at).elements) {
            values.push_back(sizes.value(element).value_or(-1));
        }
        return values;
    });
    for (std::int64_t axis = 0; axis < std::ssize(s.in.at(0).shape) - std::ssize(window.size); ++axis) {
        equate(s, axis_of(s.out.at(0), axis), axis_of(s.in.at(0), axis));
    }
    if (window.size.size() <= 3) {
        SizeIds size;
        std::ranges::for_each(window.size, [&](std::int64_t each) { size.push_back(sizes.make(each)); });
        slide(s, window, size);
    }
}

void call(S s) {
    const std::vector<Facts> outputs = s.inference.infer_body(s.model.graph_of(s.node.bodies.at(0)), s.in);
    for (std::size_t at = 0; at < s.out.size(); ++at) {
        s.inference.equate(s.out.at(at).shape, outputs.at(at).shape);
        s.out.at(at).elements = outputs[at].elements;
        s.out.at(at).source = outputs[at].source;
    }
}

void scan(S s) {
    const Graph& body = s.model.graph_of(s.node.bodies.at(0));
    if (s.model.family == Family::Onnx) {
        return;
    }
    const ScanLayout layout = scan_layout(s.node, body);
    auto outer = s.in.begin() + 1;
    std::vector<Facts> inputs;
    std::transform(outer, outer + layout.sequences, std::back_inserter(inputs), row_of);
    outer += layout.sequences;
    for (std::size_t at = 0; at < layout.input_taps.size(); ++at, ++outer) {
        inputs.insert(inputs.end(), layout.input_taps[at].size(), row_of(*outer));
        s.inference.equate(row_of(s.out.at(at)).shape, row_of(*outer).shape);
    }
    inputs.insert(inputs.end(), outer, outer + layout.carried);
    inputs.insert(inputs.end(), s.in.end() - layout.non_sequences, s.in.end());
    const std::vector<Facts> outputs = s.inference.infer_body(body, inputs);
    for (std::size_t at = 0, inner = 0; at < layout.input_taps.size() + layout.mapped; ++at) {
        s.inference.equate(row_of(s.out.at(at)).shape, outputs.at(inner).shape);
        inner += at < layout.output_taps.size() ? layout.output_taps[at].size() : 1;
    }
}

std::unordered_map<std::string_view, Rule> make_rules() {
    const std::initializer_list<std::pair<std::string_view, Rule>> kRules{
        {"ViewOp DeepCopyOp Rebroadcast Unbroadcast ScalarFromTensor TensorFromScalar HostFromGpu GpuFromHost "
         "Contiguous Identity Cast",
         unchanged},
        {"Softmax LogSoftmax SoftmaxGrad SortOp ArgSortOp CumOp CumsumOp CumprodOp FillDiagonal", same_shape},
        {"Squeeze Unsqueeze Transpose Expand", same_elements},
        {"Elemwise SoftmaxWithBias", elementwise},
        {"DimShuffle", dimshuffle},
        {"CAReduce Sum Prod Max Min All Any Argmax MaxAndArgmax",
         [](S s) { s.model.family == Family::Theano ? reduction(s) : void(); }},
        {"Dot Dot22 Dot22Scalar BatchedDot", [](S s) { product(s, s.in.at(0), s.in.at(1)); }},
        {"MatMul",
         [](S s) { equate(s, axis_of(s.in.at(0), -1), axis_of(s.in.at(1), s.in.at(1).shape.size() > 1 ? -2 : 0)); }},
        {"Gemm Gemv CGemv", gemm},
        {"Ger CGer",
         [](S s) {
             s.inference.equate(s.out.at(0).shape, {axis_of(s.in.at(2), 0), axis_of(s.in.at(3), 0)}), same_shape(s);
         }},
        {"Cholesky CholeskySolve Solve SolveTriangular MatrixInverse Inv Det SLogDet Eigh", square},
        {"Shape", [](S s) { s.out.at(0).elements = s.model.family == Family::Theano ? s.in.at(0).shape : SizeIds(); }},
        {"Shape_i", [](S s) { s.out.at(0).elements = {axis_of(s.in.at(0), s.node.attributes.integer("i", 0))}; }},
        {"MakeVector", [](S s) { collect_elements(s, 0, s.out.at(0).elements); }},
        {"SpecifyShape", [](S s) { unchanged(s), s.inference.equate(s.in.at(0).shape, s.in.at(1).elements); }},
        {"Alloc AllocEmpty BroadcastTo", allocate},
        {"Eye",
         [](S s) {
             s.inference.equate(s.out.at(0).shape, {s.in.at(0).elements.at(0), s.in.at(1).elements.at(0)});
         }},
        {"ARange", range},
        {"Reshape Flatten", reshape},
        {"Subtensor AdvancedSubtensor AdvancedSubtensor1", subtensor},
        {"IncSubtensor AdvancedIncSubtensor AdvancedIncSubtensor1", update},
        {"Gather", [](S s) { indexes(s, s.in.at(1), axis_of(s.in.at(0), s.node.attributes.integer("axis", 0))); }},
        {"Join", join},
        {"Split", split_parts},
        {"Assert CheckAndRaise CheckParameterValue", check},
        {"CrossentropySoftmaxArgmax1HotWithBias", [](S s) { labelled(s, 0, 2); }},
        {"CrossentropySoftmax1HotWithBiasDx CrossentropyCategorical1HotGrad", [](S s) { labelled(s, 1, 2); }},
        {"CrossentropyCategorical1Hot", [](S s) { labelled(s, 0, 1); }},
        {"CorrMM Corr3dMM AbstractConv2d AbstractConv3d ConvOp DnnConv Conv", convolution},
        {"Pool DnnPool DownsampleFactorMax", pooling},
        {"Scan", scan},
    };
    std::unordered_map<std::string_view, Rule> rules;
    for (const auto& [names, rule] : kRules) {
        std::ranges::for_each(split(names, ' '),
                              [&, rule = rule](std::string_view name) { rules.emplace(name, rule); });
    }
    return rules;
}

}  // namespace

void apply_inference_rule(InferenceStep& step) {
    static const auto kRules = make_rules();
    const auto found = kRules.find(host_twin(step.node.op));
    if (step.node.body(BodyKind::Call) != nullptr) {
        call(step);
    } else if (found != kRules.end()) {
        found->second(step);
    }
    // A scalar comparison carries both of its sides to the assertion that may read it.
    if (step.node.attributes.peek_text("scalar_op") == "EQ" && step.out.at(0).shape.empty()) {
        collect_elements(step, 0, step.out.at(0).elements);
    }
}

}  // namespace opscope::exec
