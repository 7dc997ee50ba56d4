#include "exec/core/scalar_op.h"

#include <array>

namespace opscope::exec {

const ScalarOpInfo& info_of(ScalarOp op) {
    static constexpr auto kInfo = std::to_array<ScalarOpInfo>({
        {"input", 0},        {"constant", 0}, {"position", 0},   {"cast", 1},     {"select", 3},     {"carry", 1},
        {"repeat", 0},       {"assign", 2},   {"while", 1},      {"less", 2},     {"less_equal", 2}, {"equal", 2},
        {"not_equal", 2},    {"and", 2},      {"or", 2},         {"xor", 2},      {"not", 1},        {"shift_left", 2},
        {"shift_right", 2},  {"add", 2},      {"sub", 2},        {"mul", 2},      {"div", 2},        {"floor_div", 2},
        {"mod", 2},          {"fmod", 2},     {"pow", 2},        {"max", 2},      {"min", 2},        {"neg", 1},
        {"fabs", 1},         {"floor", 1},    {"ceil", 1},       {"trunc", 1},    {"rint", 1},       {"round", 1},
        {"sqrt", 1},         {"exp", 1},      {"exp2", 1},       {"expm1", 1},    {"log", 1},        {"log2", 1},
        {"log10", 1},        {"log1p", 1},    {"sin", 1},        {"cos", 1},      {"tan", 1},        {"asin", 1},
        {"acos", 1},         {"atan", 1},     {"atan2", 2},      {"sinh", 1},     {"cosh", 1},       {"tanh", 1},
        {"asinh", 1},        {"acosh", 1},    {"atanh", 1},      {"erf", 1},      {"erfc", 1},       {"erfcx", 1},
        {"erfinv", 1},       {"erfcinv", 1},  {"tgamma", 1},     {"lgamma", 1},   {"digamma", 1},    {"trigamma", 1},
        {"ndtri_exp", 1},    {"owens_t", 2},  {"polygamma", 2},  {"gammainc", 2}, {"gammaincc", 2},  {"gammaincinv", 2},
        {"gammainccinv", 2}, {"betainc", 3},  {"betaincinv", 3}, {"jv", 2},       {"iv", 2},         {"ive", 2},
        {"kve", 2},          {"hyp2f1", 4},
    });
    static_assert(kInfo.size() == static_cast<std::size_t>(ScalarOp::Hyp2F1) + 1);
    return kInfo[static_cast<std::size_t>(op)];
}

}  // namespace opscope::exec
