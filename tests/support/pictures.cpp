#include "tests/support/pictures.h"

#include "base/output_file.h"
#include "base/text.h"
#include "formats/yaml/yaml_graph.h"

namespace opscope::testing {

Model nested_model(const std::string& first_name) {
    const Type type = tensor_type(DType::Float32, {4, 4});
    Model model{.file = "nested", .graphs = std::vector<Graph>(2)};
    Graph& inner = model.graphs[1];
    const ValueId first = inner.add_input("a", type);
    const ValueId second = inner.add_input("b", type);
    const Node tanh{.op = "Elemwise", .attributes = {{"scalar_op", "Tanh"}}, .inputs = {first}};
    inner.outputs = {inner.add_node(tanh, {type}).outputs[0], second};

    Graph& top = model.graphs[0];
    const ValueId x = top.add_input(first_name, type);
    const ValueId w = top.add_input("w", type);
    const ValueId product = top.add_node({.op = "Dot", .inputs = {x, w}}, {type}).outputs[0];
    const Node call{.op = "OpFromGraph", .inputs = {product, w}, .bodies = {{BodyKind::Call, 1}}};
    std::vector<ValueId> terms = top.add_node(call, {type, type}).outputs;
    terms.push_back(top.add_constant(Array::of_reals(DType::Float64, {1, 1}, std::vector{0.5})));
    const Node sum{.op = "Elemwise", .attributes = {{"scalar_op", "Add"}}, .inputs = terms};
    top.outputs = top.add_node(sum, {tensor_type(DType::Float64, {4, 4})}).outputs;
    return model;
}

void save_model(const Model& model, const QString& path) {
    write_file(path.toStdString(), write_yaml(model).text);
}

Diagram diagram_of(Model model, Overlay overlay) {
    const auto subject = std::make_shared<const Subject>(std::make_shared<const Model>(std::move(model)),
                                                         std::move(overlay), Style::Classic);
    return make_diagram(
        subject, {.is_open = open_to_depth(subject->hierarchy(), kNone), .color = natural_color(subject->overlay())});
}

std::string text_of(const Box& box) {
    return join(box.lines, "|", &TextLine::text);
}

}  // namespace opscope::testing
