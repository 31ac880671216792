#include "pathmine/records/codes.hpp"

#include <gmock/gmock.h>

#include "pathmine/core/errors.hpp"
#include "pathmine/records/covariates.hpp"
#include "pathmine/records/text_index.hpp"

namespace pathmine {
namespace {

TEST(CodeList, MatchesCodesPrefixesAndRanges) {
    const CodeList list({"f20.*", "!F20.4", "E10:E14", "038.9", "ICD10:A00"});
    for (const char* code : {"F20", "F20.0", "f200 ", "Ｆ２０．０", "E10", "E14.9", "0389", "icd10:a00"})
        EXPECT_TRUE(list.matches(plain_code(code))) << code;
    for (const char* code : {"F2", "F21", "F204", "E1", "E15", "389", "03891", ""})
        EXPECT_FALSE(list.matches(plain_code(code))) << code;
}

TEST(CodeList, ExclusionsAloneLeaveAllElse) {
    EXPECT_TRUE(CodeList({"!N05A*"}).matches("N06AB"));
    EXPECT_FALSE(CodeList({"!N05A*"}).matches("N05AH"));
    EXPECT_FALSE(CodeList({"*"}).matches(""));
}

TEST(CodeList, RefusesWhatWouldMatchNothing) {
    EXPECT_THROW(CodeList({"F*0"}), InputError);
    EXPECT_THROW(CodeList({"F29:F20"}), InputError);
}

TEST(Lookup, TheClosestKeyWins) {
    const Lookup<double> table = {{"N05AH03", 1}, {"N05A*", 2}, {"N*", 3}};
    EXPECT_THAT(look_up(table, "N05AH03"), testing::Pointee(1));
    EXPECT_THAT(look_up(table, "N05A"), testing::Pointee(2));
    EXPECT_THAT(look_up(table, "N06"), testing::Pointee(3));
    EXPECT_EQ(look_up(table, "A10"), nullptr);
    EXPECT_EQ(look_up(table, ""), nullptr);
}

TEST(TextIndex, KeepsItsNumbersAsItGrows) {
    TextIndex index;
    for (std::uint32_t i = 0; i < 5000; ++i) ASSERT_EQ(index.add(std::to_string(4999 - i)), i);
    EXPECT_EQ(index.add("4999"), 0);
    EXPECT_EQ(index.find("04999"), TextIndex::absent);
    EXPECT_EQ(index[index.order()[10]], "10");
}

TEST(Dates, AgeRisesOnTheBirthday) {
    EXPECT_EQ(age_on(day_of(2018, 3, 9), day_of(2000, 3, 10)), 17);
    EXPECT_EQ(age_on(day_of(2018, 3, 10), day_of(2000, 3, 10)), 18);
    EXPECT_EQ(age_on(day_of(2018, 2, 28), day_of(2000, 2, 29)), 17);
}

TEST(Bands, StartAtTheirCut) {
    const std::vector<double> cuts = {25, 30};
    EXPECT_EQ(band_of(24.9, cuts), "<25");
    EXPECT_EQ(band_of(25, cuts), "25 to <30");
    EXPECT_EQ(band_of(30, cuts), "30+");
}

TEST(RecordsEnd, IgnoresAStrayDateAndKnowsACut) {
    Events events;
    for (Day i = 0; i < 5000; ++i) events.all.push_back({.day = 16'000 + i / 10});
    events.all.push_back({.day = day_of(2098, 1, 1)});
    const std::array<const Events*, 1> records = {&events};
    EXPECT_EQ(find_records_end(records).day, 16'499);
    EXPECT_TRUE(find_records_end(records).abrupt);
    events.all.resize(50);
    EXPECT_FALSE(find_records_end(records).abrupt);
}

}  // namespace
}  // namespace pathmine
