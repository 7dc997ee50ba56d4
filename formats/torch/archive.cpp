#include "formats/torch/archive.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "formats/torch/tensor_meta.h"
#include "formats/zip.h"

namespace opscope::torch {
namespace {

/// A checksum would read a weight that is only mapped.
constexpr std::uint64_t kLargestCheckedMember = 1 << 16;
/// Parsed JSON takes at most about this many times the memory of its text.
constexpr std::size_t kJsonGrowth = 32;

/// One past the last element that the layout reaches.
double reach_of(const Layout& layout) {
    double last = static_cast<double>(layout.offset);
    for (std::size_t axis = 0; axis < layout.sizes.size(); ++axis) {
        last += static_cast<double>(layout.sizes[axis] - 1) * static_cast<double>(layout.strides[axis]);
    }
    return last + 1;
}

/// The elements in row-major order, for a weight that is transposed or has its channels last.
std::string gathered(std::string_view storage, const Layout& layout, std::int64_t count, std::size_t item) {
    std::string bytes(count * item, '\0');
    std::vector<std::int64_t> index(layout.sizes.size());
    std::int64_t from = layout.offset;
    for (std::int64_t to = 0; to < count; ++to) {
        std::memcpy(&bytes[to * item], &storage[from * item], item);
        for (std::size_t axis = index.size(); axis-- > 0;) {
            if (++index[axis] < layout.sizes[axis]) {
                from += layout.strides[axis];
                break;
            }
            from -= (layout.sizes[axis] - 1) * layout.strides[axis];
            index[axis] = 0;
        }
    }
    return bytes;
}

Array array_in(const Bytes& storage, DType dtype, const Layout& layout, Expansion& expansion) {
    const std::int64_t count = element_count(layout.sizes);
    const std::size_t item = dtype_size(dtype);
    if (count == 0) {
        return {dtype, layout.sizes, {}};
    }
    if (reach_of(layout) * static_cast<double>(item) > static_cast<double>(storage.view.size())) {
        throw InputError(fmt::format("its file has {} bytes, which is too few for {}", storage.view.size(),
                                     to_string(tensor_type(dtype, layout.sizes))));
    }
    if (layout.walks_like({{count}, {1}, layout.offset})) {
        return {dtype, layout.sizes, storage.sub(storage.view.substr(layout.offset * item, count * item))};
    }
    expansion.add(std::min<std::size_t>(count, SIZE_MAX / item) * item);
    return {dtype, layout.sizes, Bytes::own(gathered(storage.view, layout, count, item))};
}

}  // namespace

Archive::Archive(const Bytes& bytes, Expansion& expansion) : expansion_(expansion) {
    for (ZipMember& each : map_zip(bytes, expansion, kLargestCheckedMember)) {
        members_.emplace(each.name.substr(each.name.find('/') + 1), std::move(each.bytes));
    }
    if (const auto order = members_.find("byteorder"); order != members_.end() && order->second.view != "little") {
        throw InputError("its weights are not little-endian; export the module again on such a machine");
    }
    choose_program();
    for (const char* kind : {"weights", "constants"}) {
        const std::string folder = fmt::format("data/{}/", kind);
        const std::string listing = fmt::format("{}{}_{}_config.json", folder, program_name_, kind);
        if (members_.contains(listing)) {
            listings_.emplace(folder, document(listing));
        } else if (members_.contains(folder + program_name_ + ".pt")) {
            throw InputError(
                "this archive has an older layout, with pickled weights; load it with torch.export.load and save it "
                "again with a recent PyTorch");
        }
    }
}

void Archive::choose_program() {
    for (const auto& [path, bytes] : members_) {
        if (path.starts_with("models/") && path.ends_with(".json")) {
            const std::string name = path.substr(path.find('/') + 1, path.rfind('.') - path.find('/') - 1);
            program_name_ = program_count_++ == 0 || name == "model" ? name : program_name_;
        }
    }
    if (program_count_ > 0) {
        return;
    }
    const auto is_compiled = [](const auto& entry) { return entry.first.starts_with("data/aotinductor/"); };
    const bool has_code = std::ranges::any_of(members_, is_compiled);
    throw InputError(fmt::format("this archive holds {}; save the exported program with torch.export.save",
                                 has_code ? "code that AOTInductor compiled, and no graph" : "no program"));
}

Document Archive::document(const std::string& path) const {
    const std::string_view text = members_.at(path).view;
    expansion_.add(text.size() * kJsonGrowth);
    return within([&] { return printable(path); }, [&] { return Document::parse(text); });
}

std::shared_ptr<const Array> Archive::array(const std::string& name) {
    const auto find = [&]() -> std::shared_ptr<const Array> {
        for (const auto& [folder, listing] : listings_) {
            if (const Document* entry = member(listing.at("config"), name)) {
                return read_array(folder, *entry);
            }
        }
        throw InputError("the archive does not list it");
    };
    return within([&] { return "the weight " + quoted(name); }, find);
}

std::shared_ptr<const Array> Archive::read_array(const std::string& folder, const Document& entry) {
    if (entry.at("use_pickle").get<bool>()) {
        ++pickled_;
        return nullptr;
    }
    const std::string path = folder + text_of(entry.at("path_name"));
    const auto storage = members_.find(path);
    if (storage == members_.end()) {
        throw InputError("the archive lacks " + quoted(path));
    }
    const DType dtype = dtype_of(entry.at("tensor_meta").at("dtype"));
    const std::optional<Layout> layout = layout_of(entry.at("tensor_meta"));
    if (!layout) {
        throw InputError("its sizes and strides make no sense");
    }
    // The file of a meta or a fake tensor is empty.
    if (dtype == DType::Unknown || (storage->second.view.empty() && element_count(layout->sizes) > 0)) {
        return nullptr;
    }
    const auto number = [](std::int64_t value) { return std::to_string(value); };
    std::shared_ptr<const Array>& array =
        arrays_[fmt::format("{} {} {} {} {}", path, dtype_name(dtype), join(layout->sizes, ",", number),
                            join(layout->strides, ",", number), layout->offset)];
    if (!array) {
        array = std::make_shared<const Array>(array_in(storage->second, dtype, *layout, expansion_));
    }
    return array;
}

std::vector<std::string> Archive::notes() const {
    std::vector<std::string> notes;
    if (program_count_ > 1) {
        notes.push_back(
            fmt::format("the archive holds {} programs; this is {}", program_count_, quoted(program_name_)));
    }
    if (pickled_ > 0) {
        notes.push_back(
            fmt::format("the data of {} is pickled, and was not read; a run generates it", plural(pickled_, "weight")));
    }
    return notes;
}

}  // namespace opscope::torch
