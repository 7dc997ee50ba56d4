#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace opscope {

/// A 64-bit hash that is the same on every machine and in every release, because profiles and
/// baselines store it. It guards against accidents, not against forgery.
class Hash {
public:
    Hash& add(std::uint64_t number) {
        state_ = (state_ ^ number) * 0x9E3779B97F4A7C15ULL;
        state_ = (state_ ^ (state_ >> 32U)) * 0xD6E8FEB86659FD93ULL;
        state_ ^= state_ >> 29U;
        return *this;
    }

    Hash& add(std::string_view text) {
        std::uint64_t word = 0;
        for (std::size_t at = 0; at < text.size(); ++at) {
            word = word << 8U | static_cast<unsigned char>(text[at]);
            if (at % 8 == 7) {
                add(word);
            }
        }
        return add(word).add(text.size());
    }

    std::uint64_t value() const { return state_; }

    std::string hex() const {
        std::string digits(16, '0');
        for (unsigned at = 0; at < 16; ++at) {
            digits[at] = "0123456789abcdef"[(state_ >> (60 - 4 * at)) & 15U];
        }
        return digits;
    }

private:
    std::uint64_t state_ = 0x243F6A8885A308D3ULL;
};

}  // namespace opscope
