#include "app/yaml_output.h"

#include <algorithm>
#include <filesystem>

#include "base/file_ledger.h"
#include "base/output_file.h"
#include "base/text.h"
#include "formats/npz.h"
#include "formats/yaml/document.h"
#include "formats/yaml/yaml_graph.h"
#include "formats/zip.h"

namespace opscope {
namespace {

namespace fs = std::filesystem;

/// Whether `convert` wrote these arrays, so that it may replace them.
bool is_earlier_conversion(const fs::path& data_file) {
    const auto is_named_by_digest = [](const ZipMember& member) {
        constexpr std::size_t kDigestLength = 16;
        return member.name.find_first_not_of("0123456789abcdef") == kDigestLength &&
               member.name.substr(kDigestLength) == ".npy";
    };
    try {
        const Bytes archive = Bytes::own(earlier_output(data_file).value_or(""));
        UnpackBudget budget(Limits{});
        return std::ranges::all_of(read_zip(archive, budget), is_named_by_digest);
    } catch (const InputError&) {
        return false;
    }
}

/// A graph beside the arrays that still names them, other than `output`, as after a rename. Empty if there is none.
fs::path other_user(const fs::path& data_file, const fs::path& output) {
    const std::string naming = "\narrays: " + yaml::scalar(data_file.filename().string()) + "\n";
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(data_file).parent_path(), ignored)) {
        const fs::path& path = entry.path();
        const bool is_other_graph =
            (path.extension() == ".yaml" || path.extension() == ".yml") && path.filename() != output.filename();
        if (is_other_graph && contains(earlier_output(path).value_or(""), naming)) {
            return path.filename();
        }
    }
    return {};
}

}  // namespace

fs::path yaml_arrays_path(const std::string& output) {
    return fs::path(output).replace_extension(".npz");
}

/// The user did not name this file, so one that is there already may well be their own.
void check_yaml_arrays(const std::string& output, const std::string& writer) {
    const fs::path data_file = yaml_arrays_path(output);
    if (is_stream(output)) {
        throw InputError(writer + " needs -o FILE, beside which the arrays go");
    }
    refuse_if_input(data_file, writer);
    if (std::error_code ignored; !fs::exists(data_file, ignored)) {
        return;
    }
    const fs::path user = other_user(data_file, output);
    if (!user.empty() || !is_earlier_conversion(data_file)) {
        const std::string why = user.empty() ? "`convert` did not make" : quoted(user.string()) + " needs";
        throw InputError(printable(data_file.string()) + ": " + writer + " would write over this file, which " + why +
                         "; move it, or give -o another name");
    }
}

void claim_yaml_arrays(const std::string& output, const std::string& writer) {
    check_yaml_arrays(output, writer);
    claim_output(yaml_arrays_path(output), writer);
}

void write_yaml_file(const std::string& output, const Model& model, bool with_data) {
    const fs::path data_file = yaml_arrays_path(output);
    const YamlGraph graph = write_yaml(model, with_data ? data_file.filename().string() : "");
    if (with_data && !graph.arrays.empty()) {
        write_npz(data_file, graph.arrays);
    }
    write_file(output, graph.text);
}

}  // namespace opscope
