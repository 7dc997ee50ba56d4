#include "app/fixing.h"
#include "base/input_file.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/run_options.h"

namespace opscope {
namespace {

int exit_code_of(Proof proof) {
    if (allows_writing(proof)) {
        return 0;
    }
    return proof == Proof::CannotRun ? 3 : 1;
}

int fix_graph(const Arguments& arguments) {
    const LoadOptions loading = load_options(arguments);
    const Bytes original = read_file(arguments.text("FILE"), loading.limits);
    const auto model = std::make_shared<const Model>(load_bytes(original, arguments.text("FILE"), loading));
    print_notes(*model);
    const Checker checker(config_for(*model, config_choice(arguments)));
    const FixOptions options{.choice = {arguments.has("--unsafe"), arguments.list("--only")},
                             .proof = compare_options_from(arguments, *model),
                             .skips_run = arguments.has("--no-run"),
                             .output = arguments.text("--output"),
                             .load = loading};

    const FixReport report = fix(model, original, checker, options);
    stop_catching_interrupts();
    print_result(wants_json(arguments) ? fix_json(report)
                                       : fix_text(report, report_options(arguments).style) + fix_conclusion(report));
    return exit_code_of(report.proof);
}

}  // namespace

Command fix_command() {
    Command command{
        "fix",
        "Repair what check finds, and prove it by running the graph before and after",
        {file_argument(),
         {"-o,--output", OptionKind::Output, "The repaired graph: an .onnx or a .yaml file. Without it, only report",
          "PATH"},
         {"--unsafe", OptionKind::Flag,
          "Also make the repairs that a run cannot vouch for, or that callers would notice"},
         {"--only", OptionKind::List, "Repair only the findings of this rule or cause; may repeat", "NAME"},
         tolerance_option(),
         {"--no-run", OptionKind::Flag, "Take the repairs on trust, as for a graph that opscope cannot run"},
         format_option()},
        fix_graph};
    return command.add(check_options()).add(run_options()).add(limit_options());
}

}  // namespace opscope
