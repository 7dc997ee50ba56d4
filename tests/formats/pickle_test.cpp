#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <algorithm>
#include <random>

#include "analysis/check.h"
#include "base/input_file.h"
#include "formats/load.h"
#include "formats/pickle/object.h"
#include "graph/scope.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;
using namespace std::string_literals;

class PickleTest : public QObject {
    Q_OBJECT

    static std::int64_t count_values(const Model& model, bool (*wanted)(const Value&)) {
        return std::ranges::count_if(model.top().values, wanted);
    }

private slots:
    void agrees_with_the_framework_data() {
        QTest::addColumn<QString>("stem");
        const QDir folder(QString::fromStdString(data_path("pickles")));
        const QStringList names = folder.entryList({"*.pkl.gz"});
        QVERIFY(names.size() > 20);
        for (const QString& name : names) {
            QTest::newRow(qPrintable(name)) << folder.filePath(name.chopped(7));
        }
    }

    void agrees_with_the_framework() {
        QFETCH(QString, stem);
        const QJsonObject facts = QJsonDocument::fromJson(read_bytes(stem + ".json")).object();
        const Model model = load(stem.toStdString() + ".pkl.gz");

        QJsonObject ops;
        for (const Node& node : model.top().nodes) {
            ops[node.op.c_str()] = ops[node.op.c_str()].toInt() + 1;
        }
        QCOMPARE(ops, facts["ops"].toObject());
        QCOMPARE(std::ssize(model.top().updates), facts["updates"].toInt());
        QCOMPARE(count_values(model, [](const Value& value) { return value.type.on_gpu; }),
                 facts["gpu_values"].toInt());

        std::int64_t float64_nodes = 0;
        for (const Finding& finding : check(model)) {
            if (finding.rule == "float64-source") {
                float64_nodes += std::ranges::count(finding.affected, 1, &NodePath::size);
                QCOMPARE(finding.source->line, facts["leak_line"].toInt(finding.source->line));
            }
        }
        QCOMPARE(float64_nodes, facts["float64_nodes"].toInt());

        int clusters = 0;
        for_each_scope(model, [&](const Scope& scope) {
            clusters += scope.body() != nullptr && scope.body()->is_cluster() ? 1 : 0;
        });
        QCOMPARE(clusters, facts["clusters"].toInt(clusters));

        // The script stores arange(6) as a column-major 2 by 3 array.
        if (const auto weight = std::ranges::find(model.top().values, "w", &Value::name);
            weight != model.top().values.end()) {
            QCOMPARE(weight->kind, ValueKind::Shared);
            QCOMPARE(weight->data->integers(), (std::vector<std::int64_t>{0, 1, 2, 3, 4, 5}));
        }
    }

    void plain_data_reads_as_python_wrote_it() {
        // pickle.dumps([-2**40, 1.5, 'é\n', True, (None,)], protocol) for protocols 0 and 4.
        for (const std::string& bytes :
             {"(lp0\nL-1099511627776L\naF1.5\naV\xe9\\u000a\np1\naI01\na(Ntp2\na."s,
              "\x80\x04]\x94(\x8a\x06\0\0\0\0\0\xffG?\xf8\0\0\0\0\0\0\x8c\x03\xc3\xa9\n\x94\x88N\x85\x94\x65."s}) {
            const pickle::Pickle parsed = pickle::parse(Bytes::own(bytes));
            const pickle::Object list(parsed);
            QCOMPARE(list.at(0).integer(), -(std::int64_t{1} << 40));
            QCOMPARE(list.at(1).real(), 1.5);
            COMPARE_TEXT(list.at(2).text(), "é\n");
            QCOMPARE(list.at(3).kind(), pickle::Kind::Bool);
            QCOMPARE(list.at(4).size(), 1U);
        }
    }

    void a_call_is_recorded_and_not_made() {
        const std::string bytes = "cos\nsystem\n(Vexit 1\ntR.";
        const pickle::Pickle parsed = pickle::parse(Bytes::own(bytes));
        COMPARE_TEXT(pickle::Object(parsed).class_name(), "system");
        VERIFY_CONTAINS(refusal(bytes), "holds no Theano, Aesara or PyTensor graph");
    }

    void near_misses_are_named() {
        VERIFY_CONTAINS(refusal(""), "empty");
        VERIFY_CONTAINS(refusal("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n"), "git lfs pull");
        VERIFY_CONTAINS(refusal("PK\x03\x04....archive/data.pkl"), "PyTorch checkpoint");
        VERIFY_CONTAINS(refusal("(lp0\ncnumpy.core.multiarray\n_reconstruct\n(tRa."), "only weights");
        VERIFY_CONTAINS(refusal("\x80\x04\x8d\xff\xff\xff\xff\xff\xff\xff\x7f", "huge.pkl"),
                        "huge.pkl: byte 2: the pickle is cut short");
    }

    void the_unpacked_size_is_limited() {
        try {
            load(data_path("pickles/pytensor2_function.pkl.gz"), {.limits = {.unpacked_bytes = 1000}});
            QFAIL("accepted");
        } catch (const InputError& error) {
            VERIFY_CONTAINS(error.what(), "--max-unpacked");
        }
    }

    void damage_is_refused_or_harmless() {
        const std::string whole(read_file(data_path("pickles/pytensor3_loop.pkl.gz")).view);
        std::mt19937 random(1);
        for (int round = 0; round < 300; ++round) {
            VERIFY_CONTAINS(refusal(whole.substr(0, 3 + random() % (whole.size() - 3))), "cut short");
            std::string damaged = whole;
            damaged[random() % damaged.size()] = static_cast<char>(random());
            const std::string message = refusal(damaged, "damaged.pkl");
            QVERIFY2(message == "(accepted)" || message.starts_with("damaged.pkl: "), message.c_str());
        }
    }
};

QTEST_APPLESS_MAIN(PickleTest)
#include "pickle_test.moc"
