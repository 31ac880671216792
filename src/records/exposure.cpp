#include "pathmine/records/exposure.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "pathmine/core/checked.hpp"
#include "pathmine/core/errors.hpp"

namespace pathmine {
namespace {

/// A bit for each channel that covers a period, or one of these two.
using Cover = std::uint64_t;
constexpr Cover dead = Cover{1} << max_channels;
constexpr Cover unobserved = dead << 1U;

/// Covers `days` days from `first`, skipping the pauses, and returns the day after.
Day use_supply(Day first, Day days, std::span<const DaySpan> pauses, std::vector<DaySpan>& covered) {
    for (auto pause = std::ranges::lower_bound(pauses, first, {}, &DaySpan::last);
         pause != pauses.end() && pause->first < first + days; ++pause) {
        if (pause->first > first) {
            covered.push_back({first, pause->first - 1});
            days -= pause->first - first;
        }
        first = pause->last + 1;
    }
    covered.push_back({first, first + days - 1});
    return std::min(first + days, latest_day);
}

/// Counts, for each period, the days that lie in both lists of spans.
void count_days(std::span<const DaySpan> spans, std::span<const DaySpan> observed, DaySpan window, Day period_days,
                std::vector<Day>& counts) {
    std::ranges::fill(counts, 0);
    for (const DaySpan seen : observed) {
        for (const DaySpan span : spans) {
            const Day last = std::min({span.last, seen.last, window.last}) - window.first;
            for (Day day = std::max({span.first, seen.first, window.first}) - window.first; day <= last;) {
                const Day period = day / period_days;
                const Day next = std::min(last + 1, (period + 1) * period_days);
                counts[static_cast<std::size_t>(period)] += next - day;
                day = next;
            }
        }
    }
}

void cover_periods(Patient patient, const People& people, const ExposureOptions& options, std::vector<Cover>& covers) {
    const Day death = people.death(patient.person).value_or(latest_day);
    const Day start = patient.index + options.start_day;
    const DaySpan window{start, std::min(death, patient.index + options.end_day() - 1)};
    const std::vector<DaySpan> observed = people.observed(patient.person);
    std::vector<Day> counts(options.periods);
    count_days({&window, 1}, observed, window, options.period_days, counts);
    covers.assign(options.periods, 0);
    for (std::size_t t = 0; t < covers.size(); ++t) {
        if (counts[t] == 0) covers[t] = start + static_cast<Day>(t) * options.period_days > death ? dead : unobserved;
    }
    for (std::size_t c = 0; c < options.channels.size(); ++c) {
        const Channel& channel = options.channels[c];
        const auto stays = channel.stays != nullptr ? channel.stays->of(patient.person) : std::span<const Event>{};
        count_days(covered_days(channel.supplies->of(patient.person), stays, channel.coverage), observed, window,
                   options.period_days, counts);
        for (std::size_t t = 0; t < covers.size(); ++t) {
            if (counts[t] >= channel.min_covered_days) covers[t] |= Cover{1} << c;
        }
    }
    while (options.truncate && covers.size() > 1 && covers.back() >= dead) covers.pop_back();
}

std::string label_of(Cover cover, const ExposureOptions& options) {
    if (cover >= dead) return std::string(cover == dead ? dead_state : unobserved_state);
    if (options.combine == Combine::count) return std::to_string(std::popcount(cover));
    std::string label;
    for (std::size_t c = 0; c < options.channels.size(); ++c) {
        const bool covered = (cover >> c & 1U) != 0;
        if (options.combine == Combine::channels) {
            (label += c == 0 ? "" : "/") += covered ? '1' : '0';
        } else if (covered && (label.empty() || options.combine == Combine::set)) {
            (label += label.empty() ? "" : "+") += options.channels[c].name;
        }
    }
    return label.empty() ? std::string(untreated_state) : label;
}

State state_of(const std::string& label, std::vector<std::string>& states) {
    const auto place = static_cast<std::size_t>(std::ranges::find(states, label) - states.begin());
    if (place == max_states) {
        throw InputError(
            R"(the channels combine into more than {} states. Use fewer, or combine = "count" or "priority".)",
            max_states);
    }
    if (place == states.size()) states.push_back(label);
    return static_cast<State>(place);
}

SequenceRows build_batch(std::span<const Patient> patients, const People& people, const ExposureOptions& options) {
    SequenceRows rows;
    std::map<Cover, State> known;
    std::vector<Cover> covers;
    std::vector<State> states;
    for (const Patient patient : patients) {
        cover_periods(patient, people, options, covers);
        states.resize(covers.size());
        for (std::size_t t = 0; t < covers.size(); ++t) {
            if (t > 0 && covers[t] == covers[t - 1]) {
                states[t] = states[t - 1];
                continue;
            }
            const auto [entry, added] = known.try_emplace(covers[t]);
            if (added) entry->second = state_of(label_of(covers[t], options), rows.states);
            states[t] = entry->second;
        }
        rows.sequences.push_back(states);
    }
    return rows;
}

}  // namespace

std::vector<DaySpan> covered_days(std::span<const Event> supplies, std::span<const Event> stays,
                                  const CoverageOptions& options) {
    std::vector<DaySpan> in_hospital(stays.size());
    std::ranges::transform(stays, in_hospital.begin(), span_of);
    join_spans(in_hospital);
    const std::span<const DaySpan> pauses(in_hospital.data(), options.pause_in_stay ? in_hospital.size() : 0);

    std::vector<DaySpan> covered;
    covered.reserve(supplies.size() + in_hospital.size());
    std::map<std::uint32_t, Day> runs_out;
    for (const Event& supply : supplies) {
        const DaySpan span = span_of(supply);
        const std::uint32_t stock = options.carry_over == CarryOver::same_code ? supply.code : 0;
        Day& free_from = runs_out.try_emplace(stock, earliest_day).first->second;
        const Day first = options.carry_over == CarryOver::none ? span.first : std::max(span.first, free_from);
        free_from = use_supply(first, span.last - span.first + 1, pauses, covered);
        covered.back().last += options.extend_days;
    }
    if (options.stay_covered) covered.insert(covered.end(), in_hospital.begin(), in_hospital.end());
    join_spans(covered, options.grace_days);
    return covered;
}

SequenceRows build_sequences(std::span<const Patient> patients, const People& people, const ExposureOptions& options,
                             Executor& executor) {
    constexpr std::size_t batch_size = 2048;
    std::vector<SequenceRows> batches(divide_up(patients.size(), batch_size));
    executor.for_each_here(batches.size(), [&](std::size_t task, std::size_t) {
        const auto rest = patients.subspan(task * batch_size);
        batches[task] = build_batch(rest.first(std::min(batch_size, rest.size())), people, options);
    });
    SequenceRows rows;
    for (SequenceRows& batch : batches) {
        std::vector<State> renumbered;
        for (const std::string& label : batch.states) renumbered.push_back(state_of(label, rows.states));
        for (State& cell : batch.sequences.cells) cell = renumbered[cell];
        for (std::size_t i = 0; i < batch.sequences.size(); ++i) rows.sequences.push_back(batch.sequences[i]);
        batch = {};
    }
    return rows;
}

}  // namespace pathmine
