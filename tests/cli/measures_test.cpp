#include <gmock/gmock.h>

#include "pathmine/core/random.hpp"
#include "support/files.hpp"
#include "support/hdf5.hpp"
#include "support/program.hpp"

namespace pathmine::test {
namespace {

using testing::ElementsAre;
using Words = std::vector<std::string>;

class MeasureCommands : public testing::Test {
protected:
    Outcome run(const std::string& command, const Words& tables, Words words, int ranks = 0) {
        for (std::size_t i = tables.size(); i-- > 0;)
            words.insert(words.begin(), scratch.write(std::to_string(i) + ".csv", tables[i]));
        words.insert(words.begin(), {command, "--out", scratch / "out", "--overwrite"});
        return run_pathmine(words, ranks);
    }
    auto described(const Words& tables, const Words& options = {}) {
        const Outcome outcome = run("describe", tables, options);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return csv_files(scratch / "out");
    }
    std::vector<double> distances(const Words& tables, const Words& options, int ranks = 0) {
        const Outcome outcome = run("distances", tables, options, ranks);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return read_array(scratch / "out" / "results.h5", "/distances");
    }
    void refuses(const Words& tables, const Words& options, const std::string& words) {
        expect_refusal(run("distances", tables, options), words);
    }

    Scratch scratch;
    const Words as_long = {"--format", "long"};
    const Words as_spells = {"--format", "spell"};
};

TEST_F(MeasureCommands, LongAndSpellTablesEqualTheWideOne) {
    const auto wide = described({"id,8,9,10,11\n007,A,A,B,B\n7,,B,,A\nx,C,C,,\n"});
    EXPECT_EQ(described({"id,t,s\n007,11,B\n7,9,B\n007,9,A\nx,8,C\n007,10,B\n",
                         "id,t,s\n7,11,A\nx,9,C\n007,8,A\nx,9,C\nx,11,NA\n"},
                        as_long),
              wide);
    EXPECT_EQ(described({"id,from,to,s\n007,10,11,B\n7,11,11,A\nx,8,9,C\n007,8,9,A\n7,9,9,B\nx,9,9,C\n"}, as_spells),
              wide);
    EXPECT_EQ(described({"s,to,age,who,from\nB,11,1,007,10\nA,11,1,7,11\nC,9,1,x,8\nA,9,1,007,8\nB,9,1,7,9\n"},
                        {"--format", "spell", "--id", "who", "--begin", "from", "--end", "to", "--state", "s"}),
              wide);
}

TEST_F(MeasureCommands, TimesGoByValue) {
    EXPECT_EQ(described({"id,a,b,s\n1,9,1.0E+01,A\n"}, as_spells), described({"id,9,10\n1,A,A\n"}));
    EXPECT_EQ(described({"id,t,s\n1,w10,B\n1,w9,A\n"}, as_long), described({"id,w9,w10\n1,A,B\n"}));
    EXPECT_EQ(described({"id,t,s\n1,15JAN2021,B\n1,31DEC2020,A\n"}, as_long),
              described({"id,31DEC2020,15JAN2021\n1,A,B\n"}));
    EXPECT_EQ(described({"id,a,b,s\n1,5,6,A\n2,40,40,B\n2,41,42,A\n"}, {"--format", "spell", "--align", "patient"}),
              described({"id,1,2,3\n1,A,A,\n2,B,A,A\n"}));
}

TEST_F(MeasureCommands, ChannelsAreJoinedByIdOrComeAsColumns) {
    const Words files = {"id,1,2\na,on,on\nb,off,on\nc,off,\n", "id,1,2\nc,in,in\na,in,out\nb,out,out\n"};
    const auto combined = described({"id,1,2\na,on/in,on/out\nb,off/out,on/out\nc,off/in,missing/in\n"});
    EXPECT_EQ(described(files, {"--channels"}), combined);
    EXPECT_EQ(described({"id,t,x,y\na,1,on,in\na,2,on,out\nb,1,off,out\nb,2,on,out\nc,1,off,in\nc,2,,in\n"},
                        {"--format", "long", "--state", "x,y"}),
              combined);
    EXPECT_THAT(distances(files, {"--channels", "--metric", "hamming", "--cweight", "1,10"}), ElementsAre(11, 12, 21));
}

TEST_F(MeasureCommands, IndelsGoByTheNameOfTheState) {
    EXPECT_THAT(distances({"id,1,2\n1,A,B\n2,A,\n3,B,\n"}, {"--metric", "om", "--costs", "9", "--indel", "B=3, A=0.5"}),
                ElementsAre(3, 0.5, 3.5));
}

TEST_F(MeasureCommands, RefusalsNameTheRemedy) {
    refuses({"id,a,b,s\n1,1,3,A\n2,1,1,A\n1,3,4,B\n"}, as_spells, "line 4: an earlier row");
    refuses({"id,a,b,s\n1,3,1,A\n"}, as_spells, "ends before");
    refuses({"id,a,b,s\n1,201511,201602,A\n"}, as_spells, "Number the periods");
    refuses({"id,a,b,s\n1,1,99999,A\n"}, as_spells, "limit of 20000");
    refuses({"id,t,s\n1,1,A\n1,May,A\n"}, as_long, "times must all be");
    refuses({"id,t,s\n1,1,low\n1,2,low.\n"}, as_long, "Spell them alike");
    refuses({"id,t,s\n1,1,A\n,2,A\n"}, as_long, "no id");
    refuses({"id,t,s\n1,1,A\n2,1,\n"}, as_long, "no state in any period");
    refuses({"id,t,sex,s\n1,1,f,A\n"}, as_long, "Name it with --state");
    refuses({"id,t,s,w\n1,1,A,2\n1,2,A,3\n"}, {"--format", "long", "--weight", "w"}, "another weight");
    const std::string two = "id,t\n1,A\n2,B\n";
    refuses({two}, {"--time", "t"}, "--format long");
    refuses({two, "id,t\n1,A\n3,B\n"}, {"--channels"}, "other patients");
    refuses({two, "id,t\n1,A\n1,B\n"}, {"--channels"}, "repeats an id");
    refuses({two}, {"--cweight", "1,1"}, "Add --channels");
    refuses({two}, {"--metric", "om", "--indel", "A=1"}, "state \"B\"");
    refuses({two}, {"--metric", "om", "--indel", "1,2"}, "as in A=1");
}

TEST_F(MeasureCommands, DistancesDoNotDependOnRanksOrThreads) {
    RandomStream random(4);
    std::string table = "id,1,2,3,4,5,6,7,8,9\n";
    for (int row = 0; row < 300; ++row) {
        table += std::to_string(row);
        for (int t = 0, length = 9 - row % 3; t < 9; ++t)
            table += t < length ? "," + std::to_string(random.below(3)) : ",";
        table += '\n';
    }
    for (const char* metric : {"omspell", "twed", "rlcp", "chi2", "svrspell", "observed"}) {
        EXPECT_EQ(distances({table}, {"--metric", metric, "--threads", "1"}),
                  distances({table}, {"--metric", metric}, 2))
            << metric;
    }
}

}  // namespace
}  // namespace pathmine::test
