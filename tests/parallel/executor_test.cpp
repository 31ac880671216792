#include "pathmine/parallel/executor.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "pathmine/core/errors.hpp"
#include "support/files.hpp"

// These tests are collective: tests/mpi runs this program again on several ranks.
namespace pathmine {
namespace {

class Ranks : public testing::Environment {
    void SetUp() override { launch_ = std::make_unique<Launch>(); }
    void TearDown() override { launch_.reset(); }
    std::unique_ptr<Launch> launch_;
};
[[maybe_unused]] const auto* const ranks = testing::AddGlobalTestEnvironment(new Ranks);  // NOLINT(cert-err58-cpp)

std::vector<std::size_t> numbers_below(std::size_t count) {
    std::vector<std::size_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

TEST(Executor, MapGivesEveryRankAllResultsInTaskOrder) {
    for (const bool backwards : {false, true}) {
        Executor executor({.threads = 2, .backwards = backwards});
        for (const Placement placement : {Placement::any, Placement::owner}) {
            for (const std::size_t tasks : {0, 1, 2, 500}) {
                EXPECT_EQ(executor.map({"", tasks, placement}, [](std::size_t task) { return task; }),
                          numbers_below(tasks));
            }
        }
    }
}

TEST(Executor, OwnedTasksStayAndOthersReachEveryRank) {
    Executor executor({.threads = 1});
    const auto where = [&](std::size_t) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        return executor.rank();
    };
    EXPECT_EQ(executor.map({"", executor.ranks(), Placement::owner}, where), numbers_below(executor.ranks()));
    EXPECT_THAT(executor.map({"", 100 * executor.ranks()}, where),
                testing::IsSupersetOf(numbers_below(executor.ranks())));
}

TEST(Executor, CountsEachTaskOnce) {
    Executor executor({.threads = 3});
    const auto add = [](std::size_t from, std::size_t& into) { into += from; };
    EXPECT_EQ(
        executor.reduce({"", 1000}, std::size_t{0}, add, [&](std::size_t& into, std::size_t from) { add(from, into); }),
        499'500U);
    std::vector<std::uint32_t> counts(1000);
    executor.for_each({"", counts.size()}, [&](std::size_t task, std::size_t) { ++counts[task]; });
    executor.sum(counts);
    EXPECT_THAT(counts, testing::Each(1));
}

TEST(Executor, StreamsToTheCoordinatorInOrder) {
    Executor executor({.threads = 2});
    std::vector<std::size_t> sizes;
    executor.stream(
        {"", 23}, [](std::size_t task) { return std::string(task * 100'000, 'x'); },
        [&](std::size_t, const std::string& text) { sizes.push_back(text.size() / 100'000); });
    EXPECT_EQ(sizes, numbers_below(executor.is_coordinator() ? 23 : 0));
}

TEST(Executor, ExchangeDeliversToEachRank) {
    Executor executor({.threads = 1});
    std::vector<std::size_t> outgoing = numbers_below(executor.ranks());
    for (std::size_t& value : outgoing) value += 100 * executor.rank();
    const std::vector<std::size_t> incoming = executor.exchange(outgoing);
    for (std::size_t r = 0; r < executor.ranks(); ++r) EXPECT_EQ(incoming[r], 100 * r + executor.rank());
}

TEST(Executor, AFailureAnywhereIsThrownEverywhere) {
    Executor executor({.threads = 2});
    const auto fail_from_five = [](std::size_t task, std::size_t = 0) {
        if (task >= 5) throw InputError("task {}", task);
        return task;
    };
    for (const Placement placement : {Placement::any, Placement::owner}) {
        EXPECT_THAT(test::input_error([&] { executor.for_each({"", 6, placement}, fail_from_five); }), "task 5");
    }
    EXPECT_EQ(test::input_error([&] {
                  executor.stream({"", 6}, fail_from_five, [](std::size_t, std::size_t) {});
              }),
              "task 5");
    EXPECT_EQ(test::input_error([&] { executor.stream({"", 40}, std::identity{}, fail_from_five); }), "task 5");
    EXPECT_THROW(executor.on_coordinator([] { throw std::runtime_error("disk full"); }), std::runtime_error);

    // The last rank fails between two collective calls, while the others go on to the next.
    const auto step = [&] {
        if (executor.rank() + 1 == executor.ranks()) throw InputError("alone");
        (void)executor.map({"", 10}, std::identity{});
    };
    EXPECT_EQ(test::input_error([&] { executor.on_every_rank(step); }), "alone");
    EXPECT_EQ(executor.from_coordinator([] { return 7; }), 7);
}

TEST(Executor, PhasesLeaveOutThePhasesInsideThem) {
    Executor executor({.threads = 1});
    const Stopwatch watch;
    {
        const Phase outer = executor.phase("outer");
        const Phase inner = executor.phase("inner");
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    ASSERT_EQ(executor.phases().size(), 2U);
    EXPECT_GE(executor.phases()[1].seconds, 0.02);
    EXPECT_LE(executor.phases()[0].seconds + executor.phases()[1].seconds, watch.seconds());
    EXPECT_GT(executor.phases()[0].peak_bytes, 0U);
}

}  // namespace
}  // namespace pathmine
