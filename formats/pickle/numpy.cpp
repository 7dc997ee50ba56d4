#include "formats/pickle/numpy.h"

#include "base/error.h"
#include "formats/pickle/escapes.h"

namespace opscope::pickle {
namespace {

Bytes to_bytes(Object object) {
    if (object.class_name() == "bytearray") {
        object = object.arguments().at(0);
    }
    if (object.class_name() == "encode") {  // bytes under protocols 0 to 2
        object = object.arguments().at(0);
    }
    return object.kind() == Kind::Text ? Bytes::own(utf8_to_latin1(object.text())) : object.arena().keep(object.text());
}

std::optional<Array> assemble(const Object& dtype, std::vector<std::int64_t> shape, const Object& data,
                              bool column_major) {
    return to_dtype(dtype) ? make_array(dtype, std::move(shape), to_bytes(data), column_major) : std::nullopt;
}

/// NumPy 2.3 stores an array whose axes are permuted as it lies in memory, with the order of its axes.
Array transposed(const Array& stored, const std::vector<std::int64_t>& order) {
    const std::size_t rank = stored.shape().size();
    const std::size_t item = dtype_size(stored.dtype());
    std::vector<std::int64_t> stored_strides(rank, 1);
    for (std::size_t axis = rank; axis-- > 1;) {
        stored_strides[axis - 1] = stored_strides[axis] * stored.shape()[axis];
    }
    std::vector<std::int64_t> shape;
    std::vector<bool> used(rank);
    for (const std::int64_t axis : order) {
        if (order.size() != rank || axis < 0 || axis >= std::ssize(used) || used[axis]) {
            throw InputError("an array's order of axes does not fit its shape");
        }
        used[axis] = true;
        shape.push_back(stored.shape()[axis]);
    }
    std::string bytes;
    for (std::int64_t index = 0; index < stored.size(); ++index) {
        std::int64_t from = 0;
        std::int64_t rest = index;
        for (std::size_t axis = order.size(); axis-- > 0; rest /= shape[axis]) {
            from += rest % shape[axis] * stored_strides[order[axis]];
        }
        bytes += stored.bytes().view.substr(from * item, item);
    }
    return {stored.dtype(), shape, Bytes::own(std::move(bytes))};
}

}  // namespace

std::vector<std::int64_t> to_shape(const Object& sizes) {
    std::vector<std::int64_t> shape;
    for (const Object& size : sizes.elements()) {
        shape.push_back(size.kind() == Kind::Integer ? *size.integer() : -1);
    }
    return shape;
}

std::optional<Array> make_array(const Object& dtype, std::vector<std::int64_t> shape, Bytes bytes, bool column_major) {
    const auto type = to_dtype(dtype);
    if (!type || numpy_code(*type).empty()) {
        return std::nullopt;
    }
    return array_from_numpy(*type, std::move(shape), std::move(bytes), column_major, dtype.state().at(1).text() == ">");
}

std::optional<DType> to_dtype(const Object& object) {
    return object.class_name() == "dtype" ? dtype_from_numpy_code(object.arguments().at(0).text())
                                          : parse_dtype(object.text());
}

std::optional<Array> to_array(const Object& object) {
    const Object host = object.class_name().ends_with("_unpickler") ? object.arguments().at(0) : object;
    if (const Array* attached = host.arena().attached_array(host.ref())) {
        return attached->has_data() ? std::optional(*attached) : std::nullopt;
    }
    const std::string_view maker = host.class_name();
    const Object given = host.arguments();
    if (maker == "scalar") {
        return assemble(given.at(0), {}, given.at(1), false);
    }
    if (maker == "_frombuffer") {
        const auto array = assemble(given.at(1), to_shape(given.at(2)), given.at(0), given.at(3).text() == "F");
        return array && given.at(4).size() > 0 ? transposed(*array, to_shape(given.at(4))) : array;
    }
    if (maker == "_reconstruct" || maker == "_mareconstruct") {
        const Object state = host.state();
        return assemble(state.at(2), to_shape(state.at(1)), state.at(4), state.at(3).integer().value_or(0) != 0);
    }
    return std::nullopt;
}

}  // namespace opscope::pickle
