#pragma once

#include <bitset>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "analysis/cost.h"
#include "analysis/variables/times.h"
#include "diagram/hierarchy.h"
#include "graph/agreement.h"
#include "graph/change.h"
#include "graph/finding.h"
#include "graph/profile.h"

namespace opscope {

/// What is marked on a graph.
struct Overlay {
    std::vector<Finding> findings;
    std::shared_ptr<const Profile> profile;  ///< may be null
    /// Present when the graph is the merged one of a Comparison.
    std::optional<std::vector<ChangeMark>> changes;
    /// Printable lines that say what a comparison found.
    std::vector<std::string> summary;
    /// How far the graph's numbers are from those of another run. May be null.
    std::shared_ptr<const Agreement> agreement;
    /// In a comparison of PyMC models, the variables that were edited.
    std::vector<VariableChange> variables;
};

/// The overlay at one element. A group sums up what is inside it.
struct Marks {
    const NodeProfile* profile = nullptr;
    bool is_timed = false;
    double seconds = 0;           ///< in one call of the graph
    double gradient_seconds = 0;  ///< of a variable, the part that its gradient takes
    std::int64_t bytes = 0;
    bool on_host = false;
    bool on_device = false;
    bool falls_back = false;
    std::uint32_t findings = 0;  ///< those that first show here
    /// Of all findings that show here, the first and the last in the overlay's list.
    std::uint32_t first_finding = kNone;
    std::uint32_t last_finding = 0;
    std::bitset<8> listed_findings;  ///< which of the first few show here
    Severity severity = Severity::Note;
    const ChangeMark* change = nullptr;
    std::uint32_t changes = 0;
    std::uint32_t edits = 0;  ///< the changes that did not follow from another
    /// The same for elements with findings and changes of the same kinds at the same ops.
    std::uint64_t pattern = 0;
    std::int64_t parameters = 0;
    double multiply_adds = 0;  ///< for the sizes that the costs assume
    /// Of the float results here, the one with the largest magnitude. Null unless the profile has ranges.
    const ValueRange* range = nullptr;
    bool is_finite = true;
    /// Of the values here that have a partner in another run, the last to be computed. May be null.
    const PartnerError* error = nullptr;

    bool has_finding() const { return first_finding != kNone; }
    /// Adds what lies inside it or beside it. `is_inside` says that a time of its own covers that of the other.
    void add(const Marks& other, bool is_inside);
};

/// A graph with its overlay: all that a picture or the window shows. It never changes, so threads may share it.
class Subject {
public:
    Subject(std::shared_ptr<const Model> model, Overlay overlay, Style style = Style::Cards);
    /// The same graph under another overlay; elements keep their ids.
    Subject(const Subject& other, Overlay overlay);
    /// The same graph and overlay in another style.
    Subject(const Subject& other, Style style) : Subject(other.model_, other.overlay_, style) {}
    Subject(const Subject&) = delete;
    Subject& operator=(const Subject&) = delete;

    const Model& model() const { return *model_; }
    const Hierarchy& hierarchy() const { return *hierarchy_; }
    const Overlay& overlay() const { return overlay_; }
    const Marks& marks(ElementId id) const { return marks_[id]; }
    /// The sum over the whole graph. Its time includes the copies between host and device.
    const Marks& total() const { return marks_.back(); }
    /// Null in a comparison.
    const Costs* costs() const { return costs_ ? &*costs_ : nullptr; }
    /// The copy that a run made on this connection, or null.
    const TransferProfile* transfer_on(const Connection& connection) const;
    /// A part of the time of a call, from 0 to 100.
    double percent_of(double seconds) const { return call_seconds_ > 0 ? 100 * seconds / call_seconds_ : 0; }
    double percent_of_time(const Marks& marks) const { return percent_of(marks.seconds); }
    double percent_of_time(ElementId id) const { return percent_of_time(marks(id)); }
    /// Whether it is float64 in a graph that also has narrower floats; only then is that worth pointing out.
    bool stands_out(const Value& value) const;

private:
    void mark_nodes();
    void mark_findings();
    void mark_changes();
    void mark_costs();
    void mark_times();
    void mark_ranges();
    void mark_errors();
    void mark_transfers();
    void mark_variable(ElementId id, const std::vector<VariableTime>& times);
    void sum_up();

    std::shared_ptr<const Model> model_;
    std::shared_ptr<const Hierarchy> hierarchy_;
    Overlay overlay_;
    std::optional<Costs> costs_;
    std::vector<Marks> marks_;
    std::deque<ChangeMark> variable_changes_;
    std::map<std::pair<ElementId, std::uint32_t>, const TransferProfile*> transfers_;
    double call_seconds_ = 0;
    bool has_narrow_floats_ = false;
};

/// What a time over all of the profile's calls is in one of them.
double per_call(const Profile& profile, double seconds);

/// Where the times come from, such as "recorded by the framework: 1.2 ms a call, 200 calls".
std::string profile_caption(const Profile& profile);

/// "-3 to 250 · float16 ×262". The marks must have a range.
std::string range_caption(const Marks& marks);

/// "error 0.012". The marks must have an error.
std::string error_caption(const Marks& marks);

/// "added", "removed", "changed" or "followed".
std::string_view change_kind_name(ChangeKind kind);
/// "added", "removed", or what differs.
std::string change_text(const ChangeMark& change);

}  // namespace opscope
