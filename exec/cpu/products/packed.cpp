#include "exec/cpu/products/packed.h"

#include <cstdlib>

#include "base/host.h"
#include "base/input_file.h"

namespace opscope::exec {
namespace {

/// A loop may take ever new views of one constant, which must not all be kept.
constexpr std::int64_t kMostCopies = 3;

}  // namespace

PackedOperands::Key PackedOperands::key_of(const Tensor& source, Form form, std::int64_t variant) {
    return {source.dtype(), source.offset(), source.shape().vector(), source.strides().vector(), form, variant};
}

bool PackedOperands::would_keep(const Tensor& source, Form form) const {
    const auto found = kept_.find(source.storage());
    if (found == kept_.end()) {
        return source.storage()->is_constant && source.bytes() <= source.storage()->bytes;
    }
    return found->second.source_bytes + source.bytes() <= kMostCopies * source.storage()->bytes ||
           found->second.packings.contains(key_of(source, form, 0));
}

/// What is kept takes the place of the file's pages, so the run's memory does not count it a second time.
PackedOperands::Words PackedOperands::get(const Tensor& source, Form form, std::int64_t variant, std::int64_t words,
                                          const Pack& pack) {
    const Storage* storage = source.storage();
    const Key key = key_of(source, form, variant);
    if (const auto found = kept_.find(storage); found != kept_.end() && found->second.packings.contains(key)) {
        return found->second.packings.at(key);
    }
    if (!would_keep(source, form)) {
        const auto scratch = std::make_shared<const Tensor>(memory_, DType::UInt32, Dims{words});
        pack(scratch->data<Word>());
        return {scratch, scratch->data<Word>()};
    }
    const std::int64_t bytes = checked_size({std::max<std::int64_t>(words, 1), sizeof(Word)});
    memory_.require_room(bytes - source.bytes());
    const std::shared_ptr<Word> packed(static_cast<Word*>(allocate_aligned(static_cast<std::size_t>(bytes))),
                                       std::free);
    if (!packed) {
        throw std::bad_alloc();
    }
    pack(packed.get());
    release_pages(
        {{static_cast<const char*>(storage->address), static_cast<std::size_t>(storage->bytes)}, storage->lender});
    Kept& kept = kept_[storage];
    kept.source_bytes += source.bytes();
    return kept.packings[key] = packed;
}

Panels::Panels(std::int64_t rows, std::int64_t all_columns)
    : depth(rows), columns(all_columns), width(vector_loops().panel_width), count(divide_up(columns, width)) {}

}  // namespace opscope::exec
