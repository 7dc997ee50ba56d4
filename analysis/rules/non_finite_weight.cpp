#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "analysis/describe.h"
#include "analysis/non_finite.h"
#include "analysis/rules/rule.h"
#include "analysis/stored_array.h"
#include "base/text.h"
#include "dialects/dialect.h"

namespace opscope {
namespace {

/// Each look ahead is bounded, so that checking stays linear.
constexpr std::size_t kMostFollowed = 64;

/// What a node does with a constant, from the most harmless on.
enum class Role : std::uint8_t {
    Bound,   ///< it only compares it, or picks it
    Mask,    ///< it adds it to what a softmax reads
    Term,    ///< any other arithmetic
    Factor,  ///< it multiplies by it, element by element
    Scale,
    Weight,
};

struct ConstantUse {
    Role role = Role::Bound;
    Flow::SiteId site = kNone;
};

bool only_moves_elements(const Flow& flow, Flow::SlotId slot) {
    if (!flow.is_computed(slot)) {
        return true;
    }
    const OpDefinition& definition = flow.definition(flow.slots()[slot].site);
    const OpKind kind = definition.kind;
    const bool rearranges =
        kind == OpKind::Shape || kind == OpKind::Indexing || kind == OpKind::Allocation || kind == OpKind::Transfer;
    return (rearranges || definition.has(Trait::Casts)) && is_float(flow.value(slot).type.dtype);
}

bool reaches_softmax(const Flow& flow, Flow::SlotId slot) {
    std::vector<Flow::SlotId> found{slot};
    for (std::size_t next = 0; next < found.size(); ++next) {
        const Flow::SiteId site = flow.slots()[found[next]].site;
        const OpKind kind = site != kNone ? flow.definition(site).kind : OpKind::Other;
        if (site != kNone && flow.definition(site).has(Trait::Softmax)) {
            return true;
        }
        const auto readers = flow.readers(found[next]);
        if (kind != OpKind::LinearAlgebra && kind != OpKind::Reduction) {
            std::copy_n(readers.begin(), std::min(readers.size(), kMostFollowed - found.size()),
                        std::back_inserter(found));
        }
    }
    return false;
}

/// `result` is what the node makes of `operand`.
Role role_at(const Flow& flow, Flow::SlotId operand, Flow::SlotId result) {
    const Flow::SiteId site = flow.slots()[result].site;
    const OpDefinition& definition = flow.definition(site);
    const std::vector<ValueId>& inputs = flow.node(site).inputs;
    const auto position =
        static_cast<std::size_t>(std::ranges::find(inputs, flow.slots()[operand].value) - inputs.begin());
    const std::string name = to_lower(definition.input_name(position));
    if (contains(name, "scale") || name == "gamma") {
        return Role::Scale;
    }
    const DType dtype = flow.value(result).type.dtype;
    if (definition.has(Trait::Exact) || definition.has(Trait::IgnoresData) || dtype == DType::Bool ||
        is_integer(dtype)) {
        return Role::Bound;
    }
    if (contains(name, "mask") || contains(name, "attention_bias")) {
        return Role::Mask;
    }
    if (definition.kind == OpKind::LinearAlgebra && position < 2) {
        return Role::Weight;
    }
    if (definition.infix.words == "times") {
        return Role::Factor;
    }
    return reaches_softmax(flow, result) ? Role::Mask : Role::Term;
}

/// The least harmless of its uses. The site is kNone if no node reads it.
ConstantUse gravest_use(const Flow& flow, Flow::SlotId constant) {
    ConstantUse gravest;
    std::vector<Flow::SlotId> copies{constant};
    for (std::size_t next = 0; next < copies.size(); ++next) {
        const auto readers = flow.readers(copies[next]);
        for (const Flow::SlotId reader : readers.first(std::min(readers.size(), kMostFollowed))) {
            if (gravest.site == kNone) {
                gravest.site = flow.slots()[reader].site;
            }
            if (!only_moves_elements(flow, reader)) {
                const ConstantUse use{role_at(flow, copies[next], reader), flow.slots()[reader].site};
                gravest = use.role > gravest.role ? use : gravest;
            } else if (copies.size() < kMostFollowed) {
                copies.push_back(reader);
            }
        }
    }
    return gravest;
}

/// Whether the infinities of a constant are a fault, and not a mask or a bound.
bool has_harmful_infinity(const NonFiniteCounts& found, Role role, bool is_parameter) {
    if (found.infinities() == 0 || role == Role::Bound) {
        return false;
    }
    if (role >= Role::Scale) {
        return true;
    }
    const bool is_mask = found.positive_infinities == 0 && (role == Role::Mask || !found.has_ordinary);
    return !is_mask && is_parameter;
}

std::string index_text(const Array& array, std::int64_t position) {
    std::vector<std::int64_t> index(array.shape().size());
    for (std::size_t axis = index.size(); axis-- > 0;) {
        index[axis] = position % array.shape()[axis];
        position /= array.shape()[axis];
    }
    return "[" + join(index, ", ", [](std::int64_t each) { return std::to_string(each); }) + "]";
}

std::string_view noun_for(Role role) {
    switch (role) {
        case Role::Scale: return "scale";
        case Role::Weight: return "weight";
        default: return "constant";
    }
}

std::string non_finite_hint(const Array& array, const NonFiniteCounts& found, Role role) {
    if (role == Role::Scale) {
        return "calibration may have met a mask's -inf or a huge value; leave that node out of the quantisation, or "
               "use a "
               "finite mask such as -1e4";
    }
    if (found.nans == 0 && array.dtype() == DType::Float16) {
        return "float16 ends at 65,504; keep this tensor in float32, or clip it before converting";
    }
    return "look for the same in the checkpoint; if it is there too, training diverged, so take an earlier one";
}

Finding non_finite_finding(const Flow& flow, Flow::SlotId slot, const Array& array, const NonFiniteCounts& found,
                           ConstantUse use) {
    const bool has_nan = found.nans > 0;
    const std::string_view what = has_nan ? "NaN" : "infinite";
    const std::string name = describe_value(flow, slot);
    const std::string title = name.starts_with('\'') ? fmt::format("{} {}", noun_for(use.role), name) : name;
    Finding finding = finding_at(flow, use.site);
    if (array.size() == 1) {
        finding.message = fmt::format("the {} is {}", title, what);
    } else {
        const std::int64_t count = has_nan ? found.nans : found.infinities();
        finding.message = fmt::format("{} of the {} elements of the {} {} {}, the first at {}", format_count(count),
                                      format_count(array.size()), title, count == 1 ? "is" : "are", what,
                                      index_text(array, found.first));
    }
    const bool is_for_quantising = use.role == Role::Scale && flow.definition(use.site).kind != OpKind::Reduction;
    finding.hint = non_finite_hint(array, found, is_for_quantising ? Role::Scale : Role::Weight);
    finding.cause = fmt::format("{}-{}", to_lower(what), is_for_quantising ? "scale" : "weight");
    finding.summary = fmt::format("{} in {{subjects}}", has_nan ? "NaN" : "infinity");
    finding.subject = flow.value(slot).name;
    finding.fingerprint = title;
    finding.weight = static_cast<double>(array.bytes().view.size());
    return finding;
}

std::vector<Finding> find_non_finite_weights(const RuleContext& context) {
    const Flow& flow = context.flow;
    std::vector<Finding> findings;
    NonFiniteScanner scanner;
    // A body that is called many times has its constants once.
    std::set<const Value*> seen;
    for (Flow::SlotId slot = 0; slot < flow.slots().size(); ++slot) {
        const Value& value = flow.value(slot);
        const auto array = stored_array(flow, slot);
        if (!array || !NonFiniteScanner::can_scan(*array) || !seen.insert(&value).second ||
            (array->size() > kMostElementsAlwaysScanned && !context.options.scans_all_weights)) {
            continue;
        }
        const NonFiniteCounts found = scanner.scan(*array);
        const ConstantUse use = found.first >= 0 ? gravest_use(flow, slot) : ConstantUse();
        if (use.site == kNone) {
            continue;
        }
        // A lone NaN that is only ever picked marks a result as undefined, on purpose.
        const bool has_harmful_nan = found.nans > 0 && (array->size() > 1 || use.role != Role::Bound);
        const bool may_be_learnt = value.kind == ValueKind::Shared || dialect_of(context.model).weights_are_constants;
        if (has_harmful_nan || has_harmful_infinity(found, use.role, may_be_learnt)) {
            findings.push_back(non_finite_finding(flow, slot, *array, found, use));
        }
    }
    return findings;
}

}  // namespace

const Rule kNonFiniteWeight{
    "non-finite-weight",
    Severity::Warning,
    "A constant holds NaN, or a weight, a bias or a scale holds infinity.",
    "One such element spreads through every product after it, and the model gives NaN or nonsense without an error. "
    "The -inf of a mask is no finding, nor is a bound or a value that is only picked. Tensors of up to 65,536 elements "
    "are always scanned, and the others with --weights.",
    "half = model.half()  # a weight of 70,000 becomes infinite",
    "Export from a healthy checkpoint, keep the tensor in float32, or leave its node out of the quantisation.",
    find_non_finite_weights};

}  // namespace opscope
