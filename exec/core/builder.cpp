#include "exec/core/builder.h"

#include <utility>

#include "base/text.h"
#include "exec/core/tensor.h"

namespace opscope::exec {
namespace {

/// The machine will hold a tensor for each.
constexpr std::size_t kSlotBytes = sizeof(SlotInfo) + sizeof(Tensor);

}  // namespace

Builder::Builder(Program& program, std::int64_t memory_limit, const Progress& progress)
    : program_(program),
      block_(&program.top),
      limit_(static_cast<std::size_t>(std::max(memory_limit, std::int64_t{256} << 20))),
      progress_(progress) {}

void Builder::spend(std::size_t bytes) {
    progress_.throw_if_stopped();
    spent_ += bytes;
    if (spent_ > limit_) {
        const std::string where = site == kNone ? ""
                                                : fmt::format(" by node {} ({})", path_text(program_.path(site)),
                                                              shorten(printable(program_.sites[site].node->op), 100));
        throw RunError(fmt::format("preparing the graph has taken more than {}{}; --max-memory raises the limit",
                                   format_bytes(static_cast<std::int64_t>(limit_)), where));
    }
}

DType Builder::dtype(Slot slot) const {
    if (!slot) {
        fail("an input that it needs is missing");
    }
    const DType dtype = program_[slot].dtype;
    if (!is_supported(dtype)) {
        fail("there are no kernels for {}", dtype == DType::Unknown ? "an input of its kind" : dtype_name(dtype));
    }
    return dtype;
}

std::vector<DType> Builder::dtypes(const Slots& slots) const {
    std::vector<DType> types;
    std::ranges::transform(slots, std::back_inserter(types), [&](Slot slot) { return dtype(slot); });
    return types;
}

Integers Builder::constant_integers(Slot slot, std::string_view what) const {
    const Array* array = constant_of(slot);
    if (array == nullptr || !array->is_numeric()) {
        fail("there is no kernel for it unless its {} is a constant", what);
    }
    return array->integers();
}

Slot Builder::constant(Array array) {
    const bool is_new = array.bytes().owner.use_count() == 1;
    spend(sizeof(Array) + kSlotBytes + (is_new ? array.bytes().view.size() : 0));
    const Array& kept = program_.arrays.emplace_back(std::move(array));
    return program_.add_slot({kept.dtype(), &kept});
}

Slot Builder::integer(std::int64_t value) {
    return constant(Array::of_integers(DType::Int64, {}, {&value, 1}));
}

Slot Builder::integers(const Integers& values) {
    return constant(Array::of_integers(DType::Int64, {std::ssize(values)}, values));
}

Slot Builder::number(DType dtype, double value) {
    return constant(Array::of_reals(dtype, {}, {&value, 1}));
}

Slot Builder::text(const Array& strings) {
    Integers positions;
    for (std::string& each : strings.strings()) {
        spend(sizeof(std::string) + each.size());
        positions.push_back(std::ssize(program_.texts));
        program_.texts.push_back(std::move(each));
    }
    const Slot slot = constant(Array::of_integers(DType::Int64, strings.shape(), positions));
    program_[slot].is_text = true;
    return slot;
}

Slot Builder::bundle(Slots parts) {
    spend(kSlotBytes + parts.size() * sizeof(Slot));
    return program_.add_slot({.parts = std::move(parts)});
}

Slots Builder::emit(Kernel kernel, Slots inputs, const std::vector<DType>& output_types, std::vector<Block> bodies) {
    for (const Slot input : inputs) {
        if (input) {
            dtype(input);
        }
    }
    Slots outputs = emit_unchecked(std::move(kernel), std::move(inputs), output_types);
    block_->steps.back().bodies = std::move(bodies);
    dtypes(outputs);
    return outputs;
}

Slots Builder::emit_unchecked(Kernel kernel, Slots inputs, const std::vector<DType>& output_types) {
    spend(sizeof(Step) + inputs.size() * sizeof(Slot) + output_types.size() * kSlotBytes);
    Slots outputs;
    for (const DType type : output_types) {
        outputs.push_back(program_.add_slot({.dtype = type, .site = site}));
    }
    block_->steps.push_back({std::move(kernel), std::move(inputs), outputs, {}, site});
    ++emitted_;
    return outputs;
}

Slot Builder::emit(Kernel kernel, Slots inputs, DType output_type) {
    return emit(std::move(kernel), std::move(inputs), std::vector{output_type})[0];
}

Block Builder::block(const std::vector<DType>& input_types, const std::function<Slots(const Slots&)>& fill) {
    spend(input_types.size() * kSlotBytes);
    Block body;
    for (const DType type : input_types) {
        body.inputs.push_back(program_.add_slot({.dtype = type, .site = site}));
    }
    Block* outer = std::exchange(block_, &body);
    try {
        body.outputs = fill(body.inputs);
        dtypes(body.outputs);
    } catch (...) {
        block_ = outer;
        throw;
    }
    block_ = outer;
    return body;
}

}  // namespace opscope::exec
