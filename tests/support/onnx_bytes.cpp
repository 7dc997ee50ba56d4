#include "tests/support/onnx_bytes.h"

#include "graph/dtype.h"

namespace opscope::testing {
namespace {

QByteArray varint(qsizetype value) {
    QByteArray bytes;
    for (; value > 127; value >>= 7) {
        bytes += static_cast<char>((value & 127) | 128);
    }
    return bytes + static_cast<char>(value);
}

QByteArray number(int tag, qsizetype value) {
    return varint(tag << 3) + varint(value);
}

QByteArray field(int tag, const QByteArray& bytes) {
    return varint(tag << 3 | 2) + varint(bytes.size()) + bytes;
}

QByteArray initializer(qsizetype count, const QByteArray& data_fields, DType dtype = DType::Float32) {
    return field(5, number(1, count) + number(2, static_cast<int>(dtype)) + field(8, "w") + data_fields);
}

QByteArray relu() {
    return field(1, field(1, "w") + field(2, "y") + field(4, "Relu"));
}

/// Of IR version 8 and opset 17.
QByteArray model_with(const QByteArray& graph_fields, const QByteArray& output) {
    return number(1, 8) + field(7, graph_fields + field(12, field(1, output))) + field(8, number(2, 17));
}

}  // namespace

QByteArray onnx_with_zeros(int count) {
    return model_with(initializer(count, field(9, QByteArray(4 * count, 0))), "w");
}

QByteArray onnx_with_int4(const QByteArray& packed) {
    return model_with(relu() + initializer(2 * packed.size(), field(9, packed), DType::Int4), "y");
}

QByteArray onnx_with_external_data(int count, const QByteArray& location) {
    const QByteArray external = field(13, field(1, "location") + field(2, location)) + number(14, 1);
    return model_with(relu() + initializer(count, external), "y");
}

}  // namespace opscope::testing
