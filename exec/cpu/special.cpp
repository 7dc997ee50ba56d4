#include "exec/cpu/special.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "exec/core/failure.h"
#include "exec/core/tensor.h"
#include "exec/cpu/block_functions.h"
#include "exec/cpu/each_element.h"
#include "exec/cpu/simd.h"

namespace opscope::exec {
namespace special {
namespace {

bool is_pole(double x) {
    return x <= 0 && x == std::floor(x);
}

/// NaN when the series does not settle, or cancels too much to be trusted.
double hypergeometric_series(double a, double b, double c, double x) {
    constexpr int kMostTerms = 2'000'000;
    long double term = 1;
    long double sum = 1;
    long double largest = 1;
    for (int k = 0; k < kMostTerms && std::isfinite(sum); ++k) {
        const long double ratio = a + k == 0 || b + k == 0 ? 0 : (a + k) / (c + k) * (b + k) / (k + 1.0L) * x;
        term *= ratio;
        sum += term;
        largest = std::max(largest, std::abs(term));
        if (term == 0 || (k > -c && std::abs(term) < 1e-17L * std::abs(sum) * (1 - std::abs(ratio)))) {
            return largest > 1e10L * std::max(std::abs(sum), 1e-3L) ? NAN : static_cast<double>(sum);
        }
    }
    return NAN;
}

double gamma_ratio(double a, double b, double c, double d) {
    int sign = 1;
    const auto logarithm = [&](double x) {
        int own = 1;
        const double value = ::lgamma_r(x, &own);
        sign *= own;
        return value;
    };
    const double magnitude = std::exp(logarithm(a) + logarithm(b) - logarithm(c) - logarithm(d));
    return sign * magnitude;
}

}  // namespace

double erfcx(double x) {
    if (!(x > 25)) {
        const double square = x * x;
        return x < -27 ? HUGE_VAL : std::exp(square) * (1 + std::fma(x, x, -square)) * std::erfc(x);
    }
    double fraction = x;
    for (int k = 8; k > 0; --k) {
        fraction = x + 0.5 * k / fraction;
    }
    return std::numbers::inv_sqrtpi / fraction;
}

double ndtri_exp(double x) {
    constexpr double kRoot2 = std::numbers::sqrt2;
    if (!(x < -700) || std::isinf(x)) {
        return x > -0.7 ? kRoot2 * erfcinv(-2 * std::expm1(x)) : -kRoot2 * erfcinv(2 * std::exp(x));
    }
    double t = std::sqrt(-x);  // Newton's method on log(erfc(t) / 2) = x
    for (int step = 0; step < 5; ++step) {
        t += (std::log(erfcx(t) / 2) - t * t - x) * erfcx(t) / (2 * std::numbers::inv_sqrtpi);
    }
    return -kRoot2 * t;
}

double gammaln(double x) {
    int sign = 0;
    return ::lgamma_r(x, &sign);
}

double hyp2f1(double a, double b, double c, double x) {
    const bool polynomial = (is_pole(a) && !(is_pole(c) && a < c)) || (is_pole(b) && !(is_pole(c) && b < c));
    if (polynomial || x == 0 || std::isnan(a + b + c + x)) {
        return hypergeometric_series(a, b, c, x);
    }
    const double s = c - a - b;
    if (is_pole(c) || x > 1 || (x == 1 && s <= 0)) {
        return HUGE_VAL;
    }
    if (x < 0) {
        return std::pow(1 - x, -a) * hyp2f1(a, c - b, c, x / (x - 1));  // Pfaff
    }
    if (x == 1) {
        return gamma_ratio(c, s, c - a, c - b);
    }
    if (x > 0.99 && std::abs(s - std::round(s)) > 1e-4) {  // DLMF 15.8.4
        return gamma_ratio(c, s, c - a, c - b) * hypergeometric_series(a, b, 1 - s, 1 - x) +
               gamma_ratio(c, -s, a, b) * std::pow(1 - x, s) * hypergeometric_series(c - a, c - b, 1 + s, 1 - x);
    }
    return hypergeometric_series(a, b, c, x);
}

}  // namespace special

namespace {

double gamma(double x) {
    return std::tgamma(x);
}

template <auto Function>
struct Calls {
    template <class... T>
    double operator()(T... arguments) const {
        return Function(arguments...);
    }
};

template <class T, class Ignored>
using Repeated = T;

/// Works in float64 whatever the type.
template <auto Function>
BlockFunction through_double(DType dtype) {
    return [dtype]<class... Arguments>(double (*)(Arguments...)) {
        return with_float_type(dtype, []<class T>(T) -> BlockFunction {
            return each_element<Calls<Function>, T, Repeated<T, Arguments>...>;
        });
    }(Function);
}

}  // namespace

BlockFunction special_function(ScalarOp op, DType dtype) {
    switch (op) {
        case ScalarOp::Erfcx: return through_double<special::erfcx>(dtype);
        case ScalarOp::Erfinv: return through_double<special::erfinv>(dtype);
        case ScalarOp::Erfcinv: return through_double<special::erfcinv>(dtype);
        case ScalarOp::Gamma: return through_double<gamma>(dtype);
        case ScalarOp::GammaLn: return through_double<special::gammaln>(dtype);
        case ScalarOp::Digamma: return through_double<special::digamma>(dtype);
        case ScalarOp::Trigamma: return through_double<special::trigamma>(dtype);
        case ScalarOp::NdtriExp: return through_double<special::ndtri_exp>(dtype);
        case ScalarOp::OwensT: return through_double<special::owens_t>(dtype);
        case ScalarOp::Polygamma: return through_double<special::polygamma>(dtype);
        case ScalarOp::GammaInc: return through_double<special::gammainc>(dtype);
        case ScalarOp::GammaIncC: return through_double<special::gammaincc>(dtype);
        case ScalarOp::GammaIncInv: return through_double<special::gammaincinv>(dtype);
        case ScalarOp::GammaIncCInv: return through_double<special::gammainccinv>(dtype);
        case ScalarOp::BetaInc: return through_double<special::betainc>(dtype);
        case ScalarOp::BetaIncInv: return through_double<special::betaincinv>(dtype);
        case ScalarOp::Jv: return through_double<special::jv>(dtype);
        case ScalarOp::Iv: return through_double<special::iv>(dtype);
        case ScalarOp::Ive: return through_double<special::ive>(dtype);
        case ScalarOp::Kve: return through_double<special::kve>(dtype);
        case ScalarOp::Hyp2F1: return through_double<special::hyp2f1>(dtype);
        default: fail("'{}' is no special function", info_of(op).name);
    }
}

}  // namespace opscope::exec
