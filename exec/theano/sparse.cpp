// The ops of the `sparse` package, and the tensor ops that also take a sparse matrix.
#include "exec/ops/sparse.h"

#include "base/text.h"
#include "dialects/theano/ops.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/indexing.h"
#include "exec/ops/shape.h"
#include "exec/theano/converters.h"

namespace opscope::exec {
namespace {

using enum SparseFormat;

Sparse sparse_in(const Lowering& n, std::size_t input) {
    return sparse_of(n.b, n.in(input));
}

Slot dense_in(const Lowering& n, std::size_t input) {
    return is_sparse(n.b, n.in(input)) ? to_dense(n.b, sparse_in(n, input)) : n.in(input);
}

Slot shape_of_operand(Builder& b, Slot x) {
    return is_sparse(b, x) ? sparse_of(b, x).shape : shape_of(b, x);
}

/// In the element type that the file declares.
Slot sparse_result(const Lowering& n, const Sparse& x) {
    return as_one_value(n.b, x.with_values(cast(n.b, x.values, n.output_dtype())));
}

SparseFormat format_attribute(const Lowering& n) {
    const std::optional<SparseFormat> format = parse_sparse_format(n.attributes.text("format"));
    if (!format) {
        fail("there is no kernel for the sparse format {}", quoted(n.attributes.text("format")));
    }
    return *format;
}

/// Gives x once the two shapes, or sizes, are equal.
Slot if_sizes_agree(Builder& b, Slot x, Slot first, Slot second) {
    return view(b, x, {first, second}, [](Call& call) {
        if (call.in(1).to_dims() != call.in(2).to_dims()) {
            fail("the sizes {} and {} of its operands differ", to_string(call.in(1).to_dims()),
                 to_string(call.in(2).to_dims()));
        }
        return call.in(0);
    });
}

/// Input 0, for an op whose second operand must have the same shape.
Sparse first_of_two(const Lowering& n) {
    const Sparse x = sparse_in(n, 0);
    return x.with_values(if_sizes_agree(n.b, x.values, x.shape, shape_of_operand(n.b, n.in(1))));
}

/// Rewrites pass a matrix as its values, indices and pointers. These tell the number of lines, but not their length.
Sparse from_parts(Builder& b, SparseFormat format, const Slots& parts, Slot line_length) {
    const Slot lines = map(b, {dimension(b, nth(parts, 2), 0)}, [](const Scalars& v) { return v[0] - 1; });
    const Slots sides = format == ByRows ? Slots{lines, line_length} : Slots{line_length, lines};
    return checked_sparse(b, {format, parts[0], parts[1], parts[2], make_shape(b, sides)});
}

std::vector<Index> at_places(const Places& places) {
    return {Index::array(places.rows), Index::array(places.columns)};
}

Slot swap_axes(Builder& b, Slot x) {
    return dimshuffle(b, x, {1, 0});
}

Slot end_to_end(Builder& b, const Slots& vectors) {
    return concatenate(b, vectors, b.integer(0));
}

// Taking apart and putting together.

Slots convert_properties(const Lowering& n) {
    const Sparse x = sparse_in(n, 0);
    return {identity(n.b, x.values), identity(n.b, x.indices), identity(n.b, x.pointers), x.shape};
}

/// Inputs: the four parts of a matrix, and those of its gradient. Gives the gradient at the entries of the matrix.
Slot convert_values_gradient(const Lowering& n) {
    // Either format will do, so long as both are read in the same.
    const Slot line_length = reduce(n.b, n.in(3), {ScalarOp::Max});
    const Sparse x = from_parts(n.b, ByRows, n.from(0), line_length);
    const Sparse gradient = from_parts(n.b, ByRows, n.from(4), line_length);
    return elements_at(n.b, gradient, places_of(n.b, x));
}

/// Inputs: the shape, some dense rows, and where each goes.
Slot convert_from_rows(const Lowering& n) {
    Builder& b = n.b;
    const Slot count = dimension(b, n.in(1), 0);
    const Slot width = dimension(b, n.in(1), 1);
    const Slot indices = ravel(b, broadcast_to(b, n.in(2), make_shape(b, {width, count})));
    const Slot pointers = generate(b, make_shape(b, {map(b, ScalarOp::Add, {width, b.integer(1)})}), {count},
                                   [](const Scalars& v) { return v[0] * v[1]; });
    return sparse_result(n,
                         checked_sparse(b, {ByColumns, ravel(b, swap_axes(b, n.in(1))), indices, pointers, n.in(0)}));
}

/// Each block starts where the one before it ends: below it, to its right, or both.
Slot join_blocks(const Lowering& n, bool goes_down, bool goes_right) {
    Builder& b = n.b;
    const Slot moves = b.integers({goes_down ? 1 : 0, goes_right ? 1 : 0});
    const Slot first_shape = shape_of_operand(b, n.in(0));
    const auto kept_sides = [&](Slot shape) {
        return map(b, {shape, moves}, [](const Scalars& v) { return v[0] * (1 - v[1]); });
    };
    Slot corner = b.integers({0, 0});
    Slots rows;
    Slots columns;
    Slots values;
    for (const Slot input : n.inputs) {
        const Sparse block = is_sparse(b, input) ? sparse_of(b, input) : sparse_from_dense(b, ByRows, input);
        const Places places = places_of(b, block);
        rows.push_back(map(b, ScalarOp::Add, {places.rows, take(b, corner, b.integer(0), 0)}));
        columns.push_back(map(b, ScalarOp::Add, {places.columns, take(b, corner, b.integer(1), 0)}));
        const Slot fitting = if_sizes_agree(b, block.values, kept_sides(first_shape), kept_sides(block.shape));
        values.push_back(cast(b, fitting, n.output_dtype()));
        corner = map(b, {corner, block.shape, moves}, [](const Scalars& v) { return v[0] + v[1] * v[2]; });
    }
    const Slot shape = map(b, ScalarOp::Add, {corner, kept_sides(first_shape)});
    const Places places{end_to_end(b, rows), end_to_end(b, columns)};
    return sparse_result(n, sparse_from_entries(b, format_attribute(n), places, end_to_end(b, values), shape));
}

Slot convert_sorted(const Lowering& n) {
    const Sparse x = sparse_in(n, 0);
    return sparse_result(n, sparse_from_entries(n.b, x.format, places_of(n.b, x), x.values, x.shape));
}

Slot convert_sparse_check(const Lowering& n) {
    const Sparse x = sparse_in(n, 0);
    return sparse_result(n, x.with_values(check(n.b, x.values, n.from(1), failed_check_message(n))));
}

Slot convert_sparse_specify_shape(const Lowering& n) {
    const Sparse x = sparse_in(n, 0);
    Slots sizes = n.from(1);
    for (int axis = 0; axis < std::ssize(sizes); ++axis) {
        sizes[axis] = sizes[axis] ? sizes[axis] : side_of(n.b, x, axis);
    }
    return sparse_result(n, x.with_values(if_sizes_agree(n.b, x.values, x.shape, make_shape(n.b, sizes))));
}

// Indexing.

/// The positions along an axis that an index picks. This checks them, and counts negative ones from the end.
Slot picked(Builder& b, const Sparse& x, int axis, const Index& wanted) {
    const Slot all = arange(b, b.integer(0), side_of(b, x, axis), b.integer(1), DType::Int64);
    return ravel(b, index(b, all, {wanted}));
}

/// The matrix that picks these positions of an axis when it multiplies from the left.
Sparse picker(Builder& b, const Sparse& x, int axis, Slot positions) {
    const Slot count = dimension(b, positions, 0);
    const Sparse ones = sparse_identity(b, count, b.dtype(x.values));
    return checked_sparse(b,
                          {ByRows, ones.values, positions, ones.pointers, make_shape(b, {count, side_of(b, x, axis)})});
}

Sparse pick_rows(Builder& b, const Sparse& x, const Index& wanted) {
    return in_format(b, sparse_times_sparse(b, picker(b, x, 0, picked(b, x, 0, wanted)), x), x.format);
}

Slot convert_sparse_slices(const Lowering& n) {
    const auto bound = [&](std::size_t input) {
        return n.input_type(input).kind == TypeKind::Opaque ? Slot() : n.optional(input);  // a None of no type
    };
    const Sparse rows = pick_rows(n.b, sparse_in(n, 0), Index::slice(bound(1), bound(2), bound(3)));
    const Sparse both = pick_rows(n.b, transposed(n.b, rows), Index::slice(bound(4), bound(5), bound(6)));
    return sparse_result(n, transposed(n.b, both));
}

/// Those that inputs 1 and 2 list.
Places listed_places(const Lowering& n) {
    const Sparse x = sparse_in(n, 0);
    return {picked(n.b, x, 0, Index::array(n.in(1))), picked(n.b, x, 1, Index::array(n.in(2)))};
}

Slot convert_listed_elements(const Lowering& n) {
    return elements_at(n.b, sparse_in(n, 0), listed_places(n));
}

Slot convert_listed_elements_gradient(const Lowering& n) {
    const Sparse x = sparse_in(n, 0);
    return sparse_result(n, sparse_from_entries(n.b, x.format, listed_places(n), n.in(3), x.shape, ScalarOp::Assign));
}

/// Of a row that is listed twice, the framework keeps the last gradient.
Slot convert_listed_rows_gradient(const Lowering& n) {
    Builder& b = n.b;
    const Sparse x = sparse_in(n, 0);
    const Slot rows = picked(b, x, 0, Index::array(n.in(1)));
    const Slot turns = positions_along(b, rows, 0);
    const Slot last_turns =
        update(b, zeros(b, DType::Int64, {side_of(b, x, 0)}), {Index::array(rows)}, turns, ScalarOp::Max);
    const Slot is_last = map(b, ScalarOp::Equal, {take(b, last_turns, rows, 0), turns});
    const Sparse placer = transposed(b, picker(b, x, 0, rows).with_values(cast(b, is_last, b.dtype(x.values))));
    return sparse_result(n, in_format(b, without_zeros(b, sparse_times_sparse(b, placer, sparse_in(n, 2))), x.format));
}

Slot convert_sparse_diagonal(const Lowering& n) {
    const Sparse x = sparse_in(n, 0);
    const Slot positions = picked(n.b, x, 0, Index());
    const Slot elements = elements_at(n.b, x, {positions, positions});
    return if_sizes_agree(n.b, elements, side_of(n.b, x, 0), side_of(n.b, x, 1));
}

// Sums and elementwise ops.

Slot convert_sparse_sum(const Lowering& n) {
    const Sparse x = sparse_in(n, 0);
    if (!n.attributes.has("axis")) {
        return reduce(n.b, x.values, {.accumulator = number_type(n.b.dtype(x.values))});
    }
    const Sparse summed = checked_axis(n.attributes.integer("axis", 0), 2) == 0 ? transposed(n.b, x) : x;
    const Slot ones = full(n.b, n.b.number(n.b.dtype(x.values), 1), {side_of(n.b, summed, 1), n.b.integer(1)});
    return ravel(n.b, sparse_times_dense(n.b, summed, ones));
}

Slot convert_add_sparse(const Lowering& n) {
    Builder& b = n.b;
    const Sparse x = first_of_two(n);
    const Sparse y = sparse_in(n, 1);
    const Places of_x = places_of(b, x);
    const Places of_y = places_of(b, y);
    const Places places{end_to_end(b, {of_x.rows, of_y.rows}), end_to_end(b, {of_x.columns, of_y.columns})};
    const Slot values = end_to_end(b, cast(b, {x.values, y.values}, n.output_dtype()));
    return sparse_result(n, without_zeros(b, sparse_from_entries(b, x.format, places, values, x.shape)));
}

Slot add_to_dense(const Lowering& n, const Sparse& x, Slot dense) {
    const Slots operands = cast(n.b, {dense, x.values}, n.output_dtype());
    return update(n.b, operands[0], at_places(places_of(n.b, x)), operands[1], ScalarOp::Add);
}

/// Inputs: the three parts of a matrix, and a dense one of its shape.
Sparse beside_dense(const Lowering& n, SparseFormat format) {
    const Sparse x = from_parts(n.b, format, n.inputs, dimension(n.b, n.in(3), format == ByRows ? 1 : 0));
    return x.with_values(if_sizes_agree(n.b, x.values, x.shape, shape_of(n.b, n.in(3))));
}

Slot multiply_entries(Builder& b, const Sparse& x, Slot dense) {
    return map(b, ScalarOp::Mul, {x.values, index(b, dense, at_places(places_of(b, x)))});
}

Slot convert_multiply_by_dense(const Lowering& n) {
    if (n.rank(1) == 0) {
        const Sparse x = sparse_in(n, 0);
        return sparse_result(n, x.with_values(map(n.b, ScalarOp::Mul, {x.values, n.in(1)})));
    }
    const Sparse x = first_of_two(n);
    return sparse_result(n, x.with_values(multiply_entries(n.b, x, n.in(1))));
}

Slot convert_multiply_by_sparse(const Lowering& n) {
    const Sparse x = first_of_two(n);
    const Slot products = map(n.b, ScalarOp::Mul, {x.values, elements_at(n.b, sparse_in(n, 1), places_of(n.b, x))});
    return sparse_result(n, without_zeros(n.b, x.with_values(products)));
}

/// For each entry, the element of a vector that runs along an axis.
Slot spread_over_entries(Builder& b, const Sparse& x, int axis, Slot vector) {
    const Places places = places_of(b, x);
    const Slot fitting = if_sizes_agree(b, vector, side_of(b, x, axis), shape_of(b, vector));
    return take(b, fitting, axis == 0 ? places.rows : places.columns, 0);
}

Sparse scaled_along(const Lowering& n, int axis) {
    const Sparse x = sparse_in(n, 0);
    return x.with_values(map(n.b, ScalarOp::Mul, {x.values, spread_over_entries(n.b, x, axis, n.in(1))}));
}

/// A stored zero stays zero.
Slot convert_add_vector(const Lowering& n) {
    const Sparse x = without_zeros(n.b, sparse_in(n, 0));
    const Slot sums = map(n.b, ScalarOp::Add, {x.values, spread_over_entries(n.b, x, 1, n.in(1))});
    return sparse_result(n, without_zeros(n.b, x.with_values(sums)));
}

/// Inputs: the three parts of a matrix by rows, and a vector along its rows.
Slot combine_with_vector(const Lowering& n, ScalarOp op) {
    const Sparse x = from_parts(n.b, ByRows, n.inputs, dimension(n.b, n.in(3), 0));
    return map(n.b, op, {x.values, take(n.b, n.in(3), x.indices, 0)});
}

Slot compare_elements(const Lowering& n, const Formula& comparison) {
    const Sparse x = first_of_two(n);
    const Slot holds = map(n.b, {to_dense(n.b, x), dense_in(n, 1)}, comparison);
    const bool stays_sparse = n.output_type().kind == TypeKind::Sparse;
    return stays_sparse ? sparse_result(n, sparse_from_dense(n.b, x.format, cast(n.b, holds, n.output_dtype())))
                        : holds;
}

// Products.

/// The dense product of two inputs in a row, of which one at least is sparse. The other may be a vector.
Slot dense_product(const Lowering& n, std::size_t first) {
    Builder& b = n.b;
    const std::size_t second = first + 1;
    if (is_sparse(b, n.in(first)) && is_sparse(b, n.in(second))) {
        return to_dense(b, sparse_times_sparse(b, sparse_in(n, first), sparse_in(n, second)));
    }
    const bool starts_sparse = is_sparse(b, n.in(first));
    const Sparse x = starts_sparse ? sparse_in(n, first) : transposed(b, sparse_in(n, second));
    const std::size_t dense = starts_sparse ? second : first;
    if (n.rank(dense) == 1) {
        return ravel(b, sparse_times_dense(b, x, expand_dims(b, n.in(dense), {1})));
    }
    if (starts_sparse) {
        return sparse_times_dense(b, x, n.in(dense));
    }
    return swap_axes(b, sparse_times_dense(b, x, swap_axes(b, n.in(dense))));
}

Slot convert_sparse_product(const Lowering& n) {
    if (n.output_type().kind != TypeKind::Sparse) {
        const Slot product = dense_product(n, 0);
        const bool makes_a_column = n.output_type().rank() == 2 && n.rank(1) == 1;
        return makes_a_column ? expand_dims(n.b, product, {1}) : product;
    }
    const Sparse x = sparse_in(n, 0);
    if (!is_sparse(n.b, n.in(1))) {
        return sparse_result(n, sparse_from_dense(n.b, x.format, dense_product(n, 0)));
    }
    return sparse_result(n, without_zeros(n.b, sparse_times_sparse(n.b, x, sparse_in(n, 1))));
}

/// Inputs: the indices and pointers of the first factor, the second factor, and the gradient of the product.
Slot product_gradient(const Lowering& n, SparseFormat format) {
    const Slot factor = dense_in(n, 2);
    const Slot gradient = dense_in(n, 3);
    const Slot shape = make_shape(n.b, {dimension(n.b, gradient, 0), dimension(n.b, factor, 0)});
    const Sparse pattern = checked_sparse(n.b, {format, n.in(0), n.in(0), n.in(1), shape});
    return sampled_product(n.b, pattern, gradient, factor);
}

Slot scale_and_add(Builder& b, Slot alpha, Slot product, Slot addend) {
    return map(b, {alpha, product, addend}, [](const Scalars& v) { return v[0] * v[1] + v[2]; });
}

/// Inputs from `first` on: the three parts of a matrix by columns, its number of rows, and a dense matrix.
Slot product_by_columns(const Lowering& n, std::size_t first) {
    return sparse_times_dense(n.b, from_parts(n.b, ByColumns, n.from(first), n.in(first + 3)), dense_in(n, first + 4));
}

Sparse sampled(const Lowering& n, const Sparse& weights) {
    const Slot products = sampled_product(n.b, weights, n.in(0), n.in(1));
    return weights.with_values(map(n.b, ScalarOp::Mul, {weights.values, products}));
}

/// Registers under the names of the package's definitions.
class SparseConverters {
public:
    explicit SparseConverters(Converters& all) : all_(all) {}

    template <class Convert>
    void add(std::string_view names, Convert convert) const {
        all_.add(dialects::theano::in_package(dialects::theano::kSparsePackage, names), std::move(convert));
    }

private:
    Converters& all_;
};

void add_sparse_layout(const SparseConverters& all) {
    all.add("CSM", [](const Lowering& n) {
        return sparse_result(n, checked_sparse(n.b, {format_attribute(n), n.in(0), n.in(1), n.in(2), n.in(3)}));
    });
    all.add("CSMProperties", convert_properties);
    all.add("CSMGrad CSMGradC", convert_values_gradient);
    all.add("DenseFromSparse", [](const Lowering& n) { return dense_in(n, 0); });
    all.add("SparseFromDense",
            [](const Lowering& n) { return sparse_result(n, sparse_from_dense(n.b, format_attribute(n), n.in(0))); });
    all.add("ConstructSparseFromList", convert_from_rows);
    all.add("Cast DeepCopyOp ViewOp OutputGuard ZeroGrad DisconnectedGrad",
            [](const Lowering& n) { return sparse_result(n, sparse_in(n, 0)); });
    all.add("Assert CheckAndRaise CheckParameterValue", convert_sparse_check);
    all.add("SpecifyShape", convert_sparse_specify_shape);
    all.add("Shape", [](const Lowering& n) { return sparse_in(n, 0).shape; });
    all.add("Shape_i", [](const Lowering& n) {
        return side_of(n.b, sparse_in(n, 0), checked_axis(n.attributes.at("i").as_integer(), 2));
    });
    all.add("Transpose", [](const Lowering& n) { return sparse_result(n, transposed(n.b, sparse_in(n, 0))); });
    all.add("Remove0", [](const Lowering& n) { return sparse_result(n, without_zeros(n.b, sparse_in(n, 0))); });
    all.add("EnsureSortedIndices", convert_sorted);
    all.add("HStack", [](const Lowering& n) { return join_blocks(n, false, true); });
    all.add("VStack", [](const Lowering& n) { return join_blocks(n, true, false); });
    all.add("SparseBlockDiagonal", [](const Lowering& n) { return join_blocks(n, true, true); });
    all.add("GetItem2d", convert_sparse_slices);
    all.add("GetItemList",
            [](const Lowering& n) { return sparse_result(n, pick_rows(n.b, sparse_in(n, 0), Index::array(n.in(1)))); });
    all.add("GetItemListGrad", convert_listed_rows_gradient);
    all.add("GetItem2Lists", convert_listed_elements);
    all.add("GetItem2ListsGrad", convert_listed_elements_gradient);
    all.add("GetItemScalar", [](const Lowering& n) { return squeeze(n.b, convert_listed_elements(n), {0}); });
    all.add("Diag", convert_sparse_diagonal);
}

void add_sparse_arithmetic(const SparseConverters& all) {
    all.add("SpSum", convert_sparse_sum);
    all.add("AddSS AddSparseSparse", convert_add_sparse);
    all.add("AddSSData AddSparseSparseData", [](const Lowering& n) {
        const Sparse x = first_of_two(n);
        return sparse_result(n, x.with_values(map(n.b, ScalarOp::Add, {x.values, sparse_in(n, 1).values})));
    });
    all.add("AddSD AddSparseDense", [](const Lowering& n) {
        const Sparse x = sparse_in(n, 0);
        return add_to_dense(n, x, broadcast_to(n.b, n.in(1), x.shape));
    });
    all.add("AddSD_ccode AddSparseDenseC",
            [](const Lowering& n) { return add_to_dense(n, beside_dense(n, format_attribute(n)), n.in(3)); });
    all.add("StructuredAddSV StructuredAddSparseDenseVector", convert_add_vector);
    all.add("StructuredAddSVCSR StructuredAddSparseDenseVectorCSR",
            [](const Lowering& n) { return combine_with_vector(n, ScalarOp::Add); });
    all.add("MulSS SparseSparseMultiply MultiplySparseSparse", convert_multiply_by_sparse);
    all.add("MulSD SparseDenseMultiply MultiplySparseDense", convert_multiply_by_dense);
    all.add("MulSDCSR", [](const Lowering& n) { return multiply_entries(n.b, beside_dense(n, ByRows), n.in(3)); });
    all.add("MulSDCSC", [](const Lowering& n) { return multiply_entries(n.b, beside_dense(n, ByColumns), n.in(3)); });
    all.add("MulSV SparseDenseVectorMultiply MultiplySparseDenseVector",
            [](const Lowering& n) { return sparse_result(n, without_zeros(n.b, scaled_along(n, 1))); });
    all.add("MulSVCSR", [](const Lowering& n) { return combine_with_vector(n, ScalarOp::Mul); });
    all.add("RowScaleCSC", [](const Lowering& n) { return sparse_result(n, scaled_along(n, 0)); });
    all.add("ColScaleCSC", [](const Lowering& n) { return sparse_result(n, scaled_along(n, 1)); });
    const auto add_comparison = [&](std::string_view stem, const Formula& comparison) {
        all.add(dialects::theano::sparse_comparison_names(stem),
                [comparison](const Lowering& n) { return compare_elements(n, comparison); });
    };
    add_comparison("Equal", [](const Scalars& v) { return equal(v[0], v[1]); });
    add_comparison("NotEqual", [](const Scalars& v) { return ~equal(v[0], v[1]); });
    add_comparison("LessThan", [](const Scalars& v) { return v[0] < v[1]; });
    add_comparison("LessEqual", [](const Scalars& v) { return v[0] <= v[1]; });
    add_comparison("GreaterThan", [](const Scalars& v) { return v[0] > v[1]; });
    add_comparison("GreaterEqual", [](const Scalars& v) { return v[0] >= v[1]; });
}

void add_sparse_products(const SparseConverters& all) {
    all.add("Dot StructuredDot TrueDot", convert_sparse_product);
    all.add("StructuredDotCSR", [](const Lowering& n) {
        const Slot dense = dense_in(n, 3);
        return sparse_times_dense(n.b, from_parts(n.b, ByRows, n.inputs, dimension(n.b, dense, 0)), dense);
    });
    all.add("StructuredDotCSC", [](const Lowering& n) { return product_by_columns(n, 0); });
    all.add("StructuredDotGradCSR", [](const Lowering& n) { return product_gradient(n, ByRows); });
    all.add("StructuredDotGradCSC", [](const Lowering& n) { return product_gradient(n, ByColumns); });
    all.add("Usmm", [](const Lowering& n) { return scale_and_add(n.b, n.in(0), dense_product(n, 1), n.in(3)); });
    all.add("UsmmCscDense",
            [](const Lowering& n) { return scale_and_add(n.b, n.in(0), product_by_columns(n, 1), n.in(6)); });
    all.add("SamplingDot", [](const Lowering& n) { return sparse_result(n, sampled(n, sparse_in(n, 2))); });
    all.add("SamplingDotCSR", [](const Lowering& n) {
        const Sparse result = sampled(n, from_parts(n.b, ByRows, n.from(2), n.in(5)));
        return Slots{result.values, result.indices, result.pointers};
    });
}

}  // namespace

void add_sparse_converters(Converters& all) {
    add_sparse_layout(SparseConverters(all));
    add_sparse_arithmetic(SparseConverters(all));
    add_sparse_products(SparseConverters(all));
}

}  // namespace opscope::exec
