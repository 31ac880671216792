// A linear model on distances (McArdle and Anderson 2001). It needs only the forms x'Dz between the columns of the
// design, so the centred matrix is never built.
#include "cluster/design.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pathmine {
namespace {

/// A covariate as columns of the design. A case has a value in one of them, and zero in the others.
struct Term {
    std::size_t width = 0;
    std::vector<std::uint32_t> columns;  ///< By case.
    std::vector<double> values;          ///< By case. Times the total weight, each is below 2^32.
};

struct Range {
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    bool gaps = false;

    explicit Range(std::span<const double> values) {
        for (const double value : values) {
            gaps = gaps || std::isnan(value);
            least = std::fmin(least, value);
            most = std::fmax(most, value);
        }
    }
};

Term term_of(const Covariate& covariate, const Cases& cases, double units) {
    Term term{term_width(covariate), {}, {}};
    if (!covariate.is_quantity()) {
        for (const std::uint32_t row : cases.rows) {
            term.columns.push_back(static_cast<std::uint32_t>(std::max(covariate.values[row] - 1, 0.0)));
            term.values.push_back(covariate.values[row] > 0 ? 1 : 0);
        }
        return term;
    }
    const Range range(covariate.values);
    const double room = (0x1p32 - 1 - static_cast<double>(cases.size())) / units;
    const double scale = range.most > range.least ? std::ldexp(1.0, std::ilogb(room / (range.most - range.least))) : 0;
    for (const std::uint32_t row : cases.rows) {
        const double value = covariate.values[row];
        term.columns.push_back(std::isnan(value) ? static_cast<std::uint32_t>(term.width - 1) : 0);
        term.values.push_back(std::isnan(value) ? 1 : (value - range.least) * scale);
    }
    return term;
}

/// A symmetric matrix, held whole.
struct Square {
    std::size_t side;
    std::vector<double> cells = std::vector<double>(side * side);

    double& operator()(std::size_t i, std::size_t j) { return cells[i * side + j]; }
    void subtract(std::size_t from, std::size_t j, double times) {
        for (std::size_t l = j; l < side; ++l) (*this)(from, l) -= times * (*this)(j, l);
        for (std::size_t l = j; l < side; ++l) (*this)(l, from) -= times * (*this)(l, j);
    }
};

struct Fit {
    double explained = 0;
    double rank = 0;
    double gain = 0;  ///< Of the last columns.
    double df = 0;
};

/// Makes the centred columns orthogonal in turn, and passes over those that the earlier ones determine.
Fit explain(Square gram, Square forms, std::size_t first_tested) {
    std::vector<double> lengths;
    for (std::size_t j = 0; j < gram.side; ++j) lengths.push_back(gram(j, j));
    Fit fit;
    for (std::size_t j = 0; j < gram.side; ++j) {
        if (gram(j, j) <= 1e-10 * lengths[j]) continue;
        const double part = forms(j, j) / gram(j, j);
        fit.explained += part;
        fit.rank += 1;
        fit.gain += j >= first_tested ? part : 0;
        fit.df += j >= first_tested ? 1 : 0;
        for (std::size_t i = j + 1; i < gram.side; ++i) {
            const double times = gram(i, j) / gram(j, j);
            gram.subtract(i, j, times);
            forms.subtract(i, j, times);
        }
    }
    return fit;
}

class Design {
public:
    Design(Tiles& tiles, const Cases& cases, std::span<const Covariate> covariates, const Margins& margins)
        : tiles_(tiles), cases_(cases), margins_(margins) {
        for (const Covariate& covariate : covariates) {
            terms_.push_back(term_of(covariate, cases, margins.units));
            starts_.push_back(starts_.back() + terms_.back().width);
        }
        if (terms_.size() == 1) return;
        (void)columns_per_sweep(tiles, width());
        columns_.resize(width() * tiles.size());
        fill(0, terms_.size(), item_range(0, cases.size()), columns_);
        products_ =
            tiles.executor().remember("Design", [&] { return multiply(tiles, columns_, Pairs::ordered, "Design"); });
        const Replicate data{0, tiles.size(), columns_, products_};
        for (std::size_t j = 0; j < width() * width(); ++j)
            forms_.push_back(static_cast<double>(dot(data.column(j / width()), data.product(j % width()))));
    }

    /// Permutes the terms from `first` to before `end` together.
    TermTest test(std::size_t first, std::size_t end, const std::string& name, const DiscrepancyOptions& options) {
        PermutationTest test{.name = name,
                             .cases = cases_.size(),
                             .permutations = options.permutations,
                             .seed = options.seed,
                             .width = starts_[end] - starts_[first],
                             .pairs = Pairs::unordered,
                             .fill = [&](auto donors, auto columns) { fill(first, end, donors, columns); },
                             .judge = {}};
        test.judge = [&](const Replicate& replicate) {
            const Fit fit = fit_of(first, end, replicate, donors_of(test, replicate.number));
            const double total = margins_.sum_of_squares();
            const double residual = total - fit.explained > 1e-12 * total ? total - fit.explained : 0;
            const double freedom = static_cast<double>(cases_.size()) - 1 - fit.rank;
            return std::vector{fit.gain / fit.df / (residual / freedom), fit.gain / total, fit.df};
        };
        const auto [values, p] = run_permutations(tiles_, test);
        return {.df = static_cast<std::size_t>(values[2]), .r2 = values[1], .f = {values[0], p[0]}};
    }

private:
    [[nodiscard]] std::size_t width() const { return starts_.back(); }

    void fill(std::size_t first, std::size_t end, std::span<const std::uint32_t> donors,
              std::span<std::uint32_t> columns) const {
        for (std::size_t t = first; t < end; ++t) {
            for (std::size_t i = 0; i < cases_.size(); ++i) {
                const std::size_t column = starts_[t] - starts_[first] + terms_[t].columns[donors[i]];
                columns[column * tiles_.size() + cases_.items[i]] +=
                    static_cast<std::uint32_t>(std::lrint(cases_.units[i] * terms_[t].values[donors[i]]));
            }
        }
    }

    /// The centred, weighted products of the design's columns.
    [[nodiscard]] Square gram_of(std::size_t first, std::size_t end, std::span<const std::uint32_t> donors) const {
        Square gram{width()};
        std::vector<double> totals(width());
        std::vector<std::pair<std::size_t, double>> row(terms_.size());
        for (std::size_t i = 0; i < cases_.size(); ++i) {
            for (std::size_t t = 0; t < terms_.size(); ++t) {
                const std::size_t source = t >= first && t < end ? donors[i] : i;
                row[t] = {starts_[t] + terms_[t].columns[source], terms_[t].values[source]};
                const double weighted = cases_.units[i] * row[t].second;
                totals[row[t].first] += weighted;
                for (std::size_t u = 0; u <= t; ++u) gram(row[t].first, row[u].first) += weighted * row[u].second;
            }
        }
        for (std::size_t j = 0; j < width(); ++j) {
            for (std::size_t l = 0; l <= j; ++l) gram(l, j) = gram(j, l) -= totals[j] * totals[l] / margins_.units;
        }
        return gram;
    }

    [[nodiscard]] Fit fit_of(std::size_t first, std::size_t end, const Replicate& replicate,
                             std::span<const std::uint32_t> donors) const {
        const Replicate data{0, tiles_.size(), columns_, products_};
        const std::size_t offset = starts_[first];
        const auto moved = [&](std::size_t j) { return j >= offset && j < starts_[end]; };
        std::vector<std::uint32_t> order = item_range(0, width());
        const std::size_t fixed = width() - std::ranges::stable_partition(order, std::not_fn(moved)).size();

        Square natural = gram_of(first, end, donors);
        Square gram{width()};
        Square forms{width()};
        std::vector<double> means;
        std::vector<double> to_all;
        for (std::size_t a = 0; a < width(); ++a) {
            const std::size_t j = order[a];
            const auto column = moved(j) ? replicate.column(j - offset) : data.column(j);
            means.push_back(std::accumulate(column.begin(), column.end(), 0U) / margins_.units);
            to_all.push_back(static_cast<double>(dot(column, margins_.sums)));
            for (std::size_t b = 0; b <= a; ++b) {
                const std::size_t l = order[b];
                const double form = moved(l)   ? replicate.form(j - offset, l - offset)
                                    : moved(j) ? static_cast<double>(dot(column, data.product(l)))
                                               : forms_[j * width() + l];
                forms(a, b) = forms(b, a) =
                    (means[a] * to_all[b] + means[b] * to_all[a] - means[a] * means[b] * margins_.pairs - form) / 2;
                gram(a, b) = gram(b, a) = natural(j, l);
            }
        }
        return explain(std::move(gram), std::move(forms), fixed);
    }

    Tiles& tiles_;
    const Cases& cases_;
    const Margins& margins_;
    std::vector<Term> terms_;
    std::vector<std::size_t> starts_ = {0};  ///< Each term's first column.

    // Of the data as they are, for the terms that stay in place.
    std::vector<std::uint32_t> columns_;
    std::vector<std::uint64_t> products_;
    std::vector<double> forms_;
};

}  // namespace

std::size_t term_width(const Covariate& covariate) {
    if (!covariate.is_quantity()) return covariate.levels.size() - 1;
    const Range range(covariate.values);
    return (range.most > range.least ? 1 : 0) + (range.gaps && range.most >= range.least ? 1 : 0);
}

std::vector<TermTest> test_design(Tiles& tiles, const Cases& cases, std::span<const Covariate> covariates,
                                  const Margins& margins, const DiscrepancyOptions& options) {
    Design design(tiles, cases, covariates, margins);
    std::vector<TermTest> tests;
    for (std::size_t t = 0; t < covariates.size(); ++t)
        tests.push_back(design.test(t, t + 1, covariates[t].name, options));
    if (covariates.size() > 1) tests.push_back(design.test(0, covariates.size(), "Whole model", options));
    return tests;
}

}  // namespace pathmine
