#pragma once

#include <cmath>
#include <exception>

#include <boost/math/policies/policy.hpp>

namespace opscope::exec::special {

/// Boost.Math in plain double, with NaN or an infinity in place of most exceptions.
using Quiet = boost::math::policies::policy<boost::math::policies::promote_double<false>,
                                            boost::math::policies::domain_error<boost::math::policies::ignore_error>,
                                            boost::math::policies::pole_error<boost::math::policies::ignore_error>,
                                            boost::math::policies::overflow_error<boost::math::policies::ignore_error>>;

/// NaN when an argument is, and when a series does not converge.
template <class Function, class... Arguments>
double or_nan(const Function& function, Arguments... arguments) {
    try {
        return (std::isnan(arguments) || ...) ? NAN : function(arguments..., Quiet());
    } catch (const std::exception&) {
        return NAN;
    }
}

}  // namespace opscope::exec::special

/// Calls a function of Boost.Math through or_nan.
#define OPSCOPE_BOOST(name, ...) or_nan([](auto... values) { return boost::math::name(values...); }, __VA_ARGS__)
