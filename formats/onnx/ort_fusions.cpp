// A fused op has one last node, whose results it gives, and takes in the silent nodes that feed nothing else.
// A node is silent if it has no event of its own, although it depends on the inputs.
#include "formats/onnx/ort_fusions.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/text.h"
#include "base/word_list.h"

namespace opscope::ort {
namespace {

using SiteId = Flow::SiteId;

struct Fusion {
    std::string_view ops;    ///< the runtime's
    std::string_view cores;  ///< one of these is in each such fusion
    std::string_view tail;   ///< the ops from there to its last node, in order; any may be missing
};

constexpr std::string_view kProductTail =
    "Conv MatMul Gemm BatchNormalization Mul Add Add Relu LeakyRelu Clip Sigmoid HardSigmoid HardSwish Tanh";

constexpr std::array<Fusion, 14> kFusions{{
    {"LayerNormalization SkipLayerNormalization EmbedLayerNormalization", "Sqrt", "Sqrt Div Cast Mul Add"},
    {"SimplifiedLayerNormalization SkipSimplifiedLayerNormalization RMSNormalization", "Sqrt RMSNormalization",
     "Sqrt Div Cast Mul"},
    {"Gelu BiasGelu FastGelu", "Erf Tanh Gelu", "Erf Tanh Add Mul Mul"},
    {"QuickGelu", "Sigmoid", "Sigmoid Mul"},
    {"Attention MultiHeadAttention GroupQueryAttention", "Softmax", "Softmax Cast MatMul Transpose Reshape"},
    {"MatMulIntegerToFloat DynamicQuantizeMatMul", "MatMulInteger", "MatMulInteger Cast Mul Add"},
    {"FusedMatMul", "MatMul", "MatMul Div Mul"},
    {"MatMulNBits", "MatMul", "MatMul MatMulNBits Add"},
    {"Gemm", "MatMul", "MatMul Add"},
    {"Conv FusedConv NhwcFusedConv FusedGemm FusedMatMulActivation", "Conv Gemm MatMul", kProductTail},
    {"QLinearConv QLinearMatMul QGemm", "Conv MatMul Gemm", "Conv MatMul Gemm Add Relu Clip QuantizeLinear"},
    {"QLinearAdd QLinearMul", "", "Add Mul Relu Clip QuantizeLinear"},
    {"QLinearSoftmax QLinearSigmoid QLinearConcat QLinearAveragePool QLinearGlobalAveragePool", "",
     "Softmax Sigmoid Concat AveragePool GlobalAveragePool QuantizeLinear"},
    {"Upsample", "Resize", ""},
}};

Fusion fusion_of(std::string_view op) {
    const auto* const found = std::ranges::find_if(kFusions, [&](const Fusion& each) { return among(op, each.ops); });
    return found != kFusions.end() ? *found : Fusion();
}

class FusionFinder {
public:
    FusionFinder(const Flow& flow, const std::vector<RuntimeNode>& nodes, std::vector<Match>& matches)
        : flow_(flow), nodes_(nodes), matches_(matches), places_(flow.sites().size()) {
        link_sites();
        for (std::uint32_t turn = 0; turn < matches.size(); ++turn) {
            if (const SiteId site = matches[turn].site; site != kNone && places_[site].owner == kNone) {
                places_[site].owner = turn;
                scopes_that_ran_.insert(flow.sites()[site].scope);
            }
        }
    }

    void find() {
        for (std::uint32_t turn = 0; turn < matches_.size(); ++turn) {
            if (matches_[turn].site != kNone && places_[matches_[turn].site].owner == turn) {
                take_tail(turn);
                take_siblings(turn);
            }
        }
        index_silent_sites();
        for (std::uint32_t turn = 0; turn < matches_.size(); ++turn) {
            if (matches_[turn].site == kNone && !is_copy(nodes_[turn])) {
                place_by_order(turn);
            }
        }
        take_feeders();
        list_replaced();
    }

private:
    struct Place {
        std::vector<SiteId> readers;
        bool is_read_outside = false;
        bool varies = false;          ///< it depends on an input, so the runtime cannot have folded it
        std::uint32_t owner = kNone;  ///< the turn of the runtime's node that does its work
        std::int64_t after = -1;      ///< the last turn that it has to wait for
        std::int64_t before = kNone;  ///< the first turn that needs it
    };
    /// Silent sites by the turn that they wait for. Of equal ones, the earliest in the graph comes last.
    using Waiting = std::set<std::pair<std::int64_t, std::int64_t>>;

    void link_sites() {
        for (SiteId site = 0; site < places_.size(); ++site) {
            for (const ValueId input : flow_.node(site).inputs) {
                if (input == kNone) {
                    continue;
                }
                const ValueKind kind = flow_.scope(site).value(input).kind;
                const SiteId maker = kind == ValueKind::Result ? flow_.slots()[flow_.slot(site, input)].site : kNone;
                places_[site].varies |= maker != kNone ? places_[maker].varies : kind == ValueKind::Input;
                if (maker != kNone && (places_[maker].readers.empty() || places_[maker].readers.back() != site)) {
                    places_[maker].readers.push_back(site);
                }
            }
            if (flow_.sites()[site].index + 1 == flow_.scope(site).graph().nodes.size()) {
                note_outputs(site);
            }
        }
    }

    void note_outputs(SiteId last) {
        const Graph& graph = flow_.scope(last).graph();
        for (const ValueId output : graph.outputs) {
            const SiteId maker =
                graph.producer(output) != nullptr ? flow_.slots()[flow_.slot(last, output)].site : kNone;
            if (maker != kNone) {
                places_[maker].is_read_outside = true;
            }
        }
    }

    bool is_silent(SiteId site) const {
        return places_[site].owner == kNone && places_[site].varies && flow_.node(site).bodies.empty() &&
               scopes_that_ran_.contains(flow_.sites()[site].scope);
    }

    bool has_other_op(std::uint32_t turn) const { return flow_.node(matches_[turn].site).op != nodes_[turn].op; }

    void take_tail(std::uint32_t turn) {
        const std::vector<std::string_view> tail = split(fusion_of(nodes_[turn].op).tail, ' ');
        SiteId site = matches_[turn].site;
        auto step = std::ranges::find(tail, flow_.node(site).op);
        while (step != tail.end() && places_[site].readers.size() == 1 && !places_[site].is_read_outside) {
            site = places_[site].readers[0];
            step = is_silent(site) ? std::find(step + 1, tail.end(), flow_.node(site).op) : tail.end();
            if (step != tail.end()) {
                places_[site].owner = turn;
            }
        }
    }

    /// One Split takes the place of several Slices or Gathers of a value.
    void take_siblings(std::uint32_t turn) {
        constexpr std::size_t kMostReaders = 256;
        const SiteId first = matches_[turn].site;
        const Node& node = flow_.node(first);
        if (nodes_[turn].op != "Split" || !has_other_op(turn) || node.inputs.empty() || node.inputs[0] == kNone) {
            return;
        }
        const std::span<const Flow::SlotId> readers = flow_.readers(flow_.slot(first, node.inputs[0]));
        for (const Flow::SlotId slot : readers.first(std::min(readers.size(), kMostReaders))) {
            const SiteId site = flow_.slots()[slot].site;
            if (site != kNone && is_silent(site) && among(flow_.node(site).op, "Slice Gather")) {
                places_[site].owner = turn;
            }
        }
    }

    void index_silent_sites() {
        for (const Place& place : places_) {
            const std::int64_t done = place.owner != kNone ? place.owner : place.after;
            for (const SiteId reader : place.readers) {
                places_[reader].after = std::max(places_[reader].after, done);
            }
        }
        for (auto site = static_cast<SiteId>(places_.size()); site-- > 0;) {
            Place& place = places_[site];
            for (const SiteId reader : place.readers) {
                const Place& next = places_[reader];
                // A runtime can know a shape without the value.
                if (next.owner != kNone || !flow_.definition(reader).has(Trait::GivesShape)) {
                    place.before = std::min<std::int64_t>(place.before, next.owner != kNone ? next.owner : next.before);
                }
            }
            if (is_silent(site)) {
                silent_[flow_.node(site).op].emplace(place.after, -std::int64_t{site});
            }
        }
    }

    /// Of the sites that could have run at this turn, the one that became ready last, as the runtime goes depth first.
    std::optional<Waiting::value_type> ready_at(const Waiting& waiting, std::int64_t turn) const {
        constexpr int kMostLooks = 64;
        auto candidate = waiting.lower_bound({turn, -std::int64_t{kNone}});
        for (int look = 0; look < kMostLooks && candidate != waiting.begin(); ++look) {
            --candidate;
            const auto site = static_cast<SiteId>(-candidate->second);
            if (is_silent(site) && places_[site].before > turn) {
                return *candidate;
            }
        }
        return std::nullopt;
    }

    void place_by_order(std::uint32_t turn) {
        const std::string& op = nodes_[turn].op;
        std::vector<std::string_view> cores = split(fusion_of(op).cores, ' ');
        for (std::size_t start = 0; start < op.size(); ++start) {
            cores.push_back(std::string_view(op).substr(start));  // as Softmax is for BiasSoftmax
        }
        std::optional<Waiting::value_type> best;
        for (const std::string_view core : cores) {
            if (const auto waiting = silent_.find(core); waiting != silent_.end()) {
                best = std::max(best, ready_at(waiting->second, turn));
            }
        }
        if (best) {
            const auto site = static_cast<SiteId>(-best->second);
            silent_[flow_.node(site).op].erase(*best);
            matches_[turn].site = site;
            places_[site].owner = turn;
            take_tail(turn);
        }
    }

    /// MatMulNBits keeps its name and its op whether it takes the bias or leaves it to a BiasGelu.
    bool is_bias_of_gelu(SiteId site) const {
        const Place& place = places_[site];
        const auto runs_as = [&](const Place& of, std::string_view op) {
            return of.owner != kNone && nodes_[of.owner].op == op;
        };
        return runs_as(place, "MatMulNBits") && matches_[place.owner].site != site && !place.readers.empty() &&
               runs_as(places_[place.readers[0]], "BiasGelu");
    }

    void take_feeders() {
        for (auto site = static_cast<SiteId>(places_.size()); site-- > 0;) {
            Place& place = places_[site];
            if ((!is_silent(site) && !is_bias_of_gelu(site)) || place.is_read_outside || place.readers.empty()) {
                continue;
            }
            const std::uint32_t turn = places_[place.readers[0]].owner;
            const auto is_inside = [&](SiteId reader) { return places_[reader].owner == turn; };
            if (turn != kNone && has_other_op(turn) && std::ranges::all_of(place.readers, is_inside)) {
                place.owner = turn;
            }
        }
    }

    void list_replaced() {
        for (SiteId site = 0; site < places_.size(); ++site) {
            if (places_[site].owner != kNone) {
                matches_[places_[site].owner].replaced.push_back(site);
            }
        }
        for (std::uint32_t turn = 0; turn < matches_.size(); ++turn) {
            Match& match = matches_[turn];
            if (match.replaced.size() == 1 && !has_other_op(turn)) {
                match.replaced.clear();
            }
            const auto product = std::ranges::find_if(
                match.replaced, [&](SiteId site) { return flow_.definition(site).kind == OpKind::LinearAlgebra; });
            match.site = product != match.replaced.end() ? *product : match.site;
        }
    }

    const Flow& flow_;
    const std::vector<RuntimeNode>& nodes_;
    std::vector<Match>& matches_;
    std::vector<Place> places_;  ///< by site
    std::set<std::uint32_t> scopes_that_ran_;
    std::map<std::string_view, Waiting> silent_;  ///< by op
};

}  // namespace

bool may_stand_for(std::string_view runtime_op, std::string_view file_op) {
    return runtime_op == file_op ||
           !among(runtime_op, "Reshape Transpose Cast ReorderInput ReorderOutput QuantizeLinear DequantizeLinear");
}

void find_fusions(const Flow& flow, const std::vector<RuntimeNode>& nodes, std::vector<Match>& matches) {
    FusionFinder(flow, nodes, matches).find();
}

}  // namespace opscope::ort
