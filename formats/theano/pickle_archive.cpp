#include "formats/theano/pickle_archive.h"

#include <map>

#include "base/error.h"
#include "base/text.h"
#include "formats/npz.h"
#include "formats/zip.h"

namespace opscope::theano {

bool is_pickle_archive(std::string_view bytes) {
    return has_zip_member(bytes, "pkl");
}

pickle::Pickle parse_pickle_archive(const Bytes& archive, UnpackBudget& budget, const Progress& progress) {
    std::map<std::string, Bytes, std::less<>> members;
    for (ZipMember& member : read_zip(archive, budget)) {
        members.emplace(std::move(member.name), std::move(member.bytes));
    }
    // An id is the array's class and its member, as in "ndarray.w".
    const auto load_array = [&](std::string_view id) {
        const std::string_view name = id.substr(id.find('.') + 1);
        const auto member = members.find(name);
        if (member == members.end()) {
            throw InputError("the archive lacks the array " + quoted(name));
        }
        // The name of its context is pickled in front of a GPU array.
        const std::string_view file = member->second.view;
        const std::size_t start = id.starts_with("gpuarray.") ? std::min(file.find(kNpyMagic), file.size()) : 0;
        return parse_npy(member->second.sub(file.substr(start)));
    };
    return pickle::parse(members.at("pkl"), progress, load_array);
}

}  // namespace opscope::theano
