#include <hwy/targets.h>

#include <random>

#include "reading.hpp"

namespace pathmine::test {
namespace {

using testing::HasSubstr;

/// A file, and what was written into it.
struct Planted {
    std::string text = "Title\nid,a,b\n";
    Grid rows;
    std::vector<std::uint64_t> lines;
};

std::string quoted_cell(const std::string& cell) {
    std::string text = "\"";
    for (const char byte : cell) text.append(byte == '"' ? 2 : 1, byte);
    return text + '"';
}

/// Quoted cells hold what looks like whole rows, and unquoted ones hold lone quotes, so counting quotes misleads.
Planted plant(unsigned seed, int rows) {
    const std::array<std::string, 8> pieces{"x", "é", "\"", ",", "\n", "\n1,2,3\n", "\",\"", "a longer run of text"};
    std::mt19937 random(seed);
    Planted planted;
    std::uint64_t line = 3;
    for (int row = 0; row < rows; ++row) {
        planted.lines.push_back(line++);
        auto& cells = planted.rows.emplace_back(1, std::to_string(row));
        planted.text += cells[0];
        while (cells.size() < 3) {
            std::string& cell = cells.emplace_back();
            for (auto count = random() % 4; count > 0; --count) cell += pieces.at(random() % pieces.size());
            line += static_cast<std::uint64_t>(std::ranges::count(cell, '\n'));
            const bool needs_quotes = cell.starts_with('"') || cell.find_first_of(",\n") != std::string::npos;
            planted.text += ',' + (needs_quotes || random() % 4 == 0 ? quoted_cell(cell) : cell);
        }
        planted.text += random() % 2 == 0 ? "\n" : "\r\n";
    }
    return planted;
}

TEST(Splitter, EveryInstructionSetReadsWhatWasWritten) {
    const Scratch scratch;
    const Planted planted = plant(1, 30'000);
    const auto path = scratch.write("in.csv", planted.text);
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        EXPECT_TRUE(rows_of(TableReader(path)) == planted.rows) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
}

TEST(Parts, HoldEachRowOnceWithItsTrueLine) {
    const Scratch scratch;
    for (unsigned seed = 0; seed < 12; ++seed) {
        const Planted planted = plant(seed, 300);
        const auto parts = plan_parts(scratch.write("in.csv", planted.text), {}, 5 + 40 * seed);
        EXPECT_GT(parts.size(), 10U);
        Planted read;
        for (const TablePart& part : parts) {
            for (TableReader reader(part); reader.next();) {
                read.rows.emplace_back(reader.cells().begin(), reader.cells().end());
                read.lines.push_back(reader.line());
            }
        }
        EXPECT_TRUE(read.rows == planted.rows) << seed;
        EXPECT_EQ(read.lines, planted.lines) << seed;
    }
}

TEST(Parts, ShareWhatOneRowProvesAndReportTrueLines) {
    std::string text = "id,day\n";
    for (int row = 0; row < 1000; ++row) text += "1,01/02/1970\n";
    const Scratch scratch;
    const auto parts = plan_parts(scratch.write("in.csv", text + "1,13/02/1970\n1,2,3\n"), {}, 1000);
    ASSERT_GT(parts.size(), 10U);
    TableReader reader(parts[1]);
    ASSERT_TRUE(reader.next());
    EXPECT_EQ(reader.date(1), 31);
    EXPECT_THAT(input_error([&] { rows_of(TableReader(parts.back())); }), HasSubstr("line 1003:"));
}

TEST(Parts, DamagedFilesGiveTheRowsOrTheErrorOfOneReader) {
    const Scratch scratch;
    std::mt19937 random(7);
    for (unsigned seed = 0; seed < 150; ++seed) {
        std::string text = plant(seed, 60).text;
        text[random() % text.size()] = std::string_view("\",\n\r ")[random() % 5];
        const auto path = scratch.write("in.csv", text);
        Grid whole;
        Grid joined;
        const std::string expected = input_error([&] { whole = rows_of(TableReader(path)); });
        const std::string found = input_error([&] {
            for (const TablePart& part : plan_parts(path, {}, 200)) {
                std::ranges::move(rows_of(TableReader(part)), std::back_inserter(joined));
            }
        });
        EXPECT_EQ(found, expected) << seed;
        EXPECT_TRUE(!expected.empty() || joined == whole) << seed;
    }
}

}  // namespace
}  // namespace pathmine::test
