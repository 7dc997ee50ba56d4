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

bool is_gzip(std::string_view bytes) {
    return bytes.starts_with("\x1f\x8b");
}

/// The second byte tells the level of compression.
bool is_zlib(std::string_view bytes) {
    return bytes.size() > 2 && bytes[0] == '\x78' && contains("\x01\x5e\x9c\xda", bytes.substr(1, 1));
}

/// The size in the trailer, which is right for one member under 4 GiB; no more than deflate could give.
std::size_t expected_size(std::string_view packed) {
    std::uint32_t size = 0;
    if (is_gzip(packed) && packed.size() >= 18) {
        std::memcpy(&size, packed.data() + packed.size() - 4, 4);
    }
    return std::min<std::size_t>(size, packed.size() * 100);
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

void release_pages(const Bytes& bytes) {
    if (std::get_deleter<Unmap>(bytes.owner) != nullptr) {
        const auto into_page = reinterpret_cast<std::uintptr_t>(bytes.view.data()) % ::sysconf(_SC_PAGESIZE);
        ::madvise(const_cast<char*>(bytes.view.data()) - into_page, bytes.view.size() + into_page, MADV_DONTNEED);
    }
}

Bytes gunzip(Bytes bytes, UnpackBudget& budget) {
    std::string_view rest = bytes.view;
    if (!is_gzip(rest) && !is_zlib(rest)) {
        return bytes;
    }
    z_stream stream{};
    constexpr int kEitherHeader = 32;
    if (inflateInit2(&stream, kEitherHeader + MAX_WBITS) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
    std::string unpacked;
    unpacked.reserve(std::min<std::size_t>(expected_size(rest), budget.left()));
    std::vector<char> block(1 << 18);
    while (true) {
        stream.next_in = reinterpret_cast<const Bytef*>(rest.data());
        stream.avail_in = static_cast<uInt>(std::min<std::size_t>(rest.size(), 1 << 30));
        stream.next_out = reinterpret_cast<Bytef*>(block.data());
        stream.avail_out = static_cast<uInt>(block.size());
        const int status = inflate(&stream, Z_NO_FLUSH);
        rest.remove_prefix(static_cast<std::size_t>(reinterpret_cast<const char*>(stream.next_in) - rest.data()));
        const std::size_t made = block.size() - stream.avail_out;
        budget.add(made);
        unpacked.append(block.data(), made);
        if (status == Z_STREAM_END && !is_gzip(rest)) {
            return Bytes::own(std::move(unpacked));
        }
        if (status == Z_STREAM_END) {
            inflateReset(&stream);
        } else if (status != Z_OK) {
            throw InputError("byte " + std::to_string(bytes.view.size() - rest.size()) + ": the compressed data is " +
                             (status == Z_BUF_ERROR ? "cut short" : "damaged"));
        }
    }
}

Bytes read_file(const std::string& path, const Limits& limits) {
    Bytes bytes = map_file(path);
    try {
        UnpackBudget budget(limits);
        return gunzip(std::move(bytes), budget);
    } catch (const InputError& error) {
        throw InputError(printable(path) + ": " + error.what());
    }
}

bool lies_in(const std::string& file, const std::string& folder) {
    const std::filesystem::path relative = std::filesystem::path(file).lexically_relative(folder);
    return !file.empty() && !relative.empty() && *relative.begin() != "..";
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
