#include "pathmine/output/run_folder.hpp"

#include <gmock/gmock.h>
#include <hdf5.h>
#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <map>
#include <nlohmann/json.hpp>

#include "pathmine/core/random.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/output/csv.hpp"
#include "support/files.hpp"

namespace pathmine {
namespace {

namespace fs = std::filesystem;
using test::input_error;
using test::read_file;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;

Results results_with(const std::string& table, std::size_t rows = 2) {
    const Chart chart{.name = table + "_chart", .title = "Chart", .table = table, .x = "k", .y = "k"};
    return {.title = "Title",
            .tables = {{table, {{"id", Role::patient, Texts(rows, "=é")}, {"k", Role::other, Integers(rows, -3)}}}},
            .sections = {{"Section", {chart}}}};
}

class Folder : public testing::Test {
public:
    void run(const Results& results, bool overwrite = false, const RunRecord& record = {}) const {
        RunFolder(out, overwrite).finish({&results, 1}, record);
    }

    [[nodiscard]] std::map<std::string, std::string> contents() const {
        std::map<std::string, std::string> files;
        for (const auto& entry : fs::recursive_directory_iterator(out)) {
            files[entry.path().lexically_relative(out)] = entry.is_directory() ? "" : read_file(entry.path());
        }
        return files;
    }

    // In the dataset's own type, so strings come padded.
    [[nodiscard]] std::string dataset_bytes(const std::string& name) const {
        const hid_t file = H5Fopen((out / "results.h5").c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
        const hid_t dataset = H5Dopen2(file, name.c_str(), H5P_DEFAULT);
        const hid_t type = H5Dget_type(dataset);
        std::string bytes(H5Dget_storage_size(dataset), '?');
        EXPECT_GE(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()), 0);
        EXPECT_GT(H5Aexists(file, "format_version"), 0);
        for (const hid_t id : {type, dataset, file}) H5Idec_ref(id);
        return bytes;
    }

    [[nodiscard]] std::string csv_of(const Column& column) const {
        write_csv({"table", {column}}, scratch / "table.csv");
        return read_file(scratch / "table.csv");
    }

    test::Scratch scratch;
    fs::path out = scratch / "out";
};

TEST_F(Folder, HoldsEveryFileAndIsPrivate) {
    run(results_with("a"));
    EXPECT_THAT(contents(), ElementsAre(Key("a.csv"), Key("figures"), Key("figures/a_chart.svg"), Key("report.html"),
                                        Key("results.h5"), Key("run.json"), Key("share"), Key("share/checker_note.txt"),
                                        Key("share/report.html")));
    EXPECT_EQ(fs::status(out).permissions(), fs::perms::owner_all);
    EXPECT_EQ(read_file(out / "a.csv"), "id,k\n'=é,-3\n'=é,-3\n");
    EXPECT_EQ(dataset_bytes("/tables/a/id"), "=é=é");
}

TEST_F(Folder, RecordsTheRun) {
    run(results_with("a"), false,
        {.command = "cluster", .settings = {{"k", "2:8"}}, .inputs = {scratch.write("in.csv", "")}, .ranks = 3});
    const auto record = nlohmann::json::parse(read_file(out / "run.json"));
    EXPECT_EQ(record["settings"]["k"], "2:8");
    EXPECT_EQ(record["ranks"], 3);
    EXPECT_EQ(record["inputs"][0]["xxh3"], "2d06800538d394c2");  // XXH3 of no bytes.
    EXPECT_EQ(record["phases"][0]["name"], "write");
    EXPECT_GT(record["phases"][0]["peak_bytes"], 1'000'000);
}

TEST_F(Folder, PartsGoToTheirOwnSubfolders) {
    std::vector<Results> parts{results_with("a"), results_with("a")};
    parts[0].folder = "cohort";
    parts[1].folder = "rules";
    RunFolder(out, false).finish(parts, {});
    EXPECT_THAT(contents(), testing::IsSupersetOf({Key("cohort/a.csv"), Key("rules/figures/a_chart.svg")}));
    EXPECT_EQ(dataset_bytes("/rules/a/id"), "=é=é");
    EXPECT_THAT(read_file(out / "report.html"), HasSubstr("Figure 2."));
}

TEST_F(Folder, ArraysAreAppendedInPieces) {
    RunFolder folder(out, false);
    folder.create_array("/distances", NumberType::uint16, 3);
    for (const std::string_view piece : {"ab", "", "cdef"})
        folder.append("/distances", std::as_bytes(std::span(piece)));
    folder.write_texts("/ids", Texts{"007", "x"});
    EXPECT_THAT(input_error([&] { folder.create_array("/huge", NumberType::float32, 1ULL << 55U); }),
                HasSubstr("more room"));
    folder.finish({}, {});
    EXPECT_EQ(dataset_bytes("/distances"), "abcdef");
    EXPECT_EQ(dataset_bytes("/ids"), std::string("007x\0\0", 6));
}

TEST_F(Folder, AnArrayThatIsNotFullIsNeverPublished) {
    {
        RunFolder folder(out / "deep" / "deeper", false);
        folder.create_array("/distances", NumberType::uint8, 3);
        EXPECT_THROW(folder.finish({}, {}), std::logic_error);
    }
    EXPECT_FALSE(fs::exists(out));
}

TEST_F(Folder, AnyHeaderMakesADataset) {
    Table table{"t"};
    for (const char* name : {"1/2", "1_2", "", "."}) table.columns.push_back({name, Role::other, Texts{"x"}});
    run({.title = "", .tables = {table}});
    for (const std::string name : {"1_2", "1_2_2", "_", "__2"}) EXPECT_EQ(dataset_bytes("/tables/t/" + name), "x");
}

TEST_F(Folder, OneLongTextDoesNotSwellTheOthers) {
    Texts texts(1000, "short");
    texts.back() = std::string(50'000, 'x');
    run({.title = "", .tables = {{"t", {{"text", Role::other, texts}}}}});
    const std::string file = read_file(out / "results.h5");
    EXPECT_LT(file.size(), 200'000U);
    EXPECT_NE(file.find(texts.back()), std::string::npos);
}

TEST_F(Folder, ALaterRunWritesTheSameBytes) {
    run(results_with("a"));
    auto first = contents();
    sleep(1);  // HDF5's time stamps count seconds.
    run(results_with("a"), true);
    first["run.json"] = read_file(out / "run.json");
    EXPECT_TRUE(contents() == first);
}

TEST_F(Folder, OverwriteRemovesOnlyWhatTheEarlierRunWrote) {
    run(results_with("a"));
    scratch.write("out/figures/mine.svg", "mine");
    EXPECT_THAT(input_error([&] { run(results_with("b")); }), HasSubstr("--overwrite"));
    run({.title = "Nothing"}, true);
    EXPECT_THAT(contents(),
                ElementsAre(Key("figures"), Key("figures/mine.svg"), Key("report.html"), Key("results.h5"),
                            Key("run.json"), Key("share"), Key("share/checker_note.txt"), Key("share/report.html")));
}

TEST_F(Folder, NeverDestroysAnInputOrAUsersFile) {
    run(results_with("a"));
    scratch.write("out/b.csv", "mine");
    const auto before = contents();
    EXPECT_THAT(input_error([&] { run(results_with("b"), true); }), HasSubstr("b.csv is not from the earlier run"));
    EXPECT_THAT(input_error([&] { run(results_with("c"), true, {.inputs = {out / "a.csv"}}); }),
                HasSubstr("would remove the input"));
    EXPECT_TRUE(contents() == before);
}

TEST_F(Folder, RefusesOtherFilesButNotAnEmptyFolder) {
    const fs::path other = scratch.write("run.json", R"({"files": []})");
    EXPECT_THAT(input_error([&] { RunFolder(scratch.path(), true); }), HasSubstr("new or empty"));
    EXPECT_THAT(input_error([&] { RunFolder::check(other / "below", true); }), HasSubstr("is not a folder"));
    RunFolder::check(out, false);
    EXPECT_TRUE(fs::create_directory(out));
    run(results_with("a"));
    EXPECT_EQ(fs::status(out).permissions(), fs::perms::owner_all);
}

TEST_F(Folder, AdmitsOneJobAtATime) {
    RunFolder first(out, false);
    EXPECT_THAT(input_error([&] { RunFolder(out, true); }), HasSubstr("another pathmine job"));
    first.finish({}, {});
    EXPECT_TRUE(fs::exists(out / "run.json"));
}

TEST_F(Folder, AFailedSwapIsUndone) {
    run(results_with("a"));
    scratch.write("out/rules", "a file where a subfolder must go");
    const auto before = contents();
    Results part = results_with("b");
    part.folder = "rules";
    EXPECT_THAT(input_error([&] { run(part, true); }), HasSubstr("cannot write"));
    EXPECT_TRUE(contents() == before);
}

TEST_F(Folder, AKilledSwapIsUndoneByTheNextRun) {
    run(results_with("b"));
    fs::rename(out, scratch / "new");
    run(results_with("a"));
    const auto before = contents();
    fs::rename(out, scratch / "old");
    fs::create_directories(out / ".pathmine");
    for (const char* name : {"old", "new"}) fs::rename(scratch / name, out / ".pathmine" / name);
    fs::rename(out / ".pathmine/new/b.csv", out / "b.csv");

    EXPECT_THAT(input_error([&] { run(results_with("c")); }), HasSubstr("--overwrite"));
    EXPECT_TRUE(contents() == before);
}

// A limit on file size stands in for a full disk.
TEST_F(Folder, AFailedWriteNamesTheCauseAndKeepsTheEarlierRun) {
    run(results_with("a"));
    const auto before = contents();
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    for (const rlim_t bytes : {10U, 1'000U, 70'000U, 100'000U}) {
        const rlimit tight{bytes, usual.rlim_max};
        setrlimit(RLIMIT_FSIZE, &tight);
        const std::string message = input_error([&] { run(results_with("b", 10'000), true); });
        setrlimit(RLIMIT_FSIZE, &usual);
        EXPECT_THAT(message, HasSubstr("File too large"));
        EXPECT_TRUE(contents() == before);
    }
    (void)std::signal(SIGXFSZ, handler);
}

TEST_F(Folder, CsvGuardsFormulasAndNothingElse) {
    EXPECT_EQ(csv_of({"=a", Role::label, Texts{"=1", "+A1", "-1+A1", "@x", " =1", "\tx", "a;=1", "a\"b\n", ""}}),
              "'=a\n'=1\n'+A1\n'-1+A1\n'@x\n\"' =1\"\n\"'\tx\"\n\"a;=1\"\n\"a\"\"b\n\"\n\"\"\n");
    EXPECT_EQ(csv_of({"a", Role::label, Texts{"-1", "-", "007", "A+B"}}), "a\n-1\n-\n007\nA+B\n");
    EXPECT_EQ(csv_of({"a", Role::other, Reals{-0.1, 3, NAN, -HUGE_VAL}}), "a\n-0.1\n3\n\"\"\n-Inf\n");
}

TEST_F(Folder, CsvNumbersReadBackExactly) {
    RandomStream random(1, 0, 0);
    Reals values(30'000);
    for (double& value : values) value = std::ldexp(double(random.bits()), int(random.bits() % 600) - 300);
    const Texts lines = split(csv_of({"x", Role::other, values}), '\n');
    ASSERT_EQ(lines.size(), values.size() + 2);
    for (std::size_t i = 0; i < values.size(); ++i) ASSERT_EQ(std::stod(lines[i + 1]), values[i]);
}

}  // namespace
}  // namespace pathmine
