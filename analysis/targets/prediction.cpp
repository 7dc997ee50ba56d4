#include "analysis/targets/prediction.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace opscope::onnx {
namespace {

std::optional<KernelTable> table_from(const RuntimeTarget& target, std::string_view text) {
    return text.empty() || !target.release.empty() ? std::nullopt : std::optional(KernelTable(text));
}

Runtime checked_runtime(const Model& model, const KernelTable& table, Provider provider) {
    if (model.family != Family::Onnx) {
        throw InputError(
            fmt::format("{}: the target onnxruntime-{} is for ONNX models; for this graph use cuda or opencl",
                        printable(model.file), provider_key(provider)));
    }
    if (!table.has_provider(provider) || (provider == Provider::Cpu && !table.is_complete())) {
        throw InputError(
            fmt::format("the kernel table of {} does not list the {} kernels; make it with `opscope kernel-table` "
                        "where that provider is installed",
                        table.title(), provider_title(provider)));
    }
    return {table, provider};
}

}  // namespace

Prediction::Prediction(const Flow& flow, const Sizes& sizes, const RuntimeTarget& target, std::string_view table_text)
    : flow_(flow),
      own_table_(table_from(target, table_text)),
      runtime_(checked_runtime(flow.model(), own_table_ ? *own_table_ : KernelTable::built_in(target.release),
                               target.provider)),
      placement_(predict_placement(flow, runtime_)),
      adviser_(flow, sizes, runtime_, placement_) {}

Flow::SiteId Prediction::first_too_new() const {
    for (Flow::SiteId site = 0; runtime_.table.is_complete() && site < flow_.sites().size(); ++site) {
        if (flow_.node(site).domain.empty() && flow_.node(site).opset > runtime_.table.newest_opset()) {
            return site;
        }
    }
    return kNone;
}

std::vector<Fallback> Prediction::fallbacks() {
    std::vector<Fallback> found;
    const bool is_readable = first_too_new() == kNone;
    for (Flow::SiteId site = 0; is_readable && site < flow_.sites().size(); ++site) {
        if (placement_.falls_back[site]) {
            found.push_back(adviser_.explain(site));
        }
    }
    return found;
}

std::vector<Fallback> Prediction::stops() {
    if (const Flow::SiteId site = first_too_new(); site != kNone) {
        return {adviser_.explain_opset(site)};
    }
    std::vector<Fallback> found;
    for (Flow::SiteId site = 0; site < flow_.sites().size(); ++site) {
        if (placement_.choices[site].home == KernelChoice::Home::Nowhere) {
            found.push_back(adviser_.explain(site));
        }
    }
    return found;
}

std::optional<Fallback> Prediction::why_on_host(Flow::SiteId site) {
    const bool lacks_kernel = placement_.choices[site].home == KernelChoice::Home::Host;
    return lacks_kernel || placement_.falls_back[site] ? std::optional(adviser_.explain(site)) : std::nullopt;
}

std::optional<StandIn> Prediction::stand_in(Flow::SiteId site) const {
    using Home = KernelChoice::Home;
    const Home home = placement_.choices[site].home;
    if (home == Home::Device) {
        return std::nullopt;
    }
    const Graph& graph = flow_.scope(site).graph();
    if (auto on_device = find_stand_in(runtime_, graph, flow_.node(site), Home::Device)) {
        return on_device;
    }
    return home == Home::Nowhere ? find_stand_in(runtime_, graph, flow_.node(site), Home::Host) : std::nullopt;
}

std::string Prediction::advice_when_unforeseen() const {
    return fmt::format(
        "{} has a {} kernel for it, so use that release; or check with the table of yours, from `opscope kernel-table`",
        runtime_.table.title(), provider_title(runtime_.provider));
}

std::optional<Provider> recorded_provider(const Flow& flow) {
    constexpr std::string_view kEnding = "ExecutionProvider";
    for (Flow::SlotId slot = 0; flow.model().family == Family::Onnx && slot < flow.slots().size(); ++slot) {
        if (std::string_view name = flow.value(slot).name; name.ends_with(kEnding)) {
            name.remove_suffix(kEnding.size());
            return parse_provider(to_lower(split(name, '_').back()));
        }
    }
    return std::nullopt;
}

}  // namespace opscope::onnx
