#include "graph/narrow_types.h"

#include <cmath>

#include "formats/npz.h"
#include "tests/support/checks.h"
#include "tests/support/paths.h"

using namespace opscope;
using namespace opscope::testing;

class NarrowTypesTest : public QObject {
    Q_OBJECT

private slots:
    /// The file comes from tests/data/arrays/make_narrow.py.
    void every_code_is_the_number_that_ml_dtypes_gives() {
        const std::vector<NamedArray> arrays = read_arrays(data_path("arrays/narrow.npz"));
        QCOMPARE(arrays.size(), 2 * 10);
        for (std::size_t at = 0; at < arrays.size(); at += 2) {
            const auto& [name, packed] = arrays[at];
            const Array& expected = arrays[at + 1].array;
            const DType dtype = dtype_from_onnx(std::stoi(name.substr(name.find('_') + 1)));
            const Array wide = widened(Array(dtype, expected.shape(), packed.bytes()));
            QVERIFY(wide.is_numeric());
            for (std::int64_t code = 0; code < expected.size(); ++code) {
                const double number = expected.real_at(code);
                const bool agrees = std::isnan(number) ? std::isnan(wide.real_at(code)) : wide.real_at(code) == number;
                QVERIFY2(agrees, (std::string(dtype_name(dtype)) + ", code " + std::to_string(code)).c_str());
            }
        }
    }

    void other_arrays_stay_as_they_are() {
        const Array bytes = Array::of_reals(DType::UInt8, {1}, std::vector{200.0});
        QVERIFY(widened(bytes) == bytes);
        QVERIFY(!widened(Array::without_data(DType::Int4, {8}, "")).has_data());
    }
};

QTEST_APPLESS_MAIN(NarrowTypesTest)
#include "narrow_types_test.moc"
