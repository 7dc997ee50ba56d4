#include "analysis/non_finite.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "base/input_file.h"

namespace opscope {
namespace {

/// The bits of a float without its sign rise with its magnitude, and those of NaN come last.
struct FloatBits {
    std::uint64_t least_special = 0;
    bool has_infinity = true;
};

std::optional<FloatBits> float_bits(DType dtype) {
    switch (dtype) {
        case DType::Float64: return FloatBits{0x7ff0'0000'0000'0000};
        case DType::Float32: return FloatBits{0x7f80'0000};
        case DType::BFloat16: return FloatBits{0x7f80};
        case DType::Float16: return FloatBits{0x7c00};
        case DType::Float8E5M2: return FloatBits{0x7c};
        case DType::Float8E4M3FN: return FloatBits{0x7f, false};
        default: return std::nullopt;
    }
}

template <class Word>
void scan_piece(std::string_view bytes, std::int64_t start, FloatBits format, NonFiniteCounts& found) {
    constexpr Word kMagnitude = static_cast<Word>(~Word{0}) >> 1;
    const auto least_special = static_cast<Word>(format.least_special);
    const std::size_t count = bytes.size() / sizeof(Word);
    const auto word_at = [&](std::size_t index) {
        Word word = 0;
        std::memcpy(&word, bytes.data() + index * sizeof(Word), sizeof word);
        return word;
    };
    // Nearly every piece is healthy, and this loop has no branch.
    Word largest = 0;
    for (std::size_t index = 0; index < count; ++index) {
        largest = std::max<Word>(largest, word_at(index) & kMagnitude);
    }
    if (largest < least_special) {
        found.has_ordinary |= largest != 0;
        return;
    }
    for (std::size_t index = 0; index < count; ++index) {
        const Word word = word_at(index);
        const Word magnitude = word & kMagnitude;
        if (magnitude < least_special) {
            found.has_ordinary |= magnitude != 0;
            continue;
        }
        if (magnitude > least_special || !format.has_infinity) {
            ++found.nans;
        } else {
            ++(word == magnitude ? found.positive_infinities : found.negative_infinities);
        }
        if (found.first < 0) {
            found.first = start + static_cast<std::int64_t>(index);
        }
    }
}

}  // namespace

bool NonFiniteScanner::can_scan(const Array& array) {
    return array.has_data() && float_bits(array.dtype()).has_value();
}

NonFiniteCounts NonFiniteScanner::scan(const Array& array) {
    // The system may map this much around any byte that is read.
    constexpr std::size_t kPiece = 2 << 20;
    constexpr std::size_t kMostResident = 16 * kPiece;
    const FloatBits format = float_bits(array.dtype()).value();
    const std::size_t width = dtype_size(array.dtype());
    const std::string_view bytes = array.bytes().view;
    NonFiniteCounts found;
    for (std::size_t offset = 0; offset < bytes.size(); offset += kPiece) {
        const std::string_view piece = bytes.substr(offset, kPiece);
        const auto start = static_cast<std::int64_t>(offset / width);
        switch (width) {
            case 1: scan_piece<std::uint8_t>(piece, start, format, found); break;
            case 2: scan_piece<std::uint16_t>(piece, start, format, found); break;
            case 4: scan_piece<std::uint32_t>(piece, start, format, found); break;
            default: scan_piece<std::uint64_t>(piece, start, format, found); break;
        }
        // An array may have a file to itself, which no later array would give back.
        const bool is_last_of_large = offset + kPiece >= bytes.size() && bytes.size() > kPiece / 64;
        resident_ += kPiece;
        if (resident_ >= kMostResident || is_last_of_large) {
            release_pages(array.bytes());
            resident_ = 0;
        }
    }
    return found;
}

}  // namespace opscope
