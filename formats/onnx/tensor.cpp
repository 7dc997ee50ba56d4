#include "formats/onnx/tensor.h"

#include <cstring>

#include "base/error.h"
#include "base/input_file.h"
#include "base/text.h"
#include "formats/onnx/message.h"

namespace opscope::onnx {
namespace {

Dim read_dim(std::string_view bytes) {
    Dim dim;
    for (Message message(bytes); message.next();) {
        if (message.field() == 1) {
            dim = {std::max<std::int64_t>(message.integer(), -1)};
        } else if (message.field() == 2) {
            const std::string_view symbol = message.bytes();
            dim = {-1, symbol == "?" ? "" : printable(symbol)};
        }
    }
    return dim;
}

Type read_tensor_type(std::string_view bytes, TypeKind kind) {
    Type type{.kind = kind};
    for (Message message(bytes); message.next();) {
        if (message.field() == 1) {
            type.dtype = dtype_from_onnx(message.integer());
        } else if (message.field() == 2) {
            type.shape.emplace();
            for (Message shape(message.bytes()); shape.next();) {
                if (shape.field() == 1) {
                    type.shape->push_back(read_dim(shape.bytes()));
                }
            }
        }
    }
    return type;
}

Type read_container_type(std::string_view bytes, TypeKind kind, int depth) {
    Type type;
    for (Message message(bytes); message.next();) {
        if (message.field() == 1) {
            type = read_type(message.bytes(), depth + 1);
        }
    }
    if (type.kind == TypeKind::Opaque) {
        return {.kind = TypeKind::Opaque,
                .name = (kind == TypeKind::Sequence ? "sequence of " : "optional ") + type.name};
    }
    type.kind = type.kind == TypeKind::Sequence ? type.kind : kind;
    return type;
}

}  // namespace

struct TensorReader::Fields {
    std::string name;
    std::int64_t type_code = 0;
    std::vector<std::int64_t> shape;
    std::vector<std::string_view> parts;  ///< of raw, float or double data
    std::vector<std::int64_t> integers;
    std::vector<std::string> strings;
    std::map<std::string_view, std::string_view> external;
    bool is_external = false;
};

std::optional<Bytes> TensorReader::external(const Fields& fields, std::int64_t size) {
    const auto entry = [&](std::string_view key, std::string_view otherwise) {
        return fields.external.contains(key) ? fields.external.at(key) : otherwise;
    };
    const std::string location(entry("location", ""));
    if (!mapped_.contains(location) && !missing_.contains(location)) {
        if (!side_files_.allows(location)) {
            throw InputError("its external data, " + quoted(location) + ", must lie inside the model's folder");
        }
        if (std::optional<Bytes> bytes = side_files_.read(location, 4096)) {
            mapped_[location] = std::move(*bytes);
        } else {
            missing_.insert(location);
        }
    }
    if (missing_.contains(location)) {
        return std::nullopt;
    }
    const Bytes& file = mapped_.at(location);
    const std::int64_t offset = parse_integer(entry("offset", "0")).value_or(-1);
    if (file.view.size() < 1024 && file.view.starts_with("version https://git-lfs")) {
        throw InputError("its external data, " + quoted(location) + ", is a Git LFS pointer; run `git lfs pull`");
    }
    if (offset < 0 || size > std::ssize(file.view) - offset) {
        throw InputError("its external data lies past the end of " + quoted(location) + ", which may be cut short");
    }
    return file.sub(file.view.substr(offset, size));
}

Array TensorReader::assemble(Fields& fields) {
    const DType dtype = dtype_from_onnx(fields.type_code);
    const std::int64_t size = (element_count(fields.shape) * dtype_bits(dtype) + 7) / 8;
    if (dtype == DType::String) {
        return Array::of_strings(std::move(fields.shape), fields.strings);
    }
    std::optional<Bytes> bytes;
    if (fields.is_external) {
        bytes = external(fields, size);
    } else if (fields.parts.size() == 1) {
        bytes = file_.sub(fields.parts[0]);
    } else {
        // Whatever is narrower than 32 bits travels as the low bits of an integer.
        std::string joined = join(fields.parts, "");
        for (const std::int64_t value : fields.integers) {
            joined.append(reinterpret_cast<const char*>(&value), std::min(dtype_size(dtype), sizeof value));
        }
        bytes = Bytes::own(std::move(joined));
    }
    if (!bytes || dtype == DType::Unknown || (bytes->view.empty() && size > 0)) {
        return Array::without_data(dtype, std::move(fields.shape), "");
    }
    return {dtype, std::move(fields.shape), std::move(*bytes)};
}

void TensorReader::pass_over(std::string_view message) {
    constexpr std::size_t kMostResident = 32 << 20;
    bytes_passed_ += message.size();
    if (bytes_passed_ > kMostResident) {
        bytes_passed_ = 0;
        release_pages(file_);
    }
}

NamedArray TensorReader::read(std::string_view message) {
    pass_over(message);
    Fields fields;
    for (Message tensor(message); tensor.next();) {
        switch (tensor.field()) {
            case 1: tensor.append_integers(fields.shape); break;
            case 2: fields.type_code = tensor.integer(); break;
            case 4:
            case 9:
            case 10: fields.parts.push_back(tensor.fixed_bytes()); break;
            case 5:
            case 7:
            case 11: tensor.append_integers(fields.integers); break;
            case 6: fields.strings.emplace_back(tensor.bytes()); break;
            case 8: fields.name = tensor.bytes(); break;
            case 13: fields.external.insert(read_string_pair(tensor.bytes())); break;
            case 14: fields.is_external = tensor.integer() == 1; break;
            default: break;
        }
    }
    try {
        return {fields.name, assemble(fields)};
    } catch (const InputError& error) {
        throw InputError("tensor " + quoted(fields.name) + ": " + error.what());
    }
}

NamedArray TensorReader::read_sparse(std::string_view message) {
    NamedArray values;
    std::vector<std::int64_t> indices;
    std::vector<std::int64_t> shape;
    for (Message sparse(message); sparse.next();) {
        if (sparse.field() == 1) {
            values = read(sparse.bytes());
        } else if (sparse.field() == 2) {
            indices = read(sparse.bytes()).array.integers();
        } else if (sparse.field() == 3) {
            sparse.append_integers(shape);
        }
    }
    const std::int64_t size = element_count(shape);
    const std::size_t item = dtype_size(values.array.dtype());
    if (!values.array.is_numeric()) {
        return {values.name, Array::without_data(values.array.dtype(), shape, "")};
    }
    budget_.add(static_cast<std::size_t>(size) * item);
    // An index is one position in the flat array, or one for each axis.
    const auto count = static_cast<std::size_t>(values.array.size());
    const std::vector<std::int64_t> extents = indices.size() == count ? std::vector{size} : shape;
    std::string dense(size * item, '\0');
    for (std::size_t entry = 0; entry < count; ++entry) {
        std::int64_t position = 0;
        for (std::size_t axis = 0; axis < extents.size(); ++axis) {
            const std::int64_t index =
                indices.size() == count * extents.size() ? indices[entry * extents.size() + axis] : -1;
            if (index < 0 || index >= extents[axis]) {
                throw InputError("sparse tensor " + quoted(values.name) + ": an index lies outside its shape");
            }
            position = position * extents[axis] + index;
        }
        std::memcpy(&dense[position * item], values.array.bytes().view.data() + entry * item, item);
    }
    return {values.name, Array(values.array.dtype(), shape, Bytes::own(std::move(dense)))};
}

Type read_type(std::string_view message, int depth) {
    constexpr int kDeepest = 32;
    if (depth > kDeepest) {
        throw InputError("a type nests sequences and optionals more than " + std::to_string(kDeepest) + " deep");
    }
    for (Message type(message); type.next();) {
        switch (type.field()) {
            case 1: return read_tensor_type(type.bytes(), TypeKind::Tensor);
            case 4: return read_container_type(type.bytes(), TypeKind::Sequence, depth);
            case 5: return {.kind = TypeKind::Opaque, .name = depth > 0 ? "maps" : "map"};
            case 7: return {.kind = TypeKind::Opaque, .name = "value"};
            case 8: return read_tensor_type(type.bytes(), TypeKind::Sparse);
            case 9: return read_container_type(type.bytes(), TypeKind::Optional, depth);
            default: break;
        }
    }
    return {};
}

}  // namespace opscope::onnx
