#include "analysis/describe.h"
#include "analysis/recorded_placement.h"
#include "analysis/rules/rule.h"

namespace opscope {
namespace {

std::vector<Finding> find_unplaced_graph(const RuleContext& context) {
    if (context.unplaced == kNone) {
        return {};
    }
    Finding finding = finding_at(context.flow, context.unplaced);
    finding.severity = Severity::Note;
    finding.message =
        "this graph reads GPU variables but has not been compiled, so its nodes are not placed yet and fallbacks to "
        "the host cannot be seen";
    finding.hint = "save the function that theano.function returns, and check that";
    return {finding};
}

}  // namespace

const Rule kNotPlaced{
    "not-placed",
    Severity::Note,
    "The graph reads GPU variables, but the framework has not yet decided where its nodes run.",
    "Theano builds every node for the host, and moves nodes to the GPU when it compiles a function. Until then the "
    "copies in the graph say nothing, so the rules about fallbacks and transfers stay silent.",
    "pickle.dump(cost, file)  # a variable, not a compiled function",
    "Save the compiled function: pickle.dump(theano.function([x], cost), file).",
    find_unplaced_graph};

}  // namespace opscope
