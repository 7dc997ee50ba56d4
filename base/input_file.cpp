#include "base/input_file.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/error.h"
#include "base/file_ledger.h"
#include "base/text.h"

namespace opscope {
namespace {

struct Unmap {
    std::size_t size;
    void operator()(void* start) const { ::munmap(start, size); }
};

[[noreturn]] void fail(const std::string& path) {
    const int error = errno;
    throw InputError(printable(path) + ": cannot read: " + std::generic_category().message(error));
}

Bytes read_to_end(int descriptor, const std::string& path, std::size_t expected) {
    std::string bytes;
    bytes.reserve(expected);
    std::array<char, 1 << 16> block{};
    while (const ssize_t count = ::read(descriptor, block.data(), block.size())) {
        if (count < 0 && errno != EINTR) {
            fail(path);
        }
        bytes.append(block.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    }
    return Bytes::own(std::move(bytes));
}

/// The size in the trailer, which is right for one member under 4 GiB; no more than deflate could give.
std::size_t expected_size(std::string_view packed) {
    std::uint32_t size = 0;
    if (packed.size() >= 18) {
        std::memcpy(&size, packed.data() + packed.size() - 4, 4);
    }
    return std::min<std::size_t>(size, packed.size() * 100);
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
    const auto unit = [&](std::size_t at) -> char32_t {
        const auto first = static_cast<unsigned char>(bytes[at]);
        const auto second = static_cast<unsigned char>(bytes[at + 1]);
        return big_endian ? first << 8U | second : second << 8U | first;
    };
    std::string text;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        char32_t code = unit(at);
        if ((code & 0xFC00U) == 0xD800 && at + 3 < bytes.size() && (unit(at + 2) & 0xFC00U) == 0xDC00) {
            at += 2;
            code = 0x10000 + ((code & 0x3FFU) << 10U | (unit(at) & 0x3FFU));
        }
        append_utf8(text, code);
    }
    return text;
}

}  // namespace

Bytes map_file(const std::string& path, std::int64_t map_from) {
    note_input(path);
    if (path == "-") {
        return read_to_end(STDIN_FILENO, "standard input", 0);
    }
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        fail(path);
    }
    const std::unique_ptr<const int, void (*)(const int*)> closer(&descriptor, [](const int* open) { ::close(*open); });
    struct stat status {};
    if (::fstat(descriptor, &status) != 0) {
        fail(path);
    }
    if (S_ISCHR(status.st_mode) && path != "/dev/null" && ::isatty(descriptor) == 0) {
        throw InputError(printable(path) + ": cannot read: it is a device");  // /dev/zero never ends
    }
    const auto size = static_cast<std::size_t>(status.st_size);
    if (!S_ISREG(status.st_mode) || status.st_size < map_from) {
        return read_to_end(descriptor, path, size);
    }
    void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start == MAP_FAILED) {
        fail(path);
    }

    return {{static_cast<const char*>(start), size}, std::shared_ptr<void>(start, Unmap{size})};
}

void release_pages(const Bytes& file) {
    if (const Unmap* mapping = std::get_deleter<Unmap>(file.owner)) {
        ::madvise(const_cast<void*>(file.owner.get()), mapping->size, MADV_DONTNEED);
    }
}

Bytes gunzip(Bytes bytes, const Limits& limits) {
    std::string_view rest = bytes.view;
    if (!rest.starts_with("\x1f\x8b")) {
        return bytes;
    }
    z_stream stream{};
    if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
    std::string unpacked;
    unpacked.reserve(std::min(expected_size(rest), static_cast<std::size_t>(limits.unpacked_bytes)));
    std::vector<char> block(1 << 18);
    while (true) {
        stream.next_in = reinterpret_cast<const Bytef*>(rest.data());
        stream.avail_in = static_cast<uInt>(std::min<std::size_t>(rest.size(), 1 << 30));
        stream.next_out = reinterpret_cast<Bytef*>(block.data());
        stream.avail_out = static_cast<uInt>(block.size());
        const int status = inflate(&stream, Z_NO_FLUSH);
        rest.remove_prefix(static_cast<std::size_t>(reinterpret_cast<const char*>(stream.next_in) - rest.data()));
        const std::size_t made = block.size() - stream.avail_out;
        if (static_cast<std::int64_t>(unpacked.size() + made) > limits.unpacked_bytes) {
            throw InputError("it unpacks to more than " + format_bytes(limits.unpacked_bytes) +
                             "; --max-unpacked raises the limit");
        }
        unpacked.append(block.data(), made);
        if (status == Z_STREAM_END && !rest.starts_with("\x1f\x8b")) {
            return Bytes::own(std::move(unpacked));
        }
        if (status == Z_STREAM_END) {
            inflateReset(&stream);
        } else if (status != Z_OK) {
            throw InputError("byte " + std::to_string(bytes.view.size() - rest.size()) + ": the gzip data is " +
                             (status == Z_BUF_ERROR ? "cut short" : "damaged"));
        }
    }
}

Bytes read_file(const std::string& path, const Limits& limits) {
    Bytes bytes = map_file(path);
    try {
        return gunzip(std::move(bytes), limits);
    } catch (const InputError& error) {
        throw InputError(printable(path) + ": " + error.what());
    }
}

bool lies_in(const std::string& file, const std::string& folder) {
    const std::filesystem::path relative = std::filesystem::path(file).lexically_relative(folder);
    return !file.empty() && !relative.empty() && *relative.begin() != "..";
}

Bytes decode_text(Bytes bytes) {
    const std::string_view view = bytes.view;
    if (view.starts_with("\xff\xfe") || view.starts_with("\xfe\xff")) {
        return Bytes::own(from_utf16(view.substr(2), view[0] == '\xfe'));
    }
    if (view.size() >= 4 && view[0] != 0 && view[1] == 0 && view[2] != 0 && view[3] == 0) {
        return Bytes::own(from_utf16(view, false));
    }
    if (view.starts_with("\xef\xbb\xbf")) {
        bytes.view.remove_prefix(3);
    }
    if (!contains(bytes.view, "\n") && contains(bytes.view, "\r")) {
        return Bytes::own(replace_all(bytes.view, "\r", "\n"));
    }
    return bytes;
}

std::optional<std::string> folder_above(const std::string& path, const std::string& marker) {
    std::error_code error;
    for (std::filesystem::path at = std::filesystem::absolute(path, error).lexically_normal();
         at.has_relative_path();) {
        at = at.parent_path();
        if (std::filesystem::exists(at / marker, error)) {
            return at;
        }
    }
    return std::nullopt;
}

}  // namespace opscope
