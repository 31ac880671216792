#include "pathmine/analysis/saved_model.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "output/files.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/output/run_folder.hpp"

namespace pathmine {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* model_file = "model.json";

[[noreturn]] void fail_as_damaged(const std::filesystem::path& file, std::string_view problem) {
    throw InputError("{} is damaged: {}. Copy it again, or repeat the run that made it.", file.string(), problem);
}

template <class Values>
const Values* find_list(const std::vector<std::pair<std::string, Values>>& lists, std::string_view name) {
    const auto found = std::ranges::find(lists, name, [](const auto& list) -> std::string_view { return list.first; });
    return found == lists.end() ? nullptr : &found->second;
}

std::string read_model_text(const std::filesystem::path& file) {
    std::error_code ignored;
    std::ifstream stream;
    if (std::filesystem::is_regular_file(file, ignored)) stream.open(file);
    if (!stream.is_open())
        throw InputError("cannot read {}. Give --model the folder of a finished run that fitted a model.",
                         file.string());
    return {std::istreambuf_iterator<char>(stream), {}};
}

}  // namespace

bool SavedModel::has(std::string_view name) const {
    return find_list(number_lists, name) != nullptr || find_list(text_lists, name) != nullptr;
}

const Reals& SavedModel::numbers(std::string_view name, std::optional<std::size_t> size, Limits limits) const {
    const Reals* values = find_list(number_lists, name);
    const auto is_outside = [&](double value) { return value < limits.least || value > limits.most; };
    if (values == nullptr || (size && values->size() != *size) || std::ranges::any_of(*values, is_outside)) fail(name);
    return *values;
}

const Texts& SavedModel::texts(std::string_view name, std::optional<std::size_t> size) const {
    const Texts* values = find_list(text_lists, name);
    if (values == nullptr || (size && values->size() != *size)) fail(name);
    return *values;
}

void SavedModel::fail(std::string_view name) const {
    fail_as_damaged(file, fmt::format("\"{}\" is absent or not as it was written", name));
}

void save_model(const SavedModel& model, Context& context, const std::filesystem::path& subfolder) {
    if (context.folder == nullptr) return;
    Json json{{"kind", model.kind}, {"format_version", model.format_version}};
    for (const auto& [name, values] : model.text_lists) json[name] = values;
    for (const auto& [name, values] : model.number_lists) json[name] = values;
    output::write_file(context.folder->file(subfolder / model_file),
                       json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n");
}

SavedModel load_model(const std::filesystem::path& folder, Context& context) {
    SavedModel model{.kind = {}, .file = folder.extension() == ".json" ? folder : folder / model_file};
    context.inputs.push_back(model.file);
    const std::string text = context.executor.from_coordinator([&] { return read_model_text(model.file); });
    const Json json = Json::parse(text, nullptr, false);
    if (!json.is_object()) fail_as_damaged(model.file, "it is not a whole JSON object");
    if (!json.contains("kind") || !json["kind"].is_string()) model.fail("kind");
    if (!json.contains("format_version") || !json["format_version"].is_number_unsigned()) model.fail("format_version");
    model.kind = json["kind"];
    model.format_version = json["format_version"];
    // What is neither kind of list may belong to a newer version, so only a getter complains. An empty list is both.
    for (const auto& [name, list] : json.items()) {
        if (!list.is_array()) continue;
        if (std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_number))) model.add(name, list.get<Reals>());
        if (std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_string))) model.add(name, list.get<Texts>());
    }
    return model;
}

}  // namespace pathmine
