// Transfers, copies, elementwise programs and matrix products. The rest is in gpu_lines.cpp and gpu_moves.cpp.
#include "exec/gpu/gpu_backend.h"

#include "base/hash.h"

namespace opscope::exec {
namespace {

DeviceAddress address_of(const Tensor& tensor) {
    return {tensor.storage()->address, tensor.offset() * tensor.item_size()};
}

/// Names the program in the keys of its kernels.
const std::string& key_of(const ScalarProgram& program) {
    std::shared_ptr<void>& key = program.compiled[1];
    if (!key) {
        const std::string text = scalar_function(program);
        key = std::make_shared<std::string>(Hash().add(text).hex() + Hash().add(text.size()).add(text).hex());
    }
    return *static_cast<const std::string*>(key.get());
}

std::string key_of(const std::vector<bool>& uniform) {
    std::string key;
    std::ranges::for_each(uniform, [&](bool is_uniform) { key += is_uniform ? 'u' : 'c'; });
    return key;
}

DeviceProduct::Matrix matrix_of(const Tensor& x) {
    const MatrixLayout layout = matrix_layout(x);
    return {address_of(x), layout.column_major, layout.leading, x.rank() == 3 && x.shape()[0] > 1 ? x.strides()[0] : 0};
}

}  // namespace

GpuBackend::GpuBackend(std::unique_ptr<Driver> driver, std::int64_t limit, KernelCache cache)
    : queue_(std::move(driver), std::move(cache)),
      memory_(queue_.driver(), limit, "the device " + queue_.driver().info().id) {}

GpuBackend::~GpuBackend() {
    try {
        queue_.driver().finish();  // it may still be reading the host's arrays
    } catch (const Failure&) {
        return;  // the run has already reported what broke the device
    }
}

std::string GpuBackend::name() const {
    const DeviceInfo& info = queue_.driver().info();
    return info.type == "GPU" ? info.name : info.name + ", a " + info.type;
}

std::int64_t GpuBackend::groups_for(std::int64_t items) const {
    return std::min(divide_up(items, kGroupSize), 64 * std::max<std::int64_t>(queue_.driver().info().compute_units, 1));
}

bool GpuBackend::count_in_packs(Dims& shape, std::span<Dims> strides) {
    const int last = shape.size() - 1;
    const auto suits = [&](const Dims& steps) {
        const auto is_aligned = [](std::int64_t step) { return step % 4 == 0; };
        return steps[last] == 0 || (steps[last] == 1 && std::ranges::all_of(steps.part(0, last), is_aligned));
    };
    if (shape.product() < kLarge || shape[last] % 4 != 0 || !std::ranges::all_of(strides, suits)) {
        return false;
    }
    shape[last] /= 4;
    std::ranges::for_each(strides, [&](Dims& steps) { steps[last] *= 4; });
    return true;
}

void GpuBackend::upload(const Tensor& target, const Tensor& source) {
    constexpr std::size_t kMostPending = 1024;
    if (uploading_.size() >= kMostPending) {
        finish();
    }
    if (source.size() > 0) {
        queue_.work().upload(address_of(target), uploading_.emplace_back(source).data(), source.bytes());
    }
}

void GpuBackend::download(const Tensor& target, const Tensor& source) {
    if (source.size() > 0) {
        queue_.work().download(target.data(), address_of(source), source.bytes());
        waited_ = queue_.charge(current_step);  // now, so that the wait is no part of its time
        finish();
    }
}

void GpuBackend::finish() {
    std::array<std::int64_t, 3> error{};
    if (std::exchange(errors_unread_, false)) {
        queue_.driver().download(error.data(), address_of(errors_), sizeof error);
    }
    queue_.finish();
    uploading_.clear();
    if (error[0] != 0) {
        errors_.reset();
        throw DeferredFailure(fmt::format("index {} is out of range for an axis of size {}", error[1], error[2]),
                              static_cast<std::uint32_t>(error[0] - 1));
    }
}

bool GpuBackend::charge(std::uint32_t step) {
    const bool waited = std::exchange(waited_, false);
    return queue_.charge(step) || waited;
}

void GpuBackend::fill(const Tensor& target, double value) {
    ScalarProgram& program = fills_[{target.dtype(), value}];
    if (program.outputs.empty()) {
        ScalarBuilder builder({});
        program = builder.finish({builder.constant(target.dtype(), value)});
    }
    map(program, {}, std::array{&target});
}

void GpuBackend::copy(const Tensor& target, const Tensor& source) {
    if (target.size() == 0 || transpose(target, source)) {
        return;
    }
    if (target.is_contiguous() && source.is_contiguous()) {
        return queue_.work().copy(address_of(target), address_of(source), target.bytes());
    }
    ScalarProgram& program = copies_[target.dtype()];
    if (program.outputs.empty()) {
        ScalarBuilder builder({target.dtype()});
        program = builder.finish(builder.inputs());
    }
    map(program, std::array{&source}, std::array{&target});
}

/// Goes through tiles in local memory, so that both the reads and the writes are coalesced. False when it does not
/// apply.
bool GpuBackend::transpose(const Tensor& target, const Tensor& source) {
    Dims shape = target.shape();
    std::array strides{target.strides(), source.strides()};
    coalesce(shape, strides);
    auto& [to, from] = strides;
    if (shape.size() == 2) {
        shape.insert(0, 1);
        to.insert(0, 0);
        from.insert(0, 0);
    }
    if (shape.size() != 3 || to[2] != 1 || from[1] != 1 || from[2] == 0 || shape[1] < 16 || shape[2] < 16) {
        return false;
    }
    queue_.arguments()
        .array(target)
        .numbers(to.part(0, 2))
        .array(source)
        .numbers(Dims{from[0], from[2], shape[1], shape[2]});
    queue_.launch(
        fmt::format("transpose {}", dtype_name(target.dtype())), [&] { return transpose_source(target.dtype()); },
        shape[0] * divide_up(shape[1], 32) * divide_up(shape[2], 32));
    return true;
}

void GpuBackend::map(const ScalarProgram& program, Tensors inputs, Tensors outputs) {
    const std::int64_t size = outputs[0]->size();
    if (size == 0) {
        return;
    }
    const std::string& key = key_of(program);
    std::vector<bool> uniform;
    std::vector<Tensor> operands;
    bool flat = size >= 4;
    for (const Tensors group : {inputs, outputs}) {
        for (const Tensor* operand : group) {
            uniform.push_back(operands.size() < inputs.size() && operand->is_uniform());
            operands.push_back(operand->broadcast_to(outputs[0]->shape()));
            flat = flat && (uniform.back() || (operands.back().is_contiguous() && operand->offset() % 4 == 0));
        }
    }
    if (!flat) {
        return map_strided(program, key, std::move(operands));
    }
    Launch& launch = queue_.arguments();
    std::ranges::for_each(operands, [&](const Tensor& operand) { launch.array(operand); });
    launch.number(size);
    queue_.launch(
        key + key_of(uniform), [&] { return flat_map_source(program, uniform); }, groups_for(size / 4));
}

void GpuBackend::map_strided(const ScalarProgram& program, const std::string& key, std::vector<Tensor> operands) {
    constexpr std::size_t kMostWords = 128;  // OpenCL promises only 1,024 bytes of parameters
    Dims shape = operands.back().shape();
    std::vector<Dims> strides;
    std::ranges::transform(operands, std::back_inserter(strides), &Tensor::strides);
    coalesce(shape, strides);
    const auto rank = static_cast<std::size_t>(shape.size());
    if (rank > 1 && operands.size() * (rank + 2) + rank + 1 > kMostWords) {
        // Only programs with many operands get here, and their outputs are contiguous.
        for (Tensor& input : std::span(operands).first(program.inputs)) {
            if (!input.is_contiguous() && !input.is_uniform()) {
                const Tensor spread = std::exchange(input, Tensor(memory_, input.dtype(), input.shape()));
                copy(input, spread);
            }
        }
        return map_strided(program, key, std::move(operands));
    }
    bool wide = is_wide(shape.product());
    std::vector<bool> uniform;
    bool aligned = true;
    for (std::size_t at = 0; at < operands.size(); ++at) {
        uniform.push_back(strides[at].back() == 0);
        aligned = aligned && (uniform[at] ? at < program.inputs : operands[at].offset() % 4 == 0);
    }
    if (!aligned || !count_in_packs(shape, strides)) {
        uniform.clear();
    }
    Launch& launch = queue_.arguments();
    for (std::size_t at = 0; at < operands.size(); ++at) {
        launch.array(operands[at]).numbers(strides[at]);
        wide = wide || is_wide(operands[at].storage()->bytes);
    }
    launch.number(shape.product()).numbers(shape);
    queue_.launch(
        key + key_for("strided", rank, wide) + key_of(uniform),
        [&] { return strided_map_source(program, shape.size(), wide, uniform); }, groups_for(shape.product()));
}

void GpuBackend::gemm(const Tensor& c, const Tensor& a, const Tensor& b, double alpha, double beta) {
    if (c.size() == 0) {
        return;
    }
    if (a.dim(-1) == 0) {
        ScalarBuilder builder({c.dtype()});
        const Scalar old = builder.inputs()[0];
        return map(builder.finish({beta == 0 ? old.like(0) : old * beta}), std::array{&c}, std::array{&c});
    }
    if (matrix_layout(c).column_major) {
        return gemm(c.matrix_transposed(), b.matrix_transposed(), a.matrix_transposed(), alpha, beta);
    }
    queue_.multiply({c.dtype(), c.rank() == 3 ? c.shape()[0] : 1, c.dim(-2), c.dim(-1), a.dim(-1), matrix_of(c),
                     matrix_of(a), matrix_of(b), alpha, beta});
}

}  // namespace opscope::exec
