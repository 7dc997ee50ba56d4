#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reports/agreement.h"
#include "reports/findings.h"

namespace opscope {

enum class Proof : std::uint8_t {
    Unchanged,  ///< there was nothing to repair
    Agrees,
    Restores,  ///< the outputs change only because casts no longer round them, and --unsafe allows that
    Exact,     ///< it cannot be run, but no repair can change a value
    Skipped,   ///< by --no-run
    Differs,
    Breaks,     ///< the repaired graph fails, or has an error that the original had not
    CannotRun,  ///< neither graph runs
};

/// A repaired graph with such a proof may be written.
inline bool allows_writing(Proof proof) {
    return proof <= Proof::Skipped;
}

/// An input, a shared variable or an output that has another element type now.
struct InterfaceChange {
    std::string kind;
    std::string name;  ///< printable
    DType before = DType::Unknown;
    DType after = DType::Unknown;
};

/// Two runs on the same inputs.
struct Trial {
    std::shared_ptr<const Model> reference;
    Agreement agreement;
};

/// All that `fix` tells.
struct FixReport {
    std::shared_ptr<const Model> before;
    std::shared_ptr<const Model> after;
    std::vector<Finding> removed;   ///< of `before`
    std::vector<Finding> left;      ///< of `after`; each `repair.caveat` says why
    std::vector<Finding> appeared;  ///< the same
    std::int64_t accepted = 0;      ///< findings that are suppressed or in the baseline
    std::vector<InterfaceChange> interface;

    Proof proof = Proof::Unchanged;
    std::optional<Trial> trial;
    /// If that trial fails after cast pairs were removed: against the original without those pairs.
    std::optional<Trial> trial_without_pairs;
    std::string failure;  ///< why there is no trial; printable
    std::vector<std::string> notes;

    std::string output;                ///< empty for a what-if
    std::vector<std::string> written;  ///< the model first

    ComparedSides sides(const Trial& of) const { return {of.agreement, *of.reference, *after, {"before", "after"}}; }
};

/// The findings, and then the proof.
std::string fix_text(const FixReport& report, const TextStyle& style);
/// The line that follows: what was written, or why nothing was.
std::string fix_conclusion(const FixReport& report);
std::string fix_json(const FixReport& report);

}  // namespace opscope
