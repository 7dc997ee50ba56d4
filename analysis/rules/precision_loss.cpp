#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "analysis/describe.h"
#include "analysis/repairs/parts.h"
#include "analysis/repairs/remove_cast_pair.h"
#include "analysis/rules/rule.h"
#include "base/text.h"
#include "dialects/dialect.h"

namespace opscope {
namespace {

struct CastPair {
    std::vector<Flow::SlotId> copies;  ///< the narrow value, and all that only hands it on
    Flow::SlotId widened = kNone;      ///< the first cast back
};

class PrecisionLossFinder {
public:
    explicit PrecisionLossFinder(const Flow& flow) : flow_(flow) {}

    std::vector<Finding> find() {
        const bool is_float64_graph = is_meant_to_be_float64();
        for (Flow::SlotId slot = 0; slot < flow_.slots().size(); ++slot) {
            if (const std::optional<CastPair> pair = widened_again(slot)) {
                findings_.push_back(cast_pair(slot, pair->widened));
                findings_.back().repair = remove_cast_pair(flow_, pair->copies);
            }
            if (is_float64_graph) {
                follow_rounding(slot);
            }
        }
        return std::move(findings_);
    }

private:
    DType dtype(Flow::SlotId slot) const { return flow_.value(slot).type.dtype; }
    /// 0 for what is no float.
    int float_width(Flow::SlotId slot) const { return is_float(dtype(slot)) ? dtype_bits(dtype(slot)) : 0; }

    bool is_cast(Flow::SlotId slot) const {
        return flow_.is_computed(slot) && flow_.definition(flow_.slots()[slot].site).has(Trait::Casts) &&
               !flow_.sources(slot).empty();
    }

    bool hands_on(Flow::SlotId slot) const {
        const Flow::SiteId site = flow_.slots()[slot].site;
        if (!flow_.is_computed(slot)) {
            return true;
        }
        return flow_.definition(site).kind == OpKind::Shape && !flow_.definition(site).has(Trait::IgnoresData);
    }

    /// For a narrowing cast whose result is only ever widened.
    std::optional<CastPair> widened_again(Flow::SlotId slot) const {
        constexpr std::size_t kMostCopies = 32;
        if (!is_cast(slot) || float_width(slot) == 0 || float_width(flow_.sources(slot)[0]) <= float_width(slot)) {
            return std::nullopt;
        }
        const Flow::SlotId before = flow_.sources(slot)[0];
        if (is_cast(before) && dtype(flow_.sources(before)[0]) == dtype(slot)) {
            return std::nullopt;  // it was that narrow to begin with
        }
        Flow::SlotId widened = kNone;
        std::vector<Flow::SlotId> copies{slot};
        for (std::size_t next = 0; next < copies.size(); ++next) {
            for (const Flow::SlotId reader : flow_.readers(copies[next])) {
                if (is_cast(reader) && float_width(reader) > float_width(slot)) {
                    widened = std::min(widened, reader);
                } else if (hands_on(reader) && copies.size() < kMostCopies) {
                    copies.push_back(reader);
                } else if (float_width(reader) > 0) {
                    return std::nullopt;
                }
            }
        }
        return widened != kNone ? std::optional(CastPair{std::move(copies), widened}) : std::nullopt;
    }

    Finding cast_pair(Flow::SlotId narrowed, Flow::SlotId widened) const {
        const Flow::SlotId before = flow_.sources(narrowed)[0];
        const Flow::SiteId site = flow_.slots()[narrowed].site;
        const std::string_view narrow = dtype_name(dtype(narrowed));
        const std::string_view loss =
            dtype(narrowed) == DType::Float16 ? "loses digits, and all above 65,504" : "loses digits";
        Finding finding = finding_at(flow_, site);
        finding.affected.push_back(flow_.path(flow_.sites()[flow_.slots()[widened].site].shown));
        finding.affected.erase(std::unique(finding.affected.begin(), finding.affected.end()), finding.affected.end());
        finding.fingerprint = fmt::format("{} {} is cast to {} and straight back", dtype_name(dtype(before)),
                                          describe_value(flow_, before), narrow);
        finding.message = fmt::format("{}, which {}", finding.fingerprint, loss);
        finding.hint = "remove both casts, unless the rounding is meant";
        finding.cause = fmt::format("cast-pair-{}", narrow);
        finding.summary = fmt::format("values are cast to {} and straight back, which {}", narrow, loss);
        finding.subject = user_name(flow_, before);
        finish(finding, site, before);
        return finding;
    }

    /// It has a float64 input, no narrower weights, and no narrower output unless all its inputs are float64.
    bool is_meant_to_be_float64() const {
        constexpr double kLargestSetting = 64;
        const Graph& graph = flow_.model().top();
        const auto is_narrow = [](const Value& value) {
            return is_float(value.type.dtype) && value.type.dtype != DType::Float64;
        };
        const auto is_narrow_id = [&](ValueId id) { return is_narrow(graph.values[id]); };
        const auto is_wide_input = [](const Value& value) {
            return value.kind == ValueKind::Input && value.type.dtype == DType::Float64;
        };
        const auto is_narrow_weight = [&](const Value& value) {
            const bool is_large_constant =
                value.kind == ValueKind::Constant && estimated_elements(value) > kLargestSetting;
            return is_narrow(value) && (value.kind == ValueKind::Shared || is_large_constant);
        };
        if (std::ranges::none_of(graph.values, is_wide_input)) {
            return false;
        }
        return std::ranges::none_of(graph.inputs, is_narrow_id) ||
               (std::ranges::none_of(graph.values, is_narrow_weight) &&
                std::ranges::none_of(graph.outputs, is_narrow_id));
    }

    bool rounds(Flow::SlotId slot) const {
        if (!flow_.is_computed(slot)) {
            return false;
        }
        const OpDefinition& definition = flow_.definition(flow_.slots()[slot].site);
        const OpKind kind = definition.kind;
        const bool computes = kind == OpKind::Elementwise || kind == OpKind::Reduction || kind == OpKind::LinearAlgebra;
        return computes && !definition.has(Trait::Casts) && !definition.has(Trait::Exact);
    }

    void follow_rounding(Flow::SlotId slot) {
        if (float_width(slot) == 0) {
            return;
        }
        const bool is_wide = dtype(slot) == DType::Float64;
        for (const Flow::SlotId source : flow_.sources(slot)) {
            if (rounded_at_[source] == kNone) {
                continue;
            }
            if (!is_wide) {
                rounded_at_[slot] = rounded_at_[source];
            } else if (reported_.insert(rounded_at_[source]).second) {
                findings_.push_back(narrow_arithmetic(rounded_at_[source]));
            }
        }
        if (!is_wide && rounds(slot)) {
            rounded_at_[slot] = slot;
        }
    }

    Finding narrow_arithmetic(Flow::SlotId slot) const {
        const Flow::SiteId site = flow_.slots()[slot].site;
        const std::string_view narrow = dtype_name(dtype(slot));
        Finding finding = finding_at(flow_, site);
        finding.fingerprint = fmt::format("{} computes in {}", describe_node(flow_, site), narrow);
        finding.message = fmt::format("{}, so the float64 results that it feeds are only as exact as {}",
                                      finding.fingerprint, narrow);
        finding.hint =
            "cast its operands to float64 first; a small Python number counts as float32, so write np.float64(2)";
        if (!dialect_of(flow_.model()).promotes_integers) {
            finding.hint = "cast its operands to float64 first";
        }
        if (std::ranges::any_of(flow_.sources(slot),
                                [&](Flow::SlotId source) { return dtype(source) == DType::Float64; })) {
            finding.hint = "it narrows float64 operands by itself; if the digits matter, use an op that gives float64";
        }
        finding.subject = user_name(flow_, slot);
        finding.repair = no_repair("the digits are lost where the narrow operands are made");
        finish(finding, site, slot);
        return finding;
    }

    void finish(Finding& finding, Flow::SiteId site, Flow::SlotId value) const {
        finding.severity = Severity::Note;
        finding.weight = estimated_bytes(flow_.value(value));
        if (const auto library = library_code_at(flow_, site)) {
            finding.message += "; " + in_library(*library, finding);
            finding.hint = fmt::format("if the digits matter, pass the wider type to that call, or report it to {}",
                                       library->package);
        }
    }

    const Flow& flow_;
    /// For a narrow value, the last result of narrow arithmetic that it comes from.
    std::vector<Flow::SlotId> rounded_at_ = std::vector<Flow::SlotId>(flow_.slots().size(), kNone);
    std::set<Flow::SlotId> reported_;
    std::vector<Finding> findings_;
};

std::vector<Finding> find_precision_losses(const RuleContext& context) {
    return PrecisionLossFinder(context.flow).find();
}

}  // namespace

const Rule kPrecisionLoss{
    "precision-loss",
    Severity::Note,
    "A value is cast to a narrower float and straight back, or float32 arithmetic feeds a float64 graph.",
    "The types after it promise more digits than the values have. A pair of casts through float16 also turns all above "
    "65,504 into infinity; converters leave such pairs between two nodes that they keep in float32.",
    "scale = pt.sqrt(2) * x  # the root of a small integer is computed in float32",
    "Remove both casts, or cast the operands to float64 before the arithmetic.",
    find_precision_losses};

}  // namespace opscope
