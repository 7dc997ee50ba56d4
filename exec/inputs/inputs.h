#pragma once

#include <map>
#include <optional>

#include "exec/core/program.h"
#include "exec/inputs/suggestion.h"
#include "exec/run.h"

namespace opscope::exec {

/// The arrays that a run starts from: given by the user, held by the file, or generated.
class InputSet {
public:
    /// Matches the given arrays and shapes with the graph's inputs. Throws InputError when they do not fit.
    InputSet(const Model& model, const RunOptions& options);

    /// The inputs that cannot be generated yet.
    Suggestion missing_shapes() const;
    /// An ONNX file leaves sizes open on purpose, and names them. This gives such axes the size, though a batch
    /// gets 1 and a cached past 0, in place of an earlier guess. False when there is nothing to guess.
    bool guess_sizes(std::int64_t size);
    /// A guess at the bytes of a value of the program.
    std::int64_t estimate_bytes(const Program& program, Slot slot) const;

    /// Makes every array that the program reads. `integers`, if present, is the value of all generated integers.
    /// Throws InputError for a missing shape, and RunError past `limit` bytes.
    void generate(const Program& program, std::int64_t limit, std::optional<std::int64_t> integers = {});
    bool generated_integers() const { return generated_integers_; }

    /// After generate. An input that is no array is absent.
    bool has(Slot slot) const { return arrays_.contains(slot); }
    const Array& array(Slot slot) const;
    /// What the user should know, such as which inputs were generated.
    std::vector<std::string> notes() const;

private:
    struct Input {
        std::string name;
        const Value* value = nullptr;
        std::optional<Array> array;
        std::optional<std::vector<std::int64_t>> shape;
    };

    std::vector<std::string_view> names() const;
    void take_array(const NamedArray& given, std::vector<std::string>& unmatched);
    void infer();
    bool needs_generating(const Input& input) const;
    std::vector<std::int64_t> shape_to_generate(std::size_t position) const;

    const Model& model_;
    const RunOptions& options_;
    std::vector<Input> inputs_;
    std::optional<Inference> inference_;  ///< absent when nothing needs it
    const Program* program_ = nullptr;
    std::map<Slot, Array> arrays_;
    std::vector<std::string> notes_;
    std::vector<std::string> generated_;
    std::vector<std::string> guessed_;
    bool generated_integers_ = false;
};

}  // namespace opscope::exec
