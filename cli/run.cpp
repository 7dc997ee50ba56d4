#include <algorithm>

#include "base/output_file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/profile_output.h"
#include "cli/run_options.h"
#include "formats/npz.h"
#include "reports/non_finite.h"
#include "reports/profile.h"

namespace opscope {
namespace {

constexpr int kNotFiniteExitCode = 3;

void write_outputs(const std::string& path, const RunResult& result) {
    std::vector<NamedArray> arrays;
    for (const Array& output : result.outputs) {
        arrays.push_back({"arr_" + std::to_string(arrays.size()), output});
    }
    for (const NamedArray& saved : result.saved) {
        if (std::ranges::count(arrays, saved.name, &NamedArray::name) > 0) {
            throw InputError("--save " + quoted(saved.name) +
                             ": an output is stored under that name; give the node's id");
        }
        arrays.push_back(saved);
    }
    write_npz(path, arrays);
}

std::string run_json(const Model& model, const RunOptions& options, const RunResult& result) {
    if (!options.trace_nan) {
        return profile_report_json(model, result.profile);
    }
    return traced_profile_json(model, result.profile, result.non_finite);
}

std::string run_text(const Model& model, const RunOptions& options, const RunResult& result, std::size_t rows) {
    if (result.non_finite) {
        return non_finite_text(model, *result.non_finite, rows);
    }
    return profile_text(model, result.profile, rows) + (options.trace_nan ? "\nEvery output is finite.\n" : "");
}

int run_file(const Arguments& arguments) {
    if (arguments.has("--save") && !arguments.has("--outputs")) {
        throw InputError("--save adds values to the file of --outputs, so it needs --outputs PATH");
    }
    const Model model = load_graph(arguments, arguments.text("FILE"));
    RunOptions options = run_options_from(arguments);
    options.trace_nan = arguments.has("--trace-nan");
    options.ranges = arguments.has("--ranges");
    options.save = arguments.list("--save");
    const RunResult result = run_graph(arguments, model, options);
    if (arguments.has("--outputs")) {
        write_outputs(arguments.text("--outputs"), result);
    }
    if (arguments.has("--profile")) {
        write_file(arguments.text("--profile"), run_json(model, options, result));
    }
    show_profile(arguments, model, result.profile, [&](std::size_t rows) {
        return wants_json(arguments) ? run_json(model, options, result) : run_text(model, options, result, rows);
    });
    return result.non_finite ? kNotFiniteExitCode : 0;
}

}  // namespace

Command run_command() {
    Command command{
        "run",
        "Run the graph, and show where the time and the memory went",
        {file_argument(),
         {"--outputs", OptionKind::Output, "Store the first call's results, then its updates, as an .npz", "PATH"},
         {"--save", OptionKind::List, "Add a value to --outputs, by its name or its node's name or id; may repeat",
          "NAME"},
         {"--trace-nan", OptionKind::Flag, "If an output is not finite, say where that began, and exit with 3"},
         {"--ranges", OptionKind::Flag, "Give each value's range, and its headroom in float16"},
         {"--profile", OptionKind::Output, "Store the profile as JSON", "PATH"}},
        run_file};
    return command.add(run_options()).add(profile_output_options()).add(limit_options());
}

}  // namespace opscope
