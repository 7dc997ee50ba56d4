#include "tests/support/fuzz_targets.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "analysis/check.h"
#include "analysis/diff_summary.h"
#include "base/text.h"
#include "dialects/validate.h"
#include "exec/predict.h"
#include "exec/run.h"
#include "formats/dumps/d3viz_dot.h"
#include "formats/dumps/debugprint.h"
#include "formats/npz.h"
#include "formats/onnx/ort_profile.h"
#include "formats/onnx/read_onnx.h"
#include "formats/profile_json.h"
#include "formats/theano/read_pickle.h"
#include "formats/torch/read_torch.h"
#include "formats/torch/torch_profile.h"
#include "formats/yaml/yaml_graph.h"
#include "formats/zip.h"
#include "reports/findings.h"
#include "reports/info.h"
#include "reports/profile.h"
#include "reports/tree.h"
#include "tests/support/paths.h"

namespace opscope::testing {
namespace {

const LoadOptions kOptions{.limits = {.nesting = 20, .nodes = 20'000, .unpacked_bytes = 1 << 22}};

/// A buffer of the exact size, so that the sanitizer sees a read past its end.
Bytes exact_copy(std::string_view bytes) {
    auto buffer = std::make_shared<const std::vector<char>>(bytes.begin(), bytes.end());
    return {{buffer->data(), buffer->size()}, buffer};
}

void use(Model loaded) {
    validate(loaded, kOptions.limits);
    const auto model = std::make_shared<const Model>(std::move(loaded));
    findings_text({model, {check(*model, {.target = model->family == Family::Onnx ? "onnxruntime-cuda" : ""})}},
                  {.verbose = true});
    info_json(*model);
    info_text(*model, {}, 20);
    graph_tree(*model);
    write_yaml(*model);
    static const Model kTheano = load(data_path("pickles/pytensor3_loop.pkl.gz"));
    static const Model kOnnx = load(data_path("onnx_models/control.onnx"));
    static const Model kTorch = load(data_path("torch/loop_faults.pt2.gz"));
    const std::array others{&kTheano, &kOnnx, &kTorch};
    const Model& other = **std::ranges::find(others, model->family, &Model::family);
    for (const auto& [before, after] : {std::pair(&other, model.get()), {model.get(), &other}}) {
        const Diff changes = diff(*before, *after);
        validate(*comparison(*before, *after, changes).merged);
        summarise(*before, *after, changes);
    }
}

/// A graph may rightly loop for ever, so the run is stopped as Ctrl-C would stop it.
/// The bits of `variant` choose among the ways to run it.
void run_briefly(const Model& model, std::size_t variant) {
    std::atomic<bool> stop = false;
    const std::jthread alarm = stop_after(stop, std::chrono::milliseconds(100));
    RunOptions options{.threads = 1,
                       .calls = 1,
                       .schedule = variant % 2 == 0 ? Schedule::Topological : Schedule::Memory,
                       .gc = variant / 2 % 4 != 0,
                       .check_nan = variant / 8 % 4 == 0,
                       .verbose = true,
                       .max_memory = 1 << 24,
                       .progress = {&stop}};
    for (const ShapeRequest& request : missing_shapes(model, options)) {
        options.shapes[request.name] = request.example;
    }
    try {
        run(model, options);
    } catch (const NodeError&) {  // NOLINT(bugprone-empty-catch): a graph that does not run is still placed
    }
    if (variant % 3 == 0) {
        predict_fallbacks(model, "cuda");
    }
}

/// Checksums would stop nearly every changed archive. So text stands for one: a line each for the program and the lists
/// of weights and of constants, and then the bytes of every array.
Bytes as_torch_archive(const Bytes& bytes) {
    constexpr int kArrays = 24;
    if (bytes.view.starts_with("PK")) {
        return bytes;
    }
    std::vector<ZipMember> members;
    std::string_view rest = bytes.view;
    for (const char* name : {"models/model.json", "data/weights/model_weights_config.json",
                             "data/constants/model_constants_config.json"}) {
        members.push_back({std::string("m/") + name, bytes.sub(rest.substr(0, rest.find('\n')))});
        rest.remove_prefix(std::min(members.back().bytes.view.size() + 1, rest.size()));
    }
    for (int number = 0; number < kArrays; ++number) {
        members.push_back({"m/data/weights/weight_" + std::to_string(number), bytes.sub(rest)});
        members.push_back({"m/data/constants/tensor_" + std::to_string(number), bytes.sub(rest)});
    }
    return exact_copy(zip_bytes(members));
}

void feed_torch(const Bytes& bytes, Expansion& expansion) {
    if (looks_like_torch_profile(bytes.view)) {
        static const Model kTraced = load(data_path("torch/tagger.pt2.gz"));
        profile_text(kTraced, read_torch_profile(bytes.view, kTraced), 10);
        return;
    }
    const Model model = read_pt2(as_torch_archive(bytes), kOptions.limits, expansion);
    use(model);
    run_briefly(model, bytes.view.size());
}

void feed(std::string_view target, const Bytes& bytes) {
    Expansion expansion(kOptions.limits, bytes.view.size());
    if (target == "pickle") {
        use(read_pickle(bytes, kOptions, expansion));
    } else if (target == "onnx") {
        use(read_onnx(bytes, "fuzzed.onnx", kOptions, expansion));
    } else if (target == "torch") {
        feed_torch(bytes, expansion);
    } else if (target == "debugprint") {
        use(read_debugprint(bytes.view, kOptions.limits, expansion));
    } else if (target == "dot") {
        use(read_d3viz_dot(bytes.view, kOptions.limits, expansion));
    } else if (target == "yaml") {
        use(read_yaml(bytes.view, "fuzzed.yaml", kOptions, expansion));
    } else if (target == "arrays") {
        for (const NamedArray& named : parse_arrays(bytes, "fuzzed.npz", expansion)) {
            named.array.preview();
        }
    } else if (target == "profile") {
        static const Model kProfiled = load(data_path("onnx_models/plain.onnx"));
        const Profile profile =
            bytes.view.starts_with('[') ? read_ort_profile(bytes.view, kProfiled) : parse_profile_json(bytes.view);
        profile_text(kProfiled, profile, 10);
    } else if (target == "run") {
        run_briefly(load_bytes(bytes, "fuzzed", kOptions), bytes.view.size());
    } else {
        throw std::invalid_argument("no fuzz target is called " + std::string(target));
    }
}

}  // namespace

const LoadOptions& fuzz_load_options() {
    return kOptions;
}

std::jthread stop_after(std::atomic<bool>& stop, std::chrono::milliseconds patience) {
    return std::jthread([&stop, patience](const std::stop_token& done) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, done, patience, [] { return false; });
        stop = true;
    });
}

void fuzz(std::string_view target, std::string_view bytes) {
    try {
        feed(target, exact_copy(bytes));
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a refusal
    } catch (const RunError&) {    // NOLINT(bugprone-empty-catch)
    } catch (const Cancelled&) {   // NOLINT(bugprone-empty-catch)
    }
}

}  // namespace opscope::testing
