#include <QImage>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>
#include <QTest>

#include "tests/support/layouts.h"
#include "tests/support/networks.h"
#include "tests/support/pictures.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;

class RenderTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    Outcome render(const QString& words) { return run_opscope(("render " + words).split(' '), folder_.path()); }
    QByteArray bytes_of(const QString& name) { return read_bytes(folder_.filePath(name)); }

    static QRect bounds_of(const QImage& image, const QRect& area, bool (*is_wanted)(QRgb)) {
        QRect bounds;
        for (int y = area.top(); y <= area.bottom(); ++y) {
            for (int x = area.left(); x <= area.right(); ++x) {
                bounds |= is_wanted(image.pixel(x, y)) ? QRect(x, y, 1, 1) : QRect();
            }
        }
        return bounds;
    }

private slots:
    void initTestCase() {
        save_model(nested_model(), folder_.filePath("small.yaml"));
        save_model(training_model(2000), folder_.filePath("large.yaml"));
    }

    void writes_each_format_without_a_display() {
        for (const auto& [name, start] : {std::pair("a.png", "\x89PNG"), std::pair("a.pdf", "%PDF"),
                                          std::pair("a.SVG", "<?xml"), std::pair("a.dot", "digraph")}) {
            const Outcome outcome = render(QString("small.yaml -o ") + name);
            QCOMPARE(outcome.err, "");
            QVERIFY2(bytes_of(name).startsWith(start), name);
        }
    }

    void paints_letters_where_the_layout_put_them_data() {
        QTest::addColumn<QString>("name");
        QTest::newRow("plain") << "WWWWWWWWWWWW";
        QTest::newRow("shaped") << "WWWWWWWWWWW\u0301W";
        QTest::newRow("from right to left") << "WWWWWW\u05E9\u05DC\u05D5\u05DDWWWWWW";
    }

    void paints_letters_where_the_layout_put_them() {
        QFETCH(QString, name);
        const QString graph = "{opscope: 1, family: theano, inputs: {'%1': 'float32[]'}, outputs: []}";
        write_bytes(folder_.filePath("named.yaml"), graph.arg(name).toUtf8());
        QCOMPARE(render("named.yaml -o named.png").err, "");
        const QImage image(folder_.filePath("named.png"));
        // The legend's green patch is at the left edge.
        const QRect middle = image.rect().adjusted(image.width() / 5, 0, 0, 0);
        const QRect card = bounds_of(image, middle, [](QRgb color) { return qGreen(color) > qRed(color) + 30; });
        const QRect letters = bounds_of(image, card, [](QRgb color) { return qGreen(color) < 50; });
        // A W is as wide as the font is high, which is 24 pixels here.
        QVERIFY2(letters.width() > 11 * 24 && letters.width() < 15 * 24, qPrintable(QString::number(letters.width())));
        QVERIFY2(letters.height() > 12 && letters.height() < 28, qPrintable(QString::number(letters.height())));
        QVERIFY(std::abs(letters.center().x() - card.center().x()) <= 3);
        QVERIFY(letters.top() > card.top() + 4 && letters.bottom() < card.center().y());
    }

    void the_same_input_gives_the_same_bytes() {
        render("large.yaml -o first.svg");
        render("large.yaml -o second.svg");
        QVERIFY(bytes_of("first.svg").size() > 1000 && bytes_of("first.svg") == bytes_of("second.svg"));
    }

    void depth_and_focus_choose_what_is_shown() {
        QVERIFY(render("small.yaml -o -").out.contains("tanh"));
        QVERIFY(!render("small.yaml -o - --depth 0").out.contains("tanh"));
        QCOMPARE(render("large.yaml -o - --focus 20 --radius 1").out.count("apply_op"), 4);
        QVERIFY(render("small.yaml -o - --focus 1/0").out.contains("tanh"));
    }

    void a_huge_picture_is_bounded_and_comes_with_advice() {
        const Outcome outcome = render("large.yaml -o large.png --depth all");
        QCOMPARE(outcome.exit_code, 0);
        QVERIFY(outcome.err.contains("--focus"));
        QCOMPARE(QImage(folder_.filePath("large.png")).height(), 8192);
    }

    void the_default_picture_is_one_page() {
        QCOMPARE(render("large.yaml -o page.png").err, "");
        const QSize size = QImage(folder_.filePath("page.png")).size();
        QVERIFY(size.width() <= 1400 && size.height() <= 2000);
        render("large.yaml -o page.svg");
        QVERIFY(bytes_of("page.svg").contains("block ×"));
        QVERIFY(!bytes_of("page.svg").contains("<ellipse"));
        render("small.yaml -o classic.svg --style classic");
        QVERIFY(bytes_of("classic.svg").contains("<ellipse"));
    }

    void focus_takes_the_path_of_a_scope() {
        save_model(transformer(4), folder_.filePath("layers.yaml"));
        QCOMPARE(render("layers.yaml -o focus.svg --focus /encoder/layer.2/mlp --ids").err, "");
        const NodePath inside = require_node(transformer(4), "/encoder/layer.2/mlp/up/MatMul").path();
        QVERIFY(bytes_of("focus.svg").contains(QByteArray::fromStdString("#" + path_text(inside) + " MatMul")));
        QVERIFY(!bytes_of("focus.svg").contains("×4"));
        QCOMPARE(render("layers.yaml -o - --focus layer.2/mlp --radius 0").out.count("apply_op"), 3);
        QCOMPARE(render("layers.yaml -o focus.svg --focus encoder/layer.9").exit_code, 2);
    }

    void refuses_bad_flags_data() {
        QTest::addColumn<QString>("words");
        QTest::addColumn<QString>("complaint");
        QTest::newRow("extension") << "-o a.gif"
                                   << ".png";
        QTest::newRow("depth") << "-o a.svg --depth deep"
                               << "--depth";
        QTest::newRow("focus") << "-o a.svg --focus 99"
                               << "'99'";
        QTest::newRow("no times") << "-o a.svg --color time"
                                  << "--run";
    }

    void refuses_bad_flags() {
        QFETCH(QString, words);
        QFETCH(QString, complaint);
        const Outcome outcome = render("small.yaml " + words);
        QCOMPARE(outcome.exit_code, 2);
        QVERIFY2(outcome.err.contains(complaint), qPrintable(outcome.err));
    }

    void guessed_sizes_are_stored_and_drawn() {
        const QByteArray measured =
            run_opscope({"run", "small.yaml", "--calls", "1", "--format", "json"}, folder_.path()).out.toUtf8();
        QJsonObject profile = QJsonDocument::fromJson(measured).object();
        const auto draw = [&](const QString& guess, const QString& picture) {
            profile["guessed_sizes"] = guess;
            write_bytes(folder_.filePath("guess.json"), QJsonDocument(profile).toJson());
            render("small.yaml --profile guess.json -o " + picture);
            return bytes_of(picture);
        };
        for (const char* picture : {"guess.svg", "guess.dot"}) {
            QVERIFY(!draw("", picture).contains("Guessed"));
            QVERIFY(draw("batch=1, <b>=16", picture).contains("Guessed sizes: batch=1, &lt;b&gt;=16"));
        }
        const QImage without_guess = QImage::fromData(draw("", "guess.png"));
        QVERIFY(QImage::fromData(draw("batch=1", "guess.png")) != without_guess);
        const Outcome again =
            run_opscope({"report", "small.yaml", "--profile", "guess.json", "--format", "json"}, folder_.path());
        QCOMPARE(QJsonDocument::fromJson(again.out.toUtf8())["guessed_sizes"].toString(), "batch=1");
    }
};

QTEST_GUILESS_MAIN(RenderTest)
#include "render_test.moc"
