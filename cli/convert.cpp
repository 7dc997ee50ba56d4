#include <algorithm>
#include <filesystem>

#include "base/file_ledger.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/common.h"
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

/// The user did not name this file, so one that is there already may well be their own.
void claim_data_file(const std::string& output, const fs::path& data_file) {
    if (is_stream(output)) {
        throw InputError("--with-data needs -o FILE, beside which the arrays go");
    }
    claim_output(data_file, "--with-data");
    if (std::error_code ignored; !fs::exists(data_file, ignored)) {
        return;
    }
    const fs::path user = other_user(data_file, output);
    if (!user.empty() || !is_earlier_conversion(data_file)) {
        const std::string why = user.empty() ? "`convert` did not make" : quoted(user.string()) + " needs";
        throw InputError(printable(data_file.string()) + ": --with-data would write over this file, which " + why +
                         "; move it, or give -o another name");
    }
}

int convert(const Arguments& arguments) {
    const std::string output = arguments.text("--output");
    const std::string extension = to_lower(fs::path(output).extension().string());
    for (const char* other : {".pkl", ".pickle", ".onnx", ".npz", ".gz", ".json", ".dot", ".png", ".svg", ".pdf"}) {
        if (extension == other) {
            throw InputError(printable(output) + ": `convert` writes only YAML; name the output .yaml");
        }
    }
    const bool with_data = arguments.has("--with-data");
    const fs::path data_file = fs::path(output).replace_extension(".npz");
    if (with_data) {
        claim_data_file(output, data_file);
    }
    const Model model = load_graph(arguments, arguments.text("FILE"));
    const YamlGraph graph = write_yaml(model, with_data ? data_file.filename().string() : "");
    if (with_data && !graph.arrays.empty()) {
        write_npz(data_file, graph.arrays);
    }
    write_file(output, graph.text);
    if (model.recorded_profile && !arguments.has_piped_output()) {
        print_note("the profile inside " + printable(model.file) + " is not part of the YAML format");
    }
    return 0;
}

}  // namespace

Command convert_command() {
    return Command{"convert",
                   "Write a graph in the YAML format",
                   {file_argument(),
                    {"-o,--output", OptionKind::Output, "The file to write; - is standard output", "OUT.yaml", "-"},
                    {"--with-data", OptionKind::Flag, "Store large arrays in OUT.npz, and not only their digests"}},
                   convert}
        .add(limit_options());
}

}  // namespace opscope
