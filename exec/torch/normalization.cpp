#include <limits>

#include "base/text.h"
#include "exec/torch/families.h"

namespace opscope::exec::torch {
namespace {

/// x weight + bias, with one of each for every channel. Either may be left out.
Slot with_channel_weights(const Arguments& a, Slot x) {
    Builder& b = a.b;
    if (!a.has("weight") && !a.has("bias")) {
        return x;
    }
    const Slot weight = a.has("weight") ? align(b, a.value("weight"), x, 1) : b.number(b.dtype(x), 1);
    const Slot bias = a.has("bias") ? align(b, a.value("bias"), x, 1) : b.number(b.dtype(x), 0);
    return onnx::map_wide(b, {x, weight, bias}, [](const Scalars& v) { return v[0] * v[1] + v[2]; });
}

Slots by_layer(const Arguments& a, double epsilon, bool centres) {
    const std::int64_t first_axis = a.rank() - std::ssize(a.list("normalized_shape"));
    return layer_normalize(a.b, a.self(), a.optional("weight"), a.optional("bias"), first_axis, epsilon, centres);
}

Slot by_root_mean_square(const Arguments& a) {
    const bool is_double = a.work_type() == DType::Float64;
    const double usual = is_double ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
    return by_layer(a, a.real("eps", usual), false)[0];
}

/// Also gives the mean and the inverse deviation of each group.
Slots by_group(const Arguments& a) {
    Builder& b = a.b;
    a.ignore("N C HxW");
    const std::int64_t groups = a.integer(a.has("group") ? "group" : "num_groups");
    const Slot rows = reshape_by(b, {a.self()}, [groups](Call& call) { return Dims{call.in(0).dim(0), groups, -1}; });
    const Slots normal = layer_normalize(b, rows, {}, {}, 2, a.real("eps"));
    return {with_channel_weights(a, reshape_like(b, normal[0], a.self())), squeeze(b, normal[1], {2}),
            squeeze(b, normal[2], {2})};
}

Slots by_running_statistics(const Arguments& a) {
    Builder& b = a.b;
    const DType work = a.work_type();
    const Slots inputs{a.has("weight") ? a.value("weight") : b.number(work, 1),
                       a.has("bias") ? a.value("bias") : b.number(work, 0), a.value("running_mean"),
                       a.value("running_var")};
    const Slot result = as_onnx(a, "BatchNormalization", {{"epsilon", a.real("eps")}}, Slots{a.self()} + inputs)[0];
    if (!contains(a.op(), "native")) {
        return {result};
    }
    const Slot nothing = zeros(b, work, {b.integer(0)});
    return {result, nothing, nothing};
}

/// The running mean and variance, moved towards those of this batch.
Slots new_statistics(const Arguments& a, Slot mean, Slot inverse_deviation) {
    const Slot count = compute_size(a.b, {a.self()}, {Use::Shape}, [](Call& call) {
        return call.in(0).size() / std::max<std::int64_t>(call.in(0).dim(1), 1);
    });
    const Slots inputs{a.value("running_mean"), a.value("running_var"), mean, inverse_deviation, count};
    return map_many(a.b, inputs, [&](const Scalars& v) {
        const Scalar samples = v[4].to(v[3].dtype());
        const Scalar variance = (1 / (v[3] * v[3]) - a.real("eps")) * samples / (samples - 1);
        return Scalars{v[0] + (v[2] - v[0]) * a.real("momentum"), v[1] + (variance - v[1]) * a.real("momentum")};
    });
}

/// Also gives the mean and the inverse deviation of each channel, and the new running statistics.
Slots by_batch(const Arguments& a) {
    Builder& b = a.b;
    a.ignore("momentum");
    if (!a.flag("training")) {
        return by_running_statistics(a);
    }
    const Slots normal = layer_normalize(b, move_axis(b, a.self(), 1, 0), {}, {}, 1, a.real("eps"));
    const Slots results{with_channel_weights(a, move_axis(b, normal[0], 0, 1)), ravel(b, normal[1]),
                        ravel(b, normal[2])};
    return a.has("running_mean") ? results + new_statistics(a, results[1], results[2]) : results;
}

Slot by_instance(const Arguments& a) {
    a.ignore("momentum");
    if (!a.flag("use_input_stats")) {
        return by_running_statistics(a)[0];
    }
    return with_channel_weights(a, layer_normalize(a.b, a.self(), {}, {}, 2, a.real("eps"))[0]);
}

/// Here a `dim` of -1 means none.
Slot normalized_weight(const Arguments& a) {
    Builder& b = a.b;
    Integers axes = Dims::counting(a.rank()).vector();
    std::erase(axes, a.integer("dim") == -1 ? -1 : a.axis("dim"));
    const Slot squares = map(b, {widen(b, a.self())}, [](const Scalars& v) { return v[0] * v[0]; });
    return onnx::map_wide(b, {a.self(), a.value("g"), fold(b, ScalarOp::Add, squares, axes)},
                          [](const Scalars& v) { return v[0] * (v[1] / square_root(v[2])); });
}

}  // namespace

void add_normalization(AtenConverters& all) {
    all.add("layer_norm native_layer_norm", [](const Arguments& a) { return by_layer(a, a.real("eps"), true); });
    all.add("rms_norm", by_root_mean_square);
    all.add("group_norm native_group_norm", by_group);
    all.add(
        "batch_norm native_batch_norm _native_batch_norm_legit _native_batch_norm_legit_no_training "
        "_native_batch_norm_legit_functional",
        by_batch);
    all.add("instance_norm", by_instance);
    all.add("_weight_norm", normalized_weight);
}

}  // namespace opscope::exec::torch
