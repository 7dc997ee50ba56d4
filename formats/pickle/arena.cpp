#include <algorithm>
#include <bit>

#include "base/error.h"
#include "formats/pickle/pickle.h"

namespace opscope::pickle {
namespace {

std::uint32_t checked_size(std::size_t size) {
    if (size >= UINT32_MAX) {
        throw InputError("an object is larger than 4 GiB, which is more than opscope reads from a pickle");
    }
    return static_cast<std::uint32_t>(size);
}

}  // namespace

Arena::Arena(Bytes bytes) : bytes_(std::move(bytes)) {
    add({});
}

Ref Arena::add(Cell cell) {
    cells_.push_back(cell);
    return checked_size(cells_.size() - 1);
}

Ref Arena::add_number(Kind kind, std::int64_t value) {
    return add({.kind = kind, .integer = value});
}

Ref Arena::add_real(double value) {
    return add({.kind = Kind::Real, .real = value});
}

Ref Arena::add_view(Kind kind, std::string_view text) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is stored beside it
    return add({.kind = kind, .size = checked_size(text.size()), .characters = text.data()});
}

Ref Arena::add_copy(Kind kind, std::string text) {
    return add_view(kind, copies_.emplace_back(std::move(text)));
}

Ref Arena::add_container(Kind kind, std::span<const Ref> items) {
    const Ref ref = add({.kind = kind, .size = checked_size(items.size()), .first = items_.size()});
    items_.insert(items_.end(), items.begin(), items.end());
    return ref;
}

void Arena::append(Ref container, std::span<const Ref> items) {
    Cell& cell = cells_[container];
    const std::size_t size = checked_size(cell.size + items.size());
    if (cell.room_log2 == 0 || size > std::size_t{1} << cell.room_log2) {
        // Most containers are filled once, so only a second append buys room to spare.
        cell.room_log2 = cell.size == 0 ? 0 : static_cast<std::uint8_t>(std::bit_width(size));
        const std::size_t first = items_.size();
        items_.resize(first + (cell.room_log2 == 0 ? size : std::size_t{1} << cell.room_log2));
        std::copy_n(items_.data() + cell.first, cell.size, items_.data() + first);
        cell.first = first;
    }
    std::ranges::copy(items, items_.data() + cell.first + cell.size);
    cell.size = static_cast<std::uint32_t>(size);
}

std::span<const Ref> Arena::items(Ref ref) const {
    const Cell& cell = cells_[ref];
    if (cell.kind < Kind::Tuple || cell.kind > Kind::Instance) {
        return {};
    }
    return {items_.data() + cell.first, cell.size};
}

Ref Arena::find(Ref dict, std::string_view key) const {
    if (kind(dict) != Kind::Dict) {
        return kNoneRef;
    }
    const std::span<const Ref> pairs = items(dict);
    const auto has_text_key = [&](std::size_t at) {
        return kind(pairs[at]) == Kind::Text || kind(pairs[at]) == Kind::Bytes;
    };
    constexpr std::size_t kMostScanned = 128;
    if (pairs.size() <= kMostScanned) {
        for (std::size_t at = 0; at + 1 < pairs.size(); at += 2) {
            if (has_text_key(at) && text(pairs[at]) == key) {
                return pairs[at + 1];
            }
        }
        return kNoneRef;
    }
    const auto [entry, is_new] = indexes_.try_emplace(dict);
    auto& index = entry->second;
    for (std::size_t at = 0; is_new && at + 1 < pairs.size(); at += 2) {
        // A key that is no name need not be found, and could be one long text many times over.
        constexpr std::size_t kLongestName = 255;
        if (has_text_key(at) && text(pairs[at]).size() <= kLongestName) {
            index.emplace(text(pairs[at]), pairs[at + 1]);
        }
    }
    const auto found = index.find(key);
    return found == index.end() ? kNoneRef : found->second;
}

Bytes Arena::keep(std::string_view part) const {
    const std::less<> before;
    const bool inside = !before(part.data(), source().data()) && before(part.data(), source().data() + source().size());
    return inside && part.size() >= source().size() / 1000 ? bytes_.sub(part) : Bytes::own(std::string(part));
}

}  // namespace opscope::pickle
