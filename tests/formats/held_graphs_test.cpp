#include <algorithm>

#include "analysis/check.h"
#include "analysis/diff.h"
#include "formats/load.h"
#include "formats/yaml/yaml_graph.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/paths.h"

using namespace opscope;
using namespace opscope::testing;

/// The files come from tests/data/make_held_graphs.py.
class HeldGraphsTest : public QObject {
    Q_OBJECT

    static Model fixture(const std::string& name) { return load(data_path("pickles/" + name)); }
    static Model through_yaml(const Model& model) { return load_bytes(Bytes::own(write_yaml(model).text), "a.yaml"); }

    static const Node& maker_of_output(const Model& model, std::size_t position) {
        return *model.top().producer(model.top().outputs.at(position));
    }

    /// The kind and the name of each body, and its last op.
    static std::string bodies_of(const Model& model, const Node& node) {
        return join(node.bodies, "; ", [&](const Body& body) {
            const Node& last = model.graph_of(body).nodes.back();
            const std::string_view op = last.op == "Elemwise" ? last.attributes.peek_text("scalar_op") : last.op;
            return join(std::vector{kBodyKeys[static_cast<std::size_t>(body.kind)], {body.name}, op}, " ");
        });
    }

private slots:
    void a_conditional_has_its_true_branch_first() {
        for (const Model& model :
             {fixture("lazy_if.pkl"), fixture("lazy_if.txt"), through_yaml(fixture("lazy_if.pkl"))}) {
            COMPARE_TEXT(bodies_of(model, maker_of_output(model, 1)),
                         "branch true_branch Sin; branch false_branch Exp");
        }
    }

    void a_leak_inside_a_branch_is_found() {
        const Model clean = fixture("lazy_if.pkl");
        const Model leaky = fixture("lazy_if_leak.pkl");
        QVERIFY(!contains(join(check(clean), " ", &Finding::rule), "float64-source"));
        VERIFY_CONTAINS(join(check(leaky), " ", &Finding::rule), "float64-source");
        QVERIFY(!diff(clean, leaky).changes.empty());
    }

    void an_objective_is_not_a_plain_call() {
        for (const std::string name : {"minimize.pkl", "minimize.txt", "root.pkl"}) {
            for (const Model& model : {fixture(name), through_yaml(fixture(name))}) {
                const Node& solver = maker_of_output(model, 0);
                QCOMPARE(solver.bodies.size(), 1U);
                COMPARE_TEXT(solver.bodies[0].name, "fgraph");
            }
        }
    }

    void an_older_file_does_not_make_it_one() {
        const Model model = graph_from(R"(
            inputs: {x: "float64[]"}
            nodes: [{out: y, op: RootOp, in: [x], type: "float64[]", call: equations}]
            outputs: [y]
            graphs: {equations: {inputs: {x: "float64[]"}, outputs: [x]}})");
        COMPARE_TEXT(model.top().nodes[0].bodies.at(0).name, "fgraph");
    }

    void a_users_op_shows_every_graph_in_it() {
        for (const Model& model : {fixture("own_ops.pkl"), through_yaml(fixture("own_ops.pkl"))}) {
            COMPARE_TEXT(bodies_of(model, model.top().nodes.at(0)), "call  Add");
            VERIFY_CONTAINS(bodies_of(model, model.top().nodes.at(1)),
                            "call stages[0] Exp; call stages[1] Sin; call by_name[last] Cos");
        }
    }

    void an_object_in_a_users_op_is_compared() {
        const Model model = fixture("own_ops.pkl");
        QVERIFY(diff(model, through_yaml(model)).changes.empty());
        QVERIFY(!diff(model, fixture("own_ops_stricter.pkl")).changes.empty());
    }
};

QTEST_APPLESS_MAIN(HeldGraphsTest)
#include "held_graphs_test.moc"
