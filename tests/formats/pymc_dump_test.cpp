#include <cmath>

#include "exec/run.h"
#include "formats/npz.h"
#include "formats/yaml/yaml_graph.h"
#include "graph/statistical_model.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/paths.h"

using namespace opscope;
using namespace opscope::testing;

/// The files come from tests/data/make_pymc_models.py.
class PymcDumpTest : public QObject {
    Q_OBJECT

    static Model fixture(const std::string& name) { return load(data_path("pymc/" + name + ".yaml")); }

    static std::string refusal_of_variables(const std::string& variables) {
        return refusal("opscope: 2\nmodel: {variables: {" + variables + "}}\ninputs: {x: float64}\noutputs: [x]\n");
    }

    static std::string refusal_of_node(const std::string& keys) {
        return refusal("opscope: 2\ninputs: {x: float64}\nnodes: [{out: y, op: Own, in: [x], type: float64, " + keys +
                       "}]\noutputs: [y]\n");
    }

private slots:
    void the_variables_are_those_of_the_script() {
        const Model model = fixture("shops");
        const StatisticalModel& shops = *model.statistical;
        COMPARE_TEXT(join(shops.variables, " ", &ModelVariable::name),
                     "spread level slope price expected penalty noise sold");
        const ModelVariable& sold = *shops.find("sold");
        QCOMPARE(sold.role, VariableRole::Observed);
        COMPARE_TEXT(sold.distribution + " " + join(sold.parameters, " ", &VariableParameter::name), "Normal mu sigma");
        COMPARE_TEXT(join(sold.parents, " "), "expected noise");
        COMPARE_TEXT(sold.axes.at(0).name, "sale");
        QCOMPARE(sold.axes.at(0).size, 24);
        QCOMPARE(sold.observations->real_at(7), 3.0);
        VERIFY_CONTAINS(model.source(sold.trace)->text, "pm.Normal(\"sold\"");
        COMPARE_TEXT(shops.find("expected")->parameters.at(0).text, "level[array(24)] + slope * price");
        COMPARE_TEXT(shops.find("spread")->transform, "log");
    }

    void a_dump_runs_as_pymc_does_and_survives_conversion_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"shops", "shops_compiled", "shops_wider"}) {
            QTest::newRow(name) << name;
        }
    }

    void a_dump_runs_as_pymc_does_and_survives_conversion() {
        QFETCH(QString, name);
        const Model model = fixture(name.toStdString());
        std::vector<double> found;
        for (const Array& output : run(model, {.calls = 1}).outputs) {
            for (std::int64_t at = 0; at < output.size(); ++at) {
                found.push_back(output.real_at(at));
            }
        }
        std::size_t compared = 0;
        for (const NamedArray& truth : read_arrays(data_path("pymc/" + name.toStdString() + ".truth.npz"))) {
            for (std::int64_t at = 0; at < truth.array.size(); ++at) {
                QVERIFY(std::abs(found.at(compared++) - truth.array.real_at(at)) < 1e-9);
            }
        }
        QCOMPARE(compared, found.size());
        for (const Node& node : model.top().nodes) {
            QVERIFY(model.statistical->owner_of(node.scope) != nullptr);
        }

        const std::string text = write_yaml(model).text;
        const Model copy = load_bytes(Bytes::own(text), "copy.yaml");
        COMPARE_TEXT(write_yaml(copy).text, text);
        QCOMPARE(copy.statistical->variables.size(), model.statistical->variables.size());
        for (std::size_t at = 0; at < model.top().nodes.size(); ++at) {
            QVERIFY(copy.top().nodes[at].shares == model.top().nodes[at].shares);
        }
    }

    void only_a_file_with_the_new_keys_has_the_new_version() {
        QVERIFY(write_yaml(fixture("shops")).text.starts_with("opscope: 2\n"));
        QVERIFY(write_yaml(load(data_path("released/78fd5a8/theano.yaml"))).text.starts_with("opscope: 1\n"));
    }

    void the_largest_share_is_the_scope() {
        const Model model = graph_from(R"(
            inputs: {x: float64}
            nodes: [{out: y, op: Own, in: [x], type: float64, shares: {a/density: 0.25, b/gradient: 0.75}}]
            outputs: [y])");
        COMPARE_TEXT(model.top().nodes[0].scope, "b/gradient");
        QCOMPARE(model.top().nodes[0].shares.at(1).share, 0.25);
    }

    void bad_keys_are_refused_with_their_place() {
        VERIFY_CONTAINS(refusal_of_variables("a: {role: hidden}"), "line 2, column 31: the role is one of free,");
        VERIFY_CONTAINS(refusal_of_variables("a: {role: free, parents: [a]}"), "'a' is not among the variables before");
        VERIFY_CONTAINS(refusal_of_variables("a: {role: free, axes: [-1]}"), "cannot be negative");
        VERIFY_CONTAINS(refusal_of_variables("a: {role: free, parameters: [mu]}"), "a parameter is [name, text");
        VERIFY_CONTAINS(refusal_of_node("shares: {a: 0.5, b: 0.1}"), "sum to 1");
        VERIFY_CONTAINS(refusal_of_node("shares: {a: .nan, b: 1}"), "a share is a number above 0");
        VERIFY_CONTAINS(refusal_of_node("recorded: {in: [], out: [], seconds: 1}"), "but the recording has 0");
        VERIFY_CONTAINS(refusal_of_node("recorded: {in: [{type: int8, data: 1}], out: [null], seconds: 1}"),
                        "does not fit the value's type");
        VERIFY_CONTAINS(refusal_of_node("recorded: {in: [null], out: [null], seconds: -1}"), "not negative");
    }
};

QTEST_APPLESS_MAIN(PymcDumpTest)
#include "pymc_dump_test.moc"
