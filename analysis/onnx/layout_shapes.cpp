#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/onnx/inference.h"

namespace opscope::onnx {
namespace {

using Numbers = std::vector<std::int64_t>;

Numbers first_axes(std::size_t count) {
    Numbers axes(count);
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
}

/// The shape that a vector of sizes stands for; its length alone gives the rank.
Dims dims_from(const Inference& at, std::size_t input) {
    if (!at.fact(input).contents) {
        return Dims(front_axis(at.dims(input).at(0).known() ? at.dims(input)[0].size : 64, 64));
    }
    Dims dims;
    for (const Element& element : at.contents(input)) {
        dims.push_back(element.as_dim());
    }
    return dims;
}

void keep_contents(Inference& at) {
    at.results[0].contents = at.fact(0).contents;
}

void shape(Inference& at) {
    at.set(Dims(1));
    const Dims& dims = at.dims(0);
    const auto bound = [&](const char* name, std::int64_t otherwise) {
        const std::int64_t given = at.node.attributes.integer(name, otherwise);
        return std::clamp<std::int64_t>(given < 0 ? given + std::ssize(dims) : given, 0, std::ssize(dims));
    };
    auto& contents = at.results[0].contents.emplace();
    for (std::int64_t axis = bound("start", 0); axis < bound("end", std::ssize(dims)); ++axis) {
        contents.push_back(Element::of(dims[axis]));
    }
    at.set({{std::ssize(contents)}});
}

/// The size that -1 stands for: named axes on both sides cancel.
Dim remaining(Dims input, const Dims& others) {
    Dims divisors;
    for (const Dim& dim : others) {
        const auto same = std::ranges::find(input, dim);
        if (!dim.symbol.empty() && same != input.end()) {
            input.erase(same);
        } else {
            divisors.push_back(dim);
        }
    }
    const Dim divisor = product(divisors);
    const auto named = std::ranges::partition(input, &Dim::known);
    const Dim known = product({input.begin(), named.begin()});
    if (divisor.size <= 0 || !known.known()) {
        return {};
    }
    return named.empty() ? Dim{known.size / divisor.size} : named.size() == 1 && known == divisor ? named[0] : Dim();
}

void reshape(Inference& at) {
    keep_contents(at);
    std::vector<Element> wanted;
    for (const std::int64_t size : at.node.attributes.integers("shape")) {
        wanted.push_back({size});
    }
    if (at.has(1)) {
        at.set(Dims(dims_from(at, 1).size()));
        wanted = at.contents(1);
    }
    Dims dims;
    for (const Element& element : wanted) {
        const bool copies = element.number == 0 && !at.node.attributes.flag("allowzero");
        dims.push_back(!copies ? element.as_dim() : at.fact(0).type.shape ? at.dims(0).at(dims.size()) : Dim());
    }
    at.set(dims);
    if (const auto free = std::ranges::find(wanted, -1, &Element::number); free != wanted.end()) {
        Dim& dim = dims[free - wanted.begin()] = {1};
        dim = remaining(at.dims(0), dims);
        at.set(dims);
    }
}

void flatten(Inference& at) {
    at.set(Dims(2));
    const std::span dims(at.dims(0));
    const std::size_t axis =
        at.node.attributes.integer("axis", 1) == std::ssize(dims) ? dims.size() : at.axis(1, dims.size());
    at.set({product(dims.first(axis)), product(dims.subspan(axis))});
}

void squeeze(Inference& at) {
    keep_contents(at);
    const auto axes = at.numbers("axes", 1);
    const Dims& given = at.dims(0);
    std::vector<bool> dropped(given.size());
    for (const std::int64_t axis : axes.value_or(Numbers())) {
        dropped[front_axis(axis, given.size())] = true;
    }
    Dims dims;
    for (std::size_t axis = 0; axis < given.size(); ++axis) {
        if (!axes && !given[axis].known()) {
            return;
        }
        if (axes ? !dropped[axis] : given[axis].size != 1) {
            dims.push_back(given[axis]);
        }
    }
    at.set(dims);
}

void unsqueeze(Inference& at) {
    keep_contents(at);
    const Numbers axes = at.numbers("axes", 1).value();
    std::vector<bool> added(at.dims(0).size() + axes.size());
    for (const std::int64_t axis : axes) {
        added[front_axis(axis, added.size())] = true;
    }
    Dims dims;
    for (std::size_t next = 0; const bool is_new : added) {
        dims.push_back(is_new ? Dim{1} : at.dims(0).at(next++));
    }
    at.set(dims);
}

void transpose(Inference& at) {
    Numbers reversed = first_axes(at.dims(0).size());
    std::ranges::reverse(reversed);
    Dims dims;
    for (const std::int64_t axis : at.node.attributes.integers("perm", reversed)) {
        dims.push_back(at.dims(0).at(axis));
    }
    at.set(dims);
}

void concat(Inference& at) {
    Dims dims = at.dims(0);
    const std::size_t axis = at.axis(1, dims.size());
    auto contents = dims.size() == 1 ? at.fact(0).contents : std::nullopt;
    for (std::size_t input = 1; input < at.inputs.size(); ++input) {
        const Dims other = at.fact(input).type.shape.value_or(Dims(dims.size()));
        for (std::size_t each = 0; each < dims.size(); ++each) {
            if (each == axis) {
                dims[each] = dims[each].known() && other.at(each).known()
                                 ? sized(1.0 * dims[each].size + other[each].size)
                                 : Dim();
            } else if (other.at(each).known() || dims[each] == Dim()) {
                dims[each] = other[each];
            }
        }
        if (contents && at.fact(input).contents && contents->size() < 64) {
            contents->insert(contents->end(), at.contents(input).begin(), at.contents(input).end());
        } else {
            contents.reset();
        }
    }
    at.set(dims);
    at.results[0].contents = contents;
}

void split(Inference& at) {
    Dims dims = at.dims(0);
    const std::size_t axis = at.axis(0, dims.size());
    const Dim whole = std::exchange(dims[axis], {});
    at.set_all(dims);
    const auto sizes = at.numbers("split", 1);
    const double part = std::ceil(1.0 * whole.size / at.results.size());
    for (std::size_t output = 0; output < at.results.size() && (sizes || whole.known()); ++output) {
        dims[axis] = sized(sizes ? sizes->at(output) : std::min(part, whole.size - part * output));
        at.set(dims, output);
    }
}

void slice(Inference& at) {
    Dims dims = at.dims(0);
    at.set(Dims(dims.size()));
    const Numbers axes = at.numbers("axes", 3).value_or(
        first_axes(at.has(1) ? dims_from(at, 1).size() : at.node.attributes.integers("starts").size()));
    for (const std::int64_t axis : axes) {
        dims[front_axis(axis, dims.size())] = {};
    }
    at.set(dims);
    const Numbers starts = at.numbers("starts", 1).value();
    const Numbers ends = at.numbers("ends", 2).value();
    const Numbers steps = at.numbers("steps", 4).value_or(Numbers(axes.size(), 1));
    for (std::size_t each = 0; each < axes.size(); ++each) {
        const std::size_t axis = front_axis(axes[each], dims.size());
        const std::int64_t size = at.dims(0)[axis].size;
        const std::int64_t step = steps.at(each);
        if (starts.at(each) == 0 && ends.at(each) >= INT32_MAX && step == 1) {
            dims[axis] = at.dims(0)[axis];
        }
        if (size <= 0 || step == 0) {
            continue;
        }
        const auto bound = [&](std::int64_t index, std::int64_t least) {
            return std::clamp(index < 0 ? index + size : index, least, step > 0 ? size : size - 1);
        };
        const std::int64_t start = bound(starts[each], 0);
        dims[axis] = sized(std::max(0.0, std::ceil((1.0 * bound(ends.at(each), step > 0 ? 0 : -1) - start) / step)));
        if (dims.size() == 1 && at.fact(0).contents) {
            std::vector<Element> picked;
            for (std::int64_t index = 0; index < dims[axis].size; ++index) {
                picked.push_back(at.contents(0).at(start + index * step));
            }
            at.results[0].contents = picked;
        }
    }
    at.set(dims);
}

void gather(Inference& at) {
    Dims dims = at.dims(0);
    const auto axis = dims.erase(dims.begin() + at.axis(0, dims.size()));
    dims.insert(axis, at.dims(1).begin(), at.dims(1).end());
    at.set(dims);
    if (at.dims(0).size() == 1 && at.fact(0).contents && at.fact(1).contents) {
        std::vector<Element> picked;
        for (const std::int64_t index : at.numbers(1)) {
            picked.push_back(at.contents(0)[front_axis(index, at.contents(0).size())]);
        }
        at.results[0].contents = picked;
    }
}

void gather_nd(Inference& at) {
    Dims dims = at.dims(1);
    const std::int64_t depth = dims.at(dims.size() - 1).size;
    const std::size_t used =
        front_axis(depth >= 0 ? depth : 64, 64) + front_axis(at.node.attributes.integer("batch_dims", 0), 64);
    dims.pop_back();
    dims.insert(dims.end(), at.dims(0).begin() + front_axis(used, at.dims(0).size() + 1), at.dims(0).end());
    at.set(dims);
}

void tile(Inference& at) {
    Dims dims = at.dims(0);
    at.set(Dims(dims.size()));
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        dims[axis] = product(Dims{dims[axis], at.contents(1).at(axis).as_dim()});
    }
    at.set(dims);
}

void pad(Inference& at) {
    Dims dims = at.dims(0);
    at.set(Dims(dims.size()));
    const Numbers pads = at.numbers("pads", 1).value();
    const Numbers axes = at.numbers("axes", 3).value_or(first_axes(dims.size()));
    for (std::size_t each = 0; each < axes.size(); ++each) {
        Dim& dim = dims[front_axis(axes[each], dims.size())];
        const double added = 1.0 * pads.at(each) + pads.at(each + axes.size());
        dim = added == 0 ? dim : dim.known() ? sized(dim.size + added) : Dim();
    }
    at.set(dims);
}

void resize(Inference& at) {
    Dims dims = at.dims(0);
    at.set(Dims(dims.size()));
    const Numbers axes = at.node.attributes.integers("axes", first_axes(dims.size()));
    const bool by_size = at.has(3) && !dims_from(at, 3).empty();
    if (by_size && at.node.attributes.text("keep_aspect_ratio_policy", "stretch") != "stretch") {
        return;
    }
    std::vector<double> scales;
    if (at.node.attributes.has("scales")) {
        scales = at.node.attributes.at("scales").as_reals();
    } else if (const auto data = by_size ? nullptr : at.fact(at.node.opset < 11 ? 1 : 2).data;
               data && data->size() <= 64) {
        scales = Attribute(*data).as_reals();
    }
    for (std::size_t each = 0; each < axes.size(); ++each) {
        Dim& dim = dims[front_axis(axes[each], dims.size())];
        if (by_size) {
            dim = dims_from(at, 3).at(each);
        } else if (const auto scale = static_cast<float>(scales.at(each)); scale != 1) {
            dim = dim.known() ? sized(std::floor(static_cast<float>(dim.size) * scale)) : Dim();
        }
    }
    at.set(dims);
}

void range(Inference& at) {
    at.set(Dims(1));
    const double start = at.numbers(0).at(0);
    const double step = at.numbers(2).at(0);
    if (start == 0 && step == 1 && !at.contents(1).at(0).number) {
        at.set({at.contents(1)[0].as_dim()});
    } else if (step != 0) {
        at.set({sized(std::max(0.0, std::ceil((at.numbers(1).at(0) - start) / step)))});
    }
}

void top_k(Inference& at) {
    Dims dims = at.dims(0);
    Dim& dim = dims[at.axis(-1, dims.size())] = {};
    at.set_all(dims);
    dim = sized(at.numbers("k", 1).value().at(0));
    at.set_all(dims);
}

void one_hot(Inference& at) {
    Dims dims = at.dims(0);
    const auto& depth = at.fact(1).data;
    dims.insert(dims.begin() + at.axis(-1, dims.size() + 1),
                depth && depth->is_numeric() && depth->size() == 1 ? sized(depth->real_at(0)) : Dim());
    at.set(dims);
}

void move_blocks(Inference& at) {
    Dims dims = at.dims(0);
    const double block = std::max<double>(at.node.attributes.integer("blocksize", 1), 1);
    for (std::size_t axis = 1; axis < 4; ++axis) {
        const double factor = axis == 1 ? block * block : block;
        const bool grows = (axis == 1) == (at.node.op == "SpaceToDepth");
        dims.at(axis) =
            dims.at(axis).known() ? sized(grows ? dims[axis].size * factor : dims[axis].size / factor) : Dim();
    }
    at.set(dims);
}

void constant_of_shape(Inference& at) {
    const Dims dims = dims_from(at, 0);
    at.set(dims);
    const Attribute* value = at.node.attributes.find("value");
    if (value != nullptr && is_integer(value->as_array().dtype()) && dims.size() == 1 && dims[0].known() &&
        dims[0].size <= 64) {
        at.results[0].contents.emplace(dims[0].size, Element{value->as_integers().at(0)});
    }
}

}  // namespace

void add_layout_rules(ShapeRules& rules) {
    add_rule(rules, "Shape", shape);
    add_rule(rules, "Reshape", reshape);
    add_rule(rules, "Flatten", flatten);
    add_rule(rules, "Squeeze", squeeze);
    add_rule(rules, "Unsqueeze", unsqueeze);
    add_rule(rules, "Transpose", transpose);
    add_rule(rules, "Concat", concat);
    add_rule(rules, "Split", split);
    add_rule(rules, "Slice", slice);
    add_rule(rules, "Gather", gather);
    add_rule(rules, "GatherND", gather_nd);
    add_rule(rules, "Tile", tile);
    add_rule(rules, "Pad", pad);
    add_rule(rules, "Resize Upsample", resize);
    add_rule(rules, "Range", range);
    add_rule(rules, "TopK", top_k);
    add_rule(rules, "OneHot", one_hot);
    add_rule(rules, "DepthToSpace SpaceToDepth", move_blocks);
    add_rule(rules, "ConstantOfShape", constant_of_shape);
    add_rule(rules, "GatherElements", [](Inference& at) { at.set(at.dims(1)); });
    add_rule(rules, "Expand", [](Inference& at) { at.set(broadcast(at.dims(0), dims_from(at, 1))); });
    add_rule(rules, "NonZero", [](Inference& at) {
        at.set({at.fact(0).type.shape ? Dim{std::ssize(at.dims(0))} : Dim(), {}});
    });
    add_rule(rules, "NonMaxSuppression", [](Inference& at) { at.set({{}, {3}}); });
    add_rule(rules, "SequenceLength OptionalHasElement", [](Inference& at) { at.set({}); });
    add_rule(rules, "Size", [](Inference& at) {
        at.set({});
        at.results[0].contents = std::vector{Element::of(product(at.dims(0)))};
    });
    add_rule(rules, "Cast MemcpyToHost MemcpyFromHost", [](Inference& at) {
        const DType dtype = at.results[0].type.dtype;
        if (dtype == DType::Int64 || dtype == at.fact(0).type.dtype) {
            keep_contents(at);
        }
        at.set(at.dims(0));
    });
}

}  // namespace opscope::onnx
