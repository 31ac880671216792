#include "pathmine/analysis/cluster.hpp"

#include <algorithm>
#include <array>

#include "analysis/representative_report.hpp"
#include "analysis/typology_checks.hpp"
#include "analysis/typology_model.hpp"
#include "analysis/typology_report.hpp"
#include "pathmine/analysis/describe.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/table/sharing.hpp"

namespace pathmine {
namespace {

constexpr double most_clusters = 1000;
/// A rank that works on a replicate alone cannot stop or save until it is done.
constexpr double longest_replicate_alone_seconds = 15;

TypologyOptions typology_options(const Sequences& sequences, const ClusterSettings& settings, std::uint64_t seed) {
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
    if (settings.null_cohorts > 0 && settings.null_cohorts < 19)
        throw InputError("with fewer than 19 null cohorts, p can never reach 0.05. Raise --null-cohorts.");
    const bool pam = settings.method == ClusterMethod::pam;
    return {.method = pam ? Linkage::ward : static_cast<Linkage>(settings.method),
            .least_k = settings.k.least,
            .most_k = std::min<std::size_t>(settings.k.most, distinct),
            .pam_starts = pam ? settings.starts : 0,
            .seed = seed,
            .all_indices = settings.all_indices};
}

std::string method_sentence(const Sequences& sequences, const TypologyOptions& options) {
    constexpr std::array names = {"Ward's method on squared distances (ward.D2)",
                                  "Ward's method on unsquared distances (ward.D)", "average linkage",
                                  "complete linkage", "single linkage"};
    const std::string choice =
        options.least_k == options.most_k
            ? fmt::format("The number of clusters, {}, was set in advance.", options.most_k)
            : fmt::format("The number of clusters, from {} to {}, was chosen by the highest mean silhouette width.",
                          options.least_k, options.most_k);
    std::string method = fmt::format("hierarchically by {}", names.at(static_cast<std::size_t>(options.method)));
    if (options.pam_starts > 0) {
        std::string starts =
            options.pam_starts == 1 ? "one random start" : "the better of a random start and Ward's clusters";
        if (options.pam_starts > 2)
            starts = fmt::format("the best of {} starts: Ward's clusters, BUILD and {} at random", options.pam_starts,
                                 options.pam_starts - 2);
        method = fmt::format("by partitioning around medoids (FasterPAM; {})", starts);
    }
    return fmt::format(
        "All patients were clustered {}, without sampling{}; ties were broken by the dictionary order of the "
        "sequences. {}",
        method, sequences.weights.empty() ? "" : " and with their case weights", choice);
}

/// The time of the requested extras, given that of one typology.
double extra_seconds(const ClusterSettings& settings, Tiles& tiles, double typology_seconds) {
    // A bootstrap sample holds 63% of the patients, and so 40% of the pairs.
    const double typologies =
        0.4 * static_cast<double>(settings.bootstrap) + static_cast<double>(settings.null_cohorts);
    if (settings.representatives == Representation::none) return typologies * typology_seconds;
    const double pairs =
        static_cast<double>(pair_count(tiles.size())) / static_cast<double>(tiles.executor().workers());
    return typologies * typology_seconds + 2 * pairs * (tiles.seconds_per_pair() + 0.5e-9);
}

Results check_typology(const Sequences& sequences, const Dissimilarity& distances, const Typology& typology,
                       const TypologyOptions& options, const ClusterSettings& settings, bool sampling,
                       double typology_seconds, Context& context) {
    if (settings.bootstrap + settings.null_cohorts == 0) return {};
    const Cases cases = make_cases(sequences.leaf, sequences.weights, sampling);
    const bool together = context.executor.from_coordinator([&] {
        return typology_seconds * static_cast<double>(context.executor.ranks()) > longest_replicate_alone_seconds;
    });
    Results results;
    if (settings.bootstrap > 0)
        results.append(check_by_bootstrap(sequences, distances, cases, typology, options,
                                          {settings.bootstrap, together}, context.executor));
    if (settings.null_cohorts > 0)
        results.append(check_against_null(sequences, cases, typology, options, settings.measure,
                                          {settings.null_cohorts, together}, context));
    return results;
}

/// What the tables and plots take once the tiles are gone.
std::uint64_t report_bytes(const Sequences& sequences) {
    return sequences.patients() * (450 + 8 * sequences.states.size()) + (24U << 20U);
}

}  // namespace

void declare(Settings& settings, ClusterSettings& cluster) {
    declare(settings, cluster.measure);
    settings.add_choice("method", cluster.method, {"ward", "ward.d", "average", "complete", "single", "pam"},
                        "A linkage (ward is R's ward.D2), or pam for k-medoids");
    add_range(settings, "k", cluster.k, "Number of clusters, or a range to search for the best silhouette",
              {1, most_clusters});
    settings.add("starts", cluster.starts, "Starts of pam: a random one, Ward's clusters, BUILD, then more random ones",
                 {1, 1000});
    settings.add("all-indices", cluster.all_indices, "Add the quality indices that need another sweep");
    settings.add_choice("representatives", cluster.representatives, {"density", "frequency", "centrality", "none"},
                        "Find representative sequences; alone, it means density");
    settings.last().implied = "density";
    settings.add("radius", cluster.radius, "Of a representative, as a share of the largest distance", {0, 1});
    settings.add("coverage", cluster.coverage, "Share of a cluster that its representatives should cover", {0.001, 1});
    settings.add("bootstrap", cluster.bootstrap, "Resamples for each cluster's stability, such as 100", {0, 1e5});
    settings.add("null-cohorts", cluster.null_cohorts,
                 "Cohorts with no types to compare the silhouette with, such as 99", {0, 1e5});
}

void declare(Settings& settings, ClusterCommandSettings& command) {
    declare(settings, command.input);
    declare(settings, command.cluster);
}

ClusterOutcome cluster_sequences(const Sequences& sequences, const ClusterSettings& settings, bool sampling_weights,
                                 Context& context) {
    Executor& executor = context.executor;
    const TypologyOptions options = typology_options(sequences, settings, context.run.seed);
    if (settings.bootstrap + settings.null_cohorts > 0) {
        executor.require_memory(count_cases(sequences.leaf, sequences.weights, sampling_weights) *
                                (100 + 2 * sequences.periods.size()));
    }
    const Measure measure = prepare_measure(sequences, settings.measure, context);
    Weights weights = pool_weights(sequences.leaf, sequences.weights, sequences.distinct.size());
    weights.sampling = sampling_weights;

    Typology typology;
    double typology_seconds = 0;
    Results representatives;
    {
        Tiles tiles(*measure.distances, executor);
        const LinkageCost cost = estimate_typology(tiles, weights, options);
        executor.require_memory(std::max(cost.least_bytes, report_bytes(sequences)));
        if (context.run.dry_run) {
            const double seconds = cost.seconds + extra_seconds(settings, tiles, cost.seconds) + 0.1 +
                                   5e-6 * static_cast<double>(sequences.patients());
            return {dry_run_results({seconds, std::max(cost.bytes, report_bytes(sequences))}, context), {}};
        }
        typology_seconds = cost.seconds;
        typology = executor.remember("typology", [&] { return find_typology(tiles, weights, options); });
        if (settings.representatives != Representation::none) {
            representatives =
                represent_groups(sequences, cluster_groups(sequences, typology), tiles, weights,
                                 {static_cast<Ranking>(settings.representatives), settings.radius, settings.coverage});
        }
    }
    Results checks = check_typology(sequences, *measure.distances, typology, options, settings, sampling_weights,
                                    typology_seconds, context);
    const Phase phase = executor.phase("summarise clusters");
    Results results =
        executor.is_coordinator() ? report_typology(sequences, typology, context.run.min_cell) : Results{};
    results.methods = {measure.sentence, method_sentence(sequences, options)};
    share_methods(results);
    results.append(std::move(representatives));
    results.append(std::move(checks));
    SavedModel model = typology_model(sequences, measure, weights, typology, executor);
    return {std::move(results), std::move(typology.cluster_of), std::move(model)};
}

Results run_cluster(const ClusterCommandSettings& settings, Context& context) {
    const bool sampling = settings.input.weight.is_sampling();
    const Sequences sequences = read_sequences(settings.input, context);
    ClusterOutcome outcome = cluster_sequences(sequences, settings.cluster, sampling, context);
    if (context.run.dry_run || !context.executor.is_coordinator()) return std::move(outcome.results);
    save_model(outcome.model, context);
    Results results = describe_sequences(sequences, context);
    results.title = outcome.results.title;
    results.append(std::move(outcome.results));
    return results;
}

}  // namespace pathmine
