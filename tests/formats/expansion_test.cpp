// Small files that state something once and use it so often that reading them would take gigabytes.
#include <functional>

#include "base/error.h"
#include "formats/load.h"
#include "tests/support/checks.h"

using namespace opscope;
using namespace std::string_literals;

namespace {

/// Makes a file in which both the thing and its uses have this size.
using Maker = std::function<std::string(int size)>;

std::string times(int count, const std::function<std::string(const std::string& number)>& make) {
    std::string text;
    for (int at = 0; at < count; ++at) {
        text += make(std::to_string(at));
    }
    return text;
}

std::string times(int count, const std::string& part) {
    return times(count, [&](const std::string& /*number*/) { return part; });
}

/// A protocol buffer's field of bytes.
std::string field(unsigned number, const std::string& bytes) {
    std::string encoded;
    for (std::size_t rest : {std::size_t{number << 3U | 2U}, bytes.size()}) {
        for (; rest >= 128; rest >>= 7U) {
            encoded += static_cast<char>(rest | 128U);
        }
        encoded += static_cast<char>(rest);
    }
    return encoded + bytes;
}

std::string onnx_model(const std::string& dims, const std::string& nodes, const std::string& function = {}) {
    const std::string input = field(1, "x") + field(2, field(1, "\x08\x01" + field(2, dims)));
    return "\x08\x08" + field(7, nodes + field(11, input) + field(12, field(1, "x"))) + field(8, "\x10\x11") + function;
}

std::string onnx_readers(int count, const std::string& op, const std::string& more = {}) {
    return times(count, [&](const std::string& n) {
        return field(
            1, field(1, "x") + field(2, "y" + n) + field(4, op) + replace_all(more, "####", (n + "    ").substr(0, 4)));
    });
}

/// A list of variables, each made by an Apply of its own. The three parts are pickled once.
std::string pickled(int count, const std::string& name, const std::string& shape, const std::string& op_fields) {
    const std::string shared =
        "(V" + name + "\np1\n0ct\nTensorType\n)R(Vshape\n(" + shape + "tdbp2\n0ct\nOp\n)R(" + op_fields + "dbp3\n0";
    const std::string variable =
        "ct\nVariable\n)Rp4\n(Vname\ng1\nVtype\ng2\nVtag\n)Vindex\nK\0Vowner\n"
        "ct\nApply\n)R(Vop\ng3\nVinputs\n)Voutputs\n(g4\ntdbdb"s;
    return "\x80\x02" + shared + times(count, variable) + "l.";
}

std::string outcome(const std::string& bytes, const Limits& limits) {
    try {
        load_bytes(Bytes::own(bytes), "test", {limits});
    } catch (const InputError& error) {
        return error.what();
    }
    return "(accepted)";
}

std::string dot_graph(const std::string& statements) {
    return "digraph G {\nn0 [node_type=apply, label=Op];\n" + statements + "}\n";
}

}  // namespace

class ExpansionTest : public QObject {
    Q_OBJECT

private slots:
    void sharing_counts_against_the_limit_data() {
        QTest::addColumn<Maker>("make");
        const auto add = [](const char* name, const Maker& make) { QTest::newRow(name) << make; };
        add("pickle: a name", [](int n) { return pickled(n, times(20 * n, "a"), "", ""); });
        add("pickle: a shape", [](int n) { return pickled(n, "x", times(n, "N"), ""); });
        add("pickle: an attribute", [](int n) { return pickled(n, "x", "", "Vaxes\n(" + times(n, "N") + "t"); });
        add("onnx: the name of an axis",
            [](int n) { return onnx_model(field(1, field(2, times(20 * n, "a"))), onnx_readers(n, "Relu")); });
        add("onnx: a function", [](int n) {
            const std::string node = field(1, "a") + field(2, "b") + field(3, times(20 * n, "a")) + field(4, "Relu");
            return onnx_model("", onnx_readers(n, "F", field(5, field(1, "differs") + field(4, "####"))),
                              field(25, field(1, "F") + field(4, "a") + field(5, "b") + field(7, node)));
        });
        add("yaml: an implied type", [](int n) {
            return "opscope: 1\ninputs: {x: \"float32[" + times(n, "?,") + "?]\"}\noutputs: [x]\nnodes:\n" +
                   times(n, [](const std::string& k) { return "- {out: y" + k + ", op: Softmax, in: [x]}\n"; });
        });
        add("debugprint: outputs", [](int n) {
            return times(n, [&](const std::string& k) { return "Op." + std::to_string(n) + " [id A" + k + "] 1\n"; });
        });
        add("dot: a default", [](int n) {
            return dot_graph("node [label=" + times(20 * n, "a") + "];\n" +
                             times(n, [](const std::string& k) { return "n" + k + ";\n"; }));
        });
    }

    void sharing_counts_against_the_limit() {
        QFETCH(Maker, make);
        const Limits limits{.unpacked_bytes = 1 << 20};
        COMPARE_TEXT(outcome(make(10), limits), "(accepted)");
        VERIFY_CONTAINS(outcome(make(2000), limits), "--max-unpacked raises the limit");
    }

    void all_growth_draws_on_one_budget() {
        // Each part takes some 600 KB: the array as 150,000 floats, and the aliases at 512 bytes for each item.
        const std::string filled = "constants: {c: {type: \"float32[150000]\", fill: 1}}\n";
        const auto graph = [](const std::string& constants, int aliases) {
            return "opscope: 1\ninputs: {x: float32}\noutputs: [x]\n" + constants +
                   "nodes: [{out: y, op: Op, type: float32, attrs: {a: &a [" + times(39, "0,") + "0], b: [" +
                   times(aliases, "*a,") + "0]}}]\n";
        };
        const Limits limits{.unpacked_bytes = 1 << 20};
        COMPARE_TEXT(outcome(graph(filled, 0), limits), "(accepted)");
        COMPARE_TEXT(outcome(graph("", 30), limits), "(accepted)");
        VERIFY_CONTAINS(outcome(graph(filled, 30), limits), "--max-unpacked raises the limit");
    }

    void a_sparse_tensor_past_the_limit_is_refused() {
        // One float, at position 0 of 2^21.
        const std::string values = "\x08\x01\x10\x01" + field(8, "w") + field(9, "\0\0\x80\x3f"s);
        const std::string indices = "\x08\x01\x10\x07" + field(9, std::string(8, '\0'));
        const std::string model =
            onnx_model("", field(15, field(1, values) + field(2, indices) + "\x18\x80\x80\x80\x01"));
        COMPARE_TEXT(outcome(model, {}), "(accepted)");
        VERIFY_CONTAINS(outcome(model, {.unpacked_bytes = 1 << 20}), "--max-unpacked raises the limit");
    }

    void no_field_of_a_large_op_is_lost() {
        const std::string fields = times(600, [](const std::string& k) { return "V_cache" + k + "\nN"; });
        const std::string op = fields + "Vdestroy_map\n(K\0(K\0ld"s;  // {0: [0]}, though the node has no input
        VERIFY_CONTAINS(outcome(pickled(1, "x", "", op), {}), "destroy map that points outside");
    }

    void a_file_that_shares_nothing_passes_any_limit() {
        COMPARE_TEXT(outcome(onnx_model("", onnx_readers(2000, "Relu")), {.unpacked_bytes = 0}), "(accepted)");
    }

    void edges_count_as_nodes() {
        const auto wide = [](int n) {
            const auto output = [](const std::string& k) { return field(2, "y" + k); };
            return onnx_model("", field(1, times(n, field(1, "x")) + times(n, output) + field(4, "Wide")));
        };
        COMPARE_TEXT(outcome(wide(500), {}), "(accepted)");
        VERIFY_CONTAINS(outcome(wide(20'000), {}), "--max-nodes raises the limit");
    }

    void attributes_are_bounded() {
        const auto attribute = [](const std::string& k) { return field(5, field(1, "a" + k)); };
        VERIFY_CONTAINS(outcome(onnx_model("", onnx_readers(1, "Op", times(1001, attribute))), {}), "1,000 attributes");
    }

    void dot_that_grows_with_the_square_is_refused() {
        for (const char* statement : {"{a b} -> c", "a -> {b c}", "a -> subgraph s {b c}", "a, b -> c"}) {
            VERIFY_CONTAINS(outcome(dot_graph(statement), {}), "line 3: this DOT file is not one that d3viz wrote");
        }
        const auto keyed = [](const std::string& k) { return "n0 [key" + k + "=1];"; };
        VERIFY_CONTAINS(outcome(dot_graph(times(300, keyed)), {}), "kinds of attribute");
        COMPARE_TEXT(outcome(dot_graph("// one, {two\n/* \"three, */\n"), {}), "(accepted)");
    }
};

QTEST_APPLESS_MAIN(ExpansionTest)
#include "expansion_test.moc"
