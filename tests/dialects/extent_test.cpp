#include <functional>
#include <random>

#include "dialects/shapes/common_rules.h"
#include "tests/support/checks.h"

using namespace opscope::dialects;

class ExtentTest : public QObject {
    Q_OBJECT

    /// An expression, and the same arithmetic done on plain integers.
    struct Both {
        Extent symbolic;
        std::int64_t number;
    };

    static Both random_expression(std::mt19937& random, const std::vector<Both>& leaves, int depth) {
        if (depth == 0) {
            const auto number = static_cast<std::int64_t>(random() % 9) - 3;
            return random() % 3 == 0 ? Both{number, number} : leaves[random() % leaves.size()];
        }
        const auto [left, first] = random_expression(random, leaves, depth - 1);
        const auto [right, second] = random_expression(random, leaves, static_cast<int>(random() % depth));
        switch (random() % 8) {
            case 0: return {left - right, first - second};
            case 1: return {left * right, first * second};
            case 2: return {minimum(left, right), std::min(first, second)};
            case 3: return {maximum(left, right), std::max(first, second)};
            case 4: return {is_less(left, right), first < second ? 1 : 0};
            case 5: return {is_equal(left, right), first == second ? 1 : 0};
            case 6: break;
            default: return {left + right, first + second};
        }
        if (second == 0) {
            return {left, first};
        }
        const double quotient = std::floor(static_cast<double>(first) / static_cast<double>(second));
        return {divide_down(left, right), static_cast<std::int64_t>(quotient)};
    }

    /// Python's own definition, from slice.indices.
    static std::int64_t python_length(std::int64_t size, std::int64_t start, std::int64_t stop, std::int64_t step) {
        const auto clamped = [&](std::int64_t bound) {
            return std::clamp<std::int64_t>(bound < 0 ? bound + size : bound, step < 0 ? -1 : 0,
                                            step < 0 ? size - 1 : size);
        };
        std::int64_t count = 0;
        for (std::int64_t at = clamped(start); step > 0 ? at < clamped(stop) : at > clamped(stop); at += step) {
            ++count;
        }
        return count;
    }

private slots:
    void simplifying_keeps_the_value() {
        std::mt19937 random(1);
        for (int round = 0; round < 5000; ++round) {
            std::vector<Both> leaves;
            Assignment values;
            for (const char* name : {"a", "b", "c"}) {
                leaves.push_back({Extent::named(name), static_cast<std::int64_t>(random() % 12)});
                values.equate(leaves.back().symbolic, leaves.back().number);
            }
            const Both expression = random_expression(random, leaves, 3);
            QVERIFY2(values.resolve(expression.symbolic).is(expression.number), std::to_string(round).c_str());
        }
    }

    void a_slice_of_an_open_axis_has_the_length_that_python_gives() {
        for (std::int64_t size = 0; size < 6; ++size) {
            Assignment values;
            values.equate(Extent::named("n"), size);
            for (std::int64_t bounds = 0; bounds < 15 * 15; ++bounds) {
                const std::int64_t start = bounds / 15 - 7;
                const std::int64_t stop = bounds % 15 - 7;
                for (const std::int64_t step : {-3, -1, 1, 2}) {
                    const Extent length = Slice{start, stop, step}.length(Extent::named("n"));
                    QCOMPARE(values.resolve(length).number().value(), python_length(size, start, stop, step));
                }
            }
        }
    }

    void expressions_read_as_people_write_them() {
        const Extent batch = Extent::named("batch");
        const Extent seq = Extent::named("seq");
        COMPARE_TEXT((seq * batch).text(), "batch*seq");
        COMPARE_TEXT((seq + Extent::named("past")).text(), "past+seq");
        COMPARE_TEXT(divide_down(batch * seq * 384, batch * 32).text(), "seq*12");
        COMPARE_TEXT((divide_down(divide_down(seq - 1, 2), 2) + 1).text(), "(seq+3)//4");
        COMPARE_TEXT((Extent::named("a + b") * 2).text(), "(a + b)*2");
        COMPARE_TEXT((seq + Extent::unknown()).text(), "");
    }

    void an_overflow_is_unknown() {
        QVERIFY(!(Extent(INT64_MAX) + 1).number());
        QVERIFY(!(Extent(INT64_MAX) * 2).number());
        QVERIFY(!divide_down(INT64_MIN, -1).number());
    }

    void equations_are_solved_in_both_directions() {
        const Extent whole = Extent::named("whole");
        const Extent rest = Extent::named("rest");
        Assignment values({{Constraint::Kind::Equal, maximum(whole - 2, 0), rest * 3}});
        values.equate(rest, 4);
        QVERIFY(values.resolve(whole).is(14));
        QCOMPARE(values.clashes(), 0);
        values.equate(whole, 15);
        QCOMPARE(values.clashes(), 1);
    }
};

QTEST_APPLESS_MAIN(ExtentTest)
#include "extent_test.moc"
