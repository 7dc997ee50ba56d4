#include <QAbstractTextDocumentLayout>
#include <QClipboard>
#include <QComboBox>
#include <QTableView>
#include <QTextBlock>
#include <QToolButton>
#include <cmath>
#include <numeric>

#include "formats/npz.h"
#include "gui/array_dialog.h"
#include "gui/panels/flame_graph.h"
#include "gui/qt_canvas.h"
#include "gui/weight_file.h"
#include "tests/gui/window_driver.h"
#include "tests/support/networks.h"
#include "tests/support/onnx_bytes.h"

using namespace opscope;
using namespace opscope::testing;

/// The inspector, the profile and the memory plot.
class PanelsTest : public WindowDriver {
    Q_OBJECT

    QTextBrowser& browser() { return *window_->findChild<QTextBrowser*>("inspector"); }
    FlameGraph& flames() { return *window_->findChild<FlameGraph*>(); }

    void click_link(const QString& text) {
        QTextCursor cursor = browser().document()->find(text);
        QVERIFY2(!cursor.isNull(), qPrintable(inspector()));
        cursor.setPosition(cursor.selectionStart() + 1);
        browser().setTextCursor(cursor);
        QTest::mouseClick(browser().viewport(), Qt::LeftButton, {}, browser().cursorRect(cursor).center());
    }

    QRectF bar_of(const std::string& label) {
        const auto& bars = flames().bars();
        const auto found = std::ranges::find(bars, label, [&](const auto& bar) { return flames().row_of(bar).label; });
        return found != bars.end() ? found->rect : QRectF();
    }

    /// The one head takes 20 ms, and the Softmax of each of four layers 10.
    void open_timed_transformer() {
        open(transformer(4));
        Profile profile{.calls = 1, .seconds_per_call = 0.06};
        const std::vector<Node>& nodes = session().subject().model().top().nodes;
        for (std::uint32_t index = 0; index < nodes.size(); ++index) {
            if (nodes[index].op == "Softmax" || nodes[index].name == "/head/MatMul") {
                profile.nodes.push_back({{index}, nodes[index].op, 1, nodes[index].op == "Softmax" ? 0.01 : 0.02});
            }
        }
        open_profile(profile);
        QTRY_VERIFY(bar_of("Softmax").isValid());
    }

private slots:
    void init() { start_window(); }
    void cleanup() { window_.reset(); }

    void the_card_of_an_op_shows_and_saves_its_weight() {
        const std::vector<double> elements{-2, 0, 1, 1, 5, NAN};
        const Array weight = Array::of_reals(DType::Float32, {2, 3}, elements);
        Model model{.family = Family::Onnx, .graphs = {Graph()}};
        Graph& graph = model.graphs[0];
        const ValueId x = graph.add_input("x", tensor_type(DType::Float32, {1, 2}));
        const Node product{.op = "MatMul", .opset = 17, .inputs = {x, graph.add_constant(weight, "dense.weight")}};
        graph.outputs = graph.add_node(product, {tensor_type(DType::Float32, {1, 3})}).outputs;
        open(model);
        QTest::mouseClick(&view(), Qt::LeftButton, {}, centre_of({0}));
        QTRY_VERIFY2(inspector().contains("range\n-2 to 5"), qPrintable(inspector()));
        QVERIFY2(inspector().contains("mean\n1, deviation 2.28\nNaN\n1"), qPrintable(inspector()));
        QVERIFY(browser().toHtml().contains("<img"));

        click_link("Save…");
        answer_file_dialog("saved.npy");
        QVERIFY(read_arrays(folder_.filePath("saved.npy").toStdString()).at(0).array == weight);

        click_link("Elements…");
        const QAbstractItemModel& cells = *window_->findChild<QTableView*>("elements")->model();
        QCOMPARE(QSize(cells.columnCount(), cells.rowCount()), QSize(3, 2));
        QCOMPARE(cells.index(1, 1).data().toDouble(), 5);
    }

    void a_weight_of_four_bits_has_its_figures() {
        write_bytes(folder_.filePath("model.onnx"), onnx_with_int4(QByteArray(10, 0x78)));  // -8, 7, -8, 7, …
        open_file(folder_.filePath("model.onnx"));
        QTest::mouseClick(&view(), Qt::LeftButton, {}, centre_of({0}));
        QTRY_VERIFY2(inspector().contains("range\n-8 to 7\nmean\n-0.5, deviation 7.5"), qPrintable(inspector()));
        click_link("Elements…");
        QCOMPARE(window_->findChild<QTableView*>("elements")->model()->index(19, 0).data().toInt(), 7);
    }

    void rows_of_elements_are_named_by_their_indices() {
        std::vector<std::int64_t> elements(24);
        std::iota(elements.begin(), elements.end(), 0);
        show_elements(window_.get(), "w", Array::of_integers(DType::Int32, {2, 3, 4}, elements));
        const QAbstractItemModel& cells = *window_->findChild<QTableView*>("elements")->model();
        QCOMPARE(cells.headerData(5, Qt::Vertical).toString(), "1, 2");
        QCOMPARE(cells.index(5, 3).data().toInt(), 1 * 12 + 2 * 4 + 3);
    }

    void a_saved_weight_does_not_replace_an_input() {
        write_bytes(folder_.filePath("model.onnx"), onnx_with_external_data(8, "weights.npy"));
        write_bytes(folder_.filePath("weights.npy"), QByteArray(32, 'A'));
        open_file(folder_.filePath("model.onnx"));
        click_link("Save 1 array…");
        window_->findChild<QFileDialog*>()->setOption(QFileDialog::DontConfirmOverwrite);
        answer_file_dialog("weights.npy");
        QVERIFY2(banner().contains("would write over an input"), qPrintable(banner()));
        QCOMPARE(read_bytes(folder_.filePath("weights.npy")), QByteArray(32, 'A'));
    }

    void types_that_numpy_lacks_and_odd_names_are_saved_too() {
        const Array brain = Array::of_reals(DType::BFloat16, {2}, std::vector{1.5, -3.0});
        const Array packed(DType::UInt4, {4}, Bytes::own("\x21\x43"));
        const std::string path = folder_.filePath("both.npz").toStdString();
        QVERIFY(!write_weights(path, std::vector<StoredWeight>{{"../w", &brain}, {"w", &packed}}).empty());
        const std::vector<NamedArray> saved = read_arrays(path);
        QCOMPARE(saved.at(0).name, "w");
        QVERIFY(saved.at(0).array == Array::of_reals(DType::Float32, {2}, std::vector{1.5, -3.0}));
        QCOMPARE(saved.at(1).name, "w_1");
        QCOMPARE(saved.at(1).array.integers(), (std::vector<std::int64_t>{1, 2, 3, 4}));
    }

    void a_long_type_breaks_only_after_a_comma_and_is_copied_whole() {
        const QString type = "float32[batch_size_of_the_decoder,number_of_attention_heads,past_sequence_length,64]";
        open_yaml("family: onnx\nopsets: {'': 17}\ninputs: {x: '" + type.toUtf8() +
                  "'}\nnodes: [{out: y, op: Exp, in: [x]}]\noutputs: [y]\n");
        session().select(node({0}));
        int breaks = 0;
        for (QTextBlock block = browser().document()->begin(); block.isValid(); block = block.next()) {
            browser().document()->documentLayout()->blockBoundingRect(block);
            const qsizetype start = block.text().indexOf("float32[");
            for (int line = 0; line < block.layout()->lineCount() && start >= 0; ++line) {
                if (const int first = block.layout()->lineAt(line).textStart(); first > start) {
                    QVERIFY(block.text().left(first).remove(kSoftBreak).endsWith(','));
                    ++breaks;
                }
            }
        }
        QVERIFY(breaks > 0);
        browser().setFocus();
        browser().selectAll();
        press(Qt::Key_C, Qt::ControlModifier);
        QVERIFY(QApplication::clipboard()->text().contains(type));
    }

    void names_in_the_inspector_stay_text() {
        open(nested_model("<a href='https://example.org'>x</a>"));
        QVERIFY(inspector().contains("<a href='https://example.org'>x</a>"));
        QVERIFY(!browser().toHtml().contains("href=\"https:"));
    }

    void a_new_profile_leads_to_the_hot_spot_with_its_repeats() {
        open_timed_transformer();
        QCOMPARE(session().selection(), named("/encoder/layer.0/attention/Softmax"));
        QCOMPARE(box_of(session().selection()).shape, Shape::Card);
        QTRY_VERIFY(QRectF(view().rect()).contains(view().rect_of(session().selection())));
        QVERIFY2(inspector().contains("first of 4 repeats. Together they take 40.0 ms"), qPrintable(inspector()));
    }

    void the_flame_graph_is_to_scale_and_leads_to_the_graph() {
        open_timed_transformer();
        const double whole = bar_of("one call").width();
        QVERIFY(std::abs(bar_of("Softmax").width() - whole * 2 / 3) < 0.01);
        QVERIFY(std::abs(bar_of("head").width() - whole / 3) < 0.01);
        QCOMPARE(bar_of("MatMul").topLeft(), bar_of("head").bottomLeft());

        QTest::mouseClick(&flames(), Qt::LeftButton, {}, bar_of("MatMul").center().toPoint());
        settle();
        QCOMPARE(session().selection(), named("/head/MatMul"));
        QTest::mouseDClick(&flames(), Qt::LeftButton, {}, bar_of("head").center().toPoint());
        QCOMPARE(bar_of("head").width(), bar_of("one call").width());
        QVERIFY(!bar_of("Softmax").isValid());
        QTest::mouseClick(&flames(), Qt::LeftButton, {}, bar_of("one call").center().toPoint());
        QVERIFY(bar_of("Softmax").isValid());
    }

    void the_table_groups_by_op() {
        open_timed_transformer();
        window_->findChild<QComboBox*>("grouping")->setCurrentText("By op");
        QTest::mouseClick(window_->findChild<QToolButton*>("Table"), Qt::LeftButton);
        auto* table = window_->findChild<QTreeView*>("times");
        QVERIFY(table->isVisible());
        QStringList cells;
        for (int column = 0; column < 4; ++column) {
            cells << table->model()->index(0, column).data().toString();
        }
        QCOMPARE(cells.join('|'), "Softmax|40.0 ms|66.7%|4");
        table->setCurrentIndex(table->model()->index(3, 0, table->model()->index(0, 0)));
        QCOMPARE(session().selection(), named("/encoder/layer.3/attention/Softmax"));
    }

    void activations_fill_the_memory_plot_however_large_the_weights() {
        constexpr std::int64_t kWeights = 1'000'000'000;
        open(nested_model());
        open_profile({.calls = 1,
                      .peak_bytes = kWeights + 4000,
                      .memory = {{{0}, kWeights + 1000}, {{1}, kWeights + 4000}, {{2}, kWeights + 2000}},
                      .peak_weight_bytes = kWeights,
                      .peak_activation_bytes = 4000});
        const QImage plot = window_->findChild<QWidget*>("memory")->grab().toImage();
        const auto bar_height = [&](int step) {
            const QRgb bar = to_qt(mix(session().theme().accent, session().theme().paper, 0.58)).rgb();
            int height = 0;
            for (int y = 0; y < plot.height(); ++y) {
                height += plot.pixel(plot.width() * (2 * step + 1) / 6, y) == bar ? 1 : 0;
            }
            return height;
        };
        QVERIFY(bar_height(1) > plot.height() / 3);
        QVERIFY(std::abs(bar_height(0) - bar_height(1) / 4) <= 2);
        QVERIFY(std::abs(bar_height(2) - bar_height(1) / 2) <= 2);
    }
};

QTEST_MAIN(PanelsTest)
#include "panels_test.moc"
