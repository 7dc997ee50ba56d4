#include "cli/run_options.h"

#include <algorithm>

#include "app/profiling.h"
#include "base/text.h"
#include "cli/common.h"

namespace opscope {
namespace {

void add_shape(const std::string& flag, RunOptions& options) {
    const std::size_t equals = flag.rfind('=');
    if (equals == std::string::npos) {
        throw InputError("--shape " + quoted(flag) + " must look like x=64,20");
    }
    std::vector<std::int64_t> shape;
    const std::string sizes = replace_all(flag.substr(equals + 1), "x", ",");
    for (const std::string_view word : sizes.empty() ? std::vector<std::string_view>() : split(sizes, ',')) {
        const auto size = parse_integer(trim(word));
        if (!size || *size < 0) {
            throw InputError("--shape " + quoted(flag) + ": " + quoted(word) + " is not a size");
        }
        shape.push_back(*size);
    }
    options.shapes[flag.substr(0, equals)] = std::move(shape);
}

RunOptions options_with_shapes(const Arguments& arguments) {
    RunOptions options;
    for (const std::string& flag : arguments.list("--shape")) {
        add_shape(flag, options);
    }
    return options;
}

}  // namespace

RunOptions run_options_from(const Arguments& arguments) {
    RunOptions options = options_with_shapes(arguments);
    options.device = arguments.text("--device");
    options.seed = static_cast<std::uint64_t>(arguments.integer("--seed").value_or(0));
    options.threads = static_cast<int>(std::min<std::int64_t>(arguments.integer("--threads").value_or(0), 1024));
    options.calls = arguments.integer("--calls").value_or(0);
    options.seconds = arguments.real("--seconds").value_or(options.seconds);
    options.schedule = arguments.text("--schedule") == "memory" ? Schedule::Memory : Schedule::Topological;
    options.gc = !arguments.has("--no-gc");
    options.check_nan = arguments.has("--check-nan");
    options.verify = arguments.has("--verify");
    options.verbose = arguments.has("--verbose");
    options.max_memory = arguments.integer("--max-memory").value_or(0);
    options.progress = terminal_progress();
    return options;
}

std::vector<Option> run_options() {
    return {
        {"--inputs", OptionKind::List, "An .npz by input name, an .npy, NAME=FILE.npy, or a folder of input_N.pb",
         "PATH"},
        {"--shape", OptionKind::List, "The shape of an input to generate, as in x=64,20", "NAME=SIZES"},
        {"--seed", OptionKind::Integer, "Seed for generated inputs and random variables", "N", "0"},
        {"--device", OptionKind::Text, "cpu, cuda or opencl; cuda:1 chooses among several", "DEVICE", "cpu"},
        {"--threads", OptionKind::Integer, "Threads for large arrays; by default one for each processor", "N"},
        {"--calls", OptionKind::Integer, "Calls to measure; by default as many as a steady time needs", "N"},
        {"--seconds", OptionKind::Real, "How long to go on measuring while the time is not steady", "S", "0.1"},
        {"--schedule", OptionKind::Text, "The order of the nodes", "ORDER", "topological", {"topological", "memory"}},
        {"--no-gc", OptionKind::Flag, "Keep every value until the call ends"},
        {"--check-nan", OptionKind::Flag, "Stop at the first node that makes a NaN or an infinity"},
        {"--verify", OptionKind::Flag, "Compare each node's device result with the CPU's"},
        {"-v,--verbose", OptionKind::Flag, "When a node fails, also show what feeds it and the live values"},
        {"--max-memory", OptionKind::Size,
         "Limit on a run's arrays; by default 80% of the host's memory, and all of a device's", "SIZE"},
    };
}

GivenSizes sizes_from_flags(const Arguments& arguments, const Model& model) {
    return given_sizes(model, options_with_shapes(arguments), arguments.list("--inputs"),
                       load_options(arguments).limits);
}

Option tolerance_option() {
    return {"--tolerance", OptionKind::Real, "By how much of its largest magnitude an output may differ", "SHARE",
            "0.01"};
}

CompareOptions compare_options_from(const Arguments& arguments, const Model& model) {
    CompareOptions options{run_options_from(arguments), arguments.real("--tolerance").value()};
    if (!(options.tolerance >= 0)) {
        throw InputError("--tolerance: " + quoted(arguments.text("--tolerance")) + " is not a share of 0 or more");
    }
    add_inputs(options.run, arguments.list("--inputs"), model, load_options(arguments).limits);
    return options;
}

RunResult run_graph(const Arguments& arguments, const Model& model, const RunOptions& options) {
    RunResult result = measure_profile(model, options, arguments.list("--inputs"), load_options(arguments).limits);
    stop_catching_interrupts();
    std::ranges::for_each(result.profile.notes, print_note);
    return result;
}

}  // namespace opscope
