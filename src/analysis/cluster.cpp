#include "pathmine/analysis/cluster.hpp"

#include <algorithm>
#include <array>

#include "analysis/typology_report.hpp"
#include "pathmine/analysis/describe.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

constexpr double most_clusters = 1000;

TypologyOptions typology_options(const Sequences& sequences, const ClusterSettings& settings) {
    const std::size_t distinct = sequences.distinct.size();
    if (sequences.patients() == 1)
        throw InputError("there is one patient only. Clustering needs at least two; `describe` works on one.");
    if (distinct == 1)
        throw InputError(
            "all patients have the same sequence, so there is nothing to cluster. Check which columns or records make "
            "the sequences.");
    if (settings.k.least > distinct) {
        throw InputError("--k asks for {} clusters, but there are only {} distinct sequences. Lower --k.",
                         settings.k.least, distinct);
    }
    return {.method = settings.method,
            .least_k = settings.k.least,
            .most_k = std::min<std::size_t>(settings.k.most, distinct)};
}

std::string method_sentence(const Sequences& sequences, const TypologyOptions& options) {
    constexpr std::array names = {"Ward's method on squared distances (ward.D2)",
                                  "Ward's method on unsquared distances (ward.D)", "average linkage",
                                  "complete linkage", "single linkage"};
    const std::string choice =
        options.least_k == options.most_k
            ? fmt::format("The tree was cut into {} clusters, a number set in advance.", options.most_k)
            : fmt::format("The number of clusters, from {} to {}, was chosen by the highest mean silhouette width.",
                          options.least_k, options.most_k);
    return fmt::format(
        "All patients were clustered hierarchically by {}, without sampling{}; ties were broken by the dictionary "
        "order of the sequences. {}",
        names.at(static_cast<std::size_t>(options.method)),
        sequences.weights.empty() ? "" : " and with their case weights", choice);
}

/// What the tables and plots take once the tiles are gone.
std::uint64_t report_bytes(const Sequences& sequences) {
    return sequences.patients() * (450 + 8 * sequences.states.size()) + (24U << 20U);
}

}  // namespace

void declare(Settings& settings, ClusterSettings& cluster) {
    declare(settings, cluster.measure);
    settings.add_choice("method", cluster.method, {"ward", "ward.d", "average", "complete", "single"},
                        "Linkage; ward is R's ward.D2");
    add_range(settings, "k", cluster.k, "Number of clusters, or a range to search for the best silhouette",
              {1, most_clusters});
}

void declare(Settings& settings, ClusterCommandSettings& command) {
    declare(settings, command.input);
    declare(settings, command.cluster);
}

ClusterOutcome cluster_sequences(const Sequences& sequences, const ClusterSettings& settings, bool sampling_weights,
                                 Context& context) {
    Executor& executor = context.executor;
    const TypologyOptions options = typology_options(sequences, settings);
    const Measure measure = prepare_measure(sequences, settings.measure, context);
    Weights weights = pool_weights(sequences.leaf, sequences.weights, sequences.distinct.size());
    weights.sampling = sampling_weights;

    Typology typology;
    {
        Tiles tiles(*measure.distances, executor);
        const LinkageCost cost = estimate_typology(tiles, weights, options);
        executor.require_memory(std::max(cost.least_bytes, report_bytes(sequences)));
        if (context.run.dry_run) {
            const double seconds = cost.seconds + 0.1 + 5e-6 * static_cast<double>(sequences.patients());
            return {dry_run_results({seconds, std::max(cost.bytes, report_bytes(sequences))}, context), {}};
        }
        typology = find_typology(tiles, weights, options);
    }
    const Phase phase = executor.phase("summarise clusters");
    Results results = executor.is_coordinator() ? report_typology(sequences, typology) : Results{};
    results.methods = {measure.sentence, method_sentence(sequences, options)};
    return {std::move(results), std::move(typology.cluster_of)};
}

Results run_cluster(const ClusterCommandSettings& settings, Context& context) {
    const bool sampling = settings.input.weight.is_sampling();
    const Sequences sequences = read_sequences(settings.input, context);
    ClusterOutcome outcome = cluster_sequences(sequences, settings.cluster, sampling, context);
    if (context.run.dry_run || !context.executor.is_coordinator()) return std::move(outcome.results);
    Results results = describe_sequences(sequences, context.executor);
    results.title = outcome.results.title;
    results.append(std::move(outcome.results));
    return results;
}

}  // namespace pathmine
