#include "formats/npz.h"

#include <cstring>
#include <filesystem>

#include "base/error.h"
#include "base/input_file.h"
#include "base/output_file.h"
#include "base/text.h"
#include "formats/zip.h"

namespace opscope {
namespace {

/// What follows `'key':` in the header, which is the text of a Python dict.
std::string_view after_key(std::string_view header, const std::string& key) {
    std::size_t at = header.find("'" + key + "'");
    at = header.find(':', at != std::string_view::npos ? at : header.find('"' + key + '"'));
    if (at == std::string_view::npos) {
        throw InputError("the array's header has no '" + key + "'");
    }
    return trim(header.substr(at + 1));
}

std::vector<std::int64_t> read_shape(std::string_view header) {
    const std::string_view text = after_key(header, "shape");
    if (!text.starts_with('(') || !contains(text, ")")) {
        throw InputError("the array's shape is not a tuple");
    }
    std::vector<std::int64_t> shape;
    for (std::string_view word : split(text.substr(1, text.find(')') - 1), ',')) {
        word = trim(word);
        word.remove_suffix(word.ends_with('L') ? 1 : 0);  // Python 2's long
        if (const auto size = parse_integer(word)) {
            shape.push_back(*size);
        } else if (!word.empty()) {
            throw InputError("the array's shape holds " + quoted(word));
        }
    }
    return shape;
}

std::u32string code_points(std::string_view text) {
    std::u32string codes;
    while (!text.empty()) {
        const std::size_t length = utf8_length(text);
        char32_t code = length == 0 ? U'\uFFFD' : static_cast<unsigned char>(text[0]);
        code &= length > 1 ? 0x7FU >> length : ~0U;
        for (std::size_t at = 1; at < length; ++at) {
            code = code << 6U | (static_cast<unsigned char>(text[at]) & 0x3FU);
        }
        codes.push_back(code);
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return codes;
}

struct NumpyData {
    std::string type_code;
    Bytes bytes;
};

/// NumPy holds strings as UTF-32, each padded to the length of the longest.
NumpyData numpy_strings(const Array& array) {
    std::vector<std::u32string> strings;
    std::size_t longest = 1;
    for (const std::string& text : array.strings()) {
        longest = std::max(longest, strings.emplace_back(code_points(text)).size());
    }
    std::string bytes;
    for (std::u32string& codes : strings) {
        codes.resize(longest);
        bytes.append(reinterpret_cast<const char*>(codes.data()), longest * sizeof(char32_t));
    }
    return {"<U" + std::to_string(longest), Bytes::own(std::move(bytes))};
}

NumpyData numpy_data(const NamedArray& named) {
    const Array& array = named.array;
    if (array.has_data() && array.dtype() == DType::String) {
        return numpy_strings(array);
    }
    if (numpy_code(array.dtype()).empty() || !array.has_data()) {
        throw InputError("NumPy cannot store " + quoted(named.name) + ", which is " + to_string(array.type()));
    }
    return {(dtype_size(array.dtype()) == 1 ? "|" : "<") + std::string(numpy_code(array.dtype())), array.bytes()};
}

std::vector<NamedArray> read_npz(const Bytes& bytes, UnpackBudget& budget) {
    std::vector<NamedArray> arrays;
    for (ZipMember& member : read_zip(bytes, budget)) {
        if (member.name.ends_with(".npy")) {
            member.name.erase(member.name.rfind('.'));
        }
        try {
            arrays.push_back({member.name, parse_npy(member.bytes)});
        } catch (const InputError& error) {
            throw InputError(quoted(member.name) + ": " + error.what());
        }
    }
    return arrays;
}

}  // namespace

Array parse_npy(const Bytes& bytes) {
    const std::string_view view = bytes.view;
    if (!view.starts_with(kNpyMagic) || view.size() < 12) {
        throw InputError("it is not a NumPy array file");
    }
    const std::size_t start = view[6] == 1 ? 10 : 12;
    std::size_t length = 0;
    std::memcpy(&length, view.data() + 8, start - 8);
    if (length > view.size() - start) {
        throw InputError("the array's header is cut short");
    }
    const std::string_view header = view.substr(start, length);
    std::string_view code = after_key(header, "descr");
    code = code.empty() ? code : code.substr(1, code.find(code[0], 1) - 1);
    const bool big_endian = code.starts_with('>');
    const auto dtype = dtype_from_numpy_code(code.substr(code.find_first_of("<>|=") == 0 ? 1 : 0));
    if (!dtype || *dtype == DType::String) {
        const bool is_text = contains(code.substr(0, 2), "U") || contains(code.substr(0, 2), "S");
        return Array::without_data(is_text ? DType::String : DType::Unknown, read_shape(header), "");
    }
    return array_from_numpy(*dtype, read_shape(header), bytes.sub(view.substr(start + length)),
                            after_key(header, "fortran_order").starts_with("True"), big_endian);
}

std::vector<NamedArray> read_arrays(const std::string& path, const Limits& limits) {
    UnpackBudget budget(limits);
    return parse_arrays(map_file(path), path, budget);
}

std::vector<NamedArray> parse_arrays(const Bytes& bytes, const std::string& path, UnpackBudget& budget) {
    try {
        const Bytes unpacked = gunzip(bytes, budget);
        if (unpacked.view.starts_with("PK")) {
            return read_npz(unpacked, budget);
        }
        Array array = parse_npy(unpacked);
        if (!array.has_data()) {
            throw InputError("its elements are not plain numbers");
        }
        return {{std::filesystem::path(path).stem().string(), std::move(array)}};
    } catch (const InputError& error) {
        throw InputError(printable(path) + ": " + error.what());
    }
}

std::string npy_bytes(const NamedArray& named) {
    const Array& array = named.array;
    const NumpyData data = numpy_data(named);
    std::string header = "{'descr': '" + data.type_code + "', 'fortran_order': False, 'shape': (" +
                         join(array.shape(), ", ", [](std::int64_t size) { return std::to_string(size); }) +
                         (array.shape().size() == 1 ? ",), }" : "), }");
    header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');
    std::string bytes(kNpyMagic);
    bytes.append({1, 0, static_cast<char>(header.size() & 0xFFU), static_cast<char>(header.size() >> 8U)});
    return bytes.append(header).append(data.bytes.view);
}

std::string npz_bytes(const std::vector<NamedArray>& arrays) {
    std::vector<ZipMember> members;
    for (const NamedArray& named : arrays) {
        members.push_back({named.name + ".npy", Bytes::own(npy_bytes(named))});
    }
    return zip_bytes(members);
}

void write_npz(const std::string& path, const std::vector<NamedArray>& arrays) {
    write_file(path, npz_bytes(arrays));
}

}  // namespace opscope
