#include "base/file_ledger.h"

#include <filesystem>
#include <mutex>
#include <set>
#include <vector>

#include <fmt/core.h>

#include "base/error.h"
#include "base/output_file.h"
#include "base/text.h"

namespace opscope {
namespace {

namespace fs = std::filesystem;

struct Output {
    std::string path;
    std::string writer;
};

/// It holds paths and not inode numbers, which the system hands out again once a file is deleted.
struct Ledger {
    std::mutex mutex;
    std::set<std::string> inputs;
    std::vector<Output> outputs;
};

Ledger& ledger() {
    static Ledger instance;
    return instance;
}

Output output_at(const std::string& path, const std::string& writer) {
    return {path == "-" ? "/dev/stdout" : path, writer};
}

/// Whether the paths lead to one regular file, or would once it is made.
bool is_same_file(const std::string& first, const std::string& second) {
    std::error_code error;
    if (fs::exists(first, error) || fs::exists(second, error)) {
        return fs::is_regular_file(first, error) && fs::equivalent(first, second, error);
    }
    const fs::path place = fs::weakly_canonical(fs::absolute(first, error), error);
    return !place.empty() && place == fs::weakly_canonical(fs::absolute(second, error), error);
}

void refuse_overlap(const Output& output, const std::string& input) {
    if (!is_same_file(output.path, input)) {
        return;
    }
    const std::string which = output.path == input ? "an input" : "the input " + quoted(input);
    throw InputError(
        fmt::format("{}: {} would write over {}; choose another name", printable(output.path), output.writer, which));
}

}  // namespace

void note_input(const std::string& path) {
    const std::string input = path == "-" ? "/dev/stdin" : path;
    const std::scoped_lock lock(ledger().mutex);
    for (const Output& output : ledger().outputs) {
        refuse_overlap(output, input);
    }
    ledger().inputs.insert(input);
}

void refuse_if_input(const std::string& path, const std::string& writer) {
    const std::scoped_lock lock(ledger().mutex);
    for (const std::string& input : ledger().inputs) {
        refuse_overlap(output_at(path, writer), input);
    }
}

void claim_output(const std::string& path, const std::string& writer) {
    refuse_if_input(path, writer);
    const Output output = output_at(path, writer);
    const std::scoped_lock lock(ledger().mutex);
    for (const Output& other : ledger().outputs) {
        const bool share_stream = is_standard_output(other.path) && is_standard_output(output.path);
        if (share_stream && other.writer == writer) {
            return;  // one command has handed its work to another
        }
        if (share_stream || is_same_file(other.path, output.path)) {
            throw InputError(fmt::format("{}: {} and {} would both write there; give each a file of its own",
                                         printable(other.path), other.writer, writer));
        }
    }
    ledger().outputs.push_back(output);
}

}  // namespace opscope
