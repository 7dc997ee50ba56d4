#include "formats/onnx/message.h"

#include <cstring>
#include <memory>

namespace opscope::onnx {
namespace {

/// Seven bits to a byte, the lowest first. A byte's high bit says that another follows.
std::uint64_t take_varint(std::string_view& bytes) {
    constexpr std::size_t kLongest = 10;
    const char* where = bytes.data();
    std::uint64_t value = 0;
    for (std::size_t at = 0; at < kLongest; ++at) {
        if (at == bytes.size()) {
            throw Damage{where, "cut short"};
        }
        const std::uint64_t byte = static_cast<unsigned char>(bytes[at]);
        value |= (byte & 0x7FU) << (7 * at);
        if (byte < 0x80) {
            bytes.remove_prefix(at + 1);
            return value;
        }
    }
    throw Damage{where, "damaged"};
}

bool is_field_number(std::uint64_t number) {
    const bool is_reserved = number >= 19000 && number <= 19999;
    return number > 0 && number < (1U << 29U) && !is_reserved;
}

bool is_known(WireType type) {
    return type <= WireType::Counted || type == WireType::FourBytes;
}

}  // namespace

bool Message::next() {
    if (unread_) {
        take(type_);
    }
    start_ = rest_.data();
    if (rest_.empty()) {
        return false;
    }
    const std::uint64_t tag = take_varint(rest_);
    type_ = static_cast<WireType>(tag & 7U);
    if (!is_field_number(tag >> 3U) || !is_known(type_)) {
        throw Damage{start_, "damaged"};
    }
    field_ = static_cast<std::uint32_t>(tag >> 3U);
    unread_ = true;
    return true;
}

std::string_view Message::take(WireType type) {
    const char* where = rest_.data();
    if (!std::exchange(unread_, false) || type_ != type) {
        throw Damage{where, "damaged: a field has the wrong kind of value"};
    }
    if (type == WireType::Varint) {
        take_varint(rest_);
        return {where, std::to_address(rest_.begin())};
    }
    std::uint64_t size = type == WireType::FourBytes ? 4 : 8;
    if (type == WireType::Counted) {
        size = take_varint(rest_);
    }
    if (size > rest_.size()) {
        throw Damage{where, "cut short"};
    }
    const std::string_view value = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return value;
}

std::string_view Message::bytes() {
    return take(WireType::Counted);
}

std::int64_t Message::integer() {
    std::string_view stored = take(WireType::Varint);
    return static_cast<std::int64_t>(take_varint(stored));
}

float Message::real() {
    float value = 0;
    std::memcpy(&value, take(WireType::FourBytes).data(), sizeof value);
    return value;
}

void Message::append_integers(std::vector<std::int64_t>& values) {
    if (type_ != WireType::Counted) {
        values.push_back(integer());
        return;
    }
    for (std::string_view packed = bytes(); !packed.empty();) {
        values.push_back(static_cast<std::int64_t>(take_varint(packed)));
    }
}

std::string_view Message::fixed_bytes() {
    return take(type_ == WireType::Varint ? WireType::Counted : type_);
}

std::string_view Message::whole() {
    if (unread_) {
        take(type_);
    }
    return {start_, std::to_address(rest_.begin())};
}

std::pair<std::string_view, std::string_view> read_string_pair(std::string_view message) {
    std::pair<std::string_view, std::string_view> pair;
    for (Message entry(message); entry.next();) {
        if (entry.field() <= 2) {
            (entry.field() == 1 ? pair.first : pair.second) = entry.bytes();
        }
    }
    return pair;
}

}  // namespace opscope::onnx
