#include "exec/vm/typical.h"

#include <QTest>
#include <numeric>
#include <random>

using namespace opscope::exec;

class TypicalTest : public QObject {
    Q_OBJECT

private slots:
    void few_rounds_give_their_median() {
        QCOMPARE(typical_mean({7}), 7.0);
        QCOMPARE(typical_mean({90, 7}), 7.0);
        QCOMPARE(typical_mean({9, 90, 10, 11, 1}), 10.0);
    }

    /// Two rounds in five have one step that waits a hundred times as long as the whole call.
    void load_moves_neither_the_steps_nor_the_call() {
        const std::vector<double> quiet{0.1, 0.7, 0.2};
        for (const int count : {5, 50, 400, 5000}) {
            std::mt19937 random(static_cast<unsigned>(count));
            std::uniform_real_distribution<double> jitter(0.99, 1.01);
            StepRounds rounds(quiet.size());
            std::vector<double> calls;
            for (int round = 0; round < count; ++round) {
                std::vector<double> steps = quiet;
                std::ranges::for_each(steps, [&](double& seconds) { seconds *= jitter(random); });
                steps[random() % steps.size()] += round % 5 < 2 ? 100 : 0;
                calls.push_back(std::accumulate(steps.begin(), steps.end(), 0.0));
                rounds.add(calls.back(), steps);
            }
            const std::vector<double> means = rounds.typical_means();
            for (std::size_t step = 0; step < quiet.size(); ++step) {
                QVERIFY(std::abs(means[step] / quiet[step] - 1) < 0.01);
            }
            const double excess = std::accumulate(means.begin(), means.end(), 0.0) - typical_mean(calls);
            const bool keeps_every_round = count <= 400;
            QVERIFY(std::abs(excess) < (keeps_every_round ? 1e-12 : 0.01));
        }
    }
};

QTEST_APPLESS_MAIN(TypicalTest)
#include "typical_test.moc"
