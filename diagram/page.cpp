#include "diagram/page.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "diagram/contents.h"
#include "diagram/sheet.h"

namespace opscope {
namespace {

/// With more, a page is no longer taken in at a glance.
constexpr std::size_t kComfortableCards = 64;
constexpr std::size_t kMostCards = 110;
/// A graph with no more ops is shown whole if it fits.
constexpr std::size_t kSmallGraph = 24;
/// A named module with no more ops, and no other inside it, reads best as one card.
constexpr std::size_t kSmallModule = 14;
/// Up to so many helpers or small modules with a finding or an edit are shown in detail.
constexpr std::size_t kFewMarked = 4;
constexpr double kLeastShare = 0.025;
constexpr double kDepthDiscount = 0.7;
constexpr double kHotPercent = 10;
/// How far an overview may be shrunk to fit a screen; the second is for findings, edits and small graphs.
constexpr double kComfortableScale = 0.7;
constexpr double kLegibleScale = 0.58;
constexpr double kDraftEffort = 0.02;
/// Each draft passes over all elements, so a large graph gets fewer.
constexpr std::size_t kElementsInAllDrafts = 3'000'000;
constexpr std::size_t kFewestDrafts = 30;
constexpr std::size_t kMostDrafts = 120;

bool fits_page(const Diagram& diagram) {
    const Size size = sheet_size(diagram);
    return size.width <= kPage.width && size.height <= kPage.height;
}

bool is_marked(const Marks& marks) {
    return marks.edits > 0 || marks.has_finding();
}

class Pager {
public:
    Pager(const std::shared_ptr<const Subject>& subject, std::optional<Size> screen, const Progress& progress)
        : subject_(subject),
          hierarchy_(subject->hierarchy()),
          screen_(screen),
          progress_(progress),
          drafts_left_(
              std::clamp(kElementsInAllDrafts / (hierarchy_.elements.size() + 1), kFewestDrafts, kMostDrafts)) {}

    Diagram run(View view) {
        view.is_open.resize(hierarchy_.elements.size());
        view.is_apart.resize(hierarchy_.elements.size());
        page_ = laid_out(describe(subject_, view), kDraftEffort);
        is_small_ = main_ops(hierarchy_, kNone).size() <= kSmallGraph;
        set_apart_what_stands_out(view);
        try_view(view, kMostCards);
        view = page_.view;
        unfold(hierarchy_, kNone, view);
        try_view(view, kComfortableCards / 2);
        if (page_.view.color == ColorBy::Error) {
            show_each_layer();
        }
        while (drafts_left_ > 0) {
            const std::optional<Candidate> next = best_candidate();
            if (!next) {
                break;
            }
            try_to_unfold(*next);
        }
        Diagram polished = laid_out(page_, 1);
        return fits_page(polished) ? std::move(polished) : squeezed();
    }

private:
    struct Candidate {
        ElementId group = kNone;
        bool is_marked = false;
        bool leads = false;  ///< a finding first shows in it; others only share its cause
        double share = 0;
    };

    Diagram laid_out(Diagram diagram, double effort) const {
        LayoutGraph graph = layout_graph(diagram);
        graph.effort = effort;
        diagram.layout = lay_out(graph, progress_);
        return diagram;
    }

    /// Even with all folded, long names side by side can be too wide.
    Diagram squeezed() {
        // A model with too many variables for a page is better large than nameless.
        const std::size_t fewest = hierarchy_.model().statistical ? 32 : 4;
        for (std::size_t characters = 32; characters >= fewest && !fits_page(page_) && !page_.view.focus;
             characters /= 2) {
            for (Edge& edge : page_.edges) {
                edge.label.clear();
            }
            for (Box& box : page_.boxes) {
                for (TextLine& line : box.lines) {
                    line.text = shorten(line.text, characters);
                }
            }
            page_ = laid_out(std::move(page_), 1);
        }
        return std::move(page_);
    }

    /// A draft that needs no smaller scale than the present page costs the reader nothing.
    bool fits_screen(const Diagram& draft, double least_scale) const {
        if (!screen_) {
            return true;
        }
        const auto scale_of = [screen = *screen_](Size size) {
            return std::min(screen.width / (size.width + 1), screen.height / (size.height + 1));
        };
        return scale_of(draft.layout.size) >= std::min(least_scale, scale_of(page_.layout.size));
    }

    bool try_view(const View& view, std::size_t most_cards) {
        if (view.is_open == page_.view.is_open && view.is_apart == page_.view.is_apart) {
            return false;
        }
        progress_.report("Laying out");
        drafts_left_ -= drafts_left_ > 0 ? 1 : 0;
        Diagram draft = choose_boxes(subject_, view);
        const auto is_card = [](const Box& box) { return box.is_element() && box.shape != Shape::Cluster; };
        if (static_cast<std::size_t>(std::ranges::count_if(draft.boxes, is_card)) > most_cards) {
            return false;
        }
        draft = laid_out(describe(std::move(draft)), kDraftEffort);
        if (!fits_page(draft) || !fits_screen(draft, most_cards == kMostCards ? kLegibleScale : kComfortableScale)) {
            return false;
        }
        page_ = std::move(draft);
        return true;
    }

    /// Helpers with findings or edits leave their cards, and a repeat that takes far more time leaves its series.
    void set_apart_what_stands_out(View& view) const {
        std::vector<ElementId> helpers;
        for (ElementId id = 0; id < hierarchy_.elements.size(); ++id) {
            const Element& element = hierarchy_.elements[id];
            const Marks& marks = subject_->marks(id);
            if (element.host != kNone &&
                (marks.findings > 0 || marks.edits > 0 || subject_->percent_of_time(id) > kHotPercent)) {
                helpers.push_back(id);
            }
            if (element.parent != kNone && hierarchy_.elements[element.parent].group == GroupKind::Series) {
                const double others = subject_->marks(element.parent).seconds - marks.seconds;
                const auto count = static_cast<double>(hierarchy_.members(element.parent).size() - 1);
                view.is_apart[id] = view.is_apart[id] || (element.host == kNone && marks.seconds > 3 * others / count &&
                                                          subject_->percent_of_time(id) > kHotPercent);
            }
        }
        for (const ElementId id : helpers.size() <= kFewMarked ? helpers : std::vector<ElementId>()) {
            view.is_apart[id] = true;
        }
    }

    /// Equal layers have unequal errors, so each gets a card if the page has room for that.
    void show_each_layer() {
        View view = page_.view;
        for (ElementId id = 0; id < hierarchy_.elements.size(); ++id) {
            const ElementId parent = hierarchy_.elements[id].parent;
            if (parent != kNone && hierarchy_.elements[parent].group == GroupKind::Series &&
                hierarchy_.elements[id].host == kNone) {
                view.is_apart[id] = true;
                reveal(hierarchy_, id, view);
            }
        }
        try_view(view, kComfortableCards);
    }

    /// Of the time if there is a profile, and otherwise of the arithmetic, the weights and the nodes.
    double share_of(const Box& box) const {
        const Marks& total = subject_->total();
        std::size_t copies = 1;
        for (std::uint32_t at = page_.box_of[box.element]; at != kNone; at = page_.boxes[at].parent) {
            copies *= std::max<std::size_t>(page_.boxes[at].repeats.size(), 1);
        }
        double sum = 0;
        double weights = 0;
        const auto add = [&](double weight, double part, double whole) {
            sum += whole > 0 ? weight * part / whole : 0;
            weights += whole > 0 ? weight : 0;
        };
        add(1, static_cast<double>(copies * hierarchy_.elements[box.element].nodes_inside),
            static_cast<double>(hierarchy_.node_count));
        add(page_.view.color == ColorBy::MultiplyAdds ? 8 : 1, box.marks.multiply_adds, total.multiply_adds);
        add(page_.view.color == ColorBy::Parameters ? 8 : 1, static_cast<double>(box.marks.parameters),
            static_cast<double>(total.parameters));
        add(8, box.marks.seconds, total.seconds);
        return weights > 0 ? sum / weights : 0;
    }

    /// A piece of a list says least while it is folded. A layer with no name says nearly all on its one card.
    double worth_of(const Box& box) const {
        double share = share_of(box);
        // The main blocks come before the inside of any one of them.
        for (std::uint32_t at = box.parent; at != kNone && !page_.subject->overlay().profile;
             at = page_.boxes[at].parent) {
            share *= page_.boxes[at].repeats.empty() ? kDepthDiscount : 1;
        }
        switch (hierarchy_.elements[box.element].group) {
            case GroupKind::Stretch:
            case GroupKind::Wrapper: return 3 * share + kLeastShare;
            case GroupKind::Layer: return subject_->percent_of_time(box.marks) >= kHotPercent ? share : share / 8;
            case GroupKind::Region: return share / 2;
            default: return share;
        }
    }

    bool is_small_module(ElementId id) const {
        const Element& element = hierarchy_.elements[id];
        const bool is_module = element.kind == ElementKind::Scope && element.has_frame() && !element.title.empty();
        const bool is_body = element.parent != kNone && hierarchy_.node_of(element.parent) != nullptr;
        if (!is_module || is_body || element.nodes_inside > 8 * kSmallModule) {
            return false;
        }
        const std::vector<ElementId> ops = main_ops(hierarchy_, id);
        const auto is_heavy = [&](ElementId op) { return hierarchy_.definition_of(op).kind == OpKind::LinearAlgebra; };
        return ops.size() <= kSmallModule && std::ranges::count_if(ops, is_heavy) <= 1 &&
               names_inside(hierarchy_, id).size() <= 1;
    }

    std::optional<Candidate> best_candidate() {
        std::vector<Candidate> candidates;
        std::vector<Candidate> marked_modules;
        for (const Box& box : page_.boxes) {
            if (box.shape != Shape::Folded || given_up_.contains(box.element) || !is_in_focus(box.element)) {
                continue;
            }
            const Element& element = hierarchy_.elements[box.element];
            Candidate candidate{box.element, is_marked(box.marks), box.marks.findings > 0};
            if (element.group == GroupKind::Family || (element.variable != kNone && !page_.view.focus)) {
                continue;
            }
            if (is_small_module(box.element) && !is_small_ && !hierarchy_.model().statistical) {
                if (candidate.is_marked) {
                    marked_modules.push_back(candidate);
                }
                continue;
            }
            candidate.share = worth_of(box);
            // In a comparison, what did not change is only context.
            const bool is_large = candidate.share >= kLeastShare && !subject_->overlay().changes;
            const bool is_one_of_layers = page_.view.color == ColorBy::Error && page_.view.is_apart[box.element];
            const bool is_wanted = is_large || is_small_ || page_.view.focus || page_.boxes.size() < kSmallGraph;
            if (candidate.is_marked || (is_wanted && !is_one_of_layers)) {
                candidates.push_back(candidate);
            }
        }
        if (marked_modules.size() + opened_modules_ <= kFewMarked &&
            std::ranges::none_of(candidates, &Candidate::is_marked) && !marked_modules.empty()) {
            ++opened_modules_;
            return marked_modules.front();
        }
        const auto urgency = [](const Candidate& candidate) {
            return std::tuple(candidate.leads, candidate.is_marked, candidate.share);
        };
        return candidates.empty() ? std::nullopt : std::optional(std::ranges::max(candidates, {}, urgency));
    }

    /// Around a focus on a group, the neighbours stay folded.
    bool is_in_focus(ElementId id) const {
        if (!page_.view.focus) {
            return true;
        }
        for (; id != kNone; id = hierarchy_.elements[id].parent) {
            if (std::ranges::count(*page_.view.focus, id) > 0) {
                return true;
            }
        }
        return false;
    }

    /// Blocks that are built alike look alike, so they unfold together or not at all.
    std::vector<ElementId> look_alikes(const Candidate& candidate) const {
        std::vector<ElementId> groups{candidate.group};
        const std::uint64_t form = hierarchy_.elements[candidate.group].form;
        for (const Box& box : page_.boxes) {
            const Element& element = hierarchy_.elements[box.element];
            if (box.shape == Shape::Folded && box.element != candidate.group && element.form == form && form != 0 &&
                !candidate.is_marked && element.parent == hierarchy_.elements[candidate.group].parent) {
                groups.push_back(box.element);
            }
        }
        return groups;
    }

    void try_to_unfold(const Candidate& candidate) {
        const std::vector<ElementId> groups = look_alikes(candidate);
        given_up_.insert(groups.begin(), groups.end());
        const std::size_t most_cards = candidate.is_marked || is_small_ ? kMostCards : kComfortableCards;
        View whole = page_.view;
        for (const ElementId group : groups) {
            unfold(hierarchy_, group, whole);
        }
        View part = page_.view;
        part.is_open[candidate.group] = true;
        // On the way to a mark or a hot spot, the other pieces of a list wait for their own turn.
        const Element& element = hierarchy_.elements[candidate.group];
        const bool is_on_way =
            element.group == GroupKind::Stretch && (candidate.is_marked || subject_->overlay().profile);
        if (!is_on_way && (try_view(whole, most_cards) || part.is_open == whole.is_open)) {
            return;
        }
        // Pieces without names are worth showing only of something that matters.
        if (candidate.is_marked || !element.has_frame() || candidate.share > 5 * kLeastShare) {
            try_view(part, most_cards);
        }
    }

    std::shared_ptr<const Subject> subject_;
    const Hierarchy& hierarchy_;
    std::optional<Size> screen_;
    const Progress& progress_;
    std::size_t drafts_left_;
    bool is_small_ = false;
    Diagram page_;
    std::set<ElementId> given_up_;  ///< the groups that have been tried
    std::size_t opened_modules_ = 0;
};

}  // namespace

Diagram make_page(const std::shared_ptr<const Subject>& subject, View view, const Progress& progress) {
    return Pager(subject, std::nullopt, progress).run(std::move(view));
}

Diagram make_overview(const std::shared_ptr<const Subject>& subject, View view, Size screen, const Progress& progress) {
    return Pager(subject, screen, progress).run(std::move(view));
}

}  // namespace opscope
