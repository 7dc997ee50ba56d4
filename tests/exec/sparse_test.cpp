#define QT_NO_KEYWORDS  // the executor has members named slots
#include <fmt/core.h>

#include "tests/exec/runs.h"

using namespace opscope;
using namespace opscope::testing;

/// Where sparse matrices come from, and what damaged ones lead to. kernels_test has the numbers of each op.
class SparseTest : public QObject {
    Q_OBJECT

    static std::string vector_of(const std::string& dtype, const std::string& elements) {
        return fmt::format(R"({{type: "{}[?]", data: [{}]}})", dtype, elements);
    }

    /// The product of the input x, which has this `value`, and a vector.
    static Model product_with(const std::string& value) {
        return graph_from(fmt::format(R"(
            inputs: {{x: {{type: "sparse float64[?,?]", value: [{}]}}}}
            constants: {{v: {{type: "float64[3]", data: [1, 10, 100]}}}}
            nodes: [{{out: y, op: Dot, in: [x, v], type: "float64[?]"}}]
            outputs: [y])",
                                      value));
    }

    static Model stored(const std::string& indices, const std::string& pointers) {
        return product_with(fmt::format("csr, {}, {}, {}, [2, 3]", vector_of("float64", "1, 2, 3"),
                                        vector_of("int64", indices), vector_of("int64", pointers)));
    }

    static Model assembled(const std::string& indices, const std::string& pointers) {
        return graph_from(fmt::format(R"(
            constants: {{data: {}, indices: {}, pointers: {}, shape: {}}}
            nodes: [{{out: x, op: CSM, in: [data, indices, pointers, shape], type: "sparse float64[?,?]", attrs: {{format: csr}}}}]
            outputs: [x])",
                                      vector_of("float64", "1, 2, 3"), vector_of("int64", indices),
                                      vector_of("int64", pointers), vector_of("int64", "2, 3")));
    }

    static std::string first_output(const Model& model, const RunOptions& options = {.calls = 1}) {
        return run(model, options).outputs.at(0).preview(9);
    }

private Q_SLOTS:
    void a_stored_matrix_is_used() { COMPARE_TEXT(first_output(stored("2, 0, 1", "0, 2, 3")), "[102.0, 30.0]"); }

    void a_sparse_output_is_written_out_in_full() {
        const Array dense = run(assembled("2, 2, 1", "0, 2, 3"), {.calls = 1}).outputs.at(0);
        QVERIFY(dense == named("", DType::Float64, {2, 3}, {0, 0, 3, 0, 3, 0}).array);
    }

    void a_dense_array_may_be_given_for_a_sparse_input() {
        RunOptions options{.calls = 1};
        options.inputs = {named("x", DType::Float64, {2, 3}, {0, 2, 0, 4, 0, 5})};
        COMPARE_TEXT(first_output(product_with("csc"), options), "[20.0, 504.0]");
    }

    void a_matrix_that_the_file_lacks_is_generated() {
        VERIFY_CONTAINS(join(run(product_with("csr"), {.calls = 1}).profile.notes, "\n"), "x sparse float64[64,3]");
    }

    void another_format_is_refused() { VERIFY_CONTAINS(failure_of(product_with("bsr")), "no kernel"); }

    void damaged_indices_are_named_data() {
        QTest::addColumn<QString>("indices");
        QTest::addColumn<QString>("pointers");
        QTest::addColumn<QString>("fault");
        const auto add = [](const char* indices, const char* pointers, const char* fault) {
            QTest::newRow(fault) << indices << pointers << fault;
        };
        add("2, 3, 1", "0, 2, 3", "indices[1] is 3, outside an axis of size 3");
        add("2, 0, -1", "0, 2, 3", "indices[2] is -1");
        add("4294967296, 0, 1", "0, 2, 3", "indices[0] is");
        add("2, 0, 1", "0, 3", "indptr has 2 elements");
        add("2, 0, 1", "1, 2, 3", "indptr starts at 1");
        add("2, 0, 1", "0, 9, 3", "indptr[2] is 3, less than");
        add("2, 0, 1", "0, 2, 4", "indptr ends at 4");
        add("2, 0", "0, 1, 2", "has 2 indices");
    }
    void damaged_indices_are_named() {
        QFETCH(QString, indices);
        QFETCH(QString, pointers);
        QFETCH(QString, fault);
        const std::string of_input = failure_of(stored(indices.toStdString(), pointers.toStdString()));
        VERIFY_CONTAINS(of_input, fault.toStdString());
        VERIFY_CONTAINS(of_input, "'x'");
        const std::string of_node = failure_of(assembled(indices.toStdString(), pointers.toStdString()));
        VERIFY_CONTAINS(of_node, fault.toStdString());
        VERIFY_CONTAINS(of_node, "CSM");
    }
};

QTEST_APPLESS_MAIN(SparseTest)
#include "sparse_test.moc"
