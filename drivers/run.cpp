#include "command.hpp"
#include "pathmine/analysis/study.hpp"
#include "pathmine/core/errors.hpp"

namespace pathmine {
namespace {

struct StudyFile {
    std::vector<std::filesystem::path> files;
};

void declare(Settings& settings, StudyFile& study) {
    settings.add_inputs(study.files, "The study file, in TOML");
}

std::vector<Results> run(const StudyFile& study, Context& context) {
    if (study.files.size() != 1) throw InputError("run takes one study file. Run each into a folder of its own.");
    std::vector<StudyCommand> offered;
    for (const Command& command : commands()) {
        if (command.name != "run" && !command.name.starts_with("simulate"))
            offered.push_back({command.name, &command.settings, command.analysis});
    }
    return run_study(study.files.front(), offered, context);
}

[[maybe_unused]] const bool added = add_command("run", "Run a study, from raw records to hazard ratios", run);

}  // namespace
}  // namespace pathmine
