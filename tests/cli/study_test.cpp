#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view sources = R"(
[records.people]
files = "people.csv"
id = "id"
birth = "born"
death = "died"
observed = ["from", "to"]
[records.dx]
files = "dx.csv"
id = "id"
date = "date"
code = ["first", "second"]
[records.rx]
files = "rx*.csv"
id = "id"
date = "date"
code = "atc"
days = "days"
quantity = "packs"
)";
constexpr std::string_view cohort = "[cohort]\nindex = { records = 'dx', codes = ['F20*'], from = 2015-01-01 }\n";
constexpr std::string_view weeks = R"([sequences]
periods = 4
combine = "set"
channels = [{ name = "A", records = "rx", codes = ["A"] }, { name = "B", records = "rx", codes = ["B"] }]
)";

/// Three people whose ids one double cannot tell apart, all diagnosed on 1 March 2015.
class SmallStudy : public testing::Test {
protected:
    SmallStudy() {
        write("people.csv", "id,born,sex,died,from,to",
              {"1,1990-01-01,F,,2010-01-01,2020-12-31", "2,1990-01-01,M,,2010-01-01,2020-12-31",
               "3,1990-01-01,M,,2010-01-01,2020-12-31"});
        diagnose({});
        dispense({});
    }

    /// Puts sixteen digits before each row.
    void write(std::string_view name, std::string_view header, const std::vector<std::string>& rows) const {
        std::string text = std::string(header) + "\n";
        for (const std::string& row : rows) text += "9000000000000000" + row + "\n";
        scratch.write(name, text);
    }
    void diagnose(std::vector<std::string> more) const {
        more.insert(more.end(), {"1,2015-03-01,F20.0,", "2,2015-03-01,f200,F20.1", "3,2015-03-01,Z00, F20 "});
        write("dx.csv", "id,date,first,second", more);
    }
    void dispense(const std::vector<std::string>& rows) const { write("rx.csv", "id,date,atc,days,packs", rows); }

    template <class... Parts>
    [[nodiscard]] Outcome run_file(const Parts&... parts) const {
        return run_pathmine({"run", scratch.write("study.toml", (std::string(parts) + ...)), "--out", scratch / "out",
                             "--overwrite", "--quiet"});
    }
    template <class... Parts>
    void run(const Parts&... parts) const {
        const Outcome outcome = run_file(sources, parts...);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
    }
    [[nodiscard]] std::vector<std::string> column(std::string_view table, const std::string& name) const {
        return read_cells(scratch / fmt::format("out/{}.csv", table)).texts.at(name);
    }
    [[nodiscard]] std::vector<std::string> sequences() const {
        std::vector<std::string> rows = column("sequences/sequences", "w1");
        for (const char* week : {"w2", "w3", "w4"}) {
            const std::vector<std::string> states = column("sequences/sequences", week);
            for (std::size_t row = 0; row < rows.size(); ++row) rows[row] += " " + states[row];
        }
        return rows;
    }

    Scratch scratch;
};

TEST_F(SmallStudy, NestsErasClipsSuppliesAndKeepsTheUntreated) {
    dispense({"1,2015-03-08,B,7,1", "1,2015-03-01,A,21,1", "2,2015-02-20,A,10,1", "2,2015-03-28,B,300,1"});
    run(cohort, weeks);
    EXPECT_THAT(sequences(), ElementsAre("A A+B A none", "A none none B", "none none none none"));
    EXPECT_THAT(column("sequences/sequences", "id"),
                ElementsAre("90000000000000001", "90000000000000002", "90000000000000003"));
}

TEST_F(SmallStudy, DeathAndLeavingAreNotUntreated) {
    write("people.csv", "id,born,sex,died,from,to",
          {"1,1990,F,,2010-01-01,", "1,1990,,2015-03-08,2010-01-01,", "2,1990,M,,2010-01-01,",
           "2,1990,M,,2010-01-01,2015-03-07", "3,1990,M,,,9999-12-31"});
    dispense({"1,2015-03-01,A,90,1", "2,2015-03-01,A,90,1"});
    run(cohort, weeks);
    EXPECT_THAT(sequences(), ElementsAre("A A dead dead", "A unobserved unobserved unobserved", "none none none none"));
    run(cohort, weeks, "incomplete = 'truncate'");
    EXPECT_THAT(column("describe/indicators", "length"), ElementsAre("2", "1", "4"));
    run(cohort, weeks, "incomplete = 'exclude'");
    EXPECT_EQ(column("cohort/attrition", "patients").back(), "1");
}

TEST_F(SmallStudy, NetsOffCancellationsAndKeepsIdenticalRows) {
    dispense({"1,2015-03-01,A,7,1", "1,2015-03-01,A,7,1", "2,2015-03-03,A,-14,-1", "2,2015-03-01,A,14,1"});
    run(cohort, "[sequences]\nperiods = 4\nchannels = [{ name = 'A', records = 'rx', carry_over = true }]");
    EXPECT_THAT(sequences(), ElementsAre("1 1 0 0", "0 0 0 0", "0 0 0 0"));
}

TEST_F(SmallStudy, CountsUnusableRowsByReasonWithTheirLines) {
    dispense({"1,2015-03-01,A,-5,1", "1,2015-03-08,A,,1", "2,2015-03-01,A,999,1", "2,,A,7,1", "3,2015-02-30,A,7,1"});
    run(cohort, weeks);
    EXPECT_THAT(sequences(), ElementsAre("none A none none", "A none none none", "none none none none"));
    EXPECT_THAT(column("records/problems", "reason"),
                ElementsAre("no date", "not a date", HasSubstr("negative"), HasSubstr("absent"), HasSubstr("366")));
    EXPECT_THAT(column("records/examples", "line"), ElementsAre("5", "6", "2", "3", "4"));
}

TEST_F(SmallStudy, TakesDaysFromPacksAndALookUpTable) {
    scratch.write("ddd.csv", "atc;ddd\nA;3,5\n");
    dispense({"1,2015-03-01,A,,4", "2,2015-03-01,A,,2"});
    run(cohort, "[sequences]\nperiods = 4\n[[sequences.channels]]\nname = 'A'\nrecords = 'rx'\n",
        "days = { column = 'atc', file = 'ddd.csv', times = 'packs' }");
    EXPECT_THAT(sequences(), ElementsAre("1 1 0 0", "1 0 0 0", "0 0 0 0"));
}

TEST_F(SmallStudy, ARowWithTwoMatchingCodesIsOneSupply) {
    run(cohort, "[sequences]\nperiods = 4\n",
        "channels = [{ name = 'visit', records = 'dx', codes = ['F20*'], days = 7, carry_over = true }]");
    EXPECT_THAT(sequences(), testing::Each("1 0 0 0"));
}

TEST_F(SmallStudy, EntersOnceAtTheFirstQualifyingRecord) {
    diagnose({"1,2019-01-01,F20,", "2,2014-03-01,F20,", "2,2016-03-01,F20,", "3,2014-02-28,F20,", "3,2015-01-05,C50,",
              "4,2015-03-01,F20,", "5,2014-03-01,F20,"});
    run(cohort, "washout_days = 365\nage = [25, 26]\n");
    EXPECT_THAT(column("cohort/patients", "index_date"), ElementsAre("2015-03-01", "2016-03-01", "2015-03-01"));
    run(cohort, "washout_days = 365\nentry = 'first'\nexclude = [{ records = 'dx', codes = ['C*'] }]");
    EXPECT_THAT(column("cohort/attrition", "patients"), ElementsAre("5", "4", "3", "3", "3", "2", "1"));
}

TEST_F(SmallStudy, JoinsCompositeIdsAndFiltersRows) {
    scratch.write("claims.csv", "site,n,day,kind\na,1,13/10/2017,in\nb,1,01/02/2017,in\nb,1,01/01/2017,out\n");
    const Outcome outcome = run_file("[records.c]\nfiles = 'claims.csv'\nid = ['site', 'n']\ndate = 'day'\n",
                                     "where = { kind = 'IN' }\n[cohort]\nindex = 'c'");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(column("cohort/patients", "id"), ElementsAre("a|1", "b|1"));
    EXPECT_THAT(column("cohort/patients", "index_date"), ElementsAre("2017-10-13", "2017-02-01"));
    EXPECT_THAT(read_file(scratch / "out/report.html"), HasSubstr("no people table"));
}

TEST_F(SmallStudy, ComputesCovariatesFromTheLookBack) {
    scratch.write("w.csv", "code,weight,condition\nE11*,1,diabetes\nE11.2,2,diabetes\nI10,1,pressure\n");
    diagnose({"1,2015-01-01,E119,I10", "1,2015-02-01,E11.2,I10", "2,2014-02-28,I10,", "3,2014-03-01,E119,"});
    run(cohort, R"([[covariates]]
name = "codes"
records = "dx"
code_length = 3
[[covariates]]
name = "score"
records = "dx"
weights = { file = "w.csv", group = "condition" }
[[covariates]]
name = "band"
of = "score"
bands = [1, 3]
[[covariates]]
name = "half"
of = "codes"
split = "median"
)");
    EXPECT_THAT(column("cohort/patients", "codes"), ElementsAre("2", "0", "1"));
    EXPECT_THAT(column("cohort/patients", "score"), ElementsAre("3", "0", "1"));
    EXPECT_THAT(column("cohort/patients", "band"), ElementsAre("3+", "<1", "1 to <3"));
    EXPECT_THAT(column("cohort/patients", "half"), ElementsAre("high", "low", "low"));
}

TEST_F(SmallStudy, TheClockStartsAtTheLandmark) {
    write("people.csv", "id,born,sex,died,from,to",
          {"1,1990,F,,,2015-04-30", "2,1990,F,,,2015-04-30", "3,1990,F,2015-03-28,,2015-04-30",
           "4,1990,F,2015-04-01,,2015-04-30", "5,1990,F,,,2015-04-30"});
    diagnose({"4,2015-03-01,F20,", "5,2015-03-01,F20,", "1,2015-03-28,F23,", "2,2015-03-29,F23,", "5,2015-05-01,F23,"});
    run(cohort, weeks, "[survival]\noutcome = [{ records = 'dx', codes = ['F23*'] }]");
    EXPECT_THAT(column("cohort/attrition", "patients"), ElementsAre("5", "5", "5", "5", "5", "4", "3"));
    EXPECT_THAT(column("survival/follow_up", "follow_up_days"), ElementsAre("1", "4", "33"));
    EXPECT_THAT(column("survival/follow_up", "follow_up_event"), ElementsAre("1", "2", "0"));
    expect_refusal(run_file(sources, cohort, weeks, "[survival]\noutcome = 'death'\nlandmark_day = 0"), "from day 28");
}

TEST_F(SmallStudy, ACommandRunsOnItsOwnInput) {
    scratch.write("wide.csv", "id,a,b\n1,x,x\n2,x,x\n3,y,y\n4,y,x\n");
    const Outcome outcome = run_file("[cluster]\ninput = 'wide.csv'\nk = 2\nmetric = 'hamming'");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(column("cluster/clusters", "id").size(), 4);
}

TEST_F(SmallStudy, MistakesInTheFileAreNamed) {
    expect_refusal(run_file(sources, cohort, "washout_day = 3"), "Did you mean \"washout_days\"?");
    expect_refusal(run_file(sources, cohort, weeks, "[cluster]\nmetrik = 'om'"), "Did you mean \"metric\"?");
    expect_refusal(run_file(sources, cohort, weeks, "[clusters]"), "Did you mean \"cluster\"?");
    expect_refusal(run_file(sources, "[cohort]\nindx = 'dx'"), "there is \"indx\"");
    expect_refusal(run_file(sources, "[cohort]\nindex = { records = 'dx', codez = [] }"),
                   "line 21, cohort.index.codez");
    expect_refusal(run_file(sources, "[cohort]\nindex = { records = 'dx', codes = [295.10] }"), "in quotes");
    expect_refusal(run_file(sources, "[cohort]\nindex = { records = 'dx', codes = ['F2'] }"), "needs a star");
    expect_refusal(run_file(sources, cohort, "age = [60, 70]"), "Aged 60 to 70");
    expect_refusal(run_file(sources, cohort, "[cluster]"), "needs a [sequences]");
    expect_refusal(run_file(sources, cohort, "[[covariates]]\nname = 'x'\nof = 'sexx'"), "Did you mean \"sex\"?");
    expect_refusal(run_file("[cohort"), "line 1");
}

TEST_F(SmallStudy, AFileWhoseIdsWereSavedAsNumbersIsRefused) {
    dispense({"1,2015-03-01,A,7,1"});
    const auto second_file = [&](const std::string& id) {
        scratch.write("rx2.csv", "id,date,atc,days,packs\n" + id + ",2015-03-01,B,7,1\n");
        return run_file(sources, cohort, weeks);
    };
    for (const char* id : {"90000000000000002.0", "9E+16", "90 000 000 000 000 002", "090000000000000002"})
        expect_refusal(second_file(id), "rx2.csv");
    EXPECT_EQ(second_file("90000000000000004").status, 0);  // Somebody else.
}

TEST_F(SmallStudy, DoubtfulDatesStopTheStudy) {
    dispense({"1,01/03/2015,A,7,1"});
    expect_refusal(run_file(sources, cohort, weeks), "date_format");
    dispense({"1,42064,A,7,1"});
    expect_refusal(run_file(sources, cohort, weeks), "not a date");
    dispense({"1,2015-03-01,A,7,5,1"});
    expect_refusal(run_file(sources, cohort, weeks), "line 2");
}

}  // namespace
}  // namespace pathmine::test
