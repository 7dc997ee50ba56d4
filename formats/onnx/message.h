#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace opscope::onnx {

/// How a field's value is stored: the lowest three bits of its tag.
enum class WireType : std::uint8_t { Varint = 0, EightBytes = 1, Counted = 2, FourBytes = 5 };

/// Damage in a protocol buffer, and the address in the file where it shows.
struct Damage {
    const char* where;
    const char* what;
};

/// The fields of one protocol buffer message, read in place. Throws Damage.
class Message {
public:
    explicit Message(std::string_view bytes) : rest_(bytes) {}

    /// Steps to the next field, past the last one's value if that was not read.
    bool next();
    std::uint32_t field() const { return field_; }

    std::string_view bytes();
    std::int64_t integer();
    float real();
    /// A repeated field's values, whether they are packed or come one at a time.
    void append_integers(std::vector<std::int64_t>& values);
    /// The little-endian bytes of a repeated float or double field.
    std::string_view fixed_bytes();
    /// The field as it is stored, with its tag, whether its value was read or not.
    std::string_view whole();

private:
    /// Steps past the value of a field that must have this type, and gives its bytes.
    std::string_view take(WireType type);

    std::string_view rest_;
    WireType type_ = WireType::Varint;
    const char* start_ = nullptr;
    std::uint32_t field_ = 0;
    bool unread_ = false;
};

/// A StringStringEntryProto.
std::pair<std::string_view, std::string_view> read_string_pair(std::string_view message);

}  // namespace opscope::onnx
