#include <fmt/format.h>

#include "analysis/study/section.hpp"
#include "pathmine/analysis/compare.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

class CompareSection : public StudySection {
public:
    CompareSection(const Keys& keys, StudyPlan& plan) {
        // The study has one measure, unless this section names a metric of its own.
        if (!keys["metric"]) settings_.measure = read_settings<MeasureSettings>(plan.file["cluster"]);
        Settings settings;
        declare(settings, settings_);
        keys.apply(settings);
        const Keys by = keys["by"].required("the variables to compare the patients by");
        for (const std::string& name : split(settings_.by, ',')) {
            if (name == "cluster" || plan.from_sequences(name))
                by.fail(
                    fmt::format("\"{}\" is made from the sequences, so a test of it means nothing. Drop it.", name));
            plan.need_variable(name, by);
        }
    }

    Results run(Study& study, Context& context) override {
        return compare_sequences(study.sequences, study.variable_table(split(settings_.by, ',')), settings_, false,
                                 context);
    }

private:
    CompareSettings settings_;
};

}  // namespace

std::unique_ptr<StudySection> compare_section(const Keys& keys, StudyPlan& plan) {
    plan.need_section("sequences", keys);
    return std::make_unique<CompareSection>(keys, plan);
}

}  // namespace pathmine
