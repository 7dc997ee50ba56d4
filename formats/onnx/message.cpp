#include "formats/onnx/message.h"

namespace opscope::onnx {

using protozero::pbf_wire_type;

template <class Read>
auto Message::guarded(Read read) {
    const char* where = reader_.data().data();
    try {
        return read();
    } catch (const protozero::end_of_buffer_exception&) {
        throw Damage{where, "cut short"};
    } catch (const protozero::exception&) {
        throw Damage{where, "damaged"};
    }
}

bool Message::next() {
    return guarded([&] {
        if (unread_) {
            reader_.skip();
        }
        start_ = reader_.data().data();
        unread_ = reader_.next();
        field_ = reader_.tag();
        return unread_;
    });
}

void Message::take(pbf_wire_type type) {
    if (!std::exchange(unread_, false) || reader_.wire_type() != type) {
        throw Damage{reader_.data().data(), "damaged: a field has the wrong kind of value"};
    }
}

std::string_view Message::bytes() {
    take(pbf_wire_type::length_delimited);
    const protozero::data_view view = guarded([&] { return reader_.get_view(); });
    return {view.data(), view.size()};
}

std::int64_t Message::integer() {
    take(pbf_wire_type::varint);
    return guarded([&] { return reader_.get_int64(); });
}

float Message::real() {
    take(pbf_wire_type::fixed32);
    return guarded([&] { return reader_.get_float(); });
}

void Message::append_integers(std::vector<std::int64_t>& values) {
    if (reader_.wire_type() != pbf_wire_type::length_delimited) {
        values.push_back(integer());
        return;
    }
    take(pbf_wire_type::length_delimited);
    guarded([&] {
        for (const std::int64_t value : reader_.get_packed_int64()) {
            values.push_back(value);
        }
    });
}

std::string_view Message::fixed_bytes() {
    if (reader_.wire_type() != pbf_wire_type::fixed32 && reader_.wire_type() != pbf_wire_type::fixed64) {
        return bytes();
    }
    const char* start = reader_.data().data();
    take(reader_.wire_type());
    guarded([&] { reader_.skip(); });
    return {start, reader_.data().data()};
}

std::string_view Message::whole() {
    if (std::exchange(unread_, false)) {
        guarded([&] { reader_.skip(); });
    }
    return {start_, reader_.data().data()};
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
