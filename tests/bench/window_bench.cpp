// The cost of one frame of the window at many zooms, beside a plain QGraphicsScene that fits the same nodes.
//
//     QT_QPA_PLATFORM=offscreen bench_window

#include <QApplication>
#include <QGraphicsScene>
#include <QGraphicsSimpleTextItem>
#include <cmath>
#include <ctime>

#include <fmt/core.h>

#include "base/text.h"
#include "gui/qt_canvas.h"
#include "gui/scene.h"
#include "tests/support/layouts.h"

using namespace opscope;

namespace {

constexpr int kNodes = 100'000;
constexpr QSize kWindow(1600, 1000);

double frame_seconds(const std::function<void(QPainter&)>& paint) {
    QImage image(kWindow, QImage::Format_RGB32);
    double best = 1e9;
    for (int round = 0; round < 3; ++round) {
        QPainter painter(&image);
        const std::clock_t start = std::clock();
        paint(painter);
        best = std::min(best, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    }
    return best;
}

/// Layers of 316 nodes, each reading two of the layer above, so that the window is full at every zoom.
Model mesh_model() {
    constexpr int kWidth = 316;
    Model model{.file = "mesh", .graphs = {Graph()}};
    Graph& graph = model.graphs[0];
    const Type type = tensor_type(DType::Float32, {8});
    for (int at = 0; at < kWidth; ++at) {
        graph.add_input("x" + std::to_string(at), type);
    }
    for (ValueId above = 0; above < kNodes; ++above) {
        graph.add_node({.op = "Add", .inputs = {above, above % kWidth == kWidth - 1 ? above : above + 1}}, {type});
    }
    return model;
}

/// One labelled box for each node, and no edges.
double plain_scene_seconds(const Diagram& diagram) {
    QGraphicsScene scene;
    for (std::size_t box = 0; box < diagram.boxes.size(); ++box) {
        if (const QRectF rect = to_qt(diagram.layout.boxes[box]); diagram.boxes[box].shape == Shape::Card) {
            scene.addRect(rect, QPen(), to_qt(diagram.boxes[box].paint.fill));
            scene.addSimpleText(to_qt(diagram.boxes[box].lines[0].text))->setPos(rect.topLeft());
        }
    }
    return frame_seconds([&](QPainter& painter) { scene.render(&painter); });
}

void measure(const char* name, const std::shared_ptr<const Subject>& subject, bool stubs) {
    View view{.stubs = stubs};
    show_every_node(subject->hierarchy(), view);
    const auto diagram = std::make_shared<const Diagram>(make_diagram(subject, view));
    const Scene scene(diagram);
    const Size size = diagram->layout.size;
    const double fitting = std::min(kWindow.width() / size.width, kWindow.height() / size.height);
    const std::uint32_t selected = diagram->box_of[subject->hierarchy().find({kNodes / 2 + 100})];
    const auto frame_at = [&](double scale, Point centre) {
        const Rect area = Rect::around(centre, {kWindow.width() / scale, kWindow.height() / scale});
        return frame_seconds([&](QPainter& painter) { scene.paint(painter, area, scale, selected); });
    };
    const double fitted = frame_at(fitting, {size.width / 2, size.height / 2});
    std::pair worst(fitted, fitting);
    for (int step = 0; 6 * std::pow(0.85, step) > fitting; ++step) {
        const double scale = 6 * std::pow(0.85, step);
        worst = std::max(worst, {frame_at(scale, diagram->layout.boxes[selected].centre()), scale});
    }
    const double peer = plain_scene_seconds(*diagram);
    fmt::print("| {} | {} | {} at {:.3g}% | {} | {:.0f} |\n", name, format_seconds(fitted), format_seconds(worst.first),
               100 * worst.second, format_seconds(peer), peer / worst.first);
    std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
    const QApplication application(argc, argv);
    const auto subject_of = [](Model model) {
        return std::make_shared<const Subject>(std::make_shared<Model>(std::move(model)), Overlay());
    };
    fmt::print("| Graph | Fitted | Slowest zoom | QGraphicsScene, fitted | Times faster |\n|---|---|---|---|---|\n");
    measure("training", subject_of(testing::training_model(kNodes)), true);
    measure("training, stubs off", subject_of(testing::training_model(kNodes)), false);
    measure("mesh", subject_of(mesh_model()), true);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
