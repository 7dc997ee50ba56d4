// The ops of PyTensor's xtensors, which match axes by name.
#include <map>

#include "dialects/binding.h"
#include "dialects/theano/named_axes.h"
#include "dialects/theano/ops.h"

namespace opscope::dialects::theano {
namespace {

/// The size of each named axis of one node.
class NamedSizes {
public:
    explicit NamedSizes(Inference& at) : at_(at) {}

    Extent& operator[](const std::string& name) { return sizes_.try_emplace(name, Extent::unknown()).first->second; }

    void add(const std::string& name, const Extent& size) {
        const auto [known, is_new] = sizes_.emplace(name, size);
        known->second = is_new ? size : at_.broadcast(known->second, size);
    }

    void add_input(std::size_t input, const AxisNames& left_out = {}) {
        const AxisNames names = input_axes(at_.attributes, input);
        for (const std::string& name : those_not_in(names, left_out)) {
            add(name, at_.size(input, position_of(names, name)));
        }
    }

    void add_inputs(const AxisNames& left_out = {}) {
        for (std::size_t input = 0; input < at_.input_count(); ++input) {
            add_input(input, left_out);
        }
    }

    Extents of(const AxisNames& names) {
        Extents shape;
        for (const std::string& name : names) {
            shape.push_back((*this)[name]);
        }
        return shape;
    }

    void set_result(std::size_t output = 0) { at_.set(of(output_axes(at_.attributes, output)), output); }

private:
    Inference& at_;
    std::map<std::string, Extent> sizes_;
};

void by_names(Inference& at) {
    NamedSizes sizes(at);
    sizes.add_inputs();
    for (std::size_t output = 0; output < at.results.size(); ++output) {
        sizes.set_result(output);
    }
}

void named_product(Inference& at) {
    NamedSizes sizes(at);
    sizes.add_inputs();
    sizes.set_result();
    const AxisNames shared = those_in(input_axes(at.attributes, 0), input_axes(at.attributes, 1));
    at.multiply_adds = product(sizes.of(united(output_axes(at.attributes), shared)));
}

void named_broadcast(Inference& at) {
    const AxisNames excluded = axis_names(at.attributes.at("exclude"));
    NamedSizes shared(at);
    shared.add_inputs(excluded);
    for (std::size_t output = 0; output < at.results.size(); ++output) {
        NamedSizes own = shared;
        own.add_input(output);
        own.set_result(output);
    }
}

void named_concatenation(Inference& at) {
    const std::string along = at.text("dim");
    NamedSizes sizes(at);
    sizes.add_inputs({along});
    sizes[along] = 0;
    for (std::size_t input = 0; input < at.input_count(); ++input) {
        const AxisNames names = input_axes(at.attributes, input);
        sizes[along] = sizes[along] + (has_axis(names, along) ? at.size(input, position_of(names, along)) : 1);
    }
    sizes.set_result();
}

void stack_axes(Inference& at) {
    NamedSizes sizes(at);
    sizes.add_input(0);
    sizes[at.text("new_dim_name")] = product(sizes.of(axis_names(at.attributes.at("stacked_dims"))));
    sizes.set_result();
}

void unstack_axis(Inference& at) {
    const AxisNames made = axis_names(at.attributes.at("unstacked_dims"));
    NamedSizes sizes(at);
    sizes.add_input(0);
    for (std::size_t axis = 0; axis < made.size(); ++axis) {
        sizes[made[axis]] = at.scalar(1 + axis);
    }
    sizes.set_result();
    at.same(product(sizes.of(made)), sizes[at.text("old_dim_name")], "the sizes before and after");
}

void named_index(Inference& at) {
    const AxisNames names = input_axes(at.attributes, 0);
    NamedSizes sizes(at);
    for (std::size_t axis = 0; axis < names.size(); ++axis) {
        const std::size_t input = 1 + axis;
        const Extent size = at.size(0, static_cast<std::int64_t>(axis));
        if (input >= at.input_count()) {
            sizes.add(names[axis], size);
        } else if (at.fact(input).kind == TypeKind::Slice) {
            sizes.add(names[axis], slice_of(at.fact(input)).length(size));
        } else {
            at.indexes(at.fact(input), size);
            sizes.add_input(input);
        }
    }
    sizes.set_result();
}

void named_blockwise(Inference& at) {
    NamedSizes batch(at);
    std::vector<Fact> arguments;
    for (std::size_t input = 0; input < at.input_count(); ++input) {
        const AxisNames core = core_input_axes(at.attributes, input);
        batch.add_input(input, core);
        NamedSizes own(at);
        own.add_input(input);
        arguments.push_back({.dtype = at.fact(input).dtype, .shape = own.of(core)});
        if (input_axes(at.attributes, input) == core) {
            arguments.back().contents = at.fact(input).contents;
        }
    }
    const Extents batch_shape = batch.of(those_not_in(output_axes(at.attributes), core_output_axes(at.attributes, 0)));
    const std::vector<Fact> outputs = at.solve_body(0, std::move(arguments));
    for (std::size_t output = 0; output < at.results.size() && outputs.at(output).shape; ++output) {
        at.set(joined(batch_shape, *outputs[output].shape), output);
    }
    at.repeats_body(product(batch_shape));
}

/// Inputs: the generator, the size of each added axis, and the parameters.
void named_draws(Inference& at) {
    const AxisNames added = axis_names(at.attributes.at("extra_dims"));
    NamedSizes sizes(at);
    sizes.add_inputs();
    for (std::size_t axis = 0; axis < added.size(); ++axis) {
        sizes[added[axis]] = at.scalar(1 + axis);
    }
    sizes.set_result(1);
}

}  // namespace

void add_xtensor(OpTable& all) {
    using enum OpKind;
    // These need no names, and the exporter leaves them in graphs that are otherwise lowered.
    all.add("TensorFromXTensor XTensorFromTensor Rename RNGToXRNG XRNGToRNG",
            {Shape, infer_identity, {Trait::Views, Trait::Relabels}});
    const auto add = [&](std::string_view names, const OpDefinition& definition) {
        all.add(in_package(kXTensorPackage, names), definition);
    };
    add("XElemwise", {Elementwise, by_names, Trait::MapsScalarOp, "", bind_in_order});
    add("XReduce XCumReduce", {Reduction, by_names});
    add("Transpose Squeeze", {Shape, by_names, Trait::Relabels});
    add("ExpandDims", {Shape, [](Inference& at) { at.set(joined({at.scalar(1)}, at.shape(0))); }, {}, "x size"});
    add("Broadcast", {Shape, named_broadcast});
    add("Stack", {Shape, stack_axes});
    add("UnStack", {Shape, unstack_axis, {}, "x size"});
    add("Concat", {Indexing, named_concatenation});
    add("Index", {Indexing, named_index, Trait::Picks, "x index"});
    add("IndexUpdate", {Indexing, infer_same_shape, {}, "x y index"});
    add("Dot", {LinearAlgebra, named_product, {}, "x y"});
    add("XBlockwise", {LinearAlgebra, named_blockwise, {}, "", bind_in_order});
    add("XRV", {Random, named_draws, {}, "rng parameter"});
}

}  // namespace opscope::dialects::theano
