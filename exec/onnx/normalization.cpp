#include "exec/onnx/common.h"
#include "exec/onnx/families.h"
#include "exec/ops/window.h"

namespace opscope::exec::onnx {
namespace {

double epsilon_of(const Lowering& n) {
    return n.attributes.real("epsilon", 1e-5);
}

/// x scale + bias, with one of each for every position along axis 1.
Slot scale_channels(Builder& b, Slot x, Slot scale, Slot bias) {
    return map_wide(b, {x, align(b, scale, x, 1), align(b, bias, x, 1)},
                    [](const Scalars& v) { return v[0] * v[1] + v[2]; });
}

/// The mean and the variance over the axes.
Slots moments(Builder& b, Slot x, const Integers& axes) {
    const Slot centre = mean(b, x, axes);
    return {centre, mean(b, map(b, {x, centre}, [](const Scalars& v) { return (v[0] - v[1]) * (v[0] - v[1]); }), axes)};
}

/// As (batch, channels, everything else).
Slot by_channel(Builder& b, Slot x) {
    return reshape_by(b, {x}, [](Call& call) {
        const Tensor& given = call.in(0);
        return Dims{given.dim(0), given.dim(1), given.shape().product(2, given.rank())};
    });
}

Slots batch_normalization(const Lowering& n) {
    Builder& b = n.b;
    const DType work = arithmetic_type(b.dtype(n.in(0)));
    Slots statistics{n.in(3), n.in(4)};
    Slots results(3);
    if (n.node.opset >= 14 ? n.attributes.flag("training_mode") : wants(n, 1)) {
        const double momentum = n.attributes.real("momentum", 0.9);
        statistics = moments(b, by_channel(b, widen(b, n.in(0))), {0, 2});
        for (std::size_t at = 0; at < 2; ++at) {
            statistics[at] = ravel(b, statistics[at]);
            results[at + 1] = map_wide(b, {n.in(at + 3), statistics[at]},
                                       [&](const Scalars& v) { return v[0] * momentum + v[1] * (1 - momentum); });
        }
    }
    const Slots affine = map_many(b, Slots{n.in(1), n.in(2)} + statistics, [&](const Scalars& v) {
        const Scalar scale = v[0].to(work) / square_root(v[3].to(work) + epsilon_of(n));
        return Scalars{scale, v[1].to(work) - v[2].to(work) * scale};
    });
    results[0] = scale_channels(b, n.in(0), affine[0], affine[1]);
    return results;
}

Slot group_normalization(const Lowering& n) {
    Builder& b = n.b;
    const std::int64_t groups = n.attributes.at("num_groups").as_integer();
    const Slot rows = reshape_by(b, {n.in(0)}, [groups](Call& call) { return Dims{call.in(0).dim(0), groups, -1}; });
    const Slot normal = layer_normalize(b, rows, {}, {}, 2, epsilon_of(n))[0];
    return n.node.opset < 21 ? reshape_like(b, scale_channels(b, normal, n.in(1), n.in(2)), n.in(0))
                             : scale_channels(b, reshape_like(b, normal, n.in(0)), n.in(1), n.in(2));
}

Slots layer_normalization(const Lowering& n) {
    const bool centre = n.node.op == "LayerNormalization";
    Slots results =
        layer_normalize(n.b, n.in(0), n.in(1), n.optional(2), n.attributes.integer("axis", -1), epsilon_of(n), centre);
    return centre ? results : Slots{results[0], results[2]};
}

Slot lp_normalization(const Lowering& n) {
    const std::int64_t p = n.attributes.integer("p", 2);
    if (p != 1 && p != 2) {
        fail("p must be 1 or 2, not {}", p);
    }
    const Slot terms =
        map(n.b, {widen(n.b, n.in(0))}, [p](const Scalars& v) { return p == 1 ? magnitude(v[0]) : v[0] * v[0]; });
    const Slot sums = fold(n.b, ScalarOp::Add, terms, Integers{n.attributes.integer("axis", -1)});
    return map_wide(n.b, {n.in(0), sums}, [p](const Scalars& v) {
        return select(equal(v[1], v[1].like(0)), v[1], v[0] / (p == 1 ? v[1] : square_root(v[1])));
    });
}

Slot mean_variance_normalization(const Lowering& n) {
    const Integers legacy = n.attributes.flag("across_channels") ? Integers{0, 1, 2, 3} : Integers{0, 2, 3};
    const Slots statistics = moments(n.b, widen(n.b, n.in(0)), n.attributes.integers("axes", legacy));
    return map_wide(n.b, Slots{n.in(0)} + statistics, [&](const Scalars& v) {
        return n.attributes.flag("normalize_variance", true) ? (v[0] - v[1]) / (square_root(v[2]) + 1e-9) : v[0] - v[1];
    });
}

Slot local_response_normalization(const Lowering& n) {
    Builder& b = n.b;
    const std::int64_t size = n.attributes.at("size").as_integer();
    const Slot squares = map(b, {by_channel(b, widen(b, n.in(0)))}, [](const Scalars& v) { return v[0] * v[0]; });
    const Slot sums = pool(b, squares, Pooling::Sum, {.size = {size, 1}, .pads = {(size - 1) / 2, 0, size / 2, 0}})[0];
    return map_wide(b, {n.in(0), reshape_like(b, sums, n.in(0))}, [&](const Scalars& v) {
        const Scalar base =
            v[1] * (n.attributes.real("alpha", 1e-4) / static_cast<double>(size)) + n.attributes.real("bias", 1);
        return v[0] * compute(ScalarOp::Pow, {base, base.like(-n.attributes.real("beta", 0.75))});
    });
}

}  // namespace

void add_normalization(Converters& all) {
    all.add("BatchNormalization", batch_normalization);
    all.add("InstanceNormalization", [](const Lowering& n) {
        return scale_channels(n.b, layer_normalize(n.b, n.in(0), {}, {}, 2, epsilon_of(n))[0], n.in(1), n.in(2));
    });
    all.add("GroupNormalization", group_normalization);
    all.add("LayerNormalization RMSNormalization SimplifiedLayerNormalization", layer_normalization);
    all.add("LpNormalization", lp_normalization);
    all.add("MeanVarianceNormalization", mean_variance_normalization);
    all.add("LRN", local_response_normalization);
}

}  // namespace opscope::exec::onnx
