// Finds the definition of a node, across the frameworks' renamings.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "dialects/binding.h"
#include "dialects/theano/ops.h"

namespace opscope::dialects::theano {
namespace {

OpDefinition as_elemwise(OpDefinition definition) {
    definition.name = "Elemwise";
    definition.op = "Elemwise";
    definition.formula = formula_of;
    definition.traits.add(Trait::MapsScalarOp);
    definition.traits.add(Trait::HasGpuForm);
    return definition;
}

OpTable host_ops() {
    OpTable all;
    for (const auto add :
         {add_control, add_indexing, add_layout, add_linear_algebra, add_neural, add_random, add_reductions}) {
        add(all);
    }
    all.add("Elemwise", as_elemwise({OpKind::Elementwise, infer_elementwise, {}, "", bind_in_order}));
    all.add("FusedElemwise", {OpKind::Elementwise, nullptr, Trait::MapsScalarOp, "", bind_in_order});
    all.amend("Softmax SoftmaxWithBias LogSoftmax", [](OpDefinition& op) { op.traits.add(Trait::Softmax); });
    // In one of Theano's two GPU back ends.
    all.amend(
        "DimShuffle CAReduce Sum Prod Max Min All Any Dot Dot22 Dot22Scalar BatchedDot Gemm Gemv CGemv Ger CGer Alloc "
        "AllocEmpty Eye Tri Reshape Flatten Join Split Subtensor IncSubtensor AdvancedSubtensor AdvancedSubtensor1 "
        "AdvancedIncSubtensor AdvancedIncSubtensor1 ExtractDiag AllocDiag Softmax SoftmaxWithBias LogSoftmax "
        "SoftmaxGrad CrossentropySoftmaxArgmax1HotWithBias CrossentropySoftmax1HotWithBiasDx MaxAndArgmax Argmax CumOp "
        "CumsumOp Pool MaxPoolGrad AveragePoolGrad CorrMM CorrMM_gradWeights CorrMM_gradInputs ConvOp Cholesky Solve "
        "MatrixInverse SVD QRFull Eigh TopKOp Scan IfElse Assert Shape Shape_i Rebroadcast SpecifyShape",
        [](OpDefinition& op) { op.traits.add(Trait::HasGpuForm); });
    add_sparse(all);
    add_xtensor(all);
    return all;
}

/// The definitions for one device. Those of Elemwise are by scalar op, so that they have its traits.
struct Definitions {
    explicit Definitions(bool on_gpu) : tensor(host_ops()), elemwise(scalar_ops()) {
        elemwise.amend_all([](OpDefinition& op) { op = as_elemwise(op); });
        foreign_elemwise = *tensor.find("Elemwise");
        foreign_elemwise.name.clear();
        if (on_gpu) {
            const auto mark = [](OpDefinition& op) { op.traits.add(Trait::OnGpu); };
            tensor.amend_all(mark);
            elemwise.amend_all(mark);
        }
    }

    OpTable tensor;
    OpTable elemwise;
    OpDefinition foreign_elemwise;  ///< of a user's own scalar op
};

const Definitions& definitions(bool on_gpu) {
    if (on_gpu) {
        static const Definitions kOnGpu(true);
        return kOnGpu;
    }
    static const Definitions kOnHost(false);
    return kOnHost;
}

/// Other names come back unchanged.
std::string_view host_twin(std::string_view gpu_op) {
    if (!gpu_op.starts_with("Gpu") || gpu_op == "GpuFromHost") {
        return gpu_op;
    }
    constexpr auto kRenamed = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"GpuCAReduceCuda", "CAReduce"},
        {"GpuCAReduceCPY", "CAReduce"},
        {"GpuAdvancedIncSubtensor1_dev20", "AdvancedIncSubtensor1"},
        {"GpuCumsum", "CumsumOp"},
        {"GpuConv", "ConvOp"},
    });
    const auto* renamed = std::ranges::find_if(kRenamed, [&](const auto& names) { return names.first == gpu_op; });
    return renamed != kRenamed.end() ? renamed->second : gpu_op.substr(3);
}

bool touches_sparse_value(const Graph& graph, const Node& node) {
    const auto is_sparse = [&](ValueId id) {
        return id < graph.values.size() && graph.values[id].type.kind == TypeKind::Sparse;
    };
    return std::ranges::any_of(node.inputs, is_sparse) || std::ranges::any_of(node.outputs, is_sparse);
}

const OpDefinition* find_in(std::string_view package, const Node& node) {
    return definitions(false).tensor.find(std::string(package) + "." + node.op);
}

const OpDefinition* find(const Graph& graph, const Node& node) {
    if (const OpDefinition* call = find_call(node)) {
        return call;
    }
    const std::string_view op = host_twin(node.op);
    const Definitions& all = definitions(op != node.op);
    if (const OpDefinition* of_package = node.domain.empty() ? nullptr : find_in(node.domain, node)) {
        return of_package;
    }
    if (!node.domain.empty()) {
        // A user's own op may only share its name with one of the framework's.
        return op == "Elemwise" ? &all.foreign_elemwise : nullptr;
    }
    if (node.attributes.has("output_dims")) {
        return find_in(kXTensorPackage, node);
    }
    if (op == "Elemwise") {
        const OpDefinition* scalar = find_scalar_op(node.attributes.peek_text("scalar_op"));
        return scalar != nullptr ? all.elemwise.find(scalar->op) : all.tensor.find(op);
    }
    // `Inv` is the reciprocal of a scalar in Theano, and the inverse of a matrix in Aesara.
    const bool takes_scalars = !node.inputs.empty() && graph.values[node.inputs[0]].type.kind == TypeKind::Scalar;
    const OpDefinition* tensor = all.tensor.find(op);
    const OpDefinition* scalar = takes_scalars || tensor == nullptr ? find_scalar_op(node.op) : nullptr;
    if (scalar != nullptr && !touches_sparse_value(graph, node)) {
        return scalar;
    }
    // Rewrites also make sparse ops that take only the parts of a matrix.
    const bool may_be_sparse = tensor == nullptr || touches_sparse_value(graph, node);
    const OpDefinition* sparse = may_be_sparse ? find_in(kSparsePackage, node) : nullptr;
    return sparse != nullptr ? sparse : tensor;
}

}  // namespace

std::string in_package(std::string_view package, std::string_view names) {
    return join(split(names, ' '), " ",
                [&](std::string_view name) { return std::string(package) + "." + std::string(name); });
}

void add_from_tensor_ops(OpTable& all, std::string_view package, std::string_view names) {
    for (const std::string_view name : split(names, ' ')) {
        const OpDefinition definition = *all.find(name);
        all.add(in_package(package, name), definition);
    }
}

void add_implied_view(Node& node) {
    const OpDefinition* definition = node.domain.empty() ? definitions(false).tensor.find(host_twin(node.op)) : nullptr;
    const Attribute* inplace = node.attributes.find("inplace");
    const bool copies = inplace != nullptr && *inplace == Attribute(false);
    if (node.views.empty() && !copies && definition != nullptr && definition->has(Trait::Views)) {
        node.views = {{0, 0}};
    }
}

void keep_type(Inference& at, std::size_t input) {
    const Fact& given = at.fact(input);
    Fact& result = at.results[0];
    result.dtype = given.dtype;
    result.kind = given.kind;
    result.on_gpu = given.on_gpu;
    result.opaque_name = given.opaque_name;
}

Extents sizes_from(const Inference& at, std::size_t first) {
    Extents sizes;
    for (std::size_t input = first; input < at.input_count() && std::ssize(sizes) <= kHighestRank; ++input) {
        sizes = joined(std::move(sizes), at.elements(input));
    }
    return sizes;
}

constinit const Dialect kDialect{
    .family = Family::Theano,
    .name = "theano",
    .find = find,
    .lacks_gpu_form = lacks_gpu_form,
    .records_types = true,
    .has_optional_values = false,
    .broadcasts_open_axes = false,
    .weights_are_constants = false,
    .promotes_integers = true,
    .names_results = true,
    .usual_batch = 64,
    .advice = {.all_float64 = "build the model with floatX=float32",
               .float64_creation = "ask it for float32: dtype='float32'",
               .float64_accumulator = "pass acc_dtype='float32', if the sum can do with less precision",
               .host_node = "the GPU form of {} does not take these types or options, or needs CUDA or cuDNN"}};

}  // namespace opscope::dialects::theano
