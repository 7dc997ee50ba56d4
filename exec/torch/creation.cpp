// New tensors, sizes as values, and assertions.
#include "base/text.h"
#include "exec/ops/random.h"
#include "exec/ops/sort.h"
#include "exec/torch/families.h"

namespace opscope::exec::torch {
namespace {

/// The `size` argument, or else the shape of the tensor that it is to be like.
Slot wanted_shape(const Arguments& a) {
    a.ignore("self stride physical_layout");
    return a.has("size") ? a.sizes("size") : shape_of(a.b, a.self());
}

Slot filled_with(const Arguments& a, Slot value) {
    return full(a.b, cast(a.b, value, a.result_type()), {wanted_shape(a)});
}

Slot range(const Arguments& a) {
    Builder& b = a.b;
    const Slots bounds{a.has("start") ? a.value("start") : b.integer(0), a.value("end"),
                       a.has("step") ? a.value("step") : b.integer(1)};
    const bool has_reals = std::ranges::any_of(b.dtypes(bounds), is_float);
    const DType work = has_reals ? DType::Float64 : DType::Int64;
    return arange(b, cast(b, bounds[0], work), cast(b, bounds[1], work), cast(b, bounds[2], work), work);
}

Slot evenly_spaced(const Arguments& a) {
    const Slots inputs = cast(a.b, {a.value("start"), a.value("end"), a.value("steps")}, DType::Float64);
    return generate(a.b, make_shape(a.b, {a.value("steps")}), inputs, [](const Scalars& v) {
        const Scalar step = (v[1] - v[0]) / larger(v[2] - 1, v[2].like(1));
        return v[0] + step * v[3].to(DType::Float64);
    });
}

Slot identity_matrix(const Arguments& a) {
    const Slot diagonals = diagonal_numbers(a.b, a.value("n"), a.value(a.has("m") ? "m" : "n"));
    return map(a.b, {diagonals}, [](const Scalars& v) { return equal(v[0], v[0].like(0)); });
}

Slot drawn(const Arguments& a, std::string_view distribution, Slot shape) {
    const Slots parameters{a.b.number(DType::Float64, 0), a.b.number(DType::Float64, 1)};
    return draw(a.b, distribution, {}, shape, parameters, arithmetic_type(a.result_type()))[1];
}

Slot random_order(const Arguments& a) {
    const Slots bounds{a.b.number(DType::Float64, 0), a.b.number(DType::Float64, 1)};
    const Slot keys = draw(a.b, "uniform", {}, make_shape(a.b, {a.value("n")}), bounds, DType::Float64)[1];
    return argsort(a.b, keys, a.b.integer(0));
}

Slots assert_true(const Arguments& a) {
    const Slot holds = cast(a.b, a.self(), DType::Bool);
    const std::string message = shorten(printable(a.text("assert_msg")), 200);
    const auto run = [message](Call& call) {
        if (call.in(0).integer() == 0) {
            fail("an assertion does not hold: {}", message);
        }
    };
    return a.b.emit({"assert", Affinity::Metadata, {Use::Host}, run}, {holds}, std::vector<DType>());
}

}  // namespace

void add_creation(AtenConverters& all) {
    all.add("zeros zeros_like new_zeros zero empty empty_like new_empty empty_strided empty_permuted",
            [](const Arguments& a) { return zeros(a.b, a.result_type(), {wanted_shape(a)}); });
    all.add("ones ones_like new_ones", [](const Arguments& a) { return filled_with(a, a.b.integer(1)); });
    all.add("full full_like new_full", [](const Arguments& a) { return filled_with(a, a.value("fill_value")); });
    all.add("fill", [](const Arguments& a) { return filled_with(a, a.value("value")); });
    all.add("copy", [](const Arguments& a) {
        return broadcast_to(a.b, cast(a.b, a.value("src"), a.result_type()), shape_of(a.b, a.self()));
    });
    all.add("scalar_tensor", [](const Arguments& a) { return a.self(); });
    all.add("arange", range);
    all.add("linspace", evenly_spaced);
    all.add("eye", identity_matrix);
    all.add("rand rand_like", [](const Arguments& a) { return drawn(a, "uniform", wanted_shape(a)); });
    all.add("randn randn_like", [](const Arguments& a) { return drawn(a, "normal", wanted_shape(a)); });
    all.add("randperm", random_order);

    all.add("sym_size", [](const Arguments& a) { return dimension(a.b, a.self(), a.integer("dim")); });
    all.add("sym_numel", [](const Arguments& a) {
        return compute_size(a.b, {a.self()}, {Use::Shape}, [](Call& call) { return call.in(0).size(); });
    });
    all.add("item _local_scalar_dense is_nonzero",
            [](const Arguments& a) { return reshape(a.b, a.self(), a.b.integers({})); });
    all.add("_assert_scalar _assert_async", assert_true);
    // What these state was settled when the program was exported.
    all.add("_assert_tensor_metadata sym_constrain_range sym_constrain_range_for_size", [](const Arguments& a) {
        a.ignore("a size stride min max");
        return Slots();
    });
}

}  // namespace opscope::exec::torch
