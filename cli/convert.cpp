#include <filesystem>

#include "app/yaml_output.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/common.h"

namespace opscope {
namespace {

int convert(const Arguments& arguments) {
    const std::string output = arguments.text("--output");
    const std::string extension = to_lower(std::filesystem::path(output).extension().string());
    for (const char* other :
         {".pkl", ".pickle", ".onnx", ".pt2", ".npz", ".gz", ".json", ".dot", ".png", ".svg", ".pdf"}) {
        if (extension == other) {
            throw InputError(printable(output) + ": `convert` writes only YAML; name the output .yaml");
        }
    }
    const bool with_data = arguments.has("--with-data");
    if (with_data) {
        claim_yaml_arrays(output, "--with-data");
    }
    const Model model = load_graph(arguments, arguments.text("FILE"));
    write_yaml_file(output, model, with_data);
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
