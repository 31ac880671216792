#include "analysis/typology_model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/sequence_charts.hpp"
#include "pathmine/analysis/sequence_input.hpp"
#include "pathmine/cluster/medoids.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

constexpr std::uint64_t fitting_percent = 95;
constexpr const char* measure_prefix = "measure_";

/// With clusters for medoids. Ties go by the dictionary order, as in PAM.
Nearest nearest_clusters(const Dissimilarity& distances, std::span<const Item> medoids, Executor& executor) {
    std::vector<std::uint32_t> order = item_range(0, medoids.size());
    std::ranges::stable_sort(order, {}, [&](std::uint32_t cluster) { return medoids[cluster]; });
    std::vector<Item> rising;
    for (const std::uint32_t cluster : order) rising.push_back(medoids[cluster]);
    Nearest nearest = nearest_medoids(distances, rising, executor);
    for (std::uint32_t& medoid : nearest.medoid) medoid = order[medoid];
    return nearest;
}

/// For each medoid, the distance within which most of the weight that is nearest to it lies.
Reals fitting_limits(const Nearest& nearest, const Weights& weights, std::size_t k, double unit) {
    std::vector<std::vector<std::pair<Distance, std::uint32_t>>> members(k);
    for (std::size_t item = 0; item < weights.units.size(); ++item)
        members[nearest.medoid[item]].emplace_back(nearest.distance[item], weights.units[item]);
    Reals limits;
    for (auto& own : members) {
        std::ranges::sort(own);
        std::uint64_t total = 0;
        for (const auto& member : own) total += member.second;
        auto member = own.begin();
        for (std::uint64_t seen = member->second; 100 * seen < fitting_percent * total;) seen += (++member)->second;
        limits.push_back(member->first * unit);
    }
    return limits;
}

FittedMeasure measure_of(const SavedModel& model) {
    FittedMeasure fitted{model.text("metric"), model.text("normalization"), model.texts("states")};
    if (fitted.states.empty() || fitted.states.size() > max_states) model.fail("states");
    for (const auto& list : model.number_lists) {
        if (!list.first.starts_with(measure_prefix)) continue;
        fitted.numbers.push_back(
            {list.first.substr(std::string_view(measure_prefix).size()), model.numbers(list.first, {}, {.least = 0})});
    }
    return fitted;
}

std::vector<State> in_model_states(const Texts& states, const Texts& known) {
    std::vector<State> places;
    for (const std::string& state : states) {
        auto found = std::ranges::find(known, state);
        if (found == known.end()) found = std::ranges::find(known, lower_case(state));
        if (found == known.end()) {
            throw InputError(
                "the input has a state that the typology lacks; its states are {}. Check --columns and the coding, "
                "or cluster again with all states in --states.",
                fmt::join(known, ", "));
        }
        places.push_back(static_cast<State>(found - known.begin()));
    }
    return places;
}

/// The new distinct sequences and then the medoids, as the rows of one cohort.
Sequences with_medoids(const Sequences& sequences, const SavedModel& model, std::size_t k) {
    SequenceRows rows{{}, model.texts("states"), sequences.periods, sequences.distinct, {}};
    const auto periods = static_cast<std::size_t>(model.number("periods", {1, max_periods}));
    if (sequences.periods.size() > periods) {
        throw InputError(
            "the input has {} periods, and the typology was made from {}. Give as many, as with --columns.",
            sequences.periods.size(), periods);
    }
    const std::vector<State> places = in_model_states(sequences.states, rows.states);
    for (State& cell : rows.sequences.cells) cell = places[cell];
    for (std::size_t c = 0; c < k; ++c) {
        const std::string name = fmt::format("medoid_{}", c + 1);
        const Reals& cells = model.numbers(name, {}, {0, static_cast<double>(rows.states.size() - 1)});
        if (cells.empty() || cells.size() > periods) model.fail(name);
        rows.sequences.push_back(std::vector<State>(cells.begin(), cells.end()));
    }
    return make_sequences(std::move(rows));
}

void add_sizes(const SavedModel& model, std::span<const PatientGroup> groups, std::span<const std::size_t> poor,
               std::size_t patients, Results& results) {
    Table sizes{"sizes",
                {{"cluster", Role::other, Integers{}},
                 {"patients", Role::count, Integers{}},
                 {"share", Role::derived, Reals{}, "patients", "total"},
                 {"poor_fits", Role::count, Integers{}},
                 {"total", Role::count, Integers{}},
                 {"model_share", Role::patient, Reals{}}}};
    const Reals& shares = model.numbers("shares", groups.size());
    for (std::size_t c = 0; c < groups.size(); ++c) {
        const std::size_t size = groups[c].rows.size();
        add_row(sizes, c + 1, size, static_cast<double>(size) / static_cast<double>(patients), poor[c], patients,
                shares[c]);
    }
    share(sizes, {.patients = "patients",
                  .plain = {"cluster"},
                  .counts = {{"patients"}, {"poor_fits", "", "patients"}, {"total"}},
                  .parts = {{"patients", {}, "total"}, {"poor_fits"}}});
    results.tables.push_back(std::move(sizes));
    const std::size_t all = std::accumulate(poor.begin(), poor.end(), std::size_t{0});
    const bool many = all >= 3 && 100 * all > 2 * (100 - fitting_percent) * patients;
    results.summary.push_back(
        fmt::format("{} patients fit poorly ({:.1f}%, against at most {}% in the original cohort).{}",
                    format_count(all), 100 * static_cast<double>(all) / static_cast<double>(patients),
                    100 - fitting_percent, many ? " The typology may not suit this cohort." : ""));
    results.sections.push_back(
        {"Clusters",
         {Paragraph{results.summary.back(), many},
          TableView{"sizes",
                    "Size of each cluster",
                    "model_share: the cluster's share in the original cohort.",
                    {"cluster", "patients", "share", "model_share", "poor_fits"}},
          shared_only(TableView{"sizes", "Size of each cluster", "", {"cluster", "patients", "share", "poor_fits"}})}});
}

}  // namespace

SavedModel typology_model(const Sequences& sequences, const Measure& measure, const Weights& weights,
                          const Typology& typology, Executor& executor) {
    SavedModel model{std::string(typology_kind), typology_version};
    model.add("metric", Texts{measure.fitted.metric});
    model.add("normalization", Texts{measure.fitted.normalization});
    model.add("states", measure.fitted.states);
    for (const NamedNumbers& list : measure.fitted.numbers) model.add(measure_prefix + list.name, list.values);
    model.add("periods", Reals{static_cast<double>(sequences.periods.size())});
    for (std::size_t c = 0; c < typology.k; ++c) {
        const Sequence medoid = sequences.distinct[typology.quality.medoids[c]];
        model.add(fmt::format("medoid_{}", c + 1), Reals(medoid.begin(), medoid.end()));
    }
    const Nearest nearest = nearest_clusters(*measure.distances, typology.quality.medoids, executor);
    model.add("limits", fitting_limits(nearest, weights, typology.k, measure.distances->unit()));
    Reals shares(typology.k);
    double reproduced = 0;
    for (std::size_t item = 0; item < weights.units.size(); ++item) {
        shares[typology.cluster_of[item]] += weights.units[item];
        reproduced += nearest.medoid[item] == typology.cluster_of[item] ? weights.units[item] : 0;
    }
    const auto total = static_cast<double>(weights.total());
    for (double& share : shares) share /= total;
    model.add("shares", std::move(shares));
    model.add("reproduced", Reals{reproduced / total});
    return model;
}

Results assign_to_typology(const SavedModel& model, const AssignSettings& settings, Context& context) {
    const ReadingColumns& other = settings.readings;
    if (settings.similar > 0 || !other.admissions.empty() ||
        !(other.variable + other.value + other.admission + other.missing).empty()) {
        throw InputError("this model is a typology of sequences. Leave out the options for episodes, such as --value.");
    }
    const Reals& limits = model.numbers("limits", {}, {.least = 0});
    if (limits.empty()) model.fail("limits");
    const FittedMeasure fitted = measure_of(model);
    SequenceInput input = settings.sequences;
    input.table = settings.table;
    input.time = other.time;
    if (input.state_case == StateCase::unstated) input.state_case = StateCase::keep;
    const Sequences sequences = read_sequences(input, context);
    const Phase phase = context.executor.phase("assign");
    const Sequences joint = with_medoids(sequences, model, limits.size());
    const auto distances = apply_measure(joint, fitted);
    const std::uint64_t bytes = sequences.patients() * 150 + (16U << 20U);
    context.executor.require_memory(bytes);
    if (context.run.dry_run)
        return dry_run_results({0.1 + 3e-6 * static_cast<double>(sequences.patients()), bytes}, context);
    const Nearest nearest = nearest_clusters(*distances, std::span(joint.leaf).last(limits.size()), context.executor);
    if (!context.executor.is_coordinator()) return {};

    Table clusters{"clusters",
                   {{"id", Role::patient, Texts{}},
                    {"cluster", Role::patient, Integers{}},
                    {"distance", Role::patient, Reals{}},
                    {"poor_fit", Role::patient, Integers{}}}};
    std::vector<PatientGroup> groups;
    while (groups.size() < limits.size()) groups.push_back({fmt::format("Cluster {}", groups.size() + 1), {}});
    std::vector<std::size_t> poor(limits.size());
    for (std::uint32_t row = 0; row < sequences.patients(); ++row) {
        const Item item = joint.leaf[sequences.leaf[row]];
        const std::uint32_t c = nearest.medoid[item];
        const double distance = nearest.distance[item] * distances->unit();
        const int fits_poorly = distance > limits[c] * (1 + 1e-6) ? 1 : 0;  // Rounded costs vary with the cohort.
        add_row(clusters, sequences.ids[row], c + 1, distance, fits_poorly);
        groups[c].rows.push_back(row);
        poor[c] += fits_poorly;
    }
    Results results = introduce(sequences, "Patients assigned to a saved typology");
    results.tables.push_back(std::move(clusters));
    add_sizes(model, groups, poor, sequences.patients(), results);
    add_shared_method(results, fmt::format("Each patient was assigned to the nearest of {} medoids of an earlier "
                                           "typology, under its measure ({}) and costs.",
                                           limits.size(), fitted.metric));
    results.methods.push_back(fmt::format("This rule reproduces the clusters of {:.1f}% of the original cohort.",
                                          100 * model.number("reproduced")));
    add_shared_method(results,
                      fmt::format("A fit was poor beyond the {}th percentile of the original distances to that medoid.",
                                  fitting_percent));
    groups.resize(std::min(groups.size(), most_panels));
    results.sections.back().items.emplace_back(
        add_distribution(sequences, groups, "distribution_by_cluster", "State distribution", results));
    return results;
}

}  // namespace pathmine
