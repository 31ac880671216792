#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pathmine/analysis/survival.hpp"

namespace pathmine {

struct ProfileSettings {
    TermSettings model;
    std::string by = "cluster";  ///< The column of the groups.

    /// The columns that these settings name, each once.
    [[nodiscard]] std::vector<std::string> columns() const;
};
void declare(Settings& settings, ProfileSettings& profiles);

/// Who is in each cluster: a baseline table with tests and standardised differences, and a multinomial logistic
/// regression of membership. `patients` is as for `analyse_survival`; with no terms, every column but `by` and `id` is
/// one. Collective, but only the coordinator's table is read, and only it gets the results.
/// @throws InputError on an unknown column or level.
[[nodiscard]] Results profile_clusters(const Table& patients, const ProfileSettings& settings, Context& context);

struct ProfileCommandSettings {
    std::vector<std::filesystem::path> files;
    ProfileSettings profiles;
};
void declare(Settings& settings, ProfileCommandSettings& command);

[[nodiscard]] Results run_profiles(const ProfileCommandSettings& settings, Context& context);

}  // namespace pathmine
