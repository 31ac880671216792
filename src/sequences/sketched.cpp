#include "sequences/sketched.hpp"

#include <algorithm>
#include <cmath>

namespace pathmine {
namespace {

class Sketched final : public Dissimilarity {
public:
    Sketched(std::unique_ptr<Dissimilarity> distances, Sketches sketches)
        : distances_(std::move(distances)), sketches_(std::move(sketches)) {}

    [[nodiscard]] std::size_t size() const override { return distances_->size(); }
    [[nodiscard]] Distance bound() const override { return distances_->bound(); }
    [[nodiscard]] double unit() const override { return distances_->unit(); }
    [[nodiscard]] const Sketches* sketches() const override { return &sketches_; }

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override {
        distances_->fill(rows, columns, tile);
    }

    std::unique_ptr<Dissimilarity> distances_;
    Sketches sketches_;
};

/// Many states must share dimensions. The commonest go first, each to the dimension with the least time so far.
std::vector<std::size_t> dimension_of_states(const Sequences& sequences, std::size_t dimensions) {
    std::vector<std::uint64_t> time(sequences.states.size());
    for (std::size_t i = 0; i < sequences.distinct.size(); ++i) {
        for (const State state : sequences.distinct[i]) ++time[state];
    }
    std::vector<Item> states = item_range(0, time.size());
    std::ranges::stable_sort(states, std::greater{}, [&](Item state) { return time[state]; });
    std::vector<std::uint64_t> totals(dimensions);
    std::vector<std::size_t> dimension_of(time.size());
    for (const Item state : states) {
        dimension_of[state] = std::ranges::min_element(totals) - totals.begin();
        totals[dimension_of[state]] += time[state];
    }
    return dimension_of;
}

}  // namespace

std::unique_ptr<Dissimilarity> sketch(std::unique_ptr<Dissimilarity> distances, const Sequences& sequences,
                                      LeastCosts least) {
    // Rounded down, so never above the whole costs that the measure adds up.
    const auto whole = [&](double cost) { return std::floor(cost / distances->unit() + 1e-6); };
    const double per_period = std::min(whole(least.indel), whole(least.substitution) / 2);
    if (per_period == 0 || sequences.states.size() == 1) return distances;

    const SequenceList& list = sequences.distinct;
    const std::size_t dimensions = std::min(sequences.states.size(), Sketches::most_dimensions);
    const std::vector<std::size_t> dimension_of = dimension_of_states(sequences, dimensions);
    Sketches sketches{dimensions, std::vector<float>(list.size() * dimensions)};
    for (std::size_t i = 0; i < list.size(); ++i) {
        for (const State state : list[i]) ++sketches.values[i * dimensions + dimension_of[state]];
    }
    for (float& value : sketches.values) value = static_cast<float>(value * per_period);
    return std::make_unique<Sketched>(std::move(distances), std::move(sketches));
}

}  // namespace pathmine
