#include <gmock/gmock.h>

#include <atomic>

#include "pathmine/cluster/discrepancy.hpp"
#include "pathmine/cluster/medoids.hpp"
#include "pathmine/cluster/regression_tree.hpp"
#include "pathmine/cluster/representatives.hpp"
#include "pathmine/cluster/stability.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/random.hpp"
#include "support/distances.hpp"
#include "support/files.hpp"

namespace pathmine {
namespace {

using Numbers = std::vector<double>;

/// Asks for a stop once it has filled so many tall tiles. The planner's trials are lower.
class Impatient final : public Dissimilarity {
public:
    Impatient(const Dissimilarity& distances, int patience) : distances_(distances), left_(patience) {}

    [[nodiscard]] std::size_t size() const override { return distances_.size(); }
    [[nodiscard]] Distance bound() const override { return distances_.bound(); }
    [[nodiscard]] double unit() const override { return 1; }

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override {
        if (rows.size() > Tile::side / 2 && --left_ == 0) request_stop();
        distances_.fill(rows, columns, tile);
    }

    const Dissimilarity& distances_;
    mutable std::atomic<int> left_;
};

class Resume : public testing::Test {
protected:
    static constexpr std::size_t items = 4 * Tile::side;  // A sweep has 10 tiles.

    /// Work whose steps need more than `patience` tiles between two checkpoints would never end.
    void expect_progress_and_same_result(int patience, const std::function<Numbers(Tiles&)>& work) {
        Executor plain({.threads = 1});
        Tiles whole(distances, plain);
        const Numbers expected = work(whole);
        Numbers found;
        std::size_t stops = 0;
        testing::internal::CaptureStderr();
        for (; found.empty() && stops < 200; ++stops) {
            Executor executor({.threads = 1 + stops % 2, .backwards = stops % 3 == 0});
            // A stop at the very end of a step loses it, so the moment must vary.
            const Impatient impatient(distances, patience + static_cast<int>(stops % 5));
            Tiles tiles(impatient, executor);
            try {
                executor.with_checkpoints({scratch.path(), "test"}, [&] { found = work(tiles); });
            } catch (const Stopped&) {
                found.clear();
            }
        }
        testing::internal::GetCapturedStderr();
        EXPECT_GT(stops, 2U);
        EXPECT_THAT(found, testing::Pointwise(testing::NanSensitiveDoubleEq(), expected));
    }

    static std::vector<Distance> scattered() {
        RandomStream random(5);
        std::vector<Distance> points(items);
        for (std::size_t i = 0; i < items; ++i) points[i] = static_cast<Distance>(random.below(300) + i % 2 * 100);
        return points;
    }

    test::Scratch scratch;
    test::StoredDistances distances = test::distances_on_a_line(scattered());
    Weights weights = equal_weights(items);
};

TEST_F(Resume, DiscrepancyAndItsTreeWithinASweep) {
    std::vector<Covariate> covariates = {{"arm", {"a", "b"}, {}}, {"age", {}, {}}};
    for (std::size_t i = 0; i < items; ++i) {
        covariates[0].values.push_back(static_cast<double>(i % 2));
        covariates[1].values.push_back(static_cast<double>(i % 7));
    }
    const Cases cases = make_cases(item_range(0, items), {}, false, covariates);
    expect_progress_and_same_result(4, [&](Tiles& tiles) {
        const DiscrepancyResult result = analyse_discrepancy(tiles, cases, covariates, {.permutations = 19});
        Numbers numbers = {result.discrepancy};
        for (const auto& terms : {result.alone, result.adjusted}) {
            for (const TermTest& term : terms) numbers.insert(numbers.end(), {term.f.value, term.f.p, term.levene.p});
        }
        const RegressionTreeOptions options{.permutations = 19, .level = 0.05, .depth = 3};
        for (const TreeNode& node :
             grow_regression_tree(tiles.distances(), cases, covariates, options, tiles.executor()))
            numbers.insert(numbers.end(), {node.share, node.discrepancy});
        return numbers;
    });
}

TEST_F(Resume, IndicesAndRepresentativesWithinASweep) {
    std::vector<Labels> partitions(partitions_per_sweep + 1);
    for (std::uint32_t p = 0; p < partitions.size(); ++p) {
        for (std::uint32_t i = 0; i < items; ++i) partitions[p].push_back(i % (p + 2));
    }
    expect_progress_and_same_result(4, [&](Tiles& tiles) {
        Numbers numbers;
        for (const PairIndices& found : pair_indices(tiles, weights, partitions))
            numbers.insert(numbers.end(), {found.pbc, found.hg, found.hc, found.r2sq});
        numbers.push_back(find_representatives(tiles, weights, {{item_range(0, items)}}, {}).front().quality);
        return numbers;
    });
}

TEST_F(Resume, BuildBetweenBatches) {
    expect_progress_and_same_result(70, [&](Tiles& tiles) {
        const std::vector<Item> medoids = build_medoids(tiles.distances(), weights, 30, tiles.executor());
        return Numbers(medoids.begin(), medoids.end());
    });
}

TEST_F(Resume, PamAndItsBootstrapWithinAReplicate) {
    const Cases cases = make_cases(item_range(0, items), {}, false);
    const TypologyOptions options{.least_k = 2, .most_k = 4, .pam_starts = 1};
    bool together = false;  // For the expected result alone.
    expect_progress_and_same_result(60, [&](Tiles& tiles) {
        // Enough for several stops even if the planner keeps every tile.
        const Replicates replicates{12, std::exchange(together, true)};
        const Typology typology = find_typology(tiles, weights, options);
        Numbers numbers = typology.quality.silhouettes;
        for (const ClusterStability& cluster :
             bootstrap_clusters(tiles.distances(), cases, typology.cluster_of, options, replicates, tiles.executor()))
            numbers.push_back(cluster.jaccard);
        return numbers;
    });
}

}  // namespace
}  // namespace pathmine
