#include <algorithm>

#include "app/comparing.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/picture_options.h"
#include "cli/run_options.h"

namespace opscope {
namespace {

void require_one_other_side(const Arguments& arguments) {
    const std::size_t files = arguments.list("FILE").size();
    if (files + (arguments.has("--as") ? 1 : 0) + (arguments.has("--expect") ? 1 : 0) != 2) {
        throw InputError("compare takes two files, or one file with either --as TYPE or --expect VALUES.npz");
    }
}

ComparedRuns compare_sides(const Arguments& arguments) {
    const std::vector<std::string>& files = arguments.list("FILE");
    const auto model = std::make_shared<const Model>(load_graph(arguments, files[0]));
    const CompareOptions options = compare_options_from(arguments, *model);
    if (arguments.has("--as")) {
        return compare_with_precision(model, parse_dtype(arguments.text("--as")).value(), options);
    }
    if (arguments.has("--expect")) {
        return compare_with_values(model, arguments.text("--expect"), options, load_options(arguments).limits);
    }
    return compare_with_graph(model, std::make_shared<const Model>(load_graph(arguments, files[1])), options);
}

int compare_numbers(const Arguments& arguments) {
    require_one_other_side(arguments);
    const std::string picture = arguments.text("--output");
    if (arguments.has("--output")) {
        validate_picture_options(arguments, picture);
    }
    const ComparedRuns runs = compare_sides(arguments);
    stop_catching_interrupts();
    std::ranges::for_each(runs.agreement->notes, print_note);
    if (arguments.has("--output")) {
        write_picture(
            arguments, picture,
            std::make_shared<const Subject>(runs.models[0], error_overlay(runs), picture_style(arguments, picture)));
    }
    if (!arguments.has_piped_output()) {
        const auto rows = static_cast<std::size_t>(arguments.integer("--top").value_or(0));
        print_result(wants_json(arguments) ? agreement_json(runs.sides()) : agreement_text(runs.sides(), rows));
    }
    return runs.agreement->agrees() ? 0 : 1;
}

}  // namespace

Command compare_command() {
    return Command{
        "compare",
        "Run two graphs on the same inputs, and show where their numbers part",
        {{.names = "FILE",
          .kind = OptionKind::List,
          .help = "The reference and the other graph; one file with --as or --expect",
          .required = true},
         {.names = "--as",
          .help = "Compare the graph with itself in this precision",
          .choices = {"float16", "bfloat16", "float32", "float64"}},
         {"--expect", OptionKind::Text, "Compare it with the outputs, and any other values, in this .npz", "PATH"},
         tolerance_option(),
         {"-o,--output", OptionKind::Output, "Also draw the error: .png, .svg, .pdf, .html or .dot", "PICTURE"},
         {"--top", OptionKind::Integer, "Outputs to list, and a fifth of the layers; 0 shows all", "N", "10"},
         format_option()},
        compare_numbers}
        .add(run_options())
        .add(picture_options())
        .add(limit_options());
}

}  // namespace opscope
