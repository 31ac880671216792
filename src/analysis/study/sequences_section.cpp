#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "analysis/study/section.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/records/exposure.hpp"

namespace pathmine {
namespace {

/// What becomes of patients who die or leave within the window.
enum class Incomplete : std::uint8_t { states, exclude, truncate };

std::string describe(const Channel& channel) {
    const CoverageOptions& coverage = channel.coverage;
    std::vector<std::string> rules;
    if (coverage.carry_over != CarryOver::none) rules.emplace_back("early refills carried over");
    if (coverage.grace_days > 0) rules.push_back(fmt::format("gaps of up to {} days covered", coverage.grace_days));
    if (coverage.extend_days > 0) rules.push_back(fmt::format("supplies extended by {} days", coverage.extend_days));
    if (coverage.pause_in_stay) rules.emplace_back("supplies paused in hospital");
    if (coverage.stay_covered) rules.emplace_back("days in hospital covered");
    if (channel.min_covered_days > 1) rules.push_back(fmt::format("{} days to a period", channel.min_covered_days));
    return rules.empty() ? channel.name : fmt::format("{} ({})", channel.name, fmt::join(rules, ", "));
}

/// `labels` are by state. Whole numbers take a quarter of the memory of text.
Table wide_table(std::string name, const Sequences& sequences, const Texts& labels) {
    Table table{std::move(name), {{"id", Role::patient, sequences.ids}}};
    const auto add_periods = [&]<class Values>(const Values& by_state) {
        for (std::size_t t = 0; t < sequences.periods.size(); ++t) {
            Values cells(sequences.patients());
            for (std::size_t patient = 0; patient < cells.size(); ++patient) {
                const Sequence sequence = sequences.distinct[sequences.leaf[patient]];
                if (t < sequence.size()) cells[patient] = by_state[sequence[t]];
            }
            table.columns.push_back({sequences.periods[t], Role::patient, std::move(cells)});
        }
    };
    Integers numbers;
    for (const std::string& label : labels) {
        if (label.size() == 1 && label[0] >= '0' && label[0] <= '9') numbers.push_back(label[0] - '0');
    }
    if (numbers.size() == labels.size() && sequences.distinct.equal_lengths()) {
        add_periods(numbers);
    } else {
        add_periods(labels);
    }
    return table;
}

class SequencesSection : public StudySection {
public:
    SequencesSection(const Keys& keys, StudyPlan& plan) {
        plan.need_section("cohort", keys);
        options_.period_days = keys["period_days"].whole(7, {1, 3660});
        options_.periods = static_cast<std::size_t>(keys["periods"].whole(52, {1, max_periods}));
        options_.start_day = keys["start_day"].whole(0, {-1e5, 1e5});
        if (options_.end_day() > 200'000)
            keys.fail("the window is longer than any life. Use fewer or shorter periods.");
        options_.combine = keys["combine"].choice<Combine>({"count", "set", "priority", "channels"});
        incomplete_ = keys["incomplete"].choice<Incomplete>({"states", "exclude", "truncate"});
        options_.truncate = incomplete_ == Incomplete::truncate;
        const Day least = keys["min_covered_days"].whole(1, {1, static_cast<double>(options_.period_days)});
        const Keys channels = keys["channels"].required("a [[sequences.channels]] table for each treatment");
        for (const Keys& channel : channels.items()) read_channel(channel, least, plan);
        if (options_.channels.size() > max_channels)
            channels.fail(fmt::format("there are more than {}. Join some.", max_channels));
        plan.landmark_day = std::max(plan.landmark_day, options_.end_day());
    }

    [[nodiscard]] bool runs_dry() const override { return true; }

    Results run(Study& study, Context& context) override {
        const Phase phase = context.executor.phase("sequences");
        ExposureOptions options = options_;
        for (std::size_t c = 0; c < needs_.size(); ++c) {
            options.channels[c].supplies = &study.events(needs_[c].supplies);
            if (const auto stays = needs_[c].stays) options.channels[c].stays = &study.events(*stays);
        }
        const std::vector<std::size_t> complete = complete_patients(study);
        const std::size_t incomplete = study.cohort.patients.size() - complete.size();
        if (incomplete_ == Incomplete::exclude) study.keep(complete, "Alive and observed throughout the sequence");
        // Three working copies of each state, and the text of the written table.
        const std::size_t tables = options.combine == Combine::channels ? 1 + needs_.size() : 1;
        context.executor.require_memory(study.cohort.patients.size() * options.periods * (3 + 32 * tables));

        SequenceRows rows = build_sequences(study.cohort.patients, study.people, options, context.executor);
        rows.ids = study.patient_ids();
        for (std::size_t t = 1; t <= options.periods; ++t)
            rows.periods.push_back(fmt::format("{}{}", options.period_days == 7 ? "w" : "p", t));
        study.sequences = make_sequences(std::move(rows));
        return context.executor.is_coordinator() ? report(study.sequences, incomplete) : Results{};
    }

private:
    struct ChannelNeeds {
        Need supplies;
        std::optional<Need> stays = {};
    };

    void read_channel(const Keys& keys, Day least, StudyPlan& plan) {
        Channel channel{.name = keys["name"].required("the channel's name").text()};
        if (channel.name.empty() || channel.name == dead_state || channel.name == unobserved_state ||
            channel.name == untreated_state || channel.name == missing_state ||
            std::ranges::count(options_.channels, channel.name, &Channel::name) > 0) {
            keys["name"].fail("a state or another channel has this name. Choose another.");
        }
        ChannelNeeds needs{plan.need(keys, Take::supply, channel.name)};
        channel.min_covered_days =
            keys["min_covered_days"].whole(least, {1, static_cast<double>(options_.period_days)});
        CoverageOptions& coverage = channel.coverage;
        coverage.carry_over = keys["carry_over"].choice<CarryOver>({"false", "true", "same_code"});
        coverage.grace_days = keys["grace_days"].whole(0);
        coverage.extend_days = keys["extend_days"].whole(0);
        coverage.pause_in_stay = keys["during_stay"].choice<bool>({"continue", "pause"});
        coverage.stay_covered = keys["stay_covered"].flag();
        if (keys["stays"] || coverage.pause_in_stay || coverage.stay_covered) {
            const Keys stays = keys["stays"].required(R"(the records of stays, as in stays = "admissions")");
            needs.stays = plan.need(stays, Take::supply, "hospital stays");
        }
        options_.channels.push_back(std::move(channel));
        needs_.push_back(needs);
    }

    [[nodiscard]] std::vector<std::size_t> complete_patients(const Study& study) const {
        std::vector<std::size_t> complete;
        for (std::size_t place = 0; place < study.cohort.patients.size(); ++place) {
            const auto [person, index] = study.cohort.patients[place];
            const Day last = index + options_.end_day() - 1;
            const auto span = study.people.observed_around(person, index + options_.start_day);
            if (span && span->last >= last && study.people.death(person).value_or(latest_day) >= last)
                complete.push_back(place);
        }
        return complete;
    }

    [[nodiscard]] Results report(const Sequences& sequences, std::size_t incomplete) const {
        constexpr std::array combined = {"the number of treatments", "the set of treatments",
                                         "the first, in this order, of the treatments", "each of the treatments"};
        constexpr std::array handled = {"Periods after death or out of observation had states of their own.",
                                        "Patients who died or left within the window were excluded.",
                                        "Sequences ended at death or at the end of observation."};
        std::vector<std::string> channels;
        for (const Channel& channel : options_.channels) channels.push_back(describe(channel));
        const std::string coding = fmt::format(
            "Each of {} periods of {} days, from {}, was coded by {} that covered it. {}", options_.periods,
            options_.period_days,
            options_.start_day == 0 ? "the index date" : fmt::format("day {}", options_.start_day),
            combined.at(static_cast<std::size_t>(options_.combine)), handled.at(static_cast<std::size_t>(incomplete_)));
        // A treatment is a state, and may be a rare one.
        const std::string treatments = fmt::format("The treatments were: {}.", fmt::join(channels, "; "));
        Results results{.title = "Exposure",
                        .methods = {coding, treatments},
                        .sections = {{"Coding", {Paragraph{coding + " " + treatments}}}},
                        .shareable_methods = {coding}};
        if (incomplete > 0) {
            results.summary.push_back(fmt::format("{} patients died or were out of observation within the window.",
                                                  format_count(incomplete)));
        }
        results.tables.push_back(wide_table("sequences", sequences, sequences.states));
        for (std::size_t c = 0; options_.combine == Combine::channels && c < channels.size(); ++c) {
            Texts labels = sequences.states;
            for (std::string& label : labels) {
                if (label != dead_state && label != unobserved_state) label = label.substr(2 * c, 1);
            }
            results.tables.push_back(wide_table("channel_" + options_.channels[c].name, sequences, labels));
        }
        return results;
    }

    ExposureOptions options_;
    Incomplete incomplete_ = Incomplete::states;
    std::vector<ChannelNeeds> needs_;
};

}  // namespace

std::unique_ptr<StudySection> sequences_section(const Keys& keys, StudyPlan& plan) {
    return std::make_unique<SequencesSection>(keys, plan);
}

}  // namespace pathmine
