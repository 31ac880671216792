#include "pathmine/analysis/assign.hpp"

#include <algorithm>
#include <array>

#include "analysis/episodes/model.hpp"
#include "analysis/typology_model.hpp"
#include "pathmine/analysis/saved_model.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

struct ModelKind {
    std::string_view name;
    std::uint64_t newest_version;
    Results (*assign)(const SavedModel&, const AssignSettings&, Context&);
};

constexpr std::array model_kinds = {
    ModelKind{episodes::model_kind, episodes::model_version, episodes::assign},
    ModelKind{typology_kind, typology_version, assign_to_typology},
};

void refuse_layout(SequenceInput given) {
    SequenceInput unset;
    Settings ours;
    Settings defaults;
    declare_layout(ours, given);
    declare_layout(defaults, unset);
    for (std::size_t s = 0; s < ours.all().size(); ++s) {
        if (ours.all()[s].get() != defaults.all()[s].get())
            throw InputError("--{} is for sequences, and this model is not of them. Leave it out.", ours.all()[s].name);
    }
}

}  // namespace

void declare(Settings& settings, AssignSettings& assign) {
    settings.add("model", assign.model, "Folder of the run that fitted the model");
    declare(settings, assign.table);
    declare_layout(settings, assign.sequences);
    declare(settings, assign.readings);
    settings.add("similar", assign.similar, "For episodes: list so many matches among those of the model", {0, 1000});
}

Results run_assign(const AssignSettings& settings, Context& context) {
    if (settings.model.empty()) throw InputError("--model is missing. Name the folder of the run that fitted it.");
    const SavedModel model = load_model(settings.model, context);
    const auto* kind = std::ranges::find(model_kinds, model.kind, &ModelKind::name);
    if (kind == model_kinds.end()) {
        throw InputError(
            "{} holds a model of the kind \"{}\", which pathmine {} cannot apply. Use the version that made it.",
            model.file.string(), model.kind, version());
    }
    if (model.format_version > kind->newest_version) {
        throw InputError(
            "{} has format version {}, and pathmine {} reads up to {}. Use a newer pathmine, or fit the model again.",
            model.file.string(), model.format_version, version(), kind->newest_version);
    }
    if (kind->name != typology_kind) refuse_layout(settings.sequences);
    return kind->assign(model, settings, context);
}

}  // namespace pathmine
