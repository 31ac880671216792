#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/episodes/model.hpp"
#include "analysis/episodes/report.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine::episodes {
namespace {

/// The settings that the user gave, and the model's for the rest.
EpisodeInput merge_input(const EpisodeInput& fitted, const AssignSettings& settings) {
    if (!settings.table.columns.empty())
        throw InputError(
            "--columns is for sequences, and this model is of episodes. Use --time, --variable and --value.");
    EpisodeInput input{settings.table.files, settings.table.id.empty() ? fitted.id : settings.table.id,
                       settings.readings};
    for (const auto setting : {&ReadingColumns::time, &ReadingColumns::variable, &ReadingColumns::value,
                               &ReadingColumns::admission, &ReadingColumns::missing}) {
        if ((input.columns.*setting).empty()) input.columns.*setting = fitted.columns.*setting;
    }
    return input;
}

/// Another unit would otherwise pass as missing data, or as a cohort of very sick patients.
void check_units(const Model& model, std::span<const ScreeningCount> screened) {
    for (std::size_t v = 0; v < screened.size(); ++v) {
        const std::uint64_t wild = screened[v].too_low + screened[v].too_high;
        if (wild < 10 || 10 * wild < 9 * screened[v].readings || model.scale.sds[v] == 0) continue;
        throw InputError(
            "{} of the {} readings of {} are outside the model's plausible range. Convert them to the unit that the "
            "model was fitted in.",
            format_count(wild), format_count(screened[v].readings), model.variables[v]);
    }
}

using References = std::pair<std::vector<std::string>, std::vector<Signature>>;

References read_references(const std::filesystem::path& file, const Model& model) {
    double components = 0;
    for (const Mixture& mixture : model.ensemble) components += static_cast<double>(mixture.k());
    TableReader reader(file);
    const std::size_t component = reader.column("component", "--model");
    const std::size_t weight = reader.column("weight", "--model");
    std::map<std::string, Signature> signatures;
    while (reader.next()) {
        const double number = reader.number(component).value_or(0);
        const double value = reader.number(weight).value_or(0);
        if (number < 1 || number > components || value <= 0 || value > 1)
            reader.fail(component, "this row does not fit the model. Copy the run's folder again.");
        signatures[std::string(reader.cells()[0])].push_back(
            {static_cast<std::uint32_t>(number) - 1, static_cast<float>(value)});
    }
    References references;
    for (auto& [id, signature] : signatures) {
        references.first.push_back(id);
        references.second.push_back(std::move(signature));
    }
    return references;
}

Table match_episodes(const Episodes& episodes, const EpisodeGrid& grid, const Model& model,
                     const References& references, std::size_t count, Executor& executor) {
    const Phase phase = executor.phase("similar episodes");
    // Ids of another cohort may coincide with the model's by chance, so none is taken for the same episode.
    const std::vector<std::size_t> own(episodes.size(), references.first.size());
    const auto matches =
        find_matches(find_signatures(grid, model.ensemble, executor), references.second, own, count, executor);
    return matches_table(episodes, matches, references.first);
}

Table predict(const Episodes& episodes, const Model& model, const Memberships& memberships, Executor& executor) {
    const std::vector<double> extremes = find_extremes(episodes, model.scale.ranges, executor);
    Table table{"risks", {{"id", Role::patient, Texts{}}}};
    for (const char* name : {"baseline", "bernoulli", "logistic"})
        table.columns.push_back({name, Role::patient, Reals{}});
    for (const std::uint32_t n : episodes.input_order) {
        const EpisodeRisk risk = predict_risk(*model.risk, {memberships, extremes}, n);
        add_row(table, episodes.ids[n], risk.baseline, risk.bernoulli, risk.logistic);
    }
    return table;
}

}  // namespace

Results assign(const SavedModel& saved, const AssignSettings& settings, Context& context) {
    Executor& executor = context.executor;
    const Model model = from_saved(saved);
    References references;
    if (settings.similar > 0) {
        if (model.ensemble.empty())
            throw InputError("--similar needs a model that was fitted with --similar. Fit it again with that.");
        context.inputs.push_back(saved.file.parent_path() / "signatures.csv");
        references = executor.from_coordinator([&] { return read_references(context.inputs.back(), model); });
    }
    const EpisodeSource source =
        read_episodes(merge_input(model.input, settings), model.variables, model.scale.window, context);
    const Episodes& episodes = source.episodes;
    const std::vector<ScreeningCount> screened = count_screened(episodes, model.scale.ranges, executor);
    check_units(model, screened);
    if (std::ranges::all_of(screened, [](const ScreeningCount& count) { return count.readings == 0; }))
        throw InputError(
            "the input has no reading of the model's variables, such as {}. Check --variable and the names.",
            model.variables.front());
    const std::uint64_t bytes =
        episodes.size() * (200 + 24 * model.mixture.k() + 32 * model.variables.size() + 100 * settings.similar);
    executor.require_memory(bytes);
    if (context.run.dry_run) {
        const auto pairs = static_cast<double>(episodes.size() * references.first.size());
        return dry_run_results({0.1 + 1e-5 * static_cast<double>(episodes.size()) + 2e-9 * pairs, bytes}, context);
    }

    const EpisodeGrid grid = apply_scale(episodes, model.scale, executor);
    const Memberships memberships = find_memberships(grid, model.mixture, executor);
    Results results{.title = "Episodes assigned to clusters"};
    results.append(
        report_readings(source, grid, screened,
                        cell_moments(grid.blocks, model.scale.cells(), memberships.labels(), memberships.k, executor)));
    results.append(report_clusters(episodes, memberships, count_patients(memberships, {})));
    if (model.risk) results.tables.push_back(predict(episodes, model, memberships, executor));
    if (settings.similar > 0)
        results.tables.push_back(match_episodes(episodes, grid, model, references, settings.similar, executor));
    results.methods = {
        fmt::format("Each episode was screened, binned and scaled as in an earlier fit, and assigned to the most "
                    "probable of that Gaussian mixture's {} clusters.",
                    memberships.k)};
    share_methods(results);
    return results;
}

}  // namespace pathmine::episodes
