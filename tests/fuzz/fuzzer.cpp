// libFuzzer's entry points. It passes over flags with two dashes, which are ours:
//   --target=NAME     chooses the parser
//   --words=FILE      damages loaded graphs with these words, one group to a line, as well as changing bytes
//   --samples=FOLDER  writes a small graph for each op there, and ends
#include <cstdint>
#include <cstring>
#include <fstream>
#include <iterator>
#include <random>
#include <span>
#include <sstream>

#include "base/output_file.h"
#include "dialects/validate.h"
#include "formats/yaml/yaml_graph.h"
#include "tests/fuzz/damage.h"
#include "tests/fuzz/samples.h"
#include "tests/support/fuzz_targets.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

using namespace opscope;
using namespace opscope::testing;

std::string_view target;
Damage::Vocabulary vocabulary;

void read_words(const std::string& path) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        std::istringstream words(line);
        if (!trim(line).empty()) {
            vocabulary.emplace_back(std::istream_iterator<std::string>(words), std::istream_iterator<std::string>());
        }
    }
}

void write_samples(const std::string& folder) {
    for (int number = 0; const auto& [description, model] : sample_graphs()) {
        write_file(folder + "/sample" + std::to_string(number++) + ".yaml", write_yaml(model).text);
    }
}

Model loaded(const std::uint8_t* data, std::size_t size) {
    return load_bytes(Bytes::own({data, data + size}), "fuzzed", fuzz_load_options());
}

/// Writes the graph that `make` gives as YAML. Gives its size, or 0 when there is no graph or no room.
template <class Make>
std::size_t write_graph(const Make& make, std::uint8_t* data, std::size_t most) {
    try {
        const Model model = make();
        validate(model);
        const std::string text = write_yaml(model).text;
        return text.size() <= most ? text.copy(reinterpret_cast<char*>(data), most) : 0;
    } catch (const InputError&) {
        return 0;
    }
}

/// Replaces a number or a string of JSON text, which keeps it well formed. Gives the new size, or 0.
std::size_t swap_token(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
    constexpr std::array kNumbers{"0",
                                  "1",
                                  "2",
                                  "3",
                                  "5",
                                  "7",
                                  "12",
                                  "-1",
                                  "-2",
                                  "64",
                                  "1e300",
                                  "4294967296",
                                  "9223372036854775807",
                                  "-9223372036854775808"};
    std::string text(reinterpret_cast<const char*>(data), size);
    std::vector<std::string_view> tokens;
    for (std::size_t at = 0; (at = text.find_first_of("\"-0123456789", at)) != std::string::npos;) {
        const std::size_t end = text[at] == '"' ? std::min(text.find('"', at + 1), size - 1) + 1
                                                : std::min(text.find_first_not_of("-+.e0123456789", at), size);
        if (end == size || text[end] != ':') {
            tokens.push_back(std::string_view(text).substr(at, end - at));
        }
        at = end;
    }
    if (tokens.empty()) {
        return 0;
    }
    std::minstd_rand random(seed);
    const std::string_view old = tokens[random() % tokens.size()];
    const std::string replacement(old[0] == '"' ? tokens[random() % tokens.size()]
                                                : kNumbers[random() % kNumbers.size()]);
    text.replace(old.data() - text.data(), old.size(), replacement);
    return text.size() <= most ? text.copy(reinterpret_cast<char*>(data), most) : 0;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
    for (const std::string_view word : std::span(*words, *count)) {
        const std::string_view value = word.substr(word.find('=') + 1);
        if (word.starts_with("--target=")) {
            target = value;
        } else if (word.starts_with("--words=")) {
            read_words(std::string(value));
        } else if (word.starts_with("--samples=")) {
            write_samples(std::string(value));
            std::exit(0);
        }
    }
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
    if (const std::size_t swapped = target == "torch" && seed % 8 != 0 ? swap_token(data, size, most, seed) : 0) {
        return swapped;
    }
    const auto damaged = [&] {
        Model model = loaded(data, size);
        Damage(seed, vocabulary).apply(model);
        return model;
    };
    const std::size_t written = vocabulary.empty() || seed % 16 == 0 ? 0 : write_graph(damaged, data, most);
    return written > 0 ? written : LLVMFuzzerMutate(data, size, most);
}

/// Feeds a node of the second graph from the first, so that ops also meet views, broadcasts and each other's results.
extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                                 const std::uint8_t* second, std::size_t second_size,
                                                 std::uint8_t* data, std::size_t most, unsigned seed) {
    const auto joined = [&] {
        Model model = loaded(first, first_size);
        const Model other = loaded(second, second_size);
        const std::vector<ValueId> results = model.top().outputs;
        if (other.family == model.family && !results.empty() && !other.top().nodes.empty()) {
            Excerpt(other, {}, model).add_node(other.top().nodes.back());
            if (std::vector<ValueId>& inputs = model.graphs[0].nodes.back().inputs; !inputs.empty()) {
                inputs[seed % 2 == 0 ? 0 : seed / 2 % inputs.size()] = results[seed / 64 % results.size()];
            }
        }
        return model;
    };
    return vocabulary.empty() ? 0 : write_graph(joined, data, most);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    fuzz(target, {reinterpret_cast<const char*>(data), size});
    return 0;
}
