#define QT_NO_KEYWORDS  // the executor has members named slots

#include "exec/kernel_cache.h"

#include <QDir>
#include <QTemporaryDir>
#include <thread>

#include "exec/gpu/gpu_backend.h"
#include "exec/vm/session.h"
#include "tests/device/idle_driver.h"
#include "tests/exec/runs.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;
using State = KernelCache::State;

class KernelCacheTest : public QObject {
    Q_OBJECT

    const Toolchain toolchain_{"cuda", "NVRTC 12.9", "sm_90"};

    /// Runs exp on a device that only notes what it compiles, and gives how many kernels that was.
    static std::size_t compiled_by_a_run(const KernelCache& cache, const std::string& dtype = "float32",
                                         bool has_float64 = true) {
        std::set<std::string> sources;
        auto driver = std::make_unique<exec::testing::IdleDriver>(sources);
        driver->description.has_float64 = has_float64;
        const Model model =
            graph_from(replace_all("inputs: {x: 'T[8]'}\nnodes: [{out: y, op: Elemwise, in: [x], type: 'T[8]', "
                                   "attrs: {scalar_op: Exp}}]\noutputs: [y]\n",
                                   "T", dtype));
        exec::run_on(model, {.calls = 2}, std::make_unique<exec::GpuBackend>(std::move(driver), 1 << 20, cache));
        return sources.size();
    }

private Q_SLOTS:
    void a_kernel_is_compiled_once_and_again_when_damaged() {
        const QTemporaryDir folder;
        const KernelCache cache(folder.path().toStdString());
        QCOMPARE(compiled_by_a_run(cache), 1U);
        QCOMPARE(compiled_by_a_run(cache), 0U);
        const KernelCache::Entry entry = cache.entries().at(0);
        COMPARE_TEXT(entry.description.ops + "; " + entry.description.types, "exp (contiguous); float32 -> float32");
        const QString path = QString::fromStdString(entry.path);
        write_bytes(path, read_bytes(path).chopped(1));
        QCOMPARE(cache.entries().at(0).state, State::Damaged);
        QCOMPARE(compiled_by_a_run(cache), 1U);
        QCOMPARE(cache.entries().at(0).state, State::Good);
    }

    void a_cache_that_cannot_be_written_does_not_stop_a_run() {
        QCOMPARE(compiled_by_a_run(KernelCache("/dev/null/cache")), 1U);
    }

    void a_device_without_float64_says_so() {
        try {
            compiled_by_a_run(KernelCache(""), "float64", false);
            QFAIL("it ran");
        } catch (const NodeError& error) {
            VERIFY_CONTAINS(error.what(), "it needs float64, which Idle does not have");
        }
    }

    void the_key_is_the_source_the_compiler_and_the_architecture() {
        const QTemporaryDir folder;
        const KernelCache cache(folder.path().toStdString());
        QVERIFY(cache.store(toolchain_, "source", {}, 1, std::string("a\0\nb", 4)));
        QCOMPARE(cache.find(toolchain_, "source"), std::string("a\0\nb", 4));
        QVERIFY(!cache.find(toolchain_, "other source"));
        QVERIFY(!cache.find({"cuda", "NVRTC 13.0", "sm_90"}, "source"));
        QVERIFY(!cache.find({"cuda", "NVRTC 12.9", "sm_75"}, "source"));
        QCOMPARE(cache.entries({{"cuda", "NVRTC 12.10", ""}}).at(0).state, State::OldCompiler);
        QCOMPARE(cache.entries({{"cuda", "NVRTC 12.8", ""}, {"opencl", "PoCL 14", ""}}).at(0).state, State::Good);
    }

    void a_reader_never_sees_half_an_entry() {
        const QTemporaryDir folder;
        const KernelCache cache(folder.path().toStdString());
        const auto write = [&](char letter) {
            for (int round = 0; round < 30; ++round) {
                cache.store(toolchain_, "source", {}, 1, std::string(100'000, letter));
            }
        };
        write('a');
        const std::jthread first(write, 'b');
        const std::jthread second(write, 'c');
        for (int round = 0; round < 200; ++round) {
            QVERIFY(cache.find(toolchain_, "source"));
        }
    }
};

QTEST_APPLESS_MAIN(KernelCacheTest)
#include "kernel_cache_test.moc"
