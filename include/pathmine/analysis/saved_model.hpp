#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pathmine/analysis/context.hpp"

namespace pathmine {

/// The contents of a run's model.json: named lists of finite numbers, which read back exactly, or of texts.
/// Every getter throws an InputError that calls the file damaged if the list is absent, or of another type or size.
struct SavedModel {
    std::string kind;
    std::uint64_t format_version = 1;  ///< Each kind counts its own.
    std::vector<std::pair<std::string, Reals>> number_lists = {};
    std::vector<std::pair<std::string, Texts>> text_lists = {};
    std::filesystem::path file = {};  ///< Where it was read from.

    void add(std::string name, Reals values) { number_lists.emplace_back(std::move(name), std::move(values)); }
    void add(std::string name, Texts values) { text_lists.emplace_back(std::move(name), std::move(values)); }

    [[nodiscard]] bool has(std::string_view name) const;
    [[nodiscard]] const Reals& numbers(std::string_view name, std::optional<std::size_t> size = {},
                                       Limits limits = {}) const;
    [[nodiscard]] double number(std::string_view name, Limits limits = {}) const { return numbers(name, 1, limits)[0]; }
    [[nodiscard]] const Texts& texts(std::string_view name, std::optional<std::size_t> size = {}) const;
    [[nodiscard]] const std::string& text(std::string_view name) const { return texts(name, 1)[0]; }
    /// For a list that fails a check of the caller's own.
    [[noreturn]] void fail(std::string_view name) const;
};

/// Writes model.json, under `subfolder` for a section of a study. Does nothing on a rank that holds no run folder.
void save_model(const SavedModel& model, Context& context, const std::filesystem::path& subfolder = {});

/// Reads the model of a run folder, or the file itself, and adds it to the run's inputs. Collective.
/// @throws InputError if there is none or it is damaged.
[[nodiscard]] SavedModel load_model(const std::filesystem::path& folder, Context& context);

}  // namespace pathmine
