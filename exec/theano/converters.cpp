#include "exec/theano/converters.h"

#include "base/text.h"

namespace opscope::exec {

const Converters& theano_converters() {
    static const Converters kConverters = [] {
        Converters all;
        for (const auto add :
             {add_elementwise_converters, add_reduction_converters, add_shape_converters, add_indexing_converters,
              add_product_converters, add_linalg_converters, add_neural_converters, add_window_converters,
              add_control_converters, add_random_converters, add_sparse_converters, add_xtensor_converters}) {
            add(all);
        }
        return all;
    }();
    return kConverters;
}

Axes axes_of(const Lowering& n) {
    return n.attributes.has("axis") ? Axes(n.attributes.integers("axis")) : std::nullopt;
}

std::string failed_check_message(const Lowering& n) {
    return "the check failed: " + shorten(printable(n.attributes.text("msg", "an assertion does not hold")), 400);
}

}  // namespace opscope::exec
