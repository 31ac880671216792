#pragma once

#include <memory>
#include <string>
#include <vector>

#include "analysis/study/state.hpp"

namespace pathmine {

/// One section of a study. It is made from its keys before any record is read, and then asks for every key that it
/// knows and tells the plan what it needs. Sections run in the order of `section_kinds`.
class StudySection {
public:
    virtual ~StudySection() = default;

    /// Collective. It leaves `study` the same on every rank; only the coordinator's results are written, to a folder
    /// with the section's name.
    virtual Results run(Study& study, Context& context) = 0;
    /// Whether `run` is also called in a dry run, where clusters are not known.
    [[nodiscard]] virtual bool runs_dry() const { return false; }
    /// On the coordinator, once all sections have run.
    virtual void conclude(const Study& /*study*/, Results& /*results*/) const {}
};

using MakeSection = std::unique_ptr<StudySection>(const Keys& keys, StudyPlan& plan);

MakeSection cohort_section;
MakeSection sequences_section;
MakeSection covariates_section;
MakeSection describe_section;
MakeSection cluster_section;
MakeSection trends_section;
MakeSection survival_section;
MakeSection profiles_section;
MakeSection compare_section;
MakeSection sensitivity_section;
MakeSection rules_section;

struct SectionKind {
    std::string name;
    MakeSection* make;
    std::string implied_by = {};  ///< With that section, this one runs even if the file lacks it.
};

inline std::vector<SectionKind> section_kinds() {
    return {
        {"cohort", cohort_section},           {"sequences", sequences_section},
        {"covariates", covariates_section},   {"describe", describe_section, "sequences"},
        {"cluster", cluster_section},         {"rules", rules_section},
        {"trends", trends_section},           {"profiles", profiles_section, "cluster"},
        {"survival", survival_section},       {"compare", compare_section},
        {"sensitivity", sensitivity_section},
    };
}

/// The settings of a command, from the keys of its section.
template <class Options>
[[nodiscard]] Options read_settings(const Keys& keys) {
    Options options;
    Settings settings;
    declare(settings, options);
    keys.apply(settings);
    return options;
}

}  // namespace pathmine
