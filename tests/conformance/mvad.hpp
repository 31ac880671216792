#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/hdf5.hpp"
#include "support/program.hpp"

namespace pathmine::test {

/// Runs commands on McVicar and Anyadike-Danes's school-to-work histories, for which TraMineR's values are on file.
class Mvad : public SharedDataTest {
protected:
    void run(std::vector<std::string> words) {
        words.insert(words.begin() + 1, {shared_file("data/traminer/mvad.csv"), "--columns", "Sep.93:Jun.99", "--out",
                                         scratch.path(), "--overwrite"});
        const Outcome outcome = run_pathmine(words);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
    }

    /// Compares the pairs of the first 60 rows, to a share of the largest distance.
    void expect_distances(const std::string& column, std::vector<std::string> options, double tolerance) {
        SCOPED_TRACE(column);
        options.insert(options.begin(), "distances");
        run(options);
        const std::vector<double> all = read_array(scratch / "results.h5", "/distances");
        std::vector<double> found;
        for (std::size_t i = 0, start = 0; i < 60; start += 711 - i++)
            found.insert(found.end(), &all.at(start), &all.at(start + 59 - i));
        const std::vector<double> expected = read_cells(shared_file("expected/mvad-distances.csv.gz")).numbers(column);
        EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(tolerance * std::ranges::max(expected)), expected));
    }

    Scratch scratch;
};

}  // namespace pathmine::test
