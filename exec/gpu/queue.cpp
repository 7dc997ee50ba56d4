#include "exec/gpu/queue.h"

#include "base/clock.h"
#include "base/text.h"
#include "graph/model.h"

namespace opscope::exec {

Launch& Launch::array(const Tensor& tensor) {
    return value(static_cast<const void*>(&tensor.storage()->address), sizeof(void*)).number(tensor.offset());
}

Launch& Launch::number(std::int64_t value) {
    words_.resize(std::max(words_.size(), words_used_ + 1));
    auto& word = words_[words_used_++];
    word = value;
    return this->value(&word, sizeof value);
}

Launch& Launch::numbers(std::span<const std::int64_t> values) {
    std::ranges::for_each(values, [&](std::int64_t value) { number(value); });
    return *this;
}

Launch& Launch::value(const void* bytes, std::size_t size) {
    arguments_.push_back({bytes, size});
    return *this;
}

Driver& Queue::work() {
    if (listener_ && !in_span_) {
        driver_->begin_span();
        in_span_ = true;
    }
    return *driver_;
}

void Queue::require_float64() const {
    if (!driver_->info().has_float64) {
        fail("it needs float64, which {} does not have. `opscope check` shows where float64 enters",
             driver_->info().name);
    }
}

void* Queue::build(const KernelSource& source) {
    if (contains(source.text, "double")) {
        require_float64();
    }
    const double start = now();
    const Toolchain& toolchain = driver_->info().toolchain;
    const std::string text = std::string(driver_->prelude()) + std::string(common_source()) + source.text;
    const std::string key = driver_->options() + "\n" + text;
    const std::optional<std::string> cached = cache_.find(toolchain, key);
    void* kernel = cached ? driver_->load(*cached) : nullptr;
    if (kernel == nullptr) {
        const std::string binary = driver_->compile(text);
        const double seconds = now() - start;
        kernel = driver_->load(binary);
        if (kernel == nullptr) {
            fail("{} refuses a kernel that {} compiled; its driver may be older than that", driver_->info().name,
                 toolchain.compiler);
        }
        cache_.store(toolchain, key, source.description, seconds, binary);
    }
    compile_seconds_ += now() - start;
    return kernel;
}

void Queue::launch(const std::string& key, const std::function<KernelSource()>& source, std::int64_t groups) {
    if (groups == 0) {
        return;
    }
    void*& kernel = kernels_[key];
    kernel = kernel != nullptr ? kernel : build(source());
    work().launch(kernel, groups, launch_.arguments());
}

void Queue::multiply(const DeviceProduct& product) {
    const unsigned precision = product.dtype == DType::Float64 ? 4U : 1U;
    const unsigned kind = product.batch > 1 ? 2 * precision : precision;
    if ((products_seen_ & kind) != 0) {
        return work().multiply(product);
    }
    // The first product of a kind loads the library, or makes it compile its kernels.
    if (product.dtype == DType::Float64) {
        require_float64();
    }
    const double start = now();
    driver_->prepare_products();
    work().multiply(product);
    compile_seconds_ += now() - start;
    products_seen_ |= kind;
}

void Queue::time_work(Accelerator::TimeListener listener) {
    if (in_span_ || !charged_.empty()) {  // a call failed half way
        charge(kNone);
        finish();
    }
    listener_ = std::move(listener);
}

bool Queue::charge(std::uint32_t step) {
    constexpr std::size_t kMostSpans = 1 << 14;  // each holds events, which a long loop would pile up
    if (!std::exchange(in_span_, false)) {
        return false;
    }
    driver_->end_span();
    charged_.push_back(step);
    if (charged_.size() >= kMostSpans) {
        finish();
    }
    return true;
}

void Queue::finish() {
    driver_->finish();
    if (in_span_ || charged_.empty()) {
        return;
    }
    const std::vector<double> spans = driver_->take_spans();
    for (std::size_t at = 0; at < spans.size(); ++at) {
        if (charged_[at] != kNone) {
            listener_(charged_[at], spans[at]);
        }
    }
    charged_.clear();
}

}  // namespace opscope::exec
