#include "pathmine/output/share.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "pathmine/output/report.hpp"
#include "pathmine/table/sharing.hpp"

namespace pathmine {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;
using testing::Not;

Results protect_one(const Results& results, std::uint64_t min_cell = 11) {
    return protect({&results, 1}, min_cell).front();
}

Table protect_one(Table table, Sharing sharing, std::uint64_t min_cell = 11) {
    share(table, std::move(sharing));
    return protect_one(Results{.title = {}, .tables = {std::move(table)}}, min_cell).tables.front();
}

Reals numbers(const Table& table, const std::string& column) {
    return std::get<Reals>(table.column(column).values);
}

Texts texts(const Table& table, const std::string& column) {
    return std::get<Texts>(table.column(column).values);
}

Sharing counts_of_many(std::vector<SharedCount> counts) {
    return {.patients = "all", .counts = std::move(counts), .extra = {patient_column("all", 1000)}};
}

/// Parts with their total and shares, and the total again in a table of its own.
Results partition(const Integers& parts) {
    const std::int64_t total = std::accumulate(parts.begin(), parts.end(), std::int64_t{0});
    Table table{"parts",
                {{"count", Role::count, parts},
                 {"total", Role::count, Integers(parts.size(), total)},
                 {"share", Role::derived, Reals(parts.size(), 0.123), "count", "total"}}};
    share(table, {.patients = "total", .counts = {{"count"}, {"total"}}, .parts = {{"count", {}, "total"}}});
    Table cohort{"cohort", {{"total", Role::count, Integers{total}}}};
    share(cohort, {.patients = "total", .counts = {{"total"}}});
    return {.title = {}, .tables = {cohort, table}};
}

TEST(Share, SuppressesSmallCountsAndNeverRoundsIntoThem) {
    const Table table{"t", {{"n", Role::count, Integers{0, 1, 10, 11, 12, 17, 18, 1002}}}};
    EXPECT_THAT(numbers(protect_one(table, counts_of_many({{"n"}})), "n"),
                ElementsAre(0, IsNan(), IsNan(), 15, 15, 15, 20, 1000));
    EXPECT_THAT(numbers(protect_one(table, counts_of_many({{"n"}}), 1), "n"),
                ElementsAre(0, 5, 10, 10, 10, 15, 20, 1000));
    EXPECT_THAT(numbers(protect_one(table, counts_of_many({{"n"}}), 17), "n"),
                ElementsAre(0, IsNan(), IsNan(), IsNan(), IsNan(), 20, 20, 1000));
}

TEST(Share, JudgesWeightsByTheirPatientsAndEventsByTheRestToo) {
    const Table table{"t",
                      {{"weight", Role::count, Reals{500, 4.5, 33.3}},
                       {"people", Role::count, Integers{3, 40, 40}},
                       {"events", Role::count, Integers{0, 37, 20}}}};
    const Table shown = protect_one(table, counts_of_many({{"weight", "people"}, {"events", "", "people"}}));
    EXPECT_THAT(numbers(shown, "weight"), ElementsAre(IsNan(), IsNan(), 35));
    EXPECT_THAT(numbers(shown, "events"), ElementsAre(IsNan(), IsNan(), 20));
    EXPECT_EQ(shown.columns.size(), 2);
}

TEST(Share, ComputesSharesFromRoundedCounts) {
    const Table nearly_all = protect_one(partition({198, 101, 5})).table("parts");
    EXPECT_THAT(numbers(nearly_all, "total"), ElementsAre(300, 300, 300));
    EXPECT_THAT(numbers(nearly_all, "share"), ElementsAre(200. / 300, 100. / 300, IsNan()));
    // A third is suppressed, so the rest must not pass for everybody.
    EXPECT_THAT(numbers(protect_one(partition({21, 9})).table("parts"), "share"), ElementsAre(20. / 30, IsNan()));
}

// A reader who knows the rules lists every truth that gives what was published. None may be alone in its small cell.
TEST(Share, NoSubtractionGivesASuppressedCell) {
    std::map<Texts, std::set<std::int64_t>> candidates;
    const auto publish = [&](const Integers& parts) {
        Texts seen;
        for (const Table& table : protect_one(partition(parts)).tables) {
            for (const Column& column : table.columns) {
                for (std::size_t row = 0; row < table.rows(); ++row) seen.push_back(column.text(row));
            }
        }
        candidates[seen].insert(parts.front());
    };
    for (std::int64_t small = 1; small <= 10; ++small) {
        for (std::int64_t a = 11; a <= 32; ++a) {
            publish({small, a});
            for (std::int64_t b = 11; b <= 32; ++b) publish({small, a, b});
            for (std::int64_t b = 1; b <= 10; ++b) publish({small, a, b});
        }
    }
    EXPECT_GT(candidates.size(), 50);
    for (const auto& [seen, values] : candidates) EXPECT_GT(values.size(), 1) << testing::PrintToString(seen);
}

TEST(Share, RoundsATotalTheOtherWayWhereItsEdgeWouldTell) {
    EXPECT_THAT(numbers(protect_one(partition({1, 18, 18})).table("cohort"), "total"), ElementsAre(40));
    EXPECT_THAT(numbers(protect_one(partition({10, 22, 22, 22, 22})).table("cohort"), "total"), ElementsAre(95));
    EXPECT_THAT(numbers(protect_one(partition({2, 17, 18})).table("cohort"), "total"), ElementsAre(35));
}

TEST(Share, JoinsSmallStepsAndDoesNotNameThem) {
    const auto flow = [](const Texts& steps, const Integers& patients) {
        return protect_one(Table{"t", {{"step", Role::other, steps}, {"n", Role::count, patients}}},
                           {.patients = "n", .counts = {{"n"}}, .steps = {{"n"}, {}, "step"}});
    };
    const Table shown = flow({"all", "same", "rare", "adult", "alive", "last"}, {500, 500, 497, 400, 300, 298});
    EXPECT_THAT(texts(shown, "step"),
                ElementsAre("all", "same", "adult; and other criteria", "alive; and other criteria"));
    EXPECT_THAT(numbers(shown, "n"), ElementsAre(500, 500, 400, 300));
    // Eleven are excluded, but 100 and 90 would show ten.
    EXPECT_THAT(numbers(flow({"a", "b"}, {101, 90}), "n"), ElementsAre(90));
}

TEST(Share, GivesStatisticsFewDigitsAndOnlyWithEnoughPatients) {
    const Table table{"t",
                      {{"n", Role::count, Integers{50, 50, 50, 5}},
                       {"events", Role::count, Integers{20, 11, 10, 5}},
                       {"mean", Role::derived, Reals{1.23456, 1975.4, 3, 4}}}};
    EXPECT_THAT(numbers(protect_one(table, {.patients = "n", .statistics = {{{"mean"}, "events"}}}), "mean"),
                ElementsAre(1.23, 1975, IsNan()));
    EXPECT_EQ(patients_behind_mean({0, 1, 0, 0, 1, 0, 0}), 2);
    EXPECT_EQ(patients_behind_mean({0, 1, 0, 1}), 2);
    EXPECT_EQ(patients_behind_mean({1, 2, 3, 4, 4}), 5);
    EXPECT_EQ(patients_behind_mean({7, 7, 7}), 3);
}

TEST(Share, LeavesOutWhateverIsNotDeclared) {
    Table states{"states",
                 {{"state", Role::label, Texts{"common", "SECRET", "common"}},
                  {"n", Role::count, Integers{40, 3, 2}},
                  {"note", Role::other, Texts(3, "SECRET")}}};
    const Table undeclared{"other", states.columns};
    Sharing sharing = counts_of_many({{"n"}});
    sharing.labels = {"state"};
    sharing.named_by = "n";
    share(states, sharing);
    const Chart chart{.name = "bars",
                      .title = "Bars",
                      .mark = Mark::bar,
                      .table = "states",
                      .x = "state",
                      .y = "n",
                      .colour = "state",
                      .levels = {"SECRET", "common"}};
    const Results results{
        .title = "Title",
        .summary = {"SECRET"},
        .methods = {"SECRET", "Safe method."},
        .tables = {states, undeclared},
        .sections = {{"Shown",
                      {Paragraph{"SECRET"}, Paragraph{"Safe words.", false, true}, TableView{"states", "SECRET"},
                       shared(chart), shared_only(TableView{"states", "For sharing"})}},
                     {"SECRET", {Paragraph{"SECRET", false, true}, shared(TableView{"other", "SECRET"})}}},
        .shared_summary = {{"{} patients.", {1234}}, {"SECRET {}", {7}}, {"SECRET", {7}}, {"SECRET", {}}},
        .shareable_methods = {"Safe method."}};
    const Results shown = protect_one(results);
    ASSERT_EQ(shown.tables.size(), 1);
    EXPECT_THAT(texts(shown.tables.front(), "state"), ElementsAre("common", "common"));
    const std::string page = render_report({&shown, 1}, {});
    EXPECT_THAT(page, Not(HasSubstr("SECRET")));
    for (const char* words : {"1,235 patients.", "Safe method.", "Safe words.", "For sharing", "<svg"})
        EXPECT_THAT(page, HasSubstr(words));
    EXPECT_THAT(render_report({&results, 1}, {}), Not(HasSubstr("For sharing")));
    EXPECT_THAT(protect_one(results, 2000).sections, IsEmpty());
}

TEST(Share, RefusesADeclarationOfPatientsOrOfExactCounts) {
    const Table table{
        "t",
        {{"n", Role::count, Integers{40}}, {"id", Role::patient, Texts{"a"}}, {"x", Role::undeclared, Texts{"a"}}}};
    for (const char* column : {"n", "id", "x", "absent"})
        EXPECT_THROW(protect_one(table, {.patients = "n", .plain = {column}}), std::logic_error) << column;
}

}  // namespace
}  // namespace pathmine
