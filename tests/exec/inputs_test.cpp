#include <cmath>
#include <set>

#include "tests/exec/runs.h"

using namespace opscope;
using namespace opscope::testing;

class InputsTest : public QObject {
    Q_OBJECT

    /// (x · w)[arange(len(y)), y], as a classifier's loss has it.
    static Model classifier() {
        return graph_from(R"(
            inputs: {x: "float32[?,?]", y: "int32[?]", w: {type: "float32[?,?]", shared: true, shape: [7, 3], digest: "0"}}
            constants: {zero: {type: int8, data: 0}, one: {type: int8, data: 1}}
            nodes:
              - {out: scores, op: Dot, in: [x, w], type: "float32[?,?]"}
              - {out: n, op: Shape_i, in: [y], type: int64, attrs: {i: 0}}
              - {out: rows, op: ARange, in: [zero, n, one], type: "int64[?]"}
              - {out: picked, op: AdvancedSubtensor, in: [scores, rows, y], type: "float32[?]"}
            outputs: [picked, y, x])");
    }

    static std::vector<double> draws(const std::string& op, const std::string& parameters, std::uint64_t seed = 0) {
        const std::vector<std::string_view> values = split(parameters, ' ');
        std::string constants;
        std::string names;
        for (std::size_t at = 0; at < values.size(); ++at) {
            constants += ", p" + std::to_string(at) + ": {type: float64, data: " + std::string(values[at]) + "}";
            names += ", p" + std::to_string(at);
        }
        const Model model =
            graph_from("inputs: {rng: {type: rng, shared: true}}\nconstants: {size: {type: 'int64[1]', data: [40000]}" +
                       constants + "}\nnodes: [{out: [next, y], op: " + op + ", in: [rng, size" + names +
                       "], type: [rng, 'float64[?]'], attrs: {signature: '->'}}]\noutputs: [y]\n");
        return Attribute(run(model, {.seed = seed, .calls = 1}).outputs[0]).as_reals();
    }

private slots:
    void only_what_is_unknown_is_guessed() {
        const std::vector<ShapeRequest> requests = missing_shapes(classifier());
        QCOMPARE(requests.size(), 1U);
        const Profile profile = run(classifier(), {.calls = 1}).profile;
        COMPARE_TEXT(profile.guessed_sizes, "x=64×7");
        VERIFY_CONTAINS(profile.notes.at(0), "--shape x=64,7");
        COMPARE_TEXT(run(classifier(), {.shapes = {{"x", {5, 7}}, {"y", {5}}}, .calls = 1}).profile.guessed_sizes, "");
    }

    /// 4 filters of 3 by 3 and a pooling by 2 make 4 · 5 · 5 numbers of a side of 12. No image makes 102.
    void a_guessed_image_suits_the_dense_layer() {
        const auto network = [](const std::string& features) {
            return graph_from(R"(
            inputs: {images: "float32[?,?,?,?]"}
            constants:
              filters: {type: "float32[4,1,3,3]", fill: 1}
              w: {type: "float32[)" +
                              features + R"(,10]", fill: 1}
              two: {type: "int64[2]", data: [2, 2]}
              none: {type: "int64[2]", data: [0, 0]}
              rest: {type: int64, data: -1}
            nodes:
              - {out: maps, op: CorrMM, in: [images, filters], type: "float32[?,?,?,?]", attrs: {border_mode: valid}}
              - {out: pooled, op: Pool, in: [maps, two, two, none], type: "float32[?,?,?,?]"}
              - {out: batch, op: Shape_i, in: [images], type: int64, attrs: {i: 0}}
              - {out: shape, op: MakeVector, in: [batch, rest], type: "int64[2]"}
              - {out: rows, op: Reshape, in: [pooled, shape], type: "float32[?,?]"}
              - {out: y, op: Dot22, in: [rows, w], type: "float32[?,?]"}
            outputs: [y])");
        };
        COMPARE_TEXT(run(network("100"), {.calls = 1}).profile.guessed_sizes, "images=64×1×12×12");
        COMPARE_TEXT(failure_of(network("100"), {.shapes = {{"images", {64, 1, 12, 12}}}, .calls = 1}), "(ran)");
        VERIFY_CONTAINS(failure_of(network("102")), "No guess was found that fits");
    }

    void generated_indices_cover_their_axis_and_no_more() {
        const RunResult result = run(classifier(), {.shapes = {{"x", {200, 7}}}, .calls = 1});
        const std::vector<std::int64_t> labels = result.outputs[1].integers();
        QCOMPARE(labels.size(), 200U);
        QCOMPARE(std::set(labels.begin(), labels.end()), (std::set<std::int64_t>{0, 1, 2}));
        VERIFY_CONTAINS(result.profile.notes.back(), "x float32[200,7], y int32[200], w float32[7,3]");
    }

    void the_seed_decides_the_inputs() {
        const auto generated = [](std::uint64_t seed) {
            return run(classifier(), {.shapes = {{"x", {4, 7}}}, .seed = seed, .calls = 1}).outputs[2];
        };
        QVERIFY(generated(1) == generated(1));
        QVERIFY(generated(1) != generated(2));
    }

    void data_follows_the_name_of_an_input_and_not_its_place() {
        const auto value_of_b = [](const std::string& inputs) {
            return run(graph_from("inputs: {" + inputs + "}\noutputs: [b]"), {.calls = 1}).outputs[0];
        };
        QVERIFY(value_of_b("b: 'float32[4]'") == value_of_b("a: 'float32[4]', b: 'float32[4]'"));
    }

    void draws_follow_the_name_of_a_node_and_not_its_place() {
        const auto outputs = [](const std::string& first) {
            const std::string draw = ", op: RandomNormal, in: [], attrs: {shape: [4]}}";
            return run(graph_from("family: onnx\nopsets: {\"\": 17}\noutputs: [a, b]\nnodes: [{out: " + first + draw +
                                  ", {out: " + (first == "a" ? "b" : "a") + draw + "]"),
                       {.calls = 1})
                .outputs;
        };
        QVERIFY(outputs("a") == outputs("b"));
        QVERIFY(outputs("a")[0] != outputs("a")[1]);
    }

    void an_integer_that_is_used_as_a_size_gets_that_size() {
        const Model model = graph_from(R"(
inputs: {n: int64, x: "float32[5]"}
constants: {zero: {type: float32, data: 0}}
nodes:
  - {out: zeros, op: Alloc, in: [zero, n], type: "float32[?]"}
  - {out: y, op: Dot, in: [zeros, x]}
outputs: [n, y])");
        QCOMPARE(run(model, {.calls = 1}).outputs[0].integer_at(0), 5);
    }

    void a_mask_is_guessed_to_cover_the_past_and_the_input() {
        const Model model = graph_from(R"(family: onnx
opsets: {"": 17}
inputs: {x: "float32[batch,seq]", past: "float32[batch,past]", mask: "float32[batch,total]"}
nodes: [{out: all, op: Concat, in: [past, x], attrs: {axis: 1}}, {out: y, op: Add, in: [all, mask]}]
outputs: [mask])");
        const RunOptions options{.shapes = {{"past", {1, 3}}, {"seq", {4}}}, .calls = 1};
        QCOMPARE(run(model, options).outputs[0].shape(), (std::vector<std::int64_t>{1, 7}));
    }

    void slices_imply_the_length_of_a_joined_input() {
        QVERIFY(missing_shapes(graph_from(R"(
            inputs: {all: "float64[?]"}
            constants: {two: {type: int64, data: 2}, shape: {type: "int64[2]", data: [3, 4]}}
            nodes:
              - {out: rest, op: Subtensor, in: [all, two], type: "float64[?]", attrs: {idx_list: ["?:"]}}
              - {out: y, op: Reshape, in: [rest, shape], type: "float64[?,?]"}
            outputs: [y])"))
                    .empty());
    }

    void inputs_that_do_not_fit_are_refused() {
        const auto refusal_of = [](const NamedArray& given) { return failure_of(classifier(), {.inputs = {given}}); };
        VERIFY_CONTAINS(refusal_of(named("x", DType::Float32, {2}, {1, 2})), "cannot have shape (2)");
        VERIFY_CONTAINS(refusal_of(named("y", DType::Float32, {1}, {0.5})), "cannot hold the float32 values");
        VERIFY_CONTAINS(refusal_of(named("labels", DType::Int32, {1}, {0})), "no input 'labels'");
        VERIFY_CONTAINS(failure_of(classifier(), {.shapes = {{"z", {1}}}}), "no input 'z'");
    }

    void distributions_have_their_moments_data() {
        QTest::addColumn<QString>("parameters");
        QTest::addColumn<double>("mean");
        QTest::addColumn<double>("variance");
        QTest::newRow("UniformRV") << "1 4" << 2.5 << 0.75;
        QTest::newRow("NormalRV") << "-1 2" << -1.0 << 4.0;
        QTest::newRow("ExponentialRV") << "2" << 2.0 << 4.0;
        QTest::newRow("GammaRV") << "3 2" << 6.0 << 12.0;
        QTest::newRow("InvGammaRV") << "9 8" << 1.0 << 1.0 / 7;
        QTest::newRow("BetaRV") << "2 3" << 0.4 << 0.04;
        QTest::newRow("StudentTRV") << "12 1 2" << 1.0 << 4.8;
        QTest::newRow("LaplaceRV") << "1 2" << 1.0 << 8.0;
        QTest::newRow("LogisticRV") << "1 1" << 1.0 << 3.289868;
        QTest::newRow("GumbelRV") << "0 1" << 0.577216 << 1.644934;
        QTest::newRow("TriangularRV") << "0 1 5" << 2.0 << 21.0 / 18;
        QTest::newRow("WaldRV") << "2 16" << 2.0 << 0.5;
        QTest::newRow("VonMisesRV") << "1 400" << 1.0 << 0.0025;
        QTest::newRow("BernoulliRV") << "0.3" << 0.3 << 0.21;
        QTest::newRow("BinomialRV") << "10 0.3" << 3.0 << 2.1;
        QTest::newRow("NegBinomialRV") << "4 0.25" << 12.0 << 48.0;
        QTest::newRow("PoissonRV") << "5" << 5.0 << 5.0;
        QTest::newRow("GeometricRV") << "0.25" << 4.0 << 12.0;
        QTest::newRow("HyperGeometricRV") << "4 6 5" << 2.0 << 2.0 / 3;
        QTest::newRow("IntegersRV") << "2 5" << 3.0 << 2.0 / 3;
    }

    void distributions_have_their_moments() {
        QFETCH(QString, parameters);
        QFETCH(double, mean);
        QFETCH(double, variance);
        const std::vector<double> values = draws(QTest::currentDataTag(), parameters.toStdString());
        double offset = 0;
        double squares = 0;
        for (const double value : values) {
            offset += (value - mean) / std::ssize(values);
            squares += (value - mean) * (value - mean) / std::ssize(values);
        }
        QVERIFY(std::abs(offset) < 5 * std::sqrt(variance / std::ssize(values)));
        QVERIFY(std::abs(squares / variance - 1) < 0.08);
    }

    void the_seed_decides_the_draws() {
        QVERIFY(draws("NormalRV", "0 1", 7) == draws("NormalRV", "0 1", 7));
        QVERIFY(draws("NormalRV", "0 1", 7) != draws("NormalRV", "0 1", 8));
    }
};

QTEST_APPLESS_MAIN(InputsTest)
#include "inputs_test.moc"
