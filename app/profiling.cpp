#include "app/profiling.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "exec/inputs/inputs.h"
#include "formats/load_profile.h"
#include "formats/npz.h"
#include "formats/onnx/read_onnx.h"

namespace opscope {
namespace {

std::vector<NamedArray> read_inputs(const std::string& source, const Model& model, const Limits& limits) {
    std::error_code ignored;
    if (std::filesystem::is_directory(source, ignored)) {
        return read_onnx_inputs(source, model);
    }
    const std::size_t equals = source.rfind('=');
    if (equals == std::string::npos || std::filesystem::exists(source, ignored)) {
        return read_arrays(source, limits);
    }
    std::vector<NamedArray> arrays = read_arrays(source.substr(equals + 1), limits);
    if (arrays.size() != 1) {
        throw InputError("--inputs " + quoted(source) + ": NAME=PATH needs a file with one array");
    }
    arrays[0].name = source.substr(0, equals);
    return arrays;
}

}  // namespace

void add_inputs(RunOptions& options, const std::vector<std::string>& sources, const Model& model,
                const Limits& limits) {
    for (const std::string& source : sources) {
        std::ranges::move(read_inputs(source, model, limits), std::back_inserter(options.inputs));
    }
}

RunResult measure_profile(const Model& model, RunOptions options, const std::vector<std::string>& input_sources,
                          const Limits& limits) {
    add_inputs(options, input_sources, model, limits);
    return run(model, options);
}

GivenSizes given_sizes(const Model& model, RunOptions options, const std::vector<std::string>& input_sources,
                       const Limits& limits) {
    if (input_sources.empty() && options.shapes.empty()) {
        return {};
    }
    add_inputs(options, input_sources, model, limits);
    const exec::InputSet inputs(model, options);
    return {inputs.given_facts(), inputs.named_sizes()};
}

std::shared_ptr<const Profile> stored_profile(const Model& model, const std::string& path) {
    if (path.empty()) {
        return model.recorded_profile;
    }
    return std::make_shared<const Profile>(load_profile(path, model));
}

}  // namespace opscope
