// interpolate and grid_sample, as ONNX's Resize and GridSample.
#include "base/text.h"
#include "exec/torch/families.h"

namespace opscope::exec::torch {
namespace {

Attributes resize_settings(const Arguments& a) {
    const std::string& op = a.op();
    Attributes settings{{"axes", Attribute::of_integers(Dims::counting(a.rank()).part(2, a.rank()).vector())}};
    std::string transform = a.flag("align_corners") ? "align_corners" : "half_pixel";
    if (contains(op, "nearest")) {
        transform = contains(op, "exact") ? "tf_half_pixel_for_nn" : "asymmetric";
        settings.set("nearest_mode", "floor");
    } else {
        settings.set("mode", contains(op, "cubic") ? "cubic" : "linear");
    }
    if (op.ends_with("_aa")) {
        if (a.flag("align_corners")) {
            fail("there is no kernel for antialias with align_corners");
        }
        settings.set("antialias", 1);
        settings.set("exclude_outside", 1);
        settings.set("cubic_coeff_a", -0.5);
    }
    settings.set("coordinate_transformation_mode", transform);
    return settings;
}

Slots interpolated(const Arguments& a) {
    Builder& b = a.b;
    if (a.has("output_size")) {
        return as_onnx(a, "Resize", resize_settings(a), {a.self(), {}, {}, a.sizes("output_size")});
    }
    const Slot scales = stack(b, cast(b, a.list("scale_factors"), DType::Float64), DType::Float64);
    if (!a.flag("align_corners")) {
        return as_onnx(a, "Resize", resize_settings(a), {a.self(), {}, scales});
    }
    // With the corners aligned, the factors give only the sizes.
    const Slot space = compute_shape(b, {a.self()}, {Use::Shape},
                                     [](Call& call) { return call.in(0).shape().part(2, call.in(0).rank()); });
    const Slot sizes = map(b, {space, scales}, [](const Scalars& v) { return (v[0] * v[1]).to(DType::Int64); });
    return as_onnx(a, "Resize", resize_settings(a), {a.self(), {}, {}, sizes});
}

Slots sampled_at_grid(const Arguments& a) {
    const std::vector<std::string> modes{"linear", "nearest", "cubic"};
    const std::vector<std::string> paddings{"zeros", "border", "reflection"};
    const Attributes settings{{"mode", nth(modes, a.integer("interpolation_mode"))},
                              {"padding_mode", nth(paddings, a.integer("padding_mode"))},
                              {"align_corners", a.integer("align_corners")}};
    return as_onnx(a, "GridSample", settings, {a.self(), a.value("grid")});
}

}  // namespace

void add_resampling(AtenConverters& all) {
    all.add(
        "upsample_nearest1d upsample_nearest2d upsample_nearest3d _upsample_nearest_exact1d _upsample_nearest_exact2d "
        "_upsample_nearest_exact3d upsample_linear1d upsample_bilinear2d upsample_trilinear3d upsample_bicubic2d "
        "_upsample_bilinear2d_aa _upsample_bicubic2d_aa",
        interpolated);
    all.add("grid_sampler grid_sampler_2d", sampled_at_grid);
}

}  // namespace opscope::exec::torch
