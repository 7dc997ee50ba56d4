// Sparse matrices. How many entries one stores is for the data to decide, and so is the work of a product.
#include <fmt/core.h>

#include "dialects/theano/ops.h"

namespace opscope::dialects::theano {
namespace {

void properties(Inference& at) {
    const Extent entries = Extent::unknown();
    at.set({entries});
    at.set({entries}, 1);
    at.set({2}, 3);
    if (at.results.size() > 3) {
        at.results[3].contents = at.shape(0);
    }
}

template <std::size_t Input>
void shaped_as_input(Inference& at) {
    at.set(at.shape(Input));
}

template <std::size_t Input>
void shaped_by_input(Inference& at) {
    at.set(at.elements(Input));
}

void equal_operands(Inference& at) {
    at.set(at.rank(1) == 0 ? at.shape(0) : at.same(at.shape(0), at.shape(1), "the sizes of the operands"));
}

template <std::int64_t Axis>
void with_vector(Inference& at) {
    at.set(at.shape(0));
    at.same(at.size(0, Axis), at.size(1, 0), "the sizes of the matrix and of the vector");
}

void sparse_sum(Inference& at) {
    at.set(reduced(at.shape(0), at.attributes.integers("axis", {0, 1}), false));
}

/// Each block starts where the one before it ends: below it, to its right, or both.
template <bool GoesDown, bool GoesRight>
void blocks(Inference& at) {
    Extent rows = at.size(0, 0);
    Extent columns = at.size(0, 1);
    for (std::size_t input = 1; input < at.input_count(); ++input) {
        rows = GoesDown ? rows + at.size(input, 0) : at.same(rows, at.size(input, 0), "the numbers of rows");
        columns = GoesRight ? columns + at.size(input, 1) : at.same(columns, at.size(input, 1), "the widths");
    }
    at.set({rows, columns});
}

void sparse_slices(Inference& at) {
    const auto bound = [&](std::size_t input) -> std::optional<Extent> {
        const bool is_given = at.has(input) && at.fact(input).kind != TypeKind::Opaque;
        return is_given ? std::optional(at.scalar(input)) : std::nullopt;
    };
    const Slice rows{bound(1), bound(2), bound(3).value_or(1)};
    const Slice columns{bound(4), bound(5), bound(6).value_or(1)};
    at.set({rows.length(at.size(0, 0)), columns.length(at.size(0, 1))});
}

void listed_rows(Inference& at) {
    at.indexes(at.fact(1), at.size(0, 0));
    at.set({at.size(1, 0), at.size(0, 1)});
}

void listed_elements(Inference& at) {
    at.indexes(at.fact(1), at.size(0, 0));
    at.indexes(at.fact(2), at.size(0, 1));
    at.set(at.broadcast(at.shape(1), at.shape(2)));
}

void sparse_diagonal(Inference& at) {
    at.set({at.same(at.size(0, 0), at.size(0, 1), "the numbers of rows and of columns")});
}

Extents product_of_inputs(Inference& at, std::size_t first) {
    Extents result = matrix_product(at, at.shape(first), at.shape(first + 1));
    at.multiply_adds = Extent::unknown();
    return result;
}

void sparse_product(Inference& at) {
    Extents result = product_of_inputs(at, 0);
    result.resize(at.declared_rank() == 2 ? 2 : result.size(), 1);
    at.set(result);
}

/// For the products whose matrix comes in parts, so that its entries can be counted.
void set_product(Inference& at, const Extent& rows, std::size_t values, std::size_t dense) {
    at.set({rows, at.size(dense, 1)});
    at.multiply_adds = at.size(values, 0) * at.size(dense, 1);
}

void sparse_product_gradient(Inference& at) {
    at.set(at.shape(0));
    at.multiply_adds = at.size(0, 0) * at.same(at.size(2, 1), at.size(3, 1), "the inner sizes");
}

void sampling(Inference& at) {
    at.set(at.same(at.shape(2), Extents{at.size(0, 0), at.size(1, 0)}, "the sizes of the product and of the pattern"));
    at.same(at.size(0, 1), at.size(1, 1), "the inner sizes");
    at.multiply_adds = Extent::unknown();
}

void sampling_in_parts(Inference& at) {
    for (std::size_t part = 0; part < 3; ++part) {
        at.set(at.shape(2 + part), part);
    }
    at.multiply_adds = at.size(2, 0) * at.same(at.size(0, 1), at.size(1, 1), "the inner sizes");
}

}  // namespace

std::string sparse_comparison_names(std::string_view stem) {
    return fmt::format("{0}SS {0}SD {0}SparseSparse {0}SparseDense", stem);
}

void add_sparse(OpTable& all) {
    using enum OpKind;
    const auto add = [&](std::string_view names, const OpDefinition& definition) {
        all.add(in_package(kSparsePackage, names), definition);
    };
    add_from_tensor_ops(all, kSparsePackage,
                        "DeepCopyOp ViewOp OutputGuard ZeroGrad DisconnectedGrad Assert CheckAndRaise "
                        "CheckParameterValue SpecifyShape Shape Shape_i");
    add("CSM", {Shape, shaped_by_input<3>, {}, "data indices indptr shape"});
    add("CSMProperties", {Shape, properties});
    add("CSMGrad CSMGradC", {Indexing, infer_same_shape});
    add("DenseFromSparse SparseFromDense", {Allocation, infer_same_shape});
    add("ConstructSparseFromList", {Allocation, shaped_by_input<0>, {}, "shape values rows"});
    add("Transpose", {Shape, [](Inference& at) { at.set({at.size(0, 1), at.size(0, 0)}); }});
    add("Remove0 EnsureSortedIndices GetItemListGrad GetItem2ListsGrad", {Indexing, infer_same_shape});
    add("HStack", {Indexing, blocks<false, true>});
    add("VStack", {Indexing, blocks<true, false>});
    add("SparseBlockDiagonal", {Allocation, blocks<true, true>});
    add("GetItem2d", {Indexing, sparse_slices});
    add("GetItemList", {Indexing, listed_rows, {}, "x rows"});
    add("GetItem2Lists GetItemScalar", {Indexing, listed_elements, {}, "x rows columns"});
    add("Diag", {Indexing, sparse_diagonal});

    add("SpSum", {Reduction, sparse_sum});
    add("Cast", {Elementwise, infer_same_shape, Trait::Casts});
    add("AddSS AddSparseSparse AddSSData AddSparseSparseData MulSS SparseSparseMultiply MultiplySparseSparse MulSD "
        "SparseDenseMultiply MultiplySparseDense",
        {Elementwise, equal_operands});
    add("AddSD AddSparseDense", {Elementwise, [](Inference& at) { at.set(broadcast_inputs(at)); }});
    for (const char* stem : {"Equal", "NotEqual", "LessThan", "LessEqual", "GreaterThan", "GreaterEqual"}) {
        add(sparse_comparison_names(stem), {Elementwise, equal_operands});
    }
    add("StructuredAddSV StructuredAddSparseDenseVector MulSV SparseDenseVectorMultiply MultiplySparseDenseVector "
        "ColScaleCSC",
        {Elementwise, with_vector<1>});
    add("RowScaleCSC", {Elementwise, with_vector<0>});
    add("AddSD_ccode AddSparseDenseC", {Elementwise, shaped_as_input<3>, {}, "data indices indptr y"});
    add("MulSDCSR MulSDCSC MulSVCSR StructuredAddSVCSR StructuredAddSparseDenseVectorCSR",
        {Elementwise, infer_same_shape, {}, "data indices indptr y"});

    add("Dot StructuredDot TrueDot", {LinearAlgebra, sparse_product, {}, "x y"});
    add("StructuredDotCSR",
        {LinearAlgebra, [](Inference& at) { set_product(at, at.size(2, 0) - 1, 0, 3); }, {}, "data indices indptr y"});
    add("StructuredDotCSC",
        {LinearAlgebra, [](Inference& at) { set_product(at, at.scalar(3), 0, 4); }, {}, "data indices indptr rows y"});
    add("StructuredDotGradCSR StructuredDotGradCSC",
        {LinearAlgebra, sparse_product_gradient, {}, "indices indptr y gradient"});
    add("Usmm", {LinearAlgebra,
                 [](Inference& at) { at.set(at.broadcast(product_of_inputs(at, 1), at.shape(3))); },
                 {},
                 "alpha x y z"});
    add("UsmmCscDense", {LinearAlgebra,
                         [](Inference& at) { set_product(at, at.scalar(4), 1, 5); },
                         {},
                         "alpha data indices indptr rows y z"});
    add("SamplingDot", {LinearAlgebra, sampling, {}, "x y pattern"});
    add("SamplingDotCSR", {LinearAlgebra, sampling_in_parts, {}, "x y data indices indptr columns"});
}

}  // namespace opscope::dialects::theano
