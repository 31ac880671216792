#include <gtest/gtest.h>

#include <algorithm>

#include "pathmine/core/text.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

TEST(StudyOnRanks, RanksThreadsAndRowOrderChangeNothing) {
    const Scratch scratch;
    ASSERT_EQ(run_pathmine({"simulate", "claims", "--n", "5000", "--uncompressed", "--out", scratch / "in"}).status, 0);
    const auto tables = [&](int ranks, const char* threads) {
        const Outcome outcome = run_pathmine(
            {"run", scratch / "in/study.toml", "--threads", threads, "--out", scratch / "out", "--overwrite"}, ranks);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return csv_files(scratch / "out");
    };
    auto expected = tables(0, "1");
    ASSERT_TRUE(expected.contains("sequences/sequences.csv"));
    EXPECT_TRUE(tables(3, "2") == expected);

    for (const char* name : {"in/people.csv", "in/diagnoses.csv", "in/drugs-1.csv", "in/admissions.csv"}) {
        std::vector<std::string> lines = split(read_file(scratch / name), '\n');
        std::reverse(lines.begin() + 1, lines.end());
        std::string text;
        for (const std::string& line : lines) text += line + "\n";
        scratch.write(name, text);
    }
    auto reversed = tables(2, "1");
    for (auto* files : {&expected, &reversed}) files->erase("records/examples.csv");  // It holds line numbers.
    EXPECT_TRUE(reversed == expected);

    scratch.write("in/drugs-3.csv", "patient;dispensed;product;packs\n1;01/01/2015;P100;1\n1;01/01/2015;P100;1;5\n");
    expect_refusal(run_pathmine({"run", scratch / "in/study.toml", "--out", scratch / "bad", "--quiet"}, 2), "line 3");
}

}  // namespace
}  // namespace pathmine::test
