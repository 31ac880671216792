#include "pathmine/analysis/study.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "analysis/study/section.hpp"
#include "pathmine/core/errors.hpp"

namespace pathmine {
namespace {

std::string read_text(const std::filesystem::path& file) {
    std::ifstream stream(file, std::ios::binary);
    std::ostringstream text;
    if (!(text << stream.rdbuf())) throw InputError("{} is empty or cannot be read. Name a study file.", file.string());
    return text.str();
}

/// A command on files of its own, which neither reads nor changes the study.
class CommandSection : public StudySection {
public:
    CommandSection(const StudyCommand& command, const Keys& keys, const ReadOptions& reading)
        : analysis_(command.analysis), reading_(read_options(keys, reading)) {
        const std::vector<std::string> patterns = keys["input"].required("the files that this command reads").texts();
        Settings settings;
        for (const Setting& setting : command.settings->all()) {
            if (setting.kind == Setting::Kind::input) {
                keys["input"].here([&] {
                    for (const auto& file : find_files(patterns, keys.folder())) setting.set(file);
                });
            } else {
                settings.add(setting);
            }
        }
        keys.apply(settings);
    }

    [[nodiscard]] bool runs_dry() const override { return true; }

    Results run(Study& /*study*/, Context& context) override {
        const ReadOptions common = std::exchange(context.run.reading, reading_);
        std::vector<Results> parts = analysis_(context);
        context.run.reading = common;
        for (Results& more : std::span(parts).subspan(1)) parts.front().append(std::move(more));
        return std::move(parts.front());
    }

private:
    Analysis analysis_;
    ReadOptions reading_;
};

struct NamedSection {
    std::string name;
    std::unique_ptr<StudySection> section;
};

std::vector<NamedSection> make_sections(StudyPlan& plan, std::span<const StudyCommand> commands,
                                        const ReadOptions& reading) {
    std::vector<NamedSection> sections;
    for (const SectionKind& kind : section_kinds()) {
        const Keys keys = plan.file[kind.name];
        const bool implied = !keys && !kind.implied_by.empty() && plan.has_section(kind.implied_by);
        if (implied || plan.has_section(kind.name)) sections.push_back({kind.name, kind.make(keys, plan)});
    }
    for (const StudyCommand& command : commands) {
        const Keys keys = plan.file[command.name];
        if (keys && std::ranges::count(sections, command.name, &NamedSection::name) == 0)
            sections.push_back({command.name, std::make_unique<CommandSection>(command, keys, reading)});
    }
    return sections;
}

/// A misspelt section would otherwise be reported as whatever its absence breaks.
void check_section_names(const Keys& file, std::span<const StudyCommand> commands) {
    std::vector<std::string> known = {"title", "records"};
    for (const SectionKind& kind : section_kinds()) known.push_back(kind.name);
    for (const StudyCommand& command : commands) {
        if (std::ranges::count(known, command.name) == 0) known.push_back(command.name);
    }
    for (const std::string& name : file.names()) {
        if (std::ranges::count(known, name) == 0) file[name].fail("this section is not known." + suggest(name, known));
    }
}

}  // namespace

std::vector<Results> run_study(const std::filesystem::path& file, std::span<const StudyCommand> commands,
                               Context& context) {
    Executor& executor = context.executor;
    context.base = file.parent_path();
    const Keys keys = Keys::parse(executor.from_coordinator([&] { return read_text(file); }), file);
    check_section_names(keys, commands);
    std::vector<Results> parts = {{.title = keys["title"].text("Study report")}};
    StudyPlan plan(keys, context.run.reading);
    const std::vector<NamedSection> sections = make_sections(plan, commands, context.run.reading);
    keys.refuse_unknown();
    if (sections.empty()) keys.fail("there is nothing to do. Add a section, such as [cohort].");
    context.inputs.push_back(file);
    context.inputs.insert(context.inputs.end(), plan.sources.side_files().begin(), plan.sources.side_files().end());

    const Records records = read_records(plan, context);
    if (!plan.selections.empty()) executor.on_coordinator([&] { parts.push_back(report_records(records, plan)); });
    Study study(plan, records);
    const std::size_t first = parts.size();
    for (const auto& [name, section] : sections) {
        context.subfolder = name;
        parts.push_back(!context.run.dry_run || section->runs_dry() ? section->run(study, context) : Results{});
        parts.back().folder = name;
        // A section remembers its own long steps. This saves them if it is time, before the next one begins.
        executor.remember("After " + name, [] { return true; });
    }
    if (context.run.dry_run) {
        Results estimate = dry_run_results({}, context);
        if (std::ranges::count(parts, estimate.title, &Results::title) == 0) parts.push_back(std::move(estimate));
    } else if (executor.is_coordinator()) {
        for (std::size_t s = 0; s < sections.size(); ++s) sections[s].section->conclude(study, parts[first + s]);
    }
    return parts;
}

}  // namespace pathmine
