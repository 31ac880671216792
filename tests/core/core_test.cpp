#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "pathmine/core/bytes.hpp"
#include "pathmine/core/checked.hpp"
#include "pathmine/core/random.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

TEST(Checked, RefusesToWrap) {
    EXPECT_EQ(pair_count(65'537), 2'147'516'416U);
    EXPECT_EQ(pair_count(0), 0U);
    EXPECT_THROW((void)narrow<int>(pair_count(65'537)), std::overflow_error);
}

TEST(Random, EachKeyGivesItsOwnStream) {
    EXPECT_EQ(RandomStream(1, 2, 3).bits(), RandomStream(1, 2, 3).bits());
    for (RandomStream other : {RandomStream(2, 2, 3), RandomStream(1, 3, 3), RandomStream(1, 2, 4)}) {
        EXPECT_NE(RandomStream(1, 2, 3).bits(), other.bits());
    }
}

TEST(Random, ShufflesAreUniform) {
    std::map<std::string, int> seen;
    for (int replicate = 0; replicate < 6000; ++replicate) {
        std::string letters = "abc";
        RandomStream(1, replicate).shuffle(letters);
        ++seen[letters];
    }
    ASSERT_EQ(seen.size(), 6U);
    for (const auto& [order, count] : seen) EXPECT_NEAR(count, 1000, 120) << order;  // Four standard errors.
}

TEST(Text, LabelsSortAsPeopleExpect) {
    std::vector<std::string> labels = {"S10", "10", "S2", "-1", "2.5", "A", "2"};
    std::ranges::sort(labels, label_less);
    EXPECT_THAT(labels, testing::ElementsAre("-1", "2", "2.5", "10", "A", "S2", "S10"));
}

TEST(Text, SuggestsOnlyNearWords) {
    const std::vector<std::string> keys = {"metric", "method"};
    EXPECT_EQ(nearest_word("Metrik", keys), "metric");
    EXPECT_EQ(nearest_word("periods", keys), "");
}

TEST(Text, FormatsQuantities) {
    EXPECT_EQ(format_count(1'234'567), "1,234,567");
    EXPECT_EQ(format_bytes(3ULL << 29U), "1.5G");
    EXPECT_EQ(format_duration(250), "4 min 10 s");
}

struct Record {
    std::vector<std::string> names;
    std::pair<int, std::vector<double>> values;
    auto fields() { return std::tie(names, values); }
};

TEST(Bytes, NestedValuesReadBackAndTruncatedOnesThrow) {
    const Record record{{"a", "", "ccc"}, {7, {0.5, 2}}};
    Bytes bytes = to_bytes(record);
    const auto copy = from_bytes<Record>(bytes);
    EXPECT_EQ(copy.names, record.names);
    EXPECT_EQ(copy.values, record.values);
    bytes.pop_back();
    EXPECT_THROW((void)from_bytes<Record>(bytes), std::runtime_error);
}

}  // namespace
}  // namespace pathmine
