#include <readstat.h>

#include "reading.hpp"

namespace pathmine::test {
namespace {

struct Package {
    const char* name;
    decltype(&readstat_begin_writing_dta) begin;
    const char* date_format;
    double last_of_2015;  ///< As the package counts it.
    bool holds_labels;
};

constexpr int row_count = 5000;  // Several batches.

std::string write_file(const Package& package) {
    std::string bytes;
    readstat_writer_t* writer = readstat_writer_init();
    readstat_set_data_writer(writer, [](const void* data, std::size_t size, void* out) {
        static_cast<std::string*>(out)->append(static_cast<const char*>(data), size);
        return static_cast<ssize_t>(size);
    });
    auto* id = readstat_add_variable(writer, "ID", READSTAT_TYPE_STRING, 12);
    auto* day = readstat_add_variable(writer, "DAY", READSTAT_TYPE_DOUBLE, 8);
    auto* event = readstat_add_variable(writer, "EVENT", READSTAT_TYPE_DOUBLE, 8);
    readstat_variable_set_format(day, package.date_format);
    if (package.holds_labels) {
        const bool stata = package.begin == readstat_begin_writing_dta;
        auto* labels = readstat_add_label_set(writer, stata ? READSTAT_TYPE_INT32 : READSTAT_TYPE_DOUBLE, "event");
        stata ? readstat_label_int32_value(labels, 1, "died") : readstat_label_double_value(labels, 1, "died");
        readstat_variable_set_label_set(event, labels);
    }
    EXPECT_EQ(package.begin(writer, &bytes, row_count), READSTAT_OK);
    for (int row = 0; row < row_count; ++row) {
        readstat_begin_row(writer);
        readstat_insert_string_value(writer, id, "00\"7,");
        row == 1 ? readstat_insert_missing_value(writer, day)
                 : readstat_insert_double_value(writer, day, package.last_of_2015);
        readstat_insert_double_value(writer, event, row == 0 ? 1 : 1.125);
        readstat_end_row(writer);
    }
    EXPECT_EQ(readstat_end_writing(writer), READSTAT_OK);
    readstat_writer_free(writer);
    return bytes;
}

// 2015-12-31 is day 16,800 since 1970; 1960 began 3,653 days earlier, and 1582-10-14 was 141,428 days earlier.
const std::array packages{
    Package{"in.dta", readstat_begin_writing_dta, "%td", 20'453, true},
    Package{"in.sav", readstat_begin_writing_sav, "DATE11", 158'228 * 86'400.0, true},
    Package{"in.sas7bdat", readstat_begin_writing_sas7bdat, "DATE9.", 20'453, false},
    Package{"in.xpt", readstat_begin_writing_xport, "DATETIME20.", 20'453 * 86'400.0, false},
};

TEST(StatFiles, GiveDatesLabelsAndMissingValues) {
    const Scratch scratch;
    for (const Package& package : packages) {
        SCOPED_TRACE(package.name);
        const auto path = scratch.write(package.name, write_file(package));
        const Grid rows = rows_of(TableReader(path));
        ASSERT_EQ(rows.size(), row_count);
        EXPECT_THAT(rows[0], testing::ElementsAre("00\"7,", "2015-12-31", package.holds_labels ? "died" : "1"));
        EXPECT_THAT(rows[1], testing::ElementsAre("00\"7,", "", "1.125"));

        TableReader reader(path);
        ASSERT_TRUE(reader.next());
        EXPECT_EQ(reader.date(reader.column("day", "--date")), 16'800);
        EXPECT_EQ(reader.number(2), 1);
    }
}

TEST(StatFiles, RefuseTruncation) {
    for (const Package& package : packages) {
        const std::string bytes = write_file(package);
        EXPECT_THAT(read_error(bytes.substr(0, bytes.size() / 2 + 1)), testing::HasSubstr("Copy it again"))
            << package.name;
    }
}

}  // namespace
}  // namespace pathmine::test
