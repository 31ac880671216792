#include "pathmine/trends/shapes.hpp"

#include <xxhash.h>

#include <algorithm>
#include <map>
#include <queue>
#include <set>

#include "pathmine/cluster/points.hpp"
#include "pathmine/cluster/typology.hpp"
#include "trends/centre_index.hpp"
#include "trends/curves.hpp"
#include "trends/spline_model.hpp"

namespace pathmine {
namespace {

using trends::Curve;

constexpr std::size_t most_first_clusters = 10;

/// The cut of the complete-linkage tree with the best silhouette. One cluster scores 0.
Labels first_partition(const std::vector<Curve>& directions, Executor& executor) {
    std::map<Curve, Item> distinct;
    std::vector<double> coordinates;
    std::vector<Item> item_of;
    for (const Curve& direction : directions) {
        const auto [entry, is_new] = distinct.try_emplace(direction, static_cast<Item>(distinct.size()));
        if (is_new) coordinates.insert(coordinates.end(), direction.begin(), direction.end());
        item_of.push_back(entry->second);
    }
    Labels labels(directions.size());
    const std::size_t most_k = std::min({most_first_clusters, distinct.size(), directions.size() - 1});
    if (most_k < 2) return labels;

    const Weights weights = pool_weights(item_of, {}, distinct.size());
    distinct.clear();
    const PointDistances distances(std::move(coordinates), directions.front().size(),
                                   PointDistances::Form::half_squared);
    Tiles tiles(distances, executor);
    const Typology typology = find_typology(tiles, weights, {Linkage::complete, 2, most_k});
    if (typology.quality.asw <= 0) return labels;
    for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = typology.cluster_of[item_of[i]];
    return labels;
}

/// Clusters under merging and pruning. One that changes gets a new key, so only new keys need comparing with the rest.
class Partition {
public:
    Partition(const std::vector<Curve>& curves, const std::vector<Curve>& directions, const Labels& labels,
              const ShapeOptions& options)
        : curves_(curves), directions_(directions), options_(options), index_(curves.front().size()) {
        std::vector<std::vector<Item>> groups(std::ranges::max(labels) + 1);
        for (Item item = 0; item < labels.size(); ++item) groups[labels[item]].push_back(item);
        for (std::vector<Item>& members : groups) add(cluster_of(std::move(members)));
    }

    /// Merges the most correlated pair of centres, again and again, until none is above the threshold.
    void merge() {
        // Of any two clusters, the one that was queued later has an entry at least as high as their correlation.
        std::priority_queue<std::tuple<double, std::size_t, std::size_t>> queue;
        const auto enqueue = [&](std::size_t key) {
            index_.find(key, options_.threshold, matches_);
            if (matches_.empty()) return;
            const auto best = std::ranges::max(matches_, {}, [](auto m) { return std::pair(m.correlation, m.key); });
            queue.emplace(best.correlation, key, best.key);
        };
        for (auto at = clusters_.lower_bound(first_unmerged_); at != clusters_.end(); ++at) enqueue(at->first);
        while (!queue.empty()) {
            const auto [correlation, key, partner] = queue.top();
            queue.pop();
            if (!clusters_.contains(key)) continue;
            enqueue(clusters_.contains(partner) ? join(key, partner) : key);
        }
        first_unmerged_ = next_key_;
    }

    /// Sets members apart until all that are left correlate with their centre above the threshold.
    void prune() {
        const std::size_t end = next_key_;
        for (auto at = clusters_.lower_bound(first_unpruned_); at != clusters_.end() && at->first < end;) {
            const std::size_t key = (at++)->first;
            const auto fits_here = [&](Item item) { return fits(item, clusters_.at(key)); };
            if (!std::ranges::all_of(clusters_.at(key).members, fits_here)) prune(take(key));
        }
        first_unpruned_ = next_key_;
    }

    /// The pairs of centres above the threshold, counted no further than `enough`.
    std::size_t close_pairs(std::size_t enough) {
        std::size_t pairs = 0;
        for (auto at = clusters_.lower_bound(first_unmerged_); at != clusters_.end() && pairs < enough; ++at) {
            index_.find(at->first, options_.threshold, matches_);
            pairs += std::ranges::count_if(matches_, [&](const auto& match) { return match.key < at->first; });
        }
        return pairs;
    }

    /// Numbered by falling size, and then by first member.
    [[nodiscard]] Labels labels() const {
        Labels labels(curves_.size());
        std::uint32_t label = 0;
        for (const auto& [key, cluster] : clusters_) {
            for (const Item item : cluster.members) labels[item] = label;
            ++label;
        }
        return number_by_weight(labels, equal_weights(labels.size()));
    }

    void describe(Shapes& shapes) const {
        shapes.cluster_of = labels();
        shapes.correlation.resize(curves_.size());
        shapes.centres.resize(clusters_.size());
        for (const auto& [key, cluster] : clusters_) {
            for (const Item item : cluster.members) shapes.correlation[item] = correlation(item, cluster);
            Curve& centre = shapes.centres[shapes.cluster_of[cluster.members.front()]];
            for (const double sum : cluster.sum) centre.push_back(sum / static_cast<double>(cluster.members.size()));
        }
    }

private:
    struct Cluster {
        std::vector<Item> members;
        Curve sum;
        Curve direction;
    };

    [[nodiscard]] Cluster cluster_of(std::vector<Item> members) const {
        std::ranges::sort(members);
        Curve sum(curves_.front().size());
        for (const Item item : members) trends::add_multiple(sum, 1, curves_[item]);
        Curve direction = members.size() == 1 ? directions_[members[0]] : direction_of(sum);
        return {std::move(members), std::move(sum), std::move(direction)};
    }

    [[nodiscard]] Curve direction_of(const Curve& sum) const { return trends::direction_of(sum, options_.correlation); }

    [[nodiscard]] double correlation(Item item, const Cluster& cluster) const {
        return cluster.members.size() == 1 ? 1 : std::min(1.0, trends::dot(directions_[item], cluster.direction));
    }

    [[nodiscard]] bool fits(Item item, const Cluster& cluster) const {
        return cluster.members.size() == 1 || correlation(item, cluster) > options_.threshold + 1e-12;
    }

    std::size_t add(Cluster cluster) {
        index_.insert(next_key_, cluster.direction);
        clusters_.emplace_hint(clusters_.end(), next_key_, std::move(cluster));
        return next_key_++;
    }

    Cluster take(std::size_t key) {
        index_.erase(key);
        return std::move(clusters_.extract(key).mapped());
    }

    std::size_t join(std::size_t key, std::size_t partner) {
        Cluster larger = take(key);
        Cluster smaller = take(partner);
        if (larger.members.size() < smaller.members.size()) std::swap(larger, smaller);
        larger.members.insert(larger.members.end(), smaller.members.begin(), smaller.members.end());
        trends::add_multiple(larger.sum, 1, smaller.sum);
        larger.direction = direction_of(larger.sum);
        return add(std::move(larger));
    }

    void prune(Cluster cluster) {
        while (!cluster.members.empty()) {
            std::vector<Item> kept;
            for (const Item item : cluster.members) {
                if (fits(item, cluster)) {
                    kept.push_back(item);
                } else {
                    add(cluster_of({item}));
                }
            }
            if (kept.size() == cluster.members.size()) {
                add(std::move(cluster));
                return;
            }
            cluster = cluster_of(std::move(kept));
        }
    }

    const std::vector<Curve>& curves_;
    const std::vector<Curve>& directions_;
    const ShapeOptions& options_;
    std::map<std::size_t, Cluster> clusters_;
    trends::CentreIndex index_;
    std::vector<trends::CentreIndex::Match> matches_;
    std::size_t next_key_ = 0;
    std::size_t first_unmerged_ = 0;  ///< No two clusters below this key are close.
    std::size_t first_unpruned_ = 0;  ///< Clusters below this key have no poor member.
};

Shapes refine(Partition partition, const ShapeOptions& options) {
    Shapes shapes;
    std::set<std::uint64_t> seen;
    const auto is_new = [&](const Labels& labels) {
        return seen.insert(XXH3_64bits(labels.data(), std::span(labels).size_bytes())).second;
    };
    do {
        partition.merge();
        partition.prune();
        ++shapes.iterations;
        shapes.status = partition.close_pairs(1) == 0 ? ShapeStatus::converged
                        : is_new(partition.labels())  ? ShapeStatus::limit
                                                      : ShapeStatus::cycle;
    } while (shapes.status == ShapeStatus::limit && shapes.iterations < options.most_iterations);
    shapes.close_pairs = partition.close_pairs(SIZE_MAX);
    partition.describe(shapes);
    return shapes;
}

}  // namespace

Shapes cluster_shapes(const Series& series, std::span<const std::size_t> areas, const ShapeOptions& options,
                      Executor& executor) {
    if (areas.empty()) return {};
    const Phase phase = executor.phase("shapes");
    std::vector<std::size_t> sorted(areas.begin(), areas.end());
    sort_canonically(series, sorted);
    const std::vector<Curve> curves = trends::make_curves(series, sorted, options);
    std::vector<Curve> directions;
    for (const Curve& curve : curves) directions.push_back(trends::direction_of(curve, options.correlation));
    const Labels first = executor.remember("First partition", [&] { return first_partition(directions, executor); });
    const Shapes canonical = executor.remember("Shapes", [&] {
        return executor.from_coordinator(
            [&] { return refine(Partition(curves, directions, first, options), options); });
    });

    std::vector<std::size_t> place_of(series.size());
    for (std::size_t place = 0; place < sorted.size(); ++place) place_of[sorted[place]] = place;
    Shapes shapes = canonical;
    for (std::size_t i = 0; i < areas.size(); ++i) {
        shapes.cluster_of[i] = canonical.cluster_of[place_of[areas[i]]];
        shapes.correlation[i] = canonical.correlation[place_of[areas[i]]];
    }
    return shapes;
}

}  // namespace pathmine
