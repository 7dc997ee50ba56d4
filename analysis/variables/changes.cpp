#include "analysis/variables/changes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "analysis/variables/words.h"
#include "base/text.h"

namespace opscope {
namespace {

std::string arrow(std::string_view before, std::string_view after) {
    return fmt::format("{} → {}", before.empty() ? "none" : before, after.empty() ? "none" : after);
}

std::string with_role(const ModelVariable& variable) {
    const bool is_plain = variable.role == VariableRole::Free || variable.role == VariableRole::Data;
    return (is_plain ? "" : std::string(role_word(variable.role)) + " ") + definition_text(variable);
}

/// What differs between two variables of one name, in a clause for each thing.
class VariableDifferences {
public:
    VariableDifferences(const ModelVariable& before, const ModelVariable& after) : before_(before), after_(after) {
        if (before.role != after.role) {
            clauses_.push_back(arrow(with_role(before), with_role(after)));
            return;
        }
        if (before.distribution != after.distribution || before.parameters.size() != after.parameters.size()) {
            clauses_.push_back(arrow(definition_text(before), definition_text(after)));
        } else {
            compare_parameters();
            compare_forms();
        }
        compare_axes();
        compare_values();
    }

    const std::vector<std::string>& clauses() const { return clauses_; }

private:
    /// A short definition reads best whole.
    void compare_parameters() {
        constexpr std::size_t kShort = 48;
        const std::string old_text = definition_text(before_);
        const std::string new_text = definition_text(after_);
        const bool is_short = std::max(old_text.size(), new_text.size()) <= kShort || after_.distribution.empty();
        bool is_told = false;
        for (std::size_t at = 0; at < after_.parameters.size(); ++at) {
            const VariableParameter& was = before_.parameters[at];
            const VariableParameter& now = after_.parameters[at];
            const std::string name = now.name.empty() ? "its formula" : printable(now.name);
            if (was.digest == now.digest) {
                continue;
            }
            if (was.text == now.text) {
                clauses_.push_back(
                    fmt::format("{} differs in numbers or steps that {} does not show", name, quoted(now.text)));
            } else if (!is_short) {
                clauses_.push_back(fmt::format("{} of {} {}", name, printable(after_.distribution),
                                               arrow(printable(was.text), printable(now.text))));
            } else if (!std::exchange(is_told, true)) {
                clauses_.push_back(arrow(old_text, new_text));
            }
        }
    }

    void compare_forms() {
        if (before_.transform != after_.transform) {
            clauses_.push_back("transform " + arrow(printable(before_.transform), printable(after_.transform)));
        }
        if (clauses_.empty() && before_.form_digest != after_.form_digest) {
            clauses_.push_back("its " + printable(after_.distribution) + " has the same parameters, and another form");
        }
    }

    /// The sizes of what is computed follow from the variables that it reads.
    void compare_axes() {
        const bool has_own_sizes = after_.role != VariableRole::Deterministic && after_.role != VariableRole::Potential;
        const auto same = [&](const VariableAxis& one, const VariableAxis& other) {
            return one.name == other.name &&
                   (!has_own_sizes || one.size == other.size || one.size < 0 || other.size < 0);
        };
        const bool follows_data = after_.role == VariableRole::Observed && before_.data_digest == after_.data_digest;
        const bool are_named_alike =
            std::ranges::equal(before_.axes, after_.axes, {}, &VariableAxis::name, &VariableAxis::name);
        if (!std::ranges::equal(before_.axes, after_.axes, same) && !(follows_data && are_named_alike)) {
            clauses_.push_back("dims " + arrow(axes_text(before_), axes_text(after_)));
        }
    }

    void compare_values() {
        if (before_.data_digest == after_.data_digest) {
            return;
        }
        const Array* was = before_.observations.get();
        const Array* now = after_.observations.get();
        std::string clause = after_.role == VariableRole::Data ? "other values" : "other observations";
        if (was != nullptr && now != nullptr && was->is_numeric() && now->is_numeric() &&
            was->shape() == now->shape()) {
            clause += differing_elements(*was, *now);
        }
        clauses_.push_back(std::move(clause));
    }

    static std::string differing_elements(const Array& before, const Array& after) {
        std::int64_t count = 0;
        std::int64_t first = 0;
        for (std::int64_t at = after.size(); at-- > 0;) {
            const bool are_missing = std::isnan(before.real_at(at)) && std::isnan(after.real_at(at));
            if (before.real_at(at) != after.real_at(at) && !are_missing) {
                ++count;
                first = at;
            }
        }
        return count == 0
                   ? ""
                   : fmt::format(" ({} of {}, and number {} is {})", format_count(count), format_count(after.size()),
                                 first, arrow(before.element_text(first), after.element_text(first)));
    }

    const ModelVariable& before_;
    const ModelVariable& after_;
    std::vector<std::string> clauses_;
};

std::optional<Frame> line_of(const Model& model, const ModelVariable& variable) {
    const Frame* line = model.source(variable.trace);
    return line != nullptr ? std::optional(*line) : std::nullopt;
}

}  // namespace

std::vector<VariableChange> variable_changes(const Model& old_model, const Model& new_model) {
    std::vector<VariableChange> changes;
    for (const ModelVariable& now : new_model.statistical->variables) {
        const ModelVariable* was = old_model.statistical->find(now.name);
        VariableChange change{now.name,       ChangeKind::Added,      "", definition_text(now),
                              with_role(now), line_of(new_model, now)};
        if (was != nullptr) {
            change.kind = ChangeKind::Changed;
            change.before = definition_text(*was);
            change.summary = join(VariableDifferences(*was, now).clauses(), "; ");
        }
        if (was == nullptr || !change.summary.empty()) {
            changes.push_back(std::move(change));
        }
    }
    for (const ModelVariable& was : old_model.statistical->variables) {
        if (new_model.statistical->find(was.name) == nullptr) {
            changes.push_back(
                {was.name, ChangeKind::Removed, definition_text(was), "", with_role(was), line_of(old_model, was)});
        }
    }
    return changes;
}

}  // namespace opscope
