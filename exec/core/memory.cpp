#include "exec/core/memory.h"

#include <bit>
#include <cstdlib>

#include "base/host.h"
#include "base/text.h"
#include "exec/core/failure.h"

namespace opscope::exec {
namespace {

class HostAllocator final : public Allocator {
public:
    void* allocate(std::size_t bytes) override { return allocate_aligned(bytes); }
    void deallocate(void* address) override { std::free(address); }
};

// Sizes round up to a multiple of 64 bytes with four significant bits, which wastes at most an eighth.
int size_class(std::int64_t bytes) {
    const auto lines = static_cast<std::uint64_t>(std::max<std::int64_t>(bytes, 1) - 1) / 64;
    const auto shift = static_cast<unsigned>(std::bit_width(lines >> 4U));
    return static_cast<int>(shift * 8 + (lines >> shift)) + 1;
}

std::int64_t class_bytes(int size_class) {
    const int shift = std::max((size_class - 1) / 8 - 1, 0);
    return std::int64_t{size_class - shift * 8} * 64 << shift;
}

}  // namespace

Allocator& host_allocator() {
    static HostAllocator allocator;
    return allocator;
}

Memory::Memory(Allocator& allocator, std::int64_t limit, std::string device)
    : allocator_(allocator), limit_(limit), device_(std::move(device)) {}

Memory::~Memory() {
    free_unused();
}

void Memory::require_room(std::int64_t bytes) const {
    if (bytes > limit_ - live_) {
        fail("it needs {} on top of the {} in use, and the limit is {}; --max-memory raises the limit",
             format_bytes(bytes), format_bytes(live_), format_bytes(limit_));
    }
}

Storage* Memory::acquire(std::int64_t bytes) {
    require_room(bytes);
    const int wanted = size_class(bytes);
    Storage* storage = unused_[wanted];
    if (storage == nullptr) {
        return count(make_storage(wanted), bytes);
    }
    unused_[wanted] = storage->next_free;
    return count(storage, bytes);
}

Storage* Memory::borrow(const void* address, std::int64_t bytes, std::shared_ptr<const void> lender) {
    Storage* storage = spare_record();
    storage->address = const_cast<void*>(address);
    storage->lender = std::move(lender);
    return count(storage, bytes);
}

void Memory::release(Storage* storage) {
    live_ -= storage->bytes;
    if (storage->birth <= peak_clock_) {
        freed_since_peak_.push_back({storage->owner, storage->bytes});
    }
    if (storage->size_class == 0) {
        storage->lender.reset();
    }
    storage->next_free = unused_[storage->size_class];
    unused_[storage->size_class] = storage;
}

std::vector<Memory::Holding> Memory::alive_at_peak() const {
    std::vector<Holding> holdings = freed_since_peak_;
    for (const auto& storage : records_) {
        if (storage->references > 0 && storage->birth <= peak_clock_) {
            holdings.push_back({storage->owner, storage->bytes});
        }
    }
    return holdings;
}

Storage* Memory::count(Storage* storage, std::int64_t bytes) {
    storage->references = 1;
    storage->bytes = bytes;
    storage->is_constant = false;
    storage->birth = ++clock_;
    storage->owner = owner_;
    live_ += bytes;
    if (live_ > peak_) {
        peak_ = live_;
        peak_clock_ = clock_;
        peak_owner_ = owner_;
        freed_since_peak_.clear();
    }
    return storage;
}

Storage* Memory::make_storage(int size_class) {
    constexpr std::int64_t kAlwaysKept = 64 << 20;
    const std::int64_t bytes = class_bytes(size_class);
    // Arrays whose size keeps changing would otherwise leave a block behind in every class.
    if (reserved_ > std::min(kAlwaysKept + 3 * peak_, limit_ - bytes)) {
        free_unused();
    }
    void* address = allocator_.allocate(static_cast<std::size_t>(bytes));
    if (address == nullptr) {
        free_unused();
        address = allocator_.allocate(static_cast<std::size_t>(bytes));
    }
    if (address == nullptr) {
        fail("{} is out of memory: it has no room for {} on top of the {} in use",
             on_device() ? device_ : "the machine", format_bytes(bytes), format_bytes(live_));
    }
    ++fresh_;
    reserved_ += bytes;
    Storage* storage = spare_record();
    storage->address = address;
    storage->size_class = size_class;
    return storage;
}

Storage* Memory::spare_record() {
    if (Storage* spare = unused_[0]) {
        unused_[0] = spare->next_free;
        return spare;
    }
    Storage* storage = records_.emplace_back(std::make_unique<Storage>()).get();
    storage->memory = this;
    return storage;
}

void Memory::free_unused() {
    for (int size_class = 1; size_class < kClasses; ++size_class) {
        while (Storage* storage = unused_[size_class]) {
            unused_[size_class] = storage->next_free;
            allocator_.deallocate(storage->address);
            reserved_ -= class_bytes(size_class);
            storage->size_class = 0;
            storage->next_free = unused_[0];
            unused_[0] = storage;
        }
    }
}

}  // namespace opscope::exec
