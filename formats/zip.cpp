#include "formats/zip.h"

#include <algorithm>
#include <cstring>

#define ZLIB_CONST
#include <zlib.h>

#include "base/error.h"
#include "base/text.h"

namespace opscope {
namespace {

constexpr std::string_view kLocalHeader = "PK\x03\x04";
constexpr std::string_view kDirectoryEntry = "PK\x01\x02";
constexpr std::string_view kEnd = "PK\x05\x06";
constexpr std::string_view kEnd64 = "PK\x06\x06";
constexpr std::string_view kEnd64Locator = "PK\x06\x07";
constexpr std::uint64_t kSeeZip64 = 0xFFFFFFFF;

std::string_view slice(std::string_view bytes, std::uint64_t at, std::uint64_t size) {
    if (at > bytes.size() || size > bytes.size() - at) {
        throw InputError("the archive is cut short or damaged");
    }
    return bytes.substr(at, size);
}

std::uint64_t number(std::string_view bytes, std::uint64_t at, std::size_t size) {
    std::uint64_t value = 0;
    std::memcpy(&value, slice(bytes, at, size).data(), size);
    return value;
}

void expect(std::string_view bytes, std::uint64_t at, std::string_view signature) {
    if (slice(bytes, at, signature.size()) != signature) {
        throw InputError("byte " + std::to_string(at) + ": the archive is damaged");
    }
}

std::uint32_t checksum(std::string_view bytes) {
    return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

struct Entry {
    std::string_view name;
    std::uint64_t method = 0;
    std::uint64_t checksum = 0;
    std::uint64_t size = 0;
    std::uint64_t packed_size = 0;
    std::uint64_t header = 0;
};

/// Reads the directory entry at `at`, and moves past it.
Entry read_entry(std::string_view bytes, std::uint64_t& at) {
    expect(bytes, at, kDirectoryEntry);
    Entry entry{slice(bytes, at + 46, number(bytes, at + 28, 2)),
                number(bytes, at + 10, 2),
                number(bytes, at + 16, 4),
                number(bytes, at + 24, 4),
                number(bytes, at + 20, 4),
                number(bytes, at + 42, 4)};
    const std::string_view extra = slice(bytes, at + 46 + entry.name.size(), number(bytes, at + 30, 2));
    for (std::uint64_t field = 0; field + 4 <= extra.size(); field += 4 + number(extra, field + 2, 2)) {
        std::uint64_t next = field + 4;
        for (std::uint64_t* wide : {&entry.size, &entry.packed_size, &entry.header}) {
            if (number(extra, field, 2) == 1 && *wide == kSeeZip64) {
                *wide = number(extra, next, 8);
                next += 8;
            }
        }
    }
    at += 46 + entry.name.size() + extra.size() + number(bytes, at + 32, 2);
    return entry;
}

std::string inflated(std::string_view packed, std::uint64_t size) {
    constexpr std::uint64_t kBestRatio = 1032;  // of deflate; a size beyond it is a lie, and is not allocated
    constexpr std::size_t kStep = 1 << 30;
    z_stream stream{};
    if (size / kBestRatio > packed.size() || inflateInit2(&stream, -MAX_WBITS) != Z_OK) {
        throw InputError("the compressed data is damaged");
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
    std::string bytes(size, '\0');
    stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
    int status = Z_OK;
    while (status == Z_OK) {
        stream.avail_in = static_cast<uInt>(std::min<std::size_t>(packed.size() - stream.total_in, kStep));
        stream.avail_out = static_cast<uInt>(std::min<std::size_t>(size - stream.total_out, kStep));
        status = inflate(&stream, Z_NO_FLUSH);
    }
    if (status != Z_STREAM_END || stream.total_out != size) {
        throw InputError("the compressed data is damaged");
    }
    return bytes;
}

Bytes read_member(const Bytes& archive, const Entry& entry, std::uint64_t unchecked_from) {
    const std::string_view bytes = archive.view;
    expect(bytes, entry.header, kLocalHeader);
    const std::uint64_t start =
        entry.header + 30 + number(bytes, entry.header + 26, 2) + number(bytes, entry.header + 28, 2);
    const std::string_view packed = slice(bytes, start, entry.packed_size);
    if (entry.method != 0 && entry.method != Z_DEFLATED) {
        throw InputError("compression method " + std::to_string(entry.method) + " is not one that NumPy writes");
    }
    Bytes member = entry.method == 0 ? archive.sub(packed) : Bytes::own(inflated(packed, entry.size));
    const bool is_checked = entry.method != 0 || packed.size() < unchecked_from;
    if (is_checked && checksum(member.view) != entry.checksum) {
        throw InputError("the data does not match its checksum");
    }
    return member;
}

using Field = std::pair<std::uint64_t, std::size_t>;  ///< a number and its size in bytes

std::string encoded(std::initializer_list<Field> fields) {
    std::string bytes;
    for (const auto& [value, size] : fields) {
        bytes.append(reinterpret_cast<const char*>(&value), size);
    }
    return bytes;
}

/// The part that a local header and a directory entry share.
std::string member_fields(const ZipMember& member, std::uint32_t sum, std::size_t extra_size) {
    constexpr std::uint64_t kUtf8Names = 1U << 11U;
    constexpr std::uint64_t kFirstOfJanuary1980 = 0x21;
    return encoded({{45, 2}, {kUtf8Names, 2}, {0, 2}, {0, 2}, {kFirstOfJanuary1980, 2}, {sum, 4}}) +
           encoded({{kSeeZip64, 4}, {kSeeZip64, 4}, {member.name.size(), 2}, {extra_size, 2}});
}

std::vector<Entry> read_directory(std::string_view bytes) {
    const std::size_t end = bytes.rfind(kEnd);
    std::uint64_t count = number(slice(bytes, end, 22), 10, 2);
    std::uint64_t at = number(bytes, end + 16, 4);
    if (end >= 20 && bytes.substr(end - 20).starts_with(kEnd64Locator)) {
        const std::uint64_t end64 = number(bytes, end - 12, 8);
        expect(bytes, end64, kEnd64);
        count = number(bytes, end64 + 32, 8);
        at = number(bytes, end64 + 48, 8);
    }
    std::vector<Entry> entries;
    while (entries.size() < count) {
        entries.push_back(read_entry(bytes, at));
    }
    return entries;
}

}  // namespace

std::vector<std::string_view> zip_member_names(std::string_view bytes) {
    try {
        std::vector<std::string_view> names;
        for (const Entry& entry : bytes.starts_with(kLocalHeader) ? read_directory(bytes) : std::vector<Entry>()) {
            names.push_back(entry.name);
        }
        return names;
    } catch (const InputError&) {
        return {};
    }
}

bool has_zip_member(std::string_view bytes, std::string_view name) {
    return std::ranges::count(zip_member_names(bytes), name) > 0;
}

std::vector<ZipMember> read_zip(const Bytes& archive, UnpackBudget& budget) {
    return map_zip(archive, budget, UINT64_MAX);
}

std::vector<ZipMember> map_zip(const Bytes& archive, UnpackBudget& budget, std::uint64_t unchecked_from) {
    std::vector<ZipMember> members;
    budget.allow(archive.view.size());
    for (const Entry& entry : read_directory(archive.view)) {
        budget.add(std::max(entry.size, entry.packed_size));
        try {
            members.push_back({std::string(entry.name), read_member(archive, entry, unchecked_from)});
        } catch (const InputError& error) {
            throw InputError(quoted(entry.name) + ": " + error.what());
        }
    }
    return members;
}

std::string zip_bytes(const std::vector<ZipMember>& members) {
    std::string bytes;
    std::string directory;
    for (const ZipMember& member : members) {
        if (member.name.size() > 0xFFFF) {
            throw InputError("the name " + quoted(member.name) + " is too long for an archive");
        }
        const std::uint64_t size = member.bytes.view.size();
        const std::uint32_t sum = checksum(member.bytes.view);
        directory.append(kDirectoryEntry).append(encoded({{45, 2}})).append(member_fields(member, sum, 28));
        directory.append(encoded({{0, 2}, {0, 2}, {0, 2}, {0, 4}, {kSeeZip64, 4}})).append(member.name);
        directory.append(encoded({{1, 2}, {24, 2}, {size, 8}, {size, 8}, {bytes.size(), 8}}));
        bytes.append(kLocalHeader).append(member_fields(member, sum, 20)).append(member.name);
        bytes.append(encoded({{1, 2}, {16, 2}, {size, 8}, {size, 8}})).append(member.bytes.view);
    }
    const std::uint64_t start = bytes.size();
    const std::uint64_t count = members.size();
    bytes.append(directory);
    if (count > 0) {  // NumPy knows an empty archive only by a plain end record at its start
        bytes.append(kEnd64).append(encoded({{44, 8}, {45, 2}, {45, 2}, {0, 4}, {0, 4}, {count, 8}, {count, 8}}));
        bytes.append(encoded({{directory.size(), 8}, {start, 8}}));
        bytes.append(kEnd64Locator).append(encoded({{0, 4}, {start + directory.size(), 8}, {1, 4}}));
    }
    const std::uint64_t short_count = std::min<std::uint64_t>(count, 0xFFFF);
    bytes.append(kEnd).append(encoded({{0, 4}, {short_count, 2}, {short_count, 2}}));
    return bytes.append(encoded({{std::min(directory.size(), kSeeZip64), 4}, {std::min(start, kSeeZip64), 4}, {0, 2}}));
}

}  // namespace opscope
