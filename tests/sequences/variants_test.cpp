#include <bit>
#include <cmath>
#include <map>
#include <ranges>

#include "sequences/checks.hpp"
#include "support/files.hpp"

namespace pathmine {
namespace {

using testing::HasSubstr;
using Parameters = std::map<std::string, double>;

MeasureOptions with(Metric metric, Parameters parameters = {}) {
    return {.metric = metric, .parameters = std::move(parameters)};
}

/// The textbook table. Each cost gets the numbers of elements consumed after its move.
using MoveCost = std::function<double(std::size_t, std::size_t)>;
double least_cost(std::size_t m, std::size_t n, const MoveCost& align, const MoveCost& drop_a, const MoveCost& drop_b) {
    StateTable table(m + 1, n + 1, INFINITY);
    table[0][0] = 0;
    for (std::size_t i = 0; i <= m; ++i) {
        for (std::size_t j = 0; j <= n; ++j) {
            if (i > 0 && j > 0) table[i][j] = table[i - 1][j - 1] + align(i, j);
            if (i > 0) table[i][j] = std::min(table[i][j], table[i - 1][j] + drop_a(i, j));
            if (j > 0) table[i][j] = std::min(table[i][j], table[i][j - 1] + drop_b(j, i));
        }
    }
    return table[m][n];
}

/// States and the durations of their spells, from 1; by period or by spell.
struct Walk {
    Walk(Sequence sequence, bool by_spell) {
        for (std::size_t begin = 0, end = 0; begin < sequence.size(); begin = end) {
            while (end < sequence.size() && sequence[end] == sequence[begin]) ++end;
            states.insert(states.end(), by_spell ? 1 : end - begin, sequence[begin]);
            durations.resize(states.size() + 1, static_cast<double>(end - begin));
        }
    }
    /// Places past either end hold the nearest state.
    State operator[](std::size_t place) const { return states[std::clamp<std::size_t>(place, 1, states.size()) - 1]; }

    std::vector<State> states;
    std::vector<double> durations = {0};
};

/// The variants of optimal matching, from their definitions.
class PlainEdits {
public:
    PlainEdits(Metric metric, Costs costs, double indel, Parameters parameters)
        : metric_(metric), s_(std::move(costs)), g_(indel), p_(std::move(parameters)) {}

    double operator()(Sequence a, Sequence b) const {
        const Walk x(a, metric_ == Metric::omspell);
        const Walk y(b, metric_ == Metric::omspell);
        return least_cost(
            x.states.size(), y.states.size(), [&](auto i, auto j) { return align(x, i, y, j); },
            [&](auto i, auto j) { return drop(x, i, y, j); }, [&](auto j, auto i) { return drop(y, j, x, i); });
    }

private:
    [[nodiscard]] double own(const Walk& x, std::size_t i) const {
        if (metric_ == Metric::omspell) return p_.at("expcost") * (std::pow(x.durations[i], p_.at("tpow")) - 1);
        if (metric_ == Metric::omslen) return 1 / std::sqrt(x.durations[i]);
        return x[i] == x[i + 1] ? 0 : 0.5 * g_ / largest_;
    }
    [[nodiscard]] double align(const Walk& x, std::size_t i, const Walk& y, std::size_t j) const {
        const double cost = s_[x[i]][y[j]];
        if (metric_ == Metric::omloc) return cost;
        if (metric_ == Metric::twed) {
            const double apart = std::abs(static_cast<double>(i) - static_cast<double>(j));
            return cost + (i == 1 ? 0 : s_[x[i - 1]][y[j - 1]]) + 2 * p_.at("nu") * apart;
        }
        const double both = own(x, i) + own(y, j);
        if (metric_ == Metric::omspell) return x[i] == y[j] ? std::abs(own(x, i) - own(y, j)) : cost + both;
        if (metric_ == Metric::omslen) return cost * both / 2;
        return x[i] == y[j] && x[i + 1] == y[j + 1] ? 0 : 0.5 * cost / largest_ + both;
    }
    [[nodiscard]] double drop(const Walk& x, std::size_t i, const Walk& y, std::size_t j) const {
        if (metric_ == Metric::omloc) return 0.25 * (largest_ + s_[x[i]][y[j]] + s_[x[i]][y[j > 0 ? j - 1 : 0]]);
        if (metric_ == Metric::twed) return j == 0 ? INFINITY : s_[x[i]][x[i - 1]] + p_.at("nu") + 0.5;
        if (metric_ == Metric::omspell) return g_ + own(x, i);
        return metric_ == Metric::omslen ? g_ * own(x, i) : 0.5 * g_ / largest_ + own(x, i);
    }

    Metric metric_;
    Costs s_;
    double g_;
    Parameters p_;
    double largest_ = std::ranges::max(s_.cells);
};

void expect_plain_edits(const Sequences& cohort, Metric metric, const Parameters& parameters) {
    SCOPED_TRACE(metric_names()[static_cast<std::size_t>(metric)]);
    for (const bool rates : {false, true}) {
        MeasureOptions options = with(metric, parameters);
        const Costs costs = rates ? transition_rate_costs(cohort) : constant_costs(cohort.states.size(), 2);
        options.costs = costs;
        const bool exact = !rates && metric != Metric::omslen && cohort.states.size() < 10;
        expect_plain_distances(cohort, options,
                               PlainEdits(metric, costs, std::ranges::max(costs.cells) / 2, parameters),
                               exact ? 1e-13 : 1e-6);
    }
}

TEST(Variants, EditDistancesEqualTheirDefinitions) {
    for (const auto& [length, states] : {std::pair(1, 2), {2, 3}, {7, 2}, {30, 5}}) {
        const Sequences cohort = random_cohort(length, states, states == 2);
        expect_plain_edits(cohort, Metric::omspell, {{"expcost", 0.3}, {"tpow", 2}});
        expect_plain_edits(cohort, Metric::omloc, {{"expcost", 0.25}});
        expect_plain_edits(cohort, Metric::omslen, {});
        expect_plain_edits(cohort, Metric::omstran, {});
        for (const double nu : {0.001, 0.5, 10.0}) expect_plain_edits(cohort, Metric::twed, {{"nu", nu}});
    }
}

TEST(Variants, ElementsTooManyToTabulateGiveTheSameDistances) {
    SequenceRows rows;
    RandomStream random(3);
    for (int state = 0; state < 256; ++state) rows.states.push_back(std::to_string(state));
    for (int i = 0; i < 12; ++i) {
        std::vector<State> sequence(101 + i);
        for (State& state : sequence) state = static_cast<State>(random.below(256));
        rows.sequences.push_back(sequence);
    }
    const Sequences cohort = make_sequences(rows);  // Over 1,200 transitions, with three gains for each two.
    expect_plain_distances(cohort, with(Metric::omloc, {{"expcost", 0.25}}),
                           PlainEdits(Metric::omloc, transition_rate_costs(cohort), 0, {}), 1e-6);
}

TEST(Variants, PrefixesAndSuffixesEqualAPlainSearch) {
    const auto unshared = [](auto a, auto b) {
        return static_cast<double>(a.size() + b.size() - 2 * (std::ranges::mismatch(a, b).in1 - a.begin()));
    };
    for (const std::size_t length : {1, 9, 300}) {
        const Sequences cohort = random_cohort(length, length == 300 ? 256 : 2, false);
        expect_plain_distances(cohort, {Metric::lcp}, unshared, 0);
        expect_plain_distances(
            cohort, {Metric::rlcp},
            [&](Sequence a, Sequence b) { return unshared(std::views::reverse(a), std::views::reverse(b)); }, 0);
    }
}

TEST(Variants, ChiSquareEqualsThePlainSum) {
    const Sequences cohort = random_cohort(14, 4, false);
    const StateTable shares = state_distribution(cohort, item_range(0, cohort.distinct.size())).shares();
    const auto plain = [&](Sequence a, Sequence b) {
        double sum = 0;
        for (std::size_t t = 0; t < 14; ++t) {
            if (t < a.size() && t < b.size() && a[t] == b[t]) continue;
            for (const Sequence x : {a, b}) sum += t < x.size() ? 1 / shares[t][x[t]] : 0;
        }
        return std::sqrt(sum);
    };
    expect_plain_distances(cohort, {Metric::chi2}, plain, 1e-8);
}

/// Lists every embedding, and gives the squared distance between the two vectors. `b` may be empty.
double by_listing_subsequences(Sequence a, Sequence b, bool spells) {
    std::map<std::string, double> counts;
    for (const auto& [walk, sign] : {std::pair(Walk(a, spells), 1), {Walk(b, spells), -1}}) {
        for (unsigned chosen = 1; chosen < 1U << walk.states.size(); ++chosen) {
            std::string word;
            double time = 0;
            for (unsigned rest = chosen; rest != 0; rest &= rest - 1) {
                word += static_cast<char>(walk.states[std::countr_zero(rest)]);
                time += walk.durations[std::countr_zero(rest) + 1];
            }
            counts[word] += sign * (spells ? time : 1);
        }
    }
    double sum = 0;
    for (const auto& [word, difference] : counts) sum += difference * difference;
    return sum;
}

TEST(Variants, SubsequenceDistancesEqualAListOfAllEmbeddings) {
    const Sequences cohort = random_cohort(8, 3, false);
    for (const Metric metric : {Metric::nms, Metric::svrspell}) {
        const auto square = [&](Sequence a, Sequence b) {
            return by_listing_subsequences(a, b, metric != Metric::nms);
        };
        expect_plain_distances(
            cohort, {metric}, [&](Sequence a, Sequence b) { return std::sqrt(square(a, b)); }, 1e-8);
        const auto cosine = [&](Sequence a, Sequence b) {
            return 1 - (square(a, {}) + square(b, {}) - square(a, b)) / 2 / std::sqrt(square(a, {}) * square(b, {}));
        };
        expect_plain_distances(cohort, {.metric = metric, .normalization = Normalization::automatic}, cosine, 1e-8);
    }
}

TEST(Variants, DistancesTooWideForWholeNumbersAreFloatsOrRefused) {
    const Sequences cohort = test::cohort_of({std::string(60, 'A'), "AB", "AC"});
    const FittedMeasure fitted = fit_measure(cohort, {Metric::nms});
    EXPECT_THAT(test::input_error([&] { (void)apply_measure(cohort, fitted); }), HasSubstr("Add --normalize"));
    Tile tile;
    float_distances(cohort, fitted)->fill(cohort.leaf, cohort.leaf, tile);
    EXPECT_EQ(std::bit_cast<float>(tile[1][2]), 2);                                      // B, AB, C and AC.
    EXPECT_FLOAT_EQ(std::bit_cast<float>(tile[0][1]), std::sqrt(9.661490884036332e34));  // 120 choose 60.

    const Sequences endless = test::cohort_of({std::string(600, 'A'), "B"});
    EXPECT_THAT(test::input_error([&] { (void)float_distances(endless, fit_measure(endless, {Metric::nms})); }),
                HasSubstr("too many subsequences"));
}

TEST(Variants, ObservedTimeLeavesOutGapsAndEnds) {
    Sequences cohort = test::cohort_of({"AABB", "AB", "zBzA", "zzzA"});
    cohort.states.back() = missing_state;
    test::on_every_simd_target(
        [&] { EXPECT_THAT(pairs_of_example({Metric::observed}, cohort), testing::ElementsAre(0.5, 1, 1, 0, 1, 0)); });
    const Sequences censored = random_cohort(30, 4, false);
    const Costs costs = transition_rate_costs(censored);
    const auto plain = [&](Sequence a, Sequence b) {
        const std::size_t shared = std::min(a.size(), b.size());
        double sum = 0;
        for (std::size_t t = 0; t < shared; ++t) sum += costs[a[t]][b[t]];
        return sum / static_cast<double>(shared);
    };
    expect_plain_distances(censored, {Metric::observed, costs}, plain, 1e-7);
}

TEST(Variants, MatchTraMineROnUnequalLengths) {
    const Sequences cohort = test::cohort_of({"AABBBC", "AAA", "ABCAB", "CCBB"});
    const auto expect = [&](MeasureOptions options, const std::vector<double>& raw,
                            const std::vector<double>& normalized = {}) {
        SCOPED_TRACE(metric_names()[static_cast<std::size_t>(options.metric)]);
        EXPECT_THAT(pairs_of_example(options, cohort), near(raw));
        if (normalized.empty()) return;
        options.normalization = Normalization::automatic;
        EXPECT_THAT(pairs_of_example(options, cohort), near(normalized));
    };
    expect(with(Metric::omspell, {}), {3.166667, 3.166667, 4, 4.333333, 4.333333, 3.5},
           {0.59375, 0.5135135, 0.6486486, 0.7878788, 0.852459, 0.6363636});
    expect(with(Metric::omspell, {{"tpow", 0.5}, {"expcost", 0.3}}),
           {1.981633, 2.010546, 2.843879, 3.552949, 2.801477, 2.748528},
           {0.417994, 0.359758, 0.5088709, 0.6953194, 0.6488798, 0.5363752});
    expect(with(Metric::omloc, {{"expcost", 0.1}}), {5.733333, 3.806667, 4.68, 4.366667, 6.166667, 4.266667});
    // TraMineR's for expcost 0.2, where it lowers the largest cost from 5/3 to 2 x (0.2 x 5/3 + 0.3).
    expect(with(Metric::omloc, {{"expcost", 0.152}, {"context", 0.3}}),
           {3.116667, 2.381667, 3.9, 2.413333, 5.023333, 3.001667});
    expect(with(Metric::omslen, {}), {2.661609, 3.218173, 3.41459, 2.849679, 3.586322, 3.194831},
           {0.3510985, 0.3106618, 0.370857, 0.3926166, 0.4974213, 0.3680363});
    expect(with(Metric::omslen, {{"link", 1}, {"h", 1}}), {1.795584, 2.638889, 2.600448, 2.532692, 2.321825, 2.789662},
           {0.3863305, 0.4470588, 0.4756722, 0.5506236, 0.5694127, 0.5422262});
    expect(with(Metric::omstran, {{"otto", 0.3}}), {1.42, 1.45, 1.878, 1.97, 1.34, 2.398},
           {0.4797297, 0.4172662, 0.546089, 0.6599665, 0.553719, 0.695274});
    expect(with(Metric::twed, {{"nu", 0.1}}), {4.566667, 6.966667, 7, 7.333333, 5.933333, 8.633333},
           {0.1174453, 0.1465124, 0.1596958, 0.2035153, 0.1907824, 0.2136082});
    expect(with(Metric::lcp, {}), {5, 9, 10, 6, 7, 9}, {0.5285955, 0.8174258, 1, 0.7418011, 1, 1});
    expect(with(Metric::rlcp, {}), {9, 11, 10, 8, 7, 7}, {1, 1, 1, 1, 1, 0.7763932});
    expect(with(Metric::chi2, {}), {3.082207, 4.1833, 3.651484, 4.242641, 4.339739, 4.983305},
           {0.7168604, 0.7637626, 0.7905694, 0.7546154, 0.6871843, 0.8897565});
    expect(with(Metric::chi2, {{"step", 4}}), {1.552648, 1.274755, 1.706082, 1.592393, 2.035401, 1.592393},
           {0.4531635, 0.3952847, 0.4864228, 0.4810393, 0.5088502, 0.4810393});
    expect(with(Metric::euclid, {}), {2.236068, 2.645751, 2.44949, 2.44949, 2.645751, 3},
           {0.6454972, 0.7637626, 0.7071068, 0.7071068, 0.7637626, 0.8660254});
    expect(with(Metric::euclid, {{"step", 3}}), {0.8819171, 0.781736, 1.054093, 1.080123, 1.598611, 0.8498366},
           {0.4409586, 0.390868, 0.5270463, 0.5400617, 0.7993053, 0.4249183});
    expect(with(Metric::nms, {}), {15.49193, 13.19091, 15.87451, 6.480741, 7.348469, 7.348469});
    expect(with(Metric::svrspell, {}), {9.848858, 14.89966, 10.3923, 16.27882, 5.744563, 16.24808});
    expect(with(Metric::svrspell, {{"tpow", 0.5}}), {6.669635, 14.71666, 7.117275, 16.25029, 3.872983, 16.13075});
    expect({.metric = Metric::om, .cost_method = CostMethod::constant, .state_indels = {0.5, 1, 2}},
           {5, 4, 6.5, 4, 6.5, 4}, {0.4166667, 0.3333333, 0.5416667, 0.4, 0.8125, 0.4});
    expect({.metric = Metric::omspell, .cost_method = CostMethod::constant, .state_indels = {0.5, 1, 2}},
           {4.5, 3, 5, 5.5, 5, 3}, {0.4, 0.24, 0.4, 0.5116279, 0.5263158, 0.2857143});
    expect({.metric = Metric::omslen, .cost_method = CostMethod::constant, .state_indels = {0.5, 1, 2}},
           {3.309401, 3.008254, 4.560478, 3.57735, 4.271803, 3.414214},
           {0.1987067, 0.1336757, 0.224873, 0.226577, 0.2822298, 0.1825089});
}

TEST(Variants, CostsFromFrequenciesMatchTraMineR) {
    EXPECT_THAT(pairs_of_example({.metric = Metric::om, .cost_method = CostMethod::indelslog}),
                near({2.966275, 1.516483, 3.099658, 3.032966, 3.032966, 2.899584}));
    EXPECT_THAT(pairs_of_example({.metric = Metric::om, .cost_method = CostMethod::indels}),
                near({23.08571, 12.22857, 25.82857, 24.45714, 24.45714, 21.71429}));
    EXPECT_THAT(pairs_of_example(
                    {.metric = Metric::omstran, .parameters = {{"otto", 0.3}}, .cost_method = CostMethod::indelslog}),
                near({1.695163, 1.607816, 2.487286, 2.840829, 1.716422, 3.547915}));
    // A takes 3 of the 4 observed periods; the cells past a sequence's end do not count.
    EXPECT_THAT(frequency_indels(test::cohort_of({"AAB", "A"}), false), near({4.0 / 3, 4}));
}

TEST(Variants, ChannelsAddUpTheirCostsAsInTraMineR) {
    Sequences cohort = test::cohort_of({"aacddf", "ababab", "bdfbce", "eeccab"});
    cohort.states = {"A/X", "A/Y", "B/X", "B/Y", "C/X", "C/Y"};
    EXPECT_THAT(pairs_of_example({.metric = Metric::om, .cweight = {1, 3}}, cohort),
                near({13.5881, 17.1131, 13.80714, 17.32262, 13.69762, 20.30952}));
    EXPECT_THAT(pairs_of_example({.cweight = {1, 1}}, cohort), testing::ElementsAre(12, 14, 12, 14, 12, 16));
    EXPECT_THAT(pairs_of_example({.metric = Metric::hamming, .cweight = {2, 2}}, cohort),
                testing::ElementsAre(12, 16, 12, 14, 12, 22));

    std::vector<double> sum = pairs_of_example({Metric::dhd});
    const auto second = pairs_of_example({Metric::dhd}, test::cohort_of({"XXXYYY", "XYXYXY", "YYYYXX", "XXXXXY"}));
    std::ranges::transform(sum, second, sum.begin(), std::plus{});
    EXPECT_THAT(pairs_of_example({.metric = Metric::dhd, .cweight = {1, 1}}, cohort), near(sum));
    EXPECT_THAT(test::input_error([&] { (void)fit_measure(cohort, {.cweight = {1, 1, 1}}); }), HasSubstr("2 channels"));
}

TEST(Variants, EveryMetricTakesOneStateAndOnePeriod) {
    for (std::size_t metric = 0; metric < metric_names().size(); ++metric) {
        for (const auto normalization : {Normalization::none, Normalization::automatic}) {
            const MeasureOptions options{.metric = static_cast<Metric>(metric), .normalization = normalization};
            EXPECT_THAT(pairs_of_example(options, test::cohort_of({"A", "A"})), testing::ElementsAre(0)) << metric;
            EXPECT_GT(pairs_of_example(options, test::cohort_of({"A", "B"})).front(), 0) << metric;
        }
    }
}

TEST(Variants, RefuseWhatDoesNotApplyOrCannotBeHeld) {
    const auto error = [](const MeasureOptions& options) {
        return test::input_error([&] { (void)make_measure(test::cohort_of({"ABCAB", "AAB", "CBB"}), options); });
    };
    EXPECT_THAT(error(with(Metric::om, {{"tpow", 1}})), HasSubstr("omspell, svrspell"));
    EXPECT_THAT(error(with(Metric::omloc, {{"expcost", 0.6}})), HasSubstr("--context"));
    EXPECT_THAT(error({.metric = Metric::twed, .normalization = Normalization::gmean}), HasSubstr("Use auto"));
    EXPECT_THAT(error({.metric = Metric::om, .indel = 1e8}), HasSubstr("lost in rounding"));
}

}  // namespace
}  // namespace pathmine
