#include "formats/onnx/field_edits.h"

#include "formats/onnx/message.h"
#include "formats/onnx/message_writer.h"

namespace opscope::onnx {
namespace {

/// Of a TypeProto.Tensor or a TypeProto.SparseTensor.
std::string with_element_type(std::string_view tensor_type, DType dtype) {
    std::string bytes;
    for (Message message(tensor_type); message.next();) {
        if (message.field() == 1) {
            Writer(bytes).add_integer(1, static_cast<std::int32_t>(dtype));
        } else {
            bytes += message.whole();
        }
    }
    return bytes;
}

std::string retyped_type(std::string_view type, DType dtype) {
    for (Message message(type); message.next();) {
        switch (message.field()) {
            case 1:
            case 8: return with_field(type, message.field(), with_element_type(message.bytes(), dtype));
            case 4:
            case 9: {
                const std::string_view container = message.bytes();
                const std::string element = retyped_type(field_of(container, 1), dtype);
                return with_field(type, message.field(), with_field(container, 1, element));
            }
            default: break;
        }
    }
    return std::string(type);
}

void add_external_entry(Writer& writer, const std::string& key, const std::string& value) {
    std::string entry;
    Writer(entry).add_bytes(1, key);
    Writer(entry).add_bytes(2, value);
    writer.add_bytes(13, entry);
}

void store_outside(Writer& writer, std::string_view values, DataFile& data) {
    // Runtimes map a large tensor, if it starts on a page.
    constexpr std::size_t kPage = 4096;
    const std::size_t alignment = values.size() >= kPage ? kPage : sizeof(double);
    data.bytes.resize((data.bytes.size() + alignment - 1) / alignment * alignment);
    add_external_entry(writer, "location", data.name);
    add_external_entry(writer, "offset", std::to_string(data.bytes.size()));
    add_external_entry(writer, "length", std::to_string(values.size()));
    writer.add_integer(14, 1);
    data.bytes += values;
}

}  // namespace

std::string_view field_of(std::string_view message, std::uint32_t field) {
    for (Message fields(message); fields.next();) {
        if (fields.field() == field) {
            return fields.bytes();
        }
    }
    return {};
}

std::string with_field(std::string_view message, std::uint32_t field, std::string_view bytes) {
    std::string edited;
    Writer writer(edited);
    for (Message fields(message); fields.next();) {
        if (fields.field() == field) {
            writer.add_bytes(field, bytes);
        } else {
            edited += fields.whole();
        }
    }
    return edited;
}

std::string retyped_value_info(std::string_view info, DType dtype) {
    return with_field(info, 2, retyped_type(field_of(info, 2), dtype));
}

DType dtype_of_tensor(std::string_view tensor) {
    for (Message message(tensor); message.next();) {
        if (message.field() == 2) {
            return dtype_from_onnx(message.integer());
        }
    }
    return DType::Unknown;
}

std::string tensor_holding(std::string_view tensor, const Array& array, DataFile& data) {
    require_data(&array, std::string(field_of(tensor, 8)));
    std::string bytes;
    Writer writer(bytes);
    add_tensor_header(writer, array);
    bool is_external = false;
    for (Message message(tensor); message.next();) {
        switch (message.field()) {
            case 8:   // name
            case 12:  // doc_string
            case 16: bytes += message.whole(); break;
            case 14: is_external = message.integer() == 1; break;
            default: break;
        }
    }
    if (is_external) {
        store_outside(writer, array.bytes().view, data);
    } else {
        writer.add_bytes(9, array.bytes().view);
    }
    return bytes;
}

std::string attribute_holding(std::string_view before, std::string_view name, const Attribute& value, DataFile& data) {
    enum AttributeType : std::uint8_t { kInt = 2, kString = 3, kTensor = 4 };
    std::string bytes;
    Writer writer(bytes);
    writer.add_bytes(1, name);
    AttributeType type = kInt;
    if (value.is_array()) {
        type = kTensor;
        writer.add_bytes(5, tensor_holding(field_of(before, 5), value.as_array(), data));
    } else if (value.is_text()) {
        type = kString;
        writer.add_bytes(4, value.as_text());
    } else {
        writer.add_integer(3, value.as_integer());
    }
    if (const std::string_view doc_string = field_of(before, 13); !doc_string.empty()) {
        writer.add_bytes(13, doc_string);
    }
    writer.add_integer(20, type);
    return bytes;
}

}  // namespace opscope::onnx
