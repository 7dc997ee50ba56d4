#pragma once

#include <map>
#include <optional>

#include "exec/core/program.h"
#include "exec/inputs/generate.h"
#include "exec/inputs/open_sizes.h"
#include "exec/run.h"

namespace opscope::exec {

/// The arrays that a run starts from: given by the user, held by the file, or generated.
class InputSet {
public:
    /// Matches the given arrays and shapes with the graph's inputs, and guesses the sizes that are left open.
    /// Throws InputError when they do not fit.
    InputSet(const Model& model, const RunOptions& options);
    InputSet(const InputSet&) = delete;
    InputSet& operator=(const InputSet&) = delete;

    /// What the options and the file settle, without any guess: each input, and the axes that were set by name.
    std::vector<dialects::Fact> given_facts() const;
    const std::map<std::string, std::int64_t>& named_sizes() const { return named_sizes_; }

    /// The inputs whose shapes nothing settles, with the guess for each.
    std::vector<ShapeRequest> open_shapes() const;
    /// Guesses again, near this size.
    void guess_sizes(std::int64_t usual);
    /// "batch=1, sequence=64"; empty when nothing was guessed.
    std::string guessed_sizes() const { return sizes_ ? sizes_->describe_guess() : ""; }
    /// Absent when the guess fits all that is known of the graph; otherwise it tells the user what to pass.
    std::optional<std::string> request_for_shapes() const;

    /// A guess at the bytes of a value of the program.
    std::int64_t estimate_bytes(const Program& program, Slot slot) const;

    /// Makes every array that the program reads. `integers`, if present, is the value of all generated integers.
    /// Throws InputError for an input whose number of axes is unknown, and RunError past `limit` bytes.
    void generate(const Program& program, std::int64_t limit, std::optional<std::int64_t> integers = {});
    bool generated_integers() const { return generated_integers_; }

    /// After generate. An input that is no array is absent.
    bool has(Slot slot) const { return arrays_.contains(slot); }
    const Array& array(Slot slot) const;

    /// What the user should know, such as which inputs were generated.
    std::vector<std::string> notes() const;

private:
    std::vector<std::string_view> names() const;
    void take_arrays();
    void take_array(const NamedArray& given, std::vector<std::string>& unmatched);
    /// Gives the sizes that the options set by the name of an axis.
    std::map<std::string, std::int64_t> take_shapes();
    /// Fills the parts of a sparse value. `input` is kNone for a constant. Takes what it generates from `limit`.
    void supply_sparse(const SlotInfo& whole, std::size_t input, std::int64_t& limit);
    Recipe recipe_for(std::size_t input, std::optional<std::int64_t> integers) const;
    /// Empty unless the values that were generated decide how much work a call does.
    std::string steering_note() const;

    const Model& model_;
    const RunOptions& options_;
    std::vector<GraphInput> inputs_;
    std::map<std::string, std::int64_t> named_sizes_;
    std::optional<OpenSizes> sizes_;  ///< absent when nothing needs them
    const Program* program_ = nullptr;
    std::map<Slot, Array> arrays_;
    std::vector<std::string> notes_;
    std::vector<std::string> generated_;
    std::map<Slot, std::string> generated_names_;
    bool generated_integers_ = false;
};

}  // namespace opscope::exec
