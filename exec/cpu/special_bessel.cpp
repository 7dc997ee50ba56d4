#include <numbers>

#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/owens_t.hpp>
#include <boost/math/special_functions/polygamma.hpp>

#include "exec/cpu/boost_policy.h"
#include "exec/cpu/special.h"

namespace opscope::exec::special {
namespace {

constexpr double kPi = std::numbers::pi;
/// Beyond this, exp(x) comes near overflow, so the scaled functions need an expansion of their own.
constexpr double kLarge = 600;
/// Boost recurs over the order, so a larger one would take minutes.
constexpr double kHighestOrder = 1e6;

/// The uniform expansion for large sqrt(v² + x²) (DLMF 10.41), scaled: `sign` is 1 for I and -1 for K.
double scaled_expansion(double v, double x, double sign) {
    const double r = std::hypot(v, x);
    const double s = v * v / (r * r);
    const double u1 = (3 - 5 * s) / 24;
    const double u2 = (81 + s * (-462 + 385 * s)) / 1152;
    const double u3 = (30375 + s * (-369603 + s * (765765 - 425425 * s))) / 414720;
    const double u4 = (4465125 + s * (-94121676 + s * (349922430 + s * (-446185740 + 185910725 * s)))) / 39813120;
    const double t = sign / r;
    const double exponent = v * v / (r + x) - v * std::asinh(v / x);
    return std::exp(sign * exponent) * (1 + t * (u1 + t * (u2 + t * (u3 + t * u4)))) *
           std::sqrt(sign > 0 ? 1 / (2 * kPi * r) : kPi / (2 * r));
}

}  // namespace

double jv(double v, double x) {
    return std::isinf(x) || std::abs(v) > kHighestOrder ? NAN : OPSCOPE_BOOST(cyl_bessel_j, v, x);
}

double iv(double v, double x) {
    if (std::abs(x) > kLarge) {
        const double half = std::exp(std::abs(x) / 2);
        return ive(v, x) * half * half;
    }
    return std::abs(v) > kHighestOrder ? NAN : OPSCOPE_BOOST(cyl_bessel_i, v, x);
}

double ive(double v, double x) {
    if (!(std::abs(x) > kLarge)) {
        return iv(v, x) * std::exp(-std::abs(x));
    }
    if (x < 0 && v != std::floor(v)) {
        return NAN;
    }
    const double parity = x > 0 ? 1 : std::cos(kPi * std::fmod(v, 2));
    return parity * scaled_expansion(std::abs(v), std::abs(x), 1);
}

double kve(double v, double x) {
    if (x == 0 || x > kLarge) {
        return x == 0 ? HUGE_VAL : scaled_expansion(std::abs(v), x, -1);
    }
    return std::abs(v) > kHighestOrder ? NAN : OPSCOPE_BOOST(cyl_bessel_k, v, x) * std::exp(x);
}

double owens_t(double h, double a) {
    if (std::isinf(h) || std::isinf(a)) {
        return std::copysign(std::erfc(std::abs(h) / std::numbers::sqrt2) / 4, a);
    }
    return OPSCOPE_BOOST(owens_t, h, a);
}

double polygamma(double n, double x) {
    if (n == 0 || n == 1) {
        return n == 0 ? digamma(x) : trigamma(x);
    }
    if (!(n > 0 && n < 1000)) {
        return NAN;
    }
    if (x <= 0 && x == std::floor(x)) {
        return std::fmod(n, 2) == 0 ? -HUGE_VAL : HUGE_VAL;
    }
    return or_nan([n](double at, Quiet quiet) { return boost::math::polygamma(static_cast<int>(n), at, quiet); }, x);
}

}  // namespace opscope::exec::special
