#pragma once

#include <functional>

#include "base/progress.h"
#include "exec/core/dims.h"
#include "exec/core/program.h"

namespace opscope::exec {

/// Appends steps to a Program. The functions in exec/ops/ are the usual way to do so.
class Builder {
public:
    /// The program may take `memory_limit` bytes, but never has less than a quarter of a GiB.
    Builder(Program& program, std::int64_t memory_limit, const Progress& progress);

    Program& program() const { return program_; }
    /// Fails for a value that was left out, and for one that is no array.
    DType dtype(Slot slot) const;
    std::vector<DType> dtypes(const Slots& slots) const;
    /// Null unless the value is a constant.
    const Array* constant_of(Slot slot) const { return program_[slot].constant; }
    /// The elements of a constant. Fails for any other value, naming `what` it is for.
    Integers constant_integers(Slot slot, std::string_view what) const;

    Slot constant(Array array);
    /// An int64 scalar, and an int64 vector.
    Slot integer(std::int64_t value);
    Slot integers(const Integers& values);
    /// A scalar of any type.
    Slot number(DType dtype, double value);
    /// A constant that stands for strings. See SlotInfo::is_text.
    Slot text(const Array& strings);
    /// A value that is only a list of others, for a later converter to take apart.
    Slot bundle(Slots parts);

    Slots emit(Kernel kernel, Slots inputs, const std::vector<DType>& output_types, std::vector<Block> bodies = {});
    Slot emit(Kernel kernel, Slots inputs, DType output_type);
    /// Also takes and gives values that are no arrays.
    Slots emit_unchecked(Kernel kernel, Slots inputs, const std::vector<DType>& output_types);

    /// The body of a loop or a branch: the steps that `fill` emits. They may read any value made so far.
    Block block(const std::vector<DType>& input_types, const std::function<Slots(const Slots&)>& fill);

    /// Counts memory that the program is about to take, since calls let a small file ask for any amount.
    /// Throws RunError past the limit, and Cancelled. Steps and constants count themselves.
    void spend(std::size_t bytes);

    /// The source node that new steps belong to.
    SiteId site = kNone;
    std::size_t steps_emitted() const { return emitted_; }

private:
    Program& program_;
    Block* block_;
    std::size_t limit_;
    const Progress& progress_;
    std::size_t spent_ = 0;
    std::size_t emitted_ = 0;
};

inline Slots operator+(Slots first, const Slots& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// `count` items from `first` on, or all the rest. Fails when there are too few.
template <class T>
std::vector<T> part(const std::vector<T>& items, std::size_t first, std::size_t count = kNone) {
    if (first > items.size() || (count != kNone && count > items.size() - first)) {
        fail("it has too few inputs or outputs");
    }
    return {items.begin() + first, count == kNone ? items.end() : items.begin() + first + count};
}

/// Fails when there are too few items.
template <class T>
T nth(const std::vector<T>& items, std::size_t position) {
    return part(items, position, 1)[0];
}

}  // namespace opscope::exec
