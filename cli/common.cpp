#include "cli/common.h"

#include "base/text.h"

namespace opscope {

Option file_argument() {
    return {.names = "FILE",
            .help = "A pickle, ONNX model, .pt2 archive, YAML graph or text dump; - is standard input",
            .required = true};
}

Option format_option(std::vector<std::string> choices) {
    std::string first = choices.front();
    return {.names = "--format",
            .help = "The form of the output",
            .default_value = std::move(first),
            .choices = std::move(choices)};
}

bool wants_json(const Arguments& arguments) {
    return arguments.text("--format") == "json";
}

std::vector<Option> limit_options() {
    const Limits limits;
    return {
        {"--max-nesting", OptionKind::Integer, "Limit on inner graphs inside inner graphs", "N",
         std::to_string(limits.nesting)},
        {"--max-nodes", OptionKind::Integer, "Limit on nodes, counting each use of an inner graph", "N",
         std::to_string(limits.nodes)},
        {"--max-unpacked", OptionKind::Size, "Limit on what a compressed file or YAML aliases expand to", "SIZE",
         std::to_string(limits.unpacked_bytes >> 30) + "G"},
    };
}

LoadOptions load_options(const Arguments& arguments) {
    return {.limits = {.nesting = arguments.integer("--max-nesting").value(),
                       .nodes = arguments.integer("--max-nodes").value(),
                       .unpacked_bytes = arguments.integer("--max-unpacked").value()}};
}

Model load_graph(const Arguments& arguments, const std::string& path) {
    Model model = load(path, load_options(arguments));
    print_notes(model);
    return model;
}

void print_notes(const Model& model) {
    for (const std::string& note : model.notes) {
        print_note(printable(model.file) + ": " + note);
    }
}

void print_passed_over(const std::string& path) {
    print_note(printable(path) + " holds no graph, and is passed over");
}

}  // namespace opscope
