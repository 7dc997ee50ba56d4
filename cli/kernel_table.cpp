#include "base/error.h"
#include "base/output_file.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/common.h"

namespace opscope {

std::string_view make_kernel_table_text();

namespace {

int write_kernel_table(const Arguments& arguments) {
    const std::string python = arguments.text("--python");
    const ProcessResult result = run_process({python, "-"}, make_kernel_table_text());
    const std::vector<std::string_view> complaints = split(trim(result.errors), '\n');
    if (result.exit_code == ProcessResult::kNotStarted) {
        throw InputError("cannot start " + opscope::quoted(python) +
                         "; name the Python that has onnxruntime with --python");
    }
    if (result.exit_code != 0) {
        const std::string why = result.exit_code < 0 ? "it crashed" : shorten(printable(complaints.back()), 300);
        throw InputError("the kernels of ONNX Runtime could not be listed: " + why);
    }
    // The runtime's libraries write there too.
    constexpr std::string_view kOwnNote = "note: ";
    for (const std::string_view line : complaints) {
        if (line.starts_with(kOwnNote)) {
            print_note(printable(line.substr(kOwnNote.size())));
        }
    }
    if (arguments.has("--output")) {
        write_file(arguments.text("--output"), result.output);
    } else {
        print_result(result.output);
    }
    return 0;
}

}  // namespace

Command kernel_table_command() {
    return {"kernel-table",
            "List the kernels of the ONNX Runtime that is installed, for `check --kernel-table`",
            {{"-o,--output", OptionKind::Output, "The file to write, in place of standard output", "PATH"},
             {"--python", OptionKind::Text, "The Python that has onnxruntime", "PATH", "python3"}},
            write_kernel_table};
}

}  // namespace opscope
