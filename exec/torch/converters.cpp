#include "exec/torch/converters.h"

#include "exec/torch/families.h"

namespace opscope::exec {

const Converters& torch_converters() {
    static const Converters kConverters = [] {
        using namespace torch;
        Converters all;
        add_control(all);
        AtenConverters aten(all);
        for (const auto add :
             {add_activations, add_arithmetic, add_creation, add_indexing, add_layout, add_normalization, add_products,
              add_recurrent, add_reductions, add_resampling, add_views, add_windows}) {
            add(aten);
        }
        return all;
    }();
    return kConverters;
}

}  // namespace opscope::exec
