#include <cmath>

#include "base/error.h"
#include "graph/array.h"
#include "graph/trace.h"
#include "tests/support/checks.h"

using namespace opscope;

class ValuesTest : public QObject {
    Q_OBJECT

private slots:
    void promotion_is_numpys_data() {
        QTest::addColumn<QString>("types");
        // numpy.promote_types(first, second) is the third.
        for (const char* row :
             {"float32 int64 float64", "float32 int32 float64", "float32 int16 float32", "float16 int8 float16",
              "float16 uint16 float32", "uint8 int8 int16", "uint64 int8 float64", "uint16 int64 int64",
              "bool uint8 uint8", "complex64 float64 complex128", "complex64 int16 complex64"}) {
            QTest::newRow(row) << row;
        }
    }

    void promotion_is_numpys() {
        QFETCH(QString, types);
        const auto dtype = [&](int at) { return parse_dtype(types.split(' ')[at].toStdString()).value(); };
        QCOMPARE(promote(dtype(0), dtype(1)), dtype(2));
        QCOMPARE(promote(dtype(1), dtype(0)), dtype(2));
    }

    void every_half_survives_a_round_trip() {
        for (std::uint32_t bits = 0; bits < 0x10000; ++bits) {
            const float value = half_to_float(bits);
            QVERIFY(std::isnan(value) || double_to_half(value) == bits);
        }
        QCOMPARE(half_to_float(0x3C00), 1.0F);
        QCOMPARE(double_to_half(1 + 0x1p-11), 0x3C00);  // a tie goes to the even neighbour
        QCOMPARE(double_to_half(1 + 3 * 0x1p-11), 0x3C02);
        QCOMPARE(double_to_half(65520), 0x7C00);
    }

    void types_read_back_as_written() {
        for (const char* text : {"float32[?,8]", "gpu float64[]", "scalar int64", "int8[...]", "?", "rng",
                                 "sparse float32[?,?]", "sequence float32[batch,'a, ''b''','2n']", "opaque map"}) {
            COMPARE_TEXT(to_string(parse_type(text)), text);
        }
        QVERIFY_THROWS_EXCEPTION(InputError, parse_type("float33[2]"));
        QVERIFY_THROWS_EXCEPTION(InputError, parse_type("float32[-2]"));
    }

    void arrays_refuse_what_does_not_fit() {
        QVERIFY_THROWS_EXCEPTION(InputError, Array(DType::Float32, {3}, Bytes::own("12345678")));
        QVERIFY_THROWS_EXCEPTION(InputError, element_count({1LL << 40, 1LL << 40}));
        QVERIFY_THROWS_EXCEPTION(InputError, element_count({-1}));
    }

    void column_major_big_endian_arrays_are_reordered() {
        const std::string bytes("\0\1\0\4\0\2\0\5\0\3\0\6", 12);
        QCOMPARE(array_from_numpy(DType::Int16, {2, 3}, Bytes::own(bytes), true, true).integers(),
                 (std::vector<std::int64_t>{1, 2, 3, 4, 5, 6}));
    }

    void text_from_a_file_cannot_steer_a_terminal() {
        COMPARE_TEXT(printable("a\x1b[31m\nσ\xff\xe2\x80\xae"), R"(a\x1b[31m\nσ\xff\xe2\x80\xae)");
        COMPARE_TEXT(shorten("σσσσ", 3), "σσ…");
    }

    void the_innermost_user_frame_is_blamed() {
        const Trace trace{{"/usr/lib/python3.12/runpy.py", 1},
                          {"/work/pymc/train.py", 2},
                          {"models.py", 3},
                          {R"(C:\env\Lib\site-packages\pymc\model.py)", 4},
                          {"/src/pytensor/tensor/basic.py", 5}};
        QCOMPARE(user_frame(trace)->line, 3);
        QCOMPARE(library_depth(trace), 2U);
        QVERIFY(!is_library_frame(trace[1]));
    }
};

QTEST_APPLESS_MAIN(ValuesTest)
#include "values_test.moc"
