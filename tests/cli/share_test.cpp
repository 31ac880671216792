// Runs every command on data with recognisable ids and rare labels, and searches share/ for them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "pathmine/core/random.hpp"
#include "pathmine/core/text.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Names = std::vector<std::string>;

constexpr int patients = 308;
constexpr const char* markup = "=1+<img src=x>&";

std::string id(int patient) {
    return fmt::format("PLANTED{:05}", patient);
}

/// Of 201, 102 and 5 patients.
int kind(int patient) {
    return patient < 5 ? 2 : patient < 107 ? 1 : 0;
}

template <class Row>
std::string table_of(const std::string& header, const Row& row) {
    std::string text = header + "\n";
    for (int patient = 0; patient < patients; ++patient) text += row(patient);
    return text;
}

std::string sequence_table() {
    RandomStream random(1);
    return table_of("id,site,w,t1,t2,t3,t4,t5,t6,t7,t8", [&](int patient) {
        const Names usual = {"home", markup, "RAREstate"};
        std::string row = fmt::format("{},{},{}", id(patient), Names{"north", "south", "RAREsite"}[kind(patient)],
                                      kind(patient) == 2 ? 40 : 1.5);
        for (int t = 0; t < 8; ++t)
            row += "," + (kind(patient) < 2 && random.below(12) == 0 ? "ward" : usual[kind(patient)]);
        return row + "\n";
    });
}

std::string patient_table() {
    RandomStream random(2);
    return table_of("id,time,event,site,sex,age,flag,w", [&](int patient) {
        const double time = -std::log(1 - random.uniform()) * (kind(patient) == 0 ? 300 : 150);
        const double end = 100 + 500 * random.uniform();
        const int event = time > end ? 0 : random.below(4) == 0 ? 2 : 1;
        const std::uint64_t sex = random.below(2);
        return fmt::format("{},{:.4f},{},{},s{},{},{},{}\n", id(patient), std::min(time, end), event,
                           Names{"north", markup, "RAREsite"}[kind(patient)], sex, 20 + random.below(60),
                           patient % 100 == 7 ? 1 : 0, kind(patient) == 2 ? 40 : 1.5);
    });
}

/// Three patients have the rule RAREa, RAREb.
Names codes_of(int patient, RandomStream& random) {
    Names codes = patient < 3 ? Names{"RAREa", "RAREb"} : Names{};
    const bool ill = random.below(2) == 0;
    for (const char* code : {"asthma", "cough", "eczema", "fever", "gout"}) {
        if (random.below(10) < (ill ? 7U : 2U)) codes.emplace_back(code);
    }
    return codes;
}

std::map<std::string, std::string> files_in(const fs::path& folder) {
    std::map<std::string, std::string> files;
    for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
        if (!fs::is_directory(path)) files[path.lexically_relative(folder)] = read_file(path);
    }
    return files;
}

/// Goes by the columns' names, and not by what the program says about them.
void expect_protected_counts(const fs::path& file, double min_cell) {
    const Names counts = {"patients",         "count",          "total",          "weight",    "events",   "competing",
                          "at_risk",          "events_so_far",  "known",          "episodes",  "measured", "areas",
                          "shared",           "lhs_count",      "rhs_count",      "poor_fits", "reversed", "with_codes",
                          "comparison_count", "true_positives", "false_positives"};
    const Cells cells = read_cells(file);
    EXPECT_EQ(cells.texts.count("id"), 0) << file;
    for (const auto& [name, texts] : cells.texts) {
        const bool is_size = name == "size" && !cells.texts.contains("items");
        if (!is_size && std::ranges::count(counts, name) == 0) continue;
        for (const double count : cells.numbers(name)) {
            if (std::isnan(count) || count == 0) continue;
            EXPECT_TRUE(count >= min_cell && std::fmod(count, 5) == 0) << file << ": " << name << " " << count;
        }
    }
}

class ShareFolder : public testing::Test {
protected:
    fs::path input(const std::string& name, const std::string& text) { return scratch.write("PLANTED_" + name, text); }

    /// Runs a command into the folder `out`, checks all that holds for any, and that the files `wanted` are shared.
    void run(const std::string& words, const fs::path& file, const Names& wanted, const std::string& out = "out",
             int min_cell = 11) {
        SCOPED_TRACE(words);
        Names arguments = split(words, ' ');
        arguments.insert(arguments.begin() + 1, file);
        arguments.insert(arguments.end(),
                         {"--overwrite", "--out", scratch / out, "--min-cell", std::to_string(min_cell)});
        const Outcome outcome = run_pathmine(arguments);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("PLANTED0")));
        EXPECT_THAT(read_file(scratch / out / "report.html"), HasSubstr("PLANTED"));

        share = scratch / out / "share";
        Names names;
        for (const auto& [name, text] : files_in(share)) {
            names.push_back(name);
            const std::string all = lower_case(name + text);
            for (const char* trace : {"planted", "rarestate", "raresite", "rarea", "rareb", "raredrug", "rarevar",
                                      "cluster 3", "cluster=3"})
                EXPECT_EQ(all.find(trace), std::string::npos) << name << " has " << trace;
            EXPECT_EQ(text.find(scratch.path().string()), std::string::npos) << name;
            if (name.ends_with(".csv")) expect_protected_counts(share / name, min_cell);
        }
        EXPECT_THAT(names, testing::IsSupersetOf(wanted));
        EXPECT_THAT(names, testing::IsSupersetOf({"report.html", "checker_note.txt"}));
        expect_harmless_text(scratch / out);
    }

    static void expect_harmless_text(const fs::path& folder) {
        for (const auto& [name, text] : files_in(folder)) {
            EXPECT_THAT(name, testing::MatchesRegex("[A-Za-z0-9_./-]+"));
            const bool is_markup = name.ends_with(".html") || name.ends_with(".svg") || name.ends_with(".graphml");
            EXPECT_FALSE(is_markup && text.find("<img") != std::string::npos) << name;
            if (!name.ends_with(".csv")) continue;
            for (const char* start : {",=", "\n=", "\"="}) EXPECT_EQ(text.find(start), std::string::npos) << name;
        }
    }

    [[nodiscard]] Cells shared(const std::string& name) const { return read_cells(share / name); }

    Scratch scratch;
    fs::path share;
};

TEST_F(ShareFolder, HidesAClusterOfFive) {
    const fs::path file = input("sequences.csv", sequence_table());
    run("cluster --columns t1:t8 --k 3 --representatives --bootstrap 3 --null-cohorts 19", file,
        {"frequent.csv", "stability.csv", "null_silhouettes.csv", "figures/index_by_cluster.svg",
         "figures/frequency.svg"},
        "model");
    ASSERT_THAT(read_cells(scratch / "model/sizes.csv").numbers("patients"), ElementsAre(201, 102, 5));
    EXPECT_THAT(shared("sizes.csv").numbers("patients"), ElementsAre(200, 100));
    EXPECT_THAT(shared("sizes.csv").numbers("share"), ElementsAre(200. / 300, 100. / 300));
    EXPECT_THAT(shared("sizes.csv").numbers("total"), ElementsAre(300, 300));
    EXPECT_THAT(shared("medoids.csv").texts["sequence"], ElementsAre("home (8)", fmt::format("'{} (8)", markup)));
    EXPECT_THAT(shared("stability.csv").numbers("cluster"), ElementsAre(1, 2));
    EXPECT_THAT(shared("index.csv").numbers("size"), Each(testing::Ge(20)));
    const std::string page = read_file(share / "report.html");
    EXPECT_THAT(page, HasSubstr("310 patients"));
    EXPECT_THAT(page, HasSubstr("Cluster 2 (n\u00A0=\u00A0100)"));
    EXPECT_THAT(page, HasSubstr("Ward&#39;s method"));
    EXPECT_THAT(read_file(scratch / "model/report.html"), HasSubstr("Cluster 2 (n\u00A0=\u00A0102)"));

    run("assign --columns t1:t8 --model " + (scratch / "model").string(), file,
        {"figures/distribution_by_cluster.svg"});
    EXPECT_THAT(shared("sizes.csv").numbers("patients"), ElementsAre(200, 100));
    run("cluster --columns t1:t8 --k 3", file, {}, "out", 150);
    EXPECT_THAT(shared("sizes.csv").numbers("patients"), ElementsAre(200));
    run("cluster --columns t1:t8 --k 3", file, {}, "out", 1000);
    EXPECT_EQ(files_in(share).size(), 2);
}

TEST_F(ShareFolder, DoesNotTakeWeightsOrPeriodsForPatients) {
    const fs::path file = input("sequences.csv", sequence_table());
    // The five weigh 200, and spend 40 periods in their state.
    run("describe --columns t1:t8 --weight w --weight-type sampling", file,
        {"distribution.csv", "transitions.csv", "mean_times.csv", "figures/index.svg", "figures/modal.svg"});
    run("describe --columns t1:t8", file, {"transitions.csv", "mean_times.csv", "entropy.csv"});
    run("distances --columns t1:t8", file, {});
    run("compare --columns t1:t8 --by site --tree --permutations 99", file,
        {"discrepancy.csv", "regression_tree.csv", "figures/distribution_by_term_1.svg",
         "figures/distribution_by_node.svg"});
    EXPECT_THAT(shared("levels.csv").texts["level"], ElementsAre("north", "south"));
}

TEST_F(ShareFolder, KeepsHazardRatiosAndCurvesOfLargeGroups) {
    const fs::path file = input("patients.csv", patient_table());
    run("survival --terms site,age,flag --by site,sex", file,
        {"km_2.csv", "figures/forest.svg", "figures/km.svg", "figures/incidence.svg"});
    const Cells cox = shared("cox.csv");
    const std::vector<double> exact = read_cells(scratch / "out/cox.csv").numbers("hr");
    ASSERT_EQ(cox.texts.at("term").size(), 6);
    EXPECT_NEAR(cox.numbers("hr").front(), exact.front(), 0.005);
    EXPECT_TRUE(std::isnan(cox.numbers("hr").back())) << "four patients have the flag";

    for (const std::string kind_of_curve : {"km", "incidence"}) {
        const std::string column = kind_of_curve == "km" ? "survival" : "incidence";
        const Cells curve = shared(kind_of_curve + ".csv");
        const Cells full = read_cells(scratch / "out" / (kind_of_curve + ".csv"));
        const std::vector<double> times = full.numbers("time");
        ASSERT_GE(curve.texts.at("time").size(), 8);
        for (std::size_t row = 0; row < curve.texts.at("time").size(); ++row) {
            const double time = curve.numbers("time")[row];
            EXPECT_EQ(std::fmod(time, 10), 0);
            double expected = kind_of_curve == "km" ? 1 : 0;
            for (std::size_t step = 0; step < times.size(); ++step) {
                if (full.texts.at("group")[step] == curve.texts.at("group")[row] && times[step] < time)
                    expected = full.numbers(column)[step];
            }
            EXPECT_NEAR(curve.numbers(column)[row], expected, 0.07) << column << " at " << time;
        }
    }
    const std::vector<double> events = shared("km.csv").numbers("events_so_far");
    for (std::size_t row = 1; row < events.size(); ++row)
        EXPECT_THAT(events[row] - events[row - 1], Not(testing::AnyOf(5, 10)));

    run("survival --terms site --reference site=RAREsite --weight w --weight-type sampling", file, {"km.csv"});
    EXPECT_FALSE(fs::exists(share / "cox.csv"));
    run("survival --terms id", file, {});
}

TEST_F(ShareFolder, WritesTheBaselineTableAnew) {
    const fs::path file = input("patients.csv", patient_table());
    run("profiles --by site --terms sex,age", file, {"baseline.csv", "membership.csv"});
    EXPECT_EQ(shared("baseline.csv").texts["site=north"].front(), "200");
    EXPECT_EQ(shared("baseline.csv").texts["all"].at(3), "\u2013") << "it would give the mean of the five";
    run("profiles --by sex --terms site,flag", file, {"baseline_levels.csv"});
    EXPECT_THAT(shared("baseline_numbers.csv").texts["mean"], Not(Contains(testing::StartsWith("0."))));
}

TEST_F(ShareFolder, HidesFewAreasAndEpisodes) {
    RandomStream random(3);
    const auto series = [&](int area) {
        std::string row = id(area);
        for (int t = 0; t < 12; ++t) {
            const std::vector<int> shapes = {t, -t, std::abs(2 * t - 11)};
            row += fmt::format(",{:.3f}", 50 + 3 * shapes[kind(area)] + 0.3 * random.normal());
        }
        return row + "\n";
    };
    run("trends --permutations 99 --noise independent",
        input("series.csv", table_of("id,1,2,3,4,5,6,7,8,9,10,11,12", series)),
        {"p_values.csv", "figures/centres.svg"});
    ASSERT_THAT(read_cells(scratch / "out/centres.csv").numbers("areas"), Contains(5));
    EXPECT_THAT(shared("centres.csv").numbers("areas"), Each(testing::AnyOf(200, 100)));

    const auto readings = [&](int patient) {
        std::string rows;
        for (int hour = 0; hour < 4; ++hour) {
            rows += fmt::format("{},{},pulse,{:.2f}\n", id(patient), hour, 60 + 20 * kind(patient) + random.normal());
            if (patient < 3) rows += fmt::format("{},{},RAREvar,{:.2f}\n", id(patient), hour, random.normal());
        }
        return rows;
    };
    const auto outcome = [&](int patient) {
        return fmt::format("{},{},{},{}\n", id(patient), random.below(3) == 0 ? 1 : 0,
                           kind(patient) == 2 ? "RAREsite" : markup,
                           id(kind(patient) == 1 ? 5 + patient % 4 : patient));
    };
    const fs::path file = input("readings.csv", table_of("id,time,variable,value", readings));
    const std::string words = "episodes --hours 4 --k 3 --outcome died --by site --outcomes " +
                              input("outcomes.csv", table_of("id,died,site,person", outcome)).string();
    run(words, file,
        {"profiles.csv", "rates.csv", "prediction.csv", "figures/roc.svg", "figures/curves_2.svg", "mix_site.csv"},
        "model");
    ASSERT_THAT(read_cells(scratch / "model/sizes.csv").numbers("episodes"), ElementsAre(201, 102, 5));
    EXPECT_THAT(shared("sizes.csv").numbers("episodes"), ElementsAre(200, 100));
    run("assign --model " + (scratch / "model").string(), file, {"sizes.csv"});
    // The second cluster's 102 episodes are four patients'.
    run(words + " --patient person", file, {});
    EXPECT_THAT(shared("sizes.csv").numbers("episodes"), ElementsAre(200));
    EXPECT_THAT(shared("profiles.csv").numbers("cluster"), Each(testing::Le(1)));
}

TEST_F(ShareFolder, HidesARuleOfThreeAndSmallNodes) {
    RandomStream random(4);
    const auto rows = [&](int patient) {
        std::string text;
        for (const std::string& code : codes_of(patient, random)) text += id(patient) + "," + code + "\n";
        return text;
    };
    run("rules --min-count 3 --min-confidence 0.3", input("codes.csv", table_of("id,code", rows)),
        {"itemsets.csv", "figures/rules.svg"});
    EXPECT_THAT(read_file(scratch / "out/rules.csv"), HasSubstr("RAREa,RAREb,3,"));
    EXPECT_THAT(read_file(share / "report.html"), HasSubstr("Leading rules"));
    const Cells rules = shared("rules.csv");
    ASSERT_GT(rules.texts.at("lift").size(), 20);
    const auto first = [&](const char* column) { return rules.numbers(column).front(); };
    EXPECT_DOUBLE_EQ(first("confidence"), first("count") / first("lhs_count"));
    EXPECT_DOUBLE_EQ(first("lift"), first("count") * first("patients") / first("lhs_count") / first("rhs_count"));

    run("mapper --columns t1:t8 --metric lcs", input("sequences.csv", sequence_table()),
        {"nodes.csv", "figures/mapper_components.svg"});
    EXPECT_THAT(read_file(scratch / "out/nodes.csv"), HasSubstr("RAREstate"));
    run("mapper --columns time,age,flag --intervals 4", input("patients.csv", patient_table()),
        {"edges.csv", "figures/mapper_measure1.svg"});
    EXPECT_LT(shared("nodes.csv").texts["node"].size(), read_cells(scratch / "out/nodes.csv").texts["node"].size());
    EXPECT_EQ(shared("nodes.csv").texts.count("mean_flag"), 0);
}

TEST_F(ShareFolder, ProtectsAWholeStudy) {
    RandomStream random(5);
    input("people.csv", table_of("id,born,sex", [&](int patient) {
              return fmt::format("{},19{}-06-01,s{}\n", id(patient), 50 + random.below(40), random.below(2));
          }));
    input("dx.csv", table_of("id,date,code", [&](int patient) {
              std::string rows = id(patient) + ",2015-01-01,index\n";
              if (patient >= patients - 2) rows += id(patient) + ",2014-06-01,RAREsite\n";
              for (const char* date : {"2014-12-01", "2015-02-01"}) {
                  for (const std::string& code : codes_of(patient, random))
                      rows += fmt::format("{},{},{}\n", id(patient), date, code);
              }
              if (random.below(2) == 0)
                  rows += fmt::format("{},2016-0{}-15,relapse\n", id(patient), 1 + random.below(9));
              return rows;
          }));
    input("rx.csv", table_of("id,date,code,days", [&](int patient) {
              return fmt::format("{},2015-01-01,{},{}\n", id(patient), Names{"a", "b", "c"}[kind(patient)],
                                 60 + random.below(12));
          }));
    const fs::path study = input("study.toml", R"(
[records]
people = { files = "PLANTED_people.csv", id = "id", birth = "born" }
dx = { files = "PLANTED_dx.csv", id = "id", date = "date", code = "code" }
rx = { files = "PLANTED_rx.csv", id = "id", date = "date", code = "code", days = "days" }
[cohort]
people = "people"
index = { records = "dx", codes = "index" }
exclude = { records = "dx", codes = "RAREsite" }
end = 2016-12-31
[sequences]
periods = 10
combine = "set"
channels = [{ name = "a", records = "rx", codes = "a" }, { name = "b", records = "rx", codes = "b" },
            { name = "RAREdrug", records = "rx", codes = "c" }]
[cluster]
k = 3
[compare]
by = "sex"
permutations = 19
[survival]
outcome = { records = "dx", codes = "relapse" }
terms = ["cluster", "sex"]
[rules]
records = "dx"
before_days = 60
after_days = 60
min_count = 3
follow_on = 100
[sensitivity]
sequences.channels.RAREdrug.grace_days = [7]
)");
    run("run", study,
        {"cohort/figures/flow.svg", "cluster/sizes.csv", "profiles/baseline.csv", "survival/cox.csv",
         "survival/figures/km.svg", "compare/discrepancy.csv", "rules/rules.csv", "rules/follow_on.csv",
         "sensitivity/hazard_ranges.csv"});
    EXPECT_THAT(read_cells(scratch / "out/cohort/attrition.csv").numbers("patients"),
                testing::IsSupersetOf({308, 306}));
    EXPECT_THAT(shared("cohort/attrition.csv").numbers("patients"), Each(305));
    EXPECT_THAT(read_file(share / "report.html"), HasSubstr("Cox regression"));
}

}  // namespace
}  // namespace pathmine::test
