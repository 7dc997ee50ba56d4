#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>
#include <algorithm>

#include "dialects/source.h"
#include "formats/load.h"
#include "graph/scope.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;

class OnnxTest : public QObject {
    Q_OBJECT

    static std::string path(const std::string& name) { return data_path("onnx_models/" + name); }
    static QByteArray bytes(const std::string& name) { return read_bytes(QString::fromStdString(path(name))); }
    static Type type_of(const Model& model, const QString& name) {
        return std::ranges::find(model.top().values, name.toStdString(), &Value::name)->type;
    }

private slots:
    void inferred_shapes_are_those_of_a_run() {
        const Model model = load(path("shapes.onnx"));
        const QJsonObject types = QJsonDocument::fromJson(bytes("shapes.json")).object();
        QVERIFY(types.size() > 20);
        for (const QString& name : types.keys()) {
            COMPARE_TEXT(name.toStdString() + " " + to_string(type_of(model, name)),
                         (name + " " + types[name].toString()).toStdString());
        }
    }

    void types_pass_through_bodies_and_functions() {
        const Model model = load(path("control.onnx"));
        const QJsonObject types = QJsonDocument::fromJson(bytes("control.json")).object();
        for (const QString& name : types.keys()) {
            const Type real = parse_type(types[name].toString().toStdString());
            const Type inferred = type_of(model, name);
            QCOMPARE(inferred.dtype, real.dtype);
            QVERIFY2(!inferred.elements() || inferred == real, qPrintable(name));
        }
        COMPARE_TEXT(to_string(type_of(model, "sums")), "float32[4,3]");
    }

    void captured_values_order_the_nodes() {
        const Model model = load(path("control.onnx"));
        const Node& choice = model.top().nodes[1];  // the file lists it first
        COMPARE_TEXT(choice.op, "If");
        COMPARE_TEXT(join(choice.inputs, " ", [&](ValueId id) { return model.top().values[id].name; }),
                     "flag x looped looped");
        COMPARE_TEXT(join(choice.bodies, " ", &Body::name), "then_branch else_branch");
    }

    void exporters_notes_give_scopes_and_lines() {
        const Model model = load(path("plain.onnx"));
        COMPARE_TEXT(join(model.top().nodes, "|", &Node::scope), "encoder/layer.3|head/act|");
        COMPARE_TEXT(to_string(*source_of(model, {0})), "net.py:12");
        COMPARE_TEXT(source_of(model, {1})->text, "y = x.atan()");
    }

    void external_data_is_found_missed_or_refused() {
        QCOMPARE(load(path("plain.onnx")).top().values[1].data->real_at(31), 31.0);
        const QTemporaryDir folder;
        const std::string moved = folder.filePath("plain.onnx").toStdString();
        VERIFY_CONTAINS(load_bytes(Bytes::own(bytes("plain.onnx").toStdString()), moved).cannot_run, "'plain.data'");
        VERIFY_CONTAINS(refusal(bytes("plain.onnx").replace("plain.data", "../../data").toStdString(), moved),
                        "inside the model's folder");
        write_bytes(folder.filePath("plain.data"), "short");
        VERIFY_CONTAINS(refusal(bytes("plain.onnx").toStdString(), moved), "past the end");
    }

    void copied_external_data_outlives_its_file() {
        const QTemporaryDir folder;
        write_bytes(folder.filePath("plain.onnx"), bytes("plain.onnx"));
        write_bytes(folder.filePath("plain.data"), bytes("plain.data") + QByteArray(1 << 16, 0));
        const Model model = load(folder.filePath("plain.onnx").toStdString(), {.copy_files = true});
        QVERIFY(QFile::resize(folder.filePath("plain.data"), 0));
        QCOMPARE(model.top().values[1].data->real_at(31), 31.0);
    }

    void every_cut_is_refused() {
        const std::string whole = bytes("shapes.onnx").toStdString();
        for (std::size_t size = 3; size + 20 < whole.size(); size += 7) {
            VERIFY_CONTAINS(refusal(whole.substr(0, size)), "cut short");
        }
    }
};

QTEST_APPLESS_MAIN(OnnxTest)
#include "onnx_test.moc"
