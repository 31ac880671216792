#include "stats/risk_sets.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <numeric>

#include "pathmine/core/checked.hpp"

namespace pathmine {
namespace {

/// 1 - KM(t-) at each patient's time.
std::vector<double> pooled_progress(const FollowUp& patients) {
    std::vector<double> progress(patients.size());  // At first, the weight of the row and those after it.
    std::partial_sum(patients.weight.rbegin(), patients.weight.rend(), progress.rbegin());
    double survival = 1;
    for (std::size_t first = 0, end = 0; first < patients.size(); first = end) {
        const double at_risk = progress[first];
        double events = 0;
        for (; end < patients.size() && patients.time[end] == patients.time[first]; ++end) {
            events += patients.event[end] == EventKind::outcome ? patients.weight[end] : 0;
            progress[end] = 1 - survival;
        }
        survival *= 1 - events / at_risk;
    }
    return progress;
}

/// Appends a stratum, given its patients by falling time.
void add_stratum(const FollowUp& patients, std::span<const std::uint32_t> members, std::span<const double> progress,
                 RiskSets& sets) {
    const auto rows = [&] { return static_cast<std::uint32_t>(sets.rows()); };
    const std::uint32_t opening = rows();
    std::uint32_t begin = opening;
    std::vector<std::uint32_t> events;
    for (std::size_t i = 0; i < members.size(); ++i) {
        const std::uint32_t patient = members[i];
        (patients.event[patient] == EventKind::outcome ? events : sets.patient).push_back(patient);
        if (events.empty() || (i + 1 < members.size() && patients.time[members[i + 1]] == patients.time[patient]))
            continue;
        const std::uint32_t first_event = rows();
        double weight = 0;
        for (const std::uint32_t event : events) {
            sets.patient.push_back(event);
            weight += patients.weight[event];
        }
        const double ties = patients.sampling ? static_cast<double>(events.size()) : weight;
        sets.times.push_back({begin, first_event, rows(), begin == opening, ties, weight, progress[patient]});
        begin = rows();
        events.clear();
    }
    sets.patient.resize(begin);
    if (begin > opening) sets.stratum_ends.push_back(begin);
}

/// Weights by rank, with the sum below any rank (Fenwick 1994).
class RankTree {
public:
    void reset(std::size_t ranks) {
        nodes_.assign(ranks + 1, 0);
        at_.assign(ranks, 0);
        total_ = 0;
    }
    void add(std::size_t rank, double weight) {
        at_[rank] += weight;
        total_ += weight;
        for (std::size_t i = rank + 1; i < nodes_.size(); i += i & -i) nodes_[i] += weight;
    }
    /// The weight below a rank, and half of that at it.
    [[nodiscard]] double beaten_by(std::size_t rank) const {
        double sum = at_[rank] / 2;
        for (std::size_t i = rank; i > 0; i &= i - 1) sum += nodes_[i];
        return sum;
    }
    [[nodiscard]] double total() const { return total_; }

private:
    std::vector<double> nodes_;
    std::vector<double> at_;
    double total_ = 0;
};

/// Numbers the distinct scores from 0, and returns how many there are.
std::size_t rank_scores(std::span<const double> score, std::span<std::uint32_t> rank) {
    struct Entry {
        double score;
        std::size_t row;
    };
    std::vector<Entry> sorted(score.size());
    for (std::size_t i = 0; i < score.size(); ++i) sorted[i] = {score[i], i};
    boost::sort::pdqsort_branchless(sorted.begin(), sorted.end(),
                                    [](const Entry& a, const Entry& b) { return a.score < b.score; });
    std::uint32_t count = 0;
    for (std::size_t i = 0; i < sorted.size(); ++i) {
        count += i == 0 || sorted[i].score != sorted[i - 1].score ? 1 : 0;
        rank[sorted[i].row] = count - 1;
    }
    return count;
}

}  // namespace

RiskSets::RiskSets(const FollowUp& patients, std::span<const std::uint32_t> stratum) {
    std::vector<std::uint32_t> order(narrow<std::int32_t>(patients.size()));
    std::iota(order.rbegin(), order.rend(), 0);
    const auto stratum_of = [&](std::uint32_t row) { return stratum.empty() ? 0 : stratum[row]; };
    if (!stratum.empty()) std::ranges::stable_sort(order, {}, stratum_of);

    const std::vector<double> progress = pooled_progress(patients);
    patient.reserve(order.size());
    times.reserve(std::ranges::count(patients.event, EventKind::outcome));
    for (auto first = order.begin(), end = first; first != order.end(); first = end) {
        end =
            std::find_if(first, order.end(), [&](std::uint32_t row) { return stratum_of(row) != stratum_of(*first); });
        add_stratum(patients, {first, end}, progress, *this);
    }
    weight = pick(patients.weight, patient);
    slot.resize(rows());
    for (std::uint32_t t = 0; t < times.size(); ++t) {
        for (std::uint32_t i = times[t].begin; i < times[t].end; ++i)
            slot[i] = 2 * t + (i >= times[t].first_event ? 1 : 0);
    }
}

double concordance(const RiskSets& sets, std::span<const double> score) {
    std::vector<std::uint32_t> rank(score.size());
    RankTree later;
    double concordant = 0;
    double comparable = 0;
    auto stratum_end = sets.stratum_ends.begin();
    for (const EventTime& time : sets.times) {
        if (time.opens_stratum) {
            const std::size_t size = *stratum_end++ - time.begin;
            later.reset(rank_scores(score.subspan(time.begin, size), std::span(rank).subspan(time.begin, size)));
        }
        for (std::size_t i = time.begin; i < time.first_event; ++i) later.add(rank[i], sets.weight[i]);
        for (std::size_t i = time.first_event; i < time.end; ++i)
            concordant += sets.weight[i] * later.beaten_by(rank[i]);
        comparable += time.weight * later.total();
        for (std::size_t i = time.first_event; i < time.end; ++i) later.add(rank[i], sets.weight[i]);
    }
    return concordant / comparable;
}

}  // namespace pathmine
