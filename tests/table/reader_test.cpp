#include <zlib.h>
#include <zstd.h>

#include <nlohmann/json.hpp>

#include "reading.hpp"

namespace pathmine::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

ReadOptions with(std::string ReadOptions::*setting, const std::string& value) {
    ReadOptions options;
    options.*setting = value;
    return options;
}

TEST(Reader, AFileSavedAnotherWayReadsAsTheCleanOne) {
    const Grid clean{{"id", "a", "b"}, {"1", "x", "y"}, {"2", "", "z"}};
    for (const char* text : {
             "id,a,b\n1,x,y\n2,,z",
             "\xEF\xBB\xBF\"id\",a,b\r\n1,x,y\r\n2,\"\",z\r\n",
             "id,a,b\r1,x,y\r2,,z\r",
             "sep=;\nid;a;b\n1;x;y\n2;;z\n",
             "id\ta\tb\n1\tx\ty\n2\t\tz\n",
             "id|a|b\n1|x|y\n2||z\n",
             "Extract\nMade on 3 May, by hand\n\nid,a,b\n1,x,y\n2,,z\n",
             "Extract,,\n,,\nid,a,b\n\n1,x,y\n,,\n2,,z\n \n",
             " id , a,b\n1, \"x\" ,\ty\n2, ,z\xC2\xA0\n",
             "\"\",id,a,b\n\"1\",1,x,y\n\"2\",2,,z\n",
             "id,a,b\n\"1\",1,x,y\n\"2\",2,,z\n",
             "id,a,b,,\n1,x,y,,\n2,,z,,\n",
             "id,a,b\n1,x,y,\n2,,z,\n",
             "id,a,b\n1,x,y\n\xEF\xBB\xBFid,a,b\n2,,z\n",
         }) {
        EXPECT_EQ(read_grid(text), clean) << text;
    }
}

TEST(Reader, KeepsRowNamesThatAreTheOnlyId) {
    const Grid expected{{"", "w1", "w2"}, {"1", "A", "B"}, {"2", "B", "B"}};
    EXPECT_EQ(read_grid(",w1,w2\n1,A,B\n2,B,B\n"), expected);
    EXPECT_EQ(read_grid("w1\tw2\n1\tA\tB\n2\tB\tB\n"), expected);
}

TEST(Reader, ErrorsNameThePlaceAndNoCell) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "is empty"},
        {"id,a\n1,\"x\ny\"\nP7731,x,y\n", "in.csv, line 4: the row has the wrong number of cells: 3, not 2"},
        {"id,a,b\nP7731,x\n", "line 2: the row has the wrong number of cells: 2"},
        {"id,weight\n1,0,5\n2,1,5\n", "line 2: the row has the wrong number of cells: 3"},
        {"id,a\n1,x,y,z\n2,x,y,z\n", "line 2: the row has the wrong number of cells: 4"},
        {"id,a\n1,x\n2,\"P7731\n3,x\n", "line 3, column 2: a quote is never closed"},
        {"id,a\n1,\"P7731\"x\n", "line 2, column 2: text follows"},
        {"id,a,\n1,x,\n2,x,P7731\n", "line 3, column 3"},
        {"id,a\n1,2\nTotal,2\n", "line 3: the row looks like a total"},
        {"id,a\n1,2\nSource: registry,\n", "line 3: the row looks like a total"},
        {"id,a\n1,x\nP7731,caf\xE9\n", "line 3: the text is not valid UTF-8. Name the file's encoding with --encoding"},
        {"PK\x03\x04....", "workbook"},
        {"PAR1\x15\x04", "Parquet"},
        {"id,a\n1," + std::string(max_cell_bytes + 1, 'x'), "line 2, column 2: the cell is longer"},
        {"id\n" + std::string(max_columns, ','), "limit of 1,000,000 cells"},
    };
    for (const auto& [text, message] : cases) {
        EXPECT_THAT(read_error(text), AllOf(HasSubstr(message), Not(HasSubstr("P7731"))));
    }
}

TEST(Reader, FindsColumns) {
    const Scratch scratch;
    const TableReader reader(scratch.write("in.csv", "ID,Week 1,w2,w3,x,x,t:0\n"));
    EXPECT_THAT(reader.columns("id,week_1:W3,t:0", "--columns"), ElementsAre(0, 1, 2, 3, 6));
    const auto error = [&](const char* list) { return input_error([&] { (void)reader.columns(list, "--columns"); }); };
    EXPECT_THAT(error("weak 1"), AllOf(HasSubstr("--columns"), HasSubstr("Did you mean \"Week 1\"")));
    EXPECT_THAT(error("x"), HasSubstr("columns 5 and 6"));
    EXPECT_THAT(error("w3:w2"), HasSubstr("backwards"));
    EXPECT_THAT(error("w2:w3,w2"), HasSubstr("twice"));
}

TEST(Reader, DecodesTheNamedEncodingAcrossBuffers) {
    std::string latin = "name\n";
    std::string utf8 = latin;
    for (int row = 0; row < 60'000; ++row) {
        latin += "\xE9\x80\n";
        utf8 += "é€\n";
    }
    const Grid decoded = read_grid(latin, with(&ReadOptions::encoding, "WINDOWS-1252"));
    EXPECT_EQ(decoded.size(), 60'001U);
    EXPECT_EQ(decoded.back()[0], "é€");
    EXPECT_TRUE(decoded == read_grid(utf8));
    EXPECT_THAT(read_error(utf8 + "\xC3"), HasSubstr("line 60002"));
    EXPECT_THAT(read_error("a\n", with(&ReadOptions::encoding, "nonsense")), HasSubstr("--encoding nonsense"));
}

std::string gzipped(const std::string& text) {
    const Scratch scratch;
    gzFile file = gzopen((scratch / "x.gz").c_str(), "wb");
    gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    gzclose(file);
    return read_file(scratch / "x.gz");
}

std::string zstd_packed(const std::string& text) {
    std::string packed(ZSTD_compressBound(text.size()), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
    return packed;
}

TEST(Reader, UnpacksWholeFilesAndRefusesTruncatedOnes) {
    std::string text = "id,a\n";
    for (int row = 0; row < 40'000; ++row) text += std::to_string(row * 7919) + ",x\n";
    for (const std::string& packed : {gzipped(text), zstd_packed(text)}) {
        EXPECT_TRUE(read_grid(packed + packed) == read_grid(text + text));
        for (const std::size_t size : {std::size_t{5}, packed.size() / 2, packed.size() - 1}) {
            EXPECT_THAT(read_error(packed.substr(0, size)), HasSubstr("truncated"));
        }
    }
}

TEST(Reader, ReadsBasketsLineByLine) {
    ReadOptions options;
    options.ragged = true;
    EXPECT_EQ(read_grid("1 3  5 \n\n2\n", options), (Grid{{}, {"1", "3", "5"}, {"2"}}));
    EXPECT_EQ(read_grid("rye bread,tea,\nsoft cheese\n", options), (Grid{{}, {"rye bread", "tea"}, {"soft cheese"}}));
    EXPECT_EQ(read_grid("sep=;\na;b\n", options), (Grid{{}, {"a", "b"}}));
    options.header_line = 3;
    EXPECT_EQ(read_grid("An export\n\na b\nc\n", options), (Grid{{}, {"a", "b"}, {"c"}}));
}

TEST(Reader, ReadsAPipe) {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    ASSERT_EQ(write(ends[1], "a;b\n1;2,5\n", 10), 10);
    close(ends[1]);
    TableReader reader(plan_parts("/dev/fd/" + std::to_string(ends[0]), {}, 1).at(0));
    ASSERT_TRUE(reader.next());
    EXPECT_EQ(reader.number(1), 2.5);
    EXPECT_FALSE(reader.next());
    close(ends[0]);
}

TEST(Reader, PatternsFindEachFileOnce) {
    const Scratch scratch;
    std::filesystem::create_directory(scratch / "[x]");
    const auto second = scratch.write("[x]/b.csv", "");
    const auto first = scratch.write("[x]/a.csv", "");
    EXPECT_THAT(find_files(std::vector<std::string>{"*.csv", "./a.csv"}, scratch / "[x]"), ElementsAre(first, second));
    EXPECT_THAT(input_error([&] { (void)find_files(std::vector<std::string>{"*.gz"}, scratch.path()); }),
                HasSubstr("no file matches"));
}

/// Reads `cells` as the second column of a table.
template <class Value>
std::vector<std::optional<Value>> values(std::optional<Value> (TableReader::*read)(std::size_t),
                                         const std::vector<std::string>& cells, const ReadOptions& options = {}) {
    std::string text = "id;value\n";
    for (const std::string& cell : cells) text += "1;" + cell + "\n";
    const Scratch scratch;
    TableReader reader(scratch.write("in.csv", text), options);
    std::vector<std::optional<Value>> found;
    while (reader.next()) found.push_back((reader.*read)(1));
    return found;
}

TEST(Numbers, TheColumnSettlesTheDecimalMark) {
    const auto number = &TableReader::number;
    EXPECT_THAT(values(number, {"1,234", "NA", "-0,5", "1.234", "1 234,5", "+2,5e2"}),
                ElementsAre(1.234, std::nullopt, -0.5, 1234, 1234.5, 250));
    EXPECT_THAT(values(number, {"1,234", "1.234", "1,234,567.5"}), ElementsAre(1234, 1.234, 1234567.5));
    EXPECT_THAT(values(number, {"1,234"}, with(&ReadOptions::decimal, ",")), ElementsAre(1.234));
    EXPECT_THAT(input_error([&] {
                    values(number, {"7", "1,234"});
                }),
                AllOf(HasSubstr("line 3, column 2 (value)"), HasSubstr("Set --decimal")));
    EXPECT_THAT(input_error([&] { values(number, {"1,5", "1.5"}); }), HasSubstr("mixes"));
    for (const char* cell : {"inf", "1e999", "12 mg", "1,23,4", "+-1", "-"}) {
        EXPECT_THAT(input_error([&] { values(number, {cell}); }), HasSubstr("not a finite number")) << cell;
    }
}

constexpr int last_of_2015 = 46 * 365 + 11 - 1;  // 11 leap days since 1970.

TEST(Dates, ReadsEverySpelling) {
    for (const char* cell : {"2015-12-31", "2015/12/31", "2015-12-31T23:30:00.5-05:00", "2015-12-31 23:30", "20151231",
                             "20151231233000", "31/12/2015", "12/31/2015 11:30 PM", "31.12.2015", "31DEC2015:00:00:00",
                             "31-Dec-2015", "31 December 2015", "Dec 31, 2015"}) {
        EXPECT_THAT(values(&TableReader::date, {cell}), ElementsAre(last_of_2015)) << cell;
    }
    EXPECT_THAT(values(&TableReader::date, {"2015-12", "201512", "12/2015", "DEC2015"}),
                testing::Each(last_of_2015 - 30));
    EXPECT_THAT(values(&TableReader::timestamp, {"1970-01-02T01:00:01.5+01:00", "01JAN1970 12:30 AM", ""}),
                ElementsAre(86'401.5, 1800, std::nullopt));
    EXPECT_THAT(values(&TableReader::try_date,
                       {"2015-02-29", "2015-00-01", "20x5-01-01", "31/12/15", "42369", "2015-12-31x", "13/13/2015"}),
                testing::Each(std::nullopt));
}

TEST(Dates, DayAndMonthAreNeverGuessed) {
    const auto date = &TableReader::date;
    EXPECT_THAT(values(date, {"01/02/1970", "13/01/1970"}), ElementsAre(31, 12));
    EXPECT_THAT(values(date, {"01/02/1970", "01/13/1970"}), ElementsAre(1, 12));
    EXPECT_THAT(input_error([&] { values(date, {"01/02/1970"}); }), HasSubstr("Set date_format"));
    EXPECT_THAT(input_error([&] { values(date, {"01/13/1970", "13/01/1970"}); }), HasSubstr("month first"));
    const ReadOptions declared = with(&ReadOptions::date_format, "%d/%m/%y");
    EXPECT_THAT(values(date, {"1/2/70", "31/12/15 10:00", "1970-01-02"}, declared), ElementsAre(31, last_of_2015, 1));
    EXPECT_THAT(input_error([&] { values(date, {"01/13/70"}, declared); }), HasSubstr("%d/%m/%y"));
    EXPECT_THAT(read_error("a\n", with(&ReadOptions::date_format, "dd/mm/yyyy")), HasSubstr("needs a year"));
}

using ReaderOnSharedData = SharedDataTest;

TEST_F(ReaderOnSharedData, PassesCsvSpectrum) {
    int files = 0;
    for (const auto& entry : std::filesystem::directory_iterator(shared_file("data/csv-spectrum/csvs"))) {
        const std::string name = entry.path().stem().string();
        std::string text;
        for (const char byte : read_file(entry.path())) {
            // Copies of the suite often lose the CRs that these files are named for.
            if (byte == '\n' && name.ends_with("_crlf") && !text.ends_with('\r')) text += '\r';
            text += byte;
        }
        const Scratch scratch;
        TableReader reader(scratch.write("in.csv", text));
        auto rows = nlohmann::json::array();
        while (reader.next()) {
            auto& row = rows.emplace_back();
            for (std::size_t at = 0; at < reader.header().size(); ++at) row[reader.header()[at]] = reader.cells()[at];
        }
        auto expected = nlohmann::json::parse(read_file(shared_file("data/csv-spectrum/json/" + name + ".json")));
        EXPECT_EQ(rows, expected) << name;
        ++files;
    }
    EXPECT_GE(files, 11);
}

}  // namespace
}  // namespace pathmine::test
