#include <filesystem>

#include "base/output_file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "formats/npz.h"
#include "formats/yaml/yaml_graph.h"

namespace opscope {
namespace {

int convert(const Arguments& arguments) {
    const std::string output = arguments.text("--output");
    const std::string extension = to_lower(std::filesystem::path(output).extension().string());
    for (const char* other : {".pkl", ".pickle", ".onnx", ".npz", ".gz", ".json", ".dot", ".png", ".svg", ".pdf"}) {
        if (extension == other) {
            throw InputError(printable(output) + ": `convert` writes only YAML; name the output .yaml");
        }
    }
    const bool with_data = arguments.has("--with-data");
    if (with_data && output == "-") {
        throw InputError("--with-data needs -o FILE, beside which the arrays go");
    }
    const Model model = load_graph(arguments, arguments.text("FILE"));
    const std::filesystem::path data_file = std::filesystem::path(output).replace_extension(".npz");
    const YamlGraph graph = write_yaml(model, with_data ? data_file.filename().string() : "");
    if (with_data && !graph.arrays.empty()) {
        write_npz(data_file, graph.arrays);
    }
    write_file(output, graph.text);
    if (model.recorded_profile && output != "-") {
        print_note("the profile inside " + printable(model.file) + " is not part of the YAML format");
    }
    return 0;
}

}  // namespace

Command convert_command() {
    return Command{"convert",
                   "Write a graph in the YAML format",
                   {file_argument(),
                    {"-o,--output", OptionKind::Text, "The file to write; - is standard output", "OUT.yaml", "-"},
                    {"--with-data", OptionKind::Flag, "Store large arrays in OUT.npz, and not only their digests"}},
                   convert}
        .add(limit_options());
}

}  // namespace opscope
