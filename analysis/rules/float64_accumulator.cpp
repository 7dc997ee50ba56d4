#include <algorithm>

#include "analysis/describe.h"
#include "analysis/repairs/narrow_accumulator.h"
#include "analysis/rules/float64_in_pymc.h"
#include "analysis/rules/rule.h"
#include "analysis/targets/prediction.h"
#include "dialects/dialect.h"

namespace opscope {
namespace {

bool accumulates_in_float64(const Node& node) {
    const Attribute* stash = node.attributes.find("stash_type");
    return node.attributes.peek_text("acc_dtype") == "float64" ||
           (stash != nullptr && *stash == Attribute(static_cast<int>(DType::Float64)));
}

std::vector<Finding> find_float64_accumulators(const RuleContext& context) {
    const Flow& flow = context.flow;
    std::vector<Finding> findings;
    for (Flow::SiteId site = 0; site < flow.sites().size(); ++site) {
        const Node& node = flow.node(site);
        if (!accumulates_in_float64(node) || node.inputs.empty() || node.inputs[0] == kNone) {
            continue;
        }
        // PyMC sums each density and each gradient like this, and no model can change that.
        if (context.model.statistical && !is_modellers_node(flow, site)) {
            continue;
        }
        const Scope& scope = flow.scope(site);
        const auto is_float64 = [&](ValueId id) { return id != kNone && scope.value(id).type.dtype == DType::Float64; };
        if (std::ranges::any_of(node.outputs, is_float64)) {
            continue;
        }
        const Value& input = scope.value(node.inputs[0]);
        const bool is_for_cpu = context.prediction != nullptr && context.prediction->provider() == onnx::Provider::Cpu;
        const bool on_gpu = input.type.on_gpu || (!context.options.target.empty() && !is_for_cpu);
        Finding& finding = findings.emplace_back(finding_at(flow, site));
        finding.severity = on_gpu ? Severity::Warning : Severity::Note;
        finding.message = describe_node(flow, site) + " accumulates " + std::string(dtype_name(input.type.dtype)) +
                          " in float64" + (on_gpu ? ", which is slow on most GPUs" : "");
        finding.hint = dialect_of(context.model).advice.float64_accumulator;
        finding.weight = estimated_bytes(input);
        finding.fingerprint = describe_node(flow, site);
        finding.repair = narrow_accumulator(flow, site);
        if (const auto library = library_code_at(flow, site)) {
            finding.message += "; " + in_library(*library, finding);
            finding.hint = "only " + library->package +
                           " can choose that accumulator; if its cost does not matter, suppress this finding";
        }
    }
    return findings;
}

}  // namespace

const Rule kFloat64Accumulator{
    "float64-accumulator",
    Severity::Note,
    "A reduction with a narrower result accumulates in float64.",
    "Theano and its successors sum float32 in float64 by default. No type in the graph shows it. On a CPU this costs "
    "little and gains precision, so it is a note; on a GPU, or with --target, it is a warning.",
    "cost = errors.sum()  # float32 in, float32 out, float64 between",
    "Pass acc_dtype='float32' to sum, mean or prod.",
    find_float64_accumulators,
    /*costs_time=*/true};

}  // namespace opscope
