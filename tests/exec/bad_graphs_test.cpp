#include <QDir>
#include <QElapsedTimer>

#include "dialects/validate.h"
#include "tests/exec/runs.h"
#include "tests/fuzz/damage.h"
#include "tests/fuzz/samples.h"
#include "tests/support/fuzz_targets.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;

class BadGraphsTest : public QObject {
    Q_OBJECT

    /// The outputs, or the message of the error. The run is asked to stop after a while.
    static std::string outcome(const Model& model, std::chrono::milliseconds patience) {
        std::atomic<bool> stop = false;
        const std::jthread alarm = stop_after(stop, patience);
        try {
            // This schedule also brings in shape inference, which given inputs do not.
            const RunOptions options{
                .threads = 1, .calls = 1, .schedule = Schedule::Memory, .max_memory = 1 << 24, .progress = {&stop}};
            missing_shapes(model, options);
            const RunResult result = run(model, options);
            return "gives " + join(result.outputs, " ", [](const Array& array) { return array.preview(8); });
        } catch (const std::runtime_error& error) {
            return error.what();
        }
    }

private slots:
    /// The first line of each file is a comment that says how its run ends.
    void known_faults_end_as_stated_data() {
        QTest::addColumn<QString>("file");
        const QDir folder(QString::fromStdString(data_path("fuzz/run")));
        for (const QString& name : folder.entryList({"*.yaml"})) {
            QTest::newRow(qPrintable(name)) << folder.filePath(name);
        }
    }

    void known_faults_end_as_stated() {
        QFETCH(QString, file);
        const std::string wanted = read_bytes(file).split('\n')[0].sliced(2).toStdString();
        const Model model = load(file.toStdString());
        QElapsedTimer timer;
        timer.start();
        VERIFY_CONTAINS(outcome(model, std::chrono::milliseconds(wanted == "cancelled" ? 300 : 60'000)), wanted);
        QVERIFY(wanted != "cancelled" || timer.elapsed() < 15'000);
    }

    void a_damaged_graph_runs_or_names_what_is_wrong() {
        const std::map<std::string, Model> samples = sample_graphs();
        Damage::Vocabulary words(2);
        for (const auto& [description, model] : samples) {
            const Node& node = model.top().nodes.back();
            std::vector<std::string>& group = words[model.family == Family::Onnx ? 1 : 0];
            group.push_back(node.op);
            std::ranges::transform(node.attributes, std::back_inserter(group), &Attributes::Entry::first);
        }
        Damage damage(1, words);
        int ran = 0;
        int named = 0;
        for (const auto& [description, sample] : samples) {
            for (int round = 0; round < 24; ++round) {
                Model model = sample;
                for (int change = 0; change <= round % 3; ++change) {
                    damage.apply(model);
                }
                validate(model);
                const std::string text = outcome(model, std::chrono::milliseconds(20));
                const bool is_named = std::ranges::any_of(
                    std::array{"node ", "input ", "output ", "constant", "shared ", "generat", "--shape"},
                    [&](const char* word) { return contains(text, word); });
                QVERIFY2(is_named || text.starts_with("gives ") || text == "cancelled",
                         (description + ": " + text).c_str());
                ran += text.starts_with("gives ") ? 1 : 0;
                named += is_named ? 1 : 0;
            }
        }
        // Damage that never got past lowering, or never mattered, would prove nothing.
        QVERIFY(ran > 1000 && named > 1000);
    }
};

QTEST_APPLESS_MAIN(BadGraphsTest)
#include "bad_graphs_test.moc"
