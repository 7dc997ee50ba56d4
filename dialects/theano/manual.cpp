// The pages of PyTensor's documentation, which also serve for Theano and Aesara, and those of PyMC's distributions.
#include "dialects/manual.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/word_list.h"
#include "dialects/theano/ops.h"

namespace opscope {
namespace dialects::theano {
namespace {

constexpr std::string_view kLibraryPages = "https://pytensor.readthedocs.io/en/latest/library/";
constexpr std::string_view kBasic = "tensor/basic.html";
constexpr std::string_view kLinalg = "tensor/linalg.html";
constexpr std::string_view kExtra = "tensor/extra_ops.html";
constexpr std::string_view kElemwise = "tensor/elemwise.html";

struct DocumentedOps {
    std::string_view ops;
    std::string_view page;
    std::string_view entry;  ///< the function or class that makes them, which is also its anchor on the page
};

constexpr auto kDocumented = std::to_array<DocumentedOps>({
    {"Elemwise", kElemwise, "pytensor.tensor.elemwise.Elemwise"},
    {"DimShuffle", kElemwise, "pytensor.tensor.elemwise.DimShuffle"},
    {"CAReduce CAReduceDtype", kElemwise, "pytensor.tensor.elemwise.CAReduce"},
    {"Scan", "scan.html", "pytensor.scan"},
    {"Dot Dot22 Dot22Scalar Gemm Gemv CGemv", kBasic, "pytensor.tensor.dot"},
    {"Ger CGer", kBasic, "pytensor.tensor.outer"},
    {"BatchedDot", kBasic, "pytensor.tensor.batched_dot"},
    {"Sum", kBasic, "pytensor.tensor.sum"},
    {"Prod", kBasic, "pytensor.tensor.prod"},
    {"Mean", kBasic, "pytensor.tensor.mean"},
    {"Max MaxAndArgmax", kBasic, "pytensor.tensor.max"},
    {"Min", kBasic, "pytensor.tensor.min"},
    {"Argmax", kBasic, "pytensor.tensor.argmax"},
    {"All", kBasic, "pytensor.tensor.all"},
    {"Any", kBasic, "pytensor.tensor.any"},
    {"Shape Shape_i", kBasic, "pytensor.tensor.shape"},
    {"SpecifyShape", kBasic, "pytensor.tensor.specify_shape"},
    {"Reshape", kBasic, "pytensor.tensor.reshape"},
    {"Flatten", kBasic, "pytensor.tensor.flatten"},
    {"Tile", kBasic, "pytensor.tensor.tile"},
    {"Join", kBasic, "pytensor.tensor.concatenate"},
    {"MakeVector", kBasic, "pytensor.tensor.stack"},
    {"Alloc", kBasic, "pytensor.tensor.alloc"},
    {"Eye", kBasic, "pytensor.tensor.eye"},
    {"IncSubtensor AdvancedIncSubtensor AdvancedIncSubtensor1", kBasic, "pytensor.tensor.inc_subtensor"},
    {"Subtensor AdvancedSubtensor AdvancedSubtensor1", kBasic, "indexing"},
    {"CumOp", kExtra, "pytensor.tensor.extra_ops.cumsum"},
    {"Repeat RepeatOp", kExtra, "pytensor.tensor.extra_ops.repeat"},
    {"Unique", kExtra, "pytensor.tensor.extra_ops.unique"},
    {"SearchsortedOp", kExtra, "pytensor.tensor.extra_ops.searchsorted"},
    {"FillDiagonal", kExtra, "pytensor.tensor.extra_ops.fill_diagonal"},
    {"Cholesky", kLinalg, "pytensor.tensor.linalg.cholesky"},
    {"Solve", kLinalg, "pytensor.tensor.linalg.solve"},
    {"SolveTriangular", kLinalg, "pytensor.tensor.linalg.solve_triangular"},
    {"CholeskySolve", kLinalg, "pytensor.tensor.linalg.cho_solve"},
    {"MatrixInverse", kLinalg, "pytensor.tensor.linalg.inv"},
    {"MatrixPinv", kLinalg, "pytensor.tensor.linalg.pinv"},
    {"Det", kLinalg, "pytensor.tensor.linalg.det"},
    {"SLogDet", kLinalg, "pytensor.tensor.linalg.slogdet"},
    {"Eig", kLinalg, "pytensor.tensor.linalg.eig"},
    {"Eigh", kLinalg, "pytensor.tensor.linalg.eigh"},
    {"SVD", kLinalg, "pytensor.tensor.linalg.svd"},
    {"QR QRFull", kLinalg, "pytensor.tensor.linalg.qr"},
    {"LU", kLinalg, "pytensor.tensor.linalg.lu"},
    {"LUFactor", kLinalg, "pytensor.tensor.linalg.lu_factor"},
    {"Expm", kLinalg, "pytensor.tensor.linalg.expm"},
    {"BlockDiagonal", kLinalg, "pytensor.tensor.linalg.block_diag"},
});

std::optional<ManualPage> page_of(const OpDefinition& definition, const Node& /*node*/) {
    const std::string library(kLibraryPages);
    if (definition.has(Trait::Call)) {
        return ManualPage{"OpFromGraph", library + "compile/opfromgraph.html"};
    }
    if (definition.name.starts_with(kSparsePackage)) {
        return ManualPage{std::string(kSparsePackage), library + "sparse/index.html"};
    }
    if (definition.name.starts_with(kXTensorPackage)) {
        return ManualPage{std::string(kXTensorPackage), library + "xtensor/index.html"};
    }
    const auto holds_op = [&](const DocumentedOps& entry) { return among(definition.name, entry.ops); };
    const auto* found = std::ranges::find_if(kDocumented, holds_op);
    if (definition.name.empty() || found == kDocumented.end()) {
        return std::nullopt;
    }
    const std::string entry(found->entry);
    return ManualPage{entry, library + std::string(found->page) + "#" + entry};
}

/// Older versions take the axis of a Join or a Split as an input.
void name_by_version(const Node& node, std::vector<std::string>& names) {
    const bool takes_axis = !node.attributes.has("axis");
    std::vector<std::string_view> own;
    if (node.domain.empty() && among(node.op, "Join GpuJoin")) {
        own = split(takes_axis ? "axis tensors" : "tensors", ' ');
    } else if (node.domain.empty() && among(node.op, "Split GpuSplit")) {
        own = split(takes_axis ? "x axis splits" : "x splits", ' ');
    }
    for (std::size_t position = 0; position < names.size() && !own.empty(); ++position) {
        names[position] = own[std::min(position, own.size() - 1)];
    }
}

std::string field_in_words(std::string_view /*name*/, const Attribute& value) {
    return to_string(value);
}

}  // namespace

constinit const Manual kManual{.page = page_of, .attribute_text = field_in_words, .name_inputs = name_by_version};

}  // namespace dialects::theano

std::optional<ManualPage> distribution_page(std::string_view distribution) {
    constexpr std::string_view kDistributions =
        "AR AsymmetricLaplace Bernoulli Beta BetaBinomial Binomial CAR Categorical Cauchy ChiSquared Dirichlet "
        "DirichletMultinomial DiscreteUniform DiscreteWeibull EulerMaruyama ExGaussian Exponential Flat GARCH11 Gamma "
        "GaussianRandomWalk Geometric Gumbel HalfCauchy HalfFlat HalfNormal HalfStudentT HyperGeometric ICAR "
        "Interpolated InverseGamma KroneckerNormal Kumaraswamy LKJCholeskyCov LKJCorr Laplace LogNormal Logistic "
        "LogitNormal MatrixNormal Mixture Moyal Multinomial MvGaussianRandomWalk MvNormal MvStudentT "
        "MvStudentTRandomWalk NegativeBinomial Normal NormalMixture OrderedLogistic OrderedMultinomial OrderedProbit "
        "Pareto Poisson PolyaGamma Rice SkewNormal SkewStudentT StickBreakingWeights StudentT Triangular "
        "TruncatedNormal Uniform VonMises Wald Weibull Wishart ZeroInflatedBinomial ZeroInflatedNegativeBinomial "
        "ZeroInflatedPoisson ZeroSumNormal";
    const std::vector<std::string_view> known = split(kDistributions, ' ');
    const auto found = std::ranges::find(known, distribution);
    if (found == known.end()) {
        return std::nullopt;
    }
    const std::string title = "pymc." + std::string(*found);
    return ManualPage{title,
                      "https://www.pymc.io/projects/docs/en/stable/api/distributions/generated/" + title + ".html"};
}

}  // namespace opscope
