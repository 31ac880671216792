#include <fmt/format.h>

#include <algorithm>

#include "analysis/study/section.hpp"
#include "pathmine/records/covariates.hpp"
#include "pathmine/table/sharing.hpp"

namespace pathmine {
namespace {

enum class Tally : std::uint8_t { codes, days, any, score };

class Covariate {
public:
    Covariate(const Keys& keys, StudyPlan& plan) : name_(keys["name"].required("the covariate's name").text()) {
        if (name_.empty() || name_.find_first_of(",=") != std::string::npos || name_ == "cluster" || name_ == "id" ||
            is_indicator(name_) || plan.provided.contains(name_) || std::ranges::count(plan.variables, name_) > 0) {
            keys["name"].fail("this name is taken, or has a comma or an equals sign. Choose another.");
        }
        if (const Keys of = keys["of"]) {
            of_ = of.text();
            plan.need_variable(of_, of);
            if (plan.from_sequences(of_)) plan.of_sequences.insert(name_);
        } else {
            read_records(keys, plan);
        }
        read_bands(keys);
        plan.provided.insert(name_);
        plan.need_variable(name_, keys);
    }

    [[nodiscard]] Column compute(const Study& study) const {
        Column column = of_.empty() ? Column{name_, Role::patient, from_records(study)} : study.variable(of_);
        if (at_median_) column.values = split_at_median(column);
        if (!cuts_.empty()) {
            Texts bands;
            for (const double value : numbers_of(column)) bands.push_back(band_of(value, cuts_));
            column.values = std::move(bands);
        }
        column.name = name_;
        return column;
    }

    [[nodiscard]] std::string sentence() const {
        constexpr std::array tallies = {"the number of distinct codes", "the number of days with a record",
                                        "whether there was any record", "a weighted score of the codes"};
        const std::string what =
            of_.empty() ? fmt::format("{} from day {} to day {}", tallies.at(static_cast<std::size_t>(tally_)),
                                      window_.first, window_.last)
                        : of_;
        return fmt::format("The covariate {} was {}{}{}.", name_, what, at_median_ ? ", split at its median" : "",
                           cuts_.empty() ? "" : ", in bands");
    }

private:
    void read_records(const Keys& keys, StudyPlan& plan) {
        constexpr Window year_before{-365, -1};
        window_ = read_window(keys, year_before);
        plan.landmark_day = std::max(plan.landmark_day, window_.last + 1);
        const Keys weights = keys["weights"];
        tally_ = weights ? Tally::score : keys["count"].choice<Tally>({"codes", "days", "any"});
        if (tally_ == Tally::codes) code_length_ = static_cast<std::size_t>(keys["code_length"].whole(0));
        const bool by_code = tally_ == Tally::codes || tally_ == Tally::score;
        Selection selection = plan.sources.select(keys, by_code ? Take::each_code : Take::row);
        if (weights) {
            const CodeList weighted = read_weights(weights, plan);
            if (selection.codes.patterns().empty()) selection.codes = weighted;
        }
        need_ = plan.need(selection, name_);
    }

    /// Returns all their codes.
    CodeList read_weights(const Keys& keys, StudyPlan& plan) {
        std::vector<std::string> columns = {"code", "weight"};
        if (keys["group"]) columns.emplace_back("group");
        const auto rows = plan.sources.read_side_file(keys, columns, "weight");
        if (rows.empty()) keys.fail("the file has no code with a weight. Add some.");
        std::vector<std::string> patterns;
        keys.here([&] {
            for (const auto& row : rows) {
                weights_.codes.emplace_back(std::vector{row[0]});
                weights_.groups.push_back({row.size() > 2 ? row[2] : plain_code(row[0]), parse_real(row[1])});
                patterns.push_back(row[0]);
            }
        });
        return CodeList(std::move(patterns));
    }

    void read_bands(const Keys& keys) {
        if (const Keys split = keys["split"]) at_median_ = split.choice<int>({"median"}) == 0;
        const Keys bands = keys["bands"];
        for (const Keys& cut : bands.items()) cuts_.push_back(cut.number(0));
        if (std::ranges::adjacent_find(cuts_, std::greater_equal{}) != cuts_.end())
            bands.fail("give rising numbers, each the start of a band.");
        if (at_median_ && bands) bands.fail("a covariate has either `bands` or `split`. Remove one.");
    }

    [[nodiscard]] Reals from_records(const Study& study) const {
        const std::vector<Patient>& patients = study.cohort.patients;
        const Events& events = study.events(need_);
        if (tally_ == Tally::score) return score_codes(patients, events, window_, weights_);
        if (tally_ == Tally::codes) return count_codes(patients, events, window_, code_length_);
        Reals days = count_days(patients, events, window_);
        if (tally_ == Tally::any) std::ranges::transform(days, days.begin(), [](double n) { return std::min(n, 1.0); });
        return days;
    }

    std::string name_;
    std::string of_;
    Need need_ = 0;
    Window window_;
    Tally tally_ = Tally::codes;
    std::size_t code_length_ = 0;
    CodeWeights weights_;
    std::vector<double> cuts_;
    bool at_median_ = false;
};

class CovariatesSection : public StudySection {
public:
    CovariatesSection(const Keys& keys, StudyPlan& plan) {
        for (const Keys& item : keys.items()) covariates_.emplace_back(item, plan);
    }

    [[nodiscard]] bool runs_dry() const override { return true; }

    Results run(Study& study, Context& context) override {
        const Phase phase = context.executor.phase("covariates");
        Results results{.title = "Covariates", .sections = {{"Definitions"}}};
        for (const Covariate& covariate : covariates_) {
            study.added.push_back(covariate.compute(study));
            add_shared_method(results, covariate.sentence());
            results.sections.front().items.emplace_back(Paragraph{covariate.sentence()});
        }
        return results;
    }

private:
    std::vector<Covariate> covariates_;
};

}  // namespace

std::unique_ptr<StudySection> covariates_section(const Keys& keys, StudyPlan& plan) {
    return std::make_unique<CovariatesSection>(keys, plan);
}

}  // namespace pathmine
