// Repeats a study from its cohort to its hazard ratios under other settings, on records that are read once.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "analysis/study/section.hpp"
#include "analysis/study/sensitivity_report.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/sequences/measures.hpp"
#include "pathmine/table/sharing.hpp"

namespace pathmine {
namespace {

constexpr std::size_t most_variants = 100;
constexpr std::array varied_sections = {"cohort", "sequences", "covariates", "cluster", "survival"};

struct Choice {
    std::string path;  ///< Such as "cluster.k".
    Keys value;
};
using Choices = std::vector<Choice>;

// NOLINTNEXTLINE(misc-no-recursion): toml++ limits the depth.
void read_axes(const Keys& keys, const std::string& path, std::vector<Choices>& axes) {
    if (keys.is_table()) {
        for (const std::string& name : keys.names()) {
            if (!path.empty() || name != "grid") read_axes(keys[name], path.empty() ? name : path + "." + name, axes);
        }
        return;
    }
    const std::size_t dot = path.find('.');
    if (dot == std::string::npos || std::ranges::count(varied_sections, path.substr(0, dot)) == 0) {
        keys.fail(fmt::format("this is not a key to vary. Name one within {}, as in cluster.k = [3, 4].",
                              fmt::join(varied_sections, ", ")));
    }
    Choices& axis = axes.emplace_back();
    for (const Keys& value : keys.required("the values to try").items()) axis.push_back({path, value});
}

std::vector<Choices> read_variants(const Keys& keys) {
    const bool grid = keys["grid"].flag(true);
    std::vector<Choices> axes;
    read_axes(keys, "", axes);
    if (axes.empty()) keys.fail("there is nothing to vary. Add a key with its values, as in cluster.k = [3, 4].");
    std::vector<Choices> variants(grid ? 1 : 0);
    for (const Choices& axis : axes) {
        for (const Choices& before : grid ? std::exchange(variants, {}) : std::vector<Choices>(1)) {
            for (const Choice& choice : axis) variants.emplace_back(before).push_back(choice);
        }
        if (variants.size() > most_variants) {
            keys.fail(
                fmt::format("there are more than {} variants. List fewer values, or set grid = false to change "
                            "one key at a time.",
                            most_variants));
        }
    }
    return variants;
}

/// A table is shown by its keys alone, because to ask for a value would count its key as known.
std::string shown(const Keys& value) {
    std::vector<std::string> parts;
    for (const Keys& item : value.items())
        parts.push_back(item.is_table() ? fmt::format("{{{}}}", fmt::join(item.names(), ", ")) : item.list());
    return fmt::format("{}", fmt::join(parts, ","));
}

Column& cluster_column(Study& study) {
    return *std::ranges::find(study.added, "cluster", &Column::name);
}

Partition partition_of(Study& study) {
    Partition partition;
    for (const std::int64_t cluster : std::get<Integers>(cluster_column(study).values))
        partition.emplace_back(study.cohort.patients[partition.size()].person, static_cast<std::uint32_t>(cluster));
    std::ranges::sort(partition);
    return partition;
}

/// Gives clusters the numbers of the main ones, one to one and by most shared patients. The rest get new numbers.
void match_clusters(const Partition& main, Study& study) {
    const auto [theirs, ours] = in_both(main, partition_of(study));
    std::map<std::pair<std::int64_t, std::int64_t>, std::size_t> shared;
    for (std::size_t i = 0; i < ours.size(); ++i) ++shared[{theirs[i], ours[i]}];
    std::vector<std::pair<std::pair<std::int64_t, std::int64_t>, std::size_t>> pairs(shared.begin(), shared.end());
    std::ranges::stable_sort(pairs, std::greater{}, [](const auto& pair) { return pair.second; });
    auto& clusters = std::get<Integers>(cluster_column(study).values);
    Integers numbers(std::ranges::max(clusters) + 1);
    std::set<std::int64_t> taken;
    for (const auto& [pair, count] : pairs) {
        if (numbers[pair.second] == 0 && taken.insert(pair.first).second) numbers[pair.second] = pair.first;
    }
    std::int64_t last = std::ranges::max(main, {}, &Partition::value_type::second).second;
    for (std::int64_t& number : std::span(numbers).subspan(1)) number = number == 0 ? ++last : number;
    for (std::int64_t& cluster : clusters) cluster = numbers[cluster];
}

struct Variant {
    std::string settings;
    std::vector<std::pair<std::string, std::unique_ptr<StudySection>>> sections = {};
    std::string shared_settings = {};
};

/// A choice for the shared report. Keys within a section can name a treatment, and other values codes or paths.
std::string shared_choice(const std::string& path, const std::string& value) {
    static const std::set<std::string> harmless = {"periods", "start_day", "combine",    "incomplete",  "entry",
                                                   "age",     "days",      "carry_over", "during_stay", "metric",
                                                   "method",  "k",         "normalize"};
    const std::string key = path.substr(path.rfind('.') + 1);
    const bool is_harmless = key.ends_with("_days") || harmless.contains(key);
    const std::string section = path.substr(0, path.find('.'));
    return is_harmless ? fmt::format("{}.{} = {}", section, key, value) : "another choice in " + section;
}

/// With no choices it is the main analysis.
Variant plan_variant(const Choices& choices, StudyPlan& plan) {
    // The checks that a typology may ask for are not repeated.
    const Keys plain = Keys::parse("bootstrap = 0\nnull_cohorts = 0\nall_indices = false\nrepresentatives = false", "");
    Keys file = plan.file;
    for (const std::string& name : plain.names()) file = file.with("cluster." + name, plain[name]);
    std::vector<std::string> settings;
    std::vector<std::string> shared_settings;
    for (const auto& [path, value] : choices) {
        plan.need_section(path.substr(0, path.find('.')), value);
        file = file.with(path, value);
        settings.push_back(fmt::format("{} = {}", path, shown(value)));
        shared_settings.push_back(shared_choice(path, shown(value)));
    }
    // Another metric leaves behind the costs and parameters that it has no use for.
    if (std::ranges::count(choices, "cluster.metric", &Choice::path) > 0) {
        for (const std::string& name : settings_foreign_to(lower_case(file["cluster"]["metric"].text())))
            file = file.with("cluster", file["cluster"].without(name));
    }
    Variant variant{choices.empty() ? "main analysis" : fmt::format("{}", fmt::join(settings, "; "))};
    variant.shared_settings = choices.empty() ? variant.settings : fmt::format("{}", fmt::join(shared_settings, "; "));
    // Each variant makes its variables afresh, and has its own landmark, which follows from its own window.
    const Day landmark = std::exchange(plan.landmark_day, 1);
    std::set<std::string> provided = std::exchange(plan.provided, {});
    std::vector<std::string> variables = std::exchange(plan.variables, {});
    for (const SectionKind& kind : section_kinds()) {
        if (std::ranges::count(varied_sections, kind.name) == 0 || !plan.has_section(kind.name)) continue;

        variant.sections.emplace_back(kind.name, kind.make(file[kind.name], plan));
        file[kind.name].refuse_unknown();
    }
    plan.provided = std::move(provided);
    plan.variables = std::move(variables);
    plan.landmark_day = landmark;
    return variant;
}

void run_variant(const Variant& variant, Study study, const Partition& main, Context& context,
                 VariantOutcome& outcome) {
    study.added.clear();
    for (const auto& [name, section] : variant.sections) {
        const Results results = section->run(study, context);
        if (name == "cluster") {
            outcome.k = static_cast<std::size_t>(std::ranges::max(std::get<Integers>(cluster_column(study).values)));
            match_clusters(main, study);
            outcome.partition = partition_of(study);
        }
        for (const Table& table : results.tables) {
            if (table.name == "cox") {
                outcome.cox = table;
                std::ranges::copy(table.sharing->extra, std::back_inserter(outcome.cox.columns));
            }
            if (table.name == "quality") outcome.asw = std::ranges::max(std::get<Reals>(table.column("asw").values));
        }
    }
}

/// A finished variant, as a checkpoint holds it.
struct SavedVariant {
    Partition partition;
    std::size_t k = 0;
    double asw = 0;
    std::vector<std::pair<std::string, decltype(Column::values)>> cox;
    std::string problem;
    Texts inputs;  ///< The files that it read, such as its costs.

    auto fields() { return std::tie(partition, k, asw, cox, problem, inputs); }
};

SavedVariant attempt_variant(const Variant& variant, const Study& study, const Partition& main, Context& context) {
    const auto known = static_cast<std::ptrdiff_t>(context.inputs.size());
    RunFolder* const folder = std::exchange(context.folder, nullptr);  // A variant writes no file of its own.
    VariantOutcome outcome;
    try {
        context.executor.on_every_rank([&] { run_variant(variant, study, main, context, outcome); });
    } catch (const InputError& error) {
        // The tables must not depend on the budget.
        if (std::string_view(error.what()).find("Allow it with --memory") != std::string_view::npos) throw;
        outcome.problem = error.what();  // One corner of a grid must not cost the whole study.
    }
    context.folder = folder;
    SavedVariant saved{std::move(outcome.partition),
                       outcome.k,
                       outcome.asw,
                       {},
                       outcome.problem,
                       {context.inputs.begin() + known, context.inputs.end()}};
    context.inputs.erase(context.inputs.begin() + known, context.inputs.end());
    for (Column& column : outcome.cox.columns) saved.cox.emplace_back(column.name, std::move(column.values));
    return context.executor.from_coordinator([&] { return std::move(saved); });
}

class SensitivitySection : public StudySection {
public:
    SensitivitySection(const Keys& keys, StudyPlan& plan) {
        variants_.push_back(plan_variant({}, plan));
        for (const Choices& choices : read_variants(keys)) variants_.push_back(plan_variant(choices, plan));
    }

    Results run(Study& study, Context& context) override {
        const Partition main = partition_of(study);
        std::vector<VariantOutcome> outcomes;
        for (const Variant& variant : variants_) {
            SavedVariant saved =
                context.executor.remember("Variant", [&] { return attempt_variant(variant, study, main, context); });
            outcomes.push_back({variant.settings,
                                std::move(saved.partition),
                                saved.k,
                                saved.asw,
                                {},
                                saved.problem,
                                variant.shared_settings});
            for (auto& [name, values] : saved.cox)
                outcomes.back().cox.columns.push_back({name, Role::undeclared, std::move(values)});
            for (const std::filesystem::path file : saved.inputs) {
                if (std::ranges::count(context.inputs, file) == 0) context.inputs.push_back(file);
            }
        }
        return context.executor.is_coordinator() ? report_sensitivity(outcomes) : Results{};
    }

private:
    std::vector<Variant> variants_;
};

}  // namespace

std::unique_ptr<StudySection> sensitivity_section(const Keys& keys, StudyPlan& plan) {
    plan.need_section("cluster", keys);
    return std::make_unique<SensitivitySection>(keys, plan);
}

}  // namespace pathmine
