#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace opscope::exec {

class Memory;

/// One allocation, shared by the tensors that view it.
struct Storage {
    void* address = nullptr;  ///< on a device, the driver's handle
    Memory* memory = nullptr;
    std::int64_t references = 0;
    std::int64_t bytes = 0;
    std::uint64_t birth = 0;  ///< counts allocations
    std::uint32_t owner = 0;  ///< what Memory::set_owner said at the time
    int size_class = 0;
    bool is_constant = false;  ///< it holds the same numbers for as long as its Memory lives
    Storage* next_free = nullptr;
    std::shared_ptr<const void> lender;  ///< keeps borrowed bytes alive
};

/// Where a Memory gets its blocks.
class Allocator {
public:
    virtual ~Allocator() = default;
    /// Null when there is no room.
    virtual void* allocate(std::size_t bytes) = 0;
    virtual void deallocate(void* address) = 0;
};

Allocator& host_allocator();

/// A pool of arrays that counts what is alive. Freed blocks are kept for reuse, so a steady loop allocates nothing.
/// It outlives its storages, and belongs to one thread.
class Memory {
public:
    struct Holding {
        std::uint32_t owner = 0;
        std::int64_t bytes = 0;
    };

    /// `device` is the name for messages, and is empty for the host.
    Memory(Allocator& allocator, std::int64_t limit, std::string device = {});
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;
    ~Memory();

    bool on_device() const { return !device_.empty(); }

    /// With one reference. Fails past the limit, and when the allocator has no room.
    Storage* acquire(std::int64_t bytes);
    /// Counts bytes that someone else owns. They are never written.
    Storage* borrow(const void* address, std::int64_t bytes, std::shared_ptr<const void> lender);
    void release(Storage* storage);
    /// Fails as acquire would, for bytes that a kernel is about to take from elsewhere.
    void require_room(std::int64_t bytes) const;

    std::int64_t live_bytes() const { return live_; }
    std::int64_t peak_bytes() const { return peak_; }
    /// How often the allocator was asked.
    std::int64_t fresh_allocations() const { return fresh_; }

    void set_owner(std::uint32_t owner) { owner_ = owner; }
    std::uint32_t peak_owner() const { return peak_owner_; }
    std::vector<Holding> alive_at_peak() const;

private:
    static constexpr int kClasses = 512;

    Storage* count(Storage* storage, std::int64_t bytes);
    Storage* make_storage(int size_class);
    Storage* spare_record();
    void free_unused();

    Allocator& allocator_;
    std::int64_t limit_;
    std::string device_;
    std::array<Storage*, kClasses> unused_{};  ///< lists by size class; class 0 holds records without a block
    std::vector<std::unique_ptr<Storage>> records_;
    std::int64_t live_ = 0;
    std::int64_t peak_ = 0;
    std::int64_t reserved_ = 0;
    std::int64_t fresh_ = 0;
    std::uint64_t clock_ = 0;
    std::uint64_t peak_clock_ = 0;
    std::uint32_t owner_ = 0;
    std::uint32_t peak_owner_ = 0;
    std::vector<Holding> freed_since_peak_;
};

}  // namespace opscope::exec
