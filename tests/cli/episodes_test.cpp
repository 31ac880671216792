#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <functional>

#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class EpisodeCommands : public testing::Test {
protected:
    Outcome run(Words words, const std::string& out = "out") {
        words.insert(words.end(), {"--out", scratch / out, "--overwrite", "--threads", "1"});
        return run_pathmine(words);
    }
    Outcome cluster(const std::string& table, Words options = {}) {
        options.insert(options.begin(), {"episodes", scratch.write("in.csv", table), "--k", "2"});
        return run(options);
    }
    Outcome assign(const std::string& table, Words options = {}) {
        options.insert(options.begin(), {"assign", scratch.write("new.csv", table), "--model", scratch / "out"});
        return run(options, "assigned");
    }
    Cells result(const std::string& table) { return read_cells(scratch / "out" / (table + ".csv")); }
    std::string profiles(const std::string& table, const Words& options = {}) {
        const Outcome outcome = cluster(table, options);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return read_file(scratch / "out/profiles.csv");
    }

    /// Six episodes, of which the first four have a slow pulse. `time` spells an episode's minute after admission.
    static std::string pulses(const std::function<std::string(int episode, int minute)>& time,
                              const char* header = "time") {
        std::string table = fmt::format("id,{},variable,value\n", header);
        for (int episode = 6; episode > 0; --episode) {
            for (const int minute : {0, 45, 60, 150, 1410, 1440})
                table += fmt::format("00{},{},HR,{}\n", episode, time(episode, minute),
                                     (episode > 4 ? 130 : 70) + minute % 7 + episode);
        }
        return table;
    }
    static std::string stamp(int episode, int minute) {
        minute += 1300;
        return fmt::format("2020-03-{:02} {:02}:{:02}:00", episode + minute / 1440, minute / 60 % 24, minute % 60);
    }

    Scratch scratch;
    const std::string plain = pulses([](int, int minute) { return fmt::format("{}", minute / 60.0); });
};

TEST_F(EpisodeCommands, KeepsIdsAndTheirOrder) {
    const Outcome outcome = cluster(plain);
    EXPECT_THAT(outcome.out, HasSubstr("6 outside the window"));
    EXPECT_THAT(result("clusters").texts["id"], ElementsAre("006", "005", "004", "003", "002", "001"));
    EXPECT_THAT(result("clusters").numbers("cluster"), ElementsAre(2, 2, 1, 1, 1, 1));
    EXPECT_EQ(result("profiles").numbers("mean").size(), 3U * 24);
}

TEST_F(EpisodeCommands, EverySpellingOfTimeGivesTheSameResult) {
    const std::string expected = profiles(plain);
    EXPECT_EQ(profiles(pulses([](int, int minute) { return fmt::format("{:02}:{:02}", minute / 60, minute % 60); })),
              expected);
    EXPECT_EQ(profiles(pulses(stamp)), expected);

    // A row before admission must not move the clock.
    const auto with_admission = [](int episode, int minute) {
        return stamp(episode, minute) + "," + stamp(episode, 0);
    };
    EXPECT_EQ(profiles(pulses(with_admission, "time,in") + "001," + with_admission(1, -90) + ",HR,99\n",
                       {"--admission", "in"}),
              expected);
    std::string admissions = "id,in\n";
    for (int episode = 1; episode <= 6; ++episode) admissions += fmt::format("00{},{}\n", episode, stamp(episode, 0));
    const Words options = {"--admission", "in", "--admissions", scratch.write("stays.csv", admissions)};
    EXPECT_EQ(profiles(pulses(stamp) + "001," + stamp(1, -90) + ",HR,99\n", options), expected);
    expect_refusal(cluster(pulses(stamp) + "007," + stamp(1, 0) + ",HR,99\n", options),
                   "no time in the --admissions file");
}

TEST_F(EpisodeCommands, MarkersRangesAndWildValuesAreLeftOutAndCounted) {
    const std::string expected = profiles(plain);
    EXPECT_EQ(
        profiles(plain + "001,3,HR,-1.0\n001,4,HR,unread\n001,5,HR,NA\n001,,HR,70\n", {"--missing", "unread,HR=-1"}),
        expected);
    EXPECT_EQ(profiles(plain + "001,3,HR,20\n", {"--ranges", "HR=25:"}), expected);
    EXPECT_THAT(result("screening").numbers("too_low"), ElementsAre(1));
    EXPECT_EQ(profiles(plain + "001,3,HR,7000\n001,3,Rhythm,sinus\n", {"--variables", "HR"}), expected);
    EXPECT_THAT(result("screening").numbers("too_high"), ElementsAre(1));
    EXPECT_NE(profiles(plain + "001,3,HR,7000\n", {"--keep-wild"}), expected);
    EXPECT_THAT(cluster(plain + "001,1,Vent,1\n002,1,Vent,1\n").out,
                HasSubstr("do not vary or were not measured: Vent"));
}

TEST_F(EpisodeCommands, ColumnsAreKnownByNameInAnyOrder) {
    const std::string expected = profiles("id,time,variable,value\n1,1,pH,7\n2,2,pH,6\n3,1,pH,8\n");
    EXPECT_EQ(profiles("stay,Value,variable,time\n1,7,pH,1\n2,6,pH,2\n3,8,pH,1\n"), expected);
}

TEST_F(EpisodeCommands, RefusesBadInput) {
    expect_refusal(cluster("id,time,variable,value\n"), "no rows");
    expect_refusal(cluster("id,time,HR\n1,0,70\n"), "--value has no column");
    expect_refusal(cluster(plain + "001,1,HR,fast\n"), "line 38");
    expect_refusal(cluster(plain + ",1,HR,70\n"), "no id");
    expect_refusal(cluster(plain + "001,2020-01-01 10:00,HR,70\n"), "mixes 1 timestamps");
    expect_refusal(cluster(plain + "001,1,hr,70\n", {"--variables", "HR"}), "differ only in case");
    expect_refusal(cluster(plain + "001,1,HR.,70\n"), "differ only in case, dots");
    expect_refusal(cluster(plain, {"--variables", "HRR"}), "Did you mean \"HR\"");
    expect_refusal(cluster(plain, {"--ranges", "HR=200:20"}), "--ranges");
    expect_refusal(cluster(plain, {"--bin-hours", "0.001"}), "--bin-hours");
    expect_refusal(cluster("id,time,variable,value\n1,20200101,HR,70\n"), "no reading lies in the first 24 hours");
    expect_refusal(cluster("id,time,variable,value\n1,1,HR,70\n1,2,HR,80\n"), "Lower --k");

    const auto with_outcomes = [&](const std::string& table) {
        return cluster(plain, {"--outcomes", scratch.write("o.csv", table), "--outcome", "died"});
    };
    expect_refusal(with_outcomes("id,died\n1,0\n"), "no id in");
    expect_refusal(with_outcomes("id,died\n001,2\n"), "an outcome is 0 or 1");
    expect_refusal(with_outcomes("id,died\n001,0\n001,yes\n"), "another value");
    expect_refusal(with_outcomes("id,died\n001,0\n002,1\n"), "Lower --folds");
    expect_refusal(cluster(plain, {"--outcome", "died"}), "--outcomes FILE");
}

TEST_F(EpisodeCommands, TabulatesOutcomesAndCategoriesByCluster) {
    const auto outcomes =
        scratch.write("o.csv", "ward,died,id\nA,no,001\nA,no,002\nB,yes,003\n,no,004\nB,yes,005\nB,,006\n");
    ASSERT_EQ(cluster(plain, {"--outcomes", outcomes, "--outcome", "died", "--by", "ward", "--folds", "2"}).status, 0);
    EXPECT_THAT(result("rates").numbers("rate"), ElementsAre(0.25, 1));
    EXPECT_NEAR(result("rates").numbers("upper")[0], 0.69936, 1e-5);  // Wilson's limit for 1 of 4.
    EXPECT_THAT(result("mix_ward").numbers("episodes"), ElementsAre(2, 1, 1, 0, 2, 0));
    EXPECT_THAT(result("prediction").texts["model"], ElementsAre("logistic", "logistic", "bernoulli"));
    EXPECT_THAT(result("prediction").numbers("k"), ElementsAre(1, 2, 2));
}

TEST_F(EpisodeCommands, ASavedModelGivesItsOwnEpisodesTheSameClusters) {
    ASSERT_EQ(run({"simulate", "episodes", "--n", "300", "--k", "3", "--variables", "5"}, "in").status, 0);
    const std::string readings = read_file(scratch / "in/measurements.csv");
    ASSERT_EQ(
        cluster(readings, {"--outcomes", scratch / "in/outcomes.csv", "--outcome", "died", "--similar", "2"}).status,
        0);
    EXPECT_THAT(read_file(scratch / "out/model.json"), testing::Not(HasSubstr("E0000")));

    ASSERT_EQ(assign(readings, {"--similar", "1"}).status, 0);

    EXPECT_EQ(read_file(scratch / "assigned/clusters.csv"), read_file(scratch / "out/clusters.csv"));
    EXPECT_THAT(read_cells(scratch / "assigned/similar.csv").numbers("similarity"),
                testing::AllOf(testing::SizeIs(300), testing::Each(1)));
    const Cells risks = read_cells(scratch / "assigned/risks.csv");
    const std::vector<double> deaths = read_cells(scratch / "in/outcomes.csv").numbers("died");
    double excess = 0;
    for (std::size_t n = 0; n < 300; ++n) excess += risks.numbers("baseline")[n] - deaths[n];
    EXPECT_NEAR(excess, 0, 0.1);  // A logistic model with a free intercept expects as many as it saw.
}

TEST_F(EpisodeCommands, AssignRefusesWhatDoesNotFitTheModel) {
    expect_refusal(assign(plain), "cannot read");
    ASSERT_EQ(cluster(plain).status, 0);
    ASSERT_EQ(assign("id,time,variable,value\nx,1,HR,140\nx,1,Other,3\n").status, 0);
    EXPECT_THAT(read_cells(scratch / "assigned/clusters.csv").numbers("cluster"), ElementsAre(2));
    expect_refusal(assign("id,time,variable,value\nx,1,Pulse,140\n"), "no reading of the model's variables");
    std::string per_hour = "id,time,variable,value\n";
    for (int hour = 0; hour < 12; ++hour) per_hour += fmt::format("x,{},HR,4200\n", hour);
    expect_refusal(assign(per_hour), "Convert them");
    expect_refusal(assign(plain, {"--similar", "2"}), "fitted with --similar");

    const std::string model = read_file(scratch / "out/model.json");
    const auto assign_changed = [&](const std::string& from, const std::string& to) {
        scratch.write("out/model.json", std::string(model).replace(model.find(from), from.size(), to));
        return assign(plain);
    };
    expect_refusal(assign_changed("\"format_version\": 1", "\"format_version\": 2"), "newer pathmine");
    expect_refusal(assign_changed("\"episodes\"", "\"forest\""), "of the kind \"forest\"");
    expect_refusal(assign_changed("\"means\": [", "\"means\": [1,"), "damaged");
    expect_refusal(assign_changed("\"variances\": [\n  ", "\"variances\": [-"), "damaged");
    expect_refusal(assign_changed("}", ""), "damaged");
}

TEST_F(EpisodeCommands, AStudySectionEqualsTheCommand) {
    const std::string expected = profiles(plain + "001,3,HR,20\n", {"--ranges", "HR=25:", "--bin-hours", "2"});
    const auto study = scratch.write(
        "study.toml",
        "[episodes]\ninput = \"in.csv\"\nk = 2\nbin_hours = 2\nvariables = [\"HR\"]\nranges = { HR = \"25:\" }\n");
    ASSERT_EQ(run({"run", study}, "study").status, 0);
    EXPECT_EQ(read_file(scratch / "study/episodes/profiles.csv"), expected);
    EXPECT_EQ(read_file(scratch / "study/episodes/model.json"), read_file(scratch / "out/model.json"));
}

}  // namespace
}  // namespace pathmine::test
