// The rows and their expected values come from tests/data/make_onnx_ops.py.
#include <QTemporaryDir>
#include <QTest>
#include <cmath>
#include <map>

#include "base/text.h"
#include "exec/devices.h"
#include "exec/run.h"
#include "formats/load.h"
#include "formats/npz.h"
#include "formats/yaml/yaml_graph.h"
#include "tests/support/checks.h"
#include "tests/support/paths.h"
#include "tests/support/solved_shapes.h"

using namespace opscope;

namespace {

struct Row {
    Model model;
    std::vector<NamedArray> inputs;
    std::vector<Array> outputs;
};

const std::map<std::string, Row>& rows() {
    static const auto kRows = [] {
        std::map<std::string, Row> all;
        for (const NamedArray& entry : read_arrays(testing::data_path("onnx_ops.npz"))) {
            const std::vector<std::string_view> path = split(entry.name, '/');
            Row& row = all[std::string(path[0])];
            if (path[1] == "model") {
                row.model = load_bytes(entry.array.bytes(), std::string(path[0]));
            } else if (path[1] == "in") {
                row.inputs.push_back({std::string(path[2]), entry.array});
            } else {
                row.outputs.push_back(entry.array);
            }
        }
        return all;
    }();
    return kRows;
}

void add_rows() {
    QTest::addColumn<QString>("name");
    for (const auto& [name, row] : rows()) {
        QTest::newRow(name.c_str()) << QString::fromStdString(name);
    }
}

const Row& current_row() {
    QFETCH(QString, name);
    return rows().at(name.toStdString());
}

RunOptions options_with(std::vector<NamedArray> inputs) {
    return {.inputs = std::move(inputs), .threads = 1, .calls = 1, .max_memory = 1 << 24};
}

/// Empty when the model gives the row's outputs.
QString difference(const Model& model, const Row& row, const RunOptions& options) {
    std::vector<Array> outputs;
    try {
        outputs = run(model, options).outputs;
    } catch (const RunError& error) {
        return error.what();
    }
    for (std::size_t at = 0; at < row.outputs.size(); ++at) {
        const Array& got = outputs.at(at);
        const Array& want = row.outputs[at];
        bool same = got.type() == want.type();
        for (std::int64_t element = 0; same && element < want.size(); ++element) {
            same =
                std::abs(got.real_at(element) - want.real_at(element)) <= 1e-5 + 1e-4 * std::abs(want.real_at(element));
        }
        if (!same) {
            const auto shown = [](const Array& array) { return to_string(array.type()) + array.preview(24); };
            return QString::fromStdString("output " + std::to_string(at) + " is " + shown(got) + ", not " +
                                          shown(want));
        }
    }
    return {};
}

/// The message of the error that a run ends with.
QString failure(const Model& model, const std::vector<NamedArray>& inputs) {
    try {
        run(model, options_with(inputs));
    } catch (const std::runtime_error& error) {
        return error.what();
    }
    return "(it ran)";
}

}  // namespace

class OnnxOpsTest : public QObject {
    Q_OBJECT

private slots:
    void agrees_with_onnx_runtime_data() { add_rows(); }
    void agrees_with_onnx_runtime() {
        const Row& row = current_row();
        QCOMPARE(difference(row.model, row, options_with(row.inputs)), "");
    }

    void agrees_after_conversion_to_yaml_data() { add_rows(); }
    void agrees_after_conversion_to_yaml() {
        const Row& row = current_row();
        const QTemporaryDir folder;
        const YamlGraph yaml = write_yaml(row.model, "data.npz");
        write_npz(folder.filePath("data.npz").toStdString(), yaml.arrays);
        const Model model = load_bytes(Bytes::own(yaml.text), folder.filePath("model.yaml").toStdString());
        QCOMPARE(difference(model, row, options_with(row.inputs)), "");
    }

    void the_solver_knows_every_shape_data() { add_rows(); }
    void the_solver_knows_every_shape() {
        const Row& row = current_row();
        COMPARE_TEXT(testing::shape_faults(row.model, options_with(row.inputs), false), "");
        COMPARE_TEXT(testing::shape_faults(row.model, options_with(row.inputs), true), "");
    }

    void needs_no_declared_shapes_data() { add_rows(); }
    void needs_no_declared_shapes() {
        const Row& row = current_row();
        Model model = row.model;
        for (Value& value : model.graphs[0].values) {
            value.type.shape.reset();
        }
        QCOMPARE(difference(model, row, options_with(row.inputs)), "");
    }

    /// Compiling is slow, so these are the ops whose kernels call the device's primitives themselves.
    void agrees_on_opencl() {
        const QTemporaryDir cache;
        qputenv("OPSCOPE_CACHE_DIR", cache.path().toUtf8());
        if (std::ranges::count(survey_devices().devices, "opencl:0", &DeviceInfo::id) == 0) {
            QSKIP("there is no OpenCL device");
        }
        for (const char* name :
             {"Pad-21+", "Resize-21++++", "Einsum-21", "GatherND-21", "ScatterND-21", "CumSum-21", "Col2Im-21",
              "ConvTranspose-21", "Loop of 50", "ms.GroupQueryAttention-21", "grouped convolutions"}) {
            const Row& row = rows().at(name);
            RunOptions options = options_with(row.inputs);
            options.device = "opencl";
            QCOMPARE(name + difference(row.model, row, options), name);
        }
    }

    void refuses_by_name() {
        const Row& row = rows().at("Pad-21");
        Model model = row.model;
        model.graphs[0].nodes[0].attributes.set("mode", "spiral");
        QVERIFY(failure(model, row.inputs).contains("no kernel for mode 'spiral'"));
        model.graphs[0].nodes[0].domain = "org.example";
        QVERIFY(failure(model, row.inputs).contains("org.example.Pad"));
        model.graphs[0].nodes[0].domain = "com.microsoft.nchwc";
        QVERIFY(failure(model, row.inputs).contains("ORT_ENABLE_EXTENDED"));
    }

    void refuses_a_tree_with_a_cycle() {
        const Row& row = rows().at("ml.TreeEnsembleRegressor-21");
        Model model = row.model;
        model.graphs[0].nodes[0].attributes.set("nodes_truenodeids", Attribute::of_integers({0, 0, 0, 1, 0, 0}));
        QVERIFY(failure(model, row.inputs).contains("cycle"));
    }

    void guesses_open_sizes() {
        Model model = rows().at("Relu-21").model;
        Graph& graph = model.graphs[0];
        graph.values[graph.inputs[0]].type = parse_type("float32[batch,length,past_length]");
        graph.values[graph.outputs[0]].type.shape.reset();
        RunOptions options = options_with({});
        const RunResult guessed = run(model, options);
        QCOMPARE(guessed.outputs[0].shape(), (std::vector<std::int64_t>{1, 64, 0}));
        QVERIFY(contains(guessed.profile.notes[0], "length=64"));
        options.shapes["length"] = {5};
        QCOMPARE(run(model, options).outputs[0].shape(), (std::vector<std::int64_t>{1, 5, 0}));
    }
};

QTEST_GUILESS_MAIN(OnnxOpsTest)
#include "onnx_ops_test.moc"
