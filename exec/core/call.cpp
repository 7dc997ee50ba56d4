#include "exec/core/call.h"

#include <map>

namespace opscope::exec {

Tensor Call::copy_of(const Tensor& tensor) const {
    Tensor copy = make(tensor.dtype(), tensor.shape());
    backend().copy(copy, tensor);
    return copy;
}

Tensor Call::reshaped(const Tensor& tensor, const Dims& shape) const {
    Tensor view = tensor.reshaped(shape);
    return view ? std::move(view) : copy_of(tensor).reshaped(shape);
}

void Call::assign(const Tensor& target, const Tensor& source) const {
    if (source.dtype() != target.dtype()) {
        fail("cannot store {} in an array of {}", dtype_name(source.dtype()), dtype_name(target.dtype()));
    }
    if (source.shape() == target.shape()) {
        backend().copy(target, source);
    } else {
        backend().copy(target, source.broadcast_to(target.shape()));
    }
}

void Call::clear(const Tensor& target) const {
    thread_local std::map<DType, ScalarProgram> zeros;  // by thread, because a program remembers its compiled form
    ScalarProgram& program = zeros[target.dtype()];
    if (program.outputs.empty()) {
        ScalarBuilder builder({});
        program = builder.finish({builder.constant(target.dtype(), 0)});
    }
    backend().map(program, {}, std::array{&target});
}

void Call::finish_body(const Block& block) const {
    for (const Slot slot : block.leftovers) {
        value(slot).reset();
    }
}

}  // namespace opscope::exec
