#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>

#include "exec/cpu/boost_policy.h"
#include "exec/cpu/special.h"

namespace opscope::exec::special {
namespace {

/// Boost's continued fraction takes about the square root of the smaller shape in steps, and has no limit.
bool is_beta_computable(double a, double b) {
    return !std::isinf(a) && !std::isinf(b) && std::min(a, b) <= 1e12;
}

}  // namespace

double erfinv(double x) {
    return OPSCOPE_BOOST(erf_inv, x);
}

double erfcinv(double x) {
    return OPSCOPE_BOOST(erfc_inv, x);
}

double digamma(double x) {
    if (x == 0) {
        return -1 / x;
    }
    if (std::isinf(x)) {
        return x > 0 ? x : NAN;
    }
    return OPSCOPE_BOOST(digamma, x);
}

double trigamma(double x) {
    return x <= 0 && x == std::floor(x) ? HUGE_VAL : OPSCOPE_BOOST(trigamma, x);
}

double gammainc(double a, double x) {
    if (a >= 0 && x >= 0 && (a == 0 || std::isinf(a) || std::isinf(x))) {
        return a == x ? NAN : static_cast<double>(a < x);
    }
    return OPSCOPE_BOOST(gamma_p, a, x);
}

double gammaincc(double a, double x) {
    return a == 0 || std::isinf(a) || std::isinf(x) ? 1 - gammainc(a, x) : OPSCOPE_BOOST(gamma_q, a, x);
}

double gammaincinv(double a, double p) {
    return std::isinf(a) ? NAN : OPSCOPE_BOOST(gamma_p_inv, a, p);
}

double gammainccinv(double a, double q) {
    return std::isinf(a) ? NAN : OPSCOPE_BOOST(gamma_q_inv, a, q);
}

double betainc(double a, double b, double x) {
    return is_beta_computable(a, b) ? OPSCOPE_BOOST(ibeta, a, b, x) : NAN;
}

double betaincinv(double a, double b, double p) {
    // Past this, the search for the root may never end.
    constexpr double kLargestShape = 1e15;
    return is_beta_computable(a, b) && std::max(a, b) <= kLargestShape ? OPSCOPE_BOOST(ibeta_inv, a, b, p) : NAN;
}

}  // namespace opscope::exec::special
