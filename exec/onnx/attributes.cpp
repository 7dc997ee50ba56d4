#include "exec/onnx/attributes.h"

#include "base/text.h"

namespace opscope::exec::onnx {

bool wants(const Lowering& n, std::size_t output) {
    return output < n.node.outputs.size() && n.node.outputs[output] != kNone;
}

Reals reals(const Lowering& n, const std::string& name) {
    const Attribute* tensor = n.attributes.find(name + "_as_tensor");
    const Attribute* found = tensor != nullptr ? tensor : n.attributes.find(name);
    return found != nullptr ? found->as_reals() : Reals();
}

std::vector<std::string> texts(const Lowering& n, std::string_view name) {
    std::vector<std::string> all;
    if (const Attribute* found = n.attributes.find(name)) {
        std::ranges::transform(found->as_list(), std::back_inserter(all), &Attribute::as_text);
    }
    return all;
}

int choice(const Lowering& n, std::string_view name, std::string_view options) {
    const std::vector<std::string_view> all = opscope::split(options, ' ');
    const std::string given = n.attributes.text(name, all[0]);
    const auto found = std::ranges::find(all, given);
    if (found == all.end()) {
        fail("there is no kernel for {} {}", name, quoted(given));
    }
    return static_cast<int>(found - all.begin());
}

DType dtype_attribute(const Lowering& n, std::string_view name, DType otherwise) {
    const std::int64_t code = n.attributes.integer(name, 0);
    return code != 0 ? dtype_from_onnx(code) : otherwise;
}

Slot attribute_or_input(const Lowering& n, std::string_view name, std::size_t position) {
    return n.attributes.has(name) ? n.b.integers(n.attributes.integers(name)) : n.optional(position);
}

void refuse_inputs(const Lowering& n, std::initializer_list<std::size_t> positions) {
    for (const std::size_t position : positions) {
        if (n.optional(position)) {
            fail("there is no kernel for its optional input {}", position);
        }
    }
}

}  // namespace opscope::exec::onnx
