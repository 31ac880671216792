// The sections that pass the study's sequences to the commands on sequences.
#include "analysis/study/section.hpp"
#include "pathmine/analysis/cluster.hpp"
#include "pathmine/analysis/describe.hpp"

namespace pathmine {
namespace {

class DescribeSection : public StudySection {
public:
    Results run(Study& study, Context& context) override {
        return context.executor.is_coordinator() ? describe_sequences(study.sequences, context) : Results{};
    }
};

class ClusterSection : public StudySection {
public:
    explicit ClusterSection(const Keys& keys) : settings_(read_settings<ClusterSettings>(keys)) {}

    [[nodiscard]] bool runs_dry() const override { return true; }

    Results run(Study& study, Context& context) override {
        ClusterOutcome outcome = cluster_sequences(study.sequences, settings_, false, context);
        if (!context.run.dry_run) {
            context.executor.on_coordinator([&] { save_model(outcome.model, context, "cluster"); });
            Integers clusters;
            for (const std::uint32_t leaf : study.sequences.leaf) clusters.push_back(outcome.cluster_of[leaf] + 1);
            study.added.push_back({"cluster", Role::patient, std::move(clusters)});
        }
        return std::move(outcome.results);
    }

private:
    ClusterSettings settings_;
};

}  // namespace

std::unique_ptr<StudySection> describe_section(const Keys& keys, StudyPlan& plan) {
    plan.need_section("sequences", keys);
    return std::make_unique<DescribeSection>();
}

std::unique_ptr<StudySection> cluster_section(const Keys& keys, StudyPlan& plan) {
    plan.need_section("sequences", keys);
    plan.provided.insert("cluster");
    plan.need_variable("cluster", keys);
    return std::make_unique<ClusterSection>(keys);
}

}  // namespace pathmine
