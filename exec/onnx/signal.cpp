// Fourier transforms, windows and mel filters. A complex number is a pair along the last axis.
#include <cmath>
#include <complex>
#include <numbers>

#include "exec/onnx/common.h"
#include "exec/onnx/families.h"

namespace opscope::exec::onnx {
namespace {

using Complex = std::complex<double>;
constexpr double kTurn = 2 * std::numbers::pi;

/// Cooley and Tukey's transform for any length, one prime factor at a time.
class Fourier {
public:
    /// `roots` and `scratch` are as long as the signals.
    Fourier(const Call& call, std::span<Complex> roots, Complex* scratch, bool inverse)
        : call_(call), roots_(roots), scratch_(scratch) {
        for (std::size_t at = 0; at < roots.size(); ++at) {
            roots[at] = std::polar(
                1.0, (inverse ? kTurn : -kTurn) * static_cast<double>(at) / static_cast<double>(roots.size()));
        }
    }

    /// Of every `stride`th element of the signal.
    void transform(Complex* result, const Complex* signal, std::size_t stride = 1) const {
        const std::size_t length = roots_.size() / stride;
        if (length == 1) {
            *result = *signal;
            return;
        }
        std::size_t factor = 2;
        while (length % factor != 0) {
            ++factor;
        }
        const std::size_t each = length / factor;
        for (std::size_t piece = 0; piece < factor; ++piece) {
            transform(result + piece * each, signal + piece * stride, stride * factor);
        }
        for (std::size_t at = 0; at < length; ++at) {
            call_.throw_if_stopped();  // a prime length takes its square in steps
            scratch_[at] = result[at % each];
            for (std::size_t piece = 1; piece < factor; ++piece) {
                scratch_[at] += result[piece * each + at % each] * roots_[piece * at % length * stride];
            }
        }
        std::copy_n(scratch_, length, result);
    }

private:
    const Call& call_;
    std::span<Complex> roots_;
    Complex* scratch_;
};

struct FourierTransform {
    bool inverse = false;
    bool one_sided = false;

    /// The inputs are the signals, the axis and the optional length.
    void operator()(Call& call) const {
        const int axis = checked_axis(call.in(1).integer(), call.in(0).rank());
        const int last = checked_axis(-2, call.in(0).rank());
        const Tensor x = call.contiguous(call.in(0).with_axis_moved(axis, last));
        const std::int64_t given = x.dim(-2);
        const std::int64_t parts = x.dim(-1);
        const bool real_result = inverse && one_sided;
        const std::int64_t usual_length = real_result ? 2 * (given - 1) : given;
        const std::int64_t length = call.has(2) ? call.in(2).integer() : usual_length;
        if (length < 1 || axis > last || parts < 1 || parts > 2) {
            fail("shape {} has no transform of length {} along axis {}", to_string(call.in(0).shape()), length, axis);
        }
        const std::int64_t kept = one_sided && !inverse ? length / 2 + 1 : length;
        const Tensor result = call.make(DType::Float64, x.shape().part(0, last) + Dims{kept, real_result ? 1 : 2});
        const Tensor work = call.make(DType::Float64, {4, length, 2});
        auto* signal = work.data<Complex>();
        Complex* spectrum = signal + length;
        const Fourier fourier(call, {signal + 2 * length, static_cast<std::size_t>(length)}, signal + 3 * length,
                              inverse);
        auto* next = result.data<double>();
        for (std::int64_t row = 0; row < x.shape().product(0, last); ++row) {
            for (std::int64_t at = 0; at < length; ++at) {
                const bool mirrored = real_result && at > length / 2;
                const double* number = x.data<double>() + (row * given + std::min(at, given)) * parts;
                if (mirrored) {
                    signal[at] = std::conj(signal[length - at]);
                } else if (at < given) {
                    signal[at] = Complex(number[0], parts == 2 ? number[1] : 0);
                } else {
                    signal[at] = 0;
                }
            }
            fourier.transform(spectrum, signal);
            for (std::int64_t at = 0; at < kept; ++at) {
                const Complex value = spectrum[at] / static_cast<double>(inverse ? length : 1);
                next = std::copy_n(std::array{value.real(), value.imag()}.data(), real_result ? 1 : 2, next);
            }
        }
        call.out() = result.with_axis_moved(last, axis);
    }
};

Slot fourier_transform(const Lowering& n, Slot x, Slot axis, Slot length, FourierTransform how) {
    const Slot result =
        on_host(n.b, "Fourier transforms", {cast(n.b, x, DType::Float64), axis, length}, DType::Float64, how);
    return cast(n.b, result, n.b.dtype(n.in(0)));
}

Slot dft(const Lowering& n) {
    const std::int64_t usual_axis = n.node.opset < 20 ? 1 : -2;
    const Slot axis = n.optional(2) ? n.in(2) : n.b.integer(n.attributes.integer("axis", usual_axis));
    return fourier_transform(n, n.in(0), axis, n.optional(1),
                             {n.attributes.flag("inverse"), n.attributes.flag("onesided")});
}

Slot stft(const Lowering& n) {
    Builder& b = n.b;
    const Slot length = n.optional(3) ? n.in(3) : dimension(b, n.in(2), 0);
    Slot frames = view(b, n.in(0), {n.in(1), length}, [](Call& call) {
        const Tensor x = call.in(0).rank() == 2 ? call.in(0).with_axis_inserted(2) : call.in(0);
        const std::int64_t step = call.in(1).integer();
        const std::int64_t size = call.in(2).integer();
        if (x.rank() != 3 || step < 1 || size < 1 || size > x.dim(1)) {
            fail("shape {} has no frames of length {} and step {}", to_string(x.shape()), size, step);
        }
        const Dims& strides = x.strides();
        return x.restrided({x.dim(0), (x.dim(1) - size) / step + 1, size, x.dim(2)},
                           {strides[0], strides[1] * std::min(step, x.dim(1)), strides[1], strides[2]});
    });
    frames = n.optional(2) ? map(b, ScalarOp::Mul, {frames, expand_dims(b, n.in(2), {1})}) : frames;
    return fourier_transform(n, frames, b.integer(2), {}, {false, n.attributes.flag("onesided", true)});
}

/// a - b cos(x) + c cos(2x) over one turn.
Slot cosine_window(const Lowering& n, double a, double b, double c) {
    return generate(n.b, n.in(0), {n.in(0)}, [&](const Scalars& v) {
        const Scalar period = v[0].to(DType::Float64) - (n.attributes.flag("periodic", true) ? 0 : 1);
        const Scalar angle = v[1].to(DType::Float64) * kTurn / period;
        const Scalar value = (a - compute(ScalarOp::Cos, {angle}) * b) + compute(ScalarOp::Cos, {angle * 2}) * c;
        return value.to(dtype_attribute(n, "output_datatype", DType::Float32));
    });
}

/// Triangles whose corners are evenly spaced in mel, rounded down to whole bins of the spectrum.
Slot mel_weight_matrix(const Lowering& n) {
    Builder& b = n.b;
    const Slot bins = map(b, {n.in(1)}, [](const Scalars& v) { return v[0] / v[0].like(2) + 1; });
    const Slots parameters = cast(b, part(n.inputs, 0, 5), DType::Float64);
    return map(b, parameters + Slots{counting(b, n.in(0)), expand_dims(b, counting(b, bins), {1})},
               [&](const Scalars& v) {
                   const auto mel = [](Scalar hertz) { return compute(ScalarOp::Log1p, {hertz * (1.0 / 700)}); };
                   const auto corner = [&](double number) {
                       const Scalar pitch = mel(v[3]) + (mel(v[4]) - mel(v[3])) * (v[5] + number) / (v[0] + 2);
                       return compute(ScalarOp::Floor, {compute(ScalarOp::Expm1, {pitch}) * 700 * (v[1] + 1) / v[2]});
                   };
                   const Scalar bin = v[6].to(DType::Float64);
                   const Scalar peak = corner(1);
                   const Scalar foot = select(bin < peak, corner(0), corner(2));
                   const Scalar slope =
                       select(equal(foot, peak), bin.like(0), larger((bin - foot) / (peak - foot), bin.like(0)));
                   return select(equal(bin, peak), bin.like(1), slope)
                       .to(dtype_attribute(n, "output_datatype", DType::Float32));
               });
}

}  // namespace

void add_signal(Converters& all) {
    all.add("DFT", dft);
    all.add("STFT", stft);
    all.add("HannWindow", [](const Lowering& n) { return cosine_window(n, 0.5, 0.5, 0); });
    all.add("HammingWindow", [](const Lowering& n) { return cosine_window(n, 25.0 / 46, 21.0 / 46, 0); });
    all.add("BlackmanWindow", [](const Lowering& n) { return cosine_window(n, 0.42, 0.5, 0.08); });
    all.add("MelWeightMatrix", mel_weight_matrix);
}

}  // namespace opscope::exec::onnx
