#include "pathmine/simulate/claims.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "pathmine/core/random.hpp"

namespace pathmine {
namespace {

enum File : std::uint8_t { people, diagnoses, early_drugs, late_drugs, visits, admissions, truth };

constexpr int year = 365;
constexpr int first_day = 15'340;  // 2012-01-01
constexpr int last_day = 18'992;   // 2021-12-31
constexpr int window = 364;

struct Group {
    std::string_view name;
    double hazard_ratio;
    std::array<double, 3> keeps;  ///< The chance to stay on drugs, psychiatric visits and psychosocial care.
};
constexpr std::array<Group, 3> groups = {
    {{"disengaged", 1, {0, 0, 0}}, {"medication only", 0.7, {1, 0, 0}}, {"integrated", 0.5, {1, 1, 0.6}}}};
constexpr std::array<double, 3> group_shares = {0.45, 0.33, 0.22};
constexpr double male_hazard_ratio = 1.3;
constexpr double hazard_ratio_per_point = 1.2;
constexpr double relapses_a_year = 0.16;

struct Condition {
    std::string_view code;
    double share;
    int follows;  ///< An earlier condition that makes this one five times as common, or -1.
    int weight;
    std::string_view drug;
};
constexpr std::array<Condition, 10> conditions = {{{"E11.9", 0.08, -1, 1, "A10BA02"},
                                                   {"I10", 0.10, 0, 1, "C09AA05"},
                                                   {"E78.0", 0.08, 1, 0, "C10AA05"},
                                                   {"F10.2", 0.08, -1, 2, "N07BB03"},
                                                   {"K70.3", 0.02, 3, 3, "A06AD11"},
                                                   {"F17.2", 0.12, 3, 0, "N07BA01"},
                                                   {"J45.9", 0.08, -1, 1, "R03AC02"},
                                                   {"J30.1", 0.08, 6, 0, "R06AE07"},
                                                   {"F32.1", 0.12, -1, 0, "N06AB06"},
                                                   {"F41.1", 0.10, 8, 0, "N05BA06"}}};
constexpr std::array<std::string_view, 8> complaints = {"J06.9", "M54.5", "R51",   "K21.9",
                                                        "N39.0", "L30.9", "H10.9", "Z00.0"};
constexpr std::array<std::string_view, 4> schizophrenia = {"F20.0", "F200", "f20.3", "F209"};
constexpr std::array<std::string_view, 3> antipsychotics = {"N05AH03", "N05AX08", "N05AX12"};
constexpr std::array<int, 3> pack_days = {28, 30, 14};
constexpr int first_antipsychotic = 100;  // Products are numbered; the conditions' drugs start at 200.
constexpr int first_other_drug = 200;

enum class Spelling : std::uint8_t { iso, day_first, digits, sas };

std::string spell(int day, Spelling spelling = Spelling::iso) {
    const std::chrono::year_month_day date = std::chrono::sys_days(std::chrono::days(day));
    const int y = int{date.year()};
    const unsigned m = unsigned{date.month()};
    const unsigned d = unsigned{date.day()};
    if (spelling == Spelling::iso) return fmt::format(FMT_COMPILE("{}-{:02}-{:02}"), y, m, d);
    if (spelling == Spelling::day_first) return fmt::format(FMT_COMPILE("{:02}/{:02}/{}"), d, m, y);
    if (spelling == Spelling::digits) return fmt::format(FMT_COMPILE("{}{:02}{:02}"), y, m, d);
    constexpr std::string_view months = "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC";
    return fmt::format("{:02}{}{}", d, months.substr(std::size_t{3} * (m - 1), 3), y);
}

struct Lines {
    std::string text;
    std::vector<std::pair<std::size_t, std::size_t>> places;
};

class Person {
public:
    Person(std::uint64_t number, const ClaimsOptions& options, std::vector<Lines>& files)
        : random_(options.seed, 0, number),
          options_(options),
          files_(files),
          id_(fmt::to_string(90'000'000'000'000'001 + 7 * number)) {}

    void live() {
        const bool ill = chance(options_.prevalence);
        onset_ = between(first_day + 2 * year + year / 2, last_day - 3 * year);
        male_ = chance(0.5);
        enrolled_ = chance(0.92) ? first_day : between(first_day, onset_);
        const int leaves = onset_ + wait(0.02);
        const int dies = onset_ + wait(0.006);
        end_ = std::min({leaves, dies, last_day});
        enrol(ill, end_ == leaves ? spell(leaves) : "", end_ == dies ? spell(dies) : "");
        consult();
        if (ill) fall_ill();
    }

private:
    bool chance(double share) { return random_.uniform() < share; }
    int between(int least, int most) {
        return least + static_cast<int>(random_.below(static_cast<std::uint64_t>(most - least) + 1));
    }
    /// Days to the next of so many events a year; at least 1.
    int wait(double rate) { return 1 + static_cast<int>(std::min(-std::log1p(-random_.uniform()) / rate, 1e3) * year); }
    template <class List>
    auto any_of(const List& list) {
        return list[random_.below(list.size())];
    }
    [[nodiscard]] bool is_seen(int day) const { return enrolled_ <= day && day <= end_; }

    template <class... Cells>
    void write(File file, char separator, const Cells&... cells) {
        Lines& lines = files_[file];
        const std::size_t start = lines.text.size();
        lines.text += id_;
        (((lines.text += separator) += cells), ...);
        lines.text += file == visits ? "\r\n" : "\n";
        lines.places.emplace_back(start, lines.text.size() - start);
    }

    void enrol(bool ill, const std::string& left, const std::string& died) {
        const std::string born = spell(onset_ - (ill ? between(16 * year, 45 * year) : between(10 * year, 80 * year)));
        const std::string area = fmt::format("A{:02}", between(1, 24));
        const std::string start = spell(enrolled_);
        write(people, ',', born, male_ ? "M" : "F", area, start, left, died);
        if (chance(0.02)) write(people, ',', born, "", area, start, "", "");
    }

    void diagnose(int day, std::string_view code, std::string_view other = "") {
        if (is_seen(day)) write(diagnoses, ',', spell(day), code, other);
    }

    void dispense(int day, int product, int packs) {
        if (!is_seen(day)) return;
        write(day < first_day + 5 * year ? early_drugs : late_drugs, ';', spell(day, Spelling::day_first),
              fmt::format(FMT_COMPILE("P{}"), product), fmt::to_string(packs));
    }

    /// Chronic conditions, in linked pairs, and complaints that are linked only by how often a person consults.
    void consult() {
        std::array<bool, conditions.size()> has{};
        for (std::size_t c = 0; c < conditions.size(); ++c) {
            const Condition& condition = conditions.at(c);
            const bool prone = condition.follows >= 0 && has.at(static_cast<std::size_t>(condition.follows));
            has.at(c) = chance(condition.share * (prone ? 5 : 1));
            if (!has.at(c)) continue;
            score_ += condition.weight;
            for (int day = first_day + between(0, 200); day <= end_; day += between(200, 360)) {
                diagnose(day, condition.code);
                dispense(day, first_other_drug + static_cast<int>(c), between(1, 3));
            }
        }
        const double rate = 0.8 * std::exp(0.6 * random_.normal());
        for (int day = first_day + wait(rate); day <= end_; day += wait(rate)) {
            const std::string_view code = any_of(complaints);
            diagnose(day, code, chance(0.2) ? any_of(complaints) : "");
        }
    }

    void fall_ill() {
        const Group& group = groups.at(random_.choose(group_shares));
        write(truth, ',', group.name, spell(onset_));
        diagnose(onset_, any_of(schizophrenia));
        for (int day = onset_ + wait(1); day <= end_; day += wait(1)) diagnose(day, "Z00.0", any_of(schizophrenia));
        if (chance(0.01)) write(diagnoses, ',', "", "F20.0", "");

        const auto lasts = [&](std::size_t care, int brief) {
            return onset_ + (chance(group.keeps.at(care)) ? between(window - 40, 2 * year) : between(0, brief));
        };
        take_antipsychotics(lasts(0, 100));
        see_psychiatrists(lasts(1, 70));
        const int until = lasts(2, 40);
        for (int day = onset_ + between(7, 40); day < until; day += between(10, 18)) visit(day, "psychosocial", "team");
        relapse(group);
    }

    void take_antipsychotics(int until) {
        const std::size_t drug = random_.below(antipsychotics.size());
        const int product = first_antipsychotic + static_cast<int>(drug);
        for (int day = onset_ + between(0, 10); day < until;) {
            const int packs = between(1, 2);
            dispense(day, product, packs);
            if (chance(0.02)) {
                dispense(day + 1, product, 3);
                dispense(day + 2, product, -3);
            }
            day += packs * pack_days.at(drug) + (chance(0.12) ? between(10, 40) : between(-6, 4));
        }
    }

    void visit(int day, std::string_view service, std::string_view provider) {
        if (is_seen(day)) write(visits, ',', spell(day, Spelling::digits), service, provider);
    }

    void see_psychiatrists(int until) {
        for (int day = onset_ + between(0, 14); day < until;) {
            const bool nurse = chance(0.4);
            const std::string_view provider = nurse ? "nurse" : "psychiatrist";
            visit(day, "psychiatric", chance(0.005) ? "" : provider);
            day += (nurse ? 14 : 28) + between(-4, 9);
        }
    }

    void admit(int day, std::string_view type, std::string_view ward, std::string_view first, std::string_view second) {
        const int discharged = std::min(end_, day + between(2, 20));
        if (is_seen(day))
            write(admissions, '|', spell(day, Spelling::sas), spell(discharged, Spelling::sas), type, ward, first,
                  second);
    }

    void relapse(const Group& group) {
        const double ratio =
            group.hazard_ratio * (male_ ? male_hazard_ratio : 1) * std::pow(hazard_ratio_per_point, score_);
        const double rate = relapses_a_year * std::pow(ratio, options_.effect);
        for (int day = onset_ + wait(rate); day <= end_; day += 21 + wait(rate)) {
            if (chance(0.5)) {
                admit(day, "emergency", "general", "R45.1", any_of(schizophrenia));
            } else {
                admit(day, "planned", "psychiatric", "F29", "");
            }
        }
        // Neither of these is a relapse.
        admit(onset_ + wait(0.05), "planned", "general", "K40.9", "F20.0");
        admit(onset_ + wait(0.05), "emergency", "general", "S52.5", "");
    }

    RandomStream random_;
    const ClaimsOptions& options_;
    std::vector<Lines>& files_;
    std::string id_;
    int onset_ = 0;
    int enrolled_ = 0;
    int end_ = 0;
    int score_ = 0;
    bool male_ = false;
};

}  // namespace

std::vector<std::string> simulate_claims(std::uint64_t first, std::uint64_t count, const ClaimsOptions& options) {
    std::vector<Lines> files(claims_files.size());
    for (std::uint64_t number = first; number < first + count; ++number) Person(number, options, files).live();
    RandomStream random(options.seed, 1, first);
    std::vector<std::string> texts(files.size());
    for (std::size_t file = 0; file < files.size(); ++file) {
        if (file != truth) random.shuffle(files[file].places);
        for (const auto& [start, length] : files[file].places) texts[file].append(files[file].text, start, length);
    }
    return texts;
}

std::string claims_products() {
    std::string text = "product,atc,ddd_per_pack\n";
    for (std::size_t i = 0; i < antipsychotics.size(); ++i)
        text += fmt::format("P{},{},{}\n", first_antipsychotic + i, antipsychotics.at(i), pack_days.at(i));
    for (std::size_t i = 0; i < conditions.size(); ++i)
        text += fmt::format("P{},{},100\n", first_other_drug + i, conditions.at(i).drug);
    return text;
}

std::string claims_weights() {
    std::string text = "code,weight\n";
    for (const Condition& condition : conditions) {
        if (condition.weight > 0) text += fmt::format("{}*,{}\n", condition.code.substr(0, 3), condition.weight);
    }
    return text;
}

std::string claims_hazard_ratios(const ClaimsOptions& options) {
    std::string text = "term,hr\n";
    const auto add = [&](std::string_view prefix, std::string_view term, double ratio) {
        text += fmt::format("{}{},{}\n", prefix, term, std::pow(ratio, options.effect));
    };
    for (const Group& group : groups) add("group=", group.name, group.hazard_ratio);
    add("sex=", "M", male_hazard_ratio);
    add("", "comorbidity", hazard_ratio_per_point);
    return text;
}

}  // namespace pathmine
