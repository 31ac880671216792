#include "pathmine/parallel/checkpoints.hpp"

#include <gmock/gmock.h>

#include <array>
#include <atomic>
#include <filesystem>
#include <fstream>

#include "pathmine/core/errors.hpp"
#include "pathmine/parallel/executor.hpp"
#include "support/files.hpp"

// Collective, like the executor's other tests. Only the coordinator's folder is used.
namespace pathmine {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Checkpoints : public testing::Test {
protected:
    static constexpr std::uint64_t all_tasks = 3 * 40 + 30 + 20;

    /// Runs every kind of resumable work, and asks for a stop at task `stop_at`. Returns how many tasks ran.
    std::uint64_t run(std::optional<std::uint64_t> stop_at = {}) {
        Executor executor({.threads = 1 + runs++ % 2});
        std::atomic<std::uint64_t> ran = 0;
        const auto task = [&](std::uint64_t number) {
            ++ran;
            if (number == stop_at) request_stop();
            return number;
        };
        testing::internal::CaptureStderr();
        try {
            executor.with_checkpoints(options, [&] { work(executor, task); });
            finished = true;
        } catch (const Stopped&) {
            finished = false;
        }
        said = executor.from_coordinator([text = testing::internal::GetCapturedStderr()] { return text; });
        std::array<std::uint64_t, 1> total = {ran};
        executor.sum(total);
        return total[0];
    }

    static void work(Executor& executor, const std::function<std::uint64_t(std::uint64_t)>& task) {
        std::vector<std::uint64_t> sums;
        executor.repeat("rounds", sums, [&] {
            const auto add = [&](std::size_t t, std::uint64_t& sum) { sum += task(40 * sums.size() + t); };
            sums.push_back(executor.reduce({"sum", 40, Placement::any, true}, std::uint64_t{0}, add,
                                           [](std::uint64_t& into, std::uint64_t from) { into += from; }));
            return sums.size() < 3;
        });
        EXPECT_THAT(sums, testing::ElementsAre(780, 2380, 3980));
        const auto mapped =
            executor.map({"map", 30, Placement::owner, true}, [&](std::size_t t) { return task(120 + t); });
        for (std::size_t t = 0; t < 30; ++t) EXPECT_EQ(mapped.at(t), 120 + t);
        std::string text;
        executor.stream(
            {"stream", 20}, [&](std::size_t t) { return task(150 + t); },
            [&](std::size_t, std::uint64_t value) { text += static_cast<char>('a' + value - 150); },
            [&](Archive& archive) { archive(text); });
        EXPECT_EQ(text, executor.is_coordinator() ? "abcdefghijklmnopqrst" : "");
    }

    static void damage(const fs::path& file, bool truncate) {
        if (!fs::exists(file)) return;  // Not the coordinator.
        if (truncate) return fs::resize_file(file, fs::file_size(file) / 2);
        std::fstream(file, std::ios::in | std::ios::out | std::ios::binary).seekp(-20, std::ios::end) << "\x7f";
    }

    test::Scratch scratch;
    fs::path input = scratch.write("input.csv", "1");
    CheckpointOptions options{
        .folder = scratch / "saved", .identity = "test", .inputs = [this] { return std::vector{input}; }};
    std::size_t runs = 0;
    bool finished = false;
    std::string said;
};

TEST_F(Checkpoints, AStoppedRunRepeatsNoTask) {
    std::uint64_t ran = 0;
    for (const std::uint64_t stop_at : {0, 45, 90, 125, 151}) {
        ran += run(stop_at);
        EXPECT_FALSE(finished) << stop_at;
    }
    ran += run();
    EXPECT_TRUE(finished);
    EXPECT_THAT(said, HasSubstr("Resuming"));
    EXPECT_EQ(ran, all_tasks);
}

TEST_F(Checkpoints, SavesWithoutBeingAsked) {
    options.every_seconds = 0;
    EXPECT_EQ(run(), all_tasks);
    EXPECT_LT(run(), all_tasks);
}

TEST_F(Checkpoints, AShortRunWritesNothing) {
    EXPECT_EQ(run(), all_tasks);
    EXPECT_FALSE(fs::exists(options.folder));
}

TEST_F(Checkpoints, ATimeLimitStopsTheRun) {
    options.time_limit = 1e-6;
    run();
    EXPECT_FALSE(finished);
}

TEST_F(Checkpoints, ADamagedFileFallsBackToThePreviousOne) {
    for (const bool truncate : {true, false}) {
        fs::remove_all(options.folder);
        run(45);
        run(125);
        damage(options.folder / "current", truncate);
        EXPECT_THAT(run(), testing::AllOf(testing::Gt(50U), testing::Lt(all_tasks - 40)));
        EXPECT_THAT(said, HasSubstr("falls back to the previous one"));
    }
}

TEST_F(Checkpoints, ChangedInputsOrSettingsNeverResume) {
    run(125);
    scratch.write("input.csv", "2");
    EXPECT_EQ(run(), all_tasks);
    EXPECT_THAT(said, HasSubstr("starts afresh"));

    scratch.write("input.csv", "1");
    options.identity = "other";
    EXPECT_EQ(run(), all_tasks);

    options.identity = "test";
    options.inputs = [&] { return std::vector{input, scratch.write("more.csv", "3")}; };
    EXPECT_EQ(run(), all_tasks);
}

TEST_F(Checkpoints, AFolderThatCannotBeWrittenEndsTheRunWithTheCause) {
    options.folder = input / "saved";
    options.every_seconds = 0;
    Executor executor({.threads = 1});
    const auto attempt = [&] { executor.with_checkpoints(options, [&] { work(executor, std::identity{}); }); };
    EXPECT_THAT(attempt, testing::ThrowsMessage<std::runtime_error>(HasSubstr("Not a directory")));
}

}  // namespace
}  // namespace pathmine
