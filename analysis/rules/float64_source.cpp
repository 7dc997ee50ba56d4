#include <algorithm>

#include <fmt/core.h>

#include "analysis/describe.h"
#include "analysis/float64_causes.h"
#include "analysis/repairs/narrow_float64.h"
#include "analysis/rules/float64_in_pymc.h"
#include "analysis/rules/rule.h"
#include "base/text.h"
#include "dialects/dialect.h"
#include "dialects/label.h"

namespace opscope {
namespace {

struct Wording {
    std::string cause;  ///< ends so that ", which reaches" can follow
    std::string hint;
    std::string subject;
};

class Explainer {
public:
    Explainer(const RuleContext& context, const Float64Cause& cause)
        : model_(context.model), flow_(context.flow), cause_(cause), slot_(cause.slots[0]), site_(first_site()) {}

    Finding finding() const {
        Finding finding = finding_at(flow_, site_);
        const Frame* line = source();
        finding.source = line != nullptr ? std::optional(*line) : std::nullopt;
        const std::size_t count = list_affected(finding);
        const Wording words = wording(line);
        const std::string reach = (cause_.complete ? "" : "at least ") + plural(count, "node");
        finding.message = words.cause + (count == 0 ? ", inside one fused node whose result is narrowed again"
                                                    : ", which reaches " + reach);
        finding.hint = words.hint;
        finding.subject = words.subject;
        finding.fingerprint = cause_.kind == CauseKind::AllInputs ? "all inputs" : words.cause;
        blame_library(finding);
        return finding;
    }

private:
    /// Whether the hint is about a value that the user hands to the library.
    bool advises_on_own_value(const Finding& finding) const {
        if (cause_.kind == CauseKind::Promotion && !finding.subject.empty()) {
            return std::ranges::any_of(flow_.sources(slot_), [&](Flow::SlotId operand) {
                const Value& value = flow_.value(origin_of(flow_, operand));
                return value.name == finding.subject && value.kind != ValueKind::Result;
            });
        }
        return false;
    }

    void blame_library(Finding& finding) const {
        if (cause_.kind == CauseKind::AllInputs || cause_.kind == CauseKind::Input) {
            return;
        }
        const TraceId leaf_trace = is_leaf() ? flow_.value(slot_).trace : kNone;
        const TraceId own_trace = source() == model_.source(leaf_trace) ? leaf_trace : kNone;
        const auto library =
            own_trace != kNone ? library_code_of(model_.traces[own_trace]) : library_code_at(flow_, site_);
        if (!library) {
            return;
        }
        const std::string around = fmt::format(
            "cast the call's result to float32, which stops it there, and report it to {}", library->package);
        // An array may well be the user's own data or buffer, which the library only reads.
        if (is_leaf() && estimated_elements(flow_.value(slot_)) > 1) {
            finding.message +=
                fmt::format("; it {} in {}", own_trace != kNone ? "joins the graph" : "is first used", library->place);
            finding.hint = fmt::format("if the array is yours, {}; if not, {}", split(finding.hint, ';')[0], around);
            return;
        }
        finding.message += "; " + in_library(*library, finding);
        if (!advises_on_own_value(finding)) {
            finding.hint = "check that the call gets only float32; if it does, " + around;
        }
    }

    bool is_leaf() const { return flow_.slots()[slot_].site == kNone; }

    /// For a leaf, the first node that does more than reshape it.
    Flow::SiteId first_site() const {
        if (!is_leaf()) {
            return flow_.slots()[slot_].site;
        }
        Flow::SlotId at = slot_;
        for (int step = 0; step < 32 && cause_.kind != CauseKind::AllInputs; ++step) {
            const auto readers = flow_.readers(at);
            const auto next = std::ranges::find_if(readers, [&](Flow::SlotId reader) { return is_float64(reader); });
            if (next == readers.end()) {
                break;
            }
            at = *next;
            if (flow_.is_computed(at) && origin_of(flow_, at) == at) {
                break;
            }
        }
        return flow_.slots()[at].site != kNone ? flow_.slots()[at].site : cause_.reached[0];
    }

    bool is_float64(Flow::SlotId slot) const { return flow_.value(slot).type.dtype == DType::Float64; }

    const Frame* source() const {
        const Value& value = flow_.value(slot_);
        const Frame* own = is_leaf() ? model_.source(value.trace) : nullptr;
        if (own == nullptr || value.kind != ValueKind::Constant || model_.statistical) {
            return own != nullptr ? own : blame(flow_, site_);
        }
        // A constant that a library folded has the trace of whoever asked for the rewrite, and Theano
        // caches small constants with the trace of their first use. The reader's line is then the better one.
        const TraceId reader = flow_.node(flow_.sites()[site_].shown).trace;
        constexpr std::size_t kFramesOfAsTensor = 3;
        const std::size_t depth = library_depth(model_.traces[value.trace]);
        const bool doubtful = depth > kFramesOfAsTensor || (value.name.empty() && estimated_elements(value) <= 1);
        return doubtful && reader != kNone && library_depth(model_.traces[reader]) <= depth ? model_.source(reader)
                                                                                            : own;
    }

    /// Returns how many nodes a user would count: the steps of a formula stand behind their node.
    std::size_t list_affected(Finding& finding) const {
        finding.affected.clear();
        std::size_t count = 0;
        for (const Flow::SiteId site : cause_.reached) {
            const Flow::SiteId shown = flow_.sites()[site].shown;
            if (shown != site && std::ranges::binary_search(cause_.reached, shown)) {
                continue;
            }
            finding.affected.push_back(flow_.path(site));
            count += shown == site ? 1 : 0;
            for (const ValueId output : flow_.node(shown).outputs) {
                finding.weight += output != kNone ? estimated_bytes(flow_.scope(shown).value(output)) : 0;
            }
        }
        return count;
    }

    std::string typed(Flow::SlotId slot, const Frame* line) const {
        const DType dtype = flow_.value(slot).type.dtype;
        return (dtype == DType::Unknown ? "" : std::string(dtype_name(dtype)) + " ") +
               describe_value(flow_, slot, line);
    }

    /// The value in a sentence of its own: "'counts'", "the int64 shape".
    std::string mention(Flow::SlotId slot, const Frame* line) const {
        const std::string name = user_name(flow_, slot, line);
        return name.empty() ? "the " + typed(slot, line) : quoted(name);
    }

    Wording all_inputs() const {
        const std::span shown = std::span(cause_.slots).first(std::min<std::size_t>(cause_.slots.size(), 3));
        std::string names = join(shown, ", ", [&](Flow::SlotId slot) { return describe_value(flow_, slot); });
        names += cause_.slots.size() > 3 ? fmt::format(" and {} more", cause_.slots.size() - 3) : "";
        return {fmt::format("every float input ({}) is float64", names),
                std::string(dialect_of(model_).advice.all_float64) +
                    ", or if float64 is meant, put `float64: intended` in .opscope.yaml",
                flow_.value(slot_).name};
    }

    Wording promotion(const Frame* line) const {
        const Node& node = flow_.node(site_);
        const OpDefinition& definition = flow_.definition(site_);
        std::string_view op = definition.has(Trait::MapsScalarOp) ? scalar_op_name(node) : definition.scalar_op;
        op = op.empty() ? op_title(definition, node) : op;
        const auto operands = flow_.sources(slot_).first(std::min<std::size_t>(flow_.sources(slot_).size(), 4));
        if (std::ranges::any_of(operands,
                                [&](Flow::SlotId id) { return flow_.value(id).type.dtype == DType::Unknown; })) {
            return {printable(node.op) + " gives float64 from inputs whose types the file does not show",
                    "look for the cause in what feeds it"};
        }
        const std::string verb(definition.infix.words);
        const std::string list = join(operands, verb.empty() ? " and " : " " + verb + " ",
                                      [&](Flow::SlotId operand) { return typed(operand, line); });
        Wording words{(verb.empty() ? printable(op) + " of " : "") + list + " gives float64",
                      "ask this op for float32, or cast its result at once"};
        const auto wide = std::ranges::find_if(operands, [&](Flow::SlotId operand) {
            const DType dtype = flow_.value(operand).type.dtype;
            return is_integer(dtype) && dtype_bits(dtype) >= 32;
        });
        if (wide != operands.end() && dialect_of(model_).promotes_integers) {
            words.hint = fmt::format("cast {} to float32", mention(*wide, line));
            words.subject = user_name(flow_, *wide, line);
        }
        return words;
    }

    std::string constant_hint() const {
        if (const std::string_view advice = dialect_of(model_).advice.float64_constant; !advice.empty()) {
            return std::string(advice);
        }
        if (estimated_elements(flow_.value(slot_)) == 1) {
            return "write it as np.float32(...), or pass dtype='float32' to what makes it";
        }
        const auto& data = flow_.value(slot_).data;
        bool whole = data && data->is_numeric() && data->size() > 1;
        bool nonzero = false;
        for (std::int64_t index = 0; whole && index < std::min<std::int64_t>(data->size(), 1000); ++index) {
            whole = data->real_at(index) == static_cast<double>(data->integer_at(index));
            nonzero = nonzero || data->real_at(index) > 1;
        }
        const std::string advice = "convert it with .astype('float32'); ";
        if (whole && nonzero) {
            return advice + "int64 data that meets float32 becomes float64";
        }
        if (data && !data->has_data()) {
            return advice + "NumPy's default float64, and int64 that meets float32, both give this";
        }
        return advice + "NumPy makes float64 by default";
    }

    Wording wording(const Frame* line) const {
        const std::string name = flow_.value(slot_).name;
        const std::string what = describe_value(flow_, slot_, line);
        switch (cause_.kind) {
            case CauseKind::AllInputs: return all_inputs();
            case CauseKind::Promotion: return promotion(line);
            case CauseKind::Input:
                return {(name.empty() ? what : "input " + what) + " is float64", "declare " + what + " as float32",
                        name};
            case CauseKind::Shared:
                return {"shared variable " + (name.empty() ? "of type " + to_string(flow_.value(slot_).type) : what) +
                            " is float64",
                        "make it from a float32 array: value.astype('float32')", name};
            case CauseKind::Constant:
                return {fmt::format("the {} is float64", what.starts_with("constant") ? what : "constant " + what),
                        constant_hint(), name};
            case CauseKind::Cast: {
                const auto sources = flow_.sources(slot_);
                return {(sources.empty() ? "a value" : typed(sources[0], line)) + " is cast to float64",
                        "cast to float32 instead, or leave the cast out",
                        sources.empty() ? "" : user_name(flow_, sources[0], line)};
            }
            case CauseKind::Creation: break;
        }
        return {printable(op_title(flow_.definition(site_), flow_.node(site_))) + " creates float64",
                std::string(dialect_of(model_).advice.float64_creation), name};
    }

    const Model& model_;
    const Flow& flow_;
    const Float64Cause& cause_;
    Flow::SlotId slot_;
    Flow::SiteId site_;
};

std::vector<Finding> find_float64_sources(const RuleContext& context) {
    std::vector<Float64Cause> causes = float64_causes(context.model, context.flow);
    if (causes.empty()) {
        return {};
    }
    Float64Narrowing narrowing(context.flow);
    std::vector<Finding> findings;
    std::vector<Finding> of_pymc;
    for (Float64Cause& cause : causes) {
        const bool is_pymcs = context.model.statistical && !claim_for_modeller(context.flow, cause);
        Finding& finding = (is_pymcs ? of_pymc : findings).emplace_back(Explainer(context, cause).finding());
        finding.repair = narrowing.repair(cause);
        for (const Flow::SlotId cast : cause.is_behind_casts ? cause.matching_casts : std::vector<Flow::SlotId>()) {
            const Float64Cause effect{CauseKind::Cast, {cast}, {context.flow.slots()[cast].site}};
            finding.replaces.push_back(Explainer(context, effect).finding());
        }
    }
    if (!of_pymc.empty()) {
        std::ranges::move(notes_on_pymcs_float64(context.model, of_pymc), std::back_inserter(findings));
    }
    return findings;
}

}  // namespace

const Rule kFloat64Source{
    "float64-source",
    Severity::Warning,
    "Float64 enters the graph through an input, a shared variable, a constant, a promotion or a cast.",
    "Every result after it is float64 too. That takes twice the memory, and on most GPUs 32 to 64 times the time. "
    "There is one finding for each cause, and it lists every node that the cause reaches. A scalar that only meets "
    "values that are float64 already is no cause, and a graph whose float inputs are all float64 gets one finding.",
    "scaled = hidden * counts  # float32 * int64 is float64",
    "Cast the integer or the NumPy array to float32 before it meets float32 data. If the project means to use "
    "float64, put `float64: intended` in .opscope.yaml.",
    find_float64_sources,
    /*costs_time=*/true};

}  // namespace opscope
